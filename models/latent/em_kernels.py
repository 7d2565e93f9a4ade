"""The EM iteration in floating point, over the observed cells only.

A point is the vector of all parameters, simplex by simplex; simplex s is `point[bounds[s]:bounds[s + 1]]`.
Neighbouring variables are joined into blocks, so that a cell is a product of a few factors however many
variables there are. Factor f has, in class h, the value prod(point[members[m, h]]) over m from `first[f]`
up to `first[f + 1]`; `cells[c]` lists the factors of cell c, and `shares[c]` is its count over the total.
A parameter is free where `pinned` is negative, and otherwise keeps that value.
"""

import math

import numpy as np
from numpy.typing import NDArray

from algebra.runtime.jit import inlined, kernel

Floats = NDArray[np.float64]
Int64s = NDArray[np.int64]

RUNNING, CONVERGED, FAILED = 0, 1, 2
FLOOR = 1e-30  # a parameter on its way to zero stops here, so that it can recover and never turns subnormal
GROWTH = 1e-5  # a parameter that still grows by this proportion in a step has not converged, however small
RESTART = 1e-7  # where such a parameter is put, since it would take thousands of steps to get there
ROUNDING = 1e-14


@inlined
def _free_mass(values: Floats, pinned: Floats, start: int, stop: int) -> tuple[float, float]:
    """Return what the pins of one simplex leave of 1, and the sum of its free values."""
    room, total = 1.0, 0.0
    for k in range(start, stop):
        if pinned[k] < 0:
            total += values[k]
        else:
            room -= pinned[k]
    return room, total


@kernel
def em_step(
    point: Floats,
    result: Floats,
    pinned: Floats,
    bounds: Int64s,
    first: Int64s,
    members: Int64s,
    cells: Int64s,
    shares: Floats,
    scratch: Floats,
    evaluate: bool,
) -> float:
    """Write the step from `point` to `result`; return the mean log-likelihood of `point` if asked.

    The value is -inf when an observed cell has probability zero. A simplex with no expected count, as in
    an empty class, keeps its values.
    """
    classes, factors = members.shape[1], first.size - 1
    values, expected, terms = 0, factors, 2 * factors  # where each starts among the rows of `scratch`
    for f in range(factors):
        for h in range(classes):
            product = 1.0
            for m in range(first[f], first[f + 1]):
                product *= point[np.uint64(members[m, h])]
            scratch[values + f, h] = product
            scratch[expected + f, h] = 0.0
    mean = 0.0
    for c in range(shares.size):
        probability = 0.0
        for h in range(classes):
            product = 1.0
            for b in range(cells.shape[1]):
                product *= scratch[np.uint64(cells[c, b]), h]
            scratch[terms, h] = product
            probability += product
        if not probability > 1e-300:
            return -math.inf
        if evaluate:
            mean += shares[c] * math.log(probability)
        scale = shares[c] / probability
        for h in range(classes):
            share = scale * scratch[terms, h]
            for b in range(cells.shape[1]):
                scratch[np.uint64(expected + cells[c, b]), h] += share
    for k in range(point.size):
        result[k] = 0.0
    for f in range(factors):
        for m in range(first[f], first[f + 1]):
            for h in range(classes):
                result[np.uint64(members[m, h])] += scratch[expected + f, h]
    for s in range(bounds.size - 1):
        room, total = _free_mass(result, pinned, bounds[s], bounds[s + 1])
        for k in range(bounds[s], bounds[s + 1]):
            if pinned[k] >= 0 or total <= 1e-300 or point[k] == 0:
                result[k] = point[k]
            else:
                result[k] = max(result[k] * (room / total), FLOOR)
    return mean


@kernel
def em_cycles(
    points: Floats,
    state: Floats,
    cycles: int,
    tolerance: float,
    pinned: Floats,
    bounds: Int64s,
    first: Int64s,
    members: Int64s,
    cells: Int64s,
    shares: Floats,
    scratch: Floats,
) -> int:
    """Improve `points[0]` by at most `cycles` cycles of three steps, and return the status.

    A cycle takes two steps, extrapolates, and takes a third; it keeps the extrapolation only if the
    likelihood has not fallen (SQUAREM: Varadhan and Roland, 2008). `points` has four rows of work space after
    the first. `state` holds the mean log-likelihood, the steps taken, and the longest extrapolation allowed.
    """
    point, once, twice, leap, landing = points[0], points[1], points[2], points[3], points[4]
    while True:
        state[0] = em_step(point, once, pinned, bounds, first, members, cells, shares, scratch, cycles >= 0)
        if state[0] == -math.inf:
            return FAILED
        change, growth = 0.0, False
        for k in range(point.size):
            change = max(change, abs(once[k] - point[k]))
            growth |= point[k] < RESTART and once[k] > point[k] * (1 + GROWTH) and point[k] > 0
        if change <= tolerance and not growth:
            return CONVERGED
        if cycles == 0:
            return RUNNING
        cycles -= 1
        state[1] += 3
        if change <= tolerance:
            for k in range(point.size):
                if point[k] < RESTART and once[k] > point[k] * (1 + GROWTH):
                    once[k] = RESTART
            _rescale(once, pinned, bounds)
        reached = em_step(once, twice, pinned, bounds, first, members, cells, shares, scratch, cycles >= 0)
        speed, bend = 0.0, 1e-300
        for k in range(point.size):
            speed += (once[k] - point[k]) ** 2
            bend += (twice[k] - 2 * once[k] + point[k]) ** 2
        length = max(1.0, min(math.sqrt(speed / bend), state[2]))
        for k in range(point.size):
            straight, curved = once[k] - point[k], twice[k] - 2 * once[k] + point[k]
            leap[k] = max(point[k] + length * (2 * straight + length * curved), twice[k] / 16)
        _rescale(leap, pinned, bounds)
        value = em_step(leap, landing, pinned, bounds, first, members, cells, shares, scratch, cycles >= 0)
        kept = value >= reached - ROUNDING * (1 - reached)
        if not kept:
            state[2] = max(1.0, length / 4)
        elif length == state[2]:
            state[2] *= 4
        for k in range(point.size):
            point[k] = landing[k] if kept else twice[k]


@kernel
def _rescale(point: Floats, pinned: Floats, bounds: Int64s) -> None:
    """Scale the free parameters of each simplex, in place, so that it sums to one."""
    for s in range(bounds.size - 1):
        room, total = _free_mass(point, pinned, bounds[s], bounds[s + 1])
        for k in range(bounds[s], bounds[s + 1]):
            if pinned[k] >= 0:
                point[k] = pinned[k]
            elif total > 0:
                point[k] *= max(room, 0.0) / total
