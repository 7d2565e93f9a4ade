"""Which formulation of the likelihood equations suits a model."""

import itertools
import math
from typing import Any

import numpy as np

from algebra import Ideal, InputError
from models.latent import LatentClassModel
from models.likelihood.formulations import BoundedRank, Formulation, Model, Multipliers, Parameters, Toric
from models.likelihood.implicit import ImplicitModel
from models.polynomial import PolynomialModel

METHODS = ("auto", "rank", "multipliers", "parameters")
MAX_FLATTENED_CELLS = 10**6


def as_model(model: Any) -> Model:
    """Return a model, given one or its equations."""
    if isinstance(model, Ideal):
        return ImplicitModel(model)
    if not isinstance(model, PolynomialModel | ImplicitModel):
        raise InputError(f"expected a model or an ideal of equations, not {type(model).__name__}")
    return model


def formulation(model: Model, method: str, proof: bool) -> Formulation:
    """Return the formulation that `method` names, or for "auto" the one likely to be fastest."""
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}; not {method!r}")
    if method in ("auto", "rank") and (flat := _bounded_rank(model, proof)) is not None:
        return flat
    if method == "rank":
        raise InputError('method="rank" needs a latent class model that is all matrices of a bounded rank')
    if method == "parameters":
        if proof:
            raise InputError('method="parameters" fixes parameters at random, so it takes no proof=True')
        return Parameters(model, proof)
    toric = Toric(model, proof)
    size, codimension = len(toric.cells.names), toric.codimension
    if isinstance(model, ImplicitModel):
        _check_equations(model, size - 1 - codimension)
    elif method == "auto":
        monomial = all(len(f) <= 1 for f in model.cone.over_common_denominator()[0])
        if not monomial and not proof and 2 * codimension >= size:
            return Parameters(model, proof)
        if len(toric.gradings) == size - codimension:
            return toric
    return Multipliers(model, proof)


def _check_equations(model: ImplicitModel, dimension: int) -> None:
    if dimension < 0:
        raise InputError("no table whose cells sum to one satisfies the model's equations")
    if not model.is_generically_reduced:
        raise InputError(
            "the equations cut out a component of the model more than once, so its smooth points cannot be "
            "told from its singular ones; give generators of the radical"
        )


def _bounded_rank(model: Model, proof: bool) -> BoundedRank | None:
    """Find a flattening whose rank locus contains the model and has its dimension, and so is its variety."""
    if not isinstance(model, LatentClassModel) or model.classes == 1:
        return None
    size, axes = math.prod(model.shape), [axis for axis, side in enumerate(model.shape) if side > 1]
    if size > MAX_FLATTENED_CELLS:
        return None
    dimension, rank = model.dimension(), model.classes  # a Jacobian's rank is a proved lower bound
    for count in range(1, len(axes)):
        for down in itertools.combinations(axes, count):
            rows = math.prod(model.shape[axis] for axis in down)
            if rank < rows <= size // rows and dimension == rank * (rows + size // rows - rank) - 1:
                order = [*down, *(axis for axis in range(len(model.shape)) if axis not in down)]
                layout = np.arange(size).reshape(model.shape).transpose(order).reshape(rows, -1)
                return BoundedRank(model, proof, layout, rank)
    return None
