"""Semirings for the axis of cases. Cases may differ by more than any one scale could span, so factors keep none.

No factor exceeds 1, so what underflows in floats is negligible beside a result above `SAFE`. That result then has the
error bound of `floats`, by the same count of roundings. Any other case is done again in logarithms.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from math import inf, log, prod

import numpy as np
from msgspec import Struct

from symbn.engine.numeric.arithmetic import Factor, spread
from symbn.engine.numeric.contract import contract
from symbn.engine.numeric.logarithms import ln, logarithms
from symbn.engine.numeric.support import SUPPORT
from symbn.engine.plan.steps import Scope, Step
from symbn.model.table import Array, Table

SAFE = 1e-250
TINY = 1e-300
"""What stands for any smaller share, so that 0 is only ever exact."""


class Dense(Struct, frozen=True, eq=False):
    """Factors with a cell for each joint state and record."""

    times: np.ufunc
    plus: np.ufunc
    zero: Array
    one: Array

    def combine(self, step: Step, operands: Sequence[Factor]) -> Factor:
        if self is IN_BOOLEANS:
            return SUPPORT.combine(step, operands)
        if self is not IN_LOGARITHMS:
            return Factor(step.scope, contract(step, operands, self.one.dtype.type))
        terms = reduce(np.add, [spread(operand, step.eliminated + step.scope) for operand in operands])
        if axes := tuple(range(len(step.eliminated))):
            largest = np.nan_to_num(terms.max(axes), neginf=0)
            terms = ln(np.exp(terms - largest).sum(axes)) + largest
        return Factor(step.scope, terms)

    def convert(self, table: Table) -> Array:
        if self is IN_LOGARITHMS:
            return logarithms(table)
        return table.support if self is IN_BOOLEANS else np.asarray(table.weights / table.totals, float)

    def of(self, floats: Array) -> Array:
        return ln(floats) if self is IN_LOGARITHMS else floats.astype(self.one.dtype, copy=False)


IN_FLOATS = Dense(np.multiply, np.add, np.array(0.0), np.array(1.0))
IN_INTEGERS = Dense(np.multiply, np.add, np.array(0, object), np.array(1, object))
IN_LOGARITHMS = Dense(np.add, np.logaddexp, np.array(-np.inf), np.array(0.0))
IN_BOOLEANS = Dense(np.logical_and, np.logical_or, np.array(False), np.array(True))


def normalised(joint: Callable[[Array, Dense], Array], cases: Array, least: float = -inf) -> Array:
    """A `joint` by state and case, over each case's total. NaN where that is zero.

    A zero in floats may be an underflow, so Booleans tell which cases have an entry that is tiny and not zero.
    None can be, if the logarithm of the `least` term that is not zero is large enough.
    """
    found = np.array(joint(cases, IN_FLOATS))
    if len(doubtful := np.flatnonzero((tiny := found < SAFE).any(axis=0) & (least < log(SAFE)))):
        doubtful = doubtful[(tiny[:, doubtful] & joint(cases[doubtful], IN_BOOLEANS)).any(axis=0)]
    if len(doubtful):
        logs = joint(cases[doubtful], IN_LOGARITHMS)
        found[:, doubtful] = np.exp(logs - np.logaddexp.reduce(logs)).clip(TINY * np.isfinite(logs))
    total = found.sum(axis=0)
    return np.asarray(found / np.where(total > 0, total, np.nan))


class Sparse:
    """Factors that hold, for each record, only the cells that agree with it.

    With scattered gaps every variable is missing somewhere, so the plan for all the records is as wide as the network.
    But each record leaves few of a step's variables open. A sparse factor is flat: record by record, the settings of
    that record's open variables, in ascending order of variable and with the last one fastest.
    """

    def __init__(self, numbers: Dense, allowed: Mapping[int, Array], case: int, records: int) -> None:
        """`allowed` says for each free variable, by state and record, whether the record allows the state."""
        self.numbers, self.allowed, self.case, self.each = numbers, allowed, case, np.arange(records)
        self.widths = {variable: states.sum(axis=0) for variable, states in allowed.items()}
        self.lacking = {variable: width > 1 for variable, width in self.widths.items()}
        self.first = {variable: states.argmax(axis=0) for variable, states in allowed.items()} | {case: self.each}

    def unpacked(self, factor: Factor) -> Factor:
        masks = (spread(Factor((v, self.case), self.allowed[v]), factor.scope) for v in factor.scope[:-1])
        agreeing = np.moveaxis(reduce(np.logical_and, masks, np.ones(len(self.each), bool)), -1, 0)
        array = np.full(agreeing.shape, self.numbers.zero)
        array[agreeing] = factor.array
        return Factor(factor.scope, np.moveaxis(array, 0, -1))

    def combine(self, step: Step, operands: Sequence[Factor]) -> Factor:
        """List the cells of the product, with each one's place in the operands, which may be dense, and the result.

        A record starts with one cell. Each variable then adds its other states to the cells of records that lack it.
        """
        scope = tuple(sorted({*step.scope, self.case}))
        layouts = [*(self._layout(operand.scope, operand.array.shape) for operand in operands), self._layout(scope)]
        variables, listed = sorted(scope[:-1] + step.eliminated), len(self.each)
        count = reduce(np.multiply, [self.widths[v] for v in variables]).sum() if variables else listed
        cells = np.empty((1 + len(layouts), count), np.intp)
        cells[:, :listed] = self.each, *(starts for starts, _ in layouts)
        for variable in variables:
            old = cells.take(self.lacking[variable].take(cells[0, :listed]).nonzero()[0], axis=1)
            strides = np.zeros_like(old)
            for row, (_, its) in enumerate(layouts, 1):
                if (stride := its.get(variable)) is not None:
                    strides[row] = stride if isinstance(stride, int) else stride.take(old[0])
            for _ in range(len(self.allowed[variable]) - 1):
                old += strides
                cells[:, listed : listed + old.shape[1]] = old
                listed += old.shape[1]
        terms = reduce(self.numbers.times, [each.array.take(at) for each, at in zip(operands, cells[1:], strict=False)])
        result = np.full(cells[-1].max() + 1, self.numbers.zero)
        self.numbers.plus.at(result, cells[-1], terms)
        return Factor(scope, result)

    def _layout(self, scope: Scope, shape: tuple[int, ...] = ()) -> tuple[Array, Mapping[int, Array | int]]:
        """Where each record's first cell is in a flattened factor, and how far apart each variable's states are."""
        if len(shape) == len(scope):
            fixed = {variable: prod(shape[axis + 1 :]) for axis, variable in enumerate(scope)}
            return reduce(np.add, [self.first[variable] * stride for variable, stride in fixed.items()]), fixed
        size, strides = np.ones_like(self.each), {}
        for variable in reversed(scope[:-1]):
            strides[variable], size = size, size * self.widths[variable]
        return size.cumsum() - size, strides
