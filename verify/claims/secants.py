"""Section 22.1.2 and Table 22.2: the dimensions and equations of latent class models.

The supplement writes Sec_r for r + 1 classes, and n_i for a variable with n_i + 1 levels.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from algebra import minors
from models import IndependenceModel, LatentClassModel
from verify import claim

CHAPTER = 22

Format = tuple[tuple[int, ...], int]

# The levels and classes of each row of Table 22.2, with the dimension printed there.
TABLE: dict[Format, int] = {
    ((2, 2), 2): 3,
    ((3, 3), 2): 7,
    ((4, 5), 3): 17,
    ((2, 2, 2), 2): 7,
    ((2, 2, 2), 3): 7,
    ((2, 2, 2), 4): 7,
    ((3, 3, 3), 2): 13,
    ((3, 3, 3), 3): 20,
    ((3, 3, 3), 4): 25,
    ((3, 3, 3), 5): 26,
    ((3, 3, 3), 6): 26,
    ((5, 2, 2), 3): 17,
    ((4, 2, 2), 3): 14,
    ((3, 3, 2), 5): 17,
    ((6, 3, 2), 5): 34,
    ((10, 3, 2), 5): 54,
    ((2, 2, 2, 2), 2): 9,
    ((2, 2, 2, 2), 3): 13,
    ((2, 2, 2, 2), 4): 15,
    ((2, 2, 2, 2), 5): 15,
    ((2, 2, 2, 2), 6): 15,
}


def _label(shape: Iterable[int], classes: int) -> str:
    return f"{'x'.join(map(str, shape))}/{classes}"


def _dimension(n: Iterable[int], r: int) -> int:
    """Return the proved dimension of Sec_r of the product of the spaces P^n_i."""
    return LatentClassModel([side + 1 for side in n], classes=r + 1).dimension(proof=True)


def _expected(n: tuple[int, ...], r: int) -> int:
    return min(math.prod(side + 1 for side in n) - 1, (r + 1) * sum(n) + r)


def _formats(factors: int, largest: int) -> Iterator[tuple[int, ...]]:
    return itertools.combinations_with_replacement(range(1, largest + 1), factors)


def _tally(outcomes: Iterable[bool]) -> dict[str, int]:
    counts = Counter(outcomes)
    return {"cases": counts.total(), "failures": counts[False]}


@claim("indep-dim", where="22.1.1", printed=2, evidence="proved")
def surface_of_independence() -> int:
    """The 2x2 independence model is a surface in the 3-simplex."""
    return IndependenceModel((2, 2)).dimension(proof=True)


@claim(
    "segre-index",
    where="22.1.2",
    printed={"3x3 model": 5, "Sec_1(P^1 x P^2)": 5},
    expected={"3x3 model": 7, "Sec_1(P^1 x P^2)": 5},
    verdict="misprint",
    evidence="proved",
    note="The dimensions differ. The model is Sec_1(P^2 x P^2), as P^n comes from R^(n+1), not from R^n.",
)
def segre_variety_of_the_two_class_model() -> dict[str, int]:
    """The two-class model of 3x3 tables is Sec_1(P^1 x P^2)."""
    model = LatentClassModel((3, 3), classes=2)
    return {"3x3 model": model.dimension(proof=True), "Sec_1(P^1 x P^2)": _dimension((1, 2), 1)}


@claim("segre-3x3", where="22.1.2", printed=(True, True), evidence="proved", note="Dimensions 4 and 7.")
def rank_loci_of_three_by_three_matrices() -> tuple[bool, ...]:
    """The 2x2 minors of a 3x3 matrix define P^2 x P^2, and the determinant its secant line variety."""
    ideals = [LatentClassModel((3, 3), classes).ideal(proof=True) for classes in (1, 2)]
    ring = ideals[0].ring
    matrix = [ring.gens[0:3], ring.gens[3:6], ring.gens[6:9]]
    return tuple(
        ideal.contains(locus := ring.ideal(minors(matrix, size)), proof=True)
        and locus.contains(ideal, proof=True)
        for size, ideal in enumerate(ideals, 2)
    )


@claim(
    "expected-dim",
    where="22.1.2",
    printed={"2x2/1": 1, "2x2x2/2": 3},
    expected={"2x2/1": 2, "2x2x2/2": 7},
    verdict="misprint",
    evidence="proved",
    note="The bound is min{N, (r+1) sum n_i + r}. With the product, as printed, these two exceed it.",
)
def bound_by_counting_parameters() -> dict[str, int]:
    """The dimension of Sec_r is at most min{N, (r+1) prod n_i + r}."""
    models = LatentClassModel((2, 2), classes=1), LatentClassModel((2, 2, 2), classes=2)
    return {_label(m.shape, m.classes): m.dimension(proof=True) for m in models}


@claim(
    "thm22.2",
    where="Theorem 22.2",
    printed={"cases": 28, "failures": 0},
    note="All n_1 <= n_2 <= 7; the theorem needs that order, which it does not state.",
)
def two_factors() -> dict[str, int]:
    """With two factors, Sec_r is defective for 1 <= r < min n_i, and first fills its space at r = n_1."""

    def holds(n: tuple[int, ...]) -> bool:
        dimensions = [_dimension(n, r) for r in range(n[0] + 1)]
        defective = all(dimensions[r] < _expected(n, r) for r in range(1, n[0]))
        return defective and dimensions[-2] < dimensions[-1] == (n[0] + 1) * (n[1] + 1) - 1

    return _tally(map(holds, _formats(2, 7)))


@claim(
    "thm22.3", where="Theorem 22.3", printed={"cases": 126, "failures": 0}, note="All n_i <= 6, and r >= 1."
)
def three_factors_and_few_classes() -> dict[str, int]:
    """With three factors and r <= min(n_1, n_2, n_3), Sec_r has the expected dimension."""
    return _tally(_dimension(n, r) == _expected(n, r) for n in _formats(3, 6) for r in range(1, n[0] + 1))


@claim(
    "thm22.4",
    where="Theorem 22.4",
    printed={"cases": 40, "failures": 0},
    note="All n_i <= 5, and 2x2xK up to K = 11, where the dimension is 2K + 3.",
)
def three_factors_and_two_classes() -> dict[str, int]:
    """With three factors, the secant line variety has the expected dimension."""
    formats = [*_formats(3, 5), *((1, 1, k) for k in range(6, 11))]
    return _tally(_dimension(n, 1) == _expected(n, 1) for n in formats)


@claim(
    "rem22.1",
    where="Remark 22.1",
    printed=8,
    expected=7,
    verdict="misprint",
    evidence="proved",
    note="The remark is about three-way tables.",
)
def formula_applied_to_three_by_three_tables() -> int:
    """The two-class model of 3x3 tables has the expected dimension."""
    return _dimension((2, 2), 1)


@claim(
    "thm22.5",
    where="Theorem 22.5",
    printed={"cases": 1163, "failures": 0},
    note="3 to 8 factors, at most 7 levels and 600 cells, r >= 1. The bracket must be the floor: "
    "with the ceiling, 2x2x3 with 3 classes would have dimension 14, not 11.",
)
def many_factors() -> dict[str, int]:
    """If t >= 3 and [(sum n_i + 1)/2] >= max(n_t + 1, r + 1), then Sec_r has dimension (r+1) sum n_i + r."""
    formats = (n for t in range(3, 9) for n in _formats(t, 6) if math.prod(side + 1 for side in n) <= 600)
    return _tally(
        _dimension(n, r) == (r + 1) * sum(n) + r
        for n in formats
        if (half := (sum(n) + 1) // 2) > n[-1]
        for r in range(1, half)
    )


@claim(
    "thm22.6",
    where="Theorem 22.6",
    printed={(2, 1): 1, (3, 1): 2, (2, 2): 7, (2, 3): 127, (3, 2): 80, (4, 2): 1023},
    note="The keys are (q, k). The theorem's list of spaces skips P^6, where q = 7.",
)
def formats_of_hamming_codes() -> dict[tuple[int, int], int]:
    """With t = (q^k - 1)/(q - 1) variables of q levels, q^(t-k) classes fill the space exactly."""
    dimensions = {}
    for q, k in (2, 1), (3, 1), (2, 2), (2, 3), (3, 2), (4, 2):
        t = (q**k - 1) // (q - 1)
        dimensions[q, k] = _dimension([q - 1] * t, q ** (t - k) - 1)
    return dimensions


@claim("table22.2", where="Table 22.2", printed=list(TABLE.values()), evidence="proved")
def effective_dimensions() -> list[int]:
    """The effective dimensions of 21 latent class models, of which the book could confirm only six."""
    return [LatentClassModel(shape, classes).dimension(proof=True) for shape, classes in TABLE]


@claim(
    "table22.2-ideals",
    where="Table 22.2",
    printed="15 rows computationally infeasible",
    expected={
        "3x3/2": {3: 1},
        "4x5/3": {4: 5},
        "3x3x3/2": {3: 222},
        "3x3x3/3": {4: 27},
        "3x3x3/4": {9: 1},
        "5x2x2/3": {4: 5},
        "4x2x2/3": {4: 1},
        "6x3x2/5": {6: 1},
        "10x3x2/5": {6: 210},
        "2x2x2x2/2": {3: 32},
        "2x2x2x2/3": {4: 2},
    },
    evidence="proved",
    note="The column that the book could not print: for levels/classes, the number of minimal generators in "
    "each degree. The other ten rows have the zero ideal.",
)
def minimal_generators() -> dict[str, dict[int, int]]:
    """The whole ideal of each of the 21 models."""
    ideals = {_label(*row): LatentClassModel(*row).ideal(proof=True) for row in TABLE}
    return {row: dict(Counter(f.degree() for f in ideal.gens)) for row, ideal in ideals.items() if ideal.gens}
