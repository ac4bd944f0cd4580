"""A number of bits as its sum, and a ranking of what to observe."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from symbn.algebra.bits import bits
from symbn.algebra.scalar import Numeric, decimal_text
from symbn.document.blocks import (
    Bar,
    Block,
    Cell,
    Conclusion,
    Equations,
    Heading,
    Line,
    NumberedStep,
    Paragraph,
    Tabular,
)
from symbn.document.math import Math, Numeral, Word, big, call, product, ratio, row, sub
from symbn.engine.plan.steps import Scope
from symbn.questions.arithmetic.explain.calculation import as_part, has_fractions
from symbn.questions.dispatch import Solved
from symbn.questions.evidence import Entropy, MutualInformation
from symbn.questions.evidence.information import Informants, Information, LogSum, quotient
from symbn.working.brackets import times
from symbn.working.factors import labelled, relation, rounded, shown, sum_of_products
from symbn.working.notation import Notation
from symbn.working.results import briefly, outcome_line
from symbn.working.style import Style

_TERMS_WORKED, _ROWS_SHOWN = 36, 20
_LOG = sub(Word("log"), 2)


def explain(solved: Solved[Information | Informants], style: Style) -> list[Block]:
    result, write = solved.result, Notation(solved.problem.model, style)
    heading = Heading(write.function(result.question))
    if isinstance(result, Information):
        return [heading, *_working(write, result), Conclusion((_in_bits(write, result.question, result.value),))]
    question, entropy = result.question, _in_bits(write, result.target.question, result.target.value)
    blocks = _working(write, result.target)
    if style.working and result.best is not None:
        (first, value), target = result.rows[0], write.named(question.over)
        one = MutualInformation(question.over, (first,), question.given, question.actions, question.each)
        how = "find every other variable's posterior, and multiply by that state's probability."
        rest = "That gives the joint tables. Each row is then summed as this one is."
        step = NumberedStep(("For each state of ", target, f", {how} {rest}"))
        blocks += [entropy, Heading(("The first row, ", write.function(one)), 3), step]
        blocks += [*_sum(write, one, result.best), _in_bits(write, one, value)]
    return [heading, *blocks, Conclusion((entropy, *ranking(write, result.rows, "Bits")))]


def ranking(write: Notation, rows: Sequence[tuple[int, Numeric]], title: str) -> Iterator[Block]:
    """The variables that are worth seeing, each with a bar, and then those that are not."""
    worthless = [variable for variable, value in rows if isinstance(value, Fraction) and not value]
    listed, more = write.style.cut(rows[: len(rows) - len(worthless)], _ROWS_SHOWN)
    sizes = [Fraction(decimal_text(value, 3)) for _, value in listed]
    cells: list[tuple[Cell, ...]] = [
        (write.variable(variable), (rounded(write, value).cell,), Bar(float(size / sizes[0])))
        for (variable, value), size in zip(listed, sizes, strict=True)
    ]
    if cells:
        yield Tabular(tuple(cells), ("Observe", title, ""))
    if more:
        yield Paragraph(f"The other {more:,} give less{write.style.more}.")
    if worthless:
        yield Paragraph(("Nothing is gained by seeing ", write.named(worthless), "."))
    if not rows:
        yield Paragraph("Nothing is left to observe.")


def _in_bits(write: Notation, question: Entropy | MutualInformation, value: Numeric) -> Block:
    line = outcome_line(write, _name(write, question), value)
    return Equations((line._replace(right=row(line.right, Word(" bit" if line.right == Numeral("1") else " bits"))),))


def _name(write: Notation, question: Entropy | MutualInformation) -> Math:
    return write.function(question, lambda given: briefly(given, style=write.style))


def _working(write: Notation, result: Information) -> list[Block]:
    if not write.style.working:
        return []
    title = Heading("The entropy" if isinstance(result.question, Entropy) else "The mutual information", 3)
    return [*as_part(result.distribution, write.style), title, *_sum(write, result.question, result.formula)]


def _sum(write: Notation, question: Entropy | MutualInformation, formula: LogSum) -> Iterator[Block]:
    joint = formula.joint
    number = partial(shown, write, fractions=True) if has_fractions(write.model) else partial(rounded, write)
    given = briefly(write.evidence(question.given, question.actions), style=write.style)

    def general(scopes: Sequence[Scope]) -> Math:
        factors = [write.p(map(write.index, scope), given) for scope in scopes if scope]
        return product(*factors) if factors else Numeral("1")

    def numbers(values: Sequence[Fraction]) -> Math:
        return times(number(value).math for value in values) if values else Numeral("1")

    sums = [big("Σ", write.index(variable)) for variable in joint.scope]
    right = product(*sums, general([joint.scope]), call(_LOG, ratio(general(formula.above), general(formula.below))))
    definition = Equations((Line(_name(write, question), "=", right),))
    yield NumberedStep("Write the definition. A state of probability 0 adds nothing.", (definition,))
    if not write.style.fits(len(joint.cells), _TERMS_WORKED):
        yield NumberedStep(f"Add its {len(joint.cells):,} terms, which are too many to list.")
        return
    lines = []
    for scope in dict.fromkeys(each for each in (*formula.above, *formula.below) if each and each != joint.scope):
        for at, total in joint.marginal(scope).items():
            added = sum_of_products([number(p)] for c, p in joint.cells.items() if joint.part(c, scope) == at)
            left = write.p(write.values(zip(scope, at, strict=True)), given)
            lines.append(Line(left, relation(added), row(added.math, number(total).after(added))))
    if lines:
        yield NumberedStep("Add rows of the joint table for the marginals.", (Equations(tuple(lines)),))
    rows = [
        (
            times([numbers([p]), call(_LOG, ratio(numbers(above), numbers(below)))]),
            rounded(write, bits([(p, quotient(above, below))])).ending,
        )
        for p, above, below in formula.terms()
    ]
    worlds = [dict(zip(joint.scope, cell, strict=True)) for cell in joint.cells]
    yield NumberedStep("Work out each term, and add them.", (labelled(write, worlds, rows),))
