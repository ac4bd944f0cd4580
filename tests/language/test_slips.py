"""Text that could pass for another number, a new letter or a new variable."""

from fractions import Fraction

import pytest

import symbn
from symbn.language.networks.writing import network_text
from symbn.model.spelling import state_text

TABLE = "P(A) = 0.3\nP(B | A):\n  T: 0.9\n  F: "
GIVEN = "P(B | Test1) = .1\nP(B | ~Test1) = .2"


def refusal(text):
    with pytest.raises(symbn.SymbnError) as caught:
        symbn.parse(text)
    return caught.value


@pytest.mark.parametrize(
    "cell",
    [
        *("1/10,000", "1 / 10,000", "1 in 10,000", "1 out of 10000", "100/1,000,000", "100/1.000.000", "(1/10,000)"),
        *("1/10,000, 9,999/10,000", "1/10,000 9,999/10,000", "1 - 9,999/10,000"),
    ],
)
@pytest.mark.parametrize("text", ["P(D) = {}", "P(A) = 1\nP(D | A):\nT {}\nF 0"])
def test_thousands_in_a_fraction(text, cell):
    assert symbn.parse(text.format(cell)).ask("P(d)").value == Fraction(1, 10_000)


@pytest.mark.parametrize(
    ("text", "question", "value"),
    [
        ("let p = 1/10,000, q = 1 in 2\nP(D) = p*q", "P(d)", "1/20000"),
        ("P(D) = 1/2,5", "P(d)", "2/5"),
        ("P(D) = 1/4,750/1000", "P(d)", "1/4"),
        ("P(D) = 1,000 0,000", "P(d)", "1"),
        ("decision D\nutility U = 1,000,000", "MEU()", "1000000"),
        ("decision D\nutility U = -1,000.50", "MEU()", "-1000.5"),
        ("X: positive, negative\nP(X) = 0.01", "P(positive)", "0.01"),
        ("X: negative, positive\nP(X = positive) = 0.01", "P(positive)", "0.01"),
        ("X: f, m\nP(X) = 0.01", "P(X = f)", "0.01"),
        ("let O = 0.3\nP(A) = O", "P(a)", "0.3"),
    ],
)
def test_what_has_one_reading_is_read(text, question, value):
    assert symbn.parse(text).ask(question).value == Fraction(value)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("1/1.000", "Write 1/1000 if the point marks thousands, or 1/1 if"),
        ("1 in 2.500", "1/2500 or 1/2.5"),
        ("1,500/20000", "1.500/20000 or 1500/20000"),
        *((cell, "write 0.000001") for cell in ("0.000 001", "0,000 001", "0.000\u202f001", "0.000,001")),
        ("0.000 000 1", "write 0.0000001"),
        ("1/1 000 000", "write 1/1000000"),
        ("0. 1", "write 0.1"),
        ("001", "spare 0"),
        *((cell, "where a number is due") for cell in ("NA", "N/A", "n/a", "NaN", "None", "false", "O", "1 - O", "F")),
        *((cell, f"Did you mean {right}?") for cell, right in (("l%", "1%"), ("O.5", "0.5"), ("1O%", "10%"))),
        ("p%", "p/100"),
        ("1 - P(A)", "another probability"),
    ],
)
def test_cells_that_are_refused(cell, words):
    error = refusal(TABLE + cell)
    assert words in str(error)
    assert error.place.line == 4


def test_a_payoff_in_brackets_may_be_a_loss():
    assert "500 or -500" in refusal("decision D\nutility U = (500)").cause


@pytest.mark.parametrize(
    "states",
    ["negative positive", "Absent Present", "N Y", "neg pos", "- +", "nein ja", "no_flu flu", "-x +x", "ham spam"],
)
@pytest.mark.parametrize("table", ["P(Spam) = 0.01", "P(A) = .5\nP(Spam | A):\nA P\nT .9\nF p"])
def test_one_number_for_no_then_yes_is_refused(states, table):
    no, yes = states.split()
    hint = refusal(f"Spam: {no}, {yes}\n{table}").hint
    assert f"P(Spam = {state_text(no)}" in hint
    assert f"P(Spam = {state_text(yes)}" in hint


@pytest.mark.parametrize(
    ("text", "line", "meant"),
    [
        ("let sens = 0.9\nP(A) = sesn", 2, "sens"),
        ("let sens = 0.9\nP(A) = 1 - Sens", 2, "sens"),
        ("let sens = 0.9\nP(A) = sens\nP(B) = sesn", 3, "sens"),
        ("Weather: light, heavy\nP(Wether) = 0.7, 0.3", 2, "Weather"),
        ("Weather: a, b, c\nP(Wether) = 0.6, 0.3, 0.1", 2, "Weather"),
        ("Wether: a, b\nP(Weather) = .3\nP(L | Weather) = .1; P(L | ~Weather) = .2", 1, "Weather"),
        ("Weather -> Late\nP(Weather) = .3\nWether -> Wet", 3, "Weather"),
        ("W: sun, rain\nP(sun) = .7\nP(rian) = .3", 3, "rain"),
        ("P(D) = .1\nP(Test1 | D) = .9\nP(Tset1 | ~D) = .1", 3, "Test1"),
        ("P(D) = .1\nP(Tset1 | D) = .9\nP(Test1 | ~D) = .1\n" + GIVEN, 2, "Test1"),
        ("P(Tset1) = .1\n" + GIVEN, 1, "Test1"),
        ("P(A) = .1\nutility Payoff | A = T: 1\nutility Payof | A = F: 2", 3, "Payoff"),
    ],
)
def test_the_rarer_spelling_is_blamed(text, line, meant):
    error = refusal(text)
    assert error.place.line == line
    assert f"Did you mean {meant}?" in error.hint


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        ("X1: a, b\nP(X2) = .3", 2),
        ("TestA: a, b\nP(TestB) = .3", 2),
        ("Rain -> Late\nP(Train) = .3", 3),
        ("Smoker -> Smoke\nP(Smoker) = .3", 2),
        ("Weather: a, b\nWether: a, b\nP(Wether) = .3", 2),
        ("let p_1 = .3, p = .2\nP(A) = p_2*q", 1),
        ("let fpr = .1\nP(A) = fpr*fnr*l", 1),
        ("P(A) = .5\nP(NotA | A) = 0; P(NotA | ~A) = 1", 2),
    ],
)
def test_like_names_that_are_both_meant(text, variables):
    model = symbn.parse(text).model
    assert (len(model.names), model.notes) == (variables, ())


@pytest.mark.parametrize(
    "text",
    [
        "P(Disease) = .1\nP(T | Disease) = .9\nP(T | notDisease) = .1",
        "P(Disease) = .1\nP(notDisease) = .9",
        "P(notDisease) = .9\nP(T | Disease) = .9",
    ],
)
def test_a_negation_without_its_space(text):
    hint = refusal(text).hint
    assert "not Disease" in hint
    assert "Did you mean" not in hint


@pytest.mark.parametrize(
    ("rows", "helps"),
    [
        *(("sun .9\nrain .2", True), ("T .2 .3 .5\nF .2 .3 .5", True), ("T .9\nFlase .2", False)),
        *(("T .9\nF .2\nTotal 1.1", False), ("T .3 .7 .1\nF .2", False), ("A absent\nT .9\nF .2", False)),
    ],
)
def test_declaring_states_is_suggested_only_where_it_helps(rows, helps):
    assert ("declare them" in refusal(f"P(A) = .3\nP(B | A):\n{rows}").hint) == helps


@pytest.mark.parametrize(
    "text",
    [
        "P(A) = O\n\nP(B | A):\n  T: NA\n  F: (-false + 2)/2\n",
        'Sky: "a#b", c\n\nlet sens = 0.9\n\nP(Sky) = sesn, -sesn + 1\n\nutility U | Sky:\n  "a#b": T\n  c: -1.5\n',
        "Weather: T, F\nWether: T, F\nX1: T, F\nX2: T, F\n\nX1 -> Weather\n\nP(Wether) = 0.7\n\nP(X2) = 1/3\n",
        "P(Disease) = 0.1\n\nP(notDisease) = 0.9\n",
        "Test: negative, positive\n\nP(Test) = 0.99, 0.01\n",
    ],
)
def test_a_written_file_opens_whatever_its_names(text):
    assert network_text(symbn.parse(text).model) == text


def test_a_doubtful_letter_in_a_written_file_gets_a_note():
    assert "NA" in symbn.parse("P(A) = 0.5\n\nP(B) = NA\n").notes[0]


@pytest.mark.parametrize("row", ["1/3 each", "fog 0.2", "0.2 p"])
def test_a_word_beside_a_number_does_not_make_up_a_short_row(row):
    assert "one entry or 2" in refusal(f"W: sun, rain, fog\nP(W) = {row}").cause


@pytest.mark.parametrize("amount", ["$5", "-$5", "$5 - $2", "5$ + 2$", "€5", "5€", "5USD", "$5k"])
def test_a_currency_is_not_taken_for_latex_or_a_letter(amount):
    assert "without its currency" in refusal(f"P(A) = .5\nutility U = {amount}").hint


@pytest.mark.parametrize("cell", ["$0.5$", "$p$", "\\frac12"])
def test_latex_is_still_recognised(cell):
    assert "LaTeX" in refusal(f"P(A) = {cell}").hint


@pytest.mark.parametrize(("amount", "in_full"), [("5k", "5000"), ("-1.5M", "1500000"), ("2bn", "2000000000")])
def test_a_shortened_amount_is_written_out(amount, in_full):
    hint = refusal(f"P(A) = .5\nutility U = {amount}").hint
    assert hint.startswith(f"Write {in_full} ")
    assert "needs its" not in hint


def test_a_prime_inside_a_word_belongs_to_it():
    net = symbn.parse("Act: don't, do\nP(Act) = .3, .7\nP(Won't | Act):\ndon't: .1\ndo: .2")
    assert net.ask("""P("Won't" = T, Act = "don't")""").value == Fraction(3, 100)


def test_a_misspelling_of_a_name_that_only_has_a_prime():
    assert "Did you mean" in refusal("P(Burglar') = 1/2\nP(Alarm | Burglary) = .9").hint


def test_a_hint_spells_names_as_they_must_be_typed():
    hint = refusal('"the sky": "light fog", sun\nP(A) = .5\nP("the sky") = .5\nP(B | "the sky") = .1').hint
    assert hint.startswith('Write "the sky" = "light fog",')


DIE = "D: 1..6\nP(D) = uniform\nP(A) = 0.2"
CAUSES = "P(A) = 0.2; P(B) = 0.3; P(C | A, B) = "


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((f"P({name}) = 0.7; P(A or B) = 0.6", "would be a new variable") for name in ("Aᶜ", "Ā", "A\u0305", "ā")),
        ("P(A) = 0.3; P(B | A) = 0.5; P(B | Ā) = 0.2", "would be a new variable"),
        *((f"P(A) = {cell}", "a decimal or a product") for cell in ("0·3", "12·5%", "1 - 0·25")),
        ("P(A) = 0·3; P(A or B) = 0.6", "a decimal or a product"),
        ("let p = 0.2 +- 0.05\nP(A) = p", "a margin or a difference"),
        *((f"X <- U -> Y\n{line}", "only declare") for line in ("hidden: U", "Latent: U, X", "U: hidden")),
        ("P(A) = 0.5; P(B) = 0.5; Independent: A, B", "only declare"),
        ("P(A) = 0.3; P(Ā) = 0.7", "would be a new variable"),
        ("P(A) = 0.3; P(B) = 0.4; P(AᶜB) = 0.3; facts", "would be a new variable"),
        *((f"P(A1) = 0.3; P({name} or B) = 0.6", "is written here") for name in ("A₁", "A_1", "𝐴1")),
        (CAUSES + "noisy-or(A, B)", "its weight is due"),
    ],
)
def test_a_statement_that_would_pass_for_another(text, cause):
    assert cause in refusal(text).cause


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        *((f"P(D in {listed})", "a set or an interval") for listed in ("[2, 5]", "(1, 4)")),
        *((question, "a decimal point") for question in ("P(D > 2,5)", "P(D = 1,2)", "P(D = 1 | P(A) = 0,5)")),
        ("P(a) with P(A) = 0·25", "a decimal or a product"),
        ("P(a) == 0.21 +- 0.01", "a margin or a difference"),
        ("2. P(a)", "a factor or a label"),
        (r"1\frac{1}{2} P(a)", "a mixed number"),
    ],
)
def test_a_question_that_would_pass_for_another(question, cause):
    with pytest.raises(symbn.SymbnError, match=cause):
        symbn.parse(DIE).ask(question)


@pytest.mark.parametrize(
    ("text", "question", "value"),
    [
        (DIE, "P(D in [2, 3]) + P(D in (1, 3, 5))", "5/6"),
        (DIE, r"0·1/2 + 2·3 + 2\frac{P(a)}{2}", "31/5"),
        ('P("x ray") = 0.2', 'Σ_x P("x ray" = x)', "1"),
        ("P(R₀) = 0.5; P(R_t | R_t-1) = 0.7; P(R_t | ¬R_t-1) = 0.2", "P(r₁)", "9/20"),
        (CAUSES + "noisy-or(A: A, B: 0.5)", "P(c | a, b) with A = 0.5", "3/4"),
        ("Hidden: a, b\nP(Hidden) = 0.2, 0.8\nP(A) = 0.5", "P(Hidden = a)", "1/5"),
        ("P(A) = 0.2; P(B GIVEN A) = 0.5; P(B Given ~A) = 0", "P(b)", "1/10"),
        ("P(A) = 0.2\ndecision D given A\nutility U GIVEN D, A:\nT T 10\nT F -5\nF * 0", "MEU()", "2"),
    ],
)
def test_its_neighbours_are_read_and_saved(text, question, value):
    network = symbn.parse(text)
    for each in (network, symbn.parse(network_text(network.model))):
        assert each.ask(question).value == Fraction(value)


@pytest.mark.parametrize(
    "question",
    [
        "MEU() with Comfort(Umbrella = leave, Weather = sun) = 5",
        "MEU() in terms of Comfort(leave, sun)",
        "sensitivity(MEU()) over Comfort(leave, sun)",
        "diff(MEU(), Comfort(Umbrella = leave, Weather = sun))",
        "diff(MEU(), U(leave))",
    ],
)
def test_a_payoff_is_changed_through_a_letter(question):
    with pytest.raises(symbn.SymbnError) as caught:
        symbn.load("umbrella").ask(question)
    assert "make it a letter" in caught.value.hint
