import numpy as np
import pytest
from brute_tables import all_margins, random_problem

from algebra import InputError, LimitExceeded
from models import NoTable, Table, cell_bounds, count_tables, frechet_bounds
from models.bounds.decomposition import junction_tree, maximal_margins

COUNTS = np.random.default_rng(0).poisson(3, (2, 3, 2))
TABLE = Table(COUNTS, ["sex", "age", "<b>"], [["f", "m"], ["young", "mid", "old"], ["y", "n"]])
SAME, OPPOSITE = [[1, 0], [0, 1]], [[0, 1], [1, 0]]


def test_every_way_of_giving_margins_agrees():
    expected = cell_bounds(TABLE, [("sex", "age"), (2, 1)])
    first, second = TABLE.margin([0, 1]), TABLE.margin([2, 1])
    shuffled = Table(second.counts[:, ::-1], second.variables, [["y", "n"], ["old", "mid", "young"]])
    assert cell_bounds(margins=[first, shuffled]) == expected
    assert cell_bounds(margins={("sex", "age"): first, ("<b>", "age"): shuffled}) == expected
    for keys in ([(0, 1), (2, 1)], [("a", "b"), ("c", "b")]):
        bounds = cell_bounds(margins=dict(zip(keys, (first.counts, second.counts.tolist()), strict=True)))
        assert np.array_equal([bounds.lower, bounds.upper], [expected.lower, expected.upper])


def test_the_cells_of_a_margin_come_in_the_order_asked_for():
    bounds = cell_bounds(TABLE, [0, 1, 2], of=["age", "sex"])
    assert bounds.variables == ("age", "sex")
    assert np.array_equal(bounds.upper.T, cell_bounds(TABLE.margin([0, 1]), [0, 1]).upper)
    assert bounds.witness(("old", "f"), "upper").count(age="old", sex="f") == bounds["old", "f"][1]


def test_known_cells_by_label_are_disclosed():
    bounds = cell_bounds(TABLE, [0, 1, 2], known=[("m", "old", "y")])
    assert bounds.disclosed() == [(("m", "old", "y"), COUNTS[1, 2, 0], COUNTS[1, 2, 0])]
    widths = [cell.upper - cell.lower for cell in bounds.disclosed(within=1000)]
    assert widths == sorted((bounds.upper - bounds.lower).ravel())


def test_displays_keep_labels_as_text_and_stay_short():
    bounds = cell_bounds(TABLE, [0, 1, 2])
    assert "<b>" in repr(bounds) and "<b>" not in bounds._repr_html_()
    assert tuple(bounds.to_pandas().loc["m", "mid", "n"]) == bounds[1, 1, 1]
    assert len(repr(cell_bounds(np.ones((40, 5, 3, 50)), [0, 1])).splitlines()) == 35


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"margins": {0: [1, 2], 1: [2, 2]}}, r"\[A\] and \[B\] clash: they give 3 and 4 for the grand"),
        ({"margins": {(0, 1): SAME, (1, 2): [[2, 0], [0, 0]]}}, r"1 and 2 for \(B=1\)"),
        ({"margins": {(0, 1): SAME, 1: [2, 0]}}, "clash"),
        ({"margins": {0: [1, 2], (0, 1): np.ones((3, 2))}}, "has 2 levels, but 3"),
        ({"margins": {0: [1, 2.5]}}, "whole numbers"),
        ({"margins": {0: [1, -2]}}, "negative"),
        ({"margins": {(0, 1): [1, 2]}}, "needs 2 axes"),
        ({"margins": {1: [1, 2]}}, "give shape="),
        ({"margins": {0: [1], "a": [1]}}, "all names or all axes"),
        ({"margins": [(0, 1)]}, "without a table"),
        ({"table": TABLE}, "margins must be a list"),
        ({"table": TABLE, "margins": [(0, 3)]}, "no variable 3"),
        ({"table": TABLE, "margins": {0: [1, 2]}}, "not both"),
        ({"table": TABLE, "margins": [0], "capacities": [1, 2]}, "capacities"),
        ({"table": TABLE, "margins": [0], "capacities": -1}, "negative"),
        ({"table": TABLE, "margins": [0], "known": {(0, 0): 1}}, "one level for each"),
        ({"table": TABLE, "margins": [0], "known": {(0, 3, 0): 1}}, "no level 3"),
    ],
)
def test_bad_input_is_named(arguments, words):
    for function in (cell_bounds, count_tables):
        with pytest.raises(InputError, match=words):
            function(**arguments)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"margins": {(0, 1): SAME, (1, 2): SAME, (0, 2): OPPOSITE}}, "add up to -1"),
        ({"margins": {(0, 1): SAME, (1, 2): SAME, (2, 3): SAME, (0, 3): OPPOSITE}}, "at least . and at most"),
        ({"margins": dict.fromkeys(all_margins(4, 2), 1), "shape": (2,) * 4}, "complete search"),
        ({"table": SAME, "margins": [0, 1], "known": {(0, 0): 2}}, "at least 2 and at most 1"),
        ({"table": SAME, "margins": [0, 1], "known": {(0, 0): 1}, "capacities": 0}, "holds at most 0"),
    ],
)
def test_margins_that_agree_pairwise_may_fit_no_table(arguments, words):
    with pytest.raises(NoTable, match=words):
        cell_bounds(**arguments)
    assert count_tables(**arguments) == 0


def test_sizes_past_the_limits_are_refused():
    with pytest.raises(LimitExceeded, match=r"2\^26"):
        cell_bounds(margins=dict.fromkeys(range(40), (1, 1)))
    with pytest.raises(LimitExceeded, match=r"10\^12"):
        cell_bounds(np.full((3, 3, 3), 10**12), all_margins(3, 2))


def test_frechet_bounds_need_decomposable_margins():
    with pytest.raises(InputError, match="not decomposable"):
        frechet_bounds(TABLE, all_margins(3, 2))


def reduces_to_nothing(margins):
    """Graham's test for decomposability."""
    while True:
        margins = maximal_margins(margins)
        smaller = tuple(tuple(a for a in one if sum(a in other for other in margins) > 1) for one in margins)
        if smaller == margins:
            return margins == ((),)
        margins = smaller


def test_junction_trees_have_the_running_intersection_property():
    random = np.random.default_rng(1)
    cases = [[random.choice(8, random.integers(1, 4), False).tolist() for _ in range(7)] for _ in range(200)]
    for margins in cases + [random_problem(seed)[1] for seed in range(30)]:
        tree = junction_tree(margins)
        assert tree.is_decomposable == reduces_to_nothing(margins)
        assert all(any(set(one) <= set(clique) for clique in tree.cliques) for one in margins)
        for j, separator in enumerate(map(set, tree.separators), 1):
            assert separator == set(tree.cliques[j]) & set().union(*tree.cliques[:j])
            assert any(separator <= set(clique) for clique in tree.cliques[:j])
            assert any(separator <= set(one) for one in margins)
