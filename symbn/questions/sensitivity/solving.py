"""solve(left relation right, unknown): the values of one entry or letter that meet a constraint, exactly."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from symbn.algebra.clock import time_limit
from symbn.algebra.formula import Exact
from symbn.algebra.functions import coefficients, letters_of, parts
from symbn.algebra.regions import EVERYWHERE, UNIT, Span, region, sign_changes
from symbn.algebra.roots import Real, decimal_of, real_roots, sign_at
from symbn.algebra.scalar import Numeric
from symbn.engine.problem import Problem
from symbn.engine.requirements import missing_values
from symbn.model.expressions import leaves, run
from symbn.model.letters import entries_in, is_probability
from symbn.model.questions import Expression, Letter, Relation
from symbn.questions.fields import ExactOr, Fields
from symbn.questions.sensitivity import Constraint, Solve
from symbn.questions.sensitivity.function import Pieces, SensitivityFunction, function_of

SIGNS: dict[Relation, tuple[int, ...]] = {"=": (0,), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class SolutionSet(NamedTuple):
    question: Solve
    function: SensitivityFunction
    """left − right."""
    domain: Span
    spans: Sequence[Span]
    rejected: Sequence[tuple[Real, str]] = ()
    """The roots that are not solutions, each with the reason."""
    general: Exact | None = None
    """The solution as a formula, where other letters have no value."""

    @property
    def name(self) -> str:
        (name,) = self.function.names.values()
        return name

    def fields(self) -> Fields:
        if self.general is not None:
            return {"value": self.general, "solutions": [self.general]}
        fields: Fields = {"value": None}
        spans = self.spans
        if self.question.relation == "=":
            points = [span.point for span in spans if span.point is not None]
            if len(points) == len(spans) == 1:
                fields = {"value": points[0], "decimal": decimal_of(points[0])}
            fields |= {"solutions": points, "decimals": list(map(decimal_of, points))}
            if not (spans := [span for span in spans if span.point is None]):
                return fields
        else:
            fields["decimals"] = [span.decimals() for span in spans]
        intervals = [ExactOr(span[:2], span.decimals) for span in spans]
        return fields | {"intervals": intervals, "closed": [span.closed for span in spans]}


def difference(question: Constraint) -> Expression:
    return run("-", [question.left, question.right])


def holds(relation: Relation, gap: Numeric) -> bool:
    """Whether the relation holds between two sides with this difference."""
    return (gap > 0) - (gap < 0) in SIGNS[relation]


def meeting(
    gap: Pieces, relation: Relation, domain: Span, guards: Sequence[Exact], is_allowed: Callable[[Real], bool]
) -> list[Span]:
    """Where the relation holds, among the allowed values. Being allowed changes only with the signs of the `guards`."""

    def meets(x: Real) -> bool:
        return any(sign in SIGNS[relation] for sign in sign_in(gap, x)) and is_allowed(x)

    return region(domain, cuts_of(gap, guards), meets)


def cuts_of(pieces: Pieces, guards: Sequence[Exact] = ()) -> list[Real]:
    """Where the sign of a function, or of one of the guards, may change."""
    ends = [end for span, _ in pieces for end in span[:2] if end is not None]
    return [*sign_changes([*(formula for _, formula in pieces), *guards]), *ends]


def sign_in(pieces: Pieces, x: Real) -> list[int | None]:
    """The sign at x by the first piece that holds it. The list is empty if none does."""
    return [sign_at(formula, x) for span, formula in pieces if span.holds(x)][:1]


def solve_for(problem: Problem, question: Solve) -> SolutionSet:
    with time_limit("solving this", problem.settings.resources.seconds):
        return _solve(problem, question)


def _solve(problem: Problem, question: Solve) -> SolutionSet:
    function = function_of(problem, difference(question), [question.unknown])
    name = function.names[question.unknown]
    domain = _domain(function, name)
    if others := function.others:
        rising = coefficients(parts(function.formula)[0], name)
        if question.relation != "=" or len(rising) != 2:
            raise missing_values(problem.model, others)
        return SolutionSet(question, function, domain, (), general=-rising[0] / rising[1])
    entries = entries_in(function.problem.model, name)
    zeros = [z for z in function.undefined() if letters_of(z) == (name,)]

    def fault(x: Real) -> str:
        if not domain.holds(x):
            return "it is not from 0 to 1"
        if any(sign_at(entry, x) in (-1, None) for entry in entries):
            return "it takes an entry out of [0, 1]"
        return "the question is undefined there" if not all(sign_at(zero, x) for zero in zeros) else ""

    roots = [x for span, formula in function.pieces for x in real_roots(formula) if span.holds(x)]
    rejected = [(x, fault(x)) for x in roots if fault(x)]
    spans = meeting(function.pieces, question.relation, domain, [*entries, *zeros], lambda x: not fault(x))
    return SolutionSet(question, function, domain, spans, rejected)


def _letters_in(expression: Expression) -> list[str]:
    return [part.name for part in leaves(expression) if isinstance(part, Letter)]


def _domain(function: SensitivityFunction, name: str) -> Span:
    """[0, 1] for a probability. Any other letter is confined only by the entries.

    It is also judged before the other letters get their values, which may cancel this one: p in p·q, with q = 0.
    """
    problem, names = function.problem, {name}
    for _ in problem.clauses.changes:
        names |= {
            changed
            for changed, value in problem.clauses.changes
            if isinstance(changed, str) and not names.isdisjoint(_letters_in(value))
        }
    used = [*_letters_in(function.expression), *problem.lettered.letters]
    if not 0 <= problem.model.values.get(name, 0) <= 1:
        return EVERYWHERE
    written = replace(problem.lettered, values=problem.model.values)
    if name in problem.model.letters:
        is_unit = is_probability(problem.model, name) or is_probability(written, name)
    else:  # `with` may have replaced the entries that held it.
        is_unit = names.isdisjoint(used) or any(is_probability(written, each) for each in names)
    return UNIT if is_unit else EVERYWHERE
