"""The non-negative vectors of a row space, exactly.

Such a vector is an inequality that holds on the cone over the columns, and its zeros are a face. By
Goldman and Tucker's theorem its support is as large as possible exactly when some vector of the kernel is
positive on all its other coordinates and zero on these.
"""

import math
from fractions import Fraction

import numpy as np

from algebra.runtime import checkpoint
from models.loglinear.exact import (
    Floats,
    Integers,
    Mask,
    difference,
    echelon,
    height,
    narrowed,
    nullspace,
    primitive,
    product,
    projected_to_kernel,
    scaled_to_floats,
    whole_multiples,
)

GRID = 2**20  # a proposal is at least 1 where it should be positive, so this rounding leaves its signs alone


def widest_nonnegative(rows: Integers, zero_on: Mask | None = None) -> Integers:
    """Return a non-negative vector of the row space, zero on `zero_on`, with the largest support.

    Examples
    --------
    >>> (widest_nonnegative(np.array([[1, -1, 0], [2, -2, 5]])) > 0).tolist()
    [False, False, True]
    """
    fixed = np.zeros(rows.shape[1], dtype=bool) if zero_on is None else zero_on
    evident = np.all(rows >= 0, axis=1) & ~np.any(rows[:, fixed], axis=1)
    total = product(evident[None].astype(np.int64), rows)[0]
    if np.all(fixed | (total > 0)) or not np.any(rows):
        return primitive(total)
    proposed = _by_linear_program(rows, fixed)
    return primitive(_by_pivoting(rows, fixed) if proposed is None else proposed)


def _by_linear_program(rows: Integers, fixed: Mask) -> Integers | None:
    """Let HiGHS propose the vector and its complement in the kernel; None unless both check exactly."""
    from scipy.sparse import csc_array, hstack

    from models.bounds.programs import LinearProgram

    # A kernel vector is s + r, with s in [0, 1] off the fixed coordinates and as large as possible.
    width, loose = len(fixed), np.flatnonzero(~fixed)
    matrix = csc_array(scaled_to_floats(rows))
    lower = np.concatenate([np.where(fixed, -np.inf, 0), np.zeros(len(loose))])
    upper = np.concatenate([np.full(width, np.inf), np.ones(len(loose))])
    program = LinearProgram(hstack([matrix, matrix[:, loose]]), 0, 0, lower, upper)
    proposal = program.minimise(np.concatenate([np.zeros(width), -np.ones(len(loose))]))
    if proposal.status != "optimal" or proposal.values is None or proposal.duals is None:
        return None
    face, relation = fixed.copy(), proposal.values[:width].copy()
    face[loose] = proposal.values[width:] > 0.5
    relation[loose] += proposal.values[width:]

    if np.any(face & ~fixed):
        exact = projected_to_kernel(rows[:, face], _rounded(relation[face]))
        if not np.all(exact[~fixed[face]] > 0):
            return None
    if face.all():
        return np.zeros(width, dtype=np.int64)
    scales = (max(height(row), 1) for row in rows)
    multipliers = whole_multiples(map(Fraction, (-_rounded(proposal.duals)).tolist(), scales))
    vector = product(projected_to_kernel(rows[:, face].T, multipliers)[None], rows)[0]
    return vector if np.all(vector[~face] > 0) else None


def _rounded(values: Floats) -> Integers:
    return narrowed(np.array([round(GRID * value) for value in values.tolist()], dtype=object))


def _by_pivoting(rows: Integers, fixed: Mask) -> Integers:
    """Add up vectors that are non-negative on the coordinates not yet covered, in exact arithmetic."""
    equations = nullspace(rows)[0][:, ~fixed]
    total = np.zeros(equations.shape[1], dtype=object)
    while (more := _nonnegative_solution(equations, total == 0)) is not None:
        covered = total > 0
        times = max(
            (math.floor(Fraction(-a, b)) + 1 for a, b in zip(more[covered], total[covered], strict=True)),
            default=1,
        )
        total = max(times, 1) * total + more
    vector = np.zeros(len(fixed), dtype=object)
    vector[~fixed] = total
    return narrowed(vector)


def _nonnegative_solution(equations: Integers, signed: Mask) -> Integers | None:
    """Solve `equations @ x = 0` with x non-negative and not zero on `signed`, by the least-index rule."""
    order = np.argsort(signed, kind="stable")  # coordinates of either sign enter the basis first, and stay
    signed = signed[order]
    tableau, basic = echelon(
        np.vstack([np.insert(equations[:, order], len(order), 0, axis=1), [*signed * 1, 1]])
    )
    if basic[-1] == len(order):
        return None
    while len(negative := np.flatnonzero((tableau[:, -1] < 0) & signed[basic])):
        checkpoint()
        leaving = negative[np.argmin(basic[negative])]
        entering = np.flatnonzero(tableau[leaving, :-1] < 0)[:1]
        if not len(entering):
            return None
        row = -tableau[leaving]
        tableau = difference(row[entering], tableau, tableau[:, entering], row)
        tableau[leaving], basic[leaving] = row, entering[0]
        tableau = primitive(tableau)
    solution = np.zeros(len(order), dtype=object)
    values = (Fraction(int(row[-1]), int(row[j])) for row, j in zip(tableau, basic, strict=True))
    solution[order[basic]] = whole_multiples(values).tolist()
    return solution
