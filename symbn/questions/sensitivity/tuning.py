"""tune(constraint): every change of a single entry or letter that meets it, least disruptive first.

The measure is Chan and Darwiche's distance between the joint distributions before and after: the logarithm of the
greatest ratio of a world's probabilities over the least. For a change in one row, those are ratios of its entries.
For a letter in several tables, the tables' distances are added, which bounds it from above.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct

from symbn.algebra.clock import check_time, time_limit
from symbn.algebra.formula import Exact, letter
from symbn.algebra.functions import compose, letters_of
from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.refined import Bounds, Refined, irrational
from symbn.algebra.regions import UNIT, Span, region, sign_changes
from symbn.algebra.roots import Real, bounds_of, decimal_of, sign_at
from symbn.algebra.scalar import Numeric
from symbn.engine import screening
from symbn.engine.adjoints import Target
from symbn.engine.problem import Problem
from symbn.model.changes import covary
from symbn.model.definitions import parts_of
from symbn.model.expressions import leaves
from symbn.model.questions import Expression, Letter, Probability, Relation, Unknown
from symbn.model.table import Array, Entry
from symbn.questions.fields import ExactOr, Fields
from symbn.questions.sensitivity import Constraint, Solve
from symbn.questions.sensitivity.candidates import Candidates, candidates_for
from symbn.questions.sensitivity.chain_rule import Taylor
from symbn.questions.sensitivity.curves import number_at, number_now
from symbn.questions.sensitivity.function import function_of, impossible_ends
from symbn.questions.sensitivity.one_way import OneWayAnalysis, Variation, analyse, targets_of
from symbn.questions.sensitivity.solving import SIGNS, difference, solve_for

_BITS = 128
_HALVINGS = 30
_Moves: TypeAlias = tuple[tuple[Exact, Exact], ...]
"""A table's entries before and after a change, in x."""


class Change(Struct, frozen=True, dict=True):
    """`value` is the end of `span`, the values that meet the constraint, that is nearest to the entry now."""

    entry: Unknown
    now: Fraction
    value: Real
    span: Span
    left: Exact
    """The constraint's left side as a function of the entry, x."""
    tables: Mapping[_Moves, int]
    """The tables that change, each with how often it occurs."""

    def _spread(self, x: Fraction) -> Fraction | None:
        """The greatest ratio of a new entry to the old over the least, multiplied over tables. None for infinity."""
        spread = Fraction(1)
        for moves, count in self.tables.items():
            pairs = [(_at(old, self.now), _at(new, x)) for old, new in moves]
            if any((old > 0) != (new > 0) for old, new in pairs):
                return None
            ratios = [new / old for old, new in pairs if old]
            spread *= (max(ratios) / min(ratios)) ** count
        return spread

    def _bounds(self, bits: int) -> Bounds:
        return bounds_of(self.value, 2 * bits) if isinstance(self.entry, str) else _within_unit(self.value, bits)

    @property
    def distance(self) -> Refined | None:
        """None for infinity: the change is from or to an entry of 0. Nor has a utility one, or the long run."""

        def bounds(bits: int) -> Bounds:
            ends = [self._spread(end) or Fraction(1) for end in self._bounds(bits)]
            logs = [irrational(lambda spread: spread.log(), end).bounds(bits) for end in ends]
            return min(low for low, _ in logs), max(high for _, high in logs)

        return None if self.disruption[0] else Refined(bounds)

    @cached_property
    def disruption(self) -> tuple[bool, Fraction, Entry | tuple[()]]:
        """Its place in the order: by distance and, after all those that have one, by how far the entry moves."""
        near, _ = self._bounds(_BITS)
        spread = self._spread(near) if self.tables else None
        return spread is None, spread or abs(near - self.now), self.entry if isinstance(self.entry, Entry) else ()

    def decimal(self) -> Refined:
        return self.span.inward(self.value) if self.value in self.span[:2] else decimal_of(self.value)

    def fields(self) -> Fields:
        return {
            "value": ExactOr(self.value, self.decimal),
            "decimal": self.decimal(),
            "distance": self.distance,
            "interval": ExactOr(self.span[:2], self.span.decimals),
            "closed": self.span.closed,
        }


class Tuning(NamedTuple):
    question: Constraint
    candidates: Candidates
    sides: tuple[Numeric, Numeric]
    """The two sides now."""
    holds: bool
    changes: Sequence[Change]
    withheld: int

    def fields(self) -> Fields:
        rows = [self.candidates.fields(change.entry) | change.fields() for change in self.changes]
        fields: Fields = {"value": None, "holds": self.holds, "current": self.sides[0], "rows": rows}
        if self.withheld:
            fields["withheld"] = self.withheld
        return fields


def tune(problem: Problem, question: Constraint) -> Tuning:
    gap = difference(question)
    candidates = candidates_for(problem, gap)
    problem, entries, withheld, analysis = candidates.problem.without_working(), [], 0, None
    if candidates.by_passes:
        targets = targets_of(problem, gap)
        layout = screening.sensitivity_set(problem.model, targets, candidates.cells)
        entries = list(layout.entries(np.flatnonzero(layout.listed & _may_suffice(problem, question, targets, layout))))
        analysis, withheld = analyse(problem, gap, targets, entries, exact=True), layout.withheld
    left, right = (
        analysis.value_of(side) if analysis else number_now(problem, side) for side in (question.left, question.right)
    )
    holds = (left > right) - (left < right) in SIGNS[question.relation]
    others, found = list(candidates.one_by_one()), []
    work = f"solving for each of {len(entries) + len(others):,} numbers"
    hint = "Name fewer with `over`, or allow more `seconds=`."
    with time_limit(work, problem.settings.resources.seconds, hint):
        if not holds:
            found = [_solved_change(candidates, question, unknown) for unknown in others]
            found += [_least_change(analysis, question, entry) for entry in entries if analysis]
    changes = sorted(filter(None, found), key=lambda change: change.disruption)
    return Tuning(question, candidates, (left, right), holds, changes, withheld)


def _solved_change(candidates: Candidates, question: Constraint, unknown: Unknown) -> Change | None:
    """By an inference of its own."""
    check_time()
    problem = candidates.problem.without_working()
    solved = solve_for(problem, Solve(question.left, question.relation, question.right, unknown))
    if not solved.spans or not isinstance(now := candidates.current(unknown), Fraction):
        return None
    model, name = solved.function.problem.model, solved.name
    in_x = {} if name == "x" else {name: letter("x")}
    own = [table for variable, table in enumerate(model.tables) if variable not in model.in_joints]
    parts = Counter(
        part for table in (*own, *model.joints.values()) for part in parts_of(table) if name in part.letters
    )
    tables = Counter[_Moves]()
    for part, count in () if model.at_infinity else parts.items():
        moved = (
            compose(entry, in_x) if letters_of(entry) == (name,) else Fraction(1) for entry in part.entries() if entry
        )
        tables[tuple((entry, entry) for entry in dict.fromkeys(moved))] += count
    pieces = function_of(problem, question.left, [unknown]).pieces if candidates.problem.settings.working else []
    changes = []
    for span in solved.spans:
        left = next((formula for piece, formula in pieces if piece.holds(span.nearest(now))), Fraction(0))
        changes.append(Change(unknown, now, span.nearest(now), span, compose(left, in_x), tables))
    return min(changes, key=lambda change: change.disruption)


def _may_suffice(
    problem: Problem, question: Constraint, targets: Sequence[Target], layout: screening.SensitivitySet
) -> Array:
    """The entries that floats do not rule out: those that can take some probability to one of its `_levels`."""
    found = np.zeros_like(layout.listed)
    try:
        rough = analyse(problem, difference(question), targets, None, exact=False)
        if (levels := _levels(rough, question)) is None:
            return rough.screen(layout).error > 0
        for probability, level in levels:
            found |= screening.may_reach(layout, rough.passes[probability], level, equal=problem.clauses.equal_shares)
    except UndecidedError:
        return layout.listed
    return found


def _levels(rough: OneWayAnalysis, question: Constraint) -> list[tuple[Expression, Numeric]] | None:
    """Values that fence the probabilities in: until one is reached, the sides keep their order. None if they tie."""
    for side, other in ((question.left, question.right), (question.right, question.left)):
        if (
            isinstance(side, Probability)
            and side in rough.passes
            and all(isinstance(part, Letter) for part in leaves(other))
        ):
            return [(side, rough.value_of(other))]
    for halvings in range(_HALVINGS):
        box = {q: _widened(rough.now(q), Fraction(1, 2**halvings)) for q in rough.passes}
        with suppress(UndecidedError):
            if rough.taylor({q: Taylor(interval) for q, interval in box.items()}).value:
                return [(q, Fraction(end)) for q, interval in box.items() for end in interval.ends]
    return None


def _widened(probability: Numeric, share: Fraction) -> Interval:
    radius = share * (probability or 1)
    return Interval(Interval.around(probability - radius).low, Interval.around(probability + radius).high)


def _least_change(analysis: OneWayAnalysis, question: Constraint, entry: Entry) -> Change | None:
    problem, variation, x = analysis.problem, analysis.vary(entry), letter("x")
    gap, zeros = variation.function(analysis.expression, x), variation.divisors(x)
    spans = _meeting(gap, question.relation, zeros)
    if any(end in (0, 1) for span in spans for end in span[:2]) and not _stays_possible(variation, entry):
        zeros += impossible_ends(problem, analysis.expression, entry, x)
        spans = _meeting(gap, question.relation, zeros)
    if not spans:
        return None
    left, now = variation.function(question.left, x), variation.at
    moves: _Moves = (now, x), (1 - now, 1 - x)
    if problem.clauses.equal_shares:
        row = problem.model.table(entry.variable).row(entry.row)
        moves = tuple(zip(row, covary(row, {entry.state: x}, equal=True), strict=True))
    changes = (Change(entry, now, span.nearest(now), span, left, {moves: 1}) for span in spans)
    return min(changes, key=lambda change: change.disruption)


def _stays_possible(variation: Variation, entry: Entry) -> bool:
    """Whether the passes prove that no evidence becomes impossible at 0 or 1, which saves asking."""
    passes = variation.analysis.passes
    return all(entry.variable in passes[q].adjoints and h.d and h.c + h.d for q, h in variation.hyperbolas.items())


def _meeting(gap: Exact, relation: Relation, zeros: Sequence[Exact]) -> list[Span]:
    def meets(x: Real) -> bool:
        return sign_at(gap, x) in SIGNS[relation] and all(sign_at(zero, x) for zero in zeros)

    return region(UNIT, sign_changes([gap, *zeros]), meets)


def _within_unit(value: Real, bits: int) -> Bounds:
    """Bounds that are as close for 1 − value as for the value itself, since a row's ratios depend on both."""
    precision = bits
    while True:
        low, high = bounds_of(value, precision)
        if (high - low) * 2 ** (bits // 2) <= min(low, 1 - high):
            return low, high
        precision *= 2


def _at(entry: Exact, x: Fraction) -> Fraction:
    return number_at(entry, "x", x)
