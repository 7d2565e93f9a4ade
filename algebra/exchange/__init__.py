"""Ideals to and from Singular, Macaulay2 and files."""

from algebra.exchange.files import load_ideal, save_ideal
from algebra.exchange.printed import from_macaulay2, from_singular
from algebra.exchange.scripts import to_macaulay2, to_singular

__all__ = ["from_macaulay2", "from_singular", "load_ideal", "save_ideal", "to_macaulay2", "to_singular"]
