import itertools
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from algebra import InputError, LimitExceeded, limits
from models import LatentClassModel, Table, profile_likelihood

FRANCS = 2 + 2 * np.eye(4, dtype=int)
TWO_CLASSES = LatentClassModel((4, 4), classes=2)
BLOCK = 24 * math.log(3 / 40) + 16 * math.log(1 / 20)
LOCAL = 4 * math.log(1 / 10) + 12 * math.log(1 / 20) + 24 * math.log(1 / 15)


def joint(model, point):
    """The table of cells and classes, by the definition."""
    table = np.empty((*model.shape, model.classes))
    for *cell, h in np.ndindex(table.shape):
        names = [model.simplices[1 + j * model.classes + h][i] for j, i in enumerate(cell)]
        table[(*cell, h)] = math.prod(point[name] for name in [model.simplices[0][h], *names])
    return table


def log_likelihood(model, counts, point):
    return (counts * np.log(joint(model, point).sum(axis=-1))).sum()


def simulated(shape, classes, total=5000, seed=0):
    rng, model = np.random.default_rng(seed), LatentClassModel(shape, classes)
    draws = [rng.dirichlet([9 if k == 0 else 2] * len(s)) for k, s in enumerate(model.simplices)]
    point = dict(zip(itertools.chain(*model.simplices), np.concatenate(draws), strict=True))
    return model, rng.multinomial(total, joint(model, point).sum(axis=-1).ravel()).reshape(shape)


@pytest.mark.parametrize(("shape", "classes"), [((5,), 2), ((3, 4), 2), ((2, 3, 2, 4), 3), ((2,) * 8, 2)])
def test_a_fit_is_stationary_under_plain_em_and_reports_its_own_table(shape, classes):
    model, counts = simulated(shape, classes)
    fit = model.fit(counts, starts=5)
    full = joint(model, fit.parameters)
    probabilities = full.sum(axis=-1)
    expected = full * (counts / probabilities)[..., None]
    assert fit.converged
    for axis, conditional in enumerate(fit.conditionals.values()):
        margin = np.einsum(expected, range(len(shape) + 1), [axis, len(shape)])
        assert margin / counts.sum() == pytest.approx(conditional * fit.weights, abs=1e-9)
    assert fit.probabilities == pytest.approx(probabilities)
    assert fit.log_likelihood == pytest.approx(log_likelihood(model, counts, fit.parameters), abs=1e-7)
    assert fit.chi_squared == pytest.approx(((counts - fit.fitted) ** 2 / fit.fitted).sum(), abs=1e-6)
    assert fit.posterior() == pytest.approx((full / probabilities[..., None])[counts > 0])


@pytest.mark.parametrize("method", ["em", "newton"])
def test_the_swiss_francs_have_seven_end_points(method):
    fit = TWO_CLASSES.fit(FRANCS, starts=150, method=method)
    assert [end.log_likelihood for end in fit.end_points] == pytest.approx(
        [BLOCK] * 3 + [LOCAL] * 4, abs=1e-9
    )
    assert sum(end.hits for end in fit.end_points) == 150
    assert (fit.df, round(fit.g_squared, 6)) == (4, 2.718385)
    assert (fit.aic, fit.bic) == pytest.approx((-2 * BLOCK + 22, -2 * BLOCK + 11 * math.log(40)))
    assert np.sign(fit.hessian_eigenvalues().round(5)).tolist() == [-1] * 11 + [0] * 2
    with pytest.raises(InputError, match="not identifiable"):
        fit.standard_errors()


@pytest.mark.parametrize(
    ("name", "classes", "printed"),
    [
        ("values", 1, "-543.6498"),
        ("values", 2, "-504.4677"),
        ("values", 3, "-503.3011"),
        ("carcinoma", 2, "-317.2568"),
        ("carcinoma", 3, "-293.705"),
        ("carcinoma", 4, "-289.2858"),
    ],
)
def test_published_log_likelihoods(published_data, name, classes, printed):
    table = Table.read_csv(published_data / f"{name}.csv")
    fit = LatentClassModel(table.shape, classes).fit(table, starts=100)
    assert round(fit.log_likelihood, len(printed.split(".")[1])) == float(printed)
    assert fit.converged


@pytest.mark.parametrize(
    ("shape", "classes", "dimension", "df"), [((3, 2, 2, 3), 2, 13, 22), ((2,) * 4, 3, 13, 2)]
)
def test_degrees_of_freedom_come_from_the_dimension(shape, classes, dimension, df):
    model, counts = simulated(shape, classes)
    fit = model.fit(counts, starts=1)
    assert (fit.dimension, fit.df) == (dimension, df)


def test_a_start_with_an_empty_class_does_not_stop_the_others():
    start = dict.fromkeys(TWO_CLASSES.parameters, 1 / 4) | {"w1": 0}
    fit = TWO_CLASSES.fit(FRANCS, start=start, starts=10)
    assert fit.start_values[0] == pytest.approx(40 * math.log(1 / 16))
    assert len(fit.start_values) == 10 and fit.log_likelihood == pytest.approx(BLOCK)


def test_an_impossible_start_is_listed_as_failed():
    start = dict.fromkeys(TWO_CLASSES.parameters, 1 / 4) | {"a11": 0, "a12": 0}
    fit = TWO_CLASSES.fit(FRANCS, start=start, starts=5)
    assert fit.start_values[0] == -math.inf and "failed: 1" in repr(fit)
    with pytest.raises(InputError, match="probability zero"):
        TWO_CLASSES.fit(FRANCS, start=start)


def test_a_tiny_but_growing_parameter_is_not_convergence():
    model, counts = simulated((2,) * 5, 2)
    best = model.fit(counts)
    start = {name: best.parameters[name] for name in model.parameters}
    stuck = model.fit(counts, start=start, fixed={"a11": 1e-25}).parameters
    assert model.fit(counts, start=stuck).log_likelihood == pytest.approx(best.log_likelihood, abs=1e-6)


def test_an_unfinished_fit_says_so():
    fit = TWO_CLASSES.fit(FRANCS, starts=1, max_steps=3)
    assert not fit.converged and "Not converged" in repr(fit)


def test_results_depend_on_the_seed_alone():
    with limits(threads=1):
        alone = TWO_CLASSES.fit(FRANCS, seed=3)
    with ThreadPoolExecutor(2) as pool, limits(executor=pool):
        shared = pickle.loads(pickle.dumps(TWO_CLASSES.fit(FRANCS, seed=3)))
    assert alone.parameters == shared.parameters != TWO_CLASSES.fit(FRANCS, seed=4).parameters


def test_standard_errors_agree_with_finite_differences():
    model, counts = simulated((2, 3, 2, 2), 2, total=50_000)
    fit = model.fit(counts, method="newton", starts=5)

    def value(free):
        point = dict(zip(model.parameters, free, strict=True))
        point |= {s[-1]: 1 - sum(point[name] for name in s[:-1]) for s in model.simplices}
        return log_likelihood(model, counts, point)

    x = np.array([fit.parameters[name] for name in model.parameters])
    steps = 1e-4 * np.eye(len(x))
    hessian = [
        [(value(x + u + v) - value(x + u - v) - value(x - u + v) + value(x - u - v)) / 4e-8 for u in steps]
        for v in steps
    ]
    errors = fit.standard_errors()
    expected = np.sqrt(np.diag(np.linalg.inv(-np.array(hessian))))
    assert [errors[name] for name in model.parameters] == pytest.approx(expected, rel=5e-3)
    assert fit.log_likelihood == pytest.approx(model.fit(counts).log_likelihood, abs=1e-6)


def test_no_standard_errors_at_a_singular_point_or_on_the_boundary():
    model = LatentClassModel((2, 2, 2), classes=2)
    with pytest.raises(InputError, match="singular"):
        model.fit(np.full((2, 2, 2), 5)).standard_errors()
    fit = model.fit([[[40, 9], [8, 3]], [[0, 5], [4, 30]]])
    errors = fit.standard_errors()
    assert fit.boundary and all(math.isnan(errors[name]) for name in fit.boundary) and errors["w1"] > 0


def test_fixing_a_parameter_lowers_the_dimension_only_if_it_matters():
    assert TWO_CLASSES.fit(FRANCS, fixed={"w1": "1/2"}).df == 4
    model, counts = simulated((2,) * 4, 2)
    fit = model.fit(counts, fixed={"a11": 0.25})
    assert (fit.df, fit.parameters["a11"], fit.standard_errors()["a11"]) == (7, 0.25, 0)


def test_forty_items_are_fitted_from_the_observed_cells():
    rng = np.random.default_rng(0)
    answers = rng.random((2000, 40)) < np.where(np.arange(2000) < 1400, 0.2, 0.8)[:, None]
    fit = LatentClassModel((2,) * 40, 2).fit(Table.from_cells((2,) * 40, answers.astype(int)), starts=3)
    assert fit.weights == pytest.approx([0.7, 0.3], abs=0.01)
    assert fit.df == 2**40 - 82


def test_a_time_limit_stops_a_fit():
    with pytest.raises(LimitExceeded), limits(seconds=0.05):
        TWO_CLASSES.fit(FRANCS, starts=100_000)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (FRANCS[:3], {}, "shape"),
        (0 * FRANCS, {}, "no observations"),
        (FRANCS / 40, {}, "whole numbers"),
        (FRANCS, {"starts": 0}, "starts"),
        (FRANCS, {"method": "bfgs"}, "method"),
        (FRANCS, {"fixed": {"z": 0.1}}, "no parameter 'z'"),
        (FRANCS, {"fixed": {"a11": 0.7, "a21": 0.7}}, "cannot sum to 1"),
        (FRANCS, {"start": {"w1": 0.5}}, "no value is given for a11"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(InputError, match=message):
        TWO_CLASSES.fit(table, **options)


@pytest.mark.parametrize(("scale", "points"), [(1, 13), (10_000, 9)])
def test_the_profile_has_seven_peaks(scale, points):
    profile = profile_likelihood(TWO_CLASSES, scale * FRANCS, "a11 a21", fixed={"a31": 0.2}, points=points)
    places = np.array([(6, 9), (9, 6), (9, 9), (6, 6), (6, 12), (8, 8), (12, 6)]) / 30
    assert np.array([peak.coordinates for peak in profile.peaks]) == pytest.approx(places, abs=1e-6)
    assert [peak.log_likelihood / scale for peak in profile.peaks] == pytest.approx([BLOCK] * 3 + [LOCAL] * 4)
    assert [peak.is_global for peak in profile.peaks] == [True] * 3 + [False] * 4
    assert all(peak.isolated for peak in profile.peaks) and np.isnan(profile.values[-1, -1])


def test_a_profile_agrees_with_its_closed_form():
    grid = np.array([0, 0.2, 0.5, 0.9])
    profile = profile_likelihood(LatentClassModel((2, 2), 1), [[1, 2], [3, 4]], {"a11": grid})
    expected = 3 * np.log(grid[1:]) + 7 * np.log(1 - grid[1:]) + 4 * math.log(0.4) + 6 * math.log(0.6)
    assert profile.values.tolist() == pytest.approx([-math.inf, *expected])


def test_an_unidentified_parameter_has_a_ridge_and_no_peak():
    profile = profile_likelihood(TWO_CLASSES, FRANCS, "w1", points=11)
    assert profile.values[2:9] == pytest.approx(BLOCK)
    assert [(peak.is_global, peak.isolated) for peak in profile.peaks][:2] == [(True, False), (False, False)]
