"""Rational polynomials from their residues modulo one large number."""

from collections.abc import Iterable

from flint import fmpq_poly, fmpz, fmpz_poly

from algebra.modular.denominators import MARGIN_BITS, euclid_denominator, lattice_denominator
from algebra.runtime import checkpoint
from algebra.solving.newton import centred

LATTICE_ENTRIES = 3  # with these, 4/3 of the bits of the answer are enough in place of twice as many
LATTICE_BITS = range(1000, 70_000)


def rational_polynomials(residues: Iterable[fmpz_poly], modulus: fmpz) -> list[fmpq_poly] | None:
    """Return polynomials with short rational coefficients, or None as soon as one has none.

    They are a guess until confirmed at a fresh prime.
    """
    bound, denominator = modulus >> MARGIN_BITS, fmpz(1)
    found: list[fmpq_poly] = []
    for polynomial in residues:
        while True:
            checkpoint()
            scaled = centred(polynomial * denominator, modulus)
            long = [c % modulus for c in reversed(scaled.coeffs()) if abs(c) > bound]
            if not long:
                break
            factor = euclid_denominator(long[0], modulus)
            if not factor and denominator == 1 and modulus.bit_length() in LATTICE_BITS:
                factor = lattice_denominator(long[:: -(-len(long) // LATTICE_ENTRIES)], modulus)
            if not factor or factor == 1 or denominator * factor > bound:
                return None
            denominator *= factor
        found.append(fmpq_poly(scaled, denominator))
    return found
