"""Counting solutions without meeting them, by dynamic programming over the cells in a fixed order.

After some cells are filled, all that matters is what remains of each equation that is begun and not yet
finished. Those remainders are the digits of one integer key, and equal keys are merged.
"""

import math

import numpy as np

from algebra.runtime import checkpoint, require_memory
from models.bounds.equations import Equations
from models.bounds.margins import Int64s

MAX_STATES = 2**22  # sorting so many keys takes about half a second, during which Ctrl-C waits


def count_by_frontier(equations: Equations, order: Int64s) -> int | None:
    """Return the number of solutions, or None if there are too many different remainders on the way."""
    _, _, cell_starts, cell_rows = equations.incidence
    widths = equations.upper - equations.lower
    totals = equations.totals - equations.matrix @ equations.lower
    to_come = equations.matrix @ widths  # the most that the unfilled cells of each row can hold
    if (totals < 0).any():
        return 0
    radices: dict[int, int] = {}  # of the unfinished rows, lowest digit first
    keys, counts = np.zeros(1, np.int64), np.ones(1, np.int64)
    for cell in order[widths[order] > 0]:
        checkpoint()
        rows = cell_rows[cell_starts[cell] : cell_starts[cell + 1]].tolist()
        for row in (row for row in rows if row not in radices):
            stride, radices[row] = math.prod(radices.values()), int(totals[row]) + 1
            if stride * radices[row] > 2**62:
                return None
            keys += stride * totals[row]
        to_come[rows] -= widths[cell]
        strides = np.array([_stride(radices, row) for row in rows])
        remainders = keys // strides[:, None] % (totals[rows, None] + 1)
        room = remainders.min(axis=0)
        least = (remainders - to_come[rows, None]).max(axis=0, initial=0)
        most = np.minimum(room, widths[cell])
        alive = least <= most
        if not alive.any():
            return 0
        step = int(strides.sum())
        bases, firsts, lasts = (keys - step * room)[alive], (room - most)[alive], (room - least)[alive]
        spread = _spread(bases, step, firsts, lasts, counts[alive])
        if spread is None:
            return None
        keys, counts = spread
        for row in (row for row in rows if to_come[row] == 0):  # its digit is now 0, and is taken out
            stride = _stride(radices, row)
            keys = keys // (stride * radices.pop(row)) * stride + keys % stride
    return int(counts[0])


def _spread(
    bases: Int64s, step: int, firsts: Int64s, lasts: Int64s, counts: Int64s
) -> tuple[Int64s, Int64s] | None:
    """Add each count to the keys `base + t * step`, for t from its first to its last; None if too many.

    The keys of one base lie on a line, where a range is added by two marks and a running sum.
    """
    lines, line_of = np.unique(bases, return_inverse=True)
    bottoms, tops = np.full(lines.size, firsts.max()), np.zeros(lines.size, np.int64)
    np.minimum.at(bottoms, line_of, firsts)
    np.maximum.at(tops, line_of, lasts)
    lengths = tops - bottoms + 1
    if lengths.sum(dtype=np.float64) > MAX_STATES:
        return None
    size, origins = int(lengths.sum()), lengths.cumsum() - lengths - bottoms
    require_memory(160 * size, "counting tables")
    if counts.dtype != object and counts.sum(dtype=np.float64) > 2**62:
        counts = counts.astype(object)
    marks = np.zeros(size + 1, counts.dtype)
    np.add.at(marks, origins[line_of] + firsts, counts)
    np.subtract.at(marks, origins[line_of] + lasts + 1, counts)
    sums = marks[:-1].cumsum()
    keys = np.repeat(lines, lengths) + step * (np.arange(size) - np.repeat(origins, lengths))
    return keys[sums > 0], sums[sums > 0]


def _stride(radices: dict[int, int], row: int) -> int:
    return math.prod(list(radices.values())[: list(radices).index(row)])
