"""Whether facts settle an independence or an identity."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symbn.algebra.clock import time_limit
from symbn.engine.problem import Problem
from symbn.errors import ImpossibleEvidenceError, Source, SymbnError
from symbn.language.spelling import question_text
from symbn.model.events import all_of, event_of
from symbn.model.expressions import bare_names, leaves, rows, run, substituted
from symbn.model.facts import Compared, Fact, MutuallyIndependent, needs_network
from symbn.model.questions import (
    Approximation,
    Claim,
    Index,
    Probability,
    Question,
    Separation,
    SeparationInContext,
    Sum,
)
from symbn.questions.checking.verdict import Verdict, judge
from symbn.questions.facts.bounding import FormulaBounds, bound, bounded, working
from symbn.questions.facts.cone import SampleSpace
from symbn.questions.facts.linear import NonlinearError, cone_of, conflict, pairs, smallest_conflict
from symbn.questions.facts.rules import Deduction, Masks, probabilities
from symbn.questions.fields import Fields
from symbn.questions.structure import Independence

_ROWS_WORKED = 4


class Settled(NamedTuple):
    question: Question
    worlds: SampleSpace
    holds: bool
    worked: Sequence[FormulaBounds]
    """Differences between the two sides: the first few, which are 0, or one that cannot be."""
    steps: Mapping[Masks, Deduction]
    against: Sequence[Fact] = ()
    """Where no one difference shows it, the facts that it would conflict with."""

    def fields(self) -> Fields:
        if isinstance(self.question, Claim):
            return {"verdict": "exact" if self.holds else "wrong", "value": None, "slip": None, "witness": None}
        return {"value": self.holds}


def independence(problem: Problem, question: Independence | Separation) -> Settled:
    """Among facts `_|_` means independence, so it does in a question about them."""
    sides = question.left, question.right
    if isinstance(question, Independence):
        stated = MutuallyIndependent(sides, question.each, question.given)
    else:
        context = question.context if isinstance(question, SeparationInContext) else ()
        stated = MutuallyIndependent(sides, question.given, event_of(context))
    equations = []
    for left, right, given in pairs(problem.model, stated):
        factors = run("*", [Probability(left, given=given), Probability(right, given=given)])
        equations.append(Compared(Probability(all_of([left, right]), given=given), "=", factors))
    return _settle(problem, question, equations, [stated])


def check(problem: Problem, claim: Claim) -> Verdict | Settled:
    """A value that the facts fix is checked as any other. With probabilities on both sides, they need not be fixed."""
    model, over = problem.model, bare_names(claim)
    if any(isinstance(part, Sum) for side in (claim.of, claim.claimed) for part in leaves(side)):
        raise needs_network("a sum")
    if not over and all(bound(problem.without_working(), side).value is not None for side in (claim.of, claim.claimed)):
        verdict = judge(problem, claim)
        assert isinstance(verdict, Verdict)
        return verdict
    if isinstance(claim, Approximation) or not (probabilities(claim.of) and probabilities(claim.claimed)):
        hint = "Ask for the probability itself to see its bounds."
        raise SymbnError("the facts do not fix this to one value, so there is none to check", hint=hint)
    each = list(rows(list(map(Index, over)), model.sizes))
    left, right = ([substituted(side, row, model.sizes) for row in each] for side in (claim.of, claim.claimed))
    equations = [Compared(ours, "=", theirs) for ours, theirs in zip(left, right, strict=True)]
    return _settle(problem, claim, equations, [])


def _settle(
    problem: Problem, question: Question, equations: Sequence[Compared], stated: Sequence[MutuallyIndependent]
) -> Settled:
    """It holds if every difference that is defined must be 0, and fails if some cannot be."""
    model, zeros, is_open = problem.model, [], False
    with time_limit("bounding this", problem.settings.resources.seconds):
        cone = cone_of(model)
        for left, _, right in equations:
            try:
                row = bounded(cone, run("-", [left, right]))
            except NonlinearError:
                is_open = True
                continue
            if row and row.value == 0:
                zeros.append(row)
            elif row and _is_never_zero(row) and not row.may_be_undefined:
                return Settled(question, cone.worlds, False, [row], working(problem, [row]))
            elif row:
                is_open = True
        if not is_open and not zeros:
            raise ImpossibleEvidenceError("the facts give probability zero to the condition of this question")
        if not is_open:
            return Settled(question, cone.worlds, True, zeros[:_ROWS_WORKED], working(problem, zeros[:_ROWS_WORKED]))
        supposed = Fact(tuple(stated), frozenset(cone.worlds.variables), Source("", "").at(0))
        if stated and conflict(model, [*model.facts, supposed]):
            against = [fact for fact in smallest_conflict(model, [*model.facts, supposed]) if fact is not supposed]
            return Settled(question, cone.worlds, False, [], {}, against)
    text = question_text(model, question)
    hint = f" To state it, add it to the facts; at the prompt, as `facts; {text}`." if stated else ""
    raise SymbnError(f"the facts are not enough to settle {text}", hint=f"Ask for the bounds of each side.{hint}")


def _is_never_zero(row: FormulaBounds) -> bool:
    ends = (row.low, 1), (row.high, -1)
    return any(end and (sign * end.value > 0 or (end.value == 0 and not end.point)) for end, sign in ends)
