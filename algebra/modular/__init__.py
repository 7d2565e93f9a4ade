"""Linear algebra modulo primes below 2^31, and the way back to the rationals."""

from algebra.modular.lifting import lift
from algebra.modular.matrices import matmul, nullspace, rank, rref
from algebra.modular.primes import random_primes, residue
from algebra.modular.reconstruction import reconstruct

__all__ = ["lift", "matmul", "nullspace", "random_primes", "rank", "reconstruct", "residue", "rref"]
