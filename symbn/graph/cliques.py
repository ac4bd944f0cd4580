"""The junction tree that an elimination order gives."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from symbn.graph.elimination import cliques, eliminate, interaction_graph


class JunctionTree(Struct, frozen=True, dict=True):
    """The maximal cliques of a triangulation, joined so that those with any one node are a subtree.

    Every clique but the last, the root, is joined to one later clique: its parent.
    """

    order: tuple[int, ...]
    cliques: tuple[tuple[int, ...], ...]
    parents: tuple[int, ...]
    homes: tuple[int, ...]
    """For each of the scopes that the tree was made for, a clique that holds it."""

    @cached_property
    def separators(self) -> tuple[tuple[int, ...], ...]:
        """What each clique shares with its parent."""
        pairs = zip(self.cliques, self.parents, strict=False)
        return tuple(tuple(sorted(set(clique).intersection(self.cliques[parent]))) for clique, parent in pairs)

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.cliques]
        for child, parent in enumerate(self.parents):
            children[parent].append(child)
        return children

    def neighbours(self, clique: int) -> list[int]:
        return [*self.children[clique], *self.parents[clique : clique + 1]]

    @property
    def width(self) -> int:
        return max(map(len, self.cliques)) - 1


def junction_tree(scopes: Sequence[Collection[int]], order: Sequence[int]) -> JunctionTree:
    """Eliminate every node of the scopes in this order. Parts that share nothing are joined by empty separators.

    >>> tree = junction_tree([(0, 1), (1, 2), (2, 3), (3, 0)], [0, 1, 2, 3])
    >>> tree.cliques, tree.separators
    (((0, 1, 3), (1, 2, 3)), ((1, 3),))
    """
    turn = {node: at for at, node in enumerate(order)}
    neighbours = dict(cliques(scopes, order))
    following = {node: min(near, key=turn.__getitem__, default=order[-1]) for node, near in neighbours.items()}
    # A node's clique is not maximal exactly when it is all the neighbours of a node that went before it.
    founder: dict[int, int] = {}
    for node in order:
        founder.setdefault(node, node)
        if len(neighbours[node]) == len(neighbours[following[node]]) + 1:
            founder.setdefault(following[node], founder[node])
    last = {founder[node]: node for node in order}
    founders = sorted(last, key=lambda node: turn[last[node]])
    number = {node: at for at, node in enumerate(founders)}
    return JunctionTree(
        tuple(order),
        tuple(tuple(sorted([node, *neighbours[node]])) for node in founders),
        tuple(number[founder[following[last[node]]]] for node in founders[:-1]),
        tuple(number[founder[min(scope, key=turn.__getitem__, default=order[-1])]] for scope in scopes),
    )


class Removal(NamedTuple):
    """A node's turn in a triangulation: the neighbours that it then has, and the edges added between them."""

    node: int
    neighbours: list[int]
    fill_in: list[tuple[int, int]]


def triangulate(scopes: Sequence[Collection[int]], order: Sequence[int]) -> Iterator[Removal]:
    graph = interaction_graph(scopes)
    for node in order:
        missing = [(a, b) for a, b in combinations(sorted(graph[node]), 2) if b not in graph[a]]
        yield Removal(node, sorted(eliminate(graph, node)), missing)
