"""The junction tree of a network."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from symbn.engine.plan.relevance import Selection, select
from symbn.engine.plan.search import Contraction, greedy_plan
from symbn.engine.plan.steps import Scope
from symbn.engine.problem import Problem
from symbn.engine.requirements import refuse_open_decisions
from symbn.graph.cliques import JunctionTree, junction_tree
from symbn.model.gates import States
from symbn.model.model import Model
from symbn.model.questions import Heuristic, Order
from symbn.questions.fields import Fields
from symbn.questions.jointree import Jointree

_SMALL_NETWORK = 40
"""Up to so many variables, a question gets the tree of the whole network."""
_CELLS_WORTH_A_SECOND_ORDER = 10_000


class Construction(NamedTuple):
    """A junction tree, with a clique around each of the `scopes`."""

    model: Model
    tree: JunctionTree
    heuristic: Heuristic
    scopes: Sequence[Scope]

    @property
    def cells(self) -> int:
        return sum(map(self.model.cells, self.tree.cliques))

    def fields(self) -> Fields:
        tree, names = self.tree, self.model.names
        return {
            "cliques": [[names[v] for v in clique] for clique in tree.cliques],
            "separators": [[names[v] for v in separator] for separator in tree.separators],
            "edges": [list(edge) for edge in enumerate(tree.parents)],
            "width": tree.width,
            "order": [names[v] for v in tree.order],
        }


def jointree(problem: Problem, question: Jointree) -> Construction:
    return _construct(problem, problem.model, range(len(problem.model.names)), [])


def tree_for(
    problem: Problem, model: Model, observed: States, wanted: Sequence[Scope]
) -> tuple[Selection, Construction]:
    """The tables that some beliefs need, and their tree. A small network keeps them all, as `jointree()` does."""
    whole = len(model.names) <= _SMALL_NETWORK and None not in model.tables
    pinned = [*chain.from_iterable(wanted), *problem.clauses.named_order]
    selection = select(model, (), observed, "nothing" if whole else "barren", pinned or [0])
    refuse_open_decisions(model, selection.tables)
    return selection, _construct(problem, model, sorted({*selection.tables, *model.actions}), wanted)


def _construct(problem: Problem, model: Model, variables: Sequence[int], together: Sequence[Scope]) -> Construction:
    """The tree for some variables' families, with a clique for each set in `together`."""
    scopes, order = [*(model.families[v] for v in variables), *together], problem.clauses.order
    best = _in_order(model, variables, scopes, order)
    if order is None and best.cells > _CELLS_WORTH_A_SECOND_ORDER:
        best = min(best, _in_order(model, variables, scopes, "min-weight"), key=lambda each: each.cells)
    return best


def _in_order(model: Model, variables: Sequence[int], scopes: Sequence[Scope], order: Order) -> Construction:
    first = order if isinstance(order, tuple) else ()
    heuristic = order if isinstance(order, str) else "min-fill"
    sizes = {variable: model.sizes[variable] for variable in variables}
    chosen = greedy_plan(Contraction(scopes, sizes), heuristic, model.alphabetical, first).order
    return Construction(model, junction_tree(scopes, chosen), heuristic, scopes)
