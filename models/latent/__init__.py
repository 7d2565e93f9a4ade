"""Latent class models, and fitting them to tables."""

from models.latent.model import LatentClassModel
from models.latent.profile import Peak, Profile, profile_likelihood
from models.latent.report import Fit

__all__ = ["Fit", "LatentClassModel", "Peak", "Profile", "profile_likelihood"]
