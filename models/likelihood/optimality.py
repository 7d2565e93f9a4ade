"""When the best critical point is the maximum likelihood estimate."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from algebra import Solution, Undecided
from models.identifiability import fibre
from models.latent import LatentClassModel
from models.likelihood.faces import candidate_tables
from models.likelihood.formulations import BoundedRank, Formulation, Toric, checked_minors
from models.likelihood.implicit import ImplicitModel
from models.likelihood.points import CriticalPoint
from models.loglinear import ExponentialFamily
from models.polynomial import PolynomialModel
from models.tables import Table


def established_maxima(
    form: Formulation, data: Table, points: Sequence[CriticalPoint]
) -> tuple[CriticalPoint, ...]:
    """Return the MLEs among all non-negative critical points, or raise `Undecided`."""
    try:
        return _on_the_variety(form, data, points)
    except Undecided:
        model, counts = form.model, data.counts.ravel().tolist()
        tables = candidate_tables(model, counts, form.proof) if isinstance(model, PolynomialModel) else None
        if not tables:
            raise
    best = _best(
        [CriticalPoint(form, data, Solution(form.cells, cells, 1), "exceptional") for cells in tables]
    )
    maxima: list[CriticalPoint] = []
    for found in best:
        point = next(x for x in (*maxima, *points, found) if np.array_equal(x.table, found.table))
        if point not in maxima:
            maxima.append(point)
    return tuple(maxima)


def _best(points: Sequence[CriticalPoint]) -> list[CriticalPoint]:
    best = [points[0]]
    for point in points[1:]:
        if (sign := point.compare(best[0])) >= 0:
            best = [point] if sign else [*best, point]
    return best


def _on_the_variety(
    form: Formulation, data: Table, points: Sequence[CriticalPoint]
) -> tuple[CriticalPoint, ...]:
    """Return the maxima over the variety's probability tables, if they are established and in the model."""
    rank_two = False
    if isinstance(form, BoundedRank) and (rank_two := form.rank == 2):
        points = [*points, _independence(form, data)]
    if not points:
        raise Undecided(
            "no critical point is a probability table, so any maximum is singular or on the boundary"
        )
    best = _best(points)
    saturated = np.array_equal(best[0].table * data.total, data.counts)
    if not (rank_two or saturated or isinstance(form, Toric)):
        _rule_out_other_strata(form, data)
    if isinstance(form.model, ExponentialFamily) and best[0].is_positive:
        return tuple(best)  # the family is the positive part of its variety
    if isinstance(form.model, PolynomialModel) and not _fills_its_variety(form.model):
        return tuple(_with_valid_parameters(form.model, best, form.proof))
    return tuple(best)


def _independence(form: BoundedRank, data: Table) -> CriticalPoint:
    """Return the best table of rank one, which is the singular locus of rank two.

    With positive counts every maximum is positive, so it is this table or a critical point. With zero counts,
    add a small number to them: the gradients at the maxima stay bounded, as their margins are fixed, so a
    limit of these maxima still has rank one or solves the equations.
    """
    counts = data.counts.ravel()[form.layout].astype(object)
    cells = np.empty(counts.size, object)
    cells[form.layout] = np.outer(counts.sum(axis=1), counts.sum(axis=0)) * Fraction(1, data.total**2)
    return CriticalPoint(form, data, Solution(form.cells, cells, 1), "singular")


def _rule_out_other_strata(form: Formulation, data: Table) -> None:
    """Raise unless each maximum over the variety's probability tables must be a smooth positive point."""
    if not data.counts.all():
        raise Undecided(
            "with a zero count the maximum may be on the boundary, at a point that is not critical"
        )
    if isinstance(form.model, ImplicitModel) and len(form.invariants) > form.codimension:
        raise Undecided("the equations may have components of smaller dimension, which were not searched")
    if not form.codimension:
        return
    ring = form.cells
    singular = [] if isinstance(form, BoundedRank) else checked_minors(form.normals, form.codimension)
    locus = ring.ideal([*form.invariants, *singular, sum(ring.gens, -ring.one)])
    if isinstance(form, BoundedRank) or not locus.radical_contains(math.prod(ring.gens), proof=form.proof):
        raise Undecided(
            "the variety has singular points with no zero cell, and the maximum may be one of them"
        )


def _fills_its_variety(model: PolynomialModel) -> bool:
    """Return whether every probability table of the variety is known to come from valid parameters."""
    if not isinstance(model, LatentClassModel):
        return False
    sides = sorted(side for side in model.shape if side > 1)
    # A non-negative matrix of rank two is a sum of two non-negative matrices of rank one.
    return (
        model.classes == 1 or model.classes >= math.prod(sides[:-1]) or (model.classes, len(sides)) == (2, 2)
    )


def _with_valid_parameters(
    model: PolynomialModel, best: Sequence[CriticalPoint], proof: bool
) -> list[CriticalPoint]:
    fibres = [fibre(model, point.table.reshape(model.shape)) for point in best]
    if any(space.dimension(proof=proof) > 0 for space in fibres):
        raise Undecided(
            "the best table of the variety has infinitely many parameter points, "
            "and it was not decided whether one of them is valid"
        )
    valid = [x for x, space in zip(best, fibres, strict=True) if space.points(valid=True, proof=proof)]
    if not valid:
        raise Undecided(
            "the best table of the variety has no valid parameters, so the model's maximum is elsewhere, "
            "perhaps on the boundary of its parameter space"
        )
    return valid
