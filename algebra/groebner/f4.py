"""The F4 algorithm modulo a prime.

Faugère, "A new efficient algorithm for computing Gröbner bases (F4)" (1999).
"""

from collections.abc import Callable

import numpy as np

from algebra.groebner.pairs import Pairs
from algebra.groebner.run import Run
from algebra.modular.arrays import Int64s
from algebra.runtime import progress


def minimal_basis(run: Run, weights: Int64s, goes_on: Callable[[int], bool]) -> Int64s:
    """Extend the input polynomials of `run` to a minimal Gröbner basis, and return its numbers in the pool.

    Pairs are taken by their degree under `weights`, for as long as `goes_on` accepts that degree.
    """
    pool, pairs = run.pool, Pairs(run.pool, weights)
    pairs.queue(np.arange(pool.count))
    with progress("Gröbner basis") as report:
        while pairs and goes_on(degree := pairs.lowest_degree()):
            report(f"degree {degree}, {len(pairs.active)} polynomials, {len(pairs)} pairs left")
            new = run.add_span(pairs.reducers(), *pairs.pop(degree))
            if len(new):
                is_constant = ~pool.leads[new].any(axis=1)
                if is_constant.any():
                    return new[is_constant]
                pairs.update(new)
    return pairs.active
