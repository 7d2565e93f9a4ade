"""Exact solutions of square linear systems, by p-adic lifting in steps that can be interrupted.

J. D. Dixon, Exact solution of linear equations using p-adic expansions (1982). An integer matrix is held as
a stack of digit planes in base p, lowest first, with digits between -p/2 and p/2. The prime is small enough
that products of planes are exact in floating point.
"""

import math
from collections.abc import Iterator
from itertools import count, islice

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from algebra.modular import rref
from algebra.modular.denominators import euclid_denominator
from algebra.points.conditions import Array
from algebra.runtime import checkpoint, progress, require_memory

CUSHION = math.lcm(*range(1, 33))  # small factors of a denominator, which a random combination may cancel
DIGITS_PER_CALL = 2**17


def solve_modulo(matrix: Array, targets: Array, prime: int) -> Array | None:
    """Return X with `matrix @ X = targets` modulo a prime, or None if the matrix is singular."""
    size = len(matrix)
    rows, pivots = rref(np.hstack([matrix, targets]), prime)
    return rows[:, size:] if list(pivots) == list(range(size)) else None


def solve_exactly(matrix: Array, targets: Array) -> Array:
    """Return the rational X with `matrix @ X = targets`, for a matrix known to be invertible.

    A first lifting, of one random combination of the targets, suggests a common denominator. A second one
    finds the numerators, and ends when its residual is zero, which proves them.
    """
    if not targets.size:
        return np.empty(targets.shape, dtype=object)
    size = len(matrix)
    integers, bits = _clear_denominators(np.hstack([matrix, targets]))
    random = np.random.default_rng()
    # Dot products must stay below 2^53, and the sum of one for each plane below 2^62.
    prime_bits = (min(53, 62 - (bits // 12 + 8).bit_length()) - size.bit_length()) // 2 + 1
    require_memory(16 * integers.size * (bits // prime_bits + 4), "the digits of the linear system")
    while True:
        prime = int(random.integers(2 ** (prime_bits - 1), 2**prime_bits))
        if not fmpz(prime).is_prime():
            continue
        planes, right = _digits(integers[:, :size], prime), _digits(integers[:, size:], prime)
        inverse = solve_modulo(planes[0] % prime, np.eye(size, dtype=np.int64), prime)
        if inverse is None:
            continue
        system = _System(planes.astype(float), _balanced(inverse, prime).astype(float), prime)
        weights = random.integers(1, 2**10, size=(targets.shape[1], 1))
        denominator, steps = system.suggest_denominator(right @ weights)
        numerators = system.solve_in_integers(right, denominator * CUSHION, steps)
        if numerators is not None:
            return _fractions(numerators, prime, denominator * CUSHION)


class _System:
    """A matrix as digit planes, with its inverse modulo the prime."""

    def __init__(self, planes: Array, inverse: Array, prime: int) -> None:
        self.planes, self.inverse, self.prime = planes, inverse, prime

    def expand(self, targets: Array, scale: int) -> Iterator[Array]:
        """Yield the digits of the solution for `scale * targets`, until there is no residual."""
        prime = self.prime
        factors = _digits(np.array([scale], dtype=object), prime)[:, 0].tolist()
        residual = np.zeros((max(len(self.planes), len(targets)) + 1, *targets.shape[1:]), dtype=np.int64)
        for step in count():
            if step < len(factors):
                residual[: len(targets)] += factors[step] * targets
            elif not residual.any():
                return
            digits = _balanced((self.inverse @ _balanced(residual[0], prime)).astype(np.int64), prime)
            floats = digits.astype(float)
            for place, plane in enumerate(self.planes):
                checkpoint()
                residual[place] -= (plane @ floats).astype(np.int64)
            residual[1] += residual[0] // prime
            residual[:-1] = residual[1:]
            residual[-1] = 0
            yield digits

    def suggest_denominator(self, target: Array) -> tuple[int, int]:
        """Return the denominator of a random sum of the solution's entries, and the digits it took."""
        weights = np.random.default_rng().integers(1, 2**20, size=target.shape[1])
        value, modulus, next_try, steps = 0, 1, 4, 0
        with progress("exact linear system") as report:
            for steps, digits in enumerate(self.expand(target, 1), 1):
                value += modulus * int(weights @ digits[:, 0])
                modulus *= self.prime
                if steps == next_try:
                    report(f"denominator, {modulus.bit_length():,} bits")
                    next_try += 1 + steps // 4
                    if denominator := euclid_denominator(value % modulus, modulus):
                        return int(denominator), steps
        return 1, steps

    def solve_in_integers(self, targets: Array, scale: int, steps: int) -> list[Array] | None:
        """Return the digits of the solution for `scale * targets`, or None if they run far past `steps`."""
        most = steps + 2 * max(len(self.planes), len(targets)) + 16
        require_memory(4 * most * targets[0].size, "the exact solution")
        found = []
        with progress("exact linear system") as report:
            for digits in islice(self.expand(targets, scale), most):
                found.append(digits.astype(np.int32))
                report(f"numerators, {len(found) * self.prime.bit_length():,} bits")
        return found if len(found) < most else None


def _balanced(numbers: Array, prime: int) -> Array:
    balanced: Array = numbers - (numbers + prime // 2) // prime * prime
    return balanced


def _clear_denominators(rows: Array) -> tuple[Array, int]:
    """Return the rows scaled to integers, and the bit length of the largest."""
    bits = 0
    for row in rows:
        checkpoint()
        if set(map(type, row)) != {int}:
            row[:] = [int(x) for x in fmpq_mat([row.tolist()]).numer_denom()[0].entries()]
        bits = max(bits, max(row).bit_length(), min(row).bit_length())
    return (rows.astype(np.int64) if bits < 62 else rows), bits


def _digits(integers: Array, prime: int) -> Array:
    rows = []
    for row in np.array_split(integers, 1 + integers.size // DIGITS_PER_CALL):
        planes: list[Array] = []
        while not planes or row.any():
            checkpoint()
            rest = (row + prime // 2) // prime
            planes.append((row - rest * prime).astype(np.int64))
            row = rest
        rows.append(planes)
    depth = max(map(len, rows))
    return np.concatenate([planes + [0 * planes[0]] * (depth - len(planes)) for planes in rows], axis=1)


def _fractions(digits: list[Array], prime: int, denominator: int) -> Array:
    """Return the numbers with these digits, each over the denominator."""
    planes = [plane.ravel() for plane in digits] + [0 * digits[0].ravel()] * (len(digits) % 2)
    powers = fmpz_mat([[fmpz(prime) ** k] for k in range(0, len(planes), 2)])
    below = fmpz(denominator)
    fractions: list[fmpq] = []
    width = 1 + DIGITS_PER_CALL // len(planes)
    for start in range(0, digits[0].size, width):
        checkpoint()
        chunk = np.array([plane[start : start + width] for plane in planes], dtype=np.int64)
        pairs = fmpz_mat((chunk[::2] + prime * chunk[1::2]).T.tolist())
        fractions += [fmpq(above, below) for above in (pairs * powers).entries()]
    return np.fromiter(fractions, dtype=object).reshape(digits[0].shape)
