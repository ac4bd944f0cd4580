"""Slicing: condition on a few variables, so that a plan runs as several smaller ones whose results add up."""

from collections import Counter
from collections.abc import Mapping
from math import prod
from typing import NamedTuple

from msgspec.structs import replace

from symbn.engine.plan.cost import Cost, Rates, predict
from symbn.engine.plan.steps import Plan, Scope

_MOST_PARTS = 1_000_000
_CANDIDATES = 8


class Slicing(NamedTuple):
    """The plan for one part, in which the sliced variables have one state each, and the cost of one part."""

    plan: Plan
    variables: Scope
    parts: int
    cost: Cost

    @property
    def seconds(self) -> float:
        return self.parts * self.cost.seconds


def slice_to_fit(slicing: Slicing, lengths: Mapping[int, float], rates: Rates, memory: float, parts: int) -> Slicing:
    """Slice one variable after another until a part fits the memory and there are enough parts, or nothing helps.

    Each time, of the variables that weigh most in the large factors, the one that repeats the least work is taken.
    """
    # A variable of a single input is missing from that input's adjoint, which every part would then add again.
    holders = Counter(variable for slot in slicing.plan.inputs for variable in slicing.plan.scopes[slot])
    while (slicing.cost.memory > memory or slicing.parts < parts) and slicing.parts < _MOST_PARTS:
        plan = slicing.plan
        weight: Counter[int] = Counter()
        for step in plan.steps:
            for variable in step.scope + step.eliminated:
                if plan.sizes[variable] > 1 and holders[variable] > 1:
                    weight[variable] += step.cells
        options = [_slice(slicing, variable, lengths, rates) for variable, _ in weight.most_common(_CANDIDATES)]
        if not options:
            break
        slicing = min(options, key=lambda option: option.seconds * max(option.cost.memory * option.parts, memory))
    return slicing


def _slice(slicing: Slicing, variable: int, lengths: Mapping[int, float], rates: Rates) -> Slicing:
    plan, variables, parts, _ = slicing
    sizes = {**plan.sizes, variable: 1}
    steps = [replace(step, cells=prod(sizes[v] for v in step.scope + step.eliminated)) for step in plan.steps]
    part = plan._replace(sizes=sizes, steps=steps)
    return Slicing(part, (*variables, variable), parts * plan.sizes[variable], predict(part, lengths, rates))
