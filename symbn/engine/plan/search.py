"""Choosing the order of elimination: the user's, a textbook heuristic, or a search that spends what it can save."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, cycle, filterfalse
from math import prod
from random import Random
from typing import NamedTuple

from symbn.engine.caching import per_graph
from symbn.engine.plan.cost import Rates, step_seconds, upper_bound
from symbn.engine.plan.regroup import regroup
from symbn.engine.plan.steps import Plan, Scope, pairwise, push_sums
from symbn.graph.dag import Dag
from symbn.graph.elimination import Graph, PerNode, TooWideError, eliminate, interaction_graph, min_fill, min_weight
from symbn.model.questions import Heuristic

_TRIAL_SECONDS_PER_FACTOR = 20e-6
_SHARE_FOR_ORDERS = 0.02
_SHARE_FOR_REGROUPING = 0.1
_LONGEST_SEARCH = 3.0
_CELLS_WORTH_MIN_FILL = 400
_HOPELESS_SECONDS = 1e7


class Contraction(NamedTuple):
    """A product to take down to `keep`: by sums, then by max over `maximised`. For `merge`, see `push_sums`."""

    scopes: Sequence[Scope]
    sizes: Mapping[int, int]
    keep: Collection[int] = ()
    maximised: Collection[int] = ()
    merge: int | None = None


def greedy_plan(goal: Contraction, heuristic: Heuristic, ties: PerNode, first: Sequence[int] = ()) -> Plan:
    """Eliminate the variables named in `first`, then the rest by a heuristic."""

    def order(graph: Graph, stage: Collection[int]) -> Iterable[int]:
        named = [variable for variable in first if variable in stage]
        for variable in named:
            eliminate(graph, variable)
        rest = set(stage).difference(named) if named else stage
        match heuristic:
            case "min-fill":
                return [*named, *min_fill(graph, rest, dict.fromkeys(goal.sizes, 1), ties)]
            case "min-degree":
                return [*named, *min_weight(graph, rest, dict.fromkeys(goal.sizes, 2), ties)]
            case "min-weight":
                return [*named, *min_weight(graph, rest, goal.sizes, ties)]

    return _plan(goal, order)


class _JunctionTree(NamedTuple):
    """A network's variables in order of elimination, each with its neighbours then, and the cells of those cliques."""

    cells: int
    cliques: dict[int, set[int]]


@per_graph
def junction_tree(network: Dag, sizes: tuple[int, ...]) -> _JunctionTree:
    """By min-weight or, if that leaves much to gain, by min-fill. No part of the network has more cells in it."""
    nodes, trees = range(len(sizes)), []
    for heuristic, weights in (min_weight, sizes), (min_fill, [1] * len(sizes)):
        graph = interaction_graph(map(network.family, nodes))
        # A node's set is not touched once the node is eliminated.
        neighbours = dict(graph)
        cliques = {variable: neighbours[variable] for variable in heuristic(graph, nodes, weights, nodes)}
        cells = sum([prod(map(sizes.__getitem__, others), start=sizes[v]) for v, others in cliques.items()])
        trees.append(_JunctionTree(cells, cliques))
        if not _CELLS_WORTH_MIN_FILL < cells / len(sizes) < 100 * _CELLS_WORTH_MIN_FILL:
            break
    return min(trees, key=lambda tree: tree.cells)


@per_graph
def network_order(network: Dag, sizes: tuple[int, ...], last: Scope) -> list[int]:
    """The order that sends the messages of the network's junction tree towards a variable, if `last` names one.

    The cliques between it and the root are met in reverse, so it need not ride along in their products.
    """
    cliques, path = junction_tree(network, sizes).cliques, dict.fromkeys(last)
    for variable, others in cliques.items():
        if variable in path:
            path.update(dict.fromkeys(others))
    return [*filterfalse(path.__contains__, cliques), *reversed(path)]


def search(goal: Contraction, best: Plan, lengths: Sequence[float], densities: Iterable[float], rates: Rates) -> Plan:
    """Try other orders, then regroup the best plan's products if steps may be merged, each for a share of its time.

    Budgets are in predicted seconds and the noise is seeded, so the same question always gets the same plan.
    """
    trial_seconds = _TRIAL_SECONDS_PER_FACTOR * (len(lengths) + 1) * (1 + best.width / 10)
    if upper_bound(best, sum(lengths), rates) < 3 * trial_seconds:
        return best
    by_slot = dict(enumerate(lengths))
    split = pairwise(best, rates.small_product)
    lowest, trials = sum(step_seconds(split, dict(by_slot), rates)), _trials(goal, best.width)
    for tried in count(1):
        # Min-fill is so often far better than the first plan that its first trial gets a larger share.
        if tried * trial_seconds > min(lowest * _SHARE_FOR_ORDERS * (15 if tried == 1 else 1), _LONGEST_SEARCH):
            break
        if tried > 3 and lowest > _HOPELESS_SECONDS:
            break
        try:
            its_split = pairwise(plan := next(trials), rates.small_product)
        except TooWideError:
            break
        if (seconds := sum(step_seconds(its_split, dict(by_slot), rates))) < lowest:
            best, split, lowest = plan, its_split, seconds
    if goal.merge is None or lowest > _HOPELESS_SECONDS:
        return best
    if lowest < 2 * trial_seconds:
        return split
    return regroup(split, by_slot, dict(enumerate(densities)), rates, _SHARE_FOR_REGROUPING, _LONGEST_SEARCH)


def _trials(goal: Contraction, width: int) -> Iterator[Plan]:
    """Plans without end: min-fill, weighted by the sizes and not; a sweep; then min-fill with noise."""

    def sweep(graph: Graph, stage: Collection[int]) -> Iterator[int]:
        """File order, which suits grids and time slices, for as long as it is narrower than the first plan."""
        for variable in sorted(stage):
            if len(graph[variable]) >= width:
                break
            eliminate(graph, variable)
            yield variable
        yield from min_weight(graph, graph.keys() & stage, goal.sizes, goal.sizes)

    weightings = goal.sizes, dict.fromkeys(goal.sizes, 1)
    for sizes in weightings:
        yield _plan(goal, partial(min_fill, sizes=sizes, ties=goal.sizes))
    yield _plan(goal, sweep)
    random = Random(0)
    for sizes in cycle(weightings):
        ties = {variable: random.getrandbits(30) for variable in sizes}
        bias = {variable: 1 + random.random() for variable in sizes}
        yield _plan(goal, partial(min_fill, sizes=sizes, ties=ties, bias=bias))


def _plan(goal: Contraction, order: Callable[[Graph, Collection[int]], Iterable[int]]) -> Plan:
    """`order` eliminates some variables from a graph. The sums go first, then the maxima."""
    scopes, sizes, keep, maximised, merge = goal
    graph = interaction_graph(scopes)
    hidden = graph.keys() - keep
    stages = [hidden.difference(maximised), hidden.intersection(maximised)] if maximised else [hidden]
    variables = [variable for stage in stages for variable in order(graph, stage)]
    return push_sums(scopes, sizes, variables, maximised, merge=merge)
