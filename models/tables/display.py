"""Plain and HTML displays of labelled arrays. Labels are always escaped, and long displays are cut."""

import html
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_ROWS = 32
MAX_COLUMNS = 16
GAP = "…"

Rows = list[list[str]]


def html_text(value: object) -> str:
    """Return `value` as HTML text. A dollar sign gets its own element, so that MathJax pairs none."""
    return html.escape(str(value)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def html_table(rows: Iterable[Iterable[object]], header: Iterable[object] | None = None) -> str:
    """Return an HTML table of the first rows and columns, with every entry escaped.

    Examples
    --------
    >>> html_table([["<b>", 1]])
    '<table><tbody><tr><td>&lt;b&gt;</td><td>1</td></tr></tbody></table>'
    """

    def line(cells: Iterable[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html_text(cell)}</{tag}>" for cell in cells) + "</tr>"

    top = "" if header is None else f"<thead>{line(_cut_row(header), 'th')}</thead>"
    return f"<table>{top}<tbody>{''.join(line(row, 'td') for row in _cut(rows))}</tbody></table>"


def text_table(rows: Iterable[Iterable[object]], header: Iterable[object] | None = None) -> str:
    """Return the first rows and columns as aligned text."""
    lines = ([] if header is None else [_cut_row(header)]) + _cut(rows)
    widths = [max(map(len, column)) for column in itertools.zip_longest(*lines, fillvalue="")]
    return "\n".join("  ".join(map(str.rjust, line, widths)).rstrip() for line in lines)


def labelled_html(array: NDArray[Any], variables: Sequence[str], levels: Sequence[Sequence[object]]) -> str:
    """Return `array` as a flat HTML table, with the last variable across and the others down."""
    return html_table(*_flatten(array, variables, levels))


def labelled_text(array: NDArray[Any], variables: Sequence[str], levels: Sequence[Sequence[object]]) -> str:
    """Return `array` as a flat text table, with the last variable across and the others down."""
    return text_table(*_flatten(array, variables, levels))


def _flatten(
    array: NDArray[Any], variables: Sequence[str], levels: Sequence[Sequence[object]]
) -> tuple[list[list[object]], list[object]]:
    if array.ndim == 0:
        return [[array.item()]], ["total"]
    header: list[object] = [*variables[:-1], *(f"{variables[-1]}={level}" for level in levels[-1])]
    rows: list[list[object]] = []
    for row in range(min(math.prod(array.shape[:-1]), MAX_ROWS + 1)):
        index = np.unravel_index(row, array.shape[:-1])
        labels = [levels[axis][int(i)] for axis, i in enumerate(index)]
        rows.append([*labels, *array[index][: MAX_COLUMNS + 1]])
    return rows, header


def _cut_row(row: Iterable[object]) -> list[str]:
    cells = [str(cell) for cell in itertools.islice(row, MAX_COLUMNS + 1)]
    return cells if len(cells) <= MAX_COLUMNS else [*cells[:MAX_COLUMNS], GAP]


def _cut(rows: Iterable[Iterable[object]]) -> Rows:
    lines = [_cut_row(row) for row in itertools.islice(rows, MAX_ROWS + 1)]
    return lines if len(lines) <= MAX_ROWS else [*lines[:MAX_ROWS], [GAP] * len(lines[0])]
