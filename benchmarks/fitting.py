"""Fits, profiles and figures. The baseline is textbook EM in numpy, over the observed cells."""

import functools
import io
import math
import os
from pathlib import Path

import numpy as np

from algebra import PolynomialRing
from benchmarks.harness import Case
from models import LatentClassModel, Table, is_em_fixed, profile_likelihood
from models.figures import plot_surface

PUBLISHED = os.environ.get("ALGSTAT_DATA")  # a folder with values.csv and carcinoma.csv
FRANCS = Table(2 + 2 * np.eye(4, dtype=int))


@functools.cache
def simulated(items, classes, total):
    rng = np.random.default_rng(items)
    chances = rng.beta(1, 1, (classes, items))[rng.integers(classes, size=total)]
    return Table.from_cells((2,) * items, (rng.random((total, items)) < chances).astype(int))


def ours(table, classes, starts, method="em"):
    return LatentClassModel(table.shape, classes).fit(table, starts=starts, method=method).log_likelihood


def textbook(table, classes, starts):
    cells, counts = table.observed()
    levels = np.hstack([np.eye(side)[cells[:, axis]] for axis, side in enumerate(table.shape)])
    rng, best = np.random.default_rng(0), -math.inf
    for _ in range(starts):
        expected, value = rng.dirichlet(np.ones(classes), len(counts)) * counts[:, None], -math.inf
        for _ in range(30_000):
            sizes = expected.sum(axis=0)
            terms = np.exp(levels @ np.log(levels.T @ expected / sizes + 1e-300)) * sizes / table.total
            probabilities = terms.sum(axis=1)
            expected = terms * (counts / probabilities)[:, None]
            last, value = value, counts @ np.log(probabilities)
            if value - last < 1e-11 * table.total:
                break
        best = max(best, value)
    return best


def fit_case(name, table, classes, starts, method="em", target=None):
    return Case(
        f"{name}, {classes} classes, {starts} starts",
        lambda: ours(table(), classes, starts, method),
        "numpy EM",
        lambda: textbook(table(), classes, starts),
        target,
        functools.partial(math.isclose, rel_tol=1e-6),
    )


def peaks(points):
    model = LatentClassModel((4, 4), 2)
    return len(profile_likelihood(model, FRANCS, "a11 a21", fixed={"a31": 0.2}, points=points).peaks)


def exact_tables():
    model = LatentClassModel((4, 4), 2)
    ends = model.fit(FRANCS, starts=200).end_points
    return sum(is_em_fixed(model, FRANCS, model.fibre(end.exact().probabilities)) for end in ends)


def picture(resolution):
    from matplotlib.figure import Figure

    surface = PolynomialRing("w a b")("5*w*(4*a - 1)*(4*b - 1) - (1 - w)")
    ax = plot_surface(surface, ax=Figure().add_subplot(projection="3d"), resolution=resolution)
    ax.figure.savefig(io.BytesIO())


CASES = [
    fit_case("Swiss Francs", lambda: FRANCS, 2, 100),
    fit_case("6 items", lambda: simulated(6, 2, 500), 2, 20),
    fit_case("12 items", lambda: simulated(12, 4, 10_000), 4, 20),
    fit_case("24 items", lambda: simulated(24, 5, 100_000), 5, 5),
    fit_case("Newton-Raphson, 6 items", lambda: simulated(6, 2, 500), 2, 20, "newton"),
    fit_case("Newton-Raphson, 12 items", lambda: simulated(12, 4, 10_000), 4, 5, "newton"),
    *(
        fit_case(
            name, functools.partial(Table.read_csv, Path(PUBLISHED, f"{name}.csv")), classes, 100, target=2
        )
        for name, counts in (("values", (1, 2, 3)), ("carcinoma", (2, 3, 4)))
        for classes in counts
        if PUBLISHED
    ),
    Case("seven EM fixed fibres, exactly", exact_tables),
    *(Case(f"profile on a {n}x{n} grid", functools.partial(peaks, n)) for n in (13, 41, 130)),
    *(Case(f"surface at resolution {n}", functools.partial(picture, n)) for n in (16, 48, 150)),
]
