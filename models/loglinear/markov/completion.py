"""Gröbner bases of lattices: the storage and the driver of the compiled completion."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algebra import LimitExceeded
from algebra.runtime import require_memory
from models.loglinear.exact import Integers, Mask, height
from models.loglinear.markov import kernels
from models.loglinear.markov.kernels import ELEMENTS, NODES, PAIRS, Floats

TOO_LARGE = "the Markov basis needs vectors with entries above the limit of 2^61"


def completion(
    generators: Integers, weights: Floats, bounded: int, cheapest: int, report: Callable[[str], None]
) -> tuple[Integers, Mask]:
    """Return a minimal Gröbner basis of a lattice, and which of its elements come from generators.

    The first `len(weights)` coordinates are the variables, in which `generators` must connect every
    fibre; see `kernels.complete` for the order. Pairs are taken by their degree under `weights`, and a
    generator only after the pairs of its degree, so for a true grading the marked ones generate minimally.
    """
    if height(generators) >= kernels.LARGEST:
        raise LimitExceeded(TOO_LARGE)
    generators = np.ascontiguousarray(generators, dtype=np.int64)
    count, width = generators.shape
    active = len(weights)
    variables = generators[:, :active]
    degrees = np.maximum(np.maximum(variables, 0) @ weights, np.maximum(-variables, 0) @ weights) + 0.5
    order = np.argsort(degrees, kind="stable")
    keys, pairs = degrees[order], np.stack([order, np.full(count, -1)], axis=1).astype(np.int32)
    state = np.array([0, 1, count, kernels.IDLE], dtype=np.int64)
    current, lcm, work = (np.zeros(size, np.int64) for size in (width, active, 1))

    moves, is_generator, following = np.zeros((0, width), np.int64), np.zeros(0, bool), np.zeros(0, np.int32)
    plus = minus = np.zeros((active, 0), np.int64)
    alive = candidates = np.zeros(0, np.int64)
    child, branches = np.zeros((1, active), np.int32), np.zeros(1, np.int64)
    first = stack = np.full(1, -1, np.int32)
    status = kernels.FULL
    while status != kernels.DONE:
        elements = int(state[ELEMENTS])
        report(f"{elements:,} moves, {state[PAIRS]:,} pairs waiting")
        if status == kernels.OVERFLOW:
            raise LimitExceeded(TOO_LARGE)
        if elements == len(moves):
            words = (3 * max(elements, count) // 2) // 64 + 2
            moves, is_generator, following = (_grown(a, 64 * words) for a in (moves, is_generator, following))
            plus, minus = (np.pad(a, ((0, 0), (0, words - a.shape[1]))) for a in (plus, minus))
            alive, candidates = (_grown(a, words) for a in (alive, candidates))
        if state[NODES] + active > len(first):
            size = 2 * (max(int(state[NODES]), count) + active)
            child, branches, first, stack = (_grown(a, size) for a in (child, branches, first, stack))
        if state[PAIRS] + len(moves) > len(keys):
            keys, pairs = (_grown(a, 2 * (int(state[PAIRS]) + len(moves))) for a in (keys, pairs))
        status = kernels.complete(
            *(generators, weights, bounded, cheapest, moves, is_generator, plus, minus, alive),
            *(child, branches, first, following, keys, pairs, current, state, lcm, candidates, stack, work),
        )
    kept = np.flatnonzero(np.unpackbits(alive.astype("<i8").view(np.uint8), bitorder="little"))
    return moves[kept], is_generator[kept]


def _grown(array: NDArray[Any], length: int) -> NDArray[Any]:
    shape = (length, *array.shape[1:])
    require_memory(2 * array.itemsize * float(np.prod(shape)), "the Markov basis")
    larger = np.zeros(shape, array.dtype)
    larger[: len(array)] = array
    return larger
