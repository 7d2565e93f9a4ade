"""The global solution of the 100 Swiss Francs problem (22.2.3 and 22.3)."""

import itertools
from collections import Counter
from fractions import Fraction
from typing import Any

from models import LatentClassModel, critical_points
from verify import claim

CHAPTER = 22

FRANCS = [[4 if i == j else 2 for j in range(4)] for i in range(4)]
CELLS = list(itertools.product(range(4), repeat=2))


def block_tables() -> set[tuple[Fraction, ...]]:
    """Return the tables with 3/40 in two diagonal blocks of size two, and 2/40 elsewhere."""
    pairs = ({0, partner} for partner in (1, 2, 3))
    return {tuple(Fraction(3 if (i in pair) == (j in pair) else 2, 40) for i, j in CELLS) for pair in pairs}


def eight_thirds_tables() -> set[tuple[Fraction, ...]]:
    """Return the tables with 4/40 in one diagonal cell, 2/40 in its lines, and (8/3)/40 elsewhere."""
    by_matches = (Fraction(8, 3), Fraction(2), Fraction(4))
    return {tuple(by_matches[(i == k) + (j == k)] / 40 for i, j in CELLS) for k in range(4)}


@claim(
    "logliks",
    where="22.2.3, 22.3",
    printed="the block tables are MLEs, and the 8/3 tables are local maxima",
    expected={
        "critical points": 191,
        "positive": [
            ("-110.09812835", "maximum", 3),
            ("-110.15233248", "maximum", 4),
            ("-110.16974861", "saddle", 12),
            ("-110.22395274", "saddle", 6),
        ],
        "the MLEs are the block tables": True,
        "the other maxima are the 8/3 tables": True,
    },
    evidence="proved",
    seconds=240,
    note=(
        "Proved here by exact or interval computation: 191 distinct tables of rank 2 satisfy the likelihood "
        "equations, each as a simple solution; 25 are positive; their Hessians have the stated signs; the "
        "three block tables tie, and beat the other 22 and the best table of rank 1. Taken from the "
        "literature: the ML degree is a weighted Euler characteristic (Rodriguez and Wang), which a "
        "formula argued in the manual's page on likelihood evaluates to 191; "
        "data with that many isolated critical points have no others (Stein factorization); and the "
        "model is all non-negative tables of rank at most 2. All counts are positive, so a maximum has no "
        "zero cell, and is one of the tables compared. No chart is used, and no step rests on a random prime."
    ),
)
def swiss_francs() -> dict[str, Any]:
    """The three block tables are the only global maxima, and the four 8/3 tables are local maxima."""
    points = critical_points(LatentClassModel((4, 4), classes=2), FRANCS, proof=True)
    levels = Counter((f"{point.log_likelihood:.8f}", point.kind) for point in points.positive)
    best = {tuple(point.table.flat) for point in points.mle()}
    maxima = {tuple(point.table.flat) for point in points.positive if point.kind == "maximum"}
    return {
        "critical points": len(points),
        "positive": [(*level, count) for level, count in levels.items()],
        "the MLEs are the block tables": best == block_tables(),
        "the other maxima are the 8/3 tables": maxima - best == eight_thirds_tables(),
    }
