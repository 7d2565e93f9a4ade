"""Comparing and showing the values that claims compute."""

import math
import numbers
from collections.abc import Mapping, Set
from typing import Any

import numpy as np


def agree(computed: Any, expected: Any, tolerance: float | None = None) -> bool:
    """Return whether two values are equal, entry by entry; numbers may differ by `tolerance`.

    Examples
    --------
    >>> agree({"K": [0.14817]}, {"K": (0.1482,)}, tolerance=1e-4), agree([1, 2], [1])
    (True, False)
    """
    computed, expected = _plain(computed), _plain(expected)
    if isinstance(computed, Mapping) and isinstance(expected, Mapping):
        return computed.keys() == expected.keys() and all(
            agree(computed[key], expected[key], tolerance) for key in computed
        )
    if isinstance(computed, list | tuple) and isinstance(expected, list | tuple):
        return len(computed) == len(expected) and all(
            agree(a, b, tolerance) for a, b in zip(computed, expected, strict=True)
        )
    if computed == expected:
        return True
    if tolerance is not None and _is_number(computed) and _is_number(expected):
        return abs(complex(computed) - complex(expected)) <= tolerance
    return False


def show(value: Any, width: int | None = None) -> str:
    """Return a value as one line of text, the way a paper would print it, cut to `width`.

    Examples
    --------
    >>> from fractions import Fraction
    >>> show({"peak": (Fraction(3, 10), 0.2)})
    '{peak: (3/10, 0.2)}'
    """
    value = _plain(value)
    if isinstance(value, Mapping):
        text = "{" + ", ".join(f"{show(key)}: {show(entry)}" for key, entry in value.items()) + "}"
    elif isinstance(value, Set):
        text = "{" + ", ".join(sorted(map(show, value))) + "}"
    elif isinstance(value, list | tuple):
        text = ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(show, value)))
    else:
        text = f"{value:.12g}" if isinstance(value, float) else " ".join(str(value).split())
    return text if width is None or len(text) <= width else text[: width - 4] + " ..."


def to_json(value: Any) -> Any:
    """Return a value in JSON's types. Fractions, polynomials and infinities become text."""
    value = _plain(value)
    if isinstance(value, Mapping):
        return {show(key): to_json(entry) for key, entry in value.items()}
    if isinstance(value, Set):
        return [to_json(entry) for entry in sorted(value, key=show)]
    if isinstance(value, list | tuple):
        return [to_json(entry) for entry in value]
    if value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return show(value)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Number) and not isinstance(value, bool)
