"""Fixed margins as linear equations on a box of integers, the form that searches and programs work on."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import fmpz_mat
from scipy.linalg.lapack import dpstrf
from scipy.sparse import csc_array, csr_array
from scipy.sparse.csgraph import connected_components

from algebra.errors import LimitExceeded
from algebra.runtime import require_memory
from models.bounds.margins import FixedMargins, Int64s
from models.bounds.programs import Floats

MAX_UNKNOWNS = 2**22
MAX_TOTAL = 10**12  # with the limit above, any sum of bounds fits int64
MAX_FACTORED_ROWS = 3000  # for `row_basis`, whose time is cubic


@dataclass(frozen=True)
class Equations:
    """The integer x with `matrix @ x == totals` and `lower <= x <= upper`; the matrix holds 0 and 1."""

    matrix: csr_array
    totals: Int64s
    lower: Int64s
    upper: Int64s

    @staticmethod
    def of(fixed: FixedMargins) -> Equations:
        """Return one equation for each entry of each margin, on the cells in C order."""
        size, depth = math.prod(fixed.shape), len(fixed.margins)
        if size > MAX_UNKNOWNS:
            raise LimitExceeded(f"a search over tables takes at most 2^22 cells, not {size:,}")
        if fixed.total > MAX_TOTAL:
            raise LimitExceeded(f"a search over tables takes a total of at most 10^12, not {fixed.total:,}")
        require_memory(64 * size * (depth + 2), f"the equations of {depth} margins on {size:,} cells")
        rows, height = np.empty((size, depth), np.int64), 0
        for position, margin in enumerate(fixed.margins.values()):
            numbers = np.arange(height, height + margin.size).reshape(margin.shape)
            rows[:, position] = np.broadcast_to(numbers, fixed.shape).ravel()
            height += margin.size
        ones = np.ones(rows.size, np.int64)
        matrix = csc_array((ones, rows.ravel(), depth * np.arange(size + 1)), shape=(height, size))
        totals = np.concatenate([margin.ravel() for margin in fixed.margins.values()])
        lower, upper = np.zeros(size, np.int64), totals[rows].min(axis=1)
        if fixed.limits is not None:
            lower, upper = fixed.limits[0].ravel(), np.minimum(upper, fixed.limits[1].ravel())
        return Equations(matrix.tocsr(), totals, lower, upper)

    @cached_property
    def transposed(self) -> csr_array:
        """The transpose of the matrix, which lists the equations of each cell."""
        return self.matrix.T.tocsr()

    @cached_property
    def incidence(self) -> tuple[Int64s, ...]:
        """Where each row starts and the cells of the rows; where each cell starts and their rows."""
        parts = (self.matrix.indptr, self.matrix.indices, self.transposed.indptr, self.transposed.indices)
        return tuple(part.astype(np.int64) for part in parts)

    def admits(self, x: Int64s) -> bool:
        """Return whether `x` is a solution, in exact arithmetic."""
        return bool(((self.lower <= x) & (x <= self.upper)).all() and (self.matrix @ x == self.totals).all())

    def on(self, cells: Int64s, lower: Int64s, upper: Int64s) -> Equations:
        """Return the equations that hold any of `cells`, with all other cells fixed at `lower`."""
        columns = self.transposed[cells]
        rows = np.unique(columns.indices)
        matrix = columns[:, rows].T.tocsr()
        totals = self.totals[rows] - self.matrix[rows] @ lower + matrix @ lower[cells]
        return Equations(matrix, totals, lower[cells], upper[cells])

    def independent_parts(self, lower: Int64s, upper: Int64s) -> Iterator[tuple[Int64s, Equations]]:
        """Yield each connected set of cells that the box leaves open, with its equations."""
        cells = np.flatnonzero(lower < upper)
        if cells.size == 0:
            return
        columns, height = self.transposed[cells], self.totals.size
        starts = np.concatenate([np.zeros(height, np.int64), columns.indptr])
        links = csr_array((columns.data, columns.indices, starts), shape=(height + cells.size,) * 2)
        part = connected_components(links, directed=False)[1][height:]
        order = np.argsort(part, kind="stable")
        for members in np.split(cells[order], np.flatnonzero(np.diff(part[order])) + 1):
            yield members, self.on(members, lower, upper)


def row_basis(matrix: csr_array) -> tuple[Int64s, Floats]:
    """Return rows that seem to span the others, and the lower Cholesky factor of their Gram matrix."""
    gram = (matrix @ matrix.T).toarray().astype(np.float64)
    factor, pivots, rank, _ = dpstrf(gram, tol=1e-8, lower=1)
    return pivots[:rank].astype(np.int64) - 1, np.tril(factor[:rank, :rank])


def integer_solutions(matrix: Int64s, totals: Int64s) -> tuple[list[int], list[list[int]]] | None:
    """Return an integer solution of `matrix @ x == totals` and the kernel's Hermite basis, or None."""
    height, width = matrix.shape
    stacked = np.hstack([np.vstack([-totals, matrix.T]), np.eye(width + 1, dtype=np.int64)])
    rows = [row[height:] for row in fmpz_mat(stacked.tolist()).hnf().tolist() if not any(row[:height])]
    if not rows or rows[0][0] != 1:
        return None
    point, *basis = ([int(entry) for entry in row[1:]] for row in rows)
    return point, basis


def has_integer_solution(matrix: Int64s, totals: Int64s) -> bool:
    """Return whether `matrix @ x == totals` has a solution in integers of any sign."""
    stacked = np.hstack([np.vstack([-totals, matrix.T]), np.eye(matrix.shape[1] + 1, 1, dtype=np.int64)])
    return any(row[-1] == 1 and not any(row[:-1]) for row in fmpz_mat(stacked.tolist()).hnf().tolist())
