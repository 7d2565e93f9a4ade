"""Changing the order of a zero-dimensional basis modulo a prime, by linear algebra in the quotient.

Faugère, Gianni, Lazard and Mora, "Efficient computation of zero-dimensional Gröbner bases by change of
ordering" (1993).
"""

import heapq
from collections.abc import Iterator

import numpy as np

from algebra.groebner.fglm_kernels import times_matrix, trim_rows
from algebra.groebner.packing import packing_for
from algebra.groebner.pool import Pool
from algebra.groebner.quotient import Multiplication, is_finite, standard_monomials
from algebra.groebner.replay import Images, Stage
from algebra.groebner.system import System, pack_somehow
from algebra.modular.arrays import Int32s, Int64s, offsets_of, ranges
from algebra.modular.echelon import MAX_WIDTH, Echelon
from algebra.modular.matrices import centred, rref
from algebra.runtime import checkpoint, progress, require_memory

MAX_DEGREE = 12_000  # dense matrices of this size take 5 GB and minutes; F4 may find the ideal sparse
Monomial = tuple[int, ...]


class _Quotient:
    """The layouts of multiplication by each variable, made when first needed."""

    def __init__(self, basis: Pool, standard: Int64s) -> None:
        self.basis, self.standard = basis, standard
        self._layouts: dict[tuple[int, bool], Multiplication] = {}

    def layout(self, variable: int, whole: bool) -> Multiplication:
        """Return the products of a variable with all standard monomials, or with 1 alone."""
        if (variable, whole) not in self._layouts:
            packing = self.basis.packing
            factor = Pool.of(packing, packing.units[[variable]], np.ones(1, np.int64), monic=False)
            monomials = self.standard if whole else self.standard[:1]
            self._layouts[variable, whole] = Multiplication(self.basis, self.standard, factor, monomials)
        return self._layouts[variable, whole]


class _Vectors:
    """The normal forms of monomials modulo one prime."""

    def __init__(self, quotient: _Quotient, values: Int32s, prime: int) -> None:
        self.quotient, self.values, self.prime = quotient, values, prime
        size, variables = quotient.standard.shape
        self.known = {(0,) * variables: np.eye(1, size, dtype=np.int64)[0]}
        self._matrices: dict[tuple[int, bool], tuple[Int64s, Int32s, Int64s]] = {}

    def __getitem__(self, monomial: Monomial) -> Int64s:
        """Return the vector of a monomial whose quotient by its last variable is known."""
        if monomial not in self.known:
            checkpoint()
            variable = max(k for k, power in enumerate(monomial) if power)
            parent = _shifted(monomial, variable, -1)
            key = variable, any(parent)
            if key not in self._matrices:
                layout = self.quotient.layout(*key)
                values = layout.division(self.values, np.ones(1, np.int32), self.prime)
                spans = layout.division.results.spans.copy()
                trim_rows(spans, values)
                self._matrices[key] = spans, values, layout.coordinates
            vector = np.zeros(len(self.quotient.standard), np.int64)
            times_matrix(self.known[parent], *self._matrices[key], self.prime, vector)
            self.known[monomial] = vector
        return self.known[monomial]


def _shifted(monomial: Monomial, variable: int, by: int) -> Monomial:
    return (*monomial[:variable], monomial[variable] + by, *monomial[variable + 1 :])


class Conversion(Stage):
    """Express each new leading monomial in the new standard monomials below it."""

    def __init__(
        self, quotient: _Quotient, standard: list[Monomial], leads: list[Monomial], places: Int64s
    ) -> None:
        self.quotient, self.standard, self.leads, self.places = quotient, standard, leads, places

    def __call__(self, images: Images) -> Images:
        solved = {
            prime: self.solve(_Vectors(self.quotient, values, prime)) for prime, values in images.items()
        }
        return {prime: tails for prime, tails in solved.items() if tails is not None}

    def solve(self, vectors: _Vectors) -> Int32s | None:
        """Return the tails, or None if the standard monomials are not the same modulo this prime."""
        count = len(self.standard)
        rows, pivots = rref(np.array([vectors[m] for m in (*self.standard, *self.leads)]).T, vectors.prime)
        tails = rows[::-1, count:].T.ravel()
        kept = tails[self.places] if np.array_equal(pivots, np.arange(count)) else None
        if kept is None or np.count_nonzero(kept) != np.count_nonzero(tails):
            return None
        return centred(-kept, vectors.prime).astype(np.int32)


def convert(basis: System, order: Int64s, kept: Int64s | None, record: list[Stage] | None) -> System | None:
    """Return the reduced basis under `order`, in the `kept` variables, or None if FGLM is not the way."""
    old_leads = basis.leading_exponents
    if not is_finite(old_leads):
        return None
    old = standard_monomials(old_leads, basis.pool.packing.order, max_count=MAX_DEGREE)
    if old is None or not len(old):
        return None
    require_memory(40 * len(old) ** 2, "the change of order")
    vectors = _Vectors(_Quotient(basis.pool, old), basis.residues, basis.characteristic)
    standard, leads, below = _staircase(
        vectors, order, range(order.shape[1]) if kept is None else kept.tolist()
    )
    count, lengths = len(standard), np.array(below, np.int64)
    packing, monomials = pack_somehow(packing_for(order), np.array([*standard[::-1], *leads], np.int64))
    # The tails are suffixes of the decreasing standard monomials; they are stored apart, as they differ much.
    bounds = offsets_of(lengths)
    spans = np.stack([bounds[:-1], bounds[:-1], bounds[1:], 0 * lengths], axis=1)
    pool = Pool(
        packing, monomials[count:], spans, monomials[ranges(count - lengths, lengths)], int(bounds[-1])
    )
    places = ranges(count * np.arange(1, len(leads) + 1) - lengths, lengths)
    step = Conversion(vectors.quotient, standard, leads, places)
    if record is not None:
        record.append(step)
    values = step.solve(vectors)
    assert values is not None
    return System(pool, values, basis.characteristic, monic=True)


def _staircase(
    vectors: _Vectors, order: Int64s, variables: range | list[int]
) -> tuple[list[Monomial], list[Monomial], list[int]]:
    """Return the new standard and leading monomials, increasing, and how many of the first precede each lead.

    Monomials are tested in batches, on the guess that all in a batch are standard.
    """
    size = len(vectors.quotient.standard)
    echelon = Echelon(np.array([0, size]), vectors.prime)
    keys = order.T.tolist()
    standard: list[Monomial] = []
    leads: list[Monomial] = []
    below: list[int] = []
    accepted: set[Monomial] = set()
    queue = [((0,) * len(order), (0,) * order.shape[1])]

    def is_candidate(monomial: Monomial, guessed: set[Monomial]) -> bool:
        parents = (_shifted(monomial, k, -1) for k, power in enumerate(monomial) if power)
        return all(parent in accepted or parent in guessed for parent in parents)

    def guesses(count: int) -> Iterator[Monomial]:
        guessed: set[Monomial] = set()
        while queue and len(guessed) < count:
            key, monomial = heapq.heappop(queue)
            if is_candidate(monomial, guessed):
                guessed.add(monomial)
                yield monomial
                for k in variables:
                    if not any(monomial[:k]):  # each monomial is queued once, from its first variable
                        heapq.heappush(
                            queue, (tuple(map(sum, zip(key, keys[k], strict=True))), _shifted(monomial, k, 1))
                        )

    width = 2
    with progress("changing the order") as report:
        while batch := list(guesses(width)):
            report(f"{len(standard)} of at most {size} standard monomials")
            is_full = len(standard) == size
            independent = (
                [] if is_full else echelon.absorb_rows(np.array([vectors[m] for m in batch])).tolist()
            )
            for lane, monomial in enumerate(batch):
                if lane in independent:
                    standard.append(monomial)
                    accepted.add(monomial)
                elif is_candidate(monomial, accepted):
                    leads.append(monomial)
                    below.append(len(standard))
            width = min(2 * width, MAX_WIDTH) if len(independent) == len(batch) else 1
    return standard, leads, below
