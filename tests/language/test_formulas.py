from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbn.algebra.formula import letter
from symbn.errors import LimitError, Source, SymbnError
from symbn.language.formulas import read_formula

p, q = letter("p"), letter("q2")


def combined(parts):
    """Pairs of a text and its value by Python's own operators."""
    return st.one_of(
        st.builds(lambda a, b, c: (f"({a[0]} - {b[0]}*{c[0]})", a[1] - b[1] * c[1]), parts, parts, parts),
        st.builds(lambda a, b, c: (f"({a[0]}-{b[0]}+{c[0]})", a[1] - b[1] + c[1]), parts, parts, parts),
        st.builds(lambda a, b: (f"({a[0]}/{b[0]}/2)", a[1] / b[1] / 2), parts, parts.filter(lambda part: part[1] != 0)),
        st.builds(lambda a: (f"(-{a[0]}**2)", -(a[1] ** 2)), parts),
    )


LEAVES = st.sampled_from([("p", p), ("q2", q), ("0.1", Fraction(1, 10)), ("3e-1", Fraction(3, 10)), ("2", Fraction(2))])


@given(st.recursive(LEAVES, combined, max_leaves=8))
def test_formulas_agree_with_python(pair):
    text, value = pair
    assert read_formula(text) == value
    assert read_formula(str(value)) == value


@pytest.mark.parametrize(
    ("text", "value"), [("2^3^2", 512), ("2^-1", Fraction(1, 2)), ("1 − 2 × 3 · 50 %", -2), ("+p", p), ("[p]", p)]
)
def test_spellings(text, value):
    assert read_formula(text) == value


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [("0.25*(1 p)", "p", "needs its *"), ("1/(p - p)", "1/(p - p)", "zero"), ("p^0.5", "p^0.5", "whole number")],
)
def test_errors_point_into_the_file(text, marked, words):
    source = Source("net.bif", f"first\n(yes) {text}, 0.5;")
    with pytest.raises(SymbnError) as caught:
        read_formula(text, source.line(2))
    _, offset, length = caught.value.place
    assert source.text[offset : offset + length] == marked
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "text", ["*".join(["10^99999"] * 1000), "+".join(f"1/{n}^50000" for n in range(11, 99))], ids=["product", "sum"]
)
def test_a_run_of_vast_numbers_is_refused(text):
    with pytest.raises(LimitError, match="digits"):
        read_formula(text)
