"""series(X[1..n] | evidence): each variable's own distribution, from one plan and its reverse pass."""

from symbn.engine.evidence import refuse_impossible
from symbn.engine.problem import Problem
from symbn.model.questions import Marginals
from symbn.questions.fields import Retold
from symbn.questions.probability.marginals import AllMarginals, marginals
from symbn.questions.time import Course
from symbn.questions.time.chain import hidden_markov
from symbn.questions.time.messages import SLICES_WORKED, Passes, forward_backward


class Marginalised(Retold[AllMarginals], frozen=True):
    question: Course
    passes: Passes | None
    """For the working, where each variable is the whole state of its slice."""


def series(problem: Problem, question: Course) -> Marginalised:
    passes = passes_for(problem, question)
    found = marginals(problem.without_working() if passes else problem, Marginals(question.given, question.actions))
    return Marginalised(found._replace(values={v: found.values[v] for v in question.over}), question, passes)


def passes_for(problem: Problem, question: Course, most: int = SLICES_WORKED) -> Passes | None:
    if not problem.settings.working or problem.model.template is None or question.actions:
        return None
    if (chain := hidden_markov(problem.model, question.given)) is None:
        return None
    if any(v in chain.constants or chain.state(int(chain.time(v))) != (v,) for v in question.over):
        return None
    refuse_impossible(problem, question.given)
    return forward_backward(problem, chain, {int(chain.time(variable)) for variable in question.over}, most)
