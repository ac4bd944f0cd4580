"""Time slices, against the enumeration of a network that is unrolled here by hand."""

import json
import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symbn
from symbn.errors import ImpossibleEvidenceError, SymbnError
from symbn.language.networks.writing import network_text
from symbn.model.events import Is, all_of
from symbn.questions.time.messages import Filtered
from symbn.questions.time.viterbi import LikeliestPath
from symbn.shells.cli import main
from symbn.shells.web.jobs import Request, run
from tests import oracle

WORLD = symbn.load("umbrella_world")
SLEEP = """
P(S_0) = 0.7
P(S_t | S_t-1) = 0.8;  P(S_t | ~S_t-1) = 0.3
P(R_t | S_t) = 0.2;    P(R_t | ~S_t) = 0.7
P(C_t | S_t) = 0.1;    P(C_t | ~S_t) = 0.3
"""


def table(child, parents, entries):
    rows = (f"  {', '.join(row)}: {p}" for row, p in zip(product("TF", repeat=len(parents)), entries, strict=True))
    return f"P({child} | {', '.join(parents)}):\n" + "\n".join(rows) if parents else f"P({child}) = {entries[0]}"


def networks(random):
    """A template over A, B and a static K, and its first three slices with names such as A1."""
    first = random.choice([0, 1])

    def some(*parents):
        chosen = [parent for parent in parents if random.random() < 0.6]
        return chosen, [Fraction(random.choice([0, 1, 2, 3, 5, 6, 7]), 7) for _ in range(2 ** len(chosen))]

    later = {"A": some("K", "A[t-1]", "B[t-1]"), "B": some("K", "A[t]", *["B[t-1]"] * random.randrange(2))}
    initial = {"A": some("K"), "B": some("K", "A[t]")}
    template, unrolled = ["P(K) = 1/3"], ["P(K) = 1/3"]
    for base, (parents, entries) in later.items():
        template.append(table(f"{base}[t]", parents, entries))
    for time in range(first, first + 3):
        for base, (parents, entries) in (initial if time == first else later).items():
            named = [p.replace("[t]", f"[{time}]").replace("[t-1]", f"[{time - 1}]") for p in parents]
            unrolled.append(table(f"{base}[{time}]", named, entries))
            template += unrolled[-1:] if time == first else []
    by_hand = symbn.parse("\n".join(unrolled).replace("[", "").replace("]", "")).model
    return symbn.parse("\n".join(template)), by_hand, first


def typed(name):
    return name if name == "K" else f"{name[0]}[{name[1]}]"


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_probabilities_and_their_messages(random):
    net, by_hand, _ = networks(random)
    asked, *seen = random.sample(range(7), random.randrange(1, 5))
    evidence = {variable: random.randrange(2) for variable in seen}
    expected = oracle.probability(by_hand, Is(asked, (0,)), all_of(Is(v, (s,)) for v, s in evidence.items()))
    text = ", ".join(f"{typed(by_hand.names[v])} = {'TF'[s]}" for v, s in evidence.items())
    question = f"P({typed(by_hand.names[asked])}{' | ' if text else ''}{text})"
    if expected is None:
        with pytest.raises(ImpossibleEvidenceError):
            net.derive(question)
        return
    answer = net.ask(question, working=True)
    assert answer.value == expected
    assert answer.report().text()
    if isinstance(result := answer._solved.result, Filtered):
        reading = result.reading or [[1], [0]]
        assert sum(p * row[0] for p, row in zip(result.belief, reading, strict=True)) == expected


@settings(max_examples=20)
@given(st.randoms(use_true_random=True))
def test_the_likeliest_path_and_its_messages(random):
    net, by_hand, first = networks(random)
    states = [random.randrange(2) for _ in range(3)]
    evidence = all_of(Is(2 + 2 * at, (state,)) for at, state in enumerate(states))
    worlds = {world: p for world, p in oracle.joint(by_hand).items() if oracle.true_in(evidence, world)}
    if total := sum(worlds.values()):
        run = f"[{first}..{first + 2}]"
        answer = net.ask(f"MAP(K, A{run} | B{run} = ({', '.join('TF'[s] for s in states)}))", working=True)
        assert answer.value == max(worlds.values()) / total
        assert answer.report().text()
        if isinstance(result := answer._solved.result, LikeliestPath):
            assert max(result.steps[-1].message) / result.scale == answer.value


def chain(matrix, start):
    rows = "\n".join(f"  s{at}: {', '.join(map(str, row))}" for at, row in enumerate(matrix))
    prior = f"P(X[0]) = {', '.join(map(str, start))}\n" if start else ""
    return symbn.parse(f"X: {', '.join(f's{at}' for at in range(len(matrix)))}\n{prior}P(X[t] | X[t-1]):\n{rows}")


@settings(max_examples=60)
@given(st.randoms(use_true_random=True))
def test_the_long_run_is_where_the_powers_go(random):
    def distribution():
        states = [random.randrange(4) for _ in range(random.choice([1, 1, 2, 3]))]
        return [Fraction(states.count(state), len(states)) for state in range(4)]

    matrix, start = [distribution() for _ in range(4)], distribution()
    late = [np.array(start, float) @ np.linalg.matrix_power(np.array(matrix, float), 2000 + n) for n in range(2)]
    if np.allclose(*late, atol=1e-9):
        answer = chain(matrix, start).ask("P(X[inf])", working=True)
        assert [float(row["value"]) for row in answer.rows] == pytest.approx(late[0], abs=1e-9)
        assert "transition matrix" in answer.report().text()
    else:
        with pytest.raises(SymbnError, match="no limit: the chain is periodic"):
            chain(matrix, start).ask("P(X[inf])")


def test_the_long_run_with_evidence_rows_and_letters():
    ruin = chain([[1, 0, 0, 0], ["q", 0, "1-q", 0], [0, "q", 0, "1-q"], [0, 0, 0, 1]], None)
    assert ruin.ask("P(X[inf] = s3 | X[5] = s1) with q = 0.6", exact=True).value == Fraction(4, 19)
    with pytest.raises(SymbnError, match="depends on how it starts"):
        ruin.ask("P(X[inf]) with q = 0.6")
    gibbs = "17/27 5/54 5/18 0;11/27 22/189 0 10/21;2/9 0 59/153 20/51;0 1/42 11/102 310/357"
    rows = chain([row.split() for row in gibbs.split(";")], ["1/4"] * 4).ask("P(X[inf] | X[0])").rows
    assert [row["value"] * 309 for row in rows] == [44, 10, 55, 200] * 4
    flips = symbn.parse("P(X[t] | X[t-1]) = 1 - a; P(X[t] | ~X[t-1]) = b")
    assert str(flips.ask("P(X[inf])").value) == "b/(a + b)"
    assert flips.ask("diff(P(X[inf]), b) with a = 1/2, b = 1/2").value == Fraction(1, 2)
    assert WORLD.ask("P(Rain[inf] | Umbrella[inf], Umbrella[1..2])").value == Fraction(9, 11)
    assert WORLD.ask("P(Rain[inf]) with P(Rain[1] | Rain[0]) = 1").value == Fraction(1, 2)


@pytest.mark.parametrize(
    "edits",
    [
        {},
        {"[t-1]": "_t-1", "[t]": "_t", "[0]": "_0"},
        {"[t-1]": "_{t-1}", "[t]": "_t", "[0]": "0"},
        {"Rain[t] | Rain[t-1]": "Rain[t+1] | Rain[t]"},
        {"Rain[t] | Rain[t-1]": "Rain_t+1 | Rain_t", "[t]": "_t"},
        {"[t-1]": "[t − 1]", "[0]": "[1]"},
        {"P(Rain[0]) = 0.5": "Rain: yes, no\nP(Rain[0] = no) = 0.5"},
    ],
)
def test_every_spelling_is_read_and_saved(edits, tmp_path):
    text = WORLD.model.text
    for old, new in edits.items():
        text = text.replace(old, new)
    net = symbn.parse(text)
    for each in net, symbn.parse(network_text(net.model)):
        for question in ["Rain[2] | Umbrella[1..2]", "Rain_2 | Umbrella_{1:2}", "rain2 | umbrella1..umbrella2"]:
            assert each.ask(f"P({question})").value == Fraction(621, 703)
    assert "unrolled" in net.save(tmp_path / "a.bif")[0]


def test_files_without_slices_keep_their_meaning():
    for text in [
        "P(R_t-1) = 0.5\nP(R_t | R_t-1) = 1; P(R_t | ~R_t-1) = 0",
        "R_t-1 -> R_t",
        'P("R[t]") = 1',
        "P[t] = 1",
    ]:
        model = symbn.parse(text).model
        assert model.template is None and symbn.parse(network_text(model)).model.names == model.names


def test_the_sleepy_student():
    net, seen = symbn.parse(SLEEP), {"R[1..3]": [False, True, True], "C_1:3": ["F", "F", "T"]}
    assert net.posterior("S[3]", seen)[True] == Fraction(348494, 3336297)
    smoothed = [row["value"] for row in net.series("S[1..2]", seen).rows[::2]]
    assert smoothed == [Fraction(809328, 1112099), Fraction(306588, 1112099)]
    working = net.posterior("S_3", seen).derive().text()
    assert "⟨312/361, 49/361⟩" in working and "⟨47574/94957, 47383/94957⟩" in working
    assert "⟨306588/1112099, 805511/1112099⟩" in net.series("S[1..3]", seen).derive().text()
    assert net.map("S[1..3]", seen).assignment == {"S[1]": "T", "S[2]": "F", "S[3]": "F"}
    assert net.posterior("S[2]", {"R[1..2]": [None, True]}).value == net.ask("P(S2 | r2)").value
    assert net.d_separated("S[0..3]", "R[9]", "S_4")


def test_rules_and_noisy_or_in_a_slice():
    counter = symbn.parse("N: 0..2\nP(N_0) = 1, 0, 0\nP(B_t) = 1/3\nN_t = min(N_t-1 + B_t, 2)\nP(O_t | N_t) = N_t/2")
    for net in counter, symbn.parse(network_text(counter.model)):
        assert net.ask("P(N_2 = N_1 | O_2)").value == Fraction(1, 3)
        assert net.ask("P(N[inf] = 2)").value == 1
    noisy = symbn.parse("P(C[t]) = 1/2\nP(A[t] | A[t-1], C[t]) = noisy-or(1/2, 2/3)")
    assert noisy.ask("P(A[inf])").value == Fraction(1, 2)
    with pytest.raises(SymbnError, match="Declare"):
        symbn.parse("P(B[t]) = 0.5\nN[t] = N[t-1] + B[t]")


def test_a_number_is_not_guessed_to_be_a_slice():
    net = symbn.parse("X1: T, F\nP(X[t]) = 0.5\nP(X1[t]) = 0.25")
    assert net.ask("P(X1_1)").value == Fraction(1, 4)
    with pytest.raises(SymbnError, match="no variable"):
        net.ask("P(X11)")


def test_titles_and_late_declarations():
    text = (
        "P(W[t] | W[t-1]):\n W[t-1] | P(W[t] = rain) | P(W[t] = sun)\n sun | 0.1 | 0.9\n rain | 0.7 | 0.3\nW: sun, rain"
    )
    assert symbn.parse(text).ask("P(W[inf] = sun)").value == Fraction(3, 4)
    assert symbn.parse("hidden X\nX[t-1] -> X[t] -> Y[t]").model.hidden == {0, 1, 3}


def test_a_long_run_is_abridged():
    answer = WORLD.ask("P(Rain[40] | Umbrella[1..80])", working=True)
    assert answer._solved.result.belief[0] == answer.value
    text = answer.report().text()
    assert "Slices 3 to 39 go the same way" in text and "Umbrella_{1:80} = T" in text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("X[t-2] -> X[t]", "only on itself and the one before"),
        ("X[t] -> X[t-1]", "cannot depend on"),
        ("X[t-1] -> X[t] -> Y", "without a time"),
        ("X[t-1] -> X[t]; P(X[0]) = 1; P(X[1]) = 1", "not in the first slice"),
        ("P(X[t]) = 1; P(X[t-1]) = 0", "each have a table"),
        ("X[0]: a, b\nX[t]: b, a", "other states"),
        ("P(Rain[t] | Rian[t-1]) = 1", "Rian"),
        ("decision D\nD -> X[t]", "decisions"),
    ],
)
def test_bad_templates(text, cause):
    with pytest.raises(SymbnError, match=cause) as caught:
        symbn.parse(text)
    assert caught.value.place


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("P(Rain[t])", "by its number"),
        ("P(Umbrella[1..3] >= 2)", "part of a sum or a comparison"),
        ("P(Rain[2] | Umbrella[1..])", "by its number"),
        ("P(Rain[3..1])", "ends before"),
        ("P(Rain[3] | ~Umbrella[1..3])", "could mean"),
        ("P(Rain[3] | Umbrella[1..3] = (T, F))", "3 slices, but 2 states"),
        ("P(Rain[3] | Umbrella[1..2] = (T, maybe))", "no state maybe"),
        ("P(Rain[999999999999])", "the limit is"),
        ("Rain[1] _|_ Rain[inf]", "is a limit"),
        ("P(Rain[1], Rain[inf])", "partly at inf"),
    ],
)
def test_bad_questions(question, cause):
    with pytest.raises(SymbnError, match=cause):
        WORLD.ask(question)


GENIE = """<smile version="1.0" id="n"><nodes>
<cpt id="K"><state id="a"/><state id="b"/><probabilities>0.25 0.75</probabilities></cpt>
<cpt id="X" dynamic="plate"><state id="u"/><state id="v"/><parents>K</parents>
<probabilities>0.5 0.5 0.6 0.4</probabilities></cpt></nodes>
<dynamic numslices="5"><cpt id="X" order="1"><parents>X</parents>
<probabilities>0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6</probabilities></cpt></dynamic></smile>"""


def test_genie():
    net = symbn.parse(GENIE)
    for each in net, symbn.parse(network_text(net.model)):
        assert each.ask("P(X[7] = u | K = a, X[6] = v)").value == Fraction(1, 5)
        assert each.ask("P(X[0] = u | K = b)").value == Fraction(3, 5)
        assert each.ask("P(X[inf] = u)").value == Fraction(1, 4) * Fraction(2, 11) + Fraction(3, 4) * Fraction(4, 11)
    with pytest.raises(SymbnError, match="order 2"):
        symbn.parse(GENIE.replace('order="1"', 'order="2"'))


def test_the_page_and_worksheets_unroll(tmp_path):
    def reply(job, **page):
        return json.loads(run(Request(job, json.dumps({"text": WORLD.model.text, **page}).encode()), 10).body)

    assert "92187/175750" in reply("answer", question="P(Rain_5 | Umbrella[1..2])")["html"]
    followed = reply("follow", question="P(Rain[7] | Umbrella[8..9] = (T, F))", observed={"Umbrella[1]": "T"})
    assert followed == {"question": "P(Rain[7] | Umbrella[1] = T, Umbrella[8] = T, Umbrella[9] = F)"}
    (tmp_path / "a.md").write_text("```load\numbrella_world\n```\n```ask\nP(Rain_5 | Umbrella[1..2])\n```\n")
    assert main(["sheet", str(tmp_path / "a.md"), "-o", str(tmp_path / "a.txt")]) == 0
    assert "92187/175750" in (tmp_path / "a.txt").read_text(encoding="utf-8")


def test_slices_stand_side_by_side():
    cells = {node.name: node.cell for node in WORLD.draw("P(Rain[4] | Umbrella[1])").content.nodes}
    assert [cells[f"Rain[{time}]"] for time in range(5)] == [(0, time) for time in range(5)]
    assert cells["Umbrella[3]"] == (1, 3)
    assert WORLD.plot("series(Rain[1..3] | Umbrella[1..2])").content.series[0].x == (1, 2, 3)


SEASONS = """
P(Fair) = 0.5
P(S[0]) = 0.4
P(S[t] | S[t-1], Fair): T, T: 0.5; T, F: 0.9; F, T: 0.5; F, F: 0.2
P(O[t] | S[t]): T: 0.8; F: 0.1
"""


def test_the_long_run_is_worked_from_the_given_tables():
    working = symbn.load("umbrella_world").derive("P(Umbrella[inf])").text()
    assert "P(Umbrella_∞) = ⟨0.9, 0.1⟩ × 0.5 + ⟨0.2, 0.8⟩ × 0.5" in working


def test_the_long_run_keeps_its_evidence_and_tells_joint_states_apart():
    working = symbn.parse(SEASONS).derive("P(S[inf] | O[1])").text(200)
    assert "P(S_∞ | o₁) = ⟨1, 0⟩ × 225/886" in working
    assert "never leaves {(T, T), (T, F)} and {(F, T), (F, F)}" in working


def test_a_sensor_that_looks_back_is_read_from_the_slice_before():
    net = symbn.parse("P(X[t] | X[t-1]): T: 0.9; F: 0.2\nSame[t] := X[t] = X[t-1]")
    assert net.ask("P(Same[inf])").value == Fraction(2, 3) * Fraction(9, 10) + Fraction(1, 3) * Fraction(8, 10)


def test_no_exact_value_is_said_to_equal_a_rounded_line():
    working = symbn.load("umbrella_world").derive("MAP(Rain[1..2] | Umbrella[1..2])").text()
    assert re.search(r"≈ [\d.]+/[\d.]+\n +≈ 0\.8", working)
