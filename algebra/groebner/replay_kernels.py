"""Repeating a matrix at other primes, with only the tasks that were of use."""

import numpy as np

from algebra.groebner.layout_kernels import BEGIN, FINISH, FREE, HEAD, SHIFT, TASKS
from algebra.groebner.reduction_kernels import SHARE, fill_blocks, place_rows, sweep
from algebra.modular.arrays import Bytes, Int32s, Int64s
from algebra.modular.echelon import MAX_WIDTH
from algebra.modular.lanes import LANES, centre, element, fold, load, multiply_add, store, zeros
from algebra.modular.row_kernels import absorb, nearest, safe_depth, substitute_back
from algebra.runtime.jit import as_int, kernel


@kernel
def evaluate_rows(
    lines: Int64s, rows: Int64s, columns: Int32s, values: Int32s, are_reducers: bool, out: Int64s, prime: int
) -> None:
    """Apply the linear forms in the lanes of `lines`, which are centred, to rows, from the last to the first.

    Row i's value goes to out[i]. A reducer instead gives its head the value that makes the forms vanish.
    """
    width, radix, depth = lines.shape[1], nearest(2**32, prime), safe_depth(prime)
    for row in range(len(rows) - 1, -1, -1):
        head, shift, finish = rows[row, HEAD], rows[row, SHIFT], rows[row, FINISH]
        for lane in range(0, width, LANES):
            total = zeros() if are_reducers or head < 0 else load(lines, head * width + lane)
            j = rows[row, BEGIN]
            while j < finish:
                end = min(j + depth, finish)
                while j < end:
                    line = load(lines, element(columns, j) * width + lane)
                    total = multiply_add(total, line, element(values, shift + j))
                    j += 1
                total = fold(total, radix)
            total = multiply_add(zeros(), centre(total, prime), -1 if are_reducers else 1)
            store(out, (head if are_reducers else row) * width + lane, total)


@kernel
def replay_span(
    buffer: Int64s,
    width: int,
    reducers: Int64s,
    steps: Int64s,
    tasks: Int64s,
    bounds: Int64s,
    columns: Int32s,
    pivots: Int64s,
    parts: Int64s,
    spans: Int64s,
    sources: Int32s,
    start: int,
    values: Int32s,
    primes: Int64s,
    alive: Bytes,
) -> None:
    """For each prime i that is alive, store the echelon form of independent tasks at values[i, start:].

    A prime dies if its pivots or its non-zero entries are not in the recorded places. `buffer` is zero before
    and after, and holds the lines of a matrix of `width` columns.
    """
    count, free = bounds.shape[1] - 1, bounds[FREE, -1]
    most = size = 0
    for part in range(count):
        rank = bounds[TASKS, part + 1] - bounds[TASKS, part]
        most, size = max(most, rank), size + rank * (bounds[FREE, part + 1] - bounds[FREE, part])
    identity, row_at = np.empty(free + 1, np.int32), np.empty(free + 1, np.int64)
    for column in range(free + 1):
        identity[column], row_at[column] = column, -1
    for row in range(len(pivots)):
        row_at[pivots[row]] = row
    dense, reduced, offsets = (
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(len(pivots), np.int64),
    )
    found, shares = np.empty((free, 4), np.int64), np.empty((count, SHARE), np.int64)
    ranks, gains = np.empty(count, np.int64), np.empty(count, np.int64)
    passes = (most + MAX_WIDTH - 1) // MAX_WIDTH
    for i in range(len(primes)):
        if not alive[i]:
            continue
        used = as_int(0)
        for batch in range(2 * passes if passes > 1 else 1):
            first = batch % passes * MAX_WIDTH
            lanes = min(MAX_WIDTH, (most - first + LANES - 1) // LANES * LANES)
            lines = buffer[: width * lanes].reshape(width, lanes)
            if batch >= passes:
                substitute_back(
                    lines, bounds[FREE], identity, dense, found, ranks, batch - passes, primes[i], reduced
                )
                continue
            for part in range(count):
                ranks[part] *= batch > 0
                shares[part, 0] = min(bounds[TASKS, part] + first, bounds[TASKS, part + 1])
                shares[part, 1] = min(shares[part, 0] + lanes, bounds[TASKS, part + 1])
                shares[part, 2], gains[part] = 0, min(shares[part, 1] - shares[part, 0], 1) - 1
            place_rows(lines, tasks, columns, values[i], shares)
            sweep(
                lines,
                reducers,
                steps,
                as_int(0),
                len(steps) - 1,
                bounds,
                columns,
                values[i],
                shares,
                primes[i],
            )
            used = absorb(lines, bounds[FREE], identity, dense, used, found, ranks, gains, batch, primes[i])
        matched = 0
        for part in range(count):
            for slot in range(bounds[FREE, part], bounds[FREE, part] + ranks[part]):
                if row_at[found[slot, 0]] >= 0:
                    offsets[row_at[found[slot, 0]]] = found[slot, 1]
                    matched += 1
        rows = reduced if passes > 1 else dense
        alive[i] = matched == len(pivots) and fill_blocks(
            rows, offsets, parts, bounds, spans, sources, values[i, start:]
        )
