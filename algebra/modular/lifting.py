"""An answer over Q from its images modulo random primes."""

import time
from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from algebra.errors import Undecided
from algebra.modular.arrays import Int32s, with_room
from algebra.modular.primes import random_primes
from algebra.modular.reconstruction import RationalVector
from algebra.runtime import limits, parallel_map, progress, thread_count, thread_map
from algebra.runtime.budget import current_budget

T = TypeVar("T")
Shape = TypeVar("Shape", bound=Hashable)

THREADED_SECONDS = 0.002  # quicker images are mostly interpreter time, which threads cannot share
REMOTE_BATCH = 16
MAX_SKIPPED = 200


class Images:
    """Images of one vector, and how far they have been reconstructed. The witness only confirms."""

    def __init__(self, prime: int, witness: Any) -> None:
        self.witness = (prime, _row(witness, prime))
        self.primes: list[int] = []
        self.vector = RationalVector(len(witness))
        self._rows = np.empty((0, len(witness)), np.int32)
        self._resume = 0.0

    def add(self, prime: int, residues: Any) -> None:
        """Keep one more image."""
        self._rows = with_room(self._rows, len(self.primes) + 1)
        self._rows[len(self.primes)] = _row(residues, prime)
        self.primes.append(prime)

    def suffice(self) -> bool:
        """Try to reconstruct, unless the tries would take over a fifth of the time."""
        start = time.perf_counter()
        if not self.primes or (start < self._resume and len(self.primes) > 4):
            return False
        known = self.vector.known
        done = self.vector.extend(self._rows[: len(self.primes)], self.primes, self.witness)
        end = time.perf_counter()
        self._resume = end + (4 if self.vector.known == known else 1) * (end - start)
        return done


def _row(residues: Any, prime: int) -> Int32s:
    if isinstance(residues, np.ndarray) and residues.dtype == np.int32:  # the engine's, in (-p, p)
        return residues + ((residues >> 31) & np.int32(prime))
    return (np.asarray(residues, np.int64) % prime).astype(np.int32)


def batches(
    image: Callable[[int], T], primes: Iterator[int], report: Callable[[str], None], seconds: float = 0
) -> Iterator[list[tuple[int, T]]]:
    """Yield lists of (prime, image) for ever, computed together; one image takes about `seconds`."""
    is_remote = current_budget().executor is not None and _pickles(image)
    count = 0
    while True:
        workers = thread_count() if seconds > THREADED_SECONDS else 1
        size = min(max(count, 2), REMOTE_BATCH) if is_remote else workers * (1 + count // 40)
        batch = list(islice(primes, size))
        start = time.perf_counter()
        with limits(threads=thread_count() if workers > 1 or not count else 1):
            images = (parallel_map if is_remote else thread_map)(image, batch)
        seconds = (time.perf_counter() - start) / size
        count += size
        report(f"{count} primes")
        yield list(zip(batch, images, strict=True))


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
    by_shape: dict[Shape, Images] = {}
    used = skipped = 0
    with progress("lifting to Q") as report:
        for batch in batches(image, random_primes(), report):
            for prime, result in batch:
                used, skipped = used + (result is not None), skipped + (result is None)
                if result is not None and result[0] in by_shape:
                    by_shape[result[0]].add(prime, result[1])
                elif result is not None:
                    by_shape[result[0]] = Images(prime, result[1])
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
