"""The derivation of a probability that rests on a rule or a noisy-OR of many parents, in the user's variables alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from math import prod

from symbn.algebra.formula import Exact
from symbn.algebra.scalar import Scalar
from symbn.document.blocks import Block, Equations, Line, NumberedStep, Paragraph
from symbn.document.math import Math, row
from symbn.model.definitions import NoisyMax
from symbn.model.model import Model
from symbn.questions.probability.explain.normalising import dividing, normalising_lines, totals
from symbn.questions.probability.posterior import Posterior
from symbn.working.brackets import bracketed, times
from symbn.working.conditioning import LeftSide, normalising_constant
from symbn.working.definitions import abridged_list, all_fail, in_pieces, piecewise
from symbn.working.factors import Factors, World, observations, relation, shown
from symbn.working.results import briefly

_WORLDS_WORKED = 16


def by_parent(before: Model, result: Posterior, plans: Sequence[Factors], cells: Iterable[World]) -> Iterator[Block]:
    write, large = plans[0].write, in_pieces([each.selection for each in plans])
    for factors, summation in zip(plans, result.sums, strict=True):
        found = totals(factors, summation)
        if _has_independent_causes(before, factors, large[0]):
            lines, found = _noisy_or(before, factors, large[0], bool(found))
            sentence = "The causes are independent, and each fails unless it is present and works. So their sums part."
            yield NumberedStep(sentence, (Equations(tuple(lines)),))
            continue
        sign = "∝" if factors.selection.cancelled else "="
        numbers = [(_joint(factors, world), factors.total(value)) for world, value in found]
        lines = [Line(write.p(left), sign if n.exact or sign == "∝" else "≈", n.math) for left, n in numbers]
        yield NumberedStep(
            ("Sum the joint over the other variables. ", piecewise(write, large)),
            (Equations(tuple(lines)) if lines else Paragraph("The sums are left out."),),
        )
    if result.way == "ratio":
        yield from dividing(result, plans[0], cells)
    elif result.way == "normalised" and found:
        goal = LeftSide(write.p([]), "=", normalising_constant(write, bool(plans[0].selection.cancelled)))
        yield NumberedStep("Normalise.", tuple(normalising_lines(result, plans[0], found, goal)))


def factored(before: Model, result: Posterior, plans: Sequence[Factors]) -> Iterator[Block]:
    """The answer where there is no value. For a noisy-OR of independent causes, that is its product."""
    large = in_pieces([each.selection for each in plans])
    if not all(_has_independent_causes(before, factors, large[0]) for factors in plans):
        yield Paragraph(piecewise(plans[0].write, large))
        return
    yield Equations(tuple(line for factors in plans for line in _noisy_or(before, factors, large[0], False)[0]))
    if result.way == "normalised":
        yield Paragraph("Normalise these for the answer.")


def _joint(factors: Factors, world: World) -> list[Math]:
    write, observed = factors.write, factors.selection.observed
    seen = observations(write, {v: states for v, states in observed.items() if v not in world})
    return [*write.values(world.items()), *briefly(seen, style=write.style)]


def _has_independent_causes(before: Model, factors: Factors, variable: int) -> bool:
    """Whether the sum is about one noisy-OR alone, whose parents have none of their own."""
    definition, parents, selection = before.definitions[variable], before.graph.parents[variable], factors.selection
    named = {*selection.keep, *selection.observed}
    return (
        isinstance(definition, NoisyMax)
        and len(definition.ranks) == 2
        and variable in named
        and selection.model.cells(selection.keep) <= _WORLDS_WORKED
        and named <= {variable, *parents}
        and all(len(states) == 1 for states in selection.observed.values())
        and all(selection.model.tables[v] and not selection.model.graph.parents[v] for v in parents)
    )


def _noisy_or(
    before: Model, factors: Factors, variable: int, has_values: bool
) -> tuple[list[Line], list[tuple[World, Scalar]]]:
    """P(¬y | fixed causes) = (1 − leak) Π (1 − P(cᵢ) wᵢ), and from it each world's probability.

    Where the values are formulas too long to be of use, the products stay as they are.
    """
    write, model, definition = factors.write, factors.selection.model, before.definitions[variable]
    assert isinstance(definition, NoisyMax)
    on, done = definition.ranks.index(0), write.done(tuple(model.actions.items()))
    lines: list[Line] = []
    found: list[tuple[World, Scalar]] = []
    for world in factors.worlds(factors.selection.keep):
        fixed = {v: states[0] for v, states in factors.selection.observed.items()} | world
        is_on = fixed.pop(variable) == on
        chances = _chances(model, definition, before.graph.parents[variable], on, fixed)
        priors = [model.table(v)[at,] for v, at in fixed.items()]
        fails = all_fail(write, [[shown(write, number) for number in each] for each in chances])
        if has_values:
            failure = prod((1 - prod(chance, start=Fraction(1)) for chance in chances), start=Fraction(1))
            found.append((world, prod(priors, start=1 - failure if is_on else failure)))
            worked, fails = fails, shown(write, failure)
            left = write.p([write.value(variable, 1 - on)], done + abridged_list(write, write.values(fixed.items())))
            lines.append(Line(left, relation(worked), row(worked.math, fails.after(worked))))
        if priors or is_on or not has_values:
            numbers = [shown(write, prior) for prior in priors]
            ending = [shown(write, found[-1][1]).after(fails, *numbers)] if has_values else []
            last = row(1, "-", bracketed(fails.math)) if is_on else fails.math
            right = row(times([*abridged_list(write, [number.math for number in numbers]), last]), *ending)
            lines.append(Line(write.p(_joint(factors, world), done), relation(fails, *numbers), right))
    return list(dict.fromkeys(lines)), found


def _chances(
    model: Model, definition: NoisyMax, parents: Sequence[int], on: int, fixed: Mapping[int, int]
) -> list[list[Exact]]:
    """For the leak and each cause that may work, the factors of the chance that it does."""
    leak, *causes = definition.parts
    chances = [[leak[on,]]]
    for parent, cause in zip(parents, causes, strict=True):
        if parent in fixed:
            chances.append([cause[fixed[parent], on]])
            continue
        ways = [[model.table(parent)[state,], cause[state, on]] for state in range(model.sizes[parent])]
        ways = [way for way in ways if all(way)]
        chances.append(ways[0] if len(ways) == 1 else [sum((a * b for a, b in ways), Fraction(0))])
    return [chance for chance in chances if all(chance)]
