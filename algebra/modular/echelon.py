"""The reduced row echelon form of a block-diagonal matrix whose rows arrive in batches."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from algebra.modular.arrays import Int32s, Int64s, ranges, with_room, zero_lines
from algebra.modular.row_kernels import absorb, eliminate, substitute_back
from algebra.runtime import checkpoint, thread_map

MAX_WIDTH = 16  # katsura-11, eco-12 and cyclic-8 take a fifth longer at 32, as the lines outgrow the cache
THREADED_WORK = 10**7  # multiplications that repay starting a thread


class DenseRows(NamedTuple):
    """Row i lies in part parts[i], and has values[offsets[i] + j] in column j of that part."""

    values: Int32s
    offsets: Int64s
    parts: Int64s


def width_for(rows: int) -> int:
    """Return the width of a batch that holds `rows` rows, or as many as it can."""
    return min(MAX_WIDTH, max(8, -(-rows // 8) * 8))


class Echelon:
    """Independent rows found so far. Part c of the matrix has the columns parts[c] to parts[c + 1].

    One lane of a batch carries a row of every part.
    """

    def __init__(self, parts: Int64s, prime: int) -> None:
        self.parts = parts
        self.prime = prime
        self.ranks = np.zeros(len(parts) - 1, np.int64)
        self.sizes = parts[1:] - parts[:-1]
        self._identity = np.arange(parts[-1] + 1, dtype=np.int32)
        self._found = np.empty((parts[-1], 4), np.int64)
        self._values = np.empty(0, np.int32)
        self._used = 0
        self._widths: list[int] = []

    def absorb(self, lines: Int64s, gains: Int64s) -> None:
        """Take in a batch and clear it. `gains` marks idle parts by -1, and counts the others' new rows."""
        width = lines.shape[1]
        room = width * (int(self.parts[-1]) if len(gains) == 1 else int(self.sizes[gains >= 0].sum()))
        self._values = with_room(self._values, self._used + room, self._used)
        self._used = absorb(
            lines, self.parts, self._identity, self._values, self._used,
            self._found, self.ranks, gains, len(self._widths), self.prime,
        )  # fmt: skip
        self._widths.append(width)

    def reducer(self) -> Callable[[Int64s], None]:
        """Return a function that reduces a batch by the rows found so far, even while more are absorbed."""
        arrays = self.parts, self._identity, self._values, self._found, self.ranks.copy()
        return lambda lines: eliminate(lines, *arrays, self.prime)

    def pivots(self) -> Int64s:
        """Return the pivot columns, ascending."""
        return np.sort(self._found[ranges(self.parts[:-1], self.ranks), 0])

    def absorb_rows(self, rows: Int64s) -> Int64s:
        """Take in a batch of rows of a matrix in one part; return those independent of all before them."""
        before = self.ranks[0]
        lines = zero_lines(rows.shape[1], width_for(len(rows)))
        np.remainder(rows.T, self.prime, out=lines[:, : len(rows)])
        self.absorb(lines, np.zeros(1, np.int64))
        return self._found[before : self.ranks[0], 3]

    def reduced(self) -> tuple[Int64s, DenseRows]:
        """Return the pivot columns, ascending, and their fully reduced rows, with 0 in place of the 1."""
        single = len(self.ranks) == 1
        found = self._found[: self.ranks[0]] if single else self._found[ranges(self.parts[:-1], self.ranks)]
        values = self._values
        if len(self._widths) > 1 and len(found) and found[:, 2].any():
            found = found[np.argsort(found[:, 0])]
            values = np.empty(self._used, np.int32)

            def substitute(batch: int) -> None:
                checkpoint()
                lines = zero_lines(int(self.parts[-1]), self._widths[batch])
                substitute_back(
                    lines, self.parts, self._identity, self._values,
                    self._found, self.ranks, batch, self.prime, values,
                )  # fmt: skip

            batches = np.flatnonzero(np.bincount(found[:, 2])).tolist()
            if self._used * int(self.ranks.max()) > 2 * THREADED_WORK:
                thread_map(substitute, batches)
            else:
                for batch in batches:
                    substitute(batch)
        parts = np.repeat(np.arange(len(self.ranks)), self.ranks)
        return found[:, 0].copy(), DenseRows(values, found[:, 1].copy(), parts)
