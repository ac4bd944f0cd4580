from fractions import Fraction
from importlib.resources import files
from unicodedata import normalize

import pytest

import symbn
from symbn.algebra.formula import letter
from symbn.errors import LimitError, Source, SymbnError
from symbn.language.networks.reading import read_network
from symbn.language.networks.writing import network_text
from symbn.model.building.build import build

ROOTS = "P(B) = 0.1; P(E) = 0.2\n"
COIN = "P(A) = 0.5\n"
SKY = "Sky: sun, rain, fog\n"
p, q = letter("p"), letter("q")


def read(text):
    return build(read_network(Source("net.bn", text)))


def entries(model, name):
    return model.table(model.positions[name]).entries()


def numbers(text):
    return [Fraction(word) for word in text.split()]


def parents(model, name):
    return [model.names[parent] for parent in model.graph.parents[model.positions[name]]]


@pytest.mark.parametrize(
    "table",
    [
        "P(A | B, E):\n  T, T: 0.95\n  T, F: 0.94\n  F, T: 0.29\n  F, F: 0.001",
        "P(A | B, E):\nF, F: 1e-3, 0.999\nno, yes: 29%\n1, 0: 47/50\ntrue, TRUE: .95, .05",
        "P(A | B, E): T, T: 0.95; T, F: 0.94; F, T: 0.29; F, F: 0.001",
        "P(A | B, E)\nt t .95\nt f .94\nf t .29\nf f .001",
        "P(A | B, E):\nB\tE\tP(A)\nT\tT\t0,95\nT\tF\t0,94\nF\tT\t0,29\nF\tF\t0,001",
        "P(A | B, E):\nT T 0,95 0,05\nT F 0,94 0,06\nF T 0,29 0,71\nF F 0,001 0,999",
        "P(A | B, E):\nT,T,0.95,,\nT,F,0.94,,\nF,T,0.29,,\nF,F,0.001,,",
        "P(A | B, E):\nP(A)\nb e .95\nb ¬e .94\n¬b e .29\n¬b ¬e .001",
        "P(A | B, E):\nB E A P(A|B,E)\n+b +e +a 0.95\n+b +e -a 0.05\n+b -e +a 0.94\n−b +e −a 0.71\n-b -e +a 0.001",
        "P(A | B, E):\n1 1 1 0.95\n1 1 0 0.05\n1 0 1 0.94\n0 1 1 0.29\n0 0 0 0.999",
        "P(A | B, E):\n1 1 1 0.95\n1 0 1 0.94\n0 1 1 0.29\n0 0 1 0.001",
        "P(A | B, E):\nT, T, T: 0.95\nT, F, T: 0.94\nF, T, F: 0.71\nF, F, T: 0.001",
        "P(A | B, E):\nE B P(A)\nT T .95\nF T .94\nT F .29\nF F .001",
        "P(A | B, E):\nA B E P\nT T T .95\nT T F .94\nF F T .71\nT F F .001",
        "P(A | B, E):\nB E F T\nT T .05 .95\nT F .06 .94\nF T .71 .29\nF F .999 .001",
        "P(A | B, E):\nB E P(a)\nT T .95 .05\nT F .94 .06\nF T .29 .71\nF F .001 .999",
        "P(A | B, E):\n| B | E | P(A = F) |\n|---|---|---|\n| T | T | .05 |\n| T | F | .06 |\n|F|T|.71|\n|F|F|.999|",
        "P(A | B, E):\nP(A=F) P(A=T)\nT T .05 .95\nT F .06 .94\nF T .71 .29\nF F .999 .001",
        "P(¬A | B, E):\nT T .05\nT F .06\nF T .71\nF F .999",
        "P(A | B = T, E):\nT .95\nF .94\nP(A | E, ¬B):\nT .29\nF .001",
        "P(A | B, E) = 0.95\nP(a | ¬e, b) = 0.94\nPr(+a ∣ −b ∧ +e) = 0.29\np[A' given B = no, E != T] = 0.999",
        "P(A | B, E) = 1 - 0.05\nP(A | B, not E) = <0.94, 0.06>\nP(A | !B, E) = 29 %\nP(A | ~B, E') = 10^-3",
        "P(A\u00a0|\u00a0B, E):\r\n\u00a0T,\u00a0T: 0.95 # it's high\r\n\r\nT, F: 0.94\rF, T: 0.29\u200b\nF, F: 0.001",
    ],
)
@pytest.mark.parametrize("first", [True, False])
def test_every_layout_gives_the_same_table(table, first):
    model = read(f"\ufeff{table}\n{ROOTS}" if first else ROOTS + table)
    assert sorted(model.names) == ["A", "B", "E"]
    assert parents(model, "A") == ["B", "E"]
    assert entries(model, "A") == numbers(".95 .05 .94 .06 .29 .71 .001 .999")


@pytest.mark.parametrize(
    "prior",
    [
        "P(Sky) = 0.5, 0.3, 0.2",
        "P(Sky) = 1/2 3/10",
        "P(Sky) = 0,5 0,3 0,2",
        "P(Sky) = 0,5, 0,3, 0,2",
        "P(Sky) = [50%, 30%, 20%]",
        "P(Sky):\n.5 .3 .2",
        "P(Sky):\nfog: .2\nsun: .5",
        "P(Sky):\nSky P(Sky)\nsun .5\nrain .3\nfog .2",
        "P(Sky):\nrain sun fog\n.3 .5 .2",
        "P(sun) = .5; P(Sky = fog) = .2",
    ],
)
def test_every_layout_gives_the_same_prior(prior):
    for text in (SKY + prior, f"{prior}\n{SKY}"):
        model = read(text)
        assert model.names == ("Sky",)
        assert entries(model, "Sky") == numbers(".5 .3 .2")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("X: no, yes\nP(X) = 0.2", numbers(".8 .2")),
        ("X: no, yes\nP(X) = 0.2, 0.8", numbers(".2 .8")),
        ("X: a, b\nP(X) = 0.2", numbers(".2 .8")),
        ("P(X) = 0,25", numbers(".25 .75")),
        ("P(X) = 12,5%", numbers(".125 .875")),
        ("P(X): 1; Y: a, b", numbers("1 0")),
        ("P(X) = 1,0", numbers("1 0")),
        ("X: a, b, c\nP(X) = 0,1,0", numbers("0 1 0")),
        ("X: a, b, c\nP(X) = 0.333, 0.333, 1 - 0.667", numbers("1/3 1/3 1/3")),
        ("X: +x, -x\nP(-x) = 0.2", numbers(".8 .2")),
        ("P(X) = 1 - (1 - p)^2", [1 - (1 - p) ** 2, (1 - p) ** 2]),
        ("X: p, q, r\nP(X) = p q", [p, q, 1 - p - q]),
        (COIN + "P(X | A):\nT 1 0\nF 0 1", numbers("1 0 0 1")),
        (COIN + "X: 1, 0\nP(X | A):\nT 1 0\nF 0 1", numbers("1 0 0 1")),
        (COIN + "X: 0, 1, 2\nP(X | A):\nA 2 1 0\nT .1 .2 .7\nF 0 0 1", numbers(".7 .2 .1 1 0 0")),
        (COIN + "P(X | A):\nT F\nT .9 .1\nF .2 .8", numbers(".9 .1 .2 .8")),
        (COIN + "P(X | A):\nA p\nT .9\nF .2", numbers(".9 .1 .2 .8")),
        (COIN + "P(X | A):\na p\n¬a q", [p, 1 - p, q, 1 - q]),
        (COIN + "P(X | A):\nT\t1 - p\tp\nF 1 - q", [1 - p, p, 1 - q, q]),
        (COIN + "X: p, q\nP(X | A):\nT p 1-p\nF: q", [p, 1 - p, q, 1 - q]),
        ("P(T) = .5\nP(X | T):\nT P(X|T)\nT .9\nF .2", numbers(".9 .1 .2 .8")),
        (SKY + "P(X | sun) = .1; P(X | rain) = .2; P(X | Sky = FOG) = .3", numbers(".1 .9 .2 .8 .3 .7")),
    ],
)
def test_rows_that_could_be_misread(text, expected):
    assert entries(read(text), "X") == expected


@pytest.mark.parametrize("between", ["\n", "; "])
def test_a_line_is_a_row_until_its_table_is_complete(between):
    model = read(COIN + between.join(["P(J | A):", "  T: 1, 0", "  F: 0.1", "T: 1, 0", "P(T) = 0.3"]))
    assert entries(model, "J") == numbers("1 0 .1 .9")
    assert model.variables[model.positions["T"]].states == ("1", "0")


def test_a_parent_may_be_declared_straight_after_the_table_that_needs_it():
    model = read("P(J | T):\na: .1\nJ: .2\nc: .3\nT: a, J, c\nR: 1, 2, 3")
    assert model.names == ("J", "T", "R")
    assert entries(model, "J") == numbers(".1 .9 .2 .8 .3 .7")


def test_states_need_quotes_only_for_signs_and_spaces():
    model = read("""Age: 0-3_days, 1.5, -1, None, "<5", “light fog”, 'a;b#c', "\\"\\n", बारिश""")
    assert model.variables[0].states == ("0-3_days", "1.5", "-1", "None", "<5", "light fog", "a;b#c", '"\n', "बारिश")


def test_keywords_are_ordinary_names():
    model = read("decision: a, b\nlet -> utility -> given\nP(P) = E; P(pi | P) = I; P(pi | ¬P) = λ")
    assert model.names == ("decision", "let", "utility", "given", "P", "pi")
    assert set(model.letters) == {"E", "I", "λ"}


def test_letter_case_makes_two_variables_only_if_both_are_declared():
    assert read("P(j | a) = .1; P(J | ¬A) = .2; P(A) = .5").names == ("j", "a")
    model = read("A: T, F\na: T, F\nP(a | A) = .1; P(a | ¬A) = .2")
    assert parents(model, "a") == ["A"]


def test_accents_match_however_they_are_composed():
    model = read("P(Café) = .5\n" + normalize("NFD", "P(X | Café) = .1; P(X | ¬Café) = .2"))
    assert model.names == ("Café", "X")


def test_a_prime_is_part_of_a_name_only_in_a_declaration_or_an_arc():
    assert entries(read("P(B') = 0.3"), "B") == numbers(".7 .3")
    model = read("P(B’ | B) = .2; P(B' | ¬B) = .3\nB -> B'")
    assert entries(model, "B'") == numbers(".2 .8 .3 .7")


def test_parents_keep_the_order_of_their_first_mention():
    model = read("E -> A\n" + ROOTS + "P(A | B, E):\nT T .1\nT F .2\nF T .3\nF F .4")
    assert parents(model, "A") == ["E", "B"]
    assert entries(model, "A")[::2] == numbers(".1 .3 .2 .4")


def test_structure_alone():
    model = read("X -> Z <- Y; X → Z\nZ, Y -> W")
    assert model.names == ("X", "Z", "Y", "W")
    assert model.graph.parents == ((), (0, 2), (), (1, 2))
    assert model.tables == (None,) * 4


def test_working_values():
    model = read("P(A) = p*q\nlet p = 0,3, q = 1/3")
    assert model.values == {"p": Fraction(3, 10), "q": Fraction(1, 3)}
    assert entries(model, "A") == [p * q, 1 - p * q]


def test_decisions_and_utilities():
    model = read(
        COIN + "decision D | A: go, stay\ndecision Again\nD -> U\n"
        "utility U | D, A:\n go, T: −70\n go F 1,5\n stay, T: 2*p\n stay, F: 0\n"
        "utility V | A = T: 3\nutility V | ¬A = 4\nutility W = 5"
    )
    assert [model.names[decision] for decision in model.decisions] == ["D", "Again"]
    assert parents(model, "D") == ["A"]
    assert [utility.table.entries() for utility in model.utilities] == [[-70, Fraction(3, 2), 2 * p, 0], [3, 4], [5]]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("P(X) = 0,1", 1, ["0.1", "0, 1"]),
        ("X: no, yes\nP(X) = 1,0", 2, ["1.0", "1, 0"]),
        (SKY + "P(Sky) = 0,1, 0", 2, ["0.1, 0", "0, 1, 0"]),
        (COIN + "utility U | A:\nT: 1,000\nF: 0", 3, ["1.000", "1000"]),
        ("P(Rain) = .2\nP(Wet | Rian) = .9", 2, ["Rian", "Did you mean Rain?"]),
        (COIN + "P(J | A):\nT: .9\nFlase: .1", 4, ["no state Flase", "T and F"]),
        (COIN + "P(J | A):\nT: .9\nT: .1", 4, ["twice"]),
        (COIN + "P(J | A):\n  T: .9\n  F: .1\n  T: .3", 5, ["one too many"]),
        (COIN + "P(J | A):\nT: .9\nF: .1\nmaybe: .3", 5, ["one too many"]),
        (COIN + "P(J | A):\nmaybe: p\nT: .9\nF: .1", 3, ["no state maybe"]),
        (COIN + "P(J | A):\nT T\nF .1", 3, ["no probability"]),
        (COIN + "P(J | A):\nT: .9\nP(K) = .1", 2, ["missing", "A = F"]),
        (COIN + "P(J | A) = .9\nP(J) = .1", 3, ["depends on nothing", "line 2"]),
        (COIN + "P(J | A, A) = .9", 2, ["twice"]),
        (ROOTS + "P(A | B, E):\nT T .1\nT", 4, ["too short"]),
        (SKY + "P(Sky) = 0.5", 2, ["1 entry", "needs 3"]),
        (SKY + "P(Sky) = 0.5, , 0.2", 2, ["empty"]),
        (SKY + "P(X | Sky) = 0.5", 2, ["not Boolean", "Sky = sun"]),
        (SKY + "P(X | ¬sun) = 0.5", 2, ["negation"]),
        (SKY + "P(Rain) = .1\nP(X | rain) = .5", 3, ["ambiguous"]),
        ("X: a, b\nY: a, c\nP(a) = .1", 3, ["X and Y"]),
        ("X: a, b\nX: a, b", 2, ["declared twice"]),
        ("Ab: T, F\naB: T, F\nP(AB) = .1", 3, ["letter case"]),
        ("P(T' | T) = .1", 1, ["cycle", "prime"]),
        ("P(X) = p, q", 1, ["sums to"]),
        ("P(X) = 2pq", 1, ["needs its *"]),
        ("P(X) = p²", 1, ["p^2"]),
        ("P(X) = ½", 1, ["1/2"]),
        ("P(X) = .1 = .2", 1, ["own line"]),
        ("P(X | Y = .1", 1, ["never closed"]),
        ("\x1b[32mP(A) = .1", 1, ["U+001B"]),
        ("P(_|_) = .1", 1, ["expected a name"]),
        ('X: "a, b', 1, ["quote"]),
        ("X: <5, >5", 1, ["quotes"]),
        ("P(X) = p\np = .3", 2, ["let p"]),
        ("P(X) = p\nlet p = 0.1 0.2", 2, ["one number"]),
        ("P(X) = p\nlet p = .1\nlet p = .2", 3, ["twice"]),
        (COIN + "T T .9", 2, ["straight under"]),
        (COIN + "A -> U\nutility U = 1", 2, ["does not depend on A"]),
    ],
)
def test_errors_name_the_line_and_the_cause(text, line, words):
    with pytest.raises(SymbnError) as caught:
        read(text)
    assert caught.value.place.line == line
    assert [word for word in words if word not in str(caught.value)] == []


@pytest.mark.parametrize("entry", ["9^9^9^9", "1e-999999999", "(" * 50_000, "-" * 50_000 + "1"], ids=range(4))
def test_limits(entry):
    with pytest.raises(LimitError):
        read(f"P(X) = {entry}")


def test_a_long_chain():
    model = read("P(X0) = .5\n" + "".join(f"P(X{i + 1} | X{i}):\n T: .9\n F: .2\n" for i in range(1500)))
    assert model.graph.parents == ((), *((i,) for i in range(1500)))


@pytest.mark.parametrize("name", sorted(f.name for f in files("symbn_examples").iterdir() if f.name.endswith(".bn")))
def test_the_examples_load_as_written(name):
    model = symbn.parse(files("symbn_examples").joinpath(name).read_text(encoding="utf-8")).model
    assert not model.rescaled
    assert network_text(symbn.parse(network_text(model)).model) == network_text(model)


@pytest.mark.parametrize("gap", [", ", ". ", " and ", ", and ", "   "])
def test_entries_may_be_written_as_a_sentence(gap):
    net = symbn.parse(gap.join(["P(A) = 0.3", "P(B | A) = 50%", "P(B | ~A) = 0.2."]))
    assert net.ask("P(a | b)").value == Fraction(15, 29)


def test_a_sentence_may_have_quotes_and_letters():
    net = symbn.parse("""let p = 0.3, P("A = 1") = p, P(B | "A = 1") = P(B | ~"A = 1") = p.""")
    assert net.ask("P(b)").value == Fraction(3, 10)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("W: sun, rain\nP(W = sun) = 0.6; P(W = rain) = .", "."),
        ("facts\nP(C) = 0.5; P(not C and Bnot C) = 0.2", "C) = 0.2"),
        ("facts\nP(A and (C))) = 0.2", ") = 0.2"),
        ("P(A) = 0.5\nC = A or A A", "A"),
        ("P(A) = p\nlet p 0.3", "let p 0.3"),
    ],
)
def test_an_error_in_a_piece_of_a_line_is_marked_where_it_stands(text, marked):
    with pytest.raises(symbn.SymbnError) as caught:
        symbn.parse(text)
    assert text[caught.value.place.offset :] == marked


def test_states_that_were_never_declared_are_named():
    with pytest.raises(symbn.SymbnError, match="W has no state sun"):
        symbn.parse("P(W):\nsun 0.7\nsun 0.3")
