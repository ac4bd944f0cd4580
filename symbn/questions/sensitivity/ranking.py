"""sensitivity(formula): every entry and letter, ranked by the size of the derivative.

One reverse pass in floats ranks all the entries, with proven bounds. One exact pass then serves the rows that are read.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from heapq import merge, nlargest, nsmallest
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from symbn import limits
from symbn.algebra.clock import timed
from symbn.algebra.digits import fraction_text
from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.refined import settled
from symbn.algebra.scalar import Numeric, Scalar, decimal_text, magnitude
from symbn.engine import screening
from symbn.engine.adjoints import Target, current_value
from symbn.engine.problem import Problem
from symbn.model.questions import Probability, Unknown
from symbn.questions.decisions import ExpectedUtility, MaximumUtility
from symbn.questions.fields import ExactOr, Fields, LazyRows
from symbn.questions.sensitivity import Sensitivity
from symbn.questions.sensitivity.candidates import Candidates, candidates_for
from symbn.questions.sensitivity.curves import CurveEffect, curve_of, number_now
from symbn.questions.sensitivity.effect import Effect, effect_of
from symbn.questions.sensitivity.gradient import gradient_of
from symbn.questions.sensitivity.one_way import Hyperbola, OneWayAnalysis, Variation, analyse, targets_of

T = TypeVar("T")
SHOWN = 20
_ROWS_IN_JSON, _LONG_ROWS_IN_JSON = 2000, 100
_WORTH_SIFTING = 50
_LIGHT_CELLS, _LIGHT_TABLES, _LIGHT_LETTERS = 300_000, 100, 50


class Ranked(NamedTuple):
    entry: Unknown
    effect: Effect


class _Top(NamedTuple):
    """The first entries in order, and passes that hold for their rows."""

    analysis: OneWayAnalysis
    rows: list[Ranked]


class Ranking(Struct, frozen=True, eq=False, dict=True):
    question: Sensitivity
    candidates: Candidates
    targets: Sequence[Target]
    screen: screening.Screen
    light: bool
    """Whether working every entry exactly is quick."""
    exact: bool
    tops: dict[int, _Top] = field(default_factory=dict)
    curves: dict[Unknown, CurveEffect] = field(default_factory=dict)

    @property
    def problem(self) -> Problem:
        return self.candidates.problem

    @cached_property
    def irrelevant(self) -> int:
        return self.screen.layout.count_outside()

    @property
    def count(self) -> int:
        return int(self.screen.layout.listed.sum()) + self.irrelevant + len(self.slopes)

    @property
    def live(self) -> int:
        """How many may have an effect."""
        return len(self.screen.order) + len(self._moving)

    @property
    def has_stable(self) -> bool:
        """Whether the rows tell where the most probable state stays so, which takes a pass for each, or the policy."""
        if isinstance(self.question.of, ExpectedUtility | MaximumUtility):
            return True
        sizes = [target.selection.model.sizes[target.asked.variable] for target in self.targets]
        return isinstance(self.question.of, Probability) and 0 < max(sizes, default=0) <= limits.STABLE_STATES

    def _timed(self, work: Iterable[T]) -> Iterator[T]:
        return timed(work, "working out the entries' effects", self.problem.settings.resources.seconds)

    def _top(self, count: int) -> _Top:
        """At least so many of the first entries, if so many may have an effect."""
        if not any(size >= count for size in self.tops):
            sizes = (1, SHOWN, _LONG_ROWS_IN_JSON, max(count, len(self.screen.order)))
            size = next(size for size in sizes if size >= count)
            self.tops[size] = self._rank(size)
        return self.tops[min(size for size in self.tops if size >= count)]

    def _rank(self, count: int) -> _Top:
        entries, each_state = self.screen.contenders(count), count > 1 and self.has_stable
        found = analyse(self.problem, self.question.of, self.targets, entries, exact=self.exact, each_state=each_state)
        if self.exact and len(entries) > count + _WORTH_SIFTING and not self.problem.clauses.equal_shares:
            entries = screening.sifted(self.problem.model, entries, found.class_weights(), count)
        rows = self._timed(Ranked(entry, effect_of(found.vary(entry), each_state)) for entry in entries)
        if not self.exact:
            return _Top(found, list(islice(rows, count)))
        return _Top(found, nsmallest(count, rows, key=lambda row: (-magnitude(row.effect.first), row.entry)))

    def _curve(self, unknown: Unknown) -> CurveEffect:
        if unknown not in self.curves:
            self.curves[unknown] = curve_of(self.problem, self.question.of, unknown, self.has_stable)
        return self.curves[unknown]

    @cached_property
    def slopes(self) -> dict[Unknown, Numeric]:
        """The derivatives that the screen does not have, largest first."""
        problem, letters, found = self.problem, self.candidates.letters, dict[Unknown, Numeric]()
        # A joint table's chain has no derivative where a marginal is 0, and `over` may name letters that follow others.
        if self.candidates.by_passes and letters and not (problem.model.joints or problem.clauses.over):
            found.update(gradient_of(problem, self.question.of, self.targets, letters, self.exact).items())
        rest = (unknown for unknown in self.candidates.one_by_one() if settled(found.get(unknown)) is None)
        found.update(self._timed((unknown, self._curve(unknown).first) for unknown in rest))
        return dict(sorted(found.items(), key=lambda item: -size_of(item[1])))

    @cached_property
    def _moving(self) -> list[Unknown]:
        return [unknown for unknown, slope in self.slopes.items() if slope]

    def ranked(self, positions: range) -> Iterator[Ranked]:
        """The rows at some positions. Entries with no effect come last, and share one `Effect`."""
        if not positions:
            return
        stop = max(positions[0], positions[-1]) + 1
        analysis, rows = self._top(max(stop, 2)) if self.candidates.by_passes else (None, [])
        slopes = ((entry, effect.first) for entry, effect in rows)
        merged = merge(self.slopes.items(), slopes, key=lambda pair: -size_of(pair[1]))
        order = list(islice(chain((unknown for unknown, _ in merged), self.screen.idle()), stop))
        effects, still = dict(rows), None
        for unknown in (order[at] for at in positions):
            if analysis is None or isinstance(unknown, str):
                yield Ranked(unknown, self._curve(unknown))
            elif unknown in effects:
                yield Ranked(unknown, effects[unknown])
            else:
                still = still or _no_effect(analysis, self.has_stable)
                yield Ranked(unknown, still)

    def leading(self, count: int) -> list[Ranked]:
        """The first rows that may have an effect, to be shown as decimals: from floats, if those settle them all."""
        positions = range(min(count, self.live))
        # The working shows every coefficient, and floats may not settle those that are zero.
        if self.exact and not self.light and self.screen.is_bounded and not self.problem.settings.working:
            with suppress(UndecidedError):
                rows = list(replace(self, exact=False, tops={}).ranked(positions))
                if all(row.effect.is_settled for row in rows):
                    return rows
        return list(self._timed(self.ranked(positions)))

    def most_elastic(self, count: int) -> list[Ranked]:
        """So many letters, and so many entries, that do most when each moves by a share of itself."""
        layout, live = self.screen.layout, self.screen.order
        if not self.screen.is_bounded:
            return list(self._timed(self.ranked(range(self.live))))
        sizes = abs(self.screen.estimate * np.minimum(layout.current, layout.rest))[live]
        entries = list(layout.entries(live[np.argsort(-sizes, kind="stable")[:count]]))
        others = nlargest(count, self._moving, key=lambda u: size_of(self.slopes[u] * self._now(u)))
        rows = [Ranked(unknown, self._curve(unknown)) for unknown in others]
        if entries:
            found = analyse(self.problem, self.question.of, self.targets, entries, exact=self.light)
            rows += [Ranked(entry, effect_of(found.vary(entry), False)) for entry in entries]
        return rows

    def _now(self, unknown: Unknown) -> Fraction:
        return self.problem.values[unknown] if isinstance(unknown, str) else current_value(self.problem.model, unknown)

    def hyperbolas(self, rows: Iterable[Ranked]) -> list[tuple[Unknown, Hyperbola]]:
        """Of the rows that have one. Telling that takes the whole formula, which may be long."""
        found = self._timed((entry, effect.hyperbola) for entry, effect in rows)
        return [(entry, hyperbola) for entry, hyperbola in found if hyperbola is not None]

    @cached_property
    def value(self) -> Numeric:
        sizes = [magnitude(self.slopes[unknown]) for unknown in self._moving]
        if len(self.screen.order) and (rows := self._top(1).rows):
            size = magnitude(rows[0].effect.first)
            # Whichever entry is truly first, its size is at least this one's and at most the greatest bound.
            sizes.append(size if self.exact else Interval(Interval.around(size).low, self.screen.greatest))
        if self.exact or not sizes:
            return max(sizes, default=Fraction(0))
        return Interval(*map(max, zip(*(Interval.around(size).ends for size in sizes), strict=True)))

    @cached_property
    def current(self) -> Numeric:
        """The formula's own value."""
        if self.candidates.by_passes:
            return self._top(1).analysis.value_of(self.question.of)
        return number_now(self.problem, self.question.of)

    def fields(self) -> Fields:
        about, count = self.candidates.fields, self.count

        def make(positions: range) -> Iterator[Fields]:
            return self._timed(about(e) | _effect_fields(effect) for e, effect in self.ranked(positions))

        is_quick = self.light and not (self.candidates.by_passes and len(self.slopes) > _LIGHT_LETTERS)
        rows = LazyRows(count, make, min(count, _ROWS_IN_JSON if is_quick else _LONG_ROWS_IN_JSON))
        fields: Fields = {"value": self.value, "entries": count, "irrelevant": self.irrelevant, "rows": rows}
        if withheld := self.screen.layout.withheld:
            fields["withheld"] = withheld
        if self.candidates.gates:
            fields["gates"] = [self.problem.model.names[variable] for variable in self.candidates.gates]
        if letters := [u for u in self.slopes if isinstance(u, str) and u not in self.candidates.payoffs]:
            fields["gradient"] = [{"letter": name, "value": self.slopes[name]} for name in letters]
        return fields

    def table(self, digits: int) -> tuple[list[str], list[list[str]]]:
        """A header and every row, in decimals. The exact derivative is there too, unless the network makes it long."""
        rows = list(self._timed(self._table_rows(digits)))
        header = list(dict.fromkeys(["rank", "entry", "current", *(key for row in rows for key in row)]))
        return header, [[row.get(key, "") for key in header] for row in rows]

    def _table_rows(self, digits: int) -> Iterator[dict[str, str]]:
        last, cells = None, {}
        for rank, (entry, effect) in enumerate(self.ranked(range(self.count)), 1):
            if effect is not last:
                last, cells = effect, _cells(effect, digits, exact=self.light and self.problem.settings.exact)
            current = _cell(self.candidates.current(entry), digits)
            yield {"rank": str(rank), "entry": self.candidates.text(entry), "current": current} | cells


def sensitivity(problem: Problem, question: Sensitivity) -> Ranking:
    candidates = candidates_for(problem, question.of)
    problem = candidates.problem
    if not candidates.by_passes:
        number_now(problem, question.of)  # Whatever is wrong with the question itself is reported now.
        nothing = screening.unknown(screening.sensitivity_set(problem.model, [], {}))
        return Ranking(question, candidates, [], nothing, light=True, exact=True)
    targets = targets_of(problem, question.of)
    layout = screening.sensitivity_set(problem.model, targets, candidates.cells)
    try:
        rough = analyse(problem, question.of, targets, None, exact=False)
        screen = rough.screen(layout)
        light = all(each.cells < _LIGHT_CELLS and len(each.adjoints) < _LIGHT_TABLES for each in rough.passes.values())
    except UndecidedError:
        screen, light = screening.unknown(layout), False
    exact = problem.settings.exact or light or not screen.is_bounded
    ranking = Ranking(question, candidates, targets, screen, light, exact)
    if not screen.is_bounded or not targets:
        ranking.current  # noqa: B018 (impossible evidence and division by zero are reported now)
    return ranking


def size_of(number: Numeric) -> Fraction:
    """The absolute value, or a bound on it."""
    return Fraction(max(map(abs, number.ends))) if isinstance(number, Interval) else abs(number)


def _no_effect(analysis: OneWayAnalysis, has_stable: bool) -> Effect:
    flat = {question: Hyperbola(Fraction(0), analysis.now(question)) for question in analysis.passes}
    return effect_of(Variation(analysis, Fraction(0), flat, ()), has_stable)


def _effect_fields(effect: Effect) -> Fields:
    return {**effect.measures(), "stable": ExactOr(effect.stable, effect.stable_decimals), **effect.extras()}


def _cells(effect: Effect, digits: int, *, exact: bool) -> dict[str, str]:
    low, high = effect.stable_decimals() or (None, None)
    row = effect.measures() | effect.extras() | {"stable_low": low, "stable_high": high}
    cells = {"derivative" if key == "value" else key: _cell(value, digits) for key, value in row.items()}
    if exact and isinstance(effect.first, Fraction):
        cells["exact_derivative"] = fraction_text(effect.first)
    return cells


def _cell(value: Scalar | bool | None, digits: int) -> str:
    return decimal_text(value, digits) if isinstance(value, Numeric) else str(value or "")
