"""Section 22.2.1: the variety of 2x2x3 tables with two latent classes, by elimination as printed."""

from fractions import Fraction
from functools import cache
from itertools import product

from algebra import Ideal, Polynomial, PolynomialRing, determinant, minors
from models import LatentClassModel
from verify import claim, not_checkable

CHAPTER = 22

PARAMETERS = "a1 x11 x21 y11 y21 z11 z21 z31 a2 x12 x22 y12 y22 z12 z22 z32"
INDICES = list(product("12", "12", "123"))
CELLS = [f"p{i}{j}{k}" for i, j, k in INDICES]


def printed_ideal() -> Ideal:
    """Return the twelve equations of the model and the seven sums to one, in the printed ring."""
    ring = PolynomialRing([*PARAMETERS.split(), *CELLS], order="lex")
    cells = [f"p{i}{j}{k} - a1*x{i}1*y{j}1*z{k}1 - a2*x{i}2*y{j}2*z{k}2" for i, j, k in INDICES]
    sums = [
        "a1 + a2",
        "x11 + x21",
        "x12 + x22",
        "y11 + y21",
        "y12 + y22",
        "z11 + z21 + z31",
        "z12 + z22 + z32",
    ]
    return ring.ideal([*cells, *(f"{total} - 1" for total in sums)])


@cache
def image() -> Ideal:
    """Return the result of the printed elimination, proved by comparison with the model's prime ideal."""
    found = printed_ideal().eliminate(PARAMETERS.split())
    if not found.equals(
        LatentClassModel((2, 2, 3), classes=2).ideal(sum_to_one=True, proof=True), proof=True
    ):
        raise AssertionError("the elimination disagrees with the proved ideal of the model")
    return found


def by_columns(*columns: str) -> list[list[Polynomial]]:
    """Return the matrix with a row for each last index; the column "11+12" holds p11k + p12k."""
    ring = image().ring
    return [[ring("+".join(f"p{ij}{k}" for ij in column.split("+"))) for column in columns] for k in "123"]


def sum_to_one() -> Polynomial:
    return image().ring("+".join(CELLS)) - 1


@claim(
    "map-domain",
    where="22.2.1, (22.6)",
    printed=1 + 1 + 1 + 2,
    expected=9,
    verdict="misprint",
    evidence="proved",
    note="The domain has one simplex for the classes, and one for each variable and class.",
)
def dimension_of_the_domain() -> int:
    """The parameters of the 2x2x3 model range over simplices of dimensions 1, 1, 1 and 2."""
    sums = printed_ideal().gens[len(CELLS) :]
    return PolynomialRing(PARAMETERS).ideal(sums).dimension(proof=True)


@claim(
    "five-polys",
    where="22.2.1",
    printed={"degrees": [1, 3, 3, 3, 3]},
    expected={"degrees": [1, 3, 3, 3, 3], "minors of the flattening": True, "degree of the variety": 6},
    evidence="proved",
)
def generators_of_the_image() -> dict[str, object]:
    """Eliminating the parameters leaves five polynomials: the sum to one and four cubics."""
    ideal = image()
    determinantal = ideal.ring.ideal([sum_to_one(), *minors(by_columns("11", "12", "21", "22"), 3)])
    basis = ideal.groebner_basis(proof=True)
    return {
        "degrees": [g.degree() for g in basis],
        "minors of the flattening": determinantal.equals(ideal, proof=True),
        "degree of the variety": ideal.degree(proof=True),
    }


not_checkable(
    "gb-184",
    where="22.2.1",
    statement="The lex basis of the ideal has 184 elements, five of them in the cell probabilities alone.",
    reason="The printed basis is not reduced, so its size depends on the program. See also five-polys.",
)


@claim(
    "dim-7",
    where="22.2.1",
    printed=7,
    expected=9,
    verdict="false",
    evidence="proved",
    note="7 is 12 - 5, but the five equations are not independent. The Jacobian's rank is 9 too.",
)
def dimension_of_the_image() -> int | tuple[int, int]:
    """The variety of 2x2x3 tables with two classes has dimension 7."""
    by_elimination = image().dimension(proof=True)
    by_jacobian = LatentClassModel((2, 2, 3), classes=2).dimension(proof=True)
    return by_elimination if by_elimination == by_jacobian else (by_elimination, by_jacobian)


@claim(
    "four-dets",
    where="(22.1)",
    printed={"vanish on the variety": True, "define it": True},
    expected={
        "vanish on the variety": True,
        "define it": False,
        "fourth = second + third": True,
        "extra component": ["p223", "p222", "p221"],
        "its dimension": 8,
        "repaired": True,
    },
    verdict="false",
    evidence="proved",
    note="All four vanish at p111 = p122 = p213 = 1/3, which has rank 3. The repair puts the minor on the "
    "columns p11., p12., p21. in place of the fourth.",
)
def four_determinants() -> dict[str, object]:
    """The four determinants of (22.1) and the sum to one define the variety."""
    ideal, ring = image(), image().ring
    columns = [("12", "21", "22"), ("11+12", "21", "22"), ("11+21", "12", "22"), ("11", "12+21", "22")]
    four = [determinant(by_columns(*three)) for three in columns]
    printed = ring.ideal([sum_to_one(), *four])
    repaired = ring.ideal([sum_to_one(), *four[:3], determinant(by_columns("11", "12", "21"))])
    table = {cell: Fraction(cell in ("p111", "p122", "p213"), 3) for cell in CELLS}
    on_printed, on_variety = (not any(g.evaluate(table) for g in J.gens) for J in (printed, ideal))
    extra = printed.quotient(ideal, proof=True)
    return {
        "vanish on the variety": ideal.contains(printed, proof=True),
        "define it": on_printed == on_variety,
        "fourth = second + third": four[3] == four[1] + four[2],
        "extra component": [str(g) for g in extra.groebner_basis(proof=True) if len(g) == 1],
        "its dimension": extra.dimension(proof=True),
        "repaired": repaired.equals(ideal, proof=True),
    }
