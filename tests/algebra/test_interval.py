import operator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbn.algebra.digits import rounded_text
from symbn.algebra.interval import Interval, UndecidedError


@given(st.fractions(), st.fractions(), st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]))
def test_an_operation_encloses_the_exact_result(a, b, operation):
    if b or operation is not operator.truediv:
        for left, right in (Interval.around(a), Interval.around(b)), (a, Interval.around(b)), (Interval.around(a), b):
            result = operation(left, right)
            assert result.low <= operation(a, b) <= result.high


@given(st.fractions().filter(bool), st.integers(-9, 9))
def test_a_power_encloses_the_exact_result(base, exponent):
    result = Interval.around(base) ** exponent
    assert result.low <= base**exponent <= result.high


@given(st.fractions(), st.integers(1, 20))
def test_digits_that_are_given_are_right(number, digits):
    with suppress(UndecidedError):
        assert Decimal(Interval.around(number).rounded_text(digits)) == Decimal(rounded_text(number, digits))


@pytest.mark.parametrize(
    "question", [lambda x: x == Fraction(1, 3), lambda x: bool(x - x), lambda x: x < x, lambda x: x.rounded_text(40)]
)
def test_what_the_bounds_cannot_settle_is_not_guessed(question):
    with pytest.raises(UndecidedError):
        question(Interval.around(Fraction(1, 3)))


def test_a_number_too_small_for_a_float_is_a_decimal():
    assert Interval.around(Fraction(1, 10**4000)).as_float() == Decimal("1e-4000")
