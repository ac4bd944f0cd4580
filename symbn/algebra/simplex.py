"""Exact linear programming, for few rows and many columns: the revised simplex method in FLINT's integers."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpz, fmpz_mat

from symbn.algebra.clock import check_time


class Optimum(NamedTuple):
    """The greatest c·x, the entries of an x that gives it, and the proof: `duals` y with y A ≥ c and y·b = `value`."""

    value: Fraction
    point: dict[int, Fraction]
    duals: list[Fraction]


def maxima(
    rows: Sequence[Sequence[int]], sides: Sequence[int], objectives: Sequence[Sequence[int]]
) -> list[Optimum | None] | None:
    """Maximise each c·x over x ≥ 0 with A x = b, where b ≥ 0. None if there is no such x, or for one without bound.

    >>> maxima([[1, 1, 1], [2, 0, -1]], [1, 0], [[1, 0, 0]])[0].value
    Fraction(1, 3)
    """
    basis, width = _Basis(rows, sides), len(rows[0])
    basis.improve([0] * width, range(width), artificial=-1)
    (shortfall, *first), losses = basis.prices([0] * width, artificial=-1)
    if shortfall:
        return None
    # A column with a loss is 0 in every solution. Without those, any artificial variables stay at 0.
    allowed = [column for column, loss in enumerate(losses) if not loss]

    def optimum(costs: Sequence[int]) -> Optimum | None:
        if not basis.improve(costs, allowed):
            return None
        (value, *duals), gains = basis.prices(costs)
        # Enough of the first phase's duals extends the proof to the columns that were left out.
        ratios = (Fraction(int(gain), -int(loss)) for gain, loss in zip(gains, losses, strict=True) if gain > 0)
        times, scale = max(ratios, default=Fraction(0)), int(basis.determinant)
        point = {column: Fraction(int(x), scale) for column, x in basis.values() if x}
        proof = [(int(dual) + times * int(other)) / scale for dual, other in zip(duals, first, strict=True)]
        return Optimum(Fraction(int(value), scale), point, proof)

    return list(map(optimum, objectives))


class _Basis:
    """`inverse` is [B⁻¹b | B⁻¹] times the determinant of B, so it stays whole (Edmonds). Column -1 is artificial."""

    def __init__(self, rows: Sequence[Sequence[int]], sides: Sequence[int]) -> None:
        self.rows = [[0] * len(rows[0]), *map(list, rows)]
        self.matrix = fmpz_mat(self.rows)
        self.inverse = fmpz_mat([[side, *(int(i == j) for j in range(len(rows)))] for i, side in enumerate(sides)])
        self.columns, self.determinant = [-1] * len(rows), fmpz(1)
        # A row that has a slack variable needs no artificial one.
        for column, entries in enumerate(zip(*rows, strict=True)):
            if entries.count(0) == len(rows) - 1 and 1 in entries:
                self.columns[entries.index(1)] = column

    def values(self) -> Iterator[tuple[int, fmpz]]:
        return ((column, self.inverse[row, 0]) for row, column in enumerate(self.columns))

    def prices(self, costs: Sequence[int], artificial: int = 0) -> tuple[list[fmpz], list[fmpz]]:
        """The objective followed by the duals, and each column's reduced cost, all times the determinant."""
        duals = self._duals(costs, artificial)
        return duals.entries(), (fmpz_mat([list(costs)]) * self.determinant - duals * self.matrix).entries()

    def _duals(self, costs: Sequence[int], artificial: int) -> fmpz_mat:
        return fmpz_mat([[artificial if column < 0 else costs[column] for column in self.columns]]) * self.inverse

    def _entering(self, costs: Sequence[int], allowed: Sequence[int], artificial: int) -> Iterator[int]:
        """A column with a gain, for as long as there is one. It is sought in short integers, and confirmed exactly."""
        rows = np.array([costs, *self.rows[1:]], object)[:, allowed]
        sizes = np.maximum(abs(rows).max(axis=1), 1)
        short = (rows * 2**20 // sizes[:, None]).astype(np.int64)
        # Gains are compared for columns of one length. Otherwise slacks wait, and the pivots are many times as many.
        short = short * 2**20 // (np.sqrt((short**2).sum(axis=0)).astype(np.int64) + 1)
        while True:
            duals = [-int(self.determinant), *map(int, self._duals(costs, artificial).entries()[1:])]
            weights = sizes * np.array(duals, object)
            at = int(((weights * 2**30 // abs(weights).max()).astype(np.int64) @ short).argmin())
            if rows[:, at] @ np.array(duals, object) < 0:
                yield allowed[at]
            elif (gains := self.prices(costs, artificial)[1])[best := max(allowed, key=gains.__getitem__)] > 0:
                yield best
            else:
                return

    def improve(self, costs: Sequence[int], allowed: Sequence[int], artificial: int = 0) -> bool:
        """Pivot to an optimum, if there is one. The lexicographic ratio test cannot cycle."""
        for entering in self._entering(costs, allowed, artificial) if allowed else ():
            check_time()
            step = (self.inverse * fmpz_mat([[row[entering]] for row in self.rows])).entries()
            if not (tied := [row for row, entry in enumerate(step) if entry > 0]):
                return False
            for at in range(len(self.rows)):
                if len(tied) > 1:
                    ratios = [fmpq(self.inverse[row, at], step[row]) for row in tied]
                    least = min(ratios)
                    tied = [row for row, ratio in zip(tied, ratios, strict=True) if ratio == least]
            (row,) = tied
            pivot, step[row] = step[row], step[row] - self.determinant
            leaving = fmpz_mat([[self.inverse[row, at] for at in range(len(self.rows))]])
            self.inverse = (self.inverse * pivot - fmpz_mat(len(step), 1, step) * leaving) / self.determinant
            self.columns[row], self.determinant = entering, pivot
        return True
