"""From a question about decisions to the diagrams that answer it, or to the reason that it has no answer.

Decisions are taken in the order of the arcs, else of the file, and nothing known is forgotten.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from msgspec.structs import replace

from symbn.engine.evidence import condition, refuse_impossible
from symbn.engine.expectations import Conditioned
from symbn.engine.inference import arithmetic_of
from symbn.engine.plan.steps import Scope
from symbn.engine.problem import Problem
from symbn.errors import SymbnError, listing
from symbn.graph.dag import Dag
from symbn.model.changes import intervene
from symbn.model.events import variables_of
from symbn.model.model import Model
from symbn.model.questions import Actions
from symbn.model.spelling import name_text, settings_text
from symbn.questions.decisions import ExpectedUtility, InformationValue, MaximumUtility

DecisionQuestion: TypeAlias = ExpectedUtility | MaximumUtility | InformationValue


class Diagram(Conditioned, frozen=True):
    """A decision network that is ready to solve. Its model has no arcs into decisions; `seen` stands for them."""

    seen: dict[int, Scope]
    """For each open decision, in the order of taking, what becomes known just before it."""


def diagrams_for(problem: Problem, question: DecisionQuestion) -> list[Diagram]:
    """The diagram to solve; for VPI, the one that sees the variables and the one that does not."""
    network = problem.model
    actions = question.actions if isinstance(question, ExpectedUtility) else ()
    _refuse_misuse(network, actions)
    order = network.decision_order
    seen = {decision: network.graph.parents[decision] for decision in order}
    parents = tuple(() if v in seen else them for v, them in enumerate(network.graph.parents))
    cut = intervene(replace(network, graph=Dag(parents)), {d: 0 for d in order if network.sizes[d] == 1})
    model, observed = condition(cut, question.given, actions)
    for variable in variables_of(question.given):
        if causes := _decisions_behind(model, variable, model.decisions):
            raise _influenced_evidence(model, variable, causes)
    if observed:
        refuse_impossible(problem.on(cut), question.given, actions)
    tables = [*filter(None, model.tables), *(utility.table for utility in model.utilities)]
    arithmetic = arithmetic_of(tables, problem.settings.exact)
    schedules = [seen]
    if isinstance(question, InformationValue):
        before = _moment(model, order, question)
        schedules.insert(0, seen | {before: seen[before] + question.variables})
    return [Diagram(model, observed, arithmetic, problem.settings, _first_seen(model, each)) for each in schedules]


def unseen(problem: Problem, question: InformationValue) -> list[int]:
    """The chance variables that are not known when VPI would see them, and could be."""
    diagram, order = diagrams_for(problem, question)[-1], problem.model.decision_order
    model, at = diagram.model, order.index(_moment(diagram.model, order, question))
    known = {v for decision in order[: at + 1] for v in problem.model.graph.parents[decision]}
    known.update(v for v, states in diagram.observed.items() if len(states) == 1)
    later = model.graph.descendants([decision for decision in order[at:] if model.variables[decision].decision])
    return [variable for variable in problem.model.chance if variable not in known and variable not in later]


def _first_seen(model: Model, seen: Mapping[int, Scope]) -> dict[int, Scope]:
    """What each open decision is the first to know. A decision that is fixed passes on what it would have seen."""
    known, waiting, first = set(seen), [], {}
    for decision, variables in seen.items():
        waiting += [variable for variable in dict.fromkeys(variables) if variable not in known]
        known.update(variables)
        if model.variables[decision].decision:
            first[decision], waiting = tuple(waiting), []
    return first


def _refuse_misuse(model: Model, actions: Actions) -> None:
    if not model.utilities:
        raise SymbnError(
            "the network has no utility, so there is no expected utility",
            hint="Add a table such as `utility U | Act, Weather:`, with a row for each combination.",
        )
    for variable, _ in actions:
        if not model.variables[variable].decision:
            raise SymbnError(f"{model.names[variable]} is not a decision", hint="Give evidence after the bar.")


def _decisions_behind(model: Model, variable: int, decisions: Sequence[int]) -> list[int]:
    ancestors = model.graph.ancestors([variable]) if decisions else set()
    return [decision for decision in decisions if decision in ancestors]


def _influenced_evidence(model: Model, variable: int, causes: Sequence[int]) -> SymbnError:
    fixes = settings_text(model, [(decision, 0) for decision in causes])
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
            fix = settings_text(model, [(causes[0], 0)])
            raise SymbnError(
                f"{name} depends on the decision {listing(model.names[d] for d in causes)}, so it cannot be seen "
                f"before {model.names[before]}",
                hint=f"Fix the decision, as in `VPI({name_text(name)} | {fix})`"
                + (f", or see it later, with `before {name_text(model.names[after[0]])}`." if after else "."),
            )
    return before
