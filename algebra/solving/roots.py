"""Certified enclosures of the roots of an irreducible integer polynomial, to any precision."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint
from flint import acb, acb_poly, arb, fmpq, fmpz_poly

from algebra.runtime import checkpoint
from algebra.solving.approximation import approximate_roots

_PRECISION_LOCK = threading.RLock()
FLINT_DEGREE = 24  # up to here FLINT's isolation is quick; at degree 240 it took a hundred times ours
NEWTON_STEPS = 40  # each doubles the correct bits, so running out means that the start was too far


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Run ball arithmetic at `bits` bits. FLINT's setting is global, so threads take turns."""
    with _PRECISION_LOCK, flint.ctx.workprec(bits):
        yield


def precisions(bits: int = 64) -> Iterator[int]:
    """Yield doubling precisions for as long as the limits allow."""
    while True:
        checkpoint()
        yield bits
        bits *= 2


def _place(ball: acb) -> tuple[bool, fmpq]:
    """Order roots along a slanted line, so that symmetric ones do not tie and every process agrees."""
    return not ball.imag.is_zero(), ball.real.mid().fmpq() + ball.imag.mid().fmpq() * fmpq(832040, 1346269)


class Roots:
    """The roots of an irreducible polynomial: the real ones first, ascending, and then the others."""

    def __init__(self, polynomial: fmpz_poly) -> None:
        self.polynomial = polynomial
        self.degree: int = polynomial.degree()
        self._guard = 128  # a precision that was enough to evaluate the polynomial
        self._balls: dict[int, tuple[acb_poly, acb_poly]] = {}
        self._isolating: list[acb] = []
        self._best: dict[int, tuple[int, acb]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Roots, (self.polynomial,)

    @property
    def isolating(self) -> list[acb]:
        """Disjoint balls, one round each root. That of a real root has imaginary part exactly zero."""
        if not self._isolating:
            balls = (self._isolate_many() if self.degree > FLINT_DEGREE else None) or self._isolate(64)
            self._isolating = sorted(balls, key=_place)
        return self._isolating

    def is_real(self, index: int) -> bool:
        """Return whether root number `index` is real."""
        return bool(self.isolating[index].imag.is_zero())

    def enclosure(self, index: int, bits: int) -> acb:
        """Return a ball round root number `index` with `bits` correct bits."""
        known, ball = self._best.get(index) or (64, self.isolating[index])
        if known < bits:
            ball = self._refine(index, ball, bits)
            self._best[index] = (bits, ball)
        return ball

    def locate(self, ball: acb) -> int | None:
        """Return the number of the root in `ball`, which holds one, or None if the ball is too wide."""
        near = [index for index, other in enumerate(self.isolating) if other.overlaps(ball)]
        return near[0] if len(near) == 1 else None

    def _isolate(self, bits: int) -> list[acb]:
        with working_precision(bits):
            return [ball for ball, _ in self.polynomial.complex_roots()]

    def _isolate_many(self) -> list[acb] | None:
        """Certify floating-point approximations: as many disjoint balls as roots, each holding one."""
        starts = approximate_roots(self.polynomial, self._log_monic)
        if starts is None:
            return None
        balls = [ball for z in starts.tolist() if (ball := self._improve(acb(z), 64)) is not None]
        if len(balls) < self.degree:
            return None
        for k, ball in enumerate(balls):
            checkpoint()
            # A ball that meets the axis has a real root if its mirror image can hold no other.
            images = [ball, ball.conjugate(exact=True)] if ball.imag.contains(0) else [ball]
            if any(sum(map(image.overlaps, balls)) > 1 for image in images):
                return None
            balls[k] = acb(ball.real) if len(images) == 2 else ball
        return balls

    def _log_monic(self, z: complex) -> complex:
        for precision in precisions(self._guard):
            with working_precision(precision):
                value = self._rounded(precision)[0](acb(z))
                if value.rel_accuracy_bits() >= 50:
                    self._guard = max(
                        128, 64 * (2 + (precision - min(precision, value.rel_accuracy_bits())) // 64)
                    )
                    break
        with working_precision(64):
            return complex((value / self.polynomial.leading_coefficient()).log())

    def _rounded(self, precision: int) -> tuple[acb_poly, acb_poly]:
        """Return the polynomial and its derivative with balls for coefficients. Call it at that precision."""
        if precision not in self._balls:
            f = acb_poly([+acb(c) for c in self.polynomial.coeffs()])
            self._balls = {precision: (f, f.derivative())}
        return self._balls[precision]

    def _improve(self, start: acb, bits: int) -> acb | None:
        tries = (self._newton(start, bits, bits + factor * (2 * self.degree + 64)) for factor in (1, 4, 16))
        return next((ball for ball in tries if ball is not None), None)

    def _refine(self, index: int, ball: acb, bits: int) -> acb:
        better = self._improve(ball, bits)
        if better is not None and self.locate(better) == index:
            return acb(better.real) if self.is_real(index) else better
        attempts = (self._isolate(precision) for precision in precisions(bits))
        return next(found for balls in attempts for found in balls if self.locate(found) == index)

    def _newton(self, start: acb, bits: int, precision: int) -> acb | None:
        """Return a ball with `bits` correct bits that holds some root, if Newton's method gets there."""
        with working_precision(precision):
            f, slope = self._rounded(precision)
            point = start.mid()
            for _ in range(NEWTON_STEPS):
                checkpoint()
                step = f(point) / slope(point)
                if not step.is_finite():
                    return None
                # f'/f is the sum of 1/(point - root), so some root is within degree * |f/f'|.
                error = arb(0, self.degree * step.abs_upper())
                ball = point + acb(error, error)
                if ball.rel_accuracy_bits() >= bits:
                    return ball
                if step.contains(0):
                    return None
                point = (point - step).mid()
        return None
