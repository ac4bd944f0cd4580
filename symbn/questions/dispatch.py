"""From a question to the solver that the catalogue names for it."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from symbn.algebra.formula import Formula
from symbn.algebra.functions import as_equation
from symbn.algebra.scalar import Scalar
from symbn.catalogue import IN_TIME, MIXTURE, ON_FACTS, UNCERTAIN, Home, form_of
from symbn.engine.problem import Problem
from symbn.model.expressions import soft_in
from symbn.model.facts import needs_network
from symbn.model.model import Model
from symbn.model.questions import NO_CLAUSES, Expression, Marginals, Question
from symbn.model.spelling import unknown_text
from symbn.questions.fields import Field, Fields, Result, Valued

if TYPE_CHECKING:
    from symbn.questions.undefined import Undefined

Q = TypeVar("Q", bound=Question)
R = TypeVar("R", bound=Result, covariant=True)


class Solved(Generic[R]):
    """A result, with what was asked and where its explanation lives. Learning and checking have no `question`."""

    def __init__(self, problem: Problem, question: Question | None, home: Home, result: R) -> None:
        self.problem, self.question, self.home, self.result = problem, question, home, result

    @property
    def value(self) -> Scalar | None:
        """The value of an `Expression`. Any other question has none that could stand in a formula."""
        return cast(Valued, self.result).value if isinstance(self.question, Expression) else None

    @cached_property
    def undefined(self) -> "Undefined":
        """Where an answer in letters is undefined. That takes another inference, so it waits until it is wanted."""
        from symbn.questions.undefined import undefined_where

        assert self.question is not None
        return undefined_where(self.problem, self.question, value_of)

    def formula_fields(self, value: Field) -> Fields:
        """The keys that an answer with letters gains: `terms`, `undefined` and, for entries, `symbols`."""
        model = self.problem.model
        fields: Fields = {"terms": list(value.terms)} if isinstance(value, Formula) else {}
        if not isinstance(self.question, Expression | Marginals) or not (fields or self.problem.lettered.letters):
            return fields
        zeros, unexpanded = self.undefined
        conditions = [f"{left} = {right}" for left, right in map(as_equation, zeros)]
        if unexpanded:
            conditions.append("P(evidence) = 0")
        if fields or conditions:
            fields["undefined"] = conditions
        if model.symbols:
            used = value.letters if isinstance(value, Formula) else model.symbols
            fields["symbols"] = {name: unknown_text(model, name) for name in used if name in model.symbols}
        return fields


def solve(problem: Problem, question: Question) -> Solved[Result]:
    """Answer any question. In floats this may raise `UndecidedError`; the caller then asks again exactly."""
    problem, question = observed(problem, question)
    require_identified(problem.model, question)
    home = home_of(problem, question)
    return Solved(problem, question, home, _solver(home)(problem, question))


def observed(problem: Problem, question: Q) -> tuple[Problem, Q]:
    """The problem and the question, with plain observations in place of any uncertain evidence."""
    if not (problem.model.reports or soft_in(question)):
        return problem, question
    return cast(tuple[Problem, Q], UNCERTAIN.load("solver").lowered(problem, question))


def require_identified(model: Model, question: Question) -> None:
    """Refuse an effect that hidden variables confound. A network without any never loads the check."""
    if model.hidden:
        from symbn.questions.identified import refuse_unidentified

        refuse_unidentified(model, question)


def value_of(problem: Problem, expression: Expression) -> Scalar | None:
    return solve(problem, expression).value


def home_of(problem: Problem, question: Question) -> Home:
    """The form's own home, unless time slices, the working of Jeffrey's rule or loose facts lead to another."""
    if problem.model.template is not None:
        home: Home | None = IN_TIME.load("solver").home_in_time(problem, question)
        if home is not None:
            return home
    if problem.model.reports and problem.settings.working and MIXTURE.load("solver").only_revision(problem, question):
        return MIXTURE
    form = form_of(question)
    if problem.model.facts:
        if form.name not in ON_FACTS or problem.clauses != NO_CLAUSES:
            raise needs_network("a clause" if form.name in ON_FACTS else form.name)
        return ON_FACTS[form.name]
    return form.methods.get(problem.clauses.method_name, form.home)


@cache
def _solver(home: Home) -> Callable[[Problem, Question], Result]:
    solver: Callable[[Problem, Question], Result] = getattr(home.load("solver"), home.solver)
    return solver


def known(model: Model, home: Home, result: Result) -> Solved[Result]:
    """A result that answers no question of the language."""
    return Solved(Problem(model, model), None, home, result)
