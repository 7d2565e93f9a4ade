"""Order matrices: monomials compare as the vectors `order @ exponents` do. Each row has one sign."""

import numpy as np

from algebra.modular.arrays import Int64s


def graded_order(weights: Int64s) -> Int64s:
    """Return grevlex if the weights are 1, and otherwise a weighted order that favours heavy variables."""
    places = np.argsort(-weights, kind="stable")
    return np.vstack([weights, -np.eye(len(weights), dtype=np.int64)[places[:0:-1]]])[: len(weights)]


def grevlex(size: int) -> Int64s:
    """Return the graded reverse lexicographic order."""
    return graded_order(np.ones(size, np.int64))


def elimination_order(kept: Int64s, size: int) -> Int64s:
    """Return grevlex on the other variables, and then grevlex on those that are kept."""
    others = np.delete(np.arange(size), kept)
    order = np.zeros((size, size), np.int64)
    order[: len(others), others] = grevlex(len(others))
    order[len(others) :, kept] = grevlex(len(kept))
    return order


def with_last_variable(order: Int64s) -> Int64s:
    """Return the order with one more variable, which only breaks ties."""
    extended = np.zeros((len(order) + 1, order.shape[1] + 1), np.int64)
    extended[:-1, :-1], extended[-1, -1] = order, 1
    return extended


def degree_weights(order: Int64s) -> Int64s | None:
    """Return the positive weights that the order compares by first, if it does."""
    first: Int64s = order[0].copy() if len(order) else np.zeros(0, np.int64)
    return first if first.all() else None
