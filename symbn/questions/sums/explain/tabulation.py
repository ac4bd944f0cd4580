"""A sum or a table, worked from its innermost Σ outward."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from symbn.document.blocks import Block, Conclusion, Equations, Heading, Line, NumberedStep, Paragraph, Tabular
from symbn.document.math import Math, Word, call, ratio, row
from symbn.model.expressions import Row, free_indices, leaves, rows, substituted, without_normaliser
from symbn.model.questions import Expression, Index, Probability, Sum, Tabulation
from symbn.model.sums import table_of
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import charts, undefined_blocks
from symbn.questions.sums.grids import ValueGrid
from symbn.questions.sums.tabulation import Tabulated
from symbn.working.brackets import plus
from symbn.working.factors import Shown, is_short, relation, shown
from symbn.working.notation import Notation
from symbn.working.results import conclusion, outcomes
from symbn.working.style import Style

_ROWS_LISTED = 1024


def explain(solved: Solved[Tabulated], style: Style) -> list[Block]:
    write, result = Notation(solved.problem.model, style), solved.result
    formula = write.expression(result.question)
    if result.grid is None:
        return [Heading(formula), conclusion("The formula has no value, since a table that it needs is missing.")]
    cells, more = style.cut(result.cells(), _ROWS_LISTED)
    lines = outcomes(write, [(_label(write, at) if at else formula, value) for at, value in cells])
    if more:
        lines.append(Paragraph(f"These are the first {len(cells):,} of {len(cells) + more:,} rows{style.more}."))
    if result.over:
        lines.insert(0, Equations((Line(call("f", *write.values(result.over)), "=", formula),)))
    answer = Conclusion((*lines, *undefined_blocks(solved, write)))
    working = _working(write, result) if style.working else ()
    return [Heading(formula), *working, answer, *charts(write, result.question, result.value)]


def _label(write: Notation, at: Row) -> Math:
    return call("f", *(write.value(index.variable, state) for index, state in at.items()))


def _working(write: Notation, result: Tabulated) -> Iterator[Block]:
    values = [value for grid in result.parts.values() for value in grid.values.flat if value is not None]
    if not result.parts or not is_short(write, values):
        yield NumberedStep("Sum out one variable at a time, as for a posterior. The terms are too many to write out.")
        return
    whole = result.question.of if isinstance(result.question, Tabulation) else result.question
    whole = without_normaliser(whole) or whole
    numbers: dict[Expression, int] = {}

    def named(bound: Sequence[Index], part: Expression) -> Math | None:
        """A sum that is already worked out is a factor, with a number."""
        return write.factor(numbers[part], write.within(bound).values(free_indices(part))) if part in numbers else None

    for part, grid in result.parts.items():
        if isinstance(part, Probability) and not table_of(write.model, part):
            lines = []
            for at in rows(grid.axes, write.model.sizes):
                cell, number = substituted(part, at, write.model.sizes), _number(write, grid, at)
                lines.append(Line(write.expression(cell), relation(number), number.math))
            yield NumberedStep(("Infer ", write.expression(part), ", which is no table."), (Equations(tuple(lines)),))
        elif isinstance(part, Sum):
            formula = write.expression(part, partial(named, part.over))
            numbers[part] = len(numbers) + 1
            variables = write.named(index.variable for index in part.over)
            sentence = ("Maximise over " if part.maximise else "Sum out ", variables, ".")
            table = _worked(write, part, result.parts)
            yield NumberedStep(sentence, (table,), row(named((), part) or "…", "=", formula))
    if not isinstance(whole, Sum):
        formula = write.expression(whole, partial(named, ()))
        yield NumberedStep("Put in the values.", (_worked(write, whole, result.parts),), formula)
    if result.total is not None:
        total = shown(write, result.total)
        yield NumberedStep(
            "Normalise: divide each row by their total.", (), row(write.alpha, relation(total), ratio(1, total.math))
        )


def _number(write: Notation, grid: ValueGrid, at: Row) -> Shown:
    return Shown(Word("undefined")) if (value := grid.at(at)) is None else shown(write, value)


def _worked(write: Notation, part: Expression, grids: Mapping[Expression, ValueGrid]) -> Tabular:
    """A line of arithmetic for each state of the part's free indices."""
    over, body, states = (part.over, part.body, part.states) if isinstance(part, Sum) else ((), part, ())
    lines = []
    for at in rows(free_indices(part), write.model.sizes):
        used, terms = [value := _number(write, grids[part], at)], []
        for inner in rows(over, write.model.sizes):
            if not states or inner[over[0]] in states:
                numbers = {each: _number(write, grids[each], {**at, **inner}) for each in leaves(body)}
                terms.append(write.expression(body, {each: number.math for each, number in numbers.items()}.get))
                used += numbers.values()
        working = call("max", *terms) if isinstance(part, Sum) and part.maximise else plus(terms)
        labels = (write.value(index.variable, state) for index, state in at.items())
        lines.append((*labels, working, row(relation(*used), value.math)))
    return Tabular(tuple(lines))
