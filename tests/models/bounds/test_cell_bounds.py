import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from brute_tables import all_margins, fibre, integer_programs, margin, published, random_problem

from algebra import LimitExceeded, limits
from models import NoTable, Table, cell_bounds, frechet_bounds
from models.bounds import branching
from models.bounds.equations import Equations
from models.bounds.margins import read_margins
from models.bounds.programs import LinearProgram, Proposal
from models.bounds.relaxation import implied_box

GAP = np.array([0, 2, 1, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1]).reshape(2, 2, 2, 2)
GAP_LOWER = [0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]
GAP_UPPER = [1, 2, 1, 2, 1, 0, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1]


def assert_attained(bounds, counts, margins, axes=None):
    for cell in np.ndindex(bounds.shape):
        for side, value in zip(("lower", "upper"), bounds[cell], strict=True):
            table = bounds.witness(cell, side).counts
            assert (table if axes is None else margin(table, axes))[cell] == value
            assert all(np.array_equal(margin(table, one), margin(counts, one)) for one in margins)


@pytest.mark.parametrize("seed", range(150))
def test_bounds_equal_brute_force_with_or_without_the_table(seed):
    counts, margins, extra = random_problem(seed)
    tables = fibre(counts, margins, **extra)
    part = tuple(np.flatnonzero(np.random.default_rng(seed).random(counts.ndim) < 0.6).tolist())
    for source, given in ((counts, margins), (None, published(counts, margins))):
        if len(tables) == 0:
            with pytest.raises(NoTable):
                cell_bounds(source, given, shape=counts.shape, **extra)
            continue
        for axes in (tuple(range(counts.ndim)), part):
            bounds = cell_bounds(source, given, of=axes, shape=counts.shape, **extra)
            values = margin(tables, [0, *(axis + 1 for axis in axes)])
            assert np.array_equal(bounds.lower, values.min(axis=0))
            assert np.array_equal(bounds.upper, values.max(axis=0))
            if source is None:
                assert_attained(bounds, counts, margins, axes)


def test_the_integer_gap_is_closed():
    bounds = cell_bounds(GAP, all_margins(4, 2))
    assert bounds.lower.ravel().tolist() == GAP_LOWER
    assert bounds.upper.ravel().tolist() == GAP_UPPER
    equations = Equations.of(read_margins(GAP, all_margins(4, 2)))
    relaxed = LinearProgram(equations.matrix, equations.totals, equations.totals).minimise(np.eye(16)[1])
    assert relaxed.values[1] == pytest.approx(0)


@pytest.mark.parametrize("fault", ["silent", "noise", "infeasible"])
def test_bounds_stay_right_when_the_solver_is_wrong(monkeypatch, fault):
    random = np.random.default_rng(0)

    def propose(self, cost=None):
        values, duals = random.random(self._width) * 3, random.normal(size=self._height)
        answers = {"silent": ("unknown",), "noise": ("optimal", values, duals)}
        return Proposal(*answers.get(fault, ("infeasible", None, duals)))

    monkeypatch.setattr(LinearProgram, "minimise", propose)
    bounds = cell_bounds(margins=published(GAP, all_margins(4, 2)))
    assert (bounds.lower.ravel().tolist(), bounds.upper.ravel().tolist()) == (GAP_LOWER, GAP_UPPER)


def test_any_multipliers_keep_every_table():
    counts = np.random.default_rng(1).poisson(1.5, (2, 3, 3))
    equations = Equations.of(read_margins(counts, all_margins(3, 2)))
    tables = fibre(counts, all_margins(3, 2)).reshape(-1, counts.size)
    random, narrowed = np.random.default_rng(2), 0
    for _ in range(300):
        duals = random.normal(size=21) * (random.random(21) < 0.15)
        lower, upper = implied_box(equations, duals, equations.lower, equations.upper)
        assert (lower <= tables).all() and (tables <= upper).all()
        narrowed += (upper - lower < equations.upper - equations.lower).any()
    assert narrowed > 10


@pytest.mark.parametrize(("shape", "order", "mean"), [((3, 3, 3), 2, 6), ((2,) * 5, 2, 1), ((2,) * 5, 3, 9)])
def test_bounds_equal_two_integer_programs_for_each_cell(shape, order, mean):
    counts, margins = np.random.default_rng(3).poisson(mean, shape), all_margins(len(shape), order)
    bounds = cell_bounds(counts, margins)
    assert np.array_equal([bounds.lower, bounds.upper], integer_programs(counts, margins))


def test_branching_alone_finds_what_rounding_finds(monkeypatch):
    counts, margins = np.random.default_rng(4).poisson(40, (2,) * 5), all_margins(5, 2)
    expected = cell_bounds(counts, margins)
    monkeypatch.setattr(branching, "nearby_table", lambda *_: None)
    assert cell_bounds(counts, margins) == expected


@pytest.mark.parametrize("seed", range(4))
def test_counts_in_the_billions_are_exact(seed):
    """Far from small counts, adding a multiple of a table moves each bound along a line."""
    random, margins = np.random.default_rng(seed), all_margins(4, 2)
    base, step = random.poisson(2, (2,) * 4), 60 * random.integers(1, 4, (2,) * 4)
    near, next_one = (integer_programs(base + k * step, margins) for k in (10, 11))
    counts = base + 10**8 * step
    bounds = cell_bounds(margins=published(counts, margins))
    assert np.array_equal([bounds.lower, bounds.upper], near + (10**8 - 10) * (next_one - near))
    assert_attained(bounds, counts, margins)


@pytest.mark.parametrize("shape", [(2, 2, 2), (2,) * 4, (3, 2, 2, 2)])
def test_closed_forms_agree_with_the_search(shape):
    counts = np.random.default_rng(5).integers(10**9, size=shape)
    margins = [one for one in all_margins(len(shape), len(shape) - 1) if shape[0] == 2 or 0 in one]
    closed, searched = cell_bounds(counts, margins), cell_bounds(counts, margins, capacities=counts.sum() - 1)
    assert closed.method == "alternating sums" != searched.method
    assert closed == searched


def test_reducible_margins_are_split():
    counts = np.random.default_rng(6).poisson(2, (3, 3, 3, 2, 2))
    counts[0, 0, 0, 0, 0] = 2000
    margins = [(0, 1), (1, 2), (0, 2), (2, 3, 4)]
    bounds = cell_bounds(counts, margins)
    assert bounds.method.startswith("splitting along separators") and bounds.lower.any()
    assert bounds == cell_bounds(counts, margins, capacities=counts.sum() - 1)


def test_a_large_decomposable_table_has_witnesses():
    counts = np.random.default_rng(7).poisson(3, (2,) * 16)
    margins = [(i, i + 1, i + 2) for i in range(14)]
    bounds = cell_bounds(counts, margins)
    assert bounds == frechet_bounds(counts, margins)
    cell = (0, 1) * 8
    least = min(margin(counts, one)[tuple(cell[axis] for axis in one)] for one in margins)
    assert bounds.witness(cell, "upper").counts[cell] == least


def test_an_executor_gives_the_same_bounds_and_they_pickle():
    counts, margins = np.random.default_rng(8).poisson(5, (5, 4, 5)), all_margins(3, 2)
    with ThreadPoolExecutor(2) as pool, limits(executor=pool):
        bounds = pickle.loads(pickle.dumps(cell_bounds(counts, margins)))
    assert bounds == cell_bounds(counts, margins)
    assert bounds.witness((1, 2, 3), "upper").counts[1, 2, 3] == bounds.upper[1, 2, 3]


def test_a_time_limit_raises():
    counts = np.random.default_rng(9).poisson(1, (2,) * 10)
    with pytest.raises(LimitExceeded), limits(seconds=0.2):
        cell_bounds(counts, all_margins(10, 3))


def test_czech_autoworkers_have_the_published_intervals(published_data):
    import pandas as pd

    table = Table.read_csv(published_data / "czech_autoworkers.csv")
    frame = cell_bounds(table, [(1, 5), (0, 1, 2, 4), (0, 3, 4)]).to_pandas()
    expected = pd.read_csv(published_data / "czech_bounds_BF_ABCE_ADE.csv", index_col=list(range(6)))
    assert len(expected) == 64
    assert frame.loc[expected.index].equals(expected)
