"""Two sources of right answers: Singular's own operations, and the plain Buchberger twin.

Each turns a problem into a dict of reduced bases, by the name of the operation.
"""

import math
from subprocess import TimeoutExpired

from algebra import Block, PolynomialRing, from_singular, to_singular
from benchmarks import peers
from tests.differential.problems import IdealProblem
from tests.oracles import normal_form, reduced_basis

BATCH_SECONDS = 5  # a usual batch takes under one


def rings_of(problem):
    """Return the ring of each answer."""
    ring, prime = problem.ring, problem.ring.characteristic
    if not isinstance(problem, IdealProblem):
        return {"kernel": PolynomialRing(list(problem.fractions), prime)}
    return dict.fromkeys(["basis", "sum", "product", "intersection", "quotient", "saturation"], ring) | {
        "grevlex": ring.with_order("grevlex"),
        "elimination": PolynomialRing([name for name in ring.names if name not in problem.removed], prime),
        "homogenization": PolynomialRing([*ring.names, "h"], prime),
        "localization": PolynomialRing([*ring.names, "h"], prime),  # I + (1 - h*f)
    }


def graph(problem):
    """Return the equations of a map's graph, where h inverts the denominators."""
    ring = PolynomialRing(["h", *problem.ring.names, *problem.fractions], problem.ring.characteristic)
    equations = [ring(name) * ring(bottom) - ring(top) for name, (top, bottom) in problem.fractions.items()]
    return ring, [*equations, 1 - ring("h") * ring(math.prod({b for _, b in problem.fractions.values()}))]


def by_twin(problems):
    return list(map(_twin_answers, problems))


def _eliminated(polynomials, removed, target):
    order = Block(("grevlex", len(removed)), ("grevlex", len(target.names)))
    ring = PolynomialRing([*removed, *target.names], target.characteristic, order)
    return [target(g) for g in reduced_basis(ring, polynomials) if not set(g.variables()) & set(removed)]


def _twin_answers(problem):
    rings = rings_of(problem)
    if not isinstance(problem, IdealProblem):
        return {"kernel": _eliminated(graph(problem)[1], ["h", *problem.ring.names], rings["kernel"])}
    ring, others, wide = problem.ring, problem.others, rings["localization"]
    gens, h = reduced_basis(rings["grevlex"], problem.gens), wide("h")

    def meet(left, right=None):
        if right is None:
            return left
        return _eliminated([h * wide(f) for f in left] + [(1 - h) * wide(g) for g in right], ["h"], ring)

    generators = {
        "basis": gens,
        "grevlex": gens,
        "sum": gens + others,
        "product": [ring(f) * g for f in gens for g in others],
        "intersection": meet(gens, others),
        "quotient": meet(*([f / g for f in meet(gens, [g])] for g in others)),
        "saturation": meet(*(_eliminated([*gens, 1 - h * wide(g)], ["h"], ring) for g in others)),
        "elimination": _eliminated(gens, problem.removed, rings["elimination"]),
        "homogenization": [f.homogenize("h") for f in gens],
        "localization": [*gens, 1 - h * wide(problem.f)],
    }
    answers = {name: reduced_basis(rings[name], found) for name, found in generators.items()}
    return answers | {"remainder": normal_form(problem.f, answers["basis"])}


def by_singular(problems):
    """Return the answers from one process; None for a problem that Singular does not finish in time."""
    if not problems:
        return []
    script = "option(redSB); option(redTail);\n" + "".join(map(_script, problems))
    try:
        printed = iter(peers.singular(_SATURATE + script, timeout=BATCH_SECONDS).split("@"))
    except TimeoutExpired:
        half = len(problems) // 2
        return by_singular(problems[:half]) + by_singular(problems[half:]) if half else [None]
    answers = []
    for problem in problems:
        found = {
            name: [f.monic() for f in from_singular(ring, next(printed)) if f]
            for name, ring in rings_of(problem).items()
        }
        if isinstance(problem, IdealProblem):
            found["remainder"] = problem.ring(next(printed))
            found["dimension"], found["degree"] = map(int, next(printed).split())
        answers.append(found)
    return answers


_SATURATE = """
proc saturated(ideal A, ideal B) {
  ideal C = std(A);
  while (1) { A = C; C = std(quotient(A, B)); if (size(reduce(C, A)) == 0) { return(A); } }
}
"""


def _script(problem):
    def listed(polynomials):
        return ", ".join(map(str, polynomials)) or "0"

    if isinstance(problem, IdealProblem):
        names = [*problem.ring.names, "h"]
        removed = "*".join(problem.removed)
        lines = [
            f"ideal A = {listed(problem.gens)}; ideal B = {listed(problem.others)}; poly f = {problem.f};",
            "ideal G = std(A);",
        ]
        values = {
            "basis": "G",
            "sum": "A + B",
            "product": "A * B",
            "intersection": "intersect(G, B)",
            "quotient": "quotient(G, B)",
            "saturation": "saturated(G, B)",
            "grevlex": "G",
            "elimination": f"eliminate(G, {removed})" if removed else "G",
            "homogenization": "homog(G, h)",
            "localization": "G + (1 - h*f)",
        }
    else:
        ring, equations = graph(problem)
        names, lines = ring.names, [f"ideal A = {listed(equations)};"]
        values = {"kernel": f"eliminate(A, {'*'.join(['h', *problem.ring.names])})"}
    lines.insert(0, f"ring W = {problem.ring.characteristic}, ({', '.join(names)}), dp;")
    for name, ring in rings_of(problem).items():
        lines += [f"setring W; ideal K = std({values[name]});", to_singular(ring.ideal([]))]
        lines.append('string(std(imap(W, K))); "@";')
    if isinstance(problem, IdealProblem):
        lines += [to_singular(problem.ring.ideal([])), 'string(reduce(imap(W, f), std(imap(W, G)))); "@";']
        lines += [to_singular(problem.ring.with_order("grevlex").ideal([]))]
        lines.append('I = std(imap(W, G)); dim(I); mult(I); "@";')
    return "\n".join(lines) + "\n"
