"""Uncertain evidence, findings and information, against the listing of all worlds."""

from collections import Counter
from fractions import Fraction
from math import log2

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import symbn
from symbn import ImpossibleEvidenceError, LimitError, Network, SymbnError
from symbn.model.events import Is
from symbn.model.spelling import event_text, name_text
from tests import oracle, strategies

BURGLARY, UMBRELLA = symbn.load("burglary"), symbn.load("umbrella")
WEIGHTS = st.sampled_from([Fraction(0), Fraction(1, 5), Fraction(2, 3), Fraction(1), Fraction(7)])


def marginal(worlds, *variables):
    sums = Counter()
    for world, weight in worlds.items():
        sums[tuple(world[v] for v in variables)] += weight
    return sums


def normalised(worlds):
    total = sum(worlds.values())
    return {world: weight / total for world, weight in worlds.items() if weight} if total else None


def entropy(worlds, *variables):
    return -sum(p * log2(p) for p in marginal(worlds, *variables).values())


def number(question, net=BURGLARY):
    return net.ask(question).value


@st.composite
def beliefs(draw):
    """A network, evidence of every kind as text, and the worlds after it. None if it is impossible."""
    model = draw(strategies.models(min_size=2, max_size=4))
    hard, variables = draw(strategies.evidence(model)), st.integers(0, len(model.names) - 1)
    texts = [f"({event_text(model, hard)})"] if event_text(model, hard) else []
    worlds = {world: p * oracle.true_in(hard, world) for world, p in oracle.joint(model).items()}
    for kind in draw(st.sampled_from(["~", "~~", "=", "~="])):
        v = draw(variables)
        weights = draw(st.lists(WEIGHTS, min_size=model.sizes[v], max_size=model.sizes[v]).filter(any))
        assume(len(weights) > 1)
        if kind == "=":
            weights, before = [weight / sum(weights) for weight in weights], marginal(worlds, v)
            texts.append(f"P({name_text(model.names[v])}) = ({', '.join(map(str, weights))})")
            if any(weight and not before[state,] for state, weight in enumerate(weights)):
                return model, ", ".join(texts), None
            weights = [weight and weight / before[state,] for state, weight in enumerate(weights)]
        else:
            texts.append(f"{name_text(model.names[v])} ~ ({', '.join(map(str, weights))})")
        worlds = {world: p * weights[world[v]] for world, p in worlds.items()}
    return model, ", ".join(texts), normalised(worlds)


@settings(max_examples=30)
@given(beliefs())
def test_marginals_and_maxima_are_those_of_the_weighed_worlds(belief):
    model, text, worlds = belief
    net = Network(model)
    if worlds is None:
        with pytest.raises(ImpossibleEvidenceError):
            net.marginals(text)
        return
    expected = [marginal(worlds, v)[state,] for v, size in enumerate(model.sizes) for state in range(size)]
    for using in ("elimination", "jointree"):
        assert [row["value"] for row in net.marginals(text, using=using).rows] == expected
    answer = net.posterior(model.names[0], text)
    assert [row["value"] for row in answer.rows] == expected[: model.sizes[0]]
    assert net.ask(answer.question, working=True).json() == answer.json()
    assert answer.derive().text()
    assert net.mpe(text).value == max(worlds.values())
    assert net.map(model.names[0], text).value == max(expected[: model.sizes[0]])


@settings(max_examples=30)
@given(beliefs(), st.booleans())
def test_bits_are_those_of_the_weighed_worlds(belief, exact):
    model, text, worlds = belief
    assume(worlds is not None)
    net, (x, y, *others) = Network(model), model.names
    z = range(2, 2 + len(others[:1]))

    def mutual(other):
        return entropy(worlds, 0, *z) + entropy(worlds, other, *z) - entropy(worlds, 0, other, *z) - entropy(worlds, *z)

    found = net.entropy(x, text, each=y, exact=exact).value
    assert found == pytest.approx(entropy(worlds, 0, 1) - entropy(worlds, 1), abs=1e-9)
    assert net.mutual_information(x, y, text, each=others[:1], exact=exact).value == pytest.approx(mutual(1), abs=1e-9)
    rows = {r["variable"]: r["value"] for r in net.mutual_information(x, None, text, each=others[:1], exact=exact).rows}
    assert list(map(float, rows.values())) == sorted(map(float, rows.values()), reverse=True)
    for variable in {*range(1, len(model.names))}.difference(z):
        value = rows.get(model.names[variable], 0)
        assert value == pytest.approx(mutual(variable), abs=1e-9)
        assert (value == 0) == (abs(mutual(variable)) < 1e-13)


@settings(max_examples=25)
@given(st.data())
def test_a_finding_has_its_value_without_it_and_its_likelihood_ratio(data):
    model = data.draw(strategies.models(min_size=3, max_size=4, zeros=False))
    event, *seen = (Is(variable, (0,)) for variable in data.draw(strategies.variables(model, 3, 3)))
    worlds = oracle.joint(model)
    answer = Network(model).findings(event_text(model, event), ", ".join(event_text(model, each) for each in seen))
    for row, other in zip(answer.rows, reversed(seen), strict=True):
        assert row["value"] == oracle.probability(model, event, other)
        both, rest = oracle.mass(worlds, event, *seen), oracle.mass(worlds, event, other)
        against = oracle.mass(worlds, other) - rest
        expected = (both / rest) / ((oracle.mass(worlds, *seen) - both) / against) if against else None
        assert row["likelihood_ratio"] == expected


def test_only_the_ratios_of_weights_matter():
    expected = Fraction(35470510, 11564169271)
    assert number("P(b | J ~ (0.8, 0.2))") == number("P(b | J ~ [4, 1])") == expected
    assert number("P(b | J ~ (w, 1)) with w = 4") == number("P(b | J ~ (2, 1), J ~ (2, 1))") == expected
    assert BURGLARY.posterior("B", {"J": {False: 0.2, "T": "4/5"}})["T"] == expected
    assert number("P(b | j, ~(m, e))") == number("P(b | j, ~m or ~e)")


def test_what_depends_on_their_scale_says_so():
    as_given, scaled = BURGLARY.ask("P(B ~ (0.5, 0.25))"), BURGLARY.ask("P(B ~ (3, 1))")
    assert (as_given.value, scaled.value) == (Fraction(1001, 4000), Fraction(1002, 4000))
    assert "scale" in scaled.notes[0]
    best = BURGLARY.ask("MAP(B | B ~ (3, 1))")
    assert best.joint["value"] == Fraction(999, 4000)
    assert "scale" in best.notes[0]


def test_jeffreys_rule_on_some_states_and_on_independent_variables():
    die = symbn.parse("D: 1..6\nP(D) = uniform")
    assert number("P(D = 1 | P(D >= 5) = 0.6)", die) == Fraction(1, 10)
    assert number("E[D | P(D = 6) = 0.5, P(D = 1) = 0.1]", die) == Fraction(9, 2)
    dice = symbn.parse("X, Y: 1..6\nP(X) = uniform; P(Y) = uniform")
    assert dice.derive("E[X * Y | P(X = 6) = 0.4]").text().strip().endswith("= 14.7")
    assert number("P(b, e | P(B) = 0.5, P(E) = 0.2)") == Fraction(1, 10)


@pytest.mark.parametrize("evidence", ["m, P(J) = 0.8", "J ~ (3, 1)"])
def test_derivatives_by_entries_let_the_weights_follow(evidence):
    of = f"P(b | {evidence})"
    formula = number(f"{of} with P(J | ~A) = x")
    (x,) = formula.free_symbols
    ranked = BURGLARY.sensitivity(of)
    rows = {row["entry"]: row["value"] for row in ranked.rows}
    assert rows["P(J = T | A = F)"] == BURGLARY.diff(of, "P(J | ~A)").value == formula.diff(x).subs(x, Fraction(1, 20))
    assert len(rows) == ranked.entries == 10


def test_weights_in_letters_are_differentiated_solved_for_and_ranked():
    assert number("solve(P(b | B ~ (w, 1)) = 1/2, w)") == 999
    assert BURGLARY.solve("P(b | P(B) = q)", "=", 0.3, "q").value == Fraction(3, 10)
    slope = number("P(b | j)") - number("P(b | ~j)")
    assert BURGLARY.diff("P(b | P(J) = q)", "q").value == slope
    assert BURGLARY.ask("sensitivity(P(b | P(J) = q)) with q = 0.8").gradient[0]["value"] == slope
    assert BURGLARY.ask("P(b | J ~ (w, 1))").undefined == []
    assert BURGLARY.range("P(b | B ~ (w, 1))", {"w": (1, 999)}).high == Fraction(1, 2)
    with pytest.raises(SymbnError, match="no letter v"):
        BURGLARY.posterior("B", {"J": {"T": "w", "F": 1}}, changes={"v": 2})


@pytest.mark.parametrize("method", ["rejection", "weighting", "gibbs"])
def test_samplers_end_with_the_stated_marginal(method):
    answer = symbn.load("sprinkler").ask(f"P(* | P(R) = 0.9) using {method}(20000)")
    row = next(row for row in answer.rows if "R" in row["event"])
    assert row["decimal"] == pytest.approx(0.9, abs=0.02)


def test_decisions_and_time_slices():
    assert number("EU(Umbrella = take | P(Weather = rain) = 1/2)", UMBRELLA) == 45
    assert UMBRELLA.meu({"Forecast": {"good": 0, "bad": 3}}).value == UMBRELLA.meu({"Forecast": "bad"}).value
    ranking = UMBRELLA.vpi_ranking().rows
    assert [row["value"] for row in ranking] == [UMBRELLA.vpi(name).value for name in ("Weather", "Forecast")]
    assert [row["variable"] for row in UMBRELLA.ask("VPI(* | Forecast = bad)").rows] == ["Weather"]
    assert [row["variable"] for row in UMBRELLA.ask("I(Weather; *)").rows] == ["Forecast"]
    world = symbn.load("umbrella_world")
    assert world.ask("P(Rain[1] | Umbrella[1] ~ (2, 1))", working=True).value == Fraction(19, 31)
    assert world.posterior("Rain[1]", {"Umbrella[1]": {True: 2, False: 1}})[True] == Fraction(19, 31)


def test_bits_are_exact_where_they_are_rational_and_else_have_any_digit():
    net = symbn.parse("X: a, b, c\nP(X) = 1/2, 1/4, 1/4\nP(Y) = 1/3")
    assert (number("H(X)", net), number("I(X; Y)", net)) == (Fraction(3, 2), 0)
    assert isinstance(number("H(X | Y)", net), Fraction)
    assert net.ask("H(Y)").json(40)["decimal"] == "0.9182958340544895147870722772811498420931"
    nearly = symbn.parse("P(X) = 1/2\nP(Y | X) = 1/2 + 1e-40; P(Y | ~X) = 1/2")
    assert nearly.ask("I(X; Y)", exact=False).decimal == "7.21348e-81"


def test_h_and_i_are_still_names_and_letters():
    net = symbn.parse("let H = 1/2\nlet I = 1/4\nP(X) = H; P(Y) = I")
    assert [number(text, net) for text in ("H(X)", "H(1 - I)", "I (H + 1)")] == [1, Fraction(3, 8), Fraction(3, 8)]
    assert number("I(H; I)", symbn.parse("P(H) = 1/2\nI = H")) == 1


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("P(b | J ~ (-1, 2))", "negative"),
        ("P(b | J ~ (w, 2)) with w = -1", "negative"),
        ("P(b | J ~ (0, 0))", "all zero"),
        ("P(b | J ~ (w, -w))", "no values of the letters"),
        ("P(b | J ~ (w, -2*w))", "no values of the letters"),
        ("P(b | J ~ (1, 2, 3))", "2 states, but is given 3"),
        ("P(b | J ~ 0.8)", "2 states, but is given 1"),
        ("P(b | j ~(m, e))", "not read as weights"),
        ("P(b | m or J ~ (1, 2))", "cannot stand here"),
        ("P(b | J ~ (1, 0), ~j)", "cannot happen together"),
        ("P(b | P(J) = 1.2)", "from 0 to 1"),
        ("P(b | P(J) = (0.5, 0.6))", "sum to 1.1"),
        ("P(b | P(J) = 0.5, j)", "cannot give it"),
        ("P(b | P(J) = 0.5, P(M) = 0.5)", "disturb"),
        ("P(b | P(J or M) = 0.5)", "one variable"),
        ("P(b | P(J) = 0.5, M = *)", "needs a state"),
        ("P(P(J) = 0.5)", "has no probability"),
        ("identify(P(j | do(a), M ~ (1, 2)))", "no uncertain evidence"),
        ("findings(P(b))", "no findings"),
        ("findings(P(b | J = *))", "not a table"),
        ("I(B, M)", "semicolon"),
        ("H(B) in terms of P(B)", "needs numbers"),
    ],
)
def test_refusals(question, words):
    with pytest.raises(SymbnError, match=words):
        BURGLARY.ask(question)


def test_a_dict_of_weights_names_every_state_and_a_target_has_a_limit(monkeypatch):
    with pytest.raises(SymbnError, match="each of its states once"):
        BURGLARY.posterior("B", {"J": {"T": 0.8}})
    monkeypatch.setattr("symbn.limits.TARGET_STATES", 3)
    with pytest.raises(LimitError):
        BURGLARY.ask("I(B, E; *)")


def test_the_working_shows_the_weights_and_the_mixture():
    assert "Σ_j P(j | A) λ_J(j)" in BURGLARY.derive("P(b | J ~ (0.8, 0.2))").text()
    assert "= 0.8 P(b | j) + 0.2 P(b | ¬j)" in BURGLARY.derive("P(b | P(J) = 0.8)").text()
    assert "without it" in BURGLARY.plot("findings(P(b | j, M ~ (2, 1)))").svg()
    assert "0.8" in BURGLARY.draw("P(b | P(J) = 0.8)").svg()
