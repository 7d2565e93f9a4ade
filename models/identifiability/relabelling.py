"""Latent class models whose general fibre is known to be the relabellings of the classes.

Kruskal's theorem: a sum of r products in a three-way array is unique when the three factors' Kruskal ranks
add to at least 2r + 2. A group of variables with k cells has rank min(r, k) at general parameters.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from algebra import Polynomial, PolynomialRing
from algebra.runtime import checkpoint, progress
from models.identifiability.sampled import Count, Int64s, random_point
from models.latent.model import LatentClassModel


def meets_kruskal_bound(shape: Sequence[int], classes: int) -> bool:
    """Return whether the variables fall into three groups with sum(min(r, cells of a group)) >= 2r + 2.

    One class needs no bound, since its parameters are the margins.
    """
    splits: set[tuple[int, ...]] = {(1, 1, 1)}
    for levels in sorted(shape, reverse=True):
        checkpoint()
        grown = ((a * levels, b, c) for x, y, z in splits for a, b, c in ((x, y, z), (y, x, z), (z, x, y)))
        splits = {tuple(sorted((min(a, classes), b, c))) for a, b, c in grown}
        if classes == 1 or max(map(sum, splits)) >= 2 * classes + 2:
            return True
    return False


class RelabelledFibre:
    """Exact answers about a fibre that is one orbit of the permutations of the classes."""

    reason = "by Kruskal's theorem, a general table determines the classes but for their labels"

    def __init__(self, model: LatentClassModel, ring: PolynomialRing) -> None:
        self.model, self.ring = model, ring
        self._simplex_of = {name: simplex for simplex in model.simplices for name in simplex}
        weights, *groups = model.simplices
        variables = (groups[k : k + model.classes] for k in range(0, len(groups), model.classes))
        rows = [weights, *(row for variable in variables for row in zip(*variable, strict=True))]
        # A swap and a cycle generate the permutations.
        self._moves = [
            {old: new for row in rows for old, new in zip(row, (*row[1:k], row[0], *row[k:]), strict=True)}
            for k in (2, model.classes)
        ]

    def dimension(self) -> int:
        """Return the dimension."""
        return 0

    def size(self) -> Count:
        """Return the number of points."""
        return math.factorial(self.model.classes)

    def is_finite(self, top: Polynomial, bottom: Polynomial) -> bool:
        """Return whether a ratio takes finitely many values, as every one does."""
        return True

    def parameter_values(self, name: str) -> int:
        """Return the number of values that one parameter takes."""
        return self.model.classes if len(self._simplex_of[name]) > 1 else 1

    def values(self, top: Polynomial, bottom: Polynomial) -> Count:
        """Return the size of a ratio's orbit."""
        orbit = {self._lowest_terms(top, bottom)}
        waiting = [(top, bottom)]
        with progress("relabelling the classes") as report:
            while waiting:
                report(f"{len(orbit):,} values")
                fraction = waiting.pop()
                for move in self._moves:
                    above, below = (f.subs({x: move[x] for x in f.variables()}) for f in fraction)
                    if (key := self._lowest_terms(above, below)) not in orbit:
                        orbit.add(key)
                        waiting.append((above, below))
        return len(orbit)

    def conditions(self, polynomials: list[Polynomial], prime: int, locally: bool) -> Iterator[Int64s]:
        """Yield matrices that annihilate the identifiable combinations of the polynomials, without end."""
        ring = self.ring.with_characteristic(prime)
        reduced = [ring(f).to_flint() for f in polynomials]
        while True:
            point = random_point(self.model, ring)
            moved = (
                [] if locally else [[point[ring.index(move[x])] for x in ring.names] for move in self._moves]
            )
            values = np.array([[int(f(*at)) for f in reduced] for at in (point, *moved)], dtype=np.int64)
            yield values[1:] - values[0]

    def _lowest_terms(self, top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
        """Return the one way to write a ratio in the free parameters."""
        ring = self.ring
        simplices = {self._simplex_of[name] for name in (*top.variables(), *bottom.variables())}
        last = {simplex[-1]: ring.one - sum(map(ring, simplex[:-1]), ring.zero) for simplex in simplices}
        top, bottom = top.subs(last), bottom.subs(last)
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return top / common, bottom / common
