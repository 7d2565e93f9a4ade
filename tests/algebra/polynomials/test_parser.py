import random
from fractions import Fraction

import pytest
import sympy

from algebra import AlgstatError, InputError, LimitExceeded, PolynomialRing, limits
from algebra.polynomials import expanded, parser

R = PolynomialRing("x y z")
x, y, z = R.gens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.144xy + 0.018x^2 + 0.05x - 1.577", (144 * x * y + 18 * x**2 + 50 * x - 1577) / 1000),
        ("x/2 - y", Fraction(1, 2) * x - y),
        ("2x + 3y - x", x + 3 * y),
        ("x**2 − y\n  + 1\r\n", x**2 - y + 1),
        ("-x^2", -(x**2)),
        ("-2^2", -4),
        ("x^2/3", x**2 / 3),
        ("x*-y - -z", z - x * y),
        ("2(x + 1)(x - 1)", 2 * x**2 - 2),
        ("x y^2 z", x * y**2 * z),
        ("xy^2", x * y**2),
        ("3x2y-1/2z10+1", 3 * x**2 * y - z**10 / 2 + 1),
        ("x²y³ · z", x**2 * y**3 * z),
        ("[x + {y - 1}]^{2}", (x + y - 1) ** 2),
        ("1.5e-3*x + .5 + 2.", 3 * x / 2000 + Fraction(5, 2)),
        ("x/(1 + 1)/2^-1", x),
        ("x^(2*3 - 1) + y^0 + 0^0", x**5 + 2),
        ("x^70000 - 1", x**70000 - 1),
        ("\ufeffx\u00a0+\u200b1", x + 1),
        pytest.param("1" + "0" * 5000 + "*x", 10**5000 * x, id="past Python's limit on digits"),
    ],
)
def test_text_as_people_type_it(text, expected):
    assert R(text) == expected


@pytest.mark.parametrize(
    ("text", "cause", "column"),
    [
        ("x + w", "unknown variable 'w'", 5),
        ("x1 + y", "unknown variable 'x1'", 1),
        ("x(2)", "unknown variable", 1),
        ("xx", "unknown variable 'xx'", 1),
        ("x + ", "ends too early", 5),
        ("", "empty", 1),
        ("y*(x + 1", "never closed", 3),
        ("x + 1)", "closes nothing", 6),
        ("(x + 1]", "does not match", 7),
        ("x 2", "operator is missing", 3),
        ("1,5*x", "unexpected ','", 2),
        ("x = 1", "write an equation", 3),
        ("x/0", "division by zero", 3),
        ("x/(y - y)", "division by zero", 3),
        ("1/x", "only by a number", 3),
        ("x/2y", "ambiguous", 4),
        ("x^-1", "non-negative", 1),
        ("x^y", "whole number", 3),
        ("x^(1/2)", "whole number", 3),
        ("x^2^3", "ambiguous", 4),
        ("__import__('os')", "unexpected '_'", 1),
        ("   2\n- x  + y", "from_macaulay2", 1),
    ],
)
def test_errors_name_the_cause_and_the_place(text, cause, column):
    with pytest.raises(InputError, match=f"(?s){cause}.*line 1, column {column}:"):
        R(text)


def test_two_lines_are_not_silently_multiplied():
    with pytest.raises(InputError, match=r"(?s)missing between two lines.*line 2, column 1"):
        R("x + y\nz - 1")


def test_an_error_deep_in_a_long_text_is_placed_and_short():
    with pytest.raises(InputError, match="line 1001, column 3") as error:
        R("x*y +\n" * 1000 + "3*w")
    assert len(str(error.value)) < 200


def test_exponents_are_not_reduced_modulo_the_characteristic():
    S = PolynomialRing("x", 3)
    assert S("x^(2 + 2)").degree() == 4
    with pytest.raises(InputError, match="division by zero in F_3"):
        S("3*x/6")


def test_indexed_names_find_their_variable():
    S = PolynomialRing("x1 p_1_11 q12")
    assert S("x(1) + x_(1)*p_(1,11) + p(1)(11)^2 + q[1,2]") == S("x1 + x1*p_1_11 + p_1_11^2 + q12")


@pytest.mark.parametrize(
    ("names", "text"), [("a b ab c bc", "abc"), ("e x", "2e-3"), ("e x", "2e2"), ("x x1", "x(1)")]
)
def test_ambiguous_text_is_refused(names, text):
    for padding in ("", " + 1" * 100):
        with pytest.raises(InputError, match="ambiguous"):
            PolynomialRing(names)(text + padding)


@pytest.mark.parametrize(
    "text",
    [
        "(x+y+z)^1000000",
        "x^(2^32)",
        "x^2147483647*x",
        "x^2147483647*x" + " + x" * 100,
        "((9^999)^999)^999",
        "1e999999999",
        "9^1000000*" * 2000 + "1",
        "1e99999*" * 2000 + "1",
        "9^1000000*(x+y+z+1)^40",
        "(x+y+z+1)^40 + 1/9^1000000",
        "(" * 100_000 + "x",
        "x^(" * 1000,
        "(x+y+1)^200*(z+1)^5000",
    ],
    ids=lambda text: text[:20],
)
def test_text_past_a_limit_is_refused(text):
    with pytest.raises(LimitExceeded, match="limit"):
        R(text)


def test_nesting_up_to_the_limit_is_read():
    assert R("(" * 100 + "x" + ")" * 100) == x
    assert R("1^(" * 100 + "1" + ")" * 100) == 1


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(["x", "y", "z", "2", "7", "11"])
    a, b = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    return rng.choice([f"{a} + {b}", f"{a}-{b}", f"{a}*{b}", f"({a})*({b})", f"({a})**2", f"-{a}/3"])


def test_random_expressions_agree_with_sympy():
    rng = random.Random(1)
    for _ in range(150):
        text = random_expression(rng, 5)
        assert dict(R(text).terms()) == sympy.Poly(text, *sympy.symbols("x y z")).as_dict(), text


def outcome(ring, text):
    try:
        with limits(seconds=20):
            return ring(text)
    except AlgstatError as error:
        assert "time limit" not in str(error), text
        return type(error)


PIECES = [*"xyze+-*/^()[]{}.,_ \n0123456789²−=\0é٣\ud800", "**", "x1", "99999999999", "1e5", "(x+y)", "^2"]


@pytest.mark.parametrize("characteristic", [0, 2, 65521])
def test_any_text_gives_a_value_or_our_error_by_either_route(characteristic, monkeypatch):
    rng = random.Random(characteristic)
    rings = [PolynomialRing(names, characteristic) for names in ("x y z", "x x1 y e z_1")]
    monkeypatch.setattr(expanded, "CHUNK_CHARACTERS", 5)
    values = 0
    for _ in range(2500):
        ring = rng.choice(rings)
        characters = list(rng.choice([random_expression(rng, 3), "3*x^2*y - 1/5*y + 0.5x - y*3", ""]))
        for _ in range(rng.randrange(4)):
            start = rng.randint(0, len(characters))
            characters[start : start + rng.randrange(2)] = rng.choices(PIECES, k=rng.randrange(3))
        text = "".join(characters)
        monkeypatch.setattr(parser, "LONG_CHARACTERS", 10**9)
        full = outcome(ring, text)
        monkeypatch.setattr(parser, "LONG_CHARACTERS", 0)
        assert outcome(ring, text) == full, text
        if not isinstance(full, type):
            assert ring(str(full)) == full, text
            values += 1
    assert values > 300
