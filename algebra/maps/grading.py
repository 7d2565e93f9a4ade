"""The gradings under which the kernel of a map is homogeneous.

A grading is a matrix of whole numbers with a row for each weight vector and a column for each coordinate of
the target. It is kept in reduced echelon form, so that one space of weights has one matrix.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from flint import fmpz_mat

from algebra.errors import LimitExceeded
from algebra.modular import lift, nullspace, random_primes, rref
from algebra.modular.arrays import Int64s, Integers
from algebra.polynomials import Polynomial
from algebra.runtime import checkpoint, require_memory

MAX_WEIGHT = 2**31


def echelon(weights: Integers) -> Integers:
    """Return the reduced echelon basis of the rows, each scaled to coprime whole numbers."""
    reduced, _, rank = fmpz_mat(weights.tolist()).rref()
    rows = [[int(entry) for entry in row] for row in reduced.tolist()[:rank]]
    divisors = [math.gcd(*row) * (1 if next(filter(None, row)) > 0 else -1) for row in rows]
    return np.asarray(np.array(rows, object) // np.array(divisors, object)[:, None])


def evident_grading(images: Sequence[Polynomial]) -> tuple[Integers, int]:
    """Return the weights that the images take under all gradings of the source that make them homogeneous.

    The total degree is among them. Also return the dimension of the space of such gradings of the source.
    """
    variables = len(images[0].ring.names)
    require_memory(200 * variables * (variables + len(images)), "the search for a grading")
    large = max(f.degree() for f in images) > 2**15
    gram = np.zeros((variables, variables), object if large else np.int64)
    leading = np.zeros((variables, len(images)), np.int64)
    for column, f in enumerate(images):
        checkpoint()
        if f:
            exponents = f.to_terms().exponents
            leading[:, column] = exponents[0]
            used = np.flatnonzero(exponents.any(axis=0))
            differences = (exponents[1:, used] - exponents[0, used]).astype(gram.dtype)
            gram[np.ix_(used, used)] += differences.T @ differences  # has the null space of the differences
    rows = [[1] * len(images)]
    rows += [[int(k == column) for k in range(len(images))] for column, f in enumerate(images) if not f]
    nullity = 0
    if variables:
        basis, nullity = fmpz_mat(gram.tolist()).nullspace()
        if nullity:
            rows += (fmpz_mat(basis.transpose().tolist()[:nullity]) * fmpz_mat(leading.tolist())).tolist()
    return echelon(np.array(rows, object)), int(nullity)


def closed_under(weights: Integers, permutations: Int64s) -> Integers:
    """Return the least space of weights that holds these and that the permutations preserve."""
    size = 0
    while len(weights) > size:
        size = len(weights)
        for order in permutations:
            checkpoint()
            weights = echelon(np.vstack([weights, weights[:, order]]))
    return weights


def finest_grading(known: Integers, tangents: Callable[[int], tuple[Int64s, Int64s]]) -> Integers:
    """Return all weights of the kernel, even those that the parametrization hides. This uses random points.

    The weights w grade the ideal of a variety exactly when (w_i y_i) is tangent to it at every point y.
    `tangents(prime)` gives a random point, and columns that span the tangent space there.
    """
    size = known.shape[1]

    def image(prime: int) -> tuple[int, Int64s]:
        conditions, stalls = np.zeros((0, size), np.int64), 0
        while stalls < 2 and size - len(conditions) > len(known):
            point, span = tangents(prime)
            larger, _ = rref(np.vstack([conditions, nullspace(span.T, prime) * point % prime]), prime)
            stalls += len(larger) == len(conditions)
            conditions = larger
        return size - len(conditions), nullspace(conditions, prime).ravel()

    require_memory(64 * size**2, "the search for a grading")
    if image(next(random_primes()))[0] <= len(known):
        return known
    _, entries = lift(image)
    common = math.lcm(*(int(entry.q) for entry in entries))
    return echelon(np.array([int((entry * common).p) for entry in entries], object).reshape(-1, size))


def variable_degrees(weights: Integers) -> Int64s:
    """Return the multidegree of each variable, one a row."""
    if (largest := np.abs(weights).max()) > MAX_WEIGHT:
        raise LimitExceeded(
            f"the map has a weight of {largest:,}, and interpolation is limited to {MAX_WEIGHT:,}"
        )
    return np.ascontiguousarray(weights.T, np.int64)
