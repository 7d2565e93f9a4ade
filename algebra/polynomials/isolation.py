"""flint calls that may last and cannot be cut into steps, run in a process that can be stopped."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar, cast

from algebra.errors import LimitExceeded
from algebra.runtime import progress

T = TypeVar("T")

POLL_SECONDS = 0.05

_WORKER = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
function, arguments = pickle.load(sys.stdin.buffer)
pickle.dump(function(*arguments), sys.stdout.buffer)
"""


def isolated(title: str, function: Callable[..., T], *arguments: Any) -> T:
    """Return `function(*arguments)` from a new interpreter, which Ctrl-C and the time limit end."""
    request = pickle.dumps(sys.path) + pickle.dumps((function, arguments))
    pipe = subprocess.PIPE
    with (
        progress(title) as report,
        subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER], stdin=pipe, stdout=pipe, stderr=pipe
        ) as worker,
        ThreadPoolExecutor(1) as pool,
    ):
        try:
            reply = pool.submit(worker.communicate, request)
            while not wait([reply], POLL_SECONDS).done:
                report("in FLINT")
        finally:
            worker.kill()
    answer, errors = reply.result()
    if worker.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2] or "it may have run out of memory"
        raise LimitExceeded(f"{title} stopped with status {worker.returncode}: {cause}")
    return cast(T, pickle.loads(answer))
