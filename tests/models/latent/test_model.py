"""Latent class models: names, dimensions and ideals."""

import pickle
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from algebra import InputError, LimitExceeded, PolynomialMap, limits, minors
from models import LatentClassModel, Table


def degrees(polynomials):
    return dict(Counter(f.degree() for f in polynomials))


def test_parameters_are_named_by_level_and_then_class():
    model = LatentClassModel((2, 2, 3), classes=2)
    full = model.full_parametrization
    assert (model.cells[0], model.cells[-1]) == ("p111", "p223")
    assert full.images["p213"] == full.source("w1*a21*b11*c31 + w2*a22*b12*c32")
    assert model.parameters == model.parametrization.source.names
    assert sum(model.parametrization.images.values()) == 1


def test_an_index_past_nine_puts_underscores_in_every_name():
    assert LatentClassModel((2, 11), classes=2).cells[10] == "p_1_11"
    model = LatentClassModel((2, 2), classes=10)
    assert (model.cells[0], model.parameters[0], model.parameters[-1]) == ("p_1_1", "w_1", "b_1_10")


def test_letters_skip_p_and_w_and_never_run_out():
    letters = [name[:-2] for name in LatentClassModel((2,) * 60, classes=1).parameters]
    assert len(set(letters)) == 60
    assert not {"p", "w"} & set(letters)


def test_counts_that_follow_from_the_dimension():
    model = LatentClassModel((3, 2, 2, 3), classes=2)
    assert (model.parameter_count, model.degrees_of_freedom()) == (13, 22)
    model = LatentClassModel((4, 4), classes=2)
    assert (model.expected_dimension(), model.defect(), model.fibre_dimension(proof=True)) == (13, 2, 2)


@pytest.mark.parametrize(
    ("shape", "classes", "dimension", "argument"),
    [
        ((2,) * 20, 10, 209, "parameter count"),
        ((3, 7, 7), 10, 145, "flattenings"),
        ((3, 3, 3), 5, 26, "ambient space"),
        ((2, 2, 2, 2), 3, 13, "flattenings"),
        ((3, 4, 4), 5, 43, "flattenings"),
        ((2, 2, 3, 3), 5, 33, "flattenings"),
        ((1, 3, 3), 2, 7, "flattenings"),
    ],
)
def test_dimensions_and_their_arguments(shape, classes, dimension, argument):
    model = LatentClassModel(shape, classes)
    assert model.dimension() == model.dimension(proof=True) == dimension
    assert model.dimension_proof().argument == argument


@pytest.mark.parametrize("seed", range(8))
def test_sampled_jacobian_has_the_rank_of_the_whole_one(seed):
    rng = random.Random(seed)
    model = LatentClassModel([rng.randint(2, 4) for _ in range(rng.randint(2, 3))], rng.randint(1, 4))
    assert model.dimension() == model.parametrization.dimension()


@pytest.mark.parametrize(
    ("shape", "classes", "generators", "degree"),
    [
        ((2, 2, 2), 2, {}, 1),
        ((2, 2, 3), 2, {3: 4}, 6),
        ((2, 2, 2, 2), 2, {3: 32}, 64),
        ((2, 2, 2, 2), 3, {4: 2}, 16),
        ((3, 3, 3), 3, {4: 27}, 414),
    ],
)
def test_whole_ideals(shape, classes, generators, degree):
    model = LatentClassModel(shape, classes)
    ideal = model.ideal(proof=True)
    assert (degrees(ideal.gens), ideal.degree()) == (generators, degree)
    assert ideal.dimension() == model.dimension() + 1


def test_the_certificates_hilbert_series_is_the_groebner_basis_one():
    ideal = LatentClassModel((2, 2, 2, 2), classes=2).ideal()
    assert ideal.hilbert_series() == ideal.ring.ideal(ideal.gens).hilbert_series()


def test_minors_of_a_flattening_are_what_interpolation_finds():
    model = LatentClassModel((2, 2, 3), classes=2)
    ring = model.ideal().ring
    assert model.ideal() == ring.ideal(minors(np.reshape(ring.gens, (4, 3)).tolist(), 3))
    assert model.ideal().gens == PolynomialMap(model.cone.source, model.cone.images).kernel().gens
    assert model.ideal(sum_to_one=True).dimension() == 9


def test_strassens_equation_vanishes_at_rank_four_only():
    model = LatentClassModel((3, 3, 3), classes=4)
    assert [(f.degree(), len(f)) for f in model.ideal(proof=True).gens] == [(9, 9216)]
    factors = np.random.default_rng(0).integers(1, 9, size=(3, 5, 3))
    assert np.einsum("hi,hj,hk->ijk", *factors[:, :4]) in model
    assert np.einsum("hi,hj,hk->ijk", *factors) not in model


@pytest.mark.parametrize(
    ("shape", "classes", "degree", "count"),
    [((2,) * 5, 3, 4, 504), ((3, 3, 4), 4, 6, 10), ((3, 3, 3), 2, 3, 222)],
)
def test_invariants_vanish_and_repeat(shape, classes, degree, count):
    model = LatentClassModel(shape, classes)
    invariants = model.invariants(degree)
    assert Counter(f.degree() for f in invariants)[degree] == count
    rng = random.Random(1)
    parameters = [rng.randint(-9, 9) for _ in model.parameters]
    point = [f.evaluate(parameters) for f in model.parametrization.images.values()]
    assert not any(f.evaluate(point) for f in invariants)
    assert invariants == LatentClassModel(shape, classes).invariants(degree, proof=True)


def test_membership_is_exact():
    model = LatentClassModel((3, 3), classes=2)
    table = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert Table(table) in model
    assert Table(table).to_pandas() in LatentClassModel(Table(table), classes=2)
    assert model.contains([["0.1", "0.2", "0.3"], [4, 5, 6], [7, 8, 9]])
    table[0][0] += Fraction(1, 10**40)
    assert table not in model
    with pytest.raises(InputError, match="shape"):
        model.contains([[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("shape", "classes", "message"),
    [
        ((2, 0), 2, "levels"),
        ((2, 2), 0, "classes"),
        ((2, 2.5), 1, "2.5"),
        (3, 2, "shape"),
        ((), 1, "two cells"),
    ],
)
def test_bad_formats_are_named(shape, classes, message):
    with pytest.raises(InputError, match=message):
        LatentClassModel(shape, classes)


def test_a_huge_table_has_a_dimension_but_no_ideal():
    model = LatentClassModel((2,) * 60, classes=2)
    assert model.dimension(proof=True) == 121
    with pytest.raises(LimitExceeded, match="1,152,921,504,606,846,976 cells"):
        model.ideal()


def test_a_model_survives_a_time_limit_and_a_pickle():
    model = LatentClassModel((2, 2, 2, 2), classes=2)
    with pytest.raises(LimitExceeded), limits(seconds=0.002):
        model.ideal()
    assert len(model.ideal().gens) == 32
    assert pickle.loads(pickle.dumps(model)).ideal().gens == model.ideal().gens
