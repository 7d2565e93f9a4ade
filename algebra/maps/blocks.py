"""The forms of one multidegree that vanish at sample points, modulo a prime."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from algebra.maps.evaluation import CHUNK
from algebra.maps.multidegrees import random_hash
from algebra.modular import nullspace, rref
from algebra.modular.arrays import Int64s
from algebra.runtime import checkpoint

SPARE_POINTS = 2  # a null space that is too large needs this many more coincidences
SMALLEST_PART = 24  # below this many columns, a split saves less than it costs (2^5 with 3 classes)
FIRST_POINTS = 16


class Block:
    """The monomials of one multidegree, as columns in descending order."""

    def __init__(self, monomials: Int64s, variables: int) -> None:
        self.monomials, self._variables = monomials, variables

    @cached_property
    def _index(self) -> tuple[Int64s, Int64s, Int64s]:
        """A hash that tells the block's monomials apart, their hashes in order, and the columns of those."""
        while True:
            multipliers = random_hash(self._variables)
            keys = multipliers[self.monomials].sum(axis=1)
            order = keys.argsort()
            keys = keys[order]
            if (keys[1:] != keys[:-1]).all():
                return multipliers, keys, order

    def keys(self, monomials: Int64s) -> Int64s:
        """Return hashes that add up when monomials are multiplied."""
        return np.asarray(self._index[0][monomials].sum(axis=-1))

    def columns(self, keys: Int64s) -> Int64s:
        """Return the columns of monomials of this block, given their hashes."""
        _, known, order = self._index
        return order[known.searchsorted(keys)]

    def vanishing_forms(self, stabilizer: list[Int64s], points: Int64s, prime: int) -> Int64s:
        """Return the reduced echelon basis of the forms that vanish at `points`.

        `stabilizer` lists commuting symmetries of order two that fix the block. The forms split into joint
        eigenspaces of these, so k of them turn a system of size n into 2^k systems of size n / 2^k.
        """
        size = len(self.monomials)
        if not stabilizer:
            return _relations(self.monomials[None], [slice(None)], points, prime)[0]
        images = np.arange(size)[None]
        for permutation in stabilizer:
            images = np.vstack([images, self.columns(self.keys(permutation[self.monomials]))[images]])
        images = images[:, images.min(axis=0) == images[0]]  # [group element, orbit]
        signs = _hadamard(np.eye(len(images), dtype=np.int64))  # [character, group element]
        survives = signs @ (images == images[0]) != 0  # whether an orbit's signed sum is not zero
        parts = _relations(self.monomials[images], list(survives), points, prime)
        forms, start = np.zeros((sum(map(len, parts)), size), np.int64), 0
        for part, kept, character in zip(parts, survives, signs, strict=True):
            for columns, sign in zip(images[:, kept], character, strict=True) if len(part) else ():
                forms[start : start + len(part), columns] += sign * part
            start += len(part)
        return rref(forms, prime)[0] if len(forms) else forms


def _relations(orbits: Int64s, kept: Sequence[Any], points: Int64s, prime: int) -> list[Int64s]:
    """Return, for each character, the reduced echelon basis of the relations among its kept orbit sums."""
    enough = orbits.shape[1] + SPARE_POINTS
    # Rank is often far below the width (it is one for a toric map), so a few points are tried first.
    for count in (enough,) if enough <= 4 * FIRST_POINTS else (FIRST_POINTS, enough):
        values = _values(orbits, points[:, :count], prime)
        if len(values) > 1:
            values = _hadamard(values)
        parts = [
            nullspace(part[sums][::-1].T, prime)[::-1, ::-1] for part, sums in zip(values, kept, strict=True)
        ]
        if all(part.shape[1] - len(part) + SPARE_POINTS <= count for part in parts):
            break
    return parts


def commuting_stabilizer(example: Int64s, size: int, weights: Int64s, involutions: Int64s) -> list[Int64s]:
    """Return commuting involutions that fix the block of `size` monomials that holds `example`."""
    chosen: list[Int64s] = []
    if size >= 2 * SMALLEST_PART:
        fixes = (weights[involutions[:, example]].sum(axis=1) == weights[example].sum(axis=0)).all(axis=1)
        group = np.arange(len(weights))[None]
        for candidate in involutions[fixes]:
            if size < 2 * len(group) * SMALLEST_PART:
                break
            if (candidate[group] == group[:, candidate]).all() and (group != candidate).any(axis=1).all():
                chosen.append(candidate)
                group = np.vstack([group, candidate[group]])
    return chosen


def _values(monomials: Int64s, points: Int64s, prime: int) -> Int64s:
    """Return the values of an array of monomials, with one more axis for the points."""
    rows = monomials.reshape(-1, monomials.shape[-1])
    values = np.empty((len(rows), points.shape[1]), np.int64)
    step = max(1, CHUNK // 64 // points.shape[1])
    for start in range(0, len(rows), step):
        checkpoint()
        first, *others = rows[start : start + step].T
        product = points[first]
        for variables in others:
            product *= points[variables]
            product -= (
                product // prime * prime
            )  # numpy divides by a scalar far faster than it takes remainders
        values[start : start + step] = product
    return values.reshape(*monomials.shape[:-1], -1)


def _hadamard(array: Int64s) -> Int64s:
    """Apply the Walsh-Hadamard transform along the first axis, in place."""
    half = 1
    while half < len(array):
        checkpoint()
        pairs = array.reshape(-1, 2, half * array[0].size)
        pairs[:, 0] += pairs[:, 1]
        pairs[:, 1] *= -2
        pairs[:, 1] += pairs[:, 0]
        half *= 2
    return array
