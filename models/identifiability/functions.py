"""The search for identifiable polynomials of low degree."""

import math
from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement, islice

import numpy as np

from algebra import LimitExceeded, Polynomial, PolynomialRing, Polynomials
from algebra.modular import lift, nullspace, rref
from algebra.runtime import progress
from models.identifiability.sampled import Int64s

MAX_MONOMIALS = 5000


def identifiable_polynomials(
    ring: PolynomialRing, degree: int, conditions: Callable[[list[Polynomial], int], Iterator[Int64s]]
) -> Polynomials:
    """Return polynomials from which all those that meet the conditions, up to a degree, can be built.

    Random conditions come from an irreducible family, so once one adds nothing, no later one would.
    """
    if math.comb(len(ring.names) + degree, min(degree, len(ring.names))) - 1 > MAX_MONOMIALS:
        raise LimitExceeded(f"degree {degree} has more monomials than the limit of {MAX_MONOMIALS:,}")
    monomials = [
        math.prod(factors, start=ring.one)
        for size in range(1, degree + 1 if ring.names else 0)
        for factors in combinations_with_replacement(ring.gens, size)
    ]
    if not monomials:
        return Polynomials()
    monomials = [ring.from_terms({power: 1}) for power, _ in reversed(sum(monomials, ring.zero).terms())]

    def image(prime: int) -> tuple[tuple[int, ...], Int64s]:
        rows, source = np.zeros((0, len(monomials)), np.int64), conditions(monomials, prime)
        with progress("identifiable functions") as report:
            while True:
                before = len(rows)
                rows, pivots = rref(np.vstack([rows, *islice(source, 1 + before // 16)]), prime)
                report(f"{len(monomials) - len(rows)} candidates left")
                if len(rows) in (before, len(monomials)):
                    return tuple(pivots.tolist()), nullspace(rows, prime).ravel()

    _, numbers = lift(image)
    exponents = np.array([monomial.leading_exponents() for monomial in monomials])
    basis = [
        ring.from_arrays(exponents, numbers[start : start + len(monomials)]).primitive()
        for start in range(0, len(numbers), len(monomials))
    ]
    # Subtracting a product with the same leading monomial leaves an earlier member of the span.
    leading = [f.leading_monomial() for f in basis]
    products = {f * g for f in leading for g in leading if f.degree() + g.degree() <= degree}
    return Polynomials(f for f in basis if f.leading_monomial() not in products)
