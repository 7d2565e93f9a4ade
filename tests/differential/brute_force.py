"""Answers from first principles: counting monomials, matrices of finite algebras, and listing tables."""

import math
import random
from collections import Counter
from itertools import combinations, combinations_with_replacement, pairwise

import numpy as np
from flint import fmpq, fmpq_mat, nmod_mat

from tests.oracles import divides, normal_form


def monomials(size, degree):
    for chosen in combinations_with_replacement(range(size), degree):
        yield tuple(map(chosen.count, range(size)))


def standard_monomials(basis, size, degree):
    """Return the exponents of one degree that no leading monomial divides."""
    heads = [g.leading_exponents() for g in basis]
    return [m for m in monomials(size, degree) if not any(divides(head, m) for head in heads)]


def dimension_and_degree(basis, size):
    """Return both from a graded basis: the largest free sets of variables, and the lengths along them."""
    heads = [g.leading_exponents() for g in basis]
    for dimension in range(size, -1, -1):
        degree = 0
        for bound in combinations(range(size), size - dimension):
            local = [tuple(head[k] for k in bound) for head in heads]
            box = [max((head[k] for head in local), default=0) for k in range(len(bound))]
            degree += sum(not any(divides(head, m) for head in local) for m in np.ndindex(*box))
        if degree:
            return dimension, degree
    return -1, 0


def matrix(rows, prime):
    if prime:
        return nmod_mat(rows, prime)
    return fmpq_mat([[fmpq(value.numerator, value.denominator) for value in row] for row in rows])


def span_dimension(polynomials, prime):
    terms = [dict(f.terms()) for f in polynomials if f]
    columns = set().union(*terms)
    return matrix([[f.get(m, 0) for m in columns] for f in terms], prime).rank() if terms else 0


def minimal_degrees(ring, gens):
    """Return how many minimal generators a homogeneous ideal has in each degree."""
    counts = Counter()
    for degree in {g.degree() for g in gens if g}:
        lower = [
            g * ring.from_terms({m: 1})
            for g in gens
            if 0 <= g.degree() < degree
            for m in monomials(len(ring.names), degree - g.degree())
        ]
        whole = lower + [g for g in gens if g.degree() == degree]
        counts[degree] = span_dimension(whole, ring.characteristic) - span_dimension(
            lower, ring.characteristic
        )
    return +counts


def point_counts(ring, basis, standard):
    """Return the numbers of distinct points, of their orbits, and of real points (None modulo p)."""
    prime = ring.characteristic
    elements = [ring.from_terms({m: 1}) for m in standard]

    def times(f):
        images = (dict(normal_form(f * element, basis).terms()) for element in elements)
        return matrix([[image.get(m, 0) for m in standard] for image in images], prime)

    variables = list(map(times, ring.gens))
    one = times(ring.one)

    def monomial(exponents, generators):
        return math.prod((g**k for g, k in zip(generators, exponents, strict=True)), start=one)

    if prime:  # Frobenius is linear: its powers kill the nilpotents, and it fixes one line per orbit
        powers, unit = [v**prime for v in variables], standard.index((0,) * len(variables))
        frobenius = nmod_mat([monomial(m, powers).tolist()[unit] for m in standard], prime)
        return (frobenius ** len(standard)).rank(), len(standard) - (frobenius - one).rank(), None
    # Hermite's trace form has the distinct points as its rank, and the real ones as its signature.
    products = [monomial(m, variables) for m in standard]
    traces = fmpq_mat([[sum(a[k, k] for k in range(len(standard)))] for a in products])
    form = fmpq_mat([(a * traces).entries() for a in products])
    signs = [c > 0 for c in form.charpoly().coeffs() if c]
    positive = sum(a != b for a, b in pairwise(signs))  # Descartes, as all roots are real
    generic = sum((v * random.randrange(2**60) for v in variables), one)
    return form.rank(), len(generic.charpoly().factor()[1]), 2 * positive - form.rank()


def all_tables(problem):
    """Return every table with the problem's margins, by trying each value of each cell in turn."""
    counts, cells = problem.counts, list(np.ndindex(problem.counts.shape))
    lines = [[(axes, *(cell[a] for a in axes)) for axes in problem.margins] for cell in cells]
    left, last = Counter(), {}
    for index, (cell, through) in enumerate(zip(cells, lines, strict=True)):
        for line in through:
            left[line] += int(counts[cell])
            last[line] = index

    def fill(index):
        if index == len(cells):
            yield ()
            return
        cell, through = cells[index], lines[index]
        least = max((left[line] for line in through if last[line] == index), default=0)
        for value in range(least, min(left[line] for line in through) + 1):
            over = problem.capacities is not None and value > problem.capacities[cell]
            if not over and (problem.known or {}).get(cell, value) == value:
                left.subtract(dict.fromkeys(through, value))
                yield from ((value, *rest) for rest in fill(index + 1))
                left.update(dict.fromkeys(through, value))

    return np.array(list(fill(0))).reshape(-1, *counts.shape)
