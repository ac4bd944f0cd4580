"""What the engine does for the page, without a browser."""

import json
import re
from fractions import Fraction

import pytest

import symbn
from symbn.formats.loading import example_names
from symbn.formats.saving import model_bytes
from symbn.shells import sources
from symbn.shells.web import jobs


def job(name, example="burglary", **page):
    body = json.dumps({"text": sources.example(example).text} | page).encode()
    return json.loads(jobs.run(jobs.Request(name, body), 60).body)


@pytest.mark.parametrize(
    ("question", "followed"),
    [
        ("P(not b | M)", "P(B = F | J = F)"),
        ("P(B, E | do(A = T)) with P(E) = 0.1", "P(B, E | do(A = T), J = F) with P(E = T) = 0.1"),
        ("P(B | m or e)", "P(B | J = F, (M = T or E = T))"),
        ("MPE(M)", "MPE(J = F)"),
        ("sensitivity(P(b | m))", "sensitivity(P(B = T | J = F))"),
        ("solve(P(b | m) = 1/2, P(B))", "solve(P(B = T | J = F) = 1/2, P(B = T))"),
    ],
)
def test_a_click_changes_only_the_questions_observations(question, followed):
    assert job("follow", question=question, clicked={"J": "F", "M": None}) == {"question": followed}


@pytest.mark.parametrize("question", ["nonsense(", "P(b | j) == 0.0163", "P(j | b) * P(b) / P(j)", "B _|_ E"])
def test_a_question_with_no_place_for_evidence_is_left_alone(question):
    assert job("follow", question=question, clicked={"B": "T"}) == {"observed": [["B", "T"]], "instead": "P(E | B = T)"}


@pytest.mark.parametrize(
    ("example", "question", "at"),
    [
        ("burglary", "P(b | j or m, do(E = T)) with P(B) = 0.2", 0),
        ("burglary", "P(b | P(J) = 0.8)", 0),
        ("umbrella_world", "P(Rain[1] | Umbrella[0..5])", 2),
        ("fault_tree", "P(Pump1 | Top) with p = 0.3", 0),
    ],
)
def test_the_bars_are_given_all_that_the_question_is(example, question, at):
    decimal = job("posteriors", example, question=question)["decimals"][at]
    assert float(decimal) == pytest.approx(float(symbn.load(example).ask(question)), rel=5e-3)


def test_nothing_is_shown_that_awaits_a_decision():
    assert job("posteriors", "machine")["decimals"] == ["0.675", "0.225", "0.100", *[None] * 8]
    reply = job("posteriors", "machine", observed={"Finding": "none"})
    assert "decimals" not in reply
    assert "not fixed" in reply["notes"][0]


def test_facts_show_a_range_where_they_leave_one():
    assert job("posteriors", "courses", question="P(chemistry | maths)")["decimals"][4] == "0.567–1"


def test_marked_working_says_that_the_slider_has_moved():
    state = {"marking": True, "script": "P(b) = 0.001", "entry": "P(B = T)"}
    assert "changed to" not in job("mark", **state)["html"]
    for name, key in ("mark", "html"), ("latex", "latex"):
        marked = job(name, **state, value="0.25")[key]
        assert "1 wrong" in marked and "changed to 0.25" in marked


def test_the_questions_own_clauses_come_after_the_slider():
    slider = {"entry": "P(B = T)", "value": "0.25", "working": False}
    assert "0.125" in job("latex", question="P(b) with P(B) = 0.125", **slider)["latex"]
    assert "changed to 0.25" in job("latex", question="P(j)", **slider)["latex"]
    ranged = "range(P(b)) with P(B) in [0.1, 0.2]"
    assert (
        job("latex", question=ranged, working=False)["latex"][:-30] in job("latex", question=ranged, **slider)["latex"]
    )


@pytest.mark.parametrize(
    ("example", "entry", "question", "expected"),
    [
        ("burglary", "P(A = T | B = T, E = F)", "P(a | b, not e)", "7/20"),
        ("two_dice", "P(D1 = 1)", "P(D1 = 1, D2 = 1)", "7/120"),
        ("fault_tree", "P(Pump1 = T)", "P(Pump1, Pump2)", "7/1000"),
        ("umbrella_world", 'P("Rain[t]" = T | "Rain[t-1]" = T)', "P(Rain[2] | Rain[1])", "7/20"),
    ],
)
def test_a_download_has_the_sliders_value(example, entry, question, expected):
    text = job("convert", example, entry=entry, value="0.35")["text"]
    assert symbn.parse(text).ask(question).value == Fraction(expected)
    assert re.findall("#.*", text) == re.findall("#.*", sources.example(example).text)


def test_so_has_a_download_in_another_format():
    text = job("convert", entry="P(B = T)", value="0.35", format="bif")["text"]
    assert symbn.parse(text, "bif").ask("P(B = T)").value == Fraction(7, 20)


def test_pasted_bif_downloads_as_a_bn_that_loads():
    bif = model_bytes(symbn.load("asia").model, "bif")[0].decode()
    assert symbn.parse(job("convert", text=bif)["text"], "bn").ask("P(dysp)").decimal == "0.435971"


def test_the_noise_of_floats_is_not_opened_as_fractions():
    cpt = "<state id='a'/><state id='b'/><state id='c'/><probabilities>0.2000000000000001 0.7000000000000001 0.1"
    file = f"<smile version='1.0' id='n'><nodes><cpt id='X'>{cpt}</probabilities></cpt></nodes></smile>"
    assert (
        "P(X) = 0.2, 0.7, 0.1\n" in json.loads(jobs.run(jobs.Request("open", file.encode(), "n.xdsl"), 60).body)["text"]
    )


@pytest.mark.parametrize(
    ("hint", "advice"),
    [
        ("Allow more `seconds=`.", "Ask something smaller."),
        ("Try `exact=False`, an estimate or more `memory=`.", "Try turning “Exact” off, an estimate."),
        ("Draw fewer samples, or allow more with `seconds=`.", "Draw fewer samples."),
    ],
)
def test_hints_name_only_the_pages_controls(hint, advice):
    assert json.loads(jobs.failure(symbn.SymbnError("", hint=hint)).body)["error"]["hint"] == advice


def test_a_ranking_offers_the_slider_for_its_entries_and_not_its_letters(monkeypatch):
    monkeypatch.setattr("symbn.document.html.can_draw", lambda chart: False)
    text = "let p = 0.1\nP(A) = p\nP(B | A):\n  T: 0.9\n  F: 0.2"
    ranked = job("answer", text=text, question="sensitivity(P(b))", working=False)["ranked"]
    assert ranked[0] == {"entry": "P(B = T | A = F)", "table": "B"}
    assert None in ranked


def test_what_is_left_out_is_shown_in_full():
    page = {"text": "P(A) = 0.123456789", "question": "P(a)^40", "working": False}
    assert "“In full” shows the rest" in job("answer", **page)["html"]
    assert "shows the rest" not in job("answer", **page, full=True)["html"]


@pytest.mark.parametrize("example", example_names())
def test_every_example_fills_every_pane(example):
    network = job("network", example)
    proposed = re.findall("# Try: (.*)", sources.example(example).text)
    assert not proposed or network["questions"] == proposed[0].split("; ")
    assert 'class="result"' in job("answer", example, question=network["questions"][0], working=False)["html"]
    assert job("posteriors", example, question=network["questions"][0])["decimals"]
    for table in {variable["table"] for variable in network["variables"]} - {""}:
        assert job("table", example, variable=table)["rows"]
