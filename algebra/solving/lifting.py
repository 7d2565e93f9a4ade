"""A rational univariate representation over Q, from the solutions modulo primes.

There are three ways up, cheapest first: small rational points are read off one prime; simple solutions are
lifted by Newton's method; anything else is computed at many primes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice

import numpy as np
from flint import fmpq_poly, nmod_poly

from algebra.errors import InputError
from algebra.ideals import Ideal
from algebra.modular import lift, matmul
from algebra.runtime import progress
from algebra.solving.components import Variety
from algebra.solving.newton import NewtonLift
from algebra.solving.quotient import Int64s, Quotient, Representation, coefficient_rows
from algebra.solving.reconstruction import rational_polynomials
from algebra.solving.systems import Equation, integer_equations

SMALL_POINT_BITS = 13  # of the numerators and denominators that one prime gives


@dataclass(frozen=True)
class Form:
    """A linear form in the variables `kept`. With `fat`, it describes the points of the radical."""

    kept: tuple[int, ...]
    weights: tuple[int, ...]
    fat: bool

    def represent(self, quotient: Quotient) -> Representation | None:
        """Describe the solutions mod p by this form, if it separates them."""
        kept = self.kept
        if self.fat and len(kept) < len(quotient.ring.names):
            names = tuple(quotient.ring.names[k] for k in kept)
            quotient = quotient.projection(names)
            kept = tuple(quotient.ring.index(name) for name in names)
        return quotient.represent(quotient.linear_form(self.weights, kept), kept, self.fat)


def typical_quotient(ideal: Ideal) -> Quotient:
    """Return the quotient modulo a random prime whose leading monomials a second prime confirms."""
    seen: Counter[Hashable] = Counter()
    for image in ideal.modular_images():
        leading = tuple(image.leading_monomials())
        seen[leading] += 1
        if seen[leading] == 2:
            break
    return Quotient(image)


def separate(quotient: Quotient, kept: Sequence[int]) -> tuple[Form, Representation]:
    """Return a random form that separates the solutions modulo a large prime."""
    rng, fat = np.random.default_rng(), False
    while True:
        form = Form(tuple(kept), tuple(rng.integers(quotient.prime, size=len(kept)).tolist()), fat)
        if (found := form.represent(quotient)) is not None:
            return form, found
        fat = True


def variety(ideal: Ideal, kept: Sequence[int]) -> Variety:
    """Return the solutions of an ideal over Q, in the variables `kept`."""
    with progress("solving") as report:
        report("modulo a prime")
        quotient = typical_quotient(ideal)
        if not quotient.size:
            return Variety()
        equations = integer_equations(ideal.gens)
        form, found = separate(quotient, kept)
        simple = found.count == quotient.size
        if simple and len(kept) == len(ideal.ring.names):
            points = _small_points(found, quotient.prime)
            if points is not None and points.satisfies(equations):
                return points
        form = _short_form(quotient, form)
        if simple:
            return _by_newton(ideal, equations, quotient, form)
        return _by_primes(ideal, form)


def _short_form(quotient: Quotient, random: Form) -> Form:
    """Return a separating form with small weights, since the answer grows by their bits per solution."""
    rng, bound = np.random.default_rng(), 2
    while True:
        weights = rng.integers(1, bound, len(random.kept)) * rng.choice([-1, 1], len(random.kept))
        form = Form(random.kept, tuple(weights.tolist()), random.fat)
        if form.represent(quotient) is not None:
            return form
        bound = min(4 * bound, quotient.prime)


def _small_points(found: Representation, prime: int) -> Variety | None:
    """Return a guess at the solutions if they all look rational and small."""
    f = found.factors[0][0]
    t = nmod_poly([0, 1], prime)
    if t.pow_mod(prime, f) != t % f:
        return None
    roots = np.array([int(root) for root, _ in f.roots()])
    powers = np.ones((len(roots), len(roots)), np.int64)
    for k in range(1, len(roots)):
        powers[k] = powers[k - 1] * roots % prime
    points = matmul(coefficient_rows(found.coordinates, len(roots)), powers, prime).T
    values = {}
    for residue in np.unique(points).tolist():
        # The nearest fraction k/d to residue/prime with a small d gives residue = (residue*d - k*prime)/d.
        near = Fraction(residue, prime).limit_denominator(2**SMALL_POINT_BITS)
        value = Fraction(residue * near.denominator - near.numerator * prime, near.denominator)
        if value.numerator.bit_length() > SMALL_POINT_BITS + 1:
            return None
        values[residue] = value.numerator if value.denominator == 1 else value
    return Variety([(tuple(values[r] for r in point), 1) for point in points.tolist()])


def _by_newton(ideal: Ideal, equations: Sequence[Equation], quotient: Quotient, form: Form) -> Variety:
    everything = tuple(range(len(quotient.ring.names)))
    given = dict(zip(form.kept, form.weights, strict=True))
    weights = tuple(given.get(k, 0) for k in everything)
    start = Form(everything, weights, False).represent(quotient)
    assert start is not None  # the powers of the form span the quotient
    newton = NewtonLift(equations, weights, start.factors[0][0], start.coordinates)
    with progress("lifting the solutions") as report:
        while True:
            report(f"{newton.modulus.bit_length():,} bits")
            newton.double()
            guess = rational_polynomials(newton.polynomials(form.kept), newton.modulus)
            if guess is not None and _is_confirmed(guess, ideal, form):
                found = Variety(weights=form.weights)
                found.add(guess[0], guess[1:], 1)
                return found


def _is_confirmed(guess: Sequence[fmpq_poly], ideal: Ideal, form: Form) -> bool:
    """Return whether solving again at a fresh prime gives the residues of `guess`."""
    quotient = Quotient(next(iter(ideal.modular_images())))
    prime, found = quotient.prime, form.represent(quotient)
    if found is None or len(found.factors) != 1:
        return False
    return all(
        nmod_poly(mine.numer(), prime) == theirs * int(mine.denom() % prime)
        for mine, theirs in zip(guess, found.polynomials(found.factors[0][0]), strict=True)
    )


def _image(ideal: Ideal, form: Form, prime: int) -> tuple[tuple[tuple[int, int], ...], Int64s] | None:
    try:
        found = form.represent(Quotient(ideal.modulo(prime)))
    except InputError:  # the prime divides a denominator, or the solutions mod p are infinitely many
        return None
    if found is None:
        return None
    blocks = [coefficient_rows(found.polynomials(f), f.degree()).ravel() for f, _ in found.factors]
    return found.shape, np.concatenate(blocks)


def _by_primes(ideal: Ideal, form: Form) -> Variety:
    shape, values = lift(partial(_image, ideal, form))
    stream, found = iter(values), Variety(weights=form.weights)
    for multiplicity, degree in shape:
        tail, *numerators = (list(islice(stream, degree)) for _ in range(1 + len(form.kept)))
        found.add(fmpq_poly([*tail, 1]), [fmpq_poly(g) for g in numerators], multiplicity)
    return found
