"""Sudoku grids as fractions of a factorial design: puzzles, coefficient systems and moves."""

from models.designs.sudoku.graph import exchanges, move_graph, rectangle_exchanges
from models.designs.sudoku.grid import Grid
from models.designs.sudoku.moves import Composition, Exchange, Move, Transposition
from models.designs.sudoku.puzzle import Sudoku

__all__ = [
    "Composition",
    "Exchange",
    "Grid",
    "Move",
    "Sudoku",
    "Transposition",
    "exchanges",
    "move_graph",
    "rectangle_exchanges",
]
