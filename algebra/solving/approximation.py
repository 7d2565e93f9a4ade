"""Floating-point approximations to all roots of an integer polynomial, however ill-conditioned.

With nodes b and w_j = f(b_j) / (lc * prod_k (b_j - b_k)), the roots of f are those of the secular equation
1 + sum_j w_j / (x - b_j) = 0, which is well conditioned once the nodes are near them. So only f(b_j) needs
high precision: Aberth's iteration runs in doubles, and its result gives the next nodes (Bini and Robol).
Nothing here is trusted; `Roots` certifies the outcome.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from flint import fmpz_poly
from numpy.typing import NDArray

from algebra.runtime import checkpoint

Complexes = NDArray[np.complex128]

EPSILON = 2.0**-52
ENTRIES_PER_BLOCK = 2**17
SWEEPS = 200  # of Aberth's iteration, between two choices of nodes
LARGEST_LOG = 300.0  # of a weight, so that products of two stay in range


def approximate_roots(f: fmpz_poly, log_monic: Callable[[complex], complex]) -> Complexes | None:
    """Return the roots, given the logarithm of f / lc, or None if doubles cannot tell them apart."""
    with np.errstate(all="ignore"):
        nodes = _circles(f)
        for _ in range(20 + f.degree() // 2):
            if not np.isfinite(nodes).all() or len(np.unique(nodes)) < len(nodes):
                return None
            logs = np.array([log_monic(node) for node in nodes.tolist()])
            for block in _blocks(np.arange(len(nodes)), len(nodes)):
                logs[block] -= np.log(_gaps(nodes, block, 1.0)).sum(axis=1)
            weights = np.exp(logs - max(0.0, logs.real.max() - LARGEST_LOG))
            if (abs(weights) <= 64 * EPSILON * abs(nodes)).all():
                return nodes
            nodes = nodes + _offsets(nodes, weights)
    return None


def _circles(f: fmpz_poly) -> Complexes:
    """Return points on circles whose radii are the slopes of the Newton polygon."""
    hull: list[tuple[int, float]] = []
    for k, height in ((k, math.log(abs(int(c)))) for k, c in enumerate(f.coeffs()) if c):
        while len(hull) > 1:
            (i, a), (j, b) = hull[-2:]
            if (b - a) * (k - i) > (height - a) * (j - i):
                break
            hull.pop()
        hull.append((k, height))
    return np.concatenate(
        [
            np.exp((a - b) / (j - i) + 1j * (0.7 + i + 2 * np.pi * np.arange(j - i) / (j - i)))
            for (i, a), (j, b) in pairwise(hull)
        ]
    )


def _blocks(indices: NDArray[np.int64], width: int) -> Iterator[NDArray[np.int64]]:
    step = max(1, min(64, ENTRIES_PER_BLOCK // width))
    for start in range(0, len(indices), step):
        checkpoint()
        yield indices[start : start + step]


def _gaps(points: Complexes, block: NDArray[np.int64], diagonal: float) -> Complexes:
    gaps: Complexes = points[block, None] - points
    gaps[np.arange(len(block)), block] = diagonal
    return gaps


def _offsets(nodes: Complexes, weights: Complexes) -> Complexes:
    """Return the roots of the secular equation, each as an offset from its node."""
    offsets = -weights * np.minimum(1, 1e-3 * abs(nodes) / abs(weights))
    moving = np.ones(len(nodes), bool)
    for _ in range(SWEEPS):
        for block in _blocks(np.flatnonzero(moving), len(nodes)):
            inverses = 1 / (_gaps(nodes, block, 0.0) + offsets[block, None])
            terms = inverses * weights
            value = 1 + terms.sum(axis=1)
            slope = inverses.sum(axis=1) - (terms * inverses).sum(axis=1) / value
            step = 1 / (slope - (1 / _gaps(nodes + offsets, block, np.inf)).sum(axis=1))
            useful = (abs(value) > 64 * EPSILON * (1 + abs(terms).sum(axis=1))) & np.isfinite(step)
            offsets[block[useful]] -= step[useful]
            moving[block] = useful & (abs(step) > EPSILON * abs(nodes[block]))
        if not moving.any():
            break
    return np.nan_to_num(offsets)
