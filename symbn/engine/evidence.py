"""Conditions that no answer may be given under: impossible evidence, and undefined rows."""

from bisect import bisect_left
from collections.abc import Collection

import numpy as np

from symbn.engine.inference import Goal, infer
from symbn.engine.numeric.resources import Resources
from symbn.engine.numeric.support import SUPPORT
from symbn.engine.plan.relevance import Drop, Selection, select
from symbn.engine.plan.world import fits_likely_world
from symbn.engine.plan.zeros import has_witness, with_zeros
from symbn.engine.problem import Problem, Settings
from symbn.errors import ImpossibleEvidenceError, SymbnError, listing
from symbn.model.changes import intervene
from symbn.model.events import Event, Is, Revision, all_of, conjuncts, variables_of
from symbn.model.gates import States, observe
from symbn.model.model import Model
from symbn.model.questions import Actions
from symbn.model.spelling import model_row_text, term_text
from symbn.model.table import Array, Table


def condition(model: Model, given: Event, actions: Actions = ()) -> tuple[Model, States]:
    """The lowered model after `do`, with the evidence's gates, and the observations. A given decision is done."""
    if model.reports and unweighed(model, given):
        raise SymbnError("this question cannot take Jeffrey's rule", hint="Give a likelihood, as in X ~ (0.8, 0.2).")
    model = act(model.lowered, given, actions)
    return observe(model, given, model.certain)


def unweighed(model: Model, given: Event) -> dict[int, Revision]:
    """The uses of Jeffrey's rule whose reports do not have their weights yet."""
    reports = {variable: model.reports.get(variable) for variable in variables_of(given)}
    return {report: soft for report, soft in reports.items() if isinstance(soft, Revision) and not soft.before}


def act(model: Model, given: Event, actions: Actions) -> Model:
    if not actions and not model.decisions:
        return model
    done: dict[int, int] = {}
    for variable, state in actions:
        if done.setdefault(variable, state) != state:
            raise SymbnError(f"do sets {model.names[variable]} to two different states", hint="Keep one of them.")
    for part in conjuncts(given):
        if isinstance(part, Is) and len(part.states) == 1 and model.variables[part.variable].decision:
            done.setdefault(part.variable, part.states[0])
    model = intervene(model, done)
    if actions:
        refuse_undefined_rows(model)
    return model


def is_possible(selection: Selection, tables: Collection[int], resources: Resources) -> bool:
    """Whether some world that the selection allows makes all of these tables positive. A missing table allows any."""
    model, states = selection.model, selection.states
    if fits_likely_world(model, tables, states):
        return True
    strict = with_zeros(model, tables, states)
    if not strict or has_witness(model, strict, states):
        return True
    return bool(support(selection._replace(keep=()).only(strict), resources))


def support(selection: Selection, resources: Resources, drop: Drop = "barren") -> Array:
    """Which of the joint states of the kept variables the selected tables allow."""
    return infer(Goal(selection, drop, arithmetic=SUPPORT), Settings(resources=resources)).joint().array


def can_happen(model: Model, event: Event, resources: Resources = Resources()) -> bool:  # noqa: B008
    """Whether an event's probability is above zero: with letters, for some values; with decisions, for some choices."""
    model, observed = observe(model.lowered, event, model.certain)
    selection = select(model, (), observed, "barren")
    return is_possible(selection, selection.tables, resources)


def impossible(model: Model, given: Event, resources: Resources) -> ImpossibleEvidenceError:
    """The error for evidence of probability zero. It names a set of observations from which none can be spared."""
    rest: list[Event] = list(conjuncts(given))
    conflict: list[Event] = []
    while rest and (not conflict or can_happen(model, all_of(conflict), resources)):
        # The shortest impossible run ends in an observation that the conflict needs.
        last = bisect_left(
            range(len(rest) - 1), True, key=lambda n: not can_happen(model, all_of(conflict + rest[: n + 1]), resources)
        )
        conflict.insert(0, rest[last])
        del rest[last:]
    names = listing((term_text(model, part, bracket_or=True) for part in conflict), 40)
    cause = "cannot happen" if len(conflict) == 1 else "cannot happen together"
    behind = model.graph.ancestors(variables_of(all_of(conflict)))
    if done := [term_text(model, Is(v, (state,))) for v, state in model.actions.items() if v in behind]:
        cause += f" after setting {listing(done)}"
    return ImpossibleEvidenceError(
        f"the evidence has probability zero: {names} {cause}",
        hint="Correct the observations, or the zeros in the tables that rule them out.",
    )


def impossible_in(problem: Problem, given: Event, actions: Actions = ()) -> ImpossibleEvidenceError:
    """The same error for a question's evidence, after its actions."""
    return impossible(act(problem.model, given, actions), given, problem.settings.resources)


def refuse_impossible(problem: Problem, given: Event, actions: Actions = ()) -> None:
    if not can_happen(act(problem.model, given, actions), given, problem.settings.resources):
        raise impossible_in(problem, given, actions)


def refuse_undefined_rows(model: Model) -> None:
    """A row of zeros says nothing, which is harmless only while its parents' combination is impossible."""
    for variable, table in enumerate(model.tables):
        if not isinstance(table, Table) or not table.has_zero_row:
            continue
        parents = model.graph.parents[variable]
        reached = select(model.lowered, parents, {}, "barren")
        known = reached.only(v for v in reached.tables if reached.model.tables[v] is not None)
        undefined = support(known, Resources()) & ~table.support.any(axis=-1)
        if undefined.any():
            name = model_row_text(model, variable, np.argwhere(undefined)[0].tolist())
            raise SymbnError(
                f"{name} is all zero, so it sums to 0, but that combination of the parents is possible",
                hint="Give this row its probabilities.",
            )
