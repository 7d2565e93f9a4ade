"""A vector times a multiplication matrix, which is a pool of remainders and their coefficients."""

import numpy as np

from algebra.groebner.pool import FIRST, OFFSET, STOP
from algebra.modular.arrays import Int32s, Int64s
from algebra.modular.lanes import element
from algebra.runtime.jit import as_int, kernel


@kernel
def trim_rows(spans: Int64s, values: Int32s) -> None:
    """Move FIRST and STOP of each row past its zeros at either end; most rows are a single monomial."""
    for row in range(len(spans)):
        while spans[row, FIRST] < spans[row, STOP] and not values[spans[row, OFFSET] + spans[row, FIRST]]:
            spans[row, FIRST] += 1
        while spans[row, FIRST] < spans[row, STOP] and not values[spans[row, OFFSET] + spans[row, STOP] - 1]:
            spans[row, STOP] -= 1


@kernel
def times_matrix(
    vectors: Int64s, links: Int64s, spans: Int64s, values: Int32s, coordinates: Int64s, prime: int
) -> None:
    """For each link (source, target) in turn, set vectors[target] to vectors[source] times the matrix.

    The halves of each residue are summed apart, so that 2^16 rows need no reduction.
    """
    low, high = np.zeros(len(coordinates), np.int64), np.zeros(len(coordinates), np.int64)
    for link in range(len(links)):
        vector, out = vectors[links[link, 0]], vectors[links[link, 1]]
        for row in range(len(spans)):
            if vector[row]:
                lower, upper = np.int32(vector[row] & 0xFFFF), np.int32(vector[row] >> 16)
                offset = spans[row, OFFSET]
                for j in range(spans[row, FIRST], spans[row, STOP]):
                    value = as_int(element(values, offset + j))
                    low[np.uint64(j)] += value * lower
                    high[np.uint64(j)] += value * upper
        for j in range(len(out)):
            out[j] = 0
        for j in range(len(coordinates)):
            out[coordinates[j]] = (high[j] % prime * 2**16 + low[j]) % prime
            low[j] = high[j] = 0
