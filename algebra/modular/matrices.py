"""Dense linear algebra modulo a prime below 2^31, on numpy arrays of integers."""

from typing import TYPE_CHECKING, Any

import numpy as np

from algebra.modular.arrays import Int64s, zero_lines
from algebra.runtime import checkpoint, require_memory

if TYPE_CHECKING:
    from algebra.modular.echelon import Echelon


def centred(values: Any, prime: int) -> Int64s:
    """Return the residues nearest to zero."""
    residues: Int64s = np.asarray(values, np.int64) % prime
    residues -= prime * (residues > prime // 2)
    return residues


def _echelon_of(matrix: Any, prime: int) -> "Echelon":
    from algebra.modular.echelon import MAX_WIDTH, Echelon

    matrix = np.asarray(matrix, np.int64)
    rows, columns = matrix.shape
    echelon = Echelon(np.array([0, columns]), prime)
    for start in range(0, rows, MAX_WIDTH):
        if echelon.ranks[0] == columns:
            break
        checkpoint()
        echelon.absorb_rows(matrix[start : start + MAX_WIDTH])
    return echelon


def rank(matrix: Any, prime: int) -> int:
    """Return the rank of a matrix modulo `prime`."""
    return int(_echelon_of(matrix, prime).ranks[0])


def rref(matrix: Any, prime: int) -> tuple[Int64s, Int64s]:
    """Return the non-zero rows of the reduced row echelon form, and their pivot columns.

    Examples
    --------
    >>> rows, pivots = rref([[2, 4, 1], [1, 2, 0]], 7)
    >>> rows.tolist(), pivots.tolist()
    ([[1, 2, 0], [0, 0, 1]], [0, 2])
    """
    echelon = _echelon_of(matrix, prime)
    pivots, dense = echelon.reduced()
    columns = int(echelon.parts[1])
    if not len(pivots):
        return np.zeros((0, columns), np.int64), pivots
    require_memory(12 * len(pivots) * columns, "an echelon form")
    stored = dense.values[: len(pivots) * columns].reshape(-1, columns)
    rows = stored[dense.offsets // columns].astype(np.int64)
    rows += (rows >> 63) & prime
    rows[np.arange(len(pivots)), pivots] = 1
    return rows, pivots


def nullspace(matrix: Any, prime: int) -> Int64s:
    """Return rows that span the solutions of `matrix @ x = 0`.

    There is one for each column without a pivot. It has 1 there, and 0 in the other such columns.
    """
    rows, pivots = rref(matrix, prime)
    free = np.delete(np.arange(rows.shape[1]), pivots)
    require_memory(8 * len(free) * rows.shape[1], "a null space")
    basis = np.zeros((len(free), rows.shape[1]), np.int64)
    basis[np.arange(len(free)), free] = 1
    basis[:, pivots] = -rows[:, free].T % prime
    return basis


def matmul(left: Any, right: Any, prime: int) -> Int64s:
    """Return `left @ right` modulo `prime`. Either may be a vector."""
    from algebra.modular.echelon import width_for
    from algebra.modular.row_kernels import multiply

    left, right = np.asarray(left, np.int64), np.asarray(right, np.int64)
    if right.ndim == 1:
        return matmul(right, left.T if left.ndim == 2 else left[:, None], prime).reshape(left.shape[:-1])
    if left.ndim == 1:
        row: Int64s = matmul(left[None], right, prime)[0]
        return row
    if left.shape[1] != len(right):
        raise ValueError(f"cannot multiply matrices of shapes {left.shape} and {right.shape}")
    require_memory(8 * len(left) * right.shape[1], "a product of matrices")
    values = np.ascontiguousarray(centred(right, prime), np.int32)
    identity = np.arange(right.shape[1], dtype=np.int32)
    product = np.empty((len(left), right.shape[1]), np.int64)
    width = width_for(len(left))
    for start in range(0, len(left), width):
        checkpoint()
        batch = left[start : start + width]
        factors, lines = zero_lines(len(right), width), zero_lines(right.shape[1], width)
        factors[:, : len(batch)] = batch.T % prime
        multiply(lines, identity, values, factors, prime)
        product[start : start + width] = lines[:, : len(batch)].T
    product += (product >> 63) & prime
    return product
