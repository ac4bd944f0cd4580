"""Where the boxes of a graph go: in layers, with every edge running down between them where it can.

fast-sugiyama chooses the layers and the order within each. It takes all boxes to be of one size, so the distances
are worked out here.
"""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from fast_sugiyama import from_edges

Size = tuple[float, float]
Pair = tuple[int, int]

_BESIDE = 20
_BELOW = 34
_SWEEPS = 12
_NARROWEST_PAGE = 640

# Time grows faster than the number of bends, which in a dense graph is cubic in the number of boxes.
_BENDS_TO_POLISH = 10_000
_MOST_BENDS = 25_000
# The library's time also grows faster than the number of boxes, and Ctrl-C cannot reach it.
_BOXES_TO_UNTANGLE = 1500


class Spot(NamedTuple):
    """A centre, and the half height of the layer that it is in."""

    x: float
    y: float
    reach: float

    def moved(self, x: float, y: float) -> "Spot":
        return Spot(self.x + x, self.y + y, self.reach)


class Layout(NamedTuple):
    """A spot for each box, and for each edge the spots in the layers that it passes through, from its tail."""

    spots: list[Spot]
    bends: dict[Pair, list[Spot]]
    width: float
    height: float


def layout(sizes: Sequence[Size], edges: Sequence[Pair]) -> Layout:
    """Connected parts are put side by side in rows, and then the boxes that have no edge."""
    arcs, count = _routed(len(sizes), edges)
    # fast-sugiyama confuses the bends of one part with the boxes of another, so it is given one part at a time.
    parts = [
        (boxes, _connected([sizes[box] for box in boxes], own, polish=count <= _BENDS_TO_POLISH))
        for boxes, own in _parts(len(sizes), arcs)
    ]
    area = sum((part.width + _BESIDE) * (part.height + _BESIDE) for _, part in parts)
    page = max(_NARROWEST_PAGE, sqrt(2 * area), *(part.width for _, part in parts))
    spots: dict[int, Spot] = {}
    bends: dict[Pair, list[Spot]] = {edge: [] for edge in edges}
    x = y = width = height = 0.0
    for boxes, part in parts:
        if x and x + part.width > page:
            x, y = 0, height + _BESIDE
        spots |= {box: spot.moved(x, y) for box, spot in zip(boxes, part.spots, strict=True)}
        for (tail, head), between in part.bends.items():
            bends[boxes[tail], boxes[head]] = [spot.moved(x, y) for spot in between]
            bends[boxes[head], boxes[tail]] = bends[boxes[tail], boxes[head]][::-1]
        width, height = max(width, x + part.width), max(height, y + part.height)
        x += part.width + 1.5 * _BESIDE
    return Layout([spots[box] for box in range(len(sizes))], bends, width, height)


def _parts(boxes: int, arcs: Sequence[Pair]) -> Iterator[tuple[list[int], list[Pair]]]:
    """Each connected part's boxes, and its arcs between places in that list."""
    touching: list[list[Pair]] = [[] for _ in range(boxes)]
    for arc in arcs:
        touching[arc[0]].append(arc)
        touching[arc[1]].append(arc)
    seen: set[int] = set()
    for start in sorted(range(boxes), key=lambda box: not touching[box]):
        if start not in seen:
            members = [start]
            seen.add(start)
            for box in members:
                fresh = {end for arc in touching[box] for end in arc} - seen
                seen |= fresh
                members += fresh
            place = {box: index for index, box in enumerate(sorted(members))}
            yield list(place), [(place[a], place[b]) for box in place for a, b in touching[box] if a == box]


def _routed(boxes: int, edges: Sequence[Pair]) -> tuple[list[Pair], int]:
    """The edges to lay out, once each and with no cycle, and about how many bends they need.

    Past the limit on bends, the longest edges are left to be drawn straight.
    """
    try:
        place = {box: index for index, box in enumerate(_downwards(boxes, edges))}
    except CycleError:
        place = {box: box for box in range(boxes)}
    arcs = list(dict.fromkeys((a, b) if place[a] < place[b] else (b, a) for a, b in edges if a != b))
    level = _levels(boxes, arcs)
    needs = {(tail, head): level[head] - level[tail] - 1 for tail, head in arcs}
    count = sum(needs.values())
    for arc in sorted(arcs, key=needs.__getitem__, reverse=True):
        if count > _MOST_BENDS:
            count -= needs.pop(arc)
    return list(needs), count


def _downwards(boxes: int, edges: Sequence[Pair]) -> list[int]:
    sorter = TopologicalSorter[int](dict.fromkeys(range(boxes), ()))
    for tail, head in edges:
        if tail != head:
            sorter.add(head, tail)
    return list(sorter.static_order())


def _levels(boxes: int, arcs: Sequence[Pair]) -> list[int]:
    """Each box is just below its lowest parent; one with no parent is just above its highest child."""
    place = {box: index for index, box in enumerate(_downwards(boxes, arcs))}
    level = [0] * boxes
    for tail, head in sorted(arcs, key=lambda arc: place[arc[1]]):
        level[head] = max(level[head], level[tail] + 1)
    lowered: dict[int, int] = {}
    for tail, head in arcs:
        if not level[tail]:
            lowered[tail] = min(lowered.get(tail, boxes), level[head] - 1)
    return [lowered.get(box, level[box]) for box in range(boxes)]


def _roughly(sizes: Sequence[Size], arcs: Sequence[Pair]) -> Layout:
    """In linear time, with straight edges. Each layer is in depth-first order, which keeps a branch together."""
    level = _levels(len(sizes), arcs)
    neighbours: list[list[int]] = [[] for _ in sizes]
    for tail, head in arcs:
        neighbours[tail].append(head)
        neighbours[head].append(tail)
    positions: dict[int, tuple[float, float]] = {}
    pending = [0]
    while pending:
        if (box := pending.pop()) not in positions:
            positions[box] = len(positions), -level[box]
            pending += reversed(neighbours[box])
    spots, width, height = _placed(positions, arcs, sizes)
    return Layout([spots[box] for box in range(len(sizes))], {}, width, height)


def _connected(sizes: Sequence[Size], arcs: Sequence[Pair], polish: bool) -> Layout:
    """Numbers past the boxes' own are bends."""
    if not arcs:
        ((width, height),) = sizes
        return Layout([Spot(width / 2, height / 2, height / 2)], {}, width, height)
    if len(sizes) > _BOXES_TO_UNTANGLE:
        return _roughly(sizes, arcs)
    # Given the arcs last first, the library keeps siblings in the order of their numbers where it can.
    ((found, _, _, joins),) = from_edges(arcs[::-1], transpose=polish, check_layout=False)
    links = [(int(a), int(b)) for a, b in joins or ()]
    spots, width, height = _placed({int(n): xy for n, xy in found}, links, sizes)
    onward = dict(links)
    bends = {}
    for tail, head in links:
        if tail < len(sizes):
            between = []
            while head >= len(sizes):
                between.append(spots[head])
                head = onward[head]
            bends[tail, head] = between
    return Layout([spots[box] for box in range(len(sizes))], bends, width, height)


def _placed(
    positions: dict[int, tuple[float, float]], links: Sequence[Pair], sizes: Sequence[Size]
) -> tuple[dict[int, Spot], float, float]:
    """Layer by layer, each box moves as near to the mean of its neighbours as the boxes beside it allow."""
    size = {n: sizes[n] if n < len(sizes) else (-_BESIDE / 3, 0) for n in positions}
    by_level: dict[float, list[int]] = {}
    for n in sorted(positions, key=lambda n: (-positions[n][1], positions[n][0], n)):
        by_level.setdefault(positions[n][1], []).append(n)
    layers = list(by_level.values())
    neighbours: dict[int, list[int]] = {n: [] for n in positions}
    for a, b in sorted(links):
        # Bends pull harder on one another, which keeps long edges straight.
        pull = 3 if min(a, b) >= len(sizes) else 1
        neighbours[a] += [b] * pull
        neighbours[b] += [a] * pull

    x = {n: positions[n][0] for n in positions}
    for sweep in range(_SWEEPS):
        for layer in layers[:: -1 if sweep % 2 else 1]:
            wishes = [fmean([x[other] for other in neighbours[n]]) for n in layer]
            x |= zip(layer, _spread(wishes, [size[n][0] + _BESIDE for n in layer]), strict=True)

    left = min(x[n] - max(size[n][0], 0) / 2 for n in x)
    spots: dict[int, Spot] = {}
    bottom = 0.0
    for layer in layers:
        # Edges that run far sideways need more height, or they could not be told apart.
        run = max((abs(x[n] - x[other]) for n in layer for other in neighbours[n] if other in spots), default=0)
        top = bottom + (_BELOW + min(run / 9, 260) if spots else 0)
        reach = max(size[n][1] for n in layer) / 2
        spots |= {n: Spot(x[n] - left, top + reach, reach) for n in layer}
        bottom = top + 2 * reach
    return spots, max(x[n] + max(size[n][0], 0) / 2 for n in x) - left, bottom


def _spread(wishes: Sequence[float], widths: Sequence[float]) -> list[float]:
    """The centres nearest to the wishes, in least squares, at which boxes in this order do not overlap.

    Less each box's distance from the first when packed, this is isotonic regression: pool adjacent violators.
    """
    packed = [0.0]
    for before, after in pairwise(widths):
        packed.append(packed[-1] + (before + after) / 2)
    pools: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, packed, strict=True):
        total, count = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            more, others = pools.pop()
            total, count = total + more, count + others
        pools.append((total, count))
    shifts = (total / count for total, count in pools for _ in range(count))
    return [shift + offset for shift, offset in zip(shifts, packed, strict=True)]
