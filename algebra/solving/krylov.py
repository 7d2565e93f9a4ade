"""The kernel that iterates a matrix on a vector modulo a prime below 2**31."""

import numpy as np
from numpy.typing import NDArray

from algebra.runtime.jit import kernel


@kernel
def iterate(matrix: NDArray[np.int64], rows: NDArray[np.int64], start: int, stop: int, prime: int) -> None:
    """Set `rows[k]`, which is zero on entry, to `rows[k - 1] @ matrix` for k in `range(start, stop)`."""
    size = matrix.shape[0]
    square = prime * prime
    for k in range(start, stop):
        row = rows[k]
        for i in range(size):
            scale = rows[k - 1, i]
            if scale != 0:
                source = matrix[i]
                for j in range(size):
                    value = row[j] - scale * source[j]  # row[j] stays in [0, square)
                    row[j] = value + square if value < 0 else value
        for j in range(size):
            row[j] = (square - row[j]) % prime
