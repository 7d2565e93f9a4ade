"""Every public operation on a problem, beside its right answer.

A check yields triples of a name, a function that computes our answer, and the expected value.
"""

import pickle
import traceback
from collections import Counter
from itertools import count, product, takewhile

import numpy as np

from algebra import PolynomialMap, limits
from tests.differential import brute_force
from tests.differential.problems import ideal_problem, map_problem, table_problem
from tests.oracles import normal_form, order_key, reduced_basis

SECONDS = 120  # for one operation, compilation included
MAX_POINTS = 30


def ascending(basis):
    return sorted(basis, key=lambda g: order_key(g.ring.order)(g.leading_exponents()))


def ideal_checks(problem, expected):
    ring, f, proof = problem.ring, problem.f, {"proof": problem.proof}
    size, basis, graded = len(ring.names), ascending(expected["basis"]), ascending(expected["grevlex"])
    shared = ring.ideal(problem.gens)
    turn = count(len(str(problem)))

    def I():  # noqa: E743
        """Return a fresh ideal or one with cached answers, in turn."""
        return shared if next(turn) % 2 else ring.ideal(problem.gens)

    J = ring.ideal(problem.others)
    operations = {
        "basis": I,
        "sum": lambda: I() + J,
        "product": lambda: I() * J,
        "intersection": lambda: I().intersection(J, **proof),
        "quotient": lambda: I().quotient(J if len(J.gens) > 1 else J.gens[0], **proof),
        "saturation": lambda: I().saturation(J if len(J.gens) > 1 else J.gens[0], **proof),
        "elimination": lambda: I().eliminate(problem.removed, **proof),
    }
    for name, operation in operations.items():
        yield name, lambda run=operation: list(run().groebner_basis(**proof)), ascending(expected[name])
    yield "another order", lambda: list(I().groebner_basis(order="grevlex", **proof)), graded
    yield (
        "homogenization",
        lambda: list(I().homogenization("h", **proof).groebner_basis(order="grevlex")),
        ascending(expected["homogenization"]),
    )
    yield "pickling", lambda: list(pickle.loads(pickle.dumps(I())).groebner_basis()), basis
    yield "leading monomials", lambda: list(I().leading_monomials()), [g.leading_exponents() for g in basis]
    yield "normal form", lambda: I().normal_form(f, **proof), expected["remainder"]
    yield (
        "normal forms",
        lambda: list(I().normal_forms([f, 0, f * f])),
        [expected["remainder"], 0, normal_form(f * f, basis)],
    )
    yield "membership", lambda: (f in I(), I().contains(f, **proof)), (not expected["remainder"],) * 2
    if not expected["remainder"]:
        yield "cofactors", lambda: sum(c * g for c, g in zip(I().cofactors(f), shared.gens, strict=True)), f
    yield "radical membership", lambda: I().radical_contains(f, **proof), expected["localization"] == [1]
    contains = set(expected["sum"]) == set(basis)
    yield "containment", lambda: (I() >= J, I().contains(J, **proof), I() == I() + J), (contains,) * 3
    yield "unit and zero", lambda: (I().is_unit(**proof), I().is_zero()), (basis == [1], basis == [])

    dimension, degree = brute_force.dimension_and_degree(graded, size)
    if "dimension" in expected and dimension >= 0:
        yield "the oracles", lambda: (dimension, degree), (expected["dimension"], expected["degree"])
    yield "dimension and degree", lambda: (I().dimension(**proof), I().degree(**proof)), (dimension, degree)
    low = [m for d in range(4) for m in brute_force.standard_monomials(basis, size, d)]
    yield (
        "standard monomials",
        lambda: [m.leading_exponents() for m in I().standard_monomials(3)],
        sorted(low, key=order_key(ring.order)),
    )
    homogeneous = all(g.is_homogeneous() for g in graded)
    yield "homogeneity", lambda: I().is_homogeneous(), homogeneous
    if homogeneous:
        values = [len(brute_force.standard_monomials(graded, size, d)) for d in range(8)]
        yield "Hilbert series", lambda: list(map(I().hilbert_series(**proof).coefficient, range(8))), values

        def minimal():
            found = I().minimal_generators(**proof)
            return Counter(g.degree() for g in found), list(ring.ideal(found).groebner_basis())

        if all(g.is_homogeneous() for g in problem.gens):
            yield "minimal generators", minimal, (brute_force.minimal_degrees(ring, problem.gens), basis)
    if dimension == 0 and degree <= MAX_POINTS:
        yield from point_checks(problem, I, graded, degree)


def point_checks(problem, ideal, graded, degree):
    ring, proof = problem.ring, {"proof": problem.proof}
    grevlex, prime, size = ring.with_order("grevlex"), ring.characteristic, len(ring.names)
    layers = takewhile(bool, (brute_force.standard_monomials(graded, size, d) for d in count()))
    points, orbits, real = brute_force.point_counts(grevlex, graded, [m for layer in layers for m in layer])

    def described(larger):
        """Return whether an ideal contains ours, and its degree, by the twin."""
        basis = reduced_basis(grevlex, larger.groebner_basis(order="grevlex"))
        return not any(normal_form(g, basis) for g in graded), brute_force.dimension_and_degree(basis, size)[
            1
        ]

    def solved():
        solutions = ideal().solve(**proof)
        vanish = prime or all(s.evaluate(g) == 0 for s in solutions for g in problem.gens)
        return len(solutions), sum(s.multiplicity for s in solutions), bool(vanish)

    def radical():
        found = ideal().radical(**proof)
        nilpotent = list(map(grevlex, found.gens))
        for _ in range(degree.bit_length()):
            nilpotent = [normal_form(g * g, graded) for g in nilpotent]
        return *described(found), not any(nilpotent)

    def components():
        found = ideal().prime_components(**proof)
        contain, degrees = zip(*map(described, found), strict=True)
        return all(contain), sum(degrees), len({tuple(P.groebner_basis()) for P in found})

    yield "solutions", solved, (points, degree, True)
    yield "radical", radical, (True, points, True)
    yield "prime components", components, (True, points, orbits)
    if not prime:
        yield "real solutions", lambda: len(ideal().solve(real=True, **proof)), real
    elif prime < 5:
        zeros = {
            point
            for point in product(range(prime), repeat=size)
            if not any(g.evaluate(point) for g in graded)
        }
        yield "rational solutions", lambda: {tuple(s) for s in ideal().solve(**proof) if s.is_rational}, zeros


def map_checks(problem, expected):
    basis, proof = ascending(expected["kernel"]), {"proof": problem.proof}

    def fresh():
        return PolynomialMap(problem.ring, problem.fractions)

    yield "kernel", lambda: list(fresh().kernel(**proof).groebner_basis()), basis
    yield (
        "kernel's generators",
        lambda: list(fresh().target.ideal(fresh().kernel().gens).groebner_basis()),
        basis,
    )
    dimension, _ = brute_force.dimension_and_degree(basis, len(problem.fractions))
    yield "dimension of the image", lambda: fresh().dimension(**proof), dimension

    def spanned():
        found = fresh().invariants(2, **proof)
        inside = not any(normal_form(g, basis) for g in found)
        return inside, all(g in fresh().target.ideal(found) for g in basis if g.degree() <= 2)

    yield "invariants", spanned, (True, True)


def table_checks(problem, _):
    from models.bounds import cell_bounds, count_tables, list_tables, shuttle_bounds

    tables = brute_force.all_tables(problem)
    given = {"table": problem.counts, "margins": problem.margins}
    given |= {"capacities": problem.capacities, "known": problem.known}
    summed = tables.sum(axis=tuple(1 + axis for axis in range(tables.ndim - 1) if axis not in problem.of))

    def bounds(**options):
        found = cell_bounds(**given, **options)
        return found.lower.tolist(), found.upper.tolist()

    def shuttle_holds():
        found = shuttle_bounds(**given)
        return bool(np.all(found.lower <= tables.min(axis=0)) and np.all(tables.max(axis=0) <= found.upper))

    yield "cell bounds", bounds, (tables.min(axis=0).tolist(), tables.max(axis=0).tolist())
    yield (
        "bounds of a margin",
        lambda: bounds(of=problem.of),
        (summed.min(axis=0).tolist(), summed.max(axis=0).tolist()),
    )
    yield "shuttle", shuttle_holds, True
    yield "counting tables", lambda: count_tables(**given), len(tables)
    yield (
        "listing tables",
        lambda: sorted(table.tolist() for table in list_tables(**given)),
        sorted(tables.tolist()),
    )


KINDS = {
    "ideal": (ideal_problem, ideal_checks),
    "map": (map_problem, map_checks),
    "table": (table_problem, table_checks),
}


def compare(kind, seeds, reference, large):
    """Return a tally of the operations tried, and a description of each disagreement."""
    make, checks = KINDS[kind]
    problems = [make(seed, large) for seed in seeds]
    answers = [{}] * len(problems) if kind == "table" else reference(problems)
    tally, disagreements = Counter(), []
    for seed, problem, expected in zip(seeds, problems, answers, strict=True):
        tally[f"{kind} problems" if expected is not None else "problems that the oracle did not finish"] += 1
        for name, compute, right in () if expected is None else checks(problem, expected):
            tally[name] += 1
            try:
                with limits(seconds=SECONDS):
                    ours = compute()
            except Exception:
                ours = traceback.format_exc(limit=-2)
            if ours != right:
                disagreements.append(
                    f"{name}, {kind} {seed}: {problem}\n"
                    f"  ours: {str(ours)[:900]}\n  expected: {str(right)[:900]}"
                )
    return tally, disagreements
