"""One step of EM without rounding: at a rational point, along a parametrized family, or on a variety."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from algebra import Ideal, InputError, LimitExceeded, Polynomial, PolynomialRing, rational
from algebra.runtime import checkpoint, progress
from models.latent.model import LatentClassModel
from models.latent.problem import Problem

MAX_TERM_PAIRS = 10**6  # in one product; there are hundreds, and none can be interrupted

Reduce = Callable[[Polynomial], Polynomial]


def em_step(model: LatentClassModel, table: Any, point: Mapping[str, Any]) -> dict[str, Fraction]:
    """Return the parameters after one EM step from `point`, in exact rationals.

    One parameter of each simplex may be left out of `point`. An empty class keeps its distributions.

    Examples
    --------
    >>> point = {"w1": "1/2", "a11": "1/4", "a12": "3/4", "b11": "1/4", "b12": "3/4"}
    >>> em_step(LatentClassModel((2, 2), classes=2), [[3, 1], [1, 3]], point)["a11"]
    Fraction(1, 5)
    """
    problem = Problem(model, table)
    return dict(zip(problem.names, exact_step(problem, valid_point(problem, point)), strict=True))


def symbolic_em_step(
    model: LatentClassModel, table: Any, family: Mapping[str, Any] | None = None
) -> dict[str, tuple[Polynomial, Polynomial]]:
    """Return each parameter after one EM step, as a numerator and a denominator without a common factor.

    `family` gives the parameters as polynomials of one ring; one of each simplex may be left out. By default
    it is the general point, whose step is too large to write down for all but the smallest tables.

    Examples
    --------
    >>> (t,) = PolynomialRing("t").gens
    >>> family = {"w1": "1/2", "a11": t, "a12": 1 - t, "b11": t, "b12": 1 - t}
    >>> step = symbolic_em_step(LatentClassModel((2, 2), classes=2), [[3, 1], [1, 3]], family)
    >>> print(*step["a11"], sep=" | ")
    1/2*t^2 - 1/8*t + 1/16 | t^2 - t + 1/2
    """
    problem = Problem(model, table)
    if family is None:
        general = PolynomialRing(model.parameters)
        family = dict(zip(general.names, general.gens, strict=True))
    rings = (
        [f.ring for f in family.values() if isinstance(f, Polynomial)] if isinstance(family, Mapping) else []
    )
    if not rings:
        raise InputError("a family maps parameter names to polynomials; for a point, use em_step")
    point = problem.complete(family, rings[0])
    _check_sums(problem, point)
    expected, _ = _expected_counts(problem, point, lambda f: f)
    step = {}
    for name, old, top, bottom in zip(problem.names, point, expected, problem.sums(expected), strict=True):
        checkpoint()
        top, bottom = (top, bottom) if bottom else (old, rings[0].one)
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
        step[name] = top / bottom.leading_coefficient(), bottom.monic()
    return step


def is_em_fixed(model: LatentClassModel, table: Any, family: Any, *, proof: bool = False) -> bool:
    """Return whether EM leaves a point, or every point of a family, where it is.

    The family is a fibre, an ideal in the model's parameters, or a list of its generators; that each simplex
    sums to one is added. Points where an observed cell has probability zero have no step, and are not
    considered. The answer is decided by membership of the ideal's radical, so it is about all the complex
    points of the family.

    Examples
    --------
    >>> model = LatentClassModel((2, 2), classes=2)
    >>> independent = ["2*a11 - 1", "2*a12 - 1", "2*w1*b11 + 2*w2*b12 - 1"]
    >>> is_em_fixed(model, [[3, 3], [3, 3]], independent), is_em_fixed(model, [[3, 1], [1, 3]], independent)
    (True, False)
    """
    problem = Problem(model, table)
    if isinstance(family, Mapping):
        values = valid_point(problem, family)
        return exact_step(problem, values) == values
    ideal = _family_ideal(problem, family)
    ring = ideal.ring
    reduce = partial(ideal.normal_form, proof=proof)
    point = [reduce(ring(name)) for name in problem.names]
    expected, denominators = _expected_counts(problem, point, reduce)
    defined = ring.one
    for denominator in denominators:
        defined = reduce(_product(defined, denominator))

    def vanishes(f: Polynomial) -> bool:
        f = reduce(f)
        return not f or ideal.radical_contains(f, proof=proof)

    if ideal.is_unit(proof=proof) or (defined.degree() != 0 and vanishes(defined)):
        raise InputError("the family has no point at which every observed cell has a non-zero probability")
    totals = problem.sums(expected)
    return all(
        vanishes(_product(_product(reduce(new - old * total), defined), total))
        for old, new, total in zip(point, expected, totals, strict=True)
    )


def valid_point(problem: Problem, given: Mapping[str, Any]) -> list[Fraction]:
    """Return all parameters of a point that is given by name, if they are probabilities."""
    point = problem.complete(given, rational)
    _check_sums(problem, point)
    for name, value in zip(problem.names, point, strict=True):
        if value < 0:
            raise InputError(f"{name} is a probability, so it cannot be {value}")
    return point


def exact_step(problem: Problem, point: Sequence[Fraction]) -> list[Fraction]:
    """Return the step from a valid point."""
    terms = problem.terms(np.array(point, dtype=object))
    probabilities = terms.sum(axis=1)
    _check_possible(problem, probabilities)
    expected = _scatter(
        problem, terms, [int(n) / p for n, p in zip(problem.counts, probabilities, strict=True)]
    )
    totals = problem.sums(expected)
    return [new / total if total else old for old, new, total in zip(point, expected, totals, strict=True)]


def _expected_counts(
    problem: Problem, point: Sequence[Polynomial], reduce: Reduce
) -> tuple[Any, list[Polynomial]]:
    """Return the E step times a common denominator, and the distinct factors of that denominator."""
    ring = point[0].ring
    terms = np.empty((len(problem.rows), problem.model.classes), dtype=object)
    for cell, h in np.ndindex(terms.shape):
        checkpoint()
        terms[cell, h] = reduce(
            math.prod((point[k] for k in problem.entries[problem.rows[cell], h]), start=ring.one)
        )
    probabilities = terms.sum(axis=1)
    _check_possible(problem, probabilities)
    denominators = list(dict.fromkeys(p.monic() for p in probabilities))
    cofactors = dict.fromkeys(denominators, ring.one)
    with progress("symbolic EM") as report:
        for done, factor in enumerate(denominators):
            for other in denominators:
                report(f"denominator {done + 1} of {len(denominators)}")
                if other != factor:
                    cofactors[other] = reduce(_product(cofactors[other], factor))
    ratios = [
        cofactors[p.monic()] * int(n) / p.leading_coefficient()
        for n, p in zip(problem.counts, probabilities, strict=True)
    ]
    return _scatter(problem, terms, ratios), denominators


def _product(f: Polynomial, g: Polynomial) -> Polynomial:
    checkpoint()
    if len(f) * len(g) > MAX_TERM_PAIRS:
        raise LimitExceeded(
            f"the symbolic step multiplies polynomials of {len(f):,} and {len(g):,} terms, past the limit of "
            "10^6 pairs; choose a family on which fewer cell probabilities vary"
        )
    return f * g


def _scatter(problem: Problem, terms: Any, ratios: Sequence[Any]) -> Any:
    """Return the expected count of each parameter, given count / probability for each observed cell."""
    expected = np.full(len(problem.names), None, dtype=object)
    expected.fill(ratios[0] * 0)
    for cell, h in np.ndindex(terms.shape):
        checkpoint()
        share = terms[cell, h] * ratios[cell]
        for k in problem.entries[problem.rows[cell], h]:
            expected[k] = expected[k] + share
    return expected


def _family_ideal(problem: Problem, family: Any) -> Ideal:
    family = getattr(family, "ideal", family)
    if isinstance(family, Ideal) and family.ring.characteristic:
        raise InputError("a family of parameters must be an ideal over the rationals")
    own = family.ring.names if isinstance(family, Ideal) else ()
    ring = family.ring if sorted(own) == sorted(problem.names) else PolynomialRing(problem.names)
    sums = [ring(" + ".join(simplex)) - 1 for simplex in problem.model.simplices]
    if isinstance(family, Ideal) and family.ring == ring and all(f in family.gens for f in sums):
        return family
    given = family.gens if isinstance(family, Ideal) else [family] if isinstance(family, str) else family
    return ring.ideal([*map(ring, given), *sums])


def _check_sums(problem: Problem, point: Sequence[Any]) -> None:
    for simplex in problem.simplices():
        if (total := sum(point[k] for k in simplex)) - 1:
            raise InputError(f"{' + '.join(problem.names[k] for k in simplex)} must be 1, not {total}")


def _check_possible(problem: Problem, probabilities: Sequence[Any]) -> None:
    for rows, probability in zip(problem.rows, probabilities, strict=True):
        if not probability:
            cell = tuple((rows - problem.offsets[:-1])[1:].tolist())
            raise InputError(f"the observed cell {cell} has probability zero, so there is no EM step")
