"""The coding of sudoku (24.1) and the classification of the 4x4 grids (24.3), coded by -1 and +1."""

import itertools
from collections import Counter, defaultdict
from fractions import Fraction
from typing import Any

from models import Grid, Sudoku
from verify import claim
from verify.claims.sudoku_lists import BLOCKS, all_grids, listed_grids, spelled, words_with

CHAPTER = 24

SYMMETRIES = ROWS, COLUMNS, LOCATIONS = "broken rows", "broken columns", "locations"
LAST_CELL = {(4, 4): 4}
QUARTER = Fraction(1, 4)

FIGURE_CLUES = {(1, k + 1): s for k, s in enumerate([5, 3, 4, 6, 7, 8])} | {(9, 7): 1, (9, 8): 7, (9, 9): 9}


@claim(
    "fig24.1",
    where="Fig 24.1",
    printed="000011 000102 000222 001012 001120 001221 222000 222120 222222",
    expected="000011 000102 000210 001012 001120 001221 222000 222120 222222",
    verdict="misprint",
    evidence="proved",
    note="The symbol 4 at (1, 3) is coded (w1, w0), not (w2, w2).",
)
def coding_of_the_clues() -> str:
    """The nine clues have these powers of w for R1, R2, C1, C2, S1 and S2."""
    return " ".join("".join(map(str, point)) for point in Sudoku(3, FIGURE_CLUES).clues.points())


@claim(
    "box-code",
    where="24.1",
    printed=["R1", "C2"],
    expected=["R1", "C1"],
    verdict="misprint",
    evidence="proved",
)
def factors_of_the_first_box() -> list[str]:
    """The first box is where R1 and C2 are w0."""
    sudoku = Sudoku(3)
    points = [sudoku.point(*place) for place in itertools.product((1, 2, 3), (1, 2, 3), range(1, 10))]
    return [name for axis, name in enumerate(sudoku.factorial.factors) if not any(x[axis] for x in points)]


@claim("counts", where="24.3", printed={"all": (288, 96, 192), "4 at (4,4)": (72, 24, 48)}, evidence="proved")
def numbers_of_grids() -> dict[str, tuple[int, int, int]]:
    """There are 288 grids, 96 of them regular; 72 have 4 in the last cell, 24 of them regular."""
    regular = Counter(grid.is_regular() for grid in all_grids())
    listed = Sudoku(2, LAST_CELL).count("groebner", proof=True)
    return {
        "all": (len(all_grids()), regular[True], regular[False]),
        "4 at (4,4)": (listed, len(listed_grids(True)), len(listed_grids(False))),
    }


@claim("no-symmetric", where="24.3", printed=0, evidence="proved")
def symmetrical_grids() -> int:
    """No 4x4 grid meets all three symmetry conditions."""
    return Sudoku(2, symmetry="all").count("groebner", proof=True)


def _grids_and_regular(*symmetry: str) -> tuple[int, int]:
    grids = list(Sudoku(2, LAST_CELL, symmetry=symmetry).solutions("groebner", proof=True))
    return len(grids), sum(grid.is_regular() for grid in grids)


@claim("remove-one", where="24.3", printed=[(6, 6)] * 3, evidence="proved", note="Of the 72; 24 of the 288.")
def two_symmetries() -> list[tuple[int, int]]:
    """Removing one symmetry condition leaves 6 grids, all regular."""
    return [_grids_and_regular(*pair) for pair in itertools.combinations(SYMMETRIES, 2)]


@claim(
    "remove-two",
    where="24.3",
    printed=dict.fromkeys(SYMMETRIES, (6, 6)),
    expected={ROWS: (24, 12), COLUMNS: (24, 12), LOCATIONS: (42, 18)},
    verdict="false",
    evidence="proved",
    note="Grids and regular grids among the 72, by the condition kept. Each non-regular grid meets one.",
)
def one_symmetry() -> dict[str, tuple[int, int]]:
    """Removing two symmetry conditions also leaves 6 grids, all regular."""
    return {kept: _grids_and_regular(kept) for kept in SYMMETRIES}


PAIRS = {" and ".join(pair): (6, 24) for pair in itertools.combinations(SYMMETRIES, 2)}


@claim(
    "six-each",
    where="24.3, 24.3.2",
    printed=PAIRS | {"symbols": (6, 24)},
    expected=PAIRS | {LOCATIONS: (6, 24)},
    verdict="misprint",
    evidence="proved",
    note="The numbers hold; 'symbols only' should be 'locations only'.",
)
def symmetries_of_regular_grids() -> dict[str, tuple[int, int]]:
    """By their symmetries, the regular grids form four classes of 6 listed grids, and of 24 in all."""
    listed = Counter(grid.symmetries() for grid in listed_grids(True))
    every = Counter(grid.symmetries() for grid in all_grids() if grid.is_regular())
    return {" and ".join(names): (listed[names], number) for names, number in every.items()}


def _coefficients(grids: list[Grid]) -> dict[str, int]:
    """Count the grids by their coefficients, the constant among them."""
    tallies = (Counter(map(str, grid.indicator().terms().values())) for grid in grids)
    order = ["1/4", "-1/4", "1/8", "-1/8"]
    return Counter(", ".join(f"{t[c]} of {c}" for c in sorted(t, key=order.index)) for t in tallies)


TEN_TERMS = "2 of 1/4, 6 of 1/8, 2 of -1/8"


@claim("ten-terms", where="24.3", printed={TEN_TERMS: 48}, evidence="proved", note="For the 48 listed grids.")
def terms_of_listed_grids() -> dict[str, int]:
    """A non-regular grid has the constant 1/4, one more term with 1/4, six with 1/8 and two with -1/8."""
    return _coefficients(listed_grids(False))


@claim(
    "ten-terms-192",
    where="24.3.3",
    printed={TEN_TERMS: 192},
    expected={
        TEN_TERMS: 48,
        "2 of 1/4, 2 of 1/8, 6 of -1/8": 48,
        "1 of 1/4, 1 of -1/4, 4 of 1/8, 4 of -1/8": 96,
    },
    verdict="false",
    evidence="proved",
    note="If it is read of all 192. The sizes of the coefficients hold; the signs need 4 at (4, 4).",
)
def terms_of_all_grids() -> dict[str, int]:
    """All 192 non-regular grids have those ten coefficients."""
    return _coefficients([grid for grid in all_grids() if not grid.is_regular()])


@claim(
    "regular-coefs",
    where="24.3.2",
    printed={"4 of 1/4": 24},
    evidence="proved",
    note="For the 24 listed grids. The other 72 have two coefficients -1/4.",
)
def terms_of_regular_grids() -> dict[str, int]:
    """All the coefficients of a regular grid are 1/4."""
    return _coefficients(listed_grids(True))


def _classes(*sizes: int) -> dict[tuple[int, ...], tuple[int, set[str]]]:
    """Return, for the word counts that so many grids share, that number and their words with 1/4."""
    grids = defaultdict(list)
    for grid in listed_grids(False):
        grids[grid.design().word_counts()].append(grid)
    return {
        counts: (len(members), {spelled(word) for grid in members for word in words_with(grid, QUARTER)})
        for counts, members in grids.items()
        if len(members) in sizes
    }


SIXTEEN = 16, {"R1C2S1", "R1C2S2", "R2C1S1", "R2C1S2"}


@claim(
    "wlp-16",
    where="24.3, 24.3.3",
    printed={(0, 0, 2, 3, 4, 1): SIXTEEN},
    expected={(0, 0, 2, 3, 3, 1): SIXTEEN},
    verdict="misprint",
    evidence="proved",
    note="There are only nine words besides the constant.",
)
def first_class() -> Any:
    """16 grids have the word length pattern (0,0,2,3,4,1), and 1/4 on a word Ri Cj Si or Ri Cj Sj."""
    return _classes(16)


@claim(
    "wlp-24-8",
    where="24.3, 24.3.3",
    printed={
        (0, 0, 2, 5, 2, 0): (24, {"R1C2S1S2", "R2C1S1S2", "R1C1C2S1", "R1C1C2S2", "R1R2C1S1", "R1R2C1S2"}),
        (0, 0, 4, 4, 1, 0): (8, {"R1C1C2S1S2", "R1R2C1S1S2"}),
    },
    evidence="proved",
)
def other_classes() -> Any:
    """24 grids have the pattern (0,0,2,5,2,0) and 8 have (0,0,4,4,1,0), with 1/4 on the words given."""
    return _classes(24, 8)


def _counts_with(value: int) -> tuple[int, int]:
    sudoku = Sudoku(2, LAST_CELL)
    first = sudoku.coefficient_system().with_value(sudoku.point(1, 1, 3), value)
    return first.count(proof=True), first.with_value(sudoku.point(2, 3, 2), value).count(proof=True)


@claim(
    "clues-54-45",
    where="24.3",
    printed=(54, 45),
    expected=(18, 3),
    verdict="false",
    evidence="proved",
    note="The listing's PS appends P, which asks for F = 0 at the clue; it should append P - 1.",
)
def grids_with_clues() -> tuple[int, int]:
    """Of the 72 grids, 54 have 3 at (1, 1), and 45 of those have 2 at (2, 3)."""
    return _counts_with(1)


@claim("clues-54-45-listing", where="24.3.1", printed=(54, 45), evidence="proved")
def grids_without_clues() -> tuple[int, int]:
    """The listing's equations, F = 0 at those two points, have 54 and 45 solutions."""
    return _counts_with(0)


# Each step of the listing: the step that it continues, and the coefficient that it fixes.
BRANCHES = [
    *[(0, "101110", QUARTER), (1, "111011", 0), (1, "111011", QUARTER), (0, "101110", 0)],
    *[(4, "101111", QUARTER), (5, "111010", QUARTER), (5, "111010", 0), (4, "101111", 0)],
    *[(8, "111011", QUARTER), (8, "111011", 0)],
]


@claim(
    "branching",
    where="24.3.1",
    printed=[6, 2, 1, 1, 4, 2, 1, 1, 2, 1, 1],
    evidence="proved",
    note="In places the listing gives b five indices, where it needs six.",
)
def solutions_of_the_branches() -> list[int]:
    """For broken rows and columns there are 6 solutions, which the ten branches divide as stated."""
    systems = [Sudoku(2, LAST_CELL, symmetry=(ROWS, COLUMNS)).coefficient_system()]
    for parent, word, value in BRANCHES:
        systems.append(systems[parent].with_coefficient(word, value))
    return [system.count(proof=True) for system in systems]


@claim(
    "pos-16",
    where="24.3.2, 24.3.3",
    printed=[(16, 16)],
    expected=[(4, 4)],
    verdict="misprint",
    evidence="proved",
)
def cell_of_the_listed_grids() -> list[tuple[int, ...]]:
    """The listed grids have the symbol 4 at (16, 16)."""
    grids = [Grid(text) for _, _, texts in BLOCKS.values() for text in texts.split()]
    cells = itertools.product(range(1, 5), range(1, 5))
    return [cell for cell in cells if all(grid[cell] == 4 for grid in grids)]
