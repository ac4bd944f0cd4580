"""Sampling by hand: each draw against its cumulative row, each weight as a product, each Gibbs conditional."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate

from symbn.algebra.formula import Exact
from symbn.document import math
from symbn.document.blocks import (
    Block,
    Cell,
    Conclusion,
    Equations,
    Heading,
    Inline,
    Line,
    NumberedStep,
    Paragraph,
    Tabular,
)
from symbn.document.math import Math, Numeral, Word, call, fenced, joined, ratio, row
from symbn.errors import counted
from symbn.graph.separation import blanket
from symbn.model.questions import Marginals, Probability
from symbn.model.table import Entry
from symbn.questions.dispatch import Solved
from symbn.questions.sampling import OneSample
from symbn.questions.sampling.by_hand import Counted, Replay
from symbn.questions.sampling.estimands import estimands_of
from symbn.questions.sampling.replay import FullConditional, GibbsStep, Sample, Variate
from symbn.working.brackets import plus
from symbn.working.factors import Shown, as_given, multiplied, shown, vector, worked_cell, worked_line
from symbn.working.notation import Notation
from symbn.working.results import briefly, equation, outcomes, sides
from symbn.working.style import Style

_SAMPLES_WORKED = 10
_LINES_SHOWN = 60


def explain(solved: Solved[Replay | FullConditional], style: Style) -> list[Block]:
    assert isinstance(solved.question, OneSample)
    result, write = solved.result, Notation(solved.result.model, style)
    heading = Heading(call("sample", *write.events(solved.question.given)))
    if isinstance(result, FullConditional):
        working: list[Block] = [conditional_step(write, result)] if style.working else []
        return [heading, *working, Conclusion(tuple(conditional_outcomes(write, result)))]
    working = list(_working(write, result)) if style.working else []
    return [heading, *working, Conclusion(tuple(_drawn(write, result)))]


def explain_count(result: Counted, style: Style) -> list[Block]:
    write = Notation(result.replay.model, style)
    names = cell_names(write, result.question)
    working = [*_working(write, result.replay), _counting(write, result, names)] if style.working else []
    return [asked(write, result.question), *working, Conclusion(tuple(_estimates(write, result, names)))]


def cell_names(write: Notation, question: Probability | Marginals) -> list[Math]:
    return [
        write.p(*sides(write, estimand.question, world))
        for estimand in estimands_of(write.model, question)
        for world in write.model.worlds(estimand.axes)
    ]


def counting_step(weighted: bool, *body: Block) -> NumberedStep:
    return NumberedStep(
        "Divide the weight of the samples that match by the total weight." if weighted else "Count.", body
    )


def asked(write: Notation, question: Probability | Marginals) -> Heading:
    if isinstance(question, Probability):
        return Heading(write.probability(question))
    return Heading(write.p([row("*")], write.evidence(question.given, question.actions)))


def _world(write: Notation, world: Mapping[int, int]) -> Math:
    return fenced(*write.values(world.items()))


def _drawn(write: Notation, replay: Replay) -> Iterator[Block]:
    *earlier, last = replay.samples
    if replay.is_a_table:
        yield _sample_table(write, replay)
        return
    yield Paragraph(("Rejected: " if last.broken else "Sample: ", _world(write, last.world)))
    if last.broken:
        yield Paragraph(("It contradicts ", write.event(last.broken), ", so its weight is 0."))
    elif replay.sampler.kind == "weighting":
        yield equation(write, Word("weight"), last.weight)
    if earlier and not replay.steps:
        yield Paragraph(f"Rejected before it: {counted(len(earlier), 'sample')}.")
    yield from _left_over(replay)


def _left_over(replay: Replay) -> list[Block]:
    return [Paragraph(f"Left over: {counted(replay.unused, 'random number')}.")] if replay.unused else []


def _cut(write: Notation, rows: Sequence[tuple[Cell, ...]]) -> tuple[tuple[Cell, ...], ...]:
    """The first rows of a long table, and a last one that says so."""
    first, more = write.style.cut(rows, _LINES_SHOWN)
    return (*first, (f"… {more:,} more", *[""] * (len(rows[0]) - 1))) if more else tuple(rows)


def _sample_table(write: Notation, replay: Replay) -> Tabular:
    weighted = replay.sampler.kind == "weighting"
    rows: list[tuple[Cell, ...]] = []
    for number, sample in enumerate(replay.samples, 1):
        verdict: Cell = "kept" if sample.broken is None else "rejected"
        if weighted:
            verdict = (
                worked_cell(*_weight(write, sample)) if write.style.working else row(*write.outcome(sample.weight))
            )
        rows.append((str(number), _world(write, sample.world), verdict))
    return Tabular(_cut(write, rows), ("", "Sample", "Weight" if weighted else ""), "r")


def _working(write: Notation, replay: Replay) -> Iterator[Block]:
    worked, more = write.style.cut(replay.samples, _SAMPLES_WORKED)
    if replay.steps:
        yield NumberedStep(
            ("Start from ", _world(write, replay.steps[0].conditional.world), ", and hold the evidence.")
        )
        yield from (_gibbs_step(write, step) for step in replay.steps[: len(worked)])
    elif replay.sampler.worlds is None:
        yield from (_forward_step(write, replay, number, sample) for number, sample in enumerate(worked, 1))
    else:
        sentence, formula = "Keep the samples that agree with the evidence.", None
        if replay.sampler.kind == "weighting":
            sentence = "Weigh each sample by the probability of the evidence, given its parents."
        if held := worked[0].held:
            formula = row(Word("weight"), "=", math.product(*(write.table(each.variable) for each in held)))
        yield NumberedStep(sentence, (_sample_table(write, replay),), formula)
        return
    if more:
        yield NumberedStep(f"Go on in the same way, {counted(more, 'more time')}.")


def _forward_step(write: Notation, replay: Replay, number: int, sample: Sample) -> NumberedStep:
    lines = [_variate(write, each) for each in sample.variates]
    body: list[Block] = [Tabular(_cut(write, lines), ("Row", "Cumulative", "Random number", "State"))] if lines else []
    if sample.broken is not None:
        body.append(Paragraph(("This contradicts ", write.event(sample.broken), ", so the sample is rejected.")))
    elif sample.held:
        names = math.product(*(_held_name(write, each) for each in sample.held))
        body.append(Equations((Line(Word("weight"), "=", names), worked_line(None, *_weight(write, sample)))))
    which = f"sample {number}" if len(replay.samples) > 1 else "the sample"
    rule = " Take the first state whose cumulative probability exceeds the random number." if number == 1 else ""
    return NumberedStep(f"Draw {which}, parents first.{rule}", tuple(body))


def _held_name(write: Notation, held: Variate) -> Math:
    entries = [write.entry(Entry(held.variable, held.row, state)) for state in held.entries]
    return entries[0] if len(entries) == 1 else fenced(plus(entries))


def _variate(write: Notation, variate: Variate) -> tuple[Cell, ...]:
    variable, states, entries, state, number = variate
    parents = zip(write.model.graph.parents[variable], states, strict=True)
    name = write.table(variable, {parent: write.value(parent, its) for parent, its in parents})
    if number is None:
        return name, "observed", "", write.value(variable, state)
    shares = {each: entry / (variate.total or 1) for each, entry in entries.items()}
    as_fractions = not write.model.table(variable).fractions.isdisjoint(shares.values())
    return name, *_against(write, variable, shares, number, state, as_fractions), write.value(variable, state)


def _against(
    write: Notation, variable: int, shares: Mapping[int, Exact], number: Fraction, state: int, as_fractions: bool
) -> tuple[Math, Math]:
    """`b: 0.3, ¬b: 1` and `0.3 ≤ 0.79 < 1`."""
    ends = [write.number(end, as_fractions) for end in accumulate(shares.values(), initial=Fraction(0))]
    at = list(shares).index(state)
    cumulative = joined(",", (row(write.state(variable, s), ":", end) for s, end in zip(shares, ends[1:], strict=True)))
    return cumulative, row(ends[at], "≤", write.number(number), "<", ends[at + 1])


def _weight(write: Notation, sample: Sample) -> tuple[Shown, Shown]:
    """The product of the evidence's entries, and its value."""
    factors = [as_given(write, each.total, write.model.table(each.variable).fractions) for each in sample.held]
    zero = [] if sample.broken is None else [Shown(Numeral("0"))]
    return multiplied(factors + zero), shown(write, sample.weight)


def _blanket(write: Notation, found: FullConditional) -> list[Math]:
    others = sorted(variable for kind in blanket(write.model.graph, found.variable) for variable in kind)
    return briefly(write.values((variable, found.world[variable]) for variable in others), "blanket")


def conditional_step(write: Notation, found: FullConditional) -> NumberedStep:
    """P(X | its Markov blanket) ∝ its own table times its children's."""
    variable, model = found.variable, write.model
    written = {v: write.value(v, state) for v, state in found.world.items() if v != variable}
    left = write.p([write.variable(variable)], _blanket(write, found))
    formula = row(left, "∝", math.product(*(write.table(entry.variable, written) for entry in found.entries[0])))
    lines: list[tuple[Cell, ...]] = []
    for (state, value), entries in zip(found.products.items(), found.entries, strict=True):
        tables = [model.table(entry.variable) for entry in entries]
        numbers = [table[entry.cell] for table, entry in zip(tables, entries, strict=True)]
        factors = [as_given(write, number, table.fractions) for number, table in zip(numbers, tables, strict=True)]
        ruled_out = not value and all(numbers)
        worked = "ruled out" if ruled_out else worked_cell(multiplied(factors), shown(write, value))
        lines.append((write.value(variable, state), worked))
    normalised = row(left, vector(shown(write, share) for share in found.shares.values()).ending)
    sentence = ("Only the tables that mention ", write.variable(variable), " matter. Multiply them, and normalise.")
    return NumberedStep(sentence, (Tabular(tuple(lines)), Paragraph(normalised)), formula)


def conditional_outcomes(write: Notation, found: FullConditional) -> list[Block]:
    given, pairs = _blanket(write, found), found.shares.items()
    return outcomes(write, [(write.p([write.value(found.variable, state)], given), value) for state, value in pairs])


def _gibbs_step(write: Notation, step: GibbsStep) -> NumberedStep:
    found, worked = step.conditional, conditional_step(write, step.conditional)
    state = step.world[found.variable]
    cumulative, comparison = _against(write, found.variable, found.shares, step.number, state, as_fractions=False)
    drawn = "Cumulative ", cumulative, ". Since ", comparison, ", take ", write.value(found.variable, state), "."
    sentence: Inline = ("Resample ", write.variable(found.variable), " given its Markov blanket.")
    return NumberedStep(sentence, (*worked.body, Paragraph(drawn)), worked.formula)


def _counting(write: Notation, result: Counted, names: Sequence[Math]) -> NumberedStep:
    weighted = result.replay.sampler.kind == "weighting"

    def summed(weights: Sequence[Exact], total: Exact) -> Math:
        listed = weighted and write.style.fits(len(weights), _SAMPLES_WORKED)
        return plus(map(write.number, weights)) if listed else write.number(total)

    lines: list[tuple[Cell, ...]] = [
        (name, row("≈", ratio(summed(tally.hits, tally.weight), summed(tally.among, tally.total))))
        for name, tally in zip(names, result.tallies, strict=True)
        if tally.total
    ]
    return counting_step(weighted, Tabular(_cut(write, lines)))


def _estimates(write: Notation, result: Counted, names: Sequence[Math]) -> Iterator[Block]:
    lines: list[tuple[Cell, ...]] = []
    for name, tally in zip(names, result.tallies, strict=True):
        cells = ["none: no sample meets the condition"] if tally.estimate is None else write.outcome(tally.estimate)
        lines.append((("estimate of ", name), *cells, "")[:3])
    yield Tabular(tuple(lines))
    count, kept = len(result.replay.samples), result.replay.kept
    rejected = f", of which {kept:,} agree with the evidence" if kept < count else ""
    yield Paragraph(f"From {counted(count, 'sample')}{rejected}. This is not the exact probability.")
    yield from _left_over(result.replay)
