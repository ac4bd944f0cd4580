"""The junction tree, and Shafer-Shenoy propagation in it.

The messages towards the root are a plan, and those that come back are that plan's reverse pass.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from symbn.algebra.scalar import Scalar
from symbn.errors import SymbnError, TooManyTermsError
from symbn.graph.cliques import JunctionTree, Removal, junction_tree, triangulate
from symbn.graph.moral import MoralGraph, moralise
from symbn.model.changes import certainty
from symbn.model.events import Or
from symbn.model.gates import States, observe, own_variables
from symbn.model.model import Model
from symbn.model.questions import Heuristic, Marginals, Order, Probability
from symbn.numeric.arithmetic import Arithmetic, Factor, expand
from symbn.numeric.evaluate import evaluate, load
from symbn.plan.relevance import Selection, select
from symbn.plan.reverse import reverse
from symbn.plan.rewrite import SumProduct
from symbn.plan.search import Goal, greedy_plan
from symbn.plan.steps import Plan, PlanBuilder, Scope
from symbn.tasks.evidence import act, can_happen, condition, impossible, refuse_open_decisions
from symbn.tasks.inference import Inference, arithmetic_for
from symbn.tasks.marginals import AllMarginals, missing_tables
from symbn.tasks.probability import Posterior, axes_of, refuse_too_many_rows, values_of
from symbn.tasks.problem import Problem

_VARIABLES_SHOWN = 40
_CELLS_WORTH_A_SECOND_ORDER = 10_000
_CELLS_SHOWN = 64


class Construction(NamedTuple):
    """A junction tree. For a derivation on a small network, also the moral graph and how it was triangulated."""

    model: Model
    tree: JunctionTree
    heuristic: Heuristic
    moral: MoralGraph | None
    removals: list[Removal]

    @property
    def cells(self) -> int:
        return sum(map(self.model.cells, self.tree.cliques))

    def fields(self) -> dict[str, Any]:
        tree, names = self.tree, self.model.names
        return {
            "cliques": [[names[v] for v in clique] for clique in tree.cliques],
            "separators": [[names[v] for v in separator] for separator in tree.separators],
            "edges": [list(edge) for edge in enumerate(tree.parents)],
            "width": tree.width,
            "order": [names[v] for v in tree.order],
        }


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


class Propagation(NamedTuple):
    answer: Posterior | AllMarginals
    construction: Construction
    selection: Selection
    schedule: Schedule
    wanted: list[Scope]
    working: Mapping[int, list[Scalar]]
    """For a derivation, the entries of the factors that are small enough to show, by slot."""

    @property
    def values(self) -> Any:
        return self.answer.values

    def fields(self) -> dict[str, Any]:
        fields = self.answer.fields()
        return {key: fields[key] for key in ("value", "rows")} | self.construction.fields()


def jointree(problem: Problem) -> Construction:
    if problem.clauses.method == "enumeration":
        raise SymbnError("jointree() computes no probability, so `using` does not apply", hint="Leave the clause out.")
    return _construct(problem, problem.model, range(len(problem.model.names)), [])


def _construct(problem: Problem, model: Model, variables: Sequence[int], together: Sequence[Scope]) -> Construction:
    """The tree for some variables' families, with a clique for each set in `together`."""
    scopes, order = [*(model.families[v] for v in variables), *together], problem.clauses.order
    best = _in_order(model, variables, scopes, order)
    if order is None and best.cells > _CELLS_WORTH_A_SECOND_ORDER:
        best = min(best, _in_order(model, variables, scopes, "min-weight"), key=lambda each: each.cells)
    if not problem.settings.working or len(variables) > _VARIABLES_SHOWN:
        return best
    return best._replace(moral=moralise(model.graph, variables), removals=list(triangulate(scopes, best.tree.order)))


def _in_order(model: Model, variables: Sequence[int], scopes: Sequence[Scope], order: Order) -> Construction:
    first = order if isinstance(order, tuple) else ()
    heuristic = order if isinstance(order, str) else "min-fill"
    sizes = {variable: model.sizes[variable] for variable in variables}
    chosen = greedy_plan(Goal(scopes, sizes), heuristic, model.alphabetical, first).order
    return Construction(model, junction_tree(scopes, chosen), heuristic, None, [])


def propagate(problem: Problem, question: Probability | Marginals) -> Propagation:
    """Enter the evidence, pass a message each way along each edge, and read the answer from a clique."""
    resources = problem.settings.resources
    model, observed = condition(problem.model, question.given, question.actions)
    if not can_happen(acted := act(problem.model, question.given, question.actions), question.given, resources):
        raise impossible(acted, question.given, resources)
    asked: States = {}
    if isinstance(question, Marginals):
        wanted: list[Scope] = [(variable,) for variable in own_variables(model)]
    else:
        refuse_too_many_rows(model, axes_of(question))
        model, asked = _asked(model, question, observed)
        wanted = [tuple(dict.fromkeys([*axes_of(question), *asked]))]
    selection = _select(problem, model, observed, wanted)
    construction = _construct(problem, model, sorted({*selection.tables, *model.actions}), wanted)
    arithmetic = arithmetic_for(map(model.tables.__getitem__, selection.tables), problem.settings.exact)
    schedule = _schedule(construction, selection, wanted, shown=problem.settings.working or arithmetic is None)
    sum_product = SumProduct(selection, schedule.plan, construction.heuristic)
    answer: Posterior | AllMarginals
    working: dict[int, list[Scalar]] = {}
    if isinstance(question, Marginals):
        if arithmetic is None:
            raise missing_tables(model, selection.tables, "P(*)")
        total, beliefs, working = _run(problem, selection, schedule, wanted, arithmetic)
        values = {variable: arithmetic.quotients(belief, total) for variable, belief in enumerate(beliefs)}
        answer = AllMarginals(question, model, sum_product, values)
    else:
        inferences = (Inference(sum_product, arithmetic),)
        answer = Posterior(question, model, asked, "normalised", inferences, None)
        if arithmetic is not None:
            with suppress(TooManyTermsError):
                _, (belief,), working = _run(problem, selection, schedule, wanted, arithmetic)
                inferences = (Inference(sum_product, arithmetic, belief),)
                found = values_of(question, model, asked, "normalised", inferences)
                answer = answer._replace(inferences=inferences, values=found)
    return Propagation(answer, construction, selection, schedule, wanted, working)


def _asked(model: Model, question: Probability, observed: States) -> tuple[Model, States]:
    """The event as states of a few variables. One about many gets a gate, since they would all need one clique."""
    known = {**model.certain, **observed}
    extended, asked = observe(model, question.event, known)
    return (extended, asked) if len(asked) <= 3 else observe(model, Or((question.event,)), known)


def _select(problem: Problem, model: Model, observed: States, wanted: Sequence[Scope]) -> Selection:
    """A small network keeps every table, so that its tree is the one that `jointree()` shows."""
    order = problem.clauses.order
    whole = len(model.names) <= _VARIABLES_SHOWN and None not in model.tables
    pinned = [*(variable for scope in wanted for variable in scope), *(order if isinstance(order, tuple) else ())]
    selection = select(model, (), observed, "nothing" if whole else "barren", pinned or [0])
    refuse_open_decisions(selection)
    return selection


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


def _run(
    problem: Problem, selection: Selection, schedule: Schedule, wanted: Sequence[Scope], arithmetic: Arithmetic
) -> tuple[Factor, list[Factor], dict[int, list[Scalar]]]:
    """P(evidence), the beliefs over all their variables' states, and the entries that a derivation shows."""
    plan, shown = schedule.plan, []
    if problem.settings.working and len(selection.tables) <= _VARIABLES_SHOWN:
        slots = [*schedule.potentials, *schedule.messages.values(), *plan.outputs]
        shown = [slot for slot in slots if plan.cells(slot) <= _CELLS_SHOWN]
    one, scale = arithmetic.convert(certainty(1, 0))
    inputs = load(selection, arithmetic)
    for slot in plan.inputs[len(inputs) :]:
        shape = [plan.sizes[variable] for variable in plan.scopes[slot]]
        inputs[slot] = Factor(plan.scopes[slot], one.repeat(plan.cells(slot)).reshape(shape), scale)
    everything = plan._replace(outputs=[*plan.outputs, *shown])
    total, *rest = evaluate(everything, inputs, arithmetic, problem.settings.resources, additive=not shown)
    beliefs = [
        expand(f, scope, selection.model.sizes, selection.states) for f, scope in zip(rest, wanted, strict=False)
    ]
    return total, beliefs, dict(zip(shown, map(arithmetic.quotients, rest[len(wanted) :]), strict=True))
