"""Arithmetic with letters: each factor is an array of FLINT polynomials and integers over one denominator."""

from collections.abc import Sequence
from functools import reduce
from math import inf, log2, prod
from typing import TypeAlias

import numpy as np
from flint import fmpq, fmpq_mpoly
from msgspec.structs import replace

from symbn import limits
from symbn.algebra.formula import Formula, quotient, ring
from symbn.algebra.functions import over
from symbn.algebra.scalar import Scalar
from symbn.engine.numeric.arithmetic import Factor, Scale, boxed, divided
from symbn.engine.numeric.contract import by_matrices, contract
from symbn.engine.numeric.integers import Integers, multiplied
from symbn.engine.plan.steps import Step
from symbn.errors import TooManyTermsError
from symbn.model.table import Array, Table

_Denominator: TypeAlias = int | fmpq_mpoly
_Entry: TypeAlias = int | fmpq | fmpq_mpoly

_TERMS_WORTH_CARE = 20_000
_BYTES_HELD = 1e9
_BYTES_A_TERM = 40


class Polynomials(Integers):
    """An entry's length is the logarithm of its number of terms. Tables without letters stay integers."""

    small_product = 0
    sliceable = False

    def __init__(self, letters: tuple[str, ...]) -> None:
        self.letters = letters

    def _polynomial(self, entry: _Entry) -> fmpq_mpoly:
        return entry if isinstance(entry, fmpq_mpoly) else ring(len(self.letters)).constant(entry)

    def convert(self, table: Table) -> tuple[Array, Scale]:
        if not table.letters:
            return super().convert(table)
        parts = [over(entry, self.letters) for entry in table.entries()]
        denominator = self._polynomial(1)
        for _, below in parts:
            if not below.is_one():
                denominator = self._polynomial(_times(denominator, below / denominator.gcd(below), len(parts)))
        entries = [above if denominator.is_one() else above * (denominator / below) for above, below in parts]
        return np.fromiter(entries, object).reshape(table.shape), denominator

    def length(self, table: Table) -> float:
        return log2(1 + len(table.letters)) / 2

    def measure(self, factor: Factor) -> float:
        return 0

    def seconds(self, left: float, right: float) -> float:
        return 1e-6 + 50e-9 * 2.0 ** min(left + right, 18) if left else 50e-9

    def storing(self, length: float) -> tuple[float, float]:
        return 30e-9, 100

    def combine(self, step: Step, operands: Sequence[Factor]) -> Factor:
        denominator = reduce(_times, [1, *map(_denominator, operands)])
        terms = [Factor(operand.scope, np.asarray(_terms(operand.array), float)) for operand in operands]
        if prod([factor.array.max() for factor in terms]) * step.cells < _TERMS_WORTH_CARE:
            return Factor(step.scope, contract(step, operands, object), denominator)
        self._refuse_explosion(step, operands, terms)
        if len(operands) != 2:
            return Factor(step.scope, contract(step, operands, object), denominator)
        short, long = (operands[at] for at in np.argsort([factor.array.sum() for factor in terms], kind="stable"))
        if isinstance(denominator, int) or denominator.is_constant():
            # Dividing the short operand now saves a copy of the long result later.
            inverse = 1 / self._polynomial(denominator).leading_coefficient()
            short, denominator = replace(short, array=multiplied(short.array, inverse)), 1
        return Factor(step.scope, boxed(by_matrices(step.scope, short, long, _balanced_matmul), object), denominator)

    def _refuse_explosion(self, step: Step, operands: Sequence[Factor], terms: Sequence[Factor]) -> None:
        """Stop before making a product far past the limit, or more terms than memory should hold."""
        longest = contract(replace(step, maximise=True), terms, float)
        room = _BYTES_HELD / (_BYTES_A_TERM + len(self.letters))
        most = contract(step, terms, float)

        def too_many(cap: float) -> bool:
            return bool(min(longest.max(), cap) > 2 * limits.FORMULA_TERMS or np.minimum(most, cap).sum() > room)

        if too_many(inf) and too_many(self._monomials(operands)):
            raise TooManyTermsError

    def _monomials(self, operands: Sequence[Factor]) -> float:
        """How many monomials the product's degrees allow. With few letters that is far below the count of products."""
        degrees = np.zeros(len(self.letters))
        for operand in operands:
            theirs = [entry.degrees() for entry in operand.array.flat if isinstance(entry, fmpq_mpoly)]
            degrees += np.array(theirs, float).max(axis=0, initial=0) if theirs else 0
        return float(2 ** min(np.log2(degrees + 1).sum(), 100))

    def align(self, left: Factor, right: Factor) -> tuple[Array, Array, Scale]:
        ours, theirs = _denominator(left), _denominator(right)
        if ours == theirs or (isinstance(ours, int) and isinstance(theirs, int)):
            return super().align(left, right)
        return multiplied(left.array, theirs), multiplied(right.array, ours), ours * theirs

    def entries(self, factor: Factor) -> list[Scalar]:
        return [entry for entry in self._divided(factor.array, boxed(factor.scale, object)) if entry is not None]

    def quotients(self, numerator: Factor, denominator: Factor) -> Sequence[Scalar | None]:
        return self._divided(*self.align(numerator, denominator)[:2])

    def _divided(self, above: Array, below: Array) -> Sequence[Scalar | None]:
        def divide(entry: _Entry, total: _Entry) -> Scalar:
            return quotient(self.letters, self._polynomial(entry), self._polynomial(total))

        values = divided(above, below, divide)
        if any(isinstance(value, Formula) and max(value.terms) > limits.FORMULA_TERMS for value in values):
            raise TooManyTermsError
        return values


def _denominator(factor: Factor) -> _Denominator:
    assert isinstance(factor.scale, _Denominator)
    return factor.scale


def _times(left: _Denominator, right: _Denominator, copies: int = 1) -> _Denominator:
    """A product of denominators. With letters of their own in each, their terms multiply as any others do."""
    if _terms_of(left) * _terms_of(right) > 50 * limits.FORMULA_TERMS:
        raise TooManyTermsError
    if _terms_of(product := left * right) * copies > limits.FORMULA_TERMS:
        raise TooManyTermsError
    return product


def _terms_of(entry: _Entry) -> int:
    return len(entry) if isinstance(entry, fmpq_mpoly) else bool(entry)


def _balanced_matmul(left: Array, right: Array) -> Array:
    """Add the products by halves. Adding them one by one would copy the growing sum each time."""
    half = left.shape[2] // 2
    if not half:
        return np.asarray(left * right)
    parts = _balanced_matmul(left[..., :half], right[:, :half]), _balanced_matmul(left[..., half:], right[:, half:])
    return np.asarray(_add(*parts))


_add = np.frompyfunc(lambda a, b: a + b if a and b else a or b, 2, 1)
_terms = np.frompyfunc(_terms_of, 1, 1)
