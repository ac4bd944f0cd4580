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
from symbn.algebra.functions import letters_of
from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.refined import Bounds, Refined, irrational
from symbn.algebra.regions import EVERYWHERE, UNIT, Span
from symbn.algebra.roots import Real, bounds_of, decimal_of, sign_at
from symbn.algebra.scalar import Numeric
from symbn.engine import screening
from symbn.engine.adjoints import Target
from symbn.engine.problem import Problem
from symbn.model.changes import covary
from symbn.model.definitions import parts_of
from symbn.model.expressions import leaves
from symbn.model.model import Model
from symbn.model.questions import Expression, Letter, Probability, Unknown
from symbn.model.table import Array, Entry
from symbn.questions.fields import ExactOr, Fields
from symbn.questions.sensitivity import Constraint, Solve
from symbn.questions.sensitivity.candidates import Candidates, candidates_for
from symbn.questions.sensitivity.chain_rule import Taylor
from symbn.questions.sensitivity.curves import in_x, number_at, number_now
from symbn.questions.sensitivity.function import Pieces, function_of, impossible_ends
from symbn.questions.sensitivity.one_way import OneWayAnalysis, Variation, analyse, targets_of
from symbn.questions.sensitivity.solving import difference, holds, meeting, solve_for

_BITS = 256
_HALVINGS = 30
_Moves: TypeAlias = tuple[tuple[Fraction, Exact], ...]
"""A table's entries before a change, and after it as formulas in x."""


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

    @cached_property
    def _is_finite(self) -> bool:
        """Whether no entry moves from or to 0. One leaves 0 also if any value will do but the one that it has."""
        moves = [move for table in self.tables for move in table]
        if self.value == self.now and not self.span.holds(self.now) and any(new and not old for old, new in moves):
            return False
        return bool(moves) and all(sign_at(new, self.value) == (old > 0) for old, new in moves)

    def _spread(self, x: Fraction) -> Fraction | None:
        """The greatest ratio of a new entry to the old over the least, multiplied over tables. None past a zero."""
        spread = Fraction(1)
        for moves, count in self.tables.items():
            ratios = [number_at(new, "x", x) / old for old, new in moves if old]
            if min(ratios) <= 0:
                return None
            spread *= (max(ratios) / min(ratios)) ** count
        return spread

    def _spreads(self, bits: int) -> list[Fraction]:
        """On either side of an irrational value, and so near to it that no entry is 0 in between."""
        found = [self._spread(end) for end in set(bounds_of(self.value, bits))]
        return sorted(filter(None, found)) if all(found) else self._spreads(2 * bits)

    @property
    def distance(self) -> Refined | None:
        """None for infinity. Nor has a utility one, or the long run."""

        def bounds(bits: int) -> Bounds:
            logs = [irrational(lambda spread: spread.log(), end).bounds(bits) for end in self._spreads(2 * bits)]
            return logs[0][0], logs[-1][1]

        return Refined(bounds) if self._is_finite else None

    @cached_property
    def disruption(self) -> tuple[bool, Fraction, Entry | tuple[()]]:
        """Its place in the order: by distance and, after all those that have one, by how far the entry moves."""
        size = self._spreads(_BITS)[0] if self._is_finite else abs(bounds_of(self.value, _BITS)[0] - self.now)
        return not self._is_finite, size, self.entry if isinstance(self.entry, Entry) else ()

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
    if holds(question.relation, left - right):
        return Tuning(question, candidates, (left, right), True, [], withheld)
    others = list(candidates.one_by_one())
    work = f"solving for each of {len(entries) + len(others):,} numbers"
    with time_limit(work, problem.settings.resources.seconds, "Name fewer with `over`, or allow more `seconds=`."):
        found = [_by_inference(candidates, question, unknown) for unknown in others]
        found += [_by_passes(analysis, question, entry) for entry in entries if analysis]
    changes = sorted(filter(None, found), key=lambda change: change.disruption)
    return Tuning(question, candidates, (left, right), False, changes, withheld)


def _by_passes(analysis: OneWayAnalysis, question: Constraint, entry: Entry) -> Change | None:
    """The least change of an entry that meets the constraint, from reverse passes that serve all the entries."""
    variation, x = analysis.vary(entry), letter("x")
    gap, zeros = [(EVERYWHERE, variation.function(analysis.expression, x))], variation.divisors(x)

    def solved() -> list[Span]:
        return meeting(gap, question.relation, UNIT, zeros, lambda at: all(sign_at(zero, at) for zero in zeros))

    spans = solved()
    if any(end in (0, 1) for span in spans for end in span[:2]) and not _stays_possible(variation, entry):
        zeros += impossible_ends(analysis.problem, analysis.expression, entry, x)
        spans = solved()
    if not spans:
        return None
    left = [(EVERYWHERE, variation.function(question.left, x))]
    return _least(entry, variation.at, spans, left, _row_moves(analysis.problem, entry, variation.at))


def _stays_possible(variation: Variation, entry: Entry) -> bool:
    """Whether the passes prove that no evidence becomes impossible at 0 or 1, which saves asking."""
    passes = variation.analysis.passes
    return all(entry.variable in passes[q].adjoints and h.d and h.c + h.d for q, h in variation.hyperbolas.items())


def _by_inference(candidates: Candidates, question: Constraint, unknown: Unknown) -> Change | None:
    """The same for any number. Only the working needs the left side, which takes a second inference."""
    check_time()
    problem = candidates.problem.without_working()
    solved = solve_for(problem, Solve(question.left, question.relation, question.right, unknown))
    if not solved.spans or not isinstance(now := candidates.current(unknown), Fraction):
        return None
    pieces = function_of(problem, question.left, [unknown]).pieces if candidates.problem.settings.working else []
    left = [(span, in_x(formula, solved.name)) for span, formula in pieces]
    if isinstance(unknown, Entry):
        return _least(unknown, now, solved.spans, left, _row_moves(problem, unknown, now))
    return _least(unknown, now, solved.spans, left, _letter_moves(solved.function.problem.model, unknown, now))


def _least(
    unknown: Unknown, now: Fraction, spans: Sequence[Span], left: Pieces, tables: Mapping[_Moves, int]
) -> Change:
    changes = []
    for span in spans:
        value = span.nearest(now)
        formula = next((formula for piece, formula in left if piece.holds(value)), Fraction(0))
        changes.append(Change(unknown, now, value, span, formula, tables))
    return min(changes, key=lambda change: change.disruption)


def _row_moves(problem: Problem, entry: Entry, now: Fraction) -> dict[_Moves, int]:
    """Where the rest of the row keeps its proportions, it moves as one."""
    x = letter("x")
    if not problem.clauses.equal_shares:
        return {((now, x), (1 - now, 1 - x)): 1}
    row = problem.model.table(entry.variable).row(entry.row)
    pairs = zip(row, covary(row, {entry.state: x}, equal=True), strict=True)
    return {tuple((old, new) for old, new in pairs if isinstance(old, Fraction)): 1}


def _letter_moves(model: Model, name: str, now: Fraction) -> Counter[_Moves]:
    tables = Counter[_Moves]()
    if model.at_infinity:
        return tables
    written = [*(t for v, t in enumerate(model.tables) if v not in model.in_joints), *model.joints.values()]
    parts = Counter(part for table in written for part in parts_of(table) if name in part.letters)
    for part, count in parts.items():
        moved = dict.fromkeys(in_x(e, name) if letters_of(e) == (name,) else Fraction(1) for e in part.entries() if e)
        tables[tuple((number_at(entry, "x", now), entry) for entry in moved)] += count
    return tables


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
