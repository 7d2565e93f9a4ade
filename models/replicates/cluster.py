"""One cluster of points that collapses onto its centre."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from algebra import Ideal, InputError, PointSet, Polynomial, PolynomialRing

Number = int | Fraction
Point = tuple[Number, ...]


def point_text(point: Point) -> str:
    """Return a point as it is written in print."""
    return f"({', '.join(map(str, point))})"


class NoLimit(InputError):
    """The interpolant diverges as its points collide.

    Attributes
    ----------
    centre : the centre of the cluster at fault.
    monomial : the term whose coefficient diverges fastest, in coordinates about that centre.
    power, coefficient : that coefficient behaves like `coefficient * t**power`, with a negative power.
    """

    centre: Point
    monomial: Polynomial
    power: int
    coefficient: Number


class Cluster:
    """The points A + t(P - A), for distinct points P and a centre A.

    Local polynomials are in the coordinates x - A, and in a ring whose order is graded, so that a monomial
    of degree d takes t^d times its value at t = 1.
    """

    def __init__(self, ring: PolynomialRing, centre: Point, points: Sequence[Point], parameter: str) -> None:
        self.ring, self.centre, self.points, self.parameter = ring, centre, tuple(points), parameter
        graded = ring if (ring.order_matrix[0] == 1).all() else ring.with_order("grevlex")
        offsets = [[x - a for x, a in zip(point, centre, strict=True)] for point in points]
        self.offsets = PointSet(graded, offsets)

    def about_centre(self, local: Polynomial, ring: PolynomialRing) -> Polynomial:
        """Return a local polynomial in the original coordinates, as an element of `ring`."""
        shift = {name: ring(name) - a for name, a in zip(self.ring.names, self.centre, strict=True) if a}
        return ring(local).subs(shift) if shift else ring(local)

    def family(self, ring: PolynomialRing) -> Ideal:
        """Return the ideal of the moving points, in a ring with the parameter as its last variable."""
        homogeneous = (
            ring.from_terms({(*power, g.degree() - sum(power)): c for power, c in g.terms()})
            for g in self.offsets.ideal().gens
        )
        return ring.ideal([self.about_centre(g, ring) for g in homogeneous])

    @cached_property
    def limit_ideal(self) -> Ideal:
        """The ideal of the leading forms, moved to the centre."""
        graded = self.offsets.ring
        forms = (
            graded.from_terms({power: c for power, c in g.terms() if sum(power) == g.degree()})
            for g in self.offsets.ideal().gens
        )
        # Leading forms and translation both take a reduced basis in a graded order to a reduced basis.
        return Ideal.from_basis(graded, [self.about_centre(form, graded) for form in forms])

    def coefficients(self, responses: Sequence[Polynomial]) -> dict[Polynomial, dict[int, Number]]:
        """Return each basis monomial's coefficient in the interpolant, as {power of t: number}."""
        series = [{power[0]: c for power, c in response.terms()} for response in responses]
        basis = {monomial.leading_exponents(): monomial for monomial in self.offsets.standard_monomials()}
        found: dict[Polynomial, dict[int, Number]] = {monomial: {} for monomial in basis.values()}
        for order in sorted(set().union(*series)):
            for power, c in self.offsets.interpolate([y.get(order, 0) for y in series]).terms():
                found[basis[power]][order - sum(power)] = c
        return found

    def limit(self, responses: Sequence[Polynomial]) -> Polynomial:
        """Return the interpolant's limit, or raise `NoLimit`."""
        coefficients = self.coefficients(responses)
        monomial = min(coefficients, key=lambda m: min(coefficients[m], default=0))
        if (power := min(coefficients[monomial], default=0)) < 0:
            raise self._divergence(monomial, power, coefficients[monomial][power])
        graded = self.offsets.ring
        local = graded.from_terms({m.leading_exponents(): c[0] for m, c in coefficients.items() if 0 in c})
        return self.about_centre(local, graded)

    def _divergence(self, monomial: Polynomial, power: int, coefficient: Number) -> NoLimit:
        t = self.parameter
        term = "*".join(
            (f"({self.ring(name) - a})" if a else name) + f"^{exponent}" * (exponent > 1)
            for name, a, exponent in zip(
                self.ring.names, self.centre, monomial.leading_exponents(), strict=True
            )
            if exponent
        )
        pole = t if power == -1 else f"{t}^{-power}"
        below = pole if coefficient.denominator == 1 else f"({coefficient.denominator}*{pole})"
        error = NoLimit(
            f"the interpolant has no limit at {point_text(self.centre)}: "
            f"the coefficient of {term} grows like {coefficient.numerator}/{below}"
        )
        error.centre, error.monomial, error.power = self.centre, self.ring(monomial), power
        error.coefficient = coefficient
        return error
