"""range(formula) with unknowns in intervals: the least and the greatest value on a box."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod
from typing import Literal, NamedTuple, TypeAlias

from symbn.algebra.clock import check_time, time_limit
from symbn.algebra.extremes import Box, Extremum, along, extreme, least, unbounded
from symbn.algebra.formula import Exact, Formula, letter
from symbn.algebra.functions import letters_of, parts
from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.refined import Bounds, Directed
from symbn.algebra.roots import Real, bounds_of, by_size, compare, sign_at, value_at
from symbn.algebra.scalar import Scalar, operate, substitute
from symbn.engine.posing import letter_value
from symbn.engine.problem import Problem
from symbn.errors import SymbnError
from symbn.model.expressions import fold
from symbn.model.letters import refuse_improbable
from symbn.model.model import Model
from symbn.model.questions import Expression, Letter, Negative, Operation, Probability, Unknown
from symbn.model.spelling import model_row_text, unknown_text
from symbn.model.table import Entry
from symbn.questions.fields import ExactOr, Fields
from symbn.questions.sensitivity import Range
from symbn.questions.sensitivity.function import SensitivityFunction, function_in_only, intervals_for

_VERTICES = 4096
Method: TypeAlias = Literal["corners", "critical points", "subdivision", "enclosure"]
_VariedRow: TypeAlias = tuple[list[Entry], Entry | None]
"""The entries of a row that vary freely and, if the whole row is named, the last, which takes the rest."""


class RangeEnd(NamedTuple):
    """`value` is the one at `at`. In an enclosure, the true extreme lies between it and `bound`."""

    bound: Real
    value: Real
    at: Mapping[Unknown, Real]
    limit: bool
    """Whether the question is undefined at that point, so that the value is only approached."""
    outward: int
    """−1 for the least value and 1 for the greatest."""

    def decimal(self) -> Directed:
        return Directed(partial(bounds_of, self.bound), self.outward)


class Bounded(NamedTuple):
    question: Range
    function: SensitivityFunction
    method: Method
    low: RangeEnd
    high: RangeEnd
    tried: Sequence[tuple[Sequence[Real], Real]]
    """For the working, where they are few: the points that were compared, and their values."""

    def fields(self) -> Fields:
        model, ends = self.function.problem.model, {"low": self.low, "high": self.high}
        fields: Fields = {"value": None}
        fields |= {side: ExactOr(end.bound, end.decimal) for side, end in ends.items()}
        fields["decimals"] = [end.decimal() for end in ends.values()]
        fields |= {"exact": ExactOr(self.method != "enclosure", lambda: False), "method": self.method}
        for side, end in ends.items():
            fields[f"{side}_at"] = [{"unknown": unknown_text(model, unknown), "at": x} for unknown, x in end.at.items()]
        if self.method == "enclosure":
            fields["reached"] = [self.low.value, self.high.value]
        return fields | {"attained": [not end.limit and end.bound == end.value for end in ends.values()]}


class _RowSum(NamedTuple):
    """The letters of some entries of one row, whose sum must be from `low` to `high`."""

    names: list[str]
    low: Fraction
    high: Fraction


def bounds(problem: Problem, question: Range) -> Bounded:
    with time_limit("bounding this", problem.settings.resources.seconds):
        return _bounds(problem, question)


def _bounds(problem: Problem, question: Range) -> Bounded:
    given = intervals_for(problem, "range")
    rows = list(_rows(problem.model, given))
    function = function_in_only(problem, question.of, [u for u in given if all(u != last for _, last in rows)])
    box, tied = {name: given[unknown] for unknown, name in function.names.items()}, []
    for entries, last in rows:
        names = [function.names[entry] for entry in entries]
        low, high = (Fraction(0), Fraction(1)) if last is None else (1 - given[last][1], 1 - given[last][0])
        if len(names) == 1:
            box[names[0]] = max(box[names[0]][0], low), min(box[names[0]][1], high)
        elif sum(box[name][0] for name in names) < low or sum(box[name][1] for name in names) > high:
            tied.append(_RowSum(names, low, high))
    refuse_improbable(function.problem.model, {name: box[name] for name in function.names if isinstance(name, str)})
    linear = len(function.pieces) == 1 and _is_multilinear(function.formula, box)
    tried: list[tuple[Sequence[Real], Real]] = []
    if len(box) == 1:
        ((name, interval),) = box.items()
        points = _along(function, name, *interval)
        tried = list(dict.fromkeys(((point.at[name],), point.value) for point in points))
        found = [extreme(points, min), extreme(points, max)]
    else:
        found = _extremes(function.formula, box, tied)
        if any(each.bound != each.value for each in found):
            found = _tightened(function, found, box, tied)
        if problem.settings.working and linear and len(box) <= 4:
            tried = list(_corners(function.formula, box, tied))
    method: Method = "corners" if linear else "critical points" if len(box) == 1 else "subdivision"
    if any(each.bound != each.value for each in found):
        method = "enclosure"
    zeros = function.undefined()
    ends = [_range_end(function, rows, zeros, each, outward) for each, outward in zip(found, (-1, 1), strict=True)]
    return Bounded(question, function, method, ends[0], ends[1], tried)


def _rows(model: Model, given: Mapping[Unknown, Bounds]) -> Iterator[_VariedRow]:
    rows: dict[tuple[int, tuple[int, ...]], list[Entry]] = {}
    for entry in given:
        if isinstance(entry, Entry):
            rows.setdefault(entry[:2], []).append(entry)
    for (variable, row), entries in rows.items():
        whole = len(entries) == model.sizes[variable]
        if sum(given[e][0] for e in entries) > 1 or (whole and sum(given[e][1] for e in entries) < 1):
            raise SymbnError(f"within these intervals, {model_row_text(model, variable, row)} cannot sum to 1")
        yield (entries[:-1], entries[-1]) if whole and len(entries) > 1 else (entries, None)


def _along(function: SensitivityFunction, name: str, low: Fraction, high: Fraction) -> list[Extremum]:
    found: list[Extremum] = []
    for span, formula in function.pieces:
        start = low if span.low is None else max(low, span.low, key=by_size)
        end = high if span.high is None else min(high, span.high, key=by_size)
        if compare(start, end) <= 0:
            found += along(formula, name, start, end)
    if not found:
        raise unbounded()
    return found


def _is_multilinear(formula: Exact, box: Box) -> bool:
    return _is_linear(formula, [[name] for name in box])


def _is_linear(formula: Exact, groups: Sequence[Sequence[str]]) -> bool:
    """Whether numerator and denominator have degree at most 1 in the letters of each group together."""
    if not isinstance(formula, Formula):
        return True
    places = [[formula.generators.index(name) for name in group if name in formula.generators] for group in groups]
    sides = (formula.numerator, formula.denominator)
    if any(max(side.degrees()[at] for side in sides) > 1 for group in places for at in group):
        return False
    joint = [group for group in places if len(group) > 1]
    return all(sum(powers[at] for at in group) <= 1 for group in joint for side in sides for powers in side.monoms())


def _vertices(box: Box, names: Sequence[str], low: Fraction, high: Fraction) -> list[dict[str, Fraction]]:
    """The corners of a row's region: every entry but at most one is at an end, and then the sum is."""
    found = {}
    for corner in product(*(box[name] for name in names)):
        options = [corner] if low <= sum(corner) <= high else []
        for (at, name), total in product(enumerate(names), (low, high)):
            if box[name][0] <= (x := corner[at] + total - sum(corner)) <= box[name][1]:
                options.append((*corner[:at], x, *corner[at + 1 :]))
        found.update(dict.fromkeys(options))
    return [dict(zip(names, vertex, strict=True)) for vertex in found]


def _choices(box: Box, groups: Sequence[_RowSum]) -> Iterator[dict[str, Fraction]]:
    for choice in product(*(_vertices(box, *group) for group in groups)):
        check_time()
        yield {name: x for vertex in choice for name, x in vertex.items()}


def _corners(formula: Exact, box: Box, tied: Sequence[_RowSum]) -> Iterator[tuple[Sequence[Real], Real]]:
    alone = [_RowSum([name], *box[name]) for name in box if all(name not in group.names for group in tied)]
    for point in _choices(box, [*alone, *tied]):
        if substitute(parts(formula)[1], point) and isinstance(value := substitute(formula, point), Fraction):
            yield [point[name] for name in box], value


def _least(formula: Exact, box: Box, tied: Sequence[_RowSum]) -> Extremum:
    """Entries of one row are not independent. Where the formula is linear in them, their region's corners suffice."""
    few = prod(len(names) * 2 ** len(names) for names, _, _ in tied) <= _VERTICES
    above, below = parts(formula)
    if few and _is_linear(formula, [names for names, _, _ in tied]):
        points = [point for point in _choices(box, tied) if substitute(below, point) or substitute(above, point)]
        options = [least(formula, {**box, **{name: (x, x) for name, x in point.items()}}) for point in points]
        if tied and len({_sign(below, option.at) for option in options if option}) > 1:
            raise unbounded()
    else:

        def allowed(point: Mapping[str, Fraction]) -> bool:
            return all(low <= sum(point.get(n, box[n][0]) for n in names) <= high for names, low, high in tied)

        options = [least(formula, box, allowed)]
    if not (found := [option for option in options if option is not None]):
        raise SymbnError("no bound could be proven for so many entries of one row", hint="Vary fewer of them.")
    return extreme(found)


def _extremes(formula: Exact, box: Box, tied: Sequence[_RowSum]) -> list[Extremum]:
    low, (bound, value, at) = _least(formula, box, tied), _least(-formula, box, tied)
    return [low, Extremum(None if bound is None else value_at(-letter("x"), bound), value_at(-letter("x"), value), at)]


def _tightened(
    function: SensitivityFunction, found: Sequence[Extremum], box: Box, tied: Sequence[_RowSum]
) -> list[Extremum]:
    """Interval arithmetic on the formula as it was written, which knows what expanding it has hidden."""
    assert function.record is not None
    results = function.record.parts

    def leaf(part: Expression) -> Scalar:
        value = letter_value(function.problem, part.name) if isinstance(part, Letter) else results[part].value
        assert value is not None
        return value

    def enclosed(part: Expression) -> Scalar:
        formula = fold(part, leaf)
        if not isinstance(formula, Formula):
            return formula
        if isinstance(part, Negative):
            return -enclosed(part.operand)
        if isinstance(part, Operation) and not _is_multilinear(formula, box):
            total = enclosed(part.first)
            for operator, operand in part.rest:
                total = operate(operator, total, enclosed(operand))
            return total
        ends = found if part is function.expression else _extremes(formula, box, tied)
        if isinstance(part, Probability):
            ends = _within(ends, Interval(0, 1))
        if (low := ends[0].bound) is None or (high := ends[1].bound) is None:
            raise UndecidedError
        return Interval(Interval.around(bounds_of(low, 64)[0]).low, Interval.around(bounds_of(high, 64)[1]).high)

    try:
        enclosure = enclosed(function.expression)
        assert not isinstance(enclosure, Formula)
        return _within(found, Interval.around(enclosure))
    except (UndecidedError, SymbnError):
        check_time()  # A looser answer must not depend on the clock.
        return list(found)


def _within(found: Sequence[Extremum], interval: Interval) -> list[Extremum]:
    return [
        each._replace(bound=end if each.bound is None else tighter(each.bound, end, key=by_size))
        for each, end, tighter in zip(found, map(Fraction, interval.ends), (max, min), strict=True)
    ]


def _sign(formula: Exact, at: Mapping[str, Real]) -> int | None:
    """The sign at a point, of whose coordinates at most one is irrational."""
    rest = substitute(formula, {name: x for name, x in at.items() if isinstance(x, Fraction)})
    return sign_at(rest, next((at[name] for name in letters_of(rest)), Fraction(0)))


def _range_end(
    function: SensitivityFunction, rows: Sequence[_VariedRow], zeros: Sequence[Exact], found: Extremum, outward: int
) -> RangeEnd:
    at: dict[Unknown, Real] = {unknown: found.at[name] for unknown, name in function.names.items()}
    for entries, last in rows:
        if last is not None:
            rest: Real = Fraction(1)
            for x in sorted((at[entry] for entry in entries), key=lambda x: not isinstance(x, Fraction)):
                assert isinstance(rest, Fraction)
                rest = value_at(rest - letter("x"), x)
            at[last] = rest
    limit = any(not _sign(zero, found.at) for zero in zeros if found.at.keys() >= set(letters_of(zero)))
    if (bound := found.bound) is None:
        raise unbounded()
    if bound != found.value:
        bound = Fraction(Decimal(Directed(partial(bounds_of, bound), outward).rounded_text(9)))
        if isinstance(function.expression, Probability):
            bound = min(max(bound, Fraction(0)), Fraction(1))
    return RangeEnd(bound, found.value, at, limit, outward)
