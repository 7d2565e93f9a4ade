"""A vector of rationals from its residues modulo many primes.

Neighbouring entries usually share most of a denominator. So the vector is cut into runs with one
denominator each: it is searched for where a run ends, and the rest of the run is only tested, in a kernel.
"""

import bisect
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from algebra.modular.arrays import Bytes, Int32s, Int64s
from algebra.runtime import checkpoint

MARGIN_BITS = 16  # a numerator is believed when it is this much shorter than the modulus
LATTICE_ENTRIES = 10
LATTICE_BITS = range(150, 20_000)  # smaller moduli have no primes to save; on larger ones LLL takes seconds
KERNEL_WORK = 2 * 10**7


def to_limbs(numbers: Sequence[Any], length: int) -> Int32s:
    """Return non-negative integers as rows of `length` limbs in base 10^8, least significant first."""
    text = "".join(str(fmpz(number)).zfill(8 * length) for number in numbers).encode()
    digits = np.frombuffer(text, np.uint8).reshape(len(numbers), length, 8) - 48
    return np.ascontiguousarray((digits @ 10 ** np.arange(7, -1, -1, dtype=np.int32))[:, ::-1])


class Modulus:
    """A product of distinct primes, with what Chinese remaindering needs."""

    def __init__(self, primes: Sequence[int]) -> None:
        self.primes = list(primes)
        self.array = np.array(primes, np.int64)
        self.product = math.prod(map(fmpz, primes))
        self.cofactors = [self.product // prime for prime in primes]
        inverses = [pow(int(c % p), -1, p) for c, p in zip(self.cofactors, primes, strict=True)]
        self.inverses = np.array(inverses, np.int64)
        self._weights = (0, self.inverses)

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
        coordinates = (residues[: len(self.primes)] * self.inverses % self.array).tolist()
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

    def extend(self, residues: Int32s, primes: Sequence[int], witness: tuple[int, Int32s] | None) -> bool:
        """Reconstruct as many further entries as `primes` allow, and return whether all are known.

        `residues` has a row for each prime, beginning with those of earlier calls. `witness` is one more
        prime with its row, which every entry must agree with.
        """
        self._residues = residues
        modulus = Modulus(primes)
        prime, expected = witness or (primes[0], residues[0])
        found = np.empty(self.size, np.int32)
        while self.known < self.size:
            start = self.known
            for denominator in self._denominators(modulus):
                checkpoint()
                run = Run(start, denominator, modulus, modulus.scales(denominator))
                if denominator % prime and run.scales.all():
                    stop = run.change_prime(
                        residues, min(start + KERNEL_WORK // len(primes), self.size), prime, found
                    )
                    wrong = np.flatnonzero(found[start:stop] != expected[start:stop])
                    self.known = start + int(wrong[0]) if len(wrong) else stop
                if self.known > start:
                    self._runs.append(run)
                    break
            else:
                return False
        return True

    def modulo(self, prime: int) -> Int32s | None:
        """Return the entries modulo any prime, or None if it divides a denominator that they are held with."""
        out = np.empty(self.size, np.int32)
        for index, run in enumerate(self._runs):
            checkpoint()
            if not run.denominator % prime:
                return None
            run.change_prime(self._residues, self._end_of(index), prime, out)
        return out

    def _end_of(self, index: int) -> int:
        return self._runs[index + 1].start if index + 1 < len(self._runs) else self.size

    def _denominators(self, modulus: Modulus) -> Iterator[Any]:
        """Yield guesses at a denominator of the first unknown entry, cheapest first."""
        entry = modulus.combine(self._residues[:, self.known])
        last = self._runs[-1].denominator if self._runs else fmpz(1)
        if factor := euclid_denominator(entry * last % modulus.product, modulus.product):
            yield last * factor
        if last != 1 and (factor := euclid_denominator(entry, modulus.product)):
            yield factor
        if modulus.product.bit_length() in LATTICE_BITS:
            ahead = self._residues[: len(modulus.primes), self.known : self.known + 20 * LATTICE_ENTRIES]
            sample = np.flatnonzero(ahead[0])[: 4 * LATTICE_ENTRIES : 4]
            if len(sample) > 1:
                entries = [modulus.combine(ahead[:, j]) for j in sample]
                yield lattice_denominator(entries, modulus.product)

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
        """Return a common denominator of these entries, and b such that each is below 2^b."""
        common, bits = fmpz(1), 0
        for limbs, _, denominator in self.pieces(start, stop):
            if len(used := np.flatnonzero(limbs.any(axis=0))):
                ceiling = (int(limbs[:, used[-1]].max()) + 1) * fmpz(10) ** (8 * int(used[-1]))
                common = common.lcm(denominator)
                bits = max(bits, ceiling.bit_length() - denominator.bit_length() + 1)
        return common, bits

    def is_nonzero(self, start: int, stop: int) -> Any:
        """Return which entries from `start` to `stop` are not zero."""
        return self._residues[:, start:stop].any(axis=0)


def from_limbs(limbs: Int32s, negative: Bytes) -> list[Any]:
    """Return signed rows of limbs as integers."""
    from algebra.modular.digit_kernels import BASE, write_numbers

    if not limbs[:, 2:].any():
        small = limbs[:, :2] @ np.array([1, BASE])[: limbs.shape[1]]
        return list(np.where(negative, -small, small).tolist())
    text = np.empty(len(limbs) * (8 * limbs.shape[1] + 2) + 32, np.uint8)
    return list(map(fmpz, str(text[: write_numbers(text, limbs, negative)].data, "ascii").split()))


def euclid_denominator(entry: Any, modulus: Any) -> Any:
    """Return the denominator before the first large quotient in Euclid's algorithm, or None.

    Monagan, "Maximal quotient rational reconstruction" (ISSAC 2004).
    """
    kind = int if modulus.bit_length() < 4000 else fmpz  # Python's integers have less overhead when short
    previous, rest, before, denominator = kind(modulus), kind(entry), kind(0), kind(1)
    if not rest:
        return fmpz(1)
    steps = 0
    while rest:
        quotient, remainder = divmod(previous, rest)
        if quotient >> MARGIN_BITS + steps.bit_length():  # a chance quotient is likelier in a long run
            return fmpz(denominator)
        previous, rest, before, denominator = rest, remainder, denominator, before + quotient * denominator
        steps += 1
        if not steps % 1024:
            checkpoint()
    return None


def lattice_denominator(entries: Sequence[Any], modulus: Any) -> Any:
    """Return a multiplier that makes all k entries short, which needs only 1 + 1/k times their bits.

    Bright and Storjohann, "Vector rational number reconstruction" (ISSAC 2011).
    """
    size = len(entries) + 1
    rows = [[1, *entries]] + [[modulus * (i == j) for j in range(size)] for i in range(1, size)]
    return abs(fmpz_mat(rows).lll(delta=0.75)[0, 0])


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
    return vector.values(0, vector.size) if vector.extend(rows, [int(p) for p in primes], None) else None
