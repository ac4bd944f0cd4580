"""The working of a compound event: favourable outcomes, the binomial formula, or cases that exclude one another."""

from collections.abc import Iterator
from fractions import Fraction
from math import comb

import numpy as np

from symbn.document.blocks import Block, Equations, Inline, Line, NumberedStep, bullets
from symbn.document.math import Math, Name, Numeral, call, fenced, product, ratio, row, sup
from symbn.engine.problem import Problem
from symbn.model.events import ALWAYS
from symbn.model.questions import Probability
from symbn.questions.arithmetic.explain.calculation import by_formula, has_fractions
from symbn.questions.probability.cases import ByCases, ByRule, Total
from symbn.questions.probability.posterior import Posterior
from symbn.working.brackets import ATOM, bracketed, plus
from symbn.working.conditioning import interventions
from symbn.working.definitions import definition_steps
from symbn.working.factors import Shown, is_short, relation, shown, sum_of_products, worked_lines
from symbn.working.notation import Notation, between
from symbn.working.results import short, sides

_ENTRIES_ADDED = 8


def shortcut_steps(problem: Problem, result: Posterior, found: ByCases | ByRule, write: Notation) -> Iterator[Block]:
    question = result.question
    if isinstance(found, ByRule):
        yield from by_formula(problem, found.rule, short(write, question), found.calculation, write)
        return
    yield from interventions(write, problem.model)
    yield from definition_steps(write, problem.model, [each.sum_product.selection for each in result.sums])
    given = question.given if found.is_conditional else ALWAYS
    names = [short(write, Probability(total.event, given=given, actions=question.actions)) for total in found.totals]
    fixed = (
        ("What is given has no parents, so just fix ", write.listed(write.events(given)), ". ")
        if given != ALWAYS
        else ""
    )
    fractions = has_fractions(write.model)
    possible = [(name, total) for name, total in zip(names, found.totals, strict=True) if total.value]
    listed = possible if question.over else list(zip(names, found.totals, strict=True))
    if found.way == "outcomes":
        count, outcome = write.model.cells(found.random), fenced(*map(write.variable, found.random))
        sentence: Inline = f"The {count:,} outcomes ", outcome, " are equally likely. Count the favourable ones."
        yield NumberedStep((fixed, sentence), (bullets(_counted(write, found, *pair) for pair in listed),))
    else:
        chains = (_lines(write, found, name, total, fractions) for name, total in listed)
        rest = " No case gives any other state." if len(listed) < len(names) else ""
        yield NumberedStep((fixed, _sentence(write, found, fractions), rest), tuple(chains))
    if question.given != given:
        *rows, evidence = (_value(write, found, total) for total in found.totals)
        lines = []
        cells = np.ndindex(*(write.model.sizes[variable] for variable in question.over))
        for cell, name, total, above in zip(cells, names, found.totals, rows, strict=False):
            if total.value or not question.over:
                at = dict(zip(question.over, cell, strict=True))
                lines.append(Line(write.p(*sides(write, question, at)), "=", ratio(name, names[-1])))
                lines.append(Line(None, relation(above, evidence), ratio(above.math, evidence.math)))
        yield NumberedStep("Divide by the probability of the evidence.", (Equations(tuple(lines)),))


def _value(write: Notation, found: ByCases, total: Total) -> Shown:
    if found.way == "outcomes":
        return Shown(Numeral(f"{len(total.outcomes)}/{write.model.cells(found.random)}"))
    return shown(write, total.value, has_fractions(write.model))


def _counted(write: Notation, found: ByCases, name: Math, total: Total) -> Inline:
    variables = [write.model.variables[variable] for variable in found.random]
    outcomes = [fenced(*(Name(v.states[s]) for v, s in zip(variables, each, strict=True))) for each in total.outcomes]
    return row(name, "=", _value(write, found, total).math), ", from ", between(", ", outcomes) or "no outcome", "."


def _sentence(write: Notation, found: ByCases, fractions: bool) -> Inline:
    is_flipped = any(total.complement and (total.cases or total.counts) for total in found.totals)
    opposite = " Where the complement has fewer, take it from 1." if is_flipped else ""
    if found.way == "cases" and all(len(total.cases) == 1 for total in found.totals):
        is_product = any(len(case) > 1 for total in found.totals for case in total.cases)
        how = "Multiply, by the chain rule." if is_product else "Read from the tables."
        return how, " Take the complement from 1." if is_flipped else ""
    if found.way == "cases":
        return "Add the cases that exclude one another, each by the chain rule.", opposite
    n, k = len(found.random), Name("k")
    p, q = (bracketed(chance.math, ATOM) for chance in _chances(write, found, fractions))
    formula = product(call("C", n, k), sup(p, k), sup(q, row(n, "-", k)))
    success = write.value(first := found.random[0], write.model.variables[first].true or 0)
    alike = f"The {n} variables are independent and alike, so exactly "
    return alike, k, " events such as ", success, " happen with probability ", formula, ". Add these cases.", opposite


def _chances(write: Notation, found: ByCases, fractions: bool) -> list[Shown]:
    """Of success and of failure."""
    success, entries = write.model.variables[found.random[0]].true or 0, write.model.table(found.random[0]).row(())
    return [shown(write, entries[state], fractions) for state in (success, 1 - success)]


def _lines(write: Notation, found: ByCases, name: Math, total: Total, fractions: bool) -> Equations:
    """The sum in symbols, in the tables' numbers, term by term, and as one number."""
    sums: list[Shown] = []
    if found.way == "binomial":
        n, chances = len(found.random), _chances(write, found, fractions)

        def powers(k: int) -> list[Shown]:
            pairs = zip(chances, (k, n - k), strict=True)
            return [p._replace(math=sup(bracketed(p.math, ATOM), m)) if m > 1 else p for p, m in pairs if m]

        sums.append(sum_of_products([shown(write, Fraction(comb(n, k))), *powers(k)] for k in total.counts))
    elif total.cases:
        symbols = ([write.p([write.event(f.event)], write.values(f.parents)) for f in case] for case in total.cases)
        sums.append(Shown(plus(product(*case) if case else Numeral("1") for case in symbols)))
        match total.cases:
            case [[factor]] if len(factor.entries) <= _ENTRIES_ADDED:
                sums.append(sum_of_products([shown(write, entry, fractions)] for entry in factor.entries))
        sums.append(sum_of_products([shown(write, f.value, fractions) for f in case] for case in total.cases))
    if is_short(write, total.terms):
        sums.append(sum_of_products([shown(write, term, fractions)] for term in total.terms))
    if total.complement:
        sums = [each._replace(math=row(1, "-", bracketed(each.math))) for each in sums]
    steps = dict.fromkeys([*sums, shown(write, total.value, fractions)])
    return worked_lines(name, [each for each in steps if each.math != name])
