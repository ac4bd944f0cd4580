"""The working from facts: named rules where a chain of them is found, and otherwise a weighted sum of the facts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from symbn.document.blocks import Block, Conclusion, Equations, Heading, Line, NumberedStep, Paragraph, Styled, Tabular
from symbn.document.math import Math, Numeral, Part, fenced, node, product, ratio, row
from symbn.errors import counted
from symbn.model.events import ALWAYS
from symbn.model.questions import Expression, Marginals, Probability
from symbn.questions.dispatch import Solved
from symbn.questions.facts.bounding import FactBounds, FormulaBounds
from symbn.questions.facts.cone import Extreme, Linear, Quotient, SampleSpace, weighted
from symbn.questions.facts.rules import Deduction, Masks, masks, probabilities
from symbn.working.factors import as_given, relation
from symbn.working.notation import Notation
from symbn.working.results import outcomes
from symbn.working.style import Style

_TERMS_SHOWN, _WORLDS_SHOWN = 12, 16


def explain(solved: Solved[FactBounds], style: Style) -> list[Block]:
    write, result = Notation(solved.problem.model, style), solved.result
    steps = worked(write, result.worlds, result.worked, result.steps) if style.working else ()
    if style.working and len(result.worked) < len(result.rows):
        is_pair = len(result.rows) == 2 and isinstance(asked := result.question, Probability) and asked.event == ALWAYS
        rest = "entry is 1 minus this one" if is_pair and result.main else "entries are found in the same way"
        steps = (*steps, Paragraph(f"The other {rest}."))
    if isinstance(asked := result.question, Marginals):
        title = write.p([node("*")], write.evidence(asked.given, asked.actions))
    else:
        title = write.expression(asked)
    return [Heading(title), *steps, Conclusion(tuple(results(write, result.rows)))]


def results(write: Notation, rows: Sequence[tuple[Expression, FormulaBounds | None]]) -> Iterator[Block]:
    """The values that are fixed, then the bounds of the rest."""
    if fixed := [(write.expression(f), b and b.value) for f, b in rows if b is None or b.value is not None]:
        yield from outcomes(write, fixed)
    if loose := [each for _, each in rows if each and each.value is None]:
        yield Paragraph("The facts do not fix one value. These bounds are exact:")
    for each in loose:
        parts: list[Part] = [write.expression(each.formula)]
        if each.low:
            parts[:0] = [write.number(each.low.value), "≤" if each.low.point else "<"]
        if each.high:
            parts += ["≤" if each.high.point else "<", write.number(each.high.value)]
        ends = [write.outcome_parts(end.value)[-1] for end in (each.low, each.high) if end]
        about = len(ends) == 2 and any(sign == "≈" for sign, _ in ends)
        yield Paragraph((row(*parts), *((", or about ", ends[0][1], " to ", ends[1][1]) if about else ())))
    if any(each and each.may_be_undefined for _, each in rows):
        yield Paragraph("The facts also allow a condition or a divisor to be 0, and then this is undefined.")


def worked(
    write: Notation, worlds: SampleSpace, rows: Sequence[FormulaBounds], steps: Mapping[Masks, Deduction]
) -> tuple[Block, ...]:
    given = [(step.unknown, step.value) for step in steps.values() if _is_given(step)]
    values = [row(write.probability(p), as_given(write, value).ending) for p, value in given]
    blocks: list[Block] = [Paragraph(("Given: ", write.listed(values, len(values)), "."))] if given else []
    blocks += [_deduction(write, step) for step in steps.values() if not _is_given(step)]
    for each in rows:
        found = {p: steps.get(masks(worlds, p)) for p in probabilities(each.formula)}
        if all(found.values()) and each.value is not None:
            if not isinstance(each.formula, Probability):
                known: dict[Expression, Fraction] = {p: s.value for p, s in found.items() if s}
                line = row(_put(write, each.formula, known), as_given(write, each.value).ending)
                lines = Equations((Line(write.expression(each.formula), "=", line),))
                blocks.append(NumberedStep("Put in the values.", (lines,)))
        else:
            blocks += _proofs(write, worlds, each)
    return tuple(blocks)


def _is_given(step: Deduction) -> bool:
    return not step.rule.name and step.rule.left == step.unknown and len(step.values) == 1


def _put(write: Notation, formula: Expression, values: Mapping[Expression, Fraction]) -> Math:
    return write.expression(formula, lambda part: write.number(values[part]) if part in values else None)


def _deduction(write: Notation, step: Deduction) -> Block:
    (name, left, right), value = step.rule, as_given(write, step.value)
    known = {p: number for p, number in step.values.items() if p != step.unknown}
    lines = [Line(write.expression(left), "=", write.expression(right))]
    if left != step.unknown or step.unknown in probabilities(right):
        lines += [Line(_put(write, left, known), "=", _put(write, right, known))] if known else []
        lines.append(Line(write.probability(step.unknown), relation(value), value.math))
    elif isinstance(right, Probability):
        lines.append(Line(None, relation(value), value.math))
    elif known:
        lines.append(Line(None, "=", row(_put(write, right, known), value.ending)))
    return NumberedStep(f"{name or 'Use the given equation'}.", (Equations(tuple(lines)),))


def _proofs(write: Notation, worlds: SampleSpace, bounds: FormulaBounds) -> Iterator[Block]:
    """Each bound with its reason and a distribution that attains it; or the one equation that fixes the value."""
    name, (top, bottom) = write.expression(bounds.formula), bounds.ratio
    above, below = _sum(write, worlds, top), _sum(write, worlds, bottom)
    is_ratio = bottom != worlds.p()
    divide = ("Divide by ", below, ". ") if is_ratio else ()
    unconditional = ratio(above, below) if is_ratio else above
    if (is_ratio or not isinstance(bounds.formula, Probability)) and unconditional != name:
        yield NumberedStep("Write it in unconditional probabilities.", (Equations((Line(name, "=", unconditional),)),))
    for end in bounds.low, bounds.high:
        if end and end.proof is not None and _is_equation(end) and not _rest(worlds, bounds.ratio, end):
            how, body = _added(write, worlds, bounds.ratio, end, "=")
            ending = [Paragraph((*divide, "So ", row(name, as_given(write, end.value).ending), "."))] if divide else []
            yield NumberedStep(how, (*body, *ending))
            return
    for end, sign, side in (bounds.low, "≥", "lower"), (bounds.high, "≤", "upper"):
        if end is None:
            yield NumberedStep(f"There is no {side} bound, since the divisor can be as near to 0 as we like.")
            continue
        claim = row(name, sign, write.number(end.value))
        if isinstance(bounds.formula, Probability) and end.value == (1 if side == "upper" else 0):
            yield NumberedStep(f"The {side} bound is that of any probability.", formula=claim)
        elif end.proof is None:
            method = f"Linear programming over the {worlds.count:,} worlds, with the facts as constraints, gives"
            yield NumberedStep(method, formula=claim)
        else:
            how, body = _added(write, worlds, bounds.ratio, end, "=" if _is_equation(end) else sign)
            so = Paragraph((*divide, "No probability is negative, so ", claim, "."))
            yield NumberedStep(f"The {side} bound. {how}", (*body, so))
        if bounds.value is None:
            yield _attaining(write, worlds, end)


def _is_equation(end: Extreme) -> bool:
    return all(condition.relation == "=" for condition, _ in end.proof or ())


def _rest(worlds: SampleSpace, of: Quotient, end: Extreme) -> Linear:
    """A ratio minus its bound is a weighted sum of the facts, and these probabilities of few exclusive events."""
    facts = ((-weight, condition.form) for condition, weight in end.proof or ())
    entries, scale = worlds.entries(weighted((1, of.top), (-end.value, of.bottom), *facts))
    codes = {weight: code for code, weight in enumerate(dict.fromkeys([0, *entries.values()]))}
    array = np.array([codes[entries.get(world, 0)] for world in range(worlds.count)]).reshape(worlds.shape)
    weights = list(codes)
    return tuple((worlds.mask(*case), Fraction(weights[code], scale)) for case, code in worlds.cases(array))


def _added(write: Notation, worlds: SampleSpace, of: Quotient, end: Extreme, sign: str) -> tuple[str, list[Block]]:
    """What is done with the facts of a proof, their table, and what that gives."""
    right = _sum(write, worlds, (*weighted((end.value, of.bottom)), *_rest(worlds, of, end)))
    total = row(_sum(write, worlds, of.top), sign, right)
    gives = Paragraph(("Since all the worlds sum to 1, this gives ", total, "."))
    if not end.proof:
        return "Compare the events world by world.", [gives]
    rows = []
    for (form, sign, fact, _), weight in end.proof:
        left, constant = [term for term in form if term[0] != worlds.everything], dict(form).get(worlds.everything, 0)
        equation = row(_sum(write, worlds, left), sign, write.number(Fraction(-constant)))
        rows.append((Styled("code", fact.text if fact else ""), equation, write.number(weight)))
    table = Tabular(tuple(rows), ("Fact", "In linear form", "Weight"), "llr")
    return "Multiply these facts by their weights, and add them world by world.", [table, gives]


def _attaining(write: Notation, worlds: SampleSpace, end: Extreme) -> Block:
    if not end.point:
        return NumberedStep("Distributions come as near to it as we like, but reaching it would break a strict >.")
    shown, more = write.style.cut(list(end.point.items()), _WORLDS_SHOWN)
    rows = [
        (*map(write.state, worlds.variables, map(int, np.unravel_index(world, worlds.shape))), write.number(weight))
        for world, weight in shown
    ]
    table = Tabular(tuple(rows), (*map(write.variable, worlds.variables), "Probability"))
    others = f"It has {counted(more, 'more world')}, not shown." if more else "Every other world has probability 0."
    return NumberedStep(f"This distribution meets every fact, and attains the bound. {others}", (table,))


def _sum(write: Notation, worlds: SampleSpace, form: Iterable[tuple[int, Fraction]]) -> Math:
    terms, more = write.style.cut(list(form), _TERMS_SHOWN)
    parts: list[Part] = []
    for mask, weight in terms:
        size, p = write.number(abs(weight)), write.p(write.events(worlds.events[mask]))
        factor = fenced(size) if isinstance(size, Numeral) and "/" in size.text else size
        term = size if mask == worlds.everything else p if abs(weight) == 1 else product(factor, p)
        parts += ["-" if weight < 0 else "+", term]
    if more:
        parts += [parts[-2], "…"]
    return row(*(parts[1:] if parts[:1] == ["+"] else parts or [0]))
