import re
from fractions import Fraction
from unicodedata import normalize

import pytest

from symbn import limits
from symbn.errors import LimitError, Source, SymbnError
from symbn.language.networks.reading import read_network
from symbn.language.questions import read_event, read_expression, read_query, read_unknown
from symbn.language.spelling import query_text
from symbn.model.building.build import build
from symbn.model.events import And, Is, Not, Or
from symbn.model.questions import Letter, Number, Operation, Probability, Sampler
from symbn.model.table import Entry


def read(text):
    return build(read_network(Source("", text)))


NET = read("""
P(B) = .1; P(E) = .2
P(A | B, E): T T .9; T F .8; F T .3; F F p
P(J | A) = .9; P(J | ¬A) = .1
M: no, yes
Sky: sun, rain, "<5", 0-3_days
P(Sky) = .1, .2, .3, .4
P(Rain) = .5
X-ray: -1, 0, 1
Level: 0, 1, fog
order -> given -> in -> P -> T -> T' -> Café
decision D: take, leave
""")
B, E, A, J, M, SKY = range(6)


def question(text):
    return read_query(NET, text).question


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P(B | J)", Probability(over=(B,), given=Is(J, (0,)))),
        ("P(b | j)", Probability(Is(B, (0,)), given=Is(J, (0,)))),
        ("P(B, E = T)", Probability(Is(E, (0,)), over=(B,))),
        ("P(M | Sky, A = *)", Probability(over=(M,), each=(SKY, A))),
        ("P(m)", Probability(Is(M, (1,)))),
        ("P(B | do(¬J))", Probability(over=(B,), actions=((J, 1),))),
        ("P(B) + p", Operation(Probability(Is(B, (0,))), (("+", Letter("p")),))),
    ],
)
def test_bare_names(text, expected):
    assert question(text) == expected


def test_not_binds_tightest_then_and_then_or_then_the_comma():
    b, e, a, j = (Is(variable, (0,)) for variable in (B, E, A, J))
    assert read_event(NET, "not B or E and A, J") == And((Or((Is(B, (1,)), And((e, a)))), j))
    assert read_event(NET, "not (B, (E, A))") == Not(And((b, e, a)))
    assert read_event(NET, "not not (B or (E or A))") == Or((b, e, a))


SPELLINGS = {
    "P(B | J = T, M = no)": [
        *(f"P(B | J, {no})" for no in ["¬m", "~M", "!M", "-m", "−m", "not M", "M'", "M’", "(M)'", "M != T", "M ≠ 1"]),
        *(f"P(B | J, M {no})" for no in ["= false", "== OFF", "= 0", "= -m", "in {F}", "not in {yes}", "∈ {no}"]),
        *(f"P(B | +j {both} ¬m)" for both in ["and", "AND", "&", "∧", "∩"]),
        *["Pr(B given J, ¬M)", "p(B ∣ J, ¬M)", "P[B|J,¬M]", "P (B\u00a0| J, ¬M) = ?", "P(B | J, ¬M) # why not"],
    ],
    "P(B = T or E = T)": ["P(B or E)", "P(b ∨ e)", "P(B ∪ E)"],
    "P(B, E)": ["P(B and E)", "P(B, E, B)"],
    "P(Sky = sun)": ["P(sun)", "P(Sun)", "P(sky = SUN)"],
    "P(Sky)": ["P(sky)", "P(Sky = *)"],
    'P(Sky = "<5")': ['P("<5")', "P(Sky = '<5')", "P(Sky = “<5”)"],
    "P(Sky = 0-3_days)": ["P(0-3_days)"],
    "P(Sky != sun)": ["P(¬sun)", "P(Sky in {rain, '<5', 0-3_days})"],
    'P("X-ray" = -1)': ["P(X-ray = −1)", "P(-1)"],
    "P(Café)": [normalize("NFD", "P(Café)")],
    "P(T | T' = F)": ["P(T | T'')"],
    "P(order | given = T, in = T) in terms of p order in, P": ["P(order given given, in) order in, P in terms of p"],
    "P(* | do(A = T, Sky = sun), J = T)": ["P(* | do(A), J, do(sun))"],
    "P(B = T) == 28.4%": ["P(B) == 28.4 %"],
    "-2^-3^2 + 1 / 2 * (p - 1)": ["-(2**(-(3**2))) + 1/2*(p-1)"],
    "1 - (2 - 3) * 4 * 5": ["1 − [2 − 3] × 4 · 5"],
    "MPE(do(A = T), J = T)": ["mpe(J, do(a))"],
    "MAP(B, E | J = T)": ["MAP(b, e | j)"],
    "B, J _|_ E | A, M": ["B,J_|_E|A,M", "{B, J} ⊥ E | {A, M}", "(B, J ⊥⊥ E | A, M = *)", "B, J ⫫ E given A, M"],
    "B _|_ E | J, A = T, M = no": ["B ⊥ E | a, ¬m, J"],
    "B _|_ E": ["B ⊥ E | {}", "B ⊥ E | ∅"],
    "independent({B, J}, E | M = no, A = *)": ["independent((B, J), E | A, ¬m)"],
    "blanket(A)": ["blanket(a)"],
    "separator(B, {J, M})": [],
    "jointree()": [],
    "orders(P(B | J = T))": ["orders(P(B | J))"],
    "rebuild(M, J, A)": [],
    "diff(P(B = T), P(A = T | B = F, E = T))": ["∂ P(B) / ∂ P(A | E, ¬B)"],
    "diff(P(J = T), p, q) with P(B = T) = q": ["∂²P(J)/∂p∂q with P(B) = q"],
    "sensitivity(P(B = T | J = T)) sharing equally": [],
    "solve(P(J = T) <= 1/2, p)": ["solve(P(J) ≤ 1/2)"],
    "solve(P(J = T) = 0.5, x) with P(B = T) = x, p = 1/3": ["solve(P(J) == 0.5) with P(B) = x with p = 1/3"],
    "tune(P(J = T) >= 0.5)": ["tune(P(J) ≥ 0.5)"],
    "range(P(J = T)) with P(Sky = sun) in [0.0005, 0.5]": ["range(P(J)) with P(sun) in [5e-4, 1/2]"],
    "EU(D = take | B = T) - MEU()": ["EU(take | B) - MEU()"],
    "VPI(B | J = T) before D": ["VPI(B | J) before D"],
    "sample(B = T) using weighting(numbers = [0.7, 0.3])": ["sample(B) using weighting(numbers=[.7, 30%])"],
    "P(B) in terms of * order min-fill using enumeration": ["P(B) using enumeration order minfill in terms of *"],
    "P(B) using gibbs(samples = 10000, seed = 1)": ["P(B) using gibbs", "P(B) using gibbs(seed = 1, samples = 1e4)"],
}


@pytest.mark.parametrize(("canonical", "others"), SPELLINGS.items())
def test_spellings(canonical, others):
    query = read_query(NET, canonical)
    assert query_text(NET, query) == canonical
    assert [other for other in others if read_query(NET, other) != query] == []


def test_a_name_that_is_another_variables_state_needs_quotes():
    model = read("Grade: A, B\nA -> Grade")
    with pytest.raises(SymbnError, match="ambiguous"):
        read_query(model, "P(A)")
    assert read_query(model, 'P("A" | B)').question == Probability(over=(1,), given=Is(0, (1,)))


def test_worlds_are_in_file_order():
    model = read("C -> R")
    query = read_query(model, "P(C) using rejection(worlds = [(+c, -r), (R = T, C = F)])")
    assert query.clauses.method == Sampler("rejection", worlds=((0, 1), (1, 0)))


def test_the_parts_of_typed_questions():
    assert read_unknown(NET, "P(¬a | e, ¬b)") == Entry(A, (1, 0), 1)
    assert read_unknown(NET, "p") == "p"
    assert read_expression(NET, "q^2", ["q"]) == Operation(Letter("q"), (("^", Number(Fraction(2), "2")),))


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("P(B | J", "(", "never closed"),
        ("P(B))", ")", "closes nothing"),
        ("P(J | no A)", "A", "write not A"),
        ("p(1-p)", "1-p", "needs its *"),
        ("sensitivty(P(B))", "sensitivty", "Did you mean sensitivity?"),
        ("P(B) ordr A", "ordr", "Did you mean order?"),
        ("P(B) in term of p", "in", "Did you mean in terms of?"),
        ("P(B | J | M)", "|", "one bar"),
        ("P(Sky = <5)", "<", "quotes"),
        ("P(B) == 0,28", ",", "point"),
        ("P(B) = 0.3", "=", "=="),
        ("P(Raim)", "Raim", "Did you mean Rain?"),
        ("P(Sky = snow)", "snow", "sun, rain"),
        ("P(Sky = 2)", "2", "no state 2"),
        ("P(rain)", "rain", "ambiguous"),
        ("P(0)", "0", "X-ray and Level"),
        ("2 * P(Sky)", "Sky", "Sky = sun"),
        ("P(B or Sky)", "Sky", "Sky = sun"),
        ("MPE(Sky)", "Sky", "Sky = sun"),
        ("P(B | A = *) == 1", "A = *", "whole question"),
        ("P(do(A))", "A", "after the bar"),
        ("P(B | do(A, ¬A))", "A, ¬A", "two different states"),
        ("P(B | do(Sky != sun))", "Sky != sun", "one state"),
        ("MPE(B | J)", "B", "MAP"),
        ("1 + MPE()", "MPE(", "part of a formula"),
        ("independent(B, E, A)", "independent(B, E, A", "sets"),
        ("B _|_ E | A or J", "A or J", "one state"),
        ("P(B) order A, A", "A", "twice"),
        ("P(B) order minfil", "minfil", "min-fill"),
        ("diff(P(B), P(J | B))", "J | B", "P(J = T | A = T)"),
        ("diff(P(B), P(A | B))", "A | B", "B and E"),
        ("diff(P(B), P(M))", "M", "no table"),
        ("diff(P(B), pp)", "pp", "Did you mean p?"),
        ("B", "B", "P(B)"),
        ("P(B) with z = 1", "z", "no letter z"),
        ("P(B) with p = 1, p = 0", "p = 0", "twice"),
        ("P(B) with p = P(E)", "E", "only numbers and letters"),
        ("range(P(B)) with p in [1, 0]", "p in [1, 0", "empty"),
        ("range(P(B)) with P(B) in [0, 2]", "B) in [0, 2", "from 0 to 1"),
        ("solve(P(B) = 1) with P(B) = q", "solve(P(B) = 1", "p or q"),
        ("tune(P(B) >= 0,5)", "5", "point"),
        ("EU(B)", "B", "not a decision"),
        ("MEU() before D", "D", "VPI"),
        ("P(B) with P(B) = 1/1.000", "1.000", "1000 or 1"),
        ("K(B)", "K", "no function K"),
        ("sqrt(P(B))", "sqrt", "no function sqrt"),
        ("SD[B]", "SD", "no function SD"),
        ("P(notRain)", "notRain", "write not Rain"),
        ("P(B | J M)", "M", "commas"),
        ("P(B) using gibbs(samples = 10.000)", "10.000", "Write 10000"),
        ("P(B) using prior(numbers = [0.5], seed = 2)", "prior", "no use for a seed"),
        ("P(B) using prior(numbers = [0.5], samples = 10000)", "prior", "set the number"),
        ("P(B) using gibs", "gibs", "Did you mean gibbs?"),
        ("P(B) using gibbs(samples = 0)", "0", "at least 1"),
        ("P(B) using gibbs(samples = 10,000)", "000", "no commas"),
        ("P(B) using gibbs(sample = 10)", "sample", "Did you mean samples?"),
        ("P(B) using prior(numbers = [0.5, 1])", "1", "less than 1"),
        ("P(B) using prior(worlds = [(b, e)])", "b, e", "no state for A"),
    ],
)
def test_errors_mark_the_place_and_give_the_fix(text, marked, words):
    with pytest.raises(SymbnError) as caught:
        read_query(NET, text)
    _, offset, length = caught.value.place
    assert text[offset : offset + length] == marked
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "text",
    ["P(B) please", "what is P(B)", "0.5 2", "P(B | J but M)", "P(B -> J)", "P(B; J)", "P(Level > 0)", "P(B) if J"],
)
def test_a_hint_that_would_not_help_is_left_out(text):
    with pytest.raises(SymbnError) as caught:
        read_query(NET, text)
    assert not re.search("needs its|commas|quotes", caught.value.hint)


def test_long_questions_are_flat():
    assert len(question("P(B | " + ", ".join(["J"] * 2000) + ")").given.parts) == 2000
    long_sum = read_query(NET, " + ".join(["p"] * 10_000))
    assert len(long_sum.question.rest) == 9999
    assert read_query(NET, query_text(NET, long_sum)) == long_sum


NESTED = [
    lambda n: "(" * n + "1" + " * 2 + 1)" * n,
    lambda n: "-" * n + "1",
    lambda n: "2^" * n + "2",
    lambda n: "diff(" * n + "p" + " * 2 + 1, p)" * n,
    lambda n: "P(" + "not " * n + "B)",
    lambda n: "P(" + "(A, B or E and " * n + "J" + ")" * n + ")",
]


@pytest.mark.parametrize("nested", NESTED)
def test_nesting_is_limited(nested):
    assert query_text(NET, read_query(NET, nested(limits.NESTING)))
    for depth in (limits.NESTING + 1, 50_000):
        with pytest.raises(LimitError, match="nested"):
            read_query(NET, nested(depth))


def test_length_is_limited():
    with pytest.raises(LimitError, match="characters"):
        read_query(NET, "1" + " " * limits.QUESTION_CHARACTERS)
