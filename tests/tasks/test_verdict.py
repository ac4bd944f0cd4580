from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbn
from symbn.tasks.verdict import grade

BURGLARY = symbn.load("burglary")


@given(st.integers(-3000, 3000), st.integers(0, 3), st.integers(-1, 2))
def test_grades_agree_with_decimal_rounding(thousandths, places, off):
    value, unit = Decimal(thousandths).scaleb(-3), Decimal(1).scaleb(-places)
    claimed = value.quantize(unit, ROUND_DOWN) + off * unit
    fits = {
        "exact": claimed == value,
        "rounded": claimed and claimed == value.quantize(unit, ROUND_HALF_UP),
        "truncated": claimed and claimed == value.quantize(unit, ROUND_DOWN),
        "wrong": True,
    }
    assert grade(Fraction(value), Fraction(claimed), Fraction(unit)) == next(name for name in fits if fits[name])


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("P(B | J, M) == 592242590/2084100239", "exact"),
        ("P(B | J, M) == P(j, m | b) * P(b) / P(j, m)", "exact"),
        ("P(J | B) == 0.849017000", "exact"),
        ("P(B | J, M) == .3", "rounded"),
        ("P(B | J, M) == 28.42%", "rounded"),
        ("P(B | J, M) == 2.84e-1", "rounded"),
        ("P(B | J, M) == 2.84 * 10^-1", "rounded"),
        ("P(B | J, M) == 28.41%", "truncated"),
        ("P(B | J, M) == 0.280", "wrong"),
        ("P(B | J, M) == 284/1000", "wrong"),
        ("P(B | J, M) == 0", "wrong"),
        ("P(B) == 0.00", "wrong"),
        ("P(B) - P(B | J, M) == -0.283", "rounded"),
        ("1 / P(B | J) == 6e1", "rounded"),
    ],
)
def test_a_number_is_judged_as_it_was_written(claim, verdict, exact):
    assert BURGLARY.ask(claim, exact=exact).verdict == verdict


def test_formulas_are_equal_or_wrong():
    net = symbn.parse("P(A) = p; P(B | A) = q; P(B | ~A) = 1 - q")
    assert net.ask("P(a | b) == p*q / (p*q + (1 - p)*(1 - q))").verdict == "exact"
    assert net.ask("P(a | b) == 0.5").verdict == "wrong"
    assert net.ask("P(a | b) == q*p").slip == "not normalised"


@pytest.mark.parametrize(
    ("name", "question", "mistake", "slip"),
    [
        ("burglary", "P(B | J, M)", "P(b, j, m)", "not normalised"),
        ("burglary", "P(B | J, M)", "P(j, m | b)", "conditional reversed"),
        ("burglary", "P(B | J, M)", "P(~b | j, m)", "complement"),
        ("burglary", "P(B | J, M)", "P(b)", "evidence ignored"),
        ("burglary", "P(B | J)", "P(j | b) / (P(j | b) + P(j | ~b))", "prior left out"),
        ("burglary", "P(B | J, M)", "P(b, j, m) / (P(j) * P(m))", "evidence treated as independent"),
        (
            "burglary",
            "P(B | J, M)",
            "1 / (1 + P(~b) * P(j | ~b) * P(m | ~b) / (P(b) * P(j | b) * P(m | b)))",
            "evidence treated as independent",
        ),
        ("burglary", "P(j, m)", "P(j) * P(m)", "events treated as independent"),
        ("burglary", "P(B | J)", "100 * P(b | j)", "percent sign left out"),
        ("sprinkler", "P(R | do(S))", "P(r | s)", "intervention treated as evidence"),
        ("burglary", "P(B | J, M)", "1/7", None),
    ],
)
def test_the_slip_is_found_from_four_digits(name, question, mistake, slip):
    net = symbn.load(name)
    answer = net.ask(f"{question} == {float(net.ask(mistake).value):.4g}")
    assert (answer.verdict, answer.slip, answer.value) == ("wrong", slip, net.ask(question).value)
    assert slip is None or slip in str(answer)


def test_a_slip_that_is_undefined_is_passed_over():
    net = symbn.parse("P(A) = 0; P(B | A) = 0.5; P(B | ~A) = 0.25")
    assert net.ask("P(a | b) == 0.5").verdict == "wrong"


def test_a_side_without_a_value_is_refused():
    with pytest.raises(symbn.SymbnError, match="left side"):
        symbn.parse("A -> B").ask("P(b) == 0.5")
