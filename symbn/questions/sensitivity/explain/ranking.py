"""The ranking of the entries and letters."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from symbn.algebra.interval import Interval
from symbn.algebra.refined import settled
from symbn.algebra.scalar import Numeric, decimal_text
from symbn.document.blocks import Bar, Block, Cell, Conclusion, Heading, NumberedStep, Paragraph, Tabular
from symbn.document.math import Math, Name, Numeral, fenced, row
from symbn.errors import counted, listing
from symbn.model.questions import Probability, Unknown
from symbn.model.spelling import name_text
from symbn.questions.dispatch import Solved
from symbn.questions.sensitivity.candidates import Candidates
from symbn.questions.sensitivity.curves import CurveEffect
from symbn.questions.sensitivity.effect import Effect
from symbn.questions.sensitivity.explain.charts import ranking_chart
from symbn.questions.sensitivity.explain.functions import (
    candidate_math,
    coefficient_names,
    covariation_rule,
    hyperbola_math,
)
from symbn.questions.sensitivity.ranking import SHOWN, Ranked, Ranking
from symbn.working.charts import figures
from symbn.working.notation import Notation
from symbn.working.reals import BRACKETS
from symbn.working.results import equation, short
from symbn.working.style import Style


def explain(solved: Solved[Ranking], style: Style) -> list[Block]:
    problem, result = solved.problem, solved.result
    write, of = Notation(problem.model, style), result.question.of
    ranked = result.leading(style.most(SHOWN))
    ranked = [each for each in ranked if isinstance(each.effect.first, Interval) or each.effect.first]
    blocks: list[Block] = [Heading(("Sensitivity of ", write.expression(of)))]
    if style.working:
        blocks += _working(write, result, ranked)
    answer: list[Block] = [equation(write, short(write, of), result.current)]
    if ranked:
        answer.append(_ranking(write, result, ranked))
    if counts := _counts(result, ranked, cut=len(ranked) == SHOWN < result.live):
        answer.append(Paragraph(counts))
    return [*blocks, Conclusion(tuple(answer)), *(figures(ranking_chart(write, result)) if style.figures else [])]


def _decimal(write: Notation, value: Numeric | None, digits: int | None = None) -> Cell:
    """A rounded number in a table. In floats, a question mark is what the error bound does not settle."""
    if (number := settled(value)) is not None:
        return Numeral(decimal_text(number, min(digits or write.style.digits, write.style.digits)))
    return "—" if value is None else "?"


def _bars(values: list[Numeric]) -> list[Bar]:
    sizes = [min(map(abs, map(Fraction, v.ends))) if isinstance(v, Interval) else abs(v) for v in values]
    longest = max(sizes) or 1
    return [Bar(float(size / longest)) for size in sizes]


def _ranking(write: Notation, result: Ranking, ranked: list[Ranked]) -> Tabular:
    rows = []
    for (unknown, effect), bar in zip(ranked, _bars([each.effect.first for each in ranked]), strict=True):
        numbers = _decimal(write, effect.now), _decimal(write, effect.first), bar, _decimal(write, effect.elasticity, 3)
        cells = [candidate_math(write, result.candidates, unknown), *numbers]
        if result.has_stable:
            cells.append(_stable(write, effect))
        rows.append(tuple(cells))
    stable = "same top state" if isinstance(result.question.of, Probability) else "same policy"
    header = ("entry", "now", "derivative", "", "elasticity")
    return Tabular(tuple(rows), (*header, stable) if result.has_stable else header, "lrrlr")


def _stable(write: Notation, effect: Effect) -> Cell:
    ends, decimals = effect.stable, effect.stable_decimals()
    if ends is None or decimals is None or any((a is None) != (b is None) for a, b in zip(ends, decimals, strict=True)):
        return "?"
    low, high = (None if end is None else Numeral(decimal_text(end, min(3, write.style.digits))) for end in decimals)
    return fenced(low or row("-", "∞"), high or "∞", brackets=BRACKETS[low is not None, high is not None])


def _counts(result: Ranking, ranked: list[Ranked], *, cut: bool) -> str:
    total, irrelevant, shown = result.count, result.irrelevant, len(ranked)
    whole = counted(total, "number") if result.slopes else counted(total, "entry", "entries")
    sentences = [f"The first {shown} of {whole}; -o ranking.csv writes them all."] if cut else []
    if not cut and shown < total:
        sentences.append(f"The derivative is 0 for {total - shown:,} of {whole}.")
    if irrelevant:
        sentences.append(f"Because of the graph, {irrelevant:,} cannot matter.")
    elif result.candidates.by_passes and not result.problem.clauses.over:
        sentences.append("By the graph, every entry may matter.")
    if any(isinstance(effect, CurveEffect) and effect.one_sided for _, effect in ranked):
        sentences.append("Two policies tie here, so each derivative is that of the steeper side.")
    return " ".join(sentences + left_out(result.candidates, result.screen.layout.withheld))


def left_out(candidates: Candidates, withheld: int) -> list[str]:
    reason = "of 0 or 1, since moving one could reach a row of zeros"
    sentences = [f"Left out: {counted(withheld, 'entry', 'entries')} {reason}."] if withheld else []
    if gates := [candidates.problem.model.names[variable] for variable in candidates.gates]:
        tables = f"table of {gates[0]} has" if len(gates) == 1 else f"tables of {listing(gates)} have"
        sentences.append(f"The {tables} only 0 and 1, like a rule; `over {name_text(gates[0])}` varies such a table.")
    if candidates.problem.model.joints and not candidates.problem.clauses.over:
        sentences.append("The cells of a joint table are left out; to vary them, write them with a letter.")
    return sentences


def _working(write: Notation, result: Ranking, ranked: list[Ranked]) -> Iterator[Block]:
    if entries := [each for each in ranked if not isinstance(each.effect, CurveEffect)]:
        yield from _by_passes(write, result, entries)
    if curves := [(unknown, effect.whole) for unknown, effect in ranked if isinstance(effect, CurveEffect)]:
        rows = [(candidate_math(write, result.candidates, u), "—" if f is None else write.number(f)) for u, f in curves]
        name = short(write, result.question.of)
        turns = "Let each of these be x in turn, wherever it stands. Near its value, ", name, " is"
        yield NumberedStep(turns, (Tabular(tuple(rows), ("x", "function")),))
    measures = [(u, (e.first, e.elasticity, e.second, e.largest, e.vertex)) for u, e in ranked]
    header = ("derivative", "elasticity", "second", "largest on [0, 1]", "to the vertex")
    text_of_last = "Differentiate at the current value. The elasticity is the derivative times x, over the answer."
    yield NumberedStep(text_of_last, _table(write, result, header, measures))


def _by_passes(write: Notation, result: Ranking, entries: list[Ranked]) -> Iterator[Block]:
    (curve, quotient), rule = hyperbola_math(write, Name("x")), covariation_rule(result.problem)
    text = f"Let one entry be x, and the others in its row {rule}. The joint is linear in x, so a probability is"
    yield NumberedStep(text, formula=curve)
    if outside := [v for v in result.screen.layout.outside if v not in result.candidates.owners]:
        reason = ": they sum to 1, cancel, or are cut by do."
        yield NumberedStep(("Leave out the tables of ", write.named(outside), reason))
    text = "One pass back through the elimination gives every entry's coefficients, with the denominator now 1."
    coefficients = [(unknown, (h.a, h.b, h.c, h.d)) for unknown, h in result.hyperbolas(entries)]
    yield NumberedStep(text, _table(write, result, coefficient_names(write), coefficients))
    chain = "" if isinstance(result.question.of, Probability) else " The chain rule carries that through the formula."
    yield NumberedStep(("By the quotient rule the derivative is ", quotient, f".{chain}"))


def _table(
    write: Notation,
    result: Ranking,
    header: Sequence[Math | str],
    rows: Sequence[tuple[Unknown, Sequence[Numeric | None]]],
) -> tuple[Block, ...]:
    cells = tuple(
        (candidate_math(write, result.candidates, unknown), *(_decimal(write, n, 4) for n in numbers))
        for unknown, numbers in rows
    )
    return (Tabular(cells, ("entry", *header), "lrrrrr"[: len(header) + 1]),) if cells else ()
