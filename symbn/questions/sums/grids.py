"""The values of an expression for every state of its free indices. A sum of products is one plan."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf, prod
from typing import NamedTuple

import numpy as np

from symbn import limits
from symbn.algebra.formula import Exact
from symbn.algebra.scalar import Scalar, operate
from symbn.engine.inference import Goal, arithmetic_of, infer
from symbn.engine.numeric.arithmetic import Arithmetic, Factor, boxed, spread
from symbn.engine.plan.relevance import Selection
from symbn.engine.posing import letter_value
from symbn.engine.problem import Problem
from symbn.engine.requirements import missing_values
from symbn.errors import ImpossibleEvidenceError, LimitError, SymbnError, counted
from symbn.graph.dag import Dag
from symbn.model import questions as q
from symbn.model.events import EACH, Is, all_of, conjuncts, mentions
from symbn.model.expressions import ONE, Row, free_indices, rows, substituted
from symbn.model.model import Model
from symbn.model.questions import Actions, Expression, Index, Probability, Sum
from symbn.model.sums import by_tables, pulled_out, table_of
from symbn.model.table import Array, Table, from_entries
from symbn.questions.dispatch import value_of
from symbn.questions.probability.posterior import posterior

_CELLS_INFERRED = 4096
"""Within a sum, a probability with more entries than this is written as a product of tables instead."""


class NoValueError(SymbnError):
    """A part of an expression lacks a table, or is too long a formula."""


class ValueGrid(NamedTuple):
    """An array of scalars with an axis for each index. None stands where the expression is undefined."""

    axes: tuple[Index, ...]
    values: Array

    def at(self, row: Row) -> Scalar | None:
        value: Scalar | None = self.values[tuple(row[index] for index in self.axes)]
        return value

    def over(self, axes: Sequence[Index]) -> Array:
        """The values, ready to broadcast over more axes."""
        return spread(Factor(tuple(map(axes.index, self.axes)), self.values), tuple(range(len(axes))))


class _Operand(NamedTuple):
    """A table as a factor of a sum, with a state or an index for each of its axes."""

    settings: Actions
    table: Table


class Tabulator:
    """Works out expressions in one problem, and keeps the grid of each part.

    It is exact, unless the problem allows floats for an outermost sum of the network's own tables.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem.exactly().without_working(), problem.model
        self.grids: dict[Expression, ValueGrid] = {}
        self._exact = problem.settings.exact or bool(problem.model.letters)

    def __call__(self, expression: Expression) -> ValueGrid:
        if expression not in self.grids:
            self.grids[expression] = self._grid(expression)
        return self.grids[expression]

    def roughly(self, expression: Expression) -> ValueGrid:
        """The same, but a sum may be found in floats."""
        return self._sum(expression, self._exact) if isinstance(expression, Sum) else self(expression)

    def _grid(self, expression: Expression) -> ValueGrid:
        match expression:
            case q.Number(value):
                return ValueGrid((), boxed(value, object))
            case q.Letter(name):
                return ValueGrid((), boxed(letter_value(self.problem, name), object))
            case q.Negative(operand):
                return self.combined("-", ValueGrid((), boxed(Fraction(0), object)), self(operand))
            case q.Operation(first, rest):
                total = self(first)
                for operator, operand in rest:
                    total = self.combined(operator, total, self(operand))
                return total
            case q.NamedFactor(body=body):
                return self(body)
            case q.Vector(settings, entries):
                cells = np.fromiter(entries, object).reshape([self.model.sizes[variable] for variable, _ in settings])
                return self._by_rows(
                    expression, lambda row: self(cells[tuple(row.get(Index(*s), s[1]) for s in settings)]).at(row)
                )
            case q.Normaliser(name):
                raise misplaced(name)
            case Sum():
                return self._sum(expression, exact=True)
            # A slice at infinity is a limit, which only its own solver can take.
            case Probability() if all(time != inf for _, time, _ in self.model.moments.values()):
                return self._probability(expression)
        return self._by_rows(expression, lambda row: self._value(substituted(expression, row, self.model.sizes)))

    def _shape(self, axes: Sequence[Index]) -> list[int]:
        shape = [self.model.sizes[index.variable] for index in axes]
        if prod(shape) > limits.ANSWER_ROWS or len(shape) > limits.PARENTS:
            raise LimitError(
                f"a part of this formula is a table over {counted(len(axes), 'variable')}, with more than "
                f"{limits.ANSWER_ROWS:,} rows, the limit",
                hint="Give some of them a state, or write each term under a Σ of its own.",
            )
        return shape

    def combined(self, operator: str, left: ValueGrid, right: ValueGrid) -> ValueGrid:
        def apply(ours: Scalar | None, theirs: Scalar | None) -> Scalar | None:
            if ours is None or theirs is None or (operator == "/" and not theirs):
                return None
            if operator == "^" and not ours and isinstance(theirs, Fraction) and theirs < 0:
                return None
            return operate(operator, ours, theirs)

        self._shape(axes := tuple(dict.fromkeys(left.axes + right.axes)))
        return ValueGrid(axes, boxed(np.frompyfunc(apply, 2, 1)(left.over(axes), right.over(axes)), object))

    def _by_rows(self, expression: Expression, value: Callable[[Row], Scalar | None]) -> ValueGrid:
        shape = self._shape(axes := free_indices(expression))
        return ValueGrid(axes, np.fromiter(map(value, rows(axes, self.model.sizes)), object).reshape(shape))

    def _value(self, expression: Expression) -> Scalar | None:
        with suppress(ImpossibleEvidenceError):
            if (value := value_of(self.problem, expression)) is None:
                raise _no_value()
            return value
        return None

    def _probability(self, whole: Probability) -> ValueGrid:
        """One inference gives every state of the indices that stand alone between commas. Others are taken in turn."""
        model, axes = self.model, free_indices(whole)
        named = [each.variable for each in mentions(all_of([whole.event, whole.given]))]
        named += [variable for variable, _ in whole.actions]

        def is_alone(part: object) -> bool:
            if not isinstance(part, Is) or len(part.states) != 1 or part.states[0] > EACH:
                return False
            return named.count(part.variable) == 1 and not model.variables[part.variable].decision

        sides = conjuncts(whole.event), conjuncts(whole.given)
        over, each = (
            [Index(p.variable, *p.states) for p in side if isinstance(p, Is) and is_alone(p)] for side in sides
        )
        event, given = (all_of(part for part in side if not is_alone(part)) for side in sides)
        rest = Probability(
            event, tuple(i.variable for i in over), given, tuple(i.variable for i in each), whole.actions
        )
        in_turn = [index for index in axes if index not in over + each]
        shape = self._shape(order := (*in_turn, *each, *over))
        values: list[Scalar | None] = []
        for row in rows(in_turn, model.sizes):
            question = substituted(rest, row, model.sizes)
            assert isinstance(question, Probability)
            try:
                found = posterior(self.problem, question).values
            except ImpossibleEvidenceError:
                found = [None] * prod(shape[len(in_turn) :])
            if found is None:
                raise _no_value()
            values += found
        return ValueGrid(order, np.fromiter(values, object).reshape(shape))

    def _sum(self, whole: Sum, exact: bool) -> ValueGrid:
        """A term with an undefined conditional counts as 0 if another of its factors is 0, and else is undefined."""
        model, kept = self.model, free_indices(whole)
        shape = self._shape(kept)

        def spelt_out(part: Expression) -> Expression:
            is_large = isinstance(part, Probability) and not table_of(model, part)
            is_large = is_large and model.cells(index.variable for index in free_indices(part)) > _CELLS_INFERRED
            return by_tables(model, part) if is_large else part

        bound, factors = pulled_out(whole, model.sizes, spelt_out)
        tables: list[_Operand] = []
        grids: list[ValueGrid] = []
        divisors: list[ValueGrid] = []
        for part, power in factors:
            if power > 0 and (family := table_of(model, part)) and _can_be_read(model, family[-1][0]):
                tables.append(_Operand(family, model.table(family[-1][0])))
            else:
                grid = self(part) if power > 0 else self.combined("/", self(ONE), self(part))
                grids.append(grid)
                divisors += [] if isinstance(part, Probability) and power > 0 else [grid]
        states = {index: its.states for index, its in bound.items()}
        maximised = [index for index, its in bound.items() if its.maximise]

        def total(operands: Sequence[_Operand], maximised: Sequence[Index] = (), exact: bool = True) -> Array:
            return np.fromiter(self._contract(operands, kept, states, maximised, exact), object).reshape(shape)

        filled = [_operand(grid, lambda value: value or Fraction(0)) for grid in grids]
        is_plain = all(isinstance(part, Probability) for part, _ in factors)
        values = total(tables + filled, maximised, exact or not is_plain)
        if any(value is None for grid in grids for value in grid.values.flat):
            possible = [_Operand(at, from_entries(_bits(table.support), table.shape)) for at, table in tables]
            surely = [_operand(grid, lambda value: Fraction(bool(value))) for grid in grids]
            perhaps = [_operand(grid, lambda value: Fraction(value is None or bool(value))) for grid in grids]
            undefined = total(possible + surely) != total(possible + perhaps)
            for grid in divisors:
                undefined |= total([_operand(grid, lambda value: Fraction(value is None))]) != 0
            values[undefined] = None
        return ValueGrid(kept, values)

    def _contract(
        self,
        operands: Sequence[_Operand],
        kept: Sequence[Index],
        bound: Mapping[Index, tuple[int, ...]],
        maximised: Sequence[Index],
        exact: bool,
    ) -> list[Scalar]:
        """Σ Π operands, as a plan on a network that has a variable for each index and no tables of its own."""
        model, places = self.model, {index: place for place, index in enumerate([*kept, *bound])}
        used = {setting for operand in operands for setting in operand.settings}
        ones = [_Operand((i,), _ones(model.sizes[i.variable])) for i in places if i not in used]
        tables = [operand.table for operand in operands]
        if maximised and (letters := [name for table in tables for name in table.letters]):
            raise missing_values(model, letters, "a maximum")
        arithmetic = arithmetic_of(tables, exact)
        variables = tuple(model.variables[index.variable] for index in places)
        variables = tuple(
            type(variable)(variable.name, tuple(variable.states[s] for s in bound.get(index, ())) or variable.states)
            for index, variable in zip(places, variables, strict=True)
        )
        scratch = Model(variables, Dag(((),) * len(places)), (None,) * len(places))
        goal = Goal(
            Selection(scratch, tuple(range(len(kept))), {}, {}, (), ()),
            maximised=[places[index] for index in maximised],
            factors=[_factor(operand, arithmetic, places, bound) for operand in (*operands, *ones)],
            arithmetic=arithmetic,
        )
        return arithmetic.entries(infer(goal, self.problem.settings).joint())


def _factor(
    operand: _Operand, arithmetic: Arithmetic, places: Mapping[Index, int], bound: Mapping[Index, tuple[int, ...]]
) -> Factor:
    array, scale = arithmetic.convert(operand.table)
    array = array[*(slice(None) if state <= EACH else state for _, state in operand.settings), ...]
    indices = [Index(*setting) for setting in operand.settings if setting[1] <= EACH]
    for axis, index in enumerate(indices):
        array = array.take(bound[index], axis) if bound.get(index) else array
    return Factor(tuple(places[index] for index in indices), array, scale)


def _operand(grid: ValueGrid, entry: Callable[[Exact | None], Exact]) -> _Operand:
    entries = [entry(value) for value in grid.values.flat]
    return _Operand(grid.axes, from_entries(entries, grid.values.shape))


def _bits(support: Array) -> list[Fraction]:
    return [Fraction(int(each)) for each in support.flat]


def _ones(size: int) -> Table:
    return from_entries([Fraction(1)] * size, (size,))


def _can_be_read(model: Model, variable: int) -> bool:
    """Whether the variable has a table of its own, in which every row says something."""
    if model.tables[variable] is None or variable in model.in_joints:
        return False
    is_large = variable in model.definitions and model.definitions[variable].is_large
    return not is_large and not model.table(variable).has_zero_row


def true_row(model: Model, indices: Iterable[Index]) -> Row:
    """Each index of a Boolean, at true."""
    return {index: true for index in indices if (true := model.variables[index.variable].true) is not None}


def _no_value() -> NoValueError:
    return NoValueError("this formula has no value", hint="Give each variable that it depends on a table.")


def misplaced(normaliser: str) -> SymbnError:
    hint = "Write P(B | j) = α P(B) P(j | B). If it is a letter, the network must use it."
    return SymbnError(f"{normaliser} can only normalise a whole formula, over its bare names", hint=hint)
