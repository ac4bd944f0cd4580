"""Scripts as untidy as students' own. They are made up, and their verdicts are model-labelled."""

from pathlib import Path

import pytest

import symbn

FOLDER = Path(__file__).parent / "scripts"
MEDICAL = "P(D) = 0.01\nP(T | D) = 0.95; P(T | ~D) = 0.05"
SEVEN = "\n".join(f"P(X{n}) = 0.3" for n in range(1, 8))
FLAT = "P(A) = 0.3; P(B | A) = 0.4; P(B | ~A) = 0.4"
# A letter for each line: right, rounded (~), follows, wrong, unread, or a dot where there is no mathematics.
SCRIPTS = {
    "aima_rounding.txt": ("burglary", "....r..r~~.~.~~", {}),
    "article.tex": ("burglary", "........r..rrr...ww.f.", {18: "independence", 19: "independence"}),
    "bishop.txt": ("burglary", "rw.rrrrw", {2: "moved", 8: "unnormalised"}),
    "capitals.txt": ("burglary", ".rrr~r~~r", {}),
    "coincidence.txt": ("two_dice", ".wr.rrrww", {2: "independence", 8: "reversed", 9: "independence"}),
    "coins.txt": (SEVEN, "urrr~rww", {7: "arithmetic", 8: "arithmetic"}),
    "cs188_elimination.txt": ("burglary", "...r..rrrw.r~f..rf", {10: "arithmetic"}),
    "filtering.txt": ("umbrella_world", ".rr.~~~rw", {9: "arithmetic"}),
    "koller.txt": ("student", ".rrrrrrrr.w", {11: "reversed"}),
    "letters.txt": ("P(A) = p\nP(B | A) = 0.5; P(B | ~A) = q", "rrrrrw", {6: "arithmetic"}),
    "lost_prior.txt": ("burglary", ".rrrrrwf", {7: "dropped"}),
    "medical.md": (MEDICAL, "..r.rrw.f.f", {7: "arithmetic"}),
    "monty.txt": ("monty_hall", "..rrrrr", {}),
    "muddle.txt": ("burglary", "rwwuuuuu", {2: "independence"}),
    "rough.tex": ("burglary", "r.r~r.wrr", {7: "arithmetic"}),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_script(name):
    network, letters, slips = SCRIPTS[name]
    text = (FOLDER / name).read_text(encoding="utf-8")
    answer = (symbn.parse(network) if "=" in network else symbn.load(network)).mark(text)
    found = {line["line"]: "~" if line["verdict"] == "rounded" else line["verdict"][0] for line in answer.lines}
    assert "".join(found.get(number, ".") for number in range(1, len(text.splitlines()) + 1)) == letters
    assert {line["line"]: line["slip"] for line in answer.lines if line["slip"]} == slips
    assert answer.first_wrong == (letters.find("w") + 1 or None)
    assert bool(answer) == set(letters).isdisjoint("wu")


@pytest.mark.parametrize(
    ("text", "slip", "words"),
    [
        ("P(B | j, m) = α P(B) Σ_e Σ_a P(a | B, e) P(j | a) P(m | a)", "dropped", "P(e) is missing"),
        ("P(j) = P(j | a) P(a) + P(j | ¬a)", "dropped", "P(¬a) is missing"),
        ("P(B | j) = α P(B) P(E) Σ_e Σ_a P(a | B, e) P(j | a)", "moved", "P(E) is outside"),
        ("P(B | j) ∝ Σ_e Σ_a P(B) P(e) P(B | a, e) P(j | a)", "reversed", "P(B | a, e) stands for P(a | B, e)"),
        ("P(b | j) = 0.849", "reversed", "this is P(j | b)"),
        (r"P(b | j) = \frac{P(b) \sum_a P(j | a) P(a)}{P(j)}", "independence", "P(a) stands for P(a | b)"),
        ("P(b | j) = P(j | b) P(b)", "unnormalised", "0.000849017"),
        ("0.9 × 0.7 = 0.56", "arithmetic", "0.56, not 0.63"),
        ("P(b | j) = 0.0", "arithmetic", "0, not 0.0162837"),
        ("The % chance P(b) is 0.5", "arithmetic", "not 0.001"),
        ("P(b | j) = 0.4 × 0.04", "arithmetic", "0.016, not"),
        ("f1(B) = Σ_a P(a | B, E)", None, "depends on E"),
    ],
)
def test_the_kind_of_a_slip(text, slip, words):
    (line,) = symbn.load("burglary").mark(text).lines
    assert (line["verdict"], line["slip"]) == ("wrong", slip)
    assert words in line["reason"]


@pytest.mark.parametrize(
    ("network", "text", "verdicts"),
    [
        ("X: 1..3\nP(X) = .2, .3, .5", "P(X | X > 1) = α P(X)\nP(X | X > 1) = P(X)", "right wrong"),
        ("burglary", "P(b | j, m) = 0.31\nP(¬b | j, m) = 0.69", "wrong follows"),
        (
            "burglary",
            "f(A) = P(j | A)\nf(a) = 0.8\ng(B) = Σ_a f(a) P(a | B)\ng(b) ≈ 0.755",
            "right wrong right follows",
        ),
        ("burglary", "P(b|j) = P(j|b) P(b)\n         -----------\n            P(j)", "right right right"),
        ("burglary", "           P(b, j)\nP(b|j) = ---------- = 0.0163\n            P(j)", "right"),
        ("burglary", "Let C = J or M.\nP(C | a) = 1 - 0.1 × 0.3", "right"),
        ("burglary", r"P(b) = P(b) \mystery P(e)", "unread"),
        ("burglary", r"C(7, 5) 0.5^7 = \binom{7}{2} / 128 = 21/128", "right"),
        ("P(A) = 1/n", "P(a) = 1/n\nUndefined where n = 0. P(¬a) = 1", "right wrong"),
        ("P(A) = 1/n", "P(a) = 1/n\nUndefined where n = 0.", "right"),
        ("P(A) = 1/n", "P(a) = 1/n\n\nUndefined where n = 0 or\nn = 1.", "right"),
        (FLAT, "P(a, b) = P(a) P(b | a)\n= P(a) P(b)\n= P(b) P(a)\n= 0.12", "right wrong follows right"),
        (FLAT, "P(A) P(B) = P(A, B)", "wrong"),
        (FLAT, "f1(A) = P(A) P(b)\nP(A, b) = f1(A)", "right wrong"),
        (FLAT, "P(b | a) = 0.4 = P(b)", "right"),
        ("burglary", "P(b | j) ≈ 1/60\nP(b | j) is about 1 in 61", "right right"),
        ("burglary", "P(b | j) ≈ 1/59\nP(b | j, m) ≈ 1/3\nP(e | j) = 1/88", "wrong wrong wrong"),
        ("burglary", "P(b | j)\n\nwith P(b) = 0.3\n\nP(b, e) = 0.0006", "right right"),
        ("burglary", "with P(b) = 0.3\n\nP(b, e) = 0.0006", "wrong wrong"),
        ("burglary", "P(e) = 0.002\n\nwith P(b) = 0.3", "right wrong"),
        ("burglary", "Is P(j, m) = P(j) P(m)?\nP(j, m) = P(j) P(m)", "unread wrong"),
        ("burglary", "Is P(b | j) = 0.3?\nP(b | j) = 0.3", "unread wrong"),
        ("burglary", "Suppose P(b) = 0.3.\nP(j) = 0.29\n0.9 × 0.7 = 0.56\nP(j) = P(m)", "unread unread wrong wrong"),
        ("burglary", "Suppose B ⊥ E | A.\nP(b | e, a) = P(b | a)\nBut P(b | a) = 0.5", "unread unread wrong"),
        ("burglary", "We need P(b | j) = 1/2.\nSo P(b) = 0.057\nP(j) = 0.5", "unread unread wrong"),
        ("burglary", "We need P(j) = 0.9 × 0.0025 + 0.05 × 0.9975 = 0.07", "wrong"),
        ("burglary", "let x = P(b)\nP(j) = 0.849017x + 0.0513413(1-x)\n0.8x = 0.05(1 - x)", "right right unread"),
        ("burglary", "let x = P(b)\nP(j) = 0.849017x", "right wrong"),
        ("burglary", "P(j, m) ≠ P(j) P(m)\nP(b, e) ≠ P(b) P(e)\n0.2 = 0.6, which is false", "right wrong unread"),
        ("burglary", "If they were independent, P(j, m) = P(j) P(m).\nP(j) = 0.3", "unread wrong"),
        ("burglary", "We arrive at P(j) = 0.3.\nWhat we want is P(m) = 0.3", "wrong wrong"),
        ("burglary", "0.515455/0.639091 ≈ 0.806543\n0.515455/0.639091 ≈ 0.8066", "rounded wrong"),
        ("burglary", "Assuming independence, P(j, m) = P(j) P(m)", "wrong"),
        ("burglary", "P(B | j) = c P(j | B) P(B)\nc = 25", "right wrong"),
        ("burglary", "f(A) = P(j | A)\ndiff(f(a), P(b)) = 1", "right unread"),
        ("burglary", "P(A | b, e)\na  0.95  0.05", "unread"),
        ("fault_tree", "P(¬valve | causes) = 1 − (1 − leak) Π_i (1 − w_i)", "unread"),
        ("burglary", "P(b) = 0.001\ng(A)\n  = P(j | A)", "right right right"),
        ("burglary", "P(b, j = 1-) = 0.5", "unread"),
        ("burglary", "P(b) = 0.001\nP(b) Σ_a P(a | b) P(j | a)", "right unread"),
        ("B -> A <- E; A -> J", "P(j | a, b) = P(j | a)\nP(b | a, e) = P(b | a)\nP(b) = 0.5", "right wrong unread"),
        ("P(A) = p\nP(B | A) = 0.5; P(B | ~A) = q", "P(b) = p/2 + (1 - p) q\n= p/2 + q", "right wrong"),
        ("P(A) = 0.3; P(B) = 0.2; P(B | A) = 0.5", "P(A | B) = P(B | A) P(A) / P(B)\n= 0.65", "right wrong"),
    ],
)
def test_verdicts(network, text, verdicts):
    net = symbn.parse(network) if " " in network else symbn.load(network)
    assert [line["verdict"] for line in net.mark(text).lines] == verdicts.split()


def test_a_coincidence_that_is_no_slip_is_right_with_a_remark():
    marked = symbn.parse("P(A) = 0.5; P(B | A) = 0.8; P(B | ~A) = 0.1").mark("P(A | b) ∝ P(b | A)")
    assert marked
    assert "Line 1: It holds in these numbers" in str(marked.report().text())


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ("P(b, j) = P(b) f1(b)", "P(e) is missing, in the definition of f1 (line 1)"),
        ("f1(b) = 1.7065\nP(b, j) = 0.001 × 1.7065", "may be in the definition of f1 (line 1)"),
    ],
)
def test_a_slip_is_traced_to_a_definition(last, words):
    lines = symbn.load("burglary").mark(f"f1(B) = Σ_e Σ_a P(a | B, e) P(j | a)\n{last}").lines
    assert words in lines[-1]["reason"]


def test_a_gap_parts_two_statements_and_a_space_multiplies():
    network = symbn.load("burglary")
    assert network.mark("P(b) = 0.001  P(e) = 0.002")
    assert network.mark("P(b, e) = 0.001 P(e) = 0.000002")
    assert network.mark("P(b) = 0.001  P(e) = 0.02").first_wrong == 1


@pytest.mark.parametrize("question", ["P(Chemistry | Maths)", "P(maths or chemistry)"])
def test_a_proof_of_bounds_is_never_wrong(question):
    facts = symbn.load("courses")
    assert "wrong" not in {line["verdict"] for line in facts.mark(str(facts.derive(question))).lines}


def test_a_wanted_value_that_is_nearly_true_is_not_right():
    assert [line["verdict"] for line in symbn.load("burglary").mark("We need P(j | b) = 0.9").lines] == ["unread"]
