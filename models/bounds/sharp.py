"""Sharp cell bounds by the cheapest sound route, and Fréchet's bounds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from algebra.errors import InputError
from models.bounds.closed_forms import Alternating, Extended, Given, Glued, Piece, Summed, Unpublished
from models.bounds.decomposition import Axes, JunctionTree, junction_tree
from models.bounds.margins import FixedMargins, Known, Margins, read_margins, shape_on
from models.bounds.result import CellBounds


def cell_bounds(
    table: Any = None,
    margins: Margins | None = None,
    *,
    of: Any = None,
    shape: Sequence[int] | None = None,
    capacities: Any = None,
    known: Known | None = None,
    proof: bool = False,
) -> CellBounds:
    """Return the least and the greatest count of each cell, over all tables with the given margins.

    Parameters
    ----------
    table : a `Table` or its counts; None if only the margins are known.
    margins : with a table, a list of margins, each by its axes or variable names. Without one, a list of
        `Table` objects, or a mapping from axes or names to counts; one number stands for equal counts.
    of : the variables of a margin whose cells to bound; by default the cells of the table itself.
    shape : the table's shape, if the margins do not show it.
    capacities : the most that a cell may hold, as one number or an array; 0 is a structural zero.
    known : a mapping from cells, by positions from 0 or by labels, to their counts. With a table, a list of
        cells will do.
    proof : changes nothing. Both sides of every bound are always established in exact arithmetic.

    Examples
    --------
    >>> cell_bounds([[4, 2], [1, 3]], margins=[0, 1])
    Sharp bounds given [A][B], by Fréchet bounds
    A     B=1     B=2
    1  [1, 5]  [1, 5]
    2  [0, 4]  [0, 4]
    >>> cell_bounds(margins={"sex": [6, 4], "vote": [5, 5]}, known={(0, 0): 4}).upper.tolist()
    [[4, 2], [1, 3]]
    """
    fixed = read_margins(table, margins, shape, capacities, known)
    axes = fixed.axes_of(of)
    piece = _route(fixed, axes)
    method = ", ".join(dict.fromkeys(piece.methods))
    return CellBounds(fixed, piece.lower, piece.upper, method, axes, piece)


def frechet_bounds(
    table: Any = None, margins: Margins | None = None, *, of: Any = None, shape: Sequence[int] | None = None
) -> CellBounds:
    """Return Fréchet's bounds for decomposable margins. The arguments are `cell_bounds`'s.

    The upper bound is the least of the cliques' entries, and the lower bound their sum less that of the
    separators' entries. They are sharp for the table's own cells, but not always for those of a margin.

    Examples
    --------
    >>> table = [[[0, 0], [1, 0]], [[0, 1], [0, 0]]]
    >>> frechet_bounds(table, [(0, 1), (1, 2)], of=(0, 2))[0, 0]
    (0, 1)
    >>> cell_bounds(table, [(0, 1), (1, 2)], of=(0, 2))[0, 0]
    (1, 1)
    """
    fixed = read_margins(table, margins, shape)
    axes, tree = fixed.axes_of(of), junction_tree(fixed.margins)
    if not tree.is_decomposable:
        knot = next(clique for clique in tree.cliques if clique not in fixed.margins)
        raise InputError(
            f"the margins {fixed.collapsed(knot).name()} are not decomposable, so they have no Fréchet "
            "bounds; use cell_bounds"
        )
    piece = _along(tree, fixed, axes)
    sharp = set(fixed.axes) <= set(axes)
    return CellBounds(fixed, piece.lower, piece.upper, "Fréchet bounds", axes, piece if sharp else None)


def _route(fixed: FixedMargins, axes: Axes) -> Piece:
    if fixed.limits is not None:
        return _searched(fixed, axes)
    summed = set(fixed.axes) - set(axes)
    uses = Counter(axis for key in fixed.margins for axis in key)
    if loose := {axis for axis in summed if uses[axis] <= 1}:
        return Extended(_route(fixed.collapsed(set(fixed.axes) - loose), axes), fixed)
    if any(uses[axis] < len(fixed.margins) for axis in summed):
        return _searched(fixed, axes)
    piece = _along(junction_tree(fixed.margins), fixed, fixed.axes)
    return Summed(piece, axes) if summed else piece


def _along(tree: JunctionTree, fixed: FixedMargins, axes: Axes) -> Piece:
    """Return the bounds of the tree's pieces on `axes`, glued along its separators."""
    kept = set(axes) & set(fixed.axes)
    pieces = [
        Given(fixed.margin(kept.intersection(clique)))
        if clique in fixed.margins
        else _irreducible(fixed, clique)
        for clique in tree.cliques
    ]
    separators = [fixed.margin(kept.intersection(separator)) for separator in tree.separators]
    if unpublished := kept.difference(*tree.cliques):
        pieces.append(Unpublished(shape_on(fixed.shape, unpublished), fixed.total))
        separators.append(fixed.margin(()))
    return Glued(pieces, separators)


def _irreducible(fixed: FixedMargins, clique: Axes) -> Piece:
    part = fixed.collapsed(clique)
    return Alternating(part) if Alternating.binary_axes(part) else _searched(part, clique)


def _searched(fixed: FixedMargins, axes: Axes) -> Piece:
    from models.bounds.searched import Searched

    return Searched(fixed, axes)
