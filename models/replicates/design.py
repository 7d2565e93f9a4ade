"""Replicated design points, as the limit of distinct points that collide."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from algebra import FiniteUnion, Ideal, InputError, PointSet, Polynomial, PolynomialRing, points_ideal
from models.replicates.cluster import Cluster, Number, Point, point_text
from models.replicates.flatness import is_flat
from models.tables.display import html_table

Responses = Iterable[Any] | Mapping[Any, Any]


class Replicates:
    """Clusters of distinct points, each collapsing onto its centre A along A + t(P - A) as t goes to 0.

    After R. Notari and E. Riccomagno, "Replicated measurements and algebraic statistics". Every answer
    is exact, and only `family`, `fibre` and `is_flat` need `proof=True` to be proved.

    Parameters
    ----------
    ring : one variable for each factor.
    clusters : a mapping from each centre to its points.
    fixed : further points, which stay where they are.
    parameter : the name of t.

    Attributes
    ----------
    points : the points at t = 1, cluster by cluster and then the fixed ones.
    centres : the centres, and then the fixed points that are not centres.

    Examples
    --------
    >>> design = Replicates(PolynomialRing("x"), {0: [0, 1, 2]})
    >>> print(*design.limit_ideal().gens)
    x^3
    >>> print(design.limit_interpolant([1, "1 + 2*t + 3*t^2", "1 + 4*t + 12*t^2 + 2*t^3"]))
    3*x^2 + 2*x + 1
    """

    def __init__(
        self,
        ring: PolynomialRing,
        clusters: Mapping[Any, Iterable[Any]],
        fixed: Iterable[Any] = (),
        parameter: str = "t",
    ) -> None:
        if not isinstance(clusters, Mapping):
            raise InputError("clusters must map each centre to its points, as in {(0, 0): [(0, 0), (1, 0)]}")
        self.ring, self.parameter = ring, parameter
        moves = [(self._point(A), P) for A, points in clusters.items() for P in self._distinct(points, A)]
        moves += [(Q, Q) for Q in self._distinct(fixed)]
        if parameter in ring.names:
            raise InputError(f"the ring has a variable {parameter}; choose another name with parameter=")
        if not moves:
            raise InputError("there are no points")
        self.points = self._distinct([point for _, point in moves])
        members: dict[Point, list[Point]] = {}
        for centre, point in moves:
            members.setdefault(centre, []).append(point)
        self.centres = tuple(members)
        self._moves = moves
        self._clusters = [Cluster(ring, centre, points, parameter) for centre, points in members.items()]
        self._line = PolynomialRing([parameter], ring.characteristic)
        self._families: dict[bool, Ideal] = {}

    def points_at(self, t: Any) -> tuple[Point, ...]:
        """Return where the points are at a value of the parameter, in the order of `points`."""
        (value,) = PointSet(self._line, [t]).points[0]
        return tuple(
            self._point([a + value * (x - a) for a, x in zip(centre, point, strict=True)])
            for centre, point in self._moves
        )

    def family(self, *, proof: bool = False) -> Ideal:
        """Return the ideal of all the moving points, in the ring with the parameter as its last variable."""
        if proof not in self._families:
            ring = PolynomialRing([*self.ring.names, self.parameter], self.ring.characteristic)
            parts = [
                cluster.family(ring) for cluster in self._clusters if cluster.points != (cluster.centre,)
            ]
            if still := [cluster.centre for cluster in self._clusters if cluster.points == (cluster.centre,)]:
                parts.append(ring.ideal(points_ideal(self.ring, still).gens))
            ideal = parts.pop()
            for part in parts:
                ideal = ideal.intersection(part, proof=proof)
            self._families[proof] = ideal
        return self._families[proof]

    def is_flat(self, *, proof: bool = False) -> bool:
        """Return whether the family is flat, computed from its ideal."""
        return is_flat(self.family(proof=proof), self.parameter, proof=proof)

    def fibre(self, t: Any, *, proof: bool = False) -> Ideal:
        """Return the family's ideal at a value of the parameter. Points that meet there keep their count."""
        (value,) = PointSet(self._line, [t]).points[0]
        if value == 0:
            return self.limit_ideal()
        if len(points := PointSet(self.ring, self.points_at(value))) == len(self.points):
            return points.ideal()
        return self.family(proof=proof).subs({self.parameter: value}, self.ring)

    def local_ideals(self) -> dict[Point, Ideal]:
        """Return the limit of each cluster: an ideal primary to its centre, of degree its size."""
        return {cluster.centre: self._in_ring(cluster.limit_ideal) for cluster in self._clusters}

    def limit_ideal(self) -> Ideal:
        """Return the ideal at t = 0, which is the intersection of the local ideals."""
        if len(self._clusters) == 1:
            return self._in_ring(self._clusters[0].limit_ideal)
        return self._union.ideal()

    def coefficients(self, responses: Responses) -> dict[Point, dict[Polynomial, dict[int, Number]]]:
        """Return, for each centre A, the coefficients of its cluster's interpolant as functions of t.

        The keys are monomials, to be read in x - A. The values are Laurent polynomials, {power: number}.
        """
        return {
            cluster.centre: {self.ring(m): c for m, c in cluster.coefficients(values).items()}
            for cluster, values in self._by_cluster(responses)
        }

    def local_limits(self, responses: Responses) -> dict[Point, Polynomial]:
        """Return the limit of each cluster's own interpolant, or raise `NoLimit`."""
        return {cluster.centre: self.ring(cluster.limit(y)) for cluster, y in self._by_cluster(responses)}

    def glue(self, polynomials: Iterable[Any] | Mapping[Any, Any]) -> Polynomial:
        """Return the reduced polynomial that agrees with one given for each centre, modulo its ideal."""
        return self._union.glue(self._in_order(polynomials, self.centres, "centre", "polynomial"))

    def limit_interpolant(self, responses: Responses) -> Polynomial:
        """Return the limit at t = 0 of the interpolant, reduced modulo the limit ideal.

        The responses are numbers or polynomials in t, in the order of `points` or as a mapping from them.

        Raises
        ------
        NoLimit : naming the term whose coefficient diverges.
        """
        limits = self.local_limits(responses)
        if len(limits) == 1 and self._clusters[0].offsets.ring == self.ring:  # reduced already
            return limits[self.centres[0]]
        return self.glue(limits)

    @cached_property
    def _union(self) -> FiniteUnion:
        return FiniteUnion(self.local_ideals().values(), proof=True)

    def _in_ring(self, ideal: Ideal) -> Ideal:
        return ideal if ideal.ring == self.ring else self.ring.ideal(ideal.gens)

    def _point(self, point: Any) -> Point:
        return PointSet(self.ring, [point]).points[0]

    def _distinct(self, points: Any, centre: Any = None) -> tuple[Point, ...]:
        given = PointSet(self.ring, points).given
        for point, times in Counter(given).items():
            if times > 1:
                raise InputError(
                    f"the point {point_text(point)} occurs {times} times; the points must be distinct, "
                    "since the limit depends on the directions from which they meet"
                )
        if centre is not None and not given:
            raise InputError(f"the cluster at {centre} has no points")
        return given

    def _in_order(self, values: Any, points: tuple[Point, ...], key: str, what: str) -> list[Any]:
        if isinstance(values, Mapping):
            found = dict(zip(self._distinct(values), values.values(), strict=True))
            for point in sorted(found.keys() ^ set(points)):
                fault = f"is not a {key} of the design" if point in found else f"has no {what}"
                raise InputError(f"{point_text(point)} {fault}")
            return [found[point] for point in points]
        if isinstance(values, str | Polynomial) or not np.iterable(values):
            raise InputError(f"give a list with one {what} for each {key}, not {values!r}")
        if len(values := list(values)) != len(points):
            raise InputError(f"there are {len(points)} {key}s but {len(values)} {what}s")
        return list(values)

    def _by_cluster(self, responses: Responses) -> list[tuple[Cluster, list[Polynomial]]]:
        values = map(self._line, self._in_order(responses, self.points, "point", "response"))
        at = dict(zip(self.points, values, strict=True))
        return [(cluster, [at[point] for point in cluster.points]) for cluster in self._clusters]

    def __repr__(self) -> str:
        sizes = [f"{len(c.points)} at {point_text(c.centre)}" for c in self._clusters[:8]]
        rest = ", ..." * (len(self._clusters) > 8)
        return f"<replicates in ({', '.join(self.ring.names)}): {', '.join(sizes)}{rest}>"

    def _repr_html_(self) -> str:
        rows = [
            [point_text(c.centre), len(c.points), ", ".join(map(point_text, c.points))]
            for c in self._clusters
        ]
        header = [f"centre ({', '.join(self.ring.names)})", "replicates", f"points at {self.parameter} = 1"]
        return html_table(rows, header)
