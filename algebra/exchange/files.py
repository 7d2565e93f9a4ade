"""Ideals in plain text files, with their reduced basis if it has been computed.

    algstat ideal 1
    variables: x y
    characteristic: 0
    order: grevlex
    generators: 1
    2*x^2 - y
    basis: 1
    x^2 - 1/2*y
    sha256: ...

The checksum covers the lines above it, less blank ones and with runs of white space as one space. So a file
that has passed through an editor or another operating system still loads.
"""

from __future__ import annotations

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from algebra.errors import InputError
from algebra.polynomials import Block, Order, Polynomial, PolynomialRing, Weighted
from algebra.runtime import checkpoint

if TYPE_CHECKING:
    from algebra.ideals import Ideal

HEADER = "algstat ideal"
VERSION = "1"


def save_ideal(ideal: Ideal, path: str | os.PathLike[str]) -> None:
    """Write an ideal to a file. The file is replaced whole or not at all."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise InputError(f"cannot save to {path}: give the name of a file in a folder that exists")
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    digest = hashlib.sha256()
    try:
        with partial.open("xb") as file:
            for line in _lines(ideal):
                checkpoint()
                data = f"{line.strip()}\n".encode()
                digest.update(data)
                file.write(data)
            file.write(f"sha256: {digest.hexdigest()}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def load_ideal(path: str | os.PathLike[str]) -> Ideal:
    """Read an ideal that `save_ideal` wrote. Its basis is taken on trust, except under `proof=True`."""
    from algebra.ideals import Ideal

    try:
        lines = iter(_verified_lines(Path(path).expanduser()))
        names, characteristic = _field(lines, "variables"), _whole(_field(lines, "characteristic"))
        ring = PolynomialRing(names, characteristic, _read_order(_field(lines, "order")))
        gens = _polynomials(ring, lines, _field(lines, "generators"))
        count = _field(lines, "basis")
        basis = (
            None
            if count == "not computed"
            else gens
            if count == "the same"
            else _polynomials(ring, lines, count)
        )
        if next(lines, None) is not None:
            raise InputError("it has more lines than it announces")
    except InputError as error:
        raise InputError(f"cannot load {path}: {error}") from None
    return Ideal(ring, gens) if basis is None else Ideal.from_basis(ring, basis, gens)


def _lines(ideal: Ideal) -> Iterator[str]:
    ring, basis = ideal.ring, ideal.known_basis()
    yield f"{HEADER} {VERSION}"
    yield f"variables: {' '.join(ring.names)}"
    yield f"characteristic: {ring.characteristic}"
    yield f"order: {_order_text(ring.order)}"
    yield f"generators: {len(ideal.gens)}"
    yield from map(str, ideal.gens)
    if basis is None or tuple(basis) == tuple(ideal.gens):
        yield f"basis: {'not computed' if basis is None else 'the same'}"
    else:
        yield f"basis: {len(basis)}"
        yield from map(str, basis)


def _verified_lines(path: Path) -> list[str]:
    """Return the lines between the header and the checksum, having checked both."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = [text for line in file if (text := " ".join(line.split()))]
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text") from None
    title, _, version = lines[0].rpartition(" ") if lines else ("", "", "")
    if title != HEADER:
        raise InputError(f"it is not a saved ideal, whose first line is '{HEADER} {VERSION}'")
    if version != VERSION:
        raise InputError(f"its format is version {version[:20]}, and this algstat reads version {VERSION}")
    if not lines[-1].startswith("sha256:"):
        raise InputError("it is damaged: it does not end with its checksum, so it was cut short or added to")
    digest = hashlib.sha256()
    for line in lines[:-1]:
        digest.update(f"{line}\n".encode())
    if lines[-1] != f"sha256: {digest.hexdigest()}":
        raise InputError("it is damaged or was edited: its checksum does not match")
    return lines[1:-1]


def _field(lines: Iterator[str], name: str) -> str:
    label, _, value = next(lines, "").partition(":")
    if label != name:
        raise InputError(f"expected a line '{name}: ...', not {label[:40]!r}")
    return value.strip()


def _whole(text: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", text):
        raise InputError(f"expected a whole number, not {text[:40]!r}")
    return int(text)


def _polynomials(ring: PolynomialRing, lines: Iterator[str], count: str) -> list[Polynomial]:
    found = [ring(line) for line in islice(lines, _whole(count))]
    if len(found) < _whole(count):
        raise InputError(f"it announces {count} polynomials, and has {len(found)}")
    return found


def _order_text(order: Order) -> str:
    if isinstance(order, Block):
        return "blocks " + ", ".join(f"{size} {_order_text(part)}" for part, size in order.blocks)
    return " ".join(["weights", *map(str, order.weights)]) if isinstance(order, Weighted) else order


def _read_order(text: str) -> Order:
    kind, _, rest = text.partition(" ")
    if kind != "blocks":
        return _read_plain_order(text)
    blocks = (block.partition(" ") for block in rest.split(", ") if block)
    return Block(*((_read_plain_order(part), _whole(size)) for size, _, part in blocks))


def _read_plain_order(text: str) -> Order:
    kind, _, weights = text.partition(" ")
    return Weighted(map(_whole, weights.split())) if kind == "weights" else text
