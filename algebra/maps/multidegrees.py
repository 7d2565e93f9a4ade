"""The monomials of each degree, in blocks of one multidegree, without listing them all.

A monomial of degree d is a row of d variables in descending order. Rows in ascending lexicographic order
are then monomials in descending grevlex order.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from algebra.errors import LimitExceeded
from algebra.maps.symmetry import least_in_orbit
from algebra.modular.arrays import Int64s
from algebra.runtime import checkpoint, require_memory

MAX_LINKS = 10**7  # each array operation on this many takes under a second


def random_hash(size: int) -> Int64s:
    """Return multipliers for a linear hash modulo 2^64. Every user checks for collisions."""
    return np.random.default_rng().integers(-(2**63), 2**63 - 1, size)


@dataclass(frozen=True)
class Layer:
    """The blocks of one degree, in the order of their hash keys.

    A link (block, variable) stands for the monomials of the block whose first variable is that one: the
    variable times the monomials of a block in the layer below, its parent, that use no later variable.
    """

    degrees: Int64s  # the multidegree of each block
    multipliers: Int64s
    keys: Int64s
    links: Int64s  # block * variables + variable, ascending
    parents: Int64s  # of each link
    counts: NDArray[np.float64]  # the monomials that each link stands for
    sizes: NDArray[np.float64]  # the monomials in each block
    examples: NDArray[np.int16]  # one monomial of each block

    def find(self, degrees: Int64s) -> Int64s:
        """Return the block of each multidegree, or -1 where no monomial has it."""
        blocks = np.minimum(np.searchsorted(self.keys, degrees @ self.multipliers), len(self.keys) - 1)
        return np.where((self.degrees[blocks] == degrees).all(axis=-1), blocks, -1)


class Multidegrees:
    """The layers of degree 0, 1, 2, ... for variables with the multidegrees `weights`, one a row."""

    def __init__(self, weights: Int64s) -> None:
        self.weights = weights
        zero, one = np.zeros(1, np.int64), np.ones(1)
        origin = np.zeros((1, weights.shape[1]), np.int64)
        self._layers = [Layer(origin, origin[0], zero, zero, zero, one, one, np.zeros((1, 0), np.int16))]

    def __getitem__(self, degree: int) -> Layer:
        while len(self._layers) <= degree:
            self._layers.append(self._above(self._layers[-1]))
        return self._layers[degree]

    def monomials(self, degree: int, blocks: Int64s) -> tuple[Int64s, Int64s]:
        """Return the monomials of these blocks, one block after another, and where each block starts."""
        size = len(self.weights)
        starts = np.cumsum([0, *self[degree].sizes[blocks]]).astype(np.int64)
        rows, last = np.zeros((len(blocks), 0), np.int64), np.full(len(blocks), size - 1)
        for layer in self._layers[degree:0:-1]:
            low = np.searchsorted(layer.links, blocks * size)
            counts = np.searchsorted(layer.links, blocks * size + last, "right") - low
            links = np.arange(counts.sum()) + np.repeat(low + counts - counts.cumsum(), counts)
            blocks, last = layer.parents[links], layer.links[links] % size
            rows = np.column_stack([np.repeat(rows, counts, axis=0), last])
        return rows, starts

    def representatives(self, degree: int, permutations: Int64s) -> Int64s:
        """Return the block with the least multidegree from each orbit, in ascending order of those."""
        layer = self[degree]
        order = np.lexsort(layer.degrees.T[::-1])
        hashes, moves = self.weights @ layer.multipliers, []
        for permutation in permutations:
            checkpoint()
            moves.append(np.argsort(hashes[permutation][layer.examples].sum(axis=1)))  # the inverse move
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return np.asarray(order[least_in_orbit(places, moves)[order] == places[order]])

    def _above(self, below: Layer) -> Layer:
        size, rank = self.weights.shape
        degree = below.examples.shape[1] + 1
        blocks, firsts = np.divmod(below.links, size)
        total = int((size - below.examples[:, 0].astype(np.int64)).sum()) if degree > 1 else size
        what = (
            f"sorting the {math.comb(size + degree - 1, degree):,} monomials of degree {degree} into blocks"
        )
        if total > MAX_LINKS:
            raise LimitExceeded(f"{what} takes {total:,} links, and the limit is {MAX_LINKS:,}")
        require_memory(total * (100 + 8 * rank), what)
        order = np.argsort(firsts, kind="stable")
        bounds = np.searchsorted(firsts[order], np.arange(size + 1))
        reachable = np.zeros(len(below.keys))  # the monomials of each block in the variables so far
        parents_of, counts_of = [], []
        for variable in range(size):
            checkpoint()
            links = order[bounds[variable] : bounds[variable + 1]]
            reachable[blocks[links]] += below.counts[links]
            parents_of.append(np.flatnonzero(reachable))
            counts_of.append(reachable[parents_of[-1]])
        variables = np.repeat(np.arange(size), [len(parents) for parents in parents_of])
        parents, counts = np.concatenate(parents_of), np.concatenate(counts_of)
        while (layer := self._sorted(below, variables, parents, counts)) is None:
            pass
        return layer

    def _sorted(
        self, below: Layer, variables: Int64s, parents: Int64s, counts: NDArray[np.float64]
    ) -> Layer | None:
        """Return the layer with these links, or None if two of its multidegrees have one hash."""
        size, rank = self.weights.shape
        multipliers = random_hash(rank)
        keys = (below.degrees @ multipliers)[parents] + (self.weights @ multipliers)[variables]
        order = np.argsort(keys)
        checkpoint()
        keys = keys[order]
        is_first = np.concatenate([[True], keys[1:] != keys[:-1]])
        links = (np.cumsum(is_first) - 1) * size + variables[order]
        again = np.argsort(links)
        order, links = order[again], links[again]
        checkpoint()
        variables, parents, counts = variables[order], parents[order], counts[order]
        degrees = below.degrees[parents[is_first]] + self.weights[variables[is_first]]
        for start in range(0, len(links), 2**16):
            checkpoint()
            part = slice(start, start + 2**16)
            if (
                below.degrees[parents[part]] + self.weights[variables[part]] != degrees[links[part] // size]
            ).any():
                return None
        examples = np.column_stack([variables[is_first].astype(np.int16), below.examples[parents[is_first]]])
        sizes = np.add.reduceat(counts, np.flatnonzero(is_first))
        return Layer(degrees, multipliers, keys[is_first], links, parents, counts, sizes, examples)
