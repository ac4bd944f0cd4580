"""A short chain of the textbook's rules from the facts to some probabilities. Each rule is solved for one unknown."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from symbn.errors import SymbnError
from symbn.model.events import ALWAYS, And, Event, Is, Not, Or, all_of, any_of, conjuncts, variables_of
from symbn.model.expressions import ONE, divisors, fold, leaves, mapped, run, whole_number
from symbn.model.facts import MutuallyIndependent
from symbn.model.questions import Expression, Operation, Probability
from symbn.questions.facts.cone import SampleSpace
from symbn.questions.facts.linear import assignments
from symbn.questions.probability import laws

Masks: TypeAlias = tuple[int, int]
"""A probability, however it is written: the worlds of its event and condition together, and of its condition."""
_PROBABILITIES_EXPANDED = 150
_LONGEST_SUM = 8


class RuleInstance(NamedTuple):
    """An equation. One that a fact states has no name."""

    name: str
    left: Expression
    right: Expression


class Deduction(NamedTuple):
    """A rule, the probability that it was solved for, and the values of all of its probabilities."""

    rule: RuleInstance
    unknown: Probability
    values: dict[Expression, Fraction]

    @property
    def value(self) -> Fraction:
        return self.values[self.unknown]


def masks(worlds: SampleSpace, p: Probability) -> Masks:
    return worlds.mask(p.event, p.given), worlds.mask(p.given)


def probabilities(*formulas: Expression) -> list[Probability]:
    return [part for formula in formulas for part in leaves(formula) if isinstance(part, Probability)]


def deduce(worlds: SampleSpace, targets: Sequence[Probability]) -> dict[Masks, Deduction]:
    """The steps, in order, that lead to as many of the targets as can be reached. Facts that are used come as steps."""
    comparisons = (each for fact in worlds.model.facts for each in fact.comparisons())
    stated = [RuleInstance("", left, right) for left, sign, right in comparisons if sign == "="]
    seeds = [*targets, *(p for rule in stated for p in probabilities(rule.left, rule.right))]
    rules = [*stated, *_Rules(worlds, seeds).nearest()]
    untried = {rule: {p: masks(worlds, p) for p in probabilities(rule.left, rule.right)} for rule in rules}
    known: dict[Masks, Deduction] = {}
    needs: dict[Masks, dict[Masks, None]] = {}

    def needed(keys: Iterable[Masks]) -> dict[Masks, None]:
        return {step: None for key in keys for step in needs.get(key, ())}

    def cost(rule: RuleInstance) -> tuple[int, bool]:
        """The named rules that its derivation would take, and whether it has to be solved backwards."""
        keys = untried[rule]
        used = [rule, *(known[step].rule for step in needed(keys.values()))]
        return sum(bool(each.name) for each in used), not isinstance(rule.left, Probability) or keys[rule.left] in known

    # As in Dijkstra's algorithm, the shortest derivations are settled first.
    while not all(masks(worlds, target) in known for target in targets):
        ready = {rule: cost(rule) for rule, keys in untried.items() if len(set(keys.values()).difference(known)) == 1}
        if not ready:
            break
        least = min(ready.values())
        for keys, rule in [(untried.pop(rule), rule) for rule, its in ready.items() if its == least]:
            values = {p: known[key].value for p, key in keys.items() if key in known}
            unknown = [p for p in keys if p not in values]
            if unknown and (step := _solved(rule, unknown, values)):
                key = keys[step.unknown]
                known[key], needs[key] = step, needed(keys.values()) | {key: None}
    return {step: known[step] for step in needed(masks(worlds, target) for target in targets)}


def _solved(rule: RuleInstance, unknown: list[Probability], values: dict[Probability, Fraction]) -> Deduction | None:
    """None unless the rule is a linear equation that has one solution."""
    difference = run("-", [rule.left, rule.right])
    if any(p in unknown for divisor in divisors(difference) for p in leaves(divisor)):
        return None

    def at(x: Fraction | int) -> dict[Expression, Fraction]:
        return dict([*values.items(), *((p, Fraction(x)) for p in unknown)])

    with suppress(SymbnError):
        start, one, two = (fold(difference, at(x).__getitem__) for x in range(3))
        if isinstance(slope := one - start, Fraction) and isinstance(start, Fraction) and two - one == slope != 0:
            return Deduction(rule, unknown[0], at(-start / slope))
    return None


class _Rules:
    """Instances of the rules, outwards from the probabilities that are stated or asked for."""

    def __init__(self, worlds: SampleSpace, seeds: Sequence[Probability]) -> None:
        self.worlds, self.model, self.seeds = worlds, worlds.model, seeds
        parts = [part for fact in self.model.facts for part in fact.parts]
        self.independences = [part for part in parts if isinstance(part, MutuallyIndependent)]
        conditions = [part for p in seeds for part in conjuncts(p.given)]
        self.splits = list({variables_of(part): part for part in conditions}.values())

    def nearest(self) -> Iterator[RuleInstance]:
        waiting, seen = deque(self.seeds), set[Masks]()
        while waiting and len(seen) < _PROBABILITIES_EXPANDED:
            if (key := masks(self.worlds, p := waiting.popleft())) not in seen and key[1]:
                seen.add(key)
                for name, left, right in self._about(Probability(p.event, given=p.given)):
                    rule = RuleInstance(name, left if left == p else self._tidied(left), self._tidied(right))
                    waiting += probabilities(rule.left, rule.right)
                    yield rule

    def _about(self, own: Probability) -> Iterator[tuple[str, Expression, Expression]]:
        """The name and the two sides of each rule that has this probability in it."""
        event, given, (top, bottom) = own.event, own.given, masks(self.worlds, own)

        def p(event: Event, also: Event = ALWAYS) -> Probability:
            return Probability(event, given=all_of([also, given]))

        if top in (0, bottom):
            name = "The event cannot happen" if top == 0 else "The event is certain"
            yield name if given == ALWAYS else f"{name} under this condition", own, whole_number(int(top == bottom))
            return
        name = "Complement, by De Morgan" if isinstance(event, And | Or) else "Complement"
        yield name, own, laws.complement(own, self.model.sizes)
        if given != ALWAYS:
            yield "Definition of conditional probability", own, laws.conditioning(own)
            yield "Product rule", Probability(all_of([event, given])), run("*", [own, Probability(given)])
            yield "Bayes' rule", own, laws.bayes(own)
            if own in self.seeds and self._apart([event, given], ALWAYS):
                yield "Independence", own, Probability(event)
        if isinstance(event, Is) and 1 < len(event.states) <= _LONGEST_SUM:
            yield "Add the states", own, run("+", [p(Is(event.variable, (state,))) for state in event.states])
        if isinstance(event, Or) and len(event.parts) <= laws.LONGEST_UNION:
            union = laws.inclusion_exclusion(own, lambda overlap: bool(self.worlds.mask(overlap, given)))
            has_overlaps = len(union.rest) >= len(event.parts)
            yield "Inclusion-exclusion" if has_overlaps else "Add the exclusive cases", own, union
            if len(event.parts) == 2 and self._apart(event.parts, given):
                first, second = map(p, event.parts)
                union = Operation(first, (("+", second), ("-", run("*", [first, second]))))
                yield "Inclusion-exclusion, with independence", own, union
        if isinstance(event, And):
            if self._apart(event.parts, given):
                yield "Independence", own, run("*", [*map(p, event.parts)])
            for part in event.parts[: laws.LONGEST_UNION]:
                others = all_of(other for other in event.parts if other is not part)
                yield "Product rule", own, run("*", [p(others, also=part), p(part)])
                yield "Total probability", p(others), laws.by_cases(p(others), self._cases(part))
                if len(event.parts) > 2 and self._apart([others, part], given):
                    yield "Independence", own, run("*", [p(others), p(part)])
                if isinstance(part, Or):
                    yield "Distribute", own, p(any_of(self._shortest(all_of([others, each])) for each in part.parts))
        for split in self.splits:
            if set(variables_of(split)).isdisjoint(variables_of(all_of([event, given]))):
                cases = self._cases(split)
                weighed = [run("*", [p(event, also=case), p(case)]) for case in cases]
                yield "Total probability", own, run("+", weighed)
                if len(cases) == 2:
                    other = run("*", [p(event, also=cases[1]), run("-", [ONE, p(cases[0])])])
                    yield "Total probability", own, run("+", [weighed[0], other])

    def _cases(self, event: Event) -> list[Event]:
        """A partition that has the event."""
        if isinstance(event, Is) and len(event.states) == 1 and self.model.sizes[event.variable] <= _LONGEST_SUM:
            return assignments(self.model, [event.variable])
        return [event, laws.opposite(event, self.model.sizes)]

    def _tidied(self, formula: Expression) -> Expression:
        if isinstance(formula, Probability):
            return Probability(self._shortest(formula.event), given=self._shortest(formula.given))
        return mapped(formula, self._tidied)

    def _shortest(self, event: Event) -> Event:
        """A conjunction in order, without the parts that the others imply."""
        parts = list(dict.fromkeys(conjuncts(event)))
        for part in [part for part in parts if isinstance(part, Or | Not)]:
            rest = [other for other in parts if other != part]
            if rest and self.worlds.mask(*rest) == self.worlds.mask(*parts):
                parts = rest
        return all_of(sorted(parts, key=variables_of))

    def _apart(self, events: Sequence[Event], given: Event) -> bool:
        """Whether a fact says that the events are independent under this condition."""
        for groups, each, event in self.independences:
            homes = {next((g for g in groups if set(variables_of(e)) <= set(g)), None) for e in events}
            conditions = (self.worlds.mask(event, case) for case in assignments(self.model, each))
            if None not in homes and len(homes) == len(events) and self.worlds.mask(given) in conditions:
                return True
        return False
