"""Decimal text, a machine word at a time. Every buffer has 32 bytes to spare at its end.

Long numbers are rows of limbs in base 10^8, least significant first, so that they print as they are.
"""

import numpy as np

from algebra.modular.arrays import Bytes, Int32s, Int64s, Reals
from algebra.modular.lanes import element, load_word, store_word
from algebra.runtime.jit import as_int, inlined, kernel, subroutine

BASE = 10**8
TILE = 32
REST, DIVISOR, RECIPROCAL = range(3)  # the rows of `work`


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
    at = _write_short(text, at, as_int(element(limbs, top)))
    for k in range(top - 1, lowest - 1, -1):
        store_word(text, at, _digits(as_int(element(limbs, k))))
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


@inlined
def _quotient(value: float, reciprocal: float) -> float:
    """Return a whole quotient below BASE by a divisor below 2^23; the half outweighs the rounding."""
    return np.floor((value + 0.5) * reciprocal)  # type: ignore[no-any-return]


@inlined
def _divide(limbs: Reals, top: int, work: Reals, is_exact: bool) -> None:
    """Divide TILE numbers, stored across, by work[DIVISOR]: in place if `is_exact`, else into work[REST]."""
    for k in range(TILE):
        work[REST, k], work[RECIPROCAL, k] = 0.0, 1.0 / work[DIVISOR, k]
    rests, divisors, reciprocals = work[REST], work[DIVISOR], work[RECIPROCAL]
    for at in range(top - 1, -1, -1):
        row = limbs[at]
        for k in range(TILE):
            value = rests[k] * BASE + row[k]
            quotient = _quotient(value, reciprocals[k])
            rests[k] = value - quotient * divisors[k]
            if is_exact:
                row[k] = quotient


@subroutine
def _length(limbs: Reals, top: int) -> int:
    """Return the length of the longest of the numbers stored across, given that it is at most `top`."""
    while top:
        for k in range(TILE):
            if limbs[top - 1, k]:
                return top
        top -= 1
    return 0


@subroutine
def _read_across(limbs: Int32s, first: int, size: int, across: Reals) -> int:
    """Copy `size` numbers to the columns of `across`, and return the length of the longest."""
    for k in range(TILE):
        for at in range(limbs.shape[1]):
            across[at, k] = element(limbs, (first + min(k, size - 1)) * limbs.shape[1] + at)
    return _length(across, limbs.shape[1])


@kernel
def cancel_primes(numerators: Int32s, denominators: Int32s, primes: Int64s, short: int) -> None:
    """Divide each pair of rows by the gcd of its numerator and the product of `primes`, which are sorted."""
    tops, bottoms = np.empty((numerators.shape[1], TILE)), np.empty((denominators.shape[1], TILE))
    work = np.empty((3, TILE))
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
                work[DIVISOR, k] = modulus
            _divide(tops, top, work, False)
            for k in range(TILE):
                work[DIVISOR, k] = 1.0
            power = 1.0
            for at in range(start, stop):
                power = (
                    power * primes[at] if at > start and primes[at - 1] == primes[at] else float(primes[at])
                )
                reciprocal, prime = 1.0 / power, float(primes[at])
                for k in range(TILE):
                    rest = work[REST, k]
                    work[DIVISOR, k] *= prime if _quotient(rest, reciprocal) * power == rest else 1.0
            _divide(tops, top, work, True)
            _divide(bottoms, bottom, work, True)
            top, bottom = _length(tops, top), _length(bottoms, bottom)
            start = stop
        for k in range(size):
            for at in range(len(tops)):
                numerators[first + k, at] = tops[at, k]
            for at in range(len(bottoms)):
                denominators[first + k, at] = bottoms[at, k]
