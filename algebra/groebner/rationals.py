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

from algebra.groebner.routes import Goal, basis_modulo_prime
from algebra.groebner.run import Step
from algebra.groebner.system import System
from algebra.modular import primes as prime_source
from algebra.modular.arrays import Int32s
from algebra.modular.lifting import Images, batches
from algebra.runtime import attempt, progress, thread_count, thread_map

QUICK_SECONDS = 0.01  # a longer computation gets a thread for each of its two full primes
PATIENCE = 4  # this many more failed replays than good ones mean that the recorded prime was unlucky


class Trace(NamedTuple):
    """A recorded computation from `inputs`."""

    inputs: System
    steps: list[Step]

    def __call__(self, prime: int) -> Int32s | None:
        """Return the result's coefficients modulo `prime`, or None if the prime does not follow the record."""
        values = self.inputs.modulo(prime)
        for step in self.steps:
            if values is None:
                break
            values = step(values, prime)
        return values


def usable_images(system: System, primes: Iterator[int]) -> Iterator[System]:
    """Yield the system modulo those of `primes` that divide none of its numerators and denominators."""
    for prime in primes:
        values = system.modulo(prime)
        if values is not None and np.count_nonzero(values) == system.nonzero_count:
            yield System(system.pool, values, prime, system.monic)


def agreeing_bases(
    inputs: System, goal: Goal, primes: Iterator[int], record: list[Step] | None = None, proof: bool = False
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
        images = Images(witness.characteristic, witness.residues)
        images.add(basis.characteristic, basis.residues)
        with progress("lifting the basis to Q") as report:
            replays = batches(trace, primes, report, (time.perf_counter() - start) / 8)
            failures = 0
            while failures < len(images.primes) + PATIENCE:
                if images.suffice():
                    return System(basis.pool, images.vector, 0, monic=True)
                for prime, values in next(replays):
                    if values is None:
                        failures += 1
                    else:
                        images.add(prime, values)


def modular_bases(inputs: System, goal: Goal) -> Iterator[System]:
    """Yield the reduced basis modulo ever new primes, all with the same monomials."""
    primes = prime_source.random_primes()
    while True:
        trace = Trace(inputs, [])
        basis, witness = agreeing_bases(inputs, goal, primes, trace.steps)
        yield from (basis, witness)
        failures = 0
        while failures < PATIENCE:
            values = trace(prime := next(primes))
            failures = failures + 1 if values is None else 0
            if values is not None:
                yield System(basis.pool, values, prime, monic=True)
