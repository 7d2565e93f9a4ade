"""Section 22.1: term orders, Gröbner bases and projective space."""

from itertools import permutations

from algebra import Polynomial, PolynomialRing
from verify import claim

CHAPTER = 22


def divides(divisor: Polynomial, f: Polynomial) -> bool:
    return not f.divide([divisor])[1]


def is_groebner_basis(members: list[Polynomial], generators: list[Polynomial]) -> bool:
    ring = members[0].ring
    ideal = ring.ideal(generators)
    return ideal.contains(ring.ideal(members), proof=True) and all(
        any(divides(g.leading_monomial(), f.leading_monomial()) for g in members)
        for f in ideal.groebner_basis(proof=True)
    )


@claim(
    "degrevlex",
    where="Def 22.4",
    printed={"order": ["x^2*y^2", "x^3*z", "y^2*z^2", "y*z"], "leading term": "-2*x^2*y^2"},
    evidence="proved",
)
def order_of_the_example() -> dict[str, object]:
    """The terms of x^3 z - 2 x^2 y^2 + 5 y^2 z^2 - 7 yz in the degree reverse lexicographic order."""
    ring = PolynomialRing("x y z", order="grevlex")
    f = ring("x^3*z - 2*x^2*y^2 + 5*y^2*z^2 - 7*y*z")
    order = [str(ring.from_terms({exponents: 1})) for exponents, _ in f.terms()]
    return {"order": order, "leading term": str(f.leading_term())}


@claim(
    "gb-def",
    where="Def 22.5",
    printed={"by a member": True},
    expected={"by a member": False, "by a member's leading term": True},
    verdict="misprint",
    evidence="proved",
    note="The basis {x + 1} of the ideal (x + 1) fails the definition as printed.",
)
def definition_of_a_basis() -> dict[str, bool]:
    """Every leading term of an ideal is divisible by a member of its Gröbner basis."""
    ring = PolynomialRing("x")
    (member,) = ring.ideal(["x + 1"]).groebner_basis(proof=True)
    term = ring("x^2 - 1").leading_term()
    return {
        "by a member": divides(member, term),
        "by a member's leading term": divides(member.leading_term(), term),
    }


@claim(
    "gb-equiv",
    where="Thm 22.1(d)",
    printed={"unique remainders": True, "basis of I": True},
    expected={"unique remainders": True, "basis of I": False},
    verdict="false",
    evidence="proved",
    note="G must also generate I. Take I = (x, y) and G = {x}; remainders by G are unique because G is a "
    "basis of the ideal that it generates.",
)
def unique_remainders() -> dict[str, bool]:
    """A subset G of I that leaves unique remainders is a Gröbner basis of I."""
    x, y = PolynomialRing("x y").gens
    return {"unique remainders": is_groebner_basis([x], [x]), "basis of I": is_groebner_basis([x], [x, y])}


@claim(
    "gb-example",
    where="Defs 22.6, 22.7",
    printed={"reduced": {"y", "x"}, "minimal": [True, True]},
    evidence="proved",
)
def minimal_and_reduced_bases() -> dict[str, object]:
    """For (y^2 + yx + x^2, y + x, y), both {y, x} and {y + x, x} are minimal, and the first is reduced."""
    ring = PolynomialRing("y x", order="lex")
    y, x = ring.gens
    generators = [y**2 + y * x + x**2, y + x, y]
    minimal = [
        is_groebner_basis(members, generators)
        and all(g.leading_coefficient() == 1 for g in members)
        and not any(divides(f.leading_monomial(), g.leading_monomial()) for f, g in permutations(members))
        for members in ([y, x], [y + x, x])
    ]
    return {"reduced": set(map(str, ring.ideal(generators).groebner_basis(proof=True))), "minimal": minimal}


@claim(
    "proj-simplex",
    where="22.1.2",
    printed=True,
    expected=False,
    verdict="false",
    evidence="proved",
    note="Only its non-negative part is the simplex. No multiple of (1 : -1) sums to one.",
)
def projective_line_is_a_simplex() -> bool:
    """Projective space is the simplex, so each of its points has coordinates that sum to one."""
    ring = PolynomialRing("p1 p2 c")
    return not ring.ideal(["p1 - c", "p2 + c", "p1 + p2 - 1"]).is_unit(proof=True)
