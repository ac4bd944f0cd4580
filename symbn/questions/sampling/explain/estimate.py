"""An estimate: how the samples were drawn, and how far it can be trusted."""

from collections.abc import Iterator
from decimal import Decimal
from math import floor, log, log10

from symbn.document import math
from symbn.document.blocks import Block, Cell, Conclusion, Inline, NumberedStep, Paragraph, Tabular
from symbn.document.math import Math, Name, Numeral, Word, fenced, ratio, row
from symbn.errors import counted
from symbn.model.events import Is
from symbn.model.gates import own_variables
from symbn.questions.dispatch import Solved
from symbn.questions.sampling.by_hand import Counted
from symbn.questions.sampling.estimate import Estimation
from symbn.questions.sampling.explain import by_hand
from symbn.questions.sampling.methods import LARGEST_R_HAT
from symbn.questions.sampling.tally import Estimate
from symbn.working.notation import Notation
from symbn.working.results import left_out
from symbn.working.style import Style

_METHODS = {
    "prior": "prior sampling",
    "rejection": "rejection sampling",
    "weighting": "likelihood weighting",
    "gibbs": "Gibbs sampling",
}
_UNCHECKED = (
    "The exact answer is too costly to check this against. The error and the effective samples describe only the "
    "worlds that the samples met, so rare worlds that explain the evidence far better could put it further off."
)
_NO_CHAIN = "No unobserved variable that matters has evidence below it, so the chains need no Gibbs steps."
_TOGETHER = " Variables in braces go together, since zeros or near zeros in their tables could trap a chain."
_LINES_WORKED = 16
_FACTORS_SHOWN = 12


def explain(solved: Solved[Estimation | Counted], style: Style) -> list[Block]:
    if isinstance(result := solved.result, Counted):
        return by_hand.explain_count(result, style)
    write = Notation(result.model, style)
    entries = list(zip(by_hand.cell_names(write, result.question), result.run.estimates, strict=True))
    usable = [(name, estimate) for name, estimate in entries if estimate.usable]
    rows = tuple((name, *_cells(estimate, style.digits)) for name, estimate in entries)
    body: list[Block] = [Tabular(rows, ("", "Estimate", "Standard error", "95% interval")), Paragraph(_summary(result))]
    if result.checked is False:
        body.append(Paragraph(_UNCHECKED))
    if len(usable) < len(entries):
        body.append(Paragraph("Where there is no estimate, too few samples meet the row's condition."))
    if result.conditional is not None:
        body.append(Paragraph("The evidence fixes the Markov blanket, so each step draws from exactly this:"))
        body += by_hand.conditional_outcomes(write, result.conditional)
    working = list(_working(write, result, usable)) if style.working else []
    return [by_hand.asked(write, result.question), *working, Conclusion(tuple(body))]


def _rounded(number: float, error: float, digits: int) -> Math:
    """No further than the second digit of the error, past which there is only noise."""
    if number and error:
        digits = max(1, min(digits, floor(log10(number)) - floor(log10(error)) + 2))
        return Numeral(f"{number:#.{digits}g}".replace(".e", "e").rstrip("."))
    return Numeral(f"{number:.{digits}g}")


def _cells(estimate: Estimate, digits: int) -> tuple[Cell, ...]:
    if not estimate.usable:
        return "none", "", ""
    mean, error, low, high = (_rounded(number, estimate.error, digits) for number in estimate[:4])
    return mean, error, fenced(low, high, brackets="[]")


def _summary(result: Estimation) -> str:
    run, sampler = result.run, result.sampler
    text = f"Estimated by {_METHODS[sampler.kind]} from {counted(run.samples, 'sample')}, seed {sampler.seed}."
    if run.kept is not None and result.observed:
        text += f" Kept: {run.kept:,}."
    text += f" Effective samples: {min(each.effective for each in run.estimates if each.usable):,.0f}."
    return text if run.schedule is None else f"{text} R-hat: {run.r_hat:.3f}, from {run.schedule.chains} chains."


def _working(write: Notation, result: Estimation, entries: list[tuple[Math, Estimate]]) -> Iterator[Block]:
    run, kind = result.run, result.sampler.kind
    weighted = kind == "weighting" and bool(result.observed)
    if kind == "gibbs":
        yield from _chains(write, result)
    elif weighted:
        yield from _weighting(write, result)
    else:
        yield _drawing(write, result, list(result.drawn))
        if result.observed:
            yield NumberedStep(f"Keep the samples that agree with the evidence: {run.kept:,} of {run.samples:,}.")
    shown, more = write.style.cut(entries, _LINES_WORKED)
    lines = tuple((name, _quotient(each, run.log_scale, weighted, write.style.digits)) for name, each in shown)
    yield by_hand.counting_step(weighted, Tabular(lines), *left_out(write.style, more, "line"))
    yield _error(kind, weighted)


def _drawing(write: Notation, result: Estimation, variables: list[int]) -> NumberedStep:
    unneeded = len(own_variables(write.model)) - len(result.drawn)
    spare = f" The answer does not depend on {counted(unneeded, 'other variable')}." if unneeded else ""
    names: Inline = write.named(variables) if variables else "nothing"
    return NumberedStep(("Draw ", names, f", parents first, {counted(result.run.samples, 'time')}.{spare}"))


def _weighting(write: Notation, result: Estimation) -> Iterator[Block]:
    held = [variable for variable in result.drawn if variable in result.observed]
    single = {v: write.value(v, left[0]) for v in held if len(left := result.observed[v]) == 1}
    yield _drawing(write, result, [variable for variable in result.drawn if variable not in single])
    shown, more = write.style.cut(held, _FACTORS_SHOWN)
    seen = {v: write.event(Is(v, result.observed[v])) for v in shown}
    # A large definition is drawn a parent at a time, so its weight is given the draws so far.
    factors = [
        write.p([seen[v]], [Word("the draws")]) if v in write.model.helpers else write.table(v, single | {v: seen[v]})
        for v in shown
    ]
    formula = row(Word("weight"), "=", math.product(*factors, *(["…"] if more else []))) if held else None
    rest = " A sample that contradicts the evidence weighs 0." if write.model.gates else ""
    yield NumberedStep(f"Hold the evidence, and weigh each sample by its probability.{rest}", (), formula)


def _chains(write: Notation, result: Estimation) -> Iterator[Block]:
    run, own = result.run, set(result.drawn)
    assert run.schedule is not None
    blocks = [members for block in run.blocks if (members := [variable for variable in block if variable in own])]
    if not blocks:
        yield NumberedStep(_NO_CHAIN)
    else:
        names = [fenced(*map(write.variable, b), brackets="{}") if b[1:] else write.variable(b[0]) for b in blocks]
        sweep = "In each sweep, resample ", write.listed(names), " given the Markov blanket."
        lengths = f" Discard the first {run.schedule.burn_in:,} sweeps, and keep the next {run.schedule.sweeps:,}."
        yield NumberedStep(f"Start {run.schedule.chains} chains from scattered worlds that agree with the evidence.")
        yield NumberedStep((*sweep, _TOGETHER if any(len(block) > 1 for block in blocks) else "", lengths))
    if result.conditional is not None:
        yield by_hand.conditional_step(write, result.conditional)
    core = write.model.graph.ancestors(result.observed)
    if rest := [variable for variable in result.drawn if variable not in core]:
        yield NumberedStep(("For each sample, draw ", write.named(rest), " given the parents."))
    yield NumberedStep(
        f"Compare the chains. R-hat is at most {run.r_hat:.3f}; above {LARGEST_R_HAT} they have not mixed."
    )


def _quotient(estimate: Estimate, log_scale: float, weighted: bool, digits: int) -> Math:
    """Decimals have the exponents that a weight of 1e-400 needs."""
    scale = Decimal(10) ** Decimal(log_scale / log(10))
    above, below = (
        Numeral(f"{(Decimal(number) * scale).normalize():.{digits}g}" if weighted else f"{number:,.0f}")
        for number in (estimate.hits, estimate.total)
    )
    return row("≈", ratio(above, below), "≈", _rounded(estimate.mean, estimate.error, digits))


def _error(kind: str, weighted: bool) -> NumberedStep:
    p, w = Name("p"), Word("weight")
    if kind == "gibbs":
        return NumberedStep("Take the standard error from the spread of the chains' own estimates.")
    if weighted:
        total, squares = math.product(math.big("Σ"), w), math.product(math.big("Σ"), math.sup(w, 2))
        formula = row(Word("effective samples"), "=", ratio(math.sup(fenced(total), 2), squares))
        return NumberedStep(
            "Unequal weights make the samples worth fewer, and the standard error allows for that.", (), formula
        )
    formula = row(Word("error"), "=", math.SquareRoot(ratio(math.product(p, fenced(row(1, "-", p))), Name("n"))))
    return NumberedStep(("Find the standard error from the ", Name("n"), " samples that count."), (), formula)
