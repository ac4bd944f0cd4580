"""What the evaluator needs of a number type. The operator belongs to the step, the number type to the arithmetic."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Protocol, TypeAlias, TypeVar

import numpy as np
from msgspec import Struct

from symbn.algebra.scalar import Scalar
from symbn.engine.plan.cost import Rates
from symbn.engine.plan.steps import Scope, Step
from symbn.graph.elimination import PerNode
from symbn.model.gates import States
from symbn.model.table import Array, Table

if TYPE_CHECKING:
    from flint import fmpq_mpoly

T = TypeVar("T")
Q = TypeVar("Q")


class FloatScale(Struct, frozen=True, gc=False):
    """A factor of floats is its array times 2^exponent. Entries that are not zero are from 2^low to 2^high."""

    exponent: int
    low: int
    high: int
    roundings: int


Scale: TypeAlias = "int | fmpq_mpoly | FloatScale | None"
"""What an arithmetic keeps beside an array: the denominator of exact entries, or the bounds of floats."""


class Factor(Struct, frozen=True, gc=False):
    """An array with an axis for each variable of the scope."""

    scope: Scope
    array: Array
    scale: Scale = None


class Semiring(Protocol):
    """All that running a plan needs: products, and sums or maxima."""

    def combine(self, step: Step, operands: Sequence[Factor]) -> Factor:
        """Carry out one step."""


class Arithmetic(Semiring, Rates, Protocol):
    """A semiring with its prices, which can take tables in and give scalars back."""

    def convert(self, table: Table) -> tuple[Array, Scale]:
        """A whole table's array and scale."""

    def measure(self, factor: Factor) -> float:
        """The `length` of a factor's entries."""

    def align(self, left: Factor, right: Factor) -> tuple[Array, Array, Scale]:
        """Two factors' arrays on one scale, which is also right for their sum."""

    def entries(self, factor: Factor) -> list[Scalar]:
        """The entries as scalars, last axis fastest."""

    def quotients(self, numerator: Factor, denominator: Factor) -> Sequence[Scalar | None]:
        """The same, divided by those of a factor over the first of the same variables. None where that is zero."""

    def offset(self, table: Table) -> Fraction:
        """What must be taken from each entry of a table of any numbers before it is converted."""

    def greatest(self, factor: Factor) -> Array:
        """Whether each entry is a greatest one along the last axis."""


def boxed(value: object, dtype: type | np.dtype) -> Array:
    """An array, even of a result that NumPy has unwrapped for having no axes.

    `np.asarray` would take a bare Python integer for an int64, which overflows, and a polynomial for a sequence.
    """
    if isinstance(value, np.ndarray):
        return value
    box = np.empty((), dtype)
    box[()] = value
    return box


def expand(factor: Factor, scope: Scope, sizes: PerNode, states: States) -> Factor:
    """Undo `restrict`: the factor over all the states of the scope, in that order, with zeros for those that had gone.

    The factor is repeated along any axis that it lacks.
    """
    if factor.scope == scope and states.keys().isdisjoint(scope):
        return factor
    array = np.zeros([sizes[variable] for variable in scope], factor.array.dtype)
    left = np.ix_(*(states.get(variable) or range(sizes[variable]) for variable in scope))
    array[left or ...] = spread(factor, scope)
    return Factor(scope, array, factor.scale)


def spread(factor: Factor, scope: Scope) -> Array:
    """The factor's array with its axes in the order of a larger scope, ready to broadcast."""
    array = factor.array.transpose([factor.scope.index(variable) for variable in scope if variable in factor.scope])
    return array[*(slice(None) if variable in factor.scope else None for variable in scope), ...]


def divided(numerator: Array, denominator: Array, divide: Callable[[T, T], Q]) -> list[Q | None]:
    """Each entry of the denominator divides a run of the numerator's, which give None if it is zero."""
    if denominator.size == 1 and (total := denominator.item()):
        return [divide(entry, total) for entry in numerator.ravel().tolist()]
    runs = zip(numerator.reshape(denominator.size, -1).tolist(), denominator.ravel().tolist(), strict=True)
    return [divide(entry, total) if total else None for entries, total in runs for entry in entries]


def sum_to(factor: Factor, scope: Scope, arithmetic: Arithmetic) -> Factor:
    """Sum out all of a factor's variables but these, which keep their order."""
    eliminated = tuple([variable for variable in factor.scope if variable not in scope])
    if not eliminated and scope == factor.scope:
        return factor
    return arithmetic.combine(Step(0, (0,), eliminated, scope, factor.array.size), [factor])


def shares(factor: Factor, total: Factor, arithmetic: Arithmetic) -> list[Scalar]:
    """A factor's entries over a total that is known not to be zero."""
    return [share for share in arithmetic.quotients(factor, total) if share is not None]


def add(left: Factor, right: Factor, arithmetic: Arithmetic) -> Factor:
    """The sum of two factors with the same scope."""
    ours, theirs, scale = arithmetic.align(left, right)
    return Factor(left.scope, boxed(ours + theirs, left.array.dtype), scale)
