"""Bases over Q from bases modulo random primes.

One prime is computed in full and recorded, and the record is replayed at as many more as the coefficients
need. Another prime, the witness, is also computed in full: it must give the same monomials, and every
lifted coefficient must agree with it.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from algebra.groebner.replay import Images, Stage
from algebra.groebner.routes import Goal, basis_modulo_prime
from algebra.groebner.system import System
from algebra.modular import primes as prime_source
from algebra.modular.lifting import Lifting, batches
from algebra.runtime import attempt, limits, progress, thread_count, thread_map

QUICK_SECONDS = 0.01  # a longer computation gets a thread for each of its two full primes
PATIENCE = 4  # this many more failed replays than good ones mean that the recorded prime was unlucky


class Trace(NamedTuple):
    """A recorded computation from `inputs`."""

    inputs: System
    steps: list[Stage]

    def prepare(self, seconds: float) -> None:
        """Work out what replays can leave out. Many results need no replay, so this waits until one does."""
        jobs = [job for stage in self.steps for job in stage.preparations()]
        with limits(threads=thread_count() if seconds > QUICK_SECONDS else 1):
            thread_map(lambda job: job(), jobs)

    def images(self, primes: list[int]) -> Images:
        """Return the result's coefficients modulo those of the primes that follow the record."""
        images = {prime: values for prime in primes if (values := self.inputs.modulo(prime)) is not None}
        for stage in self.steps:
            images = stage(images)
        return images


def usable_images(system: System, primes: Iterator[int]) -> Iterator[System]:
    """Yield the system modulo those of `primes` that divide none of its numerators and denominators."""
    for prime in primes:
        values = system.modulo(prime)
        if values is not None and np.count_nonzero(values) == system.nonzero_count:
            yield System(system.pool, values, prime, system.monic)


def agreeing_bases(
    inputs: System, goal: Goal, primes: Iterator[int], record: list[Stage] | None = None, proof: bool = False
) -> tuple[System, System]:
    """Return bases modulo two primes with the same monomials. The first is recorded, and proved if asked."""
    images = usable_images(inputs, primes)

    def first(system: System) -> System:
        if record:
            record.clear()
        return basis_modulo_prime(system, goal, record, proof)

    while True:
        one, other = next(images), next(images)
        jobs: list[Callable[[], System]] = [
            partial(first, one),
            partial(basis_modulo_prime, other, goal, None, False),
        ]
        quick = attempt(jobs[0], QUICK_SECONDS) if thread_count() > 1 else None
        basis, witness = thread_map(lambda job: job(), jobs) if quick is None else (quick, jobs[1]())
        if basis.pool.has_same_shape(witness.pool):
            return basis, witness


def basis_over_rationals(inputs: System, goal: Goal, proof: bool = False) -> System:
    """Return the reduced basis over Q. With `proof`, its leads are certainly those modulo some prime."""
    primes = prime_source.random_primes()
    while True:
        trace, start = Trace(inputs, []), time.perf_counter()
        basis, witness = agreeing_bases(inputs, goal, primes, trace.steps, proof)
        seconds = time.perf_counter() - start
        lifted = Lifting(witness.characteristic, witness.residues, seconds)
        lifted.add(basis.characteristic, basis.residues)
        with progress("lifting the basis to Q") as report:
            replays, failures = batches(trace.images, primes, report, seconds / 8), 0
            while failures < len(lifted.primes) + PATIENCE:
                if lifted.suffice():
                    return System(basis.pool, lifted.vector, 0, monic=True)
                trace.prepare(seconds)
                tried, images = next(replays)
                failures += tried - len(images)
                for prime, values in images.items():
                    lifted.add(prime, values)


def modular_bases(inputs: System, goal: Goal) -> Iterator[System]:
    """Yield the reduced basis modulo ever new primes, all with the same monomials."""
    primes = prime_source.random_primes()
    while True:
        trace = Trace(inputs, [])
        basis, witness = agreeing_bases(inputs, goal, primes, trace.steps)
        yield from (basis, witness)
        trace.prepare(0)
        failures = 0
        while failures < PATIENCE:
            images = trace.images([next(primes)])
            failures = 0 if images else failures + 1
            yield from (System(basis.pool, values, prime, monic=True) for prime, values in images.items())
