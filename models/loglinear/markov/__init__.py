"""Markov bases of integer matrices."""

from models.loglinear.markov.lifting import markov_basis

__all__ = ["markov_basis"]
