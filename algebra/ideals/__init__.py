"""Ideals, and what their Gröbner bases say about them."""

from algebra.ideals.basis import Polynomials
from algebra.ideals.hilbert import HilbertSeries
from algebra.ideals.ideal import Ideal

__all__ = ["HilbertSeries", "Ideal", "Polynomials"]
