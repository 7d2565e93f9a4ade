"""What a general table of a model determines about its parameters."""

import math
import numbers
from functools import cached_property, partial
from typing import Any

from algebra import InputError, Polynomial, PolynomialRing, Polynomials, Undecided
from models.identifiability.eliminated import EliminatedFibre
from models.identifiability.fibres import checked_model
from models.identifiability.functions import identifiable_polynomials
from models.identifiability.relabelling import RelabelledFibre, meets_kruskal_bound
from models.identifiability.sampled import Count, SampledFibre
from models.latent.model import LatentClassModel
from models.polynomial import PolynomialModel
from models.tables.display import html_table

SHOWN_NAMES = 24


class Identifiability:
    """What a general table of a model determines about the parameters. Each answer is computed when asked.

    Counts are of complex parameter points, so a table may have fewer valid ones. A special table may have
    more, or fewer: `fibre` answers for one table. Infinitely many is `math.inf`.

    Examples
    --------
    >>> report = Identifiability(LatentClassModel((2, 2, 2), classes=2))
    >>> report.degree  # the classes can be swapped
    2
    >>> report.values("w1"), report.values("w1*w2"), report.values(("a11", "a12"))
    (2, 1, 2)
    """

    def __init__(self, model: PolynomialModel, *, proof: bool = False) -> None:
        self.model = checked_model(model)
        self.parameters = tuple(dict.fromkeys([*(x for s in model.simplices for x in s), *model.parameters]))
        self._ring = PolynomialRing(self.parameters)
        self._fibre: RelabelledFibre | EliminatedFibre | SampledFibre
        if isinstance(model, LatentClassModel) and meets_kruskal_bound(model.shape, model.classes):
            self._fibre = RelabelledFibre(model, self._ring)
        else:
            self._fibre = EliminatedFibre(model) if proof else SampledFibre(model)
        self._proof = proof

    @property
    def reason(self) -> str:
        """What the answers rest on."""
        return self._fibre.reason

    @cached_property
    def fibre_dimension(self) -> int:
        """The dimension of the set of parameter points that share a general table."""
        return self._fibre.dimension()

    @cached_property
    def degree(self) -> Count:
        """The number of parameter points that share a general table."""
        return self._fibre.size()

    @cached_property
    def counts(self) -> dict[str, Count]:
        """For each parameter, the number of values that it takes among those points."""
        count = self._fibre.parameter_values if isinstance(self._fibre, RelabelledFibre) else self.values
        return {name: count(name) for name in self.parameters}

    @property
    def unique(self) -> tuple[str, ...]:
        """The parameters that the table determines."""
        return tuple(name for name, count in self.counts.items() if count == 1)

    @property
    def finite(self) -> tuple[str, ...]:
        """The parameters that it determines up to finitely many values, but not uniquely."""
        return tuple(name for name, count in self.counts.items() if 1 < count < math.inf)

    @cached_property
    def undetermined(self) -> tuple[str, ...]:
        """The parameters that take infinitely many values. This needs only the Jacobian."""
        names = self.parameters if self.fibre_dimension else ()
        return tuple(name for name in names if not self.is_identifiable(name, locally=True))

    def values(self, function: Any) -> Count:
        """Return how many values a function takes on the parameter points that share a general table.

        It is a polynomial in the parameters, or a pair of them for a ratio.
        """
        return self._fibre.values(*self._fraction(function))

    def is_identifiable(self, function: Any = None, *, locally: bool = False) -> bool:
        """Return whether a general table determines a function, or by default every parameter.

        With `locally`, finitely many values are allowed, and only the Jacobian is needed.
        """
        if function is None:
            return self.fibre_dimension == 0 if locally else self.degree == 1
        return self._fibre.is_finite(*self._fraction(function)) if locally else self.values(function) == 1

    def functions(self, degree: int, *, locally: bool = False) -> Polynomials:
        """Return identifiable polynomials in the free parameters, up to a degree.

        Every identifiable polynomial of at most that degree is a polynomial in these.

        Examples
        --------
        >>> Identifiability(LatentClassModel((2, 2), classes=2)).functions(2)
        [w1*b11 - w1*b12 + b12, w1*a11 - w1*a12 + a12]
        """
        if not isinstance(degree, numbers.Integral) or degree < 0:
            raise InputError(f"the degree must be a non-negative whole number, not {degree!r}")
        if self._proof or isinstance(self._fibre, EliminatedFibre):
            raise Undecided(
                "the search for identifiable functions rests on random points; "
                "run it without proof=True, and then prove each function with values()"
            )
        conditions = partial(self._fibre.conditions, locally=locally)
        return identifiable_polynomials(PolynomialRing(self.model.parameters), int(degree), conditions)

    def _fraction(self, function: Any) -> tuple[Polynomial, Polynomial]:
        ring = self._ring
        pair = function if isinstance(function, tuple | list) else (function, 1)
        if len(pair) != 2:
            raise InputError(f"a ratio is a pair (numerator, denominator), not {len(pair)} polynomials")
        top, bottom = map(ring, pair)
        used = set(bottom.variables())
        last = {s[-1]: 1 - sum(map(ring, s[:-1]), ring.zero) for s in self.model.simplices if s[-1] in used}
        if not bottom.subs(last):
            raise InputError(f"the denominator {bottom} is zero at all parameters")
        return top, bottom

    def _summary(self) -> list[tuple[str, str]]:
        if self.fibre_dimension:
            points = f"a space of dimension {self.fibre_dimension}"
        else:
            points = "one parameter point" if self.degree == 1 else f"{self.degree} parameter points"
        labels = {1: "determined", math.inf: "not determined"}
        lines = [("a general table has", points)]
        for count in sorted(set(self.counts.values())):
            names = [name for name, found in self.counts.items() if found == count]
            rest = f" and {len(names) - SHOWN_NAMES} more" * (len(names) > SHOWN_NAMES)
            lines.append((labels.get(count, f"one of {count} values"), " ".join(names[:SHOWN_NAMES]) + rest))
        return [*lines, ("evidence", self.reason)]

    def __repr__(self) -> str:
        return "\n".join(f"{label}: {text}" for label, text in self._summary())

    def _repr_html_(self) -> str:
        return html_table(self._summary(), ["identifiability of", repr(self.model)])


def identifiability(model: PolynomialModel, *, proof: bool = False) -> Identifiability:
    """Return what a general table of the model determines about its parameters."""
    return Identifiability(model, proof=proof)
