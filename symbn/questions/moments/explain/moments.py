"""A mean or a variance: by linearity, or as a sum over the distribution."""

from collections.abc import Iterator
from fractions import Fraction

from symbn.document.blocks import Block, Conclusion, Equations, Heading, Line, NumberedStep
from symbn.document.math import Math, Numeral, big, product, row, sup
from symbn.model.events import ALWAYS, Apply, Event
from symbn.model.questions import Probability
from symbn.questions.arithmetic.calculation import Calculation
from symbn.questions.arithmetic.explain.calculation import as_part, by_formula, has_fractions
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import charts, undefined_blocks
from symbn.questions.moments import Mean, Statistic
from symbn.questions.moments.moments import Moments
from symbn.working.brackets import ATOM, bracketed
from symbn.working.factors import Shown, is_short, relation, shown, sum_of_products, worked_lines
from symbn.working.notation import Notation
from symbn.working.results import conclusion, equation, short
from symbn.working.style import Style

_TERMS_LISTED = 40


def explain(solved: Solved[Moments | Calculation], style: Style) -> list[Block]:
    question, result, write = solved.question, solved.result, Notation(solved.problem.model, style)
    assert isinstance(question, Statistic)
    blocks: list[Block] = [Heading(name := write.expression(question))]
    if result.value is None:
        why = " has no value, since a table is missing or its formula is too long to expand."
        return [*blocks, conclusion((name, why))]
    if style.working and isinstance(result, Calculation):
        blocks += by_formula(solved.problem, _rule(question, result), short(write, question), result, write)
    elif style.working and isinstance(result, Moments):
        blocks += _sums(result, write)
    answer = Conclusion((equation(write, name, result.value), *undefined_blocks(solved, write)))
    return [*blocks, answer, *charts(write, question, result.value)]


def _rule(question: Statistic, result: Calculation) -> str:
    if isinstance(question, Mean):
        return "Expectation is linear, and that of an event is its probability."
    if any(isinstance(part, Probability) for part in result.parts):
        return "Take the square of the mean from the mean of the squares."
    return "The variances of independent parts add, and a constant factor is squared."


def _sums(result: Moments, write: Notation) -> Iterator[Block]:
    question, over, model = result.question, result.over, result.model
    variable, is_gate = over[0], over[0] >= len(write.model.variables)
    inner, fractions = Notation(model, write.style), has_fractions(model)
    has_own_row = (
        len(over) == 1 and not model.graph.parents[variable] and variable not in (*model.in_joints, *model.moments)
    )
    is_given = has_own_row and question.given == ALWAYS and not question.actions
    if is_gate:
        term = write.event(question.term) if isinstance(question.term, Event) else write.term(question.term)
        yield NumberedStep(("Write ", inner.variable(variable), " for ", term, "."))
    if not is_given:
        for block in as_part(result.distribution, write.style):
            if isinstance(block, Equations):  # Values that cannot occur add nothing.
                block = Equations(tuple(line for line in block.lines if line.right != Numeral("0")))
            yield block
        yield Heading("The mean" if isinstance(question, Mean) else "The variance", 3)
    cases = [(x, p) for x, p in result.cases or () if p != Fraction(0)]
    indices = {each: inner.index(each) for each in over}
    value = indices[variable] if is_gate else bracketed(write.term(question.term, indices))
    weight = inner.p(indices.values(), write.evidence(question.given, question.actions))

    def total(power: int, sentence: str) -> NumberedStep:
        def raised(math: Math) -> Math:
            return math if power == 1 else sup(bracketed(math, ATOM), power)

        term = question.term if power == 1 else Apply("^", (question.term, power))
        left = write.expression(Mean(term, question.given, question.actions))
        steps = [Shown(product(big("Σ", *indices.values()), raised(value), weight))]
        if write.style.fits(len(cases), _TERMS_LISTED) and is_short(write, [p for _, p in cases]):
            pairs = ((shown(write, Fraction(x)), shown(write, p, fractions)) for x, p in cases)
            steps.append(sum_of_products((x._replace(math=raised(x.math)), p) for x, p in pairs))
        return NumberedStep(sentence, (worked_lines(left, [*steps, shown(write, result.raw(power), fractions)]),))

    yield total(1, f"Weigh each value by its probability{', from the table' if is_given else ''}.")
    if not isinstance(question, Mean):
        yield total(2, "Do the same for the squares.")
        mean, square = (shown(write, result.raw(power), fractions) for power in (1, 2))
        numbers = row(square.math, "-", sup(bracketed(mean.math, ATOM), 2))
        line = Line(write.expression(question), relation(mean, square), numbers)
        yield NumberedStep("Take the square of the mean from the mean of the squares.", (Equations((line,)),))
