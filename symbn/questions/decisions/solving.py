"""EU, MEU and VPI, as one answer or piece by piece in a letter."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from symbn import limits
from symbn.algebra.formula import Formula, in_order
from symbn.algebra.scalar import Scalar
from symbn.engine.problem import Problem
from symbn.errors import LimitError, SymbnError, listing
from symbn.model.events import EACH
from symbn.model.letters import entries_in
from symbn.model.model import Model
from symbn.model.questions import Actions
from symbn.model.spelling import unknown_text
from symbn.questions.decisions import ExpectedUtility
from symbn.questions.decisions.diagrams import DecisionQuestion, Diagram, diagrams_for
from symbn.questions.decisions.induction import Stage, UnorderedError, choices, induce
from symbn.questions.decisions.pieces import Piece, sweep
from symbn.questions.decisions.policy import InformationPurchase, Rule, purchases, rules, rules_followed
from symbn.questions.fields import Fields


class Solution(NamedTuple):
    """A diagram, solved. Its stages are in the order of taking, and `closing` sums out what the first sees."""

    diagram: Diagram
    stages: Sequence[Stage]
    closing: Stage
    value: Scalar
    policy: Sequence[Rule]
    tests: Sequence[InformationPurchase]


class Outcome(NamedTuple):
    """The answer where one policy is best. For VPI, `solution` sees the variables and `uninformed` does not."""

    solution: Solution
    uninformed: Solution | None = None

    @property
    def value(self) -> Scalar:
        return self.solution.value - (0 if self.uninformed is None else self.uninformed.value)

    def fields(self) -> Fields:
        solution = self.solution
        model = solution.diagram.model
        policy = _policy_fields(model, solution.policy)
        fields: Fields = {"value": self.value, "policy": policy, "rows": _first_options(solution)}
        if self.uninformed is not None:
            return fields | {"informed": solution.value, "uninformed": self.uninformed.value}
        bought = [
            {
                "event": model.labels([(test.decision, test.action)]),
                "given": model.labels(test.situation),
                "worth": test.worth,
                "cost": test.cost,
            }
            for test in solution.tests
        ]
        return fields | {"tests": bought}


class Strategy(NamedTuple):
    """A value, and the rules for the situations that following them leads to."""

    value: Scalar
    policy: Sequence[Rule]


class Decision(NamedTuple):
    """One `outcome`, or `pieces` where the best policy changes with a letter.

    `ranges` joins the pieces that differ only in situations that are never reached, and so have one formula.
    """

    question: DecisionQuestion
    model: Model
    outcome: Outcome | None
    letter: str = ""
    pieces: Sequence[Piece[Outcome]] = ()
    ranges: Sequence[Piece[Strategy]] = ()

    @property
    def value(self) -> Scalar | None:
        """None where it has several formulas."""
        if self.outcome is not None:
            return self.outcome.value
        return self.ranges[0].found.value if len(self.ranges) == 1 else None

    def fields(self) -> Fields:
        if self.outcome is not None:
            return self.outcome.fields()
        pieces = [
            {"low": low, "high": high, "value": value, "policy": _policy_fields(self.model, policy)}
            for low, high, (value, policy) in self.ranges
        ]
        whole = pieces[0] if len(pieces) == 1 else {}
        return {"value": whole.get("value"), "policy": whole.get("policy"), "letter": self.letter, "pieces": pieces}


class Alternatives(NamedTuple):
    """EU(B): the answer for each action. As for P(B), the `value` is the entry in which Booleans are true."""

    question: ExpectedUtility
    model: Model
    each: Mapping[Actions, Decision]

    @property
    def headline(self) -> Decision | None:
        true = tuple((v, self.model.variables[v].true if s == EACH else s) for v, s in self.question.actions)
        return next((each for actions, each in self.each.items() if actions == true), None)

    @property
    def value(self) -> Scalar | None:
        return None if self.headline is None else self.headline.value

    def fields(self) -> Fields:
        rows = [{"event": self.model.labels(a), "given": {}, "value": each.value} for a, each in self.each.items()]
        return ({"value": None, "policy": None} if self.headline is None else self.headline.fields()) | {"rows": rows}


def decide(problem: Problem, question: DecisionQuestion) -> Decision | Alternatives:
    """MEU = Σ max Σ … Π P × Σ U. EU fixes some decisions first, and VPI is the gain in MEU from seeing more."""
    if not isinstance(question, ExpectedUtility) or all(state != EACH for _, state in question.actions):
        return _decide(problem, question)
    model = problem.model
    if model.cells(v for v, state in question.actions if state == EACH) > limits.LISTED:
        raise LimitError(f"EU(...) has more than {limits.LISTED:,} settings, the limit", hint="Give some an action.")
    settings = product(*([(v, a) for a in range(model.sizes[v]) if s in (a, EACH)] for v, s in question.actions))
    return Alternatives(question, model, {a: _decide(problem, ExpectedUtility(a, question.given)) for a in settings})


def _decide(problem: Problem, question: DecisionQuestion) -> Decision:
    diagrams = diagrams_for(problem, question)
    try:
        return Decision(question, diagrams[0].model, Outcome(*(_solve(diagram, {}) for diagram in diagrams)))
    except UnorderedError as unordered:
        return _in_pieces(question, diagrams, unordered.letters[0])


def _in_pieces(question: DecisionQuestion, diagrams: Sequence[Diagram], letter: str) -> Decision:
    def solve_at(point: Fraction) -> tuple[Outcome, list[Formula]]:
        solutions = [_solve(diagram, {letter: point}) for diagram in diagrams]
        return Outcome(*solutions), [margin for each in solutions for stage in each.stages for margin in stage.margins]

    model = diagrams[0].model
    try:
        pieces = sweep(entries_in(model, letter), solve_at)
    except UnorderedError as unordered:
        letters = [unknown_text(model, name) for name in in_order([letter, *unordered.letters])]
        raise SymbnError(
            f"the best action depends on {listing(letters)}, and it can be found for only one unknown at a time",
            hint=f"Give the others values, as in `with {letters[-1]} = 0.3`, or fix every decision with EU.",
        ) from None
    if not pieces:
        raise SymbnError(f"there is no range of {letter} in which every entry is a probability")
    ranges: list[Piece[Strategy]] = []
    for low, high, found in pieces:
        if ranges and ranges[-1].high == low and ranges[-1].found.value == found.value:
            ranges[-1] = ranges[-1]._replace(high=high)
        else:
            policy = [] if found.uninformed else list(rules_followed(found.solution.diagram, found.solution.stages))
            ranges.append(Piece(low, high, Strategy(found.value, policy)))
    return Decision(question, model, None, letter, pieces, ranges)


def _policy_fields(model: Model, policy: Sequence[Rule]) -> list[Fields]:
    return [
        {
            "decision": model.names[decision],
            "given": model.labels(situation),
            "action": model.variables[decision].states[actions[0]],
            "ties": [model.variables[decision].states[action] for action in actions[1:]],
        }
        for decision, situation, actions in policy
    ]


def _solve(diagram: Diagram, point: Mapping[str, Fraction]) -> Solution:
    closing, *stages = reversed(induce(diagram, point))
    policy = [rule for stage in stages for rule in rules(diagram, stage)]
    tests = [test for stage in stages for test in purchases(diagram, stage)]
    return Solution(diagram, stages, closing, closing.options.values()[0], policy, tests)


def _first_options(solution: Solution) -> list[Fields]:
    """For the first decision, each action's expected utility in each situation that can arise."""
    if not solution.stages or not (stage := solution.stages[0]).terms:
        return []
    labels = solution.diagram.model.labels
    return [
        {"event": labels([(stage.decision, action)]), "given": labels(situation), "value": value}
        for situation, values, _ in choices(solution.diagram, stage)
        for action, value in enumerate(values)
    ]
