"""Where the boxes of a graph go: in layers, with every edge running down between them where it can.

fast-sugiyama chooses the layers and the order within each. It takes all boxes to be of one size, so the distances
are worked out here.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from fast_sugiyama import from_edges

Size = tuple[float, float]

_BESIDE = 20
_BELOW = 34
_SWEEPS = 12
_NARROWEST_PAGE = 640


class Spot(NamedTuple):
    """A centre, and the half height of the layer that it is in."""

    x: float
    y: float
    reach: float


class Layout(NamedTuple):
    """A spot for each box, and for each edge the spots in the layers that it passes through, from its tail."""

    spots: list[Spot]
    bends: dict[tuple[int, int], list[Spot]]
    width: float
    height: float


class _Part(NamedTuple):
    """A connected part. Numbers past the boxes' own are bends."""

    spots: dict[int, Spot]
    links: Sequence[tuple[int, int]]
    width: float
    height: float


def layout(sizes: Sequence[Size], edges: Sequence[tuple[int, int]]) -> Layout:
    """Connected parts are put side by side in rows, and then the boxes that have no edge."""
    unique = list({frozenset(edge): edge for edge in edges if edge[0] != edge[1]}.values())
    linked = sorted({end for edge in unique for end in edge})
    # The library numbers bends from just past its own count of nodes, so it must not see gaps in the numbering.
    order = [*linked, *sorted(set(range(len(sizes))) - set(linked))]
    dense = {box: index for index, box in enumerate(order)}
    known = [sizes[box] for box in linked]
    found = from_edges([(dense[a], dense[b]) for a, b in unique], check_layout=False) if unique else []
    parts = [
        _part({int(n): xy for n, xy in positions}, [(int(a), int(b)) for a, b in links or ()], known)
        for positions, _, _, links in sorted(found, key=lambda each: min(int(n) for n, _ in each[0]))
    ]
    count = len(parts)
    for box in order[len(linked) :]:
        width, height = sizes[box]
        parts.append(_Part({dense[box]: Spot(width / 2, height / 2, height / 2)}, (), width, height))

    area = sum((part.width + _BESIDE) * (part.height + _BESIDE) for part in parts)
    page = max(_NARROWEST_PAGE, sqrt(2 * area), *(part.width for part in parts))
    spots: dict[int, Spot] = {}
    bends: dict[tuple[int, int], list[Spot]] = {}
    x = y = width = height = 0.0
    for number, part in enumerate(parts):
        if x and x + part.width > page:
            x, y = 0, height + _BESIDE
        moved = {n: Spot(spot.x + x, spot.y + y, spot.reach) for n, spot in part.spots.items()}
        boxes = len(linked) if number < count else len(sizes)
        spots |= {order[n]: spot for n, spot in moved.items() if n < boxes}
        for first, *between, last in _chains(part.links, boxes):
            bends[order[first], order[last]] = [moved[n] for n in between]
            bends[order[last], order[first]] = [moved[n] for n in reversed(between)]
        width, height = max(width, x + part.width), max(height, y + part.height)
        x += part.width + 1.5 * _BESIDE
    return Layout([spots[box] for box in range(len(sizes))], bends, width, height)


def _chains(links: Sequence[tuple[int, int]], boxes: int) -> list[list[int]]:
    """Each edge as its two ends with its bends between."""
    onward = dict(links)
    chains = [[tail, head] for tail, head in links if tail < boxes]
    for chain in chains:
        while chain[-1] >= boxes:
            chain.append(onward[chain[-1]])
    return chains


def _part(positions: dict[int, tuple[float, float]], links: Sequence[tuple[int, int]], sizes: Sequence[Size]) -> _Part:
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
    return _Part(spots, links, max(x[n] + max(size[n][0], 0) / 2 for n in x) - left, bottom)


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
