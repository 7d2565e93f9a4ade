"""The latent class model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from models.polynomial.independence import IndependenceModel
from models.polynomial.mixture import MixtureModel
from models.polynomial.names import cell_names, indexed
from models.tables import Table

if TYPE_CHECKING:
    from models.latent.profile import Profile
    from models.latent.report import Fit


class LatentClassModel(MixtureModel):
    """The tables p_ijk = sum_h w_h a_ih b_jh c_kh: variables that are independent within hidden classes.

    Its variety is a secant variety of the Segre variety. A parameter is named by its variable's letter, its
    level and then its class. Once an index can exceed 9, all names take underscores, as in `p_1_11`.

    Examples
    --------
    >>> model = LatentClassModel((3, 3), classes=2)
    >>> model.parameter_count, model.dimension()
    (9, 7)
    >>> [f.degree() for f in model.ideal().gens]  # the determinant
    [3]
    """

    def __init__(self, shape: Iterable[int] | Table, classes: int) -> None:
        super().__init__(IndependenceModel(shape), classes)

    @cached_property
    def cells(self) -> tuple[str, ...]:
        return cell_names(self.shape, self._largest_index)

    def fit(self, table: Any, **options: Any) -> Fit:
        """Fit the model to a table from several starts. See `models.latent.fitting.fit` for the options."""
        from models.latent.fitting import fit

        return fit(self, table, **options)

    def profile_likelihood(self, table: Any, parameters: Any, **options: Any) -> Profile:
        """Return the likelihood, maximized over the other parameters. See `models.profile_likelihood`."""
        from models.latent.profile import profile_likelihood

        return profile_likelihood(self, table, parameters, **options)

    def em_step(self, table: Any, point: Mapping[str, Any]) -> dict[str, Fraction]:
        """Return the parameters after one EM step from `point`, in exact rationals."""
        from models.latent.exact_em import em_step

        return em_step(self, table, point)

    def is_em_fixed(self, table: Any, family: Any, *, proof: bool = False) -> bool:
        """Return whether EM leaves a point, or every point of a family, where it is."""
        from models.latent.exact_em import is_em_fixed

        return is_em_fixed(self, table, family, proof=proof)

    def __repr__(self) -> str:
        return f"LatentClassModel({self.shape}, classes={self.classes})"

    def _copy(self, name: str, h: int) -> str:
        letter = name.rstrip("_0123456789")
        level = int(name.removeprefix(letter).lstrip("_"))
        return indexed(letter, [level - 1, h], self._largest_index)
