"""A derivative: the row's co-variation, the formula as a function, the quotient rule, the value."""

from collections.abc import Iterator

from symbn.algebra.formula import Exact, Formula, letter
from symbn.algebra.functions import derivative, hyperbola, parts, whole_parts
from symbn.document.blocks import Block, Conclusion, Heading, NumberedStep, Paragraph, chain
from symbn.document.math import Math, fenced, joined, ratio, row, sup
from symbn.model.questions import Derivative
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import undefined_blocks
from symbn.questions.sensitivity.derivative import Derived, Differentiation
from symbn.questions.sensitivity.explain.charts import function_chart
from symbn.questions.sensitivity.explain.functions import (
    coefficient_names,
    formula_lines,
    function_steps,
    hyperbola_math,
)
from symbn.questions.sensitivity.function import SensitivityFunction
from symbn.working.brackets import bracketed, times
from symbn.working.charts import figures
from symbn.working.notation import Notation
from symbn.working.results import equation, short
from symbn.working.style import Style

_TERMS_IN_THE_RULE = 12


def explain(solved: Solved[Derived], style: Style) -> list[Block]:
    result, write = solved.result, Notation(solved.problem.model, style)
    blocks: list[Block] = [Heading(write.expression(result.question))]
    if style.working:
        blocks += _working(result, result.function, Notation(result.function.problem.model, style))
    answer = equation(write, short(write, result.question), result.value)
    blocks.append(Conclusion((answer, *undefined_blocks(solved, write))))
    if style.figures and len(set(result.question.by)) <= 2:
        function = result.function
        blocks += figures(function_chart(function, Notation(function.problem.model, style)))
    return blocks


def _working(result: Derived, function: SensitivityFunction, write: Notation) -> Iterator[Block]:
    of, names = result.question.of, [write.letter(name) for name in function.names.values()]
    yield from function_steps(function, write)
    yield NumberedStep(("As a function of ", write.listed(names), ":"), tuple(formula_lines(write, of, function)))
    for count, step in enumerate(result.steps, 1):
        yield _differentiation(write, short(write, Derivative(of, tuple(s.name for s in result.steps[:count]))), step)
    known = [name for name in function.names.values() if name in function.point]
    if point := [row(write.letter(name), "=", write.number(function.point[name])) for name in known]:
        answer = equation(write, short(write, result.question), result.value)
        yield NumberedStep(("Put in ", write.listed(point), "."), (answer,))


def _differentiation(write: Notation, left: Math, step: Differentiation) -> NumberedStep:
    name, before, after = step
    x, number = write.letter(name), write.number
    if not isinstance(before, Formula) or not derivative(parts(before)[1], name):
        return NumberedStep(("Differentiate by ", x, "."), (chain(left, number(after)),))
    sentence = ("Differentiate by ", x, ", with the quotient rule.")
    if sum(before.terms) > _TERMS_IN_THE_RULE:
        return NumberedStep(sentence, (chain(left, number(after)),))
    if (coefficients := hyperbola(before, name)) is None:
        top, bottom = whole_parts(before)
        worked = _rule(write, derivative(top, name), bottom, top, derivative(bottom, name), number(bottom))
        return NumberedStep(sentence, (chain(left, worked, number(after)),))
    curve, general = hyperbola_math(write, x)
    values = joined(",", (row(n, "=", number(v)) for n, v in zip(coefficient_names(write), coefficients, strict=True)))
    form = Paragraph(("It has the form ", curve, ", with ", values, "."))
    first, second, third, fourth = coefficients
    worked = _rule(write, first, fourth, second, third, number(third * letter(name) + fourth))
    return NumberedStep(sentence, (form, chain(left, general, worked, number(after))))


def _rule(write: Notation, first: Exact, second: Exact, third: Exact, fourth: Exact, below: Math) -> Math:
    ours, theirs = (times(map(write.number, pair)) for pair in ((first, second), (third, fourth)))
    return ratio(row(ours, "-", bracketed(theirs)), sup(fenced(below), 2))
