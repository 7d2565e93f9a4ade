"""Reading a long sum of terms without brackets, which is how large polynomials are printed.

The text is cut at every sign and `*`. Few of the pieces differ, so each distinct one is read once and numpy
does the rest.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from algebra.polynomials.orders import Int64s
from algebra.runtime import checkpoint, require_memory

CHUNK_CHARACTERS = 2**19

Powers = list[tuple[int, int]]  # pairs of a variable's position and its exponent
Piece = tuple[Any, Powers]  # a coefficient and a monomial

_SIGN = re.compile("[+-]")
_FRACTION = re.compile(r"\s*([0-9]+)(?:/([0-9]+))?\s*")


def read_expanded(
    text: str, variables: int, characteristic: int, read_piece: Callable[[str], Piece]
) -> tuple[Int64s, list[Any]]:
    """Return the exponents and coefficients of the terms, in the order written.

    `read_piece` reads whatever stands between two operators, plain fractions apart.
    """
    text = text.strip().replace("**", "^")
    text = text if _SIGN.match(text) else "+" + text
    count = text.count("+") + text.count("-")
    require_memory(8 * count * variables, "the list of terms")
    exponents = np.zeros((count, variables), np.int64)
    coefficients: list[Any] = []
    known: dict[str, Piece] = {"+": (1, []), "-": (1, [])}
    start = 0
    while start < len(text):
        checkpoint()
        cut = _SIGN.search(text, start + CHUNK_CHARACTERS)
        end = cut.start() if cut else len(text)
        pieces = text[start:end].replace("+", "*+*").replace("-", "*-*").split("*")[1:]
        codes = dict(zip(dict.fromkeys(["+", "-", *pieces]), range(len(pieces) + 2), strict=False))
        meanings = []
        for piece in codes:
            meaning = known.get(piece) or _fraction(piece, characteristic)
            meanings.append(meaning or known.setdefault(piece, read_piece(piece)))
        which = np.fromiter(map(codes.__getitem__, pieces), np.int64, len(pieces))
        coefficients += _assemble(which, meanings, exponents[len(coefficients) :], characteristic)
        start = end
    return exponents, coefficients


def _fraction(piece: str, characteristic: int) -> Piece | None:
    match = _FRACTION.fullmatch(piece)
    if match is None:
        return None
    top, bottom = (int(digits) if len(digits) < 600 else fmpz(digits) for digits in match.groups("1"))
    if not characteristic:
        return (fmpq(top, bottom), []) if bottom else None
    divisor = int(bottom % characteristic)
    return (int(top % characteristic) * pow(divisor, -1, characteristic), []) if divisor else None


def _assemble(which: Int64s, meanings: list[Piece], exponents: Int64s, characteristic: int) -> list[Any]:
    """Fill the first rows of `exponents`, and return the coefficients. Codes 0 and 1 are the signs."""
    term = np.cumsum(which < 2) - 1
    lengths = np.array([len(powers) for _, powers in meanings])
    table = np.array([pair for _, powers in meanings for pair in powers], np.int64).reshape(-1, 2)
    first = np.cumsum(lengths) - lengths
    for k in range(lengths.max()):
        chosen = np.flatnonzero(lengths[which] > k)
        positions, powers = table[first[which[chosen]] + k].T
        np.add.at(exponents.reshape(-1), term[chosen] * exponents.shape[1] + positions, powers)
    signs = (1, -1) if characteristic else (fmpq(1), fmpq(-1))
    coefficients = [signs[code] for code in which[which < 2].tolist()]
    numbers = [number for number, _ in meanings]
    chosen = np.flatnonzero(np.array([number != 1 for number in numbers])[which])
    previous = -1
    for index, code in zip(term[chosen].tolist(), which[chosen].tolist(), strict=True):
        if index == previous:  # a term of many numbers takes quadratic time
            checkpoint()
        previous = index
        coefficients[index] *= numbers[code]
        if characteristic:
            coefficients[index] %= characteristic
    return [c % characteristic for c in coefficients] if characteristic else coefficients
