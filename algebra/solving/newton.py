"""Lifting simple solutions from one prime to the rationals by Newton's method.

All solutions move at once, as one point with coordinates in (Z/p^k)[t]/(f), and k doubles at each step
(Giusti, Lecerf and Salvy's global Newton iteration). The cost is a few hundred products of large polynomials,
where a multi-modular lift would need a Groebner basis for every 15 bits of the answer.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from flint import fmpz, fmpz_poly, nmod_poly

from algebra.runtime import checkpoint, require_memory
from algebra.solving.systems import Equation, Evaluator, gradient

Row = dict[int, fmpz_poly]


def _whole(polynomial: nmod_poly) -> fmpz_poly:
    return fmpz_poly([int(c) for c in polynomial.coeffs()])


def centred(value: fmpz_poly, modulus: fmpz) -> fmpz_poly:
    """Reduce the coefficients to the least absolute value."""
    half = modulus // 2
    return fmpz_poly([(c + half) % modulus - half for c in value.coeffs()])


def _short(coefficients: Sequence[fmpz], modulus: fmpz) -> fmpz_poly:
    return fmpz_poly([c % modulus for c in coefficients])


class _Algebra:
    """Arithmetic in (Z/modulus)[t]/(f) for a monic f."""

    def __init__(self, f: fmpz_poly, modulus: fmpz) -> None:
        self.modulus, self.degree = modulus, f.degree()
        self.f = centred(f, modulus)
        # With the power series 1 / reverse(f) at hand, a remainder is two products (Barrett).
        backwards, inverse, length = fmpz_poly(self.f.coeffs()[::-1]), fmpz_poly([1]), 1
        while length < self.degree:
            length = min(2 * length, self.degree)
            error = centred(2 - backwards.mul_low(inverse, length), modulus)
            inverse = centred(inverse.mul_low(error, length), modulus)
        self._inverse = inverse

    def reduce(self, value: fmpz_poly) -> fmpz_poly:
        """Return the remainder of a polynomial of degree below twice that of f."""
        checkpoint()
        length = value.length() - self.degree
        if length > 0:
            top = _short(value.coeffs()[: self.degree - 1 : -1], self.modulus)
            backwards = top.mul_low(self._inverse, length).coeffs()
            quotient = _short(backwards[::-1], self.modulus).left_shift(length - len(backwards))
            value = value.truncate(self.degree) - quotient.mul_low(self.f, self.degree)
        if value.length() <= 1:  # the constants of linear equations stay small
            return centred(value, self.modulus)
        return _short(value.coeffs(), self.modulus)

    def evaluator(self, point: Sequence[fmpz_poly]) -> Evaluator:
        return Evaluator(point, fmpz_poly([1]), self.reduce)


@dataclass
class _Branch:
    """Solutions at which one square subsystem can be eliminated in one order of pivots."""

    f: fmpz_poly
    point: list[fmpz_poly]
    pivots: list[tuple[int, int]] = field(default_factory=list)  # (equation, variable)
    inverses: list[fmpz_poly] = field(default_factory=list)  # of the pivots, to half the precision


def _subtract_multiple(row: Row, scale: fmpz_poly, other: Row) -> None:
    checkpoint()
    for column, entry in other.items():
        row[column] = row.get(column, 0) - scale * entry


def _plan(f: nmod_poly, point: Sequence[nmod_poly], jacobian: Sequence[dict[int, Equation]]) -> list[_Branch]:
    """Choose pivots that are units and cause little fill, splitting f where there are none."""
    point = [value % f for value in point]
    evaluate = Evaluator(point, f**0, lambda value: value % f)
    rows = {k: {v: evaluate(entry) % f for v, entry in row.items()} for k, row in enumerate(jacobian)}
    branch = _Branch(_whole(f), [_whole(value) for value in point])
    for _ in point:
        entries = sorted((len(row), k, v) for k, row in rows.items() for v in row if not row[v].is_zero())
        pivot = next(((k, v) for _, k, v in entries if rows[k][v].gcd(f).is_one()), None)
        if pivot is None:
            factor = rows[entries[0][1]][entries[0][2]].gcd(f)
            return _plan(factor, point, jacobian) + _plan(f // factor, point, jacobian)
        chosen = rows.pop(pivot[0])
        inverse = chosen.pop(pivot[1]).xgcd(f)[1]
        branch.pivots.append(pivot)
        branch.inverses.append(_whole(inverse))
        for row in rows.values():
            if pivot[1] in row:
                _subtract_multiple(row, row.pop(pivot[1]) * inverse % f, chosen)
                row.update({column: row[column] % f for column in chosen})
    return [branch]


class NewtonLift:
    """The simple solutions of `equations` at which the linear form with these `weights` is a root of `f`."""

    def __init__(
        self, equations: Sequence[Equation], weights: Sequence[int], f: nmod_poly, point: Sequence[nmod_poly]
    ) -> None:
        self._equations, self._weights = equations, weights
        self._jacobian = [gradient(equation) for equation in equations]
        self._branches = _plan(f, point, self._jacobian)
        self.degree: int = f.degree()
        self.modulus = fmpz(f.modulus())

    def double(self) -> None:
        """Square the modulus."""
        size = len(self._weights)
        require_memory(self.degree * self.modulus.bit_length() * size * size // 4, "lifting the solutions")
        for branch in self._branches:
            self._step(branch)
        self.modulus *= self.modulus

    def _step(self, branch: _Branch) -> None:
        modulus = self.modulus
        low, high = _Algebra(branch.f, modulus), _Algebra(branch.f, modulus * modulus)
        evaluate = high.evaluator(branch.point)
        errors = [high.reduce(evaluate(self._equations[pivot[0]])) // modulus for pivot in branch.pivots]
        correction = self._solve(branch, low, errors)
        # The corrected point has form t - modulus * drift, so t is changed to be the form again.
        corrected = [x - modulus * c for x, c in zip(branch.point, correction, strict=True)]
        form = sum(w * x for w, x in zip(self._weights, corrected, strict=True))
        drift = high.reduce(fmpz_poly([0, 1]) - form) // modulus
        moved = [low.reduce(drift * value.derivative()) for value in (*branch.point, branch.f)]
        branch.f += modulus * moved.pop()
        branch.point = [x + modulus * m for x, m in zip(corrected, moved, strict=True)]

    def _solve(self, branch: _Branch, algebra: _Algebra, errors: Sequence[fmpz_poly]) -> list[fmpz_poly]:
        """Solve Jacobian * correction = errors. An entry is reduced only when it is about to be a factor."""
        evaluate, reduce, last = algebra.evaluator(branch.point), algebra.reduce, len(branch.point)
        rows = [
            {**{v: evaluate(entry) for v, entry in self._jacobian[k].items()}, last: error}
            for (k, _), error in zip(branch.pivots, errors, strict=True)
        ]
        for step, (_, variable) in enumerate(branch.pivots):
            pivot, inverse = reduce(rows[step].pop(variable)), branch.inverses[step]
            inverse = branch.inverses[step] = reduce(inverse * (2 - reduce(inverse * pivot)))
            row = rows[step] = {v: reduce(reduce(entry) * inverse) for v, entry in rows[step].items()}
            for other in rows[step + 1 :]:
                if variable in other:
                    _subtract_multiple(other, reduce(other.pop(variable)), row)
        correction = [fmpz_poly([])] * last
        for (_, variable), row in zip(reversed(branch.pivots), reversed(rows), strict=True):
            value = row.pop(last)
            correction[variable] = reduce(value - sum(entry * correction[v] for v, entry in row.items()))
        return correction

    def polynomials(self, kept: Sequence[int]) -> Iterator[fmpz_poly]:
        """Yield f, and then x * f' modulo f for each variable x in `kept`."""
        f = centred(math.prod(branch.f for branch in self._branches), self.modulus)
        yield f
        algebras = [_Algebra(branch.f, self.modulus) for branch in self._branches]
        cofactors = [
            centred(math.prod((b.f for b in self._branches if b is not branch), start=f**0), self.modulus)
            for branch in self._branches
        ]
        for variable in kept:
            parts = zip(self._branches, algebras, cofactors, strict=True)
            yield sum(a.reduce(b.point[variable] * b.f.derivative()) * cofactor for b, a, cofactor in parts)
