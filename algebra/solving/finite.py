"""Solutions over the algebraic closure of F_p, where no linear form need separate them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpz_mod_poly_ctx, fq_default_ctx, nmod_poly

from algebra.polynomials import PolynomialRing
from algebra.runtime import checkpoint
from algebra.solving.quotient import Quotient


@dataclass(frozen=True)
class FiniteFieldElement:
    """An element of F_p[a]/(modulus) outside F_p. Coefficients are listed from the constant up."""

    prime: int
    modulus: tuple[int, ...]
    coefficients: tuple[int, ...]

    def to_flint(self) -> Any:
        """Return the element as a FLINT `fq_default`, for arithmetic."""
        modulus = fmpz_mod_poly_ctx(self.prime)(list(self.modulus))
        return fq_default_ctx(modulus=modulus, var="a")(list(self.coefficients))

    def __repr__(self) -> str:
        ring = PolynomialRing(["a"], self.prime)
        value, modulus = (
            ring.from_terms({(k,): c for k, c in enumerate(part)})
            for part in (self.coefficients, self.modulus)
        )
        return f"({value} mod {modulus})"


@dataclass(frozen=True)
class FiniteComponent:
    """The points `coordinates(t)` at the roots t of an irreducible polynomial mod p."""

    polynomial: nmod_poly
    coordinates: list[nmod_poly]
    multiplicity: int

    def points(self) -> Iterator[tuple[int | FiniteFieldElement, ...]]:
        """Yield the conjugate points, each the image of the last under Frobenius."""
        f, point = self.polynomial, self.coordinates
        prime, modulus = int(f.modulus()), tuple(int(c) for c in f.coeffs())
        for _ in range(f.degree()):
            checkpoint()
            yield tuple(
                int(x[0])
                if x.degree() < 1
                else FiniteFieldElement(prime, modulus, tuple(map(int, x.coeffs())))
                for x in point
            )
            point = [x.pow_mod(prime, f) for x in point]


def finite_components(quotient: Quotient) -> list[FiniteComponent]:
    """Return the orbits of solutions. Chance decides how long this takes, but not the answer.

    A random element of the algebra either tells all solutions apart, or most likely splits them.
    """
    rng, everything = np.random.default_rng(), range(len(quotient.ring.names))
    pending, found = [quotient] if quotient.size else [], []
    while pending:
        part = pending.pop()
        vector = rng.integers(part.prime, size=part.size)
        linear = part.prime > part.size**2  # then a linear form will do, and is cheaper to multiply by
        element = (
            part.linear_form(rng.integers(part.prime, size=len(everything)))
            if linear
            else part.polynomial(vector)
        )
        representation = part.represent(element, everything) or part.represent(element, everything, fat=True)
        if representation is not None:
            for f, multiplicity in representation.factors:
                for factor, _ in f.factor()[1]:
                    coordinates = [x % factor for x in representation.coordinates]
                    found.append(FiniteComponent(factor, coordinates, multiplicity))
            continue
        powers = part.powers(element)
        factors = powers.relations([])[0].factor()[1]
        pending += [part] if len(factors) == 1 else [part.modulo([powers.evaluate(f**e)]) for f, e in factors]
    return found
