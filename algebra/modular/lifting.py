"""An answer over Q from its images modulo random primes."""

import math
import time
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from algebra.errors import Undecided
from algebra.modular.arrays import Int32s, with_room
from algebra.modular.primes import random_primes
from algebra.modular.reconstruction import RationalVector
from algebra.runtime import parallel_map, progress, thread_count, thread_map
from algebra.runtime.budget import current_budget

T = TypeVar("T")
Shape = TypeVar("Shape", bound=Hashable)

THREADED_SECONDS = 0.001  # quicker work is mostly interpreter time, which threads cannot share
SHARE_SECONDS = 0.05
REMOTE_BATCH = 16
MAX_SKIPPED = 200


class Lifting:
    """Images of one vector, and how far they have been reconstructed. The witness only confirms."""

    def __init__(self, prime: int, witness: Any, seconds: float = 0) -> None:
        self.witness = (prime, _row(witness, prime))
        self.primes: list[int] = []
        self.vector = RationalVector(len(witness))
        self._rows = np.empty((0, len(witness)), np.int32)
        self._begun = time.perf_counter() - seconds
        self._resume = self._cost = 0.0

    def add(self, prime: int, residues: Any) -> None:
        """Keep one more image."""
        self._rows = with_room(self._rows, len(self.primes) + 1)
        self._rows[len(self.primes)] = _row(residues, prime)
        self.primes.append(prime)

    def suffice(self) -> bool:
        """Try to reconstruct, if it is time to.

        With tries that cost c after a time t, a pause of sqrt(2 c t) balances their cost against the primes
        that are computed in vain.
        """
        start = time.perf_counter()
        if not self.primes or (start < self._resume and len(self.primes) > 3):
            return False
        known, elapsed = self.vector.known, start - self._begun
        done = self.vector.extend(self._rows[: len(self.primes)], self.primes, self.witness, elapsed / 100)
        end = time.perf_counter()
        if self.vector.known == known or not self._cost:
            self._cost = end - start
        self._resume = end + math.sqrt(2 * self._cost * elapsed)
        return done


def _row(residues: Any, prime: int) -> Int32s:
    if isinstance(residues, np.ndarray) and residues.dtype == np.int32:  # the engine's, in (-p, p)
        return np.asarray(residues + ((residues >> 31) & np.int32(prime)))
    return (np.asarray(residues, np.int64) % prime).astype(np.int32)


def batches(
    images: Callable[[list[int]], dict[int, T]],
    primes: Iterator[int],
    report: Callable[[str], None],
    seconds: float = 0,
    is_portable: bool = True,
) -> Iterator[tuple[int, dict[int, T]]]:
    """Yield, for ever, a number of primes tried and the images at those of use. One takes about `seconds`.

    Each worker gets several primes when they are quick and many are done already. `images` may go to the
    user's executor if it `is_portable`.
    """
    is_remote = is_portable and current_budget().executor is not None
    count = 0
    while True:
        share = max(1, min(count // 16, int(SHARE_SECONDS / (seconds + 1e-6))))
        workers = thread_count() if share * seconds > THREADED_SECONDS else 1
        workers = min(max(count, 2), REMOTE_BATCH) if is_remote else workers
        shares = [list(islice(primes, share)) for _ in range(workers)]
        start = time.perf_counter()
        found = (parallel_map if is_remote else thread_map)(images, shares)
        seconds = (time.perf_counter() - start) / share
        count += share * workers
        report(f"{count} primes")
        yield share * workers, {prime: image for part in found for prime, image in part.items()}


def _each(image: Callable[[int], T | None], primes: list[int]) -> dict[int, T]:
    return {prime: found for prime in primes if (found := image(prime)) is not None}


def lift(image: Callable[[int], tuple[Shape, Any] | None]) -> tuple[Shape, list[Any]]:
    """Return the shape and the rational vector whose residues `image(prime)` gives.

    `image` returns a hashable shape with a vector, or None for a prime that it cannot use. Unlucky primes
    give other shapes, and are outvoted. Every entry is confirmed at a prime that played no part in finding
    it.

    Examples
    --------
    >>> lift(lambda p: ("half", [pow(2, -1, p)]))
    ('half', [1/2])
    """
    shape, vector = lift_vector(image)
    return shape, vector.values(0, vector.size)


def lift_vector(image: Callable[[int], tuple[Shape, Any] | None]) -> tuple[Shape, RationalVector]:
    """Do as `lift`, and leave the rationals as residues."""
    by_shape: dict[Shape, Lifting] = {}
    used = skipped = 0
    with progress("lifting to Q") as report:
        for tried, batch in batches(partial(_each, image), random_primes(), report, 0, _pickles(image)):
            used, skipped = used + len(batch), skipped + tried - len(batch)
            for prime, (shape, residues) in batch.items():
                if shape in by_shape:
                    by_shape[shape].add(prime, residues)
                else:
                    by_shape[shape] = Lifting(prime, residues)
            if by_shape:
                shape, images = max(by_shape.items(), key=lambda item: len(item[1].primes))
                if images.suffice():
                    return shape, images.vector
            if skipped > MAX_SKIPPED + 10 * used:
                break
    raise Undecided(f"{skipped} random primes were unusable, so the answer could not be lifted to Q")


def _pickles(function: Any) -> bool:
    """Return whether `function` can go to another process, which closures cannot."""
    return "<" not in getattr(getattr(function, "func", function), "__qualname__", "")
