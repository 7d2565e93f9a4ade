"""The denominator of a short rational, or of several, from their residues modulo one large number."""

from collections.abc import Sequence
from typing import Any

from flint import fmpz, fmpz_mat

from algebra.runtime import checkpoint

MARGIN_BITS = 16  # a numerator is believed when it is this much shorter than the modulus
LATTICE_ENTRIES = 10
LATTICE_BITS = 150  # smaller moduli have few primes to save


def euclid_denominator(entry: Any, modulus: Any, max_steps: int | None = None) -> Any:
    """Return the denominator before the first large quotient in Euclid's algorithm, or None.

    Monagan, "Maximal quotient rational reconstruction" (ISSAC 2004).
    """
    kind = int if modulus.bit_length() < 4000 else fmpz  # Python's integers have less overhead when short
    previous, rest, before, denominator = kind(modulus), kind(entry), kind(0), kind(1)
    if not rest:
        return fmpz(1)
    steps = 0
    while rest and steps != max_steps:
        quotient, remainder = divmod(previous, rest)
        if quotient >> MARGIN_BITS + steps.bit_length():  # a chance quotient is likelier in a long run
            return fmpz(denominator)
        previous, rest, before, denominator = rest, remainder, denominator, before + quotient * denominator
        steps += 1
        if not steps % 1024:
            checkpoint()
    return None


def lattice_denominator(entries: Sequence[Any], modulus: Any, known: Any = 1) -> Any:
    """Return a multiple of `known` that makes all k entries short, or None.

    That takes the bits of the numerators, and only 1/k of those of the denominator's unknown factor (Bright
    and Storjohann, "Vector rational number reconstruction", ISSAC 2011).
    """
    size = len(entries) + 1
    rows = [[known, *(entry * known % modulus for entry in entries)]]
    rows += [[modulus * (i == j) for j in range(size)] for i in range(1, size)]
    reduced = fmpz_mat(rows).lll(delta=0.75)
    longest = max(reduced[0, j].bit_length() for j in range(size))
    volume = len(entries) * (modulus.bit_length() - 1) + known.bit_length()
    is_special = size * (longest + 1) + MARGIN_BITS <= volume
    return (abs(reduced[0, 0]) or None) if is_special else None


def affordable_entries(bits: int, seconds: float) -> int:
    """Return how many entries `lattice_denominator` can take in about this time, and at least 1."""
    one_entry = 6e-5 * max(1.0, bits / 700) ** 1.2  # fitted to FLINT 3.3 from 300 to 30,000 bits
    return max(1, min(LATTICE_ENTRIES, int((seconds / one_entry) ** 0.5)))
