"""Blocks of monomials and their equations, against listing everything."""

import itertools
from collections import defaultdict

import numpy as np
import pytest

from algebra import PolynomialMap
from algebra.maps import multidegrees
from algebra.maps.blocks import Block, commuting_stabilizer
from algebra.maps.grading import variable_degrees
from algebra.maps.multidegrees import Multidegrees
from algebra.maps.symmetry import involutions
from models import LatentClassModel

PRIME = 2**31 - 1


def listed_blocks(weights, degree):
    layers = Multidegrees(weights)
    monomials, starts = layers.monomials(degree, np.arange(len(layers[degree].sizes)))
    pairs = zip(layers[degree].degrees.tolist(), itertools.pairwise(starts), strict=True)
    return {tuple(key): monomials[a:b].tolist() for key, (a, b) in pairs}


@pytest.mark.parametrize("seed", range(5))
def test_blocks_partition_the_monomials_in_order(seed):
    weights = np.random.default_rng(seed).integers(-1, 3, size=(7, 3))
    expected = defaultdict(list)
    for monomial in sorted(m[::-1] for m in itertools.combinations_with_replacement(range(7), 4)):
        expected[tuple(weights[list(monomial)].sum(axis=0).tolist())].append(list(monomial))
    assert listed_blocks(weights, 4) == expected


def test_a_hash_collision_does_not_merge_blocks(monkeypatch):
    weights = np.eye(3, dtype=np.int64)
    expected, fair = listed_blocks(weights, 2), multidegrees.random_hash
    unlucky = iter([np.ones(3, np.int64), fair(3), np.array([1, 2, 3])])
    monkeypatch.setattr(multidegrees, "random_hash", lambda size: next(unlucky, fair(size)))
    assert listed_blocks(weights, 2) == expected


def test_splitting_by_the_stabilizer_changes_nothing():
    cone = LatentClassModel((2,) * 5, classes=3).cone._cone
    weights = variable_degrees(cone.evident_weights)
    layers = Multidegrees(weights)
    index = layers[4].sizes.argmax()
    monomials, _ = layers.monomials(4, np.array([index]))
    block, points = Block(monomials, cone.size), cone.points(len(monomials) + 2, PRIME)
    stabilizer = commuting_stabilizer(monomials[0], len(monomials), weights, involutions(cone.permutations))
    split = block.vanishing_forms(stabilizer, points, PRIME)
    assert len(stabilizer) >= 2
    assert len(split)
    assert np.array_equal(split, block.vanishing_forms([], points, PRIME))


def test_symmetries_do_not_change_the_ideal():
    cone = LatentClassModel((2, 2, 3, 2), classes=2).cone
    plain, symmetric = PolynomialMap(cone.source, cone.images).invariants(3), cone.invariants(3, proof=True)
    assert len(plain) == len(symmetric)
    assert cone.target.ideal(plain) == cone.target.ideal(symmetric)
