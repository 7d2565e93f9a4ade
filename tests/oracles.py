"""Slow, plain twins of the library's algebra, written from the textbook definitions.

A polynomial here is a dict from exponent tuples to `Fraction`s, or to residues when `prime` is not 0.
"""

from fractions import Fraction
from functools import cache
from operator import add, ge, mul, sub

from algebra import Block, Weighted


def order_key(order):
    """Return a function whose values compare as monomials do."""
    if isinstance(order, Block):

        def key(monomial):
            keys = []
            for part, size in order.blocks:
                keys.append(order_key(part)(monomial[:size]))
                monomial = monomial[size:]
            return keys

        return key
    if isinstance(order, Weighted):
        return lambda monomial: (sum(map(mul, order.weights, monomial)), order_key("grevlex")(monomial))
    return {
        "lex": lambda monomial: monomial,
        "deglex": lambda monomial: (sum(monomial), monomial),
        "grevlex": lambda monomial: (sum(monomial), [-exponent for exponent in reversed(monomial)]),
    }[order]


def divides(divisor, monomial):
    return all(map(ge, monomial, divisor))


class Buchberger:
    """Division and Buchberger's algorithm in one ring."""

    def __init__(self, ring):
        self.ring, self.prime, self.key = ring, ring.characteristic, cache(order_key(ring.order))

    def head(self, f):
        return max(f, key=self.key)

    def subtract(self, f, scale, shift, g):
        """Subtract scale * x^shift * g from f, in place."""
        for monomial, value in g.items():
            product = tuple(map(add, monomial, shift))
            total = f.pop(product, 0) - scale * value
            if total := total % self.prime if self.prime else total:
                f[product] = total

    def monic(self, f):
        leading = f[self.head(f)]
        if self.prime:
            return {
                monomial: value * pow(leading, -1, self.prime) % self.prime for monomial, value in f.items()
            }
        return {monomial: Fraction(value) / leading for monomial, value in f.items()}

    def remainder(self, f, basis):
        """Reduce f by a dict from leading monomials to monic polynomials."""
        f, rest = dict(f), {}
        while f:
            top = self.head(f)
            head = next((head for head in basis if divides(head, top)), None)
            if head is None:
                rest[top] = f.pop(top)
            else:
                self.subtract(f, f[top], tuple(map(sub, top, head)), basis[head])
        return rest

    def basis(self, polynomials):
        """Return the reduced basis, by increasing leading monomial."""
        basis, pairs = {}, set()

        def insert(f):
            if f := self.remainder(f, basis):
                head = self.head(f)
                pairs.update(frozenset((other, head)) for other in basis if any(map(min, other, head)))
                basis[head] = self.monic(f)

        for f in polynomials:
            insert(dict(f.terms()))
        while pairs:
            a, b = pair = min(pairs, key=lambda pair: self.key(tuple(map(max, *pair))))
            pairs.remove(pair)
            lcm = tuple(map(max, a, b))
            if not any(  # the chain criterion
                c not in pair and divides(c, lcm) and {a, c} not in pairs and {b, c} not in pairs
                for c in basis
            ):
                difference = {}
                self.subtract(difference, -1, tuple(map(sub, lcm, a)), basis[a])
                self.subtract(difference, 1, tuple(map(sub, lcm, b)), basis[b])
                insert(difference)
        minimal = {a: f for a, f in basis.items() if not any(a != b and divides(b, a) for b in basis)}
        return [
            self.ring.from_terms(self.remainder(minimal[a], {b: g for b, g in minimal.items() if b != a}))
            for a in sorted(minimal, key=self.key)
        ]


def reduced_basis(ring, polynomials):
    """Return the reduced Gröbner basis in `ring`, by increasing leading monomial."""
    return Buchberger(ring).basis(map(ring, polynomials))


def normal_form(f, basis):
    """Return the remainder of f on division by a monic basis."""
    twin = Buchberger(f.ring)
    reducers = {twin.head(terms): terms for terms in (dict(g.terms()) for g in basis)}
    return f.ring.from_terms(twin.remainder(dict(f.terms()), reducers))
