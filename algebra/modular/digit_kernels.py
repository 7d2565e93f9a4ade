"""Decimal text, a machine word at a time. Every buffer has 32 bytes to spare at its end.

Long numbers are rows of limbs in base 10^8, least significant first, so that they print as they are.
"""

import numpy as np

from algebra.modular.arrays import Bytes, Int32s, Int64s, Reals
from algebra.modular.lanes import element, load_word, store_word
from algebra.runtime.jit import inlined, kernel, subroutine

BASE = 10**8
TILE = 32


@inlined
def copy_text(text: Bytes, at: int, source: Bytes, start: int, stop: int) -> int:
    """Copy source[start:stop] to text[at:], and return where the text now ends."""
    while True:
        for k in range(0, 32, 8):
            store_word(text, at + k, load_word(source, start + k))
        if stop - start <= 32:
            return at + stop - start
        at, start = at + 32, start + 32


@inlined
def _digits(limb: int) -> np.uint64:
    """Return the eight digits of a limb as bytes, the most significant lowest, by halving three times."""
    high = (limb * 109951163) >> 40  # limb // 10^4
    fours = high | (limb - high * 10**4) << 32
    high = (fours * 10486 >> 20) & 0x7F0000007F  # each // 100
    twos = high | (fours - high * 100) << 16
    high = (twos * 103 >> 10) & 0x000F000F000F000F  # each // 10
    return np.uint64(high | (twos - high * 10) << 8 | 0x3030303030303030)


@inlined
def _write_short(text: Bytes, at: int, limb: int) -> int:
    length = 1 + (limb > 9) + (limb > 99) + (limb > 999) + (limb > 9999)
    length += (limb > 99999) + (limb > 999999) + (limb > 9999999)
    store_word(text, at, _digits(limb) >> np.uint64(64 - 8 * length))
    return at + length


@inlined
def write_integer(text: Bytes, at: int, value: int) -> int:
    """Write a number below 10^16, and return where the text now ends."""
    if value < BASE:
        return _write_short(text, at, value)
    high = value // BASE
    at = _write_short(text, at, high)
    store_word(text, at, _digits(value - high * BASE))
    return at + 8


@subroutine
def write_limbs(text: Bytes, at: int, limbs: Int32s, row: int) -> int:
    """Write the number limbs[row], and return where the text now ends."""
    lowest = row * limbs.shape[1]
    top = lowest + limbs.shape[1] - 1
    while top > lowest and element(limbs, top) == 0:
        top -= 1
    at = _write_short(text, at, np.int64(element(limbs, top)))
    for k in range(top - 1, lowest - 1, -1):
        store_word(text, at, _digits(np.int64(element(limbs, k))))
        at += 8
    return at


@kernel
def write_numbers(text: Bytes, limbs: Int32s, negative: Bytes) -> int:
    """Write signed numbers with a space after each, and return the length of the text."""
    at = 0
    for row in range(len(limbs)):
        text[at] = 45  # "-"
        at = write_limbs(text, at + negative[row], limbs, row)
        text[at] = 32
        at += 1
    return at


@subroutine
def _divide(limbs: Reals, top: int, divisors: Reals, rests: Reals, quotients: Reals) -> None:
    """Divide TILE numbers, stored across, by a short divisor each. Every step is exact in doubles."""
    for k in range(TILE):
        rests[k] = 0.0
    for at in range(top - 1, -1, -1):
        row, out = limbs[at], quotients[at]
        for k in range(TILE):
            value = rests[k] * BASE + row[k]
            out[k] = np.floor(value / divisors[k])
            rests[k] = value - out[k] * divisors[k]


@subroutine
def _read_across(limbs: Int32s, first: int, size: int, across: Reals) -> int:
    """Copy `size` numbers to the columns of `across`, and return the length of the longest."""
    top = 0
    for at in range(limbs.shape[1]):
        for k in range(TILE):
            across[at, k] = limbs[first + k, at] if k < size else 0
            top = at + 1 if across[at, k] else top
    return top


@kernel
def cancel_primes(numerators: Int32s, denominators: Int32s, primes: Int64s, short: int) -> None:
    """Divide each pair of rows by the gcd of its numerator and the product of `primes`, which are sorted."""
    tops, spare = np.empty((numerators.shape[1], TILE)), np.empty((numerators.shape[1], TILE))
    bottoms = np.empty((denominators.shape[1], TILE))
    divisors, rests = np.empty(TILE), np.empty(TILE)
    for first in range(0, len(numerators) if len(primes) else 0, TILE):
        size = min(TILE, len(numerators) - first)
        top, bottom = (
            _read_across(numerators, first, size, tops),
            _read_across(denominators, first, size, bottoms),
        )
        start = 0
        while start < len(primes):
            stop, modulus = start, 1
            while stop < len(primes) and modulus * primes[stop] < short:
                stop, modulus = stop + 1, modulus * primes[stop]
            for k in range(TILE):
                divisors[k] = modulus
            _divide(tops, top, divisors, rests, spare)
            for k in range(TILE):
                divisors[k] = 1.0
            for prime in primes[start:stop]:
                for k in range(TILE):
                    larger = divisors[k] * prime
                    divisors[k] = larger if np.floor(rests[k] / larger) * larger == rests[k] else divisors[k]
            _divide(tops, top, divisors, rests, tops)
            _divide(bottoms, bottom, divisors, rests, bottoms)
            start = stop
        for k in range(size):
            for at in range(top):
                numerators[first + k, at] = tops[at, k]
            for at in range(bottom):
                denominators[first + k, at] = bottoms[at, k]
