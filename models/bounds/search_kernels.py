"""Kernels that walk through the integer solutions of `Equations`. Each call resumes where the last stopped.

`descend` branches and propagates bounds. Its data:

- `cells[c]`: LOW and HIGH, the cell's bounds; STAMP, the branch in which they last went on the trail.
- `rows[r]`: ROOM, the total less the sum of lower bounds; EXCESS, the sum of upper bounds less the total;
  OPEN, the number of cells not yet fixed; QUEUED, whether the row waits in the ring buffer `queue`.
- `trail[t]`: a cell with the bounds to give back to it.
- `stack[d]`: the length of the trail at a branch, its cell, and the upper bound of the side not yet taken.
- `state`: the counters named below.

Both kernels return the number of solutions met, and write them to `found` unless it has no rows.
"""

from algebra.runtime.jit import inlined, kernel
from models.bounds.margins import Int64s

LOW, HIGH, STAMP = 0, 1, 2
ROOM, EXCESS, OPEN, QUEUED = 0, 1, 2, 3
FINISHED, DEPTH, TRAIL, BRANCH, WAITING, CLASH, FAILED = 0, 1, 2, 3, 4, 5, 6

# Bounds can creep towards each other by one a round, so a branch stops propagating after this many rounds.
ROUNDS = 32


@inlined
def _set_bounds(
    cell: int, low: int, high: int, cells: Int64s, rows: Int64s, starts: Int64s, of: Int64s
) -> None:
    raised, lowered = low - cells[cell, LOW], cells[cell, HIGH] - high
    opened = (1 if low < high else 0) - (1 if cells[cell, LOW] < cells[cell, HIGH] else 0)
    cells[cell, LOW], cells[cell, HIGH] = low, high
    for k in range(starts[cell], starts[cell + 1]):
        row = of[k]
        rows[row, ROOM] -= raised
        rows[row, EXCESS] -= lowered
        rows[row, OPEN] += opened


@kernel
def descend(
    row_starts: Int64s,
    row_cells: Int64s,
    cell_starts: Int64s,
    cell_rows: Int64s,
    cells: Int64s,
    rows: Int64s,
    queue: Int64s,
    trail: Int64s,
    stack: Int64s,
    state: Int64s,
    found: Int64s,
    work: int,
) -> int:
    """Search for about `work` steps; with `work` 0, only propagate.

    Stops early when `found` is full, or the trail has no room for one more entry for each cell.
    """
    size, height = cells.shape[0], rows.shape[0]
    depth, used, branch = state[DEPTH], state[TRAIL], state[BRANCH]
    head, waiting, failed = 0, state[WAITING], state[FAILED] == 1
    solutions = 0
    cell, low, high = -1, 0, 0  # a change that is still to be made
    while True:
        visits = ROUNDS * height
        row, position, end = -1, 0, 0
        while True:
            if cell >= 0:
                if cells[cell, STAMP] != branch:
                    cells[cell, STAMP] = branch
                    trail[used, 0], trail[used, 1], trail[used, 2] = cell, cells[cell, LOW], cells[cell, HIGH]
                    used += 1
                _set_bounds(cell, low, high, cells, rows, cell_starts, cell_rows)
                for k in range(cell_starts[cell], cell_starts[cell + 1]):
                    other = cell_rows[k]
                    if rows[other, QUEUED] == 0:
                        rows[other, QUEUED] = 1
                        slot = head + waiting
                        queue[slot if slot < height else slot - height] = other
                        waiting += 1
                cell = -1
            if position < end:
                room, excess = rows[row, ROOM], rows[row, EXCESS]
                slack = min(room, excess)
                while position < end and cell < 0:
                    candidate = row_cells[position]
                    position += 1
                    low, high = cells[candidate, LOW], cells[candidate, HIGH]
                    if high - low > slack:
                        cell, low, high = candidate, max(low, high - excess), min(high, low + room)
            elif waiting > 0:
                row = queue[head]
                head = head + 1 if head + 1 < height else 0
                waiting -= 1
                visits -= 1
                rows[row, QUEUED] = 0
                if not failed and (rows[row, ROOM] < 0 or rows[row, EXCESS] < 0):
                    failed, state[CLASH] = True, row
                if not failed and visits > 0 and rows[row, OPEN] > 0:
                    position, end = row_starts[row], row_starts[row + 1]
                    work -= end - position
            else:
                break
        if work <= 0 or used + size > trail.shape[0]:
            break
        work -= height

        tightest, least = -1, 0
        if not failed:
            for row in range(height):
                if rows[row, OPEN] > 0:
                    choices = (min(rows[row, ROOM], rows[row, EXCESS]) + 1) * rows[row, OPEN]
                    if tightest < 0 or choices < least:
                        tightest, least = row, choices
        if tightest >= 0:
            for k in range(row_starts[tightest], row_starts[tightest + 1]):
                candidate = row_cells[k]
                width = cells[candidate, HIGH] - cells[candidate, LOW]
                if width > 0 and (cell < 0 or width < high - low):
                    cell, low, high = candidate, cells[candidate, LOW], cells[candidate, HIGH]
            low += (high - low + 1) // 2
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = used, cell, low - 1
            depth += 1
            branch += 1
            continue

        if not failed:
            if found.shape[0] > 0:
                if solutions == found.shape[0]:
                    break  # the next call meets this solution again
                for k in range(size):
                    found[solutions, k] = cells[k, LOW]
            solutions += 1
        if depth == 0:
            state[FINISHED] = 1
            break
        depth -= 1
        while used > stack[depth, 0]:
            used -= 1
            _set_bounds(trail[used, 0], trail[used, 1], trail[used, 2], cells, rows, cell_starts, cell_rows)
        cell, high = stack[depth, 1], stack[depth, 2]
        low, failed = cells[cell, LOW], False
        branch += 1
    state[DEPTH], state[TRAIL], state[BRANCH] = depth, used, branch
    state[WAITING], state[FAILED] = 0, 1 if failed else 0
    return solutions


@kernel
def walk(
    basis: Int64s,
    floors: Int64s,
    ceilings: Int64s,
    points: Int64s,
    left: Int64s,
    state: Int64s,
    found: Int64s,
    work: int,
) -> int:
    """Visit the points `points[0] + z @ basis` in a box, one coordinate of z at a time, for `work` steps.

    Once z is chosen up to k, the point is `points[k + 1]`, which must lie between `floors[k]` and
    `ceilings[k]`; `left[k]` more values of z[k] remain, or -1 if its range is not known yet. A count adds
    the whole range of the last coordinate at once; it is under 2**40, and the sum stays under 2**62.
    """
    dimension, size = basis.shape
    level, solutions = state[DEPTH], 0
    while level >= 0 and work > 0 and solutions < 2**61:
        work -= size
        if left[level] < 0:
            least, most = -(2**61), 2**61
            for k in range(size):
                step = basis[level, k]
                below, above = floors[level, k] - points[level, k], ceilings[level, k] - points[level, k]
                if step < 0:
                    step, below, above = -step, -above, -below
                if step > 1:
                    below, above = -(-below // step), above // step
                if step > 0:
                    least, most = max(least, below), min(most, above)
                elif below > 0 or above < 0:
                    most = -(2**61) - 1
            left[level] = max(0, most - least + 1)
            if level == dimension - 1 and found.shape[0] == 0:
                solutions += left[level]
                left[level] = 0
            if left[level] > 0:
                for k in range(size):
                    points[level + 1, k] = points[level, k] + (least - 1) * basis[level, k]
        if left[level] == 0:
            left[level] = -1
            level -= 1
            continue
        if level == dimension - 1 and solutions == found.shape[0]:
            break
        left[level] -= 1
        for k in range(size):
            points[level + 1, k] += basis[level, k]
        if level < dimension - 1:
            level += 1
        else:
            for k in range(size):
                found[solutions, k] = points[dimension, k]
            solutions += 1
    state[DEPTH], state[FINISHED] = level, 1 if level < 0 else 0
    return solutions
