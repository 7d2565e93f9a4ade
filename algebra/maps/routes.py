"""The choice between rank conditions, interpolation with a certificate, and elimination."""

import math
import time
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from algebra.errors import LimitExceeded
from algebra.ideals import HilbertSeries
from algebra.maps.certificate import Certificate
from algebra.maps.cone import Cone
from algebra.maps.dimension import cut_out_locally
from algebra.maps.flattenings import RankConditions
from algebra.maps.interpolation import Interpolation
from algebra.maps.toric import generates_toric_ideal, is_monomial
from algebra.polynomials import Polynomial
from algebra.runtime import attempt, checkpoint, progress

T = TypeVar("T")

FIRST_ALLOWANCE = 2.0  # seconds for one step of the structured route; it grows when a step overruns
FIRST_ELIMINATION = 0.02
ELIMINATION_SHARE = 0.3  # of the time that the structured route has used
LAST_ELIMINATION = 3.0  # seconds, once the structured route has been refused
SMALL_GRAPH = 32  # with this many variables, elimination may run on alone for as long as it takes
PATIENCE = 8  # sections after which a missing generator is likelier than bad luck


def known_generators(cone: Cone, degree: float = math.inf) -> list[Polynomial] | None:
    """Return the proved generators through `degree`, and perhaps more, if they need no search."""
    if cone.dimension == cone.size:
        return []
    return None if cone.shape is None else RankConditions(cone).generators(degree)


class StructuredRoute:
    """Interpolation and the attempts to certify it, in steps that can be interrupted and taken again."""

    def __init__(self, cone: Cone, *, proof: bool) -> None:
        self.cone, self.proof = cone, proof
        self.complete = False
        self.series: HilbertSeries | None = None  # of a general section, once a certificate is complete
        self.state = "starting"
        self._certificate: Certificate | None = None
        self._unexamined = False  # whether the last degree brought generators that await a certificate
        self._patience = PATIENCE

    @cached_property
    def interpolation(self) -> Interpolation:
        """The generators so far. The certificate does not rely on the grading, so it need not be proved."""
        weights = self.cone.evident_weights if is_monomial(self.cone) else self.cone.finest_weights
        return Interpolation(self.cone, weights, proof=self.proof)

    @property
    def promising(self) -> bool:
        """Whether a certificate is under way, and has met no sign of failure."""
        certificate = self._certificate
        return certificate is not None and certificate.length > 0 and certificate.sections < PATIENCE

    def step(self) -> bool:
        """Take one step, and return whether the generators are now proved complete."""
        found, certificate = self.interpolation, self._certificate
        if self._unexamined:
            if is_monomial(self.cone):
                self.complete = generates_toric_ideal(found.generators, self.cone, proof=self.proof)
            elif cut_out_locally(found.generators, self.cone):
                self._certificate = Certificate(found.generators, self.cone)
            self._unexamined = False
        elif certificate is not None and certificate.sections < self._patience:
            certificate.step()
            self.complete = certificate.verdict is True
            if self.complete:
                self.series = certificate.series
            elif certificate.verdict is False:
                self._certificate = None
        elif found.advance():
            self._certificate, self._unexamined, self._patience = None, True, PATIENCE
        elif certificate is not None:
            self._patience += 2 * PATIENCE
        self.state = f"{len(found.generators):,} generators through degree {found.degree}"
        if self._certificate is not None:
            self.state += f", certifying ({self._certificate.sections} sections)"
        return self.complete

    def generators(self) -> list[Polynomial]:
        """Return the generators found."""
        return [equation.polynomial(self.cone.ring) for equation in self.interpolation.generators]


def whole_ideal(route: StructuredRoute, eliminate: Callable[[], list[Polynomial]]) -> list[Polynomial]:
    """Return minimal generators of the cone's ideal, by whichever route finishes first.

    A failed certificate cannot tell a missing generator from an ideal that is not Cohen-Macaulay, so the
    routes take turns, with growing budgets. Both give the same generators.
    """
    allowance, spent, tried = FIRST_ALLOWANCE, 0.0, FIRST_ELIMINATION / 2
    with progress("kernel") as report:
        while True:
            report(route.state)
            start = time.monotonic()
            try:
                complete = route.step() if route.promising else attempt(route.step, allowance)
            except LimitExceeded as refusal:
                checkpoint()
                if route.cone.size + route.cone.dimension <= SMALL_GRAPH:
                    return eliminate()
                if (generators := attempt(eliminate, LAST_ELIMINATION)) is None:
                    raise LimitExceeded(f"{refusal} (after {route.state})") from None
                return generators
            if complete:
                return route.generators()
            if complete is None:
                allowance *= 8
            spent += time.monotonic() - start
            if not route.promising and ELIMINATION_SHARE * spent >= 2 * tried:
                tried = ELIMINATION_SHARE * spent
                if (generators := within_reach(eliminate, tried)) is not None:
                    return generators


def within_reach(work: Callable[[], T], seconds: float) -> T | None:
    """Return the result of `work`, or None if it needs more than that time or the memory left."""
    try:
        return attempt(work, seconds)
    except LimitExceeded:
        checkpoint()
        return None
