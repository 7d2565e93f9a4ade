import itertools
import math

import pytest

from algebra import InputError, LimitExceeded, PolynomialMap, PolynomialRing, Undecided
from models import LatentClassModel, MixtureModel, PolynomialModel, identifiability
from models.identifiability.relabelling import meets_kruskal_bound

INF = math.inf


def own_model(names, *cells, **options):
    """Return the model with these cells and one more that makes the sum one."""
    ring = PolynomialRing(names)
    images = [*map(ring, cells), 1 - sum(map(ring, cells))]
    return PolynomialModel(PolynomialMap(ring, {f"p{k}": f for k, f in enumerate(images)}), **options)


def without_structure(model):
    return PolynomialModel(model.full_parametrization, simplices=model.simplices)


@pytest.mark.parametrize("proof", [False, True])
@pytest.mark.parametrize(
    ("names", "cells", "degree", "values"),
    [
        ("t", ["t^2", "t^3"], 1, {"t": 1}),
        ("t", ["t^6"], 6, {"t": 6, "t^2": 3, "t^3": 2, "t^12": 1, "7": 1, "0": 1, ("1", "t^2"): 3}),
        ("s t", ["s + t", "s*t"], 2, {"s": 2, "(s - t)^2": 1, ("s", "t"): 2, ("s^2 + t^2", "s*t"): 1}),
        ("s t", ["s", "s*t"], 1, {"t": 1}),
        ("s t", ["s^2*t^2"], INF, {"s": INF, "s*t": 2, ("s^2*t", "s"): 2, ("s", "t"): INF}),
        ("r s t", ["r", "s^3"], INF, {"r": 1, "s": 3, "t": INF, "r + s/2": 3}),
        ("s t", ["s^2", "t^2", "s*t"], 2, {("s", "t"): 1, "s + t": 2}),
    ],
)
def test_small_models_worked_by_hand(names, cells, degree, values, proof):
    report = identifiability(own_model(names, *cells), proof=proof)
    assert report.degree == degree
    assert {f: report.values(f) for f in values} == values
    assert all(report.is_identifiable(f, locally=True) == (n < INF) for f, n in values.items())
    assert report.is_identifiable() == (degree == 1)
    assert report.is_identifiable(locally=True) == (degree < INF)


@pytest.mark.parametrize("proof", [False, True])
def test_points_where_a_rational_map_is_undefined_are_not_counted(proof):
    ring = PolynomialRing("s t")
    cremona = PolynomialModel(PolynomialMap(ring, {"p": "s", "q": "t", "r": "s*t"}), normalize=True)
    assert identifiability(cremona, proof=proof).degree == 1
    odds = PolynomialModel(PolynomialMap(ring, {"p": "s^2", "q": "t^2"}), normalize=True)
    report = identifiability(odds, proof=proof)
    assert (report.undetermined, report.values(("s", "t"))) == (("s", "t"), 2)


@pytest.mark.parametrize(
    ("shape", "classes"), [((2, 2, 2), 2), ((2, 2, 3), 2), ((2, 1, 2, 2), 2), ((2, 3), 1)]
)
def test_kruskal_agrees_with_solving(shape, classes):
    model = LatentClassModel(shape, classes)
    known, solved = model.identifiability(), identifiability(without_structure(model))
    assert "Kruskal" in known.reason and "Kruskal" not in solved.reason
    assert known.degree == solved.degree == math.factorial(classes)
    assert known.counts == solved.counts
    h = classes
    for f in (f"w1*w{h}", f"a11 + a1{h}", f"a11 - a2{h}", ("a11", f"a1{h}"), ("w1*a11", "w1*a11 + w1*a21")):
        assert known.values(f) == solved.values(f)


def test_the_search_for_three_groups_is_exhaustive():
    for size, classes in itertools.product(range(1, 6), range(2, 8)):
        for shape in itertools.combinations_with_replacement((2, 3, 5), size):
            best = max(
                sum(
                    min(classes, math.prod(d for d, g in zip(shape, groups, strict=True) if g == k))
                    for k in range(3)
                )
                for groups in itertools.product(range(3), repeat=size)
            )
            assert meets_kruskal_bound(shape, classes) == (best >= 2 * classes + 2)


def test_a_questionnaire_needs_no_parametrization():
    report = LatentClassModel((2,) * 40, classes=4).identifiability(proof=True)
    assert (report.degree, set(report.counts.values())) == (24, {4})
    assert [report.values(f) for f in ("w1*w2", "w1*a12", "w1 + w2 + w3", "w1*w2*w3*w4")] == [6, 12, 4, 1]


def test_two_way_tables_determine_only_their_cells():
    report = LatentClassModel((3, 3), classes=2).identifiability()
    assert (report.fibre_dimension, report.degree, report.unique, report.finite) == (2, INF, (), ())
    assert report.undetermined == report.parameters
    assert report.values("w1*a11 + w2*a12") == report.values(("a11 - a12", "a21 - a22")) == 1


@pytest.mark.parametrize(("tosses", "degree"), [(2, INF), (3, 2), (4, 2)])
def test_two_coins_need_three_tosses(tosses, degree):
    coin = own_model("t", *(f"{math.comb(tosses, k)}*t^{k}*(1 - t)^{tosses - k}" for k in range(tosses)))
    assert identifiability(MixtureModel(coin, classes=2)).degree == degree


def test_identifiable_functions_are_found():
    model = own_model("r s t", "r^2", "s*t")
    assert set(map(str, identifiability(model).functions(4))) == {"r^2", "s*t"}
    assert set(map(str, identifiability(model).functions(3, locally=True))) == {"r", "s*t"}
    assert identifiability(model).functions(1) == identifiability(model).functions(0) == ()
    latent = LatentClassModel((2, 2, 2), classes=2)
    found = identifiability(latent).functions(2)
    assert found == identifiability(without_structure(latent)).functions(2)
    assert {"a11 + a12", "w1^2 - w1", "a11*a12"} <= set(map(str, found))
    assert all(identifiability(latent).values(f) == 1 for f in found)


def test_displays_group_the_parameters():
    report = identifiability(own_model("r s t", "r", "s^3"))
    assert (report.unique, report.finite, report.undetermined) == (("r",), ("s",), ("t",))
    assert repr(report).splitlines()[:4] == [
        "a general table has: a space of dimension 1",
        "determined: r",
        "one of 3 values: s",
        "not determined: t",
    ]
    assert "<td>one of 3 values</td>" in report._repr_html_()


def test_bad_input_names_its_cause():
    model = LatentClassModel((2, 2), classes=2)
    for function, message in [("z", "z"), (("w1", "w1 + w2 - 1"), "is zero"), (("w1",), "a ratio is a pair")]:
        with pytest.raises(InputError, match=message):
            model.identifiability().values(function)
    with pytest.raises(InputError, match="whole number"):
        model.identifiability().functions(1.5)
    with pytest.raises(LimitExceeded, match="5,000"):
        model.identifiability().functions(10**9)
    with pytest.raises(Undecided, match="random points"):
        model.identifiability(proof=True).functions(1)
