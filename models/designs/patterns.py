"""The generalized word length pattern (Xu and Wu, Annals of Statistics 29, 2001).

Summing the squared moduli of an indicator's coefficients over the words of each length gives

    N^2 (A_0 + A_1 z + A_2 z^2 + ...) = sum over pairs of runs x, y of prod_i (1 + (m_i [x_i = y_i] - 1) z)

for N runs and m_i levels. The sum goes over pairs when runs are few, and over the full factorial when that
is small.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from flint import fmpz_poly

from algebra import LimitExceeded
from algebra.runtime import checkpoint, progress, require_memory
from models.designs.factorial import MAX_AXES, MAX_ENTRIES
from models.designs.transform import Integers, with_room

PAIRS_PER_BLOCK = 2**20
PRODUCTS_PER_BLOCK = 2**29


def word_length_pattern(points: Integers, counts: Integers, levels: Sequence[int]) -> tuple[Fraction, ...]:
    """Return A_0, ..., A_k for distinct points that are run `counts` times."""
    size, factors = math.prod(levels), len(levels)
    dense = size * factors <= MAX_ENTRIES and factors <= MAX_AXES and size * factors**2 < len(points) ** 2
    sums = (_over_factorial if dense else _over_pairs)(points, counts, levels)
    return tuple(Fraction(total, sums[0]) for total in sums)


def _over_pairs(points: Integers, counts: Integers, levels: Sequence[int]) -> list[int]:
    """A pair's term depends only on how many factors of each number of levels agree."""
    groups = Counter(levels)
    radix, kinds = {}, 1
    for count, factors in groups.items():
        radix[count], kinds = kinds, kinds * (factors + 1)
    if kinds > 2**53:
        raise LimitExceeded(f"the factors have {len(groups)} different numbers of levels, which is too many")
    dtype = np.float32 if kinds <= 2**24 else np.float64  # every sum below is a whole number under `kinds`
    require_memory(8 * len(points) * sum(levels), "comparing the runs")
    flags = np.zeros((len(points), sum(levels)), dtype)
    np.put_along_axis(flags, points + np.cumsum([0, *levels[:-1]]), 1, axis=1)
    weights = np.repeat([radix[count] for count in levels], levels).astype(dtype)
    pairs: Counter[int] = Counter()
    step = max(1, min(PAIRS_PER_BLOCK // len(points), PRODUCTS_PER_BLOCK // flags.size))
    with progress("word length pattern") as report:
        for start in range(0, len(points), step):
            report(f"run {start:,} of {len(points):,}")
            block = slice(start, start + step)
            keys = ((flags[block] * weights) @ flags[start:].T).astype(np.int64).ravel()
            times = counts[start:].astype(float)
            times[step:] *= 2  # a pair with a later block stands for its mirror image too
            pairs.update(_totals(keys, np.outer(counts[block], times).ravel(), kinds))
    total = fmpz_poly()
    for key, number in pairs.items():
        checkpoint()
        term = fmpz_poly([number])
        for count, factors in groups.items():
            agree = key // radix[count] % (factors + 1)
            term *= fmpz_poly([1, count - 1]) ** agree * fmpz_poly([1, -1]) ** (factors - agree)
        total += term
    return [int(total[j]) for j in range(len(levels) + 1)]


def _totals(keys: Integers, weights: Integers, kinds: int) -> dict[int, int]:
    """Return the total weight of each key; exact, since the limit on runs keeps it under 2^53."""
    labels, keys = (np.arange(kinds), keys) if kinds <= len(keys) else np.unique(keys, return_inverse=True)
    totals = np.bincount(keys, weights).astype(np.int64)
    present = np.flatnonzero(totals)
    return dict(zip(labels[present].tolist(), totals[present].tolist(), strict=True))


def _over_factorial(points: Integers, counts: Integers, levels: Sequence[int]) -> list[int]:
    """Apply each factor's term to the table of counts, keeping the powers of z apart."""
    size, runs = math.prod(levels), int(counts.sum())
    require_memory(8 * size * (len(levels) + 4), "the word length pattern")
    table = np.zeros(levels, np.int64)
    table[tuple(points.T)] = counts
    # No entry exceeds runs * size, nor does m times an entry that has not met its factor yet.
    powers = [with_room(table, 2 * size * len(points))]
    for axis, count in enumerate(levels):
        powers.append(np.zeros_like(powers[0]))
        for j in range(axis, -1, -1):
            checkpoint()
            lines = powers[j].reshape(math.prod(levels[:axis]), count, -1)
            totals = sum(lines[:, level : level + 1] for level in range(count))
            powers[j + 1] += (count * lines - totals).reshape(levels)
            lines[:] = totals
    return [int(with_room(power[tuple(points.T)], runs) @ counts) for power in powers]
