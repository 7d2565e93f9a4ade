"""Random primes, and rationals modulo them."""

import random
from collections.abc import Iterator
from typing import Any

from flint import fmpz

# Thirteen million primes, so that no input of a practical size is unlucky for more than a sliver of them.
# Below 2^30, 27 products can be summed before a reduction.
SMALLEST, LARGEST = 2**30 - 2**28, 2**30

_entropy = random.SystemRandom()  # unaffected by the user's seeds, and by fork


def draw_prime() -> int:
    """Return one random prime."""
    candidate = _entropy.randrange(SMALLEST, LARGEST - 2**10) | 1
    while not fmpz(candidate).is_prime():
        candidate += 2
    return candidate


def random_primes() -> Iterator[int]:
    """Yield distinct random primes a little below 2^30, without end."""
    seen = set()
    while True:
        if (prime := draw_prime()) not in seen:
            seen.add(prime)
            yield prime


def residue(value: Any, prime: int) -> int:
    """Return a rational modulo `prime`; raise `ZeroDivisionError` if that divides its denominator."""
    denominator = int(value.denominator % prime)
    if not denominator:
        raise ZeroDivisionError(f"{prime} divides the denominator of {value}")
    return int(value.numerator % prime) * pow(denominator, -1, prime) % prime
