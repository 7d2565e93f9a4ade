"""A pool that grows by matrices modulo one prime, and the record that repeats this at other primes.

Traverso, "Gröbner trace algorithms" (1988).
"""

import os
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from algebra.groebner.divisors import divisors_of
from algebra.groebner.layout_kernels import SOURCE
from algebra.groebner.matrix import Matrix
from algebra.groebner.pool import FIRST, STOP, Pool
from algebra.groebner.reduction import remainders, row_space
from algebra.groebner.reduction_kernels import fill_blocks, form_blocks
from algebra.groebner.system import System
from algebra.modular.arrays import Int32s, Int64s, Words, offsets_of, ranges, with_room
from algebra.modular.echelon import DenseRows
from algebra.runtime import checkpoint

# Turns the coefficients before one stage of a computation into those after it, modulo any prime, or
# returns None if that prime does not behave as the recorded one did.
Step = Callable[[Int32s, int], Int32s | None]


class Blocks(NamedTuple):
    """Where the rows that leave a matrix are stored: `spans` and `sources` as `form_blocks` gives them."""

    matrix: Matrix
    spans: Int64s
    sources: Int32s
    start: int
    stop: int

    def fill(self, dense: DenseRows, values: Int32s) -> Int32s | None:
        """Return `values` with the rows stored, or None if they do not fit."""
        values = with_room(values, self.stop, self.start)
        fits = fill_blocks(
            *dense, self.matrix.bounds, self.spans, self.sources, values[self.start : self.stop]
        )
        return values if fits else None


class SpanStep(NamedTuple):
    """Store the echelon form of a matrix's remainders."""

    blocks: Blocks
    pivots: bytes
    ranks: Int64s

    def __call__(self, values: Int32s, prime: int) -> Int32s | None:
        pivots, dense = row_space(self.blocks.matrix, values, prime, False, self.ranks).reduced()
        return self.blocks.fill(dense, values) if pivots.tobytes() == self.pivots else None


class RemainderStep(NamedTuple):
    """Store each remainder of a matrix."""

    blocks: Blocks

    def __call__(self, values: Int32s, prime: int) -> Int32s | None:
        return self.blocks.fill(remainders(self.blocks.matrix, values, prime), values)


class CopyStep(NamedTuple):
    """Keep stretches of the coefficients."""

    starts: Int64s
    lengths: Int64s

    def __call__(self, values: Int32s, prime: int) -> Int32s:
        ends = self.starts + self.lengths
        breaks = np.flatnonzero(self.starts[1:] != ends[:-1]) + 1
        if 100 * len(breaks) >= self.lengths.sum():
            return values[ranges(self.starts, self.lengths)]
        stretches = zip(
            self.starts[np.r_[0, breaks]].tolist(), ends[np.r_[breaks - 1, -1]].tolist(), strict=True
        )
        return np.concatenate([values[start:stop] for start, stop in stretches])


class Run:
    """Polynomials modulo a prime, to which matrices add more. Each change is appended to `record`, if any."""

    def __init__(self, system: System, record: list[Step] | None, proof: bool) -> None:
        self.pool = system.pool.copy()
        self.values = system.residues[: self.pool.size]
        self.prime = system.characteristic
        self.record = record
        self.proof = proof

    def add_span(self, basis: Int64s, rows: Int64s, heads: Words) -> Int64s:
        """Add the monic echelon form of the rows' remainders modulo `basis`, and return its numbers."""
        matrix = Matrix(self.pool, basis, rows, heads)
        echelon = row_space(matrix, self.values, self.prime, self.proof)
        if DEBUG:
            print(
                "cols",
                matrix.width,
                "free",
                matrix.free,
                "work",
                matrix.work,
                "entries",
                len(matrix.columns),
                "steps",
                len(matrix.steps),
                "tasks",
                len(matrix.tasks),
                "parts",
                len(echelon.ranks),
                "rank",
                echelon.ranks.sum(),
                echelon.ranks.max(),
                "lanes",
                sum(echelon._widths),
            )
        if not echelon.ranks.any():
            return np.empty(0, np.int64)
        pivots, dense = echelon.reduced()
        blocks, numbers = self._store(matrix, dense, matrix.monomials[pivots])
        if self.record is not None:
            self.record.append(SpanStep(blocks, pivots.tobytes(), echelon.ranks))
        return numbers

    def add_remainders(self, basis: Int64s, members: Int64s) -> Int64s:
        """Add `members` again, with their stored terms reduced modulo `basis`, and return their numbers."""
        leads = self.pool.leads[members]
        matrix = Matrix.of_stored_terms(self.pool, basis, members, leads)
        sources = matrix.tasks[:, SOURCE]
        numbers = np.empty(len(members), np.int64)
        blocks, numbers[sources] = self._store(
            matrix, remainders(matrix, self.values, self.prime), leads[sources]
        )
        if self.record is not None:
            self.record.append(RemainderStep(blocks))
        return numbers

    def reduced_basis(self, basis: Int64s) -> System:
        """Return the reduced form of a minimal basis, by increasing leading monomial."""
        members = basis[self.pool.packing.descending(self.pool.leads[basis])]
        pool, starts = self.pool.extract(members)
        reducible_before = offsets_of(divisors_of(pool.support, pool.leads, pool.packing) >= 0)
        stale = np.flatnonzero(reducible_before[pool.spans[:, STOP]] > reducible_before[pool.spans[:, FIRST]])
        if len(stale):
            members[stale] = self.add_remainders(basis, members[stale])
        pool, starts = self.pool.extract(members[::-1])
        keep = CopyStep(starts, pool.lengths())
        if self.record is not None:
            self.record.append(keep)
        return System(pool, keep(self.values, self.prime), self.prime, monic=True)

    def _store(self, matrix: Matrix, dense: DenseRows, leads: Words) -> tuple[Blocks, Int64s]:
        spans, state = np.empty((len(leads), 4), np.int64), np.zeros(3, np.int64)
        sources = np.empty(0, np.int32)
        while state[0] < len(leads):
            checkpoint()
            sources = with_room(sources, int(state[1]) + 2 * matrix.free + 256)
            form_blocks(*dense, matrix.bounds, self.prime, spans, sources, state)
        _, monomials, size = state.tolist()
        blocks = Blocks(matrix, spans, sources[:monomials], self.pool.size, self.pool.size + size)
        values = blocks.fill(dense, self.values)
        assert values is not None
        self.values = values
        added = Pool(self.pool.packing, leads, spans, matrix.monomials[blocks.sources], size)
        return blocks, self.pool.extend(added)


DEBUG = int(os.environ.get("DEBUG", "0"))
