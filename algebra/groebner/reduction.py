"""The linear algebra of F4: the span of a matrix's rows, or each of them, modulo its reducers."""

import math
import os
import threading
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from algebra.groebner.layout_kernels import BEGIN, FINISH, FREE, TASKS
from algebra.groebner.matrix import Matrix
from algebra.groebner.reduction_kernels import mix_rows, place_rows, read_rows, sweep
from algebra.modular.arrays import Int32s, Int64s, offsets_of, zero_lines
from algebra.modular.echelon import MAX_WIDTH, THREADED_WORK, DenseRows, Echelon, width_for
from algebra.runtime import checkpoint, require_memory, thread_count, thread_map

CALL_WORK = 10**7  # entries of the matrix for one kernel call, about 50 ms at full width
CONFIDENCE_BITS = 56
SMALL_WORK = 20_000  # below this, a pass costs less than planning it


def _stretches(work_before: Int64s) -> Iterator[tuple[int, int]]:
    """Cut a list of items into ranges of bounded work, given the work before each item and after all."""
    cuts = np.searchsorted(work_before, np.arange(0, work_before[-1], CALL_WORK)).tolist()
    for stretch in pairwise([*cuts, len(work_before) - 1]):
        checkpoint()
        yield stretch


def _sweep(matrix: Matrix, values: Int32s, lines: Int64s, shares: Int64s, mixed: bool, prime: int) -> None:
    """Fill `lines` with the rows that `shares` names, and reduce them."""
    columns, bounds, tasks = matrix.columns, matrix.bounds, matrix.tasks
    place_rows(lines, tasks, columns, values, shares)
    if mixed:
        seed, order = int.from_bytes(os.urandom(7)), matrix.by_group
        for start, stop in _stretches(offsets_of((tasks[:, FINISH] - tasks[:, BEGIN] + 1)[order])):
            mix_rows(lines, tasks, order, start, stop, bounds, columns, values, shares, seed, prime)
    whole = [(0, len(matrix.steps) - 1)]
    for start, stop in whole if matrix.work < CALL_WORK else _stretches(matrix.steps[:, 1]):
        sweep(lines, matrix.reducers, matrix.steps, start, stop, bounds, columns, values, shares, prime)


def _shares(first: Int64s, last: Int64s) -> Int64s:
    shares = np.zeros((len(first), 3), np.int64)
    shares[:, 0], shares[:, 1] = first, last
    return shares


def _workers(matrix: Matrix, rows: int) -> int:
    return thread_count() if matrix.work * rows > THREADED_WORK else 1


def swept_rows(matrix: Matrix, values: Int32s, prime: int, start: int) -> tuple[Int64s, Int64s]:
    """Return the lines and shares of one pass over each part's tasks from its `start`-th on."""
    checkpoint()
    width = width_for(int(matrix.task_counts.max()) - start)
    first = np.minimum(matrix.bounds[TASKS, :-1] + start, matrix.bounds[TASKS, 1:])
    shares = _shares(first, np.minimum(first + width, matrix.bounds[TASKS, 1:]))
    lines = zero_lines(matrix.width, width)
    _sweep(matrix, values, lines, shares, False, prime)
    return lines, shares


def remainders(matrix: Matrix, values: Int32s, prime: int) -> DenseRows:
    """Return the remainder of each task."""
    parts = matrix.task_parts
    starts = matrix.bounds[FREE]
    places = offsets_of(starts[parts + 1] - starts[parts])
    require_memory(4 * int(places[-1]), "the remainders")
    dense = DenseRows(np.empty(places[-1], np.int32), places[:-1] - starts[parts], parts)

    def reduce(start: int) -> None:
        lines, shares = swept_rows(matrix, values, prime, start)
        read_rows(lines, matrix.bounds, shares, dense.offsets, dense.values, prime)

    most = int(matrix.task_counts.max(initial=0))
    passes = range(0, most, MAX_WIDTH)
    if _workers(matrix, most) > 1:
        thread_map(reduce, passes)
    else:
        for start in passes:
            reduce(start)
    return dense


def row_space(
    matrix: Matrix, values: Int32s, prime: int, proof: bool, ranks: Int64s | None = None
) -> Echelon:
    """Return the span of the tasks' remainders; `ranks`, if known, says when each part is complete."""
    echelon = Echelon(matrix.bounds[FREE], prime)
    most = int(matrix.task_counts.max())
    if most <= 8 or (most <= MAX_WIDTH and (matrix.work < SMALL_WORK or len(matrix.tasks) == np.sum(ranks))):
        lines, _ = swept_rows(matrix, values, prime, 0)
        echelon.absorb(lines, np.zeros(len(echelon.ranks), np.int64))
        return echelon
    search = _Search(matrix, values, echelon, proof, ranks, _workers(matrix, most))
    thread_map(search.run, range(search.workers))
    return echelon


class _Search:
    """Passes over a matrix until its rank is reached, shared between threads.

    Most rows reduce to zero, so reducing random combinations of them saves most passes (Monagan and
    Pearce, "A compact parallel implementation of F4", PASCO 2015). While the span is incomplete, the
    chance that z combinations in all add nothing to it is below 4 / p^z.
    """

    def __init__(
        self,
        matrix: Matrix,
        values: Int32s,
        echelon: Echelon,
        proof: bool,
        ranks: Int64s | None,
        workers: int,
    ) -> None:
        self.matrix, self.values, self.echelon, self.proof, self.workers = (
            matrix,
            values,
            echelon,
            proof,
            workers,
        )
        self.zeros_needed = math.ceil(CONFIDENCE_BITS / math.log2(echelon.prime))
        self.next, self.end = matrix.bounds[TASKS, :-1].copy(), matrix.bounds[TASKS, 1:]
        self.is_known = ranks is not None
        self.ceiling = (
            np.minimum(matrix.task_counts, np.diff(matrix.bounds[FREE])) if ranks is None else ranks
        )
        self.zeros = np.zeros(len(self.end), np.int64)
        self.in_flight = np.zeros(len(self.end), np.int64)  # lanes that other threads are reducing
        self.is_mixed = np.zeros(len(self.end), np.bool_)
        self.lock = threading.Lock()

    def run(self, _worker: int) -> None:
        matrix, echelon = self.matrix, self.echelon
        buffer = zero_lines(0, 8)
        while True:
            checkpoint()
            with self.lock:
                shares, width = self._plan()
            if not width:
                return
            if buffer.size < matrix.width * width:
                buffer = zero_lines(matrix.width, width).reshape(-1)
            lines = buffer[: matrix.width * width].reshape(-1, width)
            _sweep(matrix, self.values, lines, shares, bool(shares[:, 2].any()), echelon.prime)
            lanes = np.minimum(shares[:, 1] - shares[:, 0], width)
            gains = np.minimum(lanes, 1) - 1
            with self.lock:
                echelon.absorb(lines, gains)
                self.in_flight -= lanes
                wasted = lanes - np.maximum(gains, 0)
                self.zeros += wasted * shares[:, 2]
                self.is_mixed |= 2 * wasted > lanes

    def _plan(self) -> tuple[Int64s, int]:
        """Return the shares and the width of the next pass, which is 0 when there is nothing to add."""
        ranks, left = self.echelon.ranks, self.end - self.next
        room = self.ceiling - ranks - self.in_flight
        is_open = (left > 0) & (room > 0) & (self.zeros < self.zeros_needed)
        if not is_open.any():
            return ranks, 0
        wanted = np.minimum(left, room)
        if not (self.proof or self.is_known):
            wanted = np.minimum(wanted, np.maximum(ranks // 2, self.zeros_needed))
        width = MAX_WIDTH if self.matrix.work < SMALL_WORK else width_for(int(wanted[is_open].max()))
        mixed = (
            is_open
            & self.is_mixed
            & (left > width + self.zeros_needed * (not self.is_known))
            & (not self.proof)
        )
        if self.is_known:
            mixed &= self.ceiling < self.matrix.task_counts
        lanes = np.minimum(left, width) * is_open
        shares = _shares(self.next, np.where(mixed, self.end, self.next + lanes))
        shares[:, 2] = mixed
        self.next += lanes * ~mixed
        self.in_flight += lanes
        return shares, width
