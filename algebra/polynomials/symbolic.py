"""Conversion to and from SymPy, which is imported only when it is asked for."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from algebra.errors import InputError, LimitExceeded
from algebra.polynomials.coercion import to_coefficient
from algebra.polynomials.expansion import Flint, add_all, divide_exactly, multiply, power
from algebra.polynomials.parser import MAX_NESTING
from algebra.runtime import checkpoint

if TYPE_CHECKING:
    from algebra.polynomials.polynomial import Polynomial
    from algebra.polynomials.ring import PolynomialRing


def is_sympy(value: object) -> bool:
    """Return whether `value` is a SymPy object, without importing SymPy."""
    return isinstance(value, getattr(sys.modules.get("sympy"), "Basic", ()))


def to_sympy(polynomial: Polynomial) -> Any:
    """Return the expanded expression."""
    import sympy

    symbols = [sympy.Symbol(name) for name in polynomial.ring.names]
    summands = []
    for exponents, value in polynomial.terms():
        checkpoint()
        powers = (symbol**exponent for symbol, exponent in zip(symbols, exponents, strict=True) if exponent)
        summands.append(sympy.Mul(sympy.Rational(value.numerator, value.denominator), *powers))
    return sympy.Add(*summands)


def from_sympy(ring: PolynomialRing, expression: Any) -> Polynomial:
    """Return a SymPy expression or `Poly` in `ring`, matching symbols by name. flint does the expanding."""
    context = ring.context

    def convert(node: Any, depth: int) -> Flint:
        if depth > MAX_NESTING:
            raise LimitExceeded(f"expressions are limited to a depth of {MAX_NESTING}")
        if node.is_Symbol:
            return context.gen(ring.index(node.name))
        if node.is_Rational or node.is_Float:
            return context.constant(to_coefficient(node, ring.characteristic))
        if node.is_Add:
            return add_all((convert(part, depth + 1) for part in node.args), context)
        if node.is_Mul:
            product = context.constant(1)
            for part in node.args:
                product = multiply(product, convert(part, depth + 1))
            return product
        if node.is_Pow and node.exp.is_Integer and (node.exp >= 0 or node.base.is_Rational):
            value = power(convert(node.base, depth + 1), abs(int(node.exp)))
            return value if node.exp >= 0 else divide_exactly(context.constant(1), value)
        raise InputError(f"{str(node)[:80]} is not a polynomial with rational coefficients")

    if (
        expression.is_Poly
        and expression.domain.is_FiniteField
        and expression.get_modulus() != ring.characteristic
    ):
        raise InputError(
            f"cannot map a polynomial over F_{expression.get_modulus()} to one over {ring.field_name}"
        )
    return ring.from_flint(convert(expression.as_expr() if expression.is_Poly else expression, 0))
