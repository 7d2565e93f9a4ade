"""The lists of 4x4 grids in 24.3.2 and 24.3.3, regenerated from the coefficient system.

Both lists have the symbol 4 at (4, 4), and code two levels by -1 and +1. The printed values are the entries
that are legible in our copy of the supplement.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from typing import Any

from models import Grid, Sudoku, Word
from verify import claim

CHAPTER = 24


@cache
def all_grids() -> list[Grid]:
    """Return the solutions of the 4x4 coefficient system."""
    return sorted(Sudoku(2).solutions("groebner", proof=True))


@cache
def listed_grids(regular: bool) -> list[Grid]:
    """Return the regular grids with 4 at (4, 4), or the others."""
    return [grid for grid in all_grids() if grid[4, 4] == 4 and grid.is_regular() == regular]


def rows_of(grid: Grid) -> str:
    """Return a grid as text, with a stroke between rows."""
    return "/".join("".join(map(str, row)) for row in grid)


def words_with(grid: Grid, size: Fraction) -> list[Word]:
    """Return the words other than 1 whose coefficients are plus or minus `size`, sorted by exponents."""
    return sorted(word for word, b in grid.indicator().terms().items() if word.length and b in (size, -size))


def spelled(word: Word) -> str:
    """Return a word as the supplement prints it."""
    return str(word).replace("*", "")


# The legible rows of terms under each heading of 24.3.2.
REGULAR_TERMS = {
    ("broken rows", "broken columns"): [
        "R1R2C1S1S2 R1C1C2S2 R2C2S1",
        "R1R2C1S1S2 R1C1C2S1 R2C2S2",
        "R1C1C2S1S2 R1R2C1S2 R2C2S1",
    ],
    ("broken rows", "locations"): [
        "R1R2C1S1S2 R2C1C2S1 R1C2S2",
        "R2C1C2S1S2 R1R2C1S1 R1C2S2",
        "R2C1C2S1S2 R1R2C1S2 R1C2S1",
        "R1R2C1S1S2 R2C1C2S2 R1C2S1",
        "R1R2C1S1 R2C1C2S2 R1C2S1S2",
        "R2C1C2S1 R1R2C1S2 R1C2S1S2",
    ],
    ("broken columns", "locations"): [
        "R1R2C2S1S2 R1C1C2S2 R2C1S1",
        "R1R2C2S1S2 R1C1C2S1 R2C1S2",
        "R1C1C2S1S2 R1R2C2S2 R2C1S1",
    ],
    ("locations",): [
        "R1R2C1C2S1S2 R1C2S1 R2C1S2",
        "R1R2C1C2S1S2 R2C1S1 R1C2S2",
        "R1R2C1C2S2 R1C2S1S2 R2C1S1",
        "R1R2C1C2S2 R2C1S1S2 R1C2S1",
        "R1R2C1C2S1 R1C2S1S2 R2C1S2",
        "R1R2C1C2S1 R2C1S1S2 R1C2S2",
    ],
}
# The first five grids of, which go with its first five rows of terms.
REGULAR_GRIDS = (
    "2341/4123/1432/3214 2143/4321/3412/1234 3142/4231/2413/1324 3241/4132/1423/2314 1243/4312/3421/2134"
)


@claim(
    "regular-lists",
    where="24.3.2",
    printed={"rows of terms": 18, "grids with their terms": 5},
    evidence="proved",
    note="Counts the legible entries that the regenerated list has, under the same heading.",
)
def regular_lists() -> dict[str, int]:
    """The listed regular grids have the listed terms and symmetries."""
    grids = {
        (g.symmetries(), frozenset(map(spelled, words_with(g, Fraction(1, 4))))): g
        for g in listed_grids(True)
    }
    found = {
        heading: [grids.get((heading, frozenset(row.split()))) for row in rows]
        for heading, rows in REGULAR_TERMS.items()
    }
    pairs = zip(found["broken rows", "locations"], map(Grid, REGULAR_GRIDS.split()), strict=False)
    return {
        "rows of terms": sum(grid is not None for listed in found.values() for grid in listed),
        "grids with their terms": sum(computed == printed for computed, printed in pairs),
    }


# Each block of 24.3.3: the subscripts of its eight columns, its four rows of signs, and its four grids.
BLOCKS = {
    "1a": (
        "100110 100111 101110 101111 110110 110111 111110 111111",
        "-++++++- ++-++-++ +-++++-+ +++--+++",
        "2413/1342/4231/3124 4213/3142/2431/1324 2431/3142/4213/1324 4231/1342/2413/3124",
    ),
    "1b": (
        "100101 100111 101101 101111 110101 110111 111101 111111",
        "-++++++- +++--+++ ++-++-++ +-++++-+",
        "3412/1243/4321/2134 4321/1243/3412/2134 4312/2143/3421/1234 3421/2143/4312/1234",
    ),
    "1c": (
        "011010 011011 011110 011111 111010 111011 111110 111111",
        "+-++++-+ -++++++- ++-++-++ +++--+++",
        "",
    ),
    "1d": (
        "011001 011011 011101 011111 111001 111011 111101 111111",
        "+-++++-+ -++++++- +++--+++ ++-++-++",
        "",
    ),
    "2a": (
        "100101 100110 101101 101110 110101 110110 111101 111110",
        "+++--+++ ++-++-++ +-++++-+ -++++++-",
        "4123/3241/1432/2314 4132/2341/1423/3214 1423/2341/4132/3214 1432/3241/4123/2314",
    ),
    "2b": (
        "011001 011010 011101 011110 111001 111010 111101 111110",
        "+-++++-+ -++++++- +++--+++ ++-++-++",
        "1243/4312/2431/3124 1342/4213/3421/2134 4213/1342/3421/2134 4312/1243/2431/3124",
    ),
    "2c": (
        "010110 010111 011010 011011 110110 110111 111010 111011",
        "+++--+++ ++-++-++ +-++++-+ -++++++-",
        "1243/3421/4132/2314 3241/1423/4312/2134 3421/1243/4132/2314 1423/3241/4312/2134",
    ),
    "2d": (
        "010101 010111 011001 011011 110101 110111 111001 111011",
        "+++--+++ ++-++-++ -++++++- +-++++-+",
        "1342/2431/4123/3214 2341/1432/4213/3124 1432/2341/4213/3124 2431/1342/4123/3214",
    ),
    "2e": (
        "010110 010111 011110 011111 100110 100111 101110 101111",
        "+-++++-+ ++-++-++ +++--+++ -++++++-",
        "3142/2431/4213/1324 1342/2413/4231/3124 3142/4213/2431/1324 1342/4231/2413/3124",
    ),
    "2f": (
        "010101 010111 011101 011111 100101 100111 101101 101111",
        "+-++++-+ ++-++-++ +++--+++ -++++++-",
        "2143/4312/3421/1234 2143/3421/4312/1234 1243/3412/4321/2134 1243/4321/3412/2134",
    ),
    "3a": (
        "010101 010110 011001 011010 110101 110110 111001 111010",
        "+++--+++ ++-++-++ -++++++- +-++++-+",
        "2143/3412/4231/1324 3142/2413/4321/1234 3412/2143/4231/1324 2413/3142/4321/1234",
    ),
    "3b": (
        "010101 010110 011101 011110 100101 100110 101101 101110",
        "-++++++- +-++++-+ ++-++-++ +++--+++",
        "2341/4132/1423/3214 2341/1423/4132/3214 3241/1432/4123/2314 3241/4123/1432/2314",
    ),
}


@cache
def sign_tables() -> dict[str, dict[str, str]]:
    """Return, by the subscripts of the terms of size 1/8, each non-regular grid's row of signs."""
    tables: dict[str, dict[str, str]] = defaultdict(dict)
    for grid in listed_grids(False):
        f, words = grid.indicator(), words_with(grid, Fraction(1, 8))
        subscripts = " ".join("".join(map(str, word)) for word in words)
        tables[subscripts][rows_of(grid)] = "".join("-+"[f.coefficient(w) == Fraction(1, 8)] for w in words)
    return dict(tables)


@claim(
    "sign-tables",
    where="24.3.3",
    printed={
        "blocks": len(BLOCKS),
        "signs": {name: set(signs.split()) for name, (_, signs, _) in BLOCKS.items()},
        "grids": {name: set(grids.split()) for name, (_, _, grids) in BLOCKS.items() if grids},
    },
    evidence="proved",
    note="Holds as sets. The grids of blocks 1c and 1d are not legible.",
)
def blocks_as_sets() -> dict[str, Any]:
    """The 48 non-regular grids fall into the 12 printed blocks of four grids and four rows of signs."""
    tables = {name: sign_tables()[subscripts] for name, (subscripts, _, _) in BLOCKS.items()}
    return {
        "blocks": len(sign_tables()),
        "signs": {name: set(table.values()) for name, table in tables.items()},
        "grids": {name: set(table) for name, table in tables.items() if BLOCKS[name][2]},
    }


IN_ORDER = {name: (1, 2, 3, 4) for name, (_, _, grids) in BLOCKS.items() if grids}


@claim(
    "sign-tables-order",
    where="24.3.3",
    printed=IN_ORDER,
    expected=IN_ORDER | {"2c": (2, 1, 3, 4), "2d": (2, 1, 3, 4), "2e": (2, 3, 1, 4), "3b": (2, 3, 4, 1)},
    verdict="misprint",
    evidence="proved",
    note="The text does not promise this order, but its layout suggests it; four blocks depart from it.",
)
def rows_of_the_grids() -> dict[str, tuple[int, ...]]:
    """In each block, the grids have the rows of signs in the order printed."""
    return {
        name: tuple(signs.split().index(sign_tables()[subscripts][grid]) + 1 for grid in grids.split())
        for name, (subscripts, signs, grids) in BLOCKS.items()
        if grids
    }
