"""Homogeneous equations as lists of monomials, on which a symmetry acts by one indexing operation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from algebra.maps.evaluation import Int64s, Integers, whole_coefficients
from algebra.maps.symmetry import orbit
from algebra.polynomials import Polynomial, PolynomialRing
from algebra.polynomials.terms import Terms
from algebra.runtime import checkpoint, require_memory


@dataclass(frozen=True, eq=False)
class Equation:
    """A primitive form. Monomials are rows of variables, in the order that `multidegrees` describes."""

    monomials: Int64s
    coefficients: Integers

    @classmethod
    def of(cls, f: Polynomial) -> Equation:
        """Convert a primitive form of a grevlex ring."""
        exponents = f.to_terms().exponents[:, ::-1]
        variables = np.tile(np.arange(exponents.shape[1])[::-1], len(f))
        return cls(np.repeat(variables, exponents.ravel()).reshape(len(f), -1), whole_coefficients([f]))

    @property
    def degree(self) -> int:
        """The total degree."""
        return int(self.monomials.shape[1])

    def permuted(self, permutation: Int64s) -> Equation:
        """Return the equation in renamed variables, with its leading coefficient positive."""
        ascending = np.sort(permutation[self.monomials], axis=1)
        order = np.lexsort(ascending.T)
        coefficients = self.coefficients[order]
        return Equation(ascending[order, ::-1], coefficients if coefficients[0] > 0 else -coefficients)

    def polynomial(self, ring: PolynomialRing) -> Polynomial:
        """Return the equation in a grevlex ring over Q."""
        checkpoint()
        terms, size = len(self.monomials), len(ring.names)
        places = self.monomials + size * np.arange(terms)[:, None]
        exponents = np.bincount(places.ravel(), minlength=terms * size).reshape(terms, size)
        values = self.coefficients.tolist()
        rationals = {value: fmpq(value) for value in set(values)}
        return Polynomial.from_terms(ring, Terms.of(exponents, [rationals[value] for value in values], 0))


def spread(block: Sequence[Equation], degrees: Int64s, permutations: Int64s) -> list[Equation]:
    """Return the equations of one multidegree, and their copies in the other multidegrees of its orbit."""
    moves = orbit(block[0].monomials[0], degrees, permutations).values()
    terms = len(moves) * sum(len(equation.monomials) for equation in block)
    require_memory(8 * terms * (len(degrees) + block[0].degree), f"a list of equations with {terms:,} terms")
    copies = []
    for move in moves:
        checkpoint()
        copies += [equation.permuted(move) for equation in block]
    return copies


def in_canonical_order(forms: Iterable[Polynomial]) -> tuple[Polynomial, ...]:
    """Return forms by ascending leading monomial in grevlex. Ties keep their order."""

    def key(f: Polynomial) -> tuple[int, list[int]]:
        exponents = f.leading_exponents()
        return sum(exponents), [-e for e in reversed(exponents)]

    return tuple(sorted(forms, key=key))
