from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from symbn.algebra.digits import exact_text, fraction, fraction_text, read_number, rounded_text
from symbn.algebra.scalar import operate
from symbn.errors import LimitError, SymbnError

numbers = st.one_of(st.fractions(), st.decimals(allow_nan=False, allow_infinity=False, places=7).map(Fraction))


@given(numbers, st.integers(-500, 500), st.integers(1, 30))
@example(Fraction(9999995, 10**7), 0, 6)
@example(Fraction(1234565, 10**7), 0, 6)
def test_rounding_agrees_with_decimal_division(number, power, digits):
    number *= Fraction(10) ** power
    expected = Context(digits, ROUND_HALF_UP).divide(Decimal(number.numerator), Decimal(number.denominator))
    assert Decimal(rounded_text(number, digits)) == expected


@given(numbers)
def test_exact_text_reads_back(number):
    assert read_number(exact_text(number)) == number


@given(st.integers(), st.integers().filter(bool), st.integers(0, 20_000))
def test_long_fractions_are_in_lowest_terms(top, bottom, power):
    made = fraction(top * 3**power, bottom * 3**power)
    assert made.as_integer_ratio() == Fraction(top, bottom).as_integer_ratio()
    assert type(made.numerator) is type(made.denominator) is int


def test_ten_thousand_digits_print_and_read():
    number = Fraction(10**10_000 + 1, 3)
    assert fraction_text(number) == "1" + "0" * 9999 + "1/3"
    assert read_number(fraction_text(number)) == number


@pytest.mark.parametrize("text", ["", ".", "1e", "nan", "inf", "1/0", "١", "1_0"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(SymbnError):
        read_number(text)


def test_numbers_past_the_limit_are_refused():
    with pytest.raises(LimitError):
        read_number("1e-999999999")
    with pytest.raises(LimitError):
        operate("^", Fraction(9), Fraction(9**9))
