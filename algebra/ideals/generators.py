"""Questions about the generators as given: which are needed, and how they combine to a member."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, groupby, islice

import numpy as np
from flint import fmpq_mat

from algebra.errors import InputError
from algebra.ideals.presentation import Presentation
from algebra.modular import random_primes, residue, rref
from algebra.modular.arrays import Int64s
from algebra.polynomials.orders import Block
from algebra.polynomials.polynomial import Polynomial
from algebra.polynomials.ring import PolynomialRing
from algebra.runtime import require_memory


def minimal_generators(
    ring: PolynomialRing, gens: Sequence[Polynomial], weights: Int64s, proof: bool
) -> list[Polynomial]:
    """Return a subset of homogeneous generators that generates, with none to spare, by increasing degree."""

    def degree_of(f: Polynomial) -> int:
        return int(weights @ f.leading_exponents())

    chosen: list[Polynomial] = []
    for degree, same_degree in groupby(sorted(filter(None, gens), key=degree_of), degree_of):
        rests = candidates = list(same_degree)
        if chosen:
            lower = Presentation(ring, tuple(chosen))
            rests = lower.remainders(candidates, lower.truncated_basis(weights, degree, proof), proof)
        chosen += [candidates[k] for k in _independent(rests, proof)]
    return chosen


def _independent(polynomials: Sequence[Polynomial], proof: bool) -> list[int]:
    """Return the places of the polynomials that are not combinations of those before them."""
    terms = [f.to_terms() for f in polynomials]
    if len({f.leading_exponents() for f in polynomials if f}) == sum(map(bool, polynomials)):
        return [k for k, f in enumerate(polynomials) if f]
    monomials, rows = np.unique(np.concatenate([t.exponents for t in terms]), axis=0, return_inverse=True)
    columns = np.repeat(np.arange(len(terms)), [len(t) for t in terms])
    values = [value for f in polynomials for value in f.primitive().to_terms().coefficients()]
    require_memory(16 * len(monomials) * len(terms), "comparing the generators")
    characteristic = polynomials[0].ring.characteristic
    profiles = []
    for prime in [characteristic] if characteristic else islice(random_primes(), 2):
        matrix = np.zeros((len(monomials), len(terms)), np.int64)
        matrix[rows.ravel(), columns] = [residue(value, prime) for value in values]
        profiles.append(rref(matrix, prime)[1].tolist())
    if characteristic or len(profiles[0]) == len(terms) or (profiles[0] == profiles[1] and not proof):
        return list(profiles[0])
    exact = fmpq_mat(len(monomials), len(terms))
    for row, column, value in zip(rows.ravel().tolist(), columns.tolist(), values, strict=True):
        exact[row, column] = value
    reduced, rank = exact.rref()
    return [next(k for k in range(len(terms)) if reduced[row, k]) for row in range(rank)]


def cofactors(f: Polynomial, gens: Sequence[Polynomial]) -> list[Polynomial]:
    """Return h with f = sum(h[i] * gens[i]), checked by expanding. `f` must be in their ideal.

    With a tag e for f and e_i for each generator, the remainder of e f modulo the e g_i - e_i is the sum of
    the h_i e_i. All is homogenized, so that only the degrees that are needed are computed.
    """
    ring = f.ring
    used = [k for k, g in enumerate(gens) if g]
    found, rest = f.divide([gens[k] for k in used])
    names = [f"x{k}" for k in range(len(ring.names) + 1)]
    tags = [f"e{k}" for k in range(len(used) + 1)]
    tagged = PolynomialRing(
        [*tags, *names], ring.characteristic, Block(("lex", 1), ("grevlex", len(used) + len(names)))
    )
    weights = np.array([1, *(gens[k].degree() + 1 for k in used), *[1] * len(names)])

    def lifted(g: Polynomial, degree: int) -> Polynomial:
        exponents = g.to_terms().exponents
        tag = np.eye(1, len(tags), dtype=np.int64).repeat(len(g), axis=0)
        return tagged.from_arrays(
            np.c_[tag, exponents, degree - exponents.sum(axis=1)], g.to_terms().coefficients()
        )

    slack = 0
    while rest:
        degree = f.degree() + slack
        relations = [
            lifted(gens[k], gens[k].degree()) - tag for k, tag in zip(used, tagged.gens[1:], strict=False)
        ]
        relations += [a * b for a, b in combinations_with_replacement(tagged.gens[: len(tags)], 2)]
        module = Presentation(tagged, relations)
        (combination,) = module.remainders(
            [lifted(f, degree)], module.truncated_basis(weights, degree + 1, False), False
        )
        slack += 1 + slack // 4
        if not combination.degree(tags[0]):
            parts = [combination.derivative(tag).to_terms() for tag in tags[1:]]
            found = [
                ring.from_arrays(part.exponents[:, len(tags) : -1], part.coefficients()) for part in parts
            ]
            rest = f - sum((h * gens[k] for h, k in zip(found, used, strict=True)), ring.zero)
    by_place = dict(zip(used, found, strict=True))
    return [by_place.get(k, ring.zero) for k in range(len(gens))]


def homogeneous_weights(ring: PolynomialRing, gens: Sequence[Polynomial]) -> Int64s:
    """Return the weights, 1 or else those of the ring's order, under which all generators are homogeneous."""
    for weights in (np.ones(len(ring.names), np.int64), *ring.order_matrix[:1]):
        if weights.all() and all(f.is_homogeneous(None if (weights == 1).all() else weights) for f in gens):
            return weights
    raise InputError("minimal generators are defined for homogeneous ideals, and this one is not homogeneous")
