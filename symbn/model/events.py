"""Events, which are true in some worlds and false in the rest, and terms, which have a number in each world."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct

from symbn.algebra.digits import read_number
from symbn.algebra.formula import Exact
from symbn.algebra.scalar import operate
from symbn.errors import SymbnError
from symbn.model.variable import Variable
from symbn.patterns import regex

Amount: TypeAlias = int | Fraction
"""Whole numbers are integers where they can be, since those add forty times as fast."""
World: TypeAlias = Mapping[int, np.ndarray | int]
"""A state for each variable, or an array of states."""
Comparator: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">="]
Operator: TypeAlias = Literal["+", "*", "max", "min", "-", "/", "abs", "^"]

COMPARATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ASSOCIATIVE = {"+": np.add, "*": np.multiply, "max": np.maximum, "min": np.minimum}
_NUMBER = regex(r"[-+]?(?:[0-9]+/[1-9][0-9]*|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?)")


class Is(Struct, frozen=True):
    """A variable is in one of these states, which are in ascending order. `=`, `!=` and `in` all come to this."""

    variable: int
    states: tuple[int, ...]


class And(Struct, frozen=True):
    parts: tuple["Event", ...]


class Or(Struct, frozen=True):
    parts: tuple["Event", ...]


class Not(Struct, frozen=True):
    part: "Event"


class Compare(Struct, frozen=True):
    left: "Term"
    relation: Comparator
    right: "Term"


class Value(Struct, frozen=True):
    """What a variable's state stands for: a number or, only in an equality of two variables, its name."""

    variable: int
    values: tuple[Amount, ...] | tuple[str, ...]


class Apply(Struct, frozen=True):
    """`+`, `*`, `max` and `min` take any number of operands, and `^` a base and a whole number.

    `-`, `/` and `abs` take one, so a − b is a + (−b), and a / b is a × (1 / b).
    """

    operator: Operator
    operands: tuple["Term", ...]


class Soft(Struct, frozen=True):
    """A report that is as likely in each of a variable's states as its weight says. See `symbn.model.soft`."""

    variable: int
    weights: tuple[Exact, ...]


class Revision(Soft, frozen=True):
    """Jeffrey's rule: the weights are the probabilities that these groups of states are to end with."""

    groups: tuple[tuple[int, ...], ...]
    before: tuple[Exact, ...] = ()
    after: tuple[Exact, ...] = ()
    """The groups' probabilities without it and with it, once those are known."""

    @property
    def stated(self) -> list[Is]:
        """The groups that are written out, the last taking the rest. None, if it is written as a whole distribution."""
        is_whole = len(self.groups) != 2 and self.groups == tuple((state,) for state in range(len(self.groups)))
        return [] if is_whole else [Is(self.variable, group) for group in self.groups[:-1] or self.groups]


Event: TypeAlias = Is | And | Or | Not | Compare | Soft
Term: TypeAlias = Amount | Value | Apply | Event
"""An event counts as 1 where it is true, and 0 elsewhere."""
ALWAYS = And(())
EACH = -1
"""The state of an index: each of its variable's states in turn. Primed indices are lower still. See `at_row`."""


def conjuncts(event: Event) -> tuple[Event, ...]:
    """The parts of an `and`; any other event is its own only part."""
    return event.parts if isinstance(event, And) else (event,)


def fixed_by(event: Event) -> list[tuple[int, int]]:
    """Each variable that a conjunct puts in one state, with that state."""
    return [(p.variable, p.states[0]) for p in conjuncts(event) if isinstance(p, Is) and len(p.states) == 1]


def all_of(events: Iterable[Event]) -> Event:
    """The conjunction, flattened; of one event, that event."""
    parts = tuple(part for event in events for part in conjuncts(event))
    return parts[0] if len(parts) == 1 else And(parts)


def event_of(settings: Iterable[tuple[int, int]]) -> Event:
    """That each variable is in its state."""
    return all_of(Is(variable, (state,)) for variable, state in settings)


def any_of(events: Iterable[Event]) -> Event:
    """The disjunction, flattened; of one event, that event."""
    parts = tuple(part for event in events for part in (event.parts if isinstance(event, Or) else (event,)))
    return parts[0] if len(parts) == 1 else Or(parts)


def negation(event: Event, sizes: tuple[int, ...]) -> Event:
    """`not`, which for one variable is its other states."""
    if isinstance(event, Is) and min(event.states, default=0) > EACH:
        return Is(event.variable, tuple(state for state in range(sizes[event.variable]) if state not in event.states))
    return event.part if isinstance(event, Not) else Not(event)


def at_row(event: Event, row: Mapping[tuple[int, int], int], sizes: tuple[int, ...]) -> Event:
    """The event with the row's states for its indices, each of which is a variable and a state from `EACH` down."""
    match event:
        case Is(variable, states):
            return Is(variable, tuple(row.get((variable, state), state) for state in states))
        case Not(part):
            return negation(at_row(part, row, sizes), sizes)
        case And(parts) | Or(parts):
            return type(event)(tuple(at_row(part, row, sizes) for part in parts))
        case Compare() | Soft():
            return event


def amount(number: Amount) -> Amount:
    return number.numerator if number.denominator == 1 else number


def number_in(word: str) -> Amount | None:
    """The number that a word is, such as the state `-1`, `0.5` or `1/3`."""
    word = word.replace("−", "-")
    return amount(read_number(word)) if _NUMBER.fullmatch(word) else None


def term_of(position: int, variable: Variable) -> Is | Value | None:
    """A variable as a term: a Boolean's truth, or the value of one whose states are all numbers."""
    if variable.true is not None:
        return Is(position, (variable.true,))
    numbers = tuple(number for state in variable.states if (number := number_in(state)) is not None)
    return Value(position, numbers) if len(numbers) == len(variable.states) else None


def bounds_of(variable: Variable, states: tuple[int, ...]) -> tuple[str, str] | None:
    """The ends of a run of numeric states that is too long to list. An end that leaves no state out is empty."""
    size = len(variable.states)
    if not 2 < len(states) < size - 1 or states[-1] - states[0] >= len(states):
        return None
    if not isinstance(term := term_of(0, variable), Value) or list(term.values) != sorted(set(term.values)):
        return None
    return variable.states[states[0]] if states[0] else "", variable.states[states[-1]] if states[-1] < size - 1 else ""


def applied(name: Operator, *operands: Term) -> Term:
    """`Apply`, but constants are worked out, and a sum of one operand is that operand."""
    if name in ASSOCIATIVE and len(operands) == 1:
        return operands[0]
    term = Apply(name, operands)
    return amount(evaluate(term, {}).item()) if all(isinstance(each, Amount) for each in operands) else term


def summands(term: Term, *, negated: bool = False) -> list[Term]:
    """The terms that add up to this one, out of their brackets."""
    match term:
        case Apply("+", operands):
            return [each for operand in operands for each in summands(operand, negated=negated)]
        case Apply("-", (operand,)):
            return summands(operand, negated=not negated)
        case _:
            return [applied("-", term) if negated else term]


def as_written(run: Apply) -> list[tuple[str, Term]]:
    """The operands of a sum or a product, each with the sign that goes before it; the first one's is not written."""
    inverse = "-" if run.operator == "+" else "/"
    signed: list[tuple[str, Term]] = [(run.operator, run.operands[0])]
    for operand in run.operands[1:]:
        if isinstance(operand, Apply) and operand.operator == inverse:
            signed.append((inverse, operand.operands[0]))
        elif isinstance(operand, Amount) and inverse == "-" and operand < 0:
            signed.append(("-", -operand))
        elif isinstance(operand, Fraction) and inverse == "/" and operand.numerator == 1:
            signed.append(("/", operand.denominator))
        else:
            signed.append((run.operator, operand))
    return signed


def mentions(term: Term) -> Iterator[Is | Value]:
    """Each place at which a variable stands."""
    match term:
        case Is() | Value():
            yield term
        case Soft(variable):
            yield Is(variable, ())
        case Not(part):
            yield from mentions(part)
        case Compare(left, _, right):
            yield from mentions(left)
            yield from mentions(right)
        case And(parts) | Or(parts) | Apply(_, parts):
            for each in parts:
                yield from mentions(each)


def literals(event: Event) -> Iterator[Is]:
    return (each for each in mentions(event) if isinstance(each, Is))


def variables_of(term: Term) -> tuple[int, ...]:
    """The variables that an event or a term mentions, in order of first mention."""
    return tuple(dict.fromkeys(each.variable for each in mentions(term)))


def holds(event: Event, world: World) -> np.ndarray | bool:
    """Whether the event is true where each variable has the given state. Arrays of states give an array."""
    match event:
        case Is(variable, states):
            return world[variable] == states[0] if len(states) == 1 else np.isin(world[variable], states)
        case Not(part):
            return np.logical_not(holds(part, world))
        case And(parts) | Or(parts):
            join = np.logical_and if isinstance(event, And) else np.logical_or
            return reduce(join, (holds(part, world) for part in parts), np.asarray(join.identity))
        case Compare(left, relation, right):
            return np.asarray(COMPARATORS[relation](evaluate(left, world), evaluate(right, world)), bool)
        case Soft():
            raise SymbnError("uncertain evidence cannot be used here", hint="Give the variable a state.")


def evaluate(term: Term, world: World) -> np.ndarray:
    """The exact value of a term where each variable has the given state, as an array of Python's numbers."""
    match term:
        case int() | Fraction():
            return np.asarray(term, object)
        case Value(variable, values):
            return np.asarray(np.array(values, object)[world[variable]], object)
        case Apply(name, operands):
            first, *rest = (evaluate(operand, world) for operand in operands)
            if name in ASSOCIATIVE:
                return np.asarray(reduce(lambda a, b: ASSOCIATIVE[name](a, b, dtype=object), rest, first), object)
            if name in ("/", "^"):
                return np.asarray(np.vectorize(_power, [object])(first, rest[0] if rest else -1), object)
            return np.asarray(-first if name == "-" else abs(first), object)
        case _:
            return np.asarray(holds(term, world), np.int64).astype(object)


def _power(base: Amount, exponent: int) -> Amount:
    return amount(operate("^", Fraction(base), Fraction(exponent)))
