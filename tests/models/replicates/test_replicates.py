import itertools
import pickle
import random
from fractions import Fraction

import pytest

from algebra import InputError, PolynomialRing
from models import NoLimit, Replicates, is_flat
from verify.claims.replicated_points import limit_by_cramer

LINE, PLANE, TIME = PolynomialRing("x"), PolynomialRing("x y"), PolynomialRing("t")
THREE = Replicates(LINE, {0: [0, 1, 2]})
TRIANGLE = Replicates(PLANE, {(0, 0): [(0, 0), (1, 0), (0, 1)]})
FOUR = Replicates(PLANE, {(0, 0): [(0, 0), (1, 0), (0, 1), (2, 3)]})
TWO_CLUSTERS = {(0, 0): [(0, 0), (1, 0), (0, 1)], (1, 1): [(1, 1), (2, 1)]}


def coefficients(design, responses):
    (found,) = design.coefficients(responses).values()
    return {str(monomial): series for monomial, series in found.items()}


def test_example_a_three_points_on_a_line():
    responses = [1, "1 + 2*t + 3*t^2", "1 + 4*t + 12*t^2 + 2*t^3"]
    assert coefficients(THREE, responses) == {"1": {0: 1}, "x": {0: 2, 2: -1}, "x^2": {0: 3, 1: 1}}
    assert THREE.limit_interpolant(responses) == LINE("1 + 2*x + 3*x^2")


def test_example_b_a_shared_value_at_zero_is_not_enough():
    responses = [1, "1 + t", "1 + 4*t"]
    assert coefficients(THREE, responses) == {"1": {0: 1}, "x": {}, "x^2": {-1: 1}}
    with pytest.raises(NoLimit, match=r"at \(0\): the coefficient of x\^2 grows like 1/t$") as caught:
        THREE.limit_interpolant(responses)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.centre, error.monomial, error.power, error.coefficient) == ((0,), LINE("x^2"), -1, 1)


def test_example_c_a_triangle():
    assert TRIANGLE.limit_ideal() == PLANE.ideal(["x^2", "x*y", "y^2"])
    assert coefficients(TRIANGLE, ["2 - t", 2, "2 + t"]) == {"1": {0: 2, 1: -1}, "x": {0: 1}, "y": {0: 2}}
    assert TRIANGLE.limit_interpolant(["2 - t", 2, "2 + t"]) == PLANE("2 + x + 2*y")
    assert coefficients(TRIANGLE, [1, 2, 3]) == {"1": {0: 1}, "x": {-1: 1}, "y": {-1: 2}}
    with pytest.raises(NoLimit, match="y grows like 2/t"):
        TRIANGLE.limit_interpolant([1, 2, 3])


def test_example_d_four_points():
    assert FOUR.limit_ideal() == PLANE.ideal(["x*y - y^2", "3*x^2 - y^2", "y^3"])
    responses = [1, "1 + t", "1 + 2*t", "1 + 8*t + 6*t^2"]
    assert coefficients(FOUR, responses) == {"1": {0: 1}, "x": {0: 1}, "y": {0: 2, 1: -1}, "y^2": {0: 1}}
    assert FOUR.limit_interpolant(responses) == PLANE("1 + x + 2*y + y^2")
    linear = ["3 - 2*t", "3 - t", 3, "3 + 3*t"]
    assert coefficients(FOUR, linear)["y"] == {0: Fraction(5, 2)}
    with pytest.raises(NoLimit, match=r"y\^2 grows like -1/\(2\*t\)"):
        FOUR.limit_interpolant(linear)


def test_example_e_gluing():
    design = Replicates(PLANE, TWO_CLUSTERS)
    assert design.local_ideals()[1, 1] == PLANE.ideal(["(x - 1)^2", "y - 1"])
    assert design.limit_ideal() == PLANE.ideal(["(x - y)^2", "y^3 - y^2", "x*y^2 - x*y"])
    glued = PLANE("1 + x + 2*y + 2*x*y - y^2")
    assert design.glue(["1 + x + 2*y", "5 + 3*(x - 1)"]) == glued
    assert design.limit_interpolant([1, "1 + t", "1 + 2*t", 5, "5 + 3*t"]) == glued
    with pytest.raises(NoLimit, match=r"at \(1, 1\): the coefficient of \(x - 1\) grows like 1/t"):
        design.limit_interpolant({(2, 1): 6, (1, 1): 5, (0, 0): 1, (1, 0): 1, (0, 1): 1})


def random_design(ring, seed):
    draw = random.Random(seed)
    grid = list(itertools.product(range(-2, 3), repeat=2))
    points, (first, second) = draw.sample(grid, 7), draw.sample(grid, 2)
    return Replicates(ring, {first: points[:4], second: points[4:6]}, fixed=points[6:])


@pytest.mark.parametrize(("characteristic", "order"), [(0, "grevlex"), (0, "lex"), (7, "deglex")])
@pytest.mark.parametrize("seed", range(3))
def test_every_fibre_is_the_family_at_that_value(characteristic, order, seed):
    ring = PolynomialRing("x y", characteristic, order)
    design = random_design(ring, seed)
    assert design.is_flat()
    for t in (0, 1, -1, "1/2", 2):
        assert design.fibre(t) == ring.ideal([g.subs({"t": t}) for g in design.family().gens])
        assert design.fibre(t).degree() == 7


@pytest.mark.parametrize("seed", range(8))
def test_the_limit_is_that_of_the_interpolant_through_all_points(seed):
    design, t = random_design(PLANE, seed), TIME("t")
    truth = PLANE("x^3 - 2*x*y^2 + y/3 + 5")
    responses = [
        truth.subs({"x": a + t * (x - a), "y": b + t * (y - b)}, ring=TIME) + k * t**2
        for k, ((a, b), (x, y)) in enumerate(zip(design.points_at(0), design.points, strict=True))
    ]
    assert design.limit_interpolant(responses) == limit_by_cramer(design, responses)
    responses[0] += 1
    assert limit_by_cramer(design, responses) is None
    with pytest.raises(NoLimit):
        design.limit_interpolant(responses)


def test_a_fixed_point_at_the_centre_joins_the_cluster():
    design = Replicates(PLANE, {(0, 0): [(1, 0)]}, fixed=[(0, 0)])
    assert design.limit_ideal() == PLANE.ideal(["y", "x^2"])


def test_points_that_meet_on_the_way_keep_their_multiplicity():
    assert Replicates(LINE, {0: [1]}, fixed=[2]).fibre(2) == LINE.ideal(["(x - 2)^2"])


@pytest.mark.parametrize(
    ("generators", "flat"),
    [
        (["x*t - 1"], True),
        (["x*y - t"], True),
        ([], True),
        ([1], True),
        (["t*x"], False),
        (["t - 3"], False),
        (["(t^2 - 2)*x", "x^2", "y"], False),
    ],
)
def test_flatness_looks_at_every_value_of_the_parameter(generators, flat):
    assert is_flat(PolynomialRing("x t y").ideal(generators), "t") is flat


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Replicates(LINE, [0, 1]), "map each centre"),
        (lambda: Replicates(LINE, {}), "no points"),
        (lambda: Replicates(LINE, {0: []}), "cluster at 0 has no points"),
        (lambda: Replicates(LINE, {0: [1, 1]}), r"\(1\) occurs 2 times"),
        (lambda: Replicates(LINE, {0: [1]}, fixed=[1]), "occurs 2 times"),
        (lambda: Replicates(TIME, {0: [1]}), "parameter="),
        (lambda: Replicates(PLANE, {0: [(1, 1)]}), "one coordinate for each"),
        (lambda: THREE.limit_interpolant([1, 2]), "3 points but 2 responses"),
        (lambda: THREE.limit_interpolant([1, 2, "x"]), "x"),
        (lambda: THREE.limit_interpolant({0: 1, 1: 1}), r"\(2\) has no response"),
        (lambda: THREE.glue("x"), "one polynomial for each centre"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_displays():
    design = Replicates(PLANE, TWO_CLUSTERS)
    assert repr(design) == "<replicates in (x, y): 3 at (0, 0), 2 at (1, 1)>"
    assert "<td>(1, 1), (2, 1)</td>" in design._repr_html_()
