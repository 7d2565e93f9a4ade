"""Chinese remaindering of long vectors, without a Python number for each entry.

`residues[i, j]` is entry j modulo primes[i] < 2^31, in [0, p). With M the product of the primes, D a
denominator and scales[i] = D (M / p_i)^-1 mod p_i, put y_i = residues[i, j] scales[i] mod p_i. Then D times
entry j is congruent to N = sum(y_i M / p_i) - t M, and t = round(sum(y_i / p_i)) makes N nearest to zero.
Long numbers are rows of limbs, as in `digit_kernels`.
"""

import numpy as np
from numpy.typing import NDArray

from algebra.modular.arrays import Bytes, Int32s, Int64s
from algebra.modular.digit_kernels import BASE
from algebra.runtime.jit import as_int, inlined, kernel

TILE = 128
CARRY_EVERY = 40  # 40 products below 2^31 * 10^8 fit 63 bits


@inlined
def _scale_tile(residues: Int32s, i: int, start: int, size: int, scale: int, prime: int, out: Int32s) -> None:
    """Write residues[i, start:][:size] * scale mod prime to `out`, by Shoup's multiplication."""
    companion, factor, modulus = np.uint32((scale << 32) // prime), np.uint32(scale), np.uint32(prime)
    for k in range(size):
        value = np.uint32(residues[np.uint64(i), np.uint64(start + k)])
        quotient = np.uint32((np.uint64(value) * np.uint64(companion)) >> np.uint64(32))
        rest = np.uint32(value * factor - quotient * modulus)
        out[np.uint64(k)] = min(rest, np.uint32(rest - modulus))


@kernel
def change_prime(
    residues: Int32s,
    start: int,
    stop: int,
    primes: Int64s,
    scales: Int64s,
    weights: Int64s,
    prime: int,
    margin: float,
    out: Int32s,
) -> int:
    """Write N / D modulo another `prime` to out[j], for j from `start` while |N| <= margin * M.

    `weights` holds each M / (p_i D), then M / D, modulo that prime. Returns the first j not written.
    """
    scaled, product = np.empty((1, TILE), np.int32), np.empty(TILE, np.int32)
    fraction, total = np.empty(TILE, np.float64), np.empty(TILE, np.int64)
    count = len(primes)
    for first in range(start, stop, TILE):
        size = min(TILE, stop - first)
        for k in range(size):
            fraction[k], total[k] = 0.0, 0
        for i in range(count):
            _scale_tile(residues, i, first, size, scales[i], primes[i], scaled[0])
            _scale_tile(scaled, as_int(0), as_int(0), size, weights[i], prime, product)
            reciprocal = 1.0 / primes[i]
            for k in range(size):
                fraction[k] += scaled[0, k] * reciprocal
                total[k] += product[k]
        for k in range(size):
            turns = as_int(fraction[k] + 0.5)
            if abs(fraction[k] - turns) > margin:
                return first + k
            out[first + k] = (total[k] - turns * weights[count]) % prime
    return stop


@inlined
def _carry(limbs: Int64s) -> int:
    """Bring every limb into [0, BASE), and return the carry out of the last."""
    carry = as_int(0)
    for k in range(len(limbs)):
        value = limbs[k] + carry
        carry = value // BASE
        limbs[k] = value - carry * BASE
    return carry


@kernel
def numerators(
    residues: Int32s,
    start: int,
    primes: Int64s,
    scales: Int64s,
    cofactors: NDArray[np.uint32],
    limbs: Int32s,
    negative: Bytes,
) -> None:
    """Write |N| and its sign for len(limbs) entries from `start` on. `cofactors` is each M / p_i, M."""
    count, length = len(primes), limbs.shape[1]
    scaled, total = np.empty((count, TILE), np.int32), np.empty(length, np.int64)
    for first in range(0, len(limbs), TILE):
        size = min(TILE, len(limbs) - first)
        for i in range(count):
            _scale_tile(residues, i, start + first, size, scales[i], primes[i], scaled[i])
        for k in range(size):
            fraction = 0.0
            for i in range(count):
                fraction += scaled[i, k] / primes[i]
            turns = as_int(fraction + 0.5)
            for at in range(length):
                total[at] = -turns * cofactors[count, at]
            for i in range(count):
                factor = np.uint64(np.uint32(scaled[i, k]))
                for at in range(length):
                    total[at] += as_int(factor * cofactors[i, at])
                if i % CARRY_EVERY == CARRY_EVERY - 1:
                    _carry(total)
            # The arithmetic is modulo BASE^length, which exceeds 2 M, so the top limb shows the sign.
            _carry(total)
            negative[first + k] = total[length - 1] >= BASE // 2
            if negative[first + k]:
                for at in range(length):
                    total[at] = -total[at]
                _carry(total)
            for at in range(length):
                limbs[first + k, at] = total[at]
