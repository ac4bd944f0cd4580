"""Variable elimination, step by step. The larger the plan, the less of each step is shown."""

from collections.abc import Sequence

from symbn.document.blocks import Block, Cell, Equations, Inline, Line, NumberedStep, Paragraph, Tabular
from symbn.document.math import Math, Numeral, call, joined, product, row
from symbn.engine.plan.steps import Step
from symbn.errors import counted
from symbn.model.questions import Order
from symbn.working.factors import Factors, Shown, World, argument, labelled, relation, worked_line
from symbn.working.notation import count_text

_MOST_STEPS = 40
_STEPS_LISTED = 12
_NUMBERS_SUBSTITUTED = 200
_ENTRIES_TABULATED = 12
_OPERANDS_WRITTEN = 16

_HEURISTICS = {
    "min-fill": "min-fill (fewest new edges first)",
    "min-degree": "min-degree (fewest neighbours first)",
    "min-weight": "min-weight (smallest new factor first)",
}


def order_sentence(factors: Factors, ordered_by: str, order: Order) -> Inline:
    """Which order is taken, and who chose it."""
    write, hidden = factors.write, list(factors.hidden)
    named = order if isinstance(order, tuple) else ()
    spared = [variable for variable in named if variable not in factors.hidden]
    aside = (" Not summed out, being asked about or fixed: ", write.named(spared), ".") if spared else ""
    if len(hidden) == 1:
        return aside
    if ordered_by == "user":
        why = "as asked" if set(named).issuperset(hidden) else "as asked, and then by min-fill"
    elif ordered_by in _HEURISTICS:
        why = f"by {_HEURISTICS[ordered_by]}"
    else:
        why = "the cheapest that a search found"
    whole = factors.readable and len(hidden) > 1
    listed = write.variables(hidden) if whole else row(write.variables(hidden[:_STEPS_LISTED]), ",", "…")
    return " The order is ", listed, f", {why}.", aside


def summing_steps(factors: Factors, steps: Sequence[Step]) -> list[Block]:
    """A numbered step for each variable that is summed out; for a long plan, one table of them."""
    write = factors.write
    if not write.style.fits(len(steps), _MOST_STEPS):
        sentence = (
            f"Sum out the {len(factors.hidden):,} variables in turn. The factors' tables are left out, and so are "
            f"the {len(steps) - 2 * _STEPS_LISTED:,} steps in the middle."
        )
        return [NumberedStep(sentence, (work_table(factors, steps),))]
    blocks: list[Block] = []
    remaining = dict.fromkeys(factors.ordered(factors.plan.inputs))
    for step in steps:
        for slot in step.operands:
            del remaining[slot]
        remaining[step.result] = None
        left: list[Block] = []
        if write.style.notation == "cs188" and len(factors.plan.inputs) <= _OPERANDS_WRITTEN:
            left.append(Paragraph(("Factors that remain: ", joined(",", map(factors.term, remaining)))))
        blocks.append(worked_step(factors, step, ("Sum out ", write.named(step.eliminated), "."), left))
    return blocks


def worked_step(factors: Factors, step: Step, sentence: Inline, after: Sequence[Block] = ()) -> NumberedStep:
    """The new factor's definition and its entries."""
    write, name = factors.write, factors.term(step.result)
    body = (*entries(factors, step, name), *after)
    if write.style.notation != "koller" or not step.eliminated:
        return NumberedStep(sentence, body, row(*definition(factors, step)))

    def unsummed(bound: Sequence[int]) -> Math:
        variables = (argument(write, v, {}, bound) for v in (*step.scope, *step.eliminated))
        return call(write.factor_name(factors.numbers[step.result], unsummed=True), *variables)

    operands = abridged(factors, factors.terms(step.operands))
    lines = (
        Line(unsummed(()), "=", product(*operands)),
        Line(name, "=", product(*factors.sums(step.eliminated), unsummed(step.eliminated))),
    )
    return NumberedStep(sentence, (Equations(lines), *body))


def definition(factors: Factors, step: Step) -> tuple[Math, str, Math]:
    """f₁(B, E) = Σ_a P(a | B, E) P(j | a)."""
    return factors.term(step.result), "=", product(*abridged(factors, factors.summed(step)))


def abridged(factors: Factors, terms: list[Math]) -> list[Math]:
    """The factors of a product, without the middle of a very long one."""
    if factors.write.style.fits(len(terms), 2 * _OPERANDS_WRITTEN):
        return terms or [Numeral("1")]
    return [*terms[:4], row("…"), terms[-1]]


def can_substitute(factors: Factors, step: Step) -> bool:
    most = _NUMBERS_SUBSTITUTED if factors.exam_sized else _NUMBERS_SUBSTITUTED // 5
    small = factors.write.style.fits(step.cells * len(step.operands), most)
    return small and all(map(factors.has_numbers, step.operands))


def entries(factors: Factors, step: Step, name: Math) -> list[Block]:
    """A factor's entries with the sums that give them, or without the sums, or only their count."""
    cells = factors.plan.cells(step.result)
    if not factors.has_tables:
        return []
    substituting = can_substitute(factors, step)
    if not factors.has_numbers(step.result) or not (substituting or cells <= _ENTRIES_TABULATED or factors.exam_sized):
        return [Paragraph(f"Its table of {count_text(cells, 'entry', 'entries')} is left out.")]
    worlds = list(factors.worlds(step.scope))
    values = [factors.number(step.result, world) for world in worlds]
    if substituting:
        sums = [factors.substituted(step, world) for world in worlds]
        return [worked_lines(factors, name, worlds, sums, values)]
    note = Paragraph(f"The sums, of {counted(step.cells // cells, 'term')} each, are left out.")
    return [note, value_lines(factors, name, worlds, values)]


def worked_lines(
    factors: Factors, name: Math | None, worlds: Sequence[World], sums: Sequence[Shown], values: Sequence[Shown]
) -> Block:
    """`b ¬e  0.94 × 0.9 + 0.06 × 0.05 = 0.849` for each world. A constant has a line under its name instead."""
    if all(each == value for each, value in zip(sums, values, strict=True)):
        return value_lines(factors, name, worlds, values)
    if not worlds[0]:
        line = worked_line(name, sums[0], values[0])
        return Paragraph(line.right) if name is None else Equations((line,))
    pairs = zip(sums, values, strict=True)
    return labelled(factors.write, worlds, ((working.math, value.after(working)) for working, value in pairs))


def value_lines(factors: Factors, name: Math | None, worlds: Sequence[World], values: Sequence[Shown]) -> Block:
    if not worlds[0]:
        return Equations((Line(name, relation(values[0]), values[0].math),))
    return labelled(factors.write, worlds, ((value.cell,) for value in values))


def work_table(factors: Factors, steps: Sequence[Step], *, counting: bool = False) -> Tabular:
    """A line for each step: the factors that it consumes or else its multiplications, and the one that it creates."""
    write = factors.write

    def line(step: Step) -> tuple[Cell, ...]:
        terms = abridged(factors, factors.terms(step.operands))
        made = factors.term(step.result) if step.eliminated else "the last product"
        summed = write.variables(step.eliminated) if step.eliminated else ""
        size = count_text(factors.plan.cells(step.result))
        if not counting:
            return summed, joined(",", terms), made, size
        each, cells = max(0, len(step.operands) - 1), Numeral(count_text(step.cells))
        products = row(each, "×", cells, "=", Numeral(count_text(step.multiplications)))
        return summed, made, size, count_text(_additions(factors, step)), products

    if write.style.fits(len(steps), _MOST_STEPS):
        rows = [*map(line, steps)]
    else:
        gap = (row("…"), *[""] * (4 if counting else 3))
        rows = [*map(line, steps[:_STEPS_LISTED]), gap, *map(line, steps[-_STEPS_LISTED:])]
    if counting:
        return Tabular(tuple(rows), ("Sum out", "Creates", "Entries", "Additions", "Multiplications"), "llrrr")
    return Tabular(tuple(rows), ("Sum out", "Consumes", "Creates", "Entries"), "lllr")


def _additions(factors: Factors, step: Step) -> int:
    return step.cells - factors.plan.cells(step.result)


def operations(plans: Sequence[Factors]) -> str:
    """`22 multiplications and 6 additions`."""
    products = sum(factors.plan.multiplications for factors in plans)
    sums = sum(_additions(factors, step) for factors in plans for step in factors.plan.steps)
    return f"{count_text(products, 'multiplication')} and {count_text(sums, 'addition')}"


def largest_factor(plans: Sequence[Factors]) -> Inline:
    steps = ((factors, step) for factors in plans for step in factors.plan.steps)
    factors, step = max(steps, key=lambda pair: pair[0].plan.cells(pair[1].result))
    cells = factors.plan.cells(step.result)
    name = "the last product" if step.result in factors.plan.outputs else factors.term(step.result)
    return (
        "The largest factor is ",
        name,
        f", with {count_text(cells, 'entry', 'entries')}, counted after summing out and with the evidence fixed.",
    )
