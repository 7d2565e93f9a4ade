"""Designs and sudoku. The baselines are the defining formulas in numpy or plain Python."""

import io
import itertools
import math
from functools import partial

import numpy as np

from benchmarks.harness import Case, timed
from benchmarks.peers import timed_singular
from models import CoefficientSystem, Design, Grid, Sudoku, count_orthogonal_arrays, exchanges, move_graph

SEVENTEEN_CLUES = "000000010400000000020000000000050407008000300001090000300400200050100000000806000"
HARD_PUZZLE = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."


def close(ours, theirs):
    return np.allclose(np.array(ours, float), theirs, rtol=1e-6)


def singular_degree(system):
    ideal = system().ideal()
    setup = f"ring r = 0, ({','.join(ideal.ring.names)}), dp; ideal i = {','.join(map(str, ideal.gens))};"
    return timed_singular(setup, "int d = vdim(std(i));", "d")


def degree_case(name, system, **options):
    def ours():
        return str(system().ideal().degree())

    return Case(f"degree of {name}", ours, "Singular", partial(singular_degree, system), **options)


def grids_by_groebner_basis():
    grids = list(Sudoku(2).solutions("groebner"))
    return len(grids), sum(grid.is_regular() for grid in grids)


def backtracking(text):
    """Count the solutions of a 9x9 puzzle, always filling a cell with the fewest candidates."""
    places = [(k // 9, 9 + k % 9, 18 + k // 27 * 3 + k % 9 // 3) for k in range(81)]
    free = [set(range(1, 10)) for _ in range(27)]
    for place, symbol in zip(places, text, strict=True):
        for region in place if symbol not in ".0" else ():
            free[region].remove(int(symbol))

    def count(empty):
        if not empty:
            return 1
        options, place = min(
            ((free[r] & free[c] & free[b], (r, c, b)) for r, c, b in empty), key=lambda o: len(o[0])
        )
        total = 0
        for symbol in options:
            for region in place:
                free[region].remove(symbol)
            total += count(empty - {place})
            for region in place:
                free[region].add(symbol)
        return total

    return count({place for place, symbol in zip(places, text, strict=True) if symbol in ".0"})


def puzzle_case(name, text, **options):
    return Case(name, lambda: Sudoku(text).count(), "backtracking", partial(backtracking, text), **options)


def shuffled_grid(p):
    """Return a grid with permuted symbols, whose indicator has many terms."""
    rows, columns = np.indices((p * p, p * p))
    return np.random.default_rng(p).permutation(p * p)[(p * (rows % p) + rows // p + columns) % (p * p)] + 1


def float_terms(runs, levels):
    counts = np.bincount(np.ravel_multi_index(tuple(runs.T), levels), minlength=math.prod(levels))
    return int((np.abs(np.fft.fftn(counts.reshape(levels))) > 1e-7).sum())


def grid_case(p, target=None):
    def ours():
        cells = shuffled_grid(p)
        return timed(lambda: Grid(cells).indicator(), len)

    def peer():
        points = Grid(shuffled_grid(p)).points()
        return timed(lambda: float_terms(points, [p] * 6))

    return Case(f"indicator of a {p * p}x{p * p} grid", ours, "numpy FFT (inexact)", peer, target)


def random_runs(runs, levels):
    return np.random.default_rng(runs).integers(0, levels, (runs, len(levels)))


def design_case(name, runs, levels, ours, peer_name, peer, **options):
    def side(work):
        array = random_runs(runs, levels)
        return timed(lambda: work(array))

    return Case(
        f"{name}, {runs} runs in {len(levels)} factors",
        partial(side, lambda array: ours(Design(array, levels))),
        peer_name,
        partial(side, lambda array: peer(array, levels)),
        **options,
    )


def float_pattern(runs, levels):
    """Multiply out each pair's polynomial, one run against all at a time."""
    total = np.zeros(len(levels) + 1)
    for run in runs:
        products = np.zeros((len(levels) + 1, len(runs)))
        products[0] = 1
        for i, contrast in enumerate((np.array(levels) * (runs == run) - 1).T):
            products[1 : i + 2] += contrast * products[: i + 1]
        total += products.sum(axis=1)
    return total / len(runs) ** 2


def short_words(runs, levels):
    signs = 2 * runs.T - 1
    subsets = (s for k in (1, 2, 3) for s in itertools.combinations(range(len(levels)), k))
    return sum(bool(signs[list(subset)].prod(axis=0).sum()) for subset in subsets)


def is_closed(runs):
    differences = {row.tobytes() for row in runs ^ runs[0]}
    return all((a ^ b).tobytes() in differences for a in runs for b in runs)


def regularity_case(runs, factors):
    def array():
        return np.bitwise_count(np.arange(runs)[:, None] & np.arange(runs - factors, runs)) % 2

    name = f"regularity, {runs} runs in {factors} factors"
    return Case(name, lambda: Design(array()).is_regular(), "all pairs", lambda: is_closed(array()))


def csv_case(runs):
    def side(read):
        import pandas as pd

        text = pd.DataFrame(random_runs(runs, [3] * 8), columns=list("ABCDEFGH")).to_csv(index=False)
        return timed(lambda: read(io.StringIO(text)), len)

    def by_pandas(file):
        import pandas as pd

        return pd.read_csv(file, dtype="category")

    return Case(f"read {runs} runs", partial(side, Design.read_csv), "pandas", partial(side, by_pandas))


def move_case(p):
    def ours():
        f = Grid(shuffled_grid(p)).indicator()
        return [len(move.polynomial(f)) for move in exchanges(p)[::4]]

    def peer():
        grid = Grid(shuffled_grid(p))
        return [len(move(grid).indicator() - grid.indicator()) for move in exchanges(p)[::4]]

    return Case(f"polynomials of moves, {p * p}x{p * p}", ours, "difference of indicators", peer)


def array_case(levels, runs):
    return Case(
        f"fractions of strength 2 by Gröbner basis, {runs} runs in {len(levels)} factors",
        lambda: len(CoefficientSystem(levels, runs, 2).designs()),
        "our search",
        lambda: count_orthogonal_arrays(levels, runs, 2),
    )


CASES = [
    degree_case("the 4x4 system", lambda: Sudoku(2).coefficient_system()),
    degree_case("the 4x4 system with a clue", lambda: Sudoku(2, {(4, 4): 4}).coefficient_system(), slow=True),
    degree_case("2^5 with 12 runs and strength 2", lambda: CoefficientSystem([2] * 5, 12, 2)),
    degree_case("2^5 with 16 runs and strength 2", lambda: CoefficientSystem([2] * 5, 16, 2)),
    Case("the 288 grids by Gröbner basis", grids_by_groebner_basis, target_seconds=2),
    Case("building the 9x9 system", lambda: len(Sudoku(3).coefficient_ideal().gens)),
    array_case([2] * 4, 8),
    array_case([2] * 5, 8),
    array_case([2] * 5, 12),
    grid_case(2),
    grid_case(3, target=0.02),
    grid_case(4, target=0.5),
    grid_case(6),
    puzzle_case("a 17-clue puzzle, shown unique", SEVENTEEN_CLUES, target_seconds=1),
    puzzle_case("a hard 21-clue puzzle, shown unique", HARD_PUZZLE),
    puzzle_case("all solutions without one of its clues", HARD_PUZZLE.replace("8", ".", 1)),
    *(move_case(p) for p in (2, 3, 4)),
    Case("the graph of the 288 grids", lambda: move_graph("1234/3412/2143/4321").number_of_edges()),
    *(
        design_case(
            "pattern",
            runs,
            levels,
            Design.word_length_pattern,
            "numpy (inexact)",
            float_pattern,
            agree=close,
            target_seconds=target,
        )
        for runs, levels, target in [
            (18, [2] + [3] * 7, None),
            (128, [2] * 40, 0.1),
            (1280, [2, 3] * 20, None),
        ]
    ),
    *(
        design_case(
            "indicator", runs, levels, lambda d: len(d.indicator()), "numpy FFT (inexact)", float_terms
        )
        for runs, levels in [(18, [2] + [3] * 7), (72, [2] * 8 + [3] * 5), (720, [2] * 10 + [3] * 6)]
    ),
    *(
        design_case("words to length 3", runs, [2] * factors, lambda d: len(d.words(3)), "numpy", short_words)
        for runs, factors in [(12, 11), (128, 40), (128, 86)]
    ),
    *(regularity_case(runs, factors) for runs, factors in [(16, 8), (128, 40), (1024, 400)]),
    *(csv_case(runs) for runs in (128, 100_000, 1_000_000)),
]
