"""The boxes on which a constraint holds and fails."""

from collections.abc import Iterator
from fractions import Fraction
from math import isfinite

from symbn.algebra.digits import exact_text
from symbn.algebra.refined import Directed
from symbn.document.blocks import Block, Conclusion, Equations, Heading, Line, NumberedStep, Paragraph, Tabular
from symbn.document.figures import BoxMap, Chart, Point, Tile
from symbn.document.math import Math, Numeral, fenced
from symbn.errors import counted
from symbn.questions.dispatch import Solved
from symbn.questions.sensitivity.explain.charts import function_chart
from symbn.questions.sensitivity.explain.functions import formula_lines, function_steps
from symbn.questions.sensitivity.explain.solving import constraint_math
from symbn.questions.sensitivity.regions import OPEN_SHARE, Partition, floored
from symbn.working.charts import axis_of, figures, label, plotted, with_level
from symbn.working.notation import Notation
from symbn.working.reals import rounded
from symbn.working.results import bar
from symbn.working.style import Style

_BOXES_SHOWN = 8
_BOXES_DRAWN = 20_000


def explain(solved: Solved[Partition], style: Style) -> list[Block]:
    result = solved.result
    write = Notation(result.function.problem.model, style)
    blocks: list[Block] = [Heading(("Where ", constraint_math(write, result.question)))]
    if style.working:
        blocks += _working(write, result)
    shares = {"proven true": result.share(True), "proven false": result.share(False), "undecided": result.undecided}
    rows = tuple((words, _percent(share, words == "undecided"), bar(share)) for words, share in shares.items())
    answer: list[Block] = [Tabular(rows, ("", "% of the box", ""), "lr")]
    if result.undecided > OPEN_SHARE:
        answer.append(
            Paragraph("Deciding more would take too many boxes. Vary fewer numbers, or narrow the intervals.")
        )
    blocks.append(Conclusion((*answer, *_nearest(write, result))))
    return blocks + (figures(_chart(result, write)) if style.figures else [])


def _percent(share: Fraction, upward: bool) -> Math:
    """What is proven is never rounded up."""
    return Numeral(Directed(lambda _: (100 * share, 100 * share), 1 if upward else -1).rounded_text(4))


def _nearest(write: Notation, result: Partition) -> Iterator[Block]:
    point, at_least = result.nearest
    if result.now is None:
        yield Paragraph("For the nearest point at which it holds, give each letter a value with `let`.")
    elif point == result.now:
        yield Paragraph("It holds at the current values.")
    elif point is None:
        yield Paragraph(
            "No point was found at which it holds." if isfinite(at_least) else "It holds nowhere in the box."
        )
    else:
        yield Paragraph("The nearest point found at which it holds:")
        yield Equations(tuple(_coordinate(write, name, x) for name, x in point.items()))
        distance, bound = rounded(write, result.distance(point)), write.number(floored(at_least))
        yield Paragraph(("That is ", distance, " from the current values. No such point is nearer than ", bound, "."))


def _coordinate(write: Notation, name: str, x: Fraction) -> Line:
    """In all its digits, since a rounded point might not meet the constraint."""
    entry = write.model.symbols.get(name)
    return Line(write.unknown(name if entry is None else entry), "=", Numeral(exact_text(x)))


def _working(write: Notation, result: Partition) -> Iterator[Block]:
    function = result.function
    yield from function_steps(function, write)
    yield NumberedStep("Bring everything to one side.", tuple(formula_lines(write, function.expression, function)))
    yield NumberedStep(
        "On a box, a polynomial lies between its least and its greatest Bernstein coefficient; where it is linear in "
        "each unknown, those are its values at the corners. If they have one sign, the box is decided. Else halve it."
    )
    shown = write.style.first(range(result.count), _BOXES_SHOWN)
    rows = tuple(
        (*(fenced(*map(write.number, ends), brackets="[]") for ends in box.values()), "true" if holds else "false")
        for box, holds in result.boxes(range(len(shown)))
    )
    table = (Tabular(rows, (*map(write.unknown, function.names), "verdict")),) if rows else ()
    largest = f" These are the largest {len(rows)}." if len(rows) < result.count else ""
    yield NumberedStep(f"That decides {counted(result.count, 'box', 'boxes')}. Add up their volumes.{largest}", table)


def _chart(result: Partition, write: Notation) -> Chart | None:
    """The boxes for two unknowns, or for the two that matter. For one, the curve of left − right."""
    names = [name for name, (low, high) in result.box.items() if low < high]
    names = names if len(names) == 2 else [name for name in names if name in result.names]
    if len(names) != 2:
        curve = function_chart(result.function, write) if len(result.box) == 1 else None
        return curve and with_level(curve, Fraction(0))
    x, y = names
    boxes = result.boxes(range(min(result.count, _BOXES_DRAWN)))
    tiles = tuple(Tile(holds, *map(plotted, (*box[x], *box[y]))) for box, holds in boxes)
    marks = {"now": result.now, "nearest": None if result.nearest[0] == result.now else result.nearest[0]}
    points = tuple(
        Point(plotted(at[x]), plotted(at[y]), words)
        for words, at in marks.items()
        if at and all(result.box[name][0] <= at[name] <= result.box[name][1] for name in names)
    )
    axes = (axis_of(write, name, result.box[name]) for name in names)
    return BoxMap(next(axes), next(axes), tiles, points, label(constraint_math(write, result.question)))
