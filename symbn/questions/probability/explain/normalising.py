"""The end of a posterior's derivation: the last product's entries, and their division as each notation writes it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from symbn.algebra.formula import Formula
from symbn.algebra.interval import Interval
from symbn.algebra.scalar import Scalar
from symbn.document.blocks import Block, Equations, Line, NumberedStep, Paragraph
from symbn.document.math import Math, Word, fenced, ratio, row
from symbn.errors import TooManyTermsError
from symbn.questions.probability.posterior import Posterior, Summation, axes_of
from symbn.working.brackets import bracketed
from symbn.working.conditioning import LeftSide, normalising_constant
from symbn.working.factors import Factors, Shown, World, is_short, relation, rounded, sum_of_products
from symbn.working.notation import Notation
from symbn.working.results import sides

_ENTRIES_READ = 1024
_MOST_LINES = 32
_FRACTIONS_ADDED = 3


def totals(factors: Factors, summation: Summation) -> list[tuple[World, Scalar]]:
    """The last product's entries for the states that are left; none if they are many or long."""
    write, values = factors.write, _entries(summation)
    if not values or not is_short(write, values):
        return []
    worlds = list(factors.worlds(factors.selection.keep))
    return [(at, values[_index(write, at)]) for at in worlds] if write.style.fits(len(worlds), _MOST_LINES) else []


def _entries(summation: Summation) -> list[Scalar]:
    """The last product before any division, if it is small enough to read."""
    inference, selection = summation.inference, summation.sum_product.selection
    if inference and selection.model.cells(selection.keep) <= _ENTRIES_READ:
        with suppress(TooManyTermsError):
            return inference.arithmetic.entries(inference.joint())
    return []


def _index(write: Notation, world: World) -> int:
    """A world's place among all the states of its variables, last variable fastest."""
    index = 0
    for variable, state in world.items():
        index = index * write.model.sizes[variable] + state
    return index


def normalising_lines(
    result: Posterior, factors: Factors, found: Sequence[tuple[World, Scalar]], goal: LeftSide
) -> Iterator[Block]:
    """For each state of the variables after the bar: the sum of the `totals`, and each of them over that sum."""
    write, one_entry_each = factors.write, all(len(states) == 1 for states in result.asked.values())
    if result.values is None:
        return
    for states, group in groupby(found, lambda pair: [(v, pair[0][v]) for v in result.question.each]):
        entries, condition = list(group), ("Given ", write.listed(write.values(states)))
        if not (total := sum(value for _, value in entries)):
            yield Paragraph((condition, " the total is 0, so there is nothing to divide by."))
            continue
        if states:
            yield Paragraph((condition, ":"))
        if not isinstance(total, Interval) and total == 1 and one_entry_each:
            yield Paragraph("These already sum to 1.")
            continue
        terms, below = [(world, factors.total(value)) for world, value in entries], factors.total(total)
        # A sum of polynomials would only be written twice.
        is_plain = isinstance(total, Formula) and (total.denominator.is_one() or len(terms) > _FRACTIONS_ADDED)
        added = below if is_plain else sum_of_products([value] for _, value in terms)
        yield Equations((_total(factors, added, below),))
        yield Equations(tuple(_quotients(result, write, terms, below, goal)))


def _total(factors: Factors, added: Shown, total: Shown) -> Line:
    write = factors.write
    constant = normalising_constant(write, bool(factors.selection.cancelled))
    first, second = added.math, total.math
    if write.style.notation in ("plain", "cs188"):
        constant = Word("denominator" if write.style.notation == "plain" else "sum")
    elif not write.divides_by_z:
        first, second = ratio(1, first), ratio(1, second)
    return Line(constant, relation(added), first if first == second else row(first, relation(added, total), second))


def _quotients(
    result: Posterior, write: Notation, terms: Sequence[tuple[World, Shown]], total: Shown, goal: LeftSide
) -> list[Line]:
    question, axes = result.question, axes_of(result.question)
    lines, values, aima = [], [], write.style.notation == "aima"
    for states, group in groupby(terms, lambda pair: [(v, pair[0][v]) for v in axes]):
        wanted = [[value] for world, value in group if all(world[v] in left for v, left in result.asked.items())]
        above, at = sum_of_products(wanted), dict(states)
        value = (result.values or ())[_index(write, at)]
        assert value is not None
        values.append(value)
        quotient = ratio(above.math, total.math)
        if aima and goal.constant:
            quotient = row(goal.constant, "×", bracketed(above.math))
        left = write.p(*sides(write, question, at))
        lines.append(Line(left, relation(above, total), _ending(write, quotient, value, above, total)))
    if not aima or result.asked or len(values) < 2 or any(isinstance(value, Formula) for value in values):
        return lines
    decimals = [rounded(write, value) for value in values]
    scaled = goal.right([fenced(*(value.math for _, value in terms), brackets="⟨⟩")])
    exact = relation(*(value for _, value in terms), *decimals)
    vector = row(scaled, exact, fenced(*(value.math for value in decimals), brackets="⟨⟩"))
    left = write.p(*sides(write, question, {v: terms[0][0][v] for v in question.each}))
    whole = len(terms) == write.model.cells(v for v in axes if v not in question.each)
    return [Line(left, relation(*(value for _, value in terms)), vector)] if whole else lines


def dividing(result: Posterior, factors: Factors, cells: Iterable[World]) -> Iterator[Block]:
    """Each entry of P(event, evidence) over its entry of P(evidence)."""
    write, (tops, bottoms), lines = factors.write, map(_entries, result.sums), []
    if not (tops and bottoms and result.values):
        return
    if not is_short(write, tops + bottoms) or not write.style.fits(len(tops), _MOST_LINES):
        yield NumberedStep("Divide.", (Paragraph("The divisions are left out."),))
        return
    for index, (at, top, value) in enumerate(zip(cells, tops, result.values, strict=True)):
        if value is not None:
            above, below = factors.total(top), factors.total(bottoms[index * len(bottoms) // len(tops)])
            ending = _ending(write, ratio(above.math, below.math), value, above, below)
            lines.append(Line(write.p(*sides(write, result.question, at)), relation(above, below), ending))
    yield NumberedStep("Divide.", (Equations(tuple(lines)),))


def _ending(write: Notation, quotient: Math, value: Scalar, *parts: Shown) -> Math:
    """The quotient and its decimal. A formula is left for the answer, where it stands once."""
    if isinstance(value, Formula):
        return quotient
    decimal = rounded(write, value)
    return row(quotient, relation(*parts, decimal), decimal.math)
