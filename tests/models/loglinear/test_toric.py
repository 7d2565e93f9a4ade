"""Exponential families as polynomial models."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

from models import ExponentialFamily, LogLinearModel, PolynomialModel
from models.loglinear import family as family_module

TRIANGLE = [(0, 1), (0, 2), (1, 2)]


@pytest.mark.parametrize("seed", range(10))
def test_the_toric_ideal_is_the_kernel_of_the_parametrization(seed):
    rng = np.random.default_rng(seed)
    family = ExponentialFamily(rng.integers(-1, 2, (2, 6)), rng.integers(1, 4, 6))
    general = PolynomialModel(family.parametrization)
    assert family.ideal() == general.ideal()
    assert len(family.ideal().gens) == len(general.ideal().gens)
    assert family.dimension(proof=True) == general.dimension() == family.ideal().dimension() - 1


def test_the_parameters_are_those_of_the_terms():
    model = LogLinearModel((2, 3, 2), [(0, 1), 2])
    assert model.parameters == ("a2", "b2", "b3", "c2", "ab22", "ab23")
    top, bottom = model.parametrization.images["p232"]
    assert str(top) == "a2*b3*c2*ab23" and len(bottom) == 12
    assert len(model.constraints) == 6


def test_invariants_are_the_generators_of_low_degree(monkeypatch):
    model = LogLinearModel((2, 3, 3), TRIANGLE)
    assert [len(model.invariants(d)) for d in (3, 4, 6)] == [0, 9, 15]
    assert tuple(model.invariants(6)) == tuple(model.ideal().gens)
    assert len(model.ideal(sum_to_one=True).gens) == 16
    monkeypatch.setattr(family_module, "MARKOV_SECONDS", 0)
    assert set(LogLinearModel((2, 3, 3), TRIANGLE).invariants(4)) == set(model.invariants(4))


@pytest.mark.parametrize(
    ("model", "degree"),
    [
        (LogLinearModel((3, 4, 5), [(0, 1), (1, 2)]), 1),
        (LogLinearModel((2, 2, 2), TRIANGLE), 3),
        (LogLinearModel((2, 2, 2, 2), [(0, 1), (1, 2), (2, 3), (0, 3)]), 13),
        (ExponentialFamily([range(4)]), 3),  # the distinct roots of 1 + t + t^2 + t^3
        (ExponentialFamily([range(4)], [1, 3, 3, 1]), 1),
        (ExponentialFamily([[0, 2, 4]], [1, 2, 1]), 1),  # the parametrization is two-to-one
        (ExponentialFamily([[7, 7]]), 1),
    ],
    ids=repr,
)
def test_known_ml_degrees(model, degree):
    assert model.ml_degree() == degree


def test_the_ml_degree_multiplies_across_a_separator():
    model = LogLinearModel((2, 2, 2, 2), [*TRIANGLE, (1, 3), (2, 3)])
    assert model.ml_degree() == ExponentialFamily(model.statistics).ml_degree() == 9
    assert LogLinearModel((5, 5), [0, 1]).ml_degree(proof=True) == 1
    assert model.ml_degree(proof=True) == 9


def test_the_variety_also_holds_tables_with_negative_entries():
    model = LogLinearModel((2, 2), [0, 1])
    assert [[1, -1], [Fraction(1, 2), "-0.5"]] in model
    assert [[1, -1], [1, 1]] not in model


def test_a_used_model_pickles():
    model = LogLinearModel((2, 2, 2), TRIANGLE)
    fit, ideal = model.fit([1, 2, 3, 4, 5, 6, 7, 0]), model.ideal()
    assert model.parametrization
    copy = pickle.loads(pickle.dumps(fit))
    assert copy.g2 == fit.g2 and copy.face.family.ideal() == ideal
