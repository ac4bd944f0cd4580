"""Reverse passes and an inference for each number give the same rows, and a chart is refused where its question is."""

from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symbn

WEIGHTS = st.sampled_from([0, 0, 1, 2, 3, 5])
FORMULAS = ["P(A = x | B = x)", "P(B = y)", "P(A = x | B = x) - P(B = y | A = y)", "P(A = x) / P(B = y)"]


def rows(size):
    weights = st.lists(WEIGHTS, min_size=size, max_size=size).filter(sum)
    return weights.map(lambda row: ", ".join(f"{weight}/{sum(row)}" for weight in row))


def answer(network, question):
    try:
        found = network.ask(question).json()["rows"]
    except symbn.SymbnError as error:
        return type(error)
    return {row["entry"]: {key: value for key, value in row.items() if key != "stable"} for row in found}


@settings(max_examples=15)
@given(rows(3), st.tuples(rows(2), rows(2), rows(2)), st.sampled_from(FORMULAS), st.sampled_from(["> 0", "<= 0.3"]))
def test_both_routes_give_the_same_rows(prior, table, formula, constraint):
    network = symbn.parse("A: x, y, z\nB: x, y\nP(A) = {}\nP(B | A):\n x: {}\n y: {}\n z: {}".format(prior, *table))
    asked = [f"tune({formula} {constraint})", f"sensitivity({formula})"]
    asked = [f"{question} over A, B{clause}" for question in asked for clause in ("", " sharing equally")]
    by_passes = [answer(network, question) for question in asked]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("symbn.questions.sensitivity.candidates.is_in_probabilities", lambda *_: False)
        assert [answer(network, question) for question in asked] == by_passes


def test_sharing_equally_is_measured_from_the_row_as_it_is():
    network = symbn.parse("A: x, y, z\nP(A) = 0.2, 0.7, 0.1\ndecision D: go\nutility U | A:\n x: 1\n y: 0\n z: 0")
    (row,) = network.ask("tune(MEU() >= 0.4) over P(A = x) sharing equally").rows
    assert row["distance"] == pytest.approx(log((0.3 / 0.1) / (0.3 / 0.7)))


@pytest.mark.parametrize(
    ("network", "constraint", "words"),
    [
        ("P(A) = 1 - 2*p^2\nlet p = 0.5", "<= 0", "nearest: p = √2/2"),
        ("P(A) = p\nlet p = 0", "> 0", "just past: p = 0"),
    ],
)
def test_a_change_from_or_to_zero_is_infinitely_far(network, constraint, words):
    tuned = symbn.parse(network).ask(f"tune(P(a) {constraint}) over p")
    assert tuned.rows[0]["distance"] is None
    assert words in str(tuned)


def test_a_long_tail_does_not_pass_for_interaction():
    network = symbn.parse("P(A) = p; P(B) = q")
    found = network.ask("spread(P(a)^2 + P(b)^2) with p ~ Beta(0.5, 100), q ~ Beta(0.5, 100)")
    assert sum(row["share"] for row in found.rows) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("question", ["sensitivity({})", "diff({}, P(U))", "solve({} = 0.6, P(U))"])
def test_a_confounded_effect_has_no_chart(question):
    text = "hidden U\nP(U) = 0.3\nP(X | U) = 0.9; P(X | ~U) = 0.2\n"
    text += "P(Y | X, U):\n T,T: 0.9\n T,F: 0.5\n F,T: 0.4\n F,F: 0.1"
    with pytest.raises(symbn.NotIdentifiedError):
        symbn.parse(text).plot(question.format("P(y | do(x))"))


def test_a_tornado_of_zeros_takes_a_fixed_step():
    network = symbn.parse("P(A) = 0.01\nP(B | A) = 0.9; P(B | ~A) = 0")
    assert network.plot("sensitivity(P(a | b))").content.legend[1] == "entry + 0.05"


@pytest.mark.parametrize("question", ["solve(P(b | j) = 0.5, P(B))", "P(b | j) in terms of P(B)"])
def test_a_threshold_is_the_only_level(question):
    _, level = symbn.load("burglary").plot(question, threshold=0.25).content.series
    assert (level.x, level.y, level.style) == ((0, 1), (0.25, 0.25), "reference")
