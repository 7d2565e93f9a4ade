"""Putting numbers or polynomials in place of variables."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from algebra.errors import InputError, LimitExceeded
from algebra.polynomials.coercion import Number, to_coefficient, to_number
from algebra.polynomials.expansion import (
    MAX_COEFFICIENT_BITS,
    STEP_PRODUCTS,
    Flint,
    add_all,
    multiply,
    power,
)

if TYPE_CHECKING:
    from algebra.polynomials.polynomial import Polynomial
    from algebra.polynomials.ring import PolynomialRing

COMPOSE_DEGREE = 64  # up to here, flint's own composition cannot blow up a coefficient


def evaluate(polynomial: Polynomial, point: Mapping[Any, object] | Iterable[object]) -> Number:
    """Return the value of a polynomial at a rational point."""
    ring = polynomial.ring
    if isinstance(point, Mapping):
        given = {ring.names[ring.index(variable)]: value for variable, value in point.items()}
        if missing := [name for name in polynomial.variables() if name not in given]:
            raise InputError(f"no value is given for {', '.join(missing)}; subs replaces only some variables")
        point = [given.get(name, 0) for name in ring.names]
    if not isinstance(point, Iterable) or isinstance(point, str):
        raise InputError(f"a point is a list of values or a mapping from variables, not {point!r}")
    values = [to_coefficient(value, ring.characteristic) for value in point]
    if len(values) != len(ring.names):
        raise InputError(f"expected {len(ring.names)} values, one per variable, not {len(values)}")
    if polynomial.is_constant():
        return polynomial.leading_coefficient()
    flint = polynomial.to_flint()
    if not ring.characteristic:
        bits = sum(d * (value.height_bits() - 1) for d, value in zip(flint.degrees(), values, strict=True))
        if bits > MAX_COEFFICIENT_BITS:
            raise LimitExceeded("the value is past the limit of 2^24 bits")
    return to_number(flint(*values))


def substitute(polynomial: Polynomial, mapping: Mapping[Any, object], target: PolynomialRing) -> Polynomial:
    """Return the image in `target`, where variables that are not mapped keep their names."""
    source = polynomial.ring
    if source.characteristic not in (0, target.characteristic):
        raise InputError(f"cannot map a polynomial over {source.field_name} to one over {target.field_name}")
    if source.characteristic != target.characteristic:
        polynomial = source.with_characteristic(target.characteristic)(polynomial)
    given = {source.index(variable): value for variable, value in mapping.items()}
    if polynomial.is_constant():
        return target(polynomial.leading_coefficient())
    images = {}
    for name in polynomial.variables():
        index = source.positions[name]
        image = target(given[index]) if index in given else target.gens[target.index(name)]
        images[index] = image.to_flint()
    flint, degree = polynomial.to_flint(), polynomial.degree()
    if degree <= COMPOSE_DEGREE:
        lengths = [max(1, len(image)) for image in images.values()]
        degrees = flint.degrees()
        growth = min(
            max(lengths) ** degree,
            math.prod(n ** int(degrees[k]) for k, n in zip(images, lengths, strict=True)),
        )
        if len(flint) * growth * (1 + len(target.names) // 32) <= STEP_PRODUCTS // 16:
            zero = target.zero.to_flint()
            arguments = [images.get(index, zero) for index in range(len(source.names))]
            return target.from_flint(flint.compose(*arguments, ctx=target.context))
    return target.from_flint(_compose_in_steps(polynomial, images, target.context))


def _compose_in_steps(polynomial: Polynomial, images: dict[int, Flint], context: Any) -> Flint:
    """Substitute the last variable of each monomial, add what shares the rest, and repeat."""

    @cache
    def image_power(index: int, exponent: int) -> Flint:
        return power(images[index], exponent)

    terms = polynomial.to_terms()
    # By last variable: the rest of the monomial, as (variable, exponent) pairs, and what multiplies it.
    waiting: dict[int, dict[tuple[tuple[int, int], ...], list[Flint]]] = {k: {} for k in [-1, *images]}

    def put(monomial: tuple[tuple[int, int], ...], value: Flint) -> None:
        waiting[monomial[-1][0] if monomial else -1].setdefault(monomial, []).append(value)

    for row, coefficient in zip(terms.exponents.tolist(), terms.coefficients(), strict=True):
        put(tuple((index, row[index]) for index in images if row[index]), context.constant(coefficient))
    for index in reversed(images):
        group = waiting[index]
        while group:
            monomial, values = group.popitem()
            put(monomial[:-1], multiply(add_all(values, context), image_power(*monomial[-1])))
    return add_all(waiting[-1].get((), []), context)
