"""Every small table of some models, and chapter 23's formulas evaluated on all of them at once."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models import Shuttle

Array = NDArray[Any]
Axes = tuple[int, ...]


@dataclass(frozen=True)
class Model:
    """All tables of a shape up to a total, with the cliques, as words in a perfect order, held fixed."""

    shape: tuple[int, ...]
    words: str
    total: int

    @property
    def cliques(self) -> list[Axes]:
        return [tuple(int(digit) - 1 for digit in word) for word in self.words.split()]

    @property
    def separators(self) -> list[Axes]:
        before = list(itertools.accumulate(self.cliques))
        return [meet(clique, earlier) for clique, earlier in zip(self.cliques[1:], before, strict=False)]

    @property
    def subsets(self) -> list[Axes]:
        axes = range(len(self.shape))
        return [part for size in axes for part in itertools.combinations(axes, size + 1)]


SQUARE, TWO_WAY = Model((2, 2), "1 2", 8), Model((3, 3), "1 2", 4)
DISJOINT = [SQUARE, TWO_WAY, Model((2,) * 4, "12 34", 4)]
OVERLAPPING = [
    Model((2, 2, 2), "12 23", 5),
    Model((2, 3, 2), "12 23", 4),
    Model((3, 2, 3), "12 23", 3),
    Model((2,) * 4, "123 234", 3),
]
CHAIN = Model((2,) * 4, "12 23 34", 4)
LONGER = [
    Model((2, 2, 2), "1 2 3", 6),
    CHAIN,
    Model((2,) * 4, "12 13 14", 4),
    Model((2,) * 5, "123 234 45", 2),
]
DECOMPOSABLE = DISJOINT + OVERLAPPING + LONGER
BINARY = [SQUARE, Model((2,) * 3, "12 13 23", 7), Model((2,) * 4, "123 124 134 234", 3)]


def meet(first: Sequence[int], second: Sequence[int]) -> Axes:
    return tuple(axis for axis in first if axis in second)


def margin(tables: Array, axes: Sequence[int]) -> Array:
    """Return a margin of each of a stack of tables, keeping all axes."""
    summed = tuple(axis for axis in range(1, tables.ndim) if axis - 1 not in axes)
    return np.asarray(tables.sum(axis=summed, keepdims=True))


@cache
def fibres(model: Model) -> tuple[Array, Array]:
    """Return all the model's tables, those with equal margins together, and where each such run starts."""
    size = math.prod(model.shape)
    draws = np.array(list(itertools.combinations_with_replacement(range(size + 1), model.total)))
    tables = np.eye(size + 1, size, dtype=np.int64)[draws].sum(axis=1).reshape(-1, *model.shape)
    keys = np.hstack([margin(tables, clique).reshape(len(tables), -1) for clique in model.cliques])
    fibre = np.unique(keys, axis=0, return_inverse=True)[1]
    order = np.argsort(fibre)
    return tables[order], np.flatnonzero(np.diff(fibre[order], prepend=-1))


def samples(model: Model) -> Array:
    """Return one table from each fibre."""
    tables, starts = fibres(model)
    return np.asarray(tables[starts])


def extremes(model: Model, values: Array) -> Array:
    """Return the least and greatest on each fibre of `values`, which has an entry for each table."""
    return np.array([extreme.reduceat(values, fibres(model)[1]) for extreme in (np.minimum, np.maximum)])


def truth(model: Model, axes: Sequence[int]) -> Array:
    return extremes(model, margin(fibres(model)[0], axes))


def frechet(model: Model, axes: Sequence[int]) -> Array:
    """Return (23.6) on each fibre; on all axes it is (23.5)."""
    tables = samples(model)
    cliques = np.broadcast_arrays(*(margin(tables, meet(clique, axes)) for clique in model.cliques))
    lower = sum(cliques) - sum(margin(tables, meet(separator, axes)) for separator in model.separators)
    return np.array([np.maximum(lower, 0), np.min(cliques, axis=0)])


def slice_sums(model: Model, axes: Sequence[int], *, as_printed: bool = False) -> Array:
    """Return (23.9) and (23.8) on each fibre."""
    tables, (shared,) = samples(model), model.separators
    first, second = (margin(tables, meet(clique, axes) + shared) for clique in model.cliques)
    subtracted = margin(tables, meet(shared, axes) if as_printed else shared)
    return np.array(
        [margin(np.maximum(first + second - subtracted, 0), axes), margin(np.minimum(first, second), axes)]
    )


def merged(model: Model, tables: Array) -> Array:
    """Return the values of all merged cells of each table, in the order of `Shuttle.cells`."""
    cells = Shuttle(tables[0], model.cliques).cells()
    members = np.zeros((math.prod(2**side - 1 for side in model.shape), *model.shape), np.int64)
    for row, cell in zip(members, cells, strict=True):
        row[np.ix_(*cell)] = 1
    return np.asarray(tables.reshape(len(tables), -1) @ members.reshape(len(members), -1).T)


@cache
def shuttled(model: Model) -> Array:
    """Return the shuttle's bounds on all merged cells, on each fibre."""
    return np.stack([Shuttle(table, model.cliques).run().intervals() for table in samples(model)], axis=1)


def merged_frechet(model: Model) -> Array:
    """Return the Fréchet bounds of all merged cells, on each fibre."""
    values = merged(model, samples(model)).reshape(-1, *(2**side - 1 for side in model.shape))

    def widened(axes: Axes) -> Array:  # the last set of levels is the whole axis
        place = (slice(None) if axis in axes else slice(-1, None) for axis in range(len(model.shape)))
        return np.broadcast_to(values[(..., *place)], values.shape).reshape(len(values), -1)

    cliques = [widened(clique) for clique in model.cliques]
    lower = sum(cliques) - sum(widened(separator) for separator in model.separators)
    return np.array([np.maximum(lower, 0), np.min(cliques, axis=0)])


def holds_within(outer: Array, inner: Array) -> bool:
    return bool((outer[0] <= inner[0]).all() and (inner[1] <= outer[1]).all())


def alternating_sum(tables: Array, cell: tuple[int, ...]) -> Array:
    """Return the sum in (23.2) and (23.3) for one cell of each of a stack of 2^k tables."""
    places = [axis for axis, level in enumerate(cell) if level]
    last: Any = np.moveaxis(tables, 0, -1)
    total = 0 * last[cell]
    for s, q in enumerate(reversed(places)):
        total = total + (-1) ** s * last[(0,) * q].sum(axis=0)[cell[q + 1 :]]
    return np.asarray(total)


def binary_bounds(model: Model) -> Array:
    """Return (23.2) and (23.3) on each fibre."""
    sums: tuple[list[Array], list[Array]] = ([], [])
    for cell in np.ndindex(model.shape):
        sums[sum(cell) % 2].append(alternating_sum(samples(model), cell))
    return np.array([np.max(sums[0], axis=0), np.min(sums[1], axis=0)])


def two_by_two_tables() -> Iterator[Array]:
    """Yield a table for each choice of margins with entries up to 5."""
    tables = np.indices((6,) * 4).reshape(4, -1).T.reshape(-1, 2, 2)
    yield from {(*table.sum(axis=0), *table.sum(axis=1)): table for table in tables}.values()
