"""Statistical models, tables and designs, stated as polynomials."""

from models.bounds import *
from models.designs import *
from models.figures import *
from models.identifiability import *
from models.latent import *
from models.likelihood import *
from models.loglinear import *
from models.polynomial import *
from models.replicates import *
from models.tables import *
