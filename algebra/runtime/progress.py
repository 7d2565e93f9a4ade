"""A status line for work that lasts, shown in a terminal or a notebook and nowhere else."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from algebra.runtime.budget import checkpoint

QUIET_SECONDS = 2.0
REDRAW_SECONDS = 0.2


def is_watched() -> bool:
    """Return whether a person is looking at standard error, in a terminal or in Jupyter."""
    stream = sys.stderr
    return stream is not None and (stream.isatty() or type(stream).__module__.startswith("ipykernel"))


class _StatusLine:
    """The one line that nested computations share."""

    def __init__(self) -> None:
        self.start = time.monotonic()
        self.next_draw = self.start + QUIET_SECONDS
        self.bar: Any = None

    def draw(self, text: str) -> None:
        now = time.monotonic()
        if now < self.next_draw:
            return
        self.next_draw = now + REDRAW_SECONDS
        if self.bar is None:
            if threading.current_thread() is not threading.main_thread() or not is_watched():
                return
            from tqdm import tqdm

            self.bar = tqdm(bar_format="{desc}", leave=False, file=sys.stderr)
        self.bar.set_description_str(f"[{now - self.start:.0f} s] {text}")


_line: ContextVar[_StatusLine | None] = ContextVar("status_line", default=None)


@contextmanager
def progress(title: str) -> Iterator[Callable[[str], None]]:
    """Yield a function that reports the state of the work called `title`; it is also a `checkpoint`.

    Nothing is shown for the first two seconds, and the line is erased at the end.
    """
    outer = _line.get()
    line = outer or _StatusLine()

    def report(state: str) -> None:
        checkpoint()
        line.draw(f"{title}: {state}")

    token = _line.set(line)
    try:
        yield report
    finally:
        _line.reset(token)
        if outer is None and line.bar is not None:
            line.bar.close()
