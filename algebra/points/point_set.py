"""Finite sets of points: their ideal, the models that they can estimate, and interpolation."""

import html
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from algebra.errors import InputError
from algebra.ideals import Ideal, Polynomials
from algebra.modular import residue
from algebra.points.conditions import Conditions, Number, exact_array
from algebra.points.solver import MAX_CONDITIONS, Solver, check_size
from algebra.polynomials import Polynomial, PolynomialRing, rational

Point = tuple[Number, ...]

SHOWN_POINTS = 12


class PointSet:
    """Finitely many points, with one coordinate for each variable of a ring.

    Every answer is exact and proved. A point that is given twice counts once.

    Parameters
    ----------
    ring : its order decides the standard monomials.
    points : rows of exact numbers, an array, or a data frame with a column for each variable. With one
        variable, plain numbers will do.

    Attributes
    ----------
    points : the distinct points, as tuples of exact numbers.
    given : the same, with repeats left in.

    Examples
    --------
    >>> design = PointSet(PolynomialRing("x y"), [(0, 0), (1, 0), (0, 1), (2, 3)])
    >>> print(*design.standard_monomials())
    1 y x y^2
    >>> print(design.interpolate([1, 2, 3, 15]))
    y^2 + x + y + 1
    """

    def __init__(self, ring: PolynomialRing, points: Iterable[Any]) -> None:
        if not isinstance(ring, PolynomialRing):
            raise InputError(f"the ring comes first, then the points; got {type(ring).__name__} for the ring")
        self.ring = ring
        self.given = tuple(_read_point(ring, row) for row in _rows(ring, points))
        self.points: tuple[Point, ...] = tuple(dict.fromkeys(self.given))

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self.ring, Conditions.at_points(self.points, len(self.ring.names)))

    def ideal(self) -> Ideal:
        """Return the ideal of the polynomials that vanish at every point."""
        return self._solver.ideal

    def standard_monomials(self) -> Polynomials:
        """Return the terms of a saturated model that the points can estimate, ascending."""
        return Polynomials(
            self.ring.from_terms({monomial: 1}) for monomial in self._solver.staircase.standard
        )

    def separators(self) -> Polynomials:
        """Return, for each of `points`, the reduced polynomial that is 1 there and 0 at the others."""
        return Polynomials(self._solver.interpolate(np.eye(len(self), dtype=np.int64).astype(object)) or ())

    def interpolate(self, values: Iterable[Any] | Mapping[Any, Any]) -> Polynomial:
        """Return the one combination of standard monomials that takes these values.

        The values come in the order in which the points were given, or as a mapping from points.
        """
        if isinstance(values, Mapping):
            points, numbers = tuple(_read_point(self.ring, x) for x in values), list(values.values())
        else:
            points, numbers = self.given, _listed(values, "the values")
            if len(numbers) != len(points):
                raise InputError(f"there are {len(points)} points but {len(numbers)} values")
        wanted: dict[Point, Number] = {}
        for point, given in zip(points, numbers, strict=True):
            value = _read_number(self.ring, given, "the value at", point)
            if wanted.setdefault(point, value) != value:
                raise InputError(f"the point {_text(point)} has two values, {wanted[point]} and {value}")
        for point in sorted(wanted.keys() ^ set(self.points)):
            fault = "is not one of the points" if point in wanted else "has no value"
            raise InputError(f"{_text(point)} {fault}")
        found = self._solver.interpolate(exact_array(wanted[point] for point in self.points)[:, None])
        assert found is not None
        return found[0]

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[Point]:
        return iter(self.points)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PointSet) and (self.ring, set(self)) == (other.ring, set(other))

    def __hash__(self) -> int:
        return hash((self.ring, frozenset(self)))

    def __repr__(self) -> str:
        shown = [*map(_text, self.points[:SHOWN_POINTS]), *["..."] * (len(self) > SHOWN_POINTS)]
        return f"<{len(self)} point{'s' * (len(self) != 1)} in {_text(self.ring.names)}: {', '.join(shown)}>"

    def _repr_html_(self) -> str:
        header = "".join(f"<th>{html.escape(name)}</th>" for name in self.ring.names)
        rows = ("".join(f"<td>{x}</td>" for x in point) for point in self.points[:SHOWN_POINTS])
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        rest = f"<p>and {len(self) - SHOWN_POINTS:,} more points</p>" * (len(self) > SHOWN_POINTS)
        return f"<table><tr>{header}</tr>{body}</table>{rest}"


def points_ideal(ring: PolynomialRing, points: Iterable[Any]) -> Ideal:
    """Return the ideal of finitely many points, by the Buchberger-Möller algorithm.

    Its generators are the reduced basis in the ring's order. See `PointSet` for the forms of input.

    Examples
    --------
    >>> ideal = points_ideal(PolynomialRing("x y"), [(0, 0), (1, 0), (0, 1)])
    >>> print(*ideal.gens, sep=", ")
    y^2 - y, x*y, x^2 - x
    """
    return PointSet(ring, points).ideal()


def _text(items: Iterable[object]) -> str:
    return f"({', '.join(map(str, items))})"


def _listed(items: Any, what: str) -> list[Any]:
    if isinstance(items, str | bytes) or not np.iterable(items):
        raise InputError(f"{what} must be a sequence, not {items!r}")
    listed = list(islice(items, MAX_CONDITIONS + 1))
    check_size(len(listed))
    return listed


def _rows(ring: PolynomialRing, points: Any) -> list[Any]:
    if not hasattr(points, "columns"):
        return _listed(points, "the points")
    if missing := [name for name in ring.names if name not in points.columns]:
        raise InputError(f"the data frame has no column {missing[0]!r}; it has {_text(points.columns)}")
    return _listed(points[list(ring.names)].itertuples(index=False, name=None), "the points")


def _read_point(ring: PolynomialRing, point: Any) -> Point:
    if isinstance(point, Mapping) and set(point) == set(ring.names):
        point = [point[name] for name in ring.names]
    elif isinstance(point, Mapping | Set):
        raise InputError(f"the point {point!r} does not give one value to each of {_text(ring.names)}")
    coordinates = list(point) if np.iterable(point) and not isinstance(point, str) else [point]
    if len(coordinates) != len(ring.names):
        raise InputError(
            f"the point {_text(coordinates)} needs one coordinate for each of {_text(ring.names)}"
        )
    return tuple(_read_number(ring, x, "the point", coordinates) for x in coordinates)


def _read_number(ring: PolynomialRing, value: Any, what: str, point: Iterable[object]) -> Number:
    try:
        number = rational(value)
    except InputError as error:
        raise InputError(f"{what} {_text(point)}: {error}") from None
    prime = ring.characteristic
    if prime and number.denominator % prime == 0:
        raise InputError(f"{what} {_text(point)}: {number} has no value modulo {prime}")
    if prime:
        return residue(number, prime)
    return number.numerator if number.denominator == 1 else number
