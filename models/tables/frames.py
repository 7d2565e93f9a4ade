"""Conversion between tables and pandas objects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from algebra.errors import InputError
from algebra.runtime import require_memory
from models.tables.columns import Column, note
from models.tables.counts import whole_counts
from models.tables.layouts import COUNT_NAMES, check_options, normal_name, table_from_records, tabulate
from models.tables.table import Layout, Missing, Table


def table_from_pandas(
    data: Any, layout: Layout | None, count: str | None, variables: Sequence[str] | None, missing: Missing
) -> Table:
    """Tabulate a data frame or a series; see `Table.from_pandas`."""
    check_options(layout, count, missing)
    if not isinstance(data, pd.DataFrame | pd.Series):
        raise InputError(f"expected a pandas DataFrame or Series, not {type(data).__name__}")
    if data.empty:
        raise InputError("there are no rows to tabulate")
    if isinstance(data, pd.Series):
        counted = _has_labels(data.index) and pd.api.types.is_numeric_dtype(data)
        if layout == "cells" or (layout is None and (counted or data.name == "count")):
            table = _from_crosstab(data.to_frame(), None, missing, across=False)
            return table if variables is None else table.margin(variables)
        data = data.to_frame("A" if data.name is None else data.name)
    has_counts = count is not None or any(normal_name(str(name)) in COUNT_NAMES for name in data.columns)
    numeric = all(pd.api.types.is_numeric_dtype(dtype) for dtype in data.dtypes)
    if layout == "grid" and (numeric or _has_labels(data.index)):
        return _from_crosstab(data, variables, missing)
    if layout is None and not has_counts and numeric:
        if any(name is not None for name in data.columns.names) or data.columns.nlevels > 1:
            return _from_crosstab(data, variables, missing)
        if isinstance(data.columns, pd.RangeIndex) and not _has_labels(data.index):
            raise InputError(
                "a frame of numbers without labels may be a grid of counts, or one row for each respondent; "
                "pass layout='grid' or layout='respondents'"
            )
    if _has_labels(data.index) and layout != "respondents" and (has_counts or numeric):
        named = any(name is not None for name in data.index.names)
        if named or not has_counts or len(data.columns) == 1:
            default = "" if len(data.columns) > 1 else "A"
            names = [default if name is None else name for name in data.index.names]
            data = data.reset_index(names=names, allow_duplicates=True)
    elif layout is None and numeric and not has_counts and len(data) == len(set(data.iloc[:, 0])):
        layout = "respondents"  # a crosstab keeps its row labels in the index
    return table_from_records(data, layout, count, variables, missing, "row")


def table_to_pandas(table: Table, layout: Layout) -> Any:
    """Return the table as a data frame; see `Table.to_pandas`."""
    check_options(layout, None, "error")
    if not table.shape or (layout == "grid" and len(table.shape) < 2):
        raise InputError(f"a table of {len(table.shape)} variables has no layout {layout!r}")
    if layout == "grid":
        rows = pd.MultiIndex.from_product(table.levels[:-1], names=table.variables[:-1])
        return pd.DataFrame(
            table.counts.reshape(-1, table.shape[-1]).copy(),
            rows if rows.nlevels > 1 else rows.get_level_values(0),
            pd.Index(table.levels[-1], name=table.variables[-1]),
        )
    length = table.total if layout == "respondents" else table.size
    require_memory(9 * length * (len(table.shape) + 1), f"a data frame of {length:,} rows")
    if layout == "respondents":
        codes = np.repeat(*table.observed(), axis=0).T
    else:
        codes = np.indices(table.counts.shape).reshape(len(table.shape), -1)
    frame = pd.DataFrame(
        {
            name: pd.Categorical.from_codes(column, labels)
            for name, column, labels in zip(table.variables, codes, table.levels, strict=True)
        }
    )
    if layout != "respondents":
        name = "count"
        while name in table.variables:
            name += "_"
        frame[name] = table.counts.ravel().copy()
    return frame


def _has_labels(index: Any) -> bool:
    return index.nlevels > 1 or index.name is not None or not pd.api.types.is_integer_dtype(index)


def _from_crosstab(
    frame: Any, variables: Sequence[str] | None, missing: Missing, across: bool = True
) -> Table:
    frame = _without_margin(_without_margin(frame).T).T if across else frame
    height, width = frame.shape

    def place(entry: int) -> str:
        row, column = divmod(entry, width)
        return f"row {frame.index[row]!r}" + (f", column {frame.columns[column]!r}" if across else "")

    factors = [replace(f, codes=np.repeat(f.codes, width)) for f in _factors(frame.index, "row")]
    if across:
        factors += [replace(f, codes=np.tile(f.codes, height)) for f in _factors(frame.columns, "column")]
    else:
        factors = [factor.in_order(alphabetical=True) for factor in factors]
    values = frame.to_numpy()
    if values.dtype == object or (values.dtype.kind == "f" and (values >= 2**53).any()):
        values = frame.astype(object).where(frame.notna(), None).to_numpy()
    counts = whole_counts(values.ravel(), lambda index: place(index[0]))
    table = tabulate(factors, counts, missing, place)
    return table if variables is None else Table(table, variables)


def _factors(index: Any, default: str) -> list[Column]:
    names = [f"{default}{k + 1}" if index.nlevels > 1 else default for k in range(index.nlevels)]
    return [
        Column.of(names[k] if name is None else name, index.get_level_values(k))
        for k, name in enumerate(index.names)
    ]


def _without_margin(frame: Any) -> Any:
    """Leave out the row ("All", "", ...) that pandas adds to a crosstab with a many-level index."""
    last = frame.index[-1]
    if frame.index.nlevels == 1 or set(last[1:]) != {""} or not frame.iloc[:-1].sum().equals(frame.iloc[-1]):
        return frame
    note(f"{last[0]!r} is the sum of the others, and is not counted again")
    return frame.iloc[:-1]
