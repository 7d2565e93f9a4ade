"""Junction trees: splitting a set of margins along the separators that some margin contains."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

Axes = tuple[int, ...]


def maximal_margins(margins: Iterable[Iterable[int]]) -> tuple[Axes, ...]:
    """Return the margins that lie in no other, each sorted, in the order given.

    Examples
    --------
    >>> maximal_margins([(1, 0), (0,), (1, 2), (0, 1)])
    ((0, 1), (1, 2))
    """
    sets = dict.fromkeys(frozenset(margin) for margin in margins)
    return tuple(tuple(sorted(one)) for one in sets if not any(one < other for other in sets))


@dataclass(frozen=True)
class JunctionTree:
    """The irreducible pieces of a set of margins, in a perfect order.

    Attributes
    ----------
    cliques : the axes of each piece. An axis that is in no margin is in no clique.
    separators : `separators[j]` is the meet of `cliques[j + 1]` with all the cliques before it. It lies in
        one of those, and in a margin. Separators repeat, and may be empty.
    is_decomposable : whether every clique is itself one of the margins.
    """

    cliques: tuple[Axes, ...]
    separators: tuple[Axes, ...]
    is_decomposable: bool


def junction_tree(margins: Iterable[Iterable[int]]) -> JunctionTree:
    """Return the finest splitting of `margins` along separators that lie in a margin.

    A minimal triangulation keeps every complete separator, so the pieces are its cliques, merged across
    the other separators (Olesen and Madsen, 2002).

    Examples
    --------
    >>> junction_tree([(0, 1), (1, 2), (3,)])
    JunctionTree(cliques=((0, 1), (1, 2), (3,)), separators=((1,), ()), is_decomposable=True)
    >>> junction_tree([(0, 1), (1, 2), (0, 2), (2, 3)])
    JunctionTree(cliques=((0, 1, 2), (2, 3)), separators=((2,),), is_decomposable=False)
    """
    import networkx as nx

    given = [frozenset(margin) for margin in maximal_margins(margins) if margin]
    if len(given) <= 1:
        return JunctionTree((tuple(sorted(given[0])) if given else (),), (), True)
    graph = nx.Graph()
    for margin in given:
        graph.add_nodes_from(margin)
        graph.add_edges_from(combinations(margin, 2))
    cliques = sorted(nx.find_cliques(nx.complete_to_chordal_graph(graph)[0]), key=sorted)
    sets = [frozenset(clique) for clique in cliques]
    overlaps = nx.empty_graph(len(sets))
    overlaps.add_weighted_edges_from((i, j, len(sets[i] & sets[j])) for i, j in combinations(overlaps, 2))

    pieces, separators = [sets[0]], []
    piece_of = {0: 0}
    for parent, child in nx.bfs_edges(nx.maximum_spanning_tree(overlaps), 0):
        separator = sets[parent] & sets[child]
        if any(separator <= margin for margin in given):
            piece_of[child] = len(pieces)
            pieces.append(sets[child])
            separators.append(tuple(sorted(separator)))
        else:
            piece_of[child] = piece_of[parent]
            pieces[piece_of[child]] |= sets[child]
    return JunctionTree(
        tuple(tuple(sorted(piece)) for piece in pieces),
        tuple(separators),
        all(piece in given for piece in pieces),
    )
