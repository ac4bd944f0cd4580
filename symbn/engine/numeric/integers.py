"""Exact arithmetic: a factor is an array of integers over one denominator, and fractions are reduced at the end."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd, lcm, prod
from operator import attrgetter

import numpy as np

from symbn.algebra.digits import fraction
from symbn.algebra.scalar import Scalar
from symbn.engine.caching import per_table
from symbn.engine.numeric.arithmetic import Factor, Scale, boxed, divided
from symbn.engine.numeric.contract import contract
from symbn.engine.plan.steps import Step
from symbn.model.table import Array, Table

_WORK_WORTH_GMP = 900_000
_BITS_WORTH_GMP = 400
_USES_WORTH_CANCELLING = 24
_DIVISOR_WORTH_CANCELLING = 2**16
_denominator: Callable[[Factor], int] = attrgetter("scale")


class Integers:
    """A factor's scale is its denominator."""

    small_product = 640
    sliceable = True

    def density(self, table: Table) -> float:
        return 0.1 + 0.9 * table.density

    def convert(self, table: Table) -> tuple[Array, Scale]:
        return _scaled(table)

    def length(self, table: Table) -> float:
        return _scaled(table)[1].bit_length()

    def measure(self, factor: Factor) -> float:
        return _denominator(factor).bit_length()

    def seconds(self, left: float, right: float) -> float:
        return 45e-9 + 0.015e-9 * (left + right) + 1.6e-13 * left * right

    def storing(self, length: float) -> tuple[float, float]:
        return 40e-9 + 0.04e-9 * length, 48 + length / 7.5

    def combine(self, step: Step, operands: Sequence[Factor]) -> Factor:
        denominator = prod(map(_denominator, operands))
        if step.cells * (denominator.bit_length() + 300) < _WORK_WORTH_GMP:
            return Factor(step.scope, contract(step, operands, object), denominator)
        from symbn.engine.numeric.matrices import integer_matmul, on_gmp

        if denominator.bit_length() >= _BITS_WORTH_GMP:
            operands = [Factor(operand.scope, on_gmp(operand.array), operand.scale) for operand in operands]
        operands = [_cancelled(o) if o.array.size * _USES_WORTH_CANCELLING <= step.cells else o for o in operands]
        return Factor(step.scope, contract(step, operands, object, integer_matmul), prod(map(_denominator, operands)))

    def align(self, left: Factor, right: Factor) -> tuple[Array, Array, Scale]:
        if left.scale == right.scale:
            return left.array, right.array, left.scale
        ours, theirs = _denominator(left), _denominator(right)
        common = lcm(ours, theirs)
        return multiplied(left.array, common // ours), multiplied(right.array, common // theirs), common

    def offset(self, table: Table) -> Fraction:
        return Fraction(0)

    def greatest(self, factor: Factor) -> Array:
        return np.asarray(factor.array == factor.array.max(axis=-1, keepdims=True), bool)

    def entries(self, factor: Factor) -> list[Scalar]:
        return [fraction(entry, _denominator(factor)) for entry in factor.array.ravel().tolist()]

    def quotients(self, numerator: Factor, denominator: Factor) -> Sequence[Scalar | None]:
        above, below, _ = self.align(numerator, denominator)
        return divided(above, below, fraction)


def multiplied(array: Array, factor: object) -> Array:
    return boxed(array * boxed(factor, object), object)


def _cancelled(factor: Factor) -> Factor:
    """The factor in lower terms. Rows that were sliced off, or that summed to 1, leave a common divisor behind."""
    from symbn.algebra import gmp

    entries, divisor = factor.array.ravel().tolist(), _denominator(factor)
    # A dozen entries nearly always show that there is nothing to gain.
    # Dividing costs the more, the longer the entries are, so it must shorten them by a share.
    least = _DIVISOR_WORTH_CANCELLING << divisor.bit_length() // 60
    for some in entries[:: len(entries) // 13 | 1], entries:
        if (divisor := gmp.gcd(divisor, *some)) < least:
            return factor
    return Factor(factor.scope, boxed(factor.array // divisor, object), _denominator(factor) // int(divisor))


@per_table
def _scaled(table: Table) -> tuple[Array, int]:
    """The entries over their least common denominator."""
    weights, totals = table.weights, set(table.totals.ravel().tolist())
    if len(totals) == 1 and weights.size < 200:
        divisor = gcd(*totals, *weights.ravel().tolist())
        return np.asarray(weights // divisor if divisor > 1 else weights, object), totals.pop() // divisor
    divisors = np.gcd(np.gcd.reduce(weights, axis=-1, keepdims=True), table.totals)
    reduced = table.totals // divisors
    denominator = lcm(*set(reduced.ravel().tolist()))
    fits = denominator < 2**31 and weights.dtype != object and np.abs(weights).max() < 2**31
    dtype = np.int64 if fits else object
    return np.asarray((weights // divisors).astype(dtype) * (denominator // reduced.astype(dtype)), object), denominator


INTEGERS = Integers()
