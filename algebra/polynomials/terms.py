"""The neutral form of a polynomial, between `Polynomial` and the engine."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Terms:
    """A polynomial's non-zero terms, in decreasing order.

    Coefficients are `fmpq` over Q, and integers in [0, p) over F_p. The engine's subclasses keep their
    terms in arrays, and build Python numbers only when asked.
    """

    characteristic: int

    @staticmethod
    def of(exponents: NDArray[np.int64], coefficients: Sequence[Any], characteristic: int) -> "Terms":
        """Return the terms with one row of `exponents` for each coefficient."""
        return _ListedTerms(exponents, list(coefficients), characteristic)

    def __len__(self) -> int:
        raise NotImplementedError

    @property
    def exponents(self) -> NDArray[np.int64]:
        """One row of exponents for each term."""
        raise NotImplementedError

    def coefficients(self) -> list[Any]:
        """Return the coefficient of each term."""
        raise NotImplementedError

    def leading_exponents(self) -> NDArray[np.int64]:
        """Return the exponents of the first term."""
        first: NDArray[np.int64] = self.exponents[0]
        return first

    def text(self, names: Sequence[str]) -> str:
        """Return the polynomial as text. A residue is written as its representative nearest to zero."""
        coefficients = self.coefficients()
        if prime := self.characteristic:
            coefficients = [c - prime if 2 * c > prime else c for c in coefficients]
        terms = [
            f"{number}{monomial}" if not monomial or number not in ("1", "-1") else number[:-1] + monomial[1:]
            for number, monomial in zip(
                map(str, coefficients), monomial_texts(self.exponents, names), strict=True
            )
        ]
        return " + ".join(terms).replace(" + -", " - ") or "0"

    def __reduce__(self) -> tuple[Any, ...]:
        return Terms.of, (self.exponents, self.coefficients(), self.characteristic)


class _ListedTerms(Terms):
    def __init__(self, exponents: NDArray[np.int64], coefficients: list[Any], characteristic: int) -> None:
        self._exponents = exponents
        self._coefficients = coefficients
        self.characteristic = characteristic

    def __len__(self) -> int:
        return len(self._coefficients)

    @property
    def exponents(self) -> NDArray[np.int64]:
        return self._exponents

    def coefficients(self) -> list[Any]:
        return self._coefficients


def monomial_texts(exponents: NDArray[np.int64], names: Sequence[str]) -> list[str]:
    """Return each monomial as it follows a coefficient: `*x*y^2`, and the empty string for 1."""
    if not exponents.size:
        return [""] * len(exponents)
    rows, variables = np.nonzero(exponents)
    codes, which = np.unique(exponents[rows, variables] * len(names) + variables, return_inverse=True)
    powers = [divmod(code, len(names)) for code in codes.tolist()]
    factors = [f"*{names[v]}" if power == 1 else f"*{names[v]}^{power}" for power, v in powers]
    pieces = np.full(len(rows) + len(exponents), "\n", dtype=object)
    pieces[np.arange(len(rows)) + rows] = np.array(factors, dtype=object)[which]
    return "".join(pieces.tolist()).split("\n")[:-1]
