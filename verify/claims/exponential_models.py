"""Chapter 26: extended exponential models, on finite spaces and in the chapter's two integral examples.

K(u) is log E_p exp(u). The set K_p holds the centred u where it is finite, and S_p is its interior; by
Hölder's inequality u is in S_p exactly when K(a u) is finite for some a > 1. These definitions follow
standard usage, because the supplement leaves them to the book's chapter 19.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from models import ExponentialFamily
from verify import claim, not_checkable

CHAPTER = 26

not_checkable(
    "p19.2-1-2",
    where="Prop. 19.2 (1), (2)",
    statement="The centred Orlicz space is not separable, and its bounded variables are not dense.",
    reason="These are statements about infinite-dimensional spaces; the hypothesis excludes finite ones.",
)


@claim(
    "un-example",
    where="Prop. 19.2 (3)",
    printed="u_n is in S_p and tends in norm to u, which is outside K_p",
    expected={
        "K(u_n)": "log(n) - 1 + 1/n",
        "integral of x^(-1 + 1/n^2)": "n**2",
        "n * norm(u_n - u)": 1.1864361083,
        "K(u)": "oo",
    },
    tolerance=1e-9,
    evidence="proved",
    note="The integrals are symbolic in n. Only the constant in the norm is a numerical root.",
)
def cumulant_domain_is_not_closed() -> dict[str, Any]:
    """On [0, 1], with u = -log x - 1, the variables u_n = (1 - 1/n) u show that K_p is not closed."""
    import sympy

    x, n, s = sympy.symbols("x n s", positive=True)
    u = -sympy.log(x) - sympy.integrate(-sympy.log(x), (x, 0, 1))
    moment = sympy.integrate(sympy.exp(sympy.expand((1 - s) * u)).rewrite(sympy.Pow).powsimp(), (x, 0, 1))
    # That is E exp((1 - s) u) for every s > 0. The norm of u is 1/s where E cosh(s u) = 2.
    mean_cosh = (moment.subs(s, 1 - s) + moment.subs(s, 1 + s)) / 2
    return {
        "K(u_n)": str(sympy.expand(sympy.log(sympy.simplify(moment.subs(s, 1 / n))))),
        "integral of x^(-1 + 1/n^2)": str(
            sympy.integrate(x ** (-(1 + 1 / n) * (1 - 1 / n)).expand(), (x, 0, 1))
        ),
        "n * norm(u_n - u)": float(1 / sympy.nsolve(mean_cosh - 2, s, (0.1, 0.99), solver="bisect")),
        "K(u)": str(sympy.log(sympy.integrate(sympy.exp(u), (x, 0, 1)))),
    }


@claim(
    "xlog2x",
    where="Prop. 19.2 (3)",
    printed="u is in K_p but not in S_p",
    expected={
        "E 1/(x log^2 x)": 2.8853900818,
        "E log(x log^2 x)": -0.9114888495,
        "K(u)": 0.1481712517,
        "integrand of K(a u) at infinity, a > 1": "oo",
    },
    tolerance=1e-9,
    evidence="proved",
    note="The integrals are in closed form, after putting x = exp(-t), and are shown as decimals.",
)
def cumulant_domain_is_not_open() -> dict[str, Any]:
    """On [0, 1/2], the centred variable u = -log(x log^2 x) shows that K_p is not open."""
    import sympy

    t, excess, start = sympy.symbols("t excess start", positive=True)
    density, logarithm = 2 * sympy.exp(-t), 2 * sympy.log(t) - t  # of t, and log(x log^2 x)

    def mean(f: Any) -> Any:
        return sympy.integrate(sympy.expand(f * density), (t, start, sympy.oo)).subs(start, sympy.log(2))

    mass, centre = mean(sympy.exp(-logarithm)), mean(logarithm)
    tilted = sympy.powsimp(sympy.expand(sympy.exp(-(1 + excess) * logarithm) * density))
    return {
        "E 1/(x log^2 x)": float(mass),
        "E log(x log^2 x)": float(centre),
        "K(u)": float(sympy.log(mass) + centre),
        "integrand of K(a u) at infinity, a > 1": str(sympy.limit(tilted, t, sympy.oo)),
    }


not_checkable(
    "p19.2-3-gen",
    where="Prop. 19.2 (3)",
    statement="K_p is neither open nor closed, on every space that is not finite.",
    reason="It ranges over all such spaces. The proof gives two examples, which are checked above.",
)
not_checkable(
    "p19.2-4",
    where="Prop. 19.2 (4)",
    statement="Adding a limit of bounded variables to a member of S_p gives a member of S_p.",
    reason="On a finite space S_p is everything, so the statement has only infinite-dimensional content.",
)


@claim(
    "p19.2-4-alpha",
    where="proof of Prop. 19.2 (4)",
    printed="0 < alpha",
    expected="1 < alpha",
    verdict="misprint",
    evidence="proved",
    note="At alpha = 1 the proof's t = 1/(1 - lambda) divides by zero.",
)
def range_of_alpha() -> str:
    """For alpha > 0, the weights lambda = 1/alpha and 1 - lambda write u + v as a convex combination."""
    import sympy

    alpha = sympy.Symbol("alpha", positive=True)
    return str(sympy.solve_univariate_inequality(1 - 1 / alpha > 0, alpha))


not_checkable(
    "p19.4",
    where="Prop. 19.4",
    statement="Five descriptions of the extended exponential model are equivalent.",
    reason="On a finite space each describes all positive densities, so the equivalence cannot fail there.",
)


@claim(
    "p19.4-finite",
    where="proof of Prop. 19.4",
    printed="every case",
    expected={"cases": 500, "failures": 0},
    evidence="numerical",
    note="Random positive p and q on 2 to 8 points, to within 1e-12.",
)
def centred_logarithm_gives_the_density() -> dict[str, int]:
    """With u the centred log(q/p), q = exp(u - K(u)) p and K(u) = -E_p log(q/p), which is not negative."""
    rng = np.random.default_rng(26)
    held = []
    for size in rng.integers(2, 9, 500):
        family = ExponentialFamily(np.eye(size, dtype=int), rng.integers(1, 50, size))
        p, q = family.reference.astype(float), rng.dirichlet(np.ones(size))
        v = np.log(q / p)
        u = v - p @ v
        errors = [family.cumulant(u) + p @ v, *(family.distribution(u) - q)]
        held.append(max(map(abs, errors)) < 1e-12 and family.cumulant(u) >= 0)
    return {"cases": len(held), "failures": len(held) - int(sum(held))}


not_checkable(
    "p19.5-1",
    where="Prop. 19.5 (1)",
    statement="The boundary of the model is the set of ends of exponential arcs that cannot be prolonged.",
    reason="On a finite space every arc can be prolonged, and this boundary is empty.",
)


@claim(
    "p19.5-2",
    where="Prop. 19.5 (2)",
    printed="every case",
    expected={"cases": 500, "failures": 0},
    note="Exact, for random densities on 2 to 8 points and alpha = 1, 2, 3.",
)
def mixtures_keep_a_negative_moment() -> dict[str, int]:
    """E_p (q/p)^(-alpha) is a convex function of q, so the extended model is convex."""
    rng = np.random.default_rng(26)
    held = []
    for size in rng.integers(2, 9, 500):
        p, q1, q2 = (ExponentialFamily([range(size)], rng.integers(1, 50, size)).reference for _ in range(3))
        share, alpha = Fraction(int(rng.integers(0, 21)), 20), int(rng.integers(1, 4))
        mixed, first, second = (p @ (q / p) ** -alpha for q in (share * q1 + (1 - share) * q2, q1, q2))
        held.append(mixed <= share * first + (1 - share) * second)
    return {"cases": len(held), "failures": len(held) - sum(held)}


@claim(
    "t19.2-finite",
    where="Thm 19.2 (1), (2), (3a), (4)",
    printed="v_n tends to log(q/p); if q has zeros, K(u_n) tends to infinity, and so does u_n where q > 0",
    expected={
        "q": [Fraction(1, 2), Fraction(1, 2), 0],
        "exp(v)": [Fraction(3, 2), Fraction(3, 2), 0],
        "exp(K(u_n) - n)": Fraction(2, 3),
        "cases": 20,
        "failures": 0,
    },
    note="The values are for p uniform and u_n = (n, n, -2n). The cases are random sequences u + n d on 2 "
    "to 5 points, with d = 0 for full support. In the proof of (2), v_n < u_n should allow equality.",
)
def limits_on_a_finite_space() -> dict[str, Any]:
    """If the densities exp(v_n) p tend to q, where v_n = u_n - K(u_n), the limits are as stated."""
    import sympy

    n = sympy.Symbol("n", positive=True)
    z = sympy.Symbol("z", positive=True)  # exp(n), in which the limits are of rational functions

    def limit_of_exp(f: Any) -> Any:
        return sympy.limit(sympy.exp(sympy.expand(f)).subs(n, sympy.log(z)), z, sympy.oo)

    rng = np.random.default_rng(26)
    held = []
    for case, size in enumerate(rng.integers(2, 6, 20)):
        weights, draws = rng.integers(1, 3, size), rng.integers(-1, 2, (2, size)) * [[1], [case % 4 > 0]]
        start, direction = rows = draws * weights.sum() - (draws @ weights)[:, None]  # centred
        family = ExponentialFamily(rows, weights)
        q = family.limit(
            [0, 1], [int(w) * Fraction(2) ** int(a) for w, a in zip(weights, start, strict=True)]
        )
        u = [int(a) * sympy.log(2) + int(d) * n for a, d in zip(start, direction, strict=True)]
        cumulant = family.cumulant([sympy.log(2), n])
        ratios, growth = [limit_of_exp(x - cumulant) for x in u], limit_of_exp(cumulant)
        ends = [limit_of_exp(x) for x in u]
        held.append(
            ratios == list(q / family.reference)  # (1)
            and all(ratio <= end for ratio, end in zip(ratios, ends, strict=True))  # (2)
            and (
                ends == [ratio * growth for ratio in ratios] and growth.is_finite  # (3a)
                if q.all()
                else all(value == sympy.oo for value in [growth, *np.array(ends)[q > 0]])  # (4)
            )
        )
    example = ExponentialFamily([[1, 1, -2]])
    return {
        "q": example.limit(1).tolist(),
        "exp(v)": [limit_of_exp(d * n - example.cumulant(n)) for d in (1, 1, -2)],
        "exp(K(u_n) - n)": limit_of_exp(example.cumulant(n) - n),
        "cases": len(held),
        "failures": len(held) - sum(map(bool, held)),
    }


@claim(
    "t19.2-3b",
    where="Thm 19.2 (3b)",
    printed={"L1 distance from q_n to p": "0", "limsup K(u_n)": "oo", "limit of odd u_n": "oo"},
    expected={"L1 distance from q_n to p": "0", "limsup K(u_n)": "oo", "limit of odd u_n": "0"},
    verdict="false",
    evidence="proved",
    note="This is the likeliest reading of a garbled line. On [0, 1] let q_n = p for odd n, and for even n"
    " let it be proportional to exp(-n^2) on [0, 1/n] and 1 elsewhere. The statement is true along "
    "subsequences on which K(u_n) tends to infinity.",
)
def alternating_sequence() -> dict[str, str]:
    """If q > 0 and limsup K(u_n) is infinite, every convergent subsequence of u_n tends to infinity."""
    import sympy

    n = sympy.Symbol("n", positive=True)

    def limits(dip: Any) -> tuple[Any, Any, Any]:
        """For a density proportional to exp(-dip) on [0, 1/n]: its distance from p, K(u_n), and u_n at 1."""
        mass = sympy.exp(-dip) / n + (1 - 1 / n)
        inside, outside = -dip - sympy.log(mass), -sympy.log(mass)  # the two values of log(q_n/p)
        mean = inside / n + outside * (1 - 1 / n)
        distance = 2 * (1 - sympy.exp(inside)) / n  # twice the mass that is missing from [0, 1/n]
        return tuple(sympy.limit(f, n, sympy.oo) for f in (distance, -mean, outside - mean))

    odd, even = limits(sympy.Integer(0)), limits(n**2)
    return {
        "L1 distance from q_n to p": str(max(odd[0], even[0])),
        "limsup K(u_n)": str(max(odd[1], even[1])),
        "limit of odd u_n": str(odd[2]),
    }


@claim(
    "t19.2-jensen",
    where="proof of Thm 19.2 (4)",
    printed="left >= right",
    expected={"left": Fraction(1, 2), "right": 1},
    verdict="false",
    evidence="proved",
    note="Take u = 0 and P(A) = 1/2. Jensen's inequality gives P(A) exp(E[u | A]) on the right, with which"
    " the conclusion survives.",
)
def jensen_on_a_subset() -> dict[str, Any]:
    """By Jensen's inequality, the integral of exp(u) over A is at least exp of the integral of u over A."""
    import sympy

    x, u = sympy.Symbol("x"), sympy.Integer(0)
    subset = (x, 0, sympy.Rational(1, 2))
    return {"left": sympy.integrate(sympy.exp(u), subset), "right": sympy.exp(sympy.integrate(u, subset))}


not_checkable(
    "t19.2-as",
    where="Thm 19.2 (4)",
    statement="The limits of u_n hold almost surely, on a general space.",
    reason="It ranges over infinite spaces. It is also doubtful: convergence in L1 gives convergence only in"
    " probability.",
)
not_checkable(
    "t19.3",
    where="Thm 19.3, Cor. 19.3",
    statement="Weak, almost sure and L1 convergence of the densities are equivalent along a subsequence.",
    reason="They rest on results that the supplement does not state. On a finite space they say only that K "
    "is continuous.",
)
