"""Changes of parameters, and the symmetries of tables, that the models share."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from algebra import Polynomial, PolynomialMap, PolynomialRing
from algebra.runtime import checkpoint

Simplices = tuple[tuple[str, ...], ...]


def free_parameters(
    ring: PolynomialRing, simplices: Simplices
) -> tuple[PolynomialRing, dict[str, Polynomial]]:
    """Return the ring without the last member of each simplex, and those members in terms of the rest."""
    dependent = {simplex[-1] for simplex in simplices}
    free = PolynomialRing([name for name in ring.names if name not in dependent])
    gens = dict(zip(free.names, free.gens, strict=True))
    return free, {s[-1]: free.one - sum((gens[name] for name in s[:-1]), free.zero) for s in simplices}


def restricted(full: PolynomialMap, simplices: Simplices) -> PolynomialMap:
    """Return the map with the last member of each simplex replaced by one minus the others."""
    if not simplices:
        return full
    free, last = free_parameters(full.source, simplices)

    def restrict(f: Polynomial) -> Polynomial:
        checkpoint()
        return f.subs(last, free)

    images = {name: (restrict(top), restrict(bottom)) for name, (top, bottom) in full.fractions.items()}
    symmetries = [
        (cells, {name: restrict(f) for name, f in parameters.items() if name not in last})
        for cells, parameters in full.symmetries
    ]
    return PolynomialMap(free, images, symmetries=symmetries, shape=full.shape)


def relabelled(f: Polynomial, ring: PolynomialRing, columns: Sequence[int]) -> Polynomial:
    """Return `f` in `ring`, with its variable i renamed to variable `columns[i]` there."""
    terms = f.to_terms()
    exponents = np.zeros((len(terms), len(ring.names)), np.int64)
    exponents[:, list(columns)] = terms.exponents
    return ring.from_arrays(exponents, terms.coefficients())


def monomial_sum(ring: PolynomialRing, factors: NDArray[np.int64]) -> Polynomial:
    """Return the sum, over the rows of `factors`, of the product of the variables that the row lists."""
    checkpoint()
    exponents = np.zeros((len(factors), len(ring.names)), np.int64)
    np.put_along_axis(exponents, factors, 1, axis=1)
    return ring.from_arrays(exponents, [1] * len(factors))


def positions(shape: Sequence[int]) -> NDArray[np.int64]:
    """Return the array of this shape that numbers its own cells."""
    return np.arange(math.prod(shape), dtype=np.int64).reshape(shape)


def level_swaps(levels: int) -> Iterator[list[int]]:
    """Yield the permutations that exchange two neighbouring levels."""
    for first, second in itertools.pairwise(range(levels)):
        order = list(range(levels))
        order[first], order[second] = second, first
        yield order


def renaming(names: Sequence[str], before: NDArray[np.int64], after: NDArray[np.int64]) -> dict[str, str]:
    """Return the renaming that sends each position in `before` to the matching one in `after`."""
    moves = zip(before.ravel().tolist(), after.ravel().tolist(), strict=True)
    return {names[old]: names[new] for old, new in moves if old != new}
