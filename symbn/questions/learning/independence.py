"""Testing the independences that a graph asserts: G-tests, with Holm's correction for their number."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from math import erfc, sqrt
from typing import NamedTuple

import numpy as np

from symbn.graph.separators import minimal_separators
from symbn.model.data import Data, cross_table, strata
from symbn.model.model import Model
from symbn.model.table import Array
from symbn.questions.learning import Progress

LEVEL = 0.05
"""The chance of reporting any contradiction, if the network is right."""

RECORDS_PER_CELL = 5
# Williams' divisor grows without bound with a rare state, though G exceeds its degrees of freedom by less than this.
LARGEST_CORRECTION = 1.5
_NORMAL_QUANTILE = 1.6
_MOST_FREEDOM = 2000


class IndependenceTest(NamedTuple):
    """A test of `left ⊥ right | given`. `adjusted` is the p-value after Holm's correction."""

    left: int
    right: int
    given: tuple[int, ...]
    statistic: float
    freedom: int
    p_value: float
    adjusted: float = 1.0


class IndependenceTests(NamedTuple):
    tested: int
    untested: int
    """Those that the records are too few to test."""
    contradicted: tuple[IndependenceTest, ...]


def g_statistic(counts: Array) -> tuple[float, int]:
    """G = Σ_strata (2 / q) Σ O ln(O / E) and its degrees of freedom, from counts by stratum and two variables.

    Each stratum counts only the states that occur in it, and q is its Williams' correction. One with too few records
    for the χ² approximation is left out; that depends on its margins alone, so it does not bias the test.
    """
    down, across, totals = counts.sum(axis=2), counts.sum(axis=1), counts.sum(axis=(1, 2))
    rows, columns = np.count_nonzero(down, axis=1), np.count_nonzero(across, axis=1)
    kept = (rows > 1) & (columns > 1) & (totals >= RECORDS_PER_CELL * rows * columns)
    counts, down, across, totals = counts[kept], down[kept], across[kept], totals[kept]
    freedom = (rows[kept] - 1) * (columns[kept] - 1)
    expected = down[:, :, None] * across[:, None, :] / totals[:, None, None]
    ratios = np.divide(counts, expected, np.ones_like(expected), where=counts > 0)
    statistic = 2 * (counts * np.log(ratios)).sum(axis=(1, 2))
    one, other = (totals * ((margin > 0) / np.maximum(margin, 1)).sum(axis=1) - 1 for margin in (down, across))
    correction = np.minimum(1 + one * other / (6 * totals * freedom), LARGEST_CORRECTION)
    return float((statistic / correction).sum()), int(freedom.sum())


def chi_squared_tail(statistic: float, freedom: int) -> float:
    """P(χ² > statistic). Where the gamma function's series would not converge, by Wilson and Hilferty's cube root."""
    from mpmath import gammainc, inf

    if freedom > _MOST_FREEDOM:
        variance = 2 / (9 * freedom)
        return erfc(((statistic / freedom) ** (1 / 3) - 1 + variance) / sqrt(2 * variance)) / 2
    return float(gammainc(freedom / 2, statistic / 2, inf, regularized=True))


def asserted(model: Model, absent: set[int]) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """What the graph asserts: each variable ⊥ each earlier one, given its parents or what stands in for absent ones."""
    graph, order = model.graph, [variable for variable in model.graph.order if variable not in absent]
    for at, variable in enumerate(order):
        if not model.variables[variable].decision:
            parents = graph.parents[variable]
            for other in order[:at]:
                given: Sequence[int] | None = parents
                if not absent.isdisjoint(parents):
                    given = next(minimal_separators(graph, [variable], [other], barred=absent), None)
                if given is not None and other not in given:
                    yield variable, other, tuple(given)


def contradictions(model: Model, data: Data, progress: Progress) -> IndependenceTests:
    absent = {variable for variable in data.gaps if data.missing[variable].all()}
    pairs = len(model.variables) * (len(model.variables) - 1) // 2
    suspects, tested, untested = [], 0, 0
    numbered = lru_cache(1)(partial(strata, data))
    for left, right, given in asserted(model, absent):
        statistic, freedom = g_statistic(cross_table(data, given, numbered(given), left, right))
        tested, untested = tested + bool(freedom), untested + (not freedom)
        # Below this, the p-value is above the level whatever the degrees of freedom, and need not be computed.
        if freedom and statistic > freedom + _NORMAL_QUANTILE * sqrt(2 * freedom):
            p_value = chi_squared_tail(statistic, freedom)
            suspects.append(IndependenceTest(left, right, given, statistic, freedom, p_value))
        progress(tested + untested, pairs)
    contradicted, adjusted = [], 0.0
    for rank, test in enumerate(sorted(suspects, key=lambda test: (test.p_value, -test.statistic / test.freedom))):
        if (adjusted := max(adjusted, (tested - rank) * test.p_value)) > LEVEL:
            break
        contradicted.append(test._replace(adjusted=adjusted))
    return IndependenceTests(tested, untested, tuple(contradicted))
