"""Sections 22.2.2 and 22.2.3, and Figures 2.2 to 2.5: the Swiss Francs estimates and their fibres."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product

from algebra import Ideal, PolynomialRing, determinant
from models import Fibre, LatentClassModel, Table
from verify import claim, not_checkable

CHAPTER = 22

SIDE = range(4)
PAIRS = list(product(SIDE, SIDE))
DATA = [[4 if i == j else 2 for j in SIDE] for i in SIDE]
AXES = ("w1", "a11", "b11")

Counts = Sequence[Sequence[int]]


def block_table(partner: int) -> Counts:
    """Return a global maximum, times 40: the one that pairs the first level with `partner`."""
    return [[3 if (i in (0, partner)) == (j in (0, partner)) else 2 for j in SIDE] for i in SIDE]


def corner_table(level: int) -> Counts:
    """Return a local maximum, times 120: the one that fits the row and column of `level` exactly."""
    return [[3 * DATA[i][j] if level in (i, j) else 8 for j in SIDE] for i in SIDE]


def fibre(counts: Counts) -> Fibre:
    return Fibre(LatentClassModel((4, 4), classes=2), Table(counts))


def surface(counts: Counts, axes: Sequence[str] = AXES) -> str:
    (equation,) = fibre(counts).projection(axes, proof=True).groebner_basis(proof=True)
    return str(equation.primitive())


def grouped(surfaces: Sequence[str]) -> dict[str, list[int]]:
    return {one: [k for k, other in enumerate(surfaces, 1) if other == one] for one in surfaces}


@cache
def lagrange_ideal() -> Ideal:
    """Return the derivatives of (22.3), each one by a probability multiplied by that probability."""
    ring = PolynomialRing([*(f"{x}{i + 1}{j + 1}" for x in "ph" for j, i in PAIRS), "h0"], order="lex")
    p, h = ([[ring(f"{x}{i + 1}{j + 1}") for j in SIDE] for i in SIDE] for x in "ph")
    constraints = {
        h[i][j]: determinant([[p[r][c] for c in SIDE if c != j] for r in SIDE if r != i]) for j, i in PAIRS
    }
    constraints[ring("h0")] = sum((p[i][j] for i, j in PAIRS), -ring.one)
    penalty = sum((multiplier * g for multiplier, g in constraints.items()), ring.zero)
    scores = [DATA[i][j] + p[i][j] * penalty.derivative(p[i][j]) for j, i in PAIRS]
    return ring.ideal([*scores, *constraints.values()])


def substituted(counts: Counts) -> Ideal:
    """Return the Lagrange equations at a table, still in the ring of all 33 unknowns."""
    ring, total = lagrange_ideal().ring, sum(map(sum, counts))
    values = {f"p{i + 1}{j + 1}": Fraction(counts[i][j], total) for i, j in PAIRS}
    return ring.ideal([g.subs(values) for g in lagrange_ideal().gens])


@claim(
    "lagrange-33",
    where="22.2.2, (22.3)",
    printed={"equations": 33, "first": True, "seventeenth": True},
    evidence="proved",
    note="The terms shown of the first equation and all of the seventeenth are compared with the listing. "
    "(22.3) leaves out a sum over i and j.",
)
def lagrange_equations() -> dict[str, object]:
    """The derivatives of the Lagrange function give 33 polynomial equations."""
    ring, equations = lagrange_ideal().ring, lagrange_ideal().gens
    first = ring("4 + h0*p11 + h23*p11*p32*p44 - h23*p11*p34*p42 + h24*p11*p32*p43")
    minor = ring("p22*p33*p44 - p22*p34*p43 - p32*p23*p44 + p32*p24*p43 + p42*p23*p34 - p42*p24*p33")
    return {
        "equations": len(set(equations)),
        "first": set(first.terms()) <= set(equations[0].terms()),
        "seventeenth": equations[16] == minor,
    }


@claim(
    "dim-28",
    where="22.2.2",
    printed={"dimension": 28},
    expected={"dimension": 28, "of the multipliers": 12, "at a local maximum": 28},
    evidence="proved",
    note="The number is right, but its reason, the 17 multipliers, is false: 28 = 16 + 12, since the 16 "
    "probabilities stay in the ring as free unknowns.",
)
def dimension_at_the_estimate() -> dict[str, int]:
    """Substituting the estimate into the 33 equations leaves an ideal of dimension 28."""
    ideal = substituted(block_table(1))
    multipliers = PolynomialRing([name for name in ideal.ring.names if name.startswith("h")])
    return {
        "dimension": ideal.dimension(proof=True),
        "of the multipliers": multipliers.ideal(ideal.gens).dimension(proof=True),
        "at a local maximum": substituted(corner_table(0)).dimension(proof=True),
    }


@claim(
    "dim-zero",
    where="22.2.2",
    printed=0,
    expected={"the data": -1, "the uniform table": -1},
    verdict="false",
    evidence="proved",
    note="A non-solution gives the unit ideal, and with 16 free unknowns 0 cannot occur. The test also "
    "rejects tables of rank one, where the gradients of the minors vanish.",
)
def dimension_at_a_non_solution() -> dict[str, int]:
    """A table that is not a solution leaves an ideal of dimension zero."""
    tables = {"the data": DATA, "the uniform table": [[1] * 4] * 4}
    return {name: substituted(table).dimension(proof=True) for name, table in tables.items()}


@claim("fibre-dim", where="22.2.3", printed={2}, evidence="proved", note="For all seven maxima.")
def dimension_of_the_fibres() -> set[int]:
    """The parameters that give the estimate form a space of dimension 2."""
    tables = [*map(block_table, (1, 2, 3)), *map(corner_table, SIDE)]
    return {fibre(table).dimension(proof=True) for table in tables}


@claim(
    "surface",
    where="22.2.3, 22.2.4",
    printed="80*w1*a11*b11 - 20*w1*a11 - 20*w1*b11 + 6*w1 - 1",
    evidence="proved",
    note="That is 5 w (4a - 1)(4b - 1) = 1 - w.",
)
def projection_of_the_fibre() -> str:
    """The fibre's projection to (w1, a11, b11) is a cubic surface."""
    return surface(block_table(1))


@claim(
    "one-to-one",
    where="22.2.3",
    printed={"injective": True, "missed": []},
    expected={"injective": True, "missed": ["w1 - 1", "16*a11*b11 - 4*a11 - 4*b11 + 1"]},
    verdict="false",
    evidence="proved",
    note="It holds off w1 = 1. The surface's two lines there, a11 = 1/4 and b11 = 1/4, have no preimage.",
)
def surface_determines_the_fibre() -> dict[str, object]:
    """The points of the surface correspond one to one with those of the fibre."""
    ideal = fibre(block_table(1)).ideal
    cubic = PolynomialRing(AXES)(surface(block_table(1)))
    ring = PolynomialRing([*ideal.ring.names, "u"])
    # The fibre is isomorphic to the surface off w1 = 1 if u = 1/(1 - w1) exists on it, and every other
    # parameter is a polynomial in u and the axes.
    inverted = ring.ideal([*ideal.gens, "u*(1 - w1) - 1"])
    others = [name for name in ideal.ring.names if name not in AXES]
    ordered = PolynomialRing([*others, "u", *AXES], order="lex")
    leading = {str(g.leading_monomial()) for g in ordered.ideal(inverted.gens).groebner_basis(proof=True)}
    avoids = ideal.ring.ideal([*ideal.gens, "w1 - 1"]).is_unit(proof=True)
    lines = cubic.ring.ideal([cubic, "w1 - 1"]).groebner_basis(proof=True)
    return {
        "injective": avoids and leading >= set(others),
        "missed": [str(g.primitive()) for g in lines] if avoids else [],
    }


@claim(
    "cube",
    where="22.2.3, Fig 22.3",
    printed={"valid": True},
    expected={"valid": False, "a31": Fraction(-1, 2)},
    verdict="false",
    evidence="proved",
    note="At (1/16, 1, 1/2). Valid points also need |4a - 1| and |4b - 1| to be at most min(1, (1 - w)/w).",
)
def cube_is_the_valid_part() -> dict[str, object]:
    """Every point of the surface inside the unit cube is a valid parameter."""
    space, point = fibre(block_table(1)), {"w1": "1/16", "a11": 1, "b11": "1/2"}
    (lifted,) = space.lift(point, proof=True)
    return {"valid": space.is_valid(point, proof=True), "a31": lifted["a31"]}


not_checkable(
    "fig-surface",
    chapter=2,
    where="Figs 2.2, 2.3",
    statement="The figures show the surface of Equation (2.12).",
    reason="The equation is in the book's chapter, not in the supplement. See the claim surface.",
)


@claim(
    "fig-mle-proj",
    chapter=2,
    where="Fig 2.4",
    printed="the first; the second and third",
    expected={
        "80*w1*a11*b21 - 20*w1*a11 - 20*w1*b21 + 6*w1 - 1": [1],
        "80*w1*a11*b21 - 20*w1*a11 - 20*w1*b21 + 4*w1 + 1": [2, 3],
    },
    evidence="proved",
    note="The estimates are taken to be the three block tables.",
)
def projections_of_the_global_maxima() -> dict[str, list[int]]:
    """The fibres of the three estimates project to surfaces in (w1, a11, b21), of which two coincide."""
    return grouped([surface(block_table(partner), ("w1", "a11", "b21")) for partner in (1, 2, 3)])


@claim(
    "fig-local-proj",
    chapter=2,
    where="Fig 2.5",
    printed="the first three; the last",
    expected={
        "240*w1*a11*b11 - 60*w1*a11 - 60*w1*b11 + 16*w1 - 1": [1, 2, 3],
        "80*w1*a11*b11 - 20*w1*a11 - 20*w1*b11 + 8*w1 - 3": [4],
    },
    evidence="proved",
    note="The last is taken to be the table that keeps the count 4 at (1,1).",
)
def projections_of_the_local_maxima() -> dict[str, list[int]]:
    """The fibres of three of the four local maxima project to one surface in (w1, a11, b11)."""
    return grouped([surface(corner_table(level)) for level in reversed(SIDE)])
