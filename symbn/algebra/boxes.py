"""Cutting a box into parts on which a polynomial is proven positive or negative.

Its Bernstein coefficients are found exactly, once. Halving only averages them, so it runs in floats, on all the open
parts at once. The averages of the coefficients' sizes are carried along, and bound the rounding error.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symbn import limits
from symbn.algebra.bernstein import Coefficients, halves
from symbn.algebra.clock import check_time

Floats: TypeAlias = NDArray[np.float64]
_ROUNDING = 2.0**-51
_UNDERFLOW = 1e-290
_NARROWEST = 2.0**-50
"""A part's ends are floats, which are exact down to this width."""
_CLOSE_ENOUGH = 1e-5


class Boxes(NamedTuple):
    """Parts of the unit box, of equal volume: `ends[axis, 0 or 1, part]`. They were halved `depth` times."""

    ends: Floats
    depth: int

    @property
    def size(self) -> int:
        return int(self.ends.shape[-1])

    @property
    def volume(self) -> Fraction:
        return Fraction(self.size, 2**self.depth)


class Level(NamedTuple):
    """The parts after one more halving. `coefficients[*powers, 0 or 1, part]` has those of the open ones, and sizes."""

    positive: Boxes
    negative: Boxes
    open: Boxes
    coefficients: Floats

    def only(self, kept: NDArray[np.bool_]) -> "Level":
        still = self.open._replace(ends=self.open.ends.compress(kept, -1))
        return self._replace(open=still, coefficients=self.coefficients.compress(kept, -1))

    @property
    def can_go_on(self) -> bool:
        return self.open.size > 0 and 2 * self.coefficients.size <= limits.REGION_COEFFICIENTS


def whole_box(coefficients: Coefficients) -> Level:
    """From the whole numbers that `bernstein` gives for one polynomial, which is not zero."""
    values = (coefficients / abs(coefficients).max()).astype(float)
    ends = np.tile([[[0.0], [1.0]]], (values.ndim - 1, 1, 1))
    return _judged(np.stack([values, abs(values)], -2), Boxes(ends, 0))


def _judged(array: Floats, boxes: Boxes) -> Level:
    flat = array.reshape(-1, 2, boxes.size)
    margin = flat[:, 1] * (_ROUNDING * (1 + boxes.depth * max(array.shape[:-2], default=0))) + _UNDERFLOW
    signs = (flat[:, 0] > margin).all(axis=0), (flat[:, 0] < -margin).all(axis=0)
    positive, negative = (boxes._replace(ends=boxes.ends.compress(sign, -1)) for sign in signs)
    return Level(positive, negative, boxes, array).only(np.asarray(~(signs[0] | signs[1])))


def halved(level: Level) -> Level | None:
    """Each open part is cut across the axis along which the polynomial may change most. None if that is too fine."""
    check_time()
    array, (ends, depth) = level.coefficients, level.open
    values, count = array[..., 0, :], level.open.size
    changes = [
        abs(np.diff(values, axis=axis)).reshape(-1, count).max(axis=0, initial=0) * (size - 1)
        for axis, size in enumerate(values.shape[:-1])
    ]
    steepest = np.argmax(np.where(ends[:, 1] - ends[:, 0] > _NARROWEST, changes, -1), axis=0)
    arrays, parts = [], []
    for axis in np.unique(steepest).tolist():
        lower = ends.compress(steepest == axis, -1)
        if (lower[axis, 1] - lower[axis, 0]).min() <= _NARROWEST:
            return None
        upper = lower.copy()
        lower[axis, 1] = upper[axis, 0] = lower[axis].mean(axis=0)
        parts += [lower, upper]
        arrays += halves(array.compress(steepest == axis, -1), axis)
    return _judged(np.concatenate(arrays, -1), Boxes(np.concatenate(parts, -1), depth + 1))


def levels(first: Level, open_share: Fraction) -> Iterator[Level]:
    """Halve until no more than this share is open, or the parts are too many."""
    level: Level | None = first
    while level is not None:
        yield level
        level = halved(level) if level.open.volume > open_share and level.can_go_on else None


class Closest(NamedTuple):
    """A point of a positive part, in the unit box, and a distance within which there is no positive point."""

    point: Floats | None
    at_least: float


def closest(found: Sequence[Level], start: Floats, widths: Floats) -> Closest:
    """Branch and bound: go on halving the open parts that are nearer to the start than any positive one."""

    def project(boxes: Boxes) -> tuple[Floats, Floats]:
        points = np.clip(start[:, None], boxes.ends[:, 0], boxes.ends[:, 1])
        return points, np.linalg.norm((points - start[:, None]) * widths[:, None], axis=0)

    best, point, level, fresh, work = inf, None, found[-1], found, 0
    while True:
        for points, distances in (project(each.positive) for each in fresh if each.positive.size):
            if distances.min() < best:
                best, point = float(distances.min()), points[:, distances.argmin()]
        distances = project(level.open)[1]
        level, least = level.only(distances < best), float(distances.min(initial=best))
        work += level.coefficients.size
        is_done = least >= best * (1 - _CLOSE_ENOUGH) or work > limits.REGION_COEFFICIENTS or not level.can_go_on
        if is_done or (finer := halved(level)) is None:
            return Closest(point, least * (1 - 1e-9))
        level, fresh = finer, [finer]
