"""The decorator for compiled kernels.

A kernel releases the interpreter lock, returns at most a scalar, and runs for a bounded time: Ctrl-C and
`limits` act between calls.
"""

import inspect
import numbers
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from algebra.runtime.progress import is_watched

F = TypeVar("F", bound=Callable[..., Any])

# In a kernel, makes a constant or a narrow integer an int64, so that callees are compiled only once.
as_int = cast(Callable[[Any], int], np.int64)

# Without numba's reference counting (_nrt), passing an array to a helper costs nothing.
_HELPER_OPTIONS = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def kernel(function: F) -> F:
    """Compile `function` on first use, and keep the machine code on disk."""
    # numba names the cache file after the function, and watches only the function's own file.
    function.__qualname__ += f"_{_fingerprint(function):x}"
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in each process
        compiled.enable_caching()
    return cast(F, compiled)


def inlined(function: F) -> F:
    """Compile a small helper into each kernel that calls it. It may not allocate arrays."""
    return cast(F, numba.njit(forceinline=True, **_HELPER_OPTIONS)(function))


def subroutine(function: F) -> F:
    """Compile a larger helper that only kernels call. It may not allocate arrays."""
    return cast(F, numba.njit(**_HELPER_OPTIONS)(function))


@cache
def _fingerprint(function: Callable[..., Any]) -> int:
    """Return a checksum of a kernel's file, the constants that it reads, and its callees."""
    parts: list[object] = [_checksum(function.__code__.co_filename)]
    for name in function.__code__.co_names:
        value = function.__globals__.get(name)
        if isinstance(value, numbers.Number):
            parts.append(value)
        elif type(value).__module__.startswith("numba") and hasattr(value, "__wrapped__"):
            parts.append(_fingerprint(inspect.unwrap(cast(Any, value))))
    return zlib.crc32(repr(parts).encode())


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first call is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        package = started.data["dispatcher"].py_func.__module__.partition(".")[0]
        if not self.said and package in ("algebra", "models") and is_watched():
            self.said = True
            print("algstat: compiling kernels for this machine; later runs reuse them.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
