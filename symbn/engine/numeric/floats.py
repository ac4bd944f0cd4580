"""Float arithmetic with a proof: every entry is within a known relative error of the exact one.

Only sums, products and maxima of non-negative numbers occur. Each rounding then multiplies a result by some 1 + δ with
|δ| ≤ 2⁻⁵³, in whatever order BLAS adds, so counting roundings bounds the error (Higham, Accuracy and Stability of
Numerical Algorithms, section 3.1). That holds as long as nothing underflows or overflows, so each factor carries bounds
on its entries' exponents, and is rescaled by a power of two, which is exact, before they could. A zero is exact.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from math import frexp, ldexp

import numpy as np
from msgspec.structs import replace

from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.scalar import Scalar
from symbn.engine.caching import per_table
from symbn.engine.numeric.arithmetic import Factor, FloatScale, Scale, divided
from symbn.engine.numeric.contract import contract
from symbn.engine.plan.steps import Step
from symbn.model.table import Array, Table

# Twice the unit roundoff, which covers the second-order terms for any count of roundings below 2⁵⁰.
ROUNDING = 2.0**-52
_RANGE = 1000
_EXACT_ONE = Factor((), np.ones(()), FloatScale(0, 0, 0, 0))


class Floats:
    small_product = 2000
    sliceable = True

    def density(self, table: Table) -> float:
        return 1

    def convert(self, table: Table) -> tuple[Array, Scale]:
        return _rounded(table)

    def length(self, table: Table) -> float:
        return 0

    def measure(self, factor: Factor) -> float:
        return 0

    def seconds(self, left: float, right: float) -> float:
        return 0.5e-9

    def storing(self, length: float) -> tuple[float, float]:
        return 3e-9, 8

    def combine(self, step: Step, operands: Sequence[Factor]) -> Factor:
        exponent, low, high, roundings = _product_scale(operands)
        growth = step.cells.bit_length()
        if low < -_RANGE or high + growth > _RANGE:
            operands = list(map(_rescaled, operands))
            exponent, low, high, roundings = _product_scale(operands)
            if low < -_RANGE or high + growth > _RANGE:
                raise UndecidedError
        array = contract(step, operands, float)
        summands = step.cells // array.size
        scale = FloatScale(exponent, low, high + summands.bit_length(), roundings + len(operands) + summands)
        return Factor(step.scope, array, scale)

    def align(self, left: Factor, right: Factor) -> tuple[Array, Array, Scale]:
        left, right = _rescaled(left), _rescaled(right)
        ours, theirs = bounds(left), bounds(right)
        exponent = max([bounds(factor).exponent for factor in (left, right) if factor.array.any()], default=0)
        shifts = [bounds(factor).exponent - exponent if factor.array.any() else 0 for factor in (left, right)]
        low = min(ours.low + shifts[0], theirs.low + shifts[1])
        if low < -_RANGE:
            raise UndecidedError
        scale = FloatScale(exponent, low, max(ours.high, theirs.high) + 1, max(ours.roundings, theirs.roundings) + 1)
        return np.ldexp(left.array, shifts[0]), np.ldexp(right.array, shifts[1]), scale

    def offset(self, table: Table) -> Fraction:
        """The bound on rounding errors holds only for sums of non-negative numbers."""
        if not (table.weights < 0).any():
            return Fraction(0)
        return min(entry for entry in table.entries() if isinstance(entry, Fraction))

    def greatest(self, factor: Factor) -> Array:
        """Two entries within the error bound of each other may be in either order, or tie."""
        highest = factor.array.max(axis=-1, keepdims=True)
        rivals = factor.array >= highest * (1 - (bounds(factor).roundings + 2) * 4 * ROUNDING)
        if ((rivals.sum(axis=-1, keepdims=True) > 1) & (highest > 0)).any():
            raise UndecidedError
        return np.asarray(factor.array == highest, bool)

    def entries(self, factor: Factor) -> list[Scalar]:
        return [entry for entry in self.quotients(factor, _EXACT_ONE) if entry is not None]

    def quotients(self, numerator: Factor, denominator: Factor) -> Sequence[Interval | None]:
        above, below = bounds(numerator), bounds(denominator)
        error = (above.roundings + below.roundings + 4) * ROUNDING
        shift = above.exponent - below.exponent
        return divided(numerator.array, denominator.array, partial(_enclosed, shift, error))


def bounds(factor: Factor) -> FloatScale:
    """The scale of a factor of floats."""
    assert isinstance(factor.scale, FloatScale)
    return factor.scale


def _enclosed(shift: int, error: float, entry: float, total: float) -> Interval:
    """entry / total × 2^shift, give or take a relative error."""
    (top, top_exponent), (bottom, bottom_exponent) = frexp(entry), frexp(total)
    quotient, shift = top / bottom, shift + top_exponent - bottom_exponent
    low, high = quotient * (1 - error), quotient * (1 + error)
    if not entry:
        return Interval(0.0, 0.0)
    if -_RANGE < shift < _RANGE:
        return Interval(ldexp(low, shift), ldexp(high, shift))
    return Interval(low, high) * Interval(2, 2) ** shift


def _product_scale(operands: Sequence[Factor]) -> tuple[int, int, int, int]:
    """Bounds that hold for the product of any of the operands, and so for every partial product."""
    exponent = low = high = roundings = 0
    for operand in operands:
        scale = operand.scale
        assert isinstance(scale, FloatScale)
        exponent += scale.exponent
        low += scale.low
        high += scale.high
        roundings += scale.roundings
    return exponent, low, high, roundings


@per_table
def _rounded(table: Table) -> tuple[Array, FloatScale]:
    """Three roundings: the weight, the total and their quotient. The bounds take in 1, as `_product_scale` needs."""
    try:
        array = np.asarray(table.weights / table.totals, float)
    except OverflowError:
        raise UndecidedError from None
    if table.stochastic and table.weights.dtype != object:
        return array, FloatScale(0, -table.totals.item(table.totals.argmax()).bit_length() - 1, 0, 3)
    smallest = float(array.min(where=table.support, initial=1.0))
    if smallest < 2.0**-_RANGE:
        raise UndecidedError
    return array, FloatScale(0, frexp(smallest)[1] - 1, max(0, frexp(array.max())[1]), 3)


def _rescaled(factor: Factor) -> Factor:
    """The same factor with its entries centred on 1, and its bounds measured."""
    array, scale = factor.array, bounds(factor)
    largest = float(array.max())
    if not largest:
        return replace(factor, scale=replace(scale, low=0, high=0))
    low, high = frexp(array.min(where=array > 0, initial=largest))[1] - 1, frexp(largest)[1]
    middle = (low + high) // 2
    scale = FloatScale(scale.exponent + middle, low - middle, high - middle, scale.roundings)
    return Factor(factor.scope, np.asarray(array * ldexp(1, -middle)), scale)


FLOATS = Floats()
