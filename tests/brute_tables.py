"""Slow, plain twins for tables with fixed margins."""

import itertools
import math

import numpy as np


def margin(counts, axes):
    return counts.sum(axis=tuple(axis for axis in range(counts.ndim) if axis not in axes))


def published(counts, margins):
    return {tuple(axes): margin(counts, axes) for axes in margins}


def all_margins(dimension, order):
    return list(itertools.combinations(range(dimension), order))


def incidence(shape, margins):
    units = np.eye(math.prod(shape), dtype=int).reshape(-1, *shape)
    return np.array([np.concatenate([np.ravel(margin(unit, axes)) for axes in margins]) for unit in units]).T


def fibre(counts, margins, capacities=None, known=None):
    """Return every table with the margins of `counts`, by filling in one cell after another."""
    matrix = incidence(counts.shape, [(), *margins])
    last = np.array([np.flatnonzero(row)[-1] for row in matrix])
    tables, rests = np.zeros((1, 0), int), (matrix @ counts.ravel())[None]
    for cell, column in enumerate(matrix.T):
        values = np.arange(counts.sum() + 1)
        after = rests[:, None] - values[:, None] * column
        parent, value = np.nonzero((after >= 0).all(axis=2) & (after[:, :, last == cell] == 0).all(axis=2))
        tables, rests = np.column_stack([tables[parent], value]), after[parent, value]
    tables = tables.reshape(-1, *counts.shape)
    if capacities is not None:
        tables = tables[(tables <= capacities).reshape(len(tables), counts.size).all(axis=1)]
    for cell, value in (known or {}).items():
        tables = tables[tables[(slice(None), *cell)] == value]
    return tables


def random_problem(seed):
    """Return a small table, some margins, and sometimes capacities or known cells that it may break."""
    random = np.random.default_rng(seed)
    shapes = [(4,), (3, 4), (2, 2, 2), (2, 3, 3), (3, 1, 2, 2), (2, 2, 2, 2), (2, 3, 2, 2), (2,) * 5]
    shape = shapes[random.integers(len(shapes))]
    size, dimension = math.prod(shape), len(shape)
    if dimension > 2 and random.random() < 0.5:
        margins = all_margins(dimension, random.integers(2, dimension))
        margins = [one for one in margins if random.random() < 0.85]
    else:
        margins = [tuple(np.flatnonzero(random.random(dimension) < 0.5).tolist()) for _ in range(3)]
    freedom = size - np.linalg.matrix_rank(incidence(shape, [(), *margins]))
    total = random.integers(1, 2 + (24 if freedom <= 5 else 8 if freedom <= 12 else 3))
    counts = random.multinomial(total, np.ones(size) / size).reshape(shape)
    limits = {}
    if random.random() < 0.25:
        limits["capacities"] = np.maximum(
            0, counts + random.choice([-1, 0, 1, 5], shape, p=[0.04, 0.16, 0.4, 0.4])
        )
    if random.random() < 0.25:
        limits["known"] = {tuple(random.integers(shape).tolist()): int(random.integers(2))}
    return counts, margins or [()], limits


def integer_programs(counts, margins):
    """Return the bounds from two of HiGHS's integer programs for each cell."""
    from scipy.optimize import LinearConstraint, milp

    matrix = incidence(counts.shape, margins)
    rows = LinearConstraint(matrix, matrix @ counts.ravel(), matrix @ counts.ravel())
    ends = [
        [
            sign * round(milp(sign * unit, constraints=rows, integrality=1, options={"mip_rel_gap": 0}).fun)
            for unit in np.eye(counts.size)
        ]
        for sign in (1, -1)
    ]
    return np.reshape(ends, (2, *counts.shape))
