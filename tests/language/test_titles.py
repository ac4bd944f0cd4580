from fractions import Fraction

import pytest

import symbn

HEAD = "P(Burglary) = 1/2\nP(Alarm | Burglary):\n"
NEGATED = [
    *("P(not Alarm | Burglary)", "P(¬ Alarm)", "P(Alarm^c)", "P(Alarmᶜ)", "P(Ā | B)", "P(A')", "P(~A)", "P(-a)"),
    *("1 - P(Alarm)", "P(Alarm ≠ T)", "P(A != true)", "P(Alarm == F)", "P(A=F given B)", "not Alarm", "a⁰"),
]
REVERSED = [
    "B P(A=F) P(A=T)",
    "B P(¬A) P(A)",
    "B a0 a1",
    "F T",
    "false true",
    "B\\A F T",
    "P(A=0) P(A=1)",
    "If no yes",
    "B 0 1",
]


def alarm(table):
    return symbn.parse(HEAD + table).ask("P(alarm | burglary)").value


@pytest.mark.parametrize("title", NEGATED)
def test_a_negated_title_gives_the_false_entry(title):
    assert alarm(f"B {title}\nT .1\nF .8") == Fraction(9, 10)


@pytest.mark.parametrize("title", ["P(Alarm | Burglary)", "P(A)", "P(a | b)", "Probability", "P", "P(A = true)"])
def test_a_plain_title_gives_the_true_entry(title):
    assert alarm(f"B {title}\nT .9\nF .2") == Fraction(9, 10)


@pytest.mark.parametrize("titles", REVERSED)
def test_titles_set_the_order_of_the_states(titles):
    assert alarm(f"{titles}\nT .1 .9\nF .8 .2") == Fraction(9, 10)


@pytest.mark.parametrize(
    "titles",
    [
        "B P(A=Flase) P(A=T)",
        "A\\B F T",
        "B P(B | A)",
        "B P(A=F)",
        "P(B=F) P(B=T)",
        "B P(A=F) other",
        "B absent present",
    ],
)
def test_a_title_that_could_swap_entries_is_refused(titles):
    with pytest.raises(symbn.SymbnError, match="title"):
        alarm(f"{titles}\nT .1 .9\nF .9 .1")


def test_titles_of_states_alone_need_none_for_the_parents():
    text = "P(A) = 1; P(B) = 1; G: x, y, z\nP(G | A, B):\nz x y\n" + "".join(
        f"{a} {b} .5 .3 .2\n" for a in "TF" for b in "TF"
    )
    assert symbn.parse(text).ask("P(z)").value == Fraction(1, 2)


def test_a_child_called_f_is_not_taken_for_its_state():
    assert symbn.parse("P(R) = 1\nP(F | R):\nR F T\nT .1 .9\nF .8 .2").ask("P(F = T)").value == Fraction(9, 10)


def test_shortened_titles_set_the_order_of_the_parents():
    text = "P(Burglary) = .1; P(Earthquake) = .2\nP(Alarm | Burglary, Earthquake):\n{} P(A)\n"
    text += "t t 1\nt f .29\nf t .94\nf f 0"
    assert symbn.parse(text.format("E B")).ask("P(alarm | burglary, ~earthquake)").value == Fraction(94, 100)
    with pytest.raises(symbn.SymbnError, match="some of the parents"):
        symbn.parse(text.format("Quake Burglary"))


def test_a_row_may_name_its_parent():
    assert alarm("Burglary=F .2\nBurglary=T .9") == Fraction(9, 10)


def test_shortened_titles_set_the_order_of_the_states():
    assert symbn.parse("A: low, high\nP(A):\nhi lo\n.2 .8").ask("P(low)").value == Fraction(4, 5)


@pytest.mark.parametrize("table", ["A P(A)\nT .1\nF .2", "x\n|\n:", "B P(A" + " " * 50_000 + "x)\nT .1"], ids=range(3))
def test_misshapen_titles_are_errors(table):
    with pytest.raises(symbn.SymbnError):
        symbn.parse(f"P(B) = .1; P(C) = .2\nP(A | B, C):\n{table}")
