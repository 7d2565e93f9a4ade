"""Small random problems, each fixed by its seed. They lean towards the cases that break engines."""

import math
import random
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

from algebra import Block, Polynomial, PolynomialRing, Weighted

CHARACTERISTICS = (0, 0, 2, 3, 65521, 2**31 - 1)


@dataclass
class IdealProblem:
    ring: PolynomialRing
    gens: list[Polynomial]
    others: list[Polynomial]  # the generators of a second ideal
    f: Polynomial
    removed: list[str]
    proof: bool


@dataclass
class MapProblem:
    ring: PolynomialRing
    fractions: dict[str, tuple[Polynomial, Polynomial]]
    proof: bool


@dataclass
class TableProblem:
    counts: np.ndarray
    margins: list[tuple[int, ...]]
    capacities: np.ndarray | None
    known: dict[tuple[int, ...], int] | None
    of: tuple[int, ...]


def random_order(rng, size):
    kind = rng.choice(["grevlex", "deglex", "lex", "weighted", "block" if size > 1 else "grevlex"])
    if kind == "block":
        first = rng.randrange(1, size)
        return Block((random_order(rng, first), first), (random_order(rng, size - first), size - first))
    return Weighted([rng.randint(1, 4) for _ in range(size)]) if kind == "weighted" else kind


def random_polynomial(rng, ring, terms, degree, homogeneous=False):
    """Return a non-zero polynomial, now and then with a fraction or a large coefficient."""
    unusual = [Fraction(-2, 7), 65521, 2**31 - 1, 10**12 + 39]
    while True:
        f = sum(
            (rng.choice(unusual) if rng.random() < 0.08 else rng.choice([1, -1, 1, -1, 2, -3, 5]))
            * math.prod(rng.choices(ring.gens, k=degree if homogeneous or not k else rng.randint(0, degree)))
            for k in range(terms)
        )
        if f:
            return f


def ideal_problem(seed, large):
    rng = random.Random(f"ideal {seed}")
    size = rng.choice([1, 2, 2, 3, 3, 3, 4, 5] if large else [1, 2, 2, 2, 3, 3])
    ring = PolynomialRing(list("xyzuv"[:size]), rng.choice(CHARACTERISTICS), random_order(rng, size))
    kind = rng.choice(["sparse", "sparse", "homogeneous", "binomial", "points", "factored"])
    top = 3 if size <= 2 + large else 2

    def polynomial(terms=3, degree=top):
        return random_polynomial(
            rng, ring, rng.randint(1, terms), rng.randint(1, degree), kind == "homogeneous"
        )

    count = rng.choice([size, size, rng.randint(0, size + 1)])
    if kind == "points" and size <= 3:  # zero-dimensional, often with multiple points
        gens = [v**2 + rng.randint(0, 1) * polynomial(3, 1) - rng.randint(0, 3) for v in ring.gens]
        gens[0] = gens[0] ** rng.randint(1, 2)
    elif kind == "factored":  # several components, so that quotients and saturations differ
        factors = [polynomial(2, 1) for _ in range(4)]
        gens = [math.prod(rng.choices(factors, k=rng.randint(2, 3))) for _ in range(count)]
    else:
        gens = [polynomial(2 if kind == "binomial" else 3 + large) for _ in range(count)]
    if gens and rng.random() < 0.2:
        gens.insert(rng.randrange(len(gens)), rng.choice([ring.zero, gens[0], gens[-1] * ring.gens[0]]))
    related = [
        *ring.gens,
        *(factor for g in gens if g for factor, _ in g.factor()[1] if factor.degree() <= 2),
    ]
    others = [rng.choice([rng.choice(related), polynomial(2, 2)]) for _ in range(rng.randint(1, 2))]
    f = rng.choice(
        [rng.choice(related), polynomial(), sum((g * polynomial(2, 1) for g in gens[:2]), ring.zero)]
    )
    return IdealProblem(
        ring, gens, others, f, rng.sample(ring.names, rng.randrange(size)), rng.random() < 0.5
    )


def map_problem(seed, large):
    rng = random.Random(f"map {seed}")
    size = rng.randint(1, 2 + large)
    ring = PolynomialRing(list("stu"[:size]), rng.choice(CHARACTERISTICS))
    kind = rng.choice(["monomial", "homogeneous", "affine", "rational"])
    degree = rng.randint(1, 4 if kind == "monomial" and large else 3 if size == 1 else 2)
    denominator = random_polynomial(rng, ring, 2, 1)
    fractions = {}
    for name in "abcdef"[: rng.randint(1, size + 2 + large * (kind == "monomial"))]:
        terms = 1 if kind == "monomial" else rng.randint(1, 2 + large)
        top = random_polynomial(rng, ring, terms, degree, homogeneous=kind == "homogeneous")
        top = ring(rng.randint(0, 2)) if rng.random() < 0.05 else top
        fractions[name] = top, rng.choice([denominator, ring.one]) if kind == "rational" else ring.one
    return MapProblem(ring, fractions, rng.random() < 0.5)


def table_problem(seed, large):
    rng = random.Random(f"table {seed}")
    shape = rng.choice([(2, 3), (3, 3), (2, 2, 2), (2, 2, 3), (2, 1, 3), (2, 3, 3), (2, 2, 2, 2), (3, 3, 3)])
    axes, cells = range(len(shape)), list(np.ndindex(shape))
    subsets = list(combinations(axes, rng.choice([1, 2, 2, len(shape) - 1]) if len(shape) > 2 else 1))
    margins = subsets if rng.random() < 0.5 else rng.sample(subsets, rng.randint(1, len(subsets)))
    tight = len(margins) == len(subsets) and len(margins[0]) > 1
    counts = np.zeros(shape, np.int64)
    for cell in rng.choices(
        cells, k=rng.randint(0, (16 + 8 * large if tight else 3 + (len(cells) < 13) * 3))
    ):
        counts[cell] += 1
    slack = np.array([rng.randint(0, 2) for _ in cells]).reshape(shape)
    known = {cell: int(counts[cell]) for cell in rng.sample(cells, 2)}
    of = tuple(sorted(rng.sample(axes, rng.randint(1, len(shape)))))
    return TableProblem(
        counts,
        margins,
        counts + slack if rng.random() < 0.25 else None,
        known if rng.random() < 0.2 else None,
        of,
    )
