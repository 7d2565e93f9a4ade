"""Products, powers and sums of flint polynomials, within the size limits and open to interruption.

A call into flint can be neither stopped nor refused memory, so its result is bounded first, and a long
product is cut into short ones.
"""

import math
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, TypeAlias

from flint import fmpq_mpoly, fmpz
from flint.utils.flint_exceptions import DomainError

from algebra.errors import InputError, LimitExceeded
from algebra.runtime import checkpoint, require_memory

Flint: TypeAlias = Any  # an fmpq_mpoly or an nmod_mpoly

MAX_DEGREE = 2**31 - 1
MAX_BYTES = 2**30  # the bound on the size of one product or power
MAX_PRODUCTS = 10**10  # products of two terms in one product or power
MAX_COEFFICIENT_BITS = 2**22
SAFE_DEGREE = 64  # up to here, a division or a composition cannot blow up a coefficient
STEP_PRODUCTS = 2**22  # word products in one call into flint: about 0.2 s when none combine
SAMPLE_TERMS = 32
SMALL_PRODUCTS = 2**10  # below this, estimating costs more than multiplying


def check_degree(degree: int) -> None:
    """Refuse a total degree past the limit."""
    if degree > MAX_DEGREE:
        shown = f"{int(degree):,}" if degree < 10**30 else "over 10^30"
        raise LimitExceeded(f"the degree {shown} is past the limit of 2^31 - 1")


def check_bits(bits: float) -> None:
    """Refuse a computed number past the limit."""
    if bits > MAX_COEFFICIENT_BITS:
        raise LimitExceeded("a coefficient is past the limit of 2^22 bits")


def common_denominator(coefficients: Iterable[Any], terms: int) -> fmpz:
    """Return the denominator that flint will put a sum over, unless that makes its terms too large."""
    common = fmpz(1)
    for denominator in {coefficient.q for coefficient in coefficients}:
        common = common.lcm(denominator)
        if terms * common.bit_length() > 4 * MAX_BYTES:
            raise LimitExceeded("over one denominator, the sum is past the expansion limit")
    return common


def multiply(left: Flint, right: Flint) -> Flint:
    """Return the product."""
    check_degree(left.total_degree() + right.total_degree())
    products = len(left) * len(right)
    if products <= SMALL_PRODUCTS:
        return left * right
    checkpoint()
    if len(left) > len(right):
        left, right = right, left
    if len(left) == 1 and coefficient_bits(left) < 256:
        return left * right
    degrees = [int(a + b) for a, b in zip(left.degrees(), right.degrees(), strict=True)]
    terms = min(products, _monomial_count(degrees, int(left.total_degree() + right.total_degree())))
    bits = coefficient_bits(left) + coefficient_bits(right)
    _check_size("the product", terms, degrees, bits)
    words = 1 + bits / 256 + len(degrees) / 32
    box = math.prod(degree + 1 for degree in degrees)
    if products * words <= STEP_PRODUCTS or box <= min(products / 128, STEP_PRODUCTS / (1 + bits / 16)):
        return left * right  # short, or so dense that flint multiplies by FFT
    _check_products("the product", products)
    # Terms that combine are cheaper than terms that must be stored.
    budget = STEP_PRODUCTS * (4 if terms * 16 < products else 1)
    step = max(1, int(budget / words / len(right)))
    context, pairs = left.context(), list(left.terms())
    return add_all(
        (context.from_dict(dict(pairs[start : start + step])) * right for start in range(0, len(left), step)),
        context,
    )


def power(base: Flint, exponent: int) -> Flint:
    """Return `base` to a non-negative power."""
    if exponent < 2 or base.is_zero():
        return base ** min(exponent, 1)
    check_degree(base.total_degree() * exponent)
    rational = isinstance(base, fmpq_mpoly)
    if exponent > MAX_DEGREE and not (rational and coefficient_bits(base)):  # 1, -1 or a residue
        return base.context().constant(base.leading_coefficient() ** (exponent % 2 if rational else exponent))
    bits = min(exponent, MAX_DEGREE) * coefficient_bits(base)
    check_bits(bits)
    if len(base) == 1:
        return base**exponent
    degrees = [int(degree) * exponent for degree in base.degrees()]
    terms = min(
        _choose(len(base) - 1, exponent), _monomial_count(degrees, int(base.total_degree()) * exponent)
    )
    _check_size("the power", terms, degrees, bits)
    products = terms * len(base) * (1 if rational else exponent)  # flint's recurrence divides, so needs Q
    if products * (1 + bits / 256) <= STEP_PRODUCTS:
        return base**exponent
    if sum(degree > 0 for degree in degrees) == 1 or (len(base) == 2 and not rational):
        half = power(base, exponent // 2)
        return multiply(multiply(half, half), base ** (exponent % 2))
    _check_products("the power", len(base) * min(_choose(len(base) - 1, exponent), terms * exponent))
    return add_all(_binomial_terms(base, exponent), base.context())


def _binomial_terms(base: Flint, exponent: int) -> Iterator[Flint]:
    """Yield the summands of (first term + rest)^n; the powers of the rest are short."""
    context = base.context()
    first = context.from_dict({base.monomial(0): base.coefficient(0)})
    rest, rest_power, binomial = base - first, context.constant(1), fmpz(1)
    for k in range(exponent):
        yield first ** (exponent - k) * binomial * rest_power
        rest_power, binomial = multiply(rest_power, rest), binomial * (exponent - k) // (k + 1)
    yield rest_power


def divide_exactly(numerator: Flint, denominator: Flint) -> Flint:
    """Return the quotient, which must be a polynomial."""
    if denominator.is_zero():
        raise InputError("division by zero")
    if len(denominator) > 1 and numerator.total_degree() > SAFE_DEGREE:
        # Few terms can have a huge quotient, as in (x^n - 1) / (x - 2).
        pairs = zip(numerator.degrees(), denominator.degrees(), strict=True)
        degrees = [int(top - bottom) if 0 < bottom < top else 0 for top, bottom in pairs]
        total = int(max(0, numerator.total_degree() - denominator.total_degree()))
        terms = _monomial_count(degrees, total) * (1 if all(denominator.degrees()) else len(numerator))
        _check_size("the quotient", terms, degrees, total * coefficient_bits(denominator))
    try:
        return numerator / denominator
    except DomainError:
        raise InputError("the quotient is not a polynomial") from None


def add_all(summands: Iterable[Flint], context: Any) -> Flint:
    """Return the sum, by merging partial sums of like length: n terms cost n log n, not n^2."""
    partial = [context.constant(0)]
    for summand in summands:
        checkpoint()
        while partial and len(partial[-1]) <= 2 * len(summand):
            summand = summand + partial.pop()
        partial.append(summand)
    return sum(partial[-2::-1], partial[-1])


def coefficient_bits(polynomial: Flint) -> float:
    """Return a bound, additive under products, on the bits of a coefficient over the common denominator."""
    if not isinstance(polynomial, fmpq_mpoly) or polynomial.is_zero():
        return 0.0
    if len(polynomial) > SAMPLE_TERMS:  # an estimate from a sample
        sample = map(polynomial.coefficient, range(0, len(polynomial), len(polynomial) // SAMPLE_TERMS))
        return float(max(c.height_bits() for c in sample)) + math.log2(len(polynomial))
    coefficients = polynomial.coeffs()
    denominator = reduce(fmpz.lcm, (c.q for c in coefficients))
    return math.log2(int((sum(map(abs, coefficients)) * denominator).p * denominator))


def _choose(a: int, b: int) -> int:
    """Return the binomial coefficient C(a + b, a), or 2^64 if it is surely larger."""
    return math.comb(a + b, a) if min(a, b) <= 64 else 2**64


def _monomial_count(degrees: list[int], total: int) -> int:
    """Return a bound on the number of monomials within these degrees in each variable and in total."""
    used = [degree for degree in degrees if degree > 0]
    return min(math.prod(degree + 1 for degree in used[:64]), _choose(len(used), total), 2**64)


def _check_size(what: str, terms: int, degrees: list[int], bits: float) -> None:
    exponent_bytes = max(8, sum(degrees).bit_length() + 1) * (len(degrees) + 1) / 8
    size = terms * (16 + exponent_bytes + (bits / 8 + 32 if bits > 62 else 0))
    if size > MAX_BYTES:
        raise LimitExceeded(
            f"{what} may have {terms:.3g} terms in {size / 2**30:.3g} GB, past the expansion limit of 1 GB"
        )
    require_memory(size, what)


def _check_products(what: str, products: int) -> None:
    if products > MAX_PRODUCTS:
        raise LimitExceeded(
            f"{what} takes {products:.3g} products of terms, past the expansion limit of 10^10"
        )
