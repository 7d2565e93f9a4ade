"""The Buchberger-Möller walk modulo a prime, a block of monomials at a time.

H. M. Möller and B. Buchberger, The construction of multivariate polynomials with preassigned zeros (1982).
"""

import heapq
from dataclasses import dataclass

import numpy as np

from algebra.modular import matmul, rref
from algebra.points.conditions import Array, Conditions, Monomial, divisors
from algebra.runtime import checkpoint, progress

SMALLEST_BLOCK = 8
LARGEST_BLOCK = 128


@dataclass(frozen=True)
class Staircase:
    """The monomials under and on the staircase of an ideal, each list ascending."""

    standard: list[Monomial]
    corners: list[Monomial]  # the leading monomials of the reduced basis
    independent: list[int]  # conditions on which the standard monomials make an invertible matrix


class _Span:
    """A growing space of vectors, as blocks of rows that vanish at the pivots of all earlier blocks."""

    def __init__(self, prime: int) -> None:
        self.prime = prime
        self.pivots: list[int] = []
        self.blocks: list[tuple[Array, list[int]]] = []

    def extend(self, vectors: Array) -> set[int]:
        """Add the rows in turn, and return the positions of those that enlarged the space."""
        for rows, pivots in self.blocks:
            checkpoint()
            vectors = (vectors - matmul(vectors[:, pivots], rows, self.prime)) % self.prime
        rows, columns = rref(vectors, self.prime)
        pivots = [int(column) for column in columns]
        if not pivots:
            return set()
        self.blocks.append((rows, pivots))
        self.pivots += pivots
        if len(pivots) == len(vectors):
            return set(range(len(vectors)))
        return {int(k) for k in rref(vectors[:, pivots].T, self.prime)[1]}


def find_staircase(conditions: Conditions, order_matrix: Array) -> Staircase:
    """Return the staircase of the ideal of polynomials that satisfy conditions modulo a prime.

    A monomial is standard when its vector is independent of those of all smaller monomials. A block is
    gathered as if its members were all standard. That is harmless, since a multiple of a dependent monomial
    is dependent too.
    """
    steps = order_matrix.T.tolist()
    one = (0,) * len(steps)
    queue = [((0,) * len(order_matrix), one)]
    queued = {one}
    vectors: dict[Monomial, Array] = {}
    standard: list[Monomial] = []
    corners: list[Monomial] = []
    span = _Span(conditions.prime)

    def is_candidate(monomial: Monomial) -> bool:
        return all(divisor in vectors for _, divisor in divisors(monomial))

    def gather(size: int) -> list[Monomial]:
        block: list[Monomial] = []
        while queue and len(block) < size:
            checkpoint()
            key, monomial = heapq.heappop(queue)
            if is_candidate(monomial):
                block.append(monomial)
                vectors[monomial] = conditions.vector(monomial, vectors)
                for variable, step in enumerate(steps):
                    multiple = (*monomial[:variable], monomial[variable] + 1, *monomial[variable + 1 :])
                    if multiple not in queued:
                        queued.add(multiple)
                        moved = tuple(a + b for a, b in zip(key, step, strict=True))
                        heapq.heappush(queue, (moved, multiple))
        return block

    size = LARGEST_BLOCK
    with progress("standard monomials") as report:
        while block := gather(min(size, len(conditions) - len(standard))):
            new = span.extend(np.array([vectors[monomial] for monomial in block]))
            for position, monomial in enumerate(block):
                if position in new:
                    standard.append(monomial)
                else:
                    del vectors[monomial]
                    if is_candidate(monomial):
                        corners.append(monomial)
            size = min(LARGEST_BLOCK, max(SMALLEST_BLOCK, 2 * len(new)))
            report(f"{len(standard)} of {len(conditions)}")
        for _, monomial in sorted(queue):  # the span is everything, so these are all dependent
            checkpoint()
            if is_candidate(monomial):
                corners.append(monomial)
    return Staircase(standard, corners, sorted(span.pivots))
