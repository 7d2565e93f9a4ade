"""The result of a floating-point fit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from algebra import InputError
from models.latent import newton
from models.latent.derivatives import Chart, derivatives
from models.latent.problem import Floats, Problem, Run
from models.tables.display import html_table, html_text, text_table

if TYPE_CHECKING:
    from models.latent.candidates import Enclosure, ExactCandidate

END_POINTS_SHOWN = 8


class Fit:
    """One end point of a fit, with its statistics. `fit` returns the best, which leads to the others.

    Attributes
    ----------
    log_likelihood : the sum of count * log(probability), with no multinomial coefficient.
    converged, steps : how the run that is reported ended.
    hits : how many starts ended at this fitted table.
    end_points : a `Fit` for each distinct fitted table, best first.
    start_values : the final log-likelihood of every start, in order; -inf for one that failed.
    """

    end_points: tuple[Fit, ...]

    def __init__(self, problem: Problem, pinned: Floats, run: Run, hits: int, start_values: Floats) -> None:
        self._problem, self._pinned, self._point = problem, pinned, run.point
        self.model, self.table = problem.model, problem.table
        self.log_likelihood, self.converged, self.steps = run.log_likelihood, run.converged, run.steps
        self.hits, self.start_values = hits, start_values

    @classmethod
    def of_runs(
        cls, problem: Problem, pinned: Floats, runs: Sequence[Run], hits: Sequence[int], values: Floats
    ) -> Fit:
        """Return the fit of the first run, linked to those of all."""
        fits = tuple(cls(problem, pinned, run, n, values) for run, n in zip(runs, hits, strict=True))
        for each in fits:
            each.end_points = fits
        return fits[0]

    @property
    def parameters(self) -> dict[str, float]:
        """All parameters by name. If the model is not identifiable, many others fit equally well."""
        return dict(zip(self._problem.names, self._point.tolist(), strict=True))

    @property
    def weights(self) -> Floats:
        """The probability of each class."""
        return self._point[: self.model.classes].copy()

    @property
    def conditionals(self) -> dict[str, Floats]:
        """For each variable, the probability of each level (row) in each class (column)."""
        blocks = np.split(self._point[self._problem.entries], self._problem.offsets[1:-1])
        return dict(zip(self.table.variables, blocks[1:], strict=True))

    @property
    def probabilities(self) -> Floats:
        """The fitted probability of every cell."""
        return self._problem.full_table(self._point)

    @property
    def fitted(self) -> Floats:
        """The fitted count of every cell."""
        return self.table.total * self.probabilities

    @cached_property
    def dimension(self) -> int:
        """The true dimension of the model, under the fixed parameters if there are any."""
        if (self._pinned < 0).all():
            return self.model.dimension()
        from models.latent.restricted import restricted_dimension

        return restricted_dimension(self._problem, self._pinned)

    @property
    def df(self) -> int:
        """The degrees of freedom: cells, less one, less the true dimension."""
        return self.table.size - 1 - self.dimension

    @property
    def g_squared(self) -> float:
        """The likelihood ratio statistic against the saturated model."""
        counts = self._problem.counts
        return max(0.0, 2 * float(counts @ np.log(counts / self._expected)))

    @property
    def chi_squared(self) -> float:
        """Pearson's statistic."""
        unobserved = max(0.0, self.table.total - float(self._expected.sum()))
        return float(((self._problem.counts - self._expected) ** 2 / self._expected).sum()) + unobserved

    @property
    def aic(self) -> float:
        """Akaike's criterion, -2 log-likelihood + 2 dimension."""
        return -2 * self.log_likelihood + 2 * self.dimension

    @property
    def bic(self) -> float:
        """Schwarz's criterion, -2 log-likelihood + log(total) dimension."""
        return -2 * self.log_likelihood + math.log(self.table.total) * self.dimension

    @property
    def boundary(self) -> tuple[str, ...]:
        """The parameters whose estimate is zero."""
        at_zero = (self._point <= newton.BOUNDARY) & (self._pinned < 0)
        return tuple(self._problem.names[k] for k in np.flatnonzero(at_zero))

    def posterior(self) -> Floats:
        """Return the probability of each class (column) for each cell of `table.observed()` (row)."""
        terms = self._problem.terms(self._point)
        return np.asarray(terms / terms.sum(axis=1, keepdims=True))

    def standard_errors(self) -> dict[str, float]:
        """Return the standard error of each parameter, from the observed information.

        Raises `InputError` where they do not exist: if the model or this point is not identifiable. An
        estimate on the boundary gets NaN, and the other errors are conditional on it.
        """
        if self._free_count > self.dimension:
            raise InputError(
                f"the model is not identifiable: it has {self._free_count} free parameters and dimension "
                f"{self.dimension}, so there are no standard errors; see model.identifiability()"
            )
        self._require_convergence()
        errors = newton.standard_errors(self._problem, self._point, self._pinned)
        return dict(zip(self._problem.names, errors.tolist(), strict=True))

    def hessian_eigenvalues(self) -> Floats:
        """Return the eigenvalues, ascending, of the log-likelihood's Hessian in the free parameters."""
        chart = Chart(self._problem, self._point, self._pinned < 0)
        return np.linalg.eigvalsh(chart.curvature(derivatives(self._problem, self._point)[1]))

    def exact(self, max_denominator: int = 10_000) -> ExactCandidate:
        """Return rational parameters with this fitted table, verified exactly to be fixed by EM.

        Raises `Undecided` if none are found, as when the maximum is irrational; `certify` covers that case.
        """
        from models.latent.candidates import rational_candidate

        self._require_plain()
        return rational_candidate(self._problem, self._point, max_denominator)

    def certify(self) -> Enclosure:
        """Prove, by interval arithmetic, that a small box around this fit holds exactly one local maximum.

        Raises `Undecided` if that fails, as it must where the parameters are not identifiable.
        """
        from models.latent.candidates import enclose

        self._require_plain()
        return enclose(self._problem, self._point)

    def __repr__(self) -> str:
        tables = [text_table(*table) for table in self._tables()]
        return "\n\n".join(["\n".join(self._lines()), *tables])

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(html_text, self._lines()))
        return f"<p>{lines}</p>" + "".join(html_table(*table) for table in self._tables())

    @cached_property
    def _expected(self) -> Floats:
        return np.asarray(self.table.total * self._problem.terms(self._point).sum(axis=1))

    @property
    def _free_count(self) -> int:
        return len(Chart(self._problem, self._point, self._pinned < 0).coordinates)

    def _require_convergence(self) -> None:
        if not self.converged:
            raise InputError("this fit has not converged; continue it with start=fit.parameters")

    def _require_plain(self) -> None:
        self._require_convergence()
        if (self._pinned >= 0).any():
            raise InputError(
                "a fit with fixed parameters is not a critical point of the model; fit without them"
            )

    def _lines(self) -> list[str]:
        lines = [
            f"Fit of {self.model!r} to {self.table.total} observations",
            f"log-likelihood {self.log_likelihood:.6f}, "
            f"reached by {self.hits} of {len(self.start_values)} starts",
            f"G^2 {self.g_squared:.4f} on {self.df} df, AIC {self.aic:.3f}, BIC {self.bic:.3f}",
        ]
        if self._free_count > self.dimension:
            lines.append(
                f"Not identifiable: {self._free_count} parameters, dimension {self.dimension}. "
                "Other values than these fit equally well."
            )
        if self.boundary:
            lines.append(f"Estimates on the boundary: {len(self.boundary)}.")
        if not self.converged:
            lines.append(f"Not converged after {self.steps} steps.")
        if failed := int(np.isinf(self.start_values).sum()):
            lines.append(f"Starts that failed: {failed}.")
        return lines

    def _tables(self) -> list[tuple[list[list[str]], list[str]]]:
        table = self.table
        labels = [
            "weight",
            *(f"{v}={x}" for v, side in zip(table.variables, table.levels, strict=True) for x in side),
        ]
        values = self._point[self._problem.entries]
        estimates = [[label, *(f"{x:.4f}" for x in row)] for label, row in zip(labels, values, strict=True)]
        tables = [(estimates, ["", *(f"class {h + 1}" for h in range(self.model.classes))])]
        if len(self.end_points) > 1:
            rows = [
                [str(k), f"{end.log_likelihood:.6f}", str(end.hits), "yes" if end.converged else "no"]
                for k, end in enumerate(self.end_points[:END_POINTS_SHOWN])
            ]
            more = len(self.end_points) - len(rows)
            rows += [[f"{more} more", "", "", ""]] if more else []
            tables.append((rows, ["end point", "log-likelihood", "starts", "converged"]))
        return tables
