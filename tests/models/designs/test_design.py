import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from algebra import InputError, LimitExceeded, limits
from models import Design, Factorial, FactorialPolynomial, root_of_unity
from models.designs import patterns

SHAPES = [(2, 2, 2, 2), (3, 3, 3), (2, 3, 2, 3), (4, 2, 4), (6, 4, 3), (2, 1, 5)]


def coset(rng, levels):
    points = {tuple(rng.integers(0, levels))}
    for generator in rng.integers(0, levels, (rng.integers(0, 3), len(levels))):
        points = {tuple((x + k * generator) % levels) for x in points for k in range(math.lcm(*levels))}
    return list(points)


def designs(levels, seed):
    """Random fractions, cosets, replicated cosets and unions of cosets."""
    rng = np.random.default_rng(seed)
    for coding in ["pm", "omega"] * 3:
        random = rng.integers(0, levels, (rng.integers(1, 20), len(levels)))
        for runs in (
            random,
            coset(rng, levels),
            coset(rng, levels) * 2,
            coset(rng, levels) + coset(rng, levels),
        ):
            yield Design(runs, levels, coding=coding)


@pytest.mark.parametrize("levels", SHAPES)
def test_everything_from_the_runs_agrees_with_the_indicator(levels):
    for design in designs(levels, 1):
        f = design.indicator()
        scale = f.coefficient("1")
        ratios = {word: b / scale for word, b in f.terms().items()}
        squares = {word: r * r.conjugate() for word, r in ratios.items()}
        words = {word: r for word, r in ratios.items() if word.length}
        defining = {word: r.conjugate() for word, r in words.items() if squares[word] == 1}
        lengths = range(len(levels) + 1)
        assert design.word_length_pattern() == tuple(
            sum(s for word, s in squares.items() if word.length == j) for j in lengths
        )
        assert design.word_counts() == tuple(sum(w.length == j for w in words) for j in lengths[1:])
        assert list(design.words().items()) == list(design.words(9).items()) == list(words.items())
        assert design.defining_words() == design.defining_words(9) == defining
        assert design.generating_words().items() <= defining.items()
        assert design.is_regular() == (len(defining) == len(words))
        assert all(design.coefficient(word) == b for word, b in f.terms(8).items())
        assert Design.from_indicator(f) == design == pickle.loads(pickle.dumps(design))
        assert f.is_indicator() == (f * f == f) == (len(set(map(tuple, design.runs))) == len(design))


@pytest.mark.parametrize("levels", SHAPES)
def test_strength_is_that_of_the_margins(levels):
    for design in designs(levels, 2):

        def uniform(axes, runs=design.runs):
            counts = Counter(map(tuple, runs[:, list(axes)]))
            return len(counts) == math.prod(levels[a] for a in axes) and len(set(counts.values())) == 1

        sizes = range(len(levels) + 1)
        assert design.strength() == max(
            t for t in sizes if all(map(uniform, itertools.combinations(range(len(levels)), t)))
        )


@pytest.mark.parametrize("levels", SHAPES)
def test_aliases_are_the_inner_products_of_words(levels):
    target = tuple(m - 1 for m in levels[:2]) + (0,) * (len(levels) - 2)
    for design in itertools.islice(designs(levels, 3), 5):
        f, word = design.indicator(), design.factorial.word
        shifted = f * FactorialPolynomial(design.factorial, {target: 1}) / f.coefficient("1")
        expected = {w: c for w, c in shifted.terms().items() if w.length <= 2 and w != target}
        assert design.aliases(target) == expected
        assert all(design.aliasing(word(target), w) == c for w, c in expected.items())


def test_both_routes_to_the_pattern_agree_across_blocks(monkeypatch):
    monkeypatch.setattr(patterns, "PAIRS_PER_BLOCK", 5000)
    levels = (2, 3, 3, 4, 2, 5)
    points, counts = np.unique(
        np.random.default_rng(4).integers(0, levels, (600, 6)), axis=0, return_counts=True
    )
    for scale in (1, 100_000):
        arguments = points, counts * scale, levels
        assert patterns._over_pairs(*arguments) == patterns._over_factorial(*arguments)


def test_a_design_with_forty_factors_needs_no_factorial():
    columns = np.random.default_rng(5).permutation(np.arange(1, 128))[:40]
    design = Design(np.bitwise_count(np.arange(128)[:, None] & columns) % 2)
    triples = sum(a ^ b == c for a, b, c in itertools.combinations(columns, 3))
    pattern = design.word_length_pattern()
    assert (pattern[:4], sum(pattern)) == ((1, 0, 0, triples), 2**33)
    assert design.is_regular() and design.word_counts() == pattern[1:]
    assert (len(design.defining_words(3)), len(design.generating_words())) == (triples, 33)
    for call in (design.indicator, design.defining_words, lambda: design.words(12)):
        with pytest.raises(LimitExceeded):
            call()


@pytest.mark.parametrize("levels", [(4, 8, 2, 8), (6, 12, 9, 4), (10, 15, 6)])
def test_generating_words_are_unique_and_generate_the_constant_words(levels):
    rng = np.random.default_rng(7)
    everything = np.array(list(np.ndindex(levels)))
    for _ in range(30):
        runs = rng.integers(0, levels, (rng.integers(1, 5), len(levels))) * rng.integers(1, 4) % levels
        design = Design(runs, levels, coding="omega")
        phases = (everything * (360 // np.array(levels))) @ (runs - runs[0]).T % 360
        constant = set(map(tuple, everything[~phases.any(axis=1)].tolist()))
        assert {(0,) * len(levels), *design.defining_words()} == constant
        assert design.generating_words() == Design(runs[::-1], levels, coding="omega").generating_words()


def test_levels_with_a_huge_common_multiple_do_not_overflow():
    levels = [2, 2, *(p for p in range(3, 80) if all(p % q for q in range(2, p)))]
    design = Design([[0] * len(levels), [1, 1] + [0] * (len(levels) - 2)], levels)
    assert design.is_regular() and len(design.generating_words()) == len(levels) - 1
    assert sum(design.word_length_pattern()) == math.prod(levels) // 2


def test_a_three_level_fraction_has_its_defining_relation():
    design = Design([(a, b, (a + b + 1) % 3) for a in range(3) for b in range(3)], factors="A B C")
    assert design.defining_words() == {(1, 1, 2): root_of_unity(3, 2), (2, 2, 1): root_of_unity(3)}
    assert list(map(str, design.generating_words())) == ["A^2*B^2*C"]


def test_published_patterns(published_data):
    l18, half = Design.read_csv(published_data / "L18.csv"), Fraction(105, 2)
    assert l18.word_length_pattern() == (1, 0, 0, 28, half, half, 70, 33, 6)
    assert (l18.levels, l18.strength(), l18.is_regular()) == ((2, *[3] * 7), 2, False)
    plackett_burman = Design.read_csv(published_data / "plackett_burman_12.csv")
    assert Counter(map(abs, plackett_burman.aliases("x1").values())) == {Fraction(1, 3): 45}


def test_a_time_limit_stops_a_long_pattern():
    design = Design(np.random.default_rng(6).integers(0, 2, (100_000, 40)))
    with pytest.raises(LimitExceeded, match="time"), limits(seconds=0.2):
        design.word_length_pattern()


def test_a_polynomial_that_counts_nothing_is_refused():
    square = Factorial([2, 2], "A B")
    for text, message in [("A", "-1 times"), ("1/2", "not a whole number"), ("0", "at least one run")]:
        with pytest.raises(InputError, match=message):
            Design.from_indicator(FactorialPolynomial(square, text))
    with pytest.raises(InputError, match="whole number"):
        Design.from_counts(square, [[1, Fraction(3, 2)], [0, 1]])
    with pytest.raises(LimitExceeded, match="runs"):
        Design.from_indicator(FactorialPolynomial(square, 10**30))
