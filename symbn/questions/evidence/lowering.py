"""Uncertain evidence as plain observations, so that no solver need know of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, count
from typing import TypeVar, cast

from msgspec.structs import asdict, replace

from symbn.algebra.formula import Exact
from symbn.algebra.scalar import quoted
from symbn.catalogue import DECISIONS, EACH_STATE, EVIDENCE, INTERVENTIONS, arguments, form_of
from symbn.engine.evidence import unweighed
from symbn.engine.posing import bindings
from symbn.engine.problem import Problem
from symbn.engine.requirements import missing_tables
from symbn.errors import ImpossibleEvidenceError, SymbnError, TooManyTermsError, listing
from symbn.model.events import EACH, Event, Is, Revision, Soft, all_of, conjuncts
from symbn.model.expressions import mapped, run, soft_in
from symbn.model.facts import needs_network
from symbn.model.model import Model
from symbn.model.questions import Actions, Expression, Number, Probability, Question, Sampler
from symbn.model.soft import by_state, report_table, with_reports
from symbn.model.spelling import event_text, term_text
from symbn.questions.dispatch import require_identified
from symbn.questions.probability.posterior import posterior

Q = TypeVar("Q", bound=Question)
_KEEP_ONE = "Keep one of them, and give the others as likelihoods, as in X ~ (0.8, 0.2)."
_SCALE = (
    "{} depends on the scale of the weights, which are taken as the probabilities of their report: as given if they "
    "are numbers up to 1, and otherwise, as for Jeffrey's rule, divided by their sum"
)


def lowered(problem: Problem, question: Q) -> tuple[Problem, Q]:
    """The network with a report for each piece of uncertain evidence, and the question that observes those."""
    if soft_in(question):
        problem, question = _observing(problem, question)
    return revised(problem, question), question


def _observing(problem: Problem, question: Q) -> tuple[Problem, Q]:
    model, method, form = problem.model, problem.clauses.method, form_of(question)
    if model.facts:
        raise needs_network("uncertain evidence")
    if "refuses uncertain evidence" in form.traits:
        raise SymbnError(f"{form.name} takes no uncertain evidence", hint="Give the variable a state.")
    if isinstance(method, Sampler) and (method.worlds or (method.numbers and method.kind != "weighting")):
        hint = "Use weighting(numbers = […]), or any sampler with a seed."
        raise SymbnError("these given samples cannot be weighed by uncertain evidence", hint=hint)
    positions: dict[tuple[Soft, int], int] = {}
    scaled: list[str] = []

    def observed(event: Event, is_asked: bool) -> Event:
        """The same weights twice are two reports, but a probability that is stated twice is stated once."""
        parts, seen = list(conjuncts(event)), defaultdict[Soft, Iterator[int]](count)
        for at, part in enumerate(parts):
            if isinstance(part, Soft):
                if is_asked and isinstance(part, Revision):
                    raise SymbnError("Jeffrey's rule is evidence, and has no probability", hint="Put it after the bar.")
                if is_asked:
                    scaled.append("the probability of a report")
                key = part, 0 if isinstance(part, Revision) else next(seen[part])
                parts[at] = Is(positions.setdefault(key, len(model.variables) + len(positions)), (0,))
        return all_of(parts)

    question = _with_events(question, observed)
    reports = [soft for soft, _ in positions]
    lettered = with_reports(problem.lettered, reports, {})
    model = lettered if model is problem.lettered else with_reports(model, reports, bindings(lettered, problem.clauses))
    if "gives a joint probability" in form.traits:
        scaled.append("the joint probability")
    if scaled:
        model = replace(model, notes=(*model.notes, _SCALE.format(scaled[0])))
    return problem._replace(model=model, lettered=lettered), question


def _with_events(question: Q, change: Callable[[Event, bool], Event]) -> Q:
    """Each event within a question, changed. `change` is told whether it stands before the bar."""
    events = {name: change(its, name != "given") for name, its in asdict(question).items() if isinstance(its, Event)}
    return mapped(replace(question, **events), lambda operand: _with_events(operand, change))


def revised(problem: Problem, question: Question) -> Problem:
    """Jeffrey's rule for the question's own evidence, as the weights q(x) / P(x | the other evidence).

    These depend on the tables, so `lettered` keeps q, and whatever changes a table finds them again.
    """
    model, given = problem.model, all_of(arguments(question, EVIDENCE))
    if not (waiting := unweighed(model, given)):
        return problem
    if any(arguments(question, EACH_STATE)) and "averages over bare names" not in form_of(question).traits:
        raise SymbnError("Jeffrey's rule needs a state for each other variable after the bar", hint="Ask row by row.")
    done = chain(*arguments(question, INTERVENTIONS), *arguments(question, DECISIONS))
    actions = tuple((variable, state) for variable, state in done if state != EACH)
    rest, tables, reports = without(given, list(waiting)), list(model.tables), dict(model.reports)
    for report, soft in waiting.items():
        before, stated = _shares(problem, soft, rest, actions), stated_in(model, report)
        for group, old, new in zip(soft.groups, before, stated, strict=True):
            if new and not old:
                others = f" given {event_text(model, rest)}" if conjuncts(rest) else ""
                raise ImpossibleEvidenceError(
                    f"{term_text(model, Is(soft.variable, group))} cannot happen{others}, so Jeffrey's rule cannot "
                    f"give it the probability {quoted(new)}",
                    hint="Correct the evidence, or the zeros in the tables that rule it out.",
                )
        ratios = [new / old if new else new for new, old in zip(stated, before, strict=True)]
        tables[report] = report_table(by_state(soft, ratios), scaled=True)
        reports[report] = replace(soft, before=tuple(before), after=tuple(stated))
    problem = problem._replace(model=replace(model, tables=tuple(tables), reports=reports))
    if len(waiting) == 1:
        return problem
    for report, soft in waiting.items():
        if _shares(problem, soft, given, actions) != stated_in(model, report):
            raise SymbnError(
                f"{listing(term_text(model, each) for each in waiting.values())} disturb one another, so the answer "
                "would depend on the order in which Jeffrey's rule is applied",
                hint=_KEEP_ONE,
            )
    return problem


def stated_in(model: Model, report: int) -> list[Exact]:
    """What Jeffrey's rule says, with the letters' values."""
    soft = model.reports[report]
    assert isinstance(soft, Revision)
    return list(soft.after) or [model.table(report)[group[0], 0] if group else Fraction(0) for group in soft.groups]


def without(given: Event, reports: Sequence[int]) -> Event:
    return all_of(part for part in conjuncts(given) if not (isinstance(part, Is) and part.variable in reports))


def _shares(problem: Problem, soft: Revision, given: Event, actions: Actions) -> list[Exact]:
    """The probability of each group of states, exactly, since it goes into a table."""
    model, question = problem.model, Probability(over=(soft.variable,), given=given, actions=actions)
    require_identified(model, question)
    found = posterior(problem.exactly().without_working().on(model), question)
    if found.values is None:
        needed = [v for v in found.sums[0].sum_product.selection.tables if found.model.tables[v] is None]
        raise missing_tables(found.model, needed, "Jeffrey's rule") if needed else TooManyTermsError()
    values = cast(Sequence[Exact], found.values)
    return [sum((values[state] for state in group), Fraction(0)) for group in soft.groups]


def as_mixture(model: Model, question: Probability) -> Expression:
    """Σ q(x) P(… | x, the other evidence), for an analysis that needs weights that do not move with the entries."""
    from symbn.language.questions import read_arithmetic

    if not (waiting := unweighed(model, question.given)):
        return question
    if len(waiting) > 1:
        raise SymbnError("several uses of Jeffrey's rule may stop agreeing once an entry changes", hint=_KEEP_ONE)
    ((report, soft),) = waiting.items()
    terms = []
    for group, weight, value in zip(soft.groups, soft.weights, stated_in(model, report), strict=True):
        if value or not isinstance(weight, Fraction):
            given = all_of([Is(soft.variable, group), without(question.given, [report])])
            text = quoted(weight) if isinstance(weight, Fraction) else str(weight)
            share = Number(weight, text) if isinstance(weight, Fraction) else read_arithmetic(model, text)
            terms.append(run("*", [share, replace(question, given=given)]))
    return run("+", terms)
