"""Chapter 23: the generalized shuttle algorithm.

The identities are checked on tables of indeterminates. For the inequalities, every table up to some total
is listed and grouped by its margins, which gives the true extremes of every merged cell without any of the
code under test. The shuttle follows a definition reconstructed from the proofs: the supplement leaves it
to the book's chapter 8.
"""

import itertools
import math
from typing import Any

import numpy as np

from algebra import PolynomialRing
from models import Shuttle, cell_bounds, frechet_bounds
from verify import claim
from verify.small_tables import (
    BINARY,
    CHAIN,
    DECOMPOSABLE,
    DISJOINT,
    OVERLAPPING,
    TWO_WAY,
    Model,
    alternating_sum,
    binary_bounds,
    extremes,
    fibres,
    frechet,
    holds_within,
    margin,
    merged,
    merged_frechet,
    samples,
    shuttled,
    slice_sums,
    truth,
    two_by_two_tables,
)

CHAPTER = 23


@claim("prop8.1", where="(23.1)", printed=True, note="An identity of polynomials, for each k from 2 to 6.")
def cells_are_alternating_sums() -> bool:
    """Each cell of a 2^k table is plus or minus the first cell, and an alternating sum of margins."""
    residues = []
    for k in range(2, 7):
        table = np.empty(2**k, object)
        table[:] = PolynomialRing([f"n{i}" for i in range(2**k)]).gens
        first, stack = table[0], table.reshape(1, *[2] * k)
        for cell in np.ndindex(*[2] * k):
            residues.append(stack[0][cell] - (-1) ** sum(cell) * (first - alternating_sum(stack, cell)[0]))
    return not any(residues)


@claim("binary-bounds", where="(23.2), (23.3)", printed=True, note="They are sharp, once l = 0 is included.")
def binary_bounds_are_sharp() -> bool:
    """Sums with even l bound the first cell of a 2^k table from below, those with odd l from above."""
    return all(
        np.array_equal(binary_bounds(model), extremes(model, merged(model, fibres(model)[0])[:, 0]))
        for model in BINARY
    )


@claim("prop8.2", where="Prop. 8.2", printed=True, note="All tables for k = 2, 3, 4, with totals to 8, 7, 3.")
def shuttle_reaches_binary_bounds() -> bool:
    """Given all (k-1)-way margins of a 2^k table, the shuttle converges to (23.2) and (23.3)."""
    return all(np.array_equal(shuttled(model)[:, :, 0], binary_bounds(model)) for model in BINARY)


@claim(
    "thm8.1", where="(23.5)", printed=True, note="Separators count with multiplicity; the empty one gives N."
)
def frechet_bounds_are_sharp() -> bool:
    """For decomposable margins, Fréchet's bounds on a cell are sharp."""
    return all(np.array_equal(frechet(m, m.subsets[-1]), truth(m, m.subsets[-1])) for m in DECOMPOSABLE)


@claim(
    "prop8.3",
    where="(23.6)",
    printed="valid",
    expected={"valid": True, "Fréchet": [(0, 1), (0, 1)], "sharp": [(1, 1), (0, 0)]},
    note="Not sharp, nor claimed to be: n(1,+,1) given [12][23], when n121 = n212 = 1 or n112 = n221 = 1.",
)
def frechet_bounds_on_margins_are_valid() -> dict[str, Any]:
    """Fréchet's bounds hold for the cells of any margin."""
    tables = [[[[0, 0], [1, 0]], [[0, 1], [0, 0]]], [[[0, 1], [0, 0]], [[0, 0], [1, 0]]]]
    return {
        "valid": all(
            holds_within(frechet(m, axes), truth(m, axes)) for m in DECOMPOSABLE for axes in m.subsets
        ),
        "Fréchet": [frechet_bounds(table, [(0, 1), (1, 2)], of=(0, 2))[0, 0] for table in tables],
        "sharp": [cell_bounds(table, [(0, 1), (1, 2)], of=(0, 2))[0, 0] for table in tables],
    }


@claim("lemma8.1", where="Lemma 8.1", printed=True, note="[12][23][34] on 2^4, without the first variable.")
def simplicial_vertices_do_not_matter() -> bool:
    """Dropping a simplicial vertex outside a margin changes no bound on that margin."""
    smaller = Model(CHAIN.shape, "2 23 34", CHAIN.total)
    tables, starts = fibres(smaller)
    fibre = np.searchsorted(starts, np.arange(len(tables)), side="right") - 1
    fibre_of = dict(zip((table.tobytes() for table in tables), fibre, strict=True))
    places = [fibre_of[table.tobytes()] for table in samples(CHAIN)]
    subsets = [axes for axes in CHAIN.subsets if 0 not in axes]
    return all(np.array_equal(truth(CHAIN, axes), truth(smaller, axes)[:, places]) for axes in subsets)


@claim("lemma8.2", where="(23.7)", printed=True)
def sharp_for_disjoint_margins() -> bool:
    """Given two disjoint margins, Fréchet's bounds on the cells of any margin are sharp."""
    return all(np.array_equal(frechet(m, axes), truth(m, axes)) for m in DISJOINT for axes in m.subsets)


@claim("upper-23.8", where="(23.8)", printed=True, note="It is always sharp.")
def slice_minima_are_an_upper_bound() -> bool:
    """Given two margins, the sum over slices of the smaller entry is an upper bound."""
    return all((slice_sums(m, axes)[1] >= truth(m, axes)[1]).all() for m in OVERLAPPING for axes in m.subsets)


@claim(
    "lower-23.9",
    where="(23.9), (23.10)",
    printed="subtract the entry of the margin on D12",
    expected={"as printed": 0, "repaired": 2, "true": 2, "printed form is valid": True},
    verdict="misprint",
    note="Each slice's own total must be subtracted. The numbers are for n(1,+,1), with n111 = n121 = 1.",
)
def slice_lower_bound() -> dict[str, Any]:
    """Given two margins, the sum over slices of Fréchet's lower bounds is a lower bound."""
    model = OVERLAPPING[0]
    (example,) = np.flatnonzero((samples(model) == [[[1, 0], [1, 0]], [[0, 0], [0, 0]]]).all(axis=(1, 2, 3)))
    entry = (0, example, 0, 0, 0)
    return {
        "as printed": int(slice_sums(model, (0, 2), as_printed=True)[entry]),
        "repaired": int(slice_sums(model, (0, 2))[entry]),
        "true": int(truth(model, (0, 2))[entry]),
        "printed form is valid": all(
            holds_within(slice_sums(m, axes, as_printed=True), truth(m, axes))
            for m in OVERLAPPING
            for axes in m.subsets
        ),
    }


@claim(
    "not-sharp",
    where="after (23.10)",
    printed="need not be sharp",
    expected={"bounds not attained": 0},
    verdict="false",
    note="The slices can be filled independently. It is true only of (23.9) as misprinted, and of (23.6).",
)
def slice_bounds_are_sharp() -> dict[str, int]:
    """The bounds (23.8) and (23.9), repaired, need not be sharp."""
    misses = ((slice_sums(m, axes) != truth(m, axes)).sum() for m in OVERLAPPING for axes in m.subsets)
    return {"bounds not attained": int(sum(misses))}


@claim(
    "prop8.4",
    where="(23.11)",
    printed="at least as tight",
    expected={"at least as tight": True, "sharp": True},
    note="Every merged cell of every small table, in eleven decomposable models.",
)
def shuttle_is_as_tight_as_frechet() -> dict[str, bool]:
    """For decomposable margins, the shuttle's bounds on every merged cell are as tight as Fréchet's."""
    return {
        "at least as tight": all(holds_within(merged_frechet(m), shuttled(m)) for m in DECOMPOSABLE),
        "sharp": all(np.array_equal(shuttled(m), extremes(m, merged(m, fibres(m)[0]))) for m in DECOMPOSABLE),
    }


@claim(
    "cells-2x2",
    where="(23.12), (23.13)",
    printed={"cells": 9, "dependencies": 6},
    expected={"cells": 9, "dependencies": 6, "n11 + n21": ((0, 1), (0,))},
    evidence="proved",
    note="The last triple is misordered. With the sum in the middle it is (n11, n+1, n21).",
)
def cells_of_the_square() -> dict[str, Any]:
    """A 2x2 table has nine merged cells and six dependencies."""
    shuttle = Shuttle(np.ones((2, 2)), [0, 1])
    sums = {(first, second): whole for first, whole, second in shuttle.dependencies()}
    return {
        "cells": len(set(shuttle.cells())),
        "dependencies": len(sums),
        "n11 + n21": sums[((0,), (0,)), ((1,), (0,))],
    }


@claim(
    "walk-2x2",
    where="the 2x2 case",
    printed={"steps": 5},
    note="Entries up to 5; four steps are not enough. Two lines are misprinted: U(n21) begins min{n++, ...}, "
    "and U(n11) is min{n1+, n+1 + min{0, n+2 - n2+}}.",
)
def walk_on_the_square() -> dict[str, int]:
    """In the printed order, the shuttle reaches Fréchet's bounds at the first step of its second pass."""
    order = [((0, 0), (0, 1)), ((0, 1), (1, 1)), ((1, 0), (1, 1)), ((0, 0), (1, 0))]
    needed = []
    for table in two_by_two_tables():
        shuttle, goal = Shuttle(table, [0, 1]), frechet_bounds(table, [0, 1])
        last = max((step for step, pair in enumerate(order * 2, 1) if shuttle.apply(*pair)), default=0)
        needed.append(last if shuttle.bounds() == goal else 9)
    return {"steps": max(needed)}


@claim("two-way", where="(23.14) to (23.19)", printed=True, note="All 3x3 tables with total up to 4.")
def two_way_bounds_on_merged_cells() -> bool:
    """In a two-way table the shuttle gives Fréchet's bounds, also for merged cells."""
    return np.array_equal(shuttled(TWO_WAY), merged_frechet(TWO_WAY))


@claim(
    "min-vs-max",
    where="(23.20) to (23.22)",
    printed="min or max of one argument",
    expected={"one argument is sharp": False, "max with 0 is sharp": True},
    verdict="misprint",
    note="The lower bound is max{0, n(C1) + n(C2) - n(C1 meet C2)}.",
)
def lower_bound_needs_zero() -> dict[str, bool]:
    """Given two margins, the lower bound is the sum of their entries less the entry that they share."""
    pairs = []
    for model in DISJOINT + OVERLAPPING:
        first, second, shared = (margin(samples(model), axes) for axes in model.cliques + model.separators)
        pairs.append((first + second - shared, truth(model, model.subsets[-1])[0]))
    return {
        "one argument is sharp": all(np.array_equal(bound, true) for bound, true in pairs),
        "max with 0 is sharp": all(np.array_equal(np.maximum(bound, 0), true) for bound, true in pairs),
    }


@claim("ind-map", where="IND", printed=list(range(1, 25)), note="On a 2x3x4 table.")
def compound_index_is_a_bijection() -> list[int]:
    """The mixed-radix index IND numbers the cells of a margin from 1, each once."""
    sides = (2, 3, 4)
    cells = itertools.product(*(range(1, side + 1) for side in sides))
    return sorted(1 + sum(math.prod(sides[r + 1 :]) * (i - 1) for r, i in enumerate(cell)) for cell in cells)


@claim(
    "compound",
    where="proof of Prop. 8.4",
    printed="the same",
    expected={"merged cells": (81, 225), "same bounds on ordinary cells": True},
    verdict="false",
    note="Not literally: for [12][34] on 2^4 the two runs have different cells. The conclusion holds.",
)
def compound_variables() -> dict[str, Any]:
    """The shuttle on a table is the same as that on the two-way table of compound variables."""
    model = Model((2,) * 4, "12 34", 3)
    runs = [(Shuttle(t, model.cliques).run(), Shuttle(t.reshape(4, 4), [0, 1]).run()) for t in samples(model)]
    bounds = [(whole.bounds(), flat.bounds()) for whole, flat in runs]
    return {
        "merged cells": tuple(run.cell_count for run in runs[0]),
        "same bounds on ordinary cells": all(
            np.array_equal(np.ravel([a.lower, a.upper]), np.ravel([b.lower, b.upper])) for a, b in bounds
        ),
    }


@claim(
    "induction",
    where="(23.23)",
    printed=True,
    note="Of the two citations of (23.23), one means the display before.",
)
def recursion_gives_frechet() -> bool:
    """Adding one clique at a time by (23.23) gives (23.5)."""
    agreed = []
    for model in DECOMPOSABLE:
        tables = samples(model)
        lower = upper = margin(tables, model.cliques[0])
        for clique, separator in zip(model.cliques[1:], model.separators, strict=True):
            lower = np.maximum(0, lower + margin(tables, clique) - margin(tables, separator))
            upper = np.minimum(upper, margin(tables, clique))
        agreed.append(np.array_equal([lower, upper], frechet(model, model.subsets[-1])))
    return all(agreed)
