"""The distributions that meet some linear conditions, and the bounds of a ratio over them.

A constant c is c times the sum of all worlds, so every condition is homogeneous and the solutions form a cone. A ratio
is then bounded by scaling its denominator to 1 (Charnes and Cooper), and a strict condition by scaling it to 1 or more.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from symbn import limits
from symbn.algebra.simplex import Optimum, maxima
from symbn.errors import LimitError
from symbn.model.events import ALWAYS, Event, all_of, conjuncts
from symbn.model.facts import Fact
from symbn.model.model import Model
from symbn.questions.probability.worlds import Worlds

Linear: TypeAlias = tuple[tuple[int, Fraction], ...]
"""A weighted sum of probabilities. Each event is a mask, with a bit for each world."""
FEWER_FACTS = "Leave out the facts that the question does not need, or write a network."
_ROWS_UNMERGED = 60


def weighted(*terms: tuple[Fraction | int, Linear]) -> Linear:
    total: dict[int, Fraction] = {}
    for weight, form in terms:
        for mask, coefficient in form:
            total[mask] = total.get(mask, 0) + weight * coefficient
    return tuple((mask, coefficient) for mask, coefficient in total.items() if mask and coefficient)


class Quotient(NamedTuple):
    top: Linear
    bottom: Linear


class Condition(NamedTuple):
    """`form relation 0`, with the fact that it is from and the fixed values that made that linear."""

    form: Linear
    relation: Literal["=", "≥", ">"]
    fact: Fact | None = None
    pinned: tuple[Quotient, ...] = ()


class Extreme(NamedTuple):
    """A bound, a distribution that gives it, and the weights of the conditions that prove it, unless they are many."""

    value: Fraction
    point: dict[int, Fraction]
    proof: list[tuple[Condition, Fraction]] | None


class SampleSpace(Worlds):
    """Worlds that are numbered, the last variable fastest, so that an event is a mask. `events` spells each mask."""

    def __init__(self, model: Model, variables: Collection[int]) -> None:
        self.count = model.cells(variables)
        if self.count > limits.FACT_WORLDS:
            cause = f"the variables of these facts have more than {limits.FACT_WORLDS:,} joint states, the limit"
            raise LimitError(cause, hint=FEWER_FACTS)
        super().__init__(model, sorted(variables))
        self.everything = (1 << self.count) - 1
        self.events: dict[int, Event] = {self.everything: ALWAYS}
        self._masks: dict[Event, int] = {}

    def mask(self, *events: Event) -> int:
        """The worlds in which all the events hold."""
        mask = self.everything
        for part in conjuncts(event := all_of(events)):
            if part not in self._masks:
                bits = np.packbits(self.truth(part), bitorder="little")
                self._masks[part] = int.from_bytes(bits.tobytes(), "little")
            mask &= self._masks[part]
        self.events.setdefault(mask, event)
        return mask

    def p(self, *events: Event) -> Linear:
        return ((mask, Fraction(1)),) if (mask := self.mask(*events)) else ()

    def entries(self, form: Linear) -> tuple[dict[int, int], int]:
        """The weight of each world that has one, as whole numbers and their denominator."""
        scale, total = lcm(*(coefficient.denominator for _, coefficient in form)), Counter[int]()
        for mask, coefficient in form:
            bits = np.unpackbits(np.frombuffer(mask.to_bytes(self.count // 8 + 1, "little"), "u1"), bitorder="little")
            total.update(dict.fromkeys(np.flatnonzero(bits).tolist(), int(coefficient * scale)))
        return {world: weight for world, weight in total.items() if weight}, scale


class Cone:
    """The weights of the worlds that meet some conditions. Each question about them is a linear program."""

    def __init__(self, worlds: SampleSpace, conditions: Iterable[Condition]) -> None:
        self.worlds = worlds
        self.conditions = list({condition[:2]: condition for condition in conditions}.values())
        self._extremes: dict[Quotient, list[Extreme | None] | None] = {}
        self._rows: dict[Linear, tuple[list[int], int]] = {}
        self._columns, self._unmet = _merged(worlds, self.conditions)
        self._homes = {world: at for at, column in enumerate(self._columns) for world in column}

    def point(self, *more: Condition) -> dict[int, Fraction] | None:
        """A distribution that meets every condition and these too, if there is one."""
        conditions = [*self._unmet, *more, Condition(self.worlds.p(), ">")]
        found = self._solve(conditions, [int(condition.relation == ">") for condition in conditions], [[]])
        return self._distribution(found[0]) if found and found[0] else None

    def extremes(self, ratio: Quotient) -> list[Extreme | None] | None:
        """The least and the greatest value, with > read as ≥. None if the denominator must be 0, or for no bound."""
        if ratio not in self._extremes:
            self._extremes[ratio] = self._optimised(ratio)
        return self._extremes[ratio]

    def _optimised(self, ratio: Quotient) -> list[Extreme | None] | None:
        # An inequality with no negative weight says no more than that probabilities are not negative.
        conditions = [c for c in self._unmet if c.relation == "=" or min(self._row(c.form)[0]) < 0]
        (top, scale), sides = self._row(ratio.top), [0] * len(conditions) + [self._row(ratio.bottom)[1]]
        found = self._solve([*conditions, Condition(ratio.bottom, "=")], sides, [[-c for c in top], top])

        def extreme(optimum: Optimum, sign: int) -> Extreme:
            duals = zip(conditions, optimum.duals, strict=False)
            proof = [(c, -sign * dual * self._row(c.form)[1] / scale) for c, dual in duals if dual]
            is_whole = len(self.conditions) <= _ROWS_UNMERGED
            return Extreme(sign * optimum.value / scale, self._distribution(optimum), proof if is_whole else None)

        if found is None:
            return None
        return [optimum and extreme(optimum, sign) for optimum, sign in zip(found, (-1, 1), strict=True)]

    def fixed(self, ratio: Quotient) -> Fraction | None:
        """The ratio's value, if it has only one."""
        low, high = self.extremes(ratio) or (None, None)
        return low.value if low and high and low.value == high.value else None

    def _solve(
        self, conditions: Sequence[Condition], sides: list[int], objectives: list[list[int]]
    ) -> list[Optimum | None] | None:
        if len(self._unmet) > limits.FACT_CONDITIONS:
            cause = f"these facts come to more than {limits.FACT_CONDITIONS} linear conditions, the limit"
            raise LimitError(cause, hint=FEWER_FACTS)
        slack = [at for at, condition in enumerate(conditions) if condition.relation != "="]
        # Turned round, a row whose side is 0 has a slack that the simplex method can start from.
        signs = [1 if side else -1 for side in sides]
        rows = [
            [sign * entry for entry in self._row(condition.form)[0]] + [-sign * (at == own) for own in slack]
            for at, (condition, sign) in enumerate(zip(conditions, signs, strict=True))
        ]
        return maxima(rows, sides, [costs + [0] * (len(rows[0]) - len(costs)) for costs in objectives])

    def _row(self, form: Linear) -> tuple[list[int], int]:
        if form not in self._rows:
            entries, scale = self.worlds.entries(form)
            row = [0] * len(self._columns)
            for world, entry in entries.items():
                at = self._homes[world]
                row[at] += entry * self._columns[at][world]
            self._rows[form] = row, scale
        return self._rows[form]

    def _distribution(self, optimum: Optimum) -> dict[int, Fraction]:
        columns, point = self._columns, optimum.point
        weights = {w: x * share for at, x in point.items() if at < len(columns) for w, share in columns[at].items()}
        total = sum(weights.values())
        return {world: weights[world] / total for world in sorted(weights)}


def _merged(worlds: SampleSpace, conditions: list[Condition]) -> tuple[list[dict[int, int]], list[Condition]]:
    """The columns, each some worlds in fixed proportions, and the conditions that those do not already meet.

    An equation between two columns merges them. The thousand equations of ten independent events leave one column.
    """
    columns = {world: {world: 1} for world in range(worlds.count)}
    if len(conditions) <= _ROWS_UNMERGED:
        return list(columns.values()), conditions
    home, kept = list(columns), []
    rows = [(worlds.entries(condition.form)[0], condition) for condition in conditions]
    for entries, condition in sorted(rows, key=lambda row: len(row[0])):
        sums = Counter[int]()
        for world, entry in entries.items():
            sums[home[world]] += entry * columns[home[world]][world]
        positive, negative = +sums, -sums
        if condition.relation == "=" and len(positive) == len(negative) == 1:
            (first, above), (second, below) = positive.popitem(), negative.popitem()
            common, gone = gcd(above, below), columns.pop(second)
            columns[first] = {world: share * below // common for world, share in columns[first].items()}
            for world, share in gone.items():
                home[world], columns[first][world] = first, share * above // common
        elif condition.relation != "=" or positive or negative:
            kept.append(condition)
    return list(columns.values()), kept
