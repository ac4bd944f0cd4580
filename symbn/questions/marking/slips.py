"""The kind of a slip, found by trying the repair for each kind until one makes the step true."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from symbn.algebra.clock import check_time
from symbn.document import render
from symbn.errors import SymbnError
from symbn.model.expressions import Power, free_indices, mapped, operands, quotient, settings_in, substituted, walk
from symbn.model.model import Model
from symbn.model.questions import Expression, Index, NamedFactor, Operation, Probability, Sum
from symbn.model.sums import probability, pulled_out, sides_of
from symbn.questions.marking import Mark, SlipKind
from symbn.working.notation import Notation
from symbn.working.style import Style

_REPAIRS_TRIED = 120


class Repair(NamedTuple):
    """`words` has a {} for each of the `parts`, which stand within sums over `bound`."""

    formula: Expression
    kind: SlipKind | None
    words: str
    parts: tuple[Expression, ...] = ()
    bound: tuple[Index, ...] = ()


def spelt(model: Model, formula: Expression, bound: tuple[Index, ...] = ()) -> str:
    return render.line(Notation(model, Style()).within(bound).expression(formula))


def tables_within(model: Model, scope: Mapping[int, int]) -> list[Expression]:
    """The network's tables whose variables all have a state or an index here."""
    families = [] if model.facts else [model.families[v] for v in scope if scope.keys() >= set(model.families[v])]
    return [probability([(v, scope[v])], [(p, scope[p]) for p in parents]) for *parents, v in families]


def diagnose(
    model: Model, head: Expression, written: Expression, before: Expression, is_true: Callable[[Expression], bool]
) -> Mark | None:
    """`before` is the step before this one, or the left side."""
    scope = dict(setting for part in reversed(walk(head)) for setting in settings_in(part))
    for repair in islice(_repairs(model, written, before, scope), _REPAIRS_TRIED):
        check_time()
        with suppress(SymbnError):
            if (repair.kind != "dropped" or head not in repair.parts) and is_true(repair.formula):
                parts = (spelt(model, part, repair.bound) for part in repair.parts)
                return Mark("wrong", repair.words.format(*parts), repair.kind)
    return None


def _repairs(model: Model, whole: Expression, before: Expression, outer: dict[int, int]) -> Iterator[Repair]:
    """Those of the formula as one sum of products, and then those of its terms and its denominators."""
    sums, factors = pulled_out(whole, model.sizes)
    if any(each.maximise for each in sums.values()):
        return
    own = {variable: state for part, _ in factors for variable, state in settings_in(part)}
    scope, bound = outer | own | dict(tuple(sums)), tuple(sums)

    def changed(at: int, *new: Power) -> Expression:
        body = quotient([*factors[:at], *new, *factors[at + 1 :]])
        for index, its in sums.items():
            body = Sum((index,), body, states=its.states)
        return body

    # A factor goes back into a sum.
    for at, (part, power) in enumerate(factors):
        for index in bound:
            fixed = {Index(*each): index.state for each in settings_in(part) if each[0] == index.variable}
            if fixed and index not in fixed:
                words = "{} is outside a sum that it depends on"
                yield Repair(changed(at, (substituted(part, fixed, model.sizes), power)), "moved", words, (part,))
    conditionals = [(at, sides) for at, (part, _) in enumerate(factors) if (sides := sides_of(part))]
    # A conditional is turned round. Several repairs may work; the likeliest is of a factor that is new in this step.
    conditionals.sort(key=lambda each: (factors[each[0]][0] in walk(before), -each[0]))
    for at, (head, given, done) in conditionals:
        part, power = factors[at]
        for moved in [(each,) for each in given] + ([given] if given[1:] else []):
            turned = probability(moved, [*head, *(other for other in given if other not in moved)], done)
            words = "A conditional is reversed: {} stands for {}"
            yield Repair(changed(at, (turned, power)), "reversed", words, (part, turned), bound)
    # A conditional gains conditions.
    for at, (head, given, done) in conditionals:
        part, power = factors[at]
        others = [setting for setting in scope.items() if setting[0] not in dict(head + given + done)]
        for more in [[each] for each in others] + ([others] if others[1:] else []):
            fuller = probability(head, [*given, *more], done)
            if fuller != before:
                words = "{} stands for {}, an independence that the graph does not give"
                yield Repair(changed(at, (fuller, power)), "independence", words, (part, fuller), bound)
    # A factor is put in, or taken out.
    present = {part for part, _ in factors}
    earlier = [
        substituted(part, {i: scope.get(i.variable, i.state) for i in free_indices(part)}, model.sizes)
        for part in walk(before)
        if isinstance(part, Probability | NamedFactor)
    ]
    known = earlier + tables_within(model, scope) + [probability([setting]) for setting in own.items()]
    for missing in dict.fromkeys(part for part in known if part not in present):
        yield Repair(changed(len(factors), (missing, 1)), "dropped", "The factor {} is missing", (missing,), bound)
    for at, (part, _) in enumerate(factors):
        if isinstance(part, Probability | NamedFactor) and factors[1:]:
            yield Repair(changed(at), None, "The factor {} does not belong here", (part,), bound)
    for at, (part, power) in enumerate(factors):
        if isinstance(part, Sum):
            for repair in _repairs(model, part, before, scope):
                yield repair._replace(formula=changed(at, (repair.formula, power)), bound=bound + repair.bound)
        for term in operands(part) if isinstance(part, Operation) and part.rest[0][0] in "+-" else ():
            for repair in _repairs(model, term, before, scope):
                terms = mapped(part, partial(_swapped, term, repair.formula))
                yield repair._replace(formula=changed(at, (terms, power)), bound=bound + repair.bound)


def _swapped(old: Expression, new: Expression, part: Expression) -> Expression:
    return new if part is old else part
