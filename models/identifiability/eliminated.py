"""The general fibre, from the graph of the parametrization over Q. Nothing here rests on chance."""

import math
from functools import cached_property

from algebra import Block, Polynomial, PolynomialMap, PolynomialRing
from models.identifiability.sampled import Count
from models.polynomial import PolynomialModel


class EliminatedFibre:
    """Proved answers about the general fibre.

    Take the reduced basis of a prime ideal in unknowns and then cells, in a block order. Its elements that
    involve an unknown are a Gröbner basis over the function field of the model, so their leading monomials
    count the solutions at a general table.
    """

    reason = "proved from the graph of the parametrization"

    def __init__(self, model: PolynomialModel) -> None:
        self.model = model

    def dimension(self) -> int:
        """Return the dimension."""
        return self.model.fibre_dimension(proof=True)

    def size(self) -> Count:
        """Return the number of points."""
        return math.inf if self.dimension() else self._degree

    def is_finite(self, top: Polynomial, bottom: Polynomial) -> bool:
        """Return whether a ratio takes finitely many values."""
        return not self.dimension() or self._with(top, bottom).dimension(proof=True) == self.model.dimension(
            proof=True
        )

    def values(self, top: Polynomial, bottom: Polynomial) -> Count:
        """Return the degree of a ratio over the function field of the model."""
        if not self.is_finite(top, bottom):
            return math.inf
        if self.size() == 1:
            return 1
        kernel = self._with(top, bottom).kernel(proof=True)
        return _general_count(kernel.ring.names, list(kernel.gens), 1)

    @cached_property
    def _stem(self) -> str:
        return "y" * (1 + max(map(len, self.model.parameters), default=0))

    def _with(self, top: Polynomial, bottom: Polynomial) -> PolynomialMap:
        """Return the parametrization with a ratio as a new first coordinate."""
        free = self.model.parametrization
        ring = free.source
        last = {s[-1]: ring.one - sum(map(ring, s[:-1]), ring.zero) for s in self.model.simplices}
        fractions = [(top.subs(last, ring), bottom.subs(last, ring)), *free.fractions.values()]
        return PolynomialMap(ring, {f"{self._stem}{k}": fraction for k, fraction in enumerate(fractions)})

    @cached_property
    def _degree(self) -> int:
        tops, bottom = self.model.parametrization.over_common_denominator()
        inverse, *cells = (f"{self._stem}{k}" for k in range(1 + len(tops)))
        ring = PolynomialRing([inverse, *self.model.parameters, *cells])
        graph = [ring(cell) * ring(bottom) - ring(top) for cell, top in zip(cells, tops, strict=True)]
        unit = ring(inverse) * ring(bottom) - 1
        return _general_count(ring.names, [unit, *graph], len(ring.names) - len(cells))


def _general_count(names: tuple[str, ...], equations: list[Polynomial], unknowns: int) -> int:
    """Return the number of solutions in the first variables, at a general point of the image in the rest."""
    ring = PolynomialRing(names, order=Block(("grevlex", unknowns), ("grevlex", len(names) - unknowns)))
    leading = {g.leading_exponents()[:unknowns] for g in ring.ideal(equations).groebner_basis(proof=True)}
    first = PolynomialRing(names[:unknowns])
    return first.ideal([first.from_terms({power: 1}) for power in leading if any(power)]).degree(proof=True)
