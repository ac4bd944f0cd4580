"""From the selected tables to a pushed-in sum-product, with a record of what was done for the derivation to print."""

from collections.abc import Collection, Sequence
from math import prod
from typing import Literal, NamedTuple

from symbn.model.questions import Heuristic, Order
from symbn.plan.cost import Rates, upper_bound
from symbn.plan.orders import heuristic_order, search
from symbn.plan.relevance import Drop, Selection, narrow
from symbn.plan.steps import SMALL_PRODUCT, Plan, PlanBuilder, push_sums
from symbn.plan.zeros import possible_states

_SECONDS_PER_TABLE_WORTH_IMPROVING = 60e-6
_SECONDS_OF_A_READABLE_PLAN = 0.05


class SumProduct(NamedTuple):
    """A selection, and the plan whose inputs are its tables, in order. `ordered_by` says who chose the order."""

    selection: Selection
    plan: Plan
    ordered_by: Heuristic | Literal["user", "search", "enumeration"]


def enumeration(selection: Selection) -> SumProduct:
    """The plan of one step: multiply everything, then sum."""
    builder = PlanBuilder(selection.sizes, selection.scopes)
    return SumProduct(selection, builder.plan([builder.project(builder.inputs, selection.keep)]), "enumeration")


def rewrite(
    selection: Selection,
    rates: Rates | None,
    *,
    order: Order = None,
    readable: bool = False,
    maximised: Collection[int] = (),
    prune: Drop | None = None,
) -> SumProduct:
    """Choose an order and push the sums in. Variables in `maximised` go last, by max steps.

    A `readable` plan eliminates one variable a step, as does any plan in the user's order. Otherwise the cheapest
    heuristic goes first, and a plan that is worth it is improved: by removing impossible states, then dropping
    again what `prune` allows (None removes no state), and by a search. Without `rates` there are no numbers to save
    time on.
    """
    if order is not None or rates is None:
        return _greedy(selection, order or "min-fill", maximised, merge=False)
    count = len(selection.tables)
    if count <= 8 and not (readable or maximised) and count * prod(selection.sizes.values()) <= SMALL_PRODUCT:
        return enumeration(selection)
    best = _greedy(selection, "min-fill" if readable else "min-weight", maximised, merge=not readable)
    enough = _SECONDS_OF_A_READABLE_PLAN if readable else count * _SECONDS_PER_TABLE_WORTH_IMPROVING
    if upper_bound(best.plan, sum(_lengths(selection, rates)), rates) < enough:
        return best
    if prune is not None and (states := possible_states(selection)) != selection.states:
        selection = narrow(selection, states, prune)
        best = _greedy(selection, "min-weight", maximised, merge=not readable)
    lengths = dict(enumerate(_lengths(selection, rates)))
    stages = _stages(selection, best.plan.sizes, maximised)
    plan = search(best.plan, stages, maximised, lengths, rates, merge=not readable)
    return best if plan is best.plan else SumProduct(selection, plan, "search")


def _lengths(selection: Selection, rates: Rates) -> list[float]:
    return list(map(rates.length, map(selection.model.table, selection.tables)))


def _stages(selection: Selection, variables: Collection[int], maximised: Collection[int]) -> Sequence[set[int]]:
    hidden = set(variables).difference(selection.keep)
    return [hidden.difference(maximised), hidden.intersection(maximised)] if maximised else [hidden]


def _greedy(
    selection: Selection, order: tuple[int, ...] | Heuristic, maximised: Collection[int], *, merge: bool
) -> SumProduct:
    sizes, model = selection.sizes, selection.model
    first = order if isinstance(order, tuple) else ()
    heuristic: Heuristic = "min-fill" if isinstance(order, tuple) else order
    stages = _stages(selection, sizes, maximised)
    variables = heuristic_order(selection.scopes, sizes, stages, heuristic, model.alphabetical, first)
    plan = push_sums(selection.scopes, sizes, variables, maximised, merge=merge)
    return SumProduct(selection, plan, "user" if first else heuristic)
