"""The general fibre, seen at a random point modulo a random prime.

The parameter space is irreducible, so all components of a general fibre are conjugate, and reduced. If they
have dimension d, then some d parameters are independent on each of them. Fixing those leaves finitely many
points, some on every component, and a function that is constant on components takes all its values there.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count

import numpy as np
from flint import nmod_mat
from numpy.typing import NDArray

from algebra import Ideal, Polynomial, PolynomialRing
from algebra.modular import matmul, nullspace, random_primes, rref
from algebra.runtime import checkpoint, require_memory
from models.identifiability.fibres import denominators, simplex_equations
from models.polynomial import PolynomialModel

Int64s = NDArray[np.int64]
Count = int | float  # the float is infinity


class Sample:
    """The fibre through one random point."""

    def __init__(self, model: PolynomialModel, prime: int) -> None:
        self.model, self.prime = model, prime
        self.ring = PolynomialRing(model.full_parametrization.source.names, prime)
        self.denominators = [self.ring(f.primitive()) for f in denominators(model)]
        self.point = random_point(model, self.ring)
        while not all(f.evaluate(self.point) for f in self.denominators):
            self.point = random_point(model, self.ring)
        self.equations = simplex_equations(model, self.ring)
        for fraction in model.full_parametrization.fractions.values():
            checkpoint()
            self.equations.append(self.level_set(*fraction))

    @cached_property
    def tangents(self) -> Int64s:
        """Rows that span the fibre's tangent space."""
        require_memory(16 * len(self.equations) * len(self.point), "the Jacobian")
        return nullspace([self._gradient(f) for f in self.equations], self.prime)

    @cached_property
    def section(self) -> Ideal:
        """The points of the fibre that share independent parameters with the sample."""
        names = list(self.ring.names)
        stem = "u" * (1 + max(map(len, names), default=0))
        inverses = [f"{stem}{k}" for k in range(len(self.denominators))]
        ring = PolynomialRing([*inverses, *names], self.prime)
        fixed = [ring(names[k]) - self.point[k] for k in rref(self.tangents, self.prime)[1]]
        units = [ring(u) * ring(f) - 1 for u, f in zip(inverses, self.denominators, strict=True)]
        return ring.ideal([*fixed, *self.equations, *units])

    def size(self) -> Count:
        """Return the number of points."""
        return math.inf if len(self.tangents) else self.section.degree()

    def values(self, top: Polynomial, bottom: Polynomial) -> Count:
        """Return the number of values that a ratio takes."""
        level = self.level_set(top, bottom)
        if self.slopes(level).any():
            return math.inf
        if not level or not self.section.normal_form(self.section.ring(level)):
            return 1
        above, below = (
            nmod_mat(
                self.section.multiplication_matrix(self.section.ring(f.primitive())).tolist(), self.prime
            )
            for f in (top, bottom)
        )
        return int(below.solve(above).minpoly().degree())

    def slopes(self, f: Polynomial) -> Int64s:
        """Return the derivatives of a polynomial along the fibre."""
        return matmul(self.tangents, self._gradient(self.ring(f)), self.prime)

    def deviations(self, polynomials: list[Polynomial]) -> Int64s:
        """Return a column for each polynomial: linear in it, and zero if it is constant on `section`."""
        centred = [f - f.evaluate(self.point) for f in map(self.ring, polynomials)]
        forms = [dict(f.terms()) for f in self.section.normal_forms([self.section.ring(f) for f in centred])]
        rows = [[form.get(monomial, 0) for form in forms] for monomial in set().union(*forms)]
        return np.array(rows, dtype=np.int64).reshape(len(rows), len(polynomials))

    def level_set(self, top: Polynomial, bottom: Polynomial) -> Polynomial:
        """Return the equation which says that a ratio has its value at the sample."""
        # Constant factors change nothing here, and primitive polynomials can be read modulo every prime.
        above, below = self.ring(top.primitive()), self.ring(bottom.primitive())
        return above * below.evaluate(self.point) - below * above.evaluate(self.point)

    def _gradient(self, f: Polynomial) -> Int64s:
        checkpoint()
        gradient = np.zeros(len(self.point), np.int64)
        polynomial = f.to_flint()
        for k in map(self.ring.index, f.variables()):
            gradient[k] = int(polynomial.derivative(k)(*self.point))
        return gradient


def random_point(model: PolynomialModel, ring: PolynomialRing) -> list[int]:
    """Return random values for the ring's parameters, at which each simplex sums to one."""
    point: list[int] = np.random.default_rng().integers(ring.characteristic, size=len(ring.names)).tolist()
    for simplex in model.simplices:
        others = sum(point[ring.index(name)] for name in simplex[:-1])
        point[ring.index(simplex[-1])] = (1 - others) % ring.characteristic
    return point


class SampledFibre:
    """Answers about the general fibre, each of which two independent samples have given."""

    reason = "two random fibres, modulo two random primes, agree"

    def __init__(self, model: PolynomialModel) -> None:
        self.model = model
        self._samples: list[Sample] = []

    def dimension(self) -> int:
        """Return the dimension."""
        return self.model.fibre_dimension()

    def size(self) -> Count:
        """Return the number of points."""
        return math.inf if self.dimension() else self._confirmed(Sample.size)

    def is_finite(self, top: Polynomial, bottom: Polynomial) -> bool:
        """Return whether a ratio takes finitely many values, from the Jacobian alone."""
        return not self.dimension() or not self._confirmed(
            lambda s: bool(s.slopes(s.level_set(top, bottom)).any())
        )

    def values(self, top: Polynomial, bottom: Polynomial) -> Count:
        """Return the number of values that a ratio takes."""
        return self._confirmed(lambda sample: sample.values(top, bottom))

    def conditions(self, polynomials: list[Polynomial], prime: int, locally: bool) -> Iterator[Int64s]:
        """Yield matrices that annihilate the identifiable combinations of the polynomials, without end."""
        while True:
            sample = Sample(self.model, prime)
            slopes = np.array([sample.slopes(f) for f in polynomials]).T
            yield slopes if locally else np.vstack([slopes, sample.deviations(polynomials)])

    def _confirmed(self, question: Callable[[Sample], Count]) -> Count:
        answers: list[Count] = []
        for k in count():
            if k == len(self._samples):
                self._samples.append(Sample(self.model, next(random_primes())))
            if (answer := question(self._samples[k])) in answers:
                break
            answers.append(answer)
        return answer
