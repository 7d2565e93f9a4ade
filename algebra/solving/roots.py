"""Certified enclosures of the roots of an irreducible integer polynomial, to any precision."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint
from flint import acb, acb_poly, arb, fmpz_poly

from algebra.runtime import checkpoint

_PRECISION_LOCK = threading.RLock()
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


class Roots:
    """The roots of an irreducible polynomial: the real ones first, ascending, then conjugate pairs."""

    def __init__(self, polynomial: fmpz_poly) -> None:
        self.polynomial = polynomial
        self.degree: int = polynomial.degree()
        self._isolating: list[acb] = []
        self._best: dict[int, tuple[int, acb]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Roots, (self.polynomial,)

    @property
    def isolating(self) -> list[acb]:
        """Disjoint balls, one round each root. That of a real root has imaginary part exactly zero."""
        if not self._isolating:
            self._isolating = self._isolate(64)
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

    def _refine(self, index: int, ball: acb, bits: int) -> acb:
        guard = 2 * self.degree + 64  # what evaluation loses to cancellation, as a first guess
        for factor in (1, 4, 16):
            checkpoint()
            better = self._newton(ball, bits, bits + factor * guard)
            if better is not None and self.locate(better) == index:
                return acb(better.real) if self.is_real(index) else better
        attempts = (self._isolate(precision) for precision in precisions(bits))
        return next(found for balls in attempts for found in balls if self.locate(found) == index)

    def _newton(self, start: acb, bits: int, precision: int) -> acb | None:
        """Return a ball with `bits` correct bits that holds some root, if Newton's method gets there."""
        with working_precision(precision):
            f = acb_poly(self.polynomial)
            slope = f.derivative()
            point = start.mid()
            for _ in range(NEWTON_STEPS):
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
