"""The solutions of an equation or an inequality."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count, pairwise

from symbn.algebra.formula import Formula
from symbn.algebra.functions import parts, whole_parts
from symbn.algebra.refined import Refined
from symbn.algebra.regions import Span
from symbn.algebra.roots import Real, ascending, between
from symbn.document.blocks import Block, Conclusion, Equations, Heading, Inline, Line, NumberedStep, Paragraph, bullets
from symbn.document.figures import Chart
from symbn.document.math import Math, Word, joined, row
from symbn.model.expressions import fold
from symbn.questions.dispatch import Solved
from symbn.questions.sensitivity import Constraint
from symbn.questions.sensitivity.explain.functions import formula_lines, function_steps
from symbn.questions.sensitivity.solving import SolutionSet, cuts_of, sign_in
from symbn.working import charts
from symbn.working.notation import RELATION_SIGNS, Notation
from symbn.working.reals import defining, is_short, near, real_line, span_math
from symbn.working.results import short
from symbn.working.style import Style


def constraint_math(write: Notation, question: Constraint) -> Math:
    sign = RELATION_SIGNS.get(question.relation, question.relation)
    return row(write.expression(question.left), sign, write.expression(question.right))


def explain(solved: Solved[SolutionSet], style: Style) -> list[Block]:
    result = solved.result
    write, question = Notation(result.function.problem.model, style), result.question
    unknown = write.unknown(question.unknown)
    blocks: list[Block] = [Heading(("Solve ", constraint_math(write, question), " for ", unknown))]
    if style.working:
        blocks += _working(result, write, unknown)
    blocks.append(Conclusion(tuple(_answer(result, write, unknown))))
    return blocks + (charts.figures(_chart(result, write)) if style.figures else [])


def _chart(result: SolutionSet, write: Notation) -> Chart | None:
    """The left side against a right side that is a number; otherwise their difference against 0."""
    function, question = result.function, result.question
    number = fold(question.right, lambda _: None)
    of, level = (question.left, number) if isinstance(number, Fraction) else (function.expression, Fraction(0))
    pieces = [(span, formula + level) for span, formula in function.pieces]
    if result.general is not None:
        chart = charts.formula_chart(write, of, pieces, [result.name])
        return chart and charts.with_level(chart, level)
    marks = [end for end in _ends(result) if end not in result.domain[:2] or question.relation == "="]
    unit = None if result.domain.low is None else (Fraction(0), Fraction(1))
    return charts.with_level(charts.curve(write, of, result.name, pieces, unit, marks), level)


def _ends(result: SolutionSet) -> dict[Real, Refined]:
    return {end: span.inward(end) for span in result.spans for end in span[:2] if end is not None}


def _working(result: SolutionSet, write: Notation, unknown: Math) -> Iterator[Block]:
    function, relation = result.function, result.question.relation
    yield from function_steps(function, write)
    yield NumberedStep("Bring everything to one side.", tuple(formula_lines(write, function.expression, function)))
    if len(function.pieces) == 1 and isinstance(formula := function.formula, Formula):
        line = Line(write.number(whole_parts(formula)[0]), "=", row(0))
        yield NumberedStep("That is 0 only where its numerator is.", (Equations((line,)),))
    if result.rejected:
        reasons = [(near(write, unknown, x), f": {reason}.") for x, reason in result.rejected]
        yield NumberedStep("Reject the roots that the network does not allow.", (bullets(reasons),))
    if relation != "=":
        poles = any(isinstance(parts(formula)[1], Formula) for _, formula in function.pieces)
        places = "a root or a pole" if poles else "a root"
        sentence = f"The sign can change only at {places}, so test one value between each two."
        yield NumberedStep(sentence, (bullets(_tests(result, write, unknown)),))


def _tests(result: SolutionSet, write: Notation, unknown: Math) -> Iterator[Inline]:
    """The sign of the one side in each stretch, at a number that is easy to put in."""
    pieces, domain = result.function.pieces, result.domain
    inner = [cut for cut in ascending(cuts_of(pieces)) if domain._replace(closed=(False, False)).holds(cut)]
    for low, high in pairwise([domain.low, *inner, domain.high]):
        middle, stretch = between(low, high), Span(low, high, (False, False))
        x = next(x for x in (round(middle, places) for places in count()) if stretch.holds(x))
        for sign in sign_in(pieces, x):
            side = row(short(write, result.function.expression), "=><"[sign or 0], 0)
            yield "At ", row(unknown, "=", write.number(x)), ", ", side, "."


def _answer(result: SolutionSet, write: Notation, unknown: Math) -> Iterator[Block]:
    if result.general is not None:
        yield Equations((real_line(write, unknown, result.general),))
        yield Paragraph("This holds for the values of the other letters that keep it and every entry in [0, 1].")
        return
    spans = result.spans
    if not spans:
        within = (Word(" in "), span_math(write, result.domain)) if result.domain.low is not None else ()
        yield Paragraph(("No value of ", unknown, *within, " meets it."))
        if not write.style.working:
            for x, reason in result.rejected[:4]:
                yield Paragraph(("The sides are equal at ", near(write, unknown, x), f", but {reason}."))
    elif all(span.point is not None for span in spans):
        yield Equations(tuple(real_line(write, unknown, x) for x in _ends(result)))
    else:
        exact, rough = (joined("∪", (span_math(write, span, exact=e) for span in spans)) for e in (True, False))
        lines = [Line(unknown, "∈", exact), Line(None, "≈", rough)]
        if not all(is_short(write, end) for end in _ends(result)):
            lines = [Line(unknown, "∈", row(rough, Word("  (ends rounded inward)")))]
        yield Equations(tuple(lines[: 1 if exact == rough else 2]))
    yield from defining(write, ends := _ends(result), ends)
