"""The sets of levels that the shuttle merges on one axis, and the ways that one is the sum of two others."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from models.bounds.margins import Int64s

SUBSETS = {
    "all": "all merged cells",
    "complements": "single levels, their complements, and first and last runs of levels",
    "runs": "single levels and first runs of levels",
}
MAX_LEVELS = 4096


@dataclass(frozen=True)
class Merging:
    """Sets of levels, as bit masks.

    `sets` ascends in size, from the single levels in their order to the whole axis. A row of `triples`
    indexes a part, a sum and the other part, and the rows ascend in their sums.
    """

    sets: tuple[int, ...]
    triples: Int64s

    @cached_property
    def position(self) -> dict[int, int]:
        """The index of each set."""
        return {mask: index for index, mask in enumerate(self.sets)}

    def levels(self, index: int) -> tuple[int, ...]:
        """Return the members of a set."""
        mask = self.sets[index]
        return tuple(level for level in range(mask.bit_length()) if mask >> level & 1)

    def extend(self, counts: Int64s, axis: int) -> Int64s:
        """Return the sums of `counts` over each set, along `axis`."""
        front = np.moveaxis(counts, axis, 0)
        sums = np.empty((len(self.sets), *front.shape[1:]), np.int64)
        sums[: len(front)] = front
        for part, whole, other in self.triples[np.unique(self.triples[:, 1], return_index=True)[1]]:
            sums[whole] = sums[part] + sums[other]
        return np.moveaxis(sums, 0, axis)


@lru_cache(maxsize=32)
def merging(side: int, subset: str) -> Merging:
    """Return the sets of `subset` on an axis with `side` levels."""
    pairs = {(min(pair), max(pair)) for pair in _disjoint_pairs(side, subset) if all(pair)}
    masks = {1, *(mask for one, other in pairs for mask in (one, other, one | other))}
    sets = tuple(sorted(masks, key=lambda mask: (mask.bit_count(), mask)))
    index = {mask: position for position, mask in enumerate(sets)}
    triples = sorted((index[one | other], index[one], index[other]) for one, other in pairs)
    return Merging(sets, np.ascontiguousarray(np.array(triples, np.int64).reshape(-1, 3)[:, [1, 0, 2]]))


def dependency_count(shape: Sequence[int], subset: str) -> float:
    """Return the number of dependencies in a table of this shape, without building a large set of them."""
    if max(shape) > (12 if subset == "all" else MAX_LEVELS):
        return math.inf
    if subset == "all":
        sizes = [(2**side - 1, (3**side + 1) // 2 - 2**side) for side in shape]
    else:
        sizes = [(len(one.sets), len(one.triples)) for one in (merging(side, subset) for side in shape)]
    cells = math.prod(sets for sets, _ in sizes)
    return sum(cells // sets * triples for sets, triples in sizes)


def _disjoint_pairs(side: int, subset: str) -> Iterator[tuple[int, int]]:
    everything = (1 << side) - 1
    if subset == "all":
        for whole in range(1, everything + 1):
            part = whole
            while part := (part - 1) & whole:
                yield part, whole ^ part
        return
    for level in range(side):
        single = 1 << level
        before = single - 1
        after = everything ^ before ^ single
        yield before, single
        if subset == "complements":
            yield from ((single, after), (before, after), (single, before | after), (before, single | after))
