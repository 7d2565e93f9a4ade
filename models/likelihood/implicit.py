"""A model given by its equations."""

from __future__ import annotations

import math
import secrets
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from algebra import Ideal, InputError, Polynomial, count_solutions
from models.polynomial.names import checked_shape
from models.tables.display import html_table

if TYPE_CHECKING:
    from models.likelihood.points import CriticalPoints


class ImplicitModel:
    """The probability tables at which some polynomials vanish.

    Parameters
    ----------
    equations : an ideal over Q whose variables are the cells, last index fastest. It need not be homogeneous,
        and may include the equation that the probabilities sum to one.
    shape : the numbers of levels; by default one variable.

    Examples
    --------
    >>> from algebra import PolynomialRing
    >>> model = ImplicitModel(PolynomialRing("p0 p1 p2").ideal(["p1^2 - 4*p0*p2"]))
    >>> model.dimension(), model.ml_degree()
    (1, 1)
    """

    def __init__(self, equations: Ideal, shape: Iterable[int] | None = None) -> None:
        if not isinstance(equations, Ideal):
            raise InputError(f"the equations must be an Ideal, not {type(equations).__name__}")
        ring = equations.ring
        if ring.characteristic:
            raise InputError(f"a model's equations are over Q, not modulo {ring.characteristic}")
        self.cells: tuple[str, ...] = tuple(ring.names)
        self.shape = checked_shape((len(self.cells),) if shape is None else shape)
        if math.prod(self.shape) != len(self.cells):
            raise InputError(
                f"the shape {self.shape} has {math.prod(self.shape)} cells, "
                f"but the ring has {len(self.cells)} variables"
            )
        self._ring = ring.with_order("grevlex")
        self._total = sum(self._ring.gens, self._ring.zero)
        self._forms = [form for f in equations.gens if (form := self._form(self._ring(f)))]

    def _form(self, f: Polynomial) -> Polynomial:
        """Return a squarefree homogeneous polynomial with the same zeros where the cells sum to one."""
        if f and not f.is_homogeneous():
            ring = self._ring.with_variable(name := self._ring.fresh_name())
            f = ring(f).homogenize(name).subs({name: self._total}, self._ring)
        factors = (factor for factor, _ in f.factor()[1] if factor.monic() != self._total) if f else [f]
        return math.prod(factors, start=self._ring.one)

    def ideal(self, *, sum_to_one: bool = False, proof: bool = False) -> Ideal:
        """Return the equations made homogeneous, and with `sum_to_one` that equation too."""
        return self._ring.ideal([*self._forms, *[self._total - 1] * sum_to_one])

    def dimension(self, *, proof: bool = False) -> int:
        """Return the dimension of the model's variety inside the probability simplex; -1 if it is empty."""
        return self.ideal(sum_to_one=True).dimension(proof=proof)

    @cached_property
    def is_generically_reduced(self) -> bool:
        """Whether the equations cut out the components of largest dimension with multiplicity one."""
        if len(self._forms) <= 1:
            return True
        cuts = (
            sum((x * secrets.randbits(62) for x in self._ring.gens), self._ring.zero) - secrets.randbits(62)
            for _ in range(self.dimension())
        )
        section = self._ring.ideal([*self._forms, self._total - 1, *cuts])
        return section.is_unit() or count_solutions(section) == section.degree()

    def likelihood_equations(self, table: Any, *, method: str = "auto") -> Ideal:
        """Return the likelihood equations; see `models.likelihood_equations`."""
        from models.likelihood.estimation import likelihood_equations

        return likelihood_equations(self, table, method=method)

    def ml_degree(self, *, method: str = "auto", proof: bool = False) -> int:
        """Return the number of complex critical points for general data; see `models.ml_degree`."""
        from models.likelihood.estimation import ml_degree

        return ml_degree(self, method=method, proof=proof)

    def critical_points(self, table: Any, *, method: str = "auto", proof: bool = False) -> CriticalPoints:
        """Return all critical points of the likelihood; see `models.critical_points`."""
        from models.likelihood.estimation import critical_points

        return critical_points(self, table, method=method, proof=proof)

    def __repr__(self) -> str:
        count = len(self._forms)
        return f"<ImplicitModel for shape {self.shape}, with {count} equation{'' if count == 1 else 's'}>"

    def _repr_html_(self) -> str:
        return html_table(([f"{str(f)[:200]} = 0"] for f in self._forms), [repr(self)[1:-1]])
