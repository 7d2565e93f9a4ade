"""The sizes of the Galois orbits of a matrix's eigenvalues, modulo a prime below 2^24.

flint's `charpoly` and `factor` take seconds at the sizes that occur here, and cannot be interrupted.
"""

import math
from collections.abc import Callable

import numpy as np
from flint import fmpz_mod_poly_ctx, nmod_poly

from algebra.modular import matmul
from algebra.modular.arrays import Int64s
from algebra.runtime import checkpoint

KRYLOV_WORK = 2**27  # products between checkpoints


def orbit_sizes(matrix: Int64s, prime: int, largest: float = math.inf) -> list[int] | None:
    """Return the degrees of the characteristic polynomial's factors, if it is shown to be squarefree."""
    minimal = minimal_polynomial(matrix, prime)
    if minimal.degree() != len(matrix) or minimal.gcd(minimal.derivative()).degree() > 0:
        return None
    return factor_degrees(minimal, largest)


def minimal_polynomial(matrix: Int64s, prime: int) -> nmod_poly:
    """Return a divisor of the matrix's minimal polynomial, and almost surely all of it (Wiedemann)."""
    from algebra.maps.section_kernels import krylov_sequence

    size = len(matrix)
    is_dense = matrix.sum(axis=1) != 1  # most rows only copy one entry
    sources = np.where(is_dense, size + np.cumsum(is_dense) - 1, matrix.argmax(axis=1))
    dense = matrix[is_dense].astype(np.uint32)
    vector, weights = np.random.default_rng().integers(prime, size=(2, size), dtype=np.uint32)
    sequence, scratch = np.empty(2 * size, np.int64), np.empty(2 * size, np.uint32)
    for start in range(0, 2 * size, step := 1 + KRYLOV_WORK // (size + dense.size)):
        checkpoint()
        krylov_sequence(dense, sources, vector, weights, prime, scratch, sequence[start : start + step])
    return nmod_poly([int(c) for c in fmpz_mod_poly_ctx(prime).minpoly(sequence.tolist()).coeffs()], prime)


def factor_degrees(f: nmod_poly, largest: float = math.inf) -> list[int]:
    """Return the degrees of a squarefree polynomial's factors; those over `largest` may be added together.

    The method is Kaltofen and Shoup's baby and giant steps.
    """
    ring = _Quotient(f)
    x, stride = nmod_poly([0, 1], ring.prime), math.isqrt(int(min(largest, f.degree() // 2))) + 1
    frobenius = ring.composition(x.pow_mod(ring.prime, f), stride)
    babies = [x % f]  # x^(p^i)
    for _ in range(stride):
        babies.append(frobenius(babies[-1]))
    giant = babies.pop()
    leap = ring.composition(giant, stride)
    degrees, rest, reached = [], f, 0
    while reached < largest and rest.degree() >= 2 * (reached + 1):  # a smaller rest is irreducible
        product = x**0
        for baby in babies:
            product = ring.multiply(product, giant - baby)
        found = rest.gcd(product)  # the factors whose degrees are within this stride
        rest //= found
        for degree, baby in enumerate(reversed(babies), reached + 1):
            if found.degree() > 0:
                checkpoint()
                part = found.gcd(giant - baby)
                degrees += [degree] * (part.degree() // degree)
                found //= part
        giant, reached = leap(giant), reached + stride
    return degrees + [rest.degree()] * (rest.degree() > 0)


class _Quotient:
    """Arithmetic modulo one polynomial, with its reciprocal kept (Barrett)."""

    def __init__(self, modulus: nmod_poly) -> None:
        self.modulus, self.size, self.prime = modulus, modulus.degree(), int(modulus.modulus())
        self._reciprocal = nmod_poly([1], self.prime).left_shift(2 * self.size) // modulus

    def multiply(self, a: nmod_poly, b: nmod_poly) -> nmod_poly:
        checkpoint()
        product, size = a * b, self.size
        quotient = (product.right_shift(size) * self._reciprocal).right_shift(size)
        return product.truncate(size) - quotient.mul_low(self.modulus, size)

    def composition(self, inner: nmod_poly, uses: int) -> Callable[[nmod_poly], nmod_poly]:
        """Return the function g -> g(inner), tuned for this many uses (Brent and Kung)."""
        width = max(1, min(self.size, math.isqrt(self.size * uses // 2)))
        powers, power = np.empty((width, self.size), np.int64), inner**0
        for row in powers:
            row[:] = _coefficients(power, self.size)
            power = self.multiply(power, inner)

        def compose(g: nmod_poly) -> nmod_poly:
            pieces = _coefficients(g, -(-self.size // width) * width).reshape(-1, width)
            result = nmod_poly([], self.prime)
            for piece in matmul(pieces, powers, self.prime)[::-1].tolist():
                result = self.multiply(result, power) + nmod_poly(piece, self.prime)
            return result

        return compose


def _coefficients(f: nmod_poly, length: int) -> Int64s:
    values = np.zeros(length, np.int64)
    values[: len(f)] = np.fromiter(map(int, f.coeffs()), np.int64, len(f))
    return values
