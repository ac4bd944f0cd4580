"""Local search on a plan's tree of products: where (A·B)·C costs more than (A·C)·B, regroup it.

An elimination order counts only cells. This also weighs how long the entries are and how many are zero, and it spends
its effort on the few steps where the time goes.
"""

from collections.abc import Mapping
from math import prod
from random import Random

from msgspec import Struct

from symbn.engine.plan.cost import Rates, product_seconds
from symbn.engine.plan.steps import Plan, Step

_MOVE_SECONDS = 6e-6
_MOVES_A_ROUND = 300
_WARMTH = 0.3
_ROUNDS_OF_PATIENCE = 6


class _Subtree(Struct, frozen=True, gc=False):
    variables: frozenset[int]
    cells: int
    length: float
    density: float
    seconds: float


def regroup(
    plan: Plan, lengths: Mapping[int, float], densities: Mapping[int, float], rates: Rates, share: float, most: float
) -> Plan:
    """Improve a `pairwise` plan of sums, for a share of its predicted time but at most so many seconds.

    This is simulated annealing, seeded. Steps of more than two factors are small, and are left as they are.
    """
    size = plan.sizes.__getitem__

    def product(left: _Subtree, right: _Subtree, wanted: frozenset[int]) -> _Subtree:
        union = left.variables | right.variables
        variables = union & wanted
        cells, written = prod(map(size, union)), prod(map(size, variables))
        density = 1 - (1 - left.density * right.density) ** min(cells // written, 1000)
        seconds = product_seconds(cells * min(left.density, right.density), written, left.length, right.length, rates)
        return _Subtree(variables, written, left.length + right.length, density, seconds)

    nodes = {s: _Subtree(frozenset(plan.scopes[s]), plan.cells(s), lengths[s], densities[s], 0) for s in plan.inputs}
    children: dict[int, tuple[int, ...]] = {}
    for step in plan.steps:
        children[step.result], scope = step.operands, frozenset(step.scope)
        if len(step.operands) == 2:
            nodes[step.result] = product(nodes[step.operands[0]], nodes[step.operands[1]], scope)
        else:
            length = sum([nodes[operand].length for operand in step.operands])
            nodes[step.result] = _Subtree(scope, plan.cells(step.result), length, 1, 0)
    pairs = {slot for slot, operands in children.items() if len(operands) == 2}
    parent = {operand: slot for slot, operands in children.items() for operand in operands}
    movable = sorted(pairs)
    random, spent = Random(0), 0.0
    lowest, best = sum([nodes[slot].seconds for slot in movable]), (dict(nodes), dict(children))
    idle = 0
    while movable and idle < _ROUNDS_OF_PATIENCE and spent < (budget := min(lowest * share, most)):
        moves = min(max(_MOVES_A_ROUND, len(movable)), int(budget / 8 / _MOVE_SECONDS) + 5)
        warmth = _WARMTH * (1 - max(spent / budget, (idle + 1) / _ROUNDS_OF_PATIENCE))
        for slot in random.choices(movable, [nodes[slot].seconds ** 0.25 for slot in movable], k=moves):
            # The move is on the edge above the costly step, or on one below it.
            choice = random.getrandbits(3)
            lower = slot if choice & 4 else children[slot][choice >> 1 & 1]
            upper = parent.get(lower)
            if lower not in pairs or upper not in pairs:
                continue
            stays, leaves = children[lower] if choice & 1 else children[lower][::-1]
            joins = sum(children[upper]) - lower
            below = product(nodes[stays], nodes[joins], nodes[leaves].variables | nodes[upper].variables)
            spare = (nodes[lower].seconds + nodes[upper].seconds) * (1 + warmth * random.expovariate(1)) - below.seconds
            if spare > 0 and (above := product(below, nodes[leaves], nodes[upper].variables)).seconds <= spare:
                nodes[lower], nodes[upper] = below, above
                children[lower], children[upper] = (stays, joins), (lower, leaves)
                parent[joins], parent[leaves] = lower, upper
        spent += (moves + len(movable) / 20) * _MOVE_SECONDS
        total = sum([nodes[slot].seconds for slot in movable])
        idle = 0 if total < lowest * 0.99 else idle + 1
        if total < lowest:
            lowest, best = total, (dict(nodes), dict(children))
    return _written(plan, *best)


def _written(plan: Plan, nodes: Mapping[int, _Subtree], children: Mapping[int, tuple[int, ...]]) -> Plan:
    """The tree as steps, each after its operands."""
    scopes, steps = list(plan.scopes), []
    pending = list(plan.outputs)
    while pending:
        if (slot := pending.pop()) in children:
            union = frozenset().union(*[nodes[operand].variables for operand in children[slot]])
            scopes[slot], eliminated = tuple(sorted(nodes[slot].variables)), tuple(union - nodes[slot].variables)
            steps.append(Step(slot, children[slot], eliminated, scopes[slot], prod(map(plan.sizes.__getitem__, union))))
            pending += children[slot]
    return plan._replace(scopes=scopes, steps=steps[::-1])
