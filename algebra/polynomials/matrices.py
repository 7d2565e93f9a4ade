"""Determinants, minors and Jacobians of matrices of polynomials, given as nested lists."""

import math
import numbers
from collections.abc import Iterable
from itertools import combinations

from algebra.errors import InputError, LimitExceeded
from algebra.polynomials.expansion import Flint, add_all, multiply
from algebra.polynomials.polynomial import Polynomial
from algebra.polynomials.ring import PolynomialRing
from algebra.runtime import checkpoint, progress

MAX_MINORS = 10**7
EXPANSION_SIZE = 10  # up to this size, expanding by minors beats elimination even in one variable

Rows = list[list[Flint]]


def determinant(matrix: Iterable[Iterable[object]]) -> Polynomial:
    """Return the determinant of a square matrix of polynomials and numbers.

    Examples
    --------
    >>> x, y = PolynomialRing("x y").gens
    >>> determinant([[x, y], [1, x]])
    x^2 - y
    """
    ring, rows = _checked(matrix)
    if len(rows) != len(rows[0]):
        raise InputError(f"a determinant needs a square matrix, not {len(rows)} by {len(rows[0])}")
    return ring.from_flint(_minors(ring, rows, len(rows))[0])


def minors(matrix: Iterable[Iterable[object]], size: int) -> list[Polynomial]:
    """Return all minors of one size, zeros included, by rows and then columns in lexicographic order.

    Examples
    --------
    >>> x, y, z = PolynomialRing("x y z").gens
    >>> minors([[1, x, y], [x, y, z]], 2)
    [-x^2 + y, -x*y + z, -y^2 + x*z]
    """
    ring, rows = _checked(matrix)
    if not isinstance(size, numbers.Integral) or size < 0:
        raise InputError(f"the size of a minor is a non-negative whole number, not {size!r}")
    count = math.comb(len(rows), size) * math.comb(len(rows[0]), size)
    if count > MAX_MINORS:
        raise LimitExceeded(f"the matrix has over {MAX_MINORS:,} minors of size {size}, which is the limit")
    return [Polynomial(ring, minor) for minor in _minors(ring, rows, int(size))] if count else []


def jacobian(
    polynomials: Iterable[Polynomial], variables: Iterable[object] | None = None
) -> list[list[Polynomial]]:
    """Return the matrix of derivatives: a row per polynomial, and a column per variable (all by default).

    Examples
    --------
    >>> x, y = PolynomialRing("x y").gens
    >>> jacobian([x * y, x + y**2])
    [[y, x], [1, 2*y]]
    """
    given = list(polynomials)
    if not given:
        return []
    ring, (row,) = _checked([given])
    if isinstance(variables, str):
        variables = variables.replace(",", " ").split()
    columns = [ring.index(variable) for variable in (ring.names if variables is None else variables)]
    matrix = []
    for entry in row:
        checkpoint()
        matrix.append([Polynomial(ring, entry.derivative(column)) for column in columns])
    return matrix


def _checked(matrix: Iterable[Iterable[object]]) -> tuple[PolynomialRing, Rows]:
    try:
        rows = [list(row) for row in matrix]
    except TypeError:
        raise InputError("a matrix is a list of rows, each a list of polynomials") from None
    if len({len(row) for row in rows}) != 1:
        raise InputError("a matrix needs at least one row, and rows of one length")
    rings = {entry.ring for row in rows for entry in row if isinstance(entry, Polynomial)}
    if len(rings) > 1:
        raise InputError(f"cannot mix polynomials of different rings, {rings.pop()} and {rings.pop()}")
    ring = rings.pop() if rings else PolynomialRing([])
    return ring, [[ring(entry).to_flint() for entry in row] for row in rows]


def _minors(ring: PolynomialRing, rows: Rows, size: int) -> list[Flint]:
    row_sets = combinations(range(len(rows)), size)
    column_sets = list(combinations(range(len(rows[0])), size))
    if size > EXPANSION_SIZE and _suits_elimination(rows, size):
        return [
            _eliminate([[rows[i][j] for j in columns] for i in chosen])
            for chosen in row_sets
            for columns in column_sets
        ]
    # levels[k] has the non-zero minors of the first k chosen rows, by column mask; row sets share prefixes.
    masks = [sum(1 << column for column in columns) for columns in column_sets]
    levels = [{0: ring.one.to_flint()}]
    previous: tuple[int, ...] = ()
    found: list[Flint] = []
    with progress("minors") as report:
        for chosen in row_sets:
            shared = next((k for k, row in enumerate(previous) if row != chosen[k]), 0)
            del levels[shared + 1 :]
            for index in chosen[shared:]:
                report(f"{len(found):,} found, expanding row {index + 1}")
                levels.append(_extend(levels[-1], rows[index], ring))
            found += [levels[-1].get(mask, ring.zero.to_flint()) for mask in masks]
            previous = chosen
    return found


def _extend(smaller: dict[int, Flint], row: list[Flint], ring: PolynomialRing) -> dict[int, Flint]:
    """Return the minors with one more row, by Laplace expansion along it."""
    entries = [(1 << column, (entry, -entry)) for column, entry in enumerate(row) if entry]
    larger = {}
    for mask in {mask | bit for mask in smaller for bit, _ in entries if not mask & bit}:
        products = (
            multiply(signed[(mask // (2 * bit)).bit_count() % 2], smaller[mask ^ bit])
            for bit, signed in entries
            if mask & bit and mask ^ bit in smaller
        )
        if minor := add_all(products, ring.context):
            larger[mask] = minor
    return larger


def _suits_elimination(rows: Rows, size: int) -> bool:
    """Return whether the minors stay so short that n^3 products and divisions beat 2^n products."""
    entries = [entry for row in rows for entry in row if entry]
    variables = len({k for entry in entries for k, degree in enumerate(entry.degrees()) if degree})
    degree = size * max((int(entry.total_degree()) for entry in entries), default=0)
    return bool(size > 24 or size * math.comb(variables + degree, variables) < 2 ** (size + 1))


def _eliminate(rows: Rows) -> Flint:
    """Return the determinant by Bareiss's fraction-free elimination, overwriting `rows`."""
    sign, previous = 1, 1
    while len(rows) > 1:
        index = min(range(len(rows)), key=lambda k: len(rows[k][0]) or math.inf)
        pivot, *pivot_row = rows.pop(index)
        if not pivot:
            return pivot
        sign *= (-1) ** index
        for row in rows:
            checkpoint()
            first = row.pop(0)
            row[:] = [
                (multiply(pivot, a) - multiply(first, b)) / previous
                for a, b in zip(row, pivot_row, strict=True)
            ]
        previous = pivot
    return sign * rows[0][0]
