"""The derivation of one sum of products, up to its last product: by elimination, or by enumeration."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod

from symbn.algebra.scalar import Scalar
from symbn.document.blocks import Block, Equations, Inline, Line, NumberedStep, Paragraph, bullets
from symbn.document.math import Math, product
from symbn.model.questions import Order
from symbn.working.conditioning import LeftSide, chain_rule, equations, reasons
from symbn.working.elimination import (
    abridged,
    can_substitute,
    order_sentence,
    summing_steps,
    value_lines,
    worked_lines,
)
from symbn.working.factors import Factors, Shown, World, labelled, multiplied, sum_of_products
from symbn.working.notation import count_text

_WORLDS_LISTED = 64
_MOST_WORLDS = 4096


def opening(
    factors: Factors, sentence: Inline, lead: Sequence[Line], goal: LeftSide, notes: Sequence[Block]
) -> NumberedStep:
    """The chain rule, after the lines that lead up to it."""
    return NumberedStep(sentence, (equations(*lead, goal.line(chain_rule(factors))), *notes))


def summing(factors: Factors, goal: LeftSide, ordered_by: str, order: Order) -> Iterator[Block]:
    """Drop what can go, push the sums in, and work them from the inside."""
    if lines := reasons(factors):
        yield NumberedStep("Drop what cannot change the answer.", (bullets(lines), _remainder(factors, goal)))
    if ordered_by == "enumeration" or not factors.hidden:
        return
    why = order_sentence(factors, ordered_by, order)
    sentence = "Push each sum inward, past the factors that do not mention its variable.", why
    if not factors.readable:
        yield NumberedStep((sentence, " The nested sum is left out."))
    elif (nested := factors.nested()) != factors.flat() or why:
        yield NumberedStep(sentence, (Equations((goal.line(nested),)),))
    yield from summing_steps(factors, factors.plan.steps[:-1])


def _remainder(factors: Factors, goal: LeftSide) -> Block:
    count = len(factors.selection.tables)
    if count == 1 and not factors.hidden and goal.left == factors.term(0):
        return Paragraph(("What remains is ", goal.left, " itself, which is in its table."))
    if factors.exam_sized or (factors.readable and not factors.hidden):
        return Equations((goal.line(factors.flat()),))
    return Paragraph(f"That leaves {count:,} tables. Their product is left out here.")


def last_product(factors: Factors) -> list[Math]:
    return abridged(factors, factors.summed(factors.plan.steps[-1]))


def multiplying(factors: Factors, goal: LeftSide, entries: Sequence[Block]) -> NumberedStep:
    """The last step of a sum that is not normalised."""
    last, formula = factors.plan.steps[-1], goal.formula(last_product(factors))
    if len(last.operands) == 1 and not last.eliminated:
        return NumberedStep("Only one factor remains.", formula=formula)
    return NumberedStep("Multiply what remains.", tuple(entries), formula)


def product_lines(factors: Factors, name: Math | None, found: Sequence[tuple[World, Scalar]]) -> list[Block]:
    """The entries of the last product, with their numbers if those are few."""
    step = factors.plan.steps[-1]
    if not found:
        return [Paragraph("The entries of this product are left out.")]
    worlds, values = [world for world, _ in found], [factors.total(value) for _, value in found]
    if step.eliminated:
        if not _is_listed(factors):
            return [value_lines(factors, name, worlds, values)]
        inner = list(factors.worlds(step.eliminated))
        sums = [sum_of_products([_world_product(factors, {**w, **each})] for each in inner) for w in worlds]
    elif can_substitute(factors, step):
        sums = [factors.substituted(step, world) for world in worlds]
    else:
        return [Paragraph("The numbers that are multiplied are left out."), value_lines(factors, name, worlds, values)]
    return [worked_lines(factors, name, worlds, sums, values)]


def enumerating(factors: Factors) -> Iterator[NumberedStep]:
    """One product for each world."""
    write, step = factors.write, factors.plan.steps[-1]
    if not step.eliminated:
        return
    operands = factors.ordered(step.operands)
    formula = product(*abridged(factors, factors.terms(operands)))
    sentence = f"Multiply the tables' entries in each of the {count_text(step.cells)} worlds."
    if not _is_listed(factors):
        yield NumberedStep(f"{sentence} These lines are left out." if factors.has_tables else sentence, formula=formula)
        return
    variables = [v for v in factors.selection.keep if v in step.scope]
    variables += [v for v in write.model.graph.order if v in factors.hidden]
    worlds, rows = list(factors.worlds(variables)), []
    for world in worlds:
        numbers = multiplied([factors.number(slot, world) for slot in operands])
        rows.append((numbers.math, _world_product(factors, world).after(numbers)))
    yield NumberedStep(sentence, (labelled(write, worlds, rows),), formula)


def _is_listed(factors: Factors) -> bool:
    step = factors.plan.steps[-1]
    few = step.cells <= min(factors.write.style.most(_WORLDS_LISTED), _MOST_WORLDS)
    return few and factors.readable and all(map(factors.has_numbers, step.operands))


def _world_product(factors: Factors, world: World) -> Shown:
    numbers = (factors.value(slot, world) for slot in factors.plan.steps[-1].operands)
    return factors.total(prod(numbers, start=Fraction(1)))
