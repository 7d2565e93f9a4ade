"""Sharp bounds where no closed form applies: the shuttle, then integer programming on what it leaves open."""

from __future__ import annotations

import numpy as np
from scipy.sparse import block_array, csr_array, eye_array

from models.bounds.branching import Extremes, Solver, extremes
from models.bounds.closed_forms import within
from models.bounds.decomposition import Axes
from models.bounds.equations import Equations
from models.bounds.margins import Cell, FixedMargins, Int64s, shape_on, summed_to
from models.bounds.search import propagate
from models.bounds.shuttle import shuttle_box

# The shuttle only saves linear programs here, so it gets less time than a few of them would take.
DEPENDENCIES_PER_CELL = 256
SWEEPS = 16


class Searched:
    """Sharp bounds on the cells of the margin `axes`, by any margins, known cells and capacities."""

    def __init__(self, fixed: FixedMargins, axes: Axes) -> None:
        equations = Equations.of(fixed)
        size = equations.lower.size
        lower, upper, _ = shuttle_box(fixed, min(DEPENDENCIES_PER_CELL * size, 2**24), SWEEPS)
        table = None if fixed.table is None else fixed.table.ravel()
        self.shape, shape = fixed.shape, shape_on(fixed.shape, axes)
        self.of_margin = shape != fixed.shape
        if self.of_margin:
            equations = _with_remainders(equations, fixed, shape)
            lower = np.append(lower, fixed.total - summed_to(upper, axes).clip(max=fixed.total))
            upper = np.append(upper, equations.upper[size:])
            if fixed.table is not None:
                table = np.append(fixed.table, fixed.total - summed_to(fixed.table, axes))
        box = propagate(equations, lower.ravel(), upper.ravel())
        if box is None:
            raise fixed.no_table("the bounds that they imply cannot all be met")

        first = size if self.of_margin else 0  # the first unknown whose bounds are wanted
        self.table, ends = box[0].copy(), np.array(box)
        self.parts: list[tuple[Int64s, Extremes]] = []
        for cells, part in equations.independent_parts(*box):
            start = (
                Solver(part, consistent=False).find(part.lower, part.upper) if table is None else table[cells]
            )
            if start is None:
                raise fixed.no_table(
                    "a complete search finds no whole numbers for the cell "
                    f"{fixed.name_cell(np.unravel_index(cells[0], fixed.shape), fixed.axes)} "
                    f"and the {(cells < size).sum() - 1} others tied to it"
                )
            record = extremes(part, start, (part.lower, part.upper), np.flatnonzero(cells >= first))
            self.table[cells], ends[:, cells] = start, record.values
            self.parts.append((cells, record))
        ends = fixed.total - ends[::-1, size:] if self.of_margin else ends
        self.lower, self.upper = ends.reshape(2, *shape)
        self.methods: tuple[str, ...] = ("the shuttle", "integer programming")[: 1 + bool(self.parts)]

    def witness(self, cell: Cell, side: int) -> Int64s:
        """Return the table that the search found for this bound."""
        size = int(np.prod(self.shape))
        unknown = int(np.ravel_multi_index(within(cell, self.lower.shape), self.lower.shape))
        if self.of_margin:
            unknown, side = size + unknown, 1 - side
        table = self.table.copy()
        for cells, record in self.parts:
            for position in np.flatnonzero(cells == unknown):
                table[cells] = record.tables[record.sources[side, position]]
        return table[:size].reshape(self.shape)


def _with_remainders(equations: Equations, fixed: FixedMargins, shape: tuple[int, ...]) -> Equations:
    """Add an unknown for each entry of the margin of this shape: the grand total less that entry."""
    size, count = equations.lower.size, int(np.prod(shape))
    entry = np.broadcast_to(np.arange(count).reshape(shape), fixed.shape).ravel()
    sums = csr_array((np.ones(size, np.int64), (entry, np.arange(size))), shape=(count, size))
    totals = np.full(count, fixed.total, np.int64)
    return Equations(
        block_array([[equations.matrix, None], [sums, eye_array(count, dtype=np.int64)]], format="csr"),
        np.append(equations.totals, totals),
        np.append(equations.lower, 0 * totals),
        np.append(equations.upper, totals),
    )
