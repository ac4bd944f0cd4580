"""Jeffrey's rule as a mixture, and what the weights of any other uncertain evidence are."""

from collections.abc import Iterator
from itertools import islice

from symbn.catalogue import EVIDENCE, arguments, form_of
from symbn.document.blocks import Block, Equations, Figure, Heading, Inline, Line, NumberedStep, Tabular
from symbn.document.math import Word, product, ratio, row
from symbn.engine.problem import Problem
from symbn.model.events import Event, Is, Revision, Soft, variables_of
from symbn.model.questions import Probability, Question
from symbn.model.soft import by_state, is_scaled
from symbn.questions.arithmetic.explain.calculation import as_part, has_fractions
from symbn.questions.dispatch import Solved
from symbn.questions.evidence.lowering import without
from symbn.questions.evidence.revision import Mixture
from symbn.questions.explaining import retold
from symbn.working.brackets import plus
from symbn.working.factors import is_short, rounded, shown, sum_of_products
from symbn.working.notation import Notation
from symbn.working.results import sides
from symbn.working.style import Style

_REPORTS_SHOWN, _ROWS_WORKED = 8, 16


def explain(solved: Solved[Mixture], style: Style) -> list[Block]:
    return retold(solved, style._replace(figures=False), _working(solved.problem, solved.result, style))


def _working(problem: Problem, result: Mixture, style: Style) -> Iterator[Block]:
    question, parts, write = result.answer.question, result.parts, Notation(result.answer.model, style)
    left = write.p(*sides(write, question))
    terms = (product(shown(write, share).math, write.p(*sides(write, part.question))) for share, part in parts)
    name = write.variable(problem.model.reports[result.report].variable)
    rule = "By Jeffrey's rule, what follows from each state of ", name, " stays, and is weighed by its new probability."
    yield NumberedStep(rule, (Equations((Line(left, "=", plus(terms)),)),))
    for _, part in parts:
        yield from as_part(Solved(problem, part.question, form_of(question).home, part), style)
    lines = []
    for at, cell in enumerate(islice(write.model.worlds(question.over), style.most(_ROWS_WORKED))):
        pairs = [(share, value) for share, part in parts if part.values and (value := part.values[at]) is not None]
        if len(pairs) == len(parts) and is_short(write, [value for _, value in pairs]):
            total = sum_of_products(
                [shown(write, share), (shown if has_fractions(write.model) else rounded)(write, value)]
                for share, value in pairs
            )
            lines.append(Line(write.p(*sides(write, question, cell)), "=" if total.exact else "≈", total.math))
    if lines:
        yield Heading("The mixture", 3)
        yield NumberedStep("Put in the values.", (Equations(tuple(lines)),))


def with_weights(write: Notation, question: Question, blocks: list[Block]) -> list[Block]:
    """A working that opens with the factor that each report adds. One that has parts leaves that to them."""
    events = [question.event] if isinstance(question, Probability) else []
    if "has parts" not in form_of(question).traits:
        events += arguments(question, EVIDENCE)
    start = 2 if isinstance(blocks[1], Figure) else 1
    return [*blocks[:start], *_weighing(write, events), *blocks[start:]]


def _weighing(write: Notation, events: list[Event]) -> Iterator[NumberedStep]:
    reports = [v for event in events for v in variables_of(event) if v in write.model.reports]
    listed, more = write.style.cut(list(dict.fromkeys(reports)), _REPORTS_SHOWN)
    for report in listed:
        soft = write.model.reports[report]
        if isinstance(soft, Revision):
            rest = without(events[-1], [v for v in reports if isinstance(write.model.reports[v], Revision)])
            yield _ratios(write, report, soft, rest)
        else:
            yield _likelihoods(write, report, soft)
    if more:
        yield NumberedStep(f"Each of the other {more:,} reports gives a factor in the same way.")


def _table(write: Notation, report: int, columns: list[tuple[Inline, list[Inline]]]) -> Tabular:
    """A row for each state, which ends in its weight."""
    variable, table = write.model.reports[report].variable, write.model.table(report)
    states = range(write.model.sizes[variable])
    columns = [
        (write.variable(variable), [write.state(variable, state) for state in states]),
        *columns,
        (write.table(report), [(shown(write, table[state, 0]).cell,) for state in states]),
    ]
    return Tabular(tuple(zip(*(cells for _, cells in columns), strict=True)), tuple(title for title, _ in columns))


def _likelihoods(write: Notation, report: int, soft: Soft) -> NumberedStep:
    name, is_divided = write.variable(soft.variable), is_scaled(soft) and sum(soft.weights) != 1
    sentence = write.event(soft), " is a report on ", name, ", so the joint gains its likelihood as a factor."
    scale = " Only the ratios matter, so divide the weights by their sum." if is_divided else ""
    columns: list[tuple[Inline, list[Inline]]] = [("Weight", list(map(write.number, soft.weights)))] if scale else []
    return NumberedStep((sentence, scale), (_table(write, report, columns),))


def _ratios(write: Notation, report: int, soft: Revision, rest: Event) -> NumberedStep:
    name, given = write.variable(soft.variable), write.events(rest)
    head = [name if all(len(group) == 1 for group in soft.groups) else row(Word("group of "), name)]
    old, new = write.p(head, given), write.p(head, [Word("new")])
    columns: list[tuple[Inline, list[Inline]]] = [
        (title, [(shown(write, value).cell,) for value in by_state(soft, values)])
        for title, values in ((old, soft.before), (new, soft.after))
    ]
    stands = " is Jeffrey's rule. From here on it stands for a report with the likelihood "
    scale = ", the new probability over the posterior without it. Only its ratios matter, so scale it to sum to 1."
    return NumberedStep(
        (write.event(Is(report, (0,))), stands, ratio(new, old), scale), (_table(write, report, columns),)
    )
