"""Compiled loops for the linear sections of the completeness certificate. Primes are below 2^24."""

import numpy as np
from numpy.typing import NDArray

from algebra.modular.arrays import Int64s
from algebra.runtime.jit import kernel

UInt32s = NDArray[np.uint32]


@kernel
def substitute_forms(
    monomials: Int64s,
    coefficients: Int64s,
    forms: Int64s,
    products: Int64s,
    starts: Int64s,
    prime: int,
    stack: Int64s,
) -> None:
    """Put a linear form for each variable of an equation, by Horner's rule, leaving the result in `stack`.

    The dense forms of degree k lie at `starts[k]` to `starts[k + 1]` of `stack`, which is zero on entry, and
    `products[m, j]` is the place of monomial m times variable j. The equation's monomials are sorted rows.
    """
    terms, degree = monomials.shape
    for term in range(terms):
        shared = 0
        while term + 1 < terms and monomials[term, shared] == monomials[term + 1, shared]:
            shared += 1
        stack[0] = coefficients[term]
        for k in range(degree - shared):
            variable = monomials[term, degree - 1 - k]
            for m in range(starts[k], starts[k + 1]):
                value = stack[m] % prime
                stack[m] = 0
                if value:
                    for j in range(forms.shape[1]):
                        total = stack[products[m, j]] + value * forms[variable, j]
                        stack[products[m, j]] = total if total < 1 << 62 else total % prime


@kernel
def krylov_sequence(
    dense: UInt32s,
    sources: Int64s,
    vector: UInt32s,
    weights: UInt32s,
    prime: int,
    scratch: UInt32s,
    out: Int64s,
) -> None:
    """Fill `out` with the products of `weights` and A^k `vector`, and advance `vector` by as many steps.

    Entry i of A v is entry `sources[i]` of v followed by `dense` v. Sizes are at most 2^15, so sums fit.
    """
    size = vector.size
    for step in range(out.size):
        total = np.uint64(0)
        for j in range(size):
            scratch[j] = vector[j]
            total += np.uint64(weights[j]) * np.uint64(vector[j])
        out[step] = np.int64(total) % prime
        for i in range(dense.shape[0]):
            total = np.uint64(0)
            for j in range(size):
                total += np.uint64(dense[i, j]) * np.uint64(vector[j])
            scratch[size + i] = np.int64(total) % prime
        for j in range(size):
            vector[j] = scratch[sources[j]]
