"""Latent class models, and fitting them to tables."""

from models.latent.candidates import Enclosure, ExactCandidate
from models.latent.exact_em import em_step, is_em_fixed, symbolic_em_step
from models.latent.model import LatentClassModel
from models.latent.profile import Peak, Profile, profile_likelihood
from models.latent.report import Fit

__all__ = [
    "Enclosure",
    "ExactCandidate",
    "Fit",
    "LatentClassModel",
    "Peak",
    "Profile",
    "em_step",
    "is_em_fixed",
    "profile_likelihood",
    "symbolic_em_step",
]
