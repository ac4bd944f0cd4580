"""Filtering, prediction and smoothing, with the messages that the working shows.

The answer is that of elimination. So is each table between states, and each message that follows a gap in a long run.
"""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from symbn.engine.problem import Problem
from symbn.model.events import ALWAYS, Event, conjuncts, fixed_by, variables_of
from symbn.model.questions import Probability
from symbn.questions.fields import Retold
from symbn.questions.probability.posterior import Posterior, posterior
from symbn.questions.time import chain as c
from symbn.questions.time.chain import Chain, Matrix, Vector

SLICES_WORKED = 12
_OBSERVATIONS_WORKED = 4


class ForwardStep(NamedTuple):
    """From the belief `before`, by the transition and the likelihood of what is `seen`. The first has no transition."""

    time: int
    before: Vector
    transition: Matrix | None
    predicted: Vector
    seen: Event
    likelihood: Vector | None
    after: Vector
    is_observed: bool = False
    """Whether the evidence settles the state, so that nothing earlier matters."""
    separately: Sequence[Vector] = ()
    """The likelihood of each of several observations, if the whole is their product."""


class BackwardStep(NamedTuple):
    """P(later evidence | the state at `time`), from the next slice's likelihood and its own such message, `later`."""

    time: int
    transition: Matrix
    seen: Event
    likelihood: Vector | None
    later: Vector
    message: Vector


class Passes(NamedTuple):
    """The messages from both ends to the `asked` slices."""

    chain: Chain
    asked: Collection[int]
    forward: Sequence[ForwardStep]
    backward: Sequence[BackwardStep]


class Filtered(Retold[Posterior], frozen=True):
    passes: Passes
    belief: Vector
    """The asked slice's state, given all the evidence."""
    reading: Matrix | None
    """P(what is asked | state), unless the state is what is asked."""


def messages(problem: Problem, question: Probability, most: int = SLICES_WORKED) -> Filtered:
    answer, chain = posterior(problem.without_working(), question), c.hidden_markov(problem.model, question.given)
    assert chain is not None
    asked = {*question.over, *variables_of(question.event)}
    time = chain.slice_of(asked)
    passes = forward_backward(problem, chain, [time], most)
    belief = passes.forward[-1].after
    if passes.backward:
        belief = c.normalised(c.times(belief, passes.backward[-1].message))
    state, reading = chain.state(time), None
    if len(state) > 1 or asked != set(state):
        reading = c.conditional(problem, chain.model, state, question.event, question.over)
    return Filtered(answer, passes, belief, reading)


def forward_backward(problem: Problem, chain: Chain, asked: Collection[int], most: int) -> Passes:
    ahead, back = forward(problem, chain, min(asked), max(asked), most), _backward(problem, chain, min(asked), most)
    return Passes(chain, asked, list(ahead), list(back))


def worked(slices: range, most: int) -> Sequence[int]:
    """The slices whose arithmetic is shown: of a run of more than `most`, the first few and the last."""
    return slices if len(slices) <= most else [*slices[:3], slices[-1]]


def forward(problem: Problem, chain: Chain, needed: int, last: int, most: int) -> Iterator[ForwardStep]:
    """f = α P(e | X) Σ_x P(X | x) f(x), from the first slice, or from an observed one before those `needed`."""
    known = {variable for variable, _ in fixed_by(chain.given)}
    settled = (time for time in range(needed - 1, chain.first - 1, -1) if known.issuperset(chain.state(time)))
    belief: Vector = ()
    reached = chain.first - 1
    if (start := next(settled, None)) is not None:
        observed = Probability(over=chain.state(start), given=chain.seen(end=start))
        belief = c.entries(problem, chain.model, observed)
        yield ForwardStep(start, belief, None, belief, ALWAYS, None, belief, is_observed=True)
        reached = start
    for time in worked(range(reached + 1, last + 1), most):
        transition, seen = None, chain.seen(time, time)
        if time == chain.first or reached < time - 1:
            state, earlier = chain.state(max(chain.first, time - 1)), chain.seen(end=time - 1)
            belief = c.entries(problem, chain.model, Probability(over=state, given=earlier))
        if time > chain.first:
            transition = c.transition(problem, chain, time)
        predicted = belief if transition is None else c.mixed(belief, transition)
        likelihood = c.likelihood(problem.exactly(), chain, time, seen)
        after = predicted if likelihood is None else c.normalised(c.times(likelihood, predicted))
        separately = _separately(problem.exactly(), chain, time, likelihood)
        yield ForwardStep(time, belief, transition, predicted, seen, likelihood, after, separately=separately)
        belief, reached = after, time


def _separately(problem: Problem, chain: Chain, time: int, likelihood: Vector | None) -> list[Vector]:
    observations = conjuncts(chain.seen(time, time))
    if not 1 < len(observations) <= _OBSERVATIONS_WORKED:
        return []
    each = [c.likelihood(problem, chain, time, part) or () for part in observations]
    return each if reduce(c.times, each) == likelihood else []


def _backward(problem: Problem, chain: Chain, asked: int, most: int) -> Iterator[BackwardStep]:
    """b(X) = Σ_x P(e | x) b(x) P(x | X), from the last evidence back to the asked slice."""
    later: Vector | None = None
    reached = chain.last
    for time in worked(range(chain.last - 1, asked - 1, -1), most):
        transition, seen = c.transition(problem, chain, time + 1), chain.seen(time + 1, time + 1)
        if reached > time + 1:
            later = c.likelihood(problem, chain, time + 1, chain.seen(time + 2))
        later = later or [Fraction(1)] * len(transition[0])
        likelihood = c.likelihood(problem.exactly(), chain, time + 1, seen)
        message = c.mixed(c.times(later, likelihood), list(zip(*transition, strict=True)))
        yield BackwardStep(time, transition, seen, likelihood, later, message)
        later, reached = message, time
