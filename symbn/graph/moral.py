"""The moralised ancestral graph, in which d-separation is plain separation (Lauritzen and others, 1990)."""

from collections.abc import Collection, Iterable
from itertools import combinations
from typing import NamedTuple

from symbn.graph.dag import Dag

_SOURCE, _SINK = -1, -2


class MoralGraph(NamedTuple):
    """The arcs among some nodes, without their directions, and an edge between any two parents that had none."""

    nodes: list[int]
    arcs: list[tuple[int, int]]
    marriages: list[tuple[int, int]]


def moralise(dag: Dag, nodes: Iterable[int]) -> MoralGraph:
    """The moral graph of these nodes and their ancestors.

    >>> moralise(Dag(((), (), (0, 1), (2,))), [2])
    MoralGraph(nodes=[0, 1, 2], arcs=[(0, 2), (1, 2)], marriages=[(0, 1)])
    """
    kept = sorted(dag.ancestors(nodes))
    arcs = [(parent, child) for child in kept for parent in dag.parents[child]]
    couples = {couple for child in kept for couple in combinations(sorted(dag.parents[child]), 2)}
    return MoralGraph(kept, arcs, sorted(couples.difference(arcs, [arc[::-1] for arc in arcs])))


class VertexCut(NamedTuple):
    """A smallest separator, and its proof: a path through each of its nodes, no two with an inner node in common."""

    nodes: list[int]
    paths: list[list[int]]


def smallest_separator(
    dag: Dag, left: Collection[int], right: Collection[int], barred: Collection[int] = ()
) -> VertexCut:
    """Of the smallest sets that d-separate two sets without a barred node, the one nearest the left. There must be one.

    It is a minimum vertex cut of their moralised ancestral graph, by augmenting paths. Node v is the arc from 3v to
    3v + 1, of capacity 1. Its family is joined through the hub 3v + 2, so many parents cost no edge for each pair.
    """
    ours, theirs = set(left), set(right)
    ends = dict.fromkeys(ours, _SOURCE) | dict.fromkeys(theirs, _SINK)
    capacity: dict[int, dict[int, int]] = {_SOURCE: {}, _SINK: {}}

    def join(tail: int, head: int, amount: int) -> None:
        capacity.setdefault(tail, {})[head] = amount
        capacity.setdefault(head, {}).setdefault(tail, 0)

    kept = sorted(dag.ancestors(ends))
    for node in kept:
        if node not in ends:
            join(3 * node, 3 * node + 1, len(dag) if node in barred else 1)
        for member in dag.family(node):
            if member not in theirs:
                join(ends.get(member, 3 * member + 1), 3 * node + 2, len(dag))
            if member not in ours:
                join(3 * node + 2, ends.get(member, 3 * member), len(dag))
    spare = {tail: dict(heads) for tail, heads in capacity.items()}
    while _SINK in (before := _search(spare)):
        head = _SINK
        while head != _SOURCE:
            spare[tail := before[head]][head] -= 1
            spare[head][tail] += 1
            head = tail
    cut = [node for node in kept if 3 * node in before and 3 * node + 1 not in before]
    flow = {
        tail: [head for head, amount in heads.items() for _ in range(amount - spare[tail][head])]
        for tail, heads in capacity.items()
    }
    return VertexCut(cut, sorted(_follow(dag, flow, ours, theirs) for _ in cut))


def _search(spare: dict[int, dict[int, int]]) -> dict[int, int]:
    """Breadth first from the source along arcs with room to spare: each point that is reached, and the one before."""
    before, queue = {_SOURCE: _SOURCE}, [_SOURCE]
    for tail in queue:
        for head, amount in spare[tail].items():
            if amount and head not in before:
                before[head] = tail
                queue.append(head)
        if _SINK in before:
            break
    return before


def _follow(dag: Dag, flow: dict[int, list[int]], left: set[int], right: set[int]) -> list[int]:
    """Take one unit out of a flow, and give the nodes that it passed."""
    points = [flow[_SOURCE].pop()]
    while (point := flow[points[-1]].pop()) != _SINK:
        points.append(point)
    first, last = left.intersection(dag.family(points[0] // 3)), right.intersection(dag.family(points[-1] // 3))
    return [min(first), *(point // 3 for point in points if point % 3 == 0), min(last)]
