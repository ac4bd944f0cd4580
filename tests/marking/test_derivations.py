"""What symbn derives is marked right, and with one digit or one factor changed it is marked wrong at that line."""

import re
from itertools import cycle, pairwise, product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import symbn
from symbn import catalogue
from symbn.working.style import NOTATIONS
from tests.strategies import models
from tests.test_composition import NETWORKS, QUESTIONS, answered

FORMS = {
    "text": lambda report: report.text(),
    "narrow": lambda report: report.text(70),
    "ascii": lambda report: report.text(ascii=True),
    "latex": lambda report: report.latex(standalone=True),
    "markdown": lambda report: report.markdown(),
}
GRADED = "X: 1..4\nP(X) = 0.1, 0.2, 0.3, 0.4\nP(Y | X) = X/5"
AGES = 'Age: "<5", "[5, 12)", ">=12"\nP(Age) = .2, .3, .5\nP(S | Age):\n "<5": .1\n "[5, 12)": .2\n ">=12": .4'
EXAMPLES = settings(max_examples=settings().max_examples // 5)


@st.composite
def networks(draw):
    """Connected, with entries in hundredths and none of them 0 or a half, so that every factor and digit matters."""
    random = draw(st.randoms(use_true_random=True))
    states = {name: random.choice([["T", "F"], [f"{name.lower()}{n}" for n in range(3)]]) for name in "ABCDE"}
    names, lines = list(states)[: random.randint(2, 5)], []
    for at, name in enumerate(names):
        parents = random.sample(names[:at], min(at, random.randint(1, 2)))
        lines += [f"{name}: {', '.join(states[name])}", f"P({name}{' | ' if parents else ''}{', '.join(parents)}):"]
        for row in product(*(states[parent] for parent in parents)):
            cuts = [0, *sorted(random.sample([n for n in range(1, 100) if n != 50], len(states[name]) - 1)), 100]
            entries = ", ".join(str((high - low) / 100) for low, high in pairwise(cuts))
            lines.append(f"  {', '.join(row)}{': ' if row else ''}{entries}")
    return symbn.parse("\n".join(lines))


@st.composite
def derivations(draw, nets, compound=True):
    net, random = draw(nets), draw(st.randoms(use_true_random=True))
    asked, *others = random.sample(net.variables, len(net.variables))
    settings = [f"{name} = {random.choice(net.states(name))}" for name in [asked, *others]]
    head, evidence = random.choice([f"{asked} = *", settings[0]]), settings[1 : random.randint(1, len(settings))]
    if compound and evidence[1:] and random.random() < 0.3:
        evidence = [" or ".join(evidence)]
    elif compound and evidence and random.random() < 0.2:
        head = f"{settings[0]} or {evidence.pop()}"
    method = random.choice(["", "", " using enumeration"])
    try:
        answer = net.ask(f"P({head}{' | ' if evidence else ''}{', '.join(evidence)}){method}", working=True)
    except symbn.ImpossibleEvidenceError:
        assume(False)
    return net, FORMS[random.choice(list(FORMS))](answer.report(notation=random.choice(NOTATIONS))), random


def assert_right(net, text):
    """A line is `rounded` only where the working has rounded a number that it then uses."""
    marked = net.mark(text)
    assert [line for line in marked.lines if line["verdict"] not in ("right", "rounded")] == [], text
    for line in marked.lines:
        assert line["verdict"] == "right" or re.search("≈|approx|~=", "\n".join(text.split("\n")[: line["line"] + 2]))
    numbers = {line["line"] for line in marked.lines}
    for number, line in enumerate(text.split("\n"), 1):
        assert number in numbers or not re.search(r"0\.\d+\b", line) or line.startswith("with"), line


def assert_wrong_at(net, text, start, end, new):
    """A wrapped formula is wrong from its first line."""
    changed, number = text[:start] + new + text[end:], text.count("\n", 0, start) + 1
    marked = net.mark(changed)
    verdicts = {line["line"]: line["verdict"] for line in marked.lines}
    assert marked.first_wrong is not None, (number, changed)
    assert {verdicts.get(at) for at in range(marked.first_wrong, number + 1)} == {"wrong"}, (number, changed)


def change_a_digit(net, text, random):
    digits = [at for found in re.finditer(r"(?<![\d{])0\.(\d+)(?![\de])", text) for at in range(*found.span(1))]
    at = random.choice(digits)
    assert_wrong_at(net, text, at, at + 1, random.choice([each for each in "123456789" if each != text[at]]))


@EXAMPLES
@given(derivations(networks()) | derivations(models(min_size=2, max_size=4).map(symbn.Network)))
def test_a_derivation_is_right(derivation):
    assert_right(*derivation[:2])


@EXAMPLES
@given(derivations(networks(), compound=False))
def test_a_changed_digit_is_wrong_at_its_line(derivation):
    change_a_digit(*derivation)


@EXAMPLES
@given(derivations(networks(), compound=False))
def test_a_changed_factor_is_wrong_at_its_line(derivation):
    """A factor is squared. Under α it must name the variable asked for, since a constant would cancel."""
    net, text, random = derivation
    is_scaled = re.search(r"α|alpha|∝|propto|Z", text)
    asked = re.search(r"P\((\w)", text)[1].upper()
    factors = [
        found
        for line in re.finditer(r"(?m)^[\s&]*(?:\\quad )?(?:P\([^()]*\)[\s&]*)?(?:=|∝|\\propto) (.*)", text)
        for found in re.compile(r"P\([^()]*\)").finditer(text, *line.span(1))
        if not is_scaled or re.search(rf"\b{asked}\b(?! =)", found[0])
        if not re.search("/ $|frac", text[line.start(1) : found.start()].replace(r"\frac{1}{Z", ""))
        if not re.search(r"(?:[fτ]|tau)[^=]*$", text[: line.start(1) - 2].rsplit("\n\n", 1)[-1].split("\n")[-2:][0])
    ]
    assume(factors)
    factor = random.choice(factors)
    assert_wrong_at(net, text, *factor.span(), f"{factor[0]} {factor[0]}")


@pytest.mark.parametrize(
    ("network", "question"),
    [
        ("burglary", "P(B | j, m)"),
        ("burglary", "P(J | B = *)"),
        ("burglary", "P(j | do(a), b)"),
        ("burglary", "P(b or e)"),
        ("burglary", "P(b | j or m)"),
        ("student", "P(I | L = l1, G != g3)"),
        ("dentist", "P(Cavity | Toothache)"),
        ("fault_tree", "P(Control)"),
        ("two_dice", "P(Sum = 7)"),
        ("umbrella_world", "P(Rain[1] | Umbrella[1..2])"),
        ("umbrella_world", "P(Rain[5] | Umbrella[1..4] = (T, F, T, T))"),
        ("umbrella_world", "P(Rain[3] | Rain[1], Umbrella[1..2])"),
    ],
)
@settings(max_examples=max(1, settings().max_examples // 100))
@given(random=st.randoms(use_true_random=True))
def test_each_kind_of_working(network, question, random):
    net = symbn.load(network)
    text = FORMS[random.choice(list(FORMS))](net.derive(question, notation=random.choice(NOTATIONS)))
    assert_right(net, text)
    if "or m" not in question:  # There a changed entry may be multiplied by 0.
        change_a_digit(net, text, random)


@pytest.mark.parametrize(
    ("network", "question"),
    [
        ("fault_tree", "P(Valve)"),
        (AGES, "P(Age | s)"),
        (AGES, 'P(s | Age != "<5")'),
        (GRADED, "P(X > 2 | X > 1)"),
        (GRADED, "P(X | X > 1, y)"),
        ("burglary", "P(* | j)"),
        ("burglary", "P(b | J ~ (0.8, 0.2))"),
        ("burglary", "P(b | P(J) = 0.8)"),
        ("burglary", "P(* | j) using jointree"),
        ("asia", "P(smoke | bronc = yes) using jointree"),
        ("burglary", "P(b | j) with P(B) = p, P(E) = 0.1"),
        ("burglary", "P(b | j) in terms of *"),
        ("P(A) = p; P(B | A) = 0.5; P(B | ~A) = q; P(C | B) = r; P(C | ~B) = 1/n", "P(A | c)"),
        ("P(A) = 0.3\nU: only\nP(U | A):\n  T: 1\n  F: 1\nP(B | U):\n  only: 0.2", "P(U = only | b) using enumeration"),
    ],
)
@pytest.mark.parametrize("form", ["narrow", "latex"])
def test_further_kinds_of_working_are_right(network, question, form):
    net = symbn.parse(network) if "=" in network else symbn.load(network)
    marked = net.mark(FORMS[form](net.derive(question)))
    assert [line for line in marked.lines if line["verdict"] not in ("right", "rounded")] == []


def test_of_the_long_run_only_the_transition_matrix_is_unread():
    net = symbn.load("umbrella_world")
    lines = net.mark(net.derive("P(Rain[inf])").text()).lines
    faults = [(line["verdict"], *line["text"].split()) for line in lines if line["verdict"] != "right"]
    assert faults == [("unread", "T", "0.7", "0.3"), ("unread", "F", "0.3", "0.7")]


def assert_none_wrong(net, questions):
    for question, form in zip(questions, cycle(FORMS.values()), strict=False):
        answer = answered(net, question, working=True)
        text = "" if answer is None else form(answer.report())
        if re.search(r"P\(.*\) *&?=|⊥|perp|_\|_", text):
            assert [line for line in net.mark(text).lines if line["verdict"] in ("wrong", "follows")] == [], text


@pytest.mark.parametrize(("kind", "clause"), [("numbers", " with P(A) = 0.6"), ("letters", ""), ("arcs", "")])
def test_no_question_has_a_wrong_line(kind, clause):
    net = symbn.parse(NETWORKS[kind].replace('"a_b & <50%>"', "snow"))
    assert_none_wrong(net, [question + clause for question in QUESTIONS])


@pytest.mark.parametrize("name", ["burglary", "umbrella"])
def test_no_example_of_the_catalogue_has_a_wrong_line(name):
    assert_none_wrong(symbn.load(name), [form.example for form in catalogue.FORMS])


def test_a_transition_row_with_letters_is_not_wrong():
    net = symbn.parse("X: sun, rain\nP(X[0]) = 0.5, 0.5\nP(X[t] | X[t-1]):\n sun: 1-p, p\n rain: q, 1-q")
    assert_none_wrong(net, ["P(X[inf])"] * len(FORMS))


def test_a_line_is_true_of_the_states_that_the_evidence_excludes():
    net = symbn.parse(f"X: 1..40\nP(X) = {', '.join(['1/40'] * 40)}\nP(Y | X) = X/41")
    assert "= α P(X ≠ 1 | X) P(X) P(y | X)" in net.derive("P(X | X != 1, y)").text()
    assert "max_{x ∈ {1, 2}} P(x)" in net.derive("MPE(X < 3, y) order X").text()
