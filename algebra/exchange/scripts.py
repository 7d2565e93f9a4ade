"""Ideals as scripts for Singular and Macaulay2, so that a referee can check an answer without us."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from algebra.exchange.names import macaulay2_names, singular_names, unused
from algebra.polynomials.orders import Weighted, blocks_of
from algebra.runtime import checkpoint

if TYPE_CHECKING:
    from algebra.ideals import Ideal

SINGULAR_ORDERS = {"grevlex": "dp", "deglex": "Dp", "lex": "lp"}
SMALL_DEGREE = 1000  # both systems keep exponents in as few as 15 bits unless told otherwise


def to_singular(ideal: Ideal) -> str:
    """Return a Singular script that defines the ring as `R` and the ideal as `I`.

    Examples
    --------
    >>> from algebra import PolynomialRing
    >>> print(to_singular(PolynomialRing("x y", order="lex").ideal(["x^2 - y/2", "x*y"])))
    ring R = 0, (x, y), (lp(2));
    short = 0;
    ideal I =
      x^2 - 1/2*y,
      x*y;
    """
    ring = ideal.ring
    names = singular_names(ring.names)
    orders = [
        f"a({_listed(part.weights)}), dp({size})"
        if isinstance(part, Weighted)
        else f"{SINGULAR_ORDERS[part]}({size})"
        for part, size in blocks_of(ring.order, len(names))
    ]
    if _has_large_degree(ideal):
        orders.append(f"L({2**31 - 1})")
    return (
        _renamings("//", ring.names, names)
        + f"ring {unused('R', names)} = {ring.characteristic}, ({_listed(names)}), ({_listed(orders)});\n"
        + f"short = 0;\nideal {unused('I', names)} =\n{_generators(ideal, names)};"
    )


def to_macaulay2(ideal: Ideal) -> str:
    """Return a Macaulay2 script that defines the ring as `R` and the ideal as `I`.

    Examples
    --------
    >>> from algebra import PolynomialRing
    >>> print(to_macaulay2(PolynomialRing("x p_1_2", 7).ideal(["x^2 - p_1_2"])))
    R = (ZZ/7)[x, p_(1,2), MonomialOrder => {GRevLex => 2}];
    I = ideal matrix(R, {{
      x^2 - p_(1,2)
    }});
    """
    ring = ideal.ring
    names = macaulay2_names(ring.names)
    orders = []
    for part, size in blocks_of(ring.order, len(names)):
        if isinstance(part, Weighted) or part == "deglex":
            orders.append(
                f"Weights => {{{_listed(part.weights if isinstance(part, Weighted) else [1] * size)}}}"
            )
        orders.append(f"{'Lex' if part in ('lex', 'deglex') else 'GRevLex'} => {size}")
    field = f"(ZZ/{ring.characteristic})" if ring.characteristic else "QQ"
    label = unused("R", names)
    return (
        _renamings("--", ring.names, names)
        + f"{label} = {field}[{_listed(names)}, MonomialOrder => {{{_listed(orders)}}}];\n"
        + f"{unused('I', names)} = ideal matrix({label}, {{{{\n{_generators(ideal, names)}\n}}}});"
    )


def _has_large_degree(ideal: Ideal) -> bool:
    return any(generator.degree() > SMALL_DEGREE for generator in ideal.gens)


def _generators(ideal: Ideal, names: Sequence[str]) -> str:
    lines = []
    for generator in ideal.gens or [ideal.ring.zero]:
        checkpoint()
        lines.append("  " + generator.to_terms().text(names))
    return ",\n".join(lines)


def _renamings(comment: str, ours: Sequence[str], theirs: Sequence[str]) -> str:
    pairs = zip(ours, theirs, strict=True)
    return "".join(
        f"{comment} {new} stands for {old}\n" for old, new in pairs if new != old and "(" not in new
    )


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))
