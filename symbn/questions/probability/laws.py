"""The named rules of probability, each as a formula that equals a given probability.

They are stated here alone. The working of a compound event, the search from facts and the proof of an identity choose
among them.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Literal

from msgspec.structs import replace

from symbn.model.events import ALWAYS, And, Event, Or, all_of, any_of, conjuncts, negation
from symbn.model.expressions import ONE, run
from symbn.model.questions import Expression, Operation, Probability

LONGEST_UNION = 4
"""Inclusion-exclusion on so many events has 15 terms."""


def both(*events: Event) -> Event:
    """The conjunction, with each part once."""
    return all_of(dict.fromkeys(conjuncts(all_of(events))))


def opposite(event: Event, sizes: tuple[int, ...]) -> Event:
    """The negation, taken inside `and` and `or` by De Morgan's laws."""
    if isinstance(event, And | Or):
        join = any_of if isinstance(event, And) else all_of
        return join(opposite(part, sizes) for part in event.parts)
    return negation(event, sizes)


def complement(p: Probability, sizes: tuple[int, ...]) -> Expression:
    """P(x) = 1 − P(¬x)."""
    return run("-", [ONE, replace(p, event=opposite(p.event, sizes))])


def inclusion_exclusion(p: Probability, can_happen: Callable[[Event], bool] = lambda _: True) -> Operation:
    """P(x ∨ y) = P(x) + P(y) − P(x, y), and so for a longer `or`, without the overlaps that cannot happen."""
    assert isinstance(p.event, Or)
    first, *others = p.event.parts
    terms: list[tuple[Literal["+", "-"], Expression]] = [("+", replace(p, event=other)) for other in others]
    for size in range(2, len(p.event.parts) + 1):
        overlaps = filter(can_happen, (both(*some) for some in combinations(p.event.parts, size)))
        terms += [("+" if size % 2 else "-", replace(p, event=overlap)) for overlap in overlaps]
    return Operation(replace(p, event=first), tuple(terms))


def by_cases(p: Probability, cases: Sequence[Event]) -> Expression:
    """P(x) = P(x, y) + P(x, ¬y), for any cases of which just one happens."""
    return run("+", [replace(p, event=both(p.event, case)) for case in cases])


def conditioning(p: Probability) -> Expression:
    """P(x | y) = P(x, y) / P(y)."""
    return run("/", [replace(p, event=event, given=ALWAYS) for event in (both(p.event, p.given), p.given)])


def bayes(p: Probability) -> Expression:
    """P(x | y) = P(y | x) P(x) / P(y)."""
    likelihood, prior = replace(p, event=p.given, given=p.event), replace(p, given=ALWAYS)
    return run("/", [run("*", [likelihood, prior]), replace(prior, event=p.given)])
