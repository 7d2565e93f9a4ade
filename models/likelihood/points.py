"""Critical points of a likelihood, as users see them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from flint import arb
from numpy.typing import NDArray

from algebra import LimitExceeded, Solution, enclose, working_precision
from models.likelihood.curvature import second_derivative_test
from models.likelihood.formulations import Formulation, Toric
from models.tables import Table
from models.tables.display import html_table, html_text, labelled_html, labelled_text, text_table

MAX_TIED_TOTAL = 10**5  # the exact test of a tie multiplies out this many factors
SHOWN_LEVELS = 10


class CriticalPoint:
    """A table of the model's variety, possibly complex, at which the likelihood of `data` is stationary."""

    def __init__(self, form: Formulation, data: Table, solution: Solution, role: str = "") -> None:
        self.data, self.multiplicity = data, solution.multiplicity
        self._form, self._solution, self._role = form, solution, role
        self._counts: list[int] = data.counts.ravel().tolist()
        self._cells = solution[: len(self._counts)]

    @property
    def table(self) -> NDArray[np.object_]:
        """The exact probabilities: an array of ints, Fractions and algebraic numbers."""
        return np.array(self._cells, object).reshape(self.data.shape)

    def approximation(self) -> NDArray[Any]:
        """Return the table in floating point, complex if the point is."""
        values = np.array([complex(x) for x in self._cells]).reshape(self.data.shape)
        return values.real if self.is_real else values

    @property
    def is_real(self) -> bool:
        """Whether all cells are real."""
        return self._solution.is_real

    @cached_property
    def is_nonnegative(self) -> bool:
        """Whether the table is a probability distribution."""
        return self.is_real and all(x >= 0 for x in self._cells)

    @property
    def is_boundary(self) -> bool:
        """Whether some cell is zero, which needs a zero count there."""
        return any(x == 0 for x in self._cells)

    @property
    def is_positive(self) -> bool:
        """Whether all cells are real and above zero."""
        return self.is_nonnegative and not self.is_boundary

    @cached_property
    def kind(self) -> str:
        """What the point is, locally on the real variety.

        A positive point is a "maximum", a "minimum", a "saddle" or, if it is multiple and second derivatives
        do not decide, "degenerate". The others are "boundary" (with a zero cell), "negative" or "complex".
        Only `CriticalPoints.mle` returns maxima that are not critical: "singular" for the independence
        table, and "exceptional" for one on the boundary of the parameters or at another singular point.
        """
        if self._role:
            return self._role
        if not self.is_positive:
            return "boundary" if self.is_boundary else "negative" if self.is_real else "complex"
        if isinstance(self._form, Toric):
            return "maximum"  # the log-likelihood is concave in log-linear parameters
        return second_derivative_test(self._form, self._solution, self._counts)

    @cached_property
    def log_likelihood(self) -> float | None:
        """The sum of count * log(probability), or None unless the table is a probability distribution."""
        return float(self.log_modulus(80)) if self.is_nonnegative else None

    def log_modulus(self, bits: int = 53) -> arb:
        """Return a FLINT ball round the sum of count * log|cell|, from cells with `bits` correct bits."""
        balls = [(n, enclose(x, bits)) for n, x in zip(self._counts, self._cells, strict=True) if n]
        with working_precision(bits + 16):
            return sum((n * abs(ball).log() for n, ball in balls), arb(0))

    def compare(self, other: CriticalPoint) -> int:
        """Return the sign of this likelihood minus the other's, exactly. Both tables must be non-negative."""
        bits = 128
        while (mine := self.log_modulus(bits)).overlaps(theirs := other.log_modulus(bits)):
            if bits == 512 and self._ties(other):
                return 0
            bits *= 2
        return 1 if mine > theirs else -1

    def _ties(self, other: CriticalPoint) -> bool:
        if self._products == other._products:  # as for tables that a symmetry of the data exchanges
            return True
        unit = math.gcd(*self._products)
        if (total := sum(self._counts) // unit) > MAX_TIED_TOTAL:
            raise LimitExceeded(
                f"two likelihoods agree to 150 digits, and the exact test needs a total count of at most "
                f"{MAX_TIED_TOTAL:,} after removing common factors, not {total:,}"
            )
        mine, theirs = (math.prod(x ** (n // unit) for n, x in p._products.items()) for p in (self, other))
        return bool(mine == theirs)

    @cached_property
    def _products(self) -> dict[int, Any]:
        """For each positive count, the product of the cells that have it."""
        products: dict[int, Any] = defaultdict(lambda: 1)
        for n, x in zip(self._counts, self._cells, strict=True):
            if n:
                products[n] *= x
        return dict(products)

    def _title(self) -> str:
        value = "" if self.log_likelihood is None else f", log-likelihood {self.log_likelihood:.8f}"
        multiple = f", multiplicity {self.multiplicity}" if self.multiplicity > 1 else ""
        return f"{'maximum' if self._role else 'critical point'} ({self.kind}{value}{multiple})"

    def __repr__(self) -> str:
        return f"{self._title()}\n{labelled_text(self.table, self.data.variables, self.data.levels)}"

    def _repr_html_(self) -> str:
        return f"<p>{self._title()}</p>{labelled_html(self.table, self.data.variables, self.data.levels)}"


def _place(point: CriticalPoint) -> tuple[Any, ...]:
    if point.is_real:
        return not point.is_nonnegative, -point.log_modulus(128).mid().fmpq()
    first = complex(point.table.flat[0])
    return 2, first.real, first.imag


class CriticalPoints(Sequence[CriticalPoint]):
    """All critical points on the smooth part of a model's variety.

    Probability tables come first, by decreasing likelihood; then the other real points, and the complex ones.
    `argument` says why the list is complete. The first point need not be the MLE: see `mle`.
    """

    def __init__(self, form: Formulation, data: Table, solutions: Iterable[Solution], argument: str) -> None:
        self.data, self.argument, self._form = data, argument, form
        points = (CriticalPoint(form, data, solution) for solution in solutions)
        self._points = sorted(points, key=_place)

    @property
    def positive(self) -> tuple[CriticalPoint, ...]:
        """The points whose cells are all real and above zero."""
        return tuple(point for point in self if point.is_positive)

    def mle(self) -> tuple[CriticalPoint, ...]:
        """Return the points that are established to maximize the likelihood over the whole model.

        Raises `Undecided`, with the reason, if the maximum may be on the boundary or the singular locus, or
        if the best point may need invalid parameters.
        """
        from models.likelihood.optimality import established_maxima

        return established_maxima(self._form, self.data, [point for point in self if point.is_nonnegative])

    def __len__(self) -> int:
        return len(self._points)

    @overload
    def __getitem__(self, index: int) -> CriticalPoint: ...
    @overload
    def __getitem__(self, index: slice) -> list[CriticalPoint]: ...
    def __getitem__(self, index: int | slice) -> CriticalPoint | list[CriticalPoint]:
        return self._points[index]

    def _title(self) -> str:
        real, boundary = sum(x.is_real for x in self), sum(x.is_boundary for x in self)
        return (
            f"{len(self)} critical point{'' if len(self) == 1 else 's'} on the smooth part of the variety: "
            f"{real} real, {len(self.positive)} positive" + f", {boundary} with a zero cell" * bool(boundary)
        )

    def _levels(self) -> tuple[list[list[object]], list[str]]:
        tally: dict[tuple[str, str], int] = defaultdict(int)
        for point in self:
            if point.is_nonnegative:
                tally[f"{point.log_likelihood:.8f}", point.kind] += 1
        rows: list[list[object]] = [[*level, number] for level, number in tally.items()]
        return rows[:SHOWN_LEVELS] + [["…"] * 3] * (len(rows) > SHOWN_LEVELS), [
            "log-likelihood",
            "kind",
            "points",
        ]

    def __repr__(self) -> str:
        rows, header = self._levels()
        return self._title() + (f"\n{text_table(rows, header)}" if rows else "")

    def _repr_html_(self) -> str:
        rows, header = self._levels()
        return f"<p>{html_text(self._title())}</p>" + (html_table(rows, header) if rows else "")
