"""A plan's factors as they are written: by name, inside their sums, and as numbers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from itertools import product as combinations
from typing import NamedTuple, TypeAlias

from msgspec import Struct, field

from symbn.algebra.digits import terminating_text
from symbn.algebra.formula import Formula
from symbn.algebra.scalar import Scalar, decimal_text
from symbn.document.blocks import Equations, Line, Tabular
from symbn.document.breaking import breadth
from symbn.document.math import Math, Numeral, call, fenced, node, product, row
from symbn.engine.plan.relevance import Selection
from symbn.engine.plan.steps import Plan, Step
from symbn.model.events import Is
from symbn.model.gates import States
from symbn.model.table import Table
from symbn.working.brackets import plus, times
from symbn.working.notation import Notation

World: TypeAlias = Mapping[int, int]

EXAM_TABLES = 14
READABLE_TABLES = 40
"""A product of more tables than this is not written out."""

_LONGEST_NUMBER = 19
_MOST_TERMS = 24
_WIDEST_LABELS = 34
_MOST_OBSERVATIONS = 5


class Shown(NamedTuple):
    """Some arithmetic as it is printed, and whether none of its numbers was rounded for that."""

    math: Math
    exact: bool = True

    @property
    def cell(self) -> Math:
        """`0.25` or `≈ 0.333333`, to stand by itself."""
        return self.math if self.exact else self.ending

    @property
    def ending(self) -> Math:
        """`= 0.25` or `≈ 0.333333`, to end a line."""
        return self.after()

    def after(self, *working: "Shown") -> Math:
        """The same, with `≈` too if the working that leads to it was rounded."""
        return row(relation(*working, self), self.math)


def shown(write: Notation, value: Scalar, fractions: Collection[Fraction] | bool = ()) -> Shown:
    """A number within a sum. One too long to follow by hand is rounded, and so is one past a reader's few digits."""
    whole = as_given(write, value, fractions)
    if not write.style.rounds:
        return whole
    if isinstance(value, Formula):
        math = write.formula(value, rounding=True)
        return Shown(math, math == whole.math)
    parts = whole.math.text.split("/") if isinstance(whole.math, Numeral) else []
    is_brief = len(parts) == 2 and all(len(part.lstrip("-")) <= write.style.digits for part in parts)
    if is_brief or (isinstance(value, Fraction) and value.denominator == 1):
        return whole
    return whole if (rough := rounded(write, value)).exact and len(parts) == 1 else rough


def as_given(write: Notation, value: Scalar, fractions: Collection[Fraction] | bool = ()) -> Shown:
    """A number of the problem's own, which is rounded only if it is too long to follow by hand."""
    math = write.number(value, fractions)
    if isinstance(math, Numeral) and not write.style.fits(len(math.text), _LONGEST_NUMBER):
        return rounded(write, value)
    return Shown(math, write.is_exact(value))


def rounded(write: Notation, value: Scalar) -> Shown:
    """A number to the reader's digits. A formula stays as it is."""
    if isinstance(value, Formula):
        return Shown(write.number(value))
    text = decimal_text(value, write.style.digits)
    return Shown(Numeral(text), write.is_exact(value) and Fraction(Decimal(text)) == value)


def combined(build: Callable[..., Math], parts: Iterable[Shown]) -> Shown:
    """A formula built from some parts, which is exact if they all are."""
    listed = list(parts)
    return Shown(build(*(each.math for each in listed)), all(each.exact for each in listed))


def sum_of_products(terms: Iterable[Sequence[Shown]]) -> Shown:
    return combined(lambda *products: plus(products), map(multiplied, terms))


def max_of_products(terms: Iterable[Sequence[Shown]]) -> Shown:
    return combined(partial(call, "max"), map(multiplied, terms))


def multiplied(factors: Sequence[Shown]) -> Shown:
    return Shown(times(each.math for each in factors), all(each.exact for each in factors))


def vector(entries: Iterable[Shown]) -> Shown:
    """⟨a, b⟩, but one number stands bare."""
    listed = list(entries)
    return listed[0] if len(listed) == 1 else combined(partial(fenced, brackets="⟨⟩"), listed)


def worked_cell(working: Shown, value: Shown) -> Math:
    """`0.108 + 0.012 = 0.12`, or the value alone if the working is no more than that."""
    return value.cell if working == value else row(working.math, value.after(working))


def worked_line(left: Math | None, working: Shown, value: Shown) -> Line:
    """The same after a left side."""
    return Line(left, relation(working), value.math if working == value else worked_cell(working, value))


def worked_lines(left: Math, steps: Sequence[Shown]) -> Equations:
    """A step on each line. Even an exact one is only about equal to a rounded one above it."""
    signs = map(relation, [steps[0], *steps], steps)
    return Equations(tuple(Line(None if at else left, sign, steps[at].math) for at, sign in enumerate(signs)))


def relation(*parts: Shown) -> str:
    return "=" if all(part.exact for part in parts) else "≈"


def is_short(write: Notation, values: Iterable[Scalar]) -> bool:
    """Whether none is a formula too long to repeat in later lines."""
    return all(write.style.fits(sum(v.terms), _MOST_TERMS) for v in values if isinstance(v, Formula))


def argument(write: Notation, variable: int, states: States, bound: Collection[int]) -> Math:
    """A variable as an argument: its value if only one is left, its index under its own sum, and else its name."""
    if len(left := states.get(variable, ())) == 1:
        return write.value(variable, left[0])
    return write.index(variable) if variable in bound else write.variable(variable)


def table_term(write: Notation, table: int, states: States, bound: Collection[int]) -> Math:
    """P(a | B, e)."""
    return write.table(table, {v: argument(write, v, states, bound) for v in write.model.families[table]})


def observations(write: Notation, observed: States) -> list[Math]:
    return [write.event(Is(variable, states)) for variable, states in observed.items()]


def labelled(write: Notation, worlds: Sequence[World], rows: Iterable[tuple[Math, ...]]) -> Tabular:
    """Worked lines, each after its world. With no room for the variables beside their states, they head the columns."""
    variables, named = list(worlds[0]), [write.values(world.items()) for world in worlds]
    labels = named
    if max(sum(map(breadth, cells)) for cells in named) > _WIDEST_LABELS:
        labels = [[write.state(*pair) for pair in world.items()] for world in worlds]
    lines = tuple((*label, *cells) for label, cells in zip(labels, rows, strict=True))
    titles = ("Working", "Value")[len(variables) - len(lines[0]) :]
    header = () if labels[0] == named[0] else (*map(write.variable, variables), *titles)
    # `b` stands below the `b` of `¬b`.
    flush = [write.style.notation == "aima" and write.state(v, 0) == write.value(v, 0) for v in variables]
    return Tabular(lines, header, "".join("r" if right else "l" for right in flush))


class Factors(Struct, frozen=True, dict=True):
    """The slots of a plan over a selection. `working` holds the entries of some; new ones are numbered from `first`."""

    write: Notation
    selection: Selection
    plan: Plan
    working: Mapping[int, Sequence[Scalar]] = field(default_factory=dict)
    first: int = 1

    @cached_property
    def makers(self) -> dict[int, Step]:
        return {step.result: step for step in self.plan.steps}

    @cached_property
    def numbers(self) -> dict[int, int]:
        """The total comes last, even where a reverse pass follows it."""
        slots = sorted(self.makers, key=lambda slot: slot == self.plan.outputs[0])
        return {slot: number for number, slot in enumerate(slots, self.first)}

    @cached_property
    def hidden(self) -> dict[int, None]:
        """The variables that are summed out, the first to go first."""
        return dict.fromkeys(self.plan.order)

    @cached_property
    def readable(self) -> bool:
        return self.write.style.fits(len(self.selection.tables), READABLE_TABLES)

    @cached_property
    def exam_sized(self) -> bool:
        """Whether someone might work all of this by hand, and so wants every line."""
        return self.write.style.fits(len(self.selection.tables), EXAM_TABLES)

    def ordered(self, slots: Iterable[int]) -> list[int]:
        """Tables first, parents before children as in the chain rule; then new factors."""
        tables, turns = self.selection.tables, self.write.model.graph.turns
        return sorted(slots, key=lambda slot: (slot in self.makers, self.numbers.get(slot) or turns[tables[slot]]))

    def terms(self, slots: Iterable[int], bound: Collection[int] = ()) -> list[Math]:
        """The factors of a product, in order."""
        return [self.term(slot, bound) for slot in self.ordered(slots)]

    def term(self, slot: int, bound: Collection[int] = ()) -> Math:
        """P(a | B, e) or f₁(B, e)."""
        write, states = self.write, self.selection.states
        if slot not in self.makers:
            return table_term(write, self.selection.tables[slot], states, bound)
        head, given = self._sides[slot] if slot in self._sides else (self.plan.scopes[slot], ())
        return write.factor(self.numbers[slot], self._arguments(head, bound), self._arguments(given, bound))

    def _arguments(self, variables: Sequence[int], bound: Collection[int]) -> list[Math]:
        states = self.selection.states
        fixed = [v for v in variables if len(states.get(v, ())) == 1]
        if self.write.style.fits(len(fixed), _MOST_OBSERVATIONS):
            return [argument(self.write, v, states, bound) for v in variables]
        return [*self._arguments([v for v in variables if v not in fixed[1:]], bound), node("…")]

    @cached_property
    def _sides(self) -> dict[int, tuple[list[int], list[int]]]:
        """For `cs188`, a new factor's variables before the bar (those whose tables it holds) and after it."""
        tables, graph = self.selection.tables, self.write.model.graph
        if self.write.style.notation != "cs188" or len(tables) > READABLE_TABLES:
            return {}
        fixed = {variable for variable, left in self.selection.states.items() if len(left) == 1}
        held, sides = {slot: {table} for slot, table in enumerate(tables)}, {}
        for step in self.plan.steps:
            own = held[step.result] = {table for slot in step.operands for table in held[slot]}
            known = sorted({v for table in own for v in graph.family(table) if v in fixed}, key=graph.turns.__getitem__)
            variables = [*step.scope, *known]
            head, given = [v for v in variables if v in own], [v for v in variables if v not in own]
            sides[step.result] = (head, given) if head else (given, [])
        return sides

    def sums(self, variables: Iterable[int]) -> list[Math]:
        return self.write.sums(variables, self.selection.observed)

    def summed(self, step: Step) -> list[Math]:
        """Σ_a P(a | B, E) P(j | a): one step, as the factors of a product."""
        return self.sums(step.eliminated) + self.terms(step.operands, step.eliminated)

    def flat(self) -> list[Math]:
        """Every sum, then every table."""
        return self.sums(reversed(self.hidden)) + self.terms(self.plan.inputs, self.hidden)

    def nested(self) -> list[Math]:
        """P(B) Σ_e P(e) Σ_a …: the whole plan with its sums pushed in."""
        weights = dict.fromkeys(self.plan.inputs, 0)
        for step in self.plan.steps:
            weights[step.result] = 1 + sum(weights[slot] for slot in step.operands)
        return self._nested(self.plan.outputs[0], weights)

    def _nested(self, slot: int, weights: Mapping[int, int]) -> list[Math]:
        """A sum governs all that follows it, so only the last in a product goes without brackets.

        That place goes to the largest. Each bracket then holds at most half of the steps, so the depth is logarithmic.
        """
        parts: list[Math] = []
        while True:
            step = self.makers[slot]
            operands = sorted(self.ordered(step.operands), key=weights.__getitem__)
            parts += self.sums(step.eliminated)
            parts += [self.term(operand, self.hidden) for operand in operands if operand not in self.makers]
            if not (inner := [operand for operand in operands if operand in self.makers]):
                return parts
            parts += [fenced(product(*self._nested(operand, weights)), brackets="[]") for operand in inner[:-1]]
            slot = inner[-1]

    @property
    def has_tables(self) -> bool:
        return all(self.write.model.tables[table] is not None for table in self.selection.tables)

    def worlds(self, variables: Sequence[int]) -> Iterator[dict[int, int]]:
        """Each combination of the states that are left, last variable fastest."""
        for states in combinations(*map(self.selection.states_of, variables)):
            yield dict(zip(variables, states, strict=True))

    def has_numbers(self, slot: int) -> bool:
        if slot in self.makers:
            return slot in self.working and is_short(self.write, self.working[slot])
        return self.write.model.tables[self.selection.tables[slot]] is not None

    def value(self, slot: int, world: World) -> Scalar:
        states_of = self.selection.states_of
        if slot not in self.makers:
            table, model = self.selection.tables[slot], self.write.model
            return model.table(table)[tuple(world[v] if v in world else states_of(v)[0] for v in model.families[table])]
        index = 0
        for variable in self.plan.scopes[slot]:
            index = index * self.plan.sizes[variable] + states_of(variable).index(world[variable])
        return self.working[slot][index]

    @cached_property
    def fractional(self) -> dict[int, bool]:
        """Whether a slot is written in fractions: some of the tables' numbers were, and none of its own as decimals.

        A new factor is too if one of its entries has no decimal, so that they can be compared.
        """
        model = self.write.model
        tables = [None if model.tables[table] is None else model.table(table) for table in self.selection.tables]
        fractions = any(table and table.fractions for table in tables)
        found = {slot: fractions and table is not None and _lacks_decimals(table) for slot, table in enumerate(tables)}
        for step in self.plan.steps:
            numbers = (each for each in self.working.get(step.result, ()) if isinstance(each, Fraction))
            is_endless = any(self.write.is_exact(each) and terminating_text(each) is None for each in numbers)
            found[step.result] = fractions and (is_endless or all(found[slot] for slot in step.operands))
        return found

    def number(self, slot: int, world: World) -> Shown:
        """An entry. A table's is written as the user wrote it."""
        if slot in self.makers:
            return shown(self.write, self.value(slot, world), self.fractional[slot])
        table = self.write.model.table(self.selection.tables[slot])
        return as_given(self.write, self.value(slot, world), table.fractions)

    def total(self, value: Scalar) -> Shown:
        """A number that is written as the last product's entries are: in fractions, or in decimals."""
        return shown(self.write, value, self.fractional[self.plan.outputs[0]])

    def substituted(self, step: Step, world: World) -> Shown:
        """0.95 × 0.9 + 0.05 × 0.05: one entry of a step's result."""
        return sum_of_products(self.products(step, world))

    def products(self, step: Step, world: World) -> list[list[Shown]]:
        """The numbers that are multiplied, for each state of what the step eliminates."""
        operands = self.ordered(step.operands)
        return [[self.number(slot, {**world, **inner}) for slot in operands] for inner in self.worlds(step.eliminated)]


def _lacks_decimals(table: Table) -> bool:
    numbers = (entry for entry in table.entries() if isinstance(entry, Fraction))
    return all(entry.denominator == 1 or entry in table.fractions for entry in numbers)
