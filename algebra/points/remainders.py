"""The Chinese remainder theorem for zero-dimensional ideals, by linear algebra alone."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from algebra.errors import InputError
from algebra.ideals import Ideal
from algebra.points.conditions import Conditions, normal_form_vector
from algebra.points.solver import Solver, check_size
from algebra.polynomials import Polynomial


class FiniteUnion:
    """The union of the finite schemes of some zero-dimensional ideals, such as points with multiplicity.

    The answers are exact consequences of the ideals' normal forms, which are proved if `proof` is set.

    Examples
    --------
    >>> from algebra import PolynomialRing
    >>> R = PolynomialRing("x")
    >>> union = FiniteUnion([R.ideal(["x^2"]), R.ideal(["x - 1"])])
    >>> print(*union.ideal().gens)
    x^3 - x^2
    >>> print(union.glue(["1 + x", 5]))
    3*x^2 + x + 1
    """

    def __init__(self, ideals: Iterable[Ideal], *, proof: bool = False) -> None:
        self.ideals, self._proof = tuple(ideals), proof
        if not self.ideals or not all(isinstance(ideal, Ideal) for ideal in self.ideals):
            raise InputError("a union takes a list of one or more ideals")
        self.ring = self.ideals[0].ring
        for number, ideal in enumerate(self.ideals, 1):
            if ideal.ring != self.ring:
                raise InputError(f"ideal {number} is in {ideal.ring!r}, but the first is in {self.ring!r}")
            if (dimension := ideal.dimension(proof=proof)) > 0:
                raise InputError(f"ideal {number} has dimension {dimension}, so infinitely many points")
        check_size(sum(ideal.degree(proof=proof) for ideal in self.ideals))

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self.ring, Conditions.of_normal_forms(self.ideals, self._proof))

    def ideal(self) -> Ideal:
        """Return the intersection of the ideals."""
        return self._solver.ideal

    def glue(self, polynomials: Iterable[Any]) -> Polynomial:
        """Return the reduced polynomial that equals each of these modulo the corresponding ideal."""
        pieces = [self.ring(polynomial) for polynomial in polynomials]
        if len(pieces) != len(self.ideals):
            raise InputError(f"there are {len(self.ideals)} ideals but {len(pieces)} polynomials")
        found = self._solver.interpolate(normal_form_vector(pieces, self.ideals, self._proof)[:, None])
        if found is None:
            raise InputError("the polynomials cannot be glued: they differ where two of the ideals meet")
        return found[0]

    def __repr__(self) -> str:
        degrees = [ideal.degree() for ideal in self.ideals]
        return f"<union of finite schemes in ({', '.join(self.ring.names)}), of degrees {degrees}>"
