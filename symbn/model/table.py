"""Tables of exact entries, held so that an arithmetic can convert a whole table at once."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from symbn.algebra.formula import Exact, Formula, in_order

Array: TypeAlias = np.ndarray
"""Of any shape. What its elements are is settled at run time, by the table or the arithmetic."""


class Entry(NamedTuple):
    """One entry of a variable's table: the states of its parents, in their order, and its own."""

    variable: int
    row: tuple[int, ...]
    state: int

    @property
    def cell(self) -> tuple[int, ...]:
        return (*self.row, self.state)


class Table(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """An array of exact numbers, each its `weights` cell divided by its row's `totals` cell.

    A variable's table has an axis for each parent, then one for the variable. Weights are int64 where they and their
    sums fit, else Python integers. With `letters`, the weights are Fractions and Formulas and the totals are 1.
    `fractions` holds the values that were written as fractions, so that the working can show them that way.
    """

    weights: Array
    totals: Array
    letters: tuple[str, ...] = ()
    fractions: frozenset[Fraction] = frozenset()
    stochastic: bool = False
    """Whether the weights are known to be integers from 0 up to their row's total."""
    joint: "Table | None" = None
    """The cells of the joint table that this is a part of, by `chain_rule`."""

    def __post_init__(self) -> None:
        self.weights.flags.writeable = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self.weights.shape

    def __getitem__(self, index: tuple[int, ...]) -> Exact:
        weight = self.weights.item(index)
        return weight if self.letters else Fraction(weight, self.totals.item((*index[:-1], 0)[: len(index)]))

    def row(self, parents: tuple[int, ...]) -> list[Exact]:
        return [self[*parents, state] for state in range(self.shape[-1])]

    def entries(self) -> list[Exact]:
        """Every entry, the last axis fastest."""
        weights = self.weights.ravel().tolist()
        if self.letters:
            return list(weights)
        pairs = list(zip(weights, np.broadcast_to(self.totals, self.shape).ravel().tolist(), strict=True))
        values = {pair: Fraction(*pair) for pair in set(pairs)}
        return [values[pair] for pair in pairs]

    @cached_property
    def support(self) -> NDArray[np.bool_]:
        """Where the entries are not zero."""
        return self.weights.astype(bool)

    @cached_property
    def density(self) -> float:
        """The share of the entries that are not zero."""
        return np.count_nonzero(self.weights) / self.weights.size

    @property
    def positive(self) -> bool:
        return self.density == 1

    @cached_property
    def has_zero_row(self) -> bool:
        return not self.positive and not self.support.any(axis=-1).all()


def integer_array(numbers: Sequence[int], summands: int = 1) -> Array:
    """An int64 array if that many of the numbers can be added without overflow, else one of Python integers."""
    fits = max(max(numbers, default=0), -min(numbers, default=0)) * summands < 2**63
    return np.array(numbers, np.int64 if fits else object)


def from_weights(weights: Array, fractions: frozenset[Fraction] = frozenset()) -> Table:
    """The table whose rows are proportional to these non-negative integers. A row of zeros stays zeros."""
    return Table(weights, np.maximum(weights.sum(axis=-1, keepdims=True), 1), fractions=fractions, stochastic=True)


def from_entries(entries: Sequence[Exact], shape: tuple[int, ...], fractions: Iterable[Fraction] = ()) -> Table:
    """The table of exactly these entries, the last axis fastest. Nothing is checked, so rows may sum to anything."""
    rows = (*shape[:-1], 1)[: len(shape)]
    numbers = [entry for entry in entries if not isinstance(entry, Formula)]
    if len(numbers) < len(entries):
        letters = in_order(name for entry in entries if isinstance(entry, Formula) for name in entry.letters)
        return Table(np.array(entries, object).reshape(shape), np.ones(rows, np.int64), letters, frozenset(fractions))
    width = shape[-1] if shape else 1
    totals = [lcm(*(n.denominator for n in numbers[at : at + width])) for at in range(0, len(numbers), width)]
    weights = [n.numerator * (totals[at // width] // n.denominator) for at, n in enumerate(numbers)]
    return Table(
        integer_array(weights, width).reshape(shape), integer_array(totals).reshape(rows), (), frozenset(fractions)
    )


def chain_rule(joint: Table) -> list[Table]:
    """P(X₁), P(X₂ | X₁), … of a joint table. A row whose condition cannot happen is uniform, and never counts."""
    marginal = from_entries(joint.entries(), (joint.weights.size,)).weights.reshape(joint.shape)
    tables = []
    for _ in joint.shape:
        totals = marginal.sum(axis=-1, keepdims=True)
        is_possible = totals.astype(bool)
        if joint.letters:
            shares = marginal / np.where(is_possible, totals, 1)
            shares = np.where(is_possible, shares, np.array(Fraction(1, shares.shape[-1])))
            table = from_entries(shares.ravel().tolist(), shares.shape)
        else:
            table = from_weights(np.where(is_possible, marginal, 1))
        tables.append(replace(table, joint=joint))
        marginal = totals[..., 0]
    return tables[::-1]
