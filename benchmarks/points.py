"""Ideals of points, replicates, fibres and identifiability, and the supplement's first elimination."""

import itertools
import math
import random
from functools import partial

import numpy as np
from flint import fmpq_mat

from algebra import PointSet, PolynomialRing, points_ideal
from benchmarks.harness import Case, Timed, timed
from benchmarks.peers import timed_macaulay2, timed_singular
from models import LatentClassModel, PolynomialModel, Replicates, Table
from verify.claims.image_variety import PARAMETERS, printed_ideal

NAMES = "abcde"
PRIME = 32003


def scattered(number):
    draw = random.Random(number)
    return [[code // 21**k % 21 - 10 for k in range(5)] for code in draw.sample(range(21**5), number)]


def singular_ideal(ideal, order="dp"):
    ring = ideal.ring
    equations = ", ".join(map(str, ideal.gens))
    return f"ring r = {ring.characteristic}, ({', '.join(ring.names)}), {order}; ideal I = {equations};"


def finely_timed(setup, work, summary):
    """Singular's processor clock ticks every 10 ms, so short work is repeated."""
    once = timed_singular(setup, work, summary)
    if once.seconds >= 0.05:
        return once
    many = timed_singular(setup, f"for (int k = 0; k < 50; k++) {{ {work} }}", summary)
    return Timed(many.summary, many.seconds / 50)


def ideal_case(name, points, characteristic=0, slow=False, peer=True):
    """Compare the size of the basis and the sum of its constant terms."""

    def ours():
        ring = PolynomialRing(list(NAMES), characteristic)
        return timed(
            lambda: points_ideal(ring, points).gens,
            lambda basis: f"{len(basis)} {ring(sum(g.coefficient(1) for g in basis))}",
        )

    def macaulay2():
        field = f"ZZ/{characteristic}" if characteristic else "QQ"
        rows = str(np.transpose(points).tolist()).replace("[", "{").replace("]", "}")
        return timed_macaulay2(
            f'needsPackage "Points"; K = {field}; R = K[{", ".join(NAMES)}]; M = matrix(K, {rows});',
            "G = select(last affinePoints(M, R), g -> g != 0)",
            'toString(#G) | " " | toString sum(G, g -> coefficient(1_R, g) / leadCoefficient g)',
        )

    peers = ("Macaulay2", macaulay2) if peer else ()
    return Case(f"points: {name}", ours, *peers, slow=slow)


def interpolation_case(number, slow=False):
    """The baseline is FLINT's solver, which is handed the matrix ready made."""
    ring, points = PolynomialRing(list(NAMES)), scattered(number)
    values = [k**2 % 17 for k in range(number)]

    def ours():
        return timed(lambda: PointSet(ring, points).interpolate(values), lambda f: str(f.coefficient(1)))

    def baseline():
        powers = [m.leading_exponents() for m in PointSet(ring, points).standard_monomials()]
        matrix = fmpq_mat([[math.prod(map(pow, point, power)) for power in powers] for point in points])
        return timed(lambda: matrix.solve(fmpq_mat(number, 1, values)), lambda x: str(x[0, 0]))

    return Case(f"interpolation: {number} points", ours, "FLINT solve alone", baseline, slow=slow)


def limit_case(centres, slow=False):
    """Singular is handed the local ideals, and only intersects them."""
    ring, draw = PolynomialRing("x y z"), random.Random(centres)
    offsets = list(itertools.product(range(-2, 3), repeat=3))
    places = draw.sample(list(itertools.product(range(0, 25, 5), repeat=3)), centres)
    clusters = {A: [np.add(A, offset) for offset in draw.sample(offsets, 5)] for A in places}

    def singular():
        local = Replicates(ring, clusters).local_ideals().values()
        parts = ", ".join(f"ideal({', '.join(map(str, ideal.gens))})" for ideal in local)
        return finely_timed("ring r = 0, (x, y, z), dp;", f"ideal J = std(intersect({parts}));", "vdim(J)")

    def ours():
        return str(Replicates(ring, clusters).limit_ideal().degree())

    return Case(f"limit ideal: {centres} clusters of 5", ours, "Singular", singular, slow=slow)


def printed_elimination():
    ideal = printed_ideal()
    return timed(lambda: ideal.eliminate(PARAMETERS.split()).groebner_basis(), lambda basis: str(len(basis)))


def printed_elimination_in_singular():
    setup = 'LIB "elim.lib";' + singular_ideal(printed_ideal(), "lp")
    return finely_timed(setup, f"ideal J = elim1(I, {'*'.join(PARAMETERS.split())});", "size(J)")


def projection_case(side):
    """The fibre over a block table, projected to three parameters."""
    table = Table([[3 if (2 * i < side) == (2 * j < side) else 2 for j in range(side)] for i in range(side)])

    def axes(model):
        return [model.simplices[k][0] for k in (0, 1, 3)]

    def ours():
        model = LatentClassModel((side, side), classes=2)
        return str(len(model.fibre(table).projection(axes(model)).gens[0]))

    def singular():
        model = LatentClassModel((side, side), classes=2)
        ideal = model.fibre(table).ideal
        others = "*".join(name for name in ideal.ring.names if name not in axes(model))
        return finely_timed(singular_ideal(ideal), f"ideal J = eliminate(I, {others});", "size(J[1])")

    return Case(f"fibre: project {side}x{side}", ours, "Singular", singular)


def degree_case(shape, classes, slow=False):
    """A latent class model given as a plain parametrization, so that Kruskal's theorem is not used."""

    def plain():
        model = LatentClassModel(shape, classes)
        return PolynomialModel(model.full_parametrization, simplices=model.simplices)

    def singular():
        free, draw = plain().parametrization, random.Random(0)
        ring = free.source.with_characteristic(PRIME)
        point = [draw.randrange(PRIME) for _ in ring.names]
        cells = [ring(top) for top, _ in free.fractions.values()]
        ideal = ring.ideal([f - f.evaluate(point) for f in cells])
        return finely_timed(singular_ideal(ideal), "ideal J = std(I);", "vdim(J)")

    def ours():
        model = plain()
        return timed(lambda: str(model.identifiability().degree))

    name = f"identifiability: {'x'.join(map(str, shape))}, {classes} classes"
    return Case(name, ours, "Singular, one fibre", singular, slow=slow)


def questionnaire(items, classes):
    return len(LatentClassModel((2,) * items, classes).identifiability().finite)


CASES = [
    Case("2x2x3 elimination as printed", printed_elimination, "Singular", printed_elimination_in_singular),
    ideal_case("20 over Q", scattered(20)),
    ideal_case("80 over Q", scattered(80)),
    ideal_case("200 over Q", scattered(200), slow=True),
    ideal_case("200 over Q, alone", scattered(200), peer=False),
    ideal_case("200 mod p", scattered(200), PRIME),
    ideal_case("2000 mod p", scattered(2000), PRIME, slow=True),
    ideal_case("3^5 factorial", list(itertools.product((-1, 0, 1), repeat=5))),
    *map(interpolation_case, (20, 200)),
    interpolation_case(1000, slow=True),
    *map(limit_case, (2, 10)),
    limit_case(40, slow=True),
    *map(projection_case, (4, 8, 16)),
    degree_case((2, 2, 2), 2),
    degree_case((2,) * 5, 2),
    degree_case((3, 3, 3), 3, slow=True),
    Case("identifiability: 100 items, 5 classes", partial(questionnaire, 100, 5), target_seconds=1),
]
