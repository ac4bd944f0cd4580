"""What a plan will cost, known before it runs."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from symbn.model.table import Table
from symbn.plan.steps import Plan

STEP_SECONDS = 8e-6
_FOREVER = 1e100


class Rates(Protocol):
    """An arithmetic's prices. The `length` of an entry (its bits, say) adds up when entries are multiplied."""

    def length(self, table: Table) -> float: ...

    def seconds(self, left: float, right: float) -> float:
        """The time to multiply entries of these lengths and add the product to a sum."""

    def storing(self, length: float) -> tuple[float, float]:
        """The time to write and read again an entry of this length, and its bytes."""


class Cost(NamedTuple):
    """Predicted seconds for each step, and the bytes in use at the worst moment."""

    steps: list[float]
    memory: float

    @property
    def seconds(self) -> float:
        return sum(self.steps)


def last_uses(plan: Plan) -> dict[int, int]:
    """For each slot that is not an output, the result of the step after which it can be freed."""
    last = {operand: step.result for step in plan.steps for operand in step.operands}
    for output in plan.outputs:
        last.pop(output, None)
    return last


def upper_bound(plan: Plan, length: float, rates: Rates) -> float:
    """Seconds that a plan's arithmetic cannot exceed, if its inputs' lengths add up to `length`. Quick to find."""
    cells = min(sum([step.cells * len(step.operands) for step in plan.steps]), _FOREVER)
    return cells * (rates.seconds(length / 2, length / 2) + rates.storing(length)[0])


def predict(plan: Plan, lengths: Mapping[int, float], rates: Rates) -> Cost:
    """The cost of a plan that is already `pairwise`, from the lengths of its inputs' entries."""
    lengths, last = dict(lengths), last_uses(plan)
    held: dict[int, float] = {}
    seconds, memory, peak = [], 0.0, 0.0
    for step in plan.steps:
        theirs = [lengths[operand] for operand in step.operands]
        longest, lengths[step.result] = max(theirs, default=0.0), sum(theirs)
        cells, written = min(step.cells, _FOREVER), min(plan.cells(step.result), _FOREVER)
        storing, size = rates.storing(lengths[step.result])
        arithmetic = cells * max(1, len(theirs) - 1) * rates.seconds(longest, lengths[step.result] - longest)
        seconds.append(STEP_SECONDS + arithmetic + written * storing)
        held[step.result] = written * size
        memory += held[step.result]
        # Operands are copied into the layout that the product wants; a max step also holds the whole product.
        scratch = 8.0 * sum(min(plan.cells(operand), _FOREVER) for operand in step.operands)
        peak = max(peak, memory + scratch + (cells * size if step.maximise else 0))
        memory -= sum(held.pop(operand, 0.0) for operand in step.operands if last.get(operand) == step.result)
    return Cost(seconds, peak)
