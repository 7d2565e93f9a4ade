"""The optional plotting libraries, and the axes to draw on."""

import importlib
from typing import Any

from algebra import InputError


def optional(module: str) -> Any:
    """Import a module of the extra `plot`, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError("figures need matplotlib and scikit-image: pip install 'algstat[plot]'") from error


def axes_for(ax: Any, spatial: bool) -> Any:
    """Return `ax` if it has the right number of dimensions, or new axes if it is None."""
    if ax is None:
        figure = optional("matplotlib.pyplot").figure(figsize=(6.4, 5.2))
        return figure.add_subplot(projection="3d" if spatial else None)
    if not isinstance(ax, optional("matplotlib.axes").Axes) or (ax.name == "3d") != spatial:
        made_by = "figure.add_subplot(projection='3d')" if spatial else "figure.add_subplot()"
        raise InputError(f"ax must be {3 if spatial else 2}-dimensional axes, from {made_by}")
    return ax


def plain(label: object) -> str:
    """Return a label that matplotlib will not read as mathematics."""
    return str(label).replace("$", r"\$")
