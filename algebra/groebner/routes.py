"""The way to a reduced basis in any order, modulo one prime.

F4 is only run degree by degree: under a degree order, or on homogeneous polynomials. Any other basis starts
from one under a degree order. A finite set of solutions then goes through FGLM. Otherwise that basis is
homogenized, which gives a saturated ideal, so no work is spent on components at infinity.
"""

from typing import NamedTuple

import numpy as np

from algebra.groebner import fglm
from algebra.groebner.divisors import minimal_among
from algebra.groebner.f4 import minimal_basis
from algebra.groebner.orders import degree_weights, graded_order, with_last_variable
from algebra.groebner.packing import FieldOverflow, packing_for
from algebra.groebner.rearranging import rearrange
from algebra.groebner.run import Run, Step
from algebra.groebner.system import System
from algebra.modular.arrays import Int64s


class Goal(NamedTuple):
    """The basis that is wanted.

    With `kept`, only its members in those variables, which the order must put last. With `max_degree`,
    only those up to that degree under `weights`, for which the input must be homogeneous.
    """

    order: Int64s
    kept: Int64s | None = None
    weights: Int64s | None = None
    max_degree: int | None = None


def basis_modulo_prime(system: System, goal: Goal, record: list[Step] | None, proof: bool) -> System:
    """Return the reduced basis of a system over F_p. A monic system is taken to be a reduced basis."""
    weights = degree_weights(goal.order) if goal.weights is None else goal.weights
    if weights is not None:
        return _complete(system, goal, weights, False, record, proof)
    weights = _homogenizing_weights(system)
    if system.is_homogeneous(weights):
        return _complete(system, goal, weights, False, record, proof)
    if not system.monic:
        system = _complete(system, Goal(graded_order(weights)), weights, False, record, proof)
    converted = fglm.convert(system, goal.order, goal.kept, record)
    return _complete(system, goal, weights, True, record, proof) if converted is None else converted


def _homogenizing_weights(system: System) -> Int64s:
    """Return weights that keep the equations of a graph, y = f(x), of one degree: y weighs as much as f."""
    weights = np.ones(system.pool.packing.variables, np.int64)
    if system.monic:
        own = degree_weights(system.pool.packing.order)
        return weights if own is None else own
    if system.is_homogeneous(weights):
        return weights
    exponents, owners, _ = system.expanded()
    degrees = exponents.sum(axis=1)
    alone = exponents[:, exponents.sum(axis=0) == 1].any(axis=1) & (degrees == 1)
    tops = np.zeros(len(system), np.int64)
    np.maximum.at(tops, owners, degrees)
    for owner, term in dict(zip(owners[alone].tolist(), np.flatnonzero(alone).tolist(), strict=True)).items():
        weights[exponents[term].argmax()] = tops[owner]
    return weights


def _complete(
    system: System, goal: Goal, weights: Int64s, homogenize: bool, record: list[Step] | None, proof: bool
) -> System:
    order = with_last_variable(goal.order) if homogenize else goal.order
    system = rearrange(system, order, weights if homogenize else None, record)
    mark = len(record or ())
    while True:
        try:
            run = Run(system, record, proof)
            basis = minimal_basis(run, np.append(weights, 1) if homogenize else weights, goal.max_degree)
            if goal.kept is not None:
                leads = run.pool.packing.unpack(run.pool.leads[basis])[:, : len(weights)]
                basis = basis[leads.sum(axis=1) == leads[:, goal.kept].sum(axis=1)]
            if homogenize:
                run.pool = run.pool.copy(
                    packing_for(goal.order, run.pool.packing.bits), np.arange(len(weights))
                )
                basis = basis[minimal_among(run.pool.leads[basis], run.pool.packing)]
            return run.reduced_basis(basis)
        except FieldOverflow:
            system = system.with_pool(system.pool.copy(system.pool.packing.wider()))
            if record:
                del record[mark:]
