"""The textbook's way to a probability under Jeffrey's rule: a mixture of ordinary posteriors."""

from msgspec.structs import replace

from symbn.algebra.scalar import Scalar
from symbn.engine.problem import Problem
from symbn.model.events import Is, Revision, all_of, variables_of
from symbn.model.questions import Probability, Question
from symbn.questions.evidence.lowering import without
from symbn.questions.fields import Retold
from symbn.questions.probability.posterior import Posterior, posterior

_GROUPS_WORKED = 6


class Mixture(Retold[Posterior], frozen=True):
    """The answer is that of the weights. `parts` has each group's new probability, and the posterior given it."""

    report: int
    parts: tuple[tuple[Scalar, Posterior], ...]


def only_revision(problem: Problem, question: Question) -> tuple[int, Revision] | None:
    """The one use of Jeffrey's rule in a probability that is worked as a mixture."""
    clauses, reports = problem.clauses, problem.model.reports
    if not isinstance(question, Probability) or clauses.order is not None or clauses.method != "elimination":
        return None
    found = [(v, soft) for v in variables_of(question.given) if isinstance(soft := reports.get(v), Revision)]
    return found[0] if len(found) == 1 and len(found[0][1].groups) <= _GROUPS_WORKED else None


def mixture(problem: Problem, question: Probability) -> Mixture:
    found = only_revision(problem, question)
    assert found is not None
    report, soft = found
    rest = without(question.given, [report])
    parts = tuple(
        (share, posterior(problem, replace(question, given=all_of([Is(soft.variable, group), rest]))))
        for group, share in zip(soft.groups, soft.after, strict=True)
        if share
    )
    return Mixture(posterior(problem.without_working(), question), report, parts)
