"""The one evaluator: it runs any plan in any arithmetic, within the time and memory allowed."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from itertools import accumulate, product
from typing import TypeAlias

from symbn import limits
from symbn.engine.numeric.arithmetic import Arithmetic, Factor, Semiring, add, expand
from symbn.engine.numeric.integers import INTEGERS
from symbn.engine.numeric.resources import Resources, free_bytes
from symbn.engine.plan.cost import Cost, last_uses, predict, upper_bound
from symbn.engine.plan.relevance import Selection, restrict
from symbn.engine.plan.slicing import Slicing, slice_to_fit
from symbn.engine.plan.steps import Plan, pairwise
from symbn.errors import LimitError, listing

Slots: TypeAlias = Mapping[int, Factor]
_SECONDS_NOT_WORTH_PREDICTING = 0.05
_SECONDS_WORTH_SHARING = 1.0
_STEPS_NOT_WORTH_FREEING = 300
_CELLS_IN_REACH = 10**12


def load(selection: Selection, arithmetic: Arithmetic) -> dict[int, Factor]:
    """The selected tables, cut down to the states that are left, in the slots where a plan expects them."""
    table, families, states = selection.model.table, selection.model.families, selection.states
    factors: dict[int, Factor] = {}
    convert, is_whole = arithmetic.convert, states.keys().isdisjoint
    for variable, scope in zip(selection.tables, selection.scopes, strict=False):
        (array, scale), family = convert(table(variable)), families[variable]
        factors[len(factors)] = Factor(scope, array if is_whole(family) else restrict(array, family, states), scale)
    return factors


def run(
    plan: Plan, known: Slots, semiring: Semiring, after_step: Callable[[], None] | None = None, *, frees: bool = True
) -> list[Factor]:
    """The outputs of a `pairwise` plan. `known` holds the inputs, and any results that need not be computed again.

    Unless it `frees`, every result is held to the end, which is quicker for a small plan.
    """
    slots, combine = dict(known), semiring.combine
    last = last_uses(plan) if frees else {}
    for step in plan.steps:
        if (result := step.result) not in slots:
            slots[result] = combine(step, [*map(slots.__getitem__, step.operands)])
            for operand in step.operands if frees else ():
                if last.get(operand) == result:
                    del slots[operand]
        if after_step is not None:
            after_step()
    return [slots[output] for output in plan.outputs]


def evaluate(
    plan: Plan, inputs: Slots, arithmetic: Arithmetic, resources: Resources, *, additive: bool = True
) -> list[Factor]:
    """Predict a plan's cost, then run it whole, run it in slices, or refuse it.

    Slices are added up, so they are used only for `additive` outputs: totals, marginals and adjoints, but not the
    results of inner steps, nor maxima.
    """
    plan = pairwise(plan, arithmetic.small_product)
    if resources.memory is None and sum([step.cells for step in plan.steps]) < arithmetic.small_product * 100:
        return run(plan, inputs, arithmetic, frees=len(plan.steps) > _STEPS_NOT_WORTH_FREEING)
    lengths = {slot: arithmetic.measure(factor) for slot, factor in inputs.items()}
    quick = upper_bound(plan, sum(lengths.values()), arithmetic) < _SECONDS_NOT_WORTH_PREDICTING
    if resources.memory is None and quick:
        return run(plan, inputs, arithmetic)
    cost, memory = predict(plan, lengths, arithmetic), resources.memory or free_bytes() * limits.MEMORY_SHARE
    workers = resources.jobs if cost.seconds > _SECONDS_WORTH_SHARING else 1
    slicing = Slicing(plan, (), 1, cost)
    additive = additive and arithmetic.sliceable and not any(step.maximise for step in plan.steps)
    if additive and cost.seconds <= resources.seconds * workers:
        slicing = slice_to_fit(slicing, lengths, arithmetic, memory / workers, workers)
    if slicing.seconds > resources.seconds * workers or slicing.cost.memory > memory:
        raise _refusal(plan, slicing, memory, resources, arithmetic is INTEGERS)
    if not slicing.variables:
        return run(plan, inputs, arithmetic, _reporter(cost, resources))
    return _add_slices(plan, slicing, inputs, arithmetic, resources)


def _reporter(cost: Cost, resources: Resources) -> Callable[[], None] | None:
    progress, done, total = resources.progress, accumulate(cost.steps), cost.seconds
    return None if progress is None else lambda: progress(next(done), total)


def _add_slices(
    plan: Plan, slicing: Slicing, inputs: Slots, arithmetic: Arithmetic, resources: Resources
) -> list[Factor]:
    """Condition on the sliced variables and add the parts, always in the same order, whoever computed them."""
    ranges = [range(plan.sizes[variable]) for variable in slicing.variables]
    choices = [dict(zip(slicing.variables, states, strict=True)) for states in product(*ranges)]
    part = partial(_run_slice, slicing.plan, inputs, arithmetic, plan.sizes)
    totals: list[Factor] = []
    parts = map(part, choices) if resources.executor is None else resources.executor.map(part, choices)
    for done, outputs in enumerate(parts, 1):
        totals = [add(a, b, arithmetic) for a, b in zip(totals, outputs, strict=True)] if totals else outputs
        if resources.progress is not None:
            resources.progress(done * slicing.cost.seconds, slicing.seconds)
    return totals


def _run_slice(
    plan: Plan, inputs: Slots, arithmetic: Arithmetic, sizes: Mapping[int, int], choice: dict[int, int]
) -> list[Factor]:
    """A sliced variable keeps its axis, with one state, so the same plan serves every slice."""
    cut, part = {}, {variable: slice(state, state + 1) for variable, state in choice.items()}
    for slot, factor in inputs.items():
        index = [part.get(variable, slice(None)) for variable in factor.scope]
        cut[slot] = Factor(factor.scope, factor.array[tuple(index) or ...], factor.scale)
    states = {variable: (state,) for variable, state in choice.items()}
    return [expand(output, output.scope, sizes, states) for output in run(plan, cut, arithmetic)]


def _refusal(plan: Plan, slicing: Slicing, memory: float, resources: Resources, exact: bool) -> LimitError:
    """The hint offers only what could help: floats for a plan that they could run, more time for one that would end."""
    largest, seconds = max(step.cells for step in plan.steps), slicing.seconds
    in_reach = largest < _CELLS_IN_REACH
    remedies = ["`exact=False`"] if exact and in_reach else []
    remedies.append("an estimate (`using weighting(samples = 100000)`)")
    if seconds > resources.seconds:
        need = f"{Decimal(round(seconds)):.4g} s, and {resources.seconds:g} s are allowed"
        if in_reach:
            remedies.append("more `seconds=`")
    else:
        need = f"{slicing.cost.memory / 2**20:,.1f} MB, and {memory / 2**20:,.1f} MB are allowed"
        remedies.append("more `memory=`")
    return LimitError(
        f"this question is too large: the best plan found has width {plan.width}, so one of its products has "
        f"{Decimal(largest):.3g} cells. It needs about {need}",
        hint=f"Try {listing(remedies, last='or')}.",
    )
