"""Facts as linear conditions. A product is linear once the other facts fix one factor, so this goes in rounds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations, islice, product
from typing import Literal, NamedTuple

from symbn import limits
from symbn.algebra.clock import time_limit
from symbn.algebra.scalar import operate
from symbn.catalogue import form_of
from symbn.errors import IncompleteError, SymbnError, listing
from symbn.model.events import Event, Not, all_of, event_of
from symbn.model.expressions import fold_with, run
from symbn.model.facts import Compared, Fact, MutuallyIndependent, needs_network
from symbn.model.model import Model
from symbn.model.questions import Expression, Number, Probability
from symbn.questions.facts.cone import FEWER_FACTS, Condition, Cone, Linear, Quotient, SampleSpace, weighted
from symbn.questions.probability.worlds import true_first

_FAILURES_PER_ROUND = 8


class NonlinearError(SymbnError):
    def __init__(self) -> None:
        cause = "this formula is not linear in the probabilities that the facts leave open, so it cannot be bounded"
        super().__init__(cause, hint="Ask for each of its probabilities by itself.")


class Pair(NamedTuple):
    """Two events that are independent given a third, if that can happen."""

    left: Event
    right: Event
    given: Event


class Linearising:
    """Turns formulas into quotients. It notes what must be `positive` for them, and which values it has `pinned`."""

    def __init__(self, cone: Cone) -> None:
        self.cone, self.p = cone, cone.worlds.p
        self.positive: list[Linear] = []
        self.pinned: list[Quotient] = []

    def quotient(self, expression: Expression) -> Quotient:
        return _over(fold_with(expression, self._leaf, self._combined), self.p())

    def conditions(self, part: Compared | Pair) -> list[tuple[Linear, Literal["=", "≥", ">"]]]:
        if isinstance(part, Pair):
            return [(form, "=") for form in self._independence(part)]
        left, right = (part.right, part.left) if "<" in part.relation else (part.left, part.right)
        form = self.quotient(run("-", [left, right])).top
        return [(form, "=" if part.relation == "=" else "≥" if "=" in part.relation else ">")]

    def _independence(self, pair: Pair) -> list[Linear]:
        """What must be 0 for P(x, y) = P(x) P(y), if the other facts fix P(x) or P(x | y)."""
        p, (left, right, given) = self.p, pair
        if self.cone.extremes(Quotient(p(left, given), p(given))) is None:
            return []
        for x, y in (left, right), (right, left):
            if (value := self._pin(Quotient(p(x, given), p(given)))) is not None:
                return [weighted((1, p(x, y, given)), (-value, p(y, given)))]
        for x, y in (left, right), (left, Not(right)), (right, left), (right, Not(left)):
            may_be_impossible = self.cone.point(Condition(p(y, given), "=")) is not None
            if not may_be_impossible and (value := self._pin(Quotient(p(x, y, given), p(y, given)))) is not None:
                return [weighted((1, p(x, given)), (-value, p(given)))]
        raise NonlinearError

    def _leaf(self, expression: Expression) -> Fraction | Quotient:
        match expression:
            case Number(value):
                return value
            case Probability(event, (), given, (), ()):
                self.positive.append(self.p(given))
                return Quotient(self.p(event, given), self.p(given))
        raise needs_network("do(...)" if isinstance(expression, Probability) else form_of(expression).name)

    def _combined(self, operator: str, left: Fraction | Quotient, right: Fraction | Quotient) -> Fraction | Quotient:
        match left, operator, right:
            case Fraction(), _, Fraction():
                return operate(operator, left, right)
            case Quotient(), "*" | "/", Fraction():
                return Quotient(weighted((operate(operator, Fraction(1), right), left.top)), left.bottom)
            case Fraction(), "*", Quotient():
                return self._combined("*", right, left)
            case Quotient(), "*", Quotient() if left.bottom == right.top:
                return Quotient(left.top, right.bottom)
            case Quotient(), "*", Quotient() if right.bottom == left.top:
                return Quotient(right.top, left.bottom)
        bottom = next(side.bottom for side in (left, right) if isinstance(side, Quotient))
        first, second = _over(left, bottom), _over(right, bottom)
        if first.bottom == second.bottom and operator in "+-":
            return Quotient(weighted((1, first.top), (1 if operator == "+" else -1, second.top)), bottom)
        if operator == "/" and min(self.cone.worlds.entries(second.top)[0].values(), default=0) >= 0:
            self.positive.append(second.top)
            if first.bottom == second.bottom:
                return Quotient(first.top, second.top)
        if isinstance(right, Quotient) and (value := self._pin(right)) is not None:
            return self._combined(operator, left, value)
        if isinstance(left, Quotient) and (value := self._pin(left)) is not None:
            return self._combined(operator, value, right)
        raise NonlinearError

    def _pin(self, ratio: Quotient) -> Fraction | None:
        if (value := self.cone.fixed(ratio)) is not None:
            self.pinned.append(ratio)
        return value


def _over(value: Fraction | Quotient, bottom: Linear) -> Quotient:
    return value if isinstance(value, Quotient) else Quotient(weighted((value, bottom)), bottom)


def assignments(model: Model, variables: Sequence[int]) -> list[Event]:
    return [event_of(zip(variables, states, strict=True)) for states in true_first(model, variables)]


def pairs(model: Model, stated: MutuallyIndependent) -> Iterator[Pair]:
    """Each group is independent of those before it. The last state of a group follows from its others."""
    if len(stated.groups) > 2:  # These follow from the rest, but may be linear sooner.
        for two in combinations(stated.groups, 2):
            yield from pairs(model, stated._replace(groups=two))
    for at, group in enumerate(stated.groups[1:], 1):
        own, before = assignments(model, group), assignments(model, list(chain(*stated.groups[:at])))
        few, many = sorted([before, own], key=len)
        many = many[:1] if len(many) == 2 else many
        for each, left, right in product(assignments(model, stated.each), few[:-1], many):
            yield Pair(left, right, all_of([stated.given, each]))


def linearise(worlds: SampleSpace, facts: Sequence[Fact]) -> tuple[Cone | None, Fact | None]:
    """The cone of all that can be made linear, or None if that conflicts already; and a fact that is left over."""
    pending: list[tuple[Fact, Compared | Pair]] = []
    for fact in facts:
        for stated in fact.parts:
            parts = [stated] if isinstance(stated, Compared) else pairs(worlds.model, stated)
            pending += [(fact, part) for part in parts]
    cone = Cone(worlds, ())
    while True:
        found, left, failures = list(cone.conditions), [], Counter[int]()
        for fact, part in pending:
            reader = Linearising(cone)
            try:
                if failures[id(fact)] >= _FAILURES_PER_ROUND and isinstance(part, Pair):
                    raise NonlinearError
                for form, relation in reader.conditions(part):
                    found.append(Condition(form, relation, fact, tuple(reader.pinned)))
            except NonlinearError:
                failures[id(fact)] += 1
                left.append((fact, part))
            except SymbnError as error:
                raise type(error)(error.cause, fact.place, error.hint) from None
            found += [Condition(form, ">", fact) for form in reader.positive if form != worlds.p()]
        before, cone, pending = cone, Cone(worlds, found), left
        if cone.point() is None:
            return None, None
        if not pending or len(cone.conditions) == len(before.conditions):
            return cone, pending[0][0] if pending else None


def conflict(model: Model, facts: Sequence[Fact]) -> bool:
    return linearise(SampleSpace(model, {v for fact in facts for v in fact.variables}), facts)[0] is None


def smallest_conflict(model: Model, facts: Sequence[Fact]) -> Sequence[Fact]:
    """A conflict from which no fact can be left out, unless a smaller one is among the first sets that are tried."""
    kept, blocks = list(facts), [facts]
    while blocks:  # The later facts are left out first, many at once where they can be.
        block = blocks.pop()
        if (rest := [fact for fact in kept if fact not in block]) and conflict(model, rest):
            kept = rest
        elif half := len(block) // 2:
            blocks += [block[:half], block[half:]]
    smaller = (some for size in range(1, len(kept)) for some in combinations(facts, size) if _is_linked(some))
    return next((some for some in islice(smaller, limits.CONFLICT_TRIALS) if conflict(model, some)), kept)


def _is_linked(facts: Sequence[Fact]) -> bool:
    """Facts about different variables cannot conflict."""
    reached = set(facts[0].variables)
    for fact in [*facts] * len(facts):
        if not reached.isdisjoint(fact.variables):
            reached |= fact.variables
    return all(fact.variables <= reached for fact in facts)


@lru_cache(maxsize=4)
def cone_of(model: Model) -> Cone:
    """The distributions that a model's facts allow. It is an error if there are none, or if they are not a cone."""
    with time_limit("checking these facts", limits.FACT_SECONDS, FEWER_FACTS):
        cone, left = linearise(SampleSpace(model, range(len(model.variables))), model.facts)
        facts = smallest_conflict(model, model.facts) if cone is None else ()
    notes = "".join(f"\nNote: {note}." for note in model.notes)
    if cone is None:
        named = listing((f"{fact.text} (line {fact.place.line})" for fact in facts), len(facts))
        cause = f"these facts conflict: {named}" if len(facts) > 1 else f"no distribution has {facts[0].text}"
        hint = "No distribution meets them all. Correct or remove one." if len(facts) > 1 else "Correct it."
        raise SymbnError(cause, facts[-1].place, hint + notes)
    if left is not None:
        cause = "this fact is not linear, since the other facts fix none of the probabilities that it multiplies"
        raise IncompleteError(cause, left.place, "Give one of them, or facts from which one follows." + notes)
    return cone
