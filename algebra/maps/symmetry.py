"""Symmetries of a map: checking them, and the orbits of multidegrees under them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from algebra.errors import InputError
from algebra.modular.arrays import Int64s
from algebra.polynomials import Polynomial, PolynomialRing
from algebra.runtime import checkpoint

MAX_INVOLUTIONS = 256

Fractions = Mapping[str, tuple[Polynomial, Polynomial]]


class Symmetry(NamedTuple):
    """A permutation of the target's variables, and the substitution in the source that brings it about."""

    permutation: Mapping[str, str]
    substitution: Mapping[str, Polynomial]


def checked_symmetries(
    given: Iterable[object], source: PolynomialRing, target: PolynomialRing, fractions: Fractions
) -> tuple[Symmetry, ...]:
    """Return the symmetries of a map, or raise if one is not."""
    symmetries = list(given)
    dependents: dict[str, set[str]] = {name: set() for name in source.names}
    for name, (top, bottom) in fractions.items() if symmetries else ():
        checkpoint()
        for f in (top,) if bottom.is_constant() else (top, bottom):
            for index in np.flatnonzero(f.to_terms().exponents.any(axis=0)).tolist():
                dependents[source.names[index]].add(name)
    return tuple(_checked(symmetry, source, target, fractions, dependents) for symmetry in symmetries)


def _checked(
    given: Any,
    source: PolynomialRing,
    target: PolynomialRing,
    fractions: Fractions,
    dependents: Mapping[str, set[str]],
) -> Symmetry:
    """Return `given` as a `Symmetry`, if substituting in the image of each y gives that of permutation[y]."""
    if not (
        isinstance(given, tuple | list) and len(given) == 2 and all(isinstance(m, Mapping) for m in given)
    ):
        raise InputError(
            "a symmetry is a pair of mappings, a permutation of the target and a substitution in the source, "
            "such as ({'a': 'c', 'c': 'a'}, {'x': 'y', 'y': 'x'})"
        )
    names = target.names
    permutation = {names[target.index(old)]: names[target.index(new)] for old, new in given[0].items()}
    if set(permutation) != set(permutation.values()):
        raise InputError(f"the symmetry {permutation} is not a permutation of the target's variables")
    substitution = {
        source.names[source.index(name)]: source.gens[source.positions[f]]
        if isinstance(f, str) and f in source.positions
        else source(f)
        for name, f in given[1].items()
    }
    origins = _origins(source, substitution)

    def moved_equals(f: Polynomial, g: Polynomial) -> bool:
        if origins is None:
            return f.subs(substitution, source) == g
        return _term_set(f, origins) == _term_set(g, slice(None))

    affected = set(permutation).union(*(dependents[name] for name in substitution))
    for name in sorted(affected, key=target.positions.__getitem__):
        checkpoint()
        top, bottom = fractions[name]
        other = permutation.get(name, name)
        new_top, new_bottom = fractions[other]
        constant = bottom.is_constant() and new_bottom.is_constant()  # then both are 1
        if moved_equals(top, new_top) and (constant or moved_equals(bottom, new_bottom)):
            continue
        moved_bottom = bottom.subs(substitution, source)
        if not moved_bottom or top.subs(substitution, source) * new_bottom != new_top * moved_bottom:
            raise InputError(
                f"a symmetry fails: its substitution does not turn the image of {name} into that of {other}"
            )
    return Symmetry(permutation, substitution)


def _origins(source: PolynomialRing, substitution: Mapping[str, Polynomial]) -> Int64s | None:
    """Return the variable that is renamed to each variable, if the substitution only permutes them."""
    origins = np.arange(len(source.names))
    for name, f in substitution.items():
        if len(f) != 1 or f.degree() != 1 or f.leading_coefficient() != 1:
            return None
        origins[f.to_terms().exponents.argmax()] = source.positions[name]
    targets = {int(f.to_terms().exponents.argmax()) for f in substitution.values()}
    return origins if targets == {source.positions[name] for name in substitution} else None


def _term_set(f: Polynomial, columns: Int64s | slice) -> dict[bytes, object]:
    terms = f.to_terms()
    return dict(
        zip((row.tobytes() for row in terms.exponents[:, columns]), terms.coefficients(), strict=True)
    )


def orbit(monomial: Int64s, degrees: Int64s, permutations: Int64s) -> dict[tuple[int, ...], Int64s]:
    """Return the multidegrees that symmetries take a monomial to, each with a permutation that does it.

    The monomial lists its variables with repetition, and `degrees` has the multidegree of each variable.
    """
    queue = [np.arange(len(degrees))]
    found = {tuple(degrees[monomial].sum(axis=0).tolist()): queue[0]}
    for current in queue:
        checkpoint()
        reached = degrees[permutations[:, current[monomial]]].sum(axis=1)
        for step, degree in zip(permutations, map(tuple, reached.tolist()), strict=True):
            if degree not in found:
                found[degree] = step[current]
                queue.append(found[degree])
    return found


def least_in_orbit(labels: Int64s, moves: list[Int64s]) -> Int64s:
    """Return, for each item, the least label in its orbit under the permutations `moves`."""
    while True:
        checkpoint()
        lower = labels
        for move in moves:
            lower = np.minimum(lower, lower[move])
        if np.array_equal(lower, labels):
            return labels
        labels = lower


def involutions(permutations: Int64s) -> Int64s:
    """Return the given permutations of order two, and their conjugates up to a limit."""
    identity = np.arange(permutations.shape[1])
    queue = [p for p in permutations if (p[p] == identity).all() and (p != identity).any()]
    seen = {p.tobytes() for p in queue}
    for current in queue:
        checkpoint()
        for step in permutations:
            conjugate = np.empty_like(current)
            conjugate[step] = step[current]
            if len(queue) < MAX_INVOLUTIONS and conjugate.tobytes() not in seen:
                seen.add(conjugate.tobytes())
                queue.append(conjugate)
    return np.array(queue, np.int64).reshape(len(queue), len(identity))
