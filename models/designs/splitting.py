"""The solutions of a system over F_p at which given linear forms take only the values 0 and 1.

Such forms are idempotents of the quotient ring. Multiplying by one splits the ring in two, and when no form
splits it further, each piece is one solution. No polynomial has to be factored, and nothing is random.
"""

import itertools

import numpy as np
from flint import fmpz

from algebra import Ideal, LimitExceeded
from algebra.modular import matmul, rref
from algebra.runtime import progress, require_memory
from models.designs.transform import Integers

MAX_SOLUTIONS = 10_000


def primitive_root_of_unity(order: int, prime: int) -> int:
    """Return an element of a given order modulo a prime that is 1 modulo the order."""
    cofactors = [order // int(q) for q, _ in fmpz(order).factor()]
    roots = (pow(base, (prime - 1) // order, prime) for base in itertools.count(2))
    return next(root for root in roots if all(pow(root, k, prime) != 1 for k in cofactors))


def zero_one_values(ideal: Ideal, forms: Integers, proof: bool) -> Integers:
    """Return the forms' values, a row for each solution. Each form lists multiples of the first variables."""
    ring, prime = ideal.ring, ideal.ring.characteristic
    if ideal.is_unit(proof=proof):
        return np.zeros((0, len(forms)), np.int64)
    degree = ideal.degree(proof=proof)
    if degree > MAX_SOLUTIONS:
        raise LimitExceeded(f"the system has {degree:,} solutions; at most {MAX_SOLUTIONS:,} are listed")
    require_memory(80 * degree**2, f"separating {degree:,} solutions")
    place = {monomial.terms()[0][0]: i for i, monomial in enumerate(ideal.standard_monomials())}
    variables = np.zeros((forms.shape[1], degree), np.int64)
    for row, remainder in zip(variables, ideal.normal_forms(ring.gens[: len(variables)]), strict=True):
        for exponents, coefficient in remainder.terms():
            row[place[exponents]] = coefficient
    targets = matmul(forms, variables, prime)
    pieces = np.eye(1, degree, dtype=np.int64)  # idempotents that sum to 1, on the standard monomials
    with progress("separating solutions") as report:
        while True:
            report(f"{len(pieces):,} of {degree:,}")
            echelon, pivots = rref(np.vstack([pieces, targets]).T, prime)
            if len(pivots) == len(pieces):  # each form is a sum of pieces: those where it is 1
                return echelon[:, len(pieces) :]
            form = forms[pivots[len(pieces)] - len(pieces)]
            splitter = ring.from_arrays(np.eye(len(form), len(ring.names), dtype=np.int64), form.tolist())
            inside = matmul(pieces, ideal.multiplication_matrix(splitter), prime)
            pieces = np.vstack([inside, (pieces - inside) % prime])
            pieces = pieces[pieces.any(axis=1)]
