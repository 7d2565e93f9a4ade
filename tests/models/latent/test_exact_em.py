from fractions import Fraction

import numpy as np
import pytest

from algebra import InputError, LimitExceeded, PolynomialRing, Undecided
from models import ExactCandidate, LatentClassModel, Table, em_step, is_em_fixed, symbolic_em_step

FRANCS = 2 + 2 * np.eye(4, dtype=int)
TWO_CLASSES = LatentClassModel((4, 4), classes=2)
SMALL = LatentClassModel((2, 2), classes=2)
POINT = {"w1": "1/3", "a11": "1/5", "a12": "2/3", "b11": "3/7", "b12": "0.9"}
EQUALITIES = [f"{x}{i}{h} - {x}{i + 1}{h}" for x in "ab" for i in (1, 3) for h in (1, 2)]
FITTED = [f"w1*a{i}1*b{j}1 + w2*a{i}2*b{j}2 - {3 if i == j else 2}/40" for i in (1, 3) for j in (1, 3)]


def test_an_exact_step_agrees_with_the_definition():
    w1, a11, a12, b11, b12 = map(Fraction, POINT.values())
    w, a, b = (
        np.array([w1, 1 - w1]),
        np.array([[a11, a12], [1 - a11, 1 - a12]]),
        np.array([[b11, b12], [1 - b11, 1 - b12]]),
    )
    counts = np.array([[5, 0], [2, 7]], dtype=object)
    full = w * a[:, None] * b[None]
    expected = full * (counts / full.sum(axis=2))[..., None]
    step = em_step(SMALL, counts, POINT)
    assert step["w2"] == expected[..., 1].sum() / 14
    assert step["a21"] == expected[1, :, 0].sum() / expected[..., 0].sum()
    assert step["b12"] == expected[:, 0, 1].sum() / expected[..., 1].sum()


def test_the_symbolic_step_specializes_to_the_exact_one():
    counts = [[5, 1], [2, 7]]
    step = symbolic_em_step(SMALL, counts)
    values = {
        name: Fraction(top.evaluate(POINT)) / bottom.evaluate(POINT) for name, (top, bottom) in step.items()
    }
    assert values == em_step(SMALL, counts, POINT)


def test_the_general_step_of_a_larger_table_is_refused():
    with pytest.raises(LimitExceeded, match="pairs"):
        symbolic_em_step(TWO_CLASSES, FRANCS)


def test_an_empty_class_keeps_its_distributions():
    assert em_step(SMALL, [[1, 2], [3, 4]], POINT | {"w1": 0})["a11"] == Fraction(1, 5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"w2": "1/3"}, "must be 1"),
        ({"w1": 2}, "cannot be -1"),
        ({"a11": 0, "a12": 0}, "zero"),
        ({"w1": 0.3}, "0.3"),
    ],
)
def test_bad_points(change, message):
    with pytest.raises(InputError, match=message):
        em_step(SMALL, [[1, 2], [3, 4]], POINT | change)


def test_a_family_is_fixed_only_with_the_conditions_on_its_table():
    assert is_em_fixed(TWO_CLASSES, FRANCS, EQUALITIES + FITTED, proof=True)
    assert not is_em_fixed(TWO_CLASSES, FRANCS, EQUALITIES)
    assert not is_em_fixed(TWO_CLASSES, FRANCS + np.eye(4, k=1, dtype=int), EQUALITIES + FITTED)


def test_a_family_is_its_set_of_points():
    doubled = ["(2*a11 - 1)^2", "2*a12 - 1", "2*b11 - 1", "2*b12 - 1"]
    assert is_em_fixed(SMALL, [[3, 3], [3, 3]], PolynomialRing(SMALL.parameters).ideal(doubled))
    for nowhere in (["w1", "w2"], ["a11", "a12"]):
        with pytest.raises(InputError, match=r"no point|probability zero"):
            is_em_fixed(SMALL, [[3, 3], [3, 3]], nowhere)


@pytest.mark.parametrize("seed", range(3))
def test_every_end_point_of_the_swiss_francs_becomes_exact(seed):
    ends = TWO_CLASSES.fit(FRANCS, starts=150, seed=seed).end_points
    candidates = [end.exact() for end in ends]
    assert [sorted(set((40 * c.probabilities).ravel())) for c in candidates] == (
        [[2, 3]] * 3 + [[2, Fraction(8, 3), 4]] * 4
    )
    for end, candidate in zip(ends, candidates, strict=True):
        assert em_step(TWO_CLASSES, FRANCS, candidate.parameters) == candidate.parameters
        assert candidate.hessian_signature == (11, 2, 0) and candidate.is_local_maximum()
        assert candidate.log_likelihood == pytest.approx(end.log_likelihood)
    with pytest.raises(Undecided):
        ends[0].certify()


def test_a_fixed_point_need_not_be_a_maximum():
    uniform = dict.fromkeys(TWO_CLASSES.parameters, "1/4")
    candidate = ExactCandidate(TWO_CLASSES, FRANCS, uniform)
    assert candidate.is_fixed and not candidate.is_local_maximum()
    assert not ExactCandidate(TWO_CLASSES, FRANCS, uniform | {"a11": "1/5"}).is_fixed


def test_an_irrational_maximum_is_enclosed_instead():
    counts = np.array([61, 9, 12, 5, 14, 6, 4, 11, 10, 3, 7, 13, 5, 12, 16, 47]).reshape(2, 2, 2, 2)
    fit = LatentClassModel(counts.shape, 2).fit(counts)
    with pytest.raises(Undecided, match="irrational"):
        fit.exact()
    box = fit.certify()
    for name, (low, high) in box.parameters.items():
        assert 0 < high - low < 1e-9 and low == pytest.approx(fit.parameters[name], abs=1e-8)
    assert box.log_likelihood == pytest.approx((fit.log_likelihood,) * 2, abs=1e-6)


def test_an_enclosure_contains_a_known_maximum_even_on_the_boundary():
    box = LatentClassModel((3, 2), 1).fit([[1, 2], [0, 0], [3, 1]]).certify()
    assert box.parameters["a11"][0] <= Fraction(3, 7) <= box.parameters["a11"][1]
    assert box.parameters["a21"] == (0, 0)


def test_a_candidate_for_many_items_displays_its_parameters():
    table = Table.from_cells((2,) * 40, [[0] * 40, [1] * 40, [1] * 40])
    assert "2/3" in repr(LatentClassModel(table.shape, 1).fit(table, starts=1).exact())


def test_a_saddle_is_not_certified():
    model = LatentClassModel((2, 2, 2), 2)
    counts = [[[9, 1], [1, 1]], [[1, 1], [1, 9]]]
    with pytest.raises(Undecided):
        model.fit(counts, start=dict.fromkeys(model.parameters, 0.5)).certify()
