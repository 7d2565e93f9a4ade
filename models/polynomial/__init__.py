"""Models given by a polynomial parametrization: the general one, and the families built on it."""

from models.polynomial.independence import IndependenceModel
from models.polynomial.mixture import MixtureModel
from models.polynomial.model import PolynomialModel
from models.polynomial.network import BayesianNetworkModel

__all__ = ["BayesianNetworkModel", "IndependenceModel", "MixtureModel", "PolynomialModel"]
