"""Polynomial rings over Q and over prime fields."""

from __future__ import annotations

import numbers
import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress, count
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq_mpoly_ctx, fmpz, nmod_mpoly_ctx
from numpy.typing import ArrayLike

from algebra.errors import InputError, LimitExceeded
from algebra.polynomials import display
from algebra.polynomials.coercion import NUMBER_TYPES, to_coefficient
from algebra.polynomials.expansion import Flint, check_degree
from algebra.polynomials.orders import Block, Int64s, Order, Weighted, check_order, decreasing, order_keys
from algebra.polynomials.parser import NAME, parse
from algebra.polynomials.polynomial import Polynomial
from algebra.polynomials.symbolic import from_sympy, is_sympy
from algebra.polynomials.terms import Terms
from algebra.runtime import require_memory

if TYPE_CHECKING:
    from algebra.ideals import Ideal

MAX_VARIABLES = 20_000


class PolynomialRing:
    """The polynomials in named variables, over Q or over the field with p < 2^31 elements.

    Rings are immutable and compare by value. Calling a ring converts text, a number, a SymPy expression
    or a polynomial of another ring.

    Parameters
    ----------
    names : the variables from greatest to least, as a list or as one string such as "x y z".
    characteristic : 0, or a prime below 2^31.
    order : "grevlex", "deglex", "lex", a `Weighted` or a `Block`.

    Examples
    --------
    >>> R = PolynomialRing("x y z")
    >>> R("(x + y/2)^2 - 0.25")
    x^2 + x*y + 1/4*y^2 - 1/4
    """

    names: tuple[str, ...]
    characteristic: int
    order: Order
    positions: Mapping[str, int]

    def __init__(self, names: str | Iterable[str], characteristic: int = 0, order: Order = "grevlex") -> None:
        checked = _checked_names(names)
        check_order(order, len(checked))
        vars(self).update(
            names=checked,
            characteristic=_checked_characteristic(characteristic),
            order=order,
            positions={name: index for index, name in enumerate(checked)},
        )

    @cached_property
    def context(self) -> Any:
        """The flint context. flint keeps each for ever, so it is made late and knows no variable names."""
        ordering = self.order if self.order in ("lex", "deglex") else "degrevlex"
        names = ("x", len(self.names))
        if self.characteristic:
            return nmod_mpoly_ctx.get(names, ordering=ordering, modulus=self.characteristic)
        return fmpq_mpoly_ctx.get(names, ordering=ordering)

    @cached_property
    def gens(self) -> tuple[Polynomial, ...]:
        """The variables, as polynomials."""
        require_memory(len(self.names) ** 2, "the list of variables")
        return tuple(Polynomial(self, self.context.gen(index)) for index in range(len(self.names)))

    @cached_property
    def zero(self) -> Polynomial:
        """The polynomial 0."""
        return self(0)

    @cached_property
    def one(self) -> Polynomial:
        """The polynomial 1."""
        return self(1)

    @cached_property
    def order_matrix(self) -> Int64s:
        """The matrix M such that monomials compare as the vectors M @ exponents do, lexicographically."""
        require_memory(24 * len(self.names) ** 2, "the matrix of the order")
        matrix = np.ascontiguousarray(order_keys(self.order, np.eye(len(self.names), dtype=np.int64)))
        matrix.flags.writeable = False
        return matrix

    def __call__(self, value: object) -> Polynomial:
        if isinstance(value, Polynomial):
            return value if value.ring == self else self._convert(value)
        if isinstance(value, str):
            return parse(self, value)
        if isinstance(value, NUMBER_TYPES):
            return Polynomial(self, self.context.constant(to_coefficient(value, self.characteristic)))
        if is_sympy(value):
            return from_sympy(self, value)
        raise InputError(
            f"cannot make a polynomial from the {type(value).__name__} {reprlib.repr(value)}; "
            "give text, a rational number, a polynomial or a SymPy expression"
        )

    def index(self, variable: object) -> int:
        """Return the position of a variable, given by name or as a polynomial."""
        name = str(variable) if isinstance(variable, Polynomial) or is_sympy(variable) else variable
        if isinstance(name, str) and name in self.positions:
            return self.positions[name]
        raise InputError(
            f"unknown variable {reprlib.repr(name)}; the ring has {display.name_list(self.names)}"
        )

    def ideal(self, gens: Iterable[object] = ()) -> Ideal:
        """Return the ideal with these generators, each anything that the ring converts."""
        from algebra.ideals import Ideal

        return Ideal(self, gens)

    def from_terms(self, terms: Mapping[tuple[int, ...], object]) -> Polynomial:
        """Return the polynomial with these coefficients, keyed by exponent tuple.

        Examples
        --------
        >>> PolynomialRing("x y").from_terms({(0, 1): -1, (2, 0): 3})
        3*x^2 - y
        """
        return self.from_arrays(list(terms), terms.values())

    def from_arrays(self, exponents: ArrayLike, coefficients: Iterable[object]) -> Polynomial:
        """Return the sum of terms given by a row of exponents and a coefficient each, in any order."""
        given = coefficients.tolist() if isinstance(coefficients, np.ndarray) else coefficients
        values = [to_coefficient(value, self.characteristic) for value in given]
        return self.collect(_checked_exponents(exponents, len(values), len(self.names)), values)

    def from_flint(self, polynomial: Flint) -> Polynomial:
        """Return a flint polynomial as one of this ring, matching variables by position."""
        if polynomial.context() is not self.context:
            return self.from_arrays(polynomial.monoms(), polynomial.coeffs())
        check_degree(polynomial.total_degree())
        return Polynomial(self, polynomial)

    def with_order(self, order: Order) -> PolynomialRing:
        """Return the ring with the same variables and field, and another monomial order."""
        return self if order == self.order else PolynomialRing(self.names, self.characteristic, order)

    def with_characteristic(self, characteristic: int) -> PolynomialRing:
        """Return the ring with the same variables and order, over another field."""
        return PolynomialRing(self.names, characteristic, self.order)

    def with_variable(self, name: str) -> PolynomialRing:
        """Return the ring with one more variable, the least, and an order that extends this one."""
        order = self.order
        if isinstance(order, Weighted):
            order = Weighted([*order.weights, 1])
        elif isinstance(order, Block):
            order = Block(*order.blocks, ("grevlex", 1))
        return PolynomialRing([*self.names, name], self.characteristic, order)

    def fresh_name(self, stem: str = "t") -> str:
        """Return `stem`, with a number after it if the ring already has such a variable."""
        return next(name for k in count() if (name := f"{stem}{k or ''}") not in self.positions)

    def collect(self, exponents: Int64s, values: Sequence[Any]) -> Polynomial:
        """Like `from_arrays`, without its checks, for coefficients in the form that `Terms` holds."""
        permutation = decreasing(self.order, exponents)
        exponents = exponents[permutation]
        values = [values[index] for index in permutation.tolist()]
        for index in np.flatnonzero((exponents[1:] == exponents[:-1]).all(axis=1)).tolist():
            total = values[index] + values[index + 1]
            values[index] = 0
            values[index + 1] = total % self.characteristic if self.characteristic else total
        kept = list(map(bool, values))
        if not all(kept):
            exponents, values = exponents[kept], list(compress(values, kept))
        return Polynomial.from_terms(self, Terms.of(exponents, values, self.characteristic))

    def _convert(self, polynomial: Polynomial) -> Polynomial:
        source = polynomial.ring
        if source.characteristic not in (0, self.characteristic):
            raise InputError(
                f"cannot map a polynomial over {source.field_name} to one over {self.field_name}"
            )
        terms = polynomial.to_terms()
        exponents, values = terms.exponents, terms.coefficients()
        if source.names != self.names:
            used = np.flatnonzero(exponents.any(axis=0))
            moved = np.zeros((len(terms), len(self.names)), np.int64)
            moved[:, [self.index(source.names[index]) for index in used]] = exponents[:, used]
            exponents = moved
        if source.characteristic != self.characteristic:
            values = [to_coefficient(value, self.characteristic) for value in values]
        return self.collect(exponents, values)

    @property
    def field_name(self) -> str:
        """The field of coefficients, as `Q` or as in `F_7`."""
        return f"F_{self.characteristic}" if self.characteristic else "Q"

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, PolynomialRing)
            and (self.characteristic, self.order, self.names)
            == (other.characteristic, other.order, other.names)
        )

    def __hash__(self) -> int:
        return hash((self.names, self.characteristic, self.order))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("rings are immutable; see with_order and with_characteristic")

    def __reduce__(self) -> tuple[Any, ...]:
        return PolynomialRing, (self.names, self.characteristic, self.order)

    def __str__(self) -> str:
        order = "" if self.order == "grevlex" else f" ({self.order})"
        return f"{self.field_name}[{display.name_list(self.names)}]{order}"

    def __repr__(self) -> str:
        field = f", characteristic={self.characteristic}" if self.characteristic else ""
        order = "" if self.order == "grevlex" else f", order={self.order!r}"
        return f"PolynomialRing({' '.join(self.names)!r}{field}{order})"

    def latex(self) -> str:
        """Return the ring in LaTeX, with a long list of variables cut short."""
        return display.latex_ring(self.names, self.characteristic)

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


def _checked_names(names: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(names, str):
        names = names.replace(",", " ").split()
    if not isinstance(names, Iterable) or isinstance(names, set | frozenset):
        raise InputError(f"the variables are a list of names or a string such as 'x y z', not {names!r}")
    checked: list[str] = []
    for given in names:
        name = str(given) if isinstance(given, str | Polynomial) or is_sympy(given) else None
        if name is None or not NAME.fullmatch(name):
            raise InputError(
                f"{reprlib.repr(given)} cannot name a variable: "
                "start with a letter, and go on with letters, digits and underscores"
            )
        if len(checked) == MAX_VARIABLES:
            raise LimitExceeded(f"a ring is limited to {MAX_VARIABLES:,} variables")
        checked.append(name)
    if len(set(checked)) < len(checked):
        raise InputError(f"the variable {Counter(checked).most_common(1)[0][0]!r} is named more than once")
    return tuple(checked)


def _checked_characteristic(value: object) -> int:
    if not isinstance(value, numbers.Integral | fmpz) or int(value) < 0:
        raise InputError(f"the characteristic is 0 or a prime, not {value!r}")
    characteristic = int(value)
    if characteristic >= 2**31:
        raise LimitExceeded(f"the characteristic {fmpz(characteristic)} is past the limit: primes below 2^31")
    if characteristic and not fmpz(characteristic).is_prime():
        raise InputError(f"the characteristic must be 0 or a prime, and {characteristic} is not prime")
    return characteristic


def _checked_exponents(exponents: ArrayLike, terms: int, variables: int) -> Int64s:
    expected = f"expected {terms} rows of {variables} non-negative whole exponents"
    try:
        array = np.asarray(exponents)
    except ValueError:
        raise InputError(f"{expected}, but the rows differ in length") from None
    if not array.size and not terms * variables:
        return np.zeros((terms, variables), np.int64)
    if array.shape != (terms, variables):
        raise InputError(f"{expected}, not an array of shape {array.shape}")
    whole = array.dtype.kind in "iub" or all(isinstance(e, numbers.Integral | fmpz) for e in array.flat)
    if not whole or array.min() < 0:
        raise InputError(f"{expected}, not {reprlib.repr(array.tolist())}")
    check_degree(int(array.max()))
    checked = array.astype(np.int64)
    check_degree(int(checked.sum(axis=1).max()))
    return checked
