"""Walking a formula, working it out from its parts, and putting states for its indices."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Literal, TypeAlias, TypeVar, overload

from msgspec.structs import asdict, astuple, replace

from symbn.algebra.formula import Exact, letter
from symbn.algebra.scalar import Scalar, operate
from symbn.model.events import EACH, Apply, Event, Soft, Value, at_row, conjuncts, literals, variables_of
from symbn.model.questions import (
    Claim,
    Expression,
    Index,
    Letter,
    NamedFactor,
    Negative,
    Normaliser,
    Number,
    Operation,
    Probability,
    Question,
    Sum,
    Vector,
)

T = TypeVar("T")
Q = TypeVar("Q", bound=Question)
Row: TypeAlias = Mapping[Index, int]
"""A state, or another index's, for each of some indices."""
Power: TypeAlias = tuple[Expression, int]
"""A factor of a product, with 1 if it is above the line and -1 if it is below."""
ONE = Number(Fraction(1), "1")


@overload
def fold(expression: Expression, leaf: Callable[[Expression], Exact]) -> Exact: ...
@overload
def fold(expression: Expression, leaf: Callable[[Expression], Scalar]) -> Scalar: ...
@overload
def fold(expression: Expression, leaf: Callable[[Expression], Scalar | None]) -> Scalar | None: ...
def fold(expression: Expression, leaf: Callable[[Expression], Scalar | None]) -> Scalar | None:
    """The value of a formula, given those of its letters and questions; None if any of those is None."""
    match expression:
        case Number(value):
            return value
        case Negative(operand):
            inner = fold(operand, leaf)
            return None if inner is None else -inner
        case Operation(first, rest):
            total = fold(first, leaf)
            for operator, operand in rest:
                inner = fold(operand, leaf)
                total = None if total is None or inner is None else operate(operator, total, inner)
            return total
        case _:
            return leaf(expression)


def fold_with(expression: Expression, leaf: Callable[[Expression], T], combine: Callable[[str, T, T], T]) -> T:
    """`fold` for values that are not scalars. `leaf` is given the numbers too, and −x is 0 − x."""
    match expression:
        case Negative(operand):
            return combine("-", leaf(whole_number(0)), fold_with(operand, leaf, combine))
        case Operation(first, rest):
            total = fold_with(first, leaf, combine)
            for operator, operand in rest:
                total = combine(operator, total, fold_with(operand, leaf, combine))
            return total
        case _:
            return leaf(expression)


def whole_number(number: int) -> Number:
    return Number(Fraction(number), str(number))


def leaves(expression: Expression) -> Iterator[Expression]:
    """The letters and questions in a formula, in order of appearance."""
    if isinstance(expression, Operation | Negative):
        for operand in operands(expression):
            yield from leaves(operand)
    elif not isinstance(expression, Number):
        yield expression


def divisors(expression: Expression) -> Iterator[Expression]:
    """The parts of a formula that must not be zero."""
    match expression:
        case Negative(operand):
            yield from divisors(operand)
        case Operation(first, rest):
            yield from divisors(first)
            for operator, operand in rest:
                yield from divisors(operand)
                if operator == "/":
                    yield operand
                elif operator == "^" and isinstance(power := fold(operand, lambda _: None), Fraction) and power < 0:
                    yield first


def in_letters(expression: Expression) -> Exact:
    """The value of a formula of numbers and letters, with the letters left as they are."""

    def leaf(part: Expression) -> Exact:
        assert isinstance(part, Letter)
        return letter(part.name)

    return fold(expression, leaf)


def operands(question: Question) -> list[Expression]:
    """The expressions that stand directly within a question."""
    if isinstance(question, Operation):
        return [question.first, *(operand for _, operand in question.rest)]
    if isinstance(question, Vector):
        return list(question.entries)
    return [field for field in astuple(question) if isinstance(field, Expression)]


def mapped(question: Q, change: Callable[[Expression], Expression]) -> Q:
    """The question with each of its `operands` changed."""
    changes: dict[str, object] = {name: change(its) for name, its in _fields(question) if isinstance(its, Expression)}
    if isinstance(question, Operation):
        changes["rest"] = tuple([(operator, change(operand)) for operator, operand in question.rest])
    elif isinstance(question, Vector):
        changes["entries"] = tuple(map(change, question.entries))
    return replace(question, **changes) if changes else question


def _fields(question: Question) -> Iterable[tuple[str, object]]:
    return asdict(question).items()


def walk(question: Q) -> list[Q | Expression]:
    """The question and all the expressions within it, each before its operands."""
    found: list[Q | Expression] = [question]
    for each in found:
        found += operands(each)
    return found


def soft_in(question: Question) -> list[Soft]:
    """The uncertain evidence anywhere within a question."""
    if type(question) is Probability:  # Every posterior asks this.
        events = [question.event, question.given]
    else:
        events = [field for part in walk(question) for field in astuple(part) if isinstance(field, Event)]
    return [part for event in events for part in conjuncts(event) if isinstance(part, Soft)]


def settings_in(expression: Expression) -> Iterator[tuple[int, int]]:
    """The variables that its own events, actions or arguments name, with their states or indices."""
    for name, its in _fields(expression):
        if isinstance(its, Event):
            yield from ((literal.variable, state) for literal in literals(its) for state in literal.states)
        elif name in ("actions", "arguments") and isinstance(its, tuple):
            yield from its


def variables_in(expression: Expression) -> tuple[int, ...]:
    """The variables that it names anywhere, each once."""
    found: list[int] = []
    for part in walk(expression):
        found += [v for _, its in _fields(part) if isinstance(its, Event | Value | Apply) for v in variables_of(its)]
        found += [variable for variable, _ in (*settings_in(part), *(part.over if isinstance(part, Sum) else ()))]
    return tuple(dict.fromkeys(found))


def free_indices(expression: Expression) -> tuple[Index, ...]:
    """The indices that no Σ binds, in order of first mention."""
    found = dict.fromkeys([Index(variable, state) for variable, state in settings_in(expression) if state <= EACH])
    for operand in operands(expression):
        found.update(dict.fromkeys(free_indices(operand)))
    return tuple([index for index in found if not isinstance(expression, Sum) or index not in expression.over])


def bare_names(claim: Claim) -> tuple[int, ...]:
    """The variables that range over their states, in order of first mention."""
    return tuple(index.variable for index in free_indices(run("+", [claim.of, claim.claimed])))


def substituted(expression: Expression, row: Row, sizes: tuple[int, ...]) -> Expression:
    """The expression with states, or other indices, for free indices. A Σ that would capture one gets a prime."""
    if isinstance(expression, Sum):
        row = {index: state for index, state in row.items() if index not in expression.over}
        incoming = {Index(index.variable, state) for index, state in row.items()}
        if not incoming.isdisjoint(expression.over):
            free = free_indices(expression)
            over = renamed(expression.over, {Index(each.variable, row.get(each, each.state)) for each in free})
            row |= {old: new.state for old, new in zip(expression.over, over, strict=True)}
            expression = replace(expression, over=over)
    if not row:
        return expression
    states: dict[tuple[int, int], int] = dict(row.items())
    changes: dict[str, object] = {}
    for name, its in _fields(expression):
        if isinstance(its, Event):
            changes[name] = at_row(its, states, sizes)
        elif name in ("actions", "arguments") and isinstance(its, tuple):
            changes[name] = tuple([(variable, states.get((variable, state), state)) for variable, state in its])
    return mapped(replace(expression, **changes), lambda operand: substituted(operand, row, sizes))


def renamed(indices: Iterable[Index], taken: set[Index]) -> tuple[Index, ...]:
    """The indices, with as many more primes as keep them apart from those that are `taken`. They join those."""
    found = []
    for variable, state in indices:
        while Index(variable, state) in taken:
            state -= 1
        taken.add(Index(variable, state))
        found.append(Index(variable, state))
    return tuple(found)


def rows(indices: Sequence[Index], sizes: Sequence[int]) -> Iterator[Row]:
    """Every joint state of some indices, the last fastest."""
    for states in product(*(range(sizes[index.variable]) for index in indices)):
        yield dict(zip(indices, states, strict=True))


def powers(expression: Expression, power: int = 1) -> list[Power]:
    """The factors of a product or a quotient, out of their brackets."""
    if isinstance(expression, Operation) and expression.rest[0][0] in "*/":
        signed = [(expression.first, power), *((e, power if sign == "*" else -power) for sign, e in expression.rest)]
        return [each for operand, its in signed for each in (powers(operand, its) if its > 0 else _below(operand))]
    return [(expression, power)]


def _below(expression: Expression) -> list[Power]:
    """A quotient below the line stays whole, since turning it over would hide where it is undefined."""
    factors = powers(expression)
    return [(each, -1) for each, _ in factors] if all(power > 0 for _, power in factors) else [(expression, -1)]


def run(operator: Literal["+", "-", "*", "/"], parts: Sequence[Expression]) -> Expression:
    """The parts with an operator between each two. The product of nothing is 1."""
    first, *rest = parts or [ONE]
    return Operation(first, tuple((operator, operand) for operand in rest)) if rest else first


def quotient(factors: Sequence[Power]) -> Expression:
    """The product of the factors that are above the line, over that of the others."""
    above, below = ([each for each, power in factors if power == side] for side in (1, -1))
    return run("/", [run("*", above), run("*", below)]) if below else run("*", above)


def without_normaliser(expression: Expression) -> Expression | None:
    """X, if the expression is α X or (1/Z) X."""
    factors = powers(expression)
    kept = [(each, power) for each, power in factors if not isinstance(each, Normaliser)]
    return quotient([factor for factor in kept if factor[0] != ONE]) if len(kept) < len(factors) else None


def normalised(expression: Expression) -> Expression:
    """X / Σ X over its free indices, if the expression is α X. Any other stays as it is."""
    unscaled = without_normaliser(expression)
    return expression if unscaled is None else run("/", [unscaled, Sum(free_indices(expression), unscaled)])


def is_algebra(expression: Expression) -> bool:
    """Whether a formula has sums or indices, so that its products are written without a sign."""
    return any(
        isinstance(part, Sum | Normaliser | NamedFactor) or any(state <= EACH for _, state in settings_in(part))
        for part in leaves(expression)
    )
