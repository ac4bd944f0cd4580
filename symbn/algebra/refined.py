"""Real numbers that are known to any number of digits: roots, logarithms, and fractions too long to print."""

from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, TypeAlias

from symbn.algebra.digits import rounded_text
from symbn.algebra.formula import from_flint, to_flint
from symbn.algebra.interval import Interval, UndecidedError
from symbn.algebra.scalar import Scalar

if TYPE_CHECKING:
    from flint import arb

Bounds: TypeAlias = tuple[Fraction, Fraction]
_WIDE = Context(24, Emin=MIN_EMIN, Emax=MAX_EMAX)


class Refined(Interval):
    """A number given only by its decimal, whose interval narrows until the digits that are asked for are settled.

    `bounds(bits)` encloses it ever more closely. It is for reading, not for arithmetic.
    """

    __slots__ = ("bounds",)

    def __init__(self, bounds: Callable[[int], Bounds]) -> None:
        super().__init__(-inf, inf)
        self.bounds = bounds

    def rounded_text(self, digits: int) -> str:
        bits = 4 * digits + 64
        while True:
            low, high = self.bounds(bits)
            if (text := rounded_text(low, digits)) == rounded_text(high, digits):
                return text
            bits *= 2

    def as_float(self) -> float | Decimal:
        decimal = Decimal(self.rounded_text(17))
        return float(decimal) if abs(decimal.adjusted()) < 300 else decimal


class _Rational(Refined):
    __slots__ = ("number", "texts")

    def __init__(self, number: Fraction) -> None:
        super().__init__(lambda _: (number, number))
        self.number = number
        self.texts: dict[int, str] = {}

    def rounded_text(self, digits: int) -> str:
        """Remembered, since the same number may fill a column of a long table."""
        if digits not in self.texts:
            self.texts[digits] = rounded_text(self.number, digits)
        return self.texts[digits]


def decimal(number: Fraction) -> Refined:
    return _Rational(number)


def irrational(compute: Callable[..., "arb"], *arguments: Fraction) -> Refined:
    """The value of a function on FLINT's balls, which must be irrational.

    >>> irrational(lambda x: x.log(), Fraction(2)).rounded_text(10)
    '0.6931471806'
    """

    def bounds(bits: int) -> Bounds:
        from flint import arb, ctx

        while True:
            with ctx.workprec(bits):
                ball = compute(*(arb(to_flint(argument)) for argument in arguments))
            if ball.is_finite():
                return ends_of(ball)
            bits *= 2

    return Refined(bounds)


def ends_of(ball: "arb") -> Bounds:
    middle, radius = from_flint(ball.mid().fmpq()), from_flint(ball.rad().fmpq())
    return middle - radius, middle + radius


def square_root(number: Interval) -> Interval:
    """Decimal's square root is correctly rounded, so its neighbours enclose the true one."""
    low, high = map(_WIDE.sqrt, number.ends)
    return Interval(_WIDE.next_minus(low), _WIDE.next_plus(high))


class _Lenient(Interval):
    """One of many numbers in a table, which is given to fewer digits sooner than have them all worked exactly."""

    __slots__ = ()

    def rounded_text(self, digits: int) -> str:
        try:
            return super().rounded_text(digits)
        except UndecidedError:
            if digits == 1:
                raise
            return self.rounded_text(min(digits - 1, _WIDE.prec))


def settled(number: Scalar) -> Scalar:
    """The number, or None if it is an interval too wide to give a float: a zero that floats cannot prove, mostly."""
    if type(number) is not Interval:
        return number
    try:
        number.as_float()
    except UndecidedError:
        return None
    return _Lenient(number.low, number.high)
