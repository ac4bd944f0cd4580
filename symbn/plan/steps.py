"""A plan: a flat list of steps, each "multiply these factors, then Σ or max over these variables"."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import chain
from math import prod
from typing import NamedTuple, TypeAlias

Scope: TypeAlias = tuple[int, ...]

SMALL_PRODUCT = 600
"""Up to this many multiplications, a step costs less done at once than two factors at a time."""


class Step(NamedTuple):
    """Factors are known by their slot. `cells` counts the joint states of the operands' variables."""

    result: int
    operands: tuple[int, ...]
    eliminated: Scope
    scope: Scope
    cells: int
    maximise: bool = False

    @property
    def multiplications(self) -> int:
        """A product of k factors over c cells takes (k − 1)·c."""
        return max(0, len(self.operands) - 1) * self.cells


class Plan(NamedTuple):
    """`scopes` gives each slot's variables, and `sizes` each variable's number of states. A plan holds no entries."""

    scopes: Sequence[Scope]
    inputs: Sequence[int]
    steps: Sequence[Step]
    outputs: Sequence[int]
    sizes: Mapping[int, int]

    def cells(self, slot: int) -> int:
        return prod(map(self.sizes.__getitem__, self.scopes[slot]))

    @property
    def multiplications(self) -> int:
        return sum(step.multiplications for step in self.steps)

    @property
    def width(self) -> int:
        """One less than the number of variables in the largest product."""
        return max((len(step.scope) + len(step.eliminated) for step in self.steps), default=1) - 1


class PlanBuilder:
    """Writes a plan step by step."""

    def __init__(self, sizes: Mapping[int, int], inputs: Iterable[Scope] = ()) -> None:
        self.sizes = sizes
        self.scopes = list(inputs)
        self.inputs = list(range(len(self.scopes)))
        self.steps: list[Step] = []

    @staticmethod
    def after(plan: Plan, steps: Iterable[Step]) -> "PlanBuilder":
        """A builder in which the slots of a plan keep their meaning, and which starts with these of its steps."""
        builder = PlanBuilder(plan.sizes, plan.scopes)
        builder.inputs, builder.steps = list(plan.inputs), list(steps)
        return builder

    def input(self, scope: Scope) -> int:
        self.inputs.append(len(self.scopes))
        self.scopes.append(scope)
        return self.inputs[-1]

    def variables(self, slots: Iterable[int]) -> dict[int, None]:
        """The slots' variables, in order of first appearance."""
        return dict.fromkeys(chain.from_iterable(map(self.scopes.__getitem__, slots)))

    def eliminate(self, operands: Sequence[int], variables: Collection[int], maximise: bool = False) -> int:
        """Add the step that multiplies the operands and eliminates these variables, and give its slot."""
        scope = self.variables(operands)
        cells = prod(map(self.sizes.__getitem__, scope))
        for variable in variables:
            del scope[variable]
        result = len(self.scopes)
        self.scopes.append(tuple(scope))
        self.steps.append(Step(result, tuple(operands), tuple(variables), self.scopes[-1], cells, maximise))
        return result

    def project(self, operands: Sequence[int], kept: Collection[int], maximise: bool = False) -> int:
        """Add the step that multiplies the operands and eliminates every variable but these."""
        return self.eliminate(operands, [v for v in self.variables(operands) if v not in kept], maximise)

    def plan(self, outputs: Sequence[int]) -> Plan:
        return Plan(self.scopes, self.inputs, self.steps, outputs, self.sizes)


def push_sums(
    scopes: Sequence[Scope],
    sizes: Mapping[int, int],
    order: Iterable[int],
    maximised: Collection[int] = (),
    *,
    merge: bool = False,
) -> Plan:
    """Σ_x f g = f Σ_x g when f does not mention x: eliminate each variable in turn, then multiply what remains.

    With `merge`, a step also eliminates the later variables that appear in no other factor, and steps of a few cells
    are left to the step that uses them. The result is the same, in fewer and larger steps.

    >>> [(step.operands, step.scope) for step in push_sums([(0,), (0, 1), (1, 2)], {0: 2, 1: 2, 2: 2}, [0, 1]).steps]
    [((0, 1), (1,)), ((2, 3), (2,)), ((4,), (2,))]
    """
    turn = {variable: at for at, variable in enumerate(order)}
    last = len(turn)
    # Bucket elimination: a factor waits in the bucket of its first variable to go, so no factor is searched for.
    buckets: list[list[int]] = [[] for _ in range(last + 1)]
    deferred: list[list[int]] = [[] for _ in range(last + 1)]
    builder = PlanBuilder(sizes, scopes)
    for slot, scope in enumerate(scopes):
        buckets[min([turn.get(variable, last) for variable in scope], default=last)].append(slot)
    size = sizes.__getitem__
    for variable, at in turn.items():
        operands, eliminated = buckets[at], [*deferred[at], variable]
        product = builder.variables(operands)
        following = min([turn[v] for v in product if turn.get(v, -1) > at], default=last)
        if merge and not maximised:
            together = buckets[following] + operands
            if not buckets[following] or (
                len(together) <= 8 and len(together) * prod(map(size, builder.variables(together))) <= SMALL_PRODUCT
            ):
                buckets[following] = together
                deferred[following] += eliminated
                continue
        buckets[following].append(builder.eliminate(operands, eliminated, variable in maximised))
    return builder.plan([builder.eliminate(buckets[last], deferred[last])])


def pairwise(plan: Plan) -> Plan:
    """The same plan with each large step split into products of two. The slots of the original keep their meaning."""
    if not any(map(_is_large, plan.steps)):
        return plan
    builder = PlanBuilder.after(plan, ())
    for step in plan.steps:
        if _is_large(step):
            _split(builder, step)
        else:
            builder.steps.append(step)
    return builder.plan(plan.outputs)


def _is_large(step: Step) -> bool:
    count = len(step.operands)
    return count > 8 or (count > 2 and count * step.cells > SMALL_PRODUCT)


def _split(builder: PlanBuilder, step: Step) -> None:
    """Multiply the smallest factor by the one that adds least to it, and eliminate each variable as soon as can be.

    Among equals the oldest go first, so a long product is a balanced tree and its big integers grow evenly.
    """
    size, scopes = builder.sizes.__getitem__, builder.scopes
    holders = dict.fromkeys(step.eliminated, 0)
    for variable in chain.from_iterable(scopes[slot] for slot in step.operands):
        if variable in holders:
            holders[variable] += 1
    heap = [(prod(map(size, scopes[slot])), slot) for slot in step.operands]
    heapify(heap)
    while len(heap) > 2:
        _, first = heappop(heap)
        nearest = [heappop(heap) for _ in range(min(6, len(heap)))]
        partner = min(nearest, key=lambda each: prod(map(size, {*scopes[first], *scopes[each[1]]})))
        for other in nearest:
            if other is not partner:
                heappush(heap, other)
        for variable in set(scopes[first]).intersection(scopes[partner[1]], holders):
            holders[variable] -= 1
        done = [variable for variable in builder.variables((first, partner[1])) if holders.get(variable) == 1]
        result = builder.eliminate((first, partner[1]), done, step.maximise)
        heappush(heap, (prod(map(size, scopes[result])), result))
    operands = tuple(slot for _, slot in heap)
    product = builder.variables(operands)
    eliminated = tuple(variable for variable in step.eliminated if variable in product)
    builder.steps.append(step._replace(operands=operands, eliminated=eliminated, cells=prod(map(size, product))))
