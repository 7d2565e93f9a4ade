"""The cone over the image of a map: the one form in which every route sees its input."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from algebra.maps.evaluation import TermTable
from algebra.maps.grading import closed_under, evident_grading, finest_grading
from algebra.modular import random_primes, rank
from algebra.modular.arrays import Int64s, Integers
from algebra.polynomials import Polynomial, PolynomialRing

MAX_TANGENT_SEARCH = 1024  # coordinates; the search for hidden gradings is cubic in their number


class Cone:
    """The closure of all multiples of the points (images[0](x), images[1](x), ...).

    Its ideal is homogeneous and prime. If the map's own kernel is not evidently homogeneous, the common
    denominator becomes one more coordinate, the last of `ring`, and `homogenized` is true.
    """

    def __init__(
        self,
        target: PolynomialRing,
        numerators: Sequence[Polynomial],
        denominator: Polynomial,
        permutations: Int64s,
        shape: tuple[int, ...] | None,
    ) -> None:
        self.projective = (*numerators, denominator)
        weights, source_gradings = evident_grading(self.projective)
        self.homogenized = not target.names or bool(weights[-1, :-1].any())
        # The scalings of the source that move no image point take that much from the parameter count.
        idle = source_gradings - len(weights) + sum(not f for f in numerators)
        self.parameter_bound = len(denominator.ring.names) - idle - (not self.homogenized)
        if self.homogenized:
            self.ring, self.images = target.with_variable(target.fresh_name("h")), self.projective
            self.permutations = np.hstack([permutations, np.full((len(permutations), 1), len(numerators))])
            self.shape = None
        else:
            self.ring, self.images = target, tuple(numerators)
            self.permutations, self.shape, weights = permutations, shape, weights[:-1, :-1]
        self.size = len(self.images)
        self._weights = weights

    @cached_property
    def table(self) -> TermTable:
        """The images, ready for evaluation."""
        return TermTable(self.images)

    @cached_property
    def evident_weights(self) -> Integers:
        """A grading of the ideal that is proved to be one, and that the symmetries preserve."""
        return closed_under(self._weights, self.permutations)

    @cached_property
    def finest_weights(self) -> Integers:
        """The finest grading of the ideal, found at random points."""
        if self.size > MAX_TANGENT_SEARCH:
            return self.evident_weights
        return finest_grading(self.evident_weights, self.tangents)

    @cached_property
    def dimension(self) -> int:
        """A proved lower bound on the dimension, and equal to it unless two random trials both failed."""
        found = 0
        for _, prime in zip(range(2), random_primes(), strict=False):
            if found < min(self.size, self.parameter_bound):
                found = max(found, rank(self.tangents(prime)[1], prime))
        return found

    def tangents(self, prime: int) -> tuple[Int64s, Int64s]:
        """Return a random point modulo `prime`, and columns that span the tangent space there."""
        return tangents_at(
            self.table, np.random.default_rng().integers(prime, size=self.table.variable_count), prime
        )

    def points(self, count: int, prime: int) -> Int64s:
        """Return random points modulo `prime`, one a column."""
        sources = np.random.default_rng().integers(prime, size=(self.table.variable_count, count))
        return self.table.values(sources, prime)

    def satisfies(self, f: Polynomial) -> bool:
        """Return whether a homogeneous polynomial vanishes on the cone, by exact substitution."""
        return not f.subs(dict(zip(self.ring.names, self.images, strict=True)), self.images[0].ring)


def tangents_at(table: TermTable, source: Int64s, prime: int) -> tuple[Int64s, Int64s]:
    """Return the image of a point, and the Jacobian there of the map that also scales it."""
    point = table.values(source[:, None], prime)
    return point[:, 0], np.hstack([table.jacobian(source, prime), point])
