"""The reasons behind d-separation: paths, their triples, and the nodes at which they are blocked."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from symbn.graph.dag import Dag, reachable
from symbn.graph.separation import Visit, open_walks

Nodes: TypeAlias = tuple[int, ...]


class Triple(NamedTuple):
    """Three nodes in a row. `observed` is the middle one if it is given, or else a collider's given descendant."""

    nodes: Nodes
    kind: Literal["chain", "fork", "collider"]
    observed: int | None

    @property
    def open(self) -> bool:
        return (self.kind == "collider") == (self.observed is not None)


class Path(NamedTuple):
    nodes: Nodes
    triples: tuple[Triple, ...]

    @property
    def open(self) -> bool:
        return all(triple.open for triple in self.triples)


class Frontier(NamedTuple):
    """How far the open paths from some nodes get, and the given nodes and the colliders at which they stop."""

    reached: list[int]
    given: list[int]
    colliders: list[int]


def simple_paths(
    dag: Dag, left: Collection[int], right: Collection[int], *, directed: bool = False, longest: float = inf
) -> Iterator[Nodes]:
    """Every path from one set to the other that meets them only at its ends. One past `longest` comes unfinished.

    A path is extended only where it can still arrive, so the time is polynomial however many dead ends there are.
    """
    ahead, behind = (dag.children, dag.parents) if directed else (dag.neighbours, dag.neighbours)
    left, right = set(left), set(right)
    stack: list[Nodes] = [()]
    while stack:
        path = stack.pop()
        if path and (path[-1] in right or len(path) > longest):
            yield path
            continue
        used = left.union(path)
        following = set(ahead[path[-1]]) - used if path else left
        following = {node for node in following if node in right or not used.issuperset(ahead[node])}
        if len(following) > 1 or not path:
            following = following & reachable([() if node in used else near for node, near in enumerate(behind)], right)
        stack += [(*path, node) for node in following]


def maximal_paths(dag: Dag, *, directed: bool = False) -> Iterator[Nodes]:
    """Every path that cannot be extended at either end. One that may be read both ways starts at its lower end."""
    ahead, behind = (dag.children, dag.parents) if directed else (dag.neighbours, dag.neighbours)
    found = set()
    stack: list[Nodes] = [(node,) for node in range(len(dag)) if ahead[node] and not (directed and behind[node])]
    while stack:
        path = stack.pop()
        if following := [(*path, node) for node in ahead[path[-1]] if node not in path]:
            stack += following
            continue
        # Completing each dead end, and not passing over it, bounds the work between one new path and the next.
        while earlier := [node for node in behind[path[0]] if node not in path]:
            path = (earlier[0], *path)
        if (path := path if directed else min(path, path[::-1])) not in found:
            found.add(path)
            yield path


def all_paths(
    dag: Dag, left: Collection[int], right: Collection[int], given: Collection[int], most: int, longest: int
) -> list[Path] | None:
    """The `simple_paths` with their triples; None if they are too many or too long."""
    found = []
    for path in simple_paths(dag, left, right, longest=longest):
        found.append(path)
        if len(found) > most or len(path) > longest:
            return None
    below = _nearest_given(dag, given)
    return [_judged(dag, path, below) for path in sorted(found, key=lambda path: (len(path), path))]


def open_path(dag: Dag, left: Iterable[int], right: Collection[int], given: Collection[int]) -> Path | None:
    """One short open path between the sets, if there is any: an open walk with its loops cut out."""
    before, ends = open_walks(dag, left, given), set(right).difference(given)
    visit: Visit | None = next((visit for visit in before if visit[0] in ends), None)
    nodes: dict[int, None] = {}
    while visit is not None:
        while visit[0] in nodes:
            nodes.popitem()
        nodes[visit[0]] = None
        visit = before[visit]
    return _judged(dag, tuple(reversed(nodes)), _nearest_given(dag, given)) if nodes else None


def unblockable_path(
    dag: Dag, left: Collection[int], right: Collection[int], barred: Iterable[int] = (), given: Collection[int] = ()
) -> Path | None:
    """The proof that no set without a barred node separates: if any did, all the ancestors that may be used would."""
    usable = dag.ancestors([*left, *right, *given]).difference(left, right, barred)
    return open_path(dag, sorted(left), right, usable.union(given))


def frontier(dag: Dag, sources: Iterable[int], given: Collection[int]) -> Frontier:
    met = {node for node, _ in open_walks(dag, sources, given)}
    reached = met.difference(given)
    return Frontier(
        sorted(reached),
        [node for node in sorted(met - reached) if not met.issuperset(dag.neighbours[node])],
        [node for node in sorted(reached) if not met.issuperset(dag.parents[node])],
    )


def _nearest_given(dag: Dag, given: Collection[int]) -> dict[int, int]:
    """For each given node and each ancestor of one, the nearest given node at or below it."""
    below = {node: node for node in sorted(given)}
    queue = list(below)
    for node in queue:
        for parent in dag.parents[node]:
            if parent not in below:
                below[parent] = below[node]
                queue.append(parent)
    return below


def _judged(dag: Dag, nodes: Nodes, below: Mapping[int, int]) -> Path:
    triples = []
    for first, middle, last in zip(nodes, nodes[1:], nodes[2:], strict=False):
        inward = (first in dag.parents[middle]) + (last in dag.parents[middle])
        observed = below.get(middle) if inward == 2 or below.get(middle) == middle else None
        triples.append(Triple((first, middle, last), ("fork", "chain", "collider")[inward], observed))
    return Path(nodes, tuple(triples))
