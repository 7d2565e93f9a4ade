"""A vector of rationals from its residues modulo many primes.

Neighbouring entries usually share most of a denominator. So the vector is cut into runs with one
denominator each: it is searched for where a run ends, and the rest of the run is only tested, in a kernel.
"""

import bisect
import math
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz

from algebra.modular.arrays import Bytes, Int32s, Int64s
from algebra.modular.denominators import (
    LATTICE_BITS,
    LATTICE_ENTRIES,
    MARGIN_BITS,
    affordable_entries,
    euclid_denominator,
    lattice_denominator,
)
from algebra.modular.limbs import from_limbs, to_limbs
from algebra.runtime import checkpoint

KERNEL_WORK = 2 * 10**7
WINDOW = 96  # entries whose denominators are sought together
WIDE = WINDOW * LATTICE_ENTRIES
FEW_PRIMES = 24
PATIENCE = 3  # after so many long searches' time, more primes are the cheaper way to longer runs
SHORT_EUCLID = 40  # steps, which find a factor of about 64 bits
EUCLID_BITS = 500  # LLL is quicker on longer moduli

# Any small weights will do: a mixture that hides a factor of a denominator only ends a run sooner.
_MIXES = np.arange(1, 1 + WINDOW * LATTICE_ENTRIES).reshape(WINDOW, -1) ** 3 % 1009 % 7 - 3
_MIXES[0] |= 1


class Modulus:
    """A product of distinct primes, with what Chinese remaindering needs."""

    def __init__(self, primes: Sequence[int]) -> None:
        self.primes = list(primes)
        self.array = np.array(primes, np.int64)
        self.product = math.prod(map(fmpz, primes))
        self.cofactors = [self.product // prime for prime in primes]
        inverses = [pow(int(c % p), -1, p) for c, p in zip(self.cofactors, primes, strict=True)]
        self.inverses = np.array(inverses, np.int64)
        self._prefixes: dict[int, Modulus] = {}
        self._weights = (0, self.inverses)

    def prefix(self, count: int) -> "Modulus":
        """Return the modulus of the first `count` primes."""
        if count not in self._prefixes:
            self._prefixes[count] = Modulus(self.primes[:count]) if count < len(self.primes) else self
        return self._prefixes[count]

    def weights(self, prime: int) -> Int64s:
        """Return the cofactors and then the product, modulo `prime`."""
        latest, weights = self._weights
        if latest != prime:
            weights = np.array([int(number % prime) for number in (*self.cofactors, self.product)])
            self._weights = (prime, weights)
        return weights

    @cached_property
    def limbs(self) -> Any:
        """The cofactors and then the product, as limbs."""
        length = (len(str(self.product)) + 8) // 8
        return to_limbs([*self.cofactors, self.product], length).view(np.uint32)

    def scales(self, denominator: Any) -> Int64s:
        """Return the factors that turn residues into the coordinates of `denominator` times their entry."""
        scales: Int64s = np.array([int(denominator % p) for p in self.primes]) * self.inverses % self.array
        return scales

    def combine(self, residues: Any) -> Any:
        """Return the integer with these residues."""
        coordinates = (residues % self.array * self.inverses % self.array).tolist()
        return sum(y * c for y, c in zip(coordinates, self.cofactors, strict=True)) % self.product


class Run(NamedTuple):
    """Entries from `start` on that are short integers over one denominator."""

    start: int
    denominator: Any
    modulus: Modulus
    scales: Int64s

    def change_prime(self, residues: Int32s, stop: int, prime: int, out: Int32s) -> int:
        """Write the entries modulo `prime` to `out`; return where they stop being short, or `stop`."""
        from algebra.modular.remainder_kernels import change_prime

        modulus = self.modulus
        weights = modulus.weights(prime) * pow(int(self.denominator % prime), -1, prime) % prime
        return change_prime(
            residues, self.start, stop, modulus.array, self.scales, weights, prime, 2.0**-MARGIN_BITS, out
        )


class RationalVector:
    """Rationals held as residues. Their digits are worked out when they are read."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.known = 0  # the entries before this one are reconstructed
        self._residues = np.empty((0, size), np.int32)
        self._runs: list[Run] = []

    def extend(
        self, residues: Int32s, primes: Sequence[int], witness: tuple[int, Int32s] | None, effort: float
    ) -> bool:
        """Reconstruct as many further entries as `primes` allow, and return whether all are known.

        `residues` has a row for each prime, beginning with those of earlier calls. `witness` is one more
        prime with its row, which every entry must agree with. One search may take about `effort` seconds.
        """
        self._residues = residues
        modulus = Modulus(primes)
        prime, expected = witness or (primes[0], residues[0])
        found = np.empty(self.size, np.int32)
        first, give_up = self.known, time.perf_counter() + PATIENCE * effort if witness else math.inf
        while self.known < self.size:
            start = self.known
            for denominator in filter(
                None, self._denominators(modulus, effort, start == first or time.perf_counter() < give_up)
            ):
                checkpoint()
                for used in dict.fromkeys([self._enough(modulus, denominator), modulus]):
                    run = Run(start, denominator, used, used.scales(denominator))
                    if self.known == start and denominator % prime and run.scales.all():
                        stop = min(start + KERNEL_WORK // len(used.primes), self.size)
                        stop = run.change_prime(residues, stop, prime, found)
                        wrong = np.flatnonzero(found[start:stop] != expected[start:stop])
                        self.known = start + int(wrong[0]) if len(wrong) else stop
                        self._runs += [run] * (self.known > start)
                if self.known > start:
                    break
            else:
                return False
        return True

    def _enough(self, modulus: Modulus, denominator: Any) -> Modulus:
        """Return fewer primes if the next numerators are much shorter: their digits cost quadratic time."""
        if len(modulus.primes) < FEW_PRIMES:
            return modulus
        window = self._residues[:, self.known : self.known + WINDOW]
        numerator = modulus.combine(window @ _MIXES[: window.shape[1], 0]) * denominator % modulus.product
        bits = min(numerator, modulus.product - numerator).bit_length() + 4 * MARGIN_BITS
        return modulus.prefix(-(-bits * len(modulus.primes) // modulus.product.bit_length() // 8) * 8)

    def modulo(self, prime: int) -> Int32s | None:
        """Return the entries modulo any prime, or None if it divides the denominator of a run."""
        out = np.empty(self.size, np.int32)
        for index, run in enumerate(self._runs):
            checkpoint()
            if not run.denominator % prime:
                return None
            run.change_prime(self._residues, self._end_of(index), prime, out)
        return out

    def _end_of(self, index: int) -> int:
        return self._runs[index + 1].start if index + 1 < len(self._runs) else self.size

    def _denominators(self, modulus: Modulus, effort: float, may_restart: bool) -> Iterator[Any]:
        """Yield guesses at a denominator of the first unknown entry, or None; the cheapest first."""
        product, bits = modulus.product, modulus.product.bit_length()
        window = self._residues[:, self.known : self.known + WINDOW]
        entry, mixture = modulus.combine(window[:, 0]), modulus.combine(window @ _MIXES[: window.shape[1], 0])
        last = self._runs[-1].denominator if self._runs else fmpz(1)
        wide = self._residues[:, self.known : self.known + WIDE]
        for value in modulus.combine(wide @ _MIXES.ravel()[: wide.shape[1]]), mixture, entry:
            factor = euclid_denominator(value * last % product, product, SHORT_EUCLID)
            yield factor and factor * last
        if not may_restart:
            return
        count = min(affordable_entries(bits, effort), window.shape[1])
        if bits >= LATTICE_BITS or count > 2:
            mixtures = [modulus.combine(mixed) for mixed in (window @ _MIXES[: window.shape[1], :count]).T]
            for known in dict.fromkeys([last, fmpz(1)]):
                yield lattice_denominator(mixtures, product, known)
        yield (
            euclid_denominator(entry, product)
            if bits < EUCLID_BITS
            else lattice_denominator([entry], product)
        )

    def pieces(self, start: int, stop: int) -> Iterator[tuple[Int32s, Bytes, Any]]:
        """Yield the entries from `start` to `stop` as (limbs of numerators, their signs, denominator)."""
        from algebra.modular.remainder_kernels import numerators

        index = bisect.bisect_right(self._runs, start, key=lambda run: run.start) - 1
        while start < stop:
            checkpoint()
            _, denominator, modulus, scales = self._runs[index]
            run_end = self._end_of(index)
            end = min(stop, run_end, start + 1 + KERNEL_WORK // (modulus.limbs.size + 500))
            limbs = np.empty((end - start, modulus.limbs.shape[1]), np.int32)
            negative = np.empty(end - start, np.uint8)
            numerators(self._residues, start, modulus.array, scales, modulus.limbs, limbs, negative)
            yield limbs, negative, denominator
            start, index = end, index + (end == run_end)

    def values(self, start: int, stop: int) -> list[Any]:
        """Return the entries from `start` to `stop` as `fmpq`."""
        values: list[Any] = []
        for limbs, negative, denominator in self.pieces(start, stop):
            values += [fmpq(number, denominator) for number in from_limbs(limbs, negative)]
        return values

    def height(self, start: int, stop: int) -> tuple[Any, int]:
        """Return the common denominator of these entries, and b such that each is below 2^b."""
        common, bits = fmpz(1), 0
        for limbs, negative, denominator in self.pieces(start, stop):
            numbers, spare = from_limbs(limbs, negative), denominator
            for number in numbers:
                spare = spare.gcd(number)
            common = common.lcm(denominator // spare)
            bits = max(bits, max(number.bit_length() for number in numbers) - denominator.bit_length() + 1)
        return common, bits

    def is_nonzero(self, start: int, stop: int) -> Any:
        """Return which entries from `start` to `stop` are not zero."""
        return self._residues[:, start:stop].any(axis=0)


def reconstruct(residues: Any, primes: Sequence[int]) -> list[Any] | None:
    """Return short rationals with residues[i] modulo primes[i], or None if more primes are needed.

    The answer is a guess until it is confirmed at another prime, as `lift` does.

    Examples
    --------
    >>> reconstruct([[pow(3, -1, 1000003), 5], [pow(3, -1, 1000033), 5]], [1000003, 1000033])
    [1/3, 5]
    """
    rows = (np.asarray(residues, np.int64) % np.array(primes)[:, None]).astype(np.int32, order="C")
    vector = RationalVector(rows.shape[1])
    return (
        vector.values(0, vector.size) if vector.extend(rows, [int(p) for p in primes], None, 0.01) else None
    )
