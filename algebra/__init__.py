"""Exact commutative algebra: polynomial rings, ideals, maps and solving."""

from algebra.errors import *
from algebra.exchange import *
from algebra.ideals import *
from algebra.maps import *
from algebra.points import *
from algebra.polynomials import *
from algebra.runtime import limits as limits
from algebra.solving import *
