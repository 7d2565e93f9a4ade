"""Likelihood equations, their number of solutions, and the solutions."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from algebra import (
    Ideal,
    InputError,
    LimitExceeded,
    PositiveDimensional,
    Solution,
    Solutions,
    jacobian,
    solve,
)
from models.likelihood.choice import as_model, formulation
from models.likelihood.degrees import degree_by_counting, degree_by_theorem, proved_degree
from models.likelihood.formulations import (
    BoundedRank,
    Formulation,
    Model,
    Multipliers,
    Parameters,
    Toric,
    checked_minors,
)
from models.likelihood.implicit import ImplicitModel
from models.likelihood.points import CriticalPoints
from models.tables import Table, as_table

MAX_POINTS = 10_000

BY_PRIMES = "The solutions were counted modulo two random primes, and confirmed. Pass proof=True for a proof."
BY_BASIS = (
    "The solutions satisfy the likelihood equations exactly, and a proved Groebner basis shows that there "
    "are no others."
)
BY_DEGREE = (
    "The {0} points satisfy the likelihood equations exactly, are distinct, and are simple solutions at "
    "smooth points of the variety. The ML degree is {0} by a theorem on Euler characteristics, and data "
    "with that many isolated critical points have no others."
)


def likelihood_equations(model: Model | Ideal, table: Any, *, method: str = "auto") -> Ideal:
    """Return equations for the critical points of the likelihood of `table`.

    The first variables are the cell probabilities, and the others are multipliers or parameters. For special
    data there can be further solutions at singular points of the variety, which `critical_points` removes.
    `method` is as for `ml_degree`.

    Examples
    --------
    >>> from models import LatentClassModel
    >>> likelihood_equations(LatentClassModel((3, 3), 2), [[1, 5, 7], [3, 11, 2], [13, 4, 9]]).degree()
    10
    """
    model, data = _checked(model, table)
    form = formulation(model, method, proof=False)
    if isinstance(form, Parameters) and method == "auto" and not data.counts.all():
        form = Multipliers(model, proof=False)
    return form.ideal(_proportions(data))


def ml_degree(model: Model | Ideal, *, method: str = "auto", proof: bool = False) -> int:
    """Return the number of complex critical points, on the smooth part of the variety, for general data.

    Parameters
    ----------
    model : a model, or an ideal of equations in the cell probabilities.
    method : "auto" chooses, and uses a closed formula for matrices of rank 2 or corank 1. The others count
        the solutions of one formulation: "rank", "multipliers" or "parameters".
    proof : use the formula, or solve with symbolic data, which only small models allow.

    Examples
    --------
    >>> from models import LatentClassModel
    >>> model = LatentClassModel((3, 4), classes=2)
    >>> ml_degree(model), ml_degree(model, method="rank")
    (26, 26)
    """
    model = as_model(model)
    if method == "auto" and model.dimension() == math.prod(model.shape) - 1:
        return 1
    form = formulation(model, method, proof)
    if method == "auto" and (known := degree_by_theorem(form)) is not None:
        return known
    _refuse_if_too_many(form)
    return proved_degree(form) if proof else degree_by_counting(form)


def critical_points(
    model: Model | Ideal, table: Any, *, method: str = "auto", proof: bool = False
) -> CriticalPoints:
    """Return all critical points of the likelihood on the smooth part of the model's variety, exactly.

    `table` has the model's shape, or maps cell names to counts. Complex points are included and, where
    a count is zero, critical points with that cell zero. Data with infinitely many critical points raise
    `InputError`. `method` is as for `ml_degree`.

    Examples
    --------
    >>> from models import LatentClassModel
    >>> points = critical_points(LatentClassModel((3, 3), 2), [[4, 2, 2], [2, 4, 2], [2, 2, 4]])
    >>> len(points), points[0].kind, len(points.mle()), str(points[0].table.max())
    (10, 'maximum', 3, '1/6')
    """
    model, data = _checked(model, table)
    form = formulation(model, method, proof)
    _refuse_if_too_many(form)
    if isinstance(form, Parameters):
        if (found := _through_parameters(form, data)) is not None:
            return CriticalPoints(form, data, found, BY_PRIMES)
        form = Multipliers(model, proof)
    if isinstance(form, BoundedRank):
        _refuse_empty_lines(form, data)
    try:
        if proof and (found := _up_to_the_degree(form, data)) is not None:
            return CriticalPoints(form, data, found, BY_DEGREE.format(len(found)))
        found = _smooth(form, _solutions(form, data))
    except PositiveDimensional as error:
        raise InputError(
            f"for these counts the likelihood equations have infinitely many solutions, of dimension "
            f"{error.dimension}; this happens with several zero counts or with very symmetric data"
        ) from None
    return CriticalPoints(form, data, found, BY_BASIS if proof else BY_PRIMES)


def _checked(given: Any, table: Any) -> tuple[Model, Table]:
    if isinstance(table, Mapping):
        named = as_model(given)
        if wrong := set(table).symmetric_difference(named.cells):
            raise InputError(
                f"counts by name need exactly the model's cells, and differ in {sorted(map(str, wrong))[:8]}"
            )
        table = np.array([table[cell] for cell in named.cells], object).reshape(named.shape).tolist()
    data = as_table(table)
    fits = isinstance(given, Ideal) and len(given.ring.names) == data.size
    model = ImplicitModel(given, data.shape) if fits else as_model(given)
    flat = len(model.shape) == 1 and data.size == model.shape[0]
    if data.shape != tuple(model.shape) and not flat:
        raise InputError(f"the table has shape {data.shape}, but the model is for {tuple(model.shape)}")
    if not data.total:
        raise InputError("the table has no observations, so its likelihood is constant")
    return model, data


def _proportions(data: Table) -> list[Fraction]:
    return [Fraction(count, data.total) for count in data.counts.ravel().tolist()]


def _refuse_if_too_many(form: Formulation) -> None:
    if (degree := degree_by_theorem(form) or 0) > MAX_POINTS:
        size = f"{degree:,}" if degree < 10**15 else f"about 10^{math.log10(degree):.0f}"
        raise LimitExceeded(f"the model has {size} critical points, and the limit is {MAX_POINTS:,}")


def _refuse_empty_lines(form: BoundedRank, data: Table) -> None:
    counts = data.counts.ravel()
    for line in (*form.layout, *form.layout.T):
        if not counts[line].any():
            raise InputError(
                f"the cells {', '.join(form.cells.names[k] for k in line)} have no observations, so the "
                "likelihood does not depend on them and has infinitely many critical points; drop or merge "
                "the empty level"
            )


def _smooth(form: Formulation, solutions: Solutions) -> list[Solution]:
    """Return the solutions at smooth points. A toric variety keeps its boundary, as Birch's theorem does."""
    if isinstance(form, Toric):
        return list(solutions)
    smooth = (orbit for orbit in solutions.orbits if orbit[0].has_rank(form.normals, form.codimension))
    return [solution for orbit in smooth for solution in orbit]


def _solutions(form: Formulation, data: Table) -> Solutions:
    proportions, proof = _proportions(data), form.proof
    if not (isinstance(form, Multipliers) and form.is_random and proof):
        try:
            return solve(form.ideal(proportions), variables=None if proof else form.cells.names, proof=proof)
        except PositiveDimensional:
            if not isinstance(form, Multipliers):
                raise
    # At a singular point, or with more equations than the codimension, multipliers are not unique.
    every = Multipliers(form.model, proof, every=True)
    ideal = every.ideal(proportions).eliminate(every.unknowns, proof=proof)
    if ideal.dimension(proof=proof) > 0:
        singular = ideal.ring.ideal(checked_minors(form.normals, form.codimension))
        ideal = ideal.saturation(singular, proof=proof)
    return solve(ideal, proof=proof)


def _through_parameters(form: Parameters, data: Table) -> Sequence[Solution] | None:
    """Return the critical points if the parameters reach as many as the ML degree, and so all."""
    if not data.counts.all():
        return None
    try:
        found = _smooth(form, solve(form.ideal(_proportions(data)), variables=form.cells.names))
    except PositiveDimensional:
        return None
    return found if len(found) == degree_by_counting(form) else None


def _up_to_the_degree(form: Formulation, data: Table) -> Sequence[Solution] | None:
    """Return the critical points if as many as the ML degree can be found, and each verified exactly.

    The pairs (critical point, data) form an irreducible variety, so by Stein factorization a fibre over the
    data has at most that many connected components.
    """
    degree = degree_by_theorem(form)
    if degree is None or not data.counts.all():
        return None
    ideal = form.ideal(_proportions(data))
    solutions = solve(ideal)
    if not solutions.satisfy(ideal.gens):
        return None
    slopes, size = jacobian(ideal.gens), len(ideal.ring.names)
    simple = {id(s) for orbit in solutions.orbits if orbit[0].has_rank(slopes, size) for s in orbit}
    found = [solution for solution in _smooth(form, solutions) if id(solution) in simple]
    return found if len(found) == degree else None
