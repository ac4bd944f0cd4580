from fractions import Fraction
from math import nan

import numpy as np
import pytest

import symbn
from symbn import SymbnError

NET = symbn.load("burglary")


def listed(frame):
    return {title: column.tolist() for title, column in frame.items()}


def test_answers_are_flat():
    assert listed(NET.ask("P(J | A = *)").frame("dict")) == {
        "J": ["T", "F", "T", "F"],
        "value": [0.9, 0.1, 0.05, 0.95],
        "A": ["T", "T", "F", "F"],
    }
    assert [column[-1] for column in NET.marginals("A").frame("dict").values()] == ["M", "F", 0.3]
    assert listed(NET.ask("P(b) + P(e)").frame("dict")) == {"value": [0.003]}
    assert NET.ask("P(B | J)", exact=False).frame("dict")["value"][0] == pytest.approx(8490170 / 521389757)
    estimate = NET.estimate("J", {"A": True})
    assert estimate.frame("dict")["value"].tolist() == [row["decimal"] for row in estimate.rows]
    assert listed(symbn.load("umbrella").meu().frame("dict", key="policy"))["action"] == ["leave"]
    assert listed(symbn.parse("P(value) = p").table("value", "dict")) == {
        "value_": ["T", "F"],
        "value": ["p", "-p + 1"],
    }
    with pytest.raises(SymbnError, match="no rows under value"):
        NET.ask("P(B)").frame(key="value")


@pytest.mark.parametrize(
    "question",
    ["sensitivity(P(b | j))", "tune(P(b | j) >= 0.5)", "solve(P(b)^2 = 0.5, P(B))", "MPE(j)", "H(B)", "jointree()"],
)
def test_every_column_has_one_plain_type(question):
    for column in NET.ask(question).frame("dict").values():
        assert column.ndim == 1
        assert column.dtype.kind in "bif" or set(map(type, column)) <= {str, type(None)}


def test_blanks_are_unobserved():
    record = {"J": 1.0, "M": nan, "A": " ", "E": None}
    assert NET.posterior("B", record)[True] == Fraction(8490170, 521389757)
    with pytest.raises(SymbnError, match="no variable id"):
        NET.posterior("B", {"id": None})
    with pytest.raises(SymbnError, match="its state None or a blank"):
        symbn.parse("Pain: None, Mild\nP(Pain) = uniform").marginals({"Pain": None})


def test_a_formula_is_a_function_of_arrays():
    network = symbn.parse("P(A) = p\nP(B | A) = q\nP(B | ~A) = 0.5\nP(C) = r")
    function = network.ask("P(a | b)").function()
    assert function(p=0.5, q=0.25) == pytest.approx(1 / 3)
    assert function(p=[[0], [1]], q=[0, 1], r=0.5) == pytest.approx(np.array([[0, 0], [nan, 1]]), nan_ok=True)
    three = symbn.parse("X: a, b, c\nP(X) = p, 0.5, 0.5 - p").posterior("X").function()
    assert three(p=[0, 0.5]).tolist() == [[0, 0.5, 0.5], [0.5, 0.5, 0]]
    for arguments, message in ({"p": 1}, "value for q"), ({"x": 1}, "no letter x"), ({"p": "a", "q": 1}, "numbers"):
        with pytest.raises(TypeError, match=message):
            function(**arguments)
    with pytest.raises(SymbnError, match="in terms of"):
        NET.ask("P(b)").function()


@pytest.mark.parametrize("sign", ["0.123456789012345", "p"])
def test_a_function_keeps_its_digits_under_many_findings(sign):
    network = symbn.parse("P(D) = p\n" + "".join(f"P(S{i} | D) = {sign}\nP(S{i} | ~D) = 0.12\n" for i in range(60)))
    answer = network.probability("D", {f"S{i}": i % 2 == 0 for i in range(60)})
    points = [Fraction(1, 1024), Fraction(1, 8), Fraction(63, 64)]
    s = [p if sign == "p" else Fraction(sign) for p in points]
    odds = [p / (1 - p) * (q * (1 - q) / Fraction("0.1056")) ** 30 for p, q in zip(points, s, strict=True)]
    np.testing.assert_allclose(answer.function()(p=points), [float(each / (1 + each)) for each in odds], rtol=1e-10)


@pytest.mark.integration
def test_pandas_and_polars():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    assert NET.table("A").query("B == 'F' and E == 'T' and A == 'T'")["value"].item() == 0.29
    ranked = NET.sensitivity("P(b | j)").frame("polars")
    assert (ranked["given"].dtype, ranked["value"].dtype) == (polars.String, polars.Float64)
    record = pandas.Series({"J": True, "M": pandas.NA, "A": nan, "E": pandas.NaT})
    assert NET.posterior("B", record)[True] == Fraction(8490170, 521389757)
    days = pandas.Series({"Umbrella[4]": 1.0, "Umbrella[5]": nan})
    world = symbn.load("umbrella_world")
    assert world.posterior("Rain[5]", days)[True] == world.ask("P(Rain[5] | Umbrella[4])").value
    with pytest.raises(SymbnError, match="J twice"):
        NET.posterior("B", pandas.Series([True, False], ["J", "J"]))
    with pytest.raises(SymbnError, match="not DataFrame"):
        NET.posterior("B", record.to_frame().T)


@pytest.mark.integration
def test_a_series_of_entries_goes_by_its_labels():
    pd = pytest.importorskip("pandas")
    shares = pd.Series(["y", "x", "y", "y"]).value_counts(normalize=True)
    nodes = [
        symbn.chance("S", shares, states=["x", "y"]),
        symbn.chance("A", pd.Series([0.2, 0.8])),
        symbn.chance("B", pd.Series([0, 1, 1, 1]).value_counts(normalize=True).sort_index()),
        symbn.chance("C", pd.Series({False: 0.1, True: 0.5}), parents="A"),
        symbn.noisy_max("M", {"A": shares}, states=["x", "y"], off="x"),
    ]
    network = symbn.build(nodes)
    questions = "P(S = y)", "P(a)", "P(b)", "P(c | a)", "P(M = y | a)"
    assert [float(network.ask(question).value) for question in questions] == [0.75, 0.2, 0.75, 0.5, 0.75]


@pytest.mark.integration
def test_labels_are_never_passed_over():
    pd = pytest.importorskip("pandas")
    rows = [pd.Series({"z": 0.1, "y": 0.2, "x": 0.7})] * 2
    backwards = pd.Series([0.2, 0.8])[::-1]
    nodes = [symbn.chance("A", backwards, states=[0, 1]), symbn.chance("S", rows, parents="A", states=["x", "y", "z"])]
    assert symbn.build(nodes).ask("P(A = 1, S = x)").value == Fraction(56, 100)
    levels = pd.Series(0.5, pd.MultiIndex.from_product([[True, False]] * 2, names=["B", "A"]))
    for table in levels, lambda b, a: 0.5:
        symbn.chance("C", table, parents=["B", "A"])
        with pytest.raises(SymbnError, match="in the place of its parent A"):
            symbn.chance("C", table, parents=["A", "B"])
    with pytest.raises(SymbnError, match="cannot be a frame"):
        symbn.chance("A", pd.DataFrame([[0.1, 0.9]]))
    with pytest.raises(SymbnError, match="do not line up"):
        symbn.learn({"A": backwards, "B": backwards.sort_index()})
    with pytest.raises(SymbnError, match="rising order"):
        symbn.load("umbrella_world").posterior("Rain[2]", {"Umbrella[1..2]": pd.Series([True, False], [2, 1])})


@pytest.mark.parametrize("given", ["J ~ (0.8, 0.2)", "P(J) = 0.3"])
def test_marginals_under_uncertain_evidence_list_the_networks_variables(given):
    marginals = NET.marginals(given)
    assert len(marginals) == 5
    assert dict(marginals) == {name: dict(NET.posterior(name, given)) for name in NET.variables}
