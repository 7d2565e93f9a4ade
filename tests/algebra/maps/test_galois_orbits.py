"""Factor degrees and minimal polynomials, against flint's."""

import numpy as np
import pytest
from flint import nmod_mat, nmod_poly

from algebra.maps.galois_orbits import factor_degrees, orbit_sizes

PRIME = 2**24 - 3


def flint_degrees(f):
    return sorted(factor.degree() for factor, _ in f.factor()[1])


@pytest.mark.parametrize("prime", [5, PRIME])
def test_factor_degrees_are_flints(prime):
    rng = np.random.default_rng(prime)
    for degree in [*range(1, 60), 200]:
        f = nmod_poly([*rng.integers(prime, size=degree).tolist(), 1], prime)
        f //= f.gcd(f.derivative())
        if f.degree() > 0:
            assert sorted(factor_degrees(f)) == flint_degrees(f)
            assert [d for d in sorted(factor_degrees(f, 3)) if d <= 3] == [
                d for d in flint_degrees(f) if d <= 3
            ]


def test_orbit_sizes_are_those_of_the_characteristic_polynomial():
    matrix = np.random.default_rng(0).integers(PRIME, size=(40, 40))
    matrix[:25] = np.eye(40, dtype=np.int64)[10:35]
    assert sorted(orbit_sizes(matrix, PRIME)) == flint_degrees(nmod_mat(matrix.tolist(), PRIME).charpoly())


@pytest.mark.parametrize("matrix", [[[2, 0], [0, 2]], [[2, 1], [0, 2]]])
def test_a_repeated_eigenvalue_gives_no_orbits(matrix):
    assert orbit_sizes(np.array(matrix), PRIME) is None
