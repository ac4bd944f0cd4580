"""Each finding's effect: the probability without it, and the ratio of the odds."""

from collections.abc import Iterator

from symbn.algebra.scalar import Numeric, Scalar
from symbn.document.blocks import Block, Cell, Conclusion, Equations, Heading, Line, NumberedStep, Tabular, chain
from symbn.document.figures import Swing, Tornado
from symbn.document.math import Math, Name, call, ratio, row
from symbn.questions.arithmetic.explain.calculation import as_part
from symbn.questions.dispatch import Solved
from symbn.questions.evidence.findings import Finding, Influence
from symbn.working.brackets import POWER, bracketed
from symbn.working.charts import figures, label, plotted, tornado
from symbn.working.factors import Shown, is_short, relation, rounded
from symbn.working.notation import Notation
from symbn.working.results import equation, sides
from symbn.working.style import Style

_PARTS_WORKED = 3


def explain(solved: Solved[Influence], style: Style) -> list[Block]:
    result, write = solved.result, Notation(solved.problem.model, style)
    blocks: list[Block] = [Heading(call("findings", write.probability(result.question.of)))]
    if style.working:
        blocks += _working(write, result)
    rows: list[tuple[Cell, ...]] = [
        (write.event(each.event), (rounded(write, each.value).cell,), _ratio(write, result, each))
        for each in result.rows
    ]
    table = Tabular(tuple(rows), ("Finding", "Without it", "Likelihood ratio"))
    blocks.append(Conclusion((equation(write, _whole(write, result), result.value), table)))
    return blocks + figures(_bars(write, result) if style.figures else None)


def _whole(write: Notation, result: Influence) -> Math:
    of = result.question.of
    return write.p(*sides(write, of, {v: write.model.variables[v].true or 0 for v in of.over}))


def _ratio(write: Notation, result: Influence, finding: Finding) -> Cell:
    if finding.ratio is not None:
        return (rounded(write, finding.ratio).cell,)
    return row("∞") if result.value and 1 - finding.value else "undefined"


def _working(write: Notation, result: Influence) -> Iterator[Block]:
    yield from as_part(result.whole, write.style)
    if is_worked := write.style.fits(len(result.rows), _PARTS_WORKED):
        for each in result.rows:
            yield from as_part(each.without, write.style)
    yield Heading("The likelihood ratios", 3)
    if not is_worked:
        yield NumberedStep("Find the probability again with each finding left out. Their working is not shown.")
    finding, event, rest = Name("f"), Name("h"), Name("r")
    likelihoods = ratio(write.p([finding], [event, rest]), write.p([finding], [row("¬", event), rest]))
    odds = ratio(call("odds", row(event, "|", finding, ",", rest)), call("odds", row(event, "|", rest)))
    rule = "By Bayes' rule, given the rest ", rest, ", a finding ", finding, " multiplies the odds of ", event
    yield NumberedStep((*rule, " by its ratio."), (chain(call("ratio", finding), row(likelihoods, "=", odds)),))
    lines = []
    for each in result.rows:
        if each.ratio is not None and is_short(write, [result.value, each.value]):
            new, old, found = _odds(write, result.value), _odds(write, each.value), rounded(write, each.ratio)
            sign = relation(new, old)
            right = row(ratio(new.math, old.math), relation(new, old, found), found.math)
            lines.append(Line(call("ratio", write.event(each.event)), sign, right))
    if lines:
        yield NumberedStep("Divide the odds with each finding by the odds without it.", (Equations(tuple(lines)),))


def _odds(write: Notation, value: Scalar) -> Shown:
    above, below = (rounded(write, each) for each in (value, 1 - value))
    return Shown(row(bracketed(above.math, POWER), "/", bracketed(below.math, POWER)), above.exact and below.exact)


def _bars(write: Notation, result: Influence) -> Tornado | None:
    values = [each.value for each in result.rows if isinstance(each.value, Numeric)]
    if len(values) < len(result.rows) or not isinstance(result.value, Numeric):
        return None
    base = plotted(result.value)
    swings = [
        Swing(label(write.event(each.event)), plotted(v), base) for each, v in zip(result.rows, values, strict=True)
    ]
    return tornado(write, _whole(write, result), base, swings, ("without it", "with it"))
