"""Exact solutions of zero-dimensional ideals, with their radical and prime components."""

from algebra.solving.algebraic import AlgebraicNumber, common_field, enclose
from algebra.solving.decomposition import prime_components, radical
from algebra.solving.finite import FiniteFieldElement
from algebra.solving.quotient import PositiveDimensional
from algebra.solving.roots import working_precision
from algebra.solving.solutions import Solution, Solutions
from algebra.solving.solver import count_solutions, solve

__all__ = [
    "AlgebraicNumber",
    "FiniteFieldElement",
    "PositiveDimensional",
    "Solution",
    "Solutions",
    "common_field",
    "count_solutions",
    "enclose",
    "prime_components",
    "radical",
    "solve",
    "working_precision",
]
