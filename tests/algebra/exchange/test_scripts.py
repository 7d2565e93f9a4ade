from itertools import product

import pytest
from oracles import reduced_basis

from algebra import (
    Block,
    InputError,
    PolynomialRing,
    Weighted,
    from_macaulay2,
    from_singular,
    to_macaulay2,
    to_singular,
)
from algebra.exchange.names import macaulay2_names, singular_names, unused
from benchmarks import peers

needs_singular = pytest.mark.skipif(not peers.installed("Singular"), reason="Singular is not installed")
needs_macaulay2 = pytest.mark.skipif(not peers.installed("M2"), reason="Macaulay2 is not installed")

ORDERS = [
    "grevlex",
    "deglex",
    "lex",
    Weighted([2, 1, 3, 1]),
    Block(("deglex", 1), (Weighted([1, 2]), 2), ("lex", 1)),
    Block(("grevlex", 2), ("deglex", 2)),
]
NAMES = ["x y z e", "size pi θ v1", "R I R1 I_1", "p p_1 q_1_11 q_01", "x x2 o1 a_b", "theta1 ideal quit w_3"]


def ideals():
    """Yield ideals in every order, field and kind of name; the first generator spells out the order."""
    for k, (order, characteristic) in enumerate(product(ORDERS, [0, 2, 2**31 - 1])):
        ring = PolynomialRing(NAMES[(k + k // 6) % 6], characteristic, order)
        a, b, c, d = ring.gens
        spelled = ring.from_terms(dict.fromkeys(product(range(3), repeat=4), 1))
        yield ring.ideal([spelled, -(a**2) / 3 + 10**12 * b * c, b**2 - d, c * d - a + ring(1) / 7])


def extremes():
    ring = PolynomialRing("x y z t u v w s")
    return [ring.ideal(gens) for gens in ([], [1], ["1/2", "3^50"], ["x^70000 - y"])]


def monomials(line, read, ring):
    return [read(ring, term)[0].leading_exponents() for term in line.split("+")]


@needs_singular
def test_singular_runs_the_export_and_agrees():
    for ideal in ideals():
        ring, name = ideal.ring, unused("I", ideal.ring.names)
        commands = f'{name}[1]; "@"; {name}; "@"; option(redSB); std(ideal({name}[2..4]));'
        first, gens, basis = peers.singular(to_singular(ideal) + commands).split("@")
        assert monomials(first, from_singular, ring) == [m for m, _ in ideal.gens[0].terms()]
        assert from_singular(ring, gens) == list(ideal.gens)
        assert {f.monic() for f in from_singular(ring, basis)} == set(reduced_basis(ring, ideal.gens[1:]))
    for ideal in extremes():
        printed = peers.singular(to_singular(ideal) + "print(I);")
        assert from_singular(ideal.ring, printed) == (list(ideal.gens) or [0])


@needs_singular
def test_singulars_short_form_is_read():
    ring = PolynomialRing("x y z")
    f = ring("(x/2 - 3*y^5 + z - 1)^4")
    assert ring(peers.singular(f"ring r = 0, (x,y,z), dp; poly f = {f}; f;")) == f


@needs_macaulay2
def test_macaulay2_runs_the_export_and_its_layouts_are_read():
    cases = [*ideals(), *extremes()]
    layouts = [
        "toString {0}_0",
        "toString {0}",
        "{0}",
        "{0}_*",
        "toString gens {0}",
        'wrap(79, "-", net {0})',
    ]
    script = ""
    for ideal in cases:
        name = unused("I", ideal.ring.names)
        script += to_macaulay2(ideal) + "\n"
        script += "".join(f'print({layout.format(name)}); print "@";\n' for layout in layouts)
        script += "".join(f"{stem} = symbol {stem};" for stem in ("R", "I", "R1", "I1", "p", "q", "w")) + "\n"
    printed = iter(peers.macaulay2(script).split("@\n"))
    for ideal in cases:
        first = next(printed)
        if len(ideal.gens) == 4:
            assert monomials(first, from_macaulay2, ideal.ring) == [m for m, _ in ideal.gens[0].terms()]
        for layout in layouts[1:]:
            assert from_macaulay2(ideal.ring, next(printed)) == (list(ideal.gens) or [0]), layout


@needs_singular
@needs_macaulay2
def test_no_reserved_word_is_exported_as_it_is():
    words = peers.singular('string(reservedNameList()) + "," + string(names(Top));').strip().split(",")
    assert len(words) > 100 and not set(singular_names(words)) & set(words)
    words = peers.macaulay2('scan(apropos "", s -> print toString s)').split()
    assert len(words) > 100 and not set(macaulay2_names(words)) & set(words)


def test_a_macaulay2_session_is_read():
    ring = PolynomialRing("x_1 y")
    session = (
        "              1 2           10   3\n"
        "o3 = ideal (- -x  + 3x y - y  , ---)\n"
        "              2 1     1         100\n"
        "\n"
        "o3 : Ideal of R\n"
    )
    assert from_macaulay2(ring, session) == [ring("-x_1^2/2 + 3*x_1*y - y^10"), ring("3/100")]
    assert from_macaulay2(PolynomialRing("x y"), "| x2-1/2y xy |") == from_singular(
        PolynomialRing("x y"), "x2-1/2y,\nxy"
    )
    with pytest.raises(InputError, match="not aligned"):
        from_macaulay2(ring, "2\ny  + 1")
