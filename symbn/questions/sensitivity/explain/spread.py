"""The estimate of an answer's uncertainty."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

import numpy as np

from symbn.algebra.digits import rounded_text
from symbn.document.blocks import Bar, Block, Conclusion, Heading, NumberedStep, Paragraph, Tabular
from symbn.document.figures import Axis, LineChart, Point, Series
from symbn.document.math import Math, Numeral, Word, fenced
from symbn.questions.dispatch import Solved
from symbn.questions.sensitivity.spread import DRAWS, GROUPS, Scatter
from symbn.working.charts import figures, label
from symbn.working.notation import Notation
from symbn.working.results import short
from symbn.working.style import Style

_SHOWN = 20
_BINS = 60


def explain(solved: Solved[Scatter], style: Style) -> list[Block]:
    result = solved.result
    write = Notation(result.model, style)
    blocks: list[Block] = [Heading(("The spread of ", write.expression(result.question.of)))]
    if style.working:
        blocks += _working(write, result)
    low, median, high = (_rough(write, result, each) for each in result.quantiles())
    measures = (
        ("mean", _rough(write, result, result.mean)),
        ("standard deviation", _rough(write, result, result.deviation)),
        ("median", median),
        ("90% interval", fenced(low, high, brackets="[]")),
    )
    error = f"An estimate from {DRAWS:,} seeded draws. The mean's standard error is {result.standard_error:.2g}."
    answer: list[Block] = [Tabular(measures, ("", "estimate")), Paragraph(error)]
    if result.deviation:
        shares: list[tuple[Math, float]] = [(write.unknown(u), share) for u, share in result.shares.items()]
        shown = list(style.first(shares, _SHOWN))
        rest = "the others, and interactions" if len(shown) < len(shares) else "interactions"
        shown += [(Word(rest), max(1 - sum(share for _, share in shown), 0))] if len(shares) > 1 else []
        rows = tuple((name, Numeral(f"{100 * share:.0f}"), Bar(share)) for name, share in shown)
        answer.append(Tabular(rows, ("unknown", "% of the variance", ""), "lr"))
    return [*blocks, Conclusion(tuple(answer)), *(figures(_chart(result, write)) if style.figures else [])]


def _rough(write: Notation, result: Scatter, number: float) -> Math:
    """No more digits than the draws support."""
    digits = Decimal(number).adjusted() - Decimal(result.standard_error).adjusted() + 1 if result.deviation else 12
    return Numeral(rounded_text(Fraction(number), min(max(digits, 2), write.style.digits)))


def _working(write: Notation, result: Scatter) -> Iterator[Block]:
    rows = tuple(
        (write.unknown(unknown), Word(str(prior).removeprefix("~ ")), write.number(prior.mean))
        for unknown, prior in write.style.first(list(result.priors.items()), _SHOWN)
    )
    yield NumberedStep(
        f"Draw each unknown {DRAWS:,} times, independently.", (Tabular(rows, ("unknown", "from", "mean")),)
    )
    yield NumberedStep(
        ("Work out ", short(write, result.question.of), " in each draw. The evidence does not reweigh the draws.")
    )
    yield NumberedStep("Take the mean and the standard deviation. The interval leaves 5% of the draws on either side.")
    yield NumberedStep(
        f"For an unknown's share, sort the draws by it into {GROUPS} groups. The variance within the groups is what "
        "would be left if it were known. The share is the rest of the whole variance."
    )


def _chart(result: Scatter, write: Notation) -> LineChart | None:
    """A histogram of all but the farthest draws, with the interval's ends."""
    first, last = np.quantile(result.values, [0.001, 0.999]).tolist()
    if last - first <= 1e-9 * abs(last) or not result.deviation:
        return None
    counts, edges = np.histogram(result.values, _BINS, (first, last))
    xs, ys = tuple(edges.repeat(2)[1:-1].tolist()), tuple((100 * counts / DRAWS).repeat(2).tolist())
    low, _, high = result.quantiles()
    ends = (Series(name, (x, x), (0, max(ys)), style="reference") for x, name in ((low, "90% interval"), (high, "")))
    series = (Series("", xs, ys, (0,) * len(ys), ys), *ends)
    mean = (Point(result.mean, 0, f"mean {result.mean:.3g}"),)
    return LineChart(Axis(label(short(write, result.question.of))), Axis("% of the draws"), series, mean)
