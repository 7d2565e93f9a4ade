"""Fractions of factorial designs through their indicator functions, and sudoku as such a fraction."""

from models.designs.arrays import count_orthogonal_arrays, orthogonal_arrays
from models.designs.cyclotomic import Cyclotomic, root_of_unity
from models.designs.design import Design
from models.designs.factorial import Factorial, Word
from models.designs.polynomial import FactorialPolynomial
from models.designs.sudoku import (
    Composition,
    Exchange,
    Grid,
    Move,
    Sudoku,
    Transposition,
    exchanges,
    move_graph,
    rectangle_exchanges,
)
from models.designs.systems import CoefficientSystem

__all__ = [
    "CoefficientSystem",
    "Composition",
    "Cyclotomic",
    "Design",
    "Exchange",
    "Factorial",
    "FactorialPolynomial",
    "Grid",
    "Move",
    "Sudoku",
    "Transposition",
    "Word",
    "count_orthogonal_arrays",
    "exchanges",
    "move_graph",
    "orthogonal_arrays",
    "rectangle_exchanges",
    "root_of_unity",
]
