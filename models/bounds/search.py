"""Two exhaustive searches through the solutions of `Equations`, and the choice between them."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

import numpy as np
from flint import fmpz_mat
from scipy.sparse import eye_array, vstack

from algebra.runtime import require_memory
from models.bounds import search_kernels as kernels
from models.bounds.equations import MAX_FACTORED_ROWS, Equations, integer_solutions, row_basis
from models.bounds.margins import Int64s

WORK = 2**23  # steps in one kernel call: a few hundredths of a second

# The lattice walk is for few degrees of freedom and wide cells (the counts in benchmarks/bounds.py).
MAX_WALK_DIMENSION = 24
MAX_WALK_CELLS = 256
MIN_WALK_WIDTH = 2


class Search(Protocol):
    """A search that runs in bounded stretches."""

    state: Int64s

    def advance(self, found: Int64s, work: int = WORK) -> int:
        """Return the number of solutions in the next stretch; they go into `found` if it has rows."""


def is_finished(search: Search) -> bool:
    """Return whether `search` has met every solution."""
    return bool(search.state[kernels.FINISHED])


class Descent:
    """Depth-first search that halves a cell's range and propagates bounds through the equations."""

    def __init__(self, equations: Equations, lower: Int64s, upper: Int64s) -> None:
        matrix, totals = equations.matrix, equations.totals
        self.incidence = equations.incidence
        self.cells = np.zeros((lower.size, 3), np.int64)
        self.cells[:, kernels.LOW], self.cells[:, kernels.HIGH] = lower, upper
        self.rows = np.ones((totals.size, 4), np.int64)
        self.rows[:, kernels.ROOM] = totals - matrix @ lower
        self.rows[:, kernels.EXCESS] = matrix @ upper - totals
        self.rows[:, kernels.OPEN] = matrix @ (lower < upper).astype(np.int64)
        self.queue = np.arange(totals.size, dtype=np.int64)
        self.trail = self.stack = np.empty((0, 3), np.int64)
        self.state = np.zeros(7, np.int64)
        self.state[kernels.WAITING] = totals.size
        self.state[kernels.FINISHED] = self.state[kernels.FAILED] = (lower > upper).any()

    def advance(self, found: Int64s, work: int = WORK) -> int:
        """Return the number of solutions in the next stretch; they go into `found` if it has rows."""
        needed = int(self.state[kernels.TRAIL]) + len(self.cells)
        if work and needed > len(self.trail):  # each branch is on the trail, so the stack is no longer
            require_memory(96 * needed, "the search through the tables")
            extra = np.empty((2 * needed - len(self.trail), 3), np.int64)
            self.trail, self.stack = np.vstack([self.trail, extra]), np.vstack([self.stack, extra])
        row_starts, row_cells, cell_starts, cell_rows = self.incidence
        data = (self.cells, self.rows, self.queue, self.trail, self.stack, self.state)
        met = kernels.descend(row_starts, row_cells, cell_starts, cell_rows, *data, found, work)
        cramped = self.state[kernels.TRAIL] + len(self.cells) > len(self.trail)
        return self.advance(found, work) if work and cramped and not met and not is_finished(self) else met


def propagate(equations: Equations, lower: Int64s, upper: Int64s) -> tuple[Int64s, Int64s] | None:
    """Return the box as the equations narrow it one at a time, or None if that leaves nothing."""
    search = Descent(equations, lower, upper)
    search.advance(np.empty((0, 0), np.int64), work=0)
    if search.state[kernels.FAILED]:
        return None
    return search.cells[:, kernels.LOW].copy(), search.cells[:, kernels.HIGH].copy()


def clashing_row(equations: Equations) -> int:
    """Return the equation on which `propagate` fails, given that it does on a box that is not empty."""
    search = Descent(equations, equations.lower, equations.upper)
    search.advance(np.empty((0, 0), np.int64), work=0)
    return int(search.state[kernels.CLASH])


class LatticeWalk:
    """Enumeration along a triangular basis of the integer kernel, narrowest cells first."""

    def __init__(self, point: Int64s, basis: Int64s, floors: Int64s, ceilings: Int64s) -> None:
        self.bounds = (basis, floors, ceilings)
        self.points = np.tile(point, (len(basis) + 1, 1))
        self.left = np.full(len(basis), -1, np.int64)
        self.state = np.zeros(7, np.int64)

    @staticmethod
    def through(equations: Equations) -> Search | None:
        """Return the walk, or None if the lattice has many dimensions or is too skew for 64-bit integers."""
        fixed = np.flatnonzero(equations.lower == equations.upper)
        if fixed.size:  # each becomes an equation, and leaves the lattice
            units = eye_array(equations.lower.size, dtype=np.int64, format="csr")[fixed]
            matrix = vstack([units, equations.matrix], format="csr")
            equations = replace(
                equations, matrix=matrix, totals=np.append(equations.lower[fixed], equations.totals)
            )
        rows = row_basis(equations.matrix[:MAX_FACTORED_ROWS])[0]
        if equations.lower.size - rows.size > MAX_WALK_DIMENSION:
            return None
        order = np.argsort(equations.upper - equations.lower, kind="stable")
        matrix, nothing = equations.matrix.toarray()[:, order], (equations.upper + 1, equations.upper)
        lattice = integer_solutions(matrix[rows], equations.totals[rows])
        if lattice is None:
            return Descent(equations, *nothing)
        point, basis = (np.array(part, dtype=object) for part in lattice)
        images = (fmpz_mat([lattice[0], *lattice[1]]) * fmpz_mat(matrix.T.tolist())).tolist()
        if any(map(any, images[1:])):  # floating point chose the rows, and missed one
            return None
        if images[0] != equations.totals.tolist():
            return Descent(equations, *nothing)
        if len(basis) == 0:
            only = np.clip(point[np.argsort(order)], equations.lower, equations.upper).astype(np.int64)
            return Descent(equations, only, only)
        lower, upper = equations.lower[order].astype(object), equations.upper[order].astype(object)
        least, most, reach = point, point, []
        for step in basis:  # its pivot cell bounds each coordinate, given the ranges of those before it
            pivot = np.flatnonzero(step)[0]
            first = -((most[pivot] - lower[pivot]) // step[pivot])
            last = (upper[pivot] - least[pivot]) // step[pivot]
            reach.append((np.minimum(first * step, last * step), np.maximum(first * step, last * step)))
            least, most = least + reach[-1][0], most + reach[-1][1]
        floors, ceilings = [lower], [upper]
        for down, up in reach[:0:-1]:
            floors.insert(0, floors[0] - up)
            ceilings.insert(0, ceilings[0] - down)
        parts = [np.array(part, dtype=object) for part in (point, basis, floors, ceilings)]
        if max(abs(part).max() for part in parts) >= 2**58:
            return None
        back = np.argsort(order)
        return LatticeWalk(*(np.ascontiguousarray(part[..., back], dtype=np.int64) for part in parts))

    def advance(self, found: Int64s, work: int = WORK) -> int:
        """Return the number of solutions in the next stretch; they go into `found` if it has rows."""
        return kernels.walk(*self.bounds, self.points, self.left, self.state, found, work)


def search_for(equations: Equations) -> Search:
    """Return the search that suits `equations`, whose box has been propagated."""
    widths = equations.upper - equations.lower
    suits = widths.size <= MAX_WALK_CELLS and widths.mean() >= MIN_WALK_WIDTH
    walk = LatticeWalk.through(equations) if suits else None
    return walk or Descent(equations, equations.lower, equations.upper)
