import itertools
import math
import pickle
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from flint import fmpq, fmpq_mat

from algebra import (
    Block,
    FiniteUnion,
    InputError,
    LimitExceeded,
    PointSet,
    PolynomialRing,
    Weighted,
    limits,
    points_ideal,
)
from algebra.modular import random_primes
from algebra.points import linear, solver

ORDERS = ["grevlex", "deglex", "lex", Weighted((3, 1, 2)), Block(("grevlex", 1), ("grevlex", 2))]
PLANE = PolynomialRing("x y")


def by_intersection(ring, ideals):
    result = ring.ideal([1])
    for ideal in ideals:
        result = result.intersection(ideal)
    return result


def assert_is_the_reduced_basis(design):
    """Vanishing, and a staircase with as many monomials as points, characterize the basis."""
    standard = {m.terms()[0][0] for m in design.standard_monomials()}
    basis = design.ideal().gens
    corners = [g.terms()[0][0] for g in basis]
    assert len(standard) == len(design)
    assert all(g.evaluate(point) == 0 for g in basis for point in design.points[:: 1 + len(design) // 8])
    assert all(g.leading_coefficient() == 1 and {e for e, _ in g.terms()[1:]} <= standard for g in basis)
    for monomial, k in itertools.product(standard, range(len(design.ring.names))):
        multiple = tuple(e + (j == k) for j, e in enumerate(monomial))
        assert (multiple in standard) != any(all(map(int.__le__, c, multiple)) for c in corners)


@pytest.mark.parametrize("order", ORDERS, ids=str)
@pytest.mark.parametrize("characteristic", [0, 2, 3, 65521, 2**31 - 1])
def test_the_ideal_is_the_intersection_of_the_points_ideals(order, characteristic):
    ring = PolynomialRing("x y z", characteristic, order)
    for seed in range(3):
        draw = random.Random(seed)
        points = [[Fraction(draw.randint(-2, 2), draw.choice([1, 1, 5])) for _ in "xyz"] for _ in range(7)]
        slow = by_intersection(
            ring, [ring.ideal([x - a for x, a in zip(ring.gens, p, strict=True)]) for p in points]
        )
        assert tuple(points_ideal(ring, points).gens) == tuple(slow.groebner_basis())


@pytest.mark.parametrize(
    ("order", "characteristic"), [("grevlex", 0), ("lex", 0), ("lex", 7), ("grevlex", 101)]
)
def test_more_points_than_one_block(order, characteristic):
    points = np.random.default_rng(1).integers(-3, 4, size=(200, 4))
    assert_is_the_reduced_basis(PointSet(PolynomialRing("a b c d", characteristic, order), points))


def test_huge_coordinates_and_many_variables():
    assert_is_the_reduced_basis(PointSet(PLANE, [(10**40 + k**3, Fraction(k, 3**50 + k)) for k in range(7)]))
    ring = PolynomialRing([f"x{k}" for k in range(30)])
    assert_is_the_reduced_basis(PointSet(ring, np.random.default_rng(2).choice([-1, 1], size=(20, 30))))


def test_a_full_factorial_has_one_equation_for_each_factor():
    ideal = points_ideal(PolynomialRing("a b c d e"), itertools.product([-1, 0, 1], repeat=5))
    assert set(ideal.gens) == {x**3 - x for x in ideal.ring.gens}


@pytest.mark.parametrize("kind", ["merges points", "aligns points", "divides a denominator"])
def test_an_unlucky_first_prime_changes_nothing(monkeypatch, kind):
    p = next(random_primes())
    points = {
        "merges points": [(0, 0), (p, 0), (1, 2)],
        "aligns points": [(0, 0), (1, 1), (2, 2 + p)],
        "divides a denominator": [(0, 0), (1, Fraction(1, p)), (2, 5)],
    }[kind]
    monkeypatch.setattr(solver, "random_primes", lambda: itertools.chain([p], random_primes()))
    design = PointSet(PLANE, points)
    assert set(design.standard_monomials()) == {PLANE.one, *PLANE.gens}
    assert_is_the_reduced_basis(design)


@pytest.mark.parametrize("bits", [1, 30, 62, 200])
def test_lifting_agrees_with_flint(bits, monkeypatch):
    monkeypatch.setattr(linear, "CUSHION", 1)  # so that a suggested denominator is often too small
    draw = random.Random(bits)
    for size in [1, 2, 3, 9] * 3:
        A, B = (
            [[draw.randint(-(2**bits), 2**bits) for _ in range(k)] for _ in range(size)] for k in (size, 3)
        )
        if fmpq_mat(A).det():
            found = linear.solve_exactly(np.array(A, dtype=object), np.array(B, dtype=object))
            assert found.tolist() == fmpq_mat(A).solve(fmpq_mat(B)).tolist()


def test_lifting_finds_zero_and_long_integers():
    for value in (0, 2**300, fmpq(1, 2**300), -(3**500)):
        assert linear.solve_exactly(np.array([[1]], dtype=object), np.array([[value]], dtype=object)) == value


@pytest.mark.parametrize("characteristic", [0, 11])
def test_separators_and_interpolation(characteristic):
    ring = PolynomialRing("x y z", characteristic)
    design = PointSet(ring, np.random.default_rng(3).integers(0, 4, size=(25, 3)))
    separators = design.separators()
    assert [[s.evaluate(point) for point in design] for s in separators] == np.eye(len(design)).tolist()
    f = ring("x^5*y - z^4/3 + 2")
    assert design.interpolate([f.evaluate(point) for point in design.given]) == design.ideal().normal_form(f)
    assert design.interpolate(dict.fromkeys(design, 0)) == ring.zero


def test_no_points_and_one_point():
    assert points_ideal(PLANE, []).is_unit()
    assert PointSet(PLANE, []).interpolate([]) == PLANE.zero
    assert PointSet(PLANE, []).separators() == ()
    assert points_ideal(PLANE, [(1, "0.5"), (1.0, "1/2")]) == PLANE.ideal(["x - 1", "2*y - 1"])


def test_forms_of_input_agree():
    design = PointSet(PLANE, [(0, 1), (2, 3)])
    assert PointSet(PLANE, pd.DataFrame({"y": [1, 3], "run": ["a", "b"], "x": [0.0, 2.0]})) == design
    assert PointSet(PLANE, [{"y": 3, "x": 2}, {"x": 0, "y": 1}]) == design
    assert PointSet(PolynomialRing("x"), [0, "1/2"]).points == ((0,), (Fraction(1, 2),))
    ideal = design.ideal()
    assert pickle.loads(pickle.dumps(design)).ideal() == ideal
    assert repr(design) == "<2 points in (x, y): (0, 1), (2, 3)>"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: points_ideal([(0, 0)], PLANE), "ring comes first"),
        (lambda: points_ideal(PLANE, [(0, 0, 0)]), r"\(0, 0, 0\) needs one coordinate"),
        (lambda: points_ideal(PLANE, [(0, 0.1)]), r"the point \(0, 0.1\)"),
        (lambda: points_ideal(PLANE, [(0, math.nan)]), "nan"),
        (lambda: points_ideal(PLANE, 3), "must be a sequence"),
        (lambda: points_ideal(PLANE, pd.DataFrame({"x": [1]})), "no column 'y'"),
        (lambda: points_ideal(PLANE.with_characteristic(3), [(0, "1/3")]), "no value modulo 3"),
        (lambda: PointSet(PLANE, [(0, 0)]).interpolate([1, 2]), "1 points but 2 values"),
        (lambda: PointSet(PLANE, [(0, 0), (0, 0)]).interpolate([1, 2]), "two values, 1 and 2"),
        (lambda: PointSet(PLANE, [(0, 0)]).interpolate({}), "has no value"),
        (lambda: FiniteUnion([PLANE.ideal(["x"])]), "dimension 1"),
        (lambda: FiniteUnion([]), "one or more"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_limits_stop_the_work_and_leave_the_set_usable():
    with pytest.raises(LimitExceeded, match="limit of 20,000"):
        points_ideal(PolynomialRing("x"), range(10**12))
    design = PointSet(PLANE, [(k, k**2 % 17) for k in range(40)])
    with pytest.raises(LimitExceeded), limits(seconds=0):
        design.ideal()
    assert_is_the_reduced_basis(design)


@pytest.mark.parametrize("characteristic", [0, 5])
@pytest.mark.parametrize("order", ["grevlex", "lex"])
def test_a_union_is_the_intersection_even_where_ideals_meet(characteristic, order):
    ring = PolynomialRing("x y", characteristic, order)
    generators = [["x^2 - 2", "y^2 - x/3"], ["x^2", "x*y", "y^3"], ["x^3", "y - x"], [1], ["x - 1", "y"]]
    ideals = [ring.ideal(gens) for gens in generators]
    union = FiniteUnion(ideals)
    assert tuple(union.ideal().gens) == tuple(by_intersection(ring, ideals).groebner_basis())
    pieces = [ring(text) for text in ("x*y + 1", "2 + y", "2 + x + x^2", "7", "1/2")]
    glued = union.glue(pieces)
    assert all(glued - piece in ideal for piece, ideal in zip(pieces, ideals, strict=True))
    with pytest.raises(InputError, match="cannot be glued"):
        union.glue([0, "x", "2*x", 0, 0])
    assert FiniteUnion([ring.ideal([1])]).ideal().is_unit()
