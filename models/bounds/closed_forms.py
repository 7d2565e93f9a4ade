"""Sharp bounds that need no search, each with the construction of a table that attains them.

A `Piece` holds the bounds for some of a table's axes. Larger pieces are put together from smaller ones.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from algebra.runtime import checkpoint
from models.bounds.decomposition import Axes
from models.bounds.margins import LOWER, UPPER, Cell, FixedMargins, Int64s, long_axes, shape_on, summed_to


class Piece(Protocol):
    """Bounds, the names of the methods that gave them, and tables that attain them."""

    lower: Int64s
    upper: Int64s
    methods: tuple[str, ...]

    def witness(self, cell: Cell, side: int) -> Int64s:
        """Return a table with the piece's margins in which `cell` is at its bound on `side`."""


def within(cell: Cell, shape: Sequence[int]) -> Cell:
    """Return the index of the entry that holds `cell` in a margin of this shape."""
    return tuple(index if side > 1 else 0 for index, side in zip(cell, shape, strict=True))


class Given:
    """A margin that is published in full."""

    def __init__(self, counts: Int64s) -> None:
        self.lower = self.upper = counts
        self.methods: tuple[str, ...] = ()

    def witness(self, cell: Cell, side: int) -> Int64s:
        """Return the margin."""
        return self.lower


class Unpublished:
    """Axes in no margin: any of their two or more cells may hold everything or nothing."""

    def __init__(self, shape: tuple[int, ...], total: int) -> None:
        self.lower, self.upper = np.zeros(shape, np.int64), np.full(shape, total, np.int64)
        self.methods: tuple[str, ...] = ()

    def witness(self, cell: Cell, side: int) -> Int64s:
        """Return the table with everything in `cell`, or in the one before it."""
        table = self.lower.copy()
        position = int(np.ravel_multi_index(within(cell, table.shape), table.shape))
        table.flat[position if side == UPPER else position - 1] = self.upper.flat[0]
        return table


class Alternating:
    """A 2^k table with all its (k-1)-way margins, for each level of the axes that all margins share.

    The tables are `base + t * signs`, where t is the first cell and the signs alternate.
    """

    def __init__(self, fixed: FixedMargins) -> None:
        binary = self.binary_axes(fixed)
        base = np.zeros(shape_on(fixed.shape, set(fixed.axes) - set(binary)), np.int64)
        signs = np.ones([1] * base.ndim, np.int64)
        for axis in binary:
            margin = fixed.margin(set(fixed.axes) - {axis})[tuple(slice(side) for side in base.shape)]
            base, signs = np.concatenate([base, margin - base], axis), np.concatenate([signs, -signs], axis)
        even, odd = np.where(signs > 0, base, 2**62), np.where(signs < 0, base, 2**62)
        least, most = -even.min(axis=binary, keepdims=True), odd.min(axis=binary, keepdims=True)
        if (least > most).any():
            layer = least - most == (least - most).max()
            first = np.argwhere(layer & (even == -least))[0]
            same = np.zeros(layer.shape, bool)
            same[within(tuple(first), layer.shape)] = True
            second = np.argwhere(same & (odd == most))[0]
            raise fixed.no_table(
                f"they make the cells {fixed.name_cell(first, fixed.axes)} and "
                f"{fixed.name_cell(second, fixed.axes)} add up to {(most - least).min()}"
            )
        self.ends = (base + least * signs, base + most * signs)
        self.lower, self.upper = np.minimum(*self.ends), np.maximum(*self.ends)
        self.methods: tuple[str, ...] = ("alternating sums",)

    @staticmethod
    def binary_axes(fixed: FixedMargins) -> Axes:
        """Return the k axes that the margins leave out in turn, or () if they are not of this kind."""
        omitted = [set(fixed.axes) - set(key) for key in fixed.margins]
        axes = tuple(sorted(set().union(*omitted)))
        applies = all(len(one) == 1 for one in omitted) and all(fixed.shape[axis] == 2 for axis in axes)
        return axes if applies else ()

    def witness(self, cell: Cell, side: int) -> Int64s:
        """Return the table at the fitting end of the segment."""
        index = within(cell, self.lower.shape)
        ascending: list[Int64s] = sorted(self.ends, key=lambda table: table[index])
        return ascending[side]


class Glued:
    """Pieces that meet in known separators, in a perfect order: Fréchet's bounds on their bounds.

    See Dobra and Fienberg, "Bounds for cell entries in contingency tables given marginal totals and
    decomposable graphs" (2000).
    """

    def __init__(self, pieces: Sequence[Piece], separators: Sequence[Int64s]) -> None:
        self.pieces = pieces
        self.lower, self.upper = pieces[0].lower, pieces[0].upper
        for piece, separator in zip(pieces[1:], separators, strict=True):
            checkpoint()
            self.lower = self.lower + (piece.lower - separator)
            np.maximum(self.lower, 0, out=self.lower)
            self.upper = np.minimum(self.upper, piece.upper)
        inner = tuple(method for piece in pieces for method in piece.methods)
        own = "splitting along separators" if inner else "Fréchet bounds"
        self.methods = inner if inner and len(pieces) == 1 else (own, *inner)

    def witness(self, cell: Cell, side: int) -> Int64s:
        """Return the pieces' own witnesses, joined so as to overlap most or least in `cell`."""
        table = self.pieces[0].witness(cell, side)
        for piece in self.pieces[1:]:
            table = glue(table, piece.witness(cell, side), cell, side)
        return table


class Extended:
    """Bounds on a margin, found without the axes that lie in at most one of the given margins."""

    def __init__(self, inner: Piece, fixed: FixedMargins) -> None:
        self.inner, self.fixed = inner, fixed
        self.lower, self.upper, self.methods = inner.lower, inner.upper, inner.methods

    def witness(self, cell: Cell, side: int) -> Int64s:
        """Return the inner witness with those axes put back."""
        table = self.inner.witness(cell, side)
        dropped = set(self.fixed.axes) - set(long_axes(table.shape))
        for key, margin in self.fixed.margins.items():
            if dropped.intersection(key):
                table = glue(table, margin, cell, side)
        return np.pad(
            table, [(0, full - part) for full, part in zip(self.fixed.shape, table.shape, strict=True)]
        )


class Summed:
    """Bounds on a margin whose summed axes lie in every given margin, so that the slices are independent."""

    def __init__(self, inner: Piece, axes: Axes) -> None:
        self.inner = inner
        self.lower, self.upper = summed_to(inner.lower, axes), summed_to(inner.upper, axes)
        self.methods = (*inner.methods, "sums over slices")

    def witness(self, cell: Cell, side: int) -> Int64s:
        """Return the table whose every slice is that of an inner witness."""
        table = np.empty_like(self.inner.lower)
        summed = [axis for axis in long_axes(table.shape) if self.lower.shape[axis] == 1]
        for levels in np.ndindex(*(table.shape[axis] for axis in summed)):
            checkpoint()
            chosen = dict(zip(summed, levels, strict=True))
            layer = tuple(chosen.get(axis, slice(None)) for axis in range(table.ndim))
            target = tuple(chosen.get(axis, index) for axis, index in enumerate(cell))
            table[layer] = self.inner.witness(target, side)[layer]
        return table


def glue(first: Int64s, second: Int64s, cell: Cell, side: int) -> Int64s:
    """Return a table with two margins that agree where they overlap, with `cell` at its bound on `side`.

    In each slice of the shared axes, the entries of both margins are laid along a line, and a cell gets the
    overlap of its two. The entry of `cell` comes first in `first`, and first or last in `second`.
    """
    shared = set(long_axes(first.shape)) & set(long_axes(second.shape))
    first_end = _running_total(first, shared, cell, False)
    second_end = _running_total(second, shared, cell, side == LOWER)
    overlap: Int64s = np.minimum(first_end, second_end) - np.maximum(first_end - first, second_end - second)
    return overlap.clip(min=0)


def _running_total(counts: Int64s, shared: set[int], cell: Cell, last: bool) -> Int64s:
    """Return the sums up to each entry of its slice, in a cyclic order from the entry of `cell`."""
    own = [axis for axis in long_axes(counts.shape) if axis not in shared]
    front = np.moveaxis(counts, own, range(len(own)))
    lines = front.reshape(-1, *front.shape[len(own) :])
    start = int(np.ravel_multi_index([cell[a] for a in own], front.shape[: len(own)])) if own else 0
    start += last  # starting just after the entry puts it last
    totals = np.roll(np.roll(lines, -start, 0).cumsum(0), start, 0)
    return np.moveaxis(totals.reshape(front.shape), range(len(own)), own)
