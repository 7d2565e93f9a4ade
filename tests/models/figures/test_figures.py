import sys

import numpy as np
import pytest

from algebra import InputError, PolynomialRing
from models import LatentClassModel, profile_likelihood
from models.figures import plot_box, plot_profile, plot_profile_surface, plot_surface, plot_surfaces
from models.figures.meshes import split_valid, zero_mesh
from models.figures.surfaces import _constraints

Figure = pytest.importorskip("matplotlib.figure").Figure

R = PolynomialRing("x y z")
SPHERE = R("x^2 + y^2 + z^2 - 1")
FRANCS = 2 + 2 * np.eye(4, dtype=int)


def axes(projection="3d"):
    return Figure().add_subplot(projection=projection)


def area(mesh):
    return np.linalg.norm(np.cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0]), axis=1).sum() / 2


@pytest.mark.parametrize(
    ("f", "box", "expected"),
    [
        (SPHERE, (-2, 2), 4 * np.pi),
        (SPHERE**2 * 10**400, (0, 1), np.pi / 2),
        (R("x*y*z"), (0, 1), 3),
        (R("x^2 + y^2 + z^2 - 1/10^20"), (-2e-10, 2e-10), 4e-20 * np.pi),
    ],
)
def test_a_mesh_has_the_area_of_its_surface(f, box, expected):
    assert area(zero_mesh(f, np.array([box] * 3, dtype=float), 40)) / expected == pytest.approx(1, rel=0.01)


def test_the_valid_part_is_cut_along_the_constraint():
    inside, outside = split_valid(
        zero_mesh(SPHERE, np.array([[-1.2, 1.2]] * 3), 40), [(R("1 - 2*z"), -R.one)]
    )
    assert (area(inside), area(outside)) == pytest.approx((np.pi, 3 * np.pi), rel=0.01)


def test_the_valid_part_of_a_fibre_is_where_all_parameters_are_probabilities():
    fibre = LatentClassModel((4, 4), 2).fibre(
        [[f"{3 if i // 2 == j // 2 else 2}/40" for j in range(4)] for i in range(4)]
    )
    ring = PolynomialRing("w1 a11 b11")
    mesh = zero_mesh(ring(fibre.projection(ring.names).gens[0]), np.array([[0.0, 1.0]] * 3), 48)
    for part, sign in zip(split_valid(mesh, _constraints(fibre, ring)), (1, -1), strict=True):
        w, a, b = part.mean(axis=1).T
        slack = np.minimum(1, (1 - w) / w) - np.maximum(abs(4 * a - 1), abs(4 * b - 1))
        assert area(part) > 0.05 and area(part[sign * slack < -0.01]) < 1e-3


def test_surfaces_are_drawn_on_the_given_axes():
    ax = axes()
    assert plot_surfaces([SPHERE, R.ideal(["x - y"])], ax=ax, radius=2, labels=["$1", "b"], valid="z") is ax
    assert len(plot_box(ax=ax).lines) == 12 and len(ax.collections) == 1
    assert [text.get_text() for text in ax.get_legend().texts] == [r"\$1", "b", "pale: not valid"]
    assert (ax.get_xlabel(), ax.get_zlim()) == ("x", (-2, 2))


@pytest.mark.parametrize(
    ("surface", "options", "message"),
    [
        (SPHERE + 2, {}, "changes sign nowhere"),
        (R.ideal(["x", "y"]), {}, "one equation"),
        (R.one, {}, "no surface"),
        (PolynomialRing("x y")("x"), {}, "three coordinates"),
        (SPHERE, {"box": (1, 0)}, "low < high"),
        (SPHERE, {"radius": -1}, "radius"),
        (SPHERE, {"ax": axes(None)}, "3-dimensional"),
    ],
)
def test_bad_surfaces(surface, options, message):
    with pytest.raises(InputError, match=message):
        plot_surface(surface, **options)


def test_profiles_mark_their_peaks():
    profile = profile_likelihood(
        LatentClassModel((4, 4), 2), FRANCS, "a11 a21", fixed={"a31": 0.2}, points=13
    )
    for ax in (plot_profile(profile, ax=axes(None)), plot_profile_surface(profile, ax=axes())):
        assert {line.get_label(): len(line.get_xdata()) for line in ax.lines} == {
            "global maximum": 3,
            "local maximum": 4,
        }
        ax.figure.draw_without_rendering()


@pytest.mark.parametrize("module", ["matplotlib.colors", "skimage.measure"])
def test_a_missing_extra_says_what_to_install(module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=r"pip install 'algstat\[plot\]'"):
        plot_surface(SPHERE)
