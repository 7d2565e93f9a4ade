"""Monomial orders, each described by an integer matrix."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from algebra.errors import InputError

Int64s: TypeAlias = NDArray[np.int64]

NAMED_ORDERS = ("grevlex", "deglex", "lex")
MAX_WEIGHT = 2**31 - 1  # with degrees below 2^31, a weighted degree fits 64 bits


@dataclass(frozen=True, init=False, repr=False)
class Weighted:
    """Compare by weighted degree, and break ties by grevlex.

    Examples
    --------
    >>> Weighted([1, 2, 3])
    Weighted([1, 2, 3])
    """

    weights: tuple[int, ...]

    def __init__(self, weights: Iterable[int]) -> None:
        if not isinstance(weights, Iterable):
            raise InputError(f"weights are a list with one number per variable, not {weights!r}")
        values = tuple(weights)
        for weight in values:
            if not isinstance(weight, numbers.Integral) or not 1 <= int(weight) <= MAX_WEIGHT:
                raise InputError(f"a weight is a whole number from 1 to 2^31 - 1, not {weight!r}")
        object.__setattr__(self, "weights", tuple(map(int, values)))

    def __repr__(self) -> str:
        return f"Weighted({list(self.weights)})"


@dataclass(frozen=True, init=False, repr=False)
class Block:
    """Compare by the first block of variables, then by the second, and so on.

    Each block is a pair of an order and a number of variables. Nested blocks are flattened.

    Examples
    --------
    >>> Block(("grevlex", 2), ("lex", 3))
    Block(('grevlex', 2), ('lex', 3))
    """

    blocks: tuple[tuple["str | Weighted", int], ...]

    def __init__(self, *blocks: tuple["Order", int]) -> None:
        flat: list[tuple[str | Weighted, int]] = []
        for block in blocks:
            if not (isinstance(block, tuple | list) and len(block) == 2):
                raise InputError(f"a block is a pair such as ('grevlex', 3), not {block!r}")
            order, size = block
            if not isinstance(size, numbers.Integral) or size < 0:
                raise InputError(f"the size of a block is a number of variables, not {size!r}")
            check_order(order, size)
            if isinstance(order, Block):
                flat.extend(order.blocks)
            elif size:
                flat.append((order, int(size)))
        object.__setattr__(self, "blocks", tuple(flat))

    def __repr__(self) -> str:
        return f"Block({', '.join(map(repr, self.blocks))})"


Order: TypeAlias = str | Weighted | Block


def check_order(order: object, size: int) -> None:
    """Raise unless `order` is a monomial order on `size` variables."""
    if isinstance(order, Weighted):
        covered = len(order.weights)
    elif isinstance(order, Block):
        covered = sum(count for _, count in order.blocks)
    elif isinstance(order, str) and order in NAMED_ORDERS:
        return
    else:
        raise InputError(
            f"unknown monomial order {order!r}; use 'grevlex', 'deglex', 'lex', Weighted(...) or Block(...)"
        )
    if covered != size:
        raise InputError(f"the order {order!r} is for {covered} variables, but there are {size}")


def blocks_of(order: Order, size: int) -> tuple[tuple[str | Weighted, int], ...]:
    """Return any order as a sequence of blocks."""
    return order.blocks if isinstance(order, Block) else ((order, size),) if size else ()


def order_keys(order: Order, exponents: Int64s) -> Int64s:
    """Return one column per row of `exponents`, such that monomials compare as their columns do.

    This is the order's matrix times the exponent vectors, without the cost of a matrix product.
    """
    keys = [np.zeros((0, len(exponents)), np.int64)]
    start = 0
    for part, size in blocks_of(order, exponents.shape[1]):
        block = exponents[:, start : start + size].T
        start += size
        if isinstance(part, Weighted):
            keys.append(np.array([part.weights], np.int64) @ block)
        if part == "lex":
            keys.append(block)
        else:
            keys.append(block.sum(axis=0, keepdims=True))
            keys.append(block[:-1] if part == "deglex" else -block[:0:-1])
    return np.concatenate(keys)


def decreasing(order: Order, exponents: Int64s) -> NDArray[np.intp]:
    """Return the permutation that puts the rows of `exponents` in decreasing order."""
    if len(exponents) < 2 or not exponents.shape[1]:
        return np.arange(len(exponents))
    keys = order_keys(order, exponents)
    np.subtract(keys.max(axis=1, keepdims=True), keys, out=keys)
    # Big-endian unsigned rows compare as byte strings: one sort, however many variables there are.
    rows = np.ascontiguousarray(keys.T, np.min_scalar_type(keys.max()).newbyteorder(">"))
    return np.argsort(rows.view(f"S{rows.shape[1] * rows.itemsize}").ravel(), kind="stable")
