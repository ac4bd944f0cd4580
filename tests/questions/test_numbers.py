"""Numbers as states: comparisons in events, means, variances, inequalities, and the working of compound events."""

from fractions import Fraction
from itertools import product
from math import comb

import hypothesis
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import symbn
from symbn.engine.posing import pose
from symbn.engine.problem import Settings
from symbn.language.questions import read_event, read_term
from symbn.model.events import ALWAYS, Compare, applied, term_of
from symbn.model.gates import lower
from symbn.model.questions import NO_CLAUSES, Probability
from symbn.model.spelling import term_text
from symbn.questions.dispatch import solve
from symbn.questions.moments import Mean, Variance
from symbn.questions.probability.cases import ByCases
from tests import oracle, strategies

DICE = symbn.parse("D1, D2, D3: 1..6\nP(D1) = uniform\nP(D2) = P(D1)\nP(D3) = P(D1)")
SLOTS = symbn.parse("W1, W2, W3: bar, bell, lemon, cherry\nP(W1) = uniform\nP(W2) = P(W1)\nP(W3) = P(W1)")
MIXED = symbn.parse(
    "X: -1, 0, 1\nW: sun, rain\nP(X) = 0.2, 0.3, 0.5\nP(W) = 0.7, 0.3\nP(A) = 0.5\nP(T) = 0.2\nP(E | A): T 0.9; F 0.3\n"
    'P("X-ray") = 0.1'
)
NUMERIC = strategies.models(min_size=3, max_size=5, numeric=True)
FEWER = hypothesis.settings(max_examples=hypothesis.settings.default.max_examples // 2)


def solved(model, question, **settings):
    return solve(pose(model, NO_CLAUSES, Settings(**settings)), question)


def coins(count, p):
    names = [f"C{at}" for at in range(count)]
    return symbn.parse("".join(f"P({name}) = {p}\n" for name in names)), " + ".join(names)


@pytest.mark.parametrize(
    "text, meaning",
    [
        ("D1+D2=7", lambda a, b, c: a + b == 7),
        ("D1 = D2 = D3", lambda a, b, c: a == b == c),
        ("D1 != D2", lambda a, b, c: a != b),
        ("D1 + 2*D2 > 9", lambda a, b, c: a + 2 * b > 9),
        ("2D1-3D2>-4", lambda a, b, c: 2 * a - 3 * b > -4),
        ("2 <= D1 < 5", lambda a, b, c: 2 <= a < 5),
        ("D1 < D2 ≤ D3", lambda a, b, c: a < b <= c),
        ("D1 in 1..3, D2 not in 2..6", lambda a, b, c: a <= 3 and b == 1),
        ("D1 + D2 in {7, 11} or D3 = 1", lambda a, b, c: a + b in (7, 11) or c == 1),
        ("D1 = D2-1", lambda a, b, c: a == b - 1),
        ("-D1^2 + D2 * D3 > 0", lambda a, b, c: b * c > a**2),
        ("(D1 + D2 + D3) / 3 >= 3.5", lambda a, b, c: a + b + c >= 10.5),
        ("D1 / D2 / 2 = 1", lambda a, b, c: a == 2 * b),
        ("max(D1, D2, D3) - min(D1, D2, D3) = abs(D1 - D2)", lambda a, b, c: min(a, b) <= c <= max(a, b)),
        ("not D1 + D2 = 2(D3 - 1)", lambda a, b, c: a + b != 2 * (c - 1)),
        ("(D1 = 6) + (D2 = 6) + (D3 > 4) >= 2", lambda a, b, c: (a == 6) + (b == 6) + (c > 4) >= 2),
    ],
)
def test_a_comparison_means_what_it_does_in_python(text, meaning):
    count = sum(meaning(*throw) for throw in product(range(1, 7), repeat=3))
    answer = DICE.ask(f"P({text})")
    assert answer.value == Fraction(count, 216) == DICE.ask(answer.question).value


@pytest.mark.parametrize(
    "text, same",
    [
        ("A = T", "a"),
        ("A = (T)", "a and t or ~a and ~t"),
        ("A = E", "a and e or ~a and ~e"),
        ("-A = T", "~a"),
        ("X = -1", "X < 0"),
        ("X = 1.0", "X = 1"),
        ("X-ray + A = 2", '"X-ray", a'),
        ("A + ~E = 2", "a, ~e"),
        ("sun + a > 1", "W = sun, a"),
    ],
)
def test_a_state_or_a_name_comes_before_arithmetic(text, same):
    assert MIXED.probability(text).value == MIXED.probability(same).value


@pytest.mark.parametrize(
    "text, cause",
    [
        ("P(X = 7)", "X has no state 7"),
        ("P(X + A)", "this is a number, but an event"),
        ("P(W > 1)", "the states of W are not numbers"),
        ("P(W = X)", "no state in common"),
        ("P(-X = 1)", "could apply to the whole comparison"),
        ("P(~A + E >= 1)", "could apply to the whole comparison"),
        ("P(1/2X > 0)", "above or below the line"),
        ("P(A != E != T)", "could mean two things"),
        ("P(X + A in [0, 2])", "a set or an interval"),
        ("P(X in 1..0)", "range is empty"),
        ("P(A / X > 0)", "may divide by zero"),
        ("P(2^X > 1)", "whole number"),
        ("P(exp(X) > 1)", "no function exp"),
        ("P(1 < 2)", "compares no variable"),
        ("P((A, E) = (T, A))", "a list is not a number"),
        ("E[3]", "E takes one variable"),
        ("E[X, A]", "E takes one variable"),
        ("E[W]", "the states of W are not numbers"),
        ("P(a) > P(e) with P(A) = q", "formulas in q"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(symbn.SymbnError, match=cause):
        MIXED.ask(text)


@FEWER
@given(NUMERIC, st.data())
def test_comparisons_agree_with_the_oracle(model, data):
    event = data.draw(strategies.comparisons(model))
    evidence = data.draw(strategies.comparisons(model) | strategies.observations(model, 1))
    hypothesis.assume((wanted := oracle.probability(model, event, evidence)) is not None)
    assert solved(model, Probability(event, given=evidence)).value == wanted
    again = read_event(model, term_text(model, event))
    assert all(oracle.true_in(again, world) == oracle.true_in(event, world) for world in oracle.joint(model))


@pytest.mark.parametrize("relation", ["=", "!=", "<", "<=", ">", ">="])
def test_capping_partial_sums_changes_no_comparison(relation):
    model = symbn.parse("X, Y, Z, U: -1, 0, 2\nP(X) = 0.2, 0.3, 0.5\nP(Y) = P(X); P(Z) = P(X); P(U) = P(X)").model
    x, y, z, u = (term_of(*pair) for pair in enumerate(model.variables))
    for threshold in range(-7, 9):
        event = Compare(applied("+", x, y, z), relation, applied("+", u, threshold))
        assert solved(model, Probability(event)).value == oracle.probability(model, event)


def test_a_vote_of_a_hundred_is_a_chain_of_capped_sums():
    net, total = coins(100, "1/3")
    assert max(len(gate.values) for gate in lower(read_term(net.model, f"{total} >= 3"), net.model.sizes)) == 4
    wanted = sum(comb(100, k) * Fraction(2 ** (100 - k), 3**100) for k in range(40, 101))
    assert net.probability(f"{total} >= 40").value == wanted
    assert (net.mean(total).value, net.variance(total).value) == (Fraction(100, 3), Fraction(200, 9))


def test_a_sum_with_too_many_values_is_refused():
    net, _ = coins(40, "1/2")
    with pytest.raises(symbn.LimitError, match="too many different values"):
        net.variance(" + ".join(f"{2**at} * C{at}" for at in range(40)), "C0")


@FEWER
@given(NUMERIC, st.data())
def test_means_and_variances_agree_with_the_oracle(model, data):
    term, evidence = data.draw(strategies.terms(model)), data.draw(st.just(ALWAYS) | strategies.evidence(model))
    actions = tuple((v, 0) for v in data.draw(strategies.variables(model, 0, 1)))
    hypothesis.assume(wanted := oracle.mean_and_variance(model, term, evidence, actions))
    assert tuple(solved(model, kind(term, evidence, actions)).value for kind in (Mean, Variance)) == wanted


def test_a_mean_is_a_formula_like_any_other():
    p = sympy.Symbol("p")
    net, total = coins(3, "p")
    assert sympy.expand(net.ask(f"Var[{total}]").value - 3 * p * (1 - p)) == 0
    assert net.ask(f"diff(E[({total})^2], p) with p = 1/2").value == 9
    assert net.ask(f"solve(E[{total}] = 1, p)").value == Fraction(1, 3)
    assert DICE.ask("E(D1 * D2 | D1 + D2 = 7) == 9.33").verdict == "rounded"
    assert DICE.ask("Var[D1 + 1000000 * D2 | D2 = 1]", exact=False).decimal == "2.91667"
    assert MIXED.ask("E[E | do(a)] + P(E)").value == Fraction(3, 2)


def test_every_entry_is_examined_for_a_mean():
    best = MIXED.ask("sensitivity(Var[X + E | a])").rows[0]
    assert best["value"] == MIXED.ask(f"diff(Var[X + E | a], {best['entry']})").value != 0
    for row in (rows := MIXED.ask("tune(P(a) <= E[X * E])").rows):
        assert MIXED.ask(f"P(a) - E[X * E] with {row['entry']} = {row['value']}").value == 0
    assert rows
    assert "Var[D₁]" in DICE.derive("tune(Var[D1] >= 3)").text()


@pytest.mark.parametrize("exact", [True, False])
def test_an_inequality_is_true_or_false(exact):
    truths = [DICE.ask(f"P(D1 + D2 = 7) {sign} 1/6", exact=exact).value for sign in ("<", "<=", ">", "≥")]
    assert truths == [False, True, False, True]
    assert DICE.compare("P(D1 + D2 = 7)", ">", "P(D1 + D2 = 3)", exact=exact)


@given(strategies.models(min_size=2, max_size=4), st.data())
def test_the_cases_of_a_working_add_up_to_their_events(model, data):
    event, evidence = data.draw(strategies.events(model)), data.draw(strategies.evidence(model))
    over = data.draw(strategies.variables(model, 0, 1))
    actions = tuple((v, 0) for v in data.draw(strategies.variables(model, 0, 1)))
    hypothesis.assume(oracle.mass(worlds := oracle.joint(model, actions), evidence))
    question = Probability(ALWAYS if over else event, over, evidence, actions=actions)
    if isinstance(found := solved(model, question, working=True).result.shortcut, ByCases):
        assert [total.value for total in found.totals] == [oracle.mass(worlds, total.event) for total in found.totals]


@pytest.mark.parametrize(
    "net, question, lines",
    [
        (SLOTS, "P(W1 = W2 = W3 or W1 = cherry)", ["1/64 + 1/64 + 1/64 + 1/4 = 19/64"]),
        (DICE, "P(D1 = D2 | D1 + D2 >= 10)", ["2/36, from (5, 5), (6, 6).", "(2/36)/(6/36)"]),
        (DICE, "P(D1 = 6 or D2 = 6 or D3 = 6)", ["1 − 5/6 × 5/6 × 5/6"]),
        (coins(7, "1/2")[0], f"P({coins(7, '1/2')[1]} >= 3)", ["1 − (1/128 + 7/128 + 21/128) = 99/128"]),
        (symbn.load("burglary"), "P(j or m)", ["1 − P(¬j, ¬m)"]),
        (symbn.load("burglary"), "P(j and e or m)", ["P(j, e) + P(m) − P(j, e, m)"]),
        (DICE, "Var[D1]", ["1 × 1/6 + 2 × 1/6", "1² × 1/6 + 2² × 1/6", "91/6 − (7/2)²"]),
        (SLOTS, "E[20 (W1 = W2 = W3 = bar) + (W1 = cherry and W2 != cherry)]", ["1/4 × 3/4", "20 × 1/64 + 3/16"]),
    ],
)
def test_the_working_is_a_students(net, question, lines):
    text = " ".join(net.derive(question).text(200).split())
    assert "G1" not in text
    assert [line for line in lines if line not in text] == []


def test_numbers_in_time():
    world = symbn.load("umbrella_world")
    assert world.ask("P(Rain[1] = Rain[2])").value == Fraction(7, 10)
    # Rain and its umbrella are both there with probability 0.45, and both absent with 0.4.
    assert world.ask("Var[Rain[inf] + Umbrella[inf]]").value == Fraction("1.95") - Fraction("1.05") ** 2
    with pytest.raises(symbn.SymbnError, match="a run of slices cannot"):
        world.ask("P(Rain[1..3] >= 2)")


def test_a_rule_is_worked_by_counting_and_a_large_one_stays_in_pieces():
    assert "6/36, from (4, 6), (5, 5)" in symbn.load("two_dice").derive("P(Sum >= 10)").text()
    names = [f"C{at}" for at in range(60)]
    net = symbn.parse("".join(f"P({name}) = 1/2\n" for name in names) + f"N = {' + '.join(names)}")
    assert net.mean("N * C0").value == Fraction(61, 4)
    assert "(step" not in net.derive("Var[N * C0]").text()


@pytest.mark.filterwarnings("ignore")
def test_facts_settle_an_inequality_if_they_fix_its_sides():
    facts = symbn.parse("P(A) = 0.3; P(B) = 0.2; P(B | A) = 0.5")
    assert "Yes" in facts.derive("P(A | B) > P(B | A)").text()
    with pytest.raises(symbn.SymbnError, match="do not fix both sides"):
        symbn.parse("facts\nP(A) = 0.3; P(B) = 0.2").ask("P(A, B) > 0.1")


@pytest.mark.parametrize("method", ["rejection", "weighting", "gibbs"])
def test_samplers_take_a_comparison_as_evidence(method):
    estimate = DICE.ask(f"P(D1 = 6 | D1 + D2 + D3 >= 14) using {method}(samples = 20000)")
    assert float(estimate.decimal) == pytest.approx(15 / 35, abs=0.04)


def test_the_working_has_no_line_that_repeats_its_left_side():
    net = symbn.parse("X: 1..4\nP(X) = 0.1, 0.2, 0.3, 0.4")
    assert "E[1/X] = E[1/X]" not in net.derive("E[1/X]").text()
    assert "P(X ≠ 1) = 0.2 + 0.3 + 0.4" in net.derive("P(X > 2 | X > 1)").text()
