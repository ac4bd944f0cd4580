"""The slopes of all entries at once, in floats with proven error bounds.

They tell which few entries can be at the top of a ranking or can meet a constraint, and only those are worked exactly.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from heapq import nlargest, nsmallest
from itertools import accumulate
from math import inf, lcm, log2
from typing import NamedTuple, cast

import numpy as np
from msgspec import Struct

from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.scalar import Numeric
from symbn.engine.adjoints import ReversePass, Target
from symbn.engine.caching import per_table
from symbn.engine.numeric.arithmetic import expand, spread
from symbn.engine.numeric.floats import ROUNDING, bounds
from symbn.model.model import Model
from symbn.model.table import Array, Entry, Table

_TINY = 1e-140
"""Products of two numbers above this do not underflow; anything smaller counts as this much error."""


class SensitivitySet(NamedTuple):
    """The entries of the tables that can matter, end to end (Coupé and van der Gaag's sensitivity set)."""

    model: Model
    offered: Mapping[int, Array]
    variables: list[int]
    offsets: list[int]
    current: Array
    rest: Array
    """1 − the entry, without the loss that subtracting would bring."""
    listed: Array
    starts: Array
    widths: Array
    withheld: int
    """Entries of 0 or 1 that are not listed, because moving them might reach a row that the network leaves blank."""

    def entries(self, positions: Array) -> Iterator[Entry]:
        return map(self.entry, positions.tolist())

    def entry(self, position: int) -> Entry:
        at = bisect_right(self.offsets, position) - 1
        variable, rest, cell = self.variables[at], position - self.offsets[at], []
        for size in reversed(self.model.table(variable).shape):
            rest, state = divmod(rest, size)
            cell.append(state)
        return Entry(variable, tuple(cell[:0:-1]), cell[0])

    @property
    def outside(self) -> list[int]:
        """The variables whose tables cannot matter, being barren, d-separated or cut by `do`."""
        return sorted(self.offered.keys() - self.variables)

    def count_outside(self) -> int:
        return sum([int(np.count_nonzero(self.offered[variable])) for variable in self.outside])


def sensitivity_set(model: Model, targets: Sequence[Target], offered: Mapping[int, Array]) -> SensitivitySet:
    """`offered` marks the entries that are free to vary, by table."""
    variables = sorted({v for target in targets for v in target.selection.tables if v in offered})
    columns = [_columns(model.table(variable)) for variable in variables]
    offsets = [0, *accumulate([each.shape[1] for each in columns])]
    current, rest, width = np.concatenate(columns, axis=1) if columns else np.zeros((3, 0))
    listed = np.concatenate([np.zeros(0, bool), *(offered[variable].ravel() for variable in variables)])
    starts, withheld = width.nonzero()[0], 0
    if blank := [v for v, table in enumerate(model.tables) if table is not None and table.has_zero_row]:
        above = model.graph.ancestors(parent for v in blank for parent in model.graph.parents[v])
        risky = np.repeat([v in above for v in variables], np.diff(offsets)).astype(bool) & (current * rest == 0)
        listed, withheld = listed & ~risky, int((listed & risky).sum())
    widths = width[starts].astype(int)
    return SensitivitySet(model, offered, variables, offsets, current, rest, listed, starts, widths, withheld)


@per_table
def _columns(table: Table) -> Array:
    """Each entry, its complement, and at the start of each row the row's width."""
    columns = np.zeros((3, *table.shape))
    for at, weights in enumerate((table.weights, table.totals - table.weights)):
        columns[at] = np.maximum(np.asarray(weights / table.totals, float), weights.astype(bool) * 1e-300)
    columns[2][..., 0] = table.shape[-1]
    return columns.reshape(3, -1)


class Screen(Struct, frozen=True, eq=False, dict=True):
    """Each slope is within its error of its estimate. An error of 0 proves that the entry has no effect."""

    layout: SensitivitySet
    estimate: Array
    error: Array

    @cached_property
    def order(self) -> Array:
        """The positions of the listed entries that may have an effect, greatest estimate first."""
        live = np.flatnonzero(self.layout.listed & (self.error > 0))
        return live[np.argsort(-abs(self.estimate[live]), kind="stable")]

    @property
    def is_bounded(self) -> bool:
        return not np.isinf(self.error).any()

    @property
    def greatest(self) -> float:
        """No slope is larger than this."""
        return float((abs(self.estimate) + self.error)[self.order].max())

    def contenders(self, count: int) -> list[Entry]:
        """The entries in `order`, but for those that the error bounds prove to be smaller than so many others."""
        positions = self.order
        if count < len(positions):
            size, error = abs(self.estimate[positions]), self.error[positions]
            positions = positions[size + error >= np.partition(size - error, -count)[-count]]
        return list(self.layout.entries(positions))

    def idle(self) -> Iterator[Entry]:
        """The listed entries that have no effect: because of the numbers, and then because of the graph."""
        layout = self.layout
        yield from layout.entries(np.flatnonzero(layout.listed & (self.error == 0)))
        for variable in layout.outside:
            cells = np.argwhere(layout.offered[variable]).tolist()
            yield from (Entry(variable, tuple(row), state) for *row, state in cells)


def unknown(layout: SensitivitySet) -> Screen:
    """What is known where floats cannot hold the numbers."""
    return Screen(layout, np.zeros(len(layout.current)), np.full(len(layout.current), np.inf))


def combination(
    layout: SensitivitySet, terms: Sequence[tuple[ReversePass, Numeric, Numeric]], *, equal: bool
) -> Screen:
    """Σ (u·N′ − v·(D − N)′)/D for each term (pass, u, v), by every entry, with the rest of its row following."""
    if not len(layout.current):
        return unknown(layout)
    free = np.zeros((2, len(layout.current)))
    with np.errstate(all="ignore"):
        for done, *weights in terms:
            adjoints, slack = _flatten(layout, done)
            (u, u_error), (v, v_error) = map(_float, weights)
            slack += 4 * (int(layout.widths.max()) + len(terms) + 8) * ROUNDING
            free[0] += adjoints @ (u, -v)
            free[1] += np.maximum(adjoints * slack, (adjoints > 0) * _TINY) @ (
                abs(u) + 2 * u_error / slack,
                abs(v) + 2 * v_error / slack,
            )
        uniform = layout.rest == 0
        share, rest = layout.current, layout.rest
        if uniform.any():
            even = 1 / np.repeat(layout.widths, layout.widths)
            share, rest = np.where(uniform, even, share), np.where(uniform, 1 - even, rest)
        means = _row_sums(layout, free * layout.current)
        if share is not layout.current:
            means = np.where(uniform, _row_sums(layout, free) * share, means)
        # A bound that underflowed on the way must not pass for a proof of zero.
        error = (free[1] + means[1] + 1e-300 * (_row_sums(layout, free[1:])[0] > 0)) / rest
        estimate = (free[0] - means[0]) / rest
    sure = np.isfinite(estimate + error)
    if equal:
        # Sharing equally moves a longer row away from the point at which the pass was made.
        sure &= (error == 0) | (layout.widths.repeat(layout.widths) == 2)
    return Screen(layout, np.where(sure, estimate, 0), np.where(sure, error, np.inf))


def sifted(
    model: Model, entries: Collection[Entry], terms: Sequence[tuple[ReversePass, Sequence[Fraction]]], count: int
) -> list[Entry]:
    """The entries with the `count` largest slopes, from exact passes, each with a weight for its classes.

    A slope that is a tiny difference of two adjoints is lost in floats. Here it is found in integers, and logarithms
    rule most entries out: reducing a fraction for each would take most of a ranking's time.
    """
    from symbn.algebra import gmp

    scaled = []
    for done, weights in terms:
        common = lcm(*(int(weight.denominator) for weight in weights))
        whole = [gmp.Integer(weight.numerator * (common // weight.denominator)) for weight in weights]
        scaled.append((done, np.array(whole, object), common * gmp.Integer(done.total.array.item())))
    slopes: dict[int, tuple[Array, int]] = {}
    for variable in {entry.variable for entry in entries}:
        free, below = np.zeros((), object), gmp.Integer(1)
        for done, whole_weights, divisor in scaled:
            if (adjoint := done.adjoints.get(variable)) is not None:
                shape, states = (*done.selection.model.sizes, len(done.shares)), done.selection.states
                full = expand(adjoint, (*model.families[variable], done.axis), shape, states)
                ratio = gmp.Rational(cast(int, done.total.scale), cast(int, adjoint.scale))
                part, own = (full.array @ whole_weights) * ratio.numerator, divisor * ratio.denominator
                free, below = (free * own + part * below, below * own) if free.ndim else (part, own)
        table = model.table(variable)
        slopes[variable] = free * table.totals - (free * table.weights).sum(axis=-1, keepdims=True), below
    sizes, certain = {}, []
    for entry in entries:
        table, (above, below) = model.table(entry.variable), slopes[entry.variable]
        if rest := int(table.totals[entry.row][0]) - int(table.weights[entry.cell]):
            sizes[entry] = abs(above[entry.cell]), below * rest
        else:  # The row of an entry that is 1 has no proportions to keep, so that entry is always worked in full.
            certain.append(entry)
    logs = {entry: log2(int(top)) - log2(int(bottom)) if top else -inf for entry, (top, bottom) in sizes.items()}
    least = min(nlargest(count, logs.values()), default=-inf)
    near = [entry for entry in sizes if logs[entry] >= least - 1e-6]
    return nsmallest(count, near, key=lambda entry: (-gmp.Rational(*sizes[entry]), entry)) + certain


def may_reach(layout: SensitivitySet, done: ReversePass, level: Numeric, *, equal: bool) -> Array:
    """Whether each entry may bring a probability to a level. N/D = level is the linear equation N − level·D = 0."""
    screen = combination(layout, [(done, 1 - level, level)], equal=equal)
    gap = level - done.shares[0]
    slope, error = screen.estimate if gap > 0 else -screen.estimate, screen.error
    with np.errstate(invalid="ignore"):
        reach = np.fmax((slope + error) * layout.rest, (error - slope) * layout.current)
    found: Array = (error > 0) & ~(reach * (1 + 1e-9) + 1e-300 < float(abs(Interval.around(gap)).low))
    return found


def _row_sums(layout: SensitivitySet, arrays: Array) -> Array:
    return np.add.reduceat(arrays, layout.starts, axis=1).repeat(layout.widths, axis=1)


def _float(number: Numeric) -> tuple[float, float]:
    """A float near a number, and a bound on its error. That is never 0, so no entry with an effect is lost."""
    interval = Interval.around(number)
    low, high = float(interval.low), float(interval.high)
    if not np.isfinite(high - low):
        raise UndecidedError
    return (low + high) / 2, high - low + abs(high) * ROUNDING + _TINY


def _flatten(layout: SensitivitySet, done: ReversePass) -> tuple[Array, float]:
    """A float pass's adjoints over P(e), as two columns beside the layout, and a bound on their relative error."""
    flat = np.zeros((len(layout.current), 2))
    model, states, axis = done.selection.model, done.selection.states, done.axis
    mantissa, power = np.frexp(done.total.array)
    shifts, roundings = [], 0
    for variable, start, end in zip(layout.variables, layout.offsets, layout.offsets[1:], strict=False):
        adjoint = done.adjoints.get(variable)
        shifts.append(0 if adjoint is None else bounds(adjoint).exponent)
        if adjoint is None:
            continue
        family, roundings = model.families[variable], max(roundings, bounds(adjoint).roundings)
        view = flat[start:end].reshape(*model.table(variable).shape, 2)
        if all(len(states[v]) == 1 for v in family if v in states):
            index = tuple([states[v][0] if v in states else slice(None) for v in family])
            view[index] = spread(adjoint, (*[v for v in family if v not in states], axis))
        else:
            view[...] = expand(adjoint, (*family, axis), (*model.sizes, 2), states).array
    exponents = np.repeat(shifts, np.diff(layout.offsets))[:, None] if any(shifts) else 0
    scaled = np.ldexp(flat / mantissa, exponents - int(power) - bounds(done.total).exponent)
    return np.maximum(scaled, (flat > 0) * 1e-300), 2 * (roundings + bounds(done.total).roundings) * ROUNDING
