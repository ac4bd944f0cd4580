"""The directed acyclic graph."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from heapq import heappop, heappush

from msgspec import Struct


class Dag(Struct, frozen=True, dict=True):
    """Each node's parents, in their declared order."""

    parents: tuple[tuple[int, ...], ...]

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        children: list[list[int]] = [[] for _ in self.parents]
        for parent, child in self.arcs:
            children[parent].append(child)
        return tuple(map(tuple, children))

    @cached_property
    def neighbours(self) -> list[tuple[int, ...]]:
        return [parents + children for parents, children in zip(self.parents, self.children, strict=True)]

    @property
    def arcs(self) -> list[tuple[int, int]]:
        return [(parent, child) for child, parents in enumerate(self.parents) for parent in parents]

    @cached_property
    def order(self) -> tuple[int, ...]:
        """Parents first, ties by number. Nodes on or below a cycle are missing."""
        waiting = [len(parents) for parents in self.parents]
        ready = [node for node, count in enumerate(waiting) if not count]
        order = []
        while ready:
            order.append(node := heappop(ready))
            for child in self.children[node]:
                waiting[child] -= 1
                if not waiting[child]:
                    heappush(ready, child)
        return tuple(order)

    @cached_property
    def turns(self) -> dict[int, int]:
        """Each node's place in `order`."""
        return {node: turn for turn, node in enumerate(self.order)}

    def family(self, node: int) -> tuple[int, ...]:
        """The parents, then the node: the scope of its table."""
        return (*self.parents[node], node)

    def ancestors(self, nodes: Iterable[int]) -> set[int]:
        """The nodes themselves, and everything with a directed path to one of them."""
        return reachable(self.parents, nodes)

    def descendants(self, nodes: Iterable[int]) -> set[int]:
        """The nodes themselves, and everything that a directed path from one of them reaches."""
        return reachable(self.children, nodes)

    def cycle(self) -> list[int]:
        """The nodes of one directed cycle, in the direction of its arcs; empty if there is none."""
        stuck = set(range(len(self))).difference(self.order)
        if not stuck:
            return []
        visited: dict[int, int] = {}
        node = min(stuck)
        while node not in visited:
            visited[node] = len(visited)
            node = next(parent for parent in self.parents[node] if parent in stuck)
        return [node, *reversed(list(visited)[visited[node] + 1 :])]

    def loop(self) -> list[int]:
        """The nodes of one cycle, whatever the arcs' directions; empty for a polytree."""
        before: dict[int, int] = {}
        for root in range(len(self)):
            if root in before:
                continue
            before[root], queue = root, [root]
            for node in queue:
                for other in self.neighbours[node]:
                    if other not in before:
                        before[other] = node
                        queue.append(other)
                    elif other != before[node]:
                        return _closed_by(node, other, before)
        return []

    def cut(self, into: Collection[int] = (), out_of: Collection[int] = ()) -> "Dag":
        """The graph without the arcs into some nodes, and those out of others."""
        kept = (() if v in into else tuple(p for p in ps if p not in out_of) for v, ps in enumerate(self.parents))
        return Dag(tuple(kept))


def _closed_by(one: int, other: int, before: Mapping[int, int]) -> list[int]:
    """The cycle that an edge closes in a tree, from the nearest node above both its ends. The root is before itself."""
    ours, theirs = [one], [other]
    while before[ours[-1]] != ours[-1]:
        ours.append(before[ours[-1]])
    while theirs[-1] not in ours:
        theirs.append(before[theirs[-1]])
    return ours[ours.index(theirs[-1]) :: -1] + theirs[:-1]


def reachable(neighbours: Sequence[Iterable[int]] | Mapping[int, Iterable[int]], start: Iterable[int]) -> set[int]:
    """The start nodes and all that can be reached from them."""
    found = set(start)
    frontier = list(found)
    for node in frontier:
        for neighbour in neighbours[node]:
            if neighbour not in found:
                found.add(neighbour)
                frontier.append(neighbour)
    return found
