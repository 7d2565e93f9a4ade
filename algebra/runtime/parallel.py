"""Independent pieces of work, on local threads or on the user's executor."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import TypeVar

from algebra.runtime.budget import (
    Budget,
    checkpoint,
    current_budget,
    limits,
    seconds_left,
    thread_count,
    within,
)

S = TypeVar("S")
T = TypeVar("T")

POLL_SECONDS = 0.05


def parallel_map(function: Callable[[S], T], items: Iterable[S]) -> list[T]:
    """Return `[function(item) for item in items]`, from the executor named in `limits` or local threads.

    The function and the items must pickle, and a second run of one item must be harmless.
    """
    executor = current_budget().executor
    return thread_map(function, items) if executor is None else _map_on(executor, function, list(items))


def thread_map(function: Callable[[S], T], items: Iterable[S]) -> list[T]:
    """Return `[function(item) for item in items]`, from local threads that share memory.

    The calling thread takes its share. The first error, or Ctrl-C, stops the others at their next
    checkpoint.
    """
    tasks = list(items)
    workers = min(thread_count(), len(tasks))
    results: dict[int, T] = {}
    queue = iter(range(len(tasks)))

    def drain() -> None:
        for index in queue:
            checkpoint()
            results[index] = function(tasks[index])

    if workers <= 1:
        drain()
    else:
        _run_together(drain, workers)
    return [results[index] for index in range(len(tasks))]


def _run_together(work: Callable[[], None], workers: int) -> None:
    outer = current_budget()
    stop = threading.Event()
    budget = replace(
        outer, threads=thread_count() // workers, executor=None, cancelled=(*outer.cancelled, stop)
    )
    errors: list[BaseException] = []

    def guarded() -> None:
        try:
            with within(budget):
                work()
        except BaseException as error:
            errors.append(error)
            stop.set()

    with ThreadPoolExecutor(workers - 1) as pool:
        try:
            helpers = [pool.submit(guarded) for _ in range(workers - 1)]
            guarded()
            wait(helpers)
        finally:
            stop.set()
    if errors:
        raise next((error for error in errors if isinstance(error, KeyboardInterrupt)), errors[0])


def _map_on(executor: Executor, function: Callable[[S], T], tasks: Sequence[S]) -> list[T]:
    memory = current_budget().memory
    futures = [executor.submit(_run_remotely, function, task, seconds_left(), memory) for task in tasks]
    try:
        pending = set(futures)
        while pending:
            done, pending = wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
            checkpoint()
            for future in done:
                future.result()
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _run_remotely(function: Callable[[S], T], task: S, seconds: float, memory: float) -> T:
    with within(Budget()), limits(seconds=seconds, memory=memory, threads=1):
        return function(task)
