"""The shuttle's update. `bounds[side, outer, set, inner]` views the merged cells around one axis."""

from algebra.runtime.jit import kernel
from models.bounds.margins import Int64s

UNCHANGED, CHANGED = -1, -2


@kernel
def tighten(bounds: Int64s, triples: Int64s) -> int:
    """Apply each dependency along the axis once, in place.

    Returns UNCHANGED, CHANGED, or the flat index of a cell whose bounds have crossed. It stops there, so
    all bounds stay within twice the grand total.
    """
    _, outer, sets, inner = bounds.shape
    outcome = UNCHANGED
    for i in range(outer):
        for t in range(triples.shape[0]):
            a, s, b = triples[t, 0], triples[t, 1], triples[t, 2]
            for j in range(inner):
                low_a, low_s, low_b = bounds[0, i, a, j], bounds[0, i, s, j], bounds[0, i, b, j]
                high_a, high_s, high_b = bounds[1, i, a, j], bounds[1, i, s, j], bounds[1, i, b, j]
                before = high_a - low_a + high_s - low_s + high_b - low_b
                low_s, high_s = max(low_s, low_a + low_b), min(high_s, high_a + high_b)
                bounds[0, i, s, j], bounds[1, i, s, j] = low_s, high_s
                if low_s > high_s:
                    return int((i * sets + s) * inner + j)
                low_a, high_a = max(low_a, low_s - high_b), min(high_a, high_s - low_b)
                low_b, high_b = max(low_b, low_s - high_a), min(high_b, high_s - low_a)
                bounds[0, i, a, j], bounds[1, i, a, j] = low_a, high_a
                bounds[0, i, b, j], bounds[1, i, b, j] = low_b, high_b
                if high_a - low_a + high_s - low_s + high_b - low_b < before:
                    outcome = CHANGED
    return outcome
