"""What a script has defined and claimed so far, and whether two formulas agree: truly, or by the student's numbers."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from symbn import limits
from symbn.algebra.clock import check_time
from symbn.algebra.digits import read_written
from symbn.algebra.scalar import Scalar
from symbn.engine.problem import Problem
from symbn.errors import LimitError, SymbnError
from symbn.model.events import Soft, conjuncts
from symbn.model.expressions import Row, free_indices, mapped, rows, settings_in, substituted, walk
from symbn.model.questions import Derivative, Expression, Index, NamedFactor, Normaliser, Number, Probability, Vector
from symbn.model.sums import table_of
from symbn.model.table import Table, from_weights
from symbn.questions.checking.trials import at_random, refilled
from symbn.questions.sums.grids import Tabulator, ValueGrid

_ENTRIES_KNOWN = 4096
_TABLES_KEPT = 40
_PARTS_INLINED = 200


class Held(NamedTuple):
    """The student's latest word on a probability or on a factor's cell: a formula, at one of its rows."""

    formula: Expression
    row: Row
    is_mistake: bool


class Meant(NamedTuple):
    """The true value behind a result, and whether the result was a mistake."""

    value: Fraction
    is_mistake: bool = False


class _Believed(Expression, frozen=True):
    """A value of the student's own, which may be a formula in letters."""

    value: Scalar


class FactorDefinition(NamedTuple):
    """`formula` has earlier definitions put in for their names. `line` is where the script gives it."""

    factor: NamedFactor
    formula: Expression
    line: int


class Ledger(Tabulator):
    """Named factors have the values that their definitions give them, whatever the student made of those."""

    def __init__(self, problem: Problem) -> None:
        model = problem.model
        lacking = [] if model.facts else [variable for variable in model.chance if model.tables[variable] is None]
        lacking = [v for v in lacking if v not in model.moments or model.moments[v].time < inf]
        self.invented = {v: model.graph.parents[v] for v in lacking if model.cells(model.families[v]) <= _ENTRIES_KNOWN}
        """Variables whose missing tables are filled at random, so that formulas can be checked, but not numbers."""
        super().__init__(problem._replace(model=refilled(model, self.invented, at_random)) if lacking else problem)
        self.tables: deque[tuple[Expression, tuple[Index, ...]]] = deque(maxlen=_TABLES_KEPT)
        """The latest formulas that have free indices, the latest first: what the rows of a table may belong to."""
        self.scales: list[Expression] = []
        """What α has stood for, the latest first."""
        self.cells: dict[Expression, Scalar | None] = {}
        self.held: dict[Expression, Held] = {}
        self.exact: set[Scalar | None] = set()
        """Entries, and values that the working has reached. A number among these is not taken for a rounded one."""
        self.meant: dict[Fraction, Meant] = {}
        """Each result so far, as it was written."""
        self.definitions: dict[Expression, list[FactorDefinition]] = {}
        """By the factor's body, which tells one meaning of a name from another."""
        self.untested: dict[Expression, FactorDefinition] = {}
        """The definitions on which no right step has yet depended."""
        self._named: set[int] = set()

    @cached_property
    def generic(self) -> "Ledger":
        """On random tables with the same arcs, zeros, rules and sharing. What is equal there is no coincidence."""
        model, tables, seeds = self.model, list(self.model.tables), dict[tuple[str, Table], int]()
        for variable in set(model.chance).difference(model.definitions, model.in_joints):
            if isinstance(table := tables[variable], Table) and model.cells(model.families[variable]) <= _ENTRIES_KNOWN:
                # Time slices share their tables. Other variables whose tables are equal do so by chance.
                name = model.moments[variable].base if variable in model.moments else model.names[variable]
                weights = at_random(seeds.setdefault((name, table), variable), table.shape).weights * table.support
                tables[variable] = table if table.has_zero_row else from_weights(weights)
        return Ledger(self.problem._replace(model=replace(model, tables=tuple(tables))))

    def _grid(self, expression: Expression) -> ValueGrid:
        check_time()
        if isinstance(expression, _Believed):
            return self._by_rows(expression, lambda _: expression.value)
        if isinstance(expression, Derivative) and any(isinstance(p, NamedFactor | Vector) for p in walk(expression)):
            raise SymbnError("a derivative of a name or a vector cannot be checked")
        if isinstance(expression, NamedFactor):
            return self._by_rows(expression, lambda row: self._defined(self.cell(expression, row)))
        if isinstance(expression, Probability) and (
            self.model.facts or any(isinstance(part, Soft) for part in conjuncts(expression.given))
        ):
            return self._by_rows(expression, lambda row: self._value(self.cell(expression, row)))
        family = () if self.model.facts or self.model.joints else table_of(self.model, expression)
        if family and isinstance(table := self.model.tables[family[-1][0]], Table) and not table.has_zero_row:
            # An entry has its value even where its parents' states are impossible.
            return self._by_rows(expression, lambda row: table[tuple(row.get(Index(*s), s[1]) for s in family)])
        return super()._grid(expression)

    def _shape(self, axes: Sequence[Index]) -> list[int]:
        if self.model.cells(index.variable for index in axes) > limits.IDENTITY_ROWS:
            raise LimitError(f"a table here has more than {limits.IDENTITY_ROWS:,} rows, which is the limit")
        return super()._shape(axes)

    def _defined(self, cell: Expression) -> Scalar | None:
        if cell not in self.cells:
            assert isinstance(cell, NamedFactor)
            raise SymbnError(f"{cell.name} has not been defined for these variables and states")
        return self.cells[cell]

    def rows(self, expression: Expression) -> Iterator[Row]:
        self._shape(axes := free_indices(expression))
        return rows(axes, self.model.sizes)

    def cell(self, expression: Expression, row: Row) -> Expression:
        found = substituted(expression, row, self.model.sizes)
        return replace(found, arguments=tuple(sorted(found.arguments))) if isinstance(found, NamedFactor) else found

    def note_table(self, formula: Expression, axes: tuple[Index, ...] = ()) -> None:
        axes = free_indices(formula) or axes
        if axes and not any(isinstance(part, Vector | Normaliser) for part in walk(formula)):
            self.tables.appendleft((formula, axes))

    def define(self, factor: Expression, formula: Expression) -> None:
        """Cells that have a value keep it."""
        grid = self(formula)
        for row in self.rows(factor):
            if (cell := self.cell(factor, row)) not in self.cells:
                self.cells[cell], self.held[cell] = grid.at(row), Held(formula, row, False)

    def remember(self, factor: NamedFactor, formula: Expression, line: int) -> None:
        """Keep a definition, so that later steps can be traced to it."""
        if not is_numbers(formula):
            self.untested[factor.body] = FactorDefinition(factor, formula, line)
            if len(walk(whole := self.inlined(formula))) <= _PARTS_INLINED:
                self.definitions.setdefault(factor.body, []).append(FactorDefinition(factor, whole, line))

    def inlined(self, formula: Expression) -> Expression:
        """With definitions in place of the names of factors."""
        if not isinstance(formula, NamedFactor):
            return mapped(formula, self.inlined)
        states = dict(formula.arguments)
        for factor, whole, _ in self.definitions.get(formula.body, ()):
            row = {index: states.get(index.variable, index.state) for index in free_indices(factor)}
            if self.cell(factor, row) == self.cell(formula, {}):
                return substituted(whole, row, self.model.sizes)
        return formula

    def untested_in(self, formula: Expression) -> list[FactorDefinition]:
        """Those that it depends on, by their names or by repeating their values."""
        found: dict[Expression, FactorDefinition] = {}
        for part in (parts := walk(formula)):
            bodies = [part.body] if isinstance(part, NamedFactor) else []
            if isinstance(part, Number) and self.untested and (meant := self.source_of(part, mistakes=False)):
                cells = (cell for cell, value in self.cells.items() if value == meant.value)
                bodies = [cell.body for cell in cells if isinstance(cell, NamedFactor)]
            for body in bodies:
                if body in self.untested and body not in found:
                    found[body] = self.untested[body]
                    parts += walk(found[body].formula)
        return sorted(found.values(), key=lambda each: each.line)

    def hold(self, head: Expression, formula: Expression, is_mistake: bool) -> None:
        """Note that the student takes the head to be this formula."""
        if not set(free_indices(formula)) <= set(free_indices(head)):
            return
        for row in self.rows(head):
            if isinstance(head, Probability | NamedFactor):
                self.held[self.cell(head, row)] = Held(formula, row, is_mistake)
            written, true = self(formula).at(row), self(head).at(row)
            if isinstance(written, Fraction) and isinstance(true, Fraction):
                if isinstance(head, Probability):
                    self.meant.setdefault(1 - written, Meant(1 - true, is_mistake))
                self.meant[written] = Meant(true, is_mistake)

    def notice(self, formula: Expression) -> None:
        """Take in the exact values of a formula's parts, and the entries of the tables that bear on it."""
        parts = walk(formula)
        if not self.model.facts:
            self._notice_entries({variable for part in parts for variable, _ in settings_in(part)})
        for part in parts:
            if part in self.grids and not isinstance(part, Number | Vector):
                values = list(self.grids[part].values.flat)
                self.exact.update(values)
                self.meant |= {v: Meant(v) for v in values if isinstance(v, Fraction) and v not in self.meant}

    def _notice_entries(self, variables: set[int]) -> None:
        for variable in set(self.model.graph.ancestors(variables - self._named)) - self._named:
            self._named.add(variable)
            table = self.model.tables[variable]
            if isinstance(table, Table) and self.model.cells(self.model.families[variable]) <= _ENTRIES_KNOWN:
                self.exact.update((table.joint or table).entries())

    def believed(self, formula: Expression, mistakes: bool) -> Expression:
        """The formula with the student's own values for its probabilities and factors, with or without mistakes."""
        done: dict[Expression, Expression] = {}

        def put(part: Expression, depth: int) -> Expression:
            if part not in done:
                done[part] = part  # A value that is given in terms of itself stays true.
                if not isinstance(part, Probability | NamedFactor | Derivative) and part not in self.held:
                    done[part] = mapped(part, lambda operand: put(operand, depth + 1))
                elif depth < limits.NESTING // 2:
                    values = [at(part, row, depth) for row in self.rows(part)]
                    own = tuple(_Believed(value) for value in values if value is not None)
                    if len(own) == len(values) and values != [self(part).at(row) for row in self.rows(part)]:
                        done[part] = Vector(free_indices(part), own)
            return done[part]

        def at(part: Expression, row: Row, depth: int) -> Scalar | None:
            held = self.held.get(self.cell(part, row))
            if held is None or (held.is_mistake and not mistakes):
                return self(part).at(row)
            return self(put(held.formula, depth + 1)).at(held.row)

        return put(formula, 0)

    def source_of(self, number: Number, mistakes: bool, doubting: bool = False) -> Meant | None:
        """The nearest result that a number repeats, perhaps rounded. Only in `doubting` is an exact one taken so."""
        check_time()
        half = _half_unit(number)
        if number.value in self.exact:
            if not doubting:
                half = Fraction(0)
            elif _is_coarse(number):
                half = number.value / 500
        low, high = number.value - half, number.value + half
        near = [each for each in self.meant if low <= each <= high]
        near.sort(key=lambda each: (doubting and self.meant[each].value == number.value, abs(each - number.value)))
        return next((self.meant[each] for each in near if mistakes or not self.meant[each].is_mistake), None)

    def mended(self, formula: Expression, mistakes: bool) -> Iterator[Expression]:
        """The formula with the true value for each number that repeats an earlier result."""

        def true(doubting: bool, number: Number) -> Number:
            source = self.source_of(number, mistakes, doubting) if number.text else None
            return Number(source.value, "") if source and source.value != number.value else number

        for doubting in False, True:
            yield _with_numbers(formula, partial(true, doubting))

    def gaps(self, left: Expression, right: Expression) -> ValueGrid:
        return self.combined("-", self(left), self(right))

    def equal(self, left: Expression, right: Expression) -> bool:
        """In every row where both are defined, of which there must be one."""
        defined = [gap for gap in self.gaps(left, right).values.flat if gap is not None]
        return bool(defined) and all(gap == Fraction(0) for gap in defined)

    def near(self, written: Expression, target: Expression, units: int = 1) -> bool:
        """Whether they differ by no more than the rounding of the written numbers explains, to first order."""
        if self.equal(written, target):
            return True
        if is_plain(written):
            moves = [self(_with_numbers(written, lambda number: Number(_half_unit(number), "")))]
        else:
            loose = dict.fromkeys(part for part in walk(written) if isinstance(part, Number) and self._is_loose(part))
            moves = [self.gaps(_with_numbers(written, _raised(number)), written) for number in loose]
        gaps = self.gaps(written, target)
        cells = [[grid.at(row) for grid in (gaps, *moves)] for row in rows(gaps.axes, self.model.sizes)]
        defined = [cell for cell in cells if None not in cell]
        return bool(defined) and all(_is_explained(cell, units) for cell in defined)

    def _is_loose(self, number: Number) -> bool:
        """Within arithmetic, 0.4 and 0.05 are too coarse to pass for the roundings of unknown values."""
        half = _half_unit(number)
        is_fine = not _is_coarse(number) or half < Fraction(1, 1000)
        return 0 < half < Fraction(1, 2) and is_fine and number.value not in self.exact


def is_plain(formula: Expression) -> bool:
    """Whether it is a number or a vector of numbers, with no arithmetic."""
    return all(isinstance(part, Number | Vector) for part in walk(formula))


def is_numbers(formula: Expression) -> bool:
    return not any(isinstance(part, Probability | NamedFactor) for part in walk(formula))


def has_decimals(formula: Expression) -> bool:
    return any(isinstance(part, Number) and part.value.denominator > 1 for part in walk(formula))


def _is_explained(cell: Sequence[Scalar | None], units: int) -> bool:
    """Whether a gap, which comes first, is within the sum of the moves that follow it. All must be numbers."""
    sizes = [abs(value) for value in cell if isinstance(value, Fraction)]
    return len(sizes) == len(cell) and sizes[0] <= units * sum(sizes[1:])


def _half_unit(number: Number) -> Fraction:
    """Half a unit in the last place. Zero and the whole numbers below 10 are exact."""
    places = read_written(number.text).places if number.text else None
    is_exact = not number.value or (not places and number.value < 10)
    return Fraction(0) if places is None or is_exact else Fraction(1, 2 * 10**places)


def _is_coarse(number: Number) -> bool:
    """Whether it has only one significant digit, as 0.4 and 0.05 have."""
    return number.value < 20 * _half_unit(number)


def _raised(number: Number) -> Callable[[Number], Number]:
    return lambda each: Number(number.value + _half_unit(number), "") if each == number else each


def _with_numbers(formula: Expression, change: Callable[[Number], Number]) -> Expression:
    return change(formula) if isinstance(formula, Number) else mapped(formula, lambda part: _with_numbers(part, change))
