"""Exponential families on a finite set, log-linear models and Markov bases."""

from models.loglinear.family import ExponentialFamily
from models.loglinear.hierarchical import LogLinearModel
from models.loglinear.markov import markov_basis
from models.loglinear.results import ExtendedFit, Face

__all__ = ["ExponentialFamily", "ExtendedFit", "Face", "LogLinearModel", "markov_basis"]
