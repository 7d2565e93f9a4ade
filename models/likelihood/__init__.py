"""Likelihood equations, ML degrees and exact critical points."""

from models.likelihood.estimation import critical_points, likelihood_equations, ml_degree
from models.likelihood.implicit import ImplicitModel
from models.likelihood.points import CriticalPoint, CriticalPoints

__all__ = [
    "CriticalPoint",
    "CriticalPoints",
    "ImplicitModel",
    "critical_points",
    "likelihood_equations",
    "ml_degree",
]
