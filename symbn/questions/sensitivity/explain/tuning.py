"""The changes of one entry or letter that meet a constraint."""

from collections.abc import Iterator, Sequence

from symbn.document.blocks import Block, Conclusion, Equations, Heading, NumberedStep, Paragraph, Tabular
from symbn.document.math import Math, Word, big, call, node, product, ratio, row
from symbn.errors import counted
from symbn.model.expressions import leaves
from symbn.questions.dispatch import Solved
from symbn.questions.sensitivity.explain.functions import candidate_math, covariation_rule
from symbn.questions.sensitivity.explain.ranking import left_out
from symbn.questions.sensitivity.explain.solving import constraint_math
from symbn.questions.sensitivity.ranking import SHOWN
from symbn.questions.sensitivity.tuning import Change, Tuning
from symbn.working.notation import Notation
from symbn.working.reals import real_line, rounded, span_math
from symbn.working.results import outcome_line, short
from symbn.working.style import Style


def explain(solved: Solved[Tuning], style: Style) -> list[Block]:
    problem, result = solved.problem, solved.result
    write, question = Notation(problem.model, style), result.question
    shown = style.first(result.changes, SHOWN)
    blocks: list[Block] = [Heading(("Tune to ", constraint_math(write, question)))]
    if style.working and shown:
        blocks += _working(write, result, shown, covariation_rule(problem))
    sides = zip((question.left, question.right), result.sides, strict=True)
    lines = [outcome_line(write, short(write, side), value) for side, value in sides if any(leaves(side))]
    answer: list[Block] = [Equations(tuple(lines))] if lines else []
    notes = []
    if shown:
        rows = tuple(_row(write, result, change) for change in shown)
        answer.append(Tabular(rows, ("entry", "now", "must be in", "distance"), "lrlr"))
        if len(shown) < len(result.changes):
            notes.append(f"The first {len(shown)} of {counted(len(result.changes), 'change')}{style.more}.")
        if style.exact:
            words = "nearest: " if shown[0].span.holds(shown[0].value) else "just past: "
            nearest = row(Word(words), candidate_math(write, result.candidates, shown[0].entry))
            answer.append(Equations((real_line(write, nearest, shown[0].value, shown[0].decimal()),)))
    else:
        notes.append("The constraint holds already." if result.holds else "No change of a single number meets it.")
    if notes := notes + left_out(result.candidates, result.withheld):
        answer.append(Paragraph(" ".join(notes)))
    return [*blocks, Conclusion(tuple(answer))]


def _row(write: Notation, result: Tuning, change: Change) -> tuple[Math, ...]:
    distance = node("∞" if change.tables else Word("—")) if change.distance is None else rounded(write, change.distance)
    return (
        candidate_math(write, result.candidates, change.entry),
        rounded(write, change.now),
        span_math(write, change.span, exact=False),
        distance,
    )


def _working(write: Notation, result: Tuning, shown: Sequence[Change], rule: str) -> Iterator[Block]:
    rows = [(candidate_math(write, result.candidates, change.entry), write.number(change.left)) for change in shown]
    sentence = f"Let one number be x. If it is an entry, the others in its row {rule}. For each, "
    yield NumberedStep(
        (sentence, short(write, result.question.left), " is"), (Tabular(tuple(rows), ("x", "function")),)
    )
    yield NumberedStep("Solve for x, keeping every entry in [0, 1]. Those that are not listed have no solution.")
    change = ratio(Word("new"), Word("old"))
    distance = row(call("ln", product(big("max"), change)), "-", call("ln", product(big("min"), change)))
    yield NumberedStep(
        "Order the changes by the Chan-Darwiche distance, summed over the tables that change:", formula=distance
    )
