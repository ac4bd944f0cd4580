"""Records as programs and people save them: they are read as meant, or refused."""

from math import inf

import pytest

import symbn

ASIA = symbn.load("asia")
BUYING = symbn.parse("""
Income: "(-inf, 1000]", "(1000, inf)"
P(Income) = 0.5, 0.5
P(Buy | Income):
  "(-inf, 1000]": 0.25
  "(1000, inf)": 0.75
""")
LOW, HIGH = 0.25, 0.75


def buying(tmp_path, delimiter, incomes, other="x"):
    rows = [("Income", "Other"), *((f'"{income}"', f'"{other}"') for income in incomes)]
    (file := tmp_path / "incomes.csv").write_text("\n".join(map(delimiter.join, rows)), encoding="utf-8")
    return BUYING.predict(file, "Buy")["T"].tolist()


@pytest.mark.parametrize(
    ("delimiter", "incomes", "other"),
    [
        (";", ["1.501", "12.345"], "x"),
        (",", ["950", "1.500"], "x"),
        (",", ["1.501", "1.234.567"], "0.5"),
        (",", ["1.501", "1.234,56"], "x"),
        (",", ["1,501", "1,234.56"], "1,2"),
        (",", ["950", "1,500"], "1,2"),
    ],
)
def test_thousands_are_never_taken_for_decimals(tmp_path, delimiter, incomes, other):
    with pytest.raises(symbn.SymbnError, match="may have decimals or thousands"):
        buying(tmp_path, delimiter, incomes, other)


@pytest.mark.parametrize(
    ("delimiter", "incomes", "other", "expected"),
    [
        (",", ["950", "1.501"], "x", [LOW, LOW]),
        (",", ["1.500", "1500.000"], "x", [LOW, HIGH]),
        (";", ["1.501"], "0.5", [LOW]),
        (";", ["1,501"], "0,5", [LOW]),
        (";", ["950", "1.500", "1.5000"], "x", [LOW, LOW, LOW]),
        (";", ["1\u00a0500", "1\u202f500,25", "1’500", "−1 500"], "x", [HIGH, HIGH, HIGH, LOW]),
    ],
)
def test_numbers_that_have_one_reading(tmp_path, delimiter, incomes, other, expected):
    assert buying(tmp_path, delimiter, incomes, other) == pytest.approx(expected)


def test_intervals_that_pandas_has_cut():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"Income": pandas.cut([500, 2000], [-inf, 1000, inf])})
    assert BUYING.predict(frame, "Buy")["T"].tolist() == pytest.approx([LOW, HIGH])


def test_a_column_that_is_passed_over_may_hold_anything():
    records = [{"smoke": "yes", "tags": ["a"], "raw": b"x"}, {"smoke": "no", "tags": {}}]
    assert ASIA.predict(records, "lung")["yes"].tolist() == pytest.approx([0.1, 0.01])


def test_evidence_under_a_second_spelling_of_its_title_is_not_lost():
    with pytest.raises(symbn.SymbnError, match="two columns for smoke"):
        ASIA.predict([{"smoke": "yes"}, {"Smoke": "yes"}], "lung")


@pytest.mark.parametrize("count", [0, 2])
def test_records_with_nothing_observed_get_the_prior(count):
    assert ASIA.predict([{}] * count, "lung")["yes"].tolist() == pytest.approx([0.055] * count)


@pytest.mark.parametrize(
    "text",
    [
        "smoke,tests,tests\n,xray,dysp\nyes,,\nno,,\n",
        "Target,lung\n\nsmoke,asia\nyes,\nno,\n",
        "Smoke,Visit to Asia,Chest X-ray\nsmoke,asia,xray\nyes,,\nno,,\n",
    ],
)
def test_the_header_among_other_rows_that_name_variables(tmp_path, text):
    (file := tmp_path / "patients.csv").write_text(text)
    assert ASIA.predict(file, "lung")["yes"].tolist() == pytest.approx([0.1, 0.01])


@pytest.mark.parametrize("records", ["1,yes,,\n2,no,tub,bronc\n", "1,yes,tub,bronc\n2,no,,\n"])
def test_a_record_that_names_variables_is_not_taken_for_the_header(tmp_path, records):
    (file := tmp_path / "patients.csv").write_text("id,smoke,first,second\n" + records)
    with pytest.raises(symbn.SymbnError, match="either may be the header"):
        ASIA.predict(file, "lung")
