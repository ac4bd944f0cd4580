"""sensitivity(formula): every table entry, ranked by the size of the derivative.

One reverse pass in floats ranks them all, with proven bounds. The rows that are read are then made exact together.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from symbn.algebra.formula import Formula, letter
from symbn.algebra.functions import compose, derivative, hyperbola, letters_of
from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.refined import decimal, settled
from symbn.algebra.scalar import Scalar
from symbn.algebra.taylor import Taylor, constant
from symbn.model.model import Model
from symbn.model.names import model_row_text
from symbn.model.questions import Expression, Letter, Probability, Sensitivity
from symbn.model.table import Array, Entry
from symbn.tasks import screening
from symbn.tasks.adjoints import Target
from symbn.tasks.calculation import leaves, letter_value
from symbn.tasks.clauses import release
from symbn.tasks.curves import Curve, Varying, stable_interval, targets_of, vary
from symbn.tasks.lazy import LazyRows
from symbn.tasks.problem import Problem, Solver

SHOWN = 20
_ROWS_IN_JSON, _LONG_ROWS_IN_JSON = 2000, 100


class Ranked(NamedTuple):
    """One entry's effect. In floats, whatever the error bound cannot settle is None."""

    entry: Entry
    current: Scalar
    first: Scalar
    second: Scalar
    curve: Curve | None
    """None if the formula is not a hyperbola in this entry."""
    function: Scalar
    """The formula in x, where it is not a hyperbola."""
    stable: list[Scalar] | None
    """For a single probability, where its variable's most probable state stays the same."""

    @property
    def largest(self) -> Scalar:
        return _if_settled(lambda: self.curve and self.curve.largest(self.first))

    @property
    def vertex(self) -> Scalar:
        return _if_settled(lambda: self.curve and self.curve.vertex(self.first))


@dataclass(frozen=True, eq=False)
class Ranking:
    question: Sensitivity
    problem: Problem
    targets: Sequence[Target]
    layout: screening.Layout
    rough: Varying | None
    """The pass in floats, unless they could not hold the numbers."""
    screen: screening.Screen
    order: Array
    """The layout's positions that may have an effect, by their estimates."""
    tops: dict[int, tuple[Varying, list[Entry]]] = field(default_factory=dict)

    @cached_property
    def light(self) -> bool:
        return self.rough is not None and screening.is_light(self.rough)

    @property
    def exact(self) -> bool:
        return self.problem.settings.exact or self.light or self.rough is None

    @cached_property
    def irrelevant(self) -> int:
        return screening.count_others(self.layout)

    @property
    def count(self) -> int:
        return int(self.layout.listed.sum()) + self.irrelevant

    def top(self, count: int) -> tuple[Varying, list[Entry]]:
        """At least so many of the first entries, if so many may have an effect, and passes that hold for them."""
        count = next(size for size in (1, SHOWN, _LONG_ROWS_IN_JSON, max(count, len(self.order))) if size >= count)
        if count not in self.tops:
            self.tops[count] = self._rank(count)
        return self.tops[count]

    def _rank(self, count: int) -> tuple[Varying, list[Entry]]:
        size, error = abs(self.screen.estimate[self.order]), self.screen.error[self.order]
        positions = self.order
        if count < len(positions):
            positions = positions[size + error >= np.partition(size - error, -count)[-count]]
        entries = {position: self.layout.entry(position) for position in positions.tolist()}
        of, each_state = self.question.of, count > 1 and isinstance(self.question.of, Probability)
        varying = vary(self.problem, of, self.targets, entries.values(), exact=self.exact, each_state=each_state)
        ranked = list(entries)
        if self.exact and len(ranked) > 1:
            ranked.sort(key=lambda position: (-abs(_first(varying, entries[position])), position))
        return varying, [entries[position] for position in ranked[:count]]

    def ranked(self, positions: range) -> Iterator[Ranked]:
        """Entries with no effect come last, and among them those that cannot matter because of the graph."""
        stop = max(positions[0], positions[-1]) + 1
        varying, entries = self.top(max(stop, 2))
        if stop > len(entries):
            idle = map(self.layout.entry, np.flatnonzero(self.layout.listed & (self.screen.error == 0)).tolist())
            entries = list(islice(chain(entries, idle, screening.other_entries(self.layout)), stop))
        return (_ranked(varying, entries[position]) for position in positions)

    @cached_property
    def value(self) -> Scalar:
        varying, entries = self.top(1)
        if not entries or self.exact:
            return abs(_first(varying, entries[0])) if entries else Fraction(0)
        # Whichever entry is truly first, its size is at least this one's and at most the greatest bound.
        low, _ = abs(_first(varying, entries[0])).ends
        return Interval(low, float((abs(self.screen.estimate) + self.screen.error)[self.order].max()))

    @property
    def current(self) -> Scalar:
        """The formula's own value."""
        return self.top(SHOWN)[0].value

    @cached_property
    def gradient(self) -> dict[str, Scalar]:
        return _gradient(self.problem, self.question.of, self.targets, self.exact)

    def fields(self) -> dict[str, Any]:
        model, count = self.problem.model, self.count
        shown = min(count, _ROWS_IN_JSON if self.light else _LONG_ROWS_IN_JSON)
        rows = LazyRows(count, lambda positions: (_row(model, each) for each in self.ranked(positions)), shown)
        fields = {"value": self.value, "entries": count, "irrelevant": self.irrelevant, "rows": rows}
        if self.layout.withheld:
            fields["withheld"] = self.layout.withheld
        if self.gradient:
            fields["gradient"] = [{"letter": name, "value": settled(value)} for name, value in self.gradient.items()]
        return fields

    def table(self) -> Iterator[dict[str, Any]]:
        """Every row, flat and in decimals. The exact derivative is there too, unless the network makes it long."""
        for rank, each in enumerate(self.ranked(range(self.count)) if self.count else (), 1):
            row = _row(self.problem.model, each)
            del row["event"], row["given"]
            row["stable_low"], row["stable_high"] = row.pop("stable") or (None, None)
            cells = {
                "derivative" if key == "value" else key: decimal(cell) if isinstance(cell, Fraction) else cell
                for key, cell in row.items()
            }
            exact = {"exact_derivative": each.first} if self.light and self.problem.settings.exact else {}
            yield {"rank": rank} | cells | exact


def sensitivity(solve: Solver, problem: Problem, question: Sensitivity) -> Ranking:
    targets = targets_of(problem, question.of)
    layout = screening.layout_of(problem.model, targets)
    try:
        rough = vary(problem, question.of, targets, None, exact=False)
        screen = screening.derivatives(layout, rough)
    except UndecidedError:
        rough, screen = None, screening.unknown(layout)
    live = np.flatnonzero(layout.listed & (screen.error > 0))
    order = live[np.argsort(-abs(screen.estimate[live]), kind="stable")]
    ranking = Ranking(question, problem, targets, layout, rough, screen, order)
    if rough is None or not targets:
        ranking.top(1)[0].value  # noqa: B018 (impossible evidence and division by zero are reported now)
    return ranking


def _first(varying: Varying, entry: Entry) -> Scalar:
    return varying.taylor(varying.curves(entry, varying.slopes(entry))).first


def _if_settled(compute: Callable[[], Scalar]) -> Scalar:
    try:
        return settled(compute())
    except UndecidedError:
        return None


def _ranked(varying: Varying, entry: Entry) -> Ranked:
    moves = varying.slopes(entry)
    curves = varying.curves(entry, moves)
    current, taylor = varying.problem.model.table(entry.variable)[entry.cell], varying.taylor(curves)
    curve: Curve | None = Curve(current, taylor.value)
    function = stable = None
    if isinstance(of := varying.expression, Probability):
        stable = _if_settled(lambda: stable_interval(current, varying.passes[of].shares, moves[of]))
        curve = curves[of] if isinstance(taylor.first, Interval) or taylor.first else curve
    elif isinstance(taylor.value, Interval):
        curve = None if any(moves.values()) else curve
    elif any(moves.values()) and isinstance(whole := varying.function(curves, letter("x")), Formula):
        if hyperbola(whole, "x") is None:
            curve, function = None, whole
        else:
            c = -taylor.second / (2 * taylor.first)
            curve = Curve(current, taylor.value, taylor.first + taylor.value * c, c)
    return Ranked(entry, current, taylor.first, taylor.second, curve, function, stable)


def entry_fields(model: Model, entry: Entry) -> dict[str, Any]:
    """An entry in a row of JSON: as text, and as its own state and its parents'."""
    return {
        "entry": model_row_text(model, *entry),
        "event": model.labels([(entry.variable, entry.state)]),
        "given": model.labels(zip(model.graph.parents[entry.variable], entry.row, strict=True)),
        "current": model.table(entry.variable)[entry.cell],
    }


def _row(model: Model, ranked: Ranked) -> dict[str, Any]:
    curve = ranked.curve
    numbers = {"value": ranked.first, "second": ranked.second, "largest": ranked.largest, "vertex": ranked.vertex}
    numbers |= dict(zip("abcd", (curve.a, curve.b, curve.c, curve.d) if curve else [None] * 4, strict=True))
    row = entry_fields(model, ranked.entry) | {key: settled(number) for key, number in numbers.items()}
    row["stable"] = ranked.stable and list(map(settled, ranked.stable))
    if ranked.function is not None:
        row["function"] = ranked.function
    if isinstance(ranked.first, Interval) and row["value"] is None:
        row["at_most"] = decimal(2 * Fraction(max(map(abs, ranked.first.ends))))
    return row


def _gradient(problem: Problem, of: Expression, targets: Sequence[Target], exact: bool) -> dict[str, Scalar]:
    """By each letter that has a number: Σ ∂f/∂θ · ∂θ/∂p over the entries, largest first.

    A row's ∂θ/∂p sum to 0, so its k slopes with equal shares, times (k − 1)/k, serve for the ∂f/∂θ.
    """
    if not problem.values:
        return {}
    derived = {name for name, value in problem.clauses.changes if any(isinstance(e, Letter) for e in leaves(value))}
    point = {name: value for name, value in problem.values.items() if name not in derived}
    free = release(problem, point).problem
    needed = sorted({v for target in targets for v in target.selection.tables if v < len(free.model.tables)})
    formulas = {
        Entry(variable, cell[:-1], cell[-1]): table[cell]
        for variable in needed
        if (table := free.model.table(variable)).letters
        for cell in np.ndindex(table.shape)
        if isinstance(table[cell], Formula)
    }
    varying = vary(problem, of, targets, formulas, exact=exact)
    gradient: dict[str, Scalar] = dict.fromkeys(letters_of(*map(letter, point)), Fraction(0))

    def add(weight: Scalar, formula: Scalar) -> None:
        for name in letters_of(formula):
            gradient[name] += weight * compose(derivative(formula, name), point)

    for entry, formula in formulas.items():
        slope = varying.taylor(varying.curves(entry, varying.slopes(entry, equal=True))).first
        add(slope * (1 - Fraction(1, free.model.sizes[entry.variable])), formula)
    values: dict[Expression, Scalar] = {question: Taylor(d.shares[0]) for question, d in varying.passes.items()}
    for part in dict.fromkeys(leaves(of)):
        if isinstance(part, Letter):
            moved = Taylor(letter_value(problem, part.name), Fraction(1))
            add(constant(varying.evaluate(values | {part: moved})).first, letter_value(free, part.name))
    return dict(sorted(gradient.items(), key=lambda item: -_size(item[1])))


def _size(number: Scalar) -> Any:
    return max(map(abs, map(Fraction, number.ends))) if isinstance(number, Interval) else abs(number)
