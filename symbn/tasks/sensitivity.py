"""sensitivity(formula): every table entry, ranked by the size of the derivative.

One reverse pass in floats ranks them all, with proven bounds. The rows that are read are then made exact together.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from symbn.algebra.formula import Formula, letter
from symbn.algebra.functions import compose, derivative, hyperbola, letters_of
from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.refined import decimal, settled
from symbn.algebra.scalar import Scalar
from symbn.model.model import Model
from symbn.model.names import model_row_text
from symbn.model.questions import Expression, Letter, Probability, Sensitivity
from symbn.model.table import Array, Entry
from symbn.tasks import screening
from symbn.tasks.adjoints import Target, row_adjoints
from symbn.tasks.calculation import leaves, letter_value
from symbn.tasks.clauses import release
from symbn.tasks.curves import Curve, Varying, stable_interval, targets_of, vary
from symbn.tasks.lazy import LazyRows
from symbn.tasks.problem import Problem, Solver

SHOWN = 20
_ROWS_IN_JSON, _LONG_ROWS_IN_JSON = 2000, 100


class Effect(NamedTuple):
    """How the formula moves with one entry. In floats, whatever the error bound cannot settle is None."""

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


class Ranked(NamedTuple):
    entry: Entry
    current: Scalar
    effect: Effect


class Ranking(Struct, frozen=True, eq=False, dict=True):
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

    @cached_property
    def exact(self) -> bool:
        return self.problem.settings.exact or self.light or bool(np.isinf(self.screen.error).any()) or not self.rough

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
        live = len(entries)
        if stop > live:
            idle = map(self.layout.entry, np.flatnonzero(self.layout.listed & (self.screen.error == 0)).tolist())
            entries = list(islice(chain(entries, idle, screening.other_entries(self.layout)), stop))
        still = _ranked(varying, entries[live]).effect if stop > live else None
        for position in positions:
            entry = entries[position]
            if position < live or still is None:
                yield _ranked(varying, entry)
            else:
                yield Ranked(entry, self.problem.model.table(entry.variable)[entry.cell], still)

    def leading(self, count: int) -> list[Ranked]:
        """The first rows that may have an effect, to be shown as decimals: from floats, if those settle them all."""
        positions = range(min(count, len(self.order)))
        if positions and self.problem.settings.exact and not self.light:
            problem = self.problem._replace(settings=self.problem.settings._replace(exact=False))
            with suppress(UndecidedError):
                rows = list(replace(self, problem=problem, tops={}).ranked(positions))
                if all(map(_is_settled, (row.effect for row in rows))):
                    return rows
        return list(self.ranked(positions)) if positions else []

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
        return self.top(1)[0].value

    @cached_property
    def gradient(self) -> dict[str, Scalar]:
        return _gradient(self.problem, self.question.of, self.targets, self.exact)

    def fields(self) -> dict[str, Any]:
        model, count = self.problem.model, self.count
        shown = min(count, _ROWS_IN_JSON if self.light else _LONG_ROWS_IN_JSON)

        def make(positions: range) -> Iterator[dict[str, Any]]:
            return (entry_fields(model, each.entry) | _effect_fields(each.effect) for each in self.ranked(positions))

        rows = LazyRows(count, make, shown)
        fields = {"value": self.value, "entries": count, "irrelevant": self.irrelevant, "rows": rows}
        if self.layout.withheld:
            fields["withheld"] = self.layout.withheld
        if self.gradient:
            fields["gradient"] = [{"letter": name, "value": settled(value)} for name, value in self.gradient.items()]
        return fields

    def table(self) -> Iterator[dict[str, Any]]:
        """Every row, flat and in decimals. The exact derivative is there too, unless the network makes it long."""
        last, cells = None, {}
        for rank, (entry, current, effect) in enumerate(self.ranked(range(self.count)) if self.count else (), 1):
            if effect is not last:
                last, cells = effect, _cells(effect, exact=self.light and self.problem.settings.exact)
            name = model_row_text(self.problem.model, *entry)
            yield {"rank": rank, "entry": name, "current": _rounded(current)} | cells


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
    return varying.taylor(varying.curves(entry)).first


def _is_settled(effect: Effect) -> bool:
    numbers = [effect.first, *(effect.stable or [None])]
    return effect.curve is not None and all(settled(number) is not None for number in numbers)


def _if_settled(compute: Callable[[], Scalar]) -> Scalar:
    try:
        return settled(compute())
    except UndecidedError:
        return None


def _ranked(varying: Varying, entry: Entry) -> Ranked:
    moves = varying.motions(entry)
    curves = varying.curves(entry, moves)
    current, taylor = varying.problem.model.table(entry.variable)[entry.cell], varying.taylor(curves)
    curve: Curve | None = Curve(current, taylor.value)
    function = stable = None
    if isinstance(of := varying.expression, Probability):
        stable = _if_settled(lambda: stable_interval(current, moves[of]))
        curve = curves[of] if isinstance(taylor.first, Interval) or taylor.first else curve
    elif isinstance(taylor.value, Interval):
        curve = None if any(moves.values()) else curve
    elif any(moves.values()) and isinstance(whole := varying.function(curves, letter("x")), Formula):
        if hyperbola(whole, "x") is None:
            curve, function = None, whole
        else:
            c = -taylor.second / (2 * taylor.first)
            curve = Curve(current, taylor.value, taylor.first + taylor.value * c, c)
    return Ranked(entry, current, Effect(taylor.first, taylor.second, curve, function, stable))


def entry_fields(model: Model, entry: Entry) -> dict[str, Any]:
    """An entry in a row of JSON: as text, and as its own state and its parents'."""
    return {
        "entry": model_row_text(model, *entry),
        "event": model.labels([(entry.variable, entry.state)]),
        "given": model.labels(zip(model.graph.parents[entry.variable], entry.row, strict=True)),
        "current": model.table(entry.variable)[entry.cell],
    }


def _effect_fields(effect: Effect) -> dict[str, Any]:
    curve = effect.curve
    numbers = {"value": effect.first, "second": effect.second, "largest": effect.largest, "vertex": effect.vertex}
    numbers |= dict(zip("abcd", (curve.a, curve.b, curve.c, curve.d) if curve else [None] * 4, strict=True))
    row = {key: settled(number) for key, number in numbers.items()}
    row["stable"] = effect.stable and list(map(settled, effect.stable))
    if effect.function is not None:
        row["function"] = effect.function
    if isinstance(effect.first, Interval) and row["value"] is None:
        row["at_most"] = decimal(2 * Fraction(max(map(abs, effect.first.ends))))
    return row


def _cells(effect: Effect, *, exact: bool) -> dict[str, Any]:
    row = _effect_fields(effect)
    row["stable_low"], row["stable_high"] = row.pop("stable") or (None, None)
    cells = {"derivative" if key == "value" else key: _rounded(cell) for key, cell in row.items()}
    return cells | {"exact_derivative": effect.first} if exact else cells


def _rounded(cell: Any) -> Any:
    return decimal(cell) if isinstance(cell, Fraction) else cell


def _gradient(problem: Problem, of: Expression, targets: Sequence[Target], exact: bool) -> dict[str, Scalar]:
    """By each letter that has a number, largest first: Σ ∂f/∂θ · ∂θ/∂p over the entries, each moving by itself."""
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

    for question, done in varying.passes.items():
        weight, (yes, no) = varying.weight(question), done.shares
        for entry, formula in formulas.items():
            if (row := row_adjoints(done, entry)) is not None:
                own = row._replace(scope=row.scope[1:], array=row.array[entry.state])
                for_it, against = done.arithmetic.quotients(own, done.total)
                add(weight * (no * for_it - yes * against), formula)
    for part in dict.fromkeys(leaves(of)):
        if isinstance(part, Letter):
            add(varying.weight(part), letter_value(free, part.name))
    return dict(sorted(gradient.items(), key=lambda item: -_size(item[1])))


def _size(number: Scalar) -> Any:
    return max(map(abs, map(Fraction, number.ends))) if isinstance(number, Interval) else abs(number)
