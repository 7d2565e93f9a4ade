"""Proofs over Q that the rows of a matrix reduce to zero.

A remainder, times a known denominator, is a vector of integers below a bound that follows from the matrix.
If it vanishes modulo primes whose product exceeds the bound, it is zero. Nothing here depends on chance.
"""

import math
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpz

from algebra.groebner.division import Division
from algebra.groebner.layout_kernels import SOURCE
from algebra.groebner.matrix import Matrix
from algebra.groebner.pairs import Pairs
from algebra.groebner.reduction import remainders
from algebra.groebner.reduction_kernels import find_levels
from algebra.groebner.system import System, with_wide_enough_fields
from algebra.modular.arrays import Int64s
from algebra.modular.primes import SMALLEST, random_primes
from algebra.runtime import checkpoint, parallel_map, progress, thread_count


def reduces_to_zero(dividends: System, basis: System) -> bool:
    """Return whether the input polynomials have no remainder modulo the monic polynomials `basis`."""
    if not len(dividends):
        return True
    matrix = Division(basis.pool, dividends.pool).matrix
    return _all_vanish([(matrix, _bound(matrix, _heights(basis), _heights(dividends)))], (basis, dividends))


def is_groebner_basis(basis: System, weights: Int64s, max_degree: int | None = None) -> bool:
    """Return whether monic polynomials with minimal leads pass Buchberger's criterion up to `max_degree`."""
    heights = _heights(basis)

    def matrices_of(widened: System) -> list[tuple[Matrix, int]]:
        pairs, matrices = Pairs(widened.pool, weights), []
        pairs.update(np.arange(len(basis)))
        while pairs and (max_degree is None or pairs.lowest_degree() <= max_degree):
            rows, heads = pairs.pop(pairs.lowest_degree())
            matrix = Matrix(widened.pool, pairs.reducers(), rows, heads)
            tasks = [heights[member] for member in set(rows[matrix.tasks[:, SOURCE], 0].tolist())]
            matrices.append((matrix, _bound(matrix, heights, tasks)))
        return matrices

    return _all_vanish(with_wide_enough_fields(matrices_of, basis), (basis,))


def _heights(system: System) -> list[tuple[Any, int]]:
    """Return each polynomial's denominator, and bits enough for the sum of its coefficients' sizes."""
    heights = []
    for _, first, stop, offset in system.pool.spans[: len(system)].tolist():
        checkpoint()
        denominator, bits = system.rationals.height(offset + first, offset + stop)
        heights.append((denominator, max(bits, 0) + (stop - first + 1).bit_length()))
    return heights


def _bound(matrix: Matrix, basis: list[tuple[Any, int]], tasks: list[tuple[Any, int]]) -> int:
    """Return bits enough for the integer multiple of every remainder.

    Reducers of one level do not touch each other's leading columns. Applying them all multiplies the
    denominator by at most the lcm of theirs, and the sum of sizes by at most the largest of theirs.
    """
    levels = np.zeros(matrix.width, np.int64)
    find_levels(matrix.reducers, matrix.columns, levels)
    used = np.unique(levels[matrix.reducers[:, 0]] * len(basis) + matrix.reducers[:, SOURCE])
    denominators: dict[int, Any] = {}
    sizes: dict[int, int] = {}
    for code in used.tolist():
        level, (denominator, bits) = code // len(basis), basis[code % len(basis)]
        denominators[level] = denominators.get(level, fmpz(1)).lcm(denominator)
        sizes[level] = max(sizes.get(level, 0), bits)
    start = max((denominator.bit_length() + bits for denominator, bits in tasks), default=0)
    return int(start + sum(sizes.values()) + sum(d.bit_length() for d in denominators.values()))


def _vanish_modulo(
    matrices: list[tuple[Matrix, int]], systems: tuple[System, ...], job: tuple[int, int]
) -> bool | None:
    """Test at one prime the matrices whose bound is not yet reached; None if it divides a denominator."""
    prime, reached = job
    images = [image for system in systems if (image := system.modulo(prime)) is not None]
    if len(images) < len(systems):
        return None
    values = np.concatenate(images)
    return not any(
        remainders(matrix, values, prime).values.any() for matrix, bits in matrices if bits > reached
    )


def _all_vanish(matrices: list[tuple[Matrix, int]], systems: tuple[System, ...]) -> bool:
    bits_per_prime = int(math.log2(SMALLEST))
    missing = list(range(0, max((bits for _, bits in matrices), default=0), bits_per_prime))
    total, primes = len(missing), random_primes()
    with progress("proving") as report:
        while missing:
            report(f"{total - len(missing)} of {total} primes")
            size = 1 if len(missing) == total else 8 * thread_count()
            batch, missing = missing[:size], missing[size:]
            jobs = zip(islice(primes, len(batch)), batch, strict=True)
            verdicts = parallel_map(partial(_vanish_modulo, matrices, systems), jobs)
            if False in verdicts:
                return False
            missing += [reached for reached, verdict in zip(batch, verdicts, strict=True) if verdict is None]
    return True
