"""Pictures of real surfaces and of profile likelihoods. They need the extra `plot`.

Every function draws on the matplotlib axes that it is given, or on new ones, and returns them.
"""

from models.figures.profiles import plot_profile, plot_profile_surface
from models.figures.surfaces import plot_box, plot_surface, plot_surfaces

__all__ = ["plot_box", "plot_profile", "plot_profile_surface", "plot_surface", "plot_surfaces"]
