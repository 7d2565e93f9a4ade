"""Markov bases and facets beside 4ti2; facial sets and fits beside plain floating-point baselines."""

import itertools
from collections import Counter
from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.harness import Case, Timed
from models import LogLinearModel, markov_basis


def two_way(*shape):
    return LogLinearModel(shape, itertools.combinations(range(len(shape)), 2))


def name(shape):
    return f"2^{len(shape)}" if set(shape) == {2} and len(shape) > 3 else "x".join(map(str, shape))


def poisson(shape, mean):
    return np.random.default_rng(0).poisson(mean, shape)


def fibres(matrix, moves):
    """All minimal Markov bases have equally many moves in each fibre."""
    return Counter(map(tuple, (np.maximum(moves, 0) @ np.transpose(matrix)).tolist()))


def markov_case(title, matrix, ours=None, **options):
    def peer():
        run = peers.four_ti_two("markov", {"mat": matrix.tolist()}, "mar")
        return Timed(np.array(run.summary), run.seconds)

    def agree(one, other):
        return fibres(matrix, one.reshape(len(one), -1)) == fibres(matrix, other)

    ours = ours or partial(markov_basis, matrix)
    return Case(f"Markov basis, {title}", ours, "4ti2", peer, agree=agree, group="Markov bases", **options)


def model_markov_case(title, shape, margins, **options):
    matrix = LogLinearModel(shape, margins).statistics
    return markov_case(title, matrix, lambda: LogLinearModel(shape, margins).markov_basis(), **options)


def two_way_markov_case(*shape, **options):
    return model_markov_case(f"two-way margins of {name(shape)}", shape, two_way(*shape).margins, **options)


def facet_case(*shape, **options):
    def peer():
        """The slacks of the facets are the extreme non-negative vectors of the row space."""
        rows = two_way(*shape).statistics.tolist()
        kernel = peers.four_ti_two("zbasis", {"mat": rows}, "lat")
        rays = peers.four_ti_two("rays", {"mat": kernel.summary}, "ray")
        return Timed(len(rays.summary), rays.seconds)

    title = f"facets, two-way margins of {name(shape)}"
    return Case(title, lambda: len(two_way(*shape).facets()), "4ti2", peer, **options)


def facial_set_case(shape, mean, **options):
    counts = poisson(shape, mean)

    def peer():
        """One linear program, unchecked: the largest support of a multiple of a table with these margins."""
        from scipy.optimize import linprog
        from scipy.sparse import csr_array, hstack

        matrix = csr_array(two_way(*shape).statistics)
        equations = hstack([matrix, matrix, -csr_array((matrix @ counts.ravel())[:, None])])
        bounds = [(0, 1)] * counts.size + [(0, None)] * (counts.size + 1)
        cost = np.repeat([-1, 0], [counts.size, counts.size + 1])
        return round(-linprog(cost, A_eq=equations, b_eq=np.zeros(matrix.shape[0]), bounds=bounds).fun)

    title = f"facial set, two-way margins of sparse {name(shape)}"
    return Case(title, lambda: len(two_way(*shape).facial_set(counts)), "HiGHS, inexact", peer, **options)


def fit_case(title, shape, margins, mean):
    counts = poisson(shape, mean)

    def peer():
        fitted, error = np.ones(shape), 1
        others = [tuple(set(range(len(shape))) - set(margin)) for margin in margins]
        targets = [counts.sum(axis=axes, keepdims=True) for axes in others]
        while error > 1e-12:
            error = 0
            for axes, target in zip(others, targets, strict=True):
                ratio = target / fitted.sum(axis=axes, keepdims=True)
                fitted *= ratio
                error = max(error, abs(ratio - 1).max())
        return fitted

    def ours():
        return LogLinearModel(shape, margins).fit(counts).fitted

    return Case(f"fit, {title} of {name(shape)}", ours, "plain proportional fitting", peer, agree=np.allclose)


def toric_ideal_case(*shape, **options):
    def peer():
        rows = str(two_way(*shape).statistics.tolist()).replace("[", "{").replace("]", "}")
        setup = f'needsPackage "FourTiTwo"; A = matrix {rows}; R = QQ[x_1 .. x_(numColumns A)];'
        return peers.timed_macaulay2(setup, "I = toricMarkov(A, R)", "numgens I")

    title = f"toric ideal, two-way margins of {name(shape)}"
    return Case(title, lambda: str(len(two_way(*shape).ideal().gens)), "Macaulay2", peer, **options)


def without_an_mle():
    fit = two_way(2, 2, 2).fit([[[0, 1], [2, 3]], [[4, 5], [6, 0]]])
    return fit.df, fit.exact.tolist()


def chain(length):
    return list(itertools.pairwise(range(length)))


LOGISTIC = np.block([[np.vander(range(10), 2).T, np.zeros((2, 10), int)], [np.eye(10, dtype=int)] * 2])

CASES = [
    two_way_markov_case(3, 3, 3, target_seconds=0.5),
    two_way_markov_case(3, 3, 4, target_seconds=2),
    two_way_markov_case(3, 3, 5),
    two_way_markov_case(3, 4, 4, slow=True),
    two_way_markov_case(2, 2, 2, 2, 2, slow=True),
    model_markov_case("independence in 12x12", (12, 12), [0, 1]),
    model_markov_case("binary 6-cycle", (2,) * 6, [*chain(6), (0, 5)]),
    markov_case("logistic regression on 10 doses", LOGISTIC),
    markov_case("random 6x14 matrix", np.random.default_rng(0).integers(1, 5, (6, 14))),
    markov_case("knapsack", np.array([[12228, 36679, 36682, 48908, 61139, 73365]])),
    toric_ideal_case(3, 3, 4),
    facet_case(2, 2, 2),
    facet_case(3, 3, 3),
    facet_case(3, 4, 4),
    facet_case(3, 4, 5, slow=True),
    facial_set_case((5, 5, 5), 0.5),
    facial_set_case((10, 10, 10), 0.3),
    facial_set_case((22, 22, 22), 0.15, slow=True),
    Case("extended MLE, 2x2x2 with two opposite zeros", without_an_mle),
    *(fit_case("two-way margins", (side,) * 3, two_way(2, 2, 2).margins, 20) for side in (5, 46, 100)),
    *(fit_case("a chain", (2,) * length, chain(length), 5) for length in (6, 16, 20)),
]
