"""Exact integer programming for the extreme values of cells.

Floating point proposes tables, multipliers and cells to branch on. A table counts once it has been checked
in integers, and a box is discarded only on integer evidence: propagation, a combination of the equations,
or the absence of any integer solution to them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from algebra.runtime import checkpoint, one_blas_thread, parallel_map, progress
from models.bounds.equations import MAX_FACTORED_ROWS, Equations, has_integer_solution, row_basis
from models.bounds.margins import LOWER, UPPER, Int64s
from models.bounds.relaxation import Box, Relaxation, Relaxed, implied_box
from models.bounds.rounding import nearby_table
from models.bounds.search import propagate

FIRST_MOVES, LATER_MOVES = 4000, 300
WIDE = 64  # a wider cell is narrowed by two linear programs before anything is branched on
MAX_LATTICE_CELLS = 400
SHARE = 64  # bounds in one piece of parallel work


class Solver:
    """Branch and bound on one set of equations."""

    def __init__(self, equations: Equations, *, consistent: bool) -> None:
        self.equations = equations
        self.relaxation = Relaxation(equations, consistent=consistent)

    def extreme(self, cell: int, side: int, box: Box, reached: int) -> Int64s | None:
        """Return a table with `cell` at its extreme on `side`, or None if none goes beyond `reached`.

        `box` holds all tables. Values are tried from the outside in, in windows that double while empty.
        """
        self._aim(cell, side)
        relaxed = self.relaxation.solve(self.equations.lower, self.equations.upper)
        box = implied_box(self.equations, relaxed.duals, *box) or box
        outer, inwards = int(box[side][cell]), -1 if side == UPPER else 1
        best, window = None, 1
        while outer != reached:
            inner = outer + inwards * (min(window, abs(outer - reached)) - 1)
            lower, upper = box[LOWER].copy(), box[UPPER].copy()
            lower[cell], upper[cell] = sorted((inner, outer))
            table = relaxed.whole
            if not self._is_table(table, lower, upper):
                narrowed = implied_box(self.equations, relaxed.duals, lower, upper)
                table = None if narrowed is None else self.find(*narrowed, near=relaxed)
            if table is None:
                outer, window = inner + inwards, 2 * window
            else:
                best, reached, window = table, int(table[cell]), 1
        return best

    def find(self, lower: Int64s, upper: Int64s, near: Relaxed | None = None) -> Int64s | None:
        """Return a table in the box, or None if there is none."""
        boxes, moves = [(lower, upper)], FIRST_MOVES
        while boxes:
            checkpoint()
            box = propagate(self.equations, *boxes.pop())
            if box is None:
                continue
            if (box[0] == box[1]).all():
                return box[0]
            relaxed, near = near or self.relaxation.solve(*box), None
            if self._is_table(relaxed.whole, *box):
                return relaxed.whole
            box = implied_box(self.equations, relaxed.duals, *box)
            if box is None:
                continue
            table, moves = self._round(relaxed, box, moves), LATER_MOVES
            if table is not None:
                return table
            if (box[1] - box[0]).max() > WIDE:
                box, relaxed = self._probe(box, relaxed)
                table = None if box is None else self._round(relaxed, box, FIRST_MOVES)
                if table is not None:
                    return table
            if box is not None and self._has_integer_solution(*box):
                boxes += _halves(relaxed, *box)
        return None

    def _aim(self, cell: int, side: int) -> None:
        cost = np.zeros(self.equations.lower.size)
        cost[cell] = -1 if side == UPPER else 1
        self.relaxation.program.set_cost(cost)

    def _is_table(self, x: Int64s | None, lower: Int64s, upper: Int64s) -> bool:
        return x is not None and bool(((lower <= x) & (x <= upper)).all()) and self.equations.admits(x)

    def _round(self, relaxed: Relaxed, box: Box, moves: int) -> Int64s | None:
        if relaxed.whole is None:
            return None
        table = nearby_table(self.equations, *box, relaxed.whole, relaxed.fraction, moves)
        return table if self._is_table(table, *box) else None

    def _probe(self, box: Box, relaxed: Relaxed) -> tuple[Box | None, Relaxed]:
        """Narrow the wide cells that cannot really move far, and return a point well inside the rest."""
        if relaxed.whole is None:
            return box, relaxed
        origin, offsets = relaxed.whole, []
        least, most = origin, origin
        for cell in np.flatnonzero(box[1] - box[0] > WIDE).tolist():
            for side in (UPPER, LOWER):
                if most[cell] - least[cell] >= WIDE // 2 or box[1][cell] - box[0][cell] <= WIDE:
                    break
                self._aim(cell, side)
                corner = self.relaxation.solve(*box)
                narrowed = implied_box(self.equations, corner.duals, *box)
                if narrowed is None:
                    return None, relaxed
                box = narrowed
                if corner.whole is not None:
                    least, most = np.minimum(least, corner.whole), np.maximum(most, corner.whole)
                    offsets.append(corner.whole - origin + corner.fraction)
        if not offsets:
            return box, relaxed
        mean = np.mean(offsets, axis=0)
        return box, Relaxed(origin + np.rint(mean).astype(np.int64), mean - np.rint(mean), None)

    def _has_integer_solution(self, lower: Int64s, upper: Int64s) -> bool:
        """Return False only if the open cells cannot meet the equations in integers of any size and sign."""
        cells = np.flatnonzero(lower < upper)
        if not 0 < cells.size <= MAX_LATTICE_CELLS:
            return True
        face = self.equations.on(cells, lower, upper)
        rows = row_basis(face.matrix[:MAX_FACTORED_ROWS])[0]  # any of the equations may be left out
        return has_integer_solution(face.matrix[rows].toarray(), face.totals[rows])


def _halves(relaxed: Relaxed, lower: Int64s, upper: Int64s) -> list[Box]:
    """Split the box on a narrow cell, fractional if possible; the half to try first comes last."""
    widths = upper - lower
    if not widths.any():
        return [(lower, upper)]
    fractional = (abs(relaxed.fraction) > 1e-6) & (widths <= WIDE)
    ranks = np.where(fractional, widths - abs(relaxed.fraction), WIDE + widths)
    cell = np.where(widths == 0, np.inf, ranks).argmin()
    cut, upwards = lower[cell] + (widths[cell] - 1) // 2, True
    if relaxed.whole is not None:
        if fractional[cell]:
            cut = min(max(relaxed.whole[cell] - (relaxed.fraction[cell] < 0), lower[cell]), upper[cell] - 1)
        upwards = bool(relaxed.whole[cell] > cut)
    below, above = upper.copy(), lower.copy()
    below[cell], above[cell] = cut, cut + 1
    return [(lower, below), (above, upper)] if upwards else [(above, upper), (lower, below)]


@dataclass
class Extremes:
    """For each side and cell, the most extreme value met so far and the table that has it."""

    values: Int64s
    sources: Int64s
    tables: list[Int64s]

    @staticmethod
    def of(table: Int64s) -> Extremes:
        """Return the record of one table."""
        return Extremes(np.array([table, table]), np.zeros((2, table.size), np.int64), [table])

    def add(self, table: Int64s) -> None:
        """Take note of another table."""
        better = np.array([table < self.values[LOWER], table > self.values[UPPER]])
        if better.any():
            self.values = np.where(better, table, self.values)
            self.sources[better] = len(self.tables)
            self.tables.append(table)


def extremes(equations: Equations, table: Int64s, box: Box, cells: Int64s) -> Extremes:
    """Return tables that attain the true extremes of `cells`, given one table and a box around all."""
    record, outer = Extremes.of(table), np.array(box)
    for side in (UPPER, LOWER):  # the tables that fill one cell empty many others
        pending = cells[record.values[side, cells] != outer[side, cells]]
        shares = np.array_split(pending, -(-pending.size // SHARE)) if pending.size else []
        for tables in parallel_map(_settle, [(equations, record.values, outer, side, s) for s in shares]):
            for found in tables:
                record.add(found)
        outer[side, cells] = record.values[side, cells]
    return record


@one_blas_thread()
def _settle(task: tuple[Equations, Int64s, Int64s, int, Int64s]) -> list[Int64s]:
    equations, reached, outer, side, cells = task
    solver, tables = Solver(equations, consistent=True), []
    best, outer = reached[side].copy(), outer.copy()
    with progress("sharp bounds") as report:
        for cell in cells.tolist():
            report(f"{('lower', 'upper')[side]} bound of cell {cell + 1} of {best.size}")
            if best[cell] != outer[side, cell]:
                table = solver.extreme(cell, side, (outer[LOWER], outer[UPPER]), int(best[cell]))
                if table is not None:
                    tables.append(table)
                    best = np.maximum(best, table) if side == UPPER else np.minimum(best, table)
                outer[side, cell] = best[cell]
    return tables
