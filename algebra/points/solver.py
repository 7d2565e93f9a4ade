"""The ideal of a list of conditions, and the polynomials that give them prescribed values."""

from bisect import bisect
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from flint import fmpq

from algebra.errors import LimitExceeded
from algebra.ideals import Ideal
from algebra.modular import matmul, random_primes
from algebra.points.conditions import Array, Conditions, Monomial, residues
from algebra.points.linear import solve_exactly, solve_modulo
from algebra.points.staircase import Staircase, find_staircase
from algebra.polynomials import Polynomial, PolynomialRing
from algebra.polynomials.terms import Terms
from algebra.runtime import checkpoint, require_memory

MAX_CONDITIONS = 20_000


def check_size(conditions: int) -> None:
    """Refuse more points, counted with multiplicity, than the stated limit."""
    if conditions > MAX_CONDITIONS:
        raise LimitExceeded(f"there are more points than the limit of {MAX_CONDITIONS:,}")


class Solver:
    """Solves conditions in a ring. Over Q a prime suggests the staircase, and exact algebra proves it."""

    def __init__(self, ring: PolynomialRing, conditions: Conditions) -> None:
        self.ring = ring
        self.conditions = conditions.modulo(ring.characteristic) if ring.characteristic else conditions
        self._early_forms: list[Array] = []  # normal forms of the first corners, found with the staircase

    @cached_property
    def staircase(self) -> Staircase:
        """The standard monomials and the corners.

        Independence modulo a prime proves independence over Q. So only a corner can be wrong, and only one
        that comes before the standard monomials have filled the space. Those are solved for exactly.
        """
        size = len(self.conditions)
        require_memory(40 * size**2, "the table of monomials at the points")
        if self.ring.characteristic:
            return find_staircase(self.conditions, self.ring.order_matrix)
        primes = filter(self.conditions.is_defined_modulo, random_primes())
        while True:
            staircase = find_staircase(self.conditions.modulo(next(primes)), self.ring.order_matrix)
            keys = [self._key(monomial) for monomial in staircase.standard]
            ranks = [bisect(keys, self._key(corner)) for corner in staircase.corners]
            early = ranks[: bisect(ranks, size - 1)]
            forms = self._solve(staircase, staircase.corners[: len(early)])
            if forms is not None and not any(forms[rank:, k].any() for k, rank in enumerate(early)):
                self._early_forms = list(forms.T)
                return staircase

    @cached_property
    def ideal(self) -> Ideal:
        """The ideal of the polynomials on which every condition vanishes, with its reduced basis."""
        standard, corners = self.staircase.standard, self.staircase.corners
        late = self._solve(self.staircase, corners[len(self._early_forms) :])
        assert late is not None
        exponents = self._exponents(standard)
        basis = [
            self._polynomial(np.vstack([exponents, corner]), np.append(-form, 1))
            for corner, form in zip(corners, [*self._early_forms, *late.T], strict=True)
        ]
        return Ideal.from_basis(self.ring, basis)

    def interpolate(self, targets: Array) -> list[Polynomial] | None:
        """Return the combination of standard monomials for each column, or None if one has none."""
        if prime := self.ring.characteristic:
            targets = residues(targets.ravel(), prime).reshape(targets.shape)
        forms = self._solve(self.staircase, [], targets)
        exponents = self._exponents(self.staircase.standard)
        return None if forms is None else [self._polynomial(exponents, form) for form in forms.T]

    def _solve(
        self, staircase: Staircase, corners: Sequence[Monomial], targets: Array | None = None
    ) -> Array | None:
        """Write the corners' vectors, or else the targets, in those of the standard monomials."""
        rank, prime = len(staircase.standard), self.ring.characteristic
        if targets is None and not corners:
            return np.empty((rank, 0), dtype=object)
        require_memory(48 * len(self.conditions) * (rank + len(corners)), "the monomials at the points")
        table = self.conditions.matrix([*staircase.standard, *corners])
        matrix, right = table[:, :rank], table[:, rank:] if targets is None else targets
        rows = staircase.independent
        if not rank:
            forms: Array | None = right[rows]
        elif prime:
            forms = solve_modulo(matrix[rows], right[rows], prime)
        else:
            forms = solve_exactly(matrix[rows], right[rows])
        assert forms is not None
        for row in sorted(set(range(len(matrix))).difference(rows)):
            checkpoint()
            values = matmul(matrix[[row]], forms, prime)[0] if prime else matrix[row] @ forms
            if (values != right[row]).any():
                return None
        return forms

    def _key(self, monomial: Monomial) -> list[int]:
        key: list[int] = (self.ring.order_matrix @ monomial).tolist()
        return key

    def _exponents(self, monomials: Sequence[Monomial]) -> Array:
        return np.array(monomials, dtype=np.int64).reshape(len(monomials), len(self.ring.names))

    def _polynomial(self, exponents: Array, coefficients: Array) -> Polynomial:
        """Return the polynomial with these terms, which ascend."""
        checkpoint()
        prime = self.ring.characteristic
        present = np.flatnonzero(coefficients)[::-1]
        kept = coefficients[present]
        numbers = (kept % prime).tolist() if prime else [fmpq(x) if type(x) is int else x for x in kept]
        return Polynomial.from_terms(self.ring, Terms.of(exponents[present], numbers, prime))
