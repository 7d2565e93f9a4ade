"""Lists of polynomials as Singular and Macaulay2 print them."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from algebra.errors import InputError
from algebra.exchange.names import macaulay2_names, singular_names
from algebra.polynomials import Polynomial, PolynomialRing

_ENTRY_LABEL = re.compile(r"^\s*\w+\[[0-9]+(?:,[0-9]+)?\]=", re.MULTILINE)
_OUTPUT_LABEL = re.compile(r"^o[0-9]+ = ", re.MULTILINE)
_TYPE_LINE = re.compile(r"^(?: .*\n)?o[0-9]+ : [\s\S]*", re.MULTILINE)
_WRAP_LINE = re.compile(r"^ *-{20,} *$\n", re.MULTILINE)
_CONTAINER = re.compile(
    r"\s*(?:ideal\s*\((.*)\)|ideal\s(.*)|matrix\s*\{\{(.*)\}\}|\{(.*)\}|\|(.*)\|)\s*", re.DOTALL
)


def from_singular(ring: PolynomialRing, text: str) -> list[Polynomial]:
    """Return the polynomials that Singular printed, in a ring that `to_singular` exported or its like.

    Examples
    --------
    >>> from_singular(PolynomialRing("x y"), "_[1]=x2y-1/2\\n_[2]=y^3")
    [x^2*y - 1/2, y^3]
    """
    entries = _ENTRY_LABEL.split(text)
    if len(entries) > 1 and entries[0].strip():
        raise InputError(f"unexpected text before the first entry: {entries[0].strip()[:60]!r}")
    return _read(ring, singular_names(ring.names), entries[1:] or _between_commas(text))


def from_macaulay2(ring: PolynomialRing, text: str) -> list[Polynomial]:
    """Return the polynomials that Macaulay2 printed, in a ring that `to_macaulay2` exported or its like.

    The text is a polynomial, list, ideal or one-row matrix, from `toString` or in the usual layout on
    several lines.

    Examples
    --------
    >>> from_macaulay2(PolynomialRing("x y_1"), "ideal(x^2-(1/2)*y_1,y_1^3)")
    [x^2 - 1/2*y_1, y_1^3]
    """
    text = _TYPE_LINE.sub("", text.replace("\r", ""))
    text = _OUTPUT_LABEL.sub(lambda label: " " * len(label[0]), text)
    line = " ".join(map(_flattened, _WRAP_LINE.split(text)))
    if container := _CONTAINER.fullmatch(line):
        line = container[container.lastindex or 0]
    entries = line.split() if container and container.lastindex == 5 else _between_commas(line)
    return _read(ring, macaulay2_names(ring.names), entries)


def _flattened(block: str) -> str:
    """Return one line for a baseline, with exponents and numerators above and the rest below."""
    rows = [row.rstrip() for row in block.split("\n") if row.strip()]
    if len(rows) < 2:
        return "".join(rows)
    bases = [k for k, row in enumerate(rows) if re.search(r"[A-Za-z+-]", row)]
    if len(bases) != 1 or bases[0] > 1 or len(rows) - bases[0] > 2:
        raise InputError("cannot tell which lines are exponents and indices; print with toString")
    above, base, below = ["", *rows, ""][bases[0] : bases[0] + 3]
    columns = list(zip_longest(above, base, below, fillvalue=" "))
    above, base, below = ("".join(row) for row in zip(*columns, strict=True))

    def lowered(run: re.Match[str]) -> str:
        top, bottom = (row[run.start() : run.end()].strip() for row in (above, below))
        if run[0][0] == "-" and top and bottom:
            return f"({top}/{bottom})"
        if run[0][0] == " ":
            index = f"_({bottom})" if "," in bottom else f"_{bottom}" if bottom else ""
            return index + (f"^{top}" if top else "") + " "
        if top or bottom:
            raise InputError(f"the lines are not aligned near column {run.start() + 1}; print with toString")
        return run[0]

    return re.sub(r" +|-+|[^ -]+", lowered, base)


def _between_commas(text: str) -> list[str]:
    """Split at the commas that are outside brackets."""
    entries, start, depth = [], 0, 0
    for mark in re.finditer(r"[(),]", text):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if mark[0] == "," and not depth:
            entries.append(text[start : mark.start()])
            start = mark.end()
    return [*entries, text[start:]] if text.strip() else []


def _read(ring: PolynomialRing, spelled: Sequence[str], entries: list[str]) -> list[Polynomial]:
    """Read the entries in the ring's own names, or in the export's if any of those occurs."""
    # The parser itself finds p_1_11 in p_(1,11).
    names = [ours if "(" in theirs else theirs for ours, theirs in zip(ring.names, spelled, strict=True)]
    exported = PolynomialRing(names, ring.characteristic, ring.order)
    renamed = set(names) - set(ring.names)
    if renamed and any(renamed.intersection(re.findall(r"v[0-9]+", entry)) for entry in entries):
        return [Polynomial.from_terms(ring, exported(entry).to_terms()) for entry in entries]
    return list(map(ring, entries))
