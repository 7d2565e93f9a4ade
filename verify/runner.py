"""A claim, and what comes of running it."""

import html
import math
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from algebra import LimitExceeded, limits
from verify.values import agree, show, to_json

DEFAULT_SECONDS = 600.0
GRACE_SECONDS = 1.0  # the library stops itself within this, and leaves its objects usable
LONGEST_ALARM = 1e8  # some systems refuse a longer timer
VALUE_WIDTH = 400

NOT_CHECKABLE = "not checkable"
MISMATCH, ERROR, OUT_OF_TIME = "mismatch", "error", "out of time"


@dataclass(frozen=True, eq=False, repr=False)
class Claim:
    """A printed statement, with the computation that tests it. Made by `claim` and `not_checkable`."""

    id: str
    statement: str
    verdict: str
    where: str = ""
    chapter: int | str | None = None
    printed: Any = None
    expected: Any = None
    evidence: str | None = None
    note: str = ""
    tolerance: float | None = None
    seconds: float = DEFAULT_SECONDS
    compute: Callable[[], Any] | None = None
    file: str = ""

    def run(self, seconds: float | None = None) -> "Result":
        """Compute the value and compare it with the expected one. Only Ctrl-C raises."""
        if self.compute is None:
            return Result(self, self.verdict)
        allowed = self.seconds if seconds is None else seconds
        start = time.monotonic()
        computed, verdict, problem = None, self.verdict, ""
        try:
            with _alarm(allowed + GRACE_SECONDS), limits(seconds=allowed):
                computed = self.compute()
                if not agree(computed, self.expected, self.tolerance):
                    verdict, problem = MISMATCH, f"expected {show(self.expected, VALUE_WIDTH)}"
        except (Exception, SystemExit, _Alarm) as error:
            if isinstance(error, LimitExceeded | _Alarm) and time.monotonic() - start >= allowed:
                verdict, problem = OUT_OF_TIME, f"not finished after {allowed:g} s"
            else:
                verdict, problem = ERROR, _describe(error, self.file)
        return Result(self, verdict, computed, problem, time.monotonic() - start)

    def as_json(self) -> dict[str, Any]:
        """Return what is declared about the claim, in JSON's types."""
        names = ("id", "chapter", "where", "statement", "printed", "expected", "verdict", "evidence", "note")
        return {name: to_json(getattr(self, name)) for name in names}

    def __repr__(self) -> str:
        return f"<Claim {self.id} ({self.verdict}): {self.statement}>"

    def _repr_html_(self) -> str:
        return _html_rows({"claim": self.id, "statement": self.statement, "verdict": self.verdict})


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One run of a claim.

    `verdict` is the claim's own when the computed value is the expected one. Otherwise it is "mismatch",
    "error" or "out of time", and `problem` says more.
    """

    claim: Claim
    verdict: str
    computed: Any = None
    problem: str = ""
    seconds: float = 0.0

    @property
    def passed(self) -> bool:
        """Whether nothing unexpected happened."""
        return not self.problem

    def details(self) -> dict[str, str]:
        """Return the labelled lines of a report on this run."""
        claim = self.claim
        if claim.compute is None:
            return {"reason": claim.note}
        lines = {
            "printed": "" if claim.printed is None else show(claim.printed, VALUE_WIDTH),
            "computed": "" if self.verdict in (ERROR, OUT_OF_TIME) else show(self.computed, VALUE_WIDTH),
            "problem": self.problem,
            "note": claim.note if self.passed else "",
        }
        return {label: text for label, text in lines.items() if text}

    def as_json(self) -> dict[str, Any]:
        """Return the claim and this run of it, in JSON's types."""
        return self.claim.as_json() | {
            "computed": to_json(self.computed),
            "verdict": self.verdict,
            "evidence": self.claim.evidence if self.passed else None,
            "passed": self.passed,
            "problem": self.problem,
            "seconds": round(self.seconds, 3),
        }

    def __repr__(self) -> str:
        details = "; ".join(f"{label}: {text}" for label, text in self.details().items())
        return f"<Result {self.claim.id} ({self.verdict}): {details}>"

    def _repr_html_(self) -> str:
        head = {"claim": self.claim.id, "statement": self.claim.statement, "verdict": self.verdict}
        return _html_rows(head | self.details())


class _Alarm(BaseException):
    """Stops code that never looks at `limits`; `except Exception` does not swallow it."""


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Interrupt the block after `seconds`, where the system has a timer that nobody else is using."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
        or signal.getitimer(signal.ITIMER_REAL)[0] > 0
        or math.isinf(seconds)
    ):
        yield
        return

    def ring(*_: object) -> None:
        raise _Alarm

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, min(seconds, LONGEST_ALARM))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def _describe(error: BaseException, file: str) -> str:
    """Name the error, and the last line of the claim's own file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"{type(error).__name__}: {error}" + (f" ({file}, line {lines[-1]})" if lines else "")


def _html_rows(rows: dict[str, str]) -> str:
    cells = (
        f'<tr><th>{label}</th><td style="text-align: left">{html.escape(text)}</td></tr>'
        for label, text in rows.items()
    )
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(cells)}</table>'
