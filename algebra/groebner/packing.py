"""Monomials packed into 64-bit words.

A monomial is a string of fields, most significant first: its exponents, and its degree under each weight
vector of the order. The top bit of a field is a guard that stays clear. Then a product is a sum of words,
divisibility is a subtraction that borrows no guard, and the order is that of the words once the reversed
fields are complemented.
"""

from functools import lru_cache

import numpy as np

from algebra.errors import LimitExceeded
from algebra.modular.arrays import Int64s, Words

GUARD, FLIP, VARIABLES, ONES = range(4)  # the rows of `Packing.masks`
WIDEST = 32

OrderKey = tuple[tuple[int, int], bytes]


class FieldOverflow(Exception):
    """An exponent or a degree outgrew its field. The caller starts again with wider ones."""


class Packing:
    """The layout of monomials under one order, with fields of `bits` bits."""

    def __init__(self, order: Int64s, bits: int) -> None:
        self.order = order
        self.bits = bits
        self.variables = order.shape[1]
        fields, reversed_fields = _fields(order)
        per_word = 64 // bits
        self.words = max(1, -(-len(fields) // per_word))
        self._dtype = np.dtype(f"<u{bits // 8}")
        place = np.arange(len(fields))
        self._slots = place - place % per_word + per_word - 1 - place % per_word
        is_variable = fields.sum(axis=1) == 1
        field_of = np.zeros(self.variables, np.int64)
        field_of[np.nonzero(fields[is_variable])[1]] = place[is_variable]
        self._variable_slots = self._slots[field_of]
        self._degree_slots = np.delete(self._slots, field_of)
        self._weights = np.delete(fields, field_of, axis=0).T
        self.heaviest = fields.max(axis=0, initial=1)
        masks = np.zeros((4, self.words * per_word), self._dtype)
        masks[GUARD] = 1 << bits - 1
        masks[FLIP, self._slots[reversed_fields]] = (1 << bits) - 1
        masks[VARIABLES, self._variable_slots] = (1 << bits - 1) - 1
        masks[ONES] = 1
        self.masks: Words = masks.view(np.uint64)
        # The variable in each slot, or -1; slot s is bits (s % per_word) * bits and up of word s // per_word.
        self.variable_at = np.full(self.words * per_word, -1, np.int64)
        self.variable_at[self._variable_slots] = np.arange(self.variables)
        self.units = self.pack(np.eye(self.variables, dtype=np.int64))

    def pack(self, exponents: Int64s) -> Words:
        """Return rows of exponents as rows of words."""
        degrees = exponents @ self._weights
        if max(exponents.max(initial=0), degrees.max(initial=0)) >> self.bits - 1:
            raise FieldOverflow
        fields = np.zeros((len(exponents), len(self.variable_at)), self._dtype)
        fields[:, self._variable_slots] = exponents
        fields[:, self._degree_slots] = degrees
        return fields.view(np.uint64)

    def unpack(self, monomials: Words) -> Int64s:
        """Return rows of words as rows of exponents."""
        return np.asarray(monomials.view(self._dtype).take(self._variable_slots, axis=1), np.int64)

    def descending(self, monomials: Words, *within: Int64s) -> Int64s:
        """Return the stable permutation to decreasing order, `within` increasing groups if given."""
        return np.lexsort((*(~(monomials ^ self.masks[FLIP])).T[::-1], *within))

    def has_order(self, order: Int64s) -> bool:
        """Return whether this is a packing for `order`."""
        return order.shape == self.order.shape and order.tobytes() == self.order.tobytes()

    def wider(self) -> "Packing":
        """Return the same layout with fields twice as wide."""
        return packing_for(self.order, 2 * self.bits)

    def __reduce__(self) -> tuple[object, ...]:
        return packing_for, (self.order, self.bits)


def packing_for(order: Int64s, bits: int = 8) -> Packing:
    """Return the layout for an order matrix, with fields of at least `bits` bits."""
    return _cached_packing((order.shape, order.astype(np.int64).tobytes()), bits)


@lru_cache(maxsize=64)
def _cached_packing(key: OrderKey, bits: int) -> Packing:
    if bits > WIDEST:
        raise LimitExceeded(f"a degree in the computation passed the limit of 2^{WIDEST - 1} - 1")
    try:
        return Packing(np.frombuffer(key[1], np.int64).reshape(key[0]), bits)
    except FieldOverflow:  # the weights alone are too large
        return _cached_packing(key, 2 * bits)


def _fields(order: Int64s) -> tuple[Int64s, Int64s]:
    """Return the weight vector of each field, and which fields are reversed. Each row has one sign."""
    weights = np.abs(order)
    alone = weights[weights.sum(axis=1) == 1].any(axis=0)
    missing = np.eye(order.shape[1], dtype=np.int64)[~alone]
    return np.vstack([weights, missing]), np.flatnonzero((order < 0).any(axis=1))
