"""Keeping BLAS on one thread during work on many small matrices.

numpy and scipy each bring a pool of BLAS threads that spin between calls. On two cores that made the search
for sharp bounds four times slower.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_restore = ExitStack()
_users = 0


@cache
def _libraries(_with_scipy: bool) -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS for a block or a function. The last thread to leave restores the setting."""
    global _users
    with _lock:
        if not _users:
            _restore.enter_context(_libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _restore.close()
