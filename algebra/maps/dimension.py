"""Proofs of dimension. The Jacobian's rank at a point is a lower bound; these are the upper bounds."""

from __future__ import annotations

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from algebra.errors import Undecided
from algebra.maps.cone import Cone
from algebra.maps.equations import Equation
from algebra.maps.evaluation import residues
from algebra.maps.flattenings import RankConditions, exact_rank
from algebra.maps.interpolation import Interpolation
from algebra.modular import random_primes, rref
from algebra.polynomials import jacobian
from algebra.runtime import checkpoint

MAX_PROOF_BLOCK = 5_000  # the search for equations that bound the dimension gives up at larger blocks
MAX_PROOF_DEGREE = 64


@dataclass(frozen=True)
class DimensionProof:
    """A dimension that the Jacobian's rank attains, and the argument that it is no larger.

    `argument` is one of "ambient space", "parameter count", "flattenings", "symbolic rank", "equations",
    "local fibres" and "elimination", and `reason` spells it out.
    """

    dimension: int
    argument: str
    reason: str

    @classmethod
    def filling(cls, dimension: int) -> DimensionProof:
        """Return the proof for an image that is dense in the space around it."""
        return cls(dimension, "ambient space", "the image fills the space around it")

    @classmethod
    def counting(cls, dimension: int) -> DimensionProof:
        """Return the proof for an image with as many dimensions as there are parameters."""
        return cls(dimension, "parameter count", "there are no more parameters than that, scalings apart")

    def projectivized(self) -> DimensionProof:
        """Return the same proof, for the lines in the cone that this one is about."""
        return replace(self, dimension=self.dimension - 1)

    def __repr__(self) -> str:
        return f"<dimension {self.dimension}, by {self.argument}: {self.reason}>"

    def _repr_html_(self) -> str:
        return f"<p><b>Dimension {self.dimension}</b>, by {self.argument}: {html.escape(self.reason)}.</p>"


def prove_dimension(cone: Cone) -> DimensionProof:
    """Return the cone's dimension by the cheapest argument that applies."""
    found = cone.dimension
    if found == cone.size:
        return DimensionProof.filling(found)
    if found == cone.parameter_bound:
        return DimensionProof.counting(found)
    if cone.shape is not None:
        conditions = RankConditions(cone)
        locus = conditions.determinantal()
        if used := [locus] if locus else conditions.cutting_out():
            kinds = Counter(f"{flattening} has rank at most {most}" for flattening, most in used)
            bounds = "; ".join(f"a {kind}" + f" ({n} such)" * (n > 1) for kind, n in kinds.items())
            return DimensionProof(
                found, "flattenings", f"{bounds}, which gives codimension {cone.size - found}"
            )
    rows = [
        [f.to_flint() for f in (*row, image)]
        for row, image in zip(jacobian(cone.images), cone.images, strict=True)
    ]
    if exact_rank(rows, found) is not None:
        return DimensionProof(
            found, "symbolic rank", "the Jacobian has no higher rank as a matrix of polynomials"
        )
    search = Interpolation(cone, cone.finest_weights, proof=True)
    while search.degree < MAX_PROOF_DEGREE and search.largest_block(search.degree + 1) <= MAX_PROOF_BLOCK:
        if search.advance() and cut_out_locally(search.generators, cone):
            reason = (
                f"equations of degree at most {search.degree} have a Jacobian of rank {cone.size - found}"
            )
            return DimensionProof(found, "equations", reason)
    raise Undecided(
        "no upper bound on the dimension meets the rank of the Jacobian; without proof=True it is returned"
    )


def cut_out_locally(equations: Sequence[Equation], cone: Cone) -> bool:
    """Return whether, at a random point of the cone, the equations' Jacobian has the codimension as rank."""
    prime = next(random_primes())
    point = cone.points(1, prime)[:, 0]
    gradients = np.zeros((0, cone.size), np.int64)
    for start in range(0, len(equations), 2 * cone.size):
        rows = np.zeros((2 * cone.size, cone.size), np.int64)
        for row, equation in zip(rows, equations[start:], strict=False):
            checkpoint()
            factors = point[equation.monomials]
            others = np.repeat(residues(equation.coefficients, prime)[:, None], equation.degree, axis=1)
            for shift in range(1, equation.degree):
                others = others * np.roll(factors, shift, axis=1) % prime
            np.add.at(row, equation.monomials, others)
        gradients, _ = rref(np.vstack([gradients, rows % prime]), prime)
        if len(gradients) == cone.size - cone.dimension:
            return True
    return False
