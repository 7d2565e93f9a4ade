"""Division with remainder in any monomial order."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence
from operator import add, ge, sub
from typing import TYPE_CHECKING, Any

from algebra.polynomials.coercion import to_coefficient
from algebra.polynomials.expansion import SAFE_DEGREE, STEP_PRODUCTS
from algebra.polynomials.orders import order_keys
from algebra.runtime import checkpoint

if TYPE_CHECKING:
    from algebra.polynomials.polynomial import Polynomial

Vector = tuple[int, ...]


def divide(dividend: Polynomial, divisors: Sequence[Polynomial]) -> tuple[list[Polynomial], Polynomial]:
    """Return the quotients and the remainder of the textbook division algorithm."""
    ring, prime = dividend.ring, dividend.ring.characteristic
    size = len(ring.names)
    if len(divisors) == 1 and divisors[0] and _is_short(dividend, divisors[0]):
        whole, rest = divmod(dividend.to_flint(), divisors[0].to_flint())
        return [ring.from_flint(whole)], ring.from_flint(rest)
    quotients: list[dict[Vector, Any]] = [{} for _ in divisors]
    remainder = {}
    reducers = []
    for divisor, quotient in zip(divisors, quotients, strict=True):
        if divisor:
            (head, leading), *tail = _keyed_terms(divisor)
            reducers.append((head, pow(leading, -1, prime) if prime else 1 / leading, tail, quotient))
    pending = dict(_keyed_terms(dividend))
    heap = list(pending)
    while heap:
        checkpoint()
        monomial = heapq.heappop(heap)
        coefficient = to_coefficient(pending.pop(monomial), prime)
        if not coefficient:
            continue
        start = len(monomial) - size
        exponents = monomial[start:]
        for head, inverse, tail, quotient in reducers:
            if all(map(ge, exponents, head[start:])):
                shift = tuple(map(sub, monomial, head))
                scale = quotient[shift[start:]] = to_coefficient(coefficient * inverse, prime)
                for other, value in tail:
                    product = tuple(map(add, shift, other))
                    if product not in pending:
                        heapq.heappush(heap, product)
                    pending[product] = pending.get(product, 0) - scale * value
                break
        else:
            remainder[exponents] = coefficient
    return [ring.from_terms(quotient) for quotient in quotients], ring.from_terms(remainder)


def _is_short(dividend: Polynomial, divisor: Polynomial) -> bool:
    """Return whether flint knows the order, and the order keeps every step among few monomials."""
    if dividend.ring.order not in ("grevlex", "deglex") or not 0 <= dividend.degree() <= SAFE_DEGREE:
        return False
    size = len({*dividend.variables(), *divisor.variables()})
    return math.comb(size + dividend.degree(), size) * len(divisor) <= 4 * STEP_PRODUCTS


def _keyed_terms(polynomial: Polynomial) -> list[tuple[Vector, Any]]:
    """Return the terms, each monomial as its negated order key followed by its exponents.

    Such vectors add when monomials multiply, and the least vector is the greatest monomial.
    """
    terms = polynomial.to_terms()
    keys = (-order_keys(polynomial.ring.order, terms.exponents).T).tolist()
    rows = zip(keys, terms.exponents.tolist(), terms.coefficients(), strict=True)
    return [((*key, *exponents), coefficient) for key, exponents, coefficient in rows]
