"""EU, MEU and VPI. Decisions are taken in the order of the arcs, else of the file, and nothing known is forgotten."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from symbn.algebra.scalar import Scalar
from symbn.errors import SymbnError, listing
from symbn.graph.dag import Dag
from symbn.model.changes import intervene
from symbn.model.events import variables_of
from symbn.model.model import Model
from symbn.model.questions import Actions, ExpectedUtility, InformationValue, MaximumUtility
from symbn.model.table import Array
from symbn.plan.steps import Scope
from symbn.tasks.evidence import act, can_happen, condition, impossible
from symbn.tasks.induction import Diagram, Stage, UnorderedError, induce
from symbn.tasks.inference import arithmetic_for
from symbn.tasks.policy import Rule, Test, possible, rules, situations, tests
from symbn.tasks.problem import Problem

DecisionQuestion: TypeAlias = ExpectedUtility | MaximumUtility | InformationValue


class Solution(NamedTuple):
    """A diagram, solved. The stages run from the last decision to the first, then the closing one."""

    diagram: Diagram
    stages: Sequence[Stage]
    arises: Sequence[Array]
    """For each stage, which of its situations can arise."""
    value: Scalar
    policy: Sequence[Rule]
    tests: Sequence[Test]


class Outcome(NamedTuple):
    """The answer where one policy is best. For VPI, `solution` sees the variables and `uninformed` does not."""

    solution: Solution
    uninformed: Solution | None = None

    @property
    def value(self) -> Scalar:
        return self.solution.value - (0 if self.uninformed is None else self.uninformed.value)

    def fields(self) -> dict[str, Any]:
        solution = self.solution
        model = solution.diagram.model
        policy = [
            {
                "decision": model.names[decision],
                "given": model.labels(situation),
                "action": model.variables[decision].states[actions[0]],
                "ties": [model.variables[decision].states[action] for action in actions[1:]],
            }
            for decision, situation, actions in solution.policy
        ]
        fields = {"value": self.value, "policy": policy, "rows": _first_options(solution)}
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


class Decision(NamedTuple):
    """One `outcome`, or `pieces` where the best policy changes with a letter."""

    question: DecisionQuestion
    model: Model
    outcome: Outcome | None
    letter: str = ""
    pieces: Sequence[Any] = ()

    def fields(self) -> dict[str, Any]:
        if self.outcome is not None:
            return self.outcome.fields()
        pieces = [{"low": piece.low, "high": piece.high, **piece.found.fields()} for piece in self.pieces]
        values = [piece["value"] for piece in pieces]
        value = values[0] if all(other == values[0] for other in values) else None
        policy = pieces[0]["policy"] if len(pieces) == 1 else None
        return {"value": value, "policy": policy, "letter": self.letter, "pieces": pieces}


def decide(problem: Problem, question: DecisionQuestion) -> Decision:
    """MEU = Σ max Σ … Π P × Σ U. EU fixes some decisions first, and VPI is the gain in MEU from seeing more."""
    diagrams = _diagrams(problem, question)

    def solve_at(point: Mapping[str, Fraction]) -> Outcome:
        return Outcome(*(_solve(diagram, point) for diagram in diagrams))

    try:
        return Decision(question, diagrams[0].model, solve_at({}))
    except UnorderedError as unordered:
        return _in_pieces(question, diagrams[0].model, unordered.letters[0], solve_at)


def decision_order(model: Model) -> list[int]:
    """Each decision after those that have a directed path to it; otherwise in file order."""
    decisions, place = model.decisions, {decision: at for at, decision in enumerate(model.decisions)}
    nearest: dict[int, frozenset[int]] = {}
    for variable in model.graph.order:
        parents = model.graph.parents[variable]
        nearest[variable] = frozenset().union(*({place[p]} if p in place else nearest[p] for p in parents))
    return [decisions[at] for at in Dag(tuple(tuple(nearest[decision]) for decision in decisions)).order]


def _diagrams(problem: Problem, question: DecisionQuestion) -> list[Diagram]:
    """The diagram to solve; for VPI, the one that sees the variables and the one that does not."""
    network, resources = problem.model, problem.settings.resources
    actions = question.actions if isinstance(question, ExpectedUtility) else ()
    _refuse_misuse(problem, actions)
    order = decision_order(network)
    seen = {decision: network.graph.parents[decision] for decision in order}
    parents = tuple(() if v in seen else them for v, them in enumerate(network.graph.parents))
    cut = intervene(replace(network, graph=Dag(parents)), {d: 0 for d in order if network.sizes[d] == 1})
    model, observed = condition(cut, question.given, actions)
    for variable in variables_of(question.given):
        if causes := _decisions_behind(model, variable, model.decisions):
            raise _influenced_evidence(model, variable, causes)
    if observed and not can_happen(model, question.given, resources):
        raise impossible(act(cut, question.given, actions), question.given, resources)
    tables = [*filter(None, model.tables), *(utility.table for utility in model.utilities)]
    arithmetic = arithmetic_for(tables, problem.settings.exact)
    assert arithmetic is not None
    schedules = [seen]
    if isinstance(question, InformationValue):
        before = _moment(model, order, question)
        schedules.insert(0, seen | {before: seen[before] + question.variables})
    return [Diagram(model, observed, _first_seen(model, each), arithmetic, problem.settings) for each in schedules]


def _first_seen(model: Model, seen: Mapping[int, Scope]) -> dict[int, Scope]:
    """What each open decision is the first to know. A decision that is fixed passes on what it would have seen."""
    known, waiting, first = set(seen), [], {}
    for decision, variables in seen.items():
        waiting += [variable for variable in dict.fromkeys(variables) if variable not in known]
        known.update(variables)
        if model.variables[decision].decision:
            first[decision], waiting = tuple(waiting), []
    return first


def _refuse_misuse(problem: Problem, actions: Actions) -> None:
    model, clauses = problem.model, problem.clauses
    if not model.utilities:
        raise SymbnError(
            "the network has no utility, so there is no expected utility",
            hint="Add a table such as `utility U | Act, Weather:`, with a row for each combination.",
        )
    for variable, _ in actions:
        if not model.variables[variable].decision:
            raise SymbnError(f"{model.names[variable]} is not a decision", hint="Give evidence after the bar.")
    if clauses.order is not None or clauses.method != "elimination":
        raise SymbnError(
            "expected utilities are found by backward induction, in the order that the decisions set",
            hint="Leave out `order` and `using`.",
        )


def _decisions_behind(model: Model, variable: int, decisions: Sequence[int]) -> list[int]:
    ancestors = model.graph.ancestors([variable]) if decisions else set()
    return [decision for decision in decisions if decision in ancestors]


def _influenced_evidence(model: Model, variable: int, causes: Sequence[int]) -> SymbnError:
    fixes = ", ".join(f"{model.names[d]} = {model.variables[d].states[0]}" for d in causes)
    cause = (
        f"the evidence mentions the decision {model.names[variable]} without fixing it"
        if variable in causes
        else f"{model.names[variable]} depends on the decision {listing(model.names[d] for d in causes)}, which is not "
        "fixed, so it cannot be known yet"
    )
    return SymbnError(cause, hint=f"Add what was decided to the evidence, as in `{fixes}`.")


def _moment(model: Model, order: Sequence[int], question: InformationValue) -> int:
    """The decision before which the variables are seen."""
    waiting = [decision for decision in order if model.variables[decision].decision]
    if question.before is not None and question.before not in order:
        raise SymbnError(f"{model.names[question.before]} is not a decision", hint="Name a decision after `before`.")
    if not order:
        raise SymbnError("the network has no decision, so information has no use", hint="Add a `decision` line.")
    before = (waiting or order)[0] if question.before is None else question.before
    later = [decision for decision in order[order.index(before) :] if decision in waiting]
    for variable in question.variables:
        name = model.names[variable]
        if variable in order:
            raise SymbnError(f"{name} is a decision, and VPI is the value of seeing a chance variable")
        if causes := _decisions_behind(model, variable, later):
            after = later[later.index(causes[-1]) + 1 :]
            fix = f"{model.names[causes[0]]} = {model.variables[causes[0]].states[0]}"
            raise SymbnError(
                f"{name} depends on the decision {listing(model.names[d] for d in causes)}, so it cannot be seen "
                f"before {model.names[before]}",
                hint=f"Fix the decision, as in `VPI({name} | {fix})`"
                + (f", or see it later, with `before {model.names[after[0]]}`." if after else "."),
            )
    return before


def _solve(diagram: Diagram, point: Mapping[str, Fraction]) -> Solution:
    stages = induce(diagram, point)
    arises = [possible(diagram, stage.situation) for stage in stages]
    forwards = list(zip(stages, arises, strict=True))[-2::-1]
    policy = [rule for stage, mask in forwards for rule in rules(diagram, stage, mask)]
    bought = [test for stage, mask in forwards for test in tests(diagram, stage, mask)]
    (value,) = stages[-1].options.values(diagram.arithmetic) if stages[-1].terms else [Fraction(0)]
    return Solution(diagram, stages, arises, value, policy, bought)


def _first_options(solution: Solution) -> list[dict[str, Any]]:
    """For the first decision, each action's expected utility in each situation that can arise."""
    diagram, stages = solution.diagram, solution.stages
    if len(stages) < 2 or not (stage := stages[-2]).terms:
        return []
    cells = situations(diagram, stage.options.factor.scope)
    arises = solution.arises[-2].ravel().repeat(stage.best.shape[-1])
    return [
        {"event": diagram.model.labels(cell[-1:]), "given": diagram.model.labels(cell[:-1]), "value": value}
        for cell, value, happens in zip(cells, stage.options.values(diagram.arithmetic), arises, strict=True)
        if happens
    ]


def _in_pieces(question: DecisionQuestion, model: Model, letter: str, solve_at: Any) -> Decision:
    raise SymbnError(f"the best action depends on the letter {letter}", hint=f"Give it a value: `with {letter} = 0.3`.")
