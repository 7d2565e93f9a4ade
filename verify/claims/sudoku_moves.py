"""The propositions on moves between sudoku grids (24.2).

The printed formulas are evaluated here term by term, and compared with the difference of the indicator
functions of the grids before and after the move.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from models import Exchange, FactorialPolynomial, Grid, exchanges, rectangle_exchanges, root_of_unity
from verify import claim
from verify.claims.sudoku_lists import all_grids

CHAPTER = 24

EXAMPLE = "1234/3412/2143/4321"
NINE_BY_NINE = "693784512/487512936/125963874/932651487/568247391/741398625/319475268/856129743/274836159"
FACTORS_OF = {"symbols": (4, 5), "rows": (0, 1), "columns": (2, 3), "bands": (0,), "stacks": (2,)}

Terms = dict[tuple[int, ...], Any]


@cache
def _terms(grid: Grid) -> Terms:
    return {tuple(word): b for word, b in grid.indicator("omega").terms().items()}


def _difference(grid: Grid, move: Exchange) -> Terms:
    change = move(grid).indicator("omega") - grid.indicator("omega")
    return {tuple(word): m for word, m in change.terms().items()}


@cache
def _w(p: int, power: int) -> Any:
    return root_of_unity(p, power).simplified()


def _e(p: int, move: Exchange) -> Terms:
    """Return e = u^alpha - v^alpha for the exponents alpha of the exchanged factors."""
    size = len(FACTORS_OF[move.kind])

    def power(number: int, alpha: tuple[int, ...]) -> Any:
        return _w(p, sum(k * a for k, a in zip(divmod(number - 1, p)[-size:], alpha, strict=True)))

    return {a: power(move.first, a) - power(move.second, a) for a in itertools.product(range(p), repeat=size)}


def _sum_of_12_8(grid: Grid, move: Exchange) -> Terms:
    """Return the formula of Proposition 12.8 without its leading factor."""
    start, e = FACTORS_OF[move.kind][0], _e(grid.p, move)
    stop = start + len(FACTORS_OF[move.kind])
    inner: dict[Any, Any] = defaultdict(int)
    for alpha, b in _terms(grid).items():
        inner[alpha[:start], alpha[stop:]] += b * e[alpha[start:stop]]
    factors = {beta: -value.conjugate() for beta, value in e.items() if value}
    return {
        g[0] + beta + g[1]: c * total for g, total in inner.items() if total for beta, c in factors.items()
    }


@claim(
    "prop12.8",
    where="Prop 12.8",
    printed={"symbols": {2}},
    expected={"symbols": {2}, "rows": {2}, "columns": {2}, "bands": {1}, "stacks": {1}},
    note="It holds for rows and columns too; for bands and stacks the factor is 1/p. In the proof, the inner "
    "sum is over alpha_s. Checked for every exchange on 42 4x4 grids and on a 9x9 grid.",
)
def powers_of_p() -> dict[str, set[int | None]]:
    """An exchange of symbols has the coefficients -conj(e) sum(b e), divided by this power of p."""
    powers: dict[str, set[int | None]] = defaultdict(set)
    for grid in [*all_grids()[::7], Grid(NINE_BY_NINE)]:
        for move in exchanges(grid.p):
            formula, change = _sum_of_12_8(grid, move), _difference(grid, move)
            fitting = (k for k in (2, 1) if formula == {a: m * grid.p**k for a, m in change.items()})
            powers[move.kind].add(next(fitting, None))
    return dict(powers)


@claim(
    "ex12.7-F",
    where="Ex 12.7",
    printed=True,
    evidence="proved",
    note="With two levels coded -1, +1. In the coding of 24.1, both minus signs become plus.",
)
def indicator_of_the_example() -> bool:
    """The grid 1234/3412/2143/4321 has the indicator function (1 - R1 C2 S2)(1 - R2 C1 S1)/4."""
    f = Grid(EXAMPLE).indicator("pm")
    return f == FactorialPolynomial(f.factorial, "(1 - R1*C2*S2)*(1 - R2*C1*S1)/4")


@claim(
    "ex12.7-m",
    where="Ex 12.7",
    printed={"m": Fraction(1, 4), "valid": False},
    expected={"m": Fraction(-1, 4), "valid": False},
    verdict="misprint",
    evidence="proved",
    note="The proof has -1/4, which is right for the printed F; in the coding of 24.1 it is 1/4.",
)
def exchange_across_bands() -> dict[str, object]:
    """Exchanging rows 2 and 3 of that grid has the coefficient m_101010 = 1/4, and is not valid."""
    move = Exchange("rows", 2, 3)
    return {"m": move.coefficient(EXAMPLE, "101010"), "valid": move.is_valid(EXAMPLE)}


def _in_stacks(p: int) -> list[Exchange]:
    return [move for move in rectangle_exchanges(p) if move.kind == "rows"]


def _formula_of_12_10(grid: Grid, move: Exchange) -> tuple[Terms, Terms]:
    """Return the non-zero m and n of Proposition 12.10."""
    p, e = grid.p, _e(grid.p, move)
    (t, left), (_, right) = (divmod(column - 1, p) for column in move.within or ())
    inner: Terms = defaultdict(int)
    for alpha, b in _terms(grid).items():
        inner[alpha[3:]] += e[alpha[:2]] * _w(p, t * alpha[2]) * b
    n: Terms = defaultdict(int)
    for ((a4, *symbol), total), i4 in itertools.product(inner.items(), range(p)):
        n[i4, *symbol] += total * (_w(p, left * (a4 - i4)) + _w(p, right * (a4 - i4)))
    n = {index: value for index, value in n.items() if value}
    heads = {(*i, i3): -_w(p, -t * i3) * c.conjugate() / p**4 for i, c in e.items() if c for i3 in range(p)}
    return {head + tail: c * value for head, c in heads.items() for tail, value in n.items()}, n


def _placements() -> Iterator[tuple[Grid, Exchange]]:
    yield from itertools.product(all_grids()[::3], _in_stacks(2))
    grid = Grid(NINE_BY_NINE)
    yield from ((grid, m) for k, m in enumerate(_in_stacks(3)) if k % 8 == 0 or m(grid).is_sudoku())


@claim(
    "prop12.10",
    where="Prop 12.10",
    printed={"formula": {True}, "valid, a4 = a1 and a3 = a2, n = 0": {(True,) * 3, (False,) * 3}},
    note="The three conditions are equivalent. Checked for every placement in 96 4x4 grids, and in a 9x9 "
    "grid for the valid placements and every eighth of all.",
)
def exchanges_of_two_couples() -> dict[str, set[Any]]:
    """The move has the printed coefficients; it is valid only if a4 = a1 and a3 = a2; then n_0ij = 0."""
    formula, conditions = set(), set()
    for grid, move in _placements():
        m, n = _formula_of_12_10(grid, move)
        a1, a2, a3, a4 = (grid[r, c] for r in (move.first, move.second) for c in move.within or ())
        formula.add(m == _difference(grid, move))
        conditions.add((move(grid).is_sudoku(), (a4, a3) == (a1, a2), all(i4 for i4, _, _ in n)))
    return {"formula": formula, "valid, a4 = a1 and a3 = a2, n = 0": conditions}


@claim(
    "prop12.11",
    where="Prop 12.11",
    printed={True},
    note="Checked as polynomials for all such pairs on eight 4x4 grids, and as grids on a 9x9 grid. The "
    "conditions are not necessary: an exchange of bands commutes with one of rows in a third band.",
)
def commuting_exchanges() -> set[bool]:
    """Two exchanges commute if they act on different factors, or on the same factors at different levels."""

    def pairs(p: int) -> Iterator[tuple[Exchange, Exchange]]:
        for a, b in itertools.combinations(exchanges(p), 2):
            apart = {a.first, a.second}.isdisjoint({b.first, b.second})
            if set(FACTORS_OF[a.kind]).isdisjoint(FACTORS_OF[b.kind]) or (a.kind == b.kind and apart):
                yield a, b

    indicators, large = [grid.indicator() for grid in all_grids()[::37]], Grid(NINE_BY_NINE)
    outcomes = {(a @ b).polynomial(f) == (b @ a).polynomial(f) for f in indicators for a, b in pairs(2)}
    return outcomes | {a(b(large)) == b(a(large)) for a, b in pairs(3)}


def _passes_12_14(f: FactorialPolynomial, move: Exchange) -> bool:
    r_p, r_q = ((-1) ** row for row in (move.first, move.second))  # the code of R2: odd rows have -1
    return all(
        (r_p - r_q) * f.coefficient((0, 1, 1, 0, *i)) == (r_p + r_q) * f.coefficient((1, 1, 1, 0, *i))
        for i in itertools.product((0, 1), repeat=2)
    )


@claim(
    "prop12.14",
    where="Prop 12.14",
    printed={
        "test is right": {True},
        "regular grids with a move": 96,
        "non-regular, with a term 1/8": {True},
    },
    evidence="proved",
    note="The test is right for every placement in all 288 grids. A regular grid has four such moves in its "
    "stacks; 96 of the other grids have four, and 96 have none.",
)
def moves_from_regular_grids() -> dict[str, object]:
    """A linear test finds the valid moves; a regular grid has one, and it leads to a non-regular grid."""
    right, eighths, moves = set(), set(), Counter[Grid]()
    for grid in all_grids():
        f, regular = grid.indicator(), grid.is_regular()
        for move in _in_stacks(2):
            moved = move(grid)
            right.add(_passes_12_14(f, move) == moved.is_sudoku())
            if regular and moved.is_sudoku():
                moves[grid] += 1
                sizes = {b * b for b in moved.indicator().terms().values()}
                eighths.add(Fraction(1, 64) in sizes and not moved.is_regular())
    return {
        "test is right": right,
        "regular grids with a move": len(moves),
        "non-regular, with a term 1/8": eighths,
    }
