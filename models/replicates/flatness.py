"""Flatness of a family of varieties over the line of one parameter."""

from algebra import Block, Ideal, InputError, Polynomial, PolynomialRing


def is_flat(family: Ideal, parameter: str | Polynomial, *, proof: bool = False) -> bool:
    """Return whether a family is flat: no polynomial in the parameter alone is a zero divisor modulo it.

    Only a factor of a leading coefficient of the basis, seen over the parameter's field, could be one.

    Examples
    --------
    >>> S = PolynomialRing("x t")
    >>> is_flat(S.ideal(["x^2 - t"]), "t"), is_flat(S.ideal(["x^2 - x", "t*x"]), "t")
    (True, False)
    """
    if not isinstance(family, Ideal):
        raise InputError(f"the family must be an Ideal, not {type(family).__name__}")
    names = list(family.ring.names)
    name = names.pop(family.ring.index(parameter))
    if not names:
        return family.is_zero() or family.is_unit(proof=proof)
    order = Block(("grevlex", len(names)), ("grevlex", 1))
    ring = PolynomialRing([*names, name], family.ring.characteristic, order)
    ideal = ring.ideal(family.gens)
    suspect = ring.one
    for element in ideal.groebner_basis(proof=proof):
        terms = element.terms()
        leading = ring.from_terms(
            {(0,) * len(names) + power[-1:]: c for power, c in terms if power[:-1] == terms[0][0][:-1]}
        )
        suspect *= leading / leading.gcd(suspect)
    return suspect.degree() == 0 or ideal.contains(ideal.quotient(suspect, proof=proof), proof=proof)
