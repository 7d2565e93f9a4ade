"""Markov bases, against walking the fibres and against 4ti2."""

import itertools
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest
from flint import fmpz_mat

from algebra import InputError, LimitExceeded, limits
from benchmarks import peers
from models import LogLinearModel, markov_basis

needs_4ti2 = pytest.mark.skipif(
    not (peers.installed("4ti2-markov") or peers.installed("markov")), reason="4ti2 is not installed"
)


def two_way(*shape):
    return LogLinearModel(shape, itertools.combinations(range(len(shape)), 2))


def degrees(matrix, moves):
    """The fibres that hold the moves; all minimal bases of a graded matrix agree on them."""
    return Counter(tuple(np.array(matrix, dtype=object) @ np.maximum(move, 0)) for move in moves)


def needed_moves(matrix, largest):
    """Count, fibre by fibre, the moves of a minimal basis: points that share a cell are already connected."""
    size, needed = matrix.shape[1], Counter()
    for degree in range(1, largest + 1):
        fibres = defaultdict(list)
        for cells in itertools.combinations_with_replacement(range(size), degree):
            fibres[tuple(matrix[:, cells].sum(axis=1))].append(cells)
        for statistics, points in fibres.items():
            graph = nx.Graph((cells[0], cell) for cells in points for cell in cells)
            needed[statistics] += nx.number_connected_components(graph) - 1
    return +needed


def connects(moves, points):
    graph = nx.empty_graph(points)
    steps = ((x, tuple(np.add(x, move).tolist())) for x in points for move in moves)
    graph.add_edges_from(step for step in steps if step[1] in graph)
    return graph


@pytest.mark.parametrize("seed", range(40))
def test_each_fibre_gets_exactly_the_moves_that_it_needs(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(3, 8)
    matrix = np.vstack([np.ones(size, dtype=int), rng.integers(-1, 3, (rng.integers(1, 4), size))])
    moves = markov_basis(matrix)
    assert not np.any(moves @ matrix.T)
    found = Counter({fibre: count for fibre, count in degrees(matrix, moves).items() if fibre[0] <= 7})
    assert found == needed_moves(matrix, 7)


@needs_4ti2
@pytest.mark.parametrize("seed", range(60))
def test_graded_matrices_agree_with_4ti2(seed):
    rng = np.random.default_rng(seed)
    count, size, top = [(1, 6, 1000), (2, 7, 30), (3, 8, 6), (5, 11, 3), (8, 16, 2)][seed % 5]
    matrix = rng.integers(0, top, (count, size))
    matrix[0] += ~matrix.any(axis=0)
    theirs = peers.four_ti_two("markov", {"mat": matrix.tolist()}, "mar").summary
    mixed = np.triu(rng.integers(-3, 4, (count, count)), 1) @ matrix - matrix  # hides the grading
    assert degrees(matrix, markov_basis(mixed if seed % 2 else matrix)) == degrees(matrix, theirs)


@pytest.mark.parametrize("seed", range(30))
def test_infinite_fibres_are_connected_too(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-2, 3, (2, 4))
    moves = markov_basis(matrix)
    assert not np.any(moves @ matrix.T)
    for start in rng.integers(0, 3, (3, 4)):
        box = np.indices((30,) * 4, dtype=np.int8).reshape(4, -1)
        fibre = box[:, np.all(matrix @ box == (matrix @ start)[:, None], axis=0)].T.tolist()
        reached = nx.node_connected_component(connects(moves, list(map(tuple, fibre))), tuple(start))
        assert all(tuple(x) in reached for x in fibre if max(x) <= 3)


def test_a_lattice_with_a_positive_vector_needs_only_a_basis():
    moves = markov_basis([[2, 3, -5, -7]])
    assert len(moves) == 3 and np.any(np.all(moves > 0, axis=1))
    assert fmpz_mat(moves.tolist()).snf().tolist() == np.eye(3, 4, dtype=int).tolist()


@pytest.mark.parametrize(
    ("shape", "by_degree"),
    [
        ((2, 2, 2), {4: 1}),
        ((3, 3, 3), {4: 27, 6: 54}),
        ((3, 3, 4), {4: 54, 6: 180, 8: 216}),
        ((2, 2, 2, 2), {4: 20, 6: 40}),
    ],
)
def test_models_of_two_way_margins_have_the_published_moves(shape, by_degree):
    moves = two_way(*shape).markov_basis()
    assert moves.shape[1:] == shape
    assert Counter(int(move[move > 0].sum()) for move in moves) == by_degree


def test_more_than_64_cells():
    assert len(markov_basis(LogLinearModel((9, 9), [0, 1]).statistics)) == 36**2


@pytest.mark.parametrize(
    ("shape", "margins"),
    [
        ((3, 4), [0, 1]),
        ((2, 3), []),
        ((2, 3), [(0, 1)]),
        ((2, 3, 3), [0, 1, 2]),
        ((3, 2, 2), [0, 2]),
        ((2, 3, 2, 2), [(0, 1), (1, 2), (2, 3)]),
        ((2, 2, 2, 3), [(0, 1), (0, 2), (0, 3)]),
    ],
)
def test_the_quadrics_of_a_decomposable_model_equal_the_general_answer(shape, margins):
    model = LogLinearModel(shape, margins)
    moves = model.markov_basis().reshape(-1, model.statistics.shape[1])
    assert not np.any(moves @ model.statistics.T)
    assert degrees(model.statistics, moves) == degrees(model.statistics, markov_basis(model.statistics))
    assert len({tuple(move) for move in moves} | {tuple(-move) for move in moves}) == 2 * len(moves)


def test_degenerate_matrices():
    assert markov_basis(np.eye(3, dtype=int)).shape == (0, 3)
    assert markov_basis([[1, 1, 0]]).tolist() == [[0, 0, 1], [1, -1, 0]]
    assert len(markov_basis([[0, 0]])) == len(markov_basis(np.zeros((0, 2), dtype=int))) == 2


def test_large_entries_are_exact_or_refused():
    assert markov_basis([[1, 1, 1], [0, 1, 10**12]]).tolist() == [[10**12 - 1, -(10**12), 1]]
    assert markov_basis([[10**40, 2 * 10**40]]).tolist() == [[2, -1]]
    assert len(markov_basis([[12228, 36679, 36682, 48908, 61139, 73365]])) == 15
    with pytest.raises(LimitExceeded, match="limit of 2"):
        markov_basis([[1, 10**30]])


@pytest.mark.parametrize("matrix", [[1, 2], [[1, 2], [3]], [[0.5, 1]], [[]], "abc", [["x", 1]]])
def test_a_malformed_matrix_is_refused(matrix):
    with pytest.raises(InputError, match="the matrix must"):
        markov_basis(matrix)


def test_limits_stop_the_completion_and_leave_the_model_usable():
    model = two_way(3, 3, 5)
    with pytest.raises(LimitExceeded), limits(seconds=0.02):
        model.markov_basis()
    assert len(model.markov_basis()) == 2670
    with pytest.raises(LimitExceeded, match="at most 2,048 cells"):
        two_way(*[2] * 40).markov_basis()
