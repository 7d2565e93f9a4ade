"""From records to a table: telling the three layouts apart, and counting each."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from algebra.errors import InputError
from algebra.runtime import require_memory
from models.tables.columns import Column, distinct_rows, note
from models.tables.counts import Int64s
from models.tables.reading import clean_label
from models.tables.table import Layout, Missing, Table, checked_shape

COUNT_NAMES = {"count", "counts", "freq", "freqs", "frequency", "frequencies"}
LIKELY_COUNT_WORDS = COUNT_NAMES | {"n", "number", "num", "cases", "total", "weight", "wt", "observed"}
ROW_NAMES = {"", "unnamed 0", "id", "index", "row", "rownames", "case", "respondent", "subject", "obs"}
TOTAL_NAMES = {"total", "totals", "grand total", "sum", "all"}
LONGEST_NUMBERED_GRID = 30  # more rows that are labelled 1, 2, 3, ... are taken for respondents

Place = Callable[[int], str]


def table_from_records(
    records: Any,
    layout: Layout | None,
    count: str | None,
    variables: Sequence[str] | None,
    missing: Missing,
    unit: str,
    thousands: str | None = ",",
) -> Table:
    """Tabulate a data frame whose index numbers the rows; `unit` is "line" for a file, else "row"."""
    check_options(layout, count, missing)
    if thousands not in (None, ",", "."):
        raise InputError(f"thousands must be ',' or '.', not {thousands!r}")
    if records.empty:
        raise InputError("there are no rows to tabulate")
    columns = [Column.of(name, values, unit != "line") for name, values in records.items()]
    chosen = [variables] if isinstance(variables, str) else variables

    for column in list(columns) if chosen is None else []:
        wanted = normal_name(column.name) in COUNT_NAMES or column.name == count
        if column.labels == [""] and not wanted and len(columns) > 1:
            note(f"the column {column.name!r} is empty, and is left out")
            columns = [other for other in columns if other is not column]

    def place(row: int) -> str:
        return f"{unit} {records.index[row]}"

    counter = None if count is None else _find(columns, count)
    if counter is None and layout in (None, "cells"):
        counter = _named_counts(columns, layout, chosen or ())
    if counter is None and layout in (None, "grid") and chosen is None:
        columns = _row_labels_first(columns, layout)
    if counter is None and (layout == "grid" or (layout is None and _is_grid(columns, chosen))):
        return _from_grid(columns, chosen, place, thousands)
    if chosen is None:
        columns = _without_row_numbers(columns, counter)
    if counter is None and layout != "respondents":
        counter = _unnamed_counts([c for c in columns if c.name], layout, chosen or ())
    factors = (
        [c for c in columns if c is not counter] if chosen is None else [_find(columns, v) for v in chosen]
    )
    if not factors or any(factor is counter for factor in factors):
        raise InputError("a table needs at least one variable besides its column of counts")
    counts = None if counter is None else counter.counts(place, thousands)
    if counts is not None and _is_grand_total(factors, counts, place):
        factors, counts = [factor.select(slice(-1)) for factor in factors], counts[:-1]
    if counts is None and _is_marked_total(factors[0]) and "total" in normal_name(factors[0].label(-1)):
        note(f"{place(len(records) - 1)} holds totals, and is not counted as a respondent")
        factors = [factor.select(slice(-1)) for factor in factors]
    return tabulate([factor.in_order(counts is None) for factor in factors], counts, missing, place)


def check_options(layout: object, count: object, missing: object) -> None:
    """Raise unless the reading options are known and consistent."""
    if layout not in (None, "cells", "respondents", "grid"):
        raise InputError(f"layout must be 'cells', 'respondents' or 'grid', not {layout!r}")
    if missing not in ("error", "drop", "keep"):
        raise InputError(f"missing must be 'error', 'drop' or 'keep', not {missing!r}")
    if count is not None and layout not in (None, "cells"):
        raise InputError(f"the layout {layout!r} has no column of counts, so count={count!r} cannot apply")


def tabulate(factors: list[Column], counts: Int64s | None, missing: Missing, place: Place) -> Table:
    """Add up the counts (1 each if None) in the cells that the factors name."""
    complete = np.ones(len(factors[0].codes), dtype=bool)
    for factor in factors:
        if "" in factor.labels and missing != "keep":
            empty = factor.codes == factor.labels.index("")
            if missing == "error" and empty.any():
                raise InputError(
                    f"{place(int(empty.argmax()))} has no value for {factor.name!r} ({empty.sum()} in all); "
                    "fill it in, or pass missing='drop' or missing='keep'"
                )
            complete &= ~empty
    if not complete.any():
        raise InputError("every row has a missing value")
    if not complete.all():
        factors = [factor.select(complete) for factor in factors]
        counts = None if counts is None else counts[complete]
    for axis in range(len(factors) if counts is not None else 0):
        assert counts is not None
        factors, counts = _without_subtotals(factors, counts, axis)
    for factor in factors:
        factor.warn_of_near_twins()
    return _table(factors, counts)


def normal_name(name: str) -> str:
    """Return the words of a name, in lower case."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def _table(factors: list[Column], counts: Int64s | None) -> Table:
    shape = checked_shape([len(factor.labels) for factor in factors])
    require_memory(8 * len(factors[0].codes) * (len(factors) + 5), "tabulating the rows")
    cells = np.array([factor.codes for factor in factors]).T
    levels = [[label or "missing" for label in factor.labels] for factor in factors]
    return Table.from_cells(shape, cells, counts, [factor.name for factor in factors], levels)


def _find(columns: list[Column], name: object) -> Column:
    wanted = clean_label(str(name))
    found = [c for c in columns if c.name == wanted] or [
        c for c in columns if c.name.lower() == wanted.lower()
    ]
    if len(found) != 1:
        raise InputError(f"there is no single column {name!r}; the columns are {[c.name for c in columns]}")
    return found[0]


def _named_counts(columns: list[Column], layout: Layout | None, chosen: Sequence[str]) -> Column | None:
    """Return the column whose name says that it holds the counts."""
    free = [column for column in columns if column.name not in chosen]
    named = [column for column in free if normal_name(column.name) in COUNT_NAMES]
    if not named:
        named = [c for c in free if LIKELY_COUNT_WORDS & set(normal_name(c.name).split()) and c.is_numeric]
        if named and layout is None:
            others = [column for column in columns if all(column is not c for c in named)]
            if len(others) > 2 and others[0].is_distinct and all(c.is_numeric for c in others[1:]):
                return None  # a grid, with a column of totals or one called N
            if not others or distinct_rows(others) < len(columns[0].codes):
                if named[0].looks_coded and normal_name(named[0].name) not in LIKELY_COUNT_WORDS:
                    return None
                raise _count_or_variable(named[0], "its name suggests counts, but the other columns repeat")
    if len(named) > 1:
        raise InputError(
            f"both {named[0].name!r} and {named[1].name!r} may hold the counts; "
            "choose with count=, and list the variables with variables="
        )
    return named[0] if named else None


def _unnamed_counts(columns: list[Column], layout: Layout | None, chosen: Sequence[str]) -> Column | None:
    """Return the column of numbers beside which the others list every cell once."""
    rows = len(columns[0].codes) if columns else 0
    for column in reversed(columns if len(columns) > 1 else []):
        if column.name in chosen or not column.is_numeric or (column.looks_coded and layout is None):
            continue
        others = [other for other in columns if other is not column]
        cells = math.prod(len(other.labels) for other in others)
        if layout == "cells" and column is columns[-1]:
            return column
        if cells >= rows and distinct_rows(others) == rows:
            if cells == rows and column is columns[-1] and not chosen:
                note(f"{column.name!r} is read as the counts, since the other columns list every cell once")
                return column
            if not any(other.is_distinct for other in others):
                raise _count_or_variable(column, "it holds numbers, and no other row has the same labels")
    if layout is None and not chosen and rows <= LONGEST_NUMBERED_GRID:
        for column in columns:
            values = [number for number in column.numbers if number is not None]
            if 2 * len(values) >= rows and max(values) > 10 and len(columns) > 1:
                raise _count_or_variable(column, "it holds many different numbers")
    if layout == "cells":
        raise InputError(
            f"name the column of counts with count=; the columns are {[c.name for c in columns]}"
        )
    return None


def _count_or_variable(column: Column, reason: str) -> InputError:
    return InputError(
        f"the column {column.name!r} may hold counts or be a variable: {reason}; "
        f"pass count={column.name!r} or layout='respondents'"
    )


def _row_labels_first(columns: list[Column], layout: Layout | None) -> list[Column]:
    """Move the row labels of a grid to the front; a grid has one column of words, all different."""
    words = [column for column in columns if not column.is_numeric]
    numbers = [column for column in columns if column.is_numeric]
    if len(numbers) < 2 or not words or (layout is None and all(c.looks_coded for c in numbers)):
        return columns
    if len(words) == 1:
        return words + numbers if words[0].is_distinct else columns
    if (
        layout is None
        and len(columns[0].codes) <= LONGEST_NUMBERED_GRID
        and distinct_rows(words) == len(columns[0].codes)
    ):
        raise InputError(
            f"this looks like a grid of counts, but both {words[0].name!r} and {words[1].name!r} hold words; "
            "keep one column of row labels, name the counts with count=, or pass layout='respondents'"
        )
    return columns


def _is_grid(columns: list[Column], chosen: Sequence[str] | None) -> bool:
    first, *rest = columns
    if chosen is not None and any(column.name in chosen for column in rest):
        return False
    if "\\" in first.name and len(rest) > 1:
        return True
    if len(rest) < 2 or not all(column.is_numeric for column in rest):
        return False
    if not first.is_distinct:
        return not first.name
    corner = normal_name(first.name)
    if corner and corner != "unnamed 0" and (corner in ROW_NAMES or corner.endswith(" id")):
        return False
    coded = all(column.looks_coded for column in rest)
    if coded and len(first.codes) > LONGEST_NUMBERED_GRID and first.numbers_the_rows:
        return False
    if corner and first.is_numeric and not coded and first.in_order(False).labels != first.labels:
        raise InputError(
            f"the first column, {first.name!r}, may hold counts or the row labels of a grid; "
            "add a column of row labels, or pass layout='grid' or layout='respondents'"
        )
    numbered_columns = all(column.name.isdecimal() for column in rest)
    if coded and not numbered_columns and (first.is_numeric or len(first.codes) > LONGEST_NUMBERED_GRID):
        raise InputError(
            "this may be a grid of small counts, or one row for each respondent with coded answers; "
            "pass layout='grid' or layout='respondents'"
        )
    return True


def _without_row_numbers(columns: list[Column], counter: Column | None) -> list[Column]:
    first, *rest = columns
    name = normal_name(first.name)
    variables_remain = any(column is not counter for column in rest)
    if first is not counter and variables_remain and first.is_distinct:
        if name in ("", "unnamed 0"):
            return rest
        if (
            name in ROW_NAMES
            or name.endswith(" id")
            or (len(first.codes) > LONGEST_NUMBERED_GRID and not counter)
        ):
            note(f"the column {first.name!r} identifies the rows, and is not a variable of the table")
            return rest
    if not first.name:
        raise InputError("the first column has no name in the header; give it one")
    return columns


def _from_grid(
    columns: list[Column], variables: Sequence[str] | None, place: Place, thousands: str | None
) -> Table:
    first, *rest = columns
    if not rest:
        raise InputError("a grid needs a column of row labels, and columns of counts beside it")
    if not first.is_distinct or "" in first.labels:
        labels = [first.label(row) for row in range(len(first.codes))]
        row = next(i for i, label in enumerate(labels) if not label or label in labels[:i])
        raise InputError(f"each row of a grid needs a label of its own, but {place(row)} has {labels[row]!r}")
    if variables is None:
        corner = [part.strip() for part in re.split(r"\\| / ", first.name)]
        variables = corner if len(corner) == 2 and all(corner) else [first.name or "row", "column"]
    if len(variables) != 2:
        raise InputError(f"a grid has two variables, but variables= names {len(variables)}")

    def counts_of(column: Column) -> Int64s:
        return column.counts(lambda row: f"{place(row)}, column {column.name!r}", thousands)

    counts = np.array([counts_of(column) for column in rest]).T.ravel()
    down = Column(variables[0], np.repeat(first.codes, len(rest)), first.labels)
    across = Column(variables[1], np.tile(np.arange(len(rest)), len(first.codes)), [c.name for c in rest])
    return tabulate([down, across], counts, "error", lambda entry: place(entry // len(rest)))


def _is_marked_total(factor: Column) -> bool:
    """Return whether the last row, and no other, has a label such as Total."""
    marked = len(factor.codes) > 2 and normal_name(factor.label(-1)) in TOTAL_NAMES
    return marked and int(np.count_nonzero(factor.codes == factor.codes[-1])) == 1


def _is_grand_total(factors: list[Column], counts: Int64s, place: Place) -> bool:
    """Return whether the last row is the sum of the others, and is labelled so."""
    labelled = [factor for factor in factors if _is_marked_total(factor)]
    if not labelled:
        return False
    above = sum(counts[:-1].tolist())
    if counts[-1] == above:
        note(f"{place(len(counts) - 1)} is the total of the rows above, and is not counted again")
    elif any("total" in normal_name(f.label(-1)) for f in labelled):
        raise InputError(
            f"{place(len(counts) - 1)} gives a total of {counts[-1]}, but the rows add up to {above}"
        )
    return bool(counts[-1] == above)


def _without_subtotals(factors: list[Column], counts: Int64s, axis: int) -> tuple[list[Column], Int64s]:
    """Leave out a level such as Total or All, if it is the sum of the variable's other levels."""
    factor = factors[axis]
    for code, label in enumerate(factor.labels):
        if len(factor.labels) < 3 or normal_name(label) not in TOTAL_NAMES:
            continue
        totals = factor.codes == code
        others = [a for a in range(len(factors)) if a != axis]
        if _table(factors, counts * totals).margin(others) == _table(factors, counts * ~totals).margin(
            others
        ):
            note(f"{label!r} is the sum of the other levels of {factor.name!r}, and is not counted again")
            kept = [f.select(~totals) for f in factors]
            if factor.declared:
                codes = kept[axis].codes
                kept[axis] = Column(
                    factor.name, codes - (codes > code), [x for x in factor.labels if x != label]
                )
            return kept, counts[~totals]
        if "total" in normal_name(label):
            note(f"{label!r} is not the sum of the other levels of {factor.name!r}, so it is kept as a level")
    return factors, counts
