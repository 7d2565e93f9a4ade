import itertools
from fractions import Fraction

import numpy as np
import pytest

from algebra import InputError, LimitExceeded
from models import (
    CoefficientSystem,
    Design,
    Factorial,
    FactorialPolynomial,
    count_orthogonal_arrays,
    orthogonal_arrays,
    root_of_unity,
)


@pytest.mark.parametrize(
    ("levels", "runs", "number"),
    [([2] * 4, 8, 10), ([2] * 5, 8, 60), ([2] * 5, 12, 192), ([3] * 3, 9, 12), ([2] * 4, 6, 0)],
)
def test_algebra_and_search_find_the_same_arrays_of_strength_two(levels, runs, number):
    system = CoefficientSystem(levels, runs, strength=2)
    designs = system.designs()
    assert len(designs) == system.count() == count_orthogonal_arrays(levels, runs, 2) == number
    assert set(designs) == set(orthogonal_arrays(levels, runs, 2))
    assert all(design.strength() >= 2 and len(design) == runs for design in designs)


def test_replicated_arrays_are_counted():
    assert count_orthogonal_arrays([2] * 3, 8, 2, replicates=2) == 3


@pytest.mark.parametrize("coding", ["pm", "omega"])
@pytest.mark.parametrize("levels", [(2, 2, 2), (2, 3), (3, 3), (4, 2), (6,), (5,)])
def test_solutions_are_those_of_brute_force(levels, coding):
    rng, factorial = np.random.default_rng(1), Factorial(levels, coding=coding)
    points = list(np.ndindex(levels))
    subsets = list(itertools.product([0, 1], repeat=len(points)))[1:]
    everything = [FactorialPolynomial.from_values(factorial, np.reshape(s, levels)) for s in subsets]
    zero, word, point = points[-1], points[1], points[2]
    value = everything[rng.integers(len(everything))].coefficient(word)
    base = CoefficientSystem(factorial)
    cases = [
        (CoefficientSystem(factorial, zero=[zero]), lambda f: f.coefficient(zero) == 0),
        (base.with_coefficient(word, value), lambda f: f.coefficient(word) == value),
        (
            CoefficientSystem(factorial, 3).with_value(point).with_value(points[1], 0),
            lambda f: (f.values().sum(), f.evaluate(point), f.evaluate(points[1])) == (3, 1, 0),
        ),
    ]
    for system, condition in cases:
        expected = {Design.from_indicator(f) for f in everything if condition(f)}
        assert set(system.designs()) == expected
        assert system.count() == len(expected)


def test_a_root_of_unity_is_one_more_variable():
    system = CoefficientSystem([3, 3], runs=3, strength=1).with_value((0, 1))
    ideal = system.ideal()
    assert ideal.ring.names == ("b00", "b11", "b12", "b21", "b22", "zeta3")
    assert (ideal.degree(), system.count(proof=True), len(system.designs(proof=True))) == (4, 2, 2)


def test_contradictory_conditions_have_no_solution():
    system = CoefficientSystem([2, 2], strength=1)
    for branch in (system.with_coefficient("x1", Fraction(1, 4)), system.with_coefficient("11", "0.2")):
        assert (branch.count(), branch.designs()) == (0, [])
    assert system.count() == 3


def test_violations_are_named():
    system = CoefficientSystem([2, 2], runs=2, strength=1).with_value((1, 1))
    assert system.violations(Design([[0, 0], [0, 0], [0, 1]], [2, 2])) == [
        *("F^2 = F", "b[x2] = 0", "b[x1] = 0", "b[1] = 1/2", "F(1, 1) = 1")
    ]
    assert system.is_satisfied_by(Design([[0, 0], [1, 1]], coding="omega"))


def test_bad_systems_are_refused():
    with pytest.raises(InputError, match="from 1 to 4"):
        CoefficientSystem([2, 2], runs=5)
    with pytest.raises(InputError, match="constant"):
        CoefficientSystem([2, 2], zero=["1"])
    with pytest.raises(InputError, match="does not lie"):
        CoefficientSystem([2, 2]).with_coefficient("x1", root_of_unity(3))
    with pytest.raises(LimitExceeded, match="too large to search"):
        count_orthogonal_arrays([2] * 16, 512, 8)
    with pytest.raises(LimitExceeded, match="unknowns"):
        CoefficientSystem([2] * 12).ideal()
