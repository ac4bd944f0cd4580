"""The set of values of one letter for which some conditions on signs hold."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from symbn.algebra.formula import Exact
from symbn.algebra.functions import parts
from symbn.algebra.refined import Directed, Refined
from symbn.algebra.roots import Real, ascending, between, bounds_of, by_size, compare, decimal_of, real_roots


class Span(NamedTuple):
    """An interval, or a single point. None stands for no bound."""

    low: Real | None
    high: Real | None
    closed: tuple[bool, bool] = (True, True)

    @property
    def point(self) -> Real | None:
        return self.low if self.low == self.high else None

    def holds(self, x: Real) -> bool:
        above = 1 if self.low is None else compare(x, self.low)
        if above < 0 or (above == 0 and not self.closed[0]):
            return False
        below = 1 if self.high is None else compare(self.high, x)
        return below > 0 or (below == 0 and self.closed[1])

    def nearest(self, x: Real) -> Real:
        """The point itself, or the end that it is beyond."""
        x = x if self.low is None else max(x, self.low, key=by_size)
        return x if self.high is None else min(x, self.high, key=by_size)

    def inward(self, end: Real) -> Refined:
        """One of the ends as a decimal that lies in the span, however narrow. A single point has only its nearest."""
        if self.point is not None:
            return decimal_of(end)
        middle = None if self.low is None or self.high is None else between(self.low, self.high)
        return Directed(partial(bounds_of, end), 1 if end == self.low else -1, middle)

    def decimals(self) -> list[Refined | None]:
        return [None if end is None else self.inward(end) for end in (self.low, self.high)]


UNIT = Span(Fraction(0), Fraction(1))
EVERYWHERE = Span(None, None)


def sign_changes(formulas: Iterable[Exact]) -> list[Real]:
    """The zeros and poles of some formulas in one letter."""
    polynomials = dict.fromkeys(part for formula in formulas for part in parts(formula))
    return ascending(root for polynomial in polynomials for root in real_roots(polynomial))


def region(within: Span, cuts: Sequence[Real], test: Callable[[Real], bool]) -> list[Span]:
    """Where a test holds whose outcome can change only at the cuts: each cut is tried, and one point in each gap."""
    inner = [cut for cut in ascending(cuts) if within._replace(closed=(False, False)).holds(cut)]
    cells = [] if within.low is None else [Span(within.low, within.low)]
    if within.point is None:
        for low, high in pairwise([within.low, *inner, within.high]):
            cells.append(Span(low, high, (False, False)))
            if high is not None:
                cells.append(Span(high, high))
    found: list[Span] = []
    joined = False
    for cell in cells:
        if holds := test(between(cell.low, cell.high) if cell.point is None else cell.point):
            if joined:
                cell = Span(found[-1].low, cell.high, (found.pop().closed[0], cell.closed[1]))
            found.append(cell)
        joined = holds
    return found
