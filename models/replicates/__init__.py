"""Replicated design points, as limits of distinct points that collide."""

from models.replicates.cluster import NoLimit
from models.replicates.design import Replicates
from models.replicates.flatness import is_flat

__all__ = ["NoLimit", "Replicates", "is_flat"]
