"""From a CSV file, as people save it, to named columns of text."""

import contextlib
import csv
import io
import itertools
import os
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from algebra.errors import InputError
from algebra.runtime import checkpoint, require_memory, thread_map
from models.tables.counts import read_number

SEPARATORS = ("\t", ";", ",", "|")
SAMPLE_ROWS = 200  # the separator and the header are found from the top of the file
CHUNK_CHARACTERS = 2**22  # read between two checkpoints

_NARROW = {code: code - 0xFEE0 for code in range(0xFF10, 0xFF5B) if chr(code).isalnum()} | {0xFEFF: None}

Row = tuple[int, list[str]]  # the line on which a row starts, and its fields


def clean_label(text: str) -> str:
    """Return `text` with its spaces, accents and full-width letters in one canonical form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_NARROW)
    return " ".join(text.split())


def read_records(
    path: Any, *, separator: str | None = None, header_line: int | None = None, encoding: str = "utf-8-sig"
) -> Any:
    """Return the rows under a CSV file's header, as a data frame of stripped text indexed by line number.

    The columns are categorical. Titles above the header, blank rows and blank columns are left out, and no
    text is read as a missing value. Only the first column, of row labels, may have the name "".
    """
    text = _read_text(path, encoding)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text):
        separator, text = separator or declared[1], text[declared.end() - 1 :]
    if separator is None:
        scores = {mark: _regularity(_sample(text, mark)) for mark in SEPARATORS if mark in text}
        separator = max((mark for mark in scores if scores[mark][0]), key=scores.__getitem__, default=",")
    elif not isinstance(separator, str) or len(separator) != 1 or separator in '"\n\r':
        raise InputError(f"the separator must be one character, not {separator!r}")
    if header_line is not None and not (isinstance(header_line, int) and header_line >= 1):
        raise InputError(f"header_line counts lines from 1, so it cannot be {header_line!r}")
    rows = _sample(text, separator, header_line or 1)
    if not rows:
        raise InputError(
            "the file is empty" if header_line is None else f"line {header_line} is past the end"
        )
    start = _find_header(rows) if header_line is None else 0
    if start + 1 == len(rows):
        raise InputError(f"the file has no rows under its header on line {rows[start][0]}")
    names, body = rows[start][1], [fields for _, fields in rows[start + 1 :]]
    if all(len(fields) == len(names) + 1 and fields[-1] for fields in body) and _are_row_labels(body):
        names = ["", *names]  # R's write.table gives the row labels no heading
    records = _read_body(text, separator, rows[start + 1][0], max(map(len, [names, *body])))
    records = _name_columns(records, names, rows[start][0])
    if header_line is None:
        _check_header(records, rows[start][0])
    records.attrs["separator"] = separator
    return records


def _read_text(path: Any, encoding: str) -> str:
    try:
        if isinstance(path, str | os.PathLike):
            file = Path(path).expanduser()
            require_memory(8 * file.stat().st_size, f"reading {file.name}")
            text = file.read_text(encoding=encoding)
        elif hasattr(path, "read") and isinstance(text := path.read(), str):
            text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        else:
            raise InputError(f"expected a path or a file open for text, not {type(path).__name__}")
    except UnicodeError:
        raise InputError(
            f"the file is not {encoding.removesuffix('-sig')} text; save it as CSV UTF-8, "
            "or name its encoding, as in encoding='cp1252' or encoding='utf-16'"
        ) from None
    except LookupError:
        raise InputError(f"there is no text encoding called {encoding!r}") from None
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise InputError(f"line {line} has a NUL character; if the file is UTF-16, pass its encoding=")
    return text


def _sample(text: str, separator: str, first_line: int = 1) -> list[Row]:
    """Return the first rows that are not blank."""
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(
        itertools.islice(lines, first_line - 1, None), delimiter=separator, skipinitialspace=True
    )
    rows: list[Row] = []
    line = first_line
    try:
        for fields in reader:
            checkpoint()
            if any(cleaned := [clean_label(field) for field in fields]):
                rows.append((line, cleaned))
            if len(rows) == SAMPLE_ROWS:
                break
            line = first_line + reader.line_num
    except csv.Error:
        rows.append((line, ["…"]))  # an overlong field; reading the body reports an unclosed quote
    return rows


def _regularity(rows: list[Row]) -> tuple[int, bool]:
    """Score a separator by the rows that it splits equally, and then by its leaving no quotes behind."""
    widths = Counter(len(fields) for _, fields in rows if len(fields) > 1)
    agreeing = max(widths.values(), default=0)
    unquoted = not any('"' in field for _, fields in rows for field in fields)
    return (agreeing if 2 * widths.total() >= len(rows) or agreeing > 1 else 0), unquoted


def _filled(fields: list[str]) -> list[int]:
    return [column for column, field in enumerate(fields) if field]


def _find_header(rows: list[Row]) -> int:
    """Return the position of the header: the first row that is not a title or a note."""
    sizes = Counter(len(_filled(fields)) for _, fields in rows)
    width = max(sizes, key=lambda size: (sizes[size] > 1 and size > 1, sizes[size] * size, size))
    for position, (line, fields) in enumerate(rows[:-1]):
        filled, (next_line, following) = _filled(fields), rows[position + 1]
        apart = next_line > line + 1
        if len(filled) == 1 and (width > 2 or (width == 2 and filled[0] == _filled(rows[-1][1])[0])):
            continue
        if fields[filled[0]].startswith("# ") or (fields[filled[0]].endswith(":") and len(filled) <= 2):
            continue
        if len(filled) < width and filled[0] == _filled(rows[-1][1])[0]:
            later = next(
                (i for i in range(position + 1, len(rows)) if len(_filled(rows[i][1])) >= width - 1), 0
            )
            if len(filled) < width - 1 and later and _is_heading(rows, later):
                continue
        if _is_heading(rows, position + 1) and len(rows) > position + 3:
            if len(filled) < width and not _are_row_labels([row for _, row in rows[position + 1 :]]):
                continue
            if _heads_numbers(rows, position + 1) and apart:
                continue
            repeats = all(
                not _is_heading(rows, i) for i in range(position + 2, min(position + 12, len(rows)))
            )
            if _heads_numbers(rows, position + 1) or (apart and repeats and len(rows) > position + 8):
                raise InputError(
                    f"line {next_line} ({', '.join(following[:4])}) looks like a second header; pass "
                    f"header_line={next_line} if line {line} is a title, or else header_line={line}"
                )
        return position
    return len(rows) - 1


def _is_heading(rows: list[Row], position: int) -> bool:
    """Return whether a row has words, and none of its fields recurs in its column."""
    fields = rows[position][1]
    filled = _filled(fields)
    recurs = any(
        other[column : column + 1] == [fields[column]]
        for i, (_, other) in enumerate(rows)
        if i != position
        for column in filled
    )
    first = _filled(rows[-1][1])[0]
    numeric = [read_number(fields[column]) is not None for column in filled if column > first]
    return not recurs and (filled[0] > first or not any(numeric))


def _heads_numbers(rows: list[Row], position: int) -> bool:
    """Return whether a row has a word above a column of numbers."""
    fields = rows[position][1]
    return any(
        read_number(fields[column]) is None
        and all(read_number("".join(row[column : column + 1])) is not None for _, row in rows[position + 1 :])
        for column in _filled(fields)
    )


def _are_row_labels(body: list[list[str]]) -> bool:
    return len({fields[0] for fields in body}) == len(body)


def _read_body(text: str, separator: str, first_line: int, width: int) -> Any:
    """Return the rows from `first_line` on that are not blank, in columns numbered from 0."""
    import pandas as pd

    text = text.split("\n", first_line - 1)[-1]
    chunks = _chunks(text, separator, first_line, width)
    columns = {}
    blank = np.ones(sum(map(len, chunks)), dtype=bool)
    lines = np.ones(len(blank), dtype=np.int64)
    for column in range(width + 1):
        checkpoint()
        raw = pd.api.types.union_categoricals([chunk[column].array for chunk in chunks])
        texts = raw.categories.tolist()
        recode, labels = pd.factorize(np.array([clean_label(label) for label in texts], dtype=object))
        columns[column] = pd.Categorical.from_codes(
            recode.astype(raw.codes.dtype)[raw.codes], labels, validate=False
        )
        blank &= columns[column] == ""
        if any(breaks := [label.count("\n") for label in texts]):
            lines += np.array(breaks)[raw.codes]
    index = pd.Index(first_line + np.cumsum(lines) - lines, name="line")
    records = pd.DataFrame(columns, index=index)
    return records[~blank] if blank.any() else records


def _chunks(text: str, separator: str, first_line: int, width: int) -> list[Any]:
    """Parse the text in pieces. pandas' own chunks do not check the length of their first row."""
    import pandas as pd

    top = separator * width + "\n"  # sets the width, with a spare column for a trailing separator

    def parse(span: tuple[int, int]) -> Any:
        return pd.read_csv(
            io.BytesIO((top + text[span[0] : span[1]]).encode()),
            sep=separator,
            header=None,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        ).iloc[1:]

    for size in (CHUNK_CHARACTERS, len(text)):  # a piece fails if it ends inside a quoted field
        cuts = {text.find("\n", start) + 1 for start in range(size, len(text), size)}
        with contextlib.suppress(pd.errors.ParserError):
            return thread_map(parse, itertools.pairwise(sorted({0, *cuts, len(text)})))
    raise _malformed(text, separator, first_line, width)


def _malformed(text: str, separator: str, first_line: int, width: int) -> InputError:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = last = first_line
    try:
        for fields in reader:
            checkpoint()
            if len(fields) > width + 1:
                return InputError(f"line {line} has {len(fields)} fields, but the lines above have {width}")
            last, line = line, first_line + reader.line_num
    except csv.Error:
        last = line
    return InputError(f"a quotation mark on line {last} is never closed")


def _name_columns(records: Any, names: list[str], header_line: int) -> Any:
    kept: dict[str, Any] = {}
    for column in records.columns:
        name = names[column] if column < len(names) else ""
        values = records[column]
        used = (values != "").to_numpy()
        if not name and not used.any():
            continue
        if not name and kept:
            raise InputError(
                f"line {records.index[used.argmax()]} has {values.iloc[used.argmax()]!r} in column "
                f"{column + 1}, which has no name in the header on line {header_line}"
            )
        if name in kept:
            raise InputError(
                f"line {header_line} is read as the header, but names the column {name!r} twice; "
                "every column needs a name of its own"
            )
        present = np.bincount(values.cat.codes, minlength=len(values.cat.categories)) > 0
        kept[name] = (
            values if present.all() else values.cat.remove_categories(values.cat.categories[~present])
        )
    return type(records)(kept)


def _check_header(records: Any, line: int) -> None:
    """Raise if the header is really a row of data, which would otherwise be lost."""
    names = list(records.columns)
    recurs = [name != "" and name in records[name].cat.categories for name in names]
    if all(read_number(name) is not None for name in names) or (recurs[0] and 2 * sum(recurs) > len(names)):
        repeat = f" (see line {(records[names[0]] == names[0]).idxmax()})" if recurs[0] else ""
        raise InputError(
            f"the header on line {line} ({', '.join(names[:4])}) looks like a row of data{repeat}; "
            f"the file needs one line of column names, and if this is it, pass header_line={line}"
        )
