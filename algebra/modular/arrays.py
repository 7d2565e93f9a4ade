"""Array types and buffers shared by the kernels and their drivers."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from algebra.runtime import require_memory

Bytes = NDArray[np.uint8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Reals = NDArray[np.float64]
Words = NDArray[np.uint64]
Integers = NDArray[Any]  # int64 if they fit, and Python ints otherwise

A = TypeVar("A", bound=NDArray[Any])


def integer_array(values: Sequence[int]) -> Integers:
    """Return whole numbers of any size as an array."""
    return np.array(values, np.int64 if max(map(abs, values), default=0) < 2**62 else object)


def with_room(array: A, rows: int, used: int | None = None) -> A:
    """Return `array`, or a longer one with the same first `used` rows, so that it has at least `rows`."""
    if rows <= len(array):
        return array
    used = len(array) if used is None else used
    require_memory(rows * array.strides[0], "a working array")
    longer: Any = np.empty((max(rows, 2 * len(array)), *array.shape[1:]), array.dtype)
    longer[:used] = array[:used]
    return longer  # type: ignore[no-any-return]


def zero_lines(count: int, width: int) -> Int64s:
    """Return zeros of shape (count, width) that start on a cache line."""
    size = count * width
    if size < 4096:
        return np.zeros((count, width), np.int64)
    require_memory(8 * size, "the rows under reduction")
    buffer = np.zeros(size + 8, np.int64)
    skip = -buffer.ctypes.data % 64 // 8
    return buffer[skip : skip + size].reshape(count, width)


def offsets_of(sizes: Any) -> Int64s:
    """Return where consecutive pieces of these sizes start, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(np.asarray(sizes, np.int64), out=offsets[1:])
    return offsets


def ranges(starts: Any, sizes: Any) -> Int64s:
    """Return the ranges with these starts and sizes, one after the other."""
    offsets = offsets_of(sizes)
    indices: Int64s = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)
    return indices
