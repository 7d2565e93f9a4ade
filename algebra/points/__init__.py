"""Ideals of finitely many points, with or without multiplicity, and interpolation on them."""

from algebra.points.point_set import PointSet, points_ideal
from algebra.points.remainders import FiniteUnion

__all__ = ["FiniteUnion", "PointSet", "points_ideal"]
