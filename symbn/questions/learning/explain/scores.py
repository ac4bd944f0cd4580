"""A network held against records."""

from collections.abc import Iterator
from itertools import groupby

from symbn.document.blocks import Block, Cell, Conclusion, Figure, Heading, Inline, NumberedStep, Paragraph, Tabular
from symbn.document.figures import Axis, LineChart, Series
from symbn.document.math import Math, Name, Numeral, big, call, fenced, product, ratio, row, sup
from symbn.errors import counted, listing
from symbn.questions.dispatch import Solved
from symbn.questions.learning.explain.records import notes_of, prior_text, records_text, rounded
from symbn.questions.learning.independence import LARGEST_CORRECTION, LEVEL, RECORDS_PER_CELL
from symbn.questions.learning.scores import Fitness, Scores
from symbn.working.notation import Notation
from symbn.working.results import left_out
from symbn.working.style import Style

_SMALLEST_P = 1e-300


def explain(solved: Solved[Scores], style: Style) -> Iterator[Block]:
    result = solved.result
    write, overall = Notation(result.model, style), result.overall
    yield Heading(f"The network against {records_text(result.data)}")
    if style.working:
        yield from _method(result)
    yield Conclusion((Tabular(tuple(_summary(result, style))),))
    yield from notes_of(result.notes)
    if overall is not None and overall.impossible:
        yield _impossible(result, overall)
    if overall is not None and overall.cells.any():
        yield from _variables(result, write, overall)
    if result.by is not None:
        yield from _groups(result, write, result.by)
    if result.calibrated is not None:
        yield from _calibration(result, write, result.calibrated)
    if result.tests.contradicted:
        yield from _contradicted(result, write)


def _short(value: float | None) -> Cell:
    return "none" if value is None else Numeral(f"{value:.3f}")


def _method(result: Scores) -> Iterator[Block]:
    d, x, u, o, e = map(Name, "dxuOE")
    if result.folds:
        yield NumberedStep(
            f"Deal the records into {result.folds} folds, and score each by tables learned from the rest."
        )
    if result.overall is not None:
        likelihood = product(big("Σ", d), call("ln", call("P", d)))
        yield NumberedStep("Add the logarithm of each record's probability.", (), likelihood)
        forecast = (
            "Forecast each cell from the rest of its record. The Brier score is the mean of this error, where o(x) "
            "is 1 for the state that came up and 0 for the others."
        )
        error = sup(fenced(row(call("P", row(x, "|", Name("rest"))), "-", call("o", x))), 2)
        yield NumberedStep(forecast, (), product(big("Σ", x), error))
    test = (
        "Test each variable against each earlier one by comparing observed and expected counts, under each setting u "
        f"of its parents. A setting with fewer than {RECORDS_PER_CELL} records a cell is left out. The sum for any "
        f"other is divided by Williams' correction q(u), capped at {LARGEST_CORRECTION}."
    )
    statistic = product(big("Σ", u), ratio(2, call("q", u)), big("Σ"), o, call("ln", row(o, "/", e)))
    yield NumberedStep(test, (), row(Name("G"), "=", statistic))


def _summary(result: Scores, style: Style) -> Iterator[tuple[Cell, ...]]:
    if result.folds:
        yield "Cross-validated", f"{result.folds} folds; tables learned with {prior_text(result.options.prior)}"
    if (overall := result.overall) is not None:
        total, each = rounded(overall.log_likelihood, style), rounded(overall.per_record, style)
        yield "Log-likelihood", total if overall.impossible else (row("≈", total), ", or ", each, " a record")
        if (brier := overall.brier()) is not None:
            yield "Brier score", (row("≈", rounded(brier, style)), " a cell (0 is perfect, 2 the worst)")
    tested, untested, contradicted = result.tests
    outcome = f"{len(contradicted):,} contradicted, of {tested:,} tested" if tested else "none tested"
    if untested:
        outcome += f"; too few records to test {untested:,}"
    yield "Independences", outcome if tested or untested else "the network asserts none to test"


def _impossible(result: Scores, overall: Fitness) -> Block:
    rows = f"{'row' if len(result.impossible_rows) == 1 else 'rows'} {listing(map(str, result.impossible_rows))}"
    text = (
        f"The {'learned tables give' if result.folds else 'network gives'} probability zero to "
        f"{counted(int(overall.impossible), 'record')}; see {rows}. "
        "A cell is left out of the Brier score if the rest of its record is impossible."
    )
    if possible := overall.records - overall.impossible:
        text += f" The other records have a log-likelihood of {overall.possible_likelihood / possible:.6g} a record."
    return Paragraph(f"{text} Tables learned with a prior of 1 have no zeros.")


def _variables(result: Scores, write: Notation, overall: Fitness) -> list[Block]:
    shown, more = write.style.cut(list(result.by_variable(overall)), 40)
    lines = tuple((write.variable(v), Numeral(f"{n:,}"), _short(error), _short(plain)) for v, n, error, plain in shown)
    table = Tabular(lines, ("Variable", "Cells", "Brier score", "By frequencies alone"), "lrrr")
    return [
        Heading("Each variable, forecast from the rest of its record", 3),
        table,
        *left_out(write.style, more, "variable"),
    ]


def _groups(result: Scores, write: Notation, by: str) -> list[Block]:
    (shown, more), lines = write.style.cut(list(result.groups.items()), 40), []
    own = [] if result.calibrated is None else [result.calibrated]
    for label, fitness in shown:
        errors = map(_short, [fitness.brier(), *map(fitness.brier, own)])
        lines.append((label, Numeral(f"{int(fitness.records):,}"), rounded(fitness.per_record, write.style), *errors))
    titles: list[Inline] = [("For ", write.variable(variable)) for variable in own]
    header = (by, "Records", "Log-likelihood a record", "Brier score", *titles)
    return [Heading(f"By {by}", 3), Tabular(tuple(lines), header, "lrrrr"), *left_out(write.style, more, "group")]


def _parts(result: Scores) -> list[tuple[str, Fitness]]:
    """All the records, and then each group."""
    assert result.overall is not None
    return [("", result.overall), *((f"{result.by} = {label}", part) for label, part in result.groups.items())]


def _calibration(result: Scores, write: Notation, variable: int) -> Iterator[Block]:
    parts, more = write.style.cut(_parts(result), 13)
    for label, fitness in parts:
        lines = []
        for state, start, end, records, forecast, observed, low, high in result.calibration(fitness):
            found = Numeral(f"{records:,}"), _short(forecast), _short(observed)
            lines.append((Name(state), f"{start:.1f} to {end:.1f}", *found, f"{low:.3f} to {high:.3f}"))
        if lines:
            yield Heading(("Calibration of ", write.variable(variable), f", where {label}" if label else ""), 3)
            header = ("State", "Forecast", "Records", "Mean forecast", "Observed", "95% interval")
            yield Tabular(tuple(lines), header, "llrrr")
    yield from left_out(write.style, more, "group")
    if write.style.figures:
        yield Figure(calibration_chart(result, variable))


def calibration_chart(result: Scores, variable: int) -> LineChart:
    """How often each state came up against its forecast: a line for each state, or for each state and group."""
    name, series = result.model.names[variable], [Series("calibrated", (0, 1), (0, 1), style="reference")]
    parts = _parts(result)
    for label, fitness in parts[1:] or parts:
        for state, bins in groupby(result.calibration(fitness), lambda each: each.state):
            x, y, low, high = zip(*((each.forecast, each.observed, each.low, each.high) for each in bins), strict=True)
            series.append(Series(f"{name} = {state}" + (f", {label}" if label else ""), x, y, low, high, "markers"))
    axes = Axis("Forecast probability", limits=(-0.02, 1.02)), Axis("Observed frequency", limits=(-0.02, 1.02))
    return LineChart(*axes, tuple(series), title=f"Calibration of {name}")


def _p_value(value: float) -> Math:
    return Numeral(f"{value:.2g}") if value > _SMALLEST_P else row("<", Numeral(f"{_SMALLEST_P:g}"))


def _contradicted(result: Scores, write: Notation) -> Iterator[Block]:
    (shown, more), lines = write.style.cut(result.tests.contradicted, 20), []
    for left, right, given, statistic, freedom, *p_values in shown:
        claim = row(write.variable(left), "⊥", write.variable(right), *(["|", write.variables(given)] if given else []))
        lines.append((claim, Numeral(f"{statistic:,.1f}"), Numeral(f"{freedom:,}"), *map(_p_value, p_values)))
    yield Heading("Independences that the records contradict", 3)
    yield Tabular(tuple(lines), ("The network asserts", "G", "df", "p", "Corrected p"), "lrrrr")
    yield from left_out(write.style, more, "independence")
    yield Paragraph(
        f"G-tests, with Holm's correction for {counted(result.tests.tested, 'test')}: if the network is right, the "
        f"chance that any is listed is about {LEVEL:.0%} at most. The first suggests an arc that the network lacks."
    )
