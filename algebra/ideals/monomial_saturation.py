"""Saturating a homogeneous ideal by variables, with no extra variable.

Under grevlex the last variable divides a form exactly when it divides the leading term (Bayer and Stillman,
"A criterion for detecting m-regularity", 1987). In any order, a variable that is in no leading term of the
basis is no zero divisor, and needs no turn of its own.
"""

import numpy as np

from algebra.groebner.bases import reduced_basis
from algebra.groebner.routes import Goal
from algebra.groebner.system import System
from algebra.modular.arrays import Int64s
from algebra.polynomials.terms import Terms


def saturated_basis(
    forms: list[Terms], variables: Int64s, grevlex: Int64s, characteristic: int, proof: bool
) -> System:
    """Return the grevlex basis of the saturation of non-zero forms by the product of some variables."""
    size = grevlex.shape[1]
    is_inverted, pending = np.isin(np.arange(size), variables), variables

    def basis_under(order: Int64s) -> System:
        return reduced_basis(System.of(forms, order, characteristic, sort=True), Goal(order), proof)

    while len(pending):
        order = np.empty_like(grevlex)
        order[:, np.append(np.delete(np.arange(size), pending), pending)] = grevlex
        basis = basis_under(order)
        pending = pending[:-1][basis.leading_exponents[:, pending[:-1]].any(axis=0)][::-1]
        listed = [(terms.exponents, terms.coefficients()) for terms in basis.terms()]
        forms = [
            Terms.of(rows - rows.min(axis=0) * is_inverted, values, characteristic) for rows, values in listed
        ]
    return basis_under(grevlex)
