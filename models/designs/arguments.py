"""Checks of the arguments that designs and sudoku share."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algebra import InputError


def whole_number(value: object, what: str, least: int | None = None, most: int | None = None) -> int:
    """Return `value` as an `int`, or raise an error that says what it should have been."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if (least is None or number >= least) and (most is None or number <= most):
            return number
        value = number
    bounds = "" if least is None else f", at least {least}" if most is None else f" from {least} to {most}"
    raise InputError(f"{what} must be a whole number{bounds}, not {value!r}")


def whole_array(values: object, levels: tuple[int, ...]) -> NDArray[Any]:
    """Return whole numbers of any size, one for each point of a factorial, as an array."""
    array = values if isinstance(values, np.ndarray) else np.array(values, object)
    if array.shape != levels:
        raise InputError(f"the array has shape {array.shape}, but the levels are {levels}")
    if array.dtype.kind in "biu":
        return array
    entries = (int(v) if isinstance(v, float | np.floating) and v.is_integer() else v for v in array.flat)
    return np.array([whole_number(entry, "each entry") for entry in entries], object).reshape(levels)


def items_of(value: object, what: str) -> list[Any]:
    """Return the items of a list, tuple, array or other collection; text is not one."""
    if isinstance(value, str | bytes) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        raise InputError(f"{what} must be a list, not {value!r}")
    return list(value)
