"""A compound event as a student finds it: by counting, by disjoint cases, or by a rule. It is for the working alone."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice
from math import comb, prod
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from symbn.algebra.formula import Exact
from symbn.engine.problem import Problem
from symbn.model.events import ALWAYS, Event, Is, Not, Or, all_of, conjuncts, event_of, fixed_by, variables_of
from symbn.model.expressions import leaves
from symbn.model.gates import own_variables
from symbn.model.model import Model
from symbn.model.questions import Expression, Probability
from symbn.questions.arithmetic.calculation import Calculation, calculate
from symbn.questions.probability import laws
from symbn.questions.probability.worlds import Worlds

_MOST_WORLDS = 2**20
_MOST_ROWS = 24
_MOST_OUTCOMES = 48
_MOST_FACTORS = 40
_FACTORS_BEFORE_A_RULE = 16


class ChainFactor(NamedTuple):
    """P(event | parents), with the table's entry for each of the event's states."""

    event: Is
    parents: tuple[tuple[int, int], ...]
    entries: Sequence[Exact]

    @property
    def value(self) -> Exact:
        return sum(self.entries, Fraction(0))


class Total(NamedTuple):
    """An event's probability as a sum of terms or, with `complement`, as 1 minus that sum.

    Each has its `cases`, its equally likely `outcomes`, or its `counts` of successes, by the way that was taken.
    """

    event: Event
    terms: Sequence[Exact]
    complement: bool = False
    cases: Sequence[Sequence[ChainFactor]] = ()
    outcomes: Sequence[Sequence[int]] = ()
    counts: Sequence[int] = ()

    @property
    def value(self) -> Exact:
        total: Exact = sum(self.terms, Fraction(0))
        return 1 - total if self.complement else total


class ByCases(NamedTuple):
    """A total for each row of the answer and then, if there is evidence, one for that."""

    way: Literal["cases", "outcomes", "binomial"]
    random: Sequence[int]
    """The variables that decide all the others."""
    totals: Sequence[Total]
    is_conditional: bool = False
    """Whether the evidence only fixes variables without parents. Each total is then given it, and none is divided."""


class ByRule(NamedTuple):
    rule: str
    calculation: Calculation


def shortcut(problem: Problem, model: Model, question: Probability) -> ByCases | ByRule | None:
    """A shorter working than the plan gives, if there is one. `model` is after `do`."""
    named = (*question.over, *variables_of(all_of([question.event, question.given])))
    has_rule = any(v in problem.model.definitions and problem.model.definitions[v].is_rule for v in named)
    if not (model.gates or has_rule or _has_sets(question)):
        return None
    rule, roots = _rule(model, question), dict(fixed_by(question.given))
    is_fixed = len(roots) == len(conjuncts(question.given)) > 0 and not any(model.graph.parents[v] for v in roots)
    if is_fixed:
        model, question = replace(model, actions={**model.actions, **roots}), replace(question, given=ALWAYS)
    worlds = _worlds(model, named) if model.cells(question.over) <= _MOST_ROWS else None
    if worlds and (found := _shortest(worlds, question, _FACTORS_BEFORE_A_RULE if rule else _MOST_FACTORS)):
        return found._replace(is_conditional=is_fixed)
    return rule and ByRule(rule[0], calculate(problem, rule[1]))


def _has_sets(question: Probability) -> bool:
    """Whether a set of states is one of several events, or is evidence on an asked variable, as in P(X > 2 | X > 1)."""

    def with_sets(event: Event) -> set[int]:
        return {part.variable for part in conjuncts(event) if isinstance(part, Is) and len(part.states) > 1}

    if question.given == ALWAYS:
        return len(conjuncts(question.event)) > 1 and bool(with_sets(question.event))
    return not with_sets(question.given).isdisjoint([*question.over, *variables_of(question.event)])


def _rule(model: Model, question: Probability) -> tuple[str, Expression] | None:
    """The event by way of others that need no gate."""
    if question.over or not _is_plain(question.given) or not isinstance(question.event, Not | Or):
        return None
    meaning = ", in which none of them happens" if isinstance(question.event, Or) else ""
    rules = {f"Take the complement{meaning}.": laws.complement(question, model.sizes)}
    if isinstance(question.event, Or) and len(question.event.parts) == 2:
        rules["Add the two, and take away their overlap, which that counts twice."] = laws.inclusion_exclusion(question)
    for sentence, formula in rules.items():
        if all(isinstance(part, Probability) and _is_plain(part.event) for part in leaves(formula)):
            return sentence, formula
    return None


def _is_plain(event: Event) -> bool:
    parts = conjuncts(event)
    return all(isinstance(part, Is) and part.states for part in parts) and len(variables_of(event)) == len(parts)


def _worlds(model: Model, named: Sequence[int]) -> Worlds | None:
    """Those of the variables that their parents leave open. None if they are too many, or one has no table."""
    needed = model.graph.ancestors(named)
    random: list[int] = []
    settled: list[int] = []
    for variable in (v for v in model.graph.order if v in needed and v not in model.certain):
        if model.tables[variable] is None or variable in model.in_joints or model.cells(random) > _MOST_WORLDS:
            return None
        is_settled = model.graph.parents[variable] and model.table(variable).support.sum(axis=-1).max() == 1
        (settled if is_settled else random).append(variable)
    hidden = range(len(own_variables(model)), len(model.variables))
    if not random or model.cells(random) > _MOST_WORLDS or any(u in hidden for v in random for u in model.families[v]):
        return None
    worlds = Worlds(model, random)
    worlds.states |= {variable: np.asarray(state) for variable, (state,) in model.certain.items()}
    for variable in settled:
        parents = tuple(worlds.states[parent] for parent in model.graph.parents[variable])
        worlds.states[variable] = model.table(variable).support.argmax(axis=-1)[parents]
    return worlds


def _shortest(worlds: Worlds, question: Probability, most_factors: int) -> ByCases | None:
    """Two dice are counted. Otherwise the binomial formula comes first, then cases, and then counting."""
    model, random = worlds.model, worlds.variables
    events = [all_of([event_of(row.items()), question.event, question.given]) for row in model.worlds(question.over)]
    if question.given != ALWAYS:
        events.append(question.given)
    priors = [] if any(model.graph.parents[v] for v in random) else [model.table(v).row(()) for v in random]
    counted = _by_counting(worlds, events) if priors and all(len(set(prior)) == 1 for prior in priors) else None
    is_product = all(map(_is_plain, events)) and set(variables_of(events[0])) <= set(random)
    if counted and len(random) == 2 and min(worlds.shape) > 2 and not is_product:
        return counted
    if len(priors) > 2 and all(len(prior) == 2 and prior == priors[0] for prior in priors):
        binomials = [total for event in events if (total := _binomial(worlds, event))]
        if len(binomials) == len(events):
            return ByCases("binomial", random, binomials)
    return _by_cases(worlds, question, events, most_factors) or counted


def _by_counting(worlds: Worlds, events: Sequence[Event]) -> ByCases | None:
    truths = [worlds.truth(event) for event in events]
    if sum(map(np.sum, truths)) > _MOST_OUTCOMES:
        return None
    totals = [
        Total(event, [Fraction(int(truth.sum()), truth.size)], outcomes=np.argwhere(truth).tolist())
        for event, truth in zip(events, truths, strict=True)
    ]
    return ByCases("outcomes", worlds.variables, totals)


def _binomial(worlds: Worlds, event: Event) -> Total | None:
    """If all that matters is how many of the variables succeed."""
    first, n, truth = worlds.variables[0], len(worlds.variables), worlds.truth(event)
    success = worlds.model.variables[first].true or 0
    count = sum((worlds.states[variable] == success).astype(np.int8) for variable in worlds.variables)
    wanted = [bool(truth[(success,) * k + (1 - success,) * (n - k)]) for k in range(n + 1)]
    if not np.array_equal(np.array(wanted)[count], truth):
        return None
    complement, p = 2 * sum(wanted) > n + 1, worlds.model.table(first)[success,]
    counts = [k for k in range(n + 1) if wanted[k] != complement]
    return Total(event, [comb(n, k) * p**k * (1 - p) ** (n - k) for k in counts], complement, counts=counts)


def _by_cases(worlds: Worlds, question: Probability, events: Sequence[Event], most_factors: int) -> ByCases | None:
    """Each event by its own cases or by its complement's, whichever are fewer. None if they take too many factors."""
    # A distribution's rows add up to the evidence or, if there is none, the first of two leaves the second the rest.
    last_follows = question.event == ALWAYS and (question.given != ALWAYS or len(events) == 2)
    totals: list[Total] = []
    for event in events[:-1] if last_follows else events:
        ways = [total for complement in (False, True) if (total := _cases(worlds, event, complement, most_factors))]
        if not ways:
            return None
        totals.append(min(ways, key=lambda total: len(total.terms)))
        most_factors -= sum(map(len, totals[-1].cases))
    if last_follows:
        totals.append(Total(events[-1], [total.value for total in totals if total.value], question.given == ALWAYS))
    return ByCases("cases", worlds.variables, totals)


def _cases(worlds: Worlds, event: Event, complement: bool, most_factors: int) -> Total | None:
    found = [case for case, _ in islice(worlds.cases(worlds.truth(event) ^ complement), most_factors + 1)]
    if sum(map(len, found)) > most_factors:
        return None
    chains = [_chain_rule(worlds, case) for case in found]
    possible = [chain for chain in chains if all(factor.value for factor in chain)]
    terms = [prod((factor.value for factor in chain), start=Fraction(1)) for chain in possible]
    return Total(event, terms, complement, possible)


def _chain_rule(worlds: Worlds, case: Sequence[Is]) -> list[ChainFactor]:
    """The case gives one state to each random ancestor of its variables."""
    model, first = worlds.model, {step.variable: step.states[0] for step in case}
    world, factors = tuple(first.get(variable, 0) for variable in worlds.variables), []
    for step in case:
        parents = model.graph.parents[step.variable]
        row = tuple(int(np.broadcast_to(worlds.states[parent], worlds.shape)[world]) for parent in parents)
        entries = [model.table(step.variable)[*row, state] for state in step.states]
        factors.append(ChainFactor(step, tuple(zip(parents, row, strict=True)), entries))
    return factors
