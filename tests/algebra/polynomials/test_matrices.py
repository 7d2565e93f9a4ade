import math
import random
from itertools import combinations, permutations

import pytest

from algebra import InputError, LimitExceeded, PolynomialRing, determinant, jacobian, minors
from algebra.polynomials import matrices


def leibniz(rows):
    return sum(
        (-1) ** sum(a > b for a, b in combinations(order, 2)) * math.prod(map(list.__getitem__, rows, order))
        for order in permutations(range(len(rows)))
    )


@pytest.mark.parametrize("characteristic", [0, 2])
@pytest.mark.parametrize("eliminate", [False, True])
def test_minors_agree_with_the_sum_over_permutations(characteristic, eliminate, monkeypatch):
    if eliminate:
        monkeypatch.setattr(matrices, "EXPANSION_SIZE", 0)
        monkeypatch.setattr(matrices, "_suits_elimination", lambda *_: True)
    ring, rng = PolynomialRing("x y", characteristic), random.Random(1)
    entries = [ring(text) for text in ("0", "0", "1", "x", "y/3 - 1", "x*y + 2")]
    for _ in range(6):
        rows = [rng.choices(entries, k=5) for _ in range(4)]
        for size in range(6):
            assert minors(rows, size) == [
                leibniz([[row[j] for j in columns] for row in chosen])
                for chosen in combinations(rows, size)
                for columns in combinations(range(5), size)
            ]


def test_a_large_determinant_in_one_variable():
    (x,) = PolynomialRing("x").gens
    assert (
        determinant([[x if i == j else 1 for j in range(30)] for i in range(30)]) == (x + 29) * (x - 1) ** 29
    )


def test_a_large_sparse_determinant_in_many_variables():
    v = PolynomialRing([f"v{k}" for k in range(40)]).gens
    assert determinant([[v[i] if j == i else j == i + 1 for j in range(40)] for i in range(40)]) == math.prod(
        v
    )


def test_jacobian_in_chosen_variables():
    x, y = PolynomialRing("x y").gens
    assert jacobian([x**2 * y, 3], ["y", x]) == [[x**2, 2 * x * y], [0, 0]]


def test_bad_matrices_are_refused():
    x, t = PolynomialRing("x").gens[0], PolynomialRing("t").gens[0]
    for rows, cause in [
        ([[x, 1]], "square"),
        ([[x, 1], [1]], "one length"),
        ([[x, t], [1, 1]], "different rings"),
    ]:
        with pytest.raises(InputError, match=cause):
            determinant(rows)
    with pytest.raises(LimitExceeded, match="minors"):
        minors([[x] * 40] * 40, 20)
