"""What `sensitivity` and `tune` offer: letters, weights and utilities, and nothing that a rule fixes."""

from fractions import Fraction
from math import log

import pytest
import sympy
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import symbn
from benchmarks.generated import chain
from symbn.engine import screening
from symbn.language.questions import read_query
from symbn.model.changes import expanded
from symbn.model.questions import Operation
from tests import oracle
from tests.questions import varying
from tests.questions.test_sensitivity import ranking

PAIR = symbn.parse("let p = 0.1, q = 0.25\nP(A) = p; P(B) = q\nBoth = A and B")
GATES = symbn.parse("P(A) = 0.01; P(B) = 0.02\nP(Top | A, B):\n F, F: 0\n else: 1")
TENTHS = st.integers(1, 9).map(lambda n: Fraction(n, 10))


def slopes(network, question):
    return {row["entry"]: row["value"] for row in network.ask(question).rows}


def by_listing(text, question, x):
    """The oracle's answer when the X in a network's text is this number."""
    network = symbn.parse(text.replace("X", f"({x})"))
    model = network.ask(question)._solved.problem.model
    asked = read_query(model, f"({question})").question
    return oracle.probability(expanded(model), asked.event, asked.given, ())


@settings(max_examples=8)
@given(st.lists(TENTHS, min_size=3, max_size=3), st.integers(0, 2))
def test_a_weight_follows_the_oracles_hyperbola(numbers, at):
    def text(cells):
        return "P(A) = 0.3; P(B) = 0.6\nP(Y | A, B) = noisy-or({}, {}, leak = {})".format(*cells)

    name = ["weight(Y = T | A = T)", "weight(Y = T | B = T)", "leak(Y = T)"][at]
    (row,) = (row for row in symbn.parse(text(numbers)).sensitivity("P(a | y)").rows if row["entry"] == name)
    assert (row["kind"], row["current"]) == ("weight", numbers[at])
    for x in Fraction(1, 7), Fraction(1, 2), Fraction(1):
        expected = by_listing(text([*numbers[:at], "X", *numbers[at + 1 :]]), "P(a | y)", x)
        assert (row["a"] * x + row["b"]) / (row["c"] * x + row["d"]) == expected


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("P(A) = X; P(B | A) = X^2; P(B | ~A) = 1 - X", "P(a | b)"),
        ("P(A, B):\n T, T: X\n T, F: 0.5 - X\n F, T: 0.1\n F, F: 0.4", "P(a | b)"),
        ("P(R[0]) = 0.5\nP(R[t] | R[t-1]) = X; P(R[t] | ~R[t-1]) = 0.2\nP(S) = 0.5", "P(R[2] | R[0])"),
    ],
)
def test_a_letter_is_ranked_and_tuned_wherever_it_stands(text, question):
    network = symbn.parse("let p = 0.3\n" + text.replace("X", "p"))
    (row,) = (row for row in network.sensitivity(question).rows if row["kind"] == "letter")
    x, now = sympy.Symbol("x"), Fraction(3, 10)
    function = row.get("function") or (row["a"] * x + row["b"]) / (row["c"] * x + row["d"])
    assert function.subs(x, Fraction(1, 7)) == by_listing(text, question, Fraction(1, 7))
    assert row["value"] == function.diff(x).subs(x, now) == network.sensitivity(question, over="p").rows[0]["value"]
    assert row["elasticity"] == row["value"] * now / by_listing(text, question, now)
    (change,) = network.tune(question, ">=", by_listing(text, question, Fraction(2, 5)), over="letters").rows
    assert change["value"] == Fraction(2, 5)


def test_over():
    assert slopes(PAIR, "sensitivity(P(both)) over q, P(~A)") == {"P(A = F)": Fraction(-1, 4), "q": Fraction(1, 10)}
    assert list(slopes(PAIR, "sensitivity(P(both))")) == ["p", "P(A = T)", "q", "P(B = T)"]
    assert list(slopes(PAIR, "sensitivity(E[A + 2*B]) over letters with q = p/2")) == ["p"]
    rows = PAIR.tune("P(both)", "<=", 0.01, over=["p", sympy.Symbol("q")]).rows
    assert [row["value"] for row in rows] == [Fraction(1, 25), Fraction(1, 10)]
    assert [row["distance"] for row in rows] == pytest.approx([log(8 / 3), log(3)])


def test_a_table_of_zeros_and_ones_is_a_rule_unless_it_is_named():
    answer = GATES.ask("sensitivity(P(top))")
    assert (list(slopes(GATES, "sensitivity(P(top))")), answer.gates) == (["P(B = T)", "P(A = T)"], ["Top"])
    assert {row["entry"] for row in GATES.ask("tune(P(top) >= 0.1)").rows} == {"P(A = T)", "P(B = T)"}
    assert GATES.sensitivity("P(top)", over="Top").entries == 4


def test_utilities():
    network = symbn.parse("P(W) = 0.3\ndecision D: go, stay\nutility U | D, W:\n go, T: 10\n go, F: -2\n stay, *: 1")
    rows = {row["entry"]: row for row in network.sensitivity("MEU()").rows}
    assert (rows["P(W = T)"]["value"], rows["P(W = T)"]["stable"]) == (12, [Fraction(1, 4), 1])
    assert (rows["U(D = go, W = T)"]["value"], rows["U(D = go, W = T)"]["stable"]) == (Fraction(3, 10), [8, None])
    assert rows["U(D = stay, W = T)"]["value"] == 0
    assert network.ask("sensitivity(MEU()) with P(W) = 1/4").rows[0]["one_sided"]
    changes = {row["entry"]: row["value"] for row in network.ask("tune(EU(D = go) <= EU(D = stay))").rows}
    assert (changes["P(W = T)"], changes["U(D = stay, W = T)"]) == (Fraction(1, 4), 3)


@settings(max_examples=15, phases=[Phase.generate])
@given(varying.cases(), st.data())
def test_sifting_keeps_the_largest_slopes(case, data):
    model, first, _ = case
    result = ranking(model, Operation(first, (("-", data.draw(varying.probabilities(model))),)))
    analysis, rows = result._top(1000)
    kept = screening.sifted(model, [entry for entry, _ in rows], analysis.class_weights(), 1)
    sizes = {entry: abs(effect.first) for entry, effect in rows if effect.now != 1}
    assert [e for e in kept if e in sizes] == sorted(sizes, key=lambda e: (-sizes[e], e))[:1]


def test_a_long_chain_is_ranked_as_without_sifting(monkeypatch):
    network, question = symbn.parse(chain(60)), "sensitivity(P(X0 | X59))"
    sifted = str(network.ask(question))
    monkeypatch.setattr("symbn.questions.sensitivity.ranking._WORTH_SIFTING", 10**6)
    assert str(network.ask(question)) == sifted


@pytest.mark.parametrize(
    ("network", "clause", "legend", "high"),
    [
        (GATES, "", "20%", "0.012"),
        (GATES, "step 0.1", "0.1", "0.11"),
        (PAIR, "", "0.05", "0.15"),
        (PAIR, "step 50%", "50%", "0.15"),
    ],
)
def test_the_step_of_a_tornado(network, clause, legend, high):
    chart = network.plot(f"sensitivity(P(a)) {clause}").content
    assert (chart.legend[1], chart.swings[0].at_high) == (f"entry + {legend}", float(high))


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("sensitivity(P(both)) over Both", "fixed by a rule"),
        ("tune(P(both) > 0.5) over P(Both | A, B)", "fixed by a rule"),
        ("sensitivity(P(both)) over r", "no letter r"),
        ("sensitivity(P(both)) step 0", "above zero"),
        ("P(both) over p", "no use for"),
    ],
)
def test_refusals(question, words):
    with pytest.raises(symbn.SymbnError, match=words):
        PAIR.ask(question)


def test_the_long_run_varies_only_by_letters():
    network = symbn.parse("let s = 0.7\nP(R[0]) = 0.5\nP(R[t] | R[t-1]) = s; P(R[t] | ~R[t-1]) = 0.3")
    assert slopes(network, "sensitivity(P(R[inf]))") == {"s": Fraction(5, 6)}
    assert [row["value"] for row in network.ask("tune(P(R[inf]) >= 0.6)").rows] == [Fraction(4, 5)]
