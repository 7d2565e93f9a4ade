"""A pool of polynomials that grows by matrices modulo one prime."""

import numpy as np

from algebra.groebner.divisors import divisors_of
from algebra.groebner.layout_kernels import SOURCE
from algebra.groebner.matrix import Matrix
from algebra.groebner.pool import FIRST, STOP, Pool
from algebra.groebner.reduction import Guess, remainders, row_space
from algebra.groebner.reduction_kernels import form_blocks
from algebra.groebner.replay import Blocks, Stage, Step, Steps, gather_stretches
from algebra.groebner.system import System
from algebra.modular.arrays import Int64s, Words, offsets_of, with_room
from algebra.modular.echelon import DenseRows
from algebra.runtime import checkpoint


class Run:
    """Polynomials modulo a prime, to which matrices add more. A finished run joins `record`, if any."""

    def __init__(self, system: System, record: list[Stage] | None, proof: bool) -> None:
        self.pool = system.pool.copy()
        self.values = system.residues[: self.pool.size]
        self.prime = system.characteristic
        self.proof = proof
        self._record = record
        self._guess = Guess()
        self._steps: list[Step] = []

    def add_span(self, basis: Int64s, rows: Int64s, heads: Words) -> Int64s:
        """Add the monic echelon form of the rows' remainders modulo `basis`, and return its numbers."""
        matrix = Matrix(self.pool, basis, rows, heads)
        echelon = row_space(matrix, self.values, self.prime, self.proof, self._guess)
        if not echelon.ranks.any():
            return np.empty(0, np.int64)
        pivots, dense = echelon.reduced()
        return self._store(matrix, dense, matrix.monomials[pivots], pivots)

    def add_remainders(self, basis: Int64s, members: Int64s) -> Int64s:
        """Add `members` again, with their stored terms reduced modulo `basis`, and return their numbers."""
        leads = self.pool.leads[members]
        matrix = Matrix.of_stored_terms(self.pool, basis, members, leads)
        sources = matrix.tasks[:, SOURCE]
        numbers = np.empty(len(members), np.int64)
        numbers[sources] = self._store(
            matrix, remainders(matrix, self.values, self.prime), leads[sources], None
        )
        return numbers

    def reduced_basis(self, basis: Int64s) -> System:
        """Finish with the reduced form of a minimal basis, by increasing leading monomial."""
        members = basis[self.pool.packing.descending(self.pool.leads[basis])[::-1]]
        pool, starts = self.pool.extract(members)
        reducible_before = offsets_of(divisors_of(pool.support, pool.leads, pool.packing) >= 0)
        stale = np.flatnonzero(reducible_before[pool.spans[:, STOP]] > reducible_before[pool.spans[:, FIRST]])
        if len(stale):
            members[stale[::-1]] = self.add_remainders(basis, members[stale[::-1]])
            pool, starts = self.pool.extract(members)
        kept = starts, pool.lengths()
        if self._record is not None:
            self._record.append(Steps(self.prime, self._steps, self.values, self.pool.size, kept))
        return System(pool, gather_stretches(self.values, *kept), self.prime, monic=True)

    def _store(self, matrix: Matrix, dense: DenseRows, leads: Words, pivots: Int64s | None) -> Int64s:
        spans, state = np.empty((len(leads), 4), np.int64), np.zeros(3, np.int64)
        sources = np.empty(0, np.int32)
        while state[0] < len(leads):
            checkpoint()
            sources = with_room(sources, int(state[1]) + 2 * matrix.free + 256)
            form_blocks(*dense, matrix.bounds, self.prime, spans, sources, state)
        _, monomials, size = state.tolist()
        blocks = Blocks(spans, sources[:monomials], self.pool.size)
        self.values = with_room(self.values, blocks.start + size, blocks.start)
        blocks.fill(matrix, dense, self.values)
        if self._record is not None:
            self._steps.append(Step(matrix, blocks, dense.parts, pivots))
        return self.pool.extend(Pool(self.pool.packing, leads, spans, matrix.monomials[blocks.sources], size))
