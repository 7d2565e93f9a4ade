"""Latent class models."""

from models.latent.model import LatentClassModel

__all__ = ["LatentClassModel"]
