"""The most likely path, with Viterbi's messages for the working. The path itself is that of elimination."""

from collections.abc import Sequence
from typing import NamedTuple

from symbn.algebra.scalar import Numeric, Scalar
from symbn.engine.problem import Problem
from symbn.model.events import Event
from symbn.model.questions import Probability
from symbn.questions.fields import Retold
from symbn.questions.most_probable import MostProbable
from symbn.questions.most_probable.maximising import Maximisation, most_probable
from symbn.questions.time import chain as c
from symbn.questions.time.chain import Chain, Matrix, Vector
from symbn.questions.time.messages import SLICES_WORKED, ForwardStep, forward, worked


class MaxStep(NamedTuple):
    """m = P(e | X) max_x P(X | x) m(x). `sources` holds, for each state, those before it that reach the maximum."""

    time: int
    before: Vector
    transition: Matrix
    seen: Event
    likelihood: Vector | None
    sources: Sequence[Sequence[int]]
    message: Vector


class LikeliestPath(Retold[Maximisation], frozen=True):
    chain: Chain
    start: Sequence[ForwardStep]
    """The first message is the filtered belief, as in Russell and Norvig."""
    steps: Sequence[MaxStep]
    last: int
    scale: Scalar
    """The probability of the evidence after the first message, given that up to it."""


def greatest(values: Vector) -> Scalar:
    return max(value for value in values if isinstance(value, Numeric))


def viterbi(problem: Problem, question: MostProbable, most: int = SLICES_WORKED) -> LikeliestPath:
    answer = most_probable(problem.without_working(), question)
    chain, exact = c.hidden_markov(problem.model, question.given), problem.exactly()
    assert chain is not None
    slices = [int(chain.time(variable)) for variable in answer.best[0] if variable in chain.model.moments]
    start, steps = list(forward(exact, chain, min(slices), min(slices), most)), []
    before, later = start[-1].after, range(min(slices) + 1, max(slices) + 1)
    for time in later if len(worked(later, most)) == len(later) else later[:3]:
        transition, seen = c.transition(exact, chain, time), chain.seen(time, time)
        columns = [c.times(before, column) for column in zip(*transition, strict=True)]
        best, likelihood = list(map(greatest, columns)), c.likelihood(exact, chain, time, seen)
        sources = [[at for at, way in enumerate(ways) if way == most] for ways, most in zip(columns, best, strict=True)]
        steps.append(MaxStep(time, before, transition, seen, likelihood, sources, c.times(best, likelihood)))
        before = steps[-1].message
    early = Probability(chain.seen(end=min(slices)))
    scale = answer.evidence / c.entries(problem, chain.model, early)[0]
    return LikeliestPath(answer, chain, start, steps, max(slices), scale)
