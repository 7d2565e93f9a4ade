"""The adjacency test of the double description method.

zeros[w, r] is word w of the set of points on which ray r vanishes.
"""

import numpy as np
from numpy.typing import NDArray

from algebra.runtime.jit import inlined, kernel

Int64s = NDArray[np.int64]
Words = NDArray[np.uint64]

WORK_PER_CALL = 100_000_000  # words read


@inlined
def _bit_count(x: np.uint64) -> np.int64:
    """Count bits, in the form that LLVM turns into one instruction."""
    x = x - ((x >> np.uint64(1)) & np.uint64(0x5555555555555555))
    x = (x & np.uint64(0x3333333333333333)) + ((x >> np.uint64(2)) & np.uint64(0x3333333333333333))
    x = (x + (x >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((x * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def adjacent_pairs(
    zeros: Words,
    centres: Int64s,
    is_opposite: NDArray[np.bool_],
    needed: int,
    position: Int64s,
    pairs: Int64s,
    counts: Int64s,
    near: Int64s,
    shared: Words,
) -> int:
    """Fill `pairs` with the adjacent (centre, opposite) rays, and return how many there are.

    Two rays are adjacent when no third vanishes on all their common zeros, of which there must be `needed`.
    The search resumes at `position`, a place in `centres` and a place among that centre's near rays, and
    moves it. The last three arrays are scratch space.
    """
    words, rays = zeros.shape
    found = 0
    work = 0
    while position[0] < centres.size:
        centre = centres[position[0]]
        for r in range(rays):
            counts[r] = 0
        for w in range(words):
            own = zeros[w, centre]
            for r in range(rays):
                counts[r] += _bit_count(zeros[w, r] & own)
        counts[centre] = -1
        size = 0
        for r in range(rays):
            if counts[r] >= needed:
                near[size] = r
                size += 1
        for w in range(words):
            for i in range(size):
                shared[w, i] = zeros[w, near[i]] & zeros[w, centre]
        work += words * rays
        witness = 0
        for i in range(position[1], size):
            if not is_opposite[near[i]]:
                continue
            if found == pairs.shape[0] or work > WORK_PER_CALL:
                position[1] = i
                return found
            # Start at the last witness, which often serves again.
            adjacent = True
            lowest = shared[0, i]
            for offset in range(size):
                k = witness + offset - (size if witness + offset >= size else 0)
                work += 1
                if lowest & ~shared[0, k] == 0 and k != i:
                    missing = np.uint64(0)
                    for w in range(1, words):
                        missing |= shared[w, i] & ~shared[w, k]
                    if missing == 0:
                        adjacent = False
                        witness = k
                        break
            if adjacent:
                pairs[found, 0], pairs[found, 1] = centre, near[i]
                found += 1
        position[0] += 1
        position[1] = 0
        if work > WORK_PER_CALL:
            break
    return found
