"""P(X[inf] | evidence): the limit of P(X[t] | evidence), from the balance equations of the chain."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import gcd, inf, lcm
from typing import TypeAlias

from symbn import limits
from symbn.algebra.linear import solutions
from symbn.algebra.scalar import Scalar, decimal_text
from symbn.engine.evidence import act, can_happen, refuse_impossible
from symbn.engine.posing import bindings
from symbn.engine.problem import Problem
from symbn.engine.requirements import require_numbers
from symbn.errors import ImpossibleEvidenceError, LimitError, SymbnError, listing
from symbn.graph.dag import reachable
from symbn.model.changes import with_values
from symbn.model.events import ALWAYS, Event, all_of, conjuncts, event_of, variables_of
from symbn.model.model import Model
from symbn.model.questions import Probability
from symbn.model.time import template_of, unrolled
from symbn.questions.fields import Retold
from symbn.questions.probability.posterior import Posterior, posterior, refuse_too_many_rows
from symbn.questions.time import chain as c
from symbn.questions.time.chain import Chain, Matrix, Vector

Arcs: TypeAlias = Sequence[Mapping[int, Scalar]]
"""A matrix of transitions without its zeros."""


class LongRun(Retold[Posterior], frozen=True):
    chain: Chain
    time: int
    """That of the chain's last slice, which stands for inf."""
    transition: Matrix
    classes: Sequence[Sequence[int]]
    """The sets of states that are never left."""
    row: Mapping[int, int]
    """The states of the bare names after the bar that `start` and `limit` are for, if those depend on them."""
    start: Vector | None
    """The state after the evidence, where the answer depends on it."""
    limit: Vector
    seen: Event
    """The evidence at inf."""
    reading: Matrix
    """P(what is asked, what is seen at inf | the state in that slice or, if `lags`, in the one before)."""
    lags: bool


def long_run(problem: Problem, question: Probability) -> LongRun:
    problem, model = problem.exactly(), problem.model
    assert model.template is not None
    template = template_of(model.template)
    near, far = _parted(model, question)
    refuse_too_many_rows(model, question.over + question.each)
    # One more slice has the positions of the slice inf, and its tables are the template's.
    time = 1 + int(max(moment.time for moment in model.moments.values() if moment.time < inf))
    opening = [moment.base for moment in model.moments.values() if moment.time == template.first]
    plain = with_values(unrolled(model.template, time, opening), bindings(problem.lettered, problem.clauses))
    chain = c.chain_of(plain, template.interface)
    state = chain.state(time - 1)
    most = limits.CHAIN_STATES_IN_LETTERS if plain.letters else limits.CHAIN_STATES
    if plain.cells(state) > most:
        cause = f"a slice passes {plain.cells(state):,} joint states to the next, and the limit for inf is {most}"
        raise LimitError(cause + (" with letters" if plain.letters else ""), hint="Name a late slice by its number.")
    require_numbers(plain, [v for v, moment in plain.moments.items() if moment.time == time], "inf", letters=True)
    transition = c.transition(problem, chain, time)
    arcs = [{to: entry for to, entry in enumerate(row) if entry} for row in transition]
    classes = _closed_classes(arcs)

    # The state alone gives the rest of its slice, unless some of that looks back past it.
    lags = c.hidden_state(template) != template.interface
    source = chain.state(time - 1 if lags else time)
    reading = c.conditional(problem, plain, source, all_of([question.event, far]), question.over)
    evidence = None if far == ALWAYS else [entry for (entry,) in c.conditional(problem, plain, source, far)]

    def asked(belief: Vector) -> Vector:
        mass = Fraction(1) if evidence is None else c.total(c.times(belief, evidence))
        if not mass:
            raise ImpossibleEvidenceError("the evidence at inf has probability zero in the long run")
        return [entry / mass for entry in c.mixed(belief, reading)]

    refuse_impossible(problem, near, question.actions)
    forgets = len(classes) == 1 and _period(arcs, classes[0]) == 1
    start, limit = None, _limit(arcs, [Fraction(at == classes[0][0]) for at in range(len(arcs))]) if forgets else ()
    values: list[Scalar | None] = []
    worked: Mapping[int, int] = {}
    for row in model.worlds(question.each):
        given = all_of([near, event_of(row.items())])
        if question.each and not can_happen(act(model, given, question.actions), given):
            values += [None] * model.cells(question.over)
            continue
        if not forgets:
            worked, start = row, _start(problem, Probability(over=state, given=given, actions=question.actions))
            phases = _phases(arcs, classes, start)
            limit = c.mixed([Fraction(1, len(phases))] * len(phases), phases)
            if any(asked(phase) != asked(phases[0]) for phase in phases):
                raise _no_limit([asked(phase) for phase in phases], asked(limit))
        values += asked(limit)
    answer = Posterior(question, model, {}, "direct", (), values)
    return LongRun(answer, chain, time, transition, classes, worked, start, limit, far, reading, lags)


def _parted(model: Model, question: Probability) -> tuple[Event, Event]:
    """The evidence on numbered slices, and that at inf."""
    far = model.at_infinity
    late = [part for part in conjuncts(question.given) if far.intersection(variables_of(part))]
    if not far.issuperset((*question.over, *variables_of(all_of([question.event, *late])))):
        hint = "Put what is at inf before the bar, and what is in numbered slices after it."
        raise SymbnError("an event cannot be partly at inf and partly before it", hint=hint)
    if far.intersection((*question.each, *dict(question.actions))):
        raise SymbnError("after the bar, a variable at inf needs an observed state", hint="Write it as X[inf] = x.")
    early = [part for part in conjuncts(question.given) if far.isdisjoint(variables_of(part))]
    return all_of(early), all_of(late)


def _start(problem: Problem, question: Probability) -> Vector:
    """The state in the last numbered slice."""
    answer = posterior(problem.without_working(), question)
    if answer.values is None:
        cause = "this chain is periodic or has parts that it never leaves, so its long run depends on how it starts"
        raise SymbnError(cause, hint="Give the first slice its tables, or observe the state in some slice.")
    return [value or Fraction(0) for value in answer.values]


def _closed_classes(arcs: Arcs) -> list[list[int]]:
    reach = [reachable(arcs, [state]) for state in range(len(arcs))]
    firsts = [state for state, ahead in enumerate(reach) if state == min(ahead)]
    return [sorted(reach[state]) for state in firsts if all(state in reach[other] for other in reach[state])]


def _period(arcs: Arcs, states: Sequence[int]) -> int:
    """The greatest common divisor of the lengths of a closed class's cycles."""
    depth, queue = {states[0]: 0}, [states[0]]
    for state in queue:
        for to in arcs[state].keys() - depth.keys():
            depth[to] = depth[state] + 1
            queue.append(to)
    return gcd(*(depth[state] + 1 - depth[to] for state in states for to in arcs[state]))


def _phases(arcs: Arcs, classes: Sequence[Sequence[int]], start: Vector) -> list[Vector]:
    """The distributions that the chain comes to repeat. Taken a whole period at a time, it has a limit."""
    ahead = reachable(arcs, [state for state, mass in enumerate(start) if mass])
    period = lcm(*(_period(arcs, states) for states in classes if states[0] in ahead))
    if period > limits.CHAIN_STATES:
        raise LimitError(f"this chain has the period {period:,}, and the limit is {limits.CHAIN_STATES}")
    power = arcs
    for _ in range(period - 1):
        power = [_step(row, arcs) for row in power]
    phases = [_limit(power, start)]
    for _ in range(period - 1):
        after = _step({state: mass for state, mass in enumerate(phases[-1]) if mass}, arcs)
        phases.append([after.get(state, Fraction(0)) for state in range(len(arcs))])
    return phases


def _step(belief: Mapping[int, Scalar], arcs: Arcs) -> dict[int, Scalar]:
    after: dict[int, Scalar] = {}
    for state, mass in belief.items():
        for to, entry in arcs[state].items():
            after[to] = after.get(to, Fraction(0)) + mass * entry
    return after


def _limit(arcs: Arcs, start: Vector) -> Vector:
    """One linear system, whose unknowns are the visits to each state that is left for good, and the limits of the rest.

    Each state has its balance equation, but for the first of a closed class: that class sums to all that enters it.
    """
    size, classes = len(arcs), _closed_classes(arcs)
    leader = {state: states[0] for states in classes for state in states}
    rows: list[list[Scalar]] = [[Fraction(0)] * (size + 1) for _ in arcs]
    for state, leaving in enumerate(arcs):
        own = leader.get(state, state)
        rows[own][size] += start[state]
        for at in {state, own}:
            rows[at][state] += 1
        for to, entry in leaving.items():
            if state not in leader:
                rows[leader.get(to, to)][state] -= entry
            elif to != own:
                rows[to][state] -= entry
    return [value if state in leader else Fraction(0) for state, value in enumerate(solutions(rows))]


def _no_limit(phases: Matrix, mean: Vector) -> SymbnError:
    def text(values: Vector) -> str:
        return f"({', '.join(decimal_text(v) if isinstance(v, Fraction) else str(v) for v in values[:12])})"

    values = listing(map(text, phases), 4)
    return SymbnError(
        f"there is no limit: the chain is periodic, with period {len(phases)}, and this answer goes round {values}",
        hint=f"Its average over time, which is what a stationary distribution gives, is {text(mean)}.",
    )
