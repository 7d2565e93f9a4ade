"""What is published about a table, checked once: its margins, known cells and capacities.

Every array here keeps all the table's axes, with side 1 on those summed out, so that margins broadcast.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algebra.errors import InputError, LimitExceeded
from algebra.runtime import checkpoint, require_memory
from models.bounds.decomposition import Axes, maximal_margins
from models.tables import Table, as_table
from models.tables.counts import whole_count, whole_counts

Int64s = NDArray[np.int64]
Cell = tuple[int, ...]
Margins = Iterable[Any] | Mapping[Any, Any]
Known = Mapping[Any, Any] | Iterable[Any]

LOWER, UPPER = 0, 1  # the sides of an interval

MAX_CELLS = 2**26
MAX_TOTAL = 2**60  # the sum of four bounds fits int64


class NoTable(InputError):
    """No table of counts agrees with all that was given."""


@dataclass(frozen=True)
class FixedMargins:
    """The set of tables with given margins, and each cell between its floor and its ceiling.

    Attributes
    ----------
    labels : an empty table that names the variables and levels.
    shape : that of `labels`, with side 1 on any axis that has been summed out.
    margins : the maximal margins by their sorted axes, which leave out axes of side 1.
    limits : the floor and ceiling of each cell, or None if only the margins are given.
    table : a member of the set, if one is at hand.
    """

    labels: Table
    shape: tuple[int, ...]
    margins: dict[Axes, Int64s]
    total: int
    limits: tuple[Int64s, Int64s] | None = None
    table: Int64s | None = None

    @property
    def axes(self) -> Axes:
        """The axes with more than one level."""
        return long_axes(self.shape)

    def margin(self, axes: Iterable[int]) -> Int64s:
        """Return a margin that lies within a given one."""
        kept = set(axes)
        return summed_to(next(one for key, one in self.margins.items() if kept <= set(key)), kept)

    def collapsed(self, axes: Iterable[int]) -> FixedMargins:
        """Return what the margins say about the table of `axes` alone."""
        kept = set(axes)
        keys = maximal_margins(kept.intersection(key) for key in self.margins)
        return replace(
            self,
            shape=shape_on(self.shape, kept),
            margins={key: self.margin(key) for key in keys},
            limits=None,
            table=None if self.table is None else summed_to(self.table, kept),
        )

    def admits(self, counts: Int64s) -> bool:
        """Return whether `counts` is one of the tables."""
        floor, ceiling = self.limits or (0, self.total)
        return bool(((floor <= counts) & (counts <= ceiling)).all()) and all(
            np.array_equal(summed_to(counts, key), margin) for key, margin in self.margins.items()
        )

    def axes_of(self, variables: Any) -> Axes:
        """Return the axes of some variables, or of all for None."""
        return tuple(range(len(self.shape))) if variables is None else self.labels.axes(variables)

    def no_table(self, reason: str) -> NoTable:
        """Return the error for margins that agree where they overlap, yet fit no table."""
        extra = "" if self.limits is None else " with these known cells and capacities"
        return NoTable(f"no table has the margins {self.name()}{extra}: {reason}")

    def name(self, *margins: Axes) -> str:
        """Return margins as in "[A, B][B, C]"; by default all the given ones."""
        variables = self.labels.variables
        return "".join(f"[{', '.join(variables[a] for a in key)}]" for key in margins or self.margins)

    def name_cell(self, cell: Iterable[int], axes: Iterable[int]) -> str:
        """Return the entry of the margin `axes` that holds `cell`, as in "(A=1, C=2)"."""
        index, labels = list(cell), self.labels
        parts = [f"{labels.variables[a]}={labels.levels[a][index[a]]}" for a in axes]
        return f"({', '.join(parts)})" if parts else "the grand total"


def long_axes(shape: Sequence[int]) -> Axes:
    """Return the axes with more than one level."""
    return tuple(axis for axis, side in enumerate(shape) if side > 1)


def shape_on(shape: Sequence[int], axes: Iterable[int]) -> tuple[int, ...]:
    """Return `shape` with side 1 off `axes`."""
    kept = set(axes)
    return tuple(side if axis in kept else 1 for axis, side in enumerate(shape))


def summed_to(counts: Int64s, axes: Iterable[int]) -> Int64s:
    """Return the margin of `counts` on `axes`."""
    kept = set(axes)
    for axis in long_axes(counts.shape):  # one at a time, outermost first: numpy is slow on many short axes
        if axis not in kept:
            counts = counts.sum(axis=axis, keepdims=True)
    return counts


def cell_index(labels: Table, cell: Any) -> Cell:
    """Return the index of a cell given by positions from 0 or by the labels of its levels."""
    parts = [cell] if isinstance(cell, str) or not isinstance(cell, Iterable) else list(cell)
    if len(parts) != len(labels.shape):
        raise InputError(f"a cell has one level for each of {list(labels.variables)}, unlike {cell!r}")
    return tuple(level_index(labels, axis, part) for axis, part in enumerate(parts))


def level_index(labels: Table, axis: int, level: object) -> int:
    """Return the position of a level given by its position from 0 or, as text, by its label."""
    levels = labels.levels[axis]
    if isinstance(level, numbers.Integral) and 0 <= int(level) < len(levels):
        return int(level)
    if isinstance(level, str) and level in levels:
        return levels.index(level)
    raise InputError(
        f"{labels.variables[axis]!r} has no level {level!r}; "
        f"give a position from 0 to {len(levels) - 1}, or a label such as {levels[0]!r}"
    )


def read_margins(
    table: Any,
    margins: Margins | None,
    shape: Sequence[int] | None = None,
    capacities: Any = None,
    known: Known | None = None,
) -> FixedMargins:
    """Check the arguments that the public functions share. `cell_bounds` documents them."""
    if margins is None or isinstance(margins, str) or not isinstance(margins, Iterable):
        raise InputError(f"margins must be a list such as [(0, 1), (1, 2)], or a mapping, not {margins!r}")
    entries = list(margins.items() if isinstance(margins, Mapping) else margins)
    if table is None:
        labels, given = _published(entries, isinstance(margins, Mapping), shape)
        counts = None
    else:
        if isinstance(margins, Mapping) or any(isinstance(entry, Table) for entry in entries):
            raise InputError("give a table with the axes of its margins, or the margins' counts, not both")
        source = as_table(table)
        if shape is not None and _labels(shape).shape != source.shape:
            raise InputError(f"the table has shape {source.shape}, not {tuple(shape)}")
        labels, counts = _labels(source.shape, source.variables, source.levels), source.counts
        given = []
        for key in maximal_margins([(), *map(source.axes, entries)]):
            checkpoint()
            given.append((key, summed_to(counts, key)))
    by_axes = {long_axes(margin.shape): margin for _, margin in given}
    total = int(given[0][1].sum())
    if total > MAX_TOTAL:
        raise LimitExceeded("the total count is past the limit of 2^60 for tables with fixed margins")
    fixed = FixedMargins(labels, labels.shape, {key: by_axes[key] for key in maximal_margins(by_axes)}, total)
    if counts is None:
        _check_agreement(fixed, given)
    fixed = replace(fixed, limits=_limits(fixed, counts, capacities, known))
    if counts is not None and (fixed.limits is None or fixed.admits(counts)):
        fixed = replace(fixed, table=counts)
    return fixed


def _labels(shape: Any, variables: Any = None, levels: Any = None) -> Table:
    if not isinstance(shape, Iterable):
        raise InputError(f"shape must list the number of levels of each variable, not {shape!r}")
    labels = Table.from_cells(tuple(shape), [], None, variables, levels)
    if labels.size > MAX_CELLS:
        raise LimitExceeded(f"the table has {labels.size:,} cells, past the limit of 2^26 for fixed margins")
    if not labels.shape:
        raise InputError("a table with fixed margins needs at least one variable")
    require_memory(48 * labels.size, f"a table of {labels.size:,} cells")
    return labels


def _published(
    entries: list[Any], keyed: bool, shape: Sequence[int] | None
) -> tuple[Table, list[tuple[Axes, Int64s]]]:
    """Return the labels and the margins, from a list of tables or from pairs of axes and counts."""
    if not entries or not (keyed or all(isinstance(entry, Table) for entry in entries)):
        raise InputError("without a table, margins is a mapping {axes: counts} or a list of Table objects")
    pairs = [(_as_key(key), counts) for key, counts in entries] if keyed else []
    pairs += [] if keyed else [(entry.variables, entry) for entry in entries]
    names = list(dict.fromkeys(name for key, _ in pairs for name in key))
    named = any(isinstance(name, str) for name in names)
    if not all(
        isinstance(n, str) if named else isinstance(n, numbers.Integral) and int(n) >= 0 for n in names
    ):
        raise InputError(f"the margins' variables must be all names or all axes from 0, not {names}")
    labelled = [hasattr(counts, "axes") for _, counts in pairs]  # a Table or a pandas object
    pairs = [(key, _as_margin(key, counts)) for key, counts in pairs]

    sides: dict[Any, int] = {}
    levels: dict[Any, tuple[str, ...]] = {}
    for (key, margin), has_labels in zip(pairs, labelled, strict=True):
        if isinstance(margin, Table):
            for name, side, texts in zip(key, margin.shape, margin.levels, strict=True):
                if sides.setdefault(name, side) != side:
                    raise InputError(f"the variable {name!r} has {sides[name]} levels, but {side} in {key}")
                if has_labels and set(levels.setdefault(name, texts)) != set(texts):
                    raise InputError(f"{name!r} has the levels {levels[name]}, but {texts} in {key}")
    if shape is None:
        order = names if named else range(max(names, default=0) + 1)
        if (missing := next((name for name in order if name not in sides), None)) is not None:
            raise InputError(f"no margin shows how many levels the variable {missing!r} has; give shape=")
        shape = [sides[name] for name in order]
    labels = _labels(shape, names if named else None, levels)

    given = []
    for (key, margin), has_labels in zip(pairs, labelled, strict=True):
        axes = labels.axes(key)
        expected = tuple(labels.shape[axis] for axis in axes)
        if not isinstance(margin, Table):
            margin = Table(np.full(expected or 1, margin))
        elif margin.shape != expected:
            raise InputError(f"the margin {key} has shape {margin.shape}, but the table needs {expected}")
        counts = margin.counts
        for position, name in enumerate(key if has_labels else ()):  # the levels may be in any order
            place = {label: i for i, label in enumerate(margin.levels[position])}
            counts = counts.take([place[label] for label in levels[name]], axis=position)
        counts = counts.reshape(expected).transpose(np.argsort(axes))
        given.append((tuple(sorted(axes)), counts.reshape(shape_on(labels.shape, axes))))
    return labels, given


def _as_key(key: Any) -> tuple[Any, ...]:
    return (key,) if isinstance(key, str) or not isinstance(key, Iterable) else tuple(key)


def _as_margin(key: tuple[Any, ...], counts: Any) -> Table | int:
    """Return a margin as a table, or as the one count that all its entries share."""
    if isinstance(counts, numbers.Number) or getattr(counts, "ndim", 1) == 0:
        return whole_count(np.asarray(counts)[()], f"the margin {key}")
    try:
        margin = as_table(counts)
    except InputError as error:
        raise InputError(f"in the margin {key}: {error}") from None
    if len(margin.shape) != len(key):
        raise InputError(f"the margin {key} needs {len(key)} axes, but its counts have shape {margin.shape}")
    return margin.margin(key) if hasattr(counts, "axes") and set(key) == set(margin.variables) else margin


def _check_agreement(fixed: FixedMargins, given: list[tuple[Axes, Int64s]]) -> None:
    for (first, one), (second, other) in combinations(given, 2):
        checkpoint()
        shared = sorted(set(first) & set(second))
        left, right = summed_to(one, shared), summed_to(other, shared)
        if not np.array_equal(left, right):
            cell = tuple(np.argwhere(left != right)[0])
            raise InputError(
                f"the margins {fixed.name(first)} and {fixed.name(second)} clash: they give "
                f"{left[cell]} and {right[cell]} for {fixed.name_cell(cell, shared)}"
            )


def _limits(
    fixed: FixedMargins, counts: Int64s | None, capacities: Any, known: Known | None
) -> tuple[Int64s, Int64s] | None:
    if capacities is None and known is None:
        return None
    floor, ceiling = np.zeros(fixed.shape, np.int64), np.full(fixed.shape, fixed.total, np.int64)
    if capacities is not None:
        try:
            array = np.asarray(capacities)
        except ValueError:
            raise InputError("the rows of capacities must all have the same length") from None
        if array.shape not in ((), fixed.shape):
            raise InputError(f"capacities is one number or has shape {fixed.shape}, not {array.shape}")
        if array.dtype.kind == "f":
            array = np.where(array == math.inf, float(MAX_TOTAL), array)
        ceiling = np.minimum(ceiling, whole_counts(array, lambda cell: f"capacities{list(cell) or ''}"))
    if known is not None and not isinstance(known, Mapping):
        if counts is None or isinstance(known, str) or not isinstance(known, Iterable):
            raise InputError("known is a mapping {cell: count} or, beside a table, a list of its cells")
        known = {cell: counts[cell] for cell in (cell_index(fixed.labels, one) for one in known)}
    for key, value in (known or {}).items():
        cell, count = cell_index(fixed.labels, key), whole_count(value, f"the known cell {key}")
        floor[cell] = max(floor[cell], min(count, fixed.total + 1))  # a contradiction leaves floor > ceiling
        ceiling[cell] = min(ceiling[cell], count)
    return (floor, ceiling) if floor.any() or (ceiling < fixed.total).any() else None
