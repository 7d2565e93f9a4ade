"""Arithmetic, text, conversion and determinants, against Singular, SymPy and bare python-flint."""

import pickle
import tempfile
from functools import partial
from pathlib import Path

import sympy

from algebra import Ideal, LimitExceeded, Polynomial, PolynomialRing, determinant, minors, to_singular
from benchmarks.harness import Case, timed
from benchmarks.peers import timed_singular

POINT = [3, -2, 5, 7, -1, 2, 4, -3]


def ring(size):
    return PolynomialRing([f"x{k}" for k in range(size)])


def declared(size):
    return to_singular(ring(size).ideal([]))


def linear(size):
    return "(" + " + ".join(f"x{k}" for k in range(size)) + " - 3)"


def dense(degree, size=8):
    """Return a fresh polynomial with every monomial up to `degree`."""
    return ring(size)(f"{linear(size)}^{degree}")


def value(f):
    """Summarize a polynomial by its length and its value at one point."""
    return f"{len(f)},{f.evaluate((POINT * len(f.ring.names))[: len(f.ring.names)])}"


def singular_value(size, setup, work):
    """Time `work`, which sets the polynomial g, and summarize g as `value` does."""
    point = ",".join(map(str, (POINT * size)[:size]))
    return timed_singular(
        f"{declared(size)} map at = R, {point}; poly g; {setup}",
        work,
        'string(size(g)) + "," + string(at(g))',
    )


def against_singular(name, size, prepare, work, setup, singular_work):
    def ours():
        given = prepare()
        return timed(lambda: work(given), value)

    return Case(
        name,
        ours,
        "Singular",
        lambda: singular_value(size, setup() if callable(setup) else setup, singular_work),
    )


def against_sympy(name, ours, theirs, **options):
    return Case(name, ours, "SymPy", theirs, **options)


def by_degree(degree):
    label, power = f"{len(dense(degree)):,} terms", f"{linear(8)}^{degree}"
    text, f = (lambda: str(dense(degree))), partial(dense, degree)
    made = f"poly f = {power};"
    yield against_singular(f"power, {label}", 8, partial(dense, 1), lambda g: g**degree, "", f"g = {power};")
    yield against_singular(
        f"parse, {label}",
        8,
        text,
        lambda s: ring(8)(s),
        lambda: f'string s = "g = {text()};";',
        "execute(s);",
    )
    yield against_singular(
        f"substitute, {label}", 8, f, lambda g: g.subs({"x0": "x1 + 2"}), made, "g = subst(f, x0, x1 + 2);"
    )
    yield against_singular(
        f"derivative, {label}", 8, f, lambda g: g.derivative("x3"), made, "g = diff(f, x3);"
    )
    yield against_singular(
        f"divide with remainder, {label}",
        8,
        f,
        lambda g: g % g.ring("x0^2 - x1*x2 + 1"),
        made + "ideal d = std(x0^2 - x1*x2 + 1);",
        "g = reduce(f, d);",
    )
    yield Case(
        f"print, {label}",
        lambda: timed(partial(str, f()), lambda s: s.replace(" ", "")),
        "Singular",
        lambda: timed_singular(declared(8) + made, "string s = string(f);", "s"),
    )

    def round_trip(g):
        return pickle.loads(pickle.dumps(g))

    def sympy_poly():
        return sympy.Poly.from_dict(dict(f().terms()), sympy.symbols("x:8"))

    yield against_sympy(
        f"pickle and load, {label}",
        lambda: timed(partial(round_trip, f()), len),
        lambda: timed(partial(round_trip, sympy_poly()), lambda g: len(g.terms())),
        slow=degree > 10,
    )
    yield Case(f"display in a notebook, {label}", lambda: timed(f()._repr_latex_), target_seconds=1)
    yield Case(f"save and load, {label}", lambda: timed(partial(saved_and_loaded, ring(8).ideal([f()]))))
    if degree < 10:
        yield against_sympy(
            f"to SymPy, {label}",
            lambda: timed(f().to_sympy, lambda e: len(e.args)),
            lambda: timed(sympy_poly().as_expr, lambda e: len(e.args)),
        )
        yield against_sympy(
            f"from SymPy, {label}",
            lambda: timed(partial(ring(8), f().to_sympy()), len),
            lambda: timed(partial(sympy.Poly, f().to_sympy()), lambda g: len(g.terms())),
        )


def saved_and_loaded(ideal):
    with tempfile.TemporaryDirectory() as folder:
        ideal.save(Path(folder) / "ideal.txt")
        return Ideal.load(Path(folder) / "ideal.txt")


def product(degree):
    base = f"poly f = {linear(4)}^{degree};"
    return against_singular(
        f"product, degree {degree} in 4 variables",
        4,
        partial(dense, degree, 4),
        lambda f: f * (f + 1),
        base,
        "g = f*(f + 1);",
    )


def factoring(degree):
    text = f"({linear(4)}^{degree} + x0)*({linear(4)}^{degree} - x1*x2)*(x0^{degree} - x3)"
    return Case(
        f"factor, degree {3 * degree} in 4 variables",
        lambda: timed(ring(4)(text).factor, lambda found: str(len(found[1]))),
        "Singular",
        lambda: timed_singular(f"{declared(4)} poly f = {text};", "ideal F = factorize(f, 1);", "size(F)"),
    )


def generic(rows, columns):
    gens = ring(rows * columns).gens
    return [gens[columns * k : columns * (k + 1)] for k in range(rows)]


def generic_in_singular(rows, columns):
    return f"matrix M[{rows}][{columns}] = maxideal(1);"


def generic_determinant(n):
    prepare = partial(generic, n, n)
    return against_singular(
        f"determinant, generic {n}x{n}", n * n, prepare, determinant, generic_in_singular(n, n), "g = det(M);"
    )


def generic_minors(rows, columns, size):
    setup = declared(rows * columns) + generic_in_singular(rows, columns)
    return Case(
        f"minors of size {size}, generic {rows}x{columns}",
        lambda: timed(partial(minors, generic(rows, columns), size), lambda found: str(len(found))),
        "Singular",
        lambda: timed_singular(setup, f"ideal J = minor(M, {size});", "size(J)"),
    )


def conversion(size, degree):
    """Time the way to the engine's arrays and back, beside python-flint's own way by a dict."""

    def ours(f):
        return Polynomial.from_terms(f.ring, f.to_terms()).to_flint()

    def bare(f):
        return f.ring.context.from_dict(f.to_flint().to_dict())

    return Case(
        f"conversion to arrays and back, degree {degree} in {size} variables",
        lambda: timed(partial(ours, dense(degree, size))),
        "python-flint",
        lambda: timed(partial(bare, dense(degree, size))),
    )


def refusal():
    try:
        PolynomialRing("x y z")("(x+y+z)^1000000")
    except LimitExceeded:
        return
    raise AssertionError("the power was not refused")


CASES = [
    *(case for degree in (2, 7, 11) for case in by_degree(degree)),
    *map(product, (4, 10, 15)),
    *map(factoring, (2, 5, 8)),
    *map(generic_determinant, (4, 7, 8)),
    *(generic_minors(*sizes) for sizes in ((3, 4, 2), (6, 8, 3), (8, 9, 4))),
    *(conversion(*sizes) for sizes in ((8, 7), (12, 5), (200, 2))),
    Case("refuse (x+y+z)^1000000", refusal, target_seconds=1),
]
