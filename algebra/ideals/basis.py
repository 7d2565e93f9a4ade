"""Sequences of polynomials that display briefly."""

from collections.abc import Sequence
from typing import Any

from algebra.polynomials import display
from algebra.polynomials.polynomial import Polynomial

SHOWN = 12
SHOWN_TERMS = 8


class Polynomials(tuple[Polynomial, ...]):
    """A tuple of polynomials that also equals a list of the same ones. A notebook shows the first few."""

    def __eq__(self, other: object) -> bool:
        return tuple(self) == tuple(other) if isinstance(other, list | tuple) else NotImplemented

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __repr__(self) -> str:
        return f"[{', '.join(map(str, self))}]"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"[{brief_text(self)}]")

    def _repr_latex_(self) -> str:
        return rf"$\left[{brief_latex(self)}\right]$"


def brief_text(polynomials: Sequence[Polynomial]) -> str:
    """Return the beginnings of the first few polynomials."""
    more = [f"... {len(polynomials) - SHOWN:,} more"] * (len(polynomials) > SHOWN)
    return ", ".join([display.short_text(f) for f in polynomials[:SHOWN]] + more)


def brief_latex(polynomials: Sequence[Polynomial]) -> str:
    """Return the beginnings of the first few polynomials in LaTeX: on one line if short, else one on each."""
    shown = [f.latex(SHOWN_TERMS) for f in polynomials[:SHOWN]]
    shown += [rf"\ldots \text{{ {len(polynomials) - SHOWN:,} more}}"] * (len(polynomials) > SHOWN)
    if len(shown) < 2 or sum(map(len, polynomials[:SHOWN])) <= SHOWN_TERMS:
        return r",\; ".join(shown)
    return r"\begin{array}{l}" + r", \\ ".join(shown) + r"\end{array}"
