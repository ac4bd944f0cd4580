"""What a plan will cost, known before it runs."""

from collections.abc import Mapping
from math import prod
from typing import NamedTuple, Protocol

from symbn.engine.plan.steps import Plan
from symbn.model.table import Table

STEP_SECONDS = 8e-6
_FOREVER = 1e100


class Rates(Protocol):
    """An arithmetic's prices. The `length` of an entry (its bits, say) adds up when entries are multiplied."""

    @property
    def small_product(self) -> int:
        """Up to this many multiplications, a step costs less done at once than two factors at a time."""

    @property
    def sliceable(self) -> bool:
        """Whether its memory can be predicted, and its factors sent to another process."""

    def length(self, table: Table) -> float: ...

    def density(self, table: Table) -> float:
        """The share of a table's entries that a product spends time on."""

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
    cells = min(sum([step.cells * (len(step.operands) - 1 or 1) for step in plan.steps]), _FOREVER)
    return cells * (rates.seconds(length / 2, length / 2) + rates.storing(length)[0] / 2)


def short_seconds(cells: int, rates: Rates) -> float:
    """The time to multiply and store so many cells, if their entries are short."""
    return min(cells, _FOREVER) * (rates.seconds(0, 0) + rates.storing(0)[0])


def product_seconds(multiplications: float, written: float, left: float, right: float, rates: Rates) -> float:
    """The time of one step, from its counts of multiplications and of results and its operands' lengths."""
    if multiplications > _FOREVER:
        multiplications, written = _FOREVER, min(written, _FOREVER)
    return STEP_SECONDS + multiplications * rates.seconds(left, right) + written * rates.storing(left + right)[0]


def step_seconds(plan: Plan, lengths: dict[int, float], rates: Rates) -> list[float]:
    """The time of each step of a `pairwise` plan. The results' lengths are added to those of the inputs."""
    seconds, size = [], plan.sizes.__getitem__
    for step in plan.steps:
        theirs = [*map(lengths.__getitem__, step.operands)] or [0.0]
        longest, lengths[step.result] = max(theirs), sum(theirs)
        multiplications, written = step.cells * (len(theirs) - 1 or 1), prod(map(size, step.scope))
        seconds.append(product_seconds(multiplications, written, longest, lengths[step.result] - longest, rates))
    return seconds


def predict(plan: Plan, lengths: Mapping[int, float], rates: Rates) -> Cost:
    """The cost of a plan that is already `pairwise`, from the lengths of its inputs' entries."""
    lengths, last = dict(lengths), last_uses(plan)
    held: dict[int, float] = {}
    seconds, memory, peak = step_seconds(plan, lengths, rates), 0.0, 0.0
    for step in plan.steps:
        size = rates.storing(lengths[step.result])[1]
        held[step.result] = min(plan.cells(step.result), _FOREVER) * size
        memory += held[step.result]
        # Operands are copied into the layout that the product wants; a max step also holds the whole product.
        scratch = 8.0 * sum(min(plan.cells(operand), _FOREVER) for operand in step.operands)
        peak = max(peak, memory + scratch + (min(step.cells, _FOREVER) * size if step.maximise else 0))
        memory -= sum(held.pop(operand, 0.0) for operand in step.operands if last.get(operand) == step.result)
    return Cost(seconds, peak)
