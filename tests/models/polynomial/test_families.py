"""Users' models, independence, mixtures and Bayesian networks."""

import math
import random
from collections import Counter
from fractions import Fraction

import networkx as nx
import pytest

from algebra import InputError, PolynomialMap, PolynomialRing
from models import BayesianNetworkModel, IndependenceModel, LatentClassModel, MixtureModel, PolynomialModel


def binomial(tosses):
    images = {f"p{k}": f"{math.comb(tosses, k)} * t^{k} * u^{tosses - k}" for k in range(tosses + 1)}
    flip = ({f"p{k}": f"p{tosses - k}" for k in range(tosses + 1)}, {"t": "u", "u": "t"})
    return PolynomialModel(PolynomialMap(PolynomialRing("t u"), images, symmetries=[flip]), simplices=["t u"])


def test_simplices_remove_their_last_member():
    model = binomial(2)
    assert model.parameters == ("t",)
    assert [str(f) for f in model.constraints] == ["t", "-t + 1"]
    assert model.ideal(sum_to_one=True) == model.parametrization.kernel()


def test_weights_are_normalized_only_on_request():
    weights = PolynomialMap(PolynomialRing("x"), {"p": 1, "q": "x", "r": "x^2"})
    with pytest.raises(InputError, match="do not sum to one"):
        PolynomialModel(weights)
    model = PolynomialModel(weights, normalize=True)
    assert ([str(f) for f in model.ideal().gens], model.dimension(proof=True)) == (["q^2 - p*r"], 1)
    top, bottom = MixtureModel(model, 2).parametrization.fractions["q"]
    point = {"w1": Fraction(1, 2), "x_1": 1, "x_2": 2}
    assert Fraction(top.evaluate(point), bottom.evaluate(point)) == (Fraction(1, 3) + Fraction(2, 7)) / 2


def test_a_latent_class_model_typed_by_a_user_gets_the_same_ideal():
    model = LatentClassModel((2, 2, 2, 2), classes=2)
    typed = PolynomialModel(PolynomialMap(model.parametrization.source, model.parametrization.images))
    assert len(typed.ideal().gens) == 32
    assert typed.ideal() == model.ideal()


def test_a_defect_is_proved_without_a_shape():
    cone = LatentClassModel((2, 2, 2, 2), classes=3).cone
    proof = PolynomialMap(cone.source, cone.images).dimension_proof()
    assert (proof.dimension, proof.argument) == (14, "equations")


def test_mixtures_of_coins_are_cut_out_by_hankel_minors():
    model = MixtureModel(binomial(6), classes=2)
    assert (model.dimension(proof=True), Counter(f.degree() for f in model.ideal(proof=True).gens)) == (
        3,
        {3: 10},
    )
    assert len(model.constraints) == 6


def test_a_mixture_of_mixtures_adds_classes():
    twice = MixtureModel(LatentClassModel((5, 5), classes=2), classes=2)
    assert twice.dimension(proof=True) == 23
    assert twice.ideal().gens == LatentClassModel((5, 5), classes=4).ideal().gens


@pytest.mark.parametrize("shape", [(2, 3), (2, 2, 2), (3, 3, 3), (2,) * 5])
def test_independence_has_all_the_quadrics_of_the_segre_variety(shape):
    quadrics = math.comb(math.prod(shape) + 1, 2) - math.prod(math.comb(side + 1, 2) for side in shape)
    assert [f.degree() for f in IndependenceModel(shape).ideal(proof=True).gens] == [2] * quadrics


def test_a_hidden_root_is_a_latent_class_model():
    star = BayesianNetworkModel(
        nx.DiGraph([("h", leaf) for leaf in "xyz"]), {"h": 2, "x": 2, "y": 2, "z": 3}, "h"
    )
    assert star.ideal().gens == LatentClassModel((2, 2, 3), classes=2).ideal().gens


def test_a_collider_leaves_its_parents_independent():
    graph = nx.DiGraph()
    graph.add_nodes_from("xyz")
    graph.add_edges_from(["xz", "yz"])
    ideal = BayesianNetworkModel(graph).ideal(proof=True)
    assert ideal == ideal.ring.ideal(["(p111 + p112)*(p221 + p222) - (p121 + p122)*(p211 + p212)"])


def test_a_binary_latent_tree_has_the_minors_of_its_inner_edge():
    tree = BayesianNetworkModel(nx.DiGraph(["ga", "gb", "gh", "hc", "hd"]), hidden=["g", "h"])
    ring = tree.ideal().ring
    assert (tree.dimension(proof=True), len(tree.ideal().gens)) == (11, 16)
    assert ring.names[5] == "p1212"


@pytest.mark.parametrize("seed", range(12))
def test_the_cone_of_a_network_is_that_of_its_parametrization(seed):
    rng = random.Random(seed)
    graph = nx.DiGraph([(a, b) for b in range(5) for a in range(b) if rng.random() < 0.45])
    graph.add_nodes_from(range(5))
    model = BayesianNetworkModel(graph, {k: rng.choice([2, 2, 3]) for k in graph}, rng.sample(range(5), 2))
    assert sum(model.parametrization.images.values()) == 1
    assert model.dimension(proof=seed < 6) == model.parametrization.dimension() == model.cone.dimension() - 1


def test_a_long_hidden_chain_needs_no_table():
    graph = nx.DiGraph([(f"h{k}", f"h{k + 1}") for k in range(24)] + [(f"h{k}", f"x{k}") for k in range(25)])
    model = BayesianNetworkModel(graph, hidden=[f"h{k}" for k in range(25)])
    assert (
        model.fibre_dimension(proof=True) == 4
    )  # each end of the chain has a hidden node with two neighbours


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.DiGraph(["ab", "ba"]), {}, "cycle"),
        (nx.Graph(["ab"]), {}, "DiGraph"),
        (nx.DiGraph(["ab"]), {"hidden": ["c"]}, "'c' is not a node"),
        (nx.DiGraph(["ab"]), {"hidden": ["a", "b"]}, "observed"),
        (nx.DiGraph(["ab"]), {"levels": {"a": 2}}, "levels of 'b'"),
    ],
)
def test_bad_networks_are_named(graph, options, message):
    with pytest.raises(InputError, match=message):
        BayesianNetworkModel(graph, **options)


def test_labels_stay_text_in_the_display():
    page = BayesianNetworkModel(nx.DiGraph([("<b>", "y")]))._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
