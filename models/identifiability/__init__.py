"""The parameters that give one table, and what a table determines about them."""

from models.identifiability.fibres import Fibre, fibre
from models.identifiability.report import Identifiability, identifiability

__all__ = ["Fibre", "Identifiability", "fibre", "identifiability"]
