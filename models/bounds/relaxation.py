"""The linear relaxation of `Equations`, and the exact conclusions that its multipliers allow."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from models.bounds.equations import MAX_FACTORED_ROWS, Equations, row_basis
from models.bounds.margins import Int64s
from models.bounds.programs import Floats, LinearProgram

Box = tuple[Int64s, Int64s]

PLAIN_SCALE = 2**20  # HiGHS's absolute tolerance of 1e-7 is meaningful up to about this size
MAX_DENOMINATOR = 2**24


@dataclass(frozen=True)
class Relaxed:
    """A proposed real solution `whole + fraction`, if there is one, and multipliers for the equations."""

    whole: Int64s | None
    fraction: Floats
    duals: Floats | None


class Relaxation:
    """One warm linear program for many boxes and objectives.

    Equations that are known to be `consistent` lose their redundant rows.
    """

    def __init__(self, equations: Equations, *, consistent: bool) -> None:
        self.height = equations.totals.size
        thin = consistent and self.height <= MAX_FACTORED_ROWS
        self.rows = np.sort(row_basis(equations.matrix)[0]) if thin else np.arange(self.height)
        self.matrix, self.totals = equations.matrix[self.rows], equations.totals[self.rows]
        self.program = LinearProgram(self.matrix, self.totals, self.totals)
        self.scale = 1 << (int(equations.totals.max()) // PLAIN_SCALE).bit_length()

    def solve(self, lower: Int64s, upper: Int64s) -> Relaxed:
        """Minimise the program's cost over a box.

        Large counts are solved twice: scaled down, and then at full size around the first answer.
        """
        program, centre = self.program, np.zeros_like(lower)
        if self.scale > 1:
            program.set_row_bounds(self.totals / self.scale, self.totals / self.scale)
        program.set_bounds(lower / self.scale, upper / self.scale)
        proposal = program.minimise()
        if self.scale > 1 and proposal.values is not None:
            centre = np.clip(np.rint(proposal.values * self.scale).astype(np.int64), lower, upper)
            rest = self.totals - self.matrix @ centre
            program.set_row_bounds(rest, rest)
            program.set_bounds(
                np.maximum(lower - centre, -PLAIN_SCALE), np.minimum(upper - centre, PLAIN_SCALE)
            )
            proposal = program.minimise()
        duals = None
        if proposal.duals is not None and np.isfinite(proposal.duals).all():
            duals = np.zeros(self.height)
            duals[self.rows] = proposal.duals
        if proposal.values is None:
            return Relaxed(None, np.zeros(lower.size), duals)
        nearest = np.rint(proposal.values)
        return Relaxed(centre + nearest.astype(np.int64), proposal.values - nearest, duals)


def implied_box(equations: Equations, duals: Floats | None, lower: Int64s, upper: Int64s) -> Box | None:
    """Return the box as one combination of the equations narrows it, or None if that leaves nothing.

    The multipliers are rounded to integers and the rest is integer arithmetic, so the conclusion is true
    whatever `duals` holds. Optimal duals give the bound of the linear program and fix cells by their
    reduced costs; a Farkas ray empties the box.
    """
    if duals is None or not duals.any():
        return lower, upper
    multipliers = _as_integers(-duals, equations.totals.size)
    weights = equations.transposed @ multipliers
    corner = np.where(weights > 0, lower, upper)  # where `weights @ x` is least
    gaps = equations.totals - equations.matrix @ corner
    slack = sum(a * b for a, b in zip(multipliers.tolist(), gaps.tolist(), strict=True))
    if slack < 0:
        return None
    sizes = np.maximum(abs(weights), 1)
    reach = (
        slack // sizes if slack < 2**62 else np.minimum(slack // sizes.astype(object), 2**62).astype(np.int64)
    )
    return (
        np.where(weights < 0, np.maximum(lower, upper - reach), lower),
        np.where(weights > 0, np.minimum(upper, lower + reach), upper),
    )


def _as_integers(values: Floats, terms: int) -> Int64s:
    """Return integers nearly proportional to `values`, such that any `terms` of them add up within int64."""
    values = values / abs(values).max()
    denominator = 1
    while denominator <= MAX_DENOMINATOR:
        scaled = values * denominator
        errors = abs(scaled - np.rint(scaled))
        worst = errors.argmax()
        if errors[worst] < 1e-11 * denominator:
            return np.array(np.rint(scaled), np.int64)
        denominator *= max(2, Fraction(float(scaled[worst])).limit_denominator(2**16).denominator)
    return np.array(np.rint(values * (2**62 // terms)), np.int64)
