import itertools

import numpy as np
import pytest
from brute_tables import all_margins, fibre, random_problem

from algebra import InputError, LimitExceeded
from models import Shuttle, cell_bounds, shuttle_bounds


def plain_shuttle(counts, margins):
    """The algorithm as it is defined, on dictionaries."""
    sets = [[c for k in range(1, n + 1) for c in itertools.combinations(range(n), k)] for n in counts.shape]
    lower, upper, triples = {}, {}, []
    for cell in itertools.product(*sets):
        merged = {axis for axis, levels in enumerate(cell) if len(levels) < counts.shape[axis]}
        value = counts[np.ix_(*cell)].sum()
        lower[cell], upper[cell] = (
            (value,) * 2 if any(merged <= set(m) for m in margins) else (0, counts.sum())
        )
        for axis, levels in enumerate(cell):
            for other in (one for one in sets[axis] if not set(one) & set(levels)):
                both = tuple(sorted(levels + other))
                triples.append([cell, *((*cell[:axis], one, *cell[axis + 1 :]) for one in (both, other))])
    before = None
    while before != (lower, upper):
        before = dict(lower), dict(upper)
        for a, s, b in triples:
            lower[s], upper[s] = max(lower[s], lower[a] + lower[b]), min(upper[s], upper[a] + upper[b])
            lower[a], upper[a] = max(lower[a], lower[s] - upper[b]), min(upper[a], upper[s] - lower[b])
    return {cell: (lower[cell], upper[cell]) for cell in lower}


@pytest.mark.parametrize("seed", range(20))
def test_run_and_trace_reach_the_fixed_point_of_the_definition(seed):
    counts, margins, _ = random_problem(seed)
    run, traced = Shuttle(counts, margins).run(), Shuttle(counts, margins)
    traced.trace()
    for shuttle in (run, traced):
        assert {cell: shuttle.interval(cell) for cell in shuttle.cells()} == plain_shuttle(counts, margins)


@pytest.mark.parametrize(("shape", "sizes"), [((2, 2), (9, 6)), ((3, 3), (49, 84)), ((2,) * 4, (81, 108))])
def test_numbers_of_cells_and_dependencies(shape, sizes):
    shuttle = Shuttle(np.ones(shape), [0])
    assert (shuttle.cell_count, shuttle.dependency_count) == sizes
    assert (len(list(shuttle.cells())), len(set(shuttle.dependencies()))) == sizes


@pytest.mark.parametrize("seed", range(5))
def test_smaller_subsets_give_wider_valid_bounds(seed):
    counts, margins = np.random.default_rng(seed).poisson(0.7, (5, 2, 4)), all_margins(3, 2)
    tables = fibre(counts, margins)
    lower, upper = tables.min(axis=0), tables.max(axis=0)
    for subset in ("all", "complements", "runs"):
        bounds = shuttle_bounds(counts, margins, subset=subset)
        assert (bounds.lower <= lower).all() and (upper <= bounds.upper).all() and not bounds.sharp
        lower, upper = bounds.lower, bounds.upper


@pytest.mark.parametrize(
    ("shape", "words"), [((4, 4), "all merged"), ((30, 30), "complements"), ((2,) * 17, "the given margins")]
)
def test_the_subset_is_named(shape, words):
    counts = np.random.default_rng(0).poisson(2, shape)
    margins = [(axis,) for axis in range(len(shape))]
    bounds = shuttle_bounds(counts, margins)
    assert words in bounds.method
    assert np.array_equal(bounds.upper, cell_bounds(counts, margins).upper)


def test_a_step_names_its_cells():
    shuttle = Shuttle([[4, 2], [1, 3]], [0, 1])
    step = shuttle.apply((0, 0), ("1", "2"))[0]
    assert step[1:] == ("n(1,1) + n(1,2) = n(1,+)", "n(1,1)", (0, 10), (0, 6))
    with pytest.raises(InputError, match="do not add up"):
        shuttle.apply((0, 0), (1, 1))


def test_too_many_merged_cells_are_refused():
    with pytest.raises(LimitExceeded, match="dependencies"):
        Shuttle(np.ones((30, 30)), [0, 1], subset="all")
    with pytest.raises(LimitExceeded, match="trace"):
        Shuttle(np.ones((6, 6)), [0, 1]).trace()
