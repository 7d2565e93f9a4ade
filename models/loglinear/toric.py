"""An exponential family as a variety: its monomial map, its toric ideal and its ML degree."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from algebra import Polynomial, PolynomialRing
from algebra.modular import random_primes
from algebra.runtime import checkpoint
from models.loglinear.exact import Integers, echelon


def monomials(ring: PolynomialRing, exponents: Integers, weights: Integers) -> list[Polynomial]:
    """Return a weighted monomial for each column of `exponents`."""
    terms = []
    for column, weight in zip(exponents.T, weights.tolist(), strict=True):
        checkpoint()
        terms.append(ring.from_arrays(column[None], [weight]))
    return terms


def binomials(ring: PolynomialRing, moves: Integers, weights: Integers) -> list[Polynomial]:
    """Return the binomial of each move, in the probabilities divided by `weights`."""
    scaled = np.flatnonzero(weights != weights[0]).size > 0
    found = []
    for move in moves:
        checkpoint()
        terms = np.stack([np.maximum(move, 0), np.maximum(-move, 0)])
        ratio = ring.one
        if scaled:  # as polynomials, so that the ring's limit on the size of a power applies
            for cell in np.flatnonzero(move):
                base = Fraction(int(weights[cell])) ** int(np.sign(move[cell]))
                ratio *= ring(base) ** int(abs(move[cell]))
        found.append(ring.from_arrays(terms, [1, -ratio.leading_coefficient()]).primitive())
    return found


def birch_degree(names: Sequence[str], generators: Sequence[Polynomial], rows: Integers) -> int:
    """Return the number of complex points of the toric variety with given general statistics.

    By Birch's theorem these are the critical points of the likelihood. None has a zero coordinate, since
    general statistics lie in the span of no face. The count is repeated at fresh primes until two agree.
    """
    equations, _ = echelon(rows)
    exponents = np.eye(len(names) + 1, len(names), dtype=np.int64)
    rng = np.random.default_rng()
    seen: Counter[int] = Counter()
    primes = random_primes()
    while max(seen.values(), default=0) < 2:
        prime = next(primes)
        ring = PolynomialRing(names, characteristic=prime)
        linear = [ring.from_arrays(exponents, [*row.tolist(), int(rng.integers(prime))]) for row in equations]
        fibre = ring.ideal([*linear, *map(ring, generators)])
        if fibre.dimension() == 0:
            seen[fibre.degree()] += 1
    return seen.most_common(1)[0][0]
