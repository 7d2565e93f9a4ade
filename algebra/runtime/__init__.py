"""Limits, progress and parallel work, for every long computation in the library.

Compiled kernels take their decorator from `algebra.runtime.jit`, which is not imported here because
importing numba is slow.
"""

from algebra.runtime.blas import one_blas_thread
from algebra.runtime.budget import (
    attempt,
    checkpoint,
    limits,
    require_memory,
    seconds_left,
    thread_count,
)
from algebra.runtime.parallel import parallel_map, thread_map
from algebra.runtime.progress import progress

__all__ = [
    "attempt",
    "checkpoint",
    "limits",
    "one_blas_thread",
    "parallel_map",
    "progress",
    "require_memory",
    "seconds_left",
    "thread_count",
    "thread_map",
]
