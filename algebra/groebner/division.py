"""Remainders modulo a Gröbner basis."""

import numpy as np

from algebra.groebner.layout_kernels import FREE, SOURCE
from algebra.groebner.matrix import Matrix
from algebra.groebner.packing import GUARD, FieldOverflow
from algebra.groebner.pool import Pool
from algebra.groebner.reduction import remainders
from algebra.groebner.system import System, pack_somehow
from algebra.modular.arrays import Int32s, Int64s, offsets_of
from algebra.modular.lifting import lift_vector


class Division:
    """The division of input polynomials by a basis, laid out once for every prime.

    With `multipliers`, the rows of exponents of some monomials, the dividends are their products with the
    one input polynomial. `results` is the pool of the remainders, with many zeros among their terms.
    """

    def __init__(self, basis: Pool, dividends: Pool, multipliers: Int64s | None = None) -> None:
        packing = max(basis.packing, dividends.packing, key=lambda packing: packing.bits)
        if multipliers is not None:
            packing, _ = pack_somehow(packing, multipliers)
        while True:
            try:
                pool = basis.copy(packing)
                members = pool.extend(dividends.copy(packing))
                if multipliers is not None:
                    members = members.repeat(len(multipliers))
                heads = pool.leads[members]
                if multipliers is not None:
                    heads += packing.pack(multipliers)
                if (heads & packing.masks[GUARD]).any():
                    raise FieldOverflow
                self.matrix = matrix = Matrix.of_stored_terms(pool, np.arange(basis.count), members, heads)
                break
            except FieldOverflow:
                packing = packing.wider()
        starts, stops = matrix.bounds[FREE, matrix.task_parts], matrix.bounds[FREE, matrix.task_parts + 1]
        places = offsets_of(stops - starts)
        spans = np.empty((len(members), 4), np.int64)
        spans[matrix.tasks[:, SOURCE]] = np.stack([starts, starts, stops, places[:-1] - starts], axis=1)
        self.results = Pool(packing, heads, spans, matrix.monomials, int(places[-1]))

    def __call__(self, basis: Int32s, dividends: Int32s, prime: int) -> Int32s:
        """Return the coefficients of `results` from those of the basis and the dividends."""
        return remainders(self.matrix, np.concatenate([basis, dividends]), prime).values


class _Image:
    """The remainders of a division over Q, modulo any prime."""

    def __init__(self, division: Division, basis: System, dividends: System) -> None:
        self._arguments = division, basis, dividends

    def __call__(self, prime: int) -> tuple[None, Int32s] | None:
        division, basis, dividends = self._arguments
        divisors, given = basis.modulo(prime), dividends.modulo(prime)
        return None if divisors is None or given is None else (None, division(divisors, given, prime))


def normal_forms(basis: System, dividends: System) -> System:
    """Return the remainders of input polynomials modulo a basis in the same order."""
    division, prime = Division(basis.pool, dividends.pool), basis.characteristic
    if prime:
        return System(
            division.results, division(basis.residues, dividends.residues, prime), prime, monic=False
        )
    return System(division.results, lift_vector(_Image(division, basis, dividends))[1], 0, monic=False)
