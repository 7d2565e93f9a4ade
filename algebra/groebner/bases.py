"""Reduced bases over any field, with a proof if asked.

Over Q a proof has one of two forms.

*Homogeneous input F.* The lifted G passes Buchberger's criterion, F reduces to zero by it, and its leads
are leads of (F) modulo a prime. In each degree (F) is at least as large over Q as modulo a prime, so the
inclusion of (F) in (G) is an equality (Arnold, "Modular algorithms for computing Gröbner bases", 2003).
Other input is homogenized first, and the basis of that gives one of (F); the same holds up to any degree.

*From a proved basis G to another order, or to fewer variables.* The lifted B reduces to zero by G, and has
the leads that G modulo a prime gives. A member of (G) with no term divisible by a lead of B could be scaled
to be non-zero modulo that prime, where it would be a member of the same kind; so there is none.
"""

from collections.abc import Sequence

import numpy as np

from algebra.errors import Undecided
from algebra.groebner.certificates import is_groebner_basis, reduces_to_zero
from algebra.groebner.divisors import minimal_among
from algebra.groebner.orders import degree_weights, with_last_variable
from algebra.groebner.packing import packing_for
from algebra.groebner.rationals import basis_over_rationals, usable_images
from algebra.groebner.routes import Goal, basis_modulo_prime, first_fall
from algebra.groebner.system import System
from algebra.modular import primes
from algebra.modular.arrays import Int64s
from algebra.polynomials.terms import Terms

ATTEMPTS = 3  # a lifted basis fails its proof only if two random primes were unlucky together


def reduced_basis(inputs: System, goal: Goal, proof: bool) -> System:
    """Return the reduced basis that `goal` describes.

    For a proof over Q, `inputs` must be a proved basis, or homogeneous under the goal's weights, or else
    the goal a degree order.
    """
    if not len(inputs):
        return System.of([], goal.order, inputs.characteristic, monic=True)
    if inputs.characteristic:
        return basis_modulo_prime(inputs, goal, None, proof)
    if not proof:
        return basis_over_rationals(inputs, goal)
    for _ in range(ATTEMPTS):
        basis = basis_over_rationals(inputs, goal, proof=inputs.monic)
        if _is_proved(basis, inputs, goal):
            return basis
    raise Undecided("the basis lifted from random primes did not pass its proof")


def _is_proved(basis: System, inputs: System, goal: Goal) -> bool:
    if inputs.monic:
        return reduces_to_zero(_as_input(basis.terms(), inputs.pool.packing.order), inputs)
    weights = degree_weights(goal.order) if goal.weights is None else goal.weights
    assert weights is not None
    if inputs.is_homogeneous(weights):
        given = _as_input(inputs.terms(), goal.order)
        return reduces_to_zero(given, basis) and is_groebner_basis(basis, weights, goal.max_degree)
    return _is_proved_by_homogenizing(basis, inputs.terms(), goal.order, weights)


def _is_proved_by_homogenizing(basis: System, gens: list[Terms], order: Int64s, weights: Int64s) -> bool:
    """Prove the basis of the homogenized generators, and compare it with `basis`.

    Where the degree falls, the homogenized ideal has a component at infinity, whose basis can be huge. So
    it is proved only that far, and its members become the generators of the next round.
    """
    size, upper, upper_weights = len(weights), with_last_variable(order), np.append(weights, 1)
    while True:
        degrees = [int((terms.exponents @ weights).max()) for terms in gens]
        forms = [_homogenized(terms, weights) for terms in gens]
        fall = first_fall(next(usable_images(_as_input(forms, upper), primes.random_primes())), upper_weights)
        low = [form for form, degree in zip(forms, degrees, strict=True) if fall is None or degree <= fall]
        upstairs = reduced_basis(_as_input(low, upper), Goal(upper, None, upper_weights, fall), proof=True)
        pool = upstairs.pool.copy(packing_for(order, upstairs.pool.packing.bits), np.arange(size))
        members = upstairs.with_pool(pool)
        leads = members.leading_exponents[minimal_among(pool.leads, pool.packing)]
        if fall is None or not leads.any():
            return np.array_equal(leads, basis.leading_exponents) and reduces_to_zero(
                _as_input(basis.terms(), order), members
            )
        gens = members.terms() + [terms for terms, degree in zip(gens, degrees, strict=True) if degree > fall]


def _homogenized(terms: Terms, weights: Int64s) -> Terms:
    degrees = terms.exponents @ weights
    return Terms.of(np.column_stack([terms.exponents, degrees.max() - degrees]), terms.coefficients(), 0)


def _as_input(polynomials: Sequence[Terms], order: Int64s) -> System:
    return System.of(polynomials, order, 0, sort=True)
