"""Candidates for the maximum of a likelihood over a product of simplices of parameters.

The product is compact, so the maximum is attained inside some face, and solves that face's score equations.
This holds whether or not its table is a smooth point of the variety.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from algebra import PolynomialRing, PositiveDimensional, solve
from models.likelihood.formulations import new_names
from models.polynomial import MixtureModel, PolynomialModel

MAX_FACES = 1000


def candidate_tables(model: PolynomialModel, counts: Sequence[int], proof: bool) -> list[list[Any]] | None:
    """Return tables of the model among which are all its maxima, or None if the argument does not apply."""
    members = [name for simplex in model.simplices for name in simplex]
    if (
        isinstance(model, MixtureModel)  # the parameters with equal classes are infinitely many solutions
        or math.prod(2 ** len(simplex) - 1 for simplex in model.simplices) > MAX_FACES
        or set(members) != set(model.full_parametrization.source.names)
        or len(model.constraints) != sum(len(simplex) for simplex in model.simplices if len(simplex) > 1)
        or not _is_evidently_nonnegative(model)
        or model.dimension() < model.parameter_count
    ):
        return None
    faces = itertools.product(*map(_subsets, model.simplices))
    try:
        found = [table for face in faces for table in _stationary_tables(model, face, counts, proof)]
    except PositiveDimensional:
        return None
    return found


def _is_evidently_nonnegative(model: PolynomialModel) -> bool:
    """Return whether the cells are polynomials with positive coefficients."""
    weights, total = model.full_parametrization.over_common_denominator()
    return total.is_constant() and len({c > 0 for f in (*weights, total) for _, c in f.terms()}) == 1


def _subsets(simplex: Sequence[str]) -> list[tuple[str, ...]]:
    return [face for size in range(len(simplex), 0, -1) for face in itertools.combinations(simplex, size)]


def _stationary_tables(
    model: PolynomialModel, face: Sequence[Sequence[str]], counts: Sequence[int], proof: bool
) -> Iterator[list[Any]]:
    """Yield the tables at the valid stationary points of a face, given by its non-zero parameters."""
    full = model.full_parametrization
    support = [name for simplex in face for name in simplex]
    ring = PolynomialRing([*new_names("q", sum(n > 0 for n in counts), support), *support])
    weights, total = full.over_common_denominator()
    zeros = {name: 0 for name in full.source.names if name not in support}
    cells = [(f / total.leading_coefficient()).subs(zeros, ring) for f in weights]
    observed = [(n, f) for n, f in zip(counts, cells, strict=True) if n]
    if not all(f for _, f in observed):
        return
    ratios = list(zip(ring.gens, observed, strict=False))
    weighted = sum((q * f for q, (_, f) in ratios), ring.zero)  # has the gradient of the log-likelihood
    equations = [q * f - n for q, (n, f) in ratios]
    for first, *others in face:
        equations.append(sum(map(ring, others), ring(first) - 1))
        equations += [weighted.derivative(name) - weighted.derivative(first) for name in others]
    for solution in solve(ring.ideal(equations), real=True, variables=support, proof=proof):
        if all(value >= 0 for value in solution):
            yield [solution.evaluate(f) for f in cells]
