"""Proof that binomials generate the whole ideal of a monomial map."""

from collections.abc import Sequence

import numpy as np
from flint import fmpz_mat

from algebra.maps.cone import Cone
from algebra.maps.equations import Equation
from algebra.maps.symmetry import least_in_orbit
from algebra.modular import random_primes
from algebra.modular.arrays import Int64s
from algebra.polynomials import PolynomialRing
from algebra.runtime import checkpoint


def is_monomial(cone: Cone) -> bool:
    """Return whether every image is a single term."""
    return all(len(f) == 1 for f in cone.images)


def generates_toric_ideal(binomials: Sequence[Equation], cone: Cone, *, proof: bool) -> bool:
    """Return whether all of the ideal's generators through some degree are all that it needs.

    They are if their exponents span the whole lattice of relations, and no variable is a zero divisor modulo
    them. A variable is none if it divides no leading monomial in grevlex with that variable last. Rescaling
    the variables makes every coefficient 1 or -1, so a prime that divides none gives the same answer as Q.
    """
    moves = np.zeros((len(binomials), cone.size), np.int64)
    for move, binomial in zip(moves, binomials, strict=True):
        np.add.at(move, binomial.monomials, [[1], [-1]])
    if not _spans_saturated_lattice(
        np.random.default_rng().permutation(moves), cone.size - len(cone.evident_weights)
    ):
        return False
    prime = next(p for p in random_primes() if (cone.table.coefficients % p).all())
    polynomials, names = [binomial.polynomial(cone.ring) for binomial in binomials], cone.ring.names
    for last in np.unique(least_in_orbit(np.arange(cone.size), list(cone.permutations))).tolist():
        if moves[:, last].any():
            ring = PolynomialRing([*names[last + 1 :], *names[: last + 1]], prime)
            basis = ring.ideal([ring(f) for f in polynomials]).groebner_basis(proof=proof)
            if any(f.leading_exponents()[-1] for f in basis):
                return False
    return True


def _spans_saturated_lattice(vectors: Int64s, rank: int) -> bool:
    """Return whether rows from a space of dimension `rank` span all of its whole vectors."""
    basis: list[list[int]] = []
    for start in range(0, len(vectors), 64):
        checkpoint()
        basis = [
            row for row in fmpz_mat(basis + vectors[start : start + 64].tolist()).hnf().tolist() if any(row)
        ]
        if len(basis) == rank:
            columns = fmpz_mat(basis).transpose().hnf()  # its diagonal multiplies to the gcd of the minors
            if all(columns[k, k] == 1 for k in range(rank)):
                return True
    return False
