"""The polynomials of a system as `Terms`, read straight from its arrays."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from algebra.groebner.system import ListedRationals, System
from algebra.groebner.text_kernels import write_monomials, write_rational_terms, write_residue_terms
from algebra.modular.arrays import Bytes, Int64s, offsets_of
from algebra.modular.limbs import lowest_terms
from algebra.polynomials.terms import Terms
from algebra.runtime import thread_map

SLOW_SECONDS = 1e-4  # shorter texts are mostly interpreter time
AHEAD_SECONDS = 0.03
PADDING = 32  # the kernels copy whole words past the end of a text


class Listing:
    """What the polynomials of one system share when they are read."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.spans = system.pool.spans[: len(system)].tolist()
        self._ahead: dict[tuple[int, tuple[str, ...]], str] = {}
        self._pace = -2, 1, 0.0  # the last polynomial written, how many were, and the seconds for each
        self._texts: tuple[tuple[str, ...], Bytes, Int64s] | None = None

    def text(self, index: int, names: tuple[str, ...]) -> str:
        """Return one polynomial as text. When long ones are read in turn, threads write the next ones too."""
        if (ready := self._ahead.pop((index, names), None)) is None:
            latest, count, seconds = self._pace
            count = (
                min(2 * count, int(AHEAD_SECONDS / seconds))
                if index == latest + 1 and seconds > SLOW_SECONDS
                else 1
            )
            indices = range(index, min(index + max(count, 1), len(self.spans)))
            start = time.perf_counter()
            ready, *later = thread_map(lambda k: PooledTerms(self, k).write(names), indices)
            self._pace = indices[-1], len(indices), (time.perf_counter() - start) / len(indices)
            self._ahead = {(k, names): text for k, text in zip(indices[1:], later, strict=True)}
        return ready

    def monomial_texts(self, names: Sequence[str]) -> tuple[Bytes, Int64s]:
        """Return the text of the support and then the leads, each like `*x*y^2`, and where each starts."""
        if self._texts is None or self._texts[0] != names:
            pool = self.system.pool
            monomials = np.concatenate([pool.support[: pool.support_size], pool.leads[: pool.count]])
            encoded = [f"*{name}".encode() for name in names]
            letters = np.frombuffer(bytearray(b"".join(encoded) + bytes(PADDING)), np.uint8)
            letter_starts = offsets_of([len(name) for name in encoded])
            longest = int(np.diff(letter_starts).max(initial=0)) + 11
            pieces, lengths = [], np.empty(len(monomials), np.int64)
            stride = 1 + 2**18 // (1 + len(names))
            for start in range(0, len(monomials), stride):
                exponents = pool.packing.unpack(monomials[start : start + stride])
                text = np.empty(np.count_nonzero(exponents) * longest + PADDING, np.uint8)
                pieces.append(
                    text[: write_monomials(text, exponents, letters, letter_starts, lengths[start:])]
                )
            self._texts = tuple(names), np.concatenate([*pieces, letters[-PADDING:]]), offsets_of(lengths)
        return self._texts[1:]


class PooledTerms(Terms):
    """One polynomial of a system."""

    def __init__(self, listing: Listing, index: int) -> None:
        self._listing = listing
        self._system = listing.system
        self._index = index
        _, self._first, self._stop, offset = listing.spans[index]
        self._stored = offset + self._first, offset + self._stop
        self.characteristic = listing.system.characteristic

    def _is_term(self) -> Any:
        numbers = self._system.numbers
        if isinstance(numbers, np.ndarray):
            return numbers[slice(*self._stored)] != 0
        return numbers.is_nonzero(*self._stored)

    @cached_property
    def _length(self) -> int:
        return int(np.count_nonzero(self._is_term())) + self._system.monic

    def __len__(self) -> int:
        return self._length

    @property
    def exponents(self) -> Int64s:
        pool = self._system.pool
        lead = pool.leads[self._index : self._index + self._system.monic]
        return pool.packing.unpack(
            np.concatenate([lead, pool.support[self._first : self._stop][self._is_term()]])
        )

    def leading_exponents(self) -> Int64s:
        first: Int64s = (
            self._system.leading_exponents[self._index] if self._system.monic else self.exponents[0]
        )
        return first

    def coefficients(self) -> list[Any]:
        numbers, monic = self._system.numbers, self._system.monic
        if isinstance(numbers, np.ndarray):
            stored = numbers[slice(*self._stored)]
            residues: list[int] = (stored[stored != 0] % np.int32(self.characteristic)).tolist()
            return [1] * monic + residues
        return [fmpq(1)] * monic + list(filter(None, numbers.values(*self._stored)))

    def text(self, names: Sequence[str]) -> str:
        return self._listing.text(self._index, tuple(names))

    def write(self, names: Sequence[str]) -> str:
        """Return the text, without looking ahead."""
        numbers = self._system.numbers
        if isinstance(numbers, ListedRationals):
            return super().text(names)
        letters, starts = self._listing.monomial_texts(names)
        tail, place = "", self._first

        def buffer(count: int, digits: int) -> Bytes:
            return np.empty(
                starts[place + count] - starts[place] + count * (4 + digits) + 2 * PADDING, np.uint8
            )

        if isinstance(numbers, np.ndarray):
            residues = numbers[slice(*self._stored)]
            text = buffer(len(residues), 10)
            size = write_residue_terms(text, residues, self.characteristic, letters, starts[place:])
            tail = str(text[:size].data, "utf-8")
        else:
            for tops, negative, denominator in numbers.pieces(*self._stored):
                bottoms = lowest_terms(tops, denominator)
                text = buffer(len(tops), 8 * (tops.shape[1] + bottoms.shape[1]))
                size = write_rational_terms(text, tops, negative, bottoms, letters, starts[place:])
                tail, place = tail + str(text[:size].data, "utf-8"), place + len(tops)
        if self._system.monic:
            lead = self._system.pool.support_size + self._index
            return (str(letters[starts[lead] + 1 : starts[lead + 1]].data, "utf-8") or "1") + tail
        return tail[1:2].strip("+") + tail[3:] or "0"
