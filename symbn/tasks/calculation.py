"""Arithmetic on answers. Division and subtraction happen here, on scalars, and never inside a plan."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from symbn.algebra.formula import letter
from symbn.algebra.scalar import Scalar, operate
from symbn.model.questions import Expression, Letter, Negative, Number, Operation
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


def calculate(solve: Solver, problem: Problem, expression: Expression) -> Calculation:
    parts: dict[Expression, Result] = {}

    def leaf(part: Expression) -> Scalar:
        if isinstance(part, Letter):
            return problem.values[part.name] if part.name in problem.values else letter(part.name)
        if part not in parts:
            parts[part] = solve(problem, part)
        return parts[part].fields()["value"]

    return Calculation(expression, parts, fold(expression, leaf))
