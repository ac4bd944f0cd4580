"""d-separation: the independences that a graph guarantees, whatever its tables hold."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

from symbn.graph.dag import Dag

Visit: TypeAlias = tuple[int, bool]
"""A node, and whether it was entered from a parent."""


def open_walks(dag: Dag, sources: Iterable[int], given: Collection[int]) -> dict[Visit, Visit | None]:
    """Bayes ball (Shachter, 1998): every visit that an open walk can make, nearest first, with the visit before it.

    A walk passes through a node that is not given unless both arcs point at it, and turns back at a given node that it
    entered from a parent. Each arc is followed at most once each way.
    """
    given = set(given)
    before: dict[Visit, Visit | None] = {(source, False): None for source in sources if source not in given}
    frontier = list(before)
    for visit in frontier:
        node, from_parent = visit
        observed = node in given
        following = [] if observed else [(child, True) for child in dag.children[node]]
        if from_parent == observed:
            following += [(parent, False) for parent in dag.parents[node]]
        for other in following:
            if other not in before:
                before[other] = visit
                frontier.append(other)
    return before


def d_connected(dag: Dag, sources: Iterable[int], given: Collection[int]) -> set[int]:
    """The nodes that an open path joins to a source, the sources included. A given node is connected to nothing.

    >>> sorted(d_connected(Dag(((), (), (0, 1))), [0], [2]))
    [0, 1]
    """
    return {node for node, _ in open_walks(dag, sources, given)}.difference(given)


def d_separated(dag: Dag, left: Iterable[int], right: Iterable[int], given: Collection[int]) -> bool:
    """Whether every path between the sets is blocked. A node on both sides is separated only if it is given."""
    return d_connected(dag, left, given).isdisjoint(right)


def blanket(dag: Dag, node: int) -> tuple[list[int], list[int], list[int]]:
    """A node's Markov blanket: its parents, its children, and those parents of its children that are neither."""
    parents, children = dag.parents[node], dag.children[node]
    others = {parent for child in children for parent in dag.parents[child]}.difference([node], parents, children)
    return sorted(parents), sorted(children), sorted(others)


def boundaries(dag: Dag, order: Sequence[int]) -> list[list[int]]:
    """For each node in an order of all, the fewest earlier nodes that d-separate it from the other earlier ones.

    Those are the earlier nodes that its Bayes ball hits when all of them are given. The balls roll together, one to
    each bit of an integer, so a long chain takes a few sweeps and not one for each node.

    >>> boundaries(Dag(((), (), (0, 1))), [2, 1, 0])
    [[], [2], [2, 1]]
    """
    from_child, from_parent, hidden = ([0] * len(dag) for _ in range(3))
    for turn, node in enumerate(order):
        from_child[node], hidden[node] = 1 << turn, (2 << turn) - 1
    before = None
    while from_parent != before:
        before = from_parent.copy()
        for node in reversed(dag.order):
            for parent in dag.parents[node]:
                from_child[parent] |= from_child[node] & hidden[node] | from_parent[node] & ~hidden[node]
        for node in dag.order:
            for child in dag.children[node]:
                from_parent[child] |= (from_child[node] | from_parent[node]) & hidden[node]
    found: list[list[int]] = [[] for _ in order]
    for node in order:
        hits = (from_child[node] | from_parent[node]) & ~hidden[node]
        while hits:
            found[turn := hits.bit_length() - 1].append(node)
            hits ^= 1 << turn
    return found
