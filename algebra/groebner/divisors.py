"""Divisibility between lists of packed monomials."""

import numpy as np

from algebra.groebner.divisor_kernels import KEYS, find_divisors, index_divisors
from algebra.groebner.packing import Packing
from algebra.modular.arrays import Int64s, Words
from algebra.runtime import checkpoint

CALL_WORK = 10**9


def divisor_index(leads: Words, candidates: Int64s, packing: Packing) -> tuple[Int64s, Int64s]:
    """Return the `bounds` and `sets` with which `first_divisor` searches these candidates."""
    bounds, rows = np.empty(KEYS + 1, np.int64), 64 if len(candidates) < 512 else 0
    while True:
        sets = np.zeros((rows, (len(candidates) + 511) // 512 * 8), np.int64)
        if (rows := index_divisors(leads, candidates, packing.masks, packing.bits, bounds, sets)) <= len(
            sets
        ):
            return bounds, sets


def divisors_of(monomials: Words, candidates: Words, packing: Packing) -> Int64s:
    """Return, for each monomial, the first of the candidates that divides it, or -1."""
    found, everyone = np.empty(len(monomials), np.int64), np.arange(len(candidates))
    index = divisor_index(candidates, everyone, packing)
    stride = 1 + CALL_WORK // (2000 + len(candidates))
    for start in range(0, len(monomials), stride):
        checkpoint()
        stop = start + stride
        find_divisors(
            monomials[start:stop], candidates, everyone, *index, packing.masks, packing.bits, found[start:]
        )
    return found


def minimal_among(monomials: Words, packing: Packing) -> Int64s:
    """Return the places of the monomials that no other divides, in increasing order, without repeats."""
    ascending = packing.descending(monomials)[::-1]
    ordered = monomials[ascending]
    minimal: Int64s = ascending[divisors_of(ordered, ordered, packing) == np.arange(len(ordered))]
    return minimal
