"""Cell bounds against two of HiGHS's integer programs for each cell, and counting and listing tables.

Where the baseline takes minutes or hours, it runs on a few cells, each program is stopped after
`PROGRAM_SECONDS`, and the time is scaled up to all cells. Stopping early can only flatter the baseline.
"""

import itertools
import math
from functools import partial

import numpy as np

from benchmarks.harness import Case, Timed, clock, timed
from models import cell_bounds, count_tables, list_tables, shuttle_bounds

PROGRAM_SECONDS = 1.0
SUDOKU = dict.fromkeys([(0, 1, 2, 3), (0, 1, 4, 5), (2, 3, 4, 5), (0, 2, 4, 5)], 1)
CLUES = "000000010400000000020000000000050407008000300001090000300400200050100000000806000"


def poisson(shape, mean):
    return np.random.default_rng(2024).poisson(mean, shape)


def all_margins(shape, order):
    return list(itertools.combinations(range(len(shape)), order))


def chain(shape):
    return [(axis, axis + 1) for axis in range(len(shape) - 1)]


def label(shape):
    return (
        f"{shape[0]}^{len(shape)}" if len(set(shape)) == 1 and len(shape) > 3 else "x".join(map(str, shape))
    )


def ours(shape, mean, margins, function=cell_bounds):
    counts = poisson(shape, mean)
    return timed(lambda: function(counts, margins), lambda b: np.array([b.lower.ravel(), b.upper.ravel()]))


def baseline(shape, mean, margins, cells=None):
    """Return the bounds that the programs proved, by side and cell."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import csr_array, vstack

    counts, index = poisson(shape, mean).ravel(), np.indices(shape).reshape(len(shape), -1)
    entries = [np.ravel_multi_index(index[list(axes)], [shape[a] for a in axes]) for axes in margins]
    matrix = vstack([csr_array((np.ones(counts.size), (rows, np.arange(counts.size)))) for rows in entries])
    equations = LinearConstraint(matrix, matrix @ counts, matrix @ counts)
    chosen = np.linspace(0, counts.size - 1, cells or counts.size).round().astype(int)
    options = {"mip_rel_gap": 0, "time_limit": PROGRAM_SECONDS}
    start, proved = clock(), {}
    for cell, (side, sign) in itertools.product(chosen, enumerate((1, -1))):
        result = milp(
            sign * np.eye(1, counts.size, cell)[0], constraints=equations, integrality=1, options=options
        )
        if result.status == 0:
            proved[side, cell] = sign * round(result.fun)
    return Timed(proved, (clock() - start) * counts.size / chosen.size)


def same_bounds(bounds, proved):
    return all(bounds[place] == value for place, value in proved.items())


def against_programs(name, shape, mean, margins, cells=None, **options):
    peer_name = "HiGHS, two programs a cell" + (f" (scaled from {cells} cells)" if cells else "")
    peer = partial(baseline, shape, mean, margins, cells)
    return Case(name, partial(ours, shape, mean, margins), peer_name, peer, agree=same_bounds, **options)


def count_one_by_one(shape, mean, order):
    return sum(1 for _ in list_tables(poisson(shape, mean), all_margins(shape, order)))


def count(shape, mean, order):
    return count_tables(poisson(shape, mean), all_margins(shape, order))


def first_tables(shape, mean, order, number):
    return len(list(itertools.islice(list_tables(poisson(shape, mean), all_margins(shape, order)), number)))


def sudoku():
    known = {np.unravel_index(9 * i + int(c) - 1, (3,) * 6): 1 for i, c in enumerate(CLUES) if c != "0"}
    return count_tables(margins=SUDOKU, shape=(3,) * 6, known=known)


CASES = [
    *(
        against_programs(
            f"sharp bounds, {label(shape)} {density}, two-way margins",
            shape,
            mean,
            all_margins(shape, 2),
            cells=3 if math.prod(shape) > 200 else None,
            group="sharp bounds",
        )
        for shape in [(2,) * 6, (4, 4, 4), (5, 5, 5), (2,) * 8]
        for density, mean in [("sparse", 0.5), ("dense", 20)]
    ),
    against_programs(
        "sharp bounds, 8x8x8, two-way margins", (8, 8, 8), 3, all_margins((8, 8, 8), 2), 16, slow=True
    ),
    Case("sharp bounds, 2^6 in the billions", partial(ours, (2,) * 6, 10**9, all_margins((2,) * 6, 2))),
    *(
        against_programs(f"decomposable bounds, {label(shape)}", shape, 5, chain(shape), group="decomposable")
        for shape in [(2,) * 6, (4, 4, 4), (5, 5, 5), (2,) * 8]
    ),
    Case("decomposable bounds, 2^16", partial(ours, (2,) * 16, 5, chain((2,) * 16)), target_seconds=1),
    *(
        Case(f"decomposable bounds, 2^16 x {times}", partial(ours, (*[2] * 16, times), 5, chain((2,) * 17)))
        for times in (10, 100)
    ),
    *(
        Case(f"shuttle, {label(shape)}", partial(ours, shape, 2, all_margins(shape, 2), shuttle_bounds))
        for shape in [(2,) * 6, (5, 5, 5), (2,) * 12]
    ),
    *(
        Case(
            f"count, {label(shape)} with {order}-way margins",
            partial(count, shape, mean, order),
            "listing them",
            partial(count_one_by_one, shape, mean, order),
        )
        for shape, mean, order in [((3, 3), 5, 1), ((3, 3, 3), 3, 2), ((2,) * 6, 8, 4)]
    ),
    Case("count, 5x5 with 1-way margins", partial(count, (5, 5), 3, 1)),
    Case("first 1000 tables, 2^6 with two-way margins", partial(first_tables, (2,) * 6, 20, 2, 1000)),
    Case("count, sudoku with 17 clues", sudoku, target_seconds=1),
]
