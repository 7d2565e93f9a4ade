"""Subgroups of the words of a factorial, as the defining relation of a fraction is."""

import math
from collections.abc import Sequence

import numpy as np

from algebra.runtime import checkpoint, require_memory
from models.designs.transform import Integers, with_room

ENTRIES_PER_BLOCK = 2**19


class Relation:
    """The words that equal 1 at some points of Z/m_1 x ... x Z/m_k; at first, all words.

    Row i of `rows` is a word that ends at factor i with the least possible exponent, `steps[i]`, which
    divides m_i. Every word of the group is one product of their powers, below `m_i / steps[i]` for row i.
    """

    def __init__(self, levels: Sequence[int]) -> None:
        require_memory(32 * len(levels) ** 2, "the defining relation")
        self.levels, self.order = np.array(levels), math.lcm(*levels)
        self.steps = np.ones(len(levels), np.int64)
        self.rows = np.diag(self.steps) % self.levels
        scales = np.array([self.order // m for m in levels], object)
        self._scales = with_room(scales, max(levels) ** 2 * len(levels))

    @property
    def index(self) -> int:
        """The size of the subgroup that the points generate."""
        return math.prod(self.steps.tolist())

    def unfit(self, points: Integers) -> Integers:
        """Return, for each point, whether some word differs from 1 there."""
        words = (self.rows[self.steps < self.levels] * self._scales).T
        exact_in_floats = self.order * int(self.levels.sum()) < 2**53
        words = words.astype(float if exact_in_floats else object)
        step, found = max(1, ENTRIES_PER_BLOCK // len(self.levels)), []
        for start in range(0, len(points), step):
            checkpoint()
            phases = points[start : start + step].astype(words.dtype) @ words
            found.append((phases % self.order != 0).any(axis=1))
        return np.concatenate(found)

    def restrict(self, point: Integers) -> None:
        """Keep only the words that equal 1 at one more point."""
        checkpoint()
        phases = (self.rows @ (point * self._scales) % self.order).tolist()
        # `pivot` has the phase `least`, which generates the phases of the rows before row i.
        pivot, least = np.zeros_like(self._scales), self.order
        for i in np.flatnonzero(phases).tolist():
            row, common = self.rows[i].astype(pivot.dtype), math.gcd(least, phases[i])
            power, share = least // common, phases[i] // common
            self.rows[i] = (power * row - share * pivot) % self.levels
            self.steps[i] *= power
            if power > 1:
                inverse = pow(share, -1, power)
                pivot = (inverse * row + (1 - inverse * share) // power * pivot) % self.levels
                least = common

    def generators(self) -> Integers:
        """Return the rows that are needed, each reduced by those before it, which makes them unique."""
        needed = np.flatnonzero(self.steps < self.levels)
        rows = self.rows[needed]
        for position, i in reversed(list(enumerate(needed.tolist()))):
            checkpoint()
            later = position + 1 + np.flatnonzero(rows[position + 1 :, i])
            rows[later] = (
                rows[later] - np.outer(rows[later, i] // self.steps[i], rows[position])
            ) % self.levels
        return np.asarray(rows)

    def elements(self) -> Integers:
        """Return every word, with 1 first."""
        counts = (self.levels // self.steps).tolist()
        require_memory(24 * math.prod(counts) * len(counts), "the defining relation")
        words = np.zeros((1, len(counts)), np.int64)
        for row, count in zip(self.rows, counts, strict=True):
            checkpoint()
            if count > 1:
                words = (np.outer(np.arange(count), row)[:, None] + words).reshape(-1, len(row)) % self.levels
        return words
