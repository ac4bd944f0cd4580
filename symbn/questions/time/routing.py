"""Which questions about a network with time slices have a solver, or a working, of their own."""

from symbn import catalogue
from symbn.catalogue import Home, form_of
from symbn.engine.problem import Problem
from symbn.errors import SymbnError
from symbn.model.events import fixed_by, variables_of
from symbn.model.questions import Probability, Question
from symbn.questions.most_probable import MostProbable
from symbn.questions.time.chain import Chain, hidden_markov

_MADE_OF_PROBABILITIES = ("a formula", "==", "<", "E", "Var", "diff", "solve")
_VARYING = ("sensitivity", "tune", "range", "regions", "spread")


def home_in_time(problem: Problem, question: Question) -> Home | None:
    model, clauses = problem.model, problem.clauses
    is_plain = clauses.order is None and clauses.method == "elimination"
    if model.at_infinity:
        if not is_plain or form_of(question).name not in ("P", *_MADE_OF_PROBABILITIES, *_VARYING):
            hint = "Ask for a probability, with no `order` or `using`, or name a late slice by its number."
            raise SymbnError("the slice inf is a limit of probabilities, and is not in the network", hint=hint)
        if model.reports:
            raise SymbnError("the slice inf takes no uncertain evidence", hint="Name a late slice by its number.")
        if isinstance(question, Probability):
            named = (*question.over, *question.each, *variables_of(question.event), *variables_of(question.given))
            return None if model.at_infinity.isdisjoint([*named, *dict(question.actions)]) else catalogue.LONG_RUN
    if not (problem.settings.working and is_plain and isinstance(question, Probability | MostProbable)):
        return None
    if question.actions or (chain := hidden_markov(model, question.given)) is None:
        return None
    if isinstance(question, Probability):
        return catalogue.MESSAGES if _is_of_one_slice(chain, question) else None
    return catalogue.VITERBI if _is_of_a_path(chain, question) and not model.letters else None


def _is_of_one_slice(chain: Chain, question: Probability) -> bool:
    """Whether it asks about a slice's state, or about sensors that come after all the evidence."""
    asked = {*question.over, *variables_of(question.event)}
    time = chain.slice_of(asked)
    if question.each or max(time, chain.last) <= chain.first:
        return False
    return all(chain.last < chain.time(sensor) == time for sensor in asked.difference(chain.state(time)))


def _is_of_a_path(chain: Chain, question: MostProbable) -> bool:
    """Whether it asks for the states of all slices from one of the first two, at least as far as the evidence goes."""
    model, known = chain.model, {variable for variable, _ in fixed_by(question.given)}
    asked = set(range(len(model.names)) if question.over is None else question.over) - known
    slices = {int(chain.time(variable)) for variable in asked if variable in model.moments}
    if len(slices) < 2 or min(slices) > chain.first + 1 or max(slices) < chain.last:
        return False
    return asked == {variable for time in range(min(slices), max(slices) + 1) for variable in chain.state(time)} - known
