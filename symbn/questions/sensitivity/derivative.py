"""diff(formula, unknowns…): a derivative of any order, by table entries or by letters."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from symbn.algebra.formula import Exact, Formula
from symbn.algebra.functions import compose, derivative
from symbn.algebra.scalar import Scalar
from symbn.engine.problem import Problem
from symbn.errors import SymbnError
from symbn.model.questions import Derivative
from symbn.model.table import Entry
from symbn.questions.arithmetic.calculation import calculate
from symbn.questions.fields import Fields
from symbn.questions.sensitivity.function import SensitivityFunction, function_of, plain_targets
from symbn.questions.sensitivity.one_way import analyse


class Differentiation(NamedTuple):
    """One letter's turn: the formula before and after."""

    name: str
    before: Exact
    after: Exact


class Derived(NamedTuple):
    problem: Problem
    question: Derivative
    value: Scalar
    recorded: SensitivityFunction | None = None
    """None where the reverse pass gave the number at once, which it never does for the working."""
    steps: Sequence[Differentiation] = ()

    @property
    def function(self) -> SensitivityFunction:
        """The formula in the unknowns. If it is not recorded, only a chart wants it, so it waits until then."""
        return self.recorded or function_of(self.problem, self.question.of, self.question.by)

    def fields(self) -> Fields:
        return {"value": self.value}


def differentiate(problem: Problem, question: Derivative) -> Derived:
    """Only the unknowns become letters, so a derivative at a point never expands a formula in the other letters."""
    of, by = question.of, question.by
    entry, targets = by[0], plain_targets(problem, of, by) if len(by) <= 2 else None
    if isinstance(entry, Entry) and targets is not None:
        taylor = analyse(problem, of, targets, [entry], exact=problem.settings.exact).vary(entry).taylor
        return Derived(problem, question, taylor.first if len(by) == 1 else taylor.second)
    function = function_of(problem, of, by)
    if function.point:
        # The formula in lowest terms may have a value where the question has none.
        calculate(problem.without_working(), of)
    found = [_derive(problem, question, function, formula) for formula in _formulas_here(function)]
    if any(other.value != found[0].value for other in found):
        raise SymbnError("there is no derivative here: two policies tie, with different slopes", hint="Use EU(...).")
    return found[0]


def _formulas_here(function: SensitivityFunction) -> list[Exact]:
    """The pieces that meet at the current point."""
    here, *others = (function.point.get(name) for name in function.names.values())
    if len(function.pieces) == 1 or others or not isinstance(here, Fraction):
        return [function.formula]
    return [formula for span, formula in function.pieces if span.holds(here)] or [function.formula]


def _derive(problem: Problem, question: Derivative, function: SensitivityFunction, formula: Exact) -> Derived:
    """Entries go first. One that is itself a formula then follows its letters, as they vary in their turn."""
    entries = [function.names[unknown] for unknown in question.by if isinstance(unknown, Entry)]
    following = {name: function.point[name] for name in entries if isinstance(function.point[name], Formula)}
    steps = []
    for name in [*entries, *(unknown for unknown in question.by if isinstance(unknown, str))]:
        before = formula if name in entries else compose(formula, following)
        formula = derivative(before, name)
        steps.append(Differentiation(name, before, formula))
    rest = {name: value for name, value in function.point.items() if name not in following}
    return Derived(problem, question, compose(compose(formula, following), rest), function, steps)
