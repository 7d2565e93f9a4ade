"""Triangles on the real zeros of a polynomial. A mesh is an array indexed by triangle, corner and axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algebra import Polynomial
from algebra.runtime import checkpoint, require_memory
from models.figures.canvas import optional

Floats = NDArray[np.float64]


def evaluate(f: Polynomial, x: Floats, y: Floats, z: Floats) -> Floats:
    """Return a positive multiple of `f`, in three variables, at coordinates that broadcast together."""
    terms: list[tuple[tuple[int, ...], Any]] = f.terms()
    largest = max((abs(coefficient) for _, coefficient in terms), default=1)
    slices: dict[int, Any] = {}
    for (i, j, k), coefficient in terms:
        checkpoint()
        slices[k] = slices.get(k, 0) + float(coefficient / largest) * x**i * y**j
    total = np.zeros(np.broadcast_shapes(x.shape, y.shape, z.shape))
    for k, values in slices.items():
        checkpoint()
        total += values * z**k
    return total


def zero_mesh(f: Polynomial, box: Floats, resolution: int) -> Floats:
    """Return where a factor of `f` changes sign in `box`, whose rows are lower and upper limits."""
    marching_cubes = optional("skimage.measure").marching_cubes
    require_memory(32 * resolution**3, "the grid of the surface")
    spacing = (box[:, 1] - box[:, 0]) / (resolution - 2)
    origin = box[:, 0] - spacing / 2  # the grid overhangs, so that a sheet in a face of the box is found
    grid = np.ix_(*(origin[axis] + spacing[axis] * np.arange(resolution) for axis in range(3)))
    meshes = [np.empty((0, 3, 3))]
    for factor, _ in f.factor()[1]:
        values = evaluate(factor, *grid)
        if values.min() < 0 < values.max():
            # Marching cubes works in single precision, and treats tiny values as zero.
            values = np.clip(values / np.quantile(abs(values[values != 0]), 0.01), -1e12, 1e12)
            corners, faces, _, _ = marching_cubes(values, 0.0, allow_degenerate=False)
            meshes.append((origin + spacing * corners)[faces])
    mesh = np.concatenate(meshes)
    for axis, (low, high) in enumerate(box):
        slack = 1e-5 * spacing[axis]
        mesh = split(mesh, mesh[..., axis] - low + slack)[0]
        mesh = split(mesh, high + slack - mesh[..., axis])[0]
    return mesh


def split(mesh: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Cut the mesh where `values`, given at its corners, pass zero: the part at or above, and the rest."""
    above = values >= 0
    count = above.sum(axis=1)
    parts = [mesh[count == 3]], [mesh[count == 0]]
    for lone_side, chosen in enumerate((count == 1, count == 2)):
        lone = (above[chosen] == (lone_side == 0)).argmax(axis=1)
        order = (lone[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(mesh[chosen], order[..., None], axis=1).transpose(1, 0, 2)
        u, v, w = np.take_along_axis(values[chosen], order, axis=1).T[..., None]
        ab, ac = a + (b - a) * u / (u - v), a + (c - a) * u / (u - w)
        parts[lone_side].append(np.stack([a, ab, ac], axis=1))
        parts[1 - lone_side].extend([np.stack([ab, b, c], axis=1), np.stack([ab, c, ac], axis=1)])
    return np.concatenate(parts[0]), np.concatenate(parts[1])


def split_valid(mesh: Floats, constraints: Sequence[tuple[Polynomial, Polynomial]]) -> tuple[Floats, Floats]:
    """Return the part of the mesh where no fraction among the constraints is negative, and the rest."""
    rest = [np.empty((0, 3, 3))]
    for top, bottom in constraints:
        coordinates = mesh.transpose(2, 0, 1)
        mesh, outside = split(mesh, evaluate(top, *coordinates) * np.sign(evaluate(bottom, *coordinates)))
        rest.append(outside)
    return mesh, np.concatenate(rest)
