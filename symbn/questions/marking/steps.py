"""One step of a chain: what its α stands for, whether it is equal to the chain's left side, and if not, why."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from symbn.algebra.scalar import decimal_text
from symbn.errors import SymbnError, listing
from symbn.model.events import ALWAYS, EACH, Is, all_of, conjuncts
from symbn.model.expressions import ONE, free_indices, run, settings_in, substituted, walk, without_normaliser
from symbn.model.questions import (
    Expression,
    Index,
    Letter,
    NamedFactor,
    Normaliser,
    Number,
    Operation,
    Probability,
    Sum,
    Vector,
)
from symbn.model.spelling import assignment_text
from symbn.model.sums import probability, settings_of, sides_of, table_of
from symbn.questions.marking import Finding, Mark
from symbn.questions.marking.ledger import Ledger, has_decimals, is_numbers, is_plain
from symbn.questions.marking.slips import diagnose, spelt, tables_within
from symbn.questions.sums.grids import true_row

_SCALES_TRIED = 8
_ROUGHEST = Fraction(1, 20)
_DEFINITIONS_NAMED = 6


class WrittenStep(NamedTuple):
    """The claim that `head` is `written`, in which α and Z are still open. In `stated` they have any given value."""

    head: Expression
    written: Expression
    stated: Expression
    previous: Sequence[Expression]
    """The ways to read the step before this one."""
    after_mistake: bool
    proportional: bool
    """Whether a ∝ has come before it in the chain."""
    cut_short: bool
    """Whether its numbers end in dots, as 0.2841… does."""
    rough: bool
    """Whether its own sign is ≈."""
    posed: bool
    """Whether it is only asked, so that nothing later can follow from it."""

    @property
    def unscaled(self) -> Expression | None:
        return without_normaliser(self.written) or (self.written if self.proportional else None)


def judge(ledger: Ledger, step: WrittenStep) -> tuple[Mark, list[Expression]]:
    """A step's mark and the ways to read it. The ledger takes it in."""
    step = _restricted(_settled(ledger, step))
    ledger(step.head)
    ledger.notice(step.head)
    readings = _readings(ledger, step)
    verdict, reading = _verdict(ledger, step, readings)
    mark = _slip(ledger, step, reading) if verdict == "wrong" else Mark(verdict)
    if verdict == "right":
        with suppress(SymbnError):
            mark = _coincidence(ledger, step, reading) or mark
        if isinstance(step.head, Probability):
            for each in ledger.untested_in(reading):
                del ledger.untested[each.factor.body]
    if step.unscaled and (scale := _scale(ledger, step.head, step.unscaled)):
        ledger.scales[:0] = [ledger.cell(scale, row) for row in ledger.rows(scale)]
        ledger.note_table(step.unscaled, free_indices(step.head))
    elif verdict == "right" and not is_numbers(step.written):
        ledger.note_table(step.unscaled or step.stated)
    if not mark.is_mistake:
        ledger.notice(reading)
    if not (step.posed and mark.is_mistake):
        ledger.hold(step.head, reading, mark.is_mistake)
    if step.stated != step.written and step.stated in readings:
        return mark, [reading, step.stated]
    return mark, [reading]


def _settled(ledger: Ledger, step: WrittenStep) -> WrittenStep:
    """Beside numbers a bare Boolean means true, as in P(B | J) = 0.016, unless a vector lists its states."""
    sizes, parts, own = ledger.model.sizes, walk(step.written), free_indices(step.written)
    ranging = [Index(*each) for part in parts if isinstance(part, Vector) for each in part.arguments]
    # In P(b | j) = ⟨…⟩ the vector makes b range, but in P(B | b) it is B that does.
    widened = set(ranging).difference(free_indices(step.head))
    head = substituted(step.head, {Index(v, s): EACH for v, s in settings_in(step.head) if (v, EACH) in widened}, sizes)
    if own and not ranging and not has_decimals(step.written):
        ranging = list(own)
        if not any(isinstance(part, NamedFactor) for part in parts):
            ranging += free_indices(head)
    true = true_row(ledger.model, (index for index in (*free_indices(head), *own) if index not in ranging))
    return step._replace(
        head=substituted(head, true, sizes),
        written=substituted(step.written, true, sizes),
        stated=substituted(step.stated, true, sizes),
        previous=[substituted(each, true, sizes) for each in step.previous],
    )


def _restricted(step: WrittenStep) -> WrittenStep:
    """P(X | X > 1) = α P(X) is meant for the states that the evidence allows, so it gains their indicator."""
    if not isinstance(step.head, Probability) or is_numbers(step.written):
        return step
    ranging = set(free_indices(step.head)).intersection(free_indices(step.written))
    indicators = [
        Probability(part, given=Is(part.variable, (EACH,)))
        for part in conjuncts(all_of([step.head.event, step.head.given]))
        if isinstance(part, Is) and len(part.states) > 1 and Index(part.variable) in ranging
    ]
    return step._replace(written=run("*", [step.written, *indicators]), stated=run("*", [step.stated, *indicators]))


def _scale(ledger: Ledger, head: Expression, unscaled: Expression) -> Expression | None:
    """What gives a formula the head's total, over the variables before the bar. If those have states, it needs them."""
    before = Probability(head.event) if isinstance(head, Probability) else head
    if not free_indices(before):
        general = {Index(*setting): EACH for setting in settings_in(before)}
        if not sides_of(before) or substituted(unscaled, general, ledger.model.sizes) == unscaled:
            return None
        head, before, unscaled = (substituted(each, general, ledger.model.sizes) for each in (head, before, unscaled))
    return run("/", [Sum(free_indices(before), head), Sum(free_indices(before), unscaled)])


def _readings(ledger: Ledger, step: WrittenStep) -> list[Expression]:
    """α is whatever normalises a formula. Before a single number, it is one that the working has settled."""
    head, unscaled = step.head, step.unscaled
    if unscaled is None:
        return [step.stated]
    scales = [scale] if (scale := _scale(ledger, head, unscaled)) else []
    if not (scales and free_indices(head)):
        scales += ledger.scales[:_SCALES_TRIED]
        if isinstance(head, Probability) and head.given != ALWAYS:
            # The tables that the evidence settles are often left out.
            evidence, seen = Probability(head.given, actions=head.actions), dict(settings_of(head.given) or ())
            scales += [run("/", [run("*", above), evidence]) for above in ([], tables_within(ledger.model, seen))]
    found = [run("*", [unscaled, scale]) for scale in scales]
    is_open = any(isinstance(part, Normaliser) for part in walk(step.stated))
    if is_open and found:
        return found
    return [*found[:1], step.stated, *found[1:]]


def _verdict(ledger: Ledger, step: WrittenStep, readings: Sequence[Expression]) -> tuple[Finding, Expression]:
    """The best that any reading earns: by the true values, then by the student's roundings, then by their mistakes."""
    head, units = step.head, 2 if step.cut_short else 1
    for reading in readings:
        if ledger.equal(reading, head) or (is_plain(reading) and ledger.near(reading, head, units)):
            return "right", reading
    if _is_near_fraction(ledger, step, head):
        return "right", step.written
    if step.rough and is_numbers(head) and not is_plain(head) and ledger.near(head, readings[0]):
        return "rounded", readings[0]
    for mistakes in False, True:
        finding: Finding = "follows" if mistakes else "rounded"
        targets = _targets(ledger, step, mistakes)
        for reading in readings:
            ours = dict.fromkeys([reading, *ledger.mended(reading, mistakes)])
            if any(ledger.near(each, target, units) for each in ours for target in dict.fromkeys(targets)):
                return finding, reading
        if any(_is_near_fraction(ledger, step, target) for target in targets):
            return finding, step.written
    return "wrong", readings[0]


def _targets(ledger: Ledger, step: WrittenStep, mistakes: bool) -> list[Expression]:
    """What the step may have been worked out from: the left side or the step before, in the student's own numbers."""
    earlier = [step.head]
    if mistakes or not step.after_mistake:
        earlier += step.previous
    if (sides := sides_of(step.head)) and is_plain(step.written) and not ledger.model.facts:
        # A bare number may come from normalising the student's own table.
        over = [Index(variable) for variable, _ in sides[0]]
        earlier.append(run("/", [step.head, Sum(tuple(over), probability(over, *sides[1:]))]))
    believed = [ledger.believed(each, mistakes) for each in earlier]
    mended = [formula for each in earlier for formula in ledger.mended(each, mistakes)]
    return [*earlier, *believed, *mended]


def _is_near_fraction(ledger: Ledger, step: WrittenStep, target: Expression) -> bool:
    """As in ≈ 1/61: each of its terms is the nearest for the other, though a denominator may be a round number."""
    match step.written:
        case Operation(Number(above), (("/", Number(below)),)) if step.rough and below and not free_indices(target):
            value = ledger(target).at({})
            if isinstance(value, Fraction) and value and abs(above / below / value - 1) <= _ROUGHEST:
                return above == round(value * below) and (below % 10 == 0 or below == round(above / value))
    return False


def _coincidence(ledger: Ledger, step: WrittenStep, reading: Expression) -> Mark | None:
    """A step in symbols that other tables on the same arcs refute. It is a slip if it assumes what it never showed."""
    head, written = ledger.inlined(step.head), ledger.inlined(reading)
    parts = walk(head) + walk(written)
    has_values = any(isinstance(part, Number | Letter | NamedFactor) and part != ONE for part in parts)
    is_general = not (has_values or is_numbers(head) or is_numbers(written) or ledger.model.facts)
    if not is_general or ledger.generic.equal(written, head):
        return None
    generic, before = ledger.generic, [ledger.inlined(each) for each in step.previous]
    if any(generic.equal(written, each) for each in before):
        return Mark("follows") if step.after_mistake else None
    cells = (ledger.cell(p, row) for p in parts if isinstance(p, Probability) for row in ledger.rows(p))
    found_before = {cell for cell, held in ledger.held.items() if not held.is_mistake}
    is_shown = any(map(is_numbers, before)) or all(c in found_before or table_of(ledger.model, c) for c in cells)
    only = "It holds in these numbers, but not in every network with these arcs."
    if is_shown:
        return Mark("right", only)
    for left, right in (head, written), (written, head):
        claim = step._replace(head=left, written=right, stated=right, previous=(), proportional=False)
        if step.unscaled and left is head:
            claim = claim._replace(written=ledger.inlined(step.unscaled), proportional=True)
        found = _kind(generic, claim, right)
        # Under α, a uniform prior may rightly be left out, which looks like a reversal.
        if found and (found.slip == "independence" or (found.slip == "reversed" and not step.unscaled)):
            return found._replace(reason=f"{found.reason}. {only}")
    return Mark("right", only)


def _slip(ledger: Ledger, step: WrittenStep, reading: Expression) -> Mark:
    model, head, gaps = ledger.model, step.head, ledger.gaps(reading, step.head)
    if ledger.invented and (has_decimals(step.written) or is_numbers(step.written)):
        raise SymbnError("numbers cannot be checked, since the network lacks a table")
    differing = [row for row in ledger.rows(run("+", [head, reading])) if gaps.at(row)]
    if not differing:
        return Mark("wrong", "A side divides by zero, or is conditional on something impossible.")
    cells = ((row, ledger.cell(reading, row), ledger.cell(head, row)) for row in differing)
    row, ours, true = next((cell for cell in cells if not ledger.near(*cell[1:])), ({}, reading, head))
    where = assignment_text(model.labels((index.variable, state) for index, state in row.items()).items())
    subject = f"Where {where}, it" if row else "It"
    values = f"{subject} gives {shown(ledger, ours)}, not {shown(ledger, true)}."
    values = "The graph does not make the two sides equal." if ledger.invented else values
    with suppress(SymbnError):
        if found := _kind(ledger, step, reading):
            return found._replace(reason=f"{found.reason}. {values}")
    if isinstance(head, Probability) and (used := ledger.untested_in(step.stated)):
        names = listing([f"{each.factor.name} (line {each.line})" for each in used[:_DEFINITIONS_NAMED]], last="or")
        whole = step._replace(written=ledger.inlined(step.written), stated=ledger.inlined(step.stated))
        with suppress(SymbnError):
            if found := _kind(ledger, whole, ledger.inlined(reading)):
                return found._replace(reason=f"{found.reason}, in the definition of {names}. {values}")
        values += f" The slip may be in the definition of {names}."
    return Mark("wrong", values, "arithmetic" if is_numbers(step.written) else None)


def _kind(ledger: Ledger, step: WrittenStep, reading: Expression) -> Mark | None:
    model, head, unnormalised = ledger.model, step.head, Mark("wrong", "This is not normalised", "unnormalised")
    if isinstance(head, Probability) and head.given != ALWAYS and step.unscaled is None:
        turned = Probability(head.given, given=head.event, actions=head.actions)
        if ledger.near(reading, turned):
            return Mark("wrong", f"A conditional is reversed: this is {spelt(model, turned)}", "reversed")
        if ledger.near(reading, run("*", [head, Probability(head.given, actions=head.actions)])):
            return unnormalised
        ours, true = sides_of(step.written), sides_of(head)
        if ours and true and ours[0] == true[0] and set(ours[1]) < set(true[1]):
            words = f"{spelt(model, step.written)} stands for {spelt(model, head)}"
            return Mark("wrong", f"{words}, an independence that the graph does not give", "independence")

    def is_true(repaired: Expression) -> bool:
        whole = step._replace(written=repaired, stated=repaired, proportional=step.unscaled is not None)
        return ledger.near(_readings(ledger, whole)[0], head)

    before = step.previous[0] if step.previous else head
    has_factors = not is_numbers(step.written) or not (step.unscaled or is_plain(step.written))
    if has_factors and (found := diagnose(model, head, step.unscaled or step.stated, before, is_true)):
        return found
    scale = _scale(ledger, head, reading) if isinstance(head, Probability) and step.unscaled is None else None
    return unnormalised if scale and ledger.near(run("*", [reading, scale]), head) else None


def shown(ledger: Ledger, formula: Expression) -> str:
    value = next(iter(ledger(formula).values.flat))
    return decimal_text(value, 10) if isinstance(value, Fraction) else str(value)[:200]
