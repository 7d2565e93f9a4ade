import pickle
from fractions import Fraction

import numpy as np
import pytest

from algebra import InputError, PolynomialMap, PolynomialRing
from models import LatentClassModel, PolynomialModel, Table, critical_points, fibre

BLOCKS = [[3, 3, 2, 2], [3, 3, 2, 2], [2, 2, 3, 3], [2, 2, 3, 3]]


@pytest.fixture(scope="module")
def swiss():
    return LatentClassModel((4, 4), classes=2).fibre(Table(BLOCKS))


def test_the_swiss_francs_fibre_is_a_surface(swiss):
    surface = swiss.projection(["b11", "a11", "w1"])
    assert swiss.dimension() == 2
    assert surface.ring.names == ("b11", "a11", "w1")
    assert surface == surface.ring.ideal(["5*w1*(4*a11 - 1)*(4*b11 - 1) - (1 - w1)"])
    assert swiss.projection("w1 a11").is_zero()
    assert swiss.projection(swiss.ring.names) == swiss.ideal


def test_lifts_and_validity_follow_the_closed_form(swiss):
    verdicts = set()
    for w in (Fraction(1, 16), Fraction(1, 6), Fraction(1, 2), Fraction(5, 6), Fraction(9, 10)):
        for a in (Fraction(0), Fraction(3, 10), Fraction(2, 5), Fraction(1)):
            b = (1 + (1 - w) / (5 * w * (4 * a - 1))) / 4
            point = {"w1": w, "a11": a, "b11": b}
            (lifted,) = swiss.lift(point)
            assert (lifted["a31"], lifted["a12"]) == (Fraction(1, 2) - a, (Fraction(1, 4) - w * a) / (1 - w))
            valid = max(abs(4 * a - 1), abs(4 * b - 1)) <= min(1, (1 - w) / w)
            assert swiss.is_valid(point) == swiss.is_valid(lifted) == valid
            verdicts.add(valid)
    assert verdicts == {True, False}


def test_points_without_a_lift_are_not_valid(swiss):
    for point in ({"w1": 1, "a11": "1/4", "b11": "1/4"}, {"w1": "1/2", "a11": "1/2", "b11": "1/2"}):
        assert swiss.lift(point) == ()
        assert not swiss.is_valid(point)
    assert not swiss.is_valid({"w1": 2})


def test_a_table_off_the_model_has_an_empty_fibre():
    space = fibre(LatentClassModel((3, 3), classes=2), Table(np.eye(3, dtype=int)))
    assert (space.dimension(), space.points()) == (-1, ())
    assert space.projection("w1").is_unit()


@pytest.mark.parametrize(
    ("counts", "real", "valid"),
    [([9, 2, 3, 4, 2, 3, 4, 11], 2, 2), ([1, 5, 5, 1, 5, 1, 1, 6], 2, 0), ([5, 1, 1, 0, 1, 0, 0, 0], 0, 0)],
)
def test_irrational_points_are_judged_exactly(counts, real, valid):
    space = fibre(LatentClassModel((2, 2, 2), classes=2), Table(np.reshape(counts, (2, 2, 2))))
    assert sum(point.is_real for point in space.points()) == real
    assert len(space.points(valid=True)) == valid


def test_an_irrational_table_is_told_from_its_conjugates():
    ring = PolynomialRing("t")
    cells = {"p0": "(1 - t)^2", "p1": "2*t*(1 - t)", "p2": "t^2"}
    model = PolynomialModel(PolynomialMap(ring, cells))
    roots = ring.ideal(["t^3 + t - 1"]).solve()
    for root in roots:
        space = fibre(model, [root.evaluate(f) for f in cells.values()])
        assert space.ideal == ring.ideal(["t^3 + t - 1"])
        assert space.points() == (root,)
        assert [space.is_valid(other) for other in roots] == [x == root and x.is_real for x in roots]


def test_the_parameters_of_an_exact_estimate():
    cells = {"A": "a^2 + 2*a*o", "B": "b^2 + 2*b*o", "AB": "2*a*b", "O": "o^2"}
    model = PolynomialModel(PolynomialMap(PolynomialRing("a b o"), cells), simplices=["a b o"])
    best = critical_points(model, [40, 15, 5, 40]).positive[0]
    (point,) = fibre(model, best.table).points(valid=True)
    assert not point.is_rational
    assert [point.evaluate(f) for f in cells.values()] == best.table.tolist()


def test_a_fit_must_be_made_exact_first(swiss):
    fit = swiss.model.fit(Table(BLOCKS), starts=5, seed=0)
    assert fibre(swiss.model, fit.exact()).probabilities == swiss.probabilities
    with pytest.raises(InputError, match=r"pass fit.exact\(\)"):
        fibre(swiss.model, fit)


def test_a_point_of_another_fibre_is_not_valid(swiss):
    (point,) = swiss.lift({"w1": "1/2", "a11": "2/5"})
    other = swiss.model.fibre(Table(np.ones((4, 4), int)))
    assert swiss.is_valid(point)
    assert not other.is_valid(point)


def test_zeros_of_a_denominator_are_not_parameters():
    ring = PolynomialRing("s t")
    model = PolynomialModel(PolynomialMap(ring, {"p": "s", "q": "t"}), normalize=True)
    space = fibre(model, {"p": "1/3", "q": "2/3"})
    assert space.ideal == ring.ideal(["t - 2*s"])
    assert space.lift({"s": 0}) == ()
    assert space.is_valid({"s": 1})
    circle = PolynomialModel(PolynomialMap(ring, {"p": "s^2", "q": "t^2", "r": "s*t"}), normalize=True)
    assert fibre(circle, ["1/2", "1/4", "1/4"]).dimension() == -1


def test_forms_of_a_table_agree(swiss):
    text = [["0.075" if n == 3 else "1/20" for n in row] for row in BLOCKS]
    for table in (text, np.ravel(text), dict(zip(swiss.model.cells, np.ravel(text), strict=True))):
        assert fibre(swiss.model, table).probabilities == swiss.probabilities
    assert pickle.loads(pickle.dumps(swiss)).dimension() == 2
    assert "3/40" in repr(swiss)
    assert "<td>3/40</td>" in swiss._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: fibre(f.model, BLOCKS), "sum to 40, not 1"),
        (lambda f: fibre(f.model, np.array(BLOCKS) / 40), "p11: the float 0.075"),
        (lambda f: fibre(f.model, [[1, 0], [0, 0]]), r"shape \(2, 2\)"),
        (lambda f: fibre(f.model, {"p11": 1}), "p12 has no probability"),
        (lambda f: fibre("model", BLOCKS), "not a str"),
        (lambda f: f.projection("w1 z"), "unknown variable 'z'"),
        (lambda f: f.projection([]), "at least one"),
        (lambda f: f.lift({"w1": "1/2"}), "dimension 1"),
        (lambda f: f.lift({"w1": 0.3}), "w1: the float"),
        (lambda f: f.lift((1, 2, 3)), "maps parameters to values"),
        (lambda f: f.points(), "dimension 2"),
    ],
)
def test_bad_input_names_its_cause(swiss, call, message):
    with pytest.raises(InputError, match=message):
        call(swiss)
