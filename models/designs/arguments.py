"""Checks of the arguments that designs and sudoku share."""

import numbers
from collections.abc import Iterable
from typing import Any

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


def items_of(value: object, what: str) -> list[Any]:
    """Return the items of a list, tuple, array or other collection; text is not one."""
    if isinstance(value, str | bytes) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        raise InputError(f"{what} must be a list, not {value!r}")
    return list(value)
