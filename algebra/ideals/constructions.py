"""Ideals made from others by adding a variable and eliminating it.

Cox, Little and O'Shea, Ideals, Varieties, and Algorithms, chapter 4.
"""

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from algebra.polynomials.polynomial import Polynomial
from algebra.polynomials.ring import PolynomialRing

if TYPE_CHECKING:
    from algebra.ideals.ideal import Ideal


def _with_helper(ring: PolynomialRing) -> tuple[PolynomialRing, Polynomial]:
    name = ring.fresh_name("t")
    larger = PolynomialRing([name, *ring.names], ring.characteristic)
    return larger, larger(name)


def _in_ring(ideal: "Ideal", ring: PolynomialRing) -> "Ideal":
    return ideal if ideal.ring == ring else ring.ideal(ideal.gens)


def intersection(first: "Ideal", second: "Ideal", proof: bool) -> "Ideal":
    """Return the intersection: the members of t I + (1 - t) J without t."""
    if first.is_zero() or second.is_zero():
        return first.ring.ideal()
    larger, t = _with_helper(first.ring)
    gens = [t * larger(f) for f in first.gens] + [(1 - t) * larger(g) for g in second.gens]
    return _in_ring(larger.ideal(gens).eliminate([t], proof=proof), first.ring)


def _intersection_of_all(ideals: Sequence["Ideal"], ring: PolynomialRing, proof: bool) -> "Ideal":
    def meet(first: "Ideal", second: "Ideal") -> "Ideal":
        if second.contains(first, proof=proof):
            return first
        return second if first.contains(second, proof=proof) else intersection(first, second, proof)

    return reduce(meet, ideals) if ideals else ring.ideal([1])


def quotient(ideal: "Ideal", divisors: Sequence[Polynomial], proof: bool) -> "Ideal":
    """Return the polynomials whose products with all the divisors are in the ideal."""
    ring = ideal.ring
    quotients = [
        ring.ideal([(f / g).monic() for f in intersection(ideal, ring.ideal([g]), proof).gens])
        for g in divisors
        if not ideal.contains(g, proof=proof)
    ]
    return _intersection_of_all(quotients, ring, proof)


def rabinowitsch(ideal: "Ideal", f: Polynomial) -> "Ideal":
    """Return the ideal with the equation t f = 1 added, where t is a new first variable."""
    larger, t = _with_helper(ideal.ring)
    return larger.ideal([*ideal.gens, t * larger(f) - 1])


def saturation(ideal: "Ideal", divisors: Sequence[Polynomial], proof: bool) -> "Ideal":
    """Return the polynomials that a power of the divisors' ideal multiplies into the ideal."""
    return _intersection_of_all([_saturation_by(ideal, f, proof) for f in divisors if f], ideal.ring, proof)


def _saturation_by(ideal: "Ideal", f: Polynomial, proof: bool) -> "Ideal":
    ring = ideal.ring
    if len(f) > 1 or not all(g.is_homogeneous() for g in ideal.gens):
        larger = rabinowitsch(ideal, f)
        return _in_ring(larger.eliminate(larger.ring.names[:1], proof=proof), ring)
    from algebra.ideals.monomial_saturation import saturated_basis

    forms, variables = [g.to_terms() for g in ideal.gens if g], np.flatnonzero(f.leading_exponents())
    graded = ring.with_order("grevlex")
    basis = saturated_basis(forms, variables, graded.order_matrix, ring.characteristic, proof)
    return _in_ring(ideal.of_system(graded, basis, proof), ring)
