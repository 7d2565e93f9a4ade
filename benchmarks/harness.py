"""What a benchmark case is, and how one is measured.

Each case runs in a process of its own. Our side runs first, which warms it up and gives its peak memory;
then the sides alternate, and each keeps its best time. The first answers are compared.
"""

import math
import multiprocessing
import operator
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

RSS_UNIT = 1 if sys.platform == "darwin" else 1024
ROUND_SECONDS = 2.0  # a side is repeated until it has used this long
LONG_SECONDS = 30.0  # beside a run this long, warming up does not matter


class Unavailable(Exception):
    """A peer is not installed."""


class TimedOut(BaseException):
    """A side passed its time limit. Like Ctrl-C, this must get past `except Exception`."""


@dataclass(frozen=True)
class Timed:
    """An answer with the side's own clock, for leaving out start-up and preparation."""

    summary: Any
    seconds: float


@dataclass(frozen=True)
class Case:
    """One job, done by us and by a peer. Each side takes no argument and returns a comparable summary."""

    name: str
    ours: Callable[[], Any]
    peer_name: str = ""
    peer: Callable[[], Any] | None = None
    target_seconds: float | None = None
    agree: Callable[[Any, Any], bool] = operator.eq
    slow: bool = False  # run only when named, or under --slow
    more_peers: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    group: str = ""  # cases of one group share a geometric mean

    @property
    def peers(self) -> dict[str, Callable[[], Any]]:
        return ({self.peer_name: self.peer} if self.peer else {}) | dict(self.more_peers)


@dataclass
class Settings:
    """The command line's choices."""

    rounds: int = 5
    timeout: float = 120.0
    cpu: bool = False
    peers: bool = True


@dataclass
class Measurement:
    """How one side did."""

    name: str
    seconds: float = math.inf
    memory: int = 0  # peak bytes; 0 for a peer that shares our process
    runs: int = 0
    spent: float = 0.0
    outcome: str = "ok"  # or "timeout", "not installed", "DISAGREES", "FAILED: ..."

    @property
    def finished(self) -> bool:
        return self.outcome in ("ok", "DISAGREES")


settings = Settings()
program_peaks: list[int] = []  # `peers.run` adds the peak memory of each program that it runs
_case: Case  # handed to the child by forking, because closures do not pickle


def clock() -> float:
    """Return seconds on the wall clock, or of processor time under --cpu."""
    if not settings.cpu:
        return time.perf_counter()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], Any], summarize: Callable[[Any], Any] = lambda answer: answer) -> Timed:
    """Time `work` alone, and then summarize its answer."""
    start = clock()
    answer = work()
    seconds = clock() - start
    return Timed(summarize(answer), seconds)


def measure(case: Case) -> list[Measurement]:
    """Return our measurement, followed by each peer's."""
    global _case
    _case = case
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        try:
            return pool.submit(_measure_here).result()
        except Exception as error:
            return [Measurement("algstat", outcome=_failure(error))]


def _measure_here() -> list[Measurement]:
    ours = Measurement("algstat")
    answer = _run(ours, _case.ours)
    ours.memory = max(ours.memory, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT)
    sides = [(ours, _case.ours)]
    for name, peer in _case.peers.items() if settings.peers else ():
        theirs = Measurement(name)
        sides.append((theirs, peer))
        other = _run(theirs, peer)
        if ours.finished and theirs.finished and not _case.agree(answer, other):
            theirs.outcome = "DISAGREES"
    for _ in range(settings.rounds - 1):
        for side, work in sides:
            warming = side is ours and side.runs == 1 and side.spent < LONG_SECONDS
            if side.finished and (warming or side.spent < ROUND_SECONDS):
                side.spent = 0.0 if warming else side.spent
                _run(side, work)
    return [side for side, _ in sides]


def _run(side: Measurement, work: Callable[[], Any]) -> Any:
    program_peaks.clear()
    began = time.perf_counter()
    try:
        with _alarm(settings.timeout):
            result = timed(work)
    except TimedOut:
        side.outcome = "timeout"
    except Unavailable:
        side.outcome = "not installed"
    except Exception as error:
        side.outcome = _failure(error)
    else:
        result = result.summary if isinstance(result.summary, Timed) else result
        side.seconds = min(side.seconds, result.seconds)
        side.memory = max([side.memory, *program_peaks])
        side.spent += time.perf_counter() - began
        side.runs += 1
        return result.summary
    return None


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise TimedOut

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _failure(error: Exception) -> str:
    return f"FAILED: {type(error).__name__}: {' '.join(str(error).split())[:200]}"
