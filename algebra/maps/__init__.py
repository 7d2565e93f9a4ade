"""Polynomial and rational maps: kernels, equations of low degree, and dimensions of images."""

from algebra.maps.dimension import DimensionProof
from algebra.maps.polynomial_map import PolynomialMap

__all__ = ["DimensionProof", "PolynomialMap"]
