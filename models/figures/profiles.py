"""Profile likelihoods, as a curve, contours or a surface, with their peaks."""

from typing import Any

import numpy as np

from algebra import InputError
from models.figures.canvas import axes_for, optional
from models.latent.profile import Profile

PEAK_STYLES = {
    True: {"label": "global maximum", "marker": "o", "markerfacecolor": "black", "markeredgecolor": "white"},
    False: {"label": "local maximum", "marker": "D", "markerfacecolor": "0.7", "markeredgecolor": "black"},
}


def plot_profile(profile: Profile, *, ax: Any = None, levels: int = 20, cmap: Any = "viridis") -> Any:
    """Draw the contours of a profile in two parameters, or the curve of one in one, and return the axes.

    The contours crowd towards the top, where the peaks differ by little.

    Examples
    --------
    >>> from models import LatentClassModel, profile_likelihood
    >>> profile = profile_likelihood(LatentClassModel((2, 2), classes=1), [[1, 2], [3, 4]], "a11")
    >>> plot_profile(profile).get_xlabel()
    'a11'
    """
    values = _values(profile, (1, 2))
    ax = axes_for(ax, spatial=False)
    if values.ndim == 1:
        ax.plot(profile.axes[0], values)
        ax.set_ylabel("profile log-likelihood")
    else:
        heights, norm = _heights(values, levels, cmap)
        filled = ax.contourf(*profile.axes, values.T, heights, cmap=cmap, norm=norm, extend="max")
        ax.contour(*profile.axes, values.T, heights, colors="black", linewidths=0.3, linestyles="solid")
        digits = max(0, 1 - int(np.floor(np.log10(np.diff(heights).min()))))
        ax.figure.colorbar(filled, ax=ax, label="profile log-likelihood", format=f"%.{digits}f")
    _annotate(ax, profile, with_height=values.ndim == 1)
    return ax


def plot_profile_surface(profile: Profile, *, ax: Any = None, cmap: Any = "viridis") -> Any:
    """Draw a profile in two parameters as a surface, and return the axes."""
    values = _values(profile, (2,))
    ax = axes_for(ax, spatial=True)
    x, y = np.meshgrid(*profile.axes, indexing="ij")
    norm = _heights(values, 40, cmap)[1]
    ax.plot_surface(x, y, values.filled(np.nan), rcount=120, ccount=120, cmap=cmap, norm=norm, linewidth=0)
    ax.set_zlabel("profile log-likelihood", labelpad=30)
    ax.tick_params(axis="z", pad=11)
    ax.ticklabel_format(axis="z", style="plain", useOffset=False)
    ax.locator_params(nbins=4)
    ax.set_box_aspect((2, 2, 1), zoom=0.95)
    ax.view_init(elev=50, azim=-78)
    _annotate(ax, profile, with_height=True)
    return ax


def _values(profile: Profile, dimensions: tuple[int, ...]) -> Any:
    if not isinstance(profile, Profile):
        raise InputError(f"expected the result of profile_likelihood, not {type(profile).__name__}")
    if profile.values.ndim not in dimensions:
        raise InputError("a surface needs a profile in two parameters; plot_profile draws one in one")
    if not np.isfinite(profile.values).any():
        raise InputError("the table has probability zero on the whole grid, so there is nothing to draw")
    return np.ma.masked_invalid(profile.values)


def _heights(values: Any, levels: int, cmap: Any) -> tuple[Any, Any]:
    """Return contour levels that enclose similar areas, more of them near the top, and their colour scale."""
    if not isinstance(levels, int) or not 2 <= levels <= 200:
        raise InputError(f"levels must be a whole number from 2 to 200, not {levels!r}")
    heights = np.quantile(values.compressed(), 1 - np.linspace(1, 0, levels + 1)[:-1] ** 1.5)
    heights = heights[np.diff(heights, prepend=-np.inf) > 1e-8 * abs(heights)]
    if len(heights) < 2:
        heights = heights[0] + np.array([-0.5, 0.5])
    colors = optional("matplotlib").colormaps.get_cmap(cmap).N
    return heights, optional("matplotlib.colors").BoundaryNorm(heights, colors, extend="max")


def _annotate(ax: Any, profile: Profile, with_height: bool) -> None:
    for is_global, style in PEAK_STYLES.items():
        peaks = [peak for peak in profile.peaks if peak.is_global == is_global]
        points = [(*p.coordinates, p.log_likelihood) if with_height else p.coordinates for p in peaks]
        if points:
            ax.plot(*zip(*points, strict=True), linestyle="none", markersize=7, zorder=10, **style)
    for axis, name in zip("xy", profile.parameters, strict=False):
        ax.set(**{f"{axis}label": name})
    ax.set_title(", ".join(f"{name} = {value:g}" for name, value in profile.fixed.items()))
    if profile.peaks:
        ax.legend(loc="upper right" if profile.values.ndim == 2 else "best", fontsize="small")
