"""Arithmetic on answers. Division and subtraction happen here, on scalars, and never inside a plan."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from symbn.algebra.formula import Exact, letter
from symbn.algebra.functions import compose, letters_of
from symbn.algebra.scalar import Scalar, operate
from symbn.errors import SymbnError, listing
from symbn.model.model import Model
from symbn.model.questions import Clauses, Expression, Letter, Negative, Number, Operation
from symbn.tasks.problem import Problem, Result, Solver


class Calculation(NamedTuple):
    question: Expression
    parts: Mapping[Expression, Result]
    """The result of each different probability, derivative or utility in the formula, in order of appearance."""
    value: Scalar
    """None if a part has no value."""

    def fields(self) -> dict[str, Any]:
        return {"value": self.value}


def fold(expression: Expression, leaf: Callable[[Expression], Scalar]) -> Scalar:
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


def leaves(expression: Expression) -> Iterator[Expression]:
    """The letters and questions in a formula, in order of appearance."""
    match expression:
        case Number():
            pass
        case Negative(operand):
            yield from leaves(operand)
        case Operation(first, rest):
            for operand in (first, *(operand for _, operand in rest)):
                yield from leaves(operand)
        case _:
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


def value_of(result: Result) -> Scalar:
    """A result's value, without the cost of its other fields."""
    return result.value if hasattr(result, "value") else result.fields()["value"]


def calculate(solve: Solver, problem: Problem, expression: Expression) -> Calculation:
    parts: dict[Expression, Result] = {}

    def leaf(part: Expression) -> Scalar:
        if isinstance(part, Letter):
            return letter_value(problem, part.name)
        if part not in parts:
            parts[part] = solve(problem, part)
        return value_of(parts[part])

    return Calculation(expression, parts, fold(expression, leaf))


def letter_value(problem: Problem, name: str) -> Exact:
    """A letter's number, or the formula that `with` gives it, or else the letter itself."""
    if name in problem.values:
        return problem.values[name]
    return bindings(problem.lettered, problem.clauses).get(name, letter(name))


def in_letters(expression: Expression) -> Exact:
    """The value of a formula of numbers and letters, with the letters left as they are."""

    def leaf(part: Expression) -> Exact:
        assert isinstance(part, Letter)
        return letter(part.name)

    value: Exact = fold(expression, leaf)
    return value


def bindings(model: Model, clauses: Clauses) -> dict[str, Exact]:
    """What `let` and `with` put for each letter that `in terms of` does not keep, in the letters that stay free."""
    given: dict[str, Exact] = dict(model.values)
    given.update((name, in_letters(value)) for name, value in clauses.changes if isinstance(name, str))
    for kept in () if clauses.symbols == "*" else clauses.symbols:
        if isinstance(kept, str):
            given.pop(kept, None)
    needs = {name: used for name, value in given.items() if (used := letters_of(value))}
    try:
        order = [name for name in TopologicalSorter(needs).static_order() if name in needs]
    except CycleError as error:
        names = sorted(set(error.args[1]))
        whose = f"{names[0]} is given in terms of itself" if len(names) == 1 else f"{listing(names)} define each other"
        raise SymbnError(whose, hint="Give a number, or a formula in other letters, as in `with p = q/2`.") from None
    for name in order:
        given[name] = compose(given[name], {used: given[used] for used in needs[name] if used in given})
    return given
