"""From a solved question to its document, by the explanation that the catalogue names for it."""

from collections.abc import Iterable, Iterator, Sequence

from symbn.algebra.formula import Formula
from symbn.algebra.functions import as_equation, factors, parts
from symbn.algebra.scalar import Scalar
from symbn.catalogue import MIXTURE, form_of
from symbn.document.blocks import Block, Conclusion, Inline, Paragraph
from symbn.document.math import Math, row
from symbn.engine.problem import Problem
from symbn.model.questions import INTERVAL, NO_CLAUSES, Belief, Expression, Probability
from symbn.questions.dispatch import Solved
from symbn.questions.fields import Result, Retold
from symbn.working.notation import Notation, between
from symbn.working.style import Style

_CONDITIONS_SHOWN = 8
_TERMS_REPEATED = 5


def explain(solved: Solved[Result], style: Style) -> list[Block]:
    """How the question was read, the working if the style asks for it, the conclusion, and notes on the network."""
    problem, question = solved.problem, solved.question
    heading, *rest = blocks_of(solved, style)
    if style.figures and style.working and question is not None and "with" in form_of(question).clauses:
        from symbn.working.given import with_given

        rest = with_given(Notation(problem.model, style), question, rest)
    if clauses := between("; ", _clauses(problem, Notation(problem.lettered, style))):
        rest.insert(0, Paragraph(clauses))
    notes = () if question is None else problem.model.notes
    return [heading, *rest, *(Paragraph(f"Note: {note}.") for note in notes)]


def blocks_of(solved: Solved[Result], style: Style) -> list[Block]:
    """The heading, the working and the conclusion alone, as for a result within another."""
    model, question = solved.problem.model, solved.question
    blocks = list(solved.home.load("explanation").explain(solved, style))
    if model.reports and style.working and question is not None and solved.home is not MIXTURE:
        return list(MIXTURE.load("explanation").with_weights(Notation(model, style), question, blocks))
    return blocks


def retold(solved: Solved[Retold[Result]], style: Style, working: Iterable[Block]) -> list[Block]:
    """The answer as its usual solver shows it, with this working before the conclusion."""
    assert solved.question is not None
    usual = Solved(solved.problem, solved.question, form_of(solved.question).home, solved.result.answer)
    blocks = blocks_of(usual, style._replace(working=False))
    at = next(at for at, block in enumerate(blocks) if isinstance(block, Conclusion))
    return [*blocks[:at], *working, *blocks[at:]]


def by_cells(problem: Problem, style: Style, questions: Sequence[Probability]) -> list[Block]:
    """The working that adds cells, if one joint table has all that is asked, and no other method was chosen."""
    clauses = problem.clauses
    if not problem.model.joints or clauses.order or clauses.method != NO_CLAUSES.method:
        return []
    from symbn.working.cells import adding

    return list(adding(Notation(problem.model, style), questions))


def _clauses(problem: Problem, write: Notation) -> Iterator[Inline]:
    clauses = problem.clauses
    settings: list[Math] = [row(write.unknown(u), "=", write.expression(value)) for u, value in clauses.changes]
    settings += [write.belief(unknown, Belief(INTERVAL, (low, high))) for unknown, low, high in clauses.box]
    settings += [write.belief(unknown, prior) for unknown, prior in clauses.priors]
    changed = {unknown for unknown, *_ in (*clauses.changes, *clauses.box, *clauses.priors)}
    lets: dict[str, Scalar] = {
        **problem.values,
        **{n: its for n, its in problem.lettered.derived.items() if n not in clauses.symbols},
    }
    settings += [row(write.letter(name), "=", write.number(its)) for name, its in lets.items() if name not in changed]
    if settings:
        yield "with ", write.listed(settings)
    if clauses.symbols == "*":
        yield "in terms of every entry"
    elif clauses.symbols:
        yield "in terms of ", write.listed([write.unknown(unknown) for unknown in clauses.symbols])
    if clauses.over:
        yield (
            "over ",
            write.listed([write.variable(u) if isinstance(u, int) else write.unknown(u) for u in clauses.over]),
        )
    if clauses.equal_shares:
        yield "the rest of a changed row shared equally"
    if clauses.order:
        order = clauses.order
        yield "order ", order if isinstance(order, str) else write.variables(order)
    if clauses.method != NO_CLAUSES.method:
        yield f"using {clauses.method_name}"


def undefined_blocks(solved: Solved[Result], write: Notation) -> list[Block]:
    """`Undefined where p = 0.`; nothing if the answer is defined everywhere."""
    if not solved.problem.lettered.letters and not isinstance(solved.value, Formula):
        return []
    (zeros, unexpanded), value = solved.undefined, solved.value
    below = factors(parts(value)[1]) if isinstance(value, Formula) else []
    long = [zero for zero in zeros if sum(zero.terms) > _TERMS_REPEATED and zero in below]
    zeros = tuple(zero for zero in zeros if zero not in long)
    shown, more = write.style.cut(zeros, _CONDITIONS_SHOWN)
    conditions: list[Inline] = [row(write.number(a), "=", write.number(b)) for a, b in map(as_equation, shown)]
    if long:
        conditions.append("the denominator is 0")
    if more:
        conditions.append(f"one of {more:,} more factors is 0")
    if unexpanded:
        conditions.append("the evidence has probability zero")
    if not conditions:
        return []
    return [Paragraph(("Undefined where ", *between(" or ", conditions), "."))]


def charts(write: Notation, of: Expression, value: Scalar | None) -> list[Block]:
    """The curve or the map of a formula in one or two of the network's letters, where the format shows figures."""
    if not (write.style.figures and write.model.letters and isinstance(value, Formula)):
        return []
    from symbn.algebra.regions import Span
    from symbn.working.charts import figures, formula_chart

    return figures(formula_chart(write, of, [(Span(None, None), value)], ()))
