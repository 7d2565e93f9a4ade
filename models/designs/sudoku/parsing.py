"""Grids from text and from nested lists, as square arrays with 0 for an empty cell."""

import math
import numbers
import re
from typing import Any

import numpy as np

from algebra import InputError, LimitExceeded
from models.designs.arguments import items_of
from models.designs.sudoku.layout import MAX_BOX_SIDE, box_side
from models.designs.transform import Integers

MAX_CHARACTERS = 200_000
BLANKS = ".0_*"
_ROW_END = re.compile(r"[\n\r/;]")
_DECORATION = re.compile(r"[\s,|+=\[\]\-\u2500-\u257f\ufeff]+")  # rules, brackets and box drawing
_NUMBER = re.compile(r"[0-9]{1,2}")


def read_grid(grid: Any, symbols: str | None) -> Integers:
    """Return the cells of a grid that is given as text, or as a list of rows or of cells."""
    if symbols is not None and (not isinstance(symbols, str) or len(set(symbols)) != len(symbols)):
        raise InputError(f"symbols must be text with one character for each symbol, not {symbols!r}")
    if isinstance(grid, str):
        rows = _rows_of_text(grid)
    else:
        items = items_of(grid.to_numpy() if hasattr(grid, "to_numpy") else grid, "a grid")
        if all(isinstance(item, str) for item in items) and any(len(item) > 2 for item in items):
            rows = _rows_of_text("\n".join(items))
        elif any(isinstance(item, str | numbers.Number | None) for item in items):
            rows = [items]
        else:
            rows = [items_of(item, "a row of a grid") for item in items]
    side = _side(rows)
    if symbols is not None and len(symbols) != side:
        raise InputError(f"a {side}x{side} grid has {side} symbols, but symbols= has {len(symbols)}")
    cells = [cell for row in rows for cell in row]
    return np.array([_symbol(cell, i, side, symbols) for i, cell in enumerate(cells)]).reshape(side, side)


def _rows_of_text(text: str) -> list[list[Any]]:
    """Cells are single characters, unless short fields between separators make up a whole grid."""
    if len(text) > MAX_CHARACTERS:
        raise LimitExceeded(f"the text has {len(text):,} characters; a grid has at most {MAX_CHARACTERS:,}")
    rows = [fields for line in _ROW_END.split(text) if (fields := _DECORATION.sub(" ", line).split())]
    count = sum(map(len, rows))
    if count >= 16**2 and all(len(field) <= 2 for row in rows for field in row):
        return rows
    return [list("".join(row)) for row in rows]


def _side(rows: list[list[Any]]) -> int:
    count = sum(map(len, rows))
    side = max(2, round(math.sqrt(math.sqrt(count)))) ** 2
    if count == side**2 or len(set(map(len, rows))) > 1:  # a line may hold several rows, but not part of one
        for index, row in enumerate(rows):
            if len(row) % side or not row:
                raise InputError(f"row {index + 1} has {len(row)} cells, but a {side}x{side} grid has {side}")
    if count != side**2:
        raise InputError(
            f"the grid has {count} cells, but needs 16, 81, 256, ... or {MAX_BOX_SIDE**4}; "
            "write an empty cell as . or 0"
        )
    return box_side(math.isqrt(side)) ** 2


def _symbol(cell: Any, index: int, side: int, symbols: str | None) -> int:
    if isinstance(cell, str):
        if symbols is not None and len(cell) == 1 and cell in symbols:
            return symbols.index(cell) + 1
        if cell.strip() in ("", *BLANKS):
            return 0
        if symbols is None and _NUMBER.fullmatch(cell) and int(cell) <= side:
            return int(cell)
    elif cell is None or (isinstance(cell, float | np.floating) and math.isnan(cell)):
        return 0
    elif isinstance(cell, numbers.Real) and not isinstance(cell, bool) and cell in range(side + 1):
        return int(cell)  # type: ignore[call-overload, no-any-return]
    shown = cell.item() if isinstance(cell, np.generic) else cell
    wanted = f"a number from 1 to {side}" if symbols is None else f"one of {symbols}"
    letters = symbols is None and isinstance(cell, str) and cell.isalpha()
    raise InputError(
        f"cell ({index // side + 1}, {index % side + 1}) has {shown!r}, but needs {wanted}, or . if empty"
        + "; for letters, list the symbols in order, as in symbols='123456789ABCDEFG'" * letters
    )
