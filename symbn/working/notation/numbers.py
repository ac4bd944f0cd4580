"""How numbers are written: within the working, at the end of an answer, and as counts."""

from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

from symbn.algebra.digits import fraction_text, integer_text, rounded_text, terminating_text
from symbn.algebra.formula import Formula
from symbn.algebra.interval import Interval
from symbn.algebra.scalar import Scalar, decimal_text
from symbn.document.math import Math, Numeral, Word, row
from symbn.errors import counted
from symbn.working.notation.symbols import SymbolNotation

_LONGEST_FRACTION = 120
_BITS_IN_THE_WORKING = 99


class NumberNotation(SymbolNotation, frozen=True):
    def number(self, value: Scalar, fractions: Collection[Fraction] | bool = ()) -> Math:
        """A value inside the working: a decimal where it terminates, unless it is among `fractions` (True: any is).

        It is exact if `is_exact` says so, and else rounded.
        """
        if isinstance(value, Formula):
            return self.formula(value)
        if isinstance(value, Interval) or not self.is_exact(value):
            return Numeral(decimal_text(value, self.style.digits))
        value = Fraction(value)
        as_fraction = fractions if isinstance(fractions, bool) else value in fractions
        return Numeral((not as_fraction and terminating_text(value)) or fraction_text(value))

    def formula(self, value: Formula, *, rounding: bool = False) -> Math:
        """With `rounding`, its long coefficients have the reader's digits."""
        from symbn.working.formulas import Writer

        return Writer(self.model, self.letter, self.style, rounding).math(value)

    def is_exact(self, value: Scalar) -> bool:
        """Whether `number` writes the value in full."""
        if isinstance(value, Fraction | int):
            return self.style.fits(
                max(value.numerator.bit_length(), value.denominator.bit_length()), _BITS_IN_THE_WORKING
            )
        return not isinstance(value, Interval)

    def outcome(self, value: Scalar) -> list[Math]:
        """The end of a final answer, as cells: `= 891/2491` and `≈ 0.357688`."""
        return [row(sign, math) if sign else math for sign, math in self.outcome_parts(value)]

    def outcome_parts(self, value: Scalar, decimal: str = "") -> list[tuple[str, Math]]:
        """Each relation with what follows it. `decimal` is given for a value that is not rounded to the nearest.

        A very long fraction is given by its size, which has no relation before it.
        """
        if isinstance(value, Formula):
            exact = self.formula(value)
            rough = self.formula(value, rounding=True) if self.style.rounds else exact
            return [("=", exact)] if rough == exact else [("=", exact), ("≈", rough)]
        decimal = decimal or decimal_text(value, self.style.digits)
        if isinstance(value, Interval) or not self.style.exact:
            return [("≈", Numeral(decimal))]
        fraction, rounded = (
            fraction_text(value),
            ("=" if Fraction(Decimal(decimal)) == value else "≈", Numeral(decimal)),
        )
        if self.style.fits(len(fraction), _LONGEST_FRACTION):
            return [rounded] if decimal == fraction else [("=", Numeral(fraction)), rounded]
        above, below = len(integer_text(abs(value.numerator))), len(integer_text(value.denominator))
        return [rounded, ("", Word(f"(exactly, {above:,} digits over {below:,}{self.style.more})"))]


def there_are(count: int, noun: str) -> str:
    """`There is 1 path`, or `There are 2 paths`."""
    return f"There {'is' if count == 1 else 'are'} {counted(count, noun)}"


def count_text(count: int, noun: str = "", plural: str = "") -> str:
    """`1,024`, `1 row` or `about 1.27e30 rows`."""
    if count < 10**15:
        return counted(count, noun, plural) if noun else f"{count:,}"
    about = f"about {rounded_text(Fraction(count), 3)}"
    return f"{about} {plural or noun + 's'}" if noun else about
