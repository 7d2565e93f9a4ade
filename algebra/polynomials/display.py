"""LaTeX and short text for names, rings and polynomials."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from algebra.polynomials.coercion import to_fmpq

if TYPE_CHECKING:
    from algebra.polynomials.polynomial import Polynomial

SHOWN_TERMS = 24
SHOWN_NAMES = 12
SHOWN_DIGITS = 40

_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|upsilon|phi|chi"
    "|psi|omega|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega"
)
_STEM = re.compile(r"([^\d_]+)_?(.*)")
# MathJax and KaTeX agree on these in mathematics, but not inside \text.
_SYMBOLS = {"\\": r"\backslash ", "^": r"\hat{\ }", "~": r"\sim ", "<": r"\lt ", ">": r"\gt "} | {
    character: "\\" + character for character in "#$%&_{}"
}
_SPECIAL = re.compile(f"([{re.escape(''.join(_SYMBOLS))}])")


def latex_text(label: object) -> str:
    r"""Return LaTeX, for use inside mathematics, that shows `label` as plain text whatever it holds.

    Examples
    --------
    >>> print(latex_text("50% of x_1"))
    {\text{50}\%\text{ of x}\_\text{1}}
    """
    parts = _SPECIAL.split(re.sub(r"\s", " ", str(label)))
    return "{" + "".join(_SYMBOLS.get(part) or rf"\text{{{part}}}" for part in parts if part) + "}"


def latex_name(name: str) -> str:
    r"""Return a variable's name in LaTeX: `p_1_11` as `p_{1,11}`, `theta2` as `\theta_{2}`."""
    match = _STEM.fullmatch(name)
    if match is None or name.endswith("_"):
        return latex_text(name)
    stem, indices = match.groups()
    letter = "\\" + stem if _GREEK.fullmatch(stem) else stem if len(stem) == 1 else rf"\mathit{{{stem}}}"
    return f"{letter}_{{{indices.replace('_', ',')}}}" if indices else letter


def name_list(names: Sequence[str], dots: str = "...") -> str:
    """Return names between commas, without the middle of a long list."""
    return ", ".join(names if len(names) <= SHOWN_NAMES else [*names[: SHOWN_NAMES - 3], dots, names[-1]])


def latex_ring(names: Sequence[str], characteristic: int) -> str:
    """Return the polynomial ring in LaTeX."""
    field = rf"\mathbb{{F}}_{{{characteristic}}}" if characteristic else r"\mathbb{Q}"
    return field + "[" + name_list([latex_name(name) for name in names], r"\ldots") + "]"


def latex_polynomial(polynomial: Polynomial, max_terms: int | None) -> str:
    """Return a polynomial in LaTeX; with `max_terms`, long sums and long numbers are cut short."""
    names, prime = polynomial.ring.names, polynomial.ring.characteristic
    terms = (polynomial if max_terms is None else polynomial.head(max_terms)).to_terms()
    pieces = []
    for row, coefficient in zip(terms.exponents, terms.coefficients(), strict=True):
        value = to_fmpq(coefficient - prime if prime and 2 * coefficient > prime else coefficient)
        top, bottom = (_digits(str(part), max_terms is not None) for part in (abs(value.p), value.q))
        factors = [
            latex_name(names[k]) + (f"^{{{row[k]}}}" if row[k] > 1 else "") for k in np.flatnonzero(row)
        ]
        if abs(value) != 1 or not factors:
            factors.insert(0, top if bottom == "1" else rf"\frac{{{top}}}{{{bottom}}}")
        gap = r" \, " if any(r"\mathit" in factor for factor in factors) else " "  # A B is not AB
        pieces += ["-" if value < 0 else "+", gap.join(factors)]
    if len(terms) < len(polynomial):
        pieces.append(rf"+ \cdots \quad \text{{({len(polynomial):,} terms)}}")
    return " ".join(pieces).removeprefix("+ ") or "0"


def short_text(polynomial: Polynomial, max_terms: int = 4 * SHOWN_TERMS) -> str:
    """Return a polynomial as text, cut short after `max_terms` terms."""
    more = f" + ... ({len(polynomial):,} terms)" if len(polynomial) > max_terms else ""
    return f"{polynomial.head(max_terms)}{more}"


def _digits(digits: str, shorten: bool) -> str:
    if not shorten or len(digits) <= SHOWN_DIGITS:
        return digits
    return rf"\underbrace{{{digits[:6]}\ldots {digits[-6:]}}}_{{{len(digits)}\text{{ digits}}}}"
