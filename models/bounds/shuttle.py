"""The generalized shuttle algorithm of Dobra and Fienberg.

A merged cell picks a non-empty set of levels of each variable. Two that differ in one variable only, where
their sets are disjoint, add up to a third; each such dependency bounds any of the three by the other two.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from algebra.errors import InputError, LimitExceeded
from algebra.runtime import checkpoint, progress, require_memory
from models.bounds.margins import (
    LOWER,
    UPPER,
    Cell,
    FixedMargins,
    Int64s,
    Known,
    Margins,
    NoTable,
    level_index,
    read_margins,
)
from models.bounds.merged_cells import SUBSETS, dependency_count, merging
from models.bounds.result import CellBounds
from models.tables.display import html_table, html_text, text_table

MergedCell = tuple[tuple[int, ...], ...]

USUAL_DEPENDENCIES = 2**25
MAX_DEPENDENCIES = 2**27
MAX_TRACED_DEPENDENCIES = 10**4


class Step(NamedTuple):
    """One change to the interval of a merged cell."""

    sweep: int
    dependency: str
    cell: str
    before: tuple[int, int]
    after: tuple[int, int]


class Trace(tuple[Step, ...]):
    """The changes that the shuttle made, in order."""

    def __repr__(self) -> str:
        return text_table(self._rows(), Step._fields)

    def _repr_html_(self) -> str:
        return html_table(self._rows(), Step._fields)

    def _rows(self) -> Iterator[list[object]]:
        return ([*step[:3], list(step.before), list(step.after)] for step in self)


class Shuttle:
    """The intervals of a table's merged cells, which `run`, `trace` and `apply` narrow in place.

    The arguments are `cell_bounds`'s, and `subset`, which says what is merged on each axis: "all" sets of
    levels; "complements", that is single levels, their complements, and first and last runs of levels; or
    "runs", single levels and first runs. The default is the first with at most 2^25 dependencies.

    A merged cell is written with one entry for each variable: a level, a list of levels, or `...` for all.

    Examples
    --------
    >>> shuttle = Shuttle([[4, 2], [1, 3]], [0, 1])
    >>> shuttle.cell_count, shuttle.dependency_count
    (9, 6)
    >>> shuttle.interval((0, 0)), shuttle.run().interval((0, 0)), shuttle.interval((0, ...))
    ((0, 10), (1, 5), (6, 6))
    """

    def __init__(
        self,
        table: Any = None,
        margins: Margins | None = None,
        *,
        shape: Sequence[int] | None = None,
        capacities: Any = None,
        known: Known | None = None,
        subset: str | None = None,
    ) -> None:
        given = isinstance(table, FixedMargins)
        fixed = table if given else read_margins(table, margins, shape, capacities, known)
        if subset is None:
            subset = _largest_subset(fixed.shape, USUAL_DEPENDENCIES) or "runs"
        if not isinstance(subset, str) or subset not in SUBSETS:
            raise InputError(f"subset must be one of {list(SUBSETS)}, not {subset!r}")
        count = dependency_count(fixed.shape, subset)
        if count > MAX_DEPENDENCIES:
            raise LimitExceeded(
                f"the shuttle on {SUBSETS[subset]} is past its limit of 2^27 dependencies, and 12 levels "
                "(4096 on a subset); shuttle_bounds chooses a subset that fits"
            )
        _check_limits(fixed)
        self._fixed, self._axes = fixed, [merging(side, subset) for side in fixed.shape]
        sides = [len(axis.sets) for axis in self._axes]
        self.subset, self.sweeps = subset, 0
        self.cell_count, self.dependency_count = math.prod(sides), int(count)
        require_memory(32 * self.cell_count, f"the shuttle on {self.cell_count:,} merged cells")
        self._bounds = np.zeros((2, *sides), np.int64)
        self._bounds[UPPER] = fixed.total
        if fixed.limits is not None:
            self._ordinary()[:] = fixed.limits
        for key, margin in fixed.margins.items():
            checkpoint()
            for axis in key:
                margin = self._axes[axis].extend(margin, axis)
            place = tuple(slice(None) if axis in key else slice(-1, None) for axis in range(len(sides)))
            lower, upper = self._bounds[LOWER][place], self._bounds[UPPER][place]
            np.maximum(lower, margin, out=lower)
            np.minimum(upper, margin, out=upper)
        if (crossed := self._bounds[LOWER] > self._bounds[UPPER]).any():
            raise self._clash(tuple(np.argwhere(crossed)[0]))

    def run(self, sweeps: int | None = None) -> Shuttle:
        """Sweep through all dependencies until nothing changes, or `sweeps` times. Returns the shuttle."""
        from models.bounds.shuttle_kernels import UNCHANGED, tighten

        sides = self._bounds.shape[1:]
        with progress("shuttle") as report:
            for _ in itertools.count() if sweeps is None else range(sweeps):
                self.sweeps += 1
                changed = False
                for axis, merged in enumerate(self._axes):
                    report(f"sweep {self.sweeps}")
                    view = self._bounds.reshape(2, math.prod(sides[:axis]), sides[axis], -1)
                    outcome = tighten(view, merged.triples)
                    if outcome >= 0:
                        raise self._clash(tuple(map(int, np.unravel_index(outcome, sides))))
                    changed |= outcome != UNCHANGED
                if not changed:
                    break
        return self

    def trace(self) -> Trace:
        """Do what `run` does, one dependency at a time, and return every change."""
        if self.dependency_count > MAX_TRACED_DEPENDENCIES:
            raise LimitExceeded(f"a trace takes at most 10,000 dependencies, not {self.dependency_count:,}")
        steps: list[Step] = []
        while True:
            self.sweeps += 1
            changes = [step for triple in self._triples() for step in self._apply(*triple)]
            if not changes:
                return Trace(steps)
            steps += changes

    def apply(self, first: Any, second: Any) -> Trace:
        """Use the one dependency in which two merged cells add up to a third, and return the changes."""
        one, other = self._index(first), self._index(second)
        differing = [axis for axis in range(len(one)) if one[axis] != other[axis]]
        if len(differing) == 1:
            (axis,) = differing
            merged = self._axes[axis]
            left, right = merged.sets[one[axis]], merged.sets[other[axis]]
            if not left & right and left | right in merged.position:
                return Trace(self._apply(one, _with(one, axis, merged.position[left | right]), other))
        raise InputError(f"{self._name(one)} and {self._name(other)} do not add up to a merged cell")

    def interval(self, cell: Any) -> tuple[int, int]:
        """Return the present bounds of a merged cell."""
        return self._interval(self._index(cell))

    def intervals(self) -> Int64s:
        """Return the present lower and upper bounds of all merged cells, as two rows in their order."""
        return self._bounds.reshape(2, -1).copy()

    def cells(self) -> Iterator[MergedCell]:
        """Yield the merged cells, each as the positions of its levels in each variable."""
        return itertools.product(*([axis.levels(i) for i in range(len(axis.sets))] for axis in self._axes))

    def dependencies(self) -> Iterator[tuple[MergedCell, ...]]:
        """Yield the dependencies as triples of merged cells, with the sum in the middle."""
        for triple in self._triples():
            yield tuple(tuple(a.levels(i) for a, i in zip(self._axes, cell, strict=True)) for cell in triple)

    def bounds(self) -> CellBounds:
        """Return the present bounds of the ordinary cells."""
        lower, upper = self._ordinary().copy()
        return CellBounds(self._fixed, lower, upper, f"the shuttle on {SUBSETS[self.subset]}")

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.bounds()!r}"

    def _repr_html_(self) -> str:
        return f"<p>{html_text(self._title())}</p>{self.bounds()._repr_html_()}"

    def _title(self) -> str:
        sizes = f"{self.cell_count:,} merged cells and {self.dependency_count:,} dependencies"
        return f"Shuttle with {sizes}, after {self.sweeps} sweeps"

    def _interval(self, cell: Cell) -> tuple[int, int]:
        return int(self._bounds[LOWER][cell]), int(self._bounds[UPPER][cell])

    def _ordinary(self) -> Int64s:
        return self._bounds[tuple(slice(side) for side in (2, *self._fixed.shape))]

    def _triples(self) -> Iterator[tuple[Cell, ...]]:
        sides = self._bounds.shape[1:]
        for axis in reversed(range(len(sides))):
            for cell in np.ndindex(*_with(sides, axis, 1)):
                for triple in self._axes[axis].triples.tolist():
                    yield tuple(_with(cell, axis, index) for index in triple)

    def _apply(self, *cells: Cell) -> list[Step]:
        from models.bounds.shuttle_kernels import tighten

        checkpoint()
        place: Any = (slice(None), *zip(*cells, strict=True))
        before = self._bounds[place]
        after = before.copy(order="C")
        outcome = tighten(after.reshape(2, 1, 3, 1), np.array([[0, 1, 2]], np.int64))
        self._bounds[place] = after
        if outcome >= 0:
            raise self._clash(cells[outcome])
        part, whole, other = names = [self._name(cell) for cell in cells]
        return [
            Step(self.sweeps, f"{part} + {other} = {whole}", name, tuple(old), tuple(new))
            for name, old, new in zip(names, before.T.tolist(), after.T.tolist(), strict=True)
            if old != new
        ]

    def _index(self, cell: Any) -> Cell:
        labels = self._fixed.labels
        parts = list(cell) if isinstance(cell, Iterable) and not isinstance(cell, str) else [cell]
        if len(parts) != len(self._axes):
            raise InputError(
                f"a merged cell has an entry for each of {list(labels.variables)}, unlike {cell!r}"
            )
        index = []
        for axis, (part, merged) in enumerate(zip(parts, self._axes, strict=True)):
            levels = part if isinstance(part, Iterable) and not isinstance(part, str) else [part]
            mask = (
                merged.sets[-1] if part is ... else sum({1 << level_index(labels, axis, i) for i in levels})
            )
            if mask not in merged.position:
                raise InputError(f"the shuttle on {SUBSETS[self.subset]} does not merge the levels {part!r}")
            index.append(merged.position[mask])
        return tuple(index)

    def _name(self, cell: Cell) -> str:
        parts = []
        for index, merged, labels in zip(cell, self._axes, self._fixed.labels.levels, strict=True):
            chosen = [labels[level] for level in merged.levels(index)]
            whole = index == len(merged.sets) - 1
            parts.append("+" if whole else chosen[0] if len(chosen) == 1 else f"{{{','.join(chosen)}}}")
        return f"n({','.join(parts)})"

    def _clash(self, cell: Cell) -> NoTable:
        lower, upper = self._interval(cell)
        return self._fixed.no_table(
            f"the sum {self._name(cell)} must be at least {lower} and at most {upper}"
        )


def shuttle_bounds(
    table: Any = None,
    margins: Margins | None = None,
    *,
    shape: Sequence[int] | None = None,
    capacities: Any = None,
    known: Known | None = None,
    subset: str | None = None,
) -> CellBounds:
    """Return the shuttle's bounds, which hold but need not be sharp. Their `method` names the subset used.

    The arguments are `Shuttle`'s. Where even "runs" has too many dependencies, the shuttle works between
    the ordinary cells and the entries of the given margins.

    Examples
    --------
    >>> shuttle_bounds([[4, 2], [1, 3]], [0, 1]).lower.tolist()
    [[1, 1], [0, 0]]
    """
    fixed = read_margins(table, margins, shape, capacities, known)
    if subset is not None:
        return Shuttle(fixed, subset=subset).run().bounds()
    lower, upper, used = shuttle_box(fixed, USUAL_DEPENDENCIES)
    return CellBounds(fixed, lower, upper, f"the shuttle on {used}")


def shuttle_box(
    fixed: FixedMargins, dependencies: int, sweeps: int | None = None
) -> tuple[Int64s, Int64s, str]:
    """Return the bounds from the largest subset with at most so many `dependencies`, and its description."""
    subset = _largest_subset(fixed.shape, dependencies)
    if subset is not None:
        lower, upper = Shuttle(fixed, subset=subset).run(sweeps)._ordinary().copy()
        return lower, upper, SUBSETS[subset]

    from models.bounds.equations import Equations
    from models.bounds.search import clashing_row, propagate

    _check_limits(fixed)
    equations = Equations.of(fixed)
    box = propagate(equations, equations.lower, equations.upper)
    if box is None:
        raise fixed.no_table(_describe_row(fixed, equations.lower > equations.upper, clashing_row(equations)))
    return box[0].reshape(fixed.shape), box[1].reshape(fixed.shape), "ordinary cells and the given margins"


def _describe_row(fixed: FixedMargins, crossed: Any, row: int) -> str:
    if crossed.any():
        cell = np.unravel_index(crossed.argmax(), fixed.shape)
        return f"the cell {fixed.name_cell(cell, fixed.axes)} is larger than a margin that holds it"
    entries = (
        (key, margin, cell) for key, margin in fixed.margins.items() for cell in np.ndindex(margin.shape)
    )
    key, margin, entry = next(itertools.islice(entries, row, None))
    return f"the cells of {fixed.name_cell(entry, key)} cannot add up to {margin[entry]}"


def _check_limits(fixed: FixedMargins) -> None:
    if fixed.limits is not None and (crossed := fixed.limits[LOWER] > fixed.limits[UPPER]).any():
        cell = tuple(np.argwhere(crossed)[0])
        raise fixed.no_table(
            f"the cell {fixed.name_cell(cell, fixed.axes)} holds at most {fixed.limits[UPPER][cell]}"
        )


def _largest_subset(shape: Sequence[int], dependencies: int) -> str | None:
    return next((subset for subset in SUBSETS if dependency_count(shape, subset) <= dependencies), None)


def _with(cell: Cell, axis: int, index: int) -> Cell:
    return (*cell[:axis], index, *cell[axis + 1 :])
