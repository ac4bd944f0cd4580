"""Arithmetic on answers: each part's own working, then the formula with their values put in."""

from symbn.document.blocks import Block, Conclusion, Equations, Heading, Line, NumberedStep
from symbn.document.math import Math
from symbn.engine.problem import Problem
from symbn.model.expressions import leaves
from symbn.model.model import Model
from symbn.model.questions import Expression, Letter
from symbn.model.sums import table_of
from symbn.model.table import Table
from symbn.questions.arithmetic.calculation import Calculation
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import blocks_of, charts, undefined_blocks
from symbn.questions.fields import Result
from symbn.working.factors import is_short, relation, shown
from symbn.working.notation import Notation
from symbn.working.results import conclusion, equation, short
from symbn.working.style import Style

_PARTS_WORKED = 12


def explain(solved: Solved[Calculation], style: Style) -> list[Block]:
    problem, result = solved.problem, solved.result
    write = Notation(problem.model, style)
    formula = write.expression(result.question)
    blocks: list[Block] = [Heading(formula)]
    if result.value is None:
        missing = [part for part, answer in result.parts.items() if answer.value is None]
        blocks += [block for part in missing[:_PARTS_WORKED] for block in as_part(result.parts[part], style)]
        lacking = write.listed([write.expression(part) for part in missing])
        return [*blocks, conclusion(("The formula has no value, since there is none for ", lacking, "."))]
    if style.working:
        blocks += working(problem, result, write)
    answer = Conclusion((equation(write, formula, result.value), *undefined_blocks(solved, write)))
    return [*blocks, answer, *charts(write, result.question, result.value)]


def by_formula(problem: Problem, rule: str, left: Math, result: Calculation, write: Notation) -> list[Block]:
    """The rule by which something equals a formula, and then that formula's working."""
    formula = Equations((Line(left, "=", short(write, result.question)),))
    return [NumberedStep(rule, (formula,)), *working(problem, result, write, left)]


def working(problem: Problem, result: Calculation, write: Notation, left: Math | None = None) -> list[Block]:
    """Parts that are entries of the tables are read off; the others are derived."""
    values = {part: answer.value for part, answer in result.parts.items() if answer.value is not None}
    tables = {part: table for part in result.parts if (table := _table_holding(problem.model, part)) is not None}
    derived = [part for part in result.parts if part not in tables]
    blocks: list[Block] = []
    if not write.style.fits(len(derived), _PARTS_WORKED):
        blocks.append(NumberedStep(f"Find the {len(derived):,} parts. Their working is left out."))
    elif derived:
        blocks += [block for part in derived for block in as_part(result.parts[part], write.style)]
        if result.question in derived:
            return blocks
        blocks.append(Heading("The formula", 3))
    if not is_short(write, values.values()):
        return blocks
    known = {Letter(name): value for name, value in problem.values.items()} | dict(values)
    parts = [part for part in leaves(result.question) if part in known]
    usual = left is not None and has_fractions(problem.model)
    numbers = {part: shown(write, known[part], tables[part].fractions if part in tables else usual) for part in parts}
    if tables:
        lines = (Line(write.expression(part), relation(numbers[part]), numbers[part].math) for part in tables)
        blocks.append(NumberedStep("Read from the tables.", (Equations(tuple(lines)),)))
    if numbers and result.question not in tables:
        filled = write.expression(result.question, lambda part: numbers[part].math if part in numbers else None)
        line = Line(left or write.expression(result.question), relation(*numbers.values()), filled)
        blocks.append(NumberedStep("Put in the values.", (Equations((line,)),)))
    return blocks


def has_fractions(model: Model) -> bool:
    """Whether some entry was written as a fraction, so that the working should keep to them."""
    return any(isinstance(table, Table) and table.fractions for table in model.tables)


def _table_holding(model: Model, part: Expression) -> Table | None:
    """The table of which the part is one entry, if there is one."""
    family = None if model.facts else table_of(model, part)
    if family is None or family[-1][0] in model.in_joints:
        return None
    table = model.tables[family[-1][0]]
    return table if isinstance(table, Table) else None


def as_part(solved: Solved[Result], style: Style) -> list[Block]:
    """A part's own answer, under a lesser heading and not highlighted."""
    blocks: list[Block] = []
    for block in blocks_of(solved, style._replace(figures=False)):
        if isinstance(block, Heading) and block.level < 3:
            blocks.append(Heading(("Find ", block.content), 3))
        else:
            blocks += block.body if isinstance(block, Conclusion) else [block]
    return blocks
