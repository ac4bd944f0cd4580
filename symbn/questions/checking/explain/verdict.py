"""The verdict on an answer, with the right value and the likely slip."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from symbn.document.blocks import Block, Conclusion, Heading, Paragraph, Styled
from symbn.document.math import Math, row
from symbn.errors import counted
from symbn.model.questions import Approximation
from symbn.questions.checking.verdict import Grade, Mistake, Verdict
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import blocks_of
from symbn.working.factors import rounded
from symbn.working.notation import Notation
from symbn.working.results import conclusion, equation
from symbn.working.style import Style

if TYPE_CHECKING:
    from symbn.questions.checking.identity import Identity

_GRADES: dict[Grade, str] = {
    "exact": " is the value.",
    "rounded": " is the value, correctly rounded.",
    "truncated": " is the value cut short, not rounded.",
    "close": " is near enough to the value.",
    "wrong": " is not the value.",
}


def explain(solved: Solved["Verdict | Identity"], style: Style) -> list[Block]:
    write, result = Notation(solved.problem.model, style), solved.result
    if not isinstance(result, Verdict):
        from symbn.questions.checking.explain import identity

        return identity.explain(Solved(solved.problem, solved.question, solved.home, result), style)
    left, right = map(write.expression, (result.question.of, result.question.claimed))
    within = (" within ", write.number(claim.tolerance)) if isinstance(claim := result.question, Approximation) else ""
    return [Heading(("Is ", row(left, "=", right), within, "?")), *_answer(write, result, left, right)]


def _answer(write: Notation, result: Verdict, left: Math, claimed: Math) -> Iterator[Block]:
    if write.style.working or write.style.figures:
        yield from (block for block in blocks_of(result.right, write.style)[1:] if not isinstance(block, Conclusion))
    body = [equation(write, left, result.value)]
    if slip := result.slip:
        body.append(Paragraph(("The likely slip: ", Styled("strong", slip.mistake.words), f". {slip.mistake.value}")))
        body.append(Paragraph(row(write.expression(slip.formula), rounded(write, slip.value).ending)))
    is_nearly = slip is not None and slip.mistake is Mistake.ROUNDED_TOO_EARLY
    word = "Not quite:" if is_nearly else f"{result.grade.capitalize()}:"
    text = _GRADES[result.grade]
    if result.grade == "wrong" and isinstance(result.question, Approximation):
        text = " is too far from the value."
    if result.digits:
        text += f" It agrees to {'only ' if result.digits == 1 else ''}{counted(result.digits, 'significant digit')}."
    yield conclusion((Styled("strong", word), " ", claimed, text), *body)
