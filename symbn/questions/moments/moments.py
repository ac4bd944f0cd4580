"""E[X] = Σ x P(x) and Var[X] = E[X²] − E[X]², for any term X."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple

import numpy as np

from symbn.algebra.digits import exact_text
from symbn.algebra.scalar import Scalar
from symbn.engine.problem import Problem
from symbn.model.events import (
    ALWAYS,
    Amount,
    Apply,
    Compare,
    Event,
    Is,
    Term,
    Value,
    applied,
    evaluate,
    summands,
    variables_of,
)
from symbn.model.expressions import mapped, run, whole_number
from symbn.model.gates import lower, with_gate
from symbn.model.model import Model
from symbn.model.questions import Expression, Negative, Number, Operation, Probability
from symbn.questions.arithmetic.calculation import Calculation, calculate
from symbn.questions.dispatch import Solved, solve
from symbn.questions.fields import Fields, Result, row_values
from symbn.questions.moments import Mean, Statistic, Variance

_CELLS_SUMMED = 16
"""Up to so many joint states, the sum is over the variables themselves, and not over the term's values."""
_Weighted = Sequence[tuple[Amount, Expression | None]]
"""Σ weight × formula, where None is 1."""


class Moments(NamedTuple):
    """Found from the term's distribution. Its `cases` are values with their probabilities, if those are known."""

    question: Statistic
    model: Model
    over: tuple[int, ...]
    """The term's variables, or its gate."""
    distribution: Solved[Result]
    cases: Sequence[tuple[Amount, Scalar]] | None

    def raw(self, power: int) -> Scalar:
        """E[X^power]."""
        return sum((Fraction(x) ** power * p for x, p in self.cases or ()), Fraction(0))

    @property
    def value(self) -> Scalar | None:
        if self.cases is None:
            return None
        return self.raw(1) if isinstance(self.question, Mean) else self.raw(2) - self.raw(1) ** 2

    def fields(self) -> Fields:
        return {"value": self.value}


def moment(problem: Problem, question: Statistic) -> Moments | Calculation:
    """A sum is taken apart where it can be, since its own distribution may cost far more than those of its parts."""
    if (formula := _by_parts(problem.model, question)) is not None:
        return calculate(problem, formula)
    over, model = variables_of(question.term), problem.model
    if len(over) == 1 or max(len(over), problem.model.cells(over)) <= _CELLS_SUMMED:
        world = dict(zip(over, np.indices([problem.model.sizes[v] for v in over]), strict=True))
        values = evaluate(question.term, world).ravel().tolist()
    elif problem.model.at_infinity:
        return calculate(problem, in_probabilities(problem.model, question))  # A gate belongs to no slice.
    else:
        model, values = with_gate(problem.model.lowered, question.term)
        over = (len(model.variables) - 1,)
    solved = solve(
        problem._replace(model=model), Probability(over=over, given=question.given, actions=question.actions)
    )
    cases = [(x, p) for x, p in zip(values, row_values(solved.result), strict=False) if isinstance(p, Scalar)]
    told = Solved(problem, solved.question, solved.home, solved.result)  # Its working is in the user's variables.
    return Moments(question, model, over, told, cases if len(cases) == len(values) else None)


def _by_parts(model: Model, question: Statistic) -> Expression | None:
    """E[aX + bY] = a E[X] + b E[Y], and Var[aX + bY] = a² Var[X] + b² Var[Y] if the arcs make them independent."""
    term, given, actions = question.term, question.given, question.actions
    parts = list(map(_scaled, summands(term)))
    if isinstance(question, Mean) and isinstance(term, Event):
        return Probability(term, given=given, actions=actions)
    if len(parts) == 1 and parts[0][0] == 1:
        return None
    if isinstance(question, Mean):
        return _sum([(weight, None if part is None else _mean(part, question)) for weight, part in parts])
    varying = [(weight, part) for weight, part in parts if part is not None]
    behind = [model.graph.ancestors(variables_of(part)) for _, part in varying]
    all_behind = set().union(*behind)
    is_shown = given == ALWAYS and not model.at_infinity and all(model.tables[v] for v in all_behind)
    if len(varying) > 1 and not (is_shown and sum(map(len, behind)) == len(all_behind)):
        return None
    return _sum([(weight**2, Variance(part, given, actions)) for weight, part in varying])


def _scaled(term: Term) -> tuple[Amount, Term | None]:
    """A term as a constant times the rest, if there is a rest."""
    match term:
        case int() | Fraction():
            return term, None
        case Apply("-", (operand,)):
            weight, rest = _scaled(operand)
            return -weight, rest
        case Apply("*", operands):
            others = [each for each in operands if not isinstance(each, Amount)]
            return prod(each for each in operands if isinstance(each, Amount)), applied("*", *others)
        case _:
            return 1, term


def _mean(term: Term, within: Statistic) -> Expression:
    if isinstance(term, Event):
        return Probability(term, given=within.given, actions=within.actions)
    return Mean(term, within.given, within.actions)


def _sum(parts: _Weighted) -> Expression:
    def size(weight: Amount, part: Expression | None) -> Expression:
        number = Number(abs(Fraction(weight)), exact_text(abs(Fraction(weight))))
        return number if part is None else part if abs(weight) == 1 else Operation(number, (("*", part),))

    first, *rest = parts
    start = Negative(size(*first)) if first[0] < 0 else size(*first)
    return Operation(start, tuple(("-" if part[0] < 0 else "+", size(*part)) for part in rest)) if rest else start


def in_probabilities(model: Model, formula: Expression) -> Expression:
    """The formula with each mean and variance written out, for an analysis that knows only probabilities."""
    match formula:
        case Negative() | Operation():
            return mapped(formula, lambda operand: in_probabilities(model, operand))
        case Probability() if model.reports:
            from symbn.questions.evidence.lowering import as_mixture

            return as_mixture(model, formula)
        case Statistic(term):
            if (parts := _by_parts(model, formula)) is not None:
                return in_probabilities(model, parts)
            values = lower(term, model.sizes)[-1].values
            kept = [x for x in values if x or len(values) == 1]
            cases = [(x, in_probabilities(model, _mean(_equals(term, x), formula))) for x in kept]
            if isinstance(formula, Mean):
                return _sum(cases)
            square = Operation(_sum(cases), (("^", whole_number(2)),))
            return run("-", [_sum([(x**2, p) for x, p in cases]), square])
        case _:
            return formula


def _equals(term: Term, value: Amount) -> Event:
    if isinstance(term, Value):
        return Is(term.variable, tuple(state for state, own in enumerate(term.values) if own == value))
    return Compare(term, "=", value)
