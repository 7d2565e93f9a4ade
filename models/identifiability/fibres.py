"""The space of all parameters that give one table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from algebra import (
    AlgebraicNumber,
    Ideal,
    InputError,
    Polynomial,
    PolynomialRing,
    Solution,
    common_field,
    rational,
    solve,
)
from algebra.runtime import checkpoint
from models.latent import ExactCandidate, Fit
from models.polynomial import PolynomialModel
from models.tables import Table
from models.tables.display import html_table


class Fibre:
    """The parameters, real or complex, at which a model gives one table: its unidentifiable space.

    The table may be irrational, as an estimate often is. Ideals are over Q, so `ideal` and `projection` then
    cover the conjugate tables too; points and their validity are for the table itself.

    Attributes
    ----------
    model : the model.
    probabilities : the table, as exact numbers in the order of `model.cells`.
    ring : the ring of all the parameters, with the last of each simplex.

    Examples
    --------
    >>> from models import LatentClassModel, Table
    >>> table = Table([[3, 3, 2, 2], [3, 3, 2, 2], [2, 2, 3, 3], [2, 2, 3, 3]])
    >>> space = Fibre(LatentClassModel((4, 4), classes=2), table)
    >>> space.dimension()
    2
    >>> space.projection("w1 a11 b11").gens[0].primitive()
    80*w1*a11*b11 - 20*w1*a11 - 20*w1*b11 + 6*w1 - 1
    """

    def __init__(self, model: PolynomialModel, probabilities: Any) -> None:
        self.model = checked_model(model)
        self.probabilities = _read_probabilities(model, probabilities)
        self.ring = model.full_parametrization.source
        self._is_rational = not any(isinstance(p, AlgebraicNumber) for p in self.probabilities)
        self._ideals: dict[bool, Ideal] = {}

    @property
    def ideal(self) -> Ideal:
        """The equations of the cells and the simplices, saturated by any denominators."""
        return self._ideal(proof=False)

    def dimension(self, *, proof: bool = False) -> int:
        """Return the dimension over the complex numbers; -1 if no parameters give the table."""
        return self._ideal(proof).dimension(proof=proof)

    def projection(self, names: str | Iterable[str | Polynomial], *, proof: bool = False) -> Ideal:
        """Return the equations that the chosen parameters satisfy, in their ring and in the order given.

        Their zeros are the closure of the projection, so a few of them may have no `lift`.
        """
        given = names.replace(",", " ").split() if isinstance(names, str) else names
        kept = [self._name(name) for name in given]
        if not kept:
            raise InputError("name at least one parameter to project to")
        ring = PolynomialRing(kept)
        image = self._ideal(proof).eliminate([x for x in self.ring.names if x not in kept], proof=proof)
        return ring.ideal(ring.ideal(image.gens).groebner_basis(proof=proof))

    def lift(self, point: Mapping[Any, Any], *, proof: bool = False) -> tuple[Solution, ...]:
        """Return the points of the fibre, complex ones too, at which some parameters have given values.

        Raises `InputError` if the values leave infinitely many.
        """
        fixed = [self.ring(name) - value for name, value in self._read_point(point).items()]
        ideal = self._defined(self._ideal(proof) + fixed, proof) if fixed else self._ideal(proof)
        if (dimension := ideal.dimension(proof=proof)) > 0:
            raise InputError(
                f"these parameter points form a space of dimension {dimension}; "
                f"give values to at least {dimension} more of the parameters"
            )
        return tuple(x for x in solve(ideal, proof=proof) if self._is_rational or self._holds_at(x))

    def points(self, *, valid: bool = False, proof: bool = False) -> tuple[Solution, ...]:
        """Return all the points of a finite fibre, or only the valid ones."""
        return tuple(x for x in self.lift({}, proof=proof) if not valid or self._meets_constraints(x))

    def is_valid(self, point: Mapping[Any, Any] | Solution, *, proof: bool = False) -> bool:
        """Return, exactly, whether a point is on the fibre, is real, and meets the model's constraints.

        A point that gives only some parameters is valid if one of its lifts is.
        """
        if isinstance(point, Solution):
            if (point.ring.names, point.ring.characteristic) != (self.ring.names, 0):
                raise InputError("a solution must have every parameter; give a mapping for only some of them")
            return self._meets_constraints(point) and self._holds_at(point)
        values = self._read_point(point)
        known = (f for f in self.model.constraints if values.keys() >= set(f.variables()))
        if any(self.ring(f).evaluate(values) < 0 for f in known):
            return False
        return any(map(self._meets_constraints, self.lift(values, proof=proof)))

    def _meets_constraints(self, point: Solution) -> bool:
        return point.is_real and all(point.evaluate(f) >= 0 for f in self.model.constraints)

    def _holds_at(self, point: Solution) -> bool:
        """Return whether a point gives the table itself, and not a conjugate of it or no table."""
        if any(point.evaluate(f) != 0 for f in simplex_equations(self.model, self.ring)):
            return False
        fractions = self.model.full_parametrization.fractions.values()
        for (top, bottom), p in zip(fractions, self.probabilities, strict=True):
            checkpoint()
            below: Any = point.evaluate(bottom)
            if below == 0 or point.evaluate(top) * (Fraction(1) / below) != p:
                return False
        return True

    def _equations(self, proof: bool) -> Sequence[Polynomial]:
        """Return equations over Q for the table and its conjugates."""
        fractions = self.model.full_parametrization.fractions.values()
        ring, values, field = self.ring, self.probabilities, []
        if not self._is_rational:
            ring = ring.with_variable(root := ring.fresh_name("root"))
            modulus, values = common_field(values, root)
            field = [modulus]
        cells = [
            ring(top) - ring(p) * ring(bottom) for (top, bottom), p in zip(fractions, values, strict=True)
        ]
        ideal = ring.ideal([*simplex_equations(self.model, ring), *cells, *field])
        return (ideal.eliminate(ring.names[-1:], proof=proof) if field else ideal).gens

    @cached_property
    def _denominators(self) -> list[Polynomial]:
        return denominators(self.model)

    def _ideal(self, proof: bool) -> Ideal:
        if proof not in self._ideals:
            self._ideals[proof] = self._defined(self.ring.ideal(self._equations(proof)), proof)
        return self._ideals[proof]

    def _defined(self, ideal: Ideal, proof: bool) -> Ideal:
        """Return the closure of the ideal's points at which no denominator vanishes."""
        for denominator in self._denominators:
            ideal = ideal.saturation(denominator, proof=proof)
        return ideal

    def _name(self, parameter: object) -> str:
        return self.ring.names[self.ring.index(parameter)]

    def _read_point(self, point: Mapping[Any, Any]) -> dict[str, Fraction]:
        if not isinstance(point, Mapping):
            raise InputError(f"a point maps parameters to values, as in {{'{self.ring.names[0]}': '1/2'}}")
        return {self._name(name): _read_number(value, str(name)) for name, value in point.items()}

    def __repr__(self) -> str:
        shown = [*map(str, self.probabilities[:8]), *["..."] * (len(self.probabilities) > 8)]
        return f"<fibre of {self.model!r} over ({', '.join(shown)})>"

    def _repr_html_(self) -> str:
        rows = np.array(self.probabilities, dtype=object).reshape(-1, self.model.shape[-1])
        return html_table([[f"The fibre of {self.model!r} over"]]) + html_table(rows)


def fibre(model: PolynomialModel, probabilities: Any) -> Fibre:
    """Return the space of the parameters at which the model gives these exact probabilities.

    They come in the model's shape, in one row, or as a mapping from cells. A `Table` gives its proportions,
    and `fit.exact()` its fitted table.
    """
    return Fibre(model, probabilities)


def checked_model(model: object) -> PolynomialModel:
    """Return the model, if it is one that has parameters."""
    if not isinstance(model, PolynomialModel):
        raise InputError(f"expected a model with a parametrization, not a {type(model).__name__}")
    return model


def simplex_equations(model: PolynomialModel, ring: PolynomialRing) -> list[Polynomial]:
    """Return, for each simplex, its sum less one."""
    return [sum(map(ring, simplex), -ring.one) for simplex in model.simplices]


def denominators(model: PolynomialModel) -> list[Polynomial]:
    """Return the distinct denominators of the model's cells that are not constant."""
    bottoms = dict.fromkeys(bottom for _, bottom in model.full_parametrization.fractions.values())
    return [bottom for bottom in bottoms if not bottom.is_constant()]


def _read_probabilities(model: PolynomialModel, table: Any) -> Sequence[Any]:
    if isinstance(table, Fit):
        raise InputError("a fit is rounded, and a fibre needs an exact table; pass fit.exact()")
    if isinstance(table, ExactCandidate):
        table = table.probabilities
    cells = model.cells
    if isinstance(table, Mapping):
        named = {str(cell): value for cell, value in table.items()}
        for cell in sorted(named.keys() ^ set(cells)):
            raise InputError(
                f"{cell} {'is not a cell of the model' if cell in named else 'has no probability'}"
            )
        table = [named[cell] for cell in cells]
    entries = np.array(table.counts if isinstance(table, Table) else table, dtype=object)
    if not entries.shape:
        raise InputError(f"expected a table of probabilities, not a {type(table).__name__}")
    if entries.shape not in (model.shape, (len(cells),)):
        raise InputError(f"the table has shape {entries.shape}, but the model is for {model.shape}")
    numbers: list[Any] = [
        entry if isinstance(entry, AlgebraicNumber) else _read_number(entry, cell)
        for entry, cell in zip(entries.ravel(), cells, strict=True)
    ]
    total = sum(numbers)
    if total == 0:
        raise InputError("the table sums to zero, so it has no proportions")
    if total != 1 and not isinstance(table, Table):
        raise InputError(f"the probabilities sum to {total}, not 1; for counts, pass Table(counts)")
    return tuple(numbers if total == 1 else (number / total for number in numbers))


def _read_number(value: Any, name: str) -> Fraction:
    try:
        return rational(value)
    except InputError as error:
        raise InputError(f"the value of {name}: {error}") from None
