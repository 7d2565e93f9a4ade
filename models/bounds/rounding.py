"""Turning a real solution of `Equations` into a table nearby, by tabu search.

The search moves one unit at a time from one cell to another, so as to come closest to the affine space of
solutions. With P the projection on the row space, the squared distance of x is (x - x*) P (x - x*) for any
real solution x*. P and the gradient are held in fixed point, and the last cell is a spare one outside all
equations, so that a unit can also appear or vanish. Success is judged on the exact residuals.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular

from algebra.runtime import checkpoint
from algebra.runtime.jit import kernel
from models.bounds.equations import MAX_FACTORED_ROWS, Equations, row_basis
from models.bounds.margins import Int64s
from models.bounds.programs import Floats

Int32s = NDArray[np.int32]

MAX_CELLS = 4096
ONE = 2**20
BARRED = 2**29
WORK = 2**27  # pairs of cells looked at in one kernel call
TENURE = 4


def nearby_table(
    equations: Equations, lower: Int64s, upper: Int64s, whole: Int64s, fraction: Floats, moves: int
) -> Int64s | None:
    """Return a solution in the box near `whole + fraction`, or None if so many `moves` find none."""
    cells = np.flatnonzero(lower < upper)
    if not 0 < cells.size <= MAX_CELLS:
        return None
    face = equations.on(cells, lower, upper)
    if face.totals.size > MAX_FACTORED_ROWS:
        return None
    random = np.random.default_rng()
    order = random.permutation(cells.size)  # systematic rounding keeps the total
    start = whole[cells]
    start[order] += np.diff(np.floor(np.cumsum(fraction[cells][order]) + 0.5), prepend=0).astype(np.int64)
    x = np.append(np.clip(start, face.lower, face.upper), 0)
    residuals = face.matrix @ x[:-1] - face.totals

    rows, factor = row_basis(face.matrix)
    augmented = np.column_stack([face.matrix[rows].toarray(), np.zeros(rows.size), residuals[rows]])
    solved = solve_triangular(factor, augmented.astype(np.float64), lower=True, check_finite=False)
    columns = solved[:, :-1].astype(np.float32)
    projection = (columns.T @ (2 * ONE * columns)).astype(np.int32)
    gradient = (2 * ONE * solved[:, -1] @ solved[:, :-1]).astype(np.int64)
    if abs(gradient).max() > BARRED // 4:
        return None
    limits = np.array([np.append(face.lower, -moves), np.append(face.upper, moves)])
    _, _, cell_starts, cell_rows = face.incidence
    cell_starts = np.append(cell_starts, cell_starts[-1])
    barred, gains = np.zeros_like(limits), np.zeros(x.size, np.int32)
    stretch = max(1, WORK // x.size**2)
    for first in range(0, moves, stretch):
        checkpoint()
        noise = random.integers(0, 2**30, (min(stretch, moves - first), 3))
        if _exchange(
            projection, gradient, cell_starts, cell_rows, limits, x, residuals, barred, gains, noise
        ):
            table = lower.copy()
            table[cells] = x[:-1]
            return table
        barred[:] = 0
    return None


@kernel
def _exchange(
    projection: Int32s,
    gradient: Int64s,
    cell_starts: Int64s,
    cell_rows: Int64s,
    limits: Int64s,
    x: Int64s,
    residuals: Int64s,
    barred: Int64s,
    gains: Int32s,
    noise: Int64s,
) -> bool:
    """Make one move for each row of `noise`, in place, until the residuals vanish.

    `projection` and `gradient` are doubled. A cell may not fall before move `barred[0]`, nor rise before
    `barred[1]`. `gains` is scratch space.
    """
    size = x.size
    for move in range(noise.shape[0] + 1):
        wrong = 0
        for row in range(residuals.size):
            wrong |= residuals[row]
        if wrong == 0 or move == noise.shape[0]:
            return wrong == 0
        for j in range(size):
            allowed = x[j] < limits[1, j] and barred[1, j] <= move
            gains[j] = gradient[j] + projection[j, j] // 2 if allowed else BARRED
        source, best, target_cost = -1, BARRED // 2, 0
        offset = noise[move, 0] % size  # ties fall differently each time
        for shifted in range(size):
            i = shifted + offset if shifted + offset < size else shifted + offset - size
            if x[i] > limits[0, i] and barred[0, i] <= move:
                own, gains[i] = gains[i], BARRED
                least = np.int32(BARRED)
                for j in range(size):
                    least = min(least, np.int32(gains[j] - projection[i, j]))
                gains[i] = own
                change = least - gradient[i] + projection[i, i] // 2
                if change < best:
                    source, best, target_cost = i, change, int(least)
        if source < 0:
            continue
        target = offset
        while target == source or gains[target] - projection[source, target] != target_cost:
            target = target + 1 if target + 1 < size else 0
        x[source] -= 1
        x[target] += 1
        barred[1, source] = move + 2 + noise[move, 1] % TENURE
        barred[0, target] = move + 2 + noise[move, 2] % TENURE
        for j in range(size):
            gradient[j] += projection[target, j] - projection[source, j]
        for k in range(cell_starts[source], cell_starts[source + 1]):
            residuals[cell_rows[k]] -= 1
        for k in range(cell_starts[target], cell_starts[target + 1]):
            residuals[cell_rows[k]] += 1
    return False
