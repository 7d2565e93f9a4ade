"""The decorator for compiled kernels.

numba keys its disk cache on the file of a kernel alone, so kernels that call each other share a file.
A kernel releases the interpreter lock, returns at most a scalar, and runs for a bounded time: Ctrl-C and
`limits` act between calls.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from algebra.runtime.progress import is_watched

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile `function` on first use, and keep the machine code on disk."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # no writable cache folder: compile in each process
        pass
    return cast(F, compiled)


def inlined(function: F) -> F:
    """Compile a small helper into each kernel that calls it. Pass it scalars, not arrays."""
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(forceinline=True, **options)(function))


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
