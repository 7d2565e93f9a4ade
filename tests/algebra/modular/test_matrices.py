import numpy as np
import pytest
from flint import nmod_mat

from algebra.modular import matmul, nullspace, rank, rref

PRIMES = [2, 3, 65521, 2**30 + 3, 2**31 - 1]


def flint_matrix(array, prime):
    return nmod_mat(*array.shape, array.ravel().tolist(), prime)


def entries(matrix):
    return np.array([int(x) for x in matrix.entries()], np.int64).reshape(matrix.nrows(), matrix.ncols())


@pytest.mark.parametrize("prime", PRIMES)
def test_echelon_forms_and_products_agree_with_flint(prime):
    rng = np.random.default_rng(prime)
    for _ in range(25):
        rows, inner, columns = rng.integers(1, 110, 3)
        left = rng.integers(prime, size=(rows, inner)) * (rng.random((rows, inner)) < rng.random())
        right = rng.integers(prime, size=(inner, columns)) * (rng.random((inner, columns)) < rng.random())
        product = flint_matrix(left, prime) * flint_matrix(right, prime)
        matrix = matmul(left, right, prime)
        assert np.array_equal(matrix, entries(product))
        expected, expected_rank = product.rref()
        assert np.array_equal(rref(matrix, prime)[0], entries(expected)[:expected_rank])
        assert rank(matrix, prime) == expected_rank
        kernel = nullspace(matrix, prime)
        assert len(kernel) == columns - expected_rank
        assert not matmul(matrix, kernel.T, prime).any()


@pytest.mark.parametrize("prime", PRIMES)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_residues_do_not_overflow(prime, sign):
    half = prime // 2
    product = matmul(np.full((9, 500), half), np.full((500, 9), sign * half), prime)
    assert (product == 500 * sign * half * half % prime).all()


def test_empty_matrices_have_rank_zero():
    assert rank(np.zeros((0, 3), int), 7) == rank(np.zeros((3, 0), int), 7) == 0
    assert nullspace(np.zeros((0, 2), int), 7).tolist() == [[1, 0], [0, 1]]


def test_vectors_multiply_on_either_side():
    assert matmul([1, 2], [[1, 2], [3, 4]], 7).tolist() == [0, 3]
    assert matmul([[1, 2], [3, 4]], [1, 2], 7).tolist() == [5, 4]
