"""Fractions as rows of decimal limbs, and their lowest terms."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from flint import fmpz

from algebra.modular.arrays import Bytes, Int32s, Int64s
from algebra.runtime import checkpoint

SHORT = 2**23  # the largest divisor for which `cancel_primes` is exact
FACTORED_BITS = 200


def to_limbs(numbers: Sequence[Any], length: int) -> Int32s:
    """Return non-negative integers as rows of `length` limbs in base 10^8, least significant first."""
    text = "".join(str(fmpz(number)).zfill(8 * length) for number in numbers).encode()
    digits = np.frombuffer(text, np.uint8).reshape(-1, 8) - np.float64(48)
    limbs = np.einsum("ij,j->i", digits, 10.0 ** np.arange(7, -1, -1)).reshape(len(numbers), length)
    return np.ascontiguousarray(limbs[:, ::-1], np.int32)


def from_limbs(limbs: Int32s, negative: Bytes) -> list[Any]:
    """Return signed rows of limbs as integers."""
    from algebra.modular.digit_kernels import BASE, write_numbers

    if not limbs[:, 2:].any():
        small = limbs[:, :2] @ np.array([1, BASE])[: limbs.shape[1]]
        return list(np.where(negative, -small, small).tolist())
    text = np.empty(len(limbs) * (8 * limbs.shape[1] + 2) + 32, np.uint8)
    return list(map(fmpz, str(text[: write_numbers(text, limbs, negative)].data, "ascii").split()))


@cache
def _small_primes() -> Any:
    return fmpz.primorial_ui(2**13)


@lru_cache(maxsize=64)
def _medium_and_long_factors(rough: Any) -> tuple[list[int], list[Any]]:
    """Split a number with no small prime. Neighbouring denominators mostly share it, and so its list."""
    found = rough.factor_smooth(SHORT.bit_length()) if rough.bit_length() < FACTORED_BITS else []
    medium = [
        int(factor) for factor, power in found for _ in range(power) if factor < SHORT and factor.is_prime()
    ]
    rest = rough // math.prod(medium)
    return sorted(medium), [rest] * (rest > 1)


class _Denominator:
    """A denominator as short prime powers, which a kernel cancels, and long factors, split when need be."""

    def __init__(self, value: Any) -> None:
        self.value = rest = value
        self.limbs = to_limbs([value], len(str(value)) // 8 + 1)
        primes = []
        for prime, _ in value.gcd(_small_primes()).factor():
            while not rest % prime:
                rest //= prime
                primes.append(int(prime))
        medium, self.long_factors = _medium_and_long_factors(rest)
        self.primes: Int64s = np.array(primes + medium, np.int64)

    def cancel_long_factors(self, numerators: Int32s, denominators: Int32s) -> None:
        """Divide each row of both by what its numerator shares with the long factors.

        A factor either divides a numerator or should be prime to it. One gcd with the product of all the
        remainders confirms that, or else splits the factor; a gcd for each would cost four times as much.
        """
        numbers = from_limbs(numerators, np.zeros(len(numerators), np.uint8))
        shared: dict[int, Any] = {}
        pending, settled = list(self.long_factors), []
        while pending:
            checkpoint()
            factor, product = pending.pop(), fmpz(1)
            rests = [number % factor for number in numbers]
            for rest in filter(None, rests):
                product = product * rest % factor
            if factor.gcd(product) != 1:
                part = next(common for rest in filter(None, rests) if (common := factor.gcd(rest)) != 1)
                pending += [part, factor // part]
                continue
            settled.append(factor)
            for row, rest in enumerate(rests):
                if not rest and numbers[row]:
                    numbers[row] //= factor
                    shared[row] = shared.get(row, 1) * factor
        self.long_factors[:] = settled[::-1]
        if shared:
            rows, kinds = list(shared), {common: k for k, common in enumerate(set(shared.values()))}
            numerators[rows] = to_limbs([numbers[row] for row in rows], numerators.shape[1])
            reduced = to_limbs([self.value // common for common in kinds], denominators.shape[1])
            denominators[rows] = reduced[[kinds[common] for common in shared.values()]]


_denominator = lru_cache(maxsize=64)(_Denominator)


def lowest_terms(numerators: Int32s, denominator: Any) -> Int32s:
    """Cancel rows of limbs, in place, against one denominator, and return the denominator left to each."""
    from algebra.modular.digit_kernels import cancel_primes

    parts = _denominator(denominator)
    denominators = parts.limbs.repeat(len(numerators), axis=0)
    if parts.long_factors:
        parts.cancel_long_factors(numerators, denominators)
    cancel_primes(numerators, denominators, parts.primes, SHORT)
    return denominators
