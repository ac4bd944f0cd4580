"""Plans with an axis of cases: one more variable, which is never summed over, for many records or many values.

The case is the variable after the model's last. Only the factors that differ from case to case have it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from symbn import limits
from symbn.engine.plan.cost import Rates
from symbn.engine.plan.search import Contraction, greedy_plan, search
from symbn.engine.plan.steps import Plan, Scope, pairwise
from symbn.graph.elimination import PerNode
from symbn.model.model import Model
from symbn.model.table import Array

CELLS_AT_ONCE = 8_000_000
_MOST_CASES = 16_384
_SECONDS_PER_CELL = 3e-9


class CasePlan(NamedTuple):
    """A plan for `run`, its work for each case, and the work that a chunk of cases shares."""

    plan: Plan
    cells: int
    shared: int

    def is_within_limits(self, count: int, spent: int = 0) -> bool:
        work = spent + count * self.cells + (count // self.size + 1) * self.shared
        return max(self.cells, self.shared) <= limits.RECORD_CELLS and work <= limits.SECONDS / _SECONDS_PER_CELL

    @property
    def size(self) -> int:
        """As many cases at a time as keeps the memory bounded."""
        return max(1, min(_MOST_CASES, CELLS_AT_ONCE // self.cells))

    def chunks(self, cases: Array) -> list[Array]:
        return [cases[start : start + self.size] for start in range(0, len(cases), self.size)]


def ordered(
    model: Model, scopes: Sequence[Scope], sizes: PerNode, keep: Scope, count: int, rates: Rates | None
) -> Plan:
    """Σ Π down to `keep` and the case. With `rates`, a search puts off the case for as long as that saves time.

    The plan has one more input, of ones over the case, so that its result has that axis whatever the others have.
    """
    case = len(model.variables)
    scopes = [*scopes, (case,)]
    goal = Contraction(scopes, {v: count if v == case else sizes[v] for scope in scopes for v in scope}, (*keep, case))
    plan = greedy_plan(goal, "min-fill", model.alphabetical)
    if rates is not None:
        plan = search(goal._replace(merge=0), plan, [0] * len(scopes), [1] * len(scopes), rates)
    return pairwise(plan)


def along(plan: Plan, case: int) -> CasePlan:
    """Sorting makes the case the last axis, and so the one that is contiguous in memory.

    A step whose operands both have it is counted for one case. It then goes to a matrix product only if each case's
    matrices are large, and otherwise runs along the cases.
    """
    steps, work = [], 1
    for step in plan.steps:
        if case in step.scope:
            work += (cells := step.cells // plan.sizes[case])
            if all(case in plan.scopes[operand] for operand in step.operands):
                step = replace(step, cells=cells)
        steps.append(replace(step, scope=tuple(sorted(step.scope))))
    return CasePlan(plan._replace(steps=steps), work, sum(step.cells for step in steps if case not in step.scope))
