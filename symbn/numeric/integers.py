"""Exact arithmetic: a factor is an array of integers over one denominator, and fractions are reduced at the end."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm, prod
from typing import Any

import numpy as np

from symbn.algebra.scalar import Scalar
from symbn.model.table import Array, Table
from symbn.numeric.arithmetic import Factor, rows
from symbn.numeric.contract import contract
from symbn.plan.steps import Step


class Integers:
    """A factor's scale is its denominator."""

    def convert(self, table: Table) -> tuple[Array, int]:
        if "integers" not in table.conversions:
            weights = table.weights if table.weights.ndim else table.weights.reshape(1)
            divisors = np.gcd(np.gcd.reduce(weights, axis=-1, keepdims=True), table.totals)
            totals = table.totals // divisors
            denominator = lcm(*set(totals.ravel().tolist()))
            array = (weights // divisors).astype(object) * (denominator // totals.astype(object))
            table.conversions["integers"] = array.reshape(table.shape), denominator
        return table.conversions["integers"]  # type: ignore[no-any-return]

    def length(self, table: Table) -> float:
        return self.convert(table)[1].bit_length()

    def measure(self, factor: Factor) -> float:
        return int(factor.scale.bit_length())

    def seconds(self, left: float, right: float) -> float:
        return 35e-9 + 0.03e-9 * (left + right) + 1e-13 * left * right

    def storing(self, length: float) -> tuple[float, float]:
        return 30e-9, 48 + length / 7.5

    def combine(self, step: Step, operands: Sequence[Factor]) -> Factor:
        return Factor(step.scope, contract(step, operands, object), prod([operand.scale for operand in operands]))

    def align(self, left: Factor, right: Factor) -> tuple[Array, Array, Any]:
        if left.scale == right.scale:
            return left.array, right.array, left.scale
        ours, theirs = (
            np.asarray(a.array * np.fromiter([b.scale], object)[0, ...], object)
            for a, b in [(left, right), (right, left)]
        )
        return ours, theirs, left.scale * right.scale

    def quotients(self, numerator: Factor, denominator: Factor | None = None) -> list[Scalar]:
        if denominator is None:
            return [Fraction(int(entry), int(numerator.scale)) for entry in numerator.array.ravel().tolist()]
        above, below, _ = self.align(numerator, denominator)
        return [
            Fraction(int(entry), int(total)) if total else None
            for entries, total in rows(above, below)
            for entry in entries
        ]


INTEGERS = Integers()
