"""The layer of each box in a drawing, and an order within the layers in which few edges cross (Sugiyama's method)."""

from bisect import bisect, bisect_left, insort
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import groupby, pairwise
from random import Random

Pair = tuple[int, int]

# In each pass over the levels, whether a box that moves also pulls those just behind it.
_PULLS = (False, True, False, True, False)
_MOST_ARCS_MOVED = 100
_ARCS_IN_A_PASS = 100_000
_SWEEPS = 8
# A small graph is untangled from many starts, and a vast one from one.
_MOST_STARTS = 24
_LINKS_IN_ALL_STARTS = 8000


def downwards(boxes: int, edges: Sequence[Pair]) -> list[int]:
    """Parents before their children. Raises `graphlib.CycleError` if there is no such order."""
    sorter = TopologicalSorter[int](dict.fromkeys(range(boxes), ()))
    for tail, head in edges:
        if tail != head:
            sorter.add(head, tail)
    return list(sorter.static_order())


def levels(boxes: int, arcs: Sequence[Pair]) -> list[int]:
    """Each box's level. It starts just below its lowest parent, and is moved down and up to make the arcs short."""
    parents, children = neighbours(boxes, arcs)
    order = downwards(boxes, arcs)
    level = [0] * boxes
    for box in order:
        level[box] = max((level[parent] + 1 for parent in parents[box]), default=0)
    for pulls in _PULLS:
        if all(level[head] == level[tail] + 1 for tail, head in arcs):
            break
        for box in reversed(order):
            _move(box, 1, children, parents, level, pulls)
        for box in order:
            _move(box, -1, parents, children, level, pulls)
    return level


def _move(box: int, way: int, ahead: list[list[int]], behind: list[list[int]], level: list[int], pulls: bool) -> None:
    """Move a box as far as it can go with those that it pushes or pulls, unless that lengthens the arcs in sum."""
    group, arcs, most = [box], 0, min(_MOST_ARCS_MOVED, _ARCS_IN_A_PASS // len(level))
    for member in group:
        arcs += len(ahead[member]) + len(behind[member])
        if member != box and arcs > most:
            return
        near = ahead[member] + behind[member] if pulls else ahead[member]
        group += [other for other in near if abs(level[other] - level[member]) == 1 and other not in group]
    gaps = [abs(level[other] - level[member]) - 1 for member in group for other in ahead[member] if other not in group]
    if gaps and sum(len(ahead[member]) - len(behind[member]) for member in group) >= 0:
        shift = way * min(gaps)
        for member in group:
            level[member] += shift


def untangled(level: Sequence[int], links: Sequence[Pair], share: float) -> list[list[int]]:
    """The layers of a connected graph whose links each go one level down: the best order that sweeps come upon.

    `share` is its part of the whole drawing, and so of the effort.
    """
    above, below = neighbours(len(level), links)
    random = Random(0)
    best: tuple[int, list[list[int]]] | None = None
    for start in range(max(1, min(_MOST_STARTS, int(share * _LINKS_IN_ALL_STARTS / len(links))))):
        walk = depth_first(above, below, int(random.random() * len(level)) if start else 0)
        layers = [list(layer) for _, layer in groupby(sorted(walk, key=level.__getitem__), level.__getitem__)]
        place = {box: index for layer in layers for index, box in enumerate(layer)}
        for sweep in range(_SWEEPS):
            count = sum(_crossings(layer, below, place) for layer in layers)
            if best is None or count < best[0]:
                best = count, [list(layer) for layer in layers]
            if not count:
                return layers
            for layer in reversed(layers) if sweep % 2 else layers:
                _sort(layer, below if sweep % 2 else above, place)
            for layer in layers:
                _transpose(layer, (above, below), place)
    assert best is not None
    return best[1]


def neighbours(boxes: int, arcs: Sequence[Pair]) -> tuple[list[list[int]], list[list[int]]]:
    """Each box's parents, and its children."""
    parents: list[list[int]] = [[] for _ in range(boxes)]
    children: list[list[int]] = [[] for _ in range(boxes)]
    for tail, head in arcs:
        parents[head].append(tail)
        children[tail].append(head)
    return parents, children


def depth_first(parents: list[list[int]], children: list[list[int]], root: int) -> list[int]:
    """The boxes connected to a root, in an order that keeps a branch together, and siblings by their numbers."""
    seen: dict[int, None] = {}
    pending = [root]
    while pending:
        if (box := pending.pop()) not in seen:
            seen[box] = None
            pending += reversed(children[box] + parents[box])
    return list(seen)


def _crossings(layer: list[int], below: list[list[int]], place: dict[int, int]) -> int:
    """The crossings among the links that leave a layer. Each crosses the earlier ones that end to its right."""
    ends: list[int] = []
    count = 0
    for box in layer:
        for end in sorted(map(place.__getitem__, below[box])):
            count += len(ends) - bisect(ends, end)
            insort(ends, end)
    return count


def _sort(layer: list[int], side: list[list[int]], place: dict[int, int]) -> None:
    """Sort a layer by the mean place of each box's neighbours on one side. A box with none stays where it is."""
    means = {box: sum(map(place.__getitem__, side[box])) / len(side[box]) for box in layer if side[box]}
    moved = iter(sorted(means, key=means.__getitem__))
    layer[:] = [next(moved) if box in means else box for box in layer]
    place.update((box, index) for index, box in enumerate(layer))


def _transpose(layer: list[int], sides: Sequence[list[list[int]]], place: dict[int, int]) -> None:
    """Swap two boxes side by side whose links cross, unless more would cross then. Once rightwards, once leftwards."""
    ends = {box: [sorted(map(place.__getitem__, side[box])) for side in sides] for box in layer}
    beside = list(pairwise(range(len(layer))))
    for i, j in beside + beside[::-1]:
        (a, b), (c, d) = ends[layer[i]], ends[layer[j]]
        cross = (a and c and a[-1] > c[0]) or (b and d and b[-1] > d[0])
        if cross and _inversions(a, c) + _inversions(b, d) >= _inversions(c, a) + _inversions(d, b):
            layer[i], layer[j] = layer[j], layer[i]
    place.update((box, index) for index, box in enumerate(layer))


def _inversions(lefts: list[int], rights: list[int]) -> int:
    """How many pairs from two sorted lists have left > right. The shorter is walked, so a hub is cheap to pass."""
    if len(lefts) < len(rights):
        return sum(bisect_left(rights, end) for end in lefts)
    return sum(len(lefts) - bisect(lefts, end) for end in rights)
