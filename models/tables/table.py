"""The contingency table. It stores its observed cells, and builds the full array when asked."""

from __future__ import annotations

import math
import numbers
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from algebra.errors import InputError, LimitExceeded
from algebra.runtime import require_memory
from models.tables import display
from models.tables.counts import Int64s, checked_total, whole_counts

MAX_CELLS = 2**50
MAX_ARRAY_CELLS = 2**28
MAX_VARIABLES = 60  # a numpy array has at most 64 axes
MAX_CELLS_SHOWN = 2**12  # larger tables show their observed cells only

Axes = int | str | Iterable[int | str]
Levels = Iterable[Iterable[object]] | Mapping[str, Iterable[object]]
Layout = Literal["cells", "respondents", "grid"]
Missing = Literal["error", "drop", "keep"]


class Table:
    """An immutable table of counts, with named variables and levels.

    Parameters
    ----------
    counts : nested lists or an array of non-negative whole numbers, one axis for each variable.
    variables : their names; A, B, C, ... by default.
    levels : the labels of each variable's levels, in order or by name; 1, 2, ... by default.
        Names and labels are kept as text.

    Examples
    --------
    >>> table = Table([[4, 2], [1, 3]], ["sex", "vote"], [["f", "m"], ["yes", "no"]])
    >>> table
    Table 2x2, total 10
    sex  vote=yes  vote=no
      f         4        2
      m         1        3
    >>> table.margin("vote").counts
    array([5, 5])
    """

    _levels: tuple[tuple[str, ...], ...]

    def __init__(
        self, counts: Any, variables: str | Iterable[object] | None = None, levels: Levels | None = None
    ) -> None:
        if isinstance(counts, Table) or _is_pandas(counts):
            source = as_table(counts)
            self._name(source.shape, source.variables if variables is None else variables, levels)
            self._levels = source.levels if levels is None else self._levels
            self._store(source._positions, source._frequencies)
            return
        array = _as_array(counts)
        self._name(array.shape, variables, levels)
        flat = whole_counts(array, self._describe_cell).ravel()
        positions = np.flatnonzero(flat)
        self._store(positions, flat[positions])

    @classmethod
    def from_cells(
        cls,
        shape: Sequence[int],
        cells: Any,
        counts: Any = None,
        variables: str | Iterable[object] | None = None,
        levels: Levels | None = None,
    ) -> Table:
        """Return the table with `counts` (1 each by default) in `cells`, rows of indices from 0.

        Repeated cells add up, and the full array is never built.

        Examples
        --------
        >>> Table.from_cells((2, 2), [(0, 1), (1, 1), (0, 1)]).counts.tolist()
        [[0, 2], [0, 1]]
        """
        table = cls.__new__(cls)
        table._name(tuple(shape), variables, levels)
        indices = whole_indices(cells, table.shape)
        array = np.ones(len(indices), dtype=np.int64) if counts is None else _as_array(counts)
        if array.shape != (len(indices),):
            raise InputError(f"there are {len(indices)} cells, but the counts have shape {array.shape}")
        amounts = whole_counts(array, lambda row: table._describe_cell(indices[row]))
        checked_total(amounts)
        flat = np.zeros(len(indices), dtype=np.int64)
        for axis, side in enumerate(table.shape):
            flat *= side
            flat += indices[:, axis]
        if table.size <= 4 * len(flat):
            positions, slots = np.arange(table.size), flat
        else:
            positions, slots = np.unique(flat, return_inverse=True)
        sums = np.zeros(len(positions), dtype=np.int64)
        np.add.at(sums, slots, amounts)
        table._store(positions[sums > 0], sums[sums > 0])
        return table

    @staticmethod
    def read_csv(
        path: Any,
        *,
        layout: Layout | None = None,
        count: str | None = None,
        variables: Sequence[str] | None = None,
        missing: Missing = "error",
        separator: str | None = None,
        header_line: int | None = None,
        thousands: str | None = None,
        encoding: str = "utf-8-sig",
    ) -> Table:
        """Read a table from a path or an open text file. The options are for ambiguous files.

        Parameters
        ----------
        layout : "cells" (a row for each cell, with its count), "respondents" or "grid" (two-way).
        count : the name of the column of counts.
        variables : the columns to tabulate; all by default. In a grid, the names of its two variables.
        missing : whether a row with an empty label is an "error", is left out ("drop"), or is counted
            under a level "missing" ("keep").
        separator, header_line, thousands, encoding : the field separator, the header's line counting from
            1, the mark that groups digits, and the text encoding.
        """
        from models.tables.layouts import table_from_records
        from models.tables.reading import read_records

        records = read_records(path, separator=separator, header_line=header_line, encoding=encoding)
        if thousands is None and records.attrs["separator"] == ",":
            thousands = ","
        return table_from_records(records, layout, count, variables, missing, "line", thousands)

    @staticmethod
    def from_pandas(
        data: Any,
        *,
        layout: Layout | None = None,
        count: str | None = None,
        variables: Sequence[str] | None = None,
        missing: Missing = "error",
    ) -> Table:
        """Tabulate a data frame, a crosstab or a series of counts. The options are those of `read_csv`."""
        from models.tables.frames import table_from_pandas

        return table_from_pandas(data, layout, count, variables, missing)

    def to_pandas(self, layout: Layout = "cells") -> Any:
        """Return a data frame in the given layout; `from_pandas` reads it back."""
        from models.tables.frames import table_to_pandas

        return table_to_pandas(self, layout)

    def to_csv(self, path: Any) -> None:
        """Write one row for each cell, with a last column of counts."""
        self.to_pandas().to_csv(path, index=False)

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of levels of each variable."""
        return self._shape

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables."""
        return self._variables

    @property
    def levels(self) -> tuple[tuple[str, ...], ...]:
        """The labels of the levels of each variable."""
        return self._levels

    @property
    def total(self) -> int:
        """The sum of all counts."""
        return self._total

    @property
    def size(self) -> int:
        """The number of cells."""
        return math.prod(self._shape)

    @cached_property
    def counts(self) -> Int64s:
        """All counts, as a read-only array."""
        if self.size > MAX_ARRAY_CELLS:
            raise LimitExceeded(f"the full array has {self.size:,} cells, past the limit of 2^28")
        require_memory(8 * self.size, f"a table of {self.size:,} cells")
        flat = np.zeros(self.size, dtype=np.int64)
        flat[self._positions] = self._frequencies
        flat.flags.writeable = False
        return flat.reshape(self._shape)

    def observed(self) -> tuple[Int64s, Int64s]:
        """Return the cells with a positive count, as rows of indices in C order, and those counts."""
        require_memory(8 * len(self._positions) * len(self._shape), "the list of observed cells")
        cells = np.empty((len(self._positions), len(self._shape)), dtype=np.int64)
        rest = self._positions
        for axis in reversed(range(len(self._shape))):
            rest, cells[:, axis] = np.divmod(rest, self._shape[axis])
        return cells, self._frequencies

    def axes(self, variables: Axes) -> tuple[int, ...]:
        """Return the axes of one or more distinct variables, given by name or by position from 0."""
        single = isinstance(variables, str) or not isinstance(variables, Iterable)
        keys: Any = [variables] if single else variables
        axes = tuple(self._axis(key) for key in keys)
        for axis in axes:
            if axes.count(axis) > 1:
                raise InputError(f"the variable {self._variables[axis]!r} is named twice")
        return axes

    def margin(self, axes: Axes) -> Table:
        """Return the table of the given variables, in the given order, summed over the others."""
        kept = list(self.axes(axes))
        cells, counts = self.observed()
        shape, variables = [self._shape[a] for a in kept], [self._variables[a] for a in kept]
        return Table.from_cells(shape, cells[:, kept], counts, variables, [self._levels[a] for a in kept])

    def merge_levels(
        self, variable: int | str, groups: Mapping[Any, Iterable[object]] | Iterable[Iterable[object]]
    ) -> Table:
        """Return the table with each group of levels, given by label, added into one level.

        A mapping names the new levels. A group stands where its earliest level stood.

        Examples
        --------
        >>> Table([5, 1, 2]).merge_levels("A", {"rare": [2, 3]})
        Table 2, total 8
        A=1  A=rare
          5       3
        """
        axis = self._axis(variable)
        old = self._levels[axis]
        named = groups.items() if isinstance(groups, Mapping) else [(None, group) for group in groups]
        merged: dict[int, tuple[int, str]] = {}
        for name, group in named:
            if isinstance(group, str) or not isinstance(group, Iterable):
                raise InputError(f"a group is a list of levels, such as {list(old[:2])}, not {group!r}")
            members = [self._level(axis, label) for label in group]
            label = "+".join(old[i] for i in members) if name is None else str(name)
            for member in members:
                if member in merged:
                    raise InputError(f"the level {old[member]!r} is in two groups")
                merged[member] = (min(members), label)
        targets = [merged.get(i, (i, label)) for i, label in enumerate(old)]
        place = {target: i for i, target in enumerate(sorted(set(targets)))}
        cells, counts = self.observed()
        cells[:, axis] = np.array([place[target] for target in targets])[cells[:, axis]]
        levels = [*self._levels[:axis], tuple(label for _, label in place), *self._levels[axis + 1 :]]
        return Table.from_cells([len(side) for side in levels], cells, counts, self._variables, levels)

    def count(self, where: Mapping[Any, object] | None = None, /, **labels: object) -> int:
        """Return the number of observations with the given labels, as in `table.count(sex="f")`."""
        cells, counts = self.observed()
        chosen = np.ones(len(counts), dtype=bool)
        for variable, label in {**(where or {}), **labels}.items():
            axis = self._axis(variable)
            chosen &= cells[:, axis] == self._level(axis, label)
        return int(counts[chosen].sum())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.counts, dtype=dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Table) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return Table.from_cells, (self._shape, *self.observed(), self._variables, self._levels)

    def __repr__(self) -> str:
        if self.size > MAX_CELLS_SHOWN:
            return f"{self._title()}\n{display.text_table(*self._first_observed())}"
        return f"{self._title()}\n{display.labelled_text(self.counts, self._variables, self._levels)}"

    def _repr_html_(self) -> str:
        if self.size > MAX_CELLS_SHOWN:
            return f"<p>{self._title()}</p>{display.html_table(*self._first_observed())}"
        return f"<p>{self._title()}</p>{display.labelled_html(self.counts, self._variables, self._levels)}"

    def _title(self) -> str:
        title = f"Table {'x'.join(map(str, self._shape)) or 'of no variables'}, total {self._total}"
        return title if self.size <= MAX_CELLS_SHOWN else f"{title} in {len(self._positions)} observed cells"

    def _first_observed(self) -> tuple[list[list[object]], list[str]]:
        rows: list[list[object]] = []
        for position, count in zip(self._positions[: display.MAX_ROWS + 1], self._frequencies, strict=False):
            cell = np.unravel_index(position, self._shape)
            rows.append([count, *(self._levels[axis][i] for axis, i in enumerate(cell))])
        return rows, ["count", *self._variables]

    def _key(self) -> tuple[object, ...]:
        return self._variables, self._levels, self._positions.tobytes(), self._frequencies.tobytes()

    def _name(self, shape: tuple[int, ...], variables: Any, levels: Levels | None) -> None:
        self._shape = checked_shape(shape)
        if variables is None:
            variables = [chr(65 + i) if len(shape) <= 26 else f"X{i + 1}" for i in range(len(shape))]
        names = variables.replace(",", " ").split() if isinstance(variables, str) else variables
        self._variables = _distinct_labels(names, len(shape), "variable names")
        given: list[Any] = [None] * len(shape)
        if isinstance(levels, Mapping):
            for variable, labels in levels.items():
                given[self._axis(variable)] = labels
        elif levels is not None:
            given = list(levels) if isinstance(levels, Iterable) else []
            if len(given) != len(shape):
                raise InputError(f"levels must hold a list of labels for each of the {len(shape)} variables")
        self._levels = tuple(
            _distinct_labels(range(1, side + 1) if labels is None else labels, side, f"levels of {name!r}")
            for name, side, labels in zip(self._variables, self._shape, given, strict=True)
        )

    def _store(self, positions: Int64s, frequencies: Int64s) -> None:
        self._total = checked_total(frequencies)
        self._positions, self._frequencies = positions, frequencies
        frequencies.flags.writeable = False

    def _axis(self, key: object) -> int:
        if isinstance(key, str) and key in self._variables:
            return self._variables.index(key)
        if isinstance(key, numbers.Integral) and 0 <= int(key) < len(self._shape):
            return int(key)
        raise InputError(
            f"the table has no variable {key!r}; use one of {list(self._variables)}, "
            f"or an axis from 0 to {len(self._shape) - 1}"
        )

    def _level(self, axis: int, label: object) -> int:
        if str(label) not in self._levels[axis]:
            known = list(self._levels[axis][: display.MAX_ROWS])
            raise InputError(f"{self._variables[axis]!r} has no level {label!r}; its levels are {known}")
        return self._levels[axis].index(str(label))

    def _describe_cell(self, cell: Iterable[int]) -> str:
        index = tuple(int(i) for i in cell)
        labels = ", ".join(f"{self._variables[a]}={self._levels[a][i]}" for a, i in enumerate(index))
        return f"the cell {index} ({labels})"


def as_table(data: Any) -> Table:
    """Return `data` as a `Table`: it may be one already, or counts, a pandas object or a CSV file's path."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return Table.read_csv(data)
    return Table.from_pandas(data) if _is_pandas(data) else Table(data)


def checked_shape(shape: Sequence[int]) -> tuple[int, ...]:
    """Return `shape` as Python integers, if a table may have it."""
    if not all(isinstance(side, numbers.Integral) and side >= 1 for side in shape):
        raise InputError(f"every variable needs at least one level, but the shape is {tuple(shape)}")
    if len(shape) > MAX_VARIABLES:
        raise LimitExceeded(f"a table has at most {MAX_VARIABLES} variables, not {len(shape)}")
    sides = tuple(int(side) for side in shape)
    if math.prod(sides) > MAX_CELLS:
        raise LimitExceeded(
            f"the table would have about 2^{math.log2(math.prod(sides)):.0f} cells, past the limit of 2^50; "
            "choose fewer variables"
        )
    require_memory(100 * sum(sides), "the labels of the levels")
    return sides


def whole_indices(cells: Any, shape: tuple[int, ...]) -> Int64s:
    """Return `cells` as an array with one row of indices for each cell of a table of this shape."""
    array = _as_array(cells)
    if len(array) == 0:
        return np.zeros((0, len(shape)), dtype=np.int64)
    if array.ndim != 2 or array.shape[1] != len(shape) or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"each cell must be a row of {len(shape)} integer indices")
    if (array.min(axis=0) < 0).any() or (array.max(axis=0) >= shape).any():
        outside = array[((array < 0) | (array >= shape)).any(axis=1)][0]
        raise InputError(
            f"the cell {tuple(outside.tolist())} is outside the shape {shape}; indices start at 0"
        )
    return np.asarray(array, dtype=np.int64)


def _is_pandas(data: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, pandas.DataFrame | pandas.Series)


def _as_array(counts: Any) -> Any:
    if isinstance(counts, np.ma.MaskedArray):
        return np.ma.filled(counts.astype(object), np.nan)
    try:
        array = np.asarray(counts)
    except ValueError:
        raise InputError("the rows of a table must all have the same length") from None
    if array.ndim == 0:
        hint = "; use Table.read_csv for a file" if isinstance(counts, str | os.PathLike) else ""
        raise InputError(f"counts must be nested lists or an array, not {type(counts).__name__}{hint}")
    if array.dtype.kind == "f" and not isinstance(counts, np.ndarray) and (array >= 2**53).any():
        return np.array(counts, dtype=object)  # numpy rounds large integers that stand beside floats
    return array


def _distinct_labels(labels: Any, expected: int, what: str) -> tuple[str, ...]:
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"the {what} must be a list, not {labels!r}")
    texts = tuple(map(str, labels))
    if len(texts) != expected:
        raise InputError(f"expected {expected} {what}, but got {len(texts)}")
    seen: set[str] = set()
    for text in texts:
        if text in seen:
            raise InputError(f"the {what} must differ, but {text!r} occurs twice")
        seen.add(text)
    return texts
