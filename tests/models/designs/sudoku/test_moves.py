import itertools
import pickle
import random

import networkx as nx
import pytest

from algebra import InputError
from models import Composition, Exchange, Grid, Transposition, exchanges, move_graph, rectangle_exchanges

EXAMPLE = Grid("1234/3412/2143/4321")


def all_moves(p):
    """The standard moves, and others that are not always valid."""
    across = [Exchange(kind, 2, p + 1) for kind in ("rows", "columns")]
    partial = [Exchange(kind, 1, 2, (1, p + 1)) for kind in ("symbols", "rows", "columns", "bands", "stacks")]
    return [*exchanges(p), Transposition(), *rectangle_exchanges(p), *across, *partial]


@pytest.mark.parametrize(("p", "coding", "seeds"), [(2, "pm", 6), (2, "omega", 6), (3, "pm", 1)])
def test_every_polynomial_is_the_difference_of_indicators(seeded_grid, p, coding, seeds):
    for seed in range(seeds):
        grid = seeded_grid(p, seed)
        f = grid.indicator(coding)
        for move in all_moves(p):
            assert move.polynomial(f) == move(grid).indicator(coding) - f
            assert move(move(grid)) == grid


@pytest.mark.parametrize(("p", "coding"), [(2, "pm"), (2, "omega"), (3, "pm"), (4, "pm")])
def test_the_closed_formula_gives_the_coefficients(seeded_grid, p, coding):
    rng, f = random.Random(1), seeded_grid(p, 1).indicator(coding)
    moves = [move for move in all_moves(p) if isinstance(move, Exchange)]
    for move in moves[-7:] + rng.sample(moves, 8):
        m = move.polynomial(f)
        for word in [*list(m.terms(20))[-2:], [rng.randrange(p) for _ in range(6)]]:
            assert move.coefficient(f, word) == m.coefficient(word)


@pytest.mark.parametrize("p", [2, 3])
def test_the_coefficient_test_says_whether_the_result_is_a_sudoku(seeded_grid, p):
    grid, moves = seeded_grid(p, 2), all_moves(p)
    valid = [move for move in moves if move.is_valid(grid)]
    assert valid == [move for move in moves if move(grid).is_sudoku()]
    assert set(exchanges(p)) < set(valid) < set(moves)


def test_validity_can_ask_for_a_symmetry():
    outcomes = {(m.is_valid(EXAMPLE, "locations"), m(EXAMPLE).is_sudoku("locations")) for m in all_moves(2)}
    assert outcomes == {(True, True), (False, False)}


@pytest.mark.parametrize("p", [2, 3])
def test_moves_compose_as_functions(seeded_grid, p):
    rng, grid, moves = random.Random(3), seeded_grid(p, 3), all_moves(p)
    for _ in range(20):
        a, b, c = rng.choices(moves, k=3)
        composed = pickle.loads(pickle.dumps(c @ (b @ a)))
        assert composed == Composition([a, b, c])
        assert composed(grid) == c(b(a(grid)))
        assert composed.polynomial(grid) == composed(grid).indicator() - grid.indicator()


def test_rectangle_exchanges_join_the_two_orbits(small_grids):
    orbits = nx.connected_components(move_graph(small_grids, [*exchanges(2), Transposition()]))
    assert sorted((len(orbit), *{grid.is_regular() for grid in orbit}) for orbit in orbits) == [
        (96, True),
        (192, False),
    ]
    graph = move_graph(EXAMPLE)
    assert sorted(graph) == small_grids
    for one, other, moves in itertools.islice(graph.edges(data="moves"), 300):
        assert moves and all(move(one) == other for move in moves)


def test_depth_bounds_the_graph(seeded_grid):
    assert len(move_graph(seeded_grid(3, 4), exchanges(3), depth=1)) == 61


def test_bad_moves_are_refused():
    for arguments in [("boxes", 1, 2), ("rows", 1, 1), ("rows", 0, 1), ("rows", 1, 2, []), ("rows", 1, 2, 3)]:
        with pytest.raises(InputError):
            Exchange(*arguments)
    with pytest.raises(InputError, match="2 bands"):
        Exchange("bands", 1, 3)(EXAMPLE)
    with pytest.raises(InputError, match="4 columns"):
        Exchange("rows", 1, 3, (1, 5)).polynomial(EXAMPLE)
    with pytest.raises(InputError, match="full grid"):
        Transposition().is_valid("1" + "." * 15)
    with pytest.raises(InputError, match="full grids"):
        move_graph(["1" * 16])
