"""The last lines of an answer, and the short form of a long question that stands on their left."""

from collections.abc import Mapping, Sequence

from symbn.algebra.scalar import Numeric, Scalar, decimal_text
from symbn.document.blocks import Bar, Block, Cell, Conclusion, Equations, Inline, Line, Paragraph, Tabular
from symbn.document.breaking import breadth
from symbn.document.math import Math, Numeral, Word, joined, ratio, row
from symbn.errors import counted
from symbn.model.questions import Expression, Probability
from symbn.working.notation import Notation
from symbn.working.style import Style

_WIDEST_LIST = 48
_WIDEST_BESIDE_A_BAR = 58
_ABRIDGED = Style()


def briefly(items: list[Math], word: str = "evidence", style: Style = _ABRIDGED) -> list[Math]:
    """A list of events, or a word for it where it would crowd every line. The heading has it in full."""
    widest = _WIDEST_LIST if len(items) > 2 else 2 * _WIDEST_LIST
    return items if style.fits(len(items), 19) and style.fits(breadth(joined(",", items)), widest) else [Word(word)]


def sides(write: Notation, question: Probability, at: Mapping[int, int] = {}) -> tuple[list[Math], list[Math]]:
    """What stands before and after the bar, `briefly`, with states for some of the bare names."""
    event = briefly(write.events(question.event), "event", write.style)
    given = briefly(write.evidence(question.given, question.actions), style=write.style)
    return write.at(question.over, at) + event, given + write.at(question.each, at)


def short(write: Notation, expression: Expression) -> Math:
    """A formula with a word in place of long evidence, which the heading has in full."""
    return write.expression(expression, lambda p: write.p(*sides(write, p)) if isinstance(p, Probability) else None)


def outcome_line(write: Notation, left: Math | None, value: Scalar, decimal: str = "") -> Line:
    """`left = 891/2491 ≈ 0.357688`, with the fraction stacked where the format can."""
    (relation, number), *rest = write.outcome_parts(value, decimal)
    if isinstance(number, Numeral) and "/" in number.text:
        stacked = ratio(*map(Numeral, number.text.lstrip("-").split("/")))
        number = row("-", stacked) if number.text.startswith("-") else stacked
    ending = [Word(f" {math.text}") if isinstance(math, Word) else row(sign, math) for sign, math in rest]
    return Line(left, relation, row(number, *ending))


def equation(write: Notation, left: Math | None, value: Scalar) -> Block:
    """An `outcome_line` by itself."""
    return Equations((outcome_line(write, left, value),))


def conclusion(sentence: Inline, *body: Block) -> Conclusion:
    """An answer that is a sentence, with anything that follows it."""
    return Conclusion((Paragraph(sentence), *body))


def left_out(style: Style, count: int, noun: str) -> list[Block]:
    """The remark after a list that was cut short, if it was."""
    rest = counted(count, f"more {noun} is", f"more {noun}s are")
    return [Paragraph(f"{rest} left out{style.more}.")] if count else []


def outcomes(write: Notation, lines: Sequence[tuple[Math, Scalar | None]]) -> list[Block]:
    """Each left side with its value. A plain answer's distribution gets bars, if there is room beside it."""
    numbers = [(left, value) for left, value in lines if isinstance(value, Numeric)]
    if len(lines) == len(numbers) > 1 and not write.style.working:
        rows: list[tuple[Cell, ...]] = [(left, *write.outcome(value), "")[:3] for left, value in numbers]
        if sum(max(map(breadth, column)) for column in zip(*rows, strict=True)) <= _WIDEST_BESIDE_A_BAR:
            return [Tabular(tuple((*cells, bar(value)) for cells, (_, value) in zip(rows, numbers, strict=True)))]
    defined = tuple(outcome_line(write, left, value) for left, value in lines if value is not None)
    undefined = [left for left, value in lines if value is None]
    note = Paragraph(("Undefined, since the condition cannot happen: ", write.listed(undefined), "."))
    return [Equations(defined), note] if undefined else [Equations(defined)]


def bar(value: Numeric) -> Bar:
    return Bar(float(decimal_text(value, 6)))
