"""A plan: a flat list of steps, each "multiply these factors, then Σ or max over these variables"."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import chain
from math import prod
from typing import NamedTuple, TypeAlias

from msgspec import Struct

Scope: TypeAlias = tuple[int, ...]

SMALL_PRODUCT = 600
"""Up to this many multiplications, a step costs less done at once than two factors at a time."""
_MOST_OPERANDS = 8


class Step(Struct, frozen=True, gc=False):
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
    def order(self) -> list[int]:
        return [variable for step in self.steps for variable in step.eliminated]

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
        return self.add(operands, tuple(variables), tuple(scope), cells, maximise)

    def add(self, operands: Sequence[int], eliminated: Scope, scope: Scope, cells: int, maximise: bool = False) -> int:
        """Add a step whose scope and size are known, and give its slot."""
        result = len(self.scopes)
        self.scopes.append(scope)
        self.steps.append(Step(result, tuple(operands), eliminated, scope, cells, maximise))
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
    merge: int | None = None,
) -> Plan:
    """Σ_x f g = f Σ_x g when f does not mention x: eliminate each variable in turn, then multiply what remains.

    With `merge`, a sum is left to the step that uses its result if that step has no other factor, or stays within so
    many multiplications.

    >>> [(step.operands, step.scope) for step in push_sums([(0,), (0, 1), (1, 2)], {0: 2, 1: 2, 2: 2}, [0, 1]).steps]
    [((0, 1), (1,)), ((2, 3), (2,)), ((4,), (2,))]
    """
    order = list(order)
    last = len(order)
    turns = dict.fromkeys(sizes, last)
    turns.update(zip(order, range(last), strict=True))
    # Bucket elimination: a factor waits in the bucket of its first variable to go, so no factor is searched for.
    buckets: list[list[int]] = [[] for _ in range(last + 1)]
    unions: list[set[int]] = [set() for _ in buckets]
    for slot, scope in enumerate(scopes):
        first = last
        for variable in scope:
            if turns[variable] < first:
                first = turns[variable]
        buckets[first].append(slot)
        unions[first].update(scope)
    builder = PlanBuilder(sizes, scopes)
    unwritten: list[list[tuple[list[int], Scope, Collection[int], int, int]]] = [[] for _ in buckets]
    for at, (operands, left) in enumerate(zip(buckets, unions, strict=True)):
        eliminated: Scope = ()
        summed = 1
        if at < last:
            left.remove(variable := order[at])
            eliminated, summed = (variable,), sizes[variable]
        kept, following = 1, last
        for other in left:
            kept *= sizes[other]
            if turns[other] < following:
                following = turns[other]
        unions[following] |= left
        count = len(operands) + len(unwritten[at])
        for theirs, gone, their_left, their_kept, their_summed in unwritten[at]:
            together = count + len(theirs) - 1
            if count == 1 or (together <= _MOST_OPERANDS and together * kept * summed * their_summed <= (merge or 0)):
                operands += theirs
                count, eliminated, summed = together, gone + eliminated, summed * their_summed
            else:
                operands.append(builder.add(theirs, gone, tuple(sorted(their_left)), their_kept * their_summed))
        if merge is not None and at < last:
            unwritten[following].append((operands, eliminated, left, kept, summed))
        else:
            maximise = at < last and order[at] in maximised
            buckets[following].append(builder.add(operands, eliminated, tuple(sorted(left)), kept * summed, maximise))
    return builder.plan([builder.steps[-1].result])


def pairwise(plan: Plan, small: int = SMALL_PRODUCT) -> Plan:
    """The same plan with each large step split into products of two. The slots of the original keep their meaning."""
    builder = None
    for at, step in enumerate(plan.steps):
        count = len(step.operands)
        if count > 2 and (count > _MOST_OPERANDS or count * step.cells > small):
            builder = builder or PlanBuilder.after(plan, plan.steps[:at])
            _split(builder, step, small)
        elif builder:
            builder.steps.append(step)
    return builder.plan(plan.outputs) if builder else plan


def _split(builder: PlanBuilder, step: Step, small: int) -> None:
    """Multiply the smallest factor by those that add least to it, and eliminate each variable as soon as can be.

    Among equals the oldest go first, so a long product is a balanced tree and its big integers grow evenly.
    """
    size, scopes = builder.sizes.__getitem__, builder.scopes
    holders = {variable: sum([variable in scopes[slot] for slot in step.operands]) for variable in step.eliminated}
    heap = [(prod(map(size, scopes[slot])), slot) for slot in step.operands]
    heapify(heap)
    while len(heap) > 2:
        cells, first = heappop(heap)
        group, union = [first], set(scopes[first])
        nearest = [heappop(heap) for _ in range(min(_MOST_OPERANDS - 1, len(heap)))]
        nearest.sort(key=lambda each: prod(map(size, union.union(scopes[each[1]]))))
        for each in nearest:
            larger = prod(map(size, union.union(scopes[each[1]])))
            if len(group) == 1 or ((len(group) + 1) * larger <= small and (heap or each is not nearest[-1])):
                group.append(each[1])
                union.update(scopes[each[1]])
                cells = larger
            else:
                heappush(heap, each)
        done = []
        for variable in union.intersection(holders):
            holders[variable] -= sum([variable in scopes[slot] for slot in group]) - 1
            if holders[variable] == 1:
                done.append(variable)
                del holders[variable]
        scope = tuple(sorted(union.difference(done)))
        heappush(heap, (prod(map(size, scope)), builder.add(group, tuple(done), scope, cells, step.maximise)))
    eliminated = tuple(holders)
    cells = prod(map(size, step.scope + eliminated))
    builder.steps.append(Step(step.result, (heap[0][1], heap[1][1]), eliminated, step.scope, cells, step.maximise))
