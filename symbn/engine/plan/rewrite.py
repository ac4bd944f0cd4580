"""From the selected tables to a pushed-in sum-product, with a record of what was done for the derivation to print."""

from collections.abc import Collection, Mapping, Sequence
from math import prod
from typing import Literal, NamedTuple

from symbn import limits
from symbn.engine.plan.cost import Rates, short_seconds, upper_bound
from symbn.engine.plan.relevance import Drop, Selection, narrow
from symbn.engine.plan.search import Contraction, greedy_plan, junction_tree, network_order, search
from symbn.engine.plan.steps import Plan, Step, push_sums
from symbn.engine.plan.zeros import possible_states
from symbn.model.questions import Heuristic, Order

_VARIABLES_WITH_ONE_ORDER = min(100, limits.WIDTH)
_TABLES_WORTH_PRUNING = 80
_SECONDS_WORTH_PRUNING = 60e-6
_SECONDS_WORTH_ANOTHER_ORDER = 120e-6
_SECONDS_PER_TABLE_WORTH_IMPROVING = 80e-6
_SECONDS_OF_A_READABLE_PLAN = 0.05


class SumProduct(NamedTuple):
    """A selection, and the plan whose inputs are its tables, in order. `ordered_by` says who chose the order."""

    selection: Selection
    plan: Plan
    ordered_by: Heuristic | Literal["user", "search", "enumeration"]


def enumeration(selection: Selection, sizes: Mapping[int, int]) -> SumProduct:
    """The plan of one step: multiply everything, then sum."""
    count = len(selection.scopes)
    scope = tuple([variable for variable in selection.keep if variable in sizes])
    step = Step(count, tuple(range(count)), tuple([v for v in sizes if v not in scope]), scope, prod(sizes.values()))
    return SumProduct(selection, Plan([*selection.scopes, scope], range(count), [step], [count], sizes), "enumeration")


def rewrite(
    selection: Selection,
    rates: Rates | None,
    *,
    order: Order = None,
    readable: bool = False,
    maximised: Collection[int] = (),
    prune: Drop | None = None,
    further: Sequence[float] = (),
) -> SumProduct:
    """Choose an order and push the sums in. Variables in `maximised` go last, by max steps.

    A `readable` plan eliminates one variable a step, as does any plan in the user's order. Otherwise the network's own
    order or the cheapest heuristic goes first, and a plan that is worth it is improved: by removing impossible states,
    then dropping again what `prune` allows (None removes no state), and by a search. Without `rates` there are no
    numbers to save time on. `further` are the lengths of any inputs whose scopes follow those of the tables.
    """
    # Only an order that is shown needs the textbooks' rule for ties, which sorts every name.
    is_shown = readable or order is not None or rates is None
    ties = selection.model.alphabetical if is_shown else range(len(selection.model.variables))
    if isinstance(order, tuple):
        return SumProduct(selection, greedy_plan(_goal(selection, maximised), "min-fill", ties, order), "user")
    if order is not None or rates is None:
        order = order or "min-fill"
        return SumProduct(selection, greedy_plan(_goal(selection, maximised), order, ties), order)
    merge, count = None if readable or maximised else rates.small_product, len(selection.scopes)
    if merge and count <= 8 and count * prod((sizes := selection.sizes).values()) <= merge:
        return enumeration(selection, sizes)
    seconds = None if further or not merge else _seconds_in_network_order(selection, rates)
    is_heavy = count >= _TABLES_WORTH_PRUNING or (seconds or 0) > _SECONDS_WORTH_PRUNING
    if prune and not readable and is_heavy:
        selection, prune = _pruned(selection, prune), None
    sizes, count = selection.sizes, len(selection.scopes)
    if seconds is not None and seconds < _SECONDS_WORTH_ANOTHER_ORDER:
        turns = network_order(selection.model.graph, selection.model.sizes, selection.keep[:1])
        hidden = [variable for variable in turns if variable in sizes and variable not in selection.keep]
        return SumProduct(selection, push_sums(selection.scopes, sizes, hidden, merge=merge), "search")
    goal = Contraction(selection.scopes, sizes, selection.keep, maximised, merge)
    heuristic: Heuristic = "min-fill" if readable else "min-weight"
    plan = greedy_plan(goal, heuristic, ties)
    tables = list(map(selection.model.table, selection.tables))
    # Ruling states out takes the longer, the more of them there are.
    effort = count * (1 + max(goal.sizes.values(), default=0) / 25)
    enough = _SECONDS_OF_A_READABLE_PLAN if readable else effort * _SECONDS_PER_TABLE_WORTH_IMPROVING
    if upper_bound(plan, sum(map(rates.length, tables), sum(further)), rates) < enough:
        return SumProduct(selection, plan, heuristic)
    if prune and (pruned := _pruned(selection, prune)) is not selection:
        selection, goal = pruned, _goal(pruned, maximised, merge)
        plan, tables = greedy_plan(goal, heuristic, ties), list(map(selection.model.table, selection.tables))
    densities = [*map(rates.density, tables), *[1.0] * len(further)]
    best = search(goal, plan, [*map(rates.length, tables), *further], densities, rates)
    return SumProduct(selection, best, heuristic if best is plan else "search")


def _seconds_in_network_order(selection: Selection, rates: Rates) -> float | None:
    """The most that a variable takes on average in the network's own order, if the network is small enough to have one.

    Gates and actions make a new graph for each question, so nothing could be kept.
    """
    model, keep, count = selection.model, selection.keep, len(selection.model.variables)
    if count > _VARIABLES_WITH_ONE_ORDER or model.gates or model.actions:
        return None
    # Further kept variables ride along in every product that follows them.
    cells = junction_tree(model.graph, model.sizes).cells * (model.cells(keep[1:]) if len(keep) > 1 else 1)
    return short_seconds(cells, rates) / count


def _goal(selection: Selection, maximised: Collection[int], merge: int | None = None) -> Contraction:
    return Contraction(selection.scopes, selection.sizes, selection.keep, maximised, merge)


def _pruned(selection: Selection, drop: Drop) -> Selection:
    states = possible_states(selection)
    return selection if states == selection.states else narrow(selection, states, drop)
