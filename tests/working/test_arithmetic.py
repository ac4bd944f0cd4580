"""The printed working of each kind of question is true, on networks whose numbers have no symmetry to hide a slip."""

import re
from fractions import Fraction
from itertools import product
from math import log, prod
from random import Random

import pytest

import symbn
from tests.working.reader import WIDE, Reader, cells, table

PARENTS = {"A": "", "B": "A", "C": "A", "D": "BC", "F": "D"}
STATES = dict.fromkeys("ABDF", ("T", "F")) | {"C": ("low", "mid", "top")}
seeds = pytest.mark.parametrize("seed", range(2))


def loop(seed, changes=()):
    """A → B → D → F and A → C → D, in decimals for seed 0 and otherwise in fractions.

    `changes` has true entries, by a variable and its parents' states.
    """
    random, nodes = Random(seed), []
    for name, parents in PARENTS.items():
        rows = {}
        for setting in product(*(STATES[parent] for parent in parents)):
            row = [Fraction(random.randrange(1, 100 // (len(STATES[name]) - 1)), 100) for _ in STATES[name][1:]]
            row = row if seed else list(map(float, row))
            rows[setting] = [dict(changes).get((name, *setting), row[0]), *row[1:]]
        nodes.append(symbn.chance(name, rows if parents else rows[()], parents=list(parents), states=STATES[name]))
    return symbn.build(nodes)


def working(network, question):
    return network.derive(question, full=True).text(WIDE)


def truth(network, text):
    return Reader(network).value(text, {})


@seeds
@pytest.mark.parametrize(
    "question",
    [
        "MPE(f)",
        "MPE(C = mid, ¬d)",
        "MAP(A, C | f)",
        "MAP(A, C | f) order min-fill",
        "P(B | f) using jointree",
        "P(* | ¬f) using jointree",
        "P(*)",
        "P(* | d)",
        "P(a | f) == 0.2",
        "rebuild(D, B, A, C, F)",
        "P(a | f) * P(b) - P(d) / P(¬a)^2",
        "sample(a, b, d, f) using gibbs()",
        "sample(d, f) using gibbs(worlds = [(a, ¬b, C = mid, d, f)], numbers = [0.3, 0.9, 0.5])",
        "sample(b, ¬f) using weighting(numbers = [0.7, 0.3, 0.5])",
    ],
)
def test_every_line_is_true(seed, question):
    network = loop(seed)
    assert Reader(network).read(working(network, question)).checked > 2


@seeds
def test_the_rows_that_test_an_independence_hold_the_true_probabilities(seed):
    network = loop(seed)
    text = working(network, "independent(B, C | d)")
    rows = re.findall(r"^ +(¬?b) +(low|mid|top) +≈? ?(\S+) +(\S+) × (\S+) [=≈] (\S+) +differ$", text, re.MULTILINE)
    assert len(rows) == 6
    for b, c, *printed in rows:
        terms = [f"P({b}, C = {c} | d)", f"P({b} | d)", f"P(C = {c} | d)", f"P({b} | d) P(C = {c} | d)"]
        assert list(map(Fraction, printed)) == pytest.approx([truth(network, term) for term in terms], rel=1e-5)
    assert Reader(network).read(text[text.index("Not independent") :]).checked >= 4


def test_the_reader_notices_any_one_wrong_number():
    network = loop(0)
    text = working(network, "MAP(A | d)")
    places = [found.end() for found in re.finditer(r"\d\.\d", text)]
    assert len(places) > 15
    for at in places:
        with pytest.raises(AssertionError):
            Reader(network).read(f"{text[: at - 3]}7{text[at - 2 :]}")


@seeds
@pytest.mark.parametrize("formula", ["P(b | d)", "P(a | ¬d)", "P(b)²/P(d)", "P(d)"])
def test_a_derivative_is_worked_truly(seed, formula):
    network = loop(seed)
    text = working(network, f"diff({formula.replace('²', '^2')}, P(b | a))")
    now, step = truth(network, "P(b | a)"), Fraction(1, 10**12)
    below, above = (truth(loop(seed, {("B", "T"): now + move}), formula) for move in (-step, step))
    slope = network.ask(f"diff({formula.replace('²', '^2')}, P(b | a))").value
    assert abs(slope - (above - below) / (2 * step)) < step
    known = dict.fromkeys(re.findall(r"∂.*∂(?:θ_\{.*?\}|P\(b \| a\))", text), slope)
    assert len(known) == 2
    assert Reader(network, known).read(text).checked > 5


@seeds
def test_the_working_of_an_equation_holds_at_its_root(seed):
    at_root = loop(seed, {("A",): Fraction(2, 7)})
    text = working(loop(seed), f"solve(P(b | d) = {truth(at_root, 'P(b | d)')}, P(A))")
    assert Reader(at_root).read(text).checked > 5
    assert "P(a) = 2/7" in text


@seeds
def test_a_range_names_its_least_and_greatest_corner(seed):
    text = working(loop(seed), "range(P(b | d)) with P(A) in [0.2, 0.7], P(b | a) in [0.1, 0.4]")
    Reader(loop(seed)).read(text)
    corners = {}
    for row in table(text, "P(a)", "P(b | a)"):
        changes = {("A",): Fraction(row["P(a)"]), ("B", "T"): Fraction(row["P(b | a)"])}
        corners[row["P(a)"], row["P(b | a)"]] = value = truth(loop(seed, changes), "P(b | d)")
        assert float(Fraction(row["P(b | d)"].removeprefix("≈ "))) == pytest.approx(value, rel=1e-5)
    assert len(corners) == 4
    for extreme in min, max:
        a, b = corner = extreme(corners, key=corners.get)
        line = rf"{extreme.__name__} P\(b \| d\) = {corners[corner]} .*\s+at P\(a\) = {a} and P\(b \| a\) = {b}$"
        assert re.search(line, text, re.MULTILINE)


def function_of(network, entry, x):
    """P(b | d) when the entry is x."""
    return network.probability("b", "d", changes={entry: x}).value


@seeds
def test_the_tables_of_a_sensitivity_describe_the_true_curves(seed):
    network = loop(seed)
    text = working(network, "sensitivity(P(b | d))")
    tables = table(text, "entry", "k₁"), table(text, "entry", "second"), table(text, "entry", "now")
    assert len(tables[0]) >= 15
    for coefficients, slopes, ranked in list(zip(*tables, strict=False))[:15]:
        entry, now = ranked["entry"], float(ranked["now"])
        a, b, c, d = (float(coefficients[f"k{at}"]) for at in "₁₂₃₄")
        assert coefficients["entry"] == slopes["entry"] == entry
        assert now == float(truth(network, entry))
        assert c * now + d == pytest.approx(1, abs=2e-3)
        assert (a / 3 + b) / (c / 3 + d) == pytest.approx(function_of(network, entry, "1/3"), abs=2e-3)
        first = pytest.approx(a * d - b * c, abs=2e-3)
        assert (float(slopes["derivative"]), float(ranked["derivative"])) == (first, first)
        slope = float(ranked["derivative"])
        assert float(slopes["second"]) == pytest.approx(-2 * c * slope, rel=2e-3)
        assert float(slopes["largest on [0, 1]"]) == pytest.approx(abs(slope) / min(d, c + d) ** 2, rel=1e-2)


@seeds
def test_the_changes_that_tune_lists_reach_the_target_at_their_distance(seed):
    network = loop(seed)
    target = round(truth(network, "P(b | d)"), 2) + Fraction(1, 100)
    text = working(network, f"tune(P(b | d) >= {target})")
    functions, changes = table(text, "x", "function"), table(text, "entry", "now", "distance")
    assert len(changes) > 3
    for function, change in zip(functions, changes, strict=True):
        entry, now = change["entry"], float(change["now"])
        printed = Reader(network, {"x": Fraction(1, 3)}).value(function["function"], {})
        assert (function["x"], printed) == (entry, function_of(network, entry, "1/3"))
        (end,) = set(change["must be in"][1:-1].split(", ")) - {"0", "1"}
        assert function_of(network, entry, end) == pytest.approx(target, abs=1e-5)
        distance = abs(log(float(end) / now) - log((1 - float(end)) / (1 - now)))
        assert float(change["distance"]) == pytest.approx(distance, rel=1e-3)
    assert changes == sorted(changes, key=lambda change: float(change["distance"]))


def venture(seed, decide):
    """T pays for a reading R of S, and G is then chosen. Without `decide`, coins stand in for the decisions."""
    random = Random(seed)
    a, b, c = (random.randrange(low, low + 20) / 100 for low in (35, 75, 5))
    chance = f"P(S) = {a}\nP(R | T, S):\nT, T: {b}\nT, F: {c}\nF, T: 0.5\nF, F: 0.5\n"
    if not decide:
        return symbn.parse(f"P(T) = 0.5; P(G) = 0.5\n{chance}")
    payoff = "\n".join(
        f"{row}: {u + random.randrange(9)}" for row, u in [("T, T", 90), ("T, F", -70), ("F, T", 0), ("F, F", 10)]
    )
    return symbn.parse(
        f"decision T: T, F\ndecision G | T, R: T, F\n{chance}utility Fee | T:\nT: -3\nF: 0\nutility U | G, S:\n{payoff}"
    )


@seeds
@pytest.mark.parametrize("question", ["MEU()", "MEU(s)", "EU(t, g)", "EU(¬t)", "VPI(S)"])
def test_a_decision_is_worked_truly(seed, question):
    network = venture(seed, decide=True)
    text = working(network, question)
    known = {name.removesuffix("()"): network.ask(name).value for name in ["MEU()", question]}
    reader, options = Reader(venture(seed, decide=False), known), []
    for part in re.split(r"\n(?=Seeing S\n)", text):
        reader.constants = dict(known)
        assert reader.read(part).checked > 1
    for line in text.splitlines():
        if found := re.match(r" +(?:EU|Q)\((¬?[tg])\b.* = (\S+)$", line):
            options.append((found[1], found[2]))
        elif "Find the expected" in line:
            options = []
        elif found := re.search(r"max\((\S+), (\S+)\) .* choose (\S+)$", line):
            pair, options = dict(options[:2]), options[2:]
            assert list(pair.values()) == [found[1], found[2]]
            assert found[3] == max(pair, key=lambda action: Fraction(pair[action]))


@pytest.mark.parametrize("question", ["EU(t, g)", "MEU(t, r)"])
def test_a_decision_in_floats_claims_no_equality_of_rounded_numbers(question):
    text = venture(0, decide=True).derive(question, exact=False).text(WIDE)
    lines = [line for line in text.splitlines() if "×" in line]
    assert lines
    assert not any(re.search(r"= -?\d", line) for line in lines)


@pytest.mark.parametrize(
    "method",
    [
        "weighting(numbers = [0.7, 0.3, 0.5, 0.05, 0.9, 0.1, 0.99, 0.6, 0.8])",
        "rejection(worlds = [(a, b, C = low, d, f), (¬a, b, C = top, d, f), (a, ¬b, C = mid, ¬d, f)])",
    ],
    ids=lambda method: method[:9],
)
def test_an_estimate_by_hand_is_worked_truly(method):
    network = loop(0)
    text = re.sub(r"(P\(.*?\)) +≈", r"estimate of \1 =", working(network, f"P(A | b, f) using {method}"))
    reader = Reader(network)
    for part in re.split(r"(?=\n\d\. Draw)", text):
        reader.constants.pop("weight", None)
        reader.read(part)
    assert reader.checked >= 4


@pytest.mark.parametrize("options", [{}, {"prior": 2}, {"sample_size": 3}], ids=str)
def test_learned_entries_are_worked_from_the_true_counts(options):
    data = loop(0).sample(200)
    learned = symbn.learn(data, loop(1), **options)
    text = learned.derive(full=True).text(WIDE)
    assert Reader(learned.network).read(text).checked >= 28
    for row, b in zip(table(text, "A", "b", "Total"), "TF", strict=True):
        seen = data["B"][data["A"] == b].tolist()
        assert [int(row[title]) for title in ("b", "¬b", "Total")] == [seen.count("T"), seen.count("F"), len(seen)]


def test_a_step_of_em_is_worked_truly():
    start = symbn.parse("P(A) = 0.3; P(B | A) = 0.8; P(B | ¬A) = 0.4; P(C | A) = 0.1; P(C | ¬A) = 0.7")
    learned = symbn.learn({"B": list("TTTF"), "C": list("TTFT")}, start, iterations=1)
    text, record, expected = learned.derive().text(WIDE), None, 0
    assert Reader(learned.network).read(text).checked >= 10
    for row in table(text, "Record", "Completion"):
        record = row if row["Record"] else record
        assert Fraction(row["Joint"]) == truth(start, f"P({row['Completion']}, {record['Record']})")
        assert Fraction(row["Posterior"]) == truth(start, f"P({row['Completion']} | {record['Record']})")
        expected += int(record["Cases"]) * Fraction(row["Posterior"]) * (row["Completion"] == "a")
    assert Fraction(table(text, "a", "Total")[0]["a"]) == expected
    for row, network in zip(table(text, "After step"), [start, learned.network], strict=True):
        likelihood = prod(truth(network, f"P({seen})") for seen in ["b, c", "b, c", "b, ¬c", "¬b, c"])
        assert float(row["Log-likelihood"]) == pytest.approx(log(likelihood), rel=1e-5)


def test_the_printed_scores_follow_the_printed_formulas():
    network, counts = symbn.parse("P(A) = 0.3; P(B) = 0.6"), {"a, b": 16, "a, ¬b": 4, "¬a, b": 9, "¬a, ¬b": 21}
    records = [
        dict(zip("AB", ["¬" not in s for s in seen.split()], strict=True))
        for seen in counts
        for _ in range(counts[seen])
    ]
    text = symbn.score(network, records).derive().text(WIDE)
    likelihood = sum(count * log(truth(network, f"P({seen})")) for seen, count in counts.items())
    assert f"≈ {likelihood:.6g}, or {likelihood / 50:.6g} a record" in text
    for row, forecast, share in zip(table(text, "Variable", "Cells"), (0.3, 0.6), (0.4, 0.5), strict=True):
        errors = [f"{2 * (share * (1 - p) ** 2 + (1 - share) * p**2):.3f}" for p in (forecast, share)]
        assert [row["Cells"], row["Brier score"], row["By frequencies alone"]] == ["50", *errors]
    statistic = 2 * sum(seen * log(seen / even) for seen, even in zip(counts.values(), (10, 10, 15, 15), strict=True))
    williams = 1 + (50 / 20 + 50 / 30 - 1) * (50 / 25 + 50 / 25 - 1) / (6 * 50)
    assert table(text, "G", "df")[0]["G"] == f"{statistic / williams:.1f}"


def test_cells_are_parted_by_columns_and_not_by_alignment():
    assert cells("  b  ¬e  0.9 × 0.5  + 0.1  = 0.55") == ["b", "¬e", "0.9 × 0.5 + 0.1 = 0.55"]
