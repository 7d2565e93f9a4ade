"""Linear conditions on polynomials whose solutions form an ideal.

The value at a point is such a condition, and so is each coefficient of a normal form. A list of n of them
is known through the vector that it gives the polynomial 1, and through one n x n matrix per variable x that
takes the vector of f to the vector of x*f. The matrices are sparse, and for points diagonal.

Exact numbers are held in arrays of objects, as `int` where whole and as `fmpq` otherwise.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from algebra.ideals import Ideal
from algebra.modular import residue
from algebra.polynomials import Polynomial
from algebra.runtime import checkpoint

Array = NDArray[Any]
Monomial = tuple[int, ...]
Number = int | Fraction


def exact_array(numbers: Iterable[Number]) -> Array:
    """Return the numbers in the form that multiplies fastest."""
    return np.array(
        [x.numerator if x.denominator == 1 else fmpq(x.numerator, x.denominator) for x in numbers],
        dtype=object,
    )


def residues(numbers: Array, prime: int) -> Array:
    """Return a vector of exact numbers modulo a prime that divides no denominator."""
    return np.array([x % prime if type(x) is int else residue(x, prime) for x in numbers], dtype=np.int64)


def divisors(monomial: Monomial) -> Iterable[tuple[int, Monomial]]:
    """Yield each variable of a monomial, with the quotient by it."""
    for variable, exponent in enumerate(monomial):
        if exponent:
            yield variable, (*monomial[:variable], exponent - 1, *monomial[variable + 1 :])


@dataclass(frozen=True, eq=False)
class Multiplication:
    """A square matrix stored by columns, none of them empty: column j begins at entry `starts[j]`."""

    entries: Array
    rows: Array
    starts: Array


@dataclass(frozen=True, eq=False)
class Conditions:
    """A list of conditions, over the rationals if `prime` is 0."""

    one: Array
    multiplications: tuple[Multiplication, ...]
    prime: int = 0

    @classmethod
    def at_points(cls, points: Sequence[Sequence[Number]], variables: int) -> "Conditions":
        """Return the values at the points."""
        diagonal = np.arange(len(points))
        return cls(
            exact_array([1] * len(points)),
            tuple(
                Multiplication(exact_array(point[variable] for point in points), diagonal, diagonal)
                for variable in range(variables)
            ),
        )

    @classmethod
    def of_normal_forms(cls, ideals: Sequence[Ideal], proof: bool) -> "Conditions":
        """Return the coefficients of the normal forms modulo each of some zero-dimensional ideals."""
        ring = ideals[0].ring
        columns: list[list[dict[int, Number]]] = [[] for _ in ring.gens]
        one: list[int] = []
        for ideal in ideals:
            basis = ideal.standard_monomials(proof=proof)
            offset = len(one)
            one += [int(monomial.is_constant()) for monomial in basis]
            position = {monomial.leading_exponents(): offset + k for k, monomial in enumerate(basis)}
            forms = iter(ideal.normal_forms([x * m for x in ring.gens for m in basis], proof=proof))
            for matrix in columns:
                matrix.extend({column: 0} for column in position.values())
                for row in position.values():
                    for exponents, coefficient in next(forms).terms():
                        matrix[position[exponents]][row] = coefficient
        return cls(
            exact_array(one),
            tuple(
                Multiplication(
                    exact_array(entry for column in matrix for entry in column.values()),
                    np.array([row for column in matrix for row in column], dtype=np.int64),
                    np.cumsum([0, *map(len, matrix)])[:-1],
                )
                for matrix in columns
            ),
        )

    def __len__(self) -> int:
        return len(self.one)

    def is_defined_modulo(self, prime: int) -> bool:
        """Return whether the prime divides no denominator."""
        return all(x.denominator % prime for matrix in self.multiplications for x in matrix.entries)

    def modulo(self, prime: int) -> "Conditions":
        """Return the same conditions modulo a prime."""
        matrices = (
            Multiplication(residues(m.entries, prime), m.rows, m.starts) for m in self.multiplications
        )
        return Conditions(residues(self.one, prime), tuple(matrices), prime)

    def vector(self, monomial: Monomial, known: dict[Monomial, Array]) -> Array:
        """Return the vector of a monomial, given those of its divisors."""
        for variable, divisor in divisors(monomial):
            matrix = self.multiplications[variable]
            products: Array = known[divisor][matrix.rows] * matrix.entries
            if len(products) > len(self):
                products = np.add.reduceat(products % self.prime if self.prime else products, matrix.starts)
            return products % self.prime if self.prime else products
        return self.one

    def matrix(self, monomials: Sequence[Monomial]) -> Array:
        """Return the monomials' vectors as columns. Each monomial must come after its divisors."""
        known: dict[Monomial, Array] = {}
        for monomial in monomials:
            checkpoint()
            known[monomial] = self.vector(monomial, known)
        return np.array(list(known.values()), dtype=self.one.dtype).reshape(len(monomials), len(self)).T


def normal_form_vector(polynomials: Sequence[Polynomial], ideals: Sequence[Ideal], proof: bool) -> Array:
    """Return the coefficients of each polynomial's normal form modulo its own ideal, end to end."""
    numbers: list[Number] = []
    for polynomial, ideal in zip(polynomials, ideals, strict=True):
        form = dict(ideal.normal_form(polynomial, proof=proof).terms())
        numbers.extend(
            form.get(monomial.leading_exponents(), 0) for monomial in ideal.standard_monomials(proof=proof)
        )
    return exact_array(numbers)
