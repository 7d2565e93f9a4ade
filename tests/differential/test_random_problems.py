"""The differential run in small, against the plain twin, so that it needs no other program."""

import pytest

from benchmarks import peers
from tests.differential.checks import compare
from tests.differential.problems import ideal_problem, map_problem
from tests.differential.references import by_singular, by_twin


@pytest.mark.parametrize(
    ("kind", "first"),
    [
        (kind, first)
        for kind, count in (("ideal", 300), ("map", 60), ("table", 60))
        for first in range(0, count, 30)
    ],
)
def test_every_operation_agrees_with_the_plain_twin(kind, first):
    tally, disagreements = compare(kind, range(first, first + 30), by_twin, large=False)
    assert not disagreements, "\n".join(disagreements)
    assert tally[f"{kind} problems"] == 30


def test_a_wrong_answer_is_reported():
    def spoiled(problems):
        return [answers | {"remainder": answers["remainder"] + 1} for answers in by_twin(problems)]

    assert any(line.startswith("normal form, ideal 0") for line in compare("ideal", [0], spoiled, False)[1])


@pytest.mark.skipif(not peers.installed("Singular"), reason="Singular is not installed")
def test_the_twin_agrees_with_singular():
    problems = [make(seed, False) for make in (ideal_problem, map_problem) for seed in range(30)]
    for problem, twin, singular in zip(problems, by_twin(problems), by_singular(problems), strict=True):
        assert twin.pop("remainder", 0) == singular.get("remainder", 0), problem
        assert all(set(basis) == set(singular[name]) for name, basis in twin.items()), problem
