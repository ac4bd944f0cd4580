"""Choosing the order of elimination: the user's, a textbook heuristic, or a search that spends what it can save."""

from collections.abc import Collection, Mapping, Sequence
from random import Random

from symbn.graph.elimination import Graph, PerNode, eliminate, interaction_graph, min_fill, min_weight
from symbn.model.questions import Heuristic
from symbn.plan.cost import Rates, predict
from symbn.plan.steps import Plan, Scope, pairwise, push_sums

_TRIAL_SECONDS_PER_FACTOR = 30e-6
_SHARE_SPENT_SEARCHING = 0.2
_LONGEST_SEARCH = 4.0


def heuristic_order(
    scopes: Sequence[Scope],
    sizes: Mapping[int, int],
    stages: Sequence[Collection[int]],
    heuristic: Heuristic,
    ties: PerNode,
    first: Sequence[int] = (),
) -> list[int]:
    """Eliminate the stages one after another: in each, the variables named in `first`, then the rest greedily."""
    graph = interaction_graph(scopes)
    order = []
    for stage in stages:
        for variable in first:
            if variable in stage:
                eliminate(graph, variable)
                order.append(variable)
        rest = [variable for variable in stage if variable in graph] if first else stage
        if heuristic == "min-fill":
            order += min_fill(graph, rest, dict.fromkeys(sizes, 1), ties)
        else:
            order += min_weight(graph, rest, sizes if heuristic == "min-weight" else dict.fromkeys(sizes, 2), ties)
    return order


def search(
    best: Plan,
    stages: Sequence[Collection[int]],
    maximised: Collection[int],
    lengths: Mapping[int, float],
    rates: Rates,
    *,
    merge: bool,
) -> Plan:
    """Try other orders until a fixed share of the best plan's predicted time is spent, and give the best plan.

    The budget is in predicted seconds and the noise is seeded, so the same question always gets the same plan.
    """
    scopes, sizes = best.scopes[: len(best.inputs)], best.sizes
    lowest = predict(pairwise(best), lengths, rates).seconds
    trial_seconds = _TRIAL_SECONDS_PER_FACTOR * (len(scopes) + 1) * (1 + best.width / 10)
    graph, random, trials = interaction_graph(scopes), Random(0), 0
    while (trials + 1) * trial_seconds < min(lowest * _SHARE_SPENT_SEARCHING, _LONGEST_SEARCH):
        order = _trial_order({node: set(near) for node, near in graph.items()}, sizes, stages, trials, random)
        plan = push_sums(scopes, sizes, order, maximised, merge=merge)
        if (seconds := predict(pairwise(plan), lengths, rates).seconds) < lowest:
            best, lowest = plan, seconds
        trials += 1
    return best


def _trial_order(
    graph: Graph, sizes: Mapping[int, int], stages: Sequence[Collection[int]], trial: int, random: Random
) -> list[int]:
    """Min-fill, weighted by the sizes or not in turn, and after the first two trials with noise."""
    ties = {node: random.getrandbits(30) if trial > 1 else node for node in graph}
    bias = {node: 1 + random.random() for node in graph} if trial > 1 else None
    weights = dict.fromkeys(sizes, 1) if trial % 2 else sizes
    return [node for stage in stages for node in min_fill(graph, stage, weights, ties, bias)]
