"""Shafer-Shenoy propagation in a junction tree.

The messages towards the root are a plan, and those that come back are that plan's reverse pass.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from symbn.algebra.scalar import Scalar
from symbn.engine.evidence import condition, refuse_impossible
from symbn.engine.inference import CELLS_SHOWN, Extension, Goal, arithmetic_for, infer
from symbn.engine.numeric.arithmetic import Arithmetic, Factor, shares
from symbn.engine.plan.relevance import Selection
from symbn.engine.plan.reverse import reverse
from symbn.engine.plan.rewrite import SumProduct
from symbn.engine.plan.steps import Plan, PlanBuilder, Scope
from symbn.engine.problem import Problem
from symbn.errors import TooManyTermsError
from symbn.model.changes import certainty
from symbn.model.events import Or
from symbn.model.gates import States, observe, own_variables
from symbn.model.model import Model
from symbn.model.questions import Marginals, Probability
from symbn.questions.fields import Fields, Retold
from symbn.questions.jointree.construction import Construction, tree_for
from symbn.questions.probability.marginals import AllMarginals
from symbn.questions.probability.posterior import Posterior, Summation, axes_of, refuse_too_many_rows, values_of

_TABLES_TABULATED = 40


class Schedule(NamedTuple):
    """A plan, and the slots of its factors. Its inputs are the selected tables, then factors that are all ones."""

    plan: Plan
    assigned: list[list[int]]
    """The inputs that each clique multiplies into its potential."""
    potentials: list[int]
    """Empty unless they are to be shown, since a message costs less when its tables are multiplied in as needed."""
    messages: dict[tuple[int, int], int]
    """By sender and receiver, in the order in which they are sent."""
    beliefs: list[tuple[int, int]]
    """For each wanted set of variables, the clique that it is read from and its slot."""


class Propagation(Retold[Posterior | AllMarginals], frozen=True):
    construction: Construction
    selection: Selection
    schedule: Schedule
    wanted: list[Scope]
    working: Mapping[int, list[Scalar]]
    """For a derivation, the entries of the factors that are small enough to show, by slot."""

    def fields(self) -> Fields:
        fields = self.answer.fields()
        return {key: fields[key] for key in ("value", "rows")} | self.construction.fields()


def propagate(problem: Problem, question: Probability | Marginals) -> Propagation:
    """Enter the evidence, pass a message each way along each edge, and read the answer from a clique."""
    model, observed = condition(problem.model, question.given, question.actions)
    refuse_impossible(problem, question.given, question.actions)
    asked: States = {}
    if isinstance(question, Marginals):
        wanted: list[Scope] = [(variable,) for variable in own_variables(model)]
    else:
        refuse_too_many_rows(model, axes_of(question))
        model, asked = _asked(model, question, observed)
        wanted = [tuple(dict.fromkeys([*axes_of(question), *asked]))]
    selection, construction = tree_for(problem, model, observed, wanted)
    has_tables = arithmetic_for(selection, problem.settings.exact) is not None
    schedule = _schedule(construction, selection, wanted, shown=problem.settings.working or not has_tables)
    planned = SumProduct(selection, schedule.plan, construction.heuristic)
    goal = Goal(selection, planned=planned, extend=partial(_with_beliefs, schedule), purpose="P(*)")
    answer: Posterior | AllMarginals
    inference = None
    if isinstance(question, Marginals):
        inference = infer(goal, problem.settings)
        beliefs = (inference.expanded(belief, (variable,)) for variable, belief in inference.parts.items())
        values = [shares(belief, inference.total, inference.arithmetic) for belief in beliefs]
        answer = AllMarginals(question, model, inference, dict(enumerate(values)))
    else:
        summation = Summation(planned._replace(selection=selection._replace(keep=wanted[0])), None)
        if has_tables:
            with suppress(TooManyTermsError):
                inference = infer(goal, problem.settings)
                read = inference._replace(sum_product=summation.sum_product, total=inference.parts[0])
                summation = summation._replace(inference=read)
        found = values_of(question, model, asked, "normalised", [summation])
        answer = Posterior(question, model, asked, "normalised", (summation,), found)
    return Propagation(answer, construction, selection, schedule, wanted, inference.working if inference else {})


def _asked(model: Model, question: Probability, observed: States) -> tuple[Model, States]:
    """The event as states of a few variables. One about many gets a gate, since they would all need one clique."""
    known = {**model.certain, **observed}
    extended, asked = observe(model, question.event, known)
    return (extended, asked) if len(asked) <= 3 else observe(model, Or((question.event,)), known)


def _schedule(construction: Construction, selection: Selection, wanted: Sequence[Scope], *, shown: bool) -> Schedule:
    model, tree = construction.model, construction.tree
    home = dict(zip(sorted(tree.order), tree.homes, strict=False))
    tables: list[list[int]] = [[] for _ in tree.cliques]
    for slot, variable in enumerate(selection.tables):
        tables[home[variable]].append(slot)

    builder = PlanBuilder(selection.sizes, selection.scopes)
    for scope, clique in zip(wanted, tree.homes[len(home) :], strict=True):
        if len(scope) > 1:
            # Without a factor over these variables together, the messages would sum some out on the way here.
            tables[clique].append(builder.input(tuple(variable for variable in scope if variable in builder.sizes)))
    potentials = [builder.eliminate(slots, ()) for slots in tables] if shown else []
    own = [[slot] for slot in potentials] or tables
    inward: list[int] = []
    for clique, separator in enumerate([*tree.separators, ()]):
        inward.append(builder.project([*own[clique], *(inward[child] for child in tree.children[clique])], separator))
    plan, _, outward = reverse(builder.plan(inward[-1:]), inward[:-1])
    messages = {edge: inward[edge[0]] for edge in enumerate(tree.parents)}
    messages |= {(parent, child): outward[inward[child]] for child, parent in reversed(list(messages))}

    holders: dict[int, list[int]] = {}
    for clique in sorted(range(len(tree.cliques)), key=lambda at: (model.cells(tree.cliques[at]), -at)):
        for variable in tree.cliques[clique]:
            holders.setdefault(variable, []).append(clique)
    builder, beliefs = PlanBuilder.after(plan, plan.steps), []
    for scope in wanted:
        candidates = holders[scope[0]] if scope else [len(tree.parents)]
        clique = next(clique for clique in candidates if set(scope).issubset(tree.cliques[clique]))
        received = [messages[other, clique] for other in tree.neighbours(clique)]
        beliefs.append((clique, builder.project([*own[clique], *received], scope)))
    return Schedule(builder.plan([inward[-1], *(slot for _, slot in beliefs)]), tables, potentials, messages, beliefs)


def _with_beliefs(schedule: Schedule, planned: SumProduct, arithmetic: Arithmetic) -> Extension:
    """The beliefs by their places in the schedule, which also needs its factors of ones."""
    plan, tables, ones = schedule.plan, len(planned.selection.tables), {}
    one, scale = arithmetic.convert(certainty(1, 0))
    for slot in plan.inputs[tables:]:
        shape = [plan.sizes[variable] for variable in plan.scopes[slot]]
        ones[slot] = Factor(plan.scopes[slot], one.repeat(plan.cells(slot)).reshape(shape), scale)
    slots = [*schedule.potentials, *schedule.messages.values(), *plan.outputs] if tables <= _TABLES_TABULATED else []
    return Extension(plan, range(len(schedule.beliefs)), ones, [s for s in slots if plan.cells(s) <= CELLS_SHOWN])
