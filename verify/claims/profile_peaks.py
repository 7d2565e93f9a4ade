"""The profile likelihood of the 100 Swiss Francs table."""

import numpy as np

from models import LatentClassModel, profile_likelihood
from verify import claim

CHAPTER = 2

PEAKS = {
    "global": [(0.2, 0.3), (0.3, 0.2), (0.3, 0.3)],
    "local": [(0.2, 0.2), (0.2, 0.4), (0.266667, 0.266667), (0.4, 0.2)],
}


def peaks(scale: int) -> dict[str, list[tuple[float, ...]]]:
    """Return the isolated peaks in (a11, a21), with a31 = 0.2, for the counts times `scale`."""
    counts = scale * (2 + 2 * np.eye(4, dtype=int))
    profile = profile_likelihood(
        LatentClassModel((4, 4), 2), counts, "a11 a21", fixed={"a31": 0.2}, points=25
    )
    found: dict[str, list[tuple[float, ...]]] = {}
    for peak in profile.peaks:
        kind = "ridge" if not peak.isolated else "global" if peak.is_global else "local"
        found.setdefault(kind, []).append(tuple(round(x, 6) for x in peak.coordinates))
    return found


@claim(
    "seven-peaks",
    where="Figs 2.6, 2.7",
    printed="3 global and 4 local peaks",
    expected=PEAKS,
    evidence="numerical",
    note="The captions give no coordinates. They are found by climbing, since a grid misses (4/15, 4/15).",
)
def seven_peaks() -> dict[str, list[tuple[float, ...]]]:
    """With a31 = 0.2, the profile likelihood of a11 and a21 has three global and four local peaks."""
    return peaks(1)


@claim("peaks-10000", where="Fig 2.8", printed="the same seven peaks", expected=PEAKS, evidence="numerical")
def peaks_of_larger_counts() -> dict[str, list[tuple[float, ...]]]:
    """With the counts multiplied by 10 000, the profile likelihood has the same seven peaks."""
    return peaks(10_000)
