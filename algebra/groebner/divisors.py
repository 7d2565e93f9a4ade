"""Divisibility between lists of packed monomials."""

import numpy as np

from algebra.groebner.packing import Packing
from algebra.groebner.symbolic_kernels import find_divisors
from algebra.modular.arrays import Int64s, Words
from algebra.runtime import checkpoint

CALL_WORK = 10**8


def divisors_of(monomials: Words, candidates: Words, packing: Packing) -> Int64s:
    """Return, for each monomial, the first of the candidates that divides it, or -1."""
    found, everyone = np.empty(len(monomials), np.int64), np.arange(len(candidates))
    stride = 1 + CALL_WORK // (20 + len(candidates))
    for start in range(0, len(monomials), stride):
        checkpoint()
        stop = start + stride
        find_divisors(
            monomials[start:stop], candidates, everyone, packing.masks, packing.bits, found[start:stop]
        )
    return found


def minimal_among(monomials: Words, packing: Packing) -> Int64s:
    """Return the places of the monomials that no other divides, in increasing order; one of any that repeat."""
    ascending = packing.descending(monomials)[::-1]
    ordered = monomials[ascending]
    minimal: Int64s = ascending[divisors_of(ordered, ordered, packing) == np.arange(len(ordered))]
    return minimal
