"""From the rows of a data frame or a CSV file to the runs of a design."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from algebra import InputError
from models.designs.factorial import factor_names, listed_names
from models.designs.labels import Coded, Levels, declared_levels, require_runs, unknown_label
from models.designs.transform import Integers
from models.tables.columns import Column, note
from models.tables.counts import read_number
from models.tables.layouts import COUNT_NAMES, ROW_NAMES, normal_name

RUN_NAMES = ROW_NAMES | {"run", "runs", "run no", "run number", "run order", "runorder", "stdorder", "trial"}
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
SIGNS = {"-": "-1", "−": "-1", "–": "-1", "+": "1"}

Place = Callable[[int], str]
Declared = Sequence[Any] | None


def coded_records(
    records: Any, levels: Levels | None, factors: Sequence[str] | None, count: str | None, unit: str
) -> Coded:
    """Code a data frame whose index numbers the rows; `unit` is "line" for a file, and else "row"."""
    if not isinstance(records, pd.DataFrame):
        raise InputError(f"expected a pandas DataFrame, not {type(records).__name__}")
    require_runs(*records.shape)
    columns = [Column.of(name, values, unit != "line") for name, values in records.items()]

    def place(row: int) -> str:
        return f"{unit} {records.index[row]}"

    if unit == "line" and all(_key(c.name) in map(_key, c.labels) for c in columns):
        raise InputError(
            "every name in the header is also a level of its column; "
            "the file needs one header line that names the factors, above the runs"
        )
    chosen = None if factors is None else listed_names(factors)
    counters = [c for c in columns if normal_name(c.name) in COUNT_NAMES and c.name not in (chosen or ())]
    counter = _find(columns, count) if count is not None else next(iter(counters), None)
    if chosen is None:
        columns = _without_run_numbers([column for column in columns if column is not counter])
    else:
        columns = [_find(columns, name) for name in chosen]
    require_runs(len(records), len(columns))
    declared = declared_levels(levels, [column.name for column in columns])
    for column, given in zip(columns, declared, strict=True):
        if given is None and records.attrs.get("separator", ",") != ",":
            _require_plain_order(column)
    runs, names, labels = _coded(columns, declared, place)
    for name, found, given in zip(names, labels, declared, strict=True):
        if len(found) == 1 < len(runs) and given is None and chosen is None:
            note(f"the column {name!r} is read as a factor with one level; factors= can leave it out")
    if counter is not None:
        times = counter.counts(place, None)
        require_runs(sum(times.tolist()), len(columns))
        runs = np.repeat(runs, times, axis=0)
    return runs, names, labels


def coded_array(array: Any, names: Sequence[str], declared: Sequence[Declared]) -> Coded:
    """Code a matrix of labels of any kind."""
    columns = [Column.of(name, pd.Series(values)) for name, values in zip(names, array.T, strict=True)]
    return _coded(columns, declared, lambda row: f"row {row}")


def _find(columns: Sequence[Column], name: object) -> Column:
    found = [column for column in columns if column.name == str(name)]
    if len(found) != 1:
        names = ", ".join(repr(column.name) for column in columns)
        raise InputError(f"{len(found) or 'no'} columns are called {name!r}; the columns are {names}")
    return found[0]


def _without_run_numbers(columns: list[Column]) -> list[Column]:
    """Leave out the columns that number the runs, and refuse others that look like no factor."""
    kept = [c for c in columns if not (c.is_distinct and normal_name(c.name) in RUN_NAMES)]
    for column in columns:
        if column.name and not any(column is other for other in kept):
            note(f"the column {column.name!r} numbers the runs, and is not a factor of the design")
    distinct = [column for column in kept if len(set(map(_key, column.labels))) == len(column.codes) > 2]
    if 0 < len(distinct) < len(kept):
        raise InputError(
            f"the column {distinct[0].name!r} differs in every row, as run numbers and responses do; "
            "name the columns that are factors with factors="
        )
    return kept


def _require_plain_order(column: Column) -> None:
    """Refuse levels whose order depends on whether 1.200 or 1,200 is over a thousand."""
    readings = [np.array([read_number(label, mark) or 0 for label in column.labels]) for mark in ",."]
    ranks = [np.unique(reading, return_inverse=True)[1].tolist() for reading in readings]
    if ranks[0] != ranks[1]:
        label = next(label for label, a, b in zip(column.labels, *readings, strict=True) if a != b)
        raise InputError(
            f"{label!r} in {column.name} may be a decimal or have its thousands marked, and the order of the "
            "levels depends on which; list them in order, as they are written, in levels="
        )


def _coded(columns: Sequence[Column], declared: Sequence[Declared], place: Place) -> Coded:
    names = factor_names([column.name for column in columns], len(columns))
    coded = [_coded_column(column, given, place) for column, given in zip(columns, declared, strict=True)]
    return np.array([codes for codes, _ in coded]).T, names, tuple(labels for _, labels in coded)


def _key(label: str) -> Decimal | str:
    """Return what makes two labels one level: 1, +1 and 1.0 are the same number."""
    number = read_number(label)
    return label if number is None else number


def _coded_column(column: Column, given: Declared, place: Place) -> tuple[Integers, tuple[str, ...]]:
    def where(label: str) -> str:
        return place(int(np.argmax(column.codes == column.labels.index(label))))

    for label in column.labels:
        if not label or (given is None and not column.declared and label.casefold() in MISSING):
            raise InputError(
                f"{where(label)} has no level of {column.name}" + f" but {label!r}" * bool(label)
            )
    if given is not None:
        listed = Column.of(column.name, pd.Series(list(given), dtype=object))
        labels = [listed.label(row) for row in range(len(given))]
    else:
        labels = column.labels if column.declared else _sorted_labels(column, where)
    position = {_key(label): level for level, label in enumerate(labels)}
    if len(position) < len(labels):
        raise InputError(f"the levels of {column.name} must differ, but they are {', '.join(labels)}")
    for label in column.labels:
        if _key(label) not in position and (column.codes == column.labels.index(label)).any():
            raise unknown_label(where(label), label, column.name, labels if given is None else given)
    return np.array([position.get(_key(label), 0) for label in column.labels])[column.codes], tuple(labels)


def _sorted_labels(column: Column, where: Callable[[str], str]) -> list[str]:
    """Return one label for each level: numbers and signs ascending, and words alphabetically."""
    labels = list({_key(label): label for label in reversed(column.labels)}.values())
    signed = set(labels) <= {*SIGNS, "0"}
    keys: dict[str, Any] = {label: _key(SIGNS.get(label, label) if signed else label) for label in labels}
    words = [label for label in column.labels if isinstance(keys.get(label), str)]
    if 0 < len(words) < len(labels):
        raise InputError(
            f"{column.name} has both numbers and words, such as {words[0]!r} in {where(words[0])}; "
            "if all are levels, list them in levels="
        )
    seen: dict[Any, str] = {}
    for label in labels:
        if (twin := seen.setdefault(label.casefold() if words else keys[label], label)) != label:
            raise InputError(
                f"{column.name} has both {twin!r} ({where(twin)}) and {label!r} ({where(label)}); "
                "spell them alike, or if they are two levels, list them in levels="
            )
    return [seen[key] for key in sorted(seen)]
