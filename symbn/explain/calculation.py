"""Arithmetic on answers: each part's own working, then the formula with their values put in."""

from symbn.document.blocks import Block, Equations, Heading, Line, Paragraph, Result, Step
from symbn.document.math import Math
from symbn.explain.dispatch import blocks_of
from symbn.explain.factors import Shown, is_short, relation, shown
from symbn.explain.formulas import undefined_blocks
from symbn.explain.notation import Notation, Style
from symbn.explain.results import outcome_line
from symbn.model.questions import Expression, Letter
from symbn.tasks.calculation import Calculation, value_of
from symbn.tasks.problem import Problem

_PARTS_WORKED = 12


def explain(problem: Problem, result: Calculation, style: Style) -> list[Block]:
    write = Notation(problem.model, style)
    formula = write.expression(result.question)
    blocks: list[Block] = [Heading(formula)]
    values = {part: value_of(answer) for part, answer in result.parts.items()}
    if result.value is None:
        missing = [part for part, value in values.items() if value is None]
        blocks += [block for part in missing[:_PARTS_WORKED] for block in _part(problem, result, part, style)]
        lacking = write.listed([write.expression(part) for part in missing])
        return [*blocks, Result((Paragraph(("The formula has no value, since there is none for ", lacking, ".")),))]
    values |= {Letter(name): value for name, value in problem.values.items()}
    if style.working and result.parts:
        if len(result.parts) <= _PARTS_WORKED or style.full:
            blocks += [block for part in result.parts for block in _part(problem, result, part, style)]
            blocks.append(Heading("The formula", 3))
        else:
            blocks.append(Step(f"Find the {len(result.parts):,} parts. Their working is left out; --full shows it."))
    if style.working and is_short(write, values.values()):
        used: list[Shown] = []

        def leaf(part: Expression) -> Math | None:
            if part not in values:
                return None
            used.append(shown(write, values[part]))
            return used[-1].math

        numbers = write.expression(result.question, leaf)
        if used:
            blocks.append(Step("Put in the values.", (Equations((Line(formula, relation(*used), numbers),)),)))
    answer = Equations((outcome_line(write, formula, result.value),))
    return [*blocks, Result((answer, *undefined_blocks(problem, result, write)))]


def _part(problem: Problem, result: Calculation, part: Expression, style: Style) -> list[Block]:
    """A part's own answer, under a lesser heading and not highlighted."""
    blocks: list[Block] = []
    for block in blocks_of(problem, result.parts[part], style._replace(figures=False)):
        if isinstance(block, Heading):
            blocks.append(Heading(("Find ", block.content), 3))
        else:
            blocks += block.body if isinstance(block, Result) else [block]
    return blocks
