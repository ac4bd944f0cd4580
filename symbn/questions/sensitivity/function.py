"""A formula as a function of a few entries or letters, with everything else at its value."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from symbn.algebra.formula import Exact, Formula, letter
from symbn.algebra.functions import letters_of
from symbn.algebra.refined import Bounds
from symbn.algebra.regions import EVERYWHERE, Span
from symbn.algebra.roots import ascending, between
from symbn.algebra.scalar import Scalar
from symbn.engine.adjoints import Target, target_of
from symbn.engine.evidence import act, can_happen, unweighed
from symbn.engine.posing import letter_value, release
from symbn.engine.problem import Problem
from symbn.engine.requirements import has_numbers, missing_tables, missing_values
from symbn.errors import SymbnError, TooManyTermsError
from symbn.model.changes import with_entries
from symbn.model.expressions import fold, leaves
from symbn.model.questions import Expression, Letter, Probability, Unknown
from symbn.model.table import Entry
from symbn.questions.arithmetic.calculation import Calculation, calculate
from symbn.questions.decisions.solving import Decision
from symbn.questions.dispatch import Solved, value_of
from symbn.questions.fields import Result
from symbn.questions.sensitivity.one_way import analyse
from symbn.questions.undefined import undefined_where

Pieces: TypeAlias = Sequence[tuple[Span, Exact]]
"""A function of one letter, as its formula on each stretch."""


class SensitivityFunction(NamedTuple):
    expression: Expression
    problem: Problem
    """With the unknowns as free letters."""
    names: Mapping[Unknown, str]
    point: Mapping[str, Exact]
    """The unknowns' current values, for those that have one."""
    pieces: Pieces
    """One formula, unless the best policy changes with the only letter."""
    record: Calculation | None = None
    """How the formula was found. None if by a reverse pass, and then `zeros` is known."""
    zeros: tuple[Exact, ...] = ()

    @property
    def formula(self) -> Exact:
        if len(self.pieces) > 1:
            raise SymbnError(
                "the best policy changes with the unknown", hint="Fix the decisions, as in EU(Act = take)."
            )
        return self.pieces[0][1]

    @property
    def others(self) -> list[str]:
        """The letters in the formula that are not among the unknowns."""
        found = letters_of(*(formula for _, formula in self.pieces))
        return [name for name in found if name not in self.names.values()]

    def undefined(self) -> tuple[Exact, ...]:
        """Formulas at whose zeros the function is undefined."""
        return self.zeros if self.record is None else undefined_where(self.problem, self.expression, value_of).zeros


def plain_targets(problem: Problem, expression: Expression, unknowns: Sequence[Unknown]) -> list[Target] | None:
    """The probabilities, if one reverse pass each can stand in for polynomials: one entry varies, among numbers."""
    if len(set(unknowns)) != 1 or isinstance(unknowns[0], str) or problem.model.letters:
        return None
    if unknowns[0].variable in problem.model.definitions:
        return None
    if problem.settings.working or problem.clauses.method != "elimination":
        return None
    if any(table is not None and table.has_zero_row for table in problem.model.tables):
        return None
    parts = dict.fromkeys(leaves(expression))
    if not all(isinstance(p, Probability) or (isinstance(p, Letter) and p.name in problem.values) for p in parts):
        return None
    if any(isinstance(part, Probability) and unweighed(problem.model, part.given) for part in parts):
        return None
    targets = [target_of(problem, part) for part in parts if isinstance(part, Probability)]
    return targets if all(has_numbers(t.selection.model, t.selection.tables) for t in targets) else None


def intervals_for(problem: Problem, name: str) -> dict[Unknown, Bounds]:
    """The intervals that `with` gives, for a question that needs some."""
    if not problem.clauses.box:
        raise SymbnError(f"{name}(...) needs intervals", hint="Add them, as in `with P(B) in [0.1, 0.2], p in [0, 1]`.")
    return {unknown: (low, high) for unknown, low, high in problem.clauses.box}


def function_in_only(problem: Problem, of: Expression, unknowns: Sequence[Unknown]) -> SensitivityFunction:
    """`function_of`, for a question that needs a value for every other letter."""
    function = function_of(problem, of, unknowns)
    if function.others:
        raise missing_values(problem.model, function.others)
    return function


def function_of(problem: Problem, expression: Expression, unknowns: Sequence[Unknown]) -> SensitivityFunction:
    problem = problem.exactly()
    free, names, point = release(problem, unknowns)
    if _can_happen(problem, expression) and (targets := plain_targets(problem, expression, unknowns)) is not None:
        entry = unknowns[0]
        assert isinstance(entry, Entry)
        variation, x = analyse(problem, expression, targets, [entry], exact=True).vary(entry), letter(names[entry])
        zeros = (*variation.divisors(x), *impossible_ends(problem, expression, entry, x))
        pieces = [(EVERYWHERE, variation.function(expression, x))]
        return SensitivityFunction(expression, free, names, point, pieces, zeros=zeros)
    record = calculate(free, expression)
    return SensitivityFunction(expression, free, names, point, list(_pieces(free, record)), record)


def impossible_ends(problem: Problem, expression: Expression, entry: Entry, x: Formula) -> Iterator[Exact]:
    """x − 0 and x − 1, where that makes some evidence impossible. Evidence that is possible now is so in between."""
    for end in (Fraction(0), Fraction(1)):
        model = with_entries(problem.model, {entry: end}, equal=problem.clauses.equal_shares)
        if not _can_happen(problem.on(model), expression):
            yield x - end


def _can_happen(problem: Problem, expression: Expression) -> bool:
    return all(
        can_happen(act(problem.model, part.given, part.actions), part.given, problem.settings.resources)
        for part in dict.fromkeys(leaves(expression))
        if isinstance(part, Probability)
    )


def _pieces(problem: Problem, record: Calculation) -> Iterator[tuple[Span, Exact]]:
    """The formula on each stretch where none of its parts changes policy."""
    if isinstance(record.value, Exact):
        yield EVERYWHERE, record.value
        return
    parts = {part: _pieces_of(problem, solved) for part, solved in record.parts.items()}
    spans = [span for pieces in parts.values() for span, _ in pieces]
    cuts = ascending(end for span in spans for end in span[:2] if end is not None)
    for low, high in pairwise([None, *cuts, None]):
        inside = between(low, high)
        values = {part: value for part, pieces in parts.items() for span, value in pieces if span.holds(inside)}
        values |= {p: letter_value(problem, p.name) for p in leaves(record.question) if isinstance(p, Letter)}
        if isinstance(formula := fold(record.question, values.get), Exact):
            yield Span(low, high), formula


def _pieces_of(problem: Problem, part: Solved[Result]) -> list[tuple[Span, Scalar | None]]:
    if part.value is not None:
        return [(EVERYWHERE, part.value)]
    if isinstance(part.result, Decision) and part.result.ranges:
        return [(Span(piece.low, piece.high), piece.found.value) for piece in part.result.ranges]
    if any(problem.model.tables[variable] is None for variable in problem.model.chance):
        raise missing_tables(problem.model, problem.model.chance, "this question")
    raise TooManyTermsError
