"""The dimension of a latent class model in which some parameters are held fixed."""

from fractions import Fraction

import numpy as np

from algebra.modular import matmul, random_primes, rank, residue
from algebra.runtime import checkpoint, require_memory
from models.latent.derivatives import Chart
from models.latent.problem import Floats, Problem


def restricted_dimension(problem: Problem, pinned: Floats) -> int:
    """Return the rank of the Jacobian in the free parameters, at a random point modulo a random prime.

    Its rows are random products of linear forms on the variables in place of the cells, which are too many.
    """
    chart = Chart(problem, pinned, pinned < 0)
    forms = len(chart.coordinates)
    if forms == 0:
        return 0
    require_memory(40 * forms * len(pinned), "the Jacobian")
    rng, prime = np.random.default_rng(), next(random_primes())
    point = rng.integers(prime, size=len(pinned))
    for k in np.flatnonzero(pinned >= 0):
        point[k] = residue(Fraction(pinned[k]).limit_denominator(10**9), prime)
    last = np.flatnonzero((chart.partner == np.arange(len(pinned))) & (pinned < 0))
    point[last] = (point + 1 - problem.sums(point))[last] % prime
    blocks = np.split(problem.entries, problem.offsets[1:-1])
    linear = [rng.integers(prime, size=(forms, len(block))) for block in blocks]
    factors = [matmul(form, point[block], prime) for form, block in zip(linear, blocks, strict=True)]
    jacobian = np.zeros((forms, len(pinned)), dtype=np.int64)
    for j, (form, block) in enumerate(zip(linear, blocks, strict=True)):
        checkpoint()
        others = np.ones_like(factors[j])
        for factor in factors[:j] + factors[j + 1 :]:
            others = others * factor % prime
        jacobian[:, block] = form[:, :, None] * others[:, None, :] % prime
    own = chart.coordinates
    return rank((jacobian[:, own] - jacobian[:, chart.partner[own]]) % prime, prime)
