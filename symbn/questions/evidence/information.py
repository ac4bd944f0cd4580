"""Entropy and mutual information in bits, and the variables that would tell most about a target."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from symbn import limits
from symbn.algebra.bits import bits
from symbn.algebra.formula import Formula
from symbn.algebra.scalar import Numeric, Scalar, decimal_text
from symbn.engine.evidence import condition
from symbn.engine.plan.steps import Scope
from symbn.engine.problem import Problem
from symbn.engine.requirements import missing_values, require_numbers
from symbn.errors import LimitError, TooManyTermsError
from symbn.graph.separation import d_connected
from symbn.model.events import all_of, event_of
from symbn.model.gates import own_variables
from symbn.model.model import Model
from symbn.model.questions import Marginals, Probability
from symbn.questions.dispatch import Solved, solve
from symbn.questions.evidence import Entropy, MutualInformation
from symbn.questions.fields import Fields, Result, row_values
from symbn.questions.probability.marginals import AllMarginals

_PURPOSE = "a number of bits"
Cell: TypeAlias = tuple[int, ...]


class JointTable(NamedTuple):
    """The probabilities above zero."""

    scope: Scope
    cells: Mapping[Cell, Fraction]

    def part(self, cell: Cell, scope: Scope) -> Cell:
        return tuple(cell[self.scope.index(variable)] for variable in scope)

    def marginal(self, scope: Scope) -> dict[Cell, Fraction]:
        if not scope:
            return {(): Fraction(1)}
        sums: dict[Cell, Fraction] = {}
        for cell, p in self.cells.items():
            at = self.part(cell, scope)
            sums[at] = sums[at] + p if at in sums else p
        return sums


class LogSum(NamedTuple):
    """Σ p log₂ (Π above / Π below), where those are marginals of the joint table over some variables."""

    joint: JointTable
    above: Sequence[Scope]
    below: Sequence[Scope]

    def terms(self) -> list[tuple[Fraction, list[Fraction], list[Fraction]]]:
        joint = self.joint
        tables = {scope: joint.marginal(scope) for scope in (*self.above, *self.below)}

        def entries(cell: Cell, scopes: Sequence[Scope]) -> list[Fraction]:
            return [tables[scope][joint.part(cell, scope)] for scope in scopes if scope]

        return [(p, entries(cell, self.above), entries(cell, self.below)) for cell, p in joint.cells.items()]

    def total(self) -> Numeric:
        return bits([(p, quotient(above, below)) for p, above, below in self.terms()])


class Information(NamedTuple):
    question: Entropy | MutualInformation
    distribution: Solved[Result]
    formula: LogSum
    value: Numeric

    def fields(self) -> Fields:
        return {"value": self.value}


class Informants(NamedTuple):
    """`target` is the entropy of what is to be learnt about. `best` is the sum that gives the first row."""

    question: MutualInformation
    model: Model
    target: Information
    rows: Sequence[tuple[int, Numeric]]
    best: LogSum | None

    def fields(self) -> Fields:
        rows = [{"variable": self.model.names[variable], "value": value} for variable, value in self.rows]
        return {"value": None, "entropy": self.target.value, "rows": rows}


def quotient(above: Sequence[Fraction], below: Sequence[Fraction]) -> Fraction:
    return prod(above, start=Fraction(1)) / prod(below, start=Fraction(1))


def information(problem: Problem, question: Entropy | MutualInformation) -> Information | Informants:
    """H(X | Z) = Σ P(x, z) log P(z)/P(x, z), and I(X; Y | Z) = Σ P(x, y, z) log P(x, y, z) P(z)/(P(x, z) P(y, z))."""
    problem = problem.exactly()  # The terms of a small sum cancel, so floats would seldom settle its digits.
    if isinstance(question, Entropy):
        return _in_bits(problem, question, ())
    return _informants(problem, question) if question.others is None else _in_bits(problem, question, question.others)


def _in_bits(problem: Problem, question: Entropy | MutualInformation, others: Scope) -> Information:
    scope, model = _union(question.over, others, question.each), problem.model
    solved = solve(problem, Probability(over=scope, given=question.given, actions=question.actions))
    if not (values := row_values(solved.result)):
        require_numbers(model, model.chance, _PURPOSE)
        raise TooManyTermsError
    cells = np.ndindex(*(model.sizes[variable] for variable in scope))
    joint = JointTable(scope, _positive(model, dict(zip(cells, values, strict=True))))
    formula = _mutual(joint, question, others) if others else LogSum(joint, [question.each], [scope])
    return Information(question, solved, formula, formula.total())


def _union(*scopes: Scope) -> Scope:
    return tuple(dict.fromkeys(variable for scope in scopes for variable in scope))


def _mutual(joint: JointTable, question: Entropy | MutualInformation, others: Scope) -> LogSum:
    each = question.each
    return LogSum(joint, [joint.scope, each], [_union(question.over, each), _union(others, each)])


def _positive(model: Model, cells: Mapping[Cell, Scalar | None]) -> dict[Cell, Fraction]:
    if letters := [name for p in cells.values() if isinstance(p, Formula) for name in p.letters]:
        raise missing_values(model, letters, _PURPOSE)
    return {cell: p for cell, p in cells.items() if isinstance(p, Fraction) and p}


def _informants(problem: Problem, question: MutualInformation) -> Informants:
    """One plan and its reverse pass for each state of the target give its joint table with every other variable."""
    model, given, actions = problem.model, question.given, question.actions
    if (count := model.cells(_union(question.over, question.each))) > limits.TARGET_STATES:
        cause = f"I(…; *) takes a pass for each of {count:,} joint states, and the limit is {limits.TARGET_STATES:,}"
        raise LimitError(cause, hint="Ask about fewer variables at once, or give those after the bar their states.")
    target = _in_bits(problem, Entropy(question.over, given, actions, question.each), ())
    scope, shares = target.formula.joint
    conditioned, observed = condition(model, given, actions)
    known = {variable for variable, states in observed.items() if len(states) == 1}
    # What an open decision affects cannot be seen yet. The rest is the same whatever is decided.
    later = conditioned.graph.descendants(conditioned.decisions)
    any_choice = event_of((decision, 0) for decision in conditioned.decisions)
    open_ = sorted(set(own_variables(model)).difference(scope, known, conditioned.actions, model.hidden, later))
    # What is d-separated tells nothing. Evidence that leaves several states opens paths that the graph lacks.
    seen = known.union(question.each)
    sources = [variable for variable in question.over if variable not in seen]
    linked = d_connected(conditioned.graph, sources, seen) if len(known) == len(observed) else open_
    cells: dict[int, dict[Cell, Scalar]] = {variable: {} for variable in open_ if variable in linked}
    for cell, share in shares.items() if cells else ():
        fixed = all_of([given, any_choice, event_of(zip(scope, cell, strict=True))])
        found = solve(problem.without_working(), Marginals(fixed, actions)).result
        assert isinstance(found, AllMarginals)
        for variable, table in cells.items():
            table.update({(*cell, state): share * p for state, p in enumerate(found.values[variable])})
    sums = {v: _mutual(JointTable((*scope, v), _positive(model, table)), question, (v,)) for v, table in cells.items()}
    rows = [(variable, sums[variable].total() if variable in sums else Fraction(0)) for variable in open_]
    rows.sort(key=lambda row: Fraction(decimal_text(row[1], 30)), reverse=True)
    return Informants(question, model, target, rows, sums.get(rows[0][0]) if rows else None)
