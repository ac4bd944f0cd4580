"""One reverse pass for one probability: how P(x, e) and P(e) move with every table entry.

Both are linear in each row of each table, so the adjoints at the current numbers tell them at any others.
"""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from symbn.algebra.formula import Formula
from symbn.algebra.scalar import Numeric, Scalar
from symbn.engine.evidence import condition, impossible_in, is_possible
from symbn.engine.inference import Extension, Goal, infer, plan_for
from symbn.engine.numeric.arithmetic import Arithmetic, Factor, expand, sum_to
from symbn.engine.plan.relevance import Selection, restrict, select
from symbn.engine.plan.reverse import reverse
from symbn.engine.plan.rewrite import SumProduct
from symbn.engine.plan.steps import Step
from symbn.engine.problem import Problem
from symbn.engine.requirements import refuse_open_decisions
from symbn.model.events import Is, Or
from symbn.model.gates import observe
from symbn.model.model import Model
from symbn.model.questions import Probability
from symbn.model.table import Entry, Table, from_weights


class Target(NamedTuple):
    """A probability as some states of one variable, which is a gate if the event is compound, and its tables."""

    question: Probability
    asked: Is
    selection: Selection


def target_of(problem: Problem, question: Probability) -> Target:
    model, observed = condition(problem.model, question.given, question.actions)
    asked = question.event
    if not isinstance(asked, Is) or not asked.states or asked.variable in observed or asked.variable in model.certain:
        model, gate = observe(model, Or((asked,)), {})
        asked = Is(*next(iter(gate.items())))
    selection = select(model, (asked.variable,), observed, "irrelevant")
    refuse_open_decisions(selection.model, [*selection.tables, *selection.cancelled])
    if selection.cancelled and not is_possible(selection, selection.cancelled, problem.settings.resources):
        raise impossible_in(problem, question.given, question.actions)
    return Target(question, asked, selection)


class ReversePass(NamedTuple):
    """The asked variable's states fall into classes, and each adjoint has an axis, `axis`, for the classes."""

    selection: Selection
    arithmetic: Arithmetic
    axis: int
    asked: tuple[int, ...]
    """The classes that make up the event."""
    total: Factor
    shares: list[Numeric]
    """Each class's posterior."""
    adjoints: Mapping[int, Factor]
    """By variable. A table that is missing here does not matter."""
    cells: int
    """The work of the forward plan."""
    upstream: Collection[int]
    """The evidence's ancestors, whose tables alone P(e) depends on."""
    rows: dict[tuple[int, tuple[int, ...]], "_RowAdjoints | None"]
    """What the entries of a row share, kept so that a long row is summed once and not for each of them."""

    def of_event(self, by_class: Sequence[Numeric]) -> Numeric:
        """The sum over the classes that were asked for."""
        first, *others = (by_class[each] for each in self.asked)
        return sum(others, first)

    def over_evidence(self, factor: Factor) -> list[Numeric]:
        """A factor's entries over P(e)."""
        return _numbers(self.arithmetic.quotients(factor, self.total))


def _numbers(quotients: Sequence[Scalar | None]) -> list[Numeric]:
    """A pass is made in numbers, and only where P(e) is not zero, so this leaves nothing out."""
    return [each for each in quotients if each is not None and not isinstance(each, Formula)]


def current_value(model: Model, entry: Entry) -> Fraction:
    """An entry of a table that has no letters."""
    value = model.table(entry.variable)[entry.cell]
    assert isinstance(value, Fraction)
    return value


def reverse_pass(
    problem: Problem,
    target: Target,
    arithmetic: Arithmetic,
    entries: Collection[Entry] | None = None,
    *,
    each_state: bool = False,
) -> ReversePass:
    """The adjoints of every table, or those that hold for the rows of some entries, which may cost far less.

    The classes are the event and its complement, or `each_state` by itself.
    """
    selection, (variable, states) = target.selection, (target.asked.variable, target.asked.states)
    model, settings = selection.model, problem.settings._replace(working=False)
    wanted, goal = set(selection.tables), Goal(selection, arithmetic=arithmetic)
    if entries is not None:
        wanted &= {entry.variable for entry in entries}
        opened = selection._replace(model=_opened(model, [entry for entry in entries if entry.variable in wanted]))
        planned = plan_for(Goal(opened, "irrelevant", arithmetic=arithmetic), settings, problem.clauses)
        goal = goal._replace(planned=planned._replace(selection=planned.selection._replace(model=model)))
    axis, classes = len(model.variables), _classes(model.sizes[variable], None if each_state else states)

    def seed_of(selection: Selection) -> Factor:
        array, scale = arithmetic.convert(classes)
        scope = (variable, axis) if len(selection.states_of(variable)) > 1 else (axis,)
        return Factor(scope, restrict(array, (variable, axis), selection.states), scale)

    def backward(planned: SumProduct, _: Arithmetic) -> Extension:
        slots = {table: slot for slot, table in enumerate(planned.selection.tables) if table in wanted}
        seed = seed_of(planned.selection)
        both = reverse(planned.plan, slots.values(), seed.scope, {axis: classes.shape[1]})
        return Extension(both.plan, list(slots), {both.seed: seed})

    found = infer(goal._replace(extend=backward), settings, problem.clauses)
    selection, plan, _ = found.sum_product
    seed = seed_of(selection)
    by_class = arithmetic.combine(Step(0, (0, 1), seed.scope[:-1], (axis,), seed.array.size), [found.total, seed])
    total = sum_to(by_class, (), arithmetic)
    if not total.array.item():
        raise impossible_in(problem, target.question.given, target.question.actions)
    shares, cells = _numbers(arithmetic.quotients(by_class, total)), sum([step.cells for step in plan.steps])
    upstream = model.graph.ancestors(selection.observed)
    asked = states if each_state else (0,)
    return ReversePass(selection, arithmetic, axis, asked, total, shares, found.parts, cells, upstream, {})


@lru_cache(maxsize=256)
def _classes(size: int, asked: tuple[int, ...] | None) -> Table:
    if asked is None:
        return from_weights(np.eye(size, dtype=np.int64))
    return from_weights(np.array([[state in asked, state not in asked] for state in range(size)], np.int64))


def _opened(model: Model, entries: Collection[Entry]) -> Model:
    """The model with no zeros in these entries' rows. A state that is impossible even there can be left out."""
    weights = {v: model.table(v).weights.copy() for v in {e.variable for e in entries} if not model.table(v).positive}
    if not weights:
        return model
    for variable, row in {entry[:2] for entry in entries if entry.variable in weights}:
        weights[variable][row] = np.maximum(weights[variable][row], 1)
    tables = list(model.tables)
    for variable, array in weights.items():
        tables[variable] = Table(array, model.table(variable).totals)
    return replace(model, tables=tuple(tables))


class LinearFunctions(NamedTuple):
    """For each class, P(class, e) as a linear function of an entry whose row co-varies: its value and its slope.

    Both are over P(e).
    """

    shares: list[Numeric]
    slopes: list[Numeric]


class _RowAdjoints(NamedTuple):
    """A row's adjoints, and for each class their mean by the row's entries, over P(e), and their plain sum."""

    adjoints: Factor
    means: list[Numeric]
    sums: Factor


def _row(done: ReversePass, entry: Entry) -> _RowAdjoints | None:
    if (adjoints := _row_adjoints(done, entry)) is None:
        return None
    arithmetic, axis, variable = done.arithmetic, done.axis, entry.variable
    array, scale = arithmetic.convert(done.selection.model.table(variable))
    step = Step(0, (0, 1), (variable,), (axis,), adjoints.array.size)
    weighted = arithmetic.combine(step, [adjoints, Factor((variable,), array[entry.row], scale)])
    return _RowAdjoints(adjoints, done.over_evidence(weighted), sum_to(adjoints, (axis,), arithmetic))


def _of_state(done: ReversePass, adjoints: Factor, state: int) -> list[Numeric]:
    return done.over_evidence(Factor((done.axis,), adjoints.array[state], adjoints.scale))


def partial_derivatives(done: ReversePass, entry: Entry) -> list[Numeric] | None:
    """For each class, the derivative of P(class, e) by an entry alone, over P(e). None if its row has no effect."""
    adjoints = _row_adjoints(done, entry)
    return None if adjoints is None else _of_state(done, adjoints, entry.state)


def linear_functions(done: ReversePass, entry: Entry, *, equal: bool) -> LinearFunctions | None:
    """The classes as functions of an entry; None if its row has no effect.

    With adjoints g and m = Σ θ g over the row, a slope is (g − m)/(1 − θ). Equal shares are the proportions of a
    uniform row. They move the rest of the row even before the entry moves.
    """
    if entry[:2] not in done.rows:
        done.rows[entry[:2]] = _row(done, entry)
    if (row := done.rows[entry[:2]]) is None:
        return None
    width, current = done.selection.model.sizes[entry.variable], current_value(done.selection.model, entry)
    own = _of_state(done, row.adjoints, entry.state)
    if current != 1 and (width == 2 or not equal):
        rest = 1 - current
        return LinearFunctions(done.shares, [(g - mean) / rest for g, mean in zip(own, row.means, strict=True)])
    others = [(total - g) / (width - 1) for g, total in zip(own, done.over_evidence(row.sums), strict=True)]
    slopes = [g - other for g, other in zip(own, others, strict=True)]
    if current == 1:
        return LinearFunctions(done.shares, slopes)
    columns = zip(done.shares, row.means, others, slopes, strict=True)
    masses = [share - mean + other + current * slope for share, mean, other, slope in columns]
    total = sum(masses)
    return LinearFunctions([mass / total for mass in masses], [slope / total for slope in slopes])


def _row_adjoints(done: ReversePass, entry: Entry) -> Factor | None:
    """The adjoints of an entry's row, over its variable and the classes."""
    if (adjoint := done.adjoints.get(entry.variable)) is None:
        return None
    model, states = done.selection.model, done.selection.states
    place = {}
    for parent, state in zip(model.graph.parents[entry.variable], entry.row, strict=True):
        if state not in (left := states.get(parent) or range(model.sizes[parent])):
            return None
        place[parent] = (left.index(state),)
    array = restrict(adjoint.array, adjoint.scope, place)
    if not np.count_nonzero(array):
        return None
    row = Factor(tuple([v for v in adjoint.scope if v not in place]), array, adjoint.scale)
    sizes = {entry.variable: model.sizes[entry.variable], done.axis: len(done.shares)}
    return expand(row, (entry.variable, done.axis), sizes, states)
