"""Goals with max steps: where each maximum is reached, and which states cannot be part of the best assignment."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from symbn.algebra.interval import UndecidedError
from symbn.algebra.scalar import Scalar
from symbn.engine.inference import Extension, Goal, infer, slots_to_show
from symbn.engine.numeric.arithmetic import Arithmetic, spread
from symbn.engine.numeric.floats import FLOATS
from symbn.engine.plan import reverse
from symbn.engine.plan.rewrite import SumProduct
from symbn.engine.plan.steps import PlanBuilder, Step
from symbn.engine.problem import Settings
from symbn.model.gates import States
from symbn.model.table import Array


class ArgMax(NamedTuple):
    """Where a max step reaches its maximum: an array with an axis for its variable, then those of its scope."""

    step: Step
    best: Array

    @property
    def variable(self) -> int:
        return self.step.eliminated[0]

    def at(self, chosen: Mapping[int, int]) -> list[int]:
        """The best states, given those of the variables that are maximised later."""
        cell = [chosen[variable] for variable in self.step.scope]
        return [state for state in range(len(self.best)) if self.best.item(state, *cell)]


class Maximum(NamedTuple):
    """A plan with max steps, as evaluated. States are numbered among those that its selection leaves."""

    sum_product: SumProduct
    value: Scalar
    choices: list[ArgMax]
    working: Mapping[int, list[Scalar]]
    """For a derivation, the entries of the steps' results that are small enough to show, by slot."""


def maximise(planned: SumProduct, arithmetic: Arithmetic, settings: Settings) -> Maximum:
    """Evaluate a plan, keeping the product under each max step to see where it is greatest."""
    extend = partial(products_apart, lambda step: step.maximise)
    found = infer(Goal(planned.selection, arithmetic=arithmetic, planned=planned, extend=extend), settings)
    choices = []
    for step in planned.plan.steps:
        if step.maximise:
            product = spread(found.parts[step.result], step.eliminated + step.scope)
            choices.append(ArgMax(step, np.asarray(product == product.max(axis=0, keepdims=True), bool)))
    return Maximum(planned, arithmetic.entries(found.total)[0], choices, found.working)


def products_apart(is_wanted: Callable[[Step], bool], planned: SumProduct, _: Arithmetic) -> Extension:
    """The same plan with each wanted step's product as a step of its own, and as an output by that step's slot."""
    plan, products = planned.plan, {}
    builder = PlanBuilder.after(plan, ())
    for step in plan.steps:
        if is_wanted(step):
            products[step.result] = builder.eliminate(step.operands, ())
        builder.steps.append(replace(step, operands=(products[step.result],)) if is_wanted(step) else step)
    return Extension(builder.plan([*plan.outputs, *products.values()]), list(products), {}, slots_to_show(plan), False)


def contenders(planned: SumProduct, settings: Settings) -> States:
    """The states that are left when each one goes whose best assignment floats prove worse than the best of all."""
    selection, states = planned.selection, dict(planned.selection.states)
    if not any(step.maximise for step in planned.plan.steps):
        return states
    try:
        goal = Goal(selection, arithmetic=FLOATS, planned=planned, extend=_max_marginals)
        found = infer(goal, settings._replace(working=False))
        for variable, belief in found.parts.items():
            shares = zip(selection.states_of(variable), FLOATS.quotients(belief, found.total), strict=True)
            states[variable] = tuple([state for state, share in shares if share is None or share.high >= 1])
    except UndecidedError:
        return selection.states  # The numbers are too far apart for floats, so nothing is ruled out.
    return states


def _max_marginals(planned: SumProduct, _: Arithmetic) -> Extension:
    plan = planned.plan
    variables = [step.eliminated[0] for step in plan.steps if step.maximise]
    # The reverse pass holds for one kind of step, so it starts from the results of the sums, which all come first.
    sums = [step for step in plan.steps if step.eliminated and not step.maximise]
    both_ways = reverse.marginals(plan._replace(steps=plan.steps[len(sums) :]), variables, maximise=True)
    return Extension(both_ways._replace(steps=[*sums, *both_ways.steps]), variables)
