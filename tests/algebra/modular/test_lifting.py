import random

import pytest
from flint import fmpq

from algebra import Undecided
from algebra.modular import lift, residue


def lifted(values):
    calls = []

    def image(prime):
        calls.append(prime)
        return None, [residue(value, prime) for value in values]

    return lift(image)[1], len(calls)


@pytest.mark.parametrize("bits", [3, 40, 300, 3000])
def test_rationals_with_unrelated_denominators_come_back(bits):
    rng = random.Random(bits)
    values = [fmpq(rng.randint(-(2**bits), 2**bits), rng.randint(1, 2**bits)) for _ in range(30)]
    values += [fmpq(0), fmpq(-1), fmpq(1, 2**bits), fmpq(10**16), fmpq(-(10**24))]
    assert lifted(values)[0] == values


def test_long_vectors_with_one_denominator_come_back():
    rng = random.Random(1)
    values = [fmpq(rng.randint(-(2**900), 2**900), 3**550) for _ in range(700)]
    assert lifted(values)[0] == values


def test_an_unlucky_first_prime_is_outvoted():
    shapes = iter(["unlucky"])
    assert lift(lambda prime: (next(shapes, "usual"), [7])) == ("usual", [7])


def test_an_image_that_never_works_is_an_error():
    with pytest.raises(Undecided):
        lift(lambda prime: None)
