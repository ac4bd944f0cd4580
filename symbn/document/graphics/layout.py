"""Where the boxes of a graph go: in layers, with every edge running down between them where it can."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError
from itertools import pairwise
from math import copysign, sqrt
from statistics import fmean
from typing import NamedTuple

from symbn.document.graphics.layers import Pair, depth_first, downwards, levels, neighbours, untangled

Size = tuple[float, float]

_BESIDE = 20
_BELOW = 34
_SWEEPS = 12
_NARROWEST_PAGE = 640

# In a dense graph the number of bends is cubic in the number of boxes.
_MOST_BENDS = 25_000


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
    """Place the connected parts side by side in rows, and then the boxes that have no edge."""
    arcs, level = _routed(len(sizes), edges)
    parts = [
        (boxes, _connected([sizes[box] for box in boxes], [level[box] for box in boxes], own, len(boxes) / len(sizes)))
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


def grid(sizes: Sequence[Size], cells: Sequence[Pair], edges: Sequence[Pair]) -> Layout:
    """Boxes in given rows and columns. An edge that would cross a box goes down the gap beside its head's column."""
    across, down = max(w for w, _ in sizes) + 2.5 * _BESIDE, max(h for _, h in sizes) + _BELOW
    spots = [Spot((column + 0.5) * across, (row + 0.5) * down, 0) for row, column in cells]
    bends: dict[Pair, list[Spot]] = {}
    for tail, head in edges:
        rows, columns = (b - a for a, b in zip(cells[tail], cells[head], strict=True))
        way, side = copysign(down / 2, rows), spots[head].x - copysign(across / 2 - _BESIDE / 2, columns)
        corners = [Spot(side, spots[tail].y + way, 0), Spot(side, spots[head].y - way, 0)]
        bends[tail, head] = corners if abs(rows) > 1 else []
    return Layout(spots, bends, max(spot.x for spot in spots) + across / 2, max(spot.y for spot in spots) + down / 2)


def _parts(boxes: int, arcs: Sequence[Pair]) -> Iterator[tuple[list[int], list[Pair]]]:
    """Each connected part's boxes, and its arcs between places in that list."""
    parents, children = neighbours(boxes, arcs)
    seen: set[int] = set()
    for start in sorted(range(boxes), key=lambda box: not parents[box] and not children[box]):
        if start not in seen:
            place = {box: index for index, box in enumerate(sorted(depth_first(parents, children, start)))}
            seen.update(place)
            yield list(place), [(place[box], place[child]) for box in place for child in children[box]]


def _routed(boxes: int, edges: Sequence[Pair]) -> tuple[list[Pair], list[int]]:
    """The edges to lay out, once each and with no cycle, and the boxes' levels.

    Past the limit on bends, the longest edges are left to be drawn straight.
    """
    try:
        place = {box: index for index, box in enumerate(downwards(boxes, edges))}
    except CycleError:
        place = {box: box for box in range(boxes)}
    arcs = list(dict.fromkeys((a, b) if place[a] < place[b] else (b, a) for a, b in edges if a != b))
    level = levels(boxes, arcs)
    needs = {(tail, head): level[head] - level[tail] - 1 for tail, head in arcs}
    count = sum(needs.values())
    for arc in sorted(arcs, key=needs.__getitem__, reverse=True):
        if count > _MOST_BENDS:
            count -= needs.pop(arc)
    return list(needs), level if len(needs) == len(arcs) else levels(boxes, list(needs))


def _connected(sizes: Sequence[Size], level: list[int], arcs: Sequence[Pair], share: float) -> Layout:
    """The layout of one connected part. Numbers past the boxes' own are bends."""
    if not arcs:
        ((width, height),) = sizes
        return Layout([Spot(width / 2, height / 2, height / 2)], {}, width, height)
    between: dict[Pair, range] = {}
    for tail, head in arcs:
        between[tail, head] = range(len(level), len(level) + level[head] - level[tail] - 1)
        level += range(level[tail] + 1, level[head])
    links = [link for tail, head in arcs for link in pairwise([tail, *between[tail, head], head])]
    spots, width, height = _placed(untangled(level, links, share), links, sizes)
    bends = {arc: [spots[bend] for bend in between[arc]] for arc in arcs}
    return Layout([spots[box] for box in range(len(sizes))], bends, width, height)


def _placed(
    layers: Sequence[Sequence[int]], links: Sequence[Pair], sizes: Sequence[Size]
) -> tuple[dict[int, Spot], float, float]:
    """The spots, width and height. Each box moves as near to its neighbours' mean as the boxes beside it allow."""
    size = {n: sizes[n] if n < len(sizes) else (-_BESIDE / 3, 0) for layer in layers for n in layer}
    linked: dict[int, list[int]] = {n: [] for n in size}
    for a, b in sorted(links):
        # Bends pull harder on one another, which keeps long edges straight.
        pull = 3 if min(a, b) >= len(sizes) else 1
        linked[a] += [b] * pull
        linked[b] += [a] * pull

    x = dict.fromkeys(size, 0.0)
    for sweep in range(_SWEEPS):
        for layer in layers[:: -1 if sweep % 2 else 1]:
            wishes = [fmean([x[other] for other in linked[n]]) for n in layer]
            x |= zip(layer, _spread(wishes, [size[n][0] + _BESIDE for n in layer]), strict=True)

    left = min(x[n] - max(size[n][0], 0) / 2 for n in x)
    spots: dict[int, Spot] = {}
    bottom = 0.0
    for layer in layers:
        # Edges that run far sideways need more height, or they could not be told apart.
        run = max((abs(x[n] - x[other]) for n in layer for other in linked[n] if other in spots), default=0)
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
