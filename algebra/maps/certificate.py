"""Proof that equations which vanish on a cone generate its whole ideal.

Let J be their ideal and P the cone's, modulo one prime at which the Jacobian has rank d, and let A be the
polynomial ring in d random linear forms. If setting those forms to zero leaves R/J with length n, then n
elements generate R/J, and so R/P, as an A-module. If R/P has rank n over A, it is free and J = P.

That rank e is read from sections, where the forms take random constant values. If a section of J is n
reduced points, R/P is unramified over the normal ring A there, hence etale, so exactly e of the points lie on
the cone, and they are a union of Galois orbits. Thus e is a sum of factor degrees of every such section's
characteristic polynomial, and e = n once no smaller sum is common to all. Over Q the ideal of the equations
is no smaller in any degree than modulo the prime, and the cone's is no larger, so they are equal too.

Each step needs only that computed polynomials lie in the ideal, so no random choice can make it wrong.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from flint import fmpz

from algebra.errors import LimitExceeded
from algebra.ideals import HilbertSeries, Ideal
from algebra.maps.cone import Cone
from algebra.maps.equations import Equation
from algebra.maps.evaluation import residues
from algebra.maps.galois_orbits import orbit_sizes
from algebra.maps.multidegrees import Multidegrees
from algebra.modular import rank
from algebra.modular.arrays import Int64s
from algebra.polynomials import Polynomial, PolynomialRing
from algebra.polynomials.terms import Terms
from algebra.runtime import checkpoint, require_memory, thread_count, thread_map

MAX_LENGTH = 2**15
MAX_SECTIONS = 40
MAX_FAILURES = 2  # a good ideal gives a bad section about once in a thousand, at the largest length
THREADED_LENGTH = 300


class Certificate:
    """A proof in steps. `verdict` becomes True when it is complete, and False when it cannot be."""

    def __init__(self, equations: Sequence[Equation], cone: Cone) -> None:
        self.equations, self.cone = equations, cone
        self.verdict: bool | None = None
        self.length = 0  # n, once it is known
        self.series: HilbertSeries | None = None  # with the forms set to zero
        self.sections = 0  # those that were n reduced points
        self._failures = 0
        self._sums = 0  # bit k is set while k is still possible for the rank e
        self._unknowns = cone.size - cone.dimension
        rng = np.random.default_rng()
        self._prime = 0
        while not (
            fmpz(self._prime).is_prime()
            and rank(cone.tangents(self._prime)[1], self._prime) >= cone.dimension
        ):
            self._prime = int(rng.integers(2**23, 2**24))
        # A general linear space of the complementary dimension. Its last coordinate is a general form.
        self._directions = rng.integers(self._prime, size=(cone.size, self._unknowns))
        self._directions[: self._unknowns - 1] = np.eye(self._unknowns - 1, self._unknowns, dtype=np.int64)

    def step(self) -> None:
        """Take the next step. If interrupted, no more than that step is lost."""
        if not self.length:
            self._bound_the_rank()
            return
        together = min(thread_count(), 4) if self.length >= THREADED_LENGTH else 1
        for degrees in thread_map(lambda _: self._factor_degrees(), range(together)):
            if degrees is None:
                self._failures += 1
                continue
            sums = 1
            for degree in degrees:
                sums |= sums << degree
            self._sums &= sums
            self.sections += 1
        if not self._sums:
            self.verdict = True
        elif self._failures >= MAX_FAILURES or self.sections >= MAX_SECTIONS:
            self.verdict = False

    def run(self) -> bool:
        """Return whether the equations are proved to generate the ideal. False means undecided."""
        while self.verdict is None:
            self.step()
        return self.verdict

    def _bound_the_rank(self) -> None:
        apex = self._section(np.zeros(self.cone.size, np.int64))
        if rank(self._directions, self._prime) < self._unknowns or apex.dimension() != 0:
            self.verdict = False
            return
        length = apex.degree()
        if length > MAX_LENGTH:
            raise LimitExceeded(
                f"the variety has degree up to {length:,}, and a certificate is limited to {MAX_LENGTH:,}"
            )
        self.series = apex.hilbert_series()
        self._sums, self.length = 2**length - 2, length
        self.verdict = None if self._sums else True

    def _factor_degrees(self) -> list[int] | None:
        """Return the sizes of the Galois orbits of a random section, unless it is not n reduced points."""
        require_memory(16 * self.length**2, f"a linear section with {self.length:,} points")
        offset = np.random.default_rng().integers(self._prime, size=self.cone.size)
        offset[: self._unknowns - 1] = 0
        section = self._section(offset)
        if section.dimension() != 0 or section.degree() != self.length:
            return None
        # With a sum, its complement is one too, so only orbits up to the largest open sum below n / 2 matter.
        largest = (self._sums % 2 ** (self.length // 2 + 1)).bit_length()
        return orbit_sizes(section.multiplication_matrix(section.ring.gens[-1]), self._prime, largest)

    @cached_property
    def _monomials(self) -> tuple[list[Int64s], Int64s, Int64s]:
        """The exponents of each degree in the unknowns and 1, in grevlex order; their starts and products."""
        top, units = (
            max(equation.degree for equation in self.equations),
            np.eye(self._unknowns + 1, dtype=np.int64),
        )
        layers = Multidegrees(units)
        orders = [np.lexsort(layers[degree].degrees.T) for degree in range(top + 1)]
        exponents = [layers[degree].degrees[order] for degree, order in enumerate(orders)]
        starts = np.cumsum([0, *map(len, orders)])
        products = [
            starts[k]
            + np.argsort(orders[k])[np.stack([layers[k].find(exponents[k - 1] + u) for u in units], axis=1)]
            for k in range(1, top + 1)
        ]
        return [np.ascontiguousarray(e[:, :-1]) for e in exponents], starts, np.vstack(products)

    def _section(self, offset: Int64s) -> Ideal:
        """Return the equations on the affine space through `offset`, in its own coordinates."""
        from algebra.maps.section_kernels import substitute_forms

        exponents, starts, products = self._monomials
        terms = sum(len(exponents[equation.degree]) for equation in self.equations)
        require_memory(8 * terms * (self._unknowns + 6), f"a linear section with {terms:,} terms")
        prime, forms = self._prime, np.column_stack([self._directions, offset])
        ring = PolynomialRing([f"z{k}" for k in range(self._unknowns)], prime)
        restricted = []
        for equation in self.equations:
            checkpoint()
            stack = np.zeros(starts[-1], np.int64)
            monomials, coefficients = (
                np.ascontiguousarray(equation.monomials),
                residues(equation.coefficients, prime),
            )
            substitute_forms(monomials, coefficients, forms, products, starts, prime, stack)
            values = stack[starts[equation.degree] : starts[equation.degree + 1]] % prime
            kept = np.flatnonzero(values)
            restricted.append(
                Polynomial.from_terms(
                    ring, Terms.of(exponents[equation.degree][kept], values[kept].tolist(), prime)
                )
            )
        return ring.ideal(restricted)
