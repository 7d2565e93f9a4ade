"""A sudoku grid, full or partly filled."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from algebra import InputError
from models.designs.design import Design
from models.designs.polynomial import FactorialPolynomial
from models.designs.sudoku import layout
from models.designs.sudoku.parsing import read_grid
from models.designs.transform import Integers

_ONE_REGION = {"boxes": "box"}
_CELL_STYLE = "width:1.8em;height:1.8em;padding:0;text-align:center"


class Grid:
    """An immutable p^2 x p^2 grid of the symbols 1, ..., p^2, with 0 for an empty cell.

    Rows and columns count from 1. A grid need not obey the rules; `clashes` says where it does not.

    Parameters
    ----------
    grid : nested lists, or text in which `.` or `0` is an empty cell and rules and spaces are ignored.
        Past 9x9, text needs spaces or commas between the numbers, or else `symbols`.
    symbols : the characters that stand for 1, 2, ..., such as "0123456789ABCDEF".

    Examples
    --------
    >>> Grid("1234/3412/2143/4321").indicator()
    1/4 - 1/4*R1*C2*S2 - 1/4*R2*C1*S1 + 1/4*R1*R2*C1*C2*S1*S2
    """

    def __init__(self, grid: Any, symbols: str | None = None) -> None:
        self._cells: Integers = grid._cells if isinstance(grid, Grid) else read_grid(grid, symbols)

    @classmethod
    def _of(cls, cells: Integers) -> Grid:
        grid = object.__new__(cls)
        grid._cells = np.ascontiguousarray(cells, np.int64)
        return grid

    @classmethod
    def _of_table(cls, table: Integers) -> Grid:
        """Return the grid of a 0/1 table on the six factors that has at most one symbol in a cell."""
        side = len(table) ** 2
        return cls._of(table.reshape(side, side, side) @ np.arange(1, side + 1))

    @classmethod
    def from_indicator(cls, polynomial: FactorialPolynomial | Design) -> Grid:
        """Return the grid with a given indicator function, or with the runs of a design."""
        polynomial = polynomial.indicator() if isinstance(polynomial, Design) else polynomial
        p = side_of(polynomial)
        if not polynomial.is_indicator():
            raise InputError("the polynomial takes values other than 0 and 1")
        table = polynomial.values()
        crowded = np.argwhere(table.reshape(p * p, p * p, -1).sum(axis=2) > 1)
        if len(crowded):
            raise InputError(f"cell {tuple((crowded[0] + 1).tolist())} would hold more than one symbol")
        return cls._of_table(table)

    @property
    def p(self) -> int:
        """The side of a box."""
        return math.isqrt(len(self._cells))

    @property
    def cells(self) -> Integers:
        """The symbols, as a read-only array."""
        view = self._cells.view()
        view.flags.writeable = False
        return view

    def __getitem__(self, cell: tuple[int, int]) -> int:
        """Return the symbol at (row, column), which count from 1."""
        return int(self._cells[layout.cell_index(cell, self.p)])

    def __iter__(self) -> Iterator[list[int]]:
        yield from self._cells.tolist()

    def points(self) -> Integers:
        """Return the levels of R1, R2, C1, C2, S1 and S2, with a row for each filled cell."""
        rows, columns = np.nonzero(self._cells)
        numbers = rows, columns, self._cells[rows, columns] - 1
        return np.column_stack([digit for number in numbers for digit in np.divmod(number, self.p)])

    def design(self, coding: str = "pm") -> Design:
        """Return the filled cells as a fraction of the p^6 factorial."""
        return Design(self.points(), [self.p] * 6, layout.FACTORS, coding)

    def indicator(self, coding: str = "pm") -> FactorialPolynomial:
        """Return the indicator function of the filled cells."""
        table = np.zeros([self.p] * 6, np.int64)
        table[tuple(self.points().T)] = 1
        return FactorialPolynomial.from_values(layout.sudoku_factorial(self.p, coding), table)

    def _keys(self, fixed: tuple[int, int]) -> Integers:
        """Return for each cell one number made of its region and its symbol."""
        return np.asarray(layout.region_numbers(self.p, fixed) * (len(self._cells) + 1) + self._cells)

    def clashes(self, symmetry: str | Iterable[str] = ()) -> list[str]:
        """Describe each repeat of a symbol in a row, a column, a box or a region of the `symmetry` given."""
        found = []
        for kind, fixed in layout.regions(symmetry).items():
            keys = self._keys(fixed)
            for key in np.flatnonzero(np.bincount(keys[self._cells > 0]) > 1).tolist():
                region, symbol = divmod(key, self.p**2 + 1)
                places = " and ".join(str(tuple(cell)) for cell in (np.argwhere(keys == key) + 1).tolist())
                found.append(f"{_ONE_REGION.get(kind, kind[:-1])} {region + 1} has {symbol} at {places}")
        return found

    def is_sudoku(self, symmetry: str | Iterable[str] = ()) -> bool:
        """Return whether the grid is full and obeys the rules, and the `symmetry` conditions given."""
        tallies = (np.bincount(self._keys(fixed).ravel()) for fixed in layout.regions(symmetry).values())
        return bool(self._cells.all()) and all(np.count_nonzero(t) == self._cells.size for t in tallies)

    def symmetries(self) -> tuple[str, ...]:
        """Return the symmetry conditions that the grid meets, as a sudoku."""
        return tuple(name for name in layout.SYMMETRIES if self.is_sudoku(name))

    def is_regular(self) -> bool:
        """Return whether the grid is a regular fraction."""
        return self.design().is_regular()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and self._cells.tobytes() == other._cells.tobytes()

    def __lt__(self, other: Grid) -> bool:
        return list(self) < list(other) if isinstance(other, Grid) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._cells.tobytes())

    def __repr__(self) -> str:
        gap = " " * (self.p > 3)
        return f"Grid('{'/'.join(gap.join(str(symbol or '.') for symbol in row) for row in self)}')"

    def __str__(self) -> str:
        p, width, lines = self.p, len(str(self.p**2)), []
        for index, row in enumerate(self):
            texts = [str(symbol or ".").rjust(width) for symbol in row]
            boxes = [" ".join(texts[start : start + p]) for start in range(0, p * p, p)]
            if index and index % p == 0:
                lines.append("-+-".join("-" * len(box) for box in boxes))
            lines.append(" | ".join(boxes))
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def cell(row: int, column: int) -> str:
            edges = (index % self.p == 0 for index in (row, column + 1, row + 1, column))
            widths = " ".join("3px" if edge else "1px" for edge in edges)
            style = f"border:solid gray;border-width:{widths};{_CELL_STYLE}"
            return f"<td style='{style}'>{self._cells[row, column] or ''}</td>"

        lines = range(len(self._cells))
        rows = ("".join(cell(row, column) for column in lines) for row in lines)
        body = "".join(f"<tr style='background:none'>{row}</tr>" for row in rows)
        return f"<table style='border-collapse:collapse;display:inline-table;margin:.5em'>{body}</table>"


def side_of(polynomial: object) -> int:
    """Return p for a polynomial on the p^6 factorial."""
    if not isinstance(polynomial, FactorialPolynomial):
        raise InputError(f"expected a FactorialPolynomial, not {type(polynomial).__name__}")
    levels = polynomial.factorial.levels
    if levels != levels[:1] * 6:
        raise InputError(f"a sudoku has six factors with equally many levels, not {levels}")
    return layout.box_side(levels[0])
