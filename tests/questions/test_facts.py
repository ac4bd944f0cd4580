"""Loose facts, against every vertex of their polytope and against the joint that they were drawn from."""

import io
import json
import sys
from fractions import Fraction
from itertools import combinations, product

import pytest
from flint import fmpq, fmpq_mat
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import symbn
from symbn.language.networks.writing import network_text
from symbn.model.events import holds
from symbn.shells.cli import main
from symbn.shells.web.jobs import Request, run

WORLDS = [dict(zip("ABC", states, strict=True)) for states in product([True, False], repeat=3)]
DECLARED = "facts\nA, B, C: T, F\n"
BAYES = "P(A) = 0.3; P(B) = 0.2; P(B | A) = 0.5"
LEFT_OUT = "P(A) = .3; P(B) = .2; P(C | A) = 0; P(C | ~A, B) = .5; P(C | ~A, ~B) = .1"
CELLS = "P(A, B) = .3; P(A, ~B) = .2; P(~A, B) = .1; P(~A, ~B) = .4"

literals = st.sampled_from(["A", "B", "C", "not A", "not B", "not C"])
events = literals | st.builds("({} {} {})".format, literals, st.sampled_from(["and", "or"]), literals)
probabilities = st.tuples(events, st.none() | events)
joints = st.lists(st.integers(0, 4), min_size=8, max_size=8).filter(any)


def indicator(*texts):
    """The language's `and`, `or` and `not` are Python's."""
    return [int(all(eval(text, {}, world) for text in texts if text)) for world in WORLDS]


def chance(joint, event, condition):
    above, below = (sum(p * x for p, x in zip(joint, indicator(e, condition), strict=False)) for e in (event, None))
    return Fraction(above, below) if below else None


def spelt(event, condition):
    return f"P({event} | {condition})" if condition else f"P({event})"


def vertices(facts):
    """Every basic solution, with a slack for each inequality."""
    rows = [[1] * 8 + [0] * len(facts) + [1]]
    for at, (event, condition, sign, value) in enumerate(facts):
        cells = zip(indicator(event, condition), indicator(condition), strict=True)
        slacks = [{"=": 0, "<=": 1, ">=": -1}[sign] * (at == other) for other in range(len(facts))]
        rows.append([*(a * value.denominator - b * value.numerator for a, b in cells), *slacks, 0])
    columns = [at for at in range(len(rows[0]) - 1) if any(row[at] for row in rows)]
    for size in range(1, len(rows) + 1):
        for basis in combinations(columns, size):
            solved, rank = fmpq_mat([[fmpq(row[at]) for at in (*basis, -1)] for row in rows]).rref()
            if rank == size and solved[size - 1, size - 1] and all(solved[at, size] > 0 for at in range(size)):
                point = {at: Fraction(str(solved[row, size])) for row, at in enumerate(basis)}
                yield [point.get(at, 0) for at in range(8)]


def is_possible(facts):
    corners = list(vertices(facts))
    return bool(corners) and all(any(chance(x, e, c) is not None for x in corners) for e, c, _, _ in facts)


def lines(facts):
    return [f"{spelt(event, condition)} {sign} {value}" for event, condition, sign, value in facts]


@given(
    joints,
    st.lists(st.tuples(probabilities, st.sampled_from(["=", "=", "=", "<=", ">="])), min_size=1, max_size=4),
    probabilities,
    st.booleans(),
)
def test_bounds_are_those_of_the_vertices(joint, stated, asked, merging):
    facts = [(*p, sign, chance(joint, *p)) for p, sign in stated if chance(joint, *p) is not None]
    assume(facts)
    values = [value for x in vertices(facts) if (value := chance(x, *asked)) is not None]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("symbn.questions.facts.cone._ROWS_UNMERGED", 0 if merging else 60)
        net = symbn.parse(DECLARED + "\n".join(lines(facts)))
        if not values:
            with pytest.raises(symbn.ImpossibleEvidenceError):
                net.ask(spelt(*asked))
            return
        answer = net.ask(spelt(*asked), working=True)
    assert (answer.low, answer.high) == (min(values), max(values))
    assert answer.value == (values[0] if len(set(values)) == 1 else None)
    assert "read as facts" in str(answer)
    result = answer._solved.result
    states = {at: [int(not world[name]) for world in WORLDS] for at, name in enumerate("ABC")}

    def mass(*events):
        worlds = ({v: column[at] for v, column in states.items()} for at in range(8))
        return sum(x for x, world in zip(joint, worlds, strict=True) if all(holds(e, world) for e in events))

    for step in result.steps.values():
        for p, value in step.values.items():
            assert mass(p.event, p.given) == value * mass(p.given)
    for end, sign in (result.main.low, 1), (result.main.high, -1):
        if end.point and answer.value is None:
            point = [end.point.get(at, 0) for at in range(8)]
            assert chance(point, *asked) == end.value
            for event, condition, relation, value in facts:
                found = chance(point, event, condition)
                assert {"=": found == value, "<=": found <= value, ">=": found >= value}[relation]
        if end.proof is not None:
            assert all(condition.relation == "=" or sign * weight > 0 for condition, weight in end.proof)
            for at, (above, below) in enumerate(zip(indicator(*asked), indicator(asked[1]), strict=True)):
                used = sum(w * c for condition, w in end.proof for mask, c in condition.form if mask >> at & 1)
                assert sign * (above - end.value * below - used) >= 0


@settings(max_examples=settings().max_examples // 2)
@given(st.lists(st.tuples(probabilities, st.fractions(0, 1, max_denominator=5)), min_size=2, max_size=4, unique=True))
def test_a_conflict_is_a_smallest_one(stated):
    facts = [(*p, "=", value) for p, value in stated]
    text = DECLARED + "\n".join(lines(facts))
    if is_possible(facts):
        assert symbn.parse(text).check().json()["facts"] == lines(facts)
        return
    with pytest.raises(symbn.SymbnError) as caught:
        symbn.parse(text)
    at = caught.value.place.line - 3
    named = [fact for n, fact in enumerate(facts) if n == at or f"(line {n + 3})" in caught.value.cause]
    assert not is_possible(named)
    assert all(map(is_possible, combinations(facts, len(named) - 1)))


@settings(max_examples=settings().max_examples // 10)
@given(st.lists(st.fractions(Fraction(1, 9), Fraction(8, 9), max_denominator=9), min_size=3, max_size=3), probabilities)
def test_independent_events_have_their_product(priors, asked):
    a, b, c = priors
    joint = [x * y * z for x in (a, 1 - a) for y in (b, 1 - b) for z in (c, 1 - c)]
    assume(chance(joint, *asked) is not None)
    net = symbn.parse(f"A _|_ B _|_ C; P(A) = {a}; P(C | B) = {c}; P(A or B or C) = {1 - joint[-1]}")
    answer = net.ask(spelt(*asked), working=True)
    assert answer.value == chance(joint, *asked)
    assert str(answer)


@pytest.mark.parametrize(
    ("text", "question", "wanted", "shown"),
    [
        (BAYES, "P(A | B)", "3/4", "Bayes' rule"),
        (BAYES, "P(A or B)", "7/20", "0.3 + 0.2 − 0.15"),
        (BAYES, "P(B | A')", "1/14", "Total probability"),
        (BAYES, "P(a | b) / P(b | a) - 1", "1/2", "Put in the values"),
        ("P(A) = 0.3, P(A or B) = 0.65 and A _|_ B.", "P(B)", "1/2", "0.3 + P(b) − 0.3 × P(b)"),
        ("P(A) = 0.5; P(A, B) = P(A) P(B); P(A ∪ B) = 0.8", "P(b)", "3/5", "with independence"),
        ("P(A | B) = 0.3; A is independent of B; P(A or B) = 0.58", "P(b)", "2/5", "Independence"),
        ("P(B) = 0,5; P(A' ∩ B) = 20%", "P(A | B)", "3/5", "Definition of conditional"),
        ("A, B and C are independent events; P(A) = P(B) = P(C) = 1/2", "P(A or B or C)", "7/8", "De Morgan"),
        ("Events A and B are mutually exclusive; P(A) = 2 P(B); P(A ∪ B) = 0.6", "P(a)", "2/5", "Weight"),
        ("A, B are exhaustive; P(A) = 0.7; P(B) = 0.6", "P(a, b)", "3/10", "Inclusion-exclusion"),
        ("M: a, b, c\nP(a) = .5; P(b) = .3; P(D|a) = .01; P(D|b) = .02; P(D) = .017", "P(d | c)", "3/100", "Total"),
        ("P(W = sun) = .6; P(W = rain) = .4; P(L | rain) = .5; P(L) = .3", "P(l | sun)", "1/6", "Total"),
        ("P(D)=.01; P(S|D)=.9; P(S|~D)=.1; P(R|D)=.8; P(R|~D)=.05; S _|_ R | D", "P(d | s, r)", "16/27", "Bayes"),
        ("facts; P(A) = 3/4; P(B) = 1/3", "P(a, b)", ("1/12", "1/3", True, True), "1/12 + P(¬a, ¬b)"),
        ("facts; P(A) >= 0.9; P(B) > 0.8", "P(a, b)", ("7/10", "1", False, True), "0.7 < P(a, b) ≤ 1"),
        ("facts; P(A) >= 0.9; P(B) > 0.8", "P(a) / P(~b)", ("9/2", None, False, False), "no upper bound"),
        ("facts; P(A | B) = 0.3; P(A | ~B) = 0.5", "P(a)", ("3/10", "1/2", False, False), "as near"),
        ("A, B, C pairwise independent; P(A)=P(B)=P(C)=.5", "P(a, b, c)", ("0", "1/4", True, True), "attains"),
        ("P(A, B) = .1; P(A, C) = .2; P(B, C) = .1; P(A, ~B) = .3", "P(a)", "2/5", "Total"),
        ("P(A) = .2; P(B) = .5; A ⊂ B", "P(a | b)", "2/5", "2/5"),
        ("P(A) = 1/3, P(B) = 1/2 and A ∩ B = ∅.", "P(a or b)", "5/6", "5/6"),
        ("P(A) = .3; P(B) = .4; P(A xor B) = .5", "P(a, b)", "1/10", "1/10"),
        ("P(A) = .2; P(B) = .3; A, B, C are mutually exclusive and exhaustive", "P(c)", "1/2", "1/2"),
        (LEFT_OUT, "P(a, b)", ("0", "1/5", True, False), "attains"),
        (CELLS + "; P(C | A) = 1/2; P(C | ~A) = 0", "P(b | c)", ("1/5", "1", True, True), "attains"),
        ("P(A and B) = 0; P(A) = 0.2", "P(a | b)", "0", "then this is undefined"),
    ],
)
def test_an_exercise(text, question, wanted, shown):
    answer = symbn.parse(text).ask(question)
    found = answer.json()
    assert (found["value"] or (found["low"], found["high"], *found["attained"])) == wanted
    assert "read as facts" in found["notes"][0]
    report = answer.derive()
    assert shown in report.text()
    assert report.latex() and report.html() and report.text(ascii=True).isascii()


def test_reading_facts_has_a_time_limit(monkeypatch):
    monkeypatch.setattr("symbn.limits.FACT_SECONDS", -1)
    with pytest.raises(symbn.LimitError, match="checking these facts"):
        symbn.parse(BAYES)


def test_as_many_inequalities_as_the_limit_allows_can_be_asked_about(monkeypatch):
    monkeypatch.setattr("symbn.limits.FACT_CONDITIONS", 2)
    assert symbn.parse("facts; P(A) >= 0.9; P(B) >= 0.8").ask("P(a | b)").low == Fraction(7, 8)


def test_ten_independent_events():
    names = [f"X{n}" for n in range(10)]
    net = symbn.parse("\n".join([" _|_ ".join(names), *(f"P({name}) = 1/3" for name in names)]))
    assert net.probability(" or ".join(names)).value == 1 - Fraction(2, 3) ** 10


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("P(A) = 0.3\nP(B) = 0.6\nP(A and B) = 0.35", "P(A) = 0.3 (line 1) and P(A and B) = 0.35 (line 3)"),
        ("P(A) = 0; P(B | A) = 0.5; P(B) = 0.2", "conflict"),
        ("P(A) = 0.3; P(B | A) = 0.5", "add the line `facts`"),
        ("P(A | B) = .3; P(A | ~B) = .2; P(B | A) = .5; P(B | ~A) = .4", "add the line `facts`"),
        ("P(A) = 2 P(B); P(B) = 0.2", "add the line `facts`"),
        ("P(Rain) = .3; P(Wet | Rain) = .6; P(Wet | ~Rian) = .1", "Did you mean Rain?"),
        ("P(A) = .3; P(B) = .4; P(AB) = .1; P(A or B) = .6", "AB would be a new variable"),
        ("P(A) = .3; P(A U B) = .6", "A or B"),
        ("P(A) = p; P(A or B) = 0.7", "letters"),
        ("A _|_ B; P(A, B) = .12; P(A or B) = .58", "not linear"),
        ("facts\nP(A | B):\n  T: .3\n  F: .2", "no tables"),
        ("facts; P(A) = 1/0", "zero"),
        ("facts; P(A | do(B)) = 0.5", "needs a network"),
        ("facts; P(A) != 0.5", "cannot use !="),
        (BAYES + "; C = A or B", "put its event in the question"),
        (LEFT_OUT.replace(".3", "p"), "add its arcs"),
        ("P(A) = .2; A, B are independent and exclusive", "line of its own"),
        ("A _|_ A", "twice"),
        ("P(A) = 0.3; A _|_ B |", "a condition must follow"),
        (f"P({' or '.join(f'X{n}' for n in range(15))}) = 0.5", "the limit"),
    ],
)
def test_a_mistake(text, words):
    with pytest.raises(symbn.SymbnError) as caught:
        symbn.parse(text)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "rows",
    [
        "P(B | A) = 0.5; P(b | a') = 0.1",
        "W: x, y; P(x) = 0.5; P(B | x) = 1; P(B | y) = 0",
        "P(W = x) = 0.5; P(W = y) = 0.5; P(B | x) = 1; P(B | y) = 0",
        "P(B | A) = .2; P(B | ~A) = .4; P(C | A) = 0; P(C | ~A, B) = .5; P(C | ~A, ~B) = .1",
        "P(B) = .2; P(C | A, B = *) = 0; P(C | ~A, B) = .5; P(C | ~A, ~B) = .1",
        "P(R[0]) = 0.5; P(R[t] | R[t-1]) = 0.7; P(R[t] | ~R[t-1]) = 0.3",
    ],
)
def test_a_network_of_single_values_stays_one(rows):
    assert symbn.parse(f"P(A) = 0.3\n{rows}").notes == ()


def test_a_name_that_could_be_an_event_gets_a_note():
    assert "AB is read as a variable" in symbn.parse("P(A) = .5; P(B) = .4; P(AB) = .1").notes[0]


def test_every_marginal_is_bounded():
    answer = symbn.parse("P(A) = .3; P(A or B) = .5").ask("P(*)")
    assert [(row["low"], row["high"]) for row in answer.json()["rows"][::2]] == [("3/10", "3/10"), ("1/5", "1/2")]
    assert "0.2 ≤ P(b) ≤ 0.5" in answer.derive().text()


def test_what_facts_settle():
    net = symbn.parse(BAYES)
    assert not net.independent("A", "B") and not net.ask("P(A, B) == P(A) * P(B)")
    assert net.compare("P(a)", ">", "P(b)")
    assert net.ask("P(b | ~a) == 0.071").verdict == "rounded"
    assert dict(net.posterior("A", "B")) == {"T": Fraction(3, 4), "F": Fraction(1, 4)}
    assert symbn.parse("P(A) = .5; P(B) = .4; P(A or B) = .7").ask("A _|_ B").value is True
    opposed = symbn.parse("facts; P(A | B) = .3; P(A | ~B) = .5").independent("A", "B")
    assert opposed.value is False and "conflict" in str(opposed)
    loose = symbn.parse("facts; P(A) = .5; P(B) = .4")
    assert loose.ask("P(a or b) == P(a) + P(b) - P(a, b)").verdict == "exact"
    for question in "independent(A, B)", "P(a, b) == 0.2", "P(a, b) == P(a) * P(b)", "P(a, b) * P(a or b)":
        with pytest.raises(symbn.SymbnError, match="the facts"):
            loose.ask(question)


@pytest.mark.parametrize(
    "use",
    [
        *(lambda net, q=q: net.ask(q) for q in ["MPE(A)", "joint()", "P(b | do(a))", "P(a) using prior"]),
        lambda net: net.ask("P(b) with P(A) = 0.1"),
        lambda net: net.mean("A + B"),
        lambda net: net.parents("A"),
        lambda net: net.draw(),
        lambda net: net.plot("P(a | b) in terms of P(A)"),
        lambda net: net.sample(3),
        lambda net: net.estimate("A"),
        lambda net: net.save("-", "bif"),
        lambda net: symbn.learn({"A": ["T", "F"], "B": ["T", "F"]}, net),
        lambda net: symbn.score(net, {"A": ["T", "F"], "B": ["T", "F"]}),
        lambda net: symbn.equivalent(net, net),
    ],
)
def test_what_needs_a_network_is_refused(use):
    with pytest.raises(symbn.SymbnError, match="read as facts"):
        use(symbn.parse(BAYES))


def test_saving_keeps_the_facts(tmp_path):
    net = symbn.parse(f"# mine\n{BAYES}\nW: x, y, z; P(x or A) <= 1/2")
    net.save(tmp_path / "kept.bn")
    assert (tmp_path / "kept.bn").read_text() == net.model.text
    assert symbn.parse(network_text(net.model)).probability("x").high == net.probability("x").high == Fraction(1, 2)


def test_the_prompt(monkeypatch, capfd):
    typed = "P(A or B) = 0.5\nP(A) = 0.3\nP(b)\nP(A or B) = 0.65\nfacts; A _|_ B\nP(b)\nremove A _|_ B\nP(b)\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
    assert main(["repl", "--format", "json"]) == 0
    answers = map(json.loads, capfd.readouterr().out.splitlines())
    assert [(a["low"], a["high"]) for a in answers] == [("1/5", "1/2"), ("1/2", "1/2"), ("7/20", "13/20")]


def test_a_worksheet_and_the_page(tmp_path, capfd):
    (tmp_path / "sheet.md").write_text("```load\ncourses\n```\n\n```derive\nP(maths | physics)\n```\n")
    assert main(["sheet", str(tmp_path / "sheet.md"), "--format", "html"]) == 0
    assert "0.54" in capfd.readouterr().out
    body = json.dumps({"text": BAYES, "question": "P(a | b)"}).encode()
    assert json.loads(run(Request("network", body), 10).body)["facts"] == 3
    assert "0.75" in json.loads(run(Request("answer", body), 10).body)["html"]
