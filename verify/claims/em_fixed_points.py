"""The fixed points of EM for the 100 Swiss Francs table, and the Matlab routines."""

from fractions import Fraction
from typing import Any

import numpy as np

from algebra import Polynomial, PolynomialRing
from models import LatentClassModel, is_em_fixed
from verify import claim, not_checkable

CHAPTER = 22

COUNTS = 2 + 2 * np.eye(4, dtype=int)


def block_table(partner: int) -> Any:
    """Return the fitted table in which level 0 goes with `partner`, and the other two go together."""
    first = np.isin(range(4), [0, partner])
    return np.where(first[:, None] == first, 3, 2).astype(object) / Fraction(40)


def lone_table(level: int) -> Any:
    """Return the fitted table that keeps the count 4 of one level."""
    table = np.full((4, 4), Fraction(8, 3))
    table[level, :] = table[:, level] = Fraction(2)
    table[level, level] = Fraction(4)
    return table / 40


def expected_shares() -> Any:
    """Return the E step for one class at a point with the first block table, over the class's weight."""
    ring = PolynomialRing("w a1 a2 a3 b1 b2 b3 a4 b4")
    ratios = COUNTS / (40 * block_table(1))
    return np.array(
        [[ring(f"a{i + 1} * b{j + 1}") * ratios[i, j] for j in range(4)] for i in range(4)], object
    )


def on_simplices(f: Polynomial) -> Polynomial:
    """Return `f` with the last probability of each variable replaced by one minus the others."""
    return f.subs({"a4": f.ring("1 - a1 - a2 - a3"), "b4": f.ring("1 - b1 - b2 - b3")})


@claim(
    "em-fixed",
    where="22.3",
    printed=7,
    evidence="proved",
    note="Proved for every parameter point of each table, by ideal membership. The equalities among the "
    "alphas and betas in (22.5) are not enough without its conditions on the fitted values.",
)
def fixed_tables() -> int:
    """EM fixes all parameters that give one of the three block tables or the four tables with 8/3."""
    model = LatentClassModel((4, 4), classes=2)
    tables = [*map(block_table, (1, 2, 3)), *map(lone_table, range(4))]
    return sum(is_em_fixed(model, COUNTS, model.fibre(table), proof=True) for table in tables)


PRINTED_UPDATE = "w + ((a1 - a2)*(b1 - b2) + (a3 - a4)*(b3 - b4))/3"
RIGHT_UPDATE = "w*(1 + ((a1 - a2)*(b1 - b2) + (a3 - a4)*(b3 - b4))/3)"


@claim(
    "em-lambda",
    where="22.3",
    printed=[PRINTED_UPDATE],
    expected=[RIGHT_UPDATE],
    verdict="misprint",
    evidence="proved",
    note="The correction lacks the factor lambda_t. It vanishes under (22.5), so the conclusion stands.",
)
def update_of_the_weight() -> list[str]:
    """At the first block table, EM adds (1/3)[...] - (1/3)[...] to a class's weight w."""
    total = expected_shares().sum()
    update = total.ring("w") * total
    return [text for text in (PRINTED_UPDATE, RIGHT_UPDATE) if not on_simplices(update - total.ring(text))]


@claim(
    "em-alpha-beta",
    where="22.3",
    printed=8,
    evidence="proved",
    note="All eight formulas hold when the weight is unchanged; the text lacks the line for beta_1.",
)
def updates_of_the_distributions() -> int:
    """At the first block table, EM takes a1 to a1 (1 + b1/3 - b2/3), and likewise for the other seven."""
    shares = expected_shares()
    ring = shares[0, 0].ring
    return sum(
        not on_simplices(sums[i - 1] - ring(f"{x}{i} * (1 + {y}{i}/3 - {y}{partner}/3)"))
        for x, y, sums in (("a", "b", shares.sum(axis=1)), ("b", "a", shares.sum(axis=0)))
        for i, partner in ((1, 2), (2, 1), (3, 4), (4, 3))
    )


@claim(
    "matlab-df",
    where="22.4, em_lsm",
    printed=[-2, -1, 2, 1],
    expected=[0, 1, 4, 2],
    verdict="false",
    evidence="proved",
    note="For 2x2, 3x3 and 4x4 with two classes and 2x2x2x2 with three. Subtract the dimension instead.",
)
def degrees_of_freedom() -> list[int]:
    """A model's degrees of freedom are its cells, less one, less its parameters."""
    cases = [((2, 2), 2), ((3, 3), 2), ((4, 4), 2), ((2, 2, 2, 2), 3)]
    return [LatentClassModel(shape, classes).degrees_of_freedom(proof=True) for shape, classes in cases]


not_checkable(
    "matlab-rest",
    where="22.4",
    statement="The other Matlab routines work, and Singular cannot finish the entries marked N/A or `solve`.",
    reason="These are statements about other programs on the authors' machine, not about mathematics.",
)
