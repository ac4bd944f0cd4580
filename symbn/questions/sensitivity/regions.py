"""regions(constraint) with unknowns in intervals: boxes on which it is proven true or false."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import isfinite, prod

import numpy as np
from msgspec import Struct

from symbn import limits
from symbn.algebra.bernstein import Coefficients, bernstein, shape_of
from symbn.algebra.boxes import Boxes, Level, closest, levels, whole_box
from symbn.algebra.clock import time_limit
from symbn.algebra.extremes import Box
from symbn.algebra.formula import Exact
from symbn.algebra.functions import letters_of, over
from symbn.algebra.refined import Bounds, Refined, decimal, irrational
from symbn.algebra.scalar import substitute
from symbn.engine.problem import Problem
from symbn.errors import LimitError, SymbnError
from symbn.model.letters import refuse_improbable
from symbn.model.questions import Relation
from symbn.model.spelling import unknown_text
from symbn.questions.fields import Fields, LazyRows
from symbn.questions.sensitivity import Regions
from symbn.questions.sensitivity.function import SensitivityFunction, function_in_only, intervals_for
from symbn.questions.sensitivity.solving import SIGNS, difference, holds

OPEN_SHARE = Fraction(1, 100)
_ROWS_IN_JSON = 2000


class Partition(Struct, frozen=True, eq=False, dict=True):
    question: Regions
    function: SensitivityFunction
    """left − right."""
    box: Box
    names: Sequence[str]
    """The unknowns that the sign depends on. They are the axes of the `levels`, and no other is ever cut."""
    levels: Sequence[Level]
    """The constraint holds on their positive parts, and fails on their negative ones."""

    def share(self, verdict: bool) -> Fraction:
        return sum((boxes.volume for boxes, its in self.groups if its == verdict), Fraction(0))

    @property
    def undecided(self) -> Fraction:
        return self.levels[-1].open.volume

    @cached_property
    def groups(self) -> list[tuple[Boxes, bool]]:
        """The decided boxes, largest first."""
        return [pair for level in self.levels for pair in ((level.positive, True), (level.negative, False))]

    @property
    def count(self) -> int:
        return sum(boxes.size for boxes, _ in self.groups)

    def _scaled(self, name: str, share: float) -> Fraction:
        low, high = self.box[name]
        return low + (high - low) * Fraction(share)

    def boxes(self, positions: range) -> Iterator[tuple[dict[str, Bounds], bool]]:
        starts = [0, *accumulate(boxes.size for boxes, _ in self.groups)]
        for position in positions:
            at = bisect_right(starts, position) - 1
            boxes, verdict = self.groups[at]
            ends = zip(self.names, boxes.ends[..., position - starts[at]].tolist(), strict=True)
            cut = {name: (self._scaled(name, low), self._scaled(name, high)) for name, (low, high) in ends}
            yield {**self.box, **cut}, verdict

    @cached_property
    def now(self) -> dict[str, Fraction] | None:
        """The current point, if every unknown has a value."""
        values = self.function.problem.model.values
        return {name: values[name] for name in self.box} if values.keys() >= self.box.keys() else None

    def holds_at(self, point: Mapping[str, Fraction]) -> bool:
        """Exactly. It does not where the question is undefined."""
        if not all(substitute(zero, point) for zero in self._zeros):
            return False
        gap = substitute(self.function.formula, point)
        assert isinstance(gap, Fraction)
        return holds(self.question.relation, gap)

    @cached_property
    def _zeros(self) -> tuple[Exact, ...]:
        return self.function.undefined()

    @cached_property
    def nearest(self) -> tuple[dict[str, Fraction] | None, float]:
        """A point of the box at which it holds, and a distance from the current one within which there is none."""
        if (now := self.now) is None:
            return None, 0
        inside = {name: min(max(now[name], low), high) for name, (low, high) in self.box.items()}
        if self.holds_at(inside):
            return inside, float(self.distance(inside).as_float()) * (1 - 1e-9)
        widths = [self.box[name][1] - self.box[name][0] for name in self.names]
        start = [(now[name] - self.box[name][0]) / width for name, width in zip(self.names, widths, strict=True)]
        with time_limit("finding the nearest point", self.function.problem.settings.resources.seconds):
            found, at_least = closest(self.levels, np.array(start, float), np.array(widths, float))
        if found is None:
            return None, at_least
        moved = {n: self._scaled(n, x) for n, x, was in zip(self.names, found, start, strict=True) if x != float(was)}
        # A short decimal, a little further on, is of more use than the corner of a tiny box.
        for digits in range(6, 40):
            point = inside | {name: _beyond(x, now[name], digits, self.box[name]) for name, x in moved.items()}
            if self.holds_at(point):
                return point, at_least
        return None, at_least

    def distance(self, point: Mapping[str, Fraction]) -> Refined:
        moves = [abs(point[name] - x) for name, x in (self.now or {}).items() if point[name] != x]
        if len(moves) <= 1:
            return decimal(sum(moves, Fraction(0)))
        return irrational(lambda square: square.sqrt(), sum((move**2 for move in moves), Fraction(0)))

    def fields(self) -> Fields:
        model = self.function.problem.model
        texts = {name: unknown_text(model, name) for name in self.box}

        def rows(positions: range) -> Iterator[Fields]:
            for box, verdict in self.boxes(positions):
                yield {"holds": verdict, "low": [low for low, _ in box.values()], "high": [h for _, h in box.values()]}

        fields: Fields = {"value": None, "share_true": self.share(True), "share_false": self.share(False)}
        fields |= {"share_undecided": self.undecided, "unknowns": list(texts.values()), "boxes": self.count}
        point, at_least = self.nearest
        fields["nearest"] = point and [{"unknown": texts[name], "at": x} for name, x in point.items()]
        fields["distance"] = point and self.distance(point)
        fields["distance_at_least"] = floored(at_least) if self.now and isfinite(at_least) else None
        return fields | {"rows": LazyRows(self.count, rows, min(self.count, _ROWS_IN_JSON))}


def floored(number: float) -> Fraction:
    return Fraction(Context(6, ROUND_FLOOR).plus(Decimal(number)))


def _beyond(x: Fraction, start: Fraction, digits: int, ends: Bounds) -> Fraction:
    context = Context(digits, ROUND_CEILING if x > start else ROUND_FLOOR)
    return min(max(Fraction(context.divide(x.numerator, x.denominator)), ends[0]), ends[1])


def regions(problem: Problem, question: Regions) -> Partition:
    given = intervals_for(problem, "regions")
    if question.relation == "=":
        raise SymbnError("an equation holds on no box, only on its boundary", hint="Use <= or >=, or solve(...).")
    with time_limit("cutting this box", problem.settings.resources.seconds):
        function = function_in_only(problem, difference(question), list(given))
        box = {name: given[unknown] for unknown, name in function.names.items()}
        refuse_improbable(function.problem.model, box)
        gap = substitute(function.formula, {name: low for name, (low, high) in box.items() if low == high})
        names = letters_of(gap)
        first = whole_box(_signed(gap, names, box, question.relation))
        return Partition(question, function, box, names, list(levels(first, OPEN_SHARE)))


def _signed(gap: Exact, names: tuple[str, ...], box: Box, relation: Relation) -> Coefficients:
    """The coefficients of a polynomial that is positive where the relation holds, and negative where not."""
    if isinstance(gap, Fraction):
        return np.array([1 if holds(relation, gap) else -1], object)
    above, below = over(gap, names)
    ends, above = [box[name] for name in names], above * sum(SIGNS[relation])
    _refuse_large(shape_of([above, below]))
    divisor = bernstein([below], ends)
    if divisor.min() >= 0 or divisor.max() <= 0:
        return bernstein([above if divisor.max() > 0 else -above], ends)
    _refuse_large(shape_of([product := above * below]))
    return bernstein([product], ends)


def _refuse_large(shape: Sequence[int]) -> None:
    if prod(shape) * max(shape) > limits.REGION_SIZE:
        size = f"{prod(shape):,} coefficients times {max(shape):,} along one unknown"
        raise LimitError(
            f"this has {size}, and the limit is {limits.REGION_SIZE:,}", hint="Vary fewer, or use spread(...)."
        )
