"""The measures of how a formula moves with one number. In floats, whatever the error bound cannot settle is None."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import isqrt

from msgspec import Struct

from symbn import limits
from symbn.algebra.formula import Exact, Formula, letter
from symbn.algebra.functions import hyperbola
from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.refined import decimal, irrational, settled, square_root
from symbn.algebra.regions import Span
from symbn.algebra.roots import Root
from symbn.algebra.scalar import Numeric, Scalar, magnitude
from symbn.errors import LimitError, SymbnError
from symbn.questions.sensitivity.chain_rule import Taylor
from symbn.questions.sensitivity.one_way import Hyperbola, Variation


class Effect(Struct, frozen=True, eq=False, dict=True):
    """The formula's `value` and its derivatives, by a number that is `now` this."""

    now: Fraction
    value: Numeric
    first: Numeric
    second: Numeric
    has_stable: bool

    @cached_property
    def whole(self) -> Exact | None:
        """The formula in x. None in floats, and where it is too long."""
        raise NotImplementedError

    @cached_property
    def hyperbola(self) -> Hyperbola | None:
        """None if the formula is not known to be one in this number."""
        if isinstance(self.whole, Fraction):
            return Hyperbola(self.now, self.value)
        if self.whole is None or hyperbola(self.whole, "x") is None:
            return None
        c = -self.second / (2 * self.first)
        return Hyperbola(self.now, self.value, self.first + self.value * c, c)

    def at(self, x: Fraction) -> Numeric | None:
        """The formula's value when the number is x. None where it is undefined, or floats cannot tell."""
        raise NotImplementedError

    @cached_property
    def stable(self) -> Sequence[Numeric | Root | None] | None:
        """The interval in which the conclusion stands."""
        raise NotImplementedError

    def stable_decimals(self) -> Sequence[Numeric | None] | None:
        """That interval rounded inward, so that the conclusion is the same at both ends."""
        raise NotImplementedError

    @property
    def is_probability(self) -> bool:
        """Whether the number is from 0 to 1."""
        return True

    @property
    def is_settled(self) -> bool:
        """Whether the error bounds settle all that a printed ranking shows."""
        return True

    @property
    def elasticity(self) -> Numeric | None:
        """x f′/f: the answer's change in percent, for one percent of the number."""
        with suppress(UndecidedError):
            return (self.now and self.now * self.first) / self.value if self.value else None
        return None

    @property
    def largest(self) -> Numeric | None:
        """The largest |derivative| on [0, 1]. It is where the denominator is least, at an end."""
        with suppress(UndecidedError):
            if self.is_probability and (curve := self.hyperbola) is not None:
                least = curve.d + _negative_part(curve.c)
                return settled(magnitude(self.first) / (least * least)) if least > 0 else None
        return None

    @property
    def vertex(self) -> Numeric | None:
        """The vertex proximity: how far the entry is from where the |derivative| is 1. A straight line has none."""
        with suppress(UndecidedError):
            if (curve := self.hyperbola) is not None and curve.c and self.first:
                return settled(_to_vertex(magnitude(self.first), curve.c))
        return None

    def measures(self) -> dict[str, Scalar | None]:
        """The numbers that every row has, by their keys."""
        curve = self.hyperbola
        numbers = {"value": self.first, "elasticity": self.elasticity, "second": self.second}
        numbers |= {"largest": self.largest, "vertex": self.vertex}
        numbers |= zip("abcd", (curve.a, curve.b, curve.c, curve.d) if curve else [None] * 4, strict=True)
        return {key: settled(number) for key, number in numbers.items()}

    def extras(self) -> dict[str, Scalar | bool | None]:
        """The formula in x if it is no hyperbola, and a bound on a derivative that is not settled."""
        found: dict[str, Scalar | bool | None] = {}
        if self.hyperbola is None and self.whole is not None:
            found["function"] = self.whole
        if isinstance(self.first, Interval) and settled(self.first) is None:
            found["at_most"] = decimal(2 * Fraction(max(map(abs, self.first.ends))))
        return found


class EntryEffect(Effect, frozen=True, eq=False, dict=True):
    """That of an entry, from reverse passes."""

    variation: Variation

    @cached_property
    def whole(self) -> Exact | None:
        if not isinstance(self.value, Interval):
            with suppress(LimitError):
                whole = self.variation.function(self.variation.analysis.expression, letter("x"))
                return None if isinstance(whole, Formula) and whole.digits > limits.LISTED_DIGITS else whole
        return None

    @cached_property
    def hyperbola(self) -> Hyperbola | None:
        analysis, at, hyperbolas, lines = self.variation
        if analysis.expression in hyperbolas:
            moves = isinstance(self.first, Interval) or self.first
            return hyperbolas[analysis.expression] if moves else Hyperbola(at, self.value)
        return super().hyperbola if lines else Hyperbola(at, self.value)

    def at(self, x: Fraction) -> Numeric | None:
        analysis, _, hyperbolas, _ = self.variation
        with suppress(ZeroDivisionError, SymbnError, UndecidedError):
            return analysis.taylor({question: Taylor(curve(x)) for question, curve in hyperbolas.items()}).value
        return None

    @cached_property
    def stable(self) -> list[Numeric] | None:
        """The admissible interval of a single probability, in which its variable's most probable state stays so.

        If several states tie, it is for the first.
        """
        if not self.has_stable:
            return None
        at, low, high = self.variation.at, [], []
        with suppress(UndecidedError):
            for shares, slopes in self.variation.lines:
                best = max(range(len(shares)), key=shares.__getitem__)
                for state in (state for state in range(len(shares)) if state != best):
                    lead, gain = shares[best] - shares[state], slopes[best] - slopes[state]
                    if at and lead - gain * at < 0:
                        low.append(at - lead / gain)
                    elif at != 1 and lead + gain * (1 - at) < 0:
                        high.append(at - lead / gain)
            return [max([Fraction(0), *low]), min([Fraction(1), *high])]
        return None

    def stable_decimals(self) -> Sequence[Numeric | None] | None:
        if self.stable is None:
            return None
        low, high = (Fraction(e.ends[1 - at]) if isinstance(e, Interval) else e for at, e in enumerate(self.stable))
        ends = Span(low, high).decimals() if low <= high else [None, None]
        return [None if settled(end) is None else rounded for end, rounded in zip(self.stable, ends, strict=True)]

    @property
    def is_settled(self) -> bool:
        if self.hyperbola is None or (self.has_stable and self.stable is None):
            return False
        return all(settled(number) is not None for number in (self.first, self.elasticity, *(self.stable or ())))


def effect_of(variation: Variation, has_stable: bool) -> EntryEffect:
    return EntryEffect(variation.at, *variation.taylor, has_stable, variation)


def _negative_part(number: Numeric) -> Numeric:
    """min(number, 0), even of an interval around 0."""
    if isinstance(number, Interval):
        return Interval(min(number.low, 0), min(number.high, 0))
    return min(number, Fraction(0))


def _to_vertex(size: Numeric, c: Numeric) -> Numeric:
    """|1 − √|f′|| / |c|."""
    if isinstance(size, Interval) or isinstance(c, Interval):
        return abs(1 - square_root(Interval.around(size))) / magnitude(c)
    if (root := Fraction(isqrt(size.numerator), isqrt(size.denominator))) ** 2 == size:
        return decimal(abs((1 - root) / c))
    return irrational(lambda size, c: abs((1 - size.sqrt()) / c), size, c)
