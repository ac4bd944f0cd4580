import csv
import gzip
import io
import re
import zipfile
from collections import Counter, namedtuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbn
from symbn.formats.data.records import read_data
from symbn.formats.data.spreadsheet import csv_cell, csv_text, unguarded

MODEL = symbn.parse('Pain: None, NA, "très"\nDose: 0, 0.5, 1000\nPain -> Visit <- Dose').model
CLEAN = "Pain,Dose,Visit\nNone,0,T\nNA,0.5,F\ntrès,1000,?\nNone,0,T\n"
RECORDS = {("None", "0", "T"): 2, ("NA", "0.5", "F"): 1, ("très", "1000", None): 1}
COLUMNS = {"Pain": ["None", "NA", "très", "None"], "Dose": [0.0, 0.5, 1000.0, 0.0], "Visit": [True, False, None, True]}


def cases(data, order=("Pain", "Dose", "Visit")):
    found, names = Counter(), [variable.name for variable in data.variables]
    for record, count in zip(data.cells.T.tolist(), data.counts.tolist(), strict=True):
        states = [None if s < 0 else variable.states[s] for variable, s in zip(data.variables, record, strict=True)]
        found[tuple(states[names.index(name)] for name in order)] += count
    return found


@pytest.fixture
def read(tmp_path):
    def read(contents, model=MODEL, **options):
        (tmp_path / "data.csv").write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return read_data(tmp_path / "data.csv", model, **options)

    return read


@pytest.mark.parametrize(
    "contents",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", ";").replace("0.5", "0,5").replace("1000", "1.000"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'A survey of pain, "2024"\n,,\n' + CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace(",", " , ").upper(),
        CLEAN.replace("Pain,Dose,Visit", "Pain,Treatment,\n,Dose,Visit"),
        CLEAN.replace("Pain,Dose,Visit", "Pain,Dose,Outcome\n,,Visit"),
        "Pain\n" + CLEAN,
        CLEAN.replace("\n", ",\n").replace("Visit,", "Visit"),
        CLEAN.replace(",T", ",yes", 1).replace(",T", ",1.0").replace(",F", ",FALSE").replace("?", "NA"),
        CLEAN.replace("è", "e\u0300").replace("0.5", "5E-01").replace(",0,", ",0.00,").replace("?", "*"),
        re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN).replace(",", ", "),
        'id,Visit,remark,Dose,Pain\n1,T,"two\nlines, ""quoted""",0,None\n2,F,5",0.5,NA\n3,,,1000,très\n4,T,,0,None',
    ],
)
def test_files_as_people_save_them(read, contents):
    assert cases(read(contents)) == RECORDS


def test_what_is_passed_over_is_reported(read):
    data = read("Survey\nid,Pain,Dose,Visits,count\n1,None,0,T,4\n")
    assert data.passed_over == ("id", "Visits", "count")
    assert all(words in " ".join(data.notes) for words in ['"Survey"', "Did you mean Visit?", "column of counts"])


def test_a_column_of_counts(read):
    assert cases(read("Pain,Dose,Visit,N\nNone,0,T,1\nNA,0,T,0\nNone,0,T,1\nNone,0,T,3.0\n", counts="n")) == {
        ("None", "0", "T"): 5
    }


@pytest.mark.parametrize(
    ("contents", "options", "words"),
    [
        ("Title\n\n" + CLEAN + "\nsharp,0,T\n", {}, r'row 9, column Pain: .*"sharp"\n.*None, NA and très'),
        (CLEAN + "None,0\n", {}, "row 6: it has 2 cells"),
        (CLEAN + "None,0,5,T\n", {}, "row 6: it has 4 cells"),
        ('Pain,remark\nNone,"never closed\nNA,x\nNA,y\n', {}, "line 2: a quote is not closed"),
        ("Pain,Pain\nNone,NA\n", {}, "two columns"),
        ("None,0,T\n", {}, "names a variable"),
        ("Pain,Dose\n", {}, "no records"),
        ("Pain\n?\n", {}, "every cell is missing"),
        ("", {}, "empty"),
        (b"PK\x03\x04broken", {}, "workbook"),
        ("id,Visit\n1,1\n2,0\nTotal,1\n", {}, "row 4: it is headed Total"),
        ("Pain,n\nNone,1.000\n", {"counts": "n"}, "row 2, column n.*not a count"),
        ("Pain,n\nNone,-1\n", {"counts": "n"}, "not a count"),
        ("Pain,n\nNone,\n", {"counts": "n"}, "not a count"),
        ("Pain,Dose\nNone,0\n", {"counts": "Dose"}, "is a variable"),
        ("A,B\nAa,x\naa,y\n", {"model": None}, "one state or two"),
        ("A,B\n1,x\nN/A,y\n", {"model": None}, "row 3, column A.*a state or a missing cell"),
        ("T,F\nF,F\nT,T\n", {"model": None}, "looks like a record"),
        ("A,B\nx,y\nTotal,1\n", {"model": symbn.parse("A -> B").model}, "row 3: it is headed Total"),
        ("A,B\nx,y\n" * 3, {"model": symbn.parse("A -> B").model}, "row 3: the header is repeated"),
        ("A,B\nx,y\nA,B\nx,z\n", {"model": None}, "row 3: the header is repeated"),
    ],
)
def test_bad_files_are_named(read, contents, options, words):
    with pytest.raises(symbn.SymbnError, match=words):
        read(contents, **options)


def test_records_have_a_limit_of_their_own(read, monkeypatch):
    monkeypatch.setattr("symbn.limits.FILE_BYTES", 10)
    assert cases(read(gzip.compress(CLEAN.encode(), mtime=0))) == RECORDS
    monkeypatch.setattr("symbn.limits.DATA_BYTES", 10)
    with pytest.raises(symbn.LimitError):
        read(CLEAN)


def test_a_number_with_two_readings_is_not_guessed(read):
    with pytest.raises(symbn.SymbnError, match=r'no state "1\.000"'):
        read("A\n1.000\n", symbn.parse("A: 1, 1000").model)


@pytest.mark.parametrize("top", ["", "Survey\n", "Survey;;;\n;;;\n", "a; b; c; d\n\n"])
def test_without_a_network_the_columns_give_the_states(read, top):
    data = read(top + ";Size;Ill;Pain\n0;10;TRUE;None\n1;9.0;no;Mild\n2;9;1;NA\n", None)
    assert [(v.name, v.states) for v in data.variables] == [
        ("Size", ("9", "10")),
        ("Ill", ("T", "F")),
        ("Pain", ("Mild", "None")),
    ]
    assert cases(data, ["Size", "Ill", "Pain"]) == {("10", "T", "None"): 1, ("9", "F", "Mild"): 1, ("9", "T", None): 1}


@pytest.mark.parametrize(("cells", "hint"), [(["x", "N/A"], "Write ? for missing"), (["Aa", "aa"], "Spell them alike")])
def test_doubtful_states_get_the_hint_that_would_help(cells, hint):
    data = {"A": cells, "B": ["T", "F"]}
    for network, by, rest in (
        (None, None, ", or declare the states in a network and learn its arcs with `structure=True`."),
        ("A -> B", None, ", or declare the states in the network."),
        ("P(B) = 0.5", "A", "."),
    ):
        with pytest.raises(symbn.SymbnError) as refusal:
            read_data(data, network and symbn.parse(network).model, by=by)
        assert refusal.value.hint == hint + rest
    declared = symbn.parse('A: "{}", "{}"; A -> B'.format(*cells))
    assert symbn.learn(data, declared).network.states("A") == tuple(cells)


def test_a_column_of_identifiers_is_no_variable():
    data = read_data({"case": range(30), "A": [0, 1] * 15}, None)
    assert [variable.name for variable in data.variables] == ["A"] and data.passed_over == ("case",)


def test_python_collections():
    rows = list(zip(*COLUMNS.values(), strict=True))
    dicts = [{key: cell for key, cell in zip(COLUMNS, row, strict=True) if cell is not None} for row in rows]
    for source in COLUMNS, dicts, iter(dicts), list(map(namedtuple("Record", COLUMNS)._make, rows)):
        assert cases(read_data(source, MODEL)) == RECORDS
    for source in rows, 5, {"Pain": "None"}, {"Pain": [["None"]]}, {"Pain": {"NA"}}, {"Pain": ["NA"], "Dose": []}:
        with pytest.raises(symbn.SymbnError):
            read_data(source, MODEL)


@pytest.mark.integration
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    assert cases(read_data(pytest.importorskip(library).DataFrame(COLUMNS), MODEL)) == RECORDS


@pytest.mark.integration
def test_a_state_that_pandas_took_for_null_is_not_lost():
    pandas = pytest.importorskip("pandas")
    with pytest.raises(symbn.SymbnError, match="keep_default_na"):
        read_data(pandas.read_csv(io.StringIO(CLEAN)), MODEL)
    for dtype in "category", "string":
        frame = pandas.read_csv(io.StringIO(CLEAN), keep_default_na=False, na_values="?", dtype=dtype)
        assert cases(read_data(frame, MODEL)) == RECORDS


def test_workbooks(tmp_path):
    book, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "data.xlsx"
    book.active.append(["About these records"])
    sheet = book.create_sheet("Records")
    for row in ["Survey"], [], list(COLUMNS), ["None", 0, True], [None, 0, 1], ["NA", 0.5, False], ["très", 1000]:
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    book.save(path)
    assert cases(read_data(path, MODEL)) == RECORDS
    book.copy_worksheet(sheet)["B6"] = 7
    book.save(path)
    assert cases(read_data(path, MODEL, sheet="Records")) == RECORDS
    for sheet, words in (None, "`sheet=`"), ("Records Copy", 'row 6, column Dose.*"7"'):
        with pytest.raises(symbn.SymbnError, match=words):
            read_data(path, MODEL, sheet=sheet)


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!"])
@pytest.mark.parametrize("model", [MODEL, None])
def test_an_error_cell_is_not_taken_for_missing(tmp_path, error, model):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in ["Pain", "Dose"], ["None", 0], ["None", error]:
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(symbn.SymbnError, match=f"row 3, column Dose.*{error}"):
        read_data(tmp_path / "data.xlsx", model)


def workbook(path, rows, *merged):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path / "data.xlsx")
    return path / "data.xlsx"


@pytest.mark.parametrize(
    ("top", "merged"),
    [
        ([["Pain", "Dose", "Visit"], []], ["A1:A2", "B1:B2", "C1:C2"]),
        ([["Pain", "Treatment"], [None, "Dose", "Visit"]], ["A1:A2", "B1:C1"]),
        ([["Survey"], ["Pain", "Dose", "Visit"], [None, "mg"]], ["A1:C1", "A2:A3", "C2:C3"]),
    ],
)
def test_a_header_merged_over_two_rows(tmp_path, top, merged):
    path = workbook(tmp_path, [*top, *zip(*COLUMNS.values(), strict=True)], *merged)
    assert cases(read_data(path, MODEL)) == RECORDS
    alone = read_data(path, None)
    assert [(v.name, len(v.states)) for v in alone.variables] == [("Pain", 2), ("Dose", 3), ("Visit", 2)]
    assert alone.rows[0] == len(top) + 1


def test_a_cell_merged_across_columns_holds_for_each(tmp_path):
    path = workbook(tmp_path, [["A", "B"], ["T"], ["F", "T"]], "A2:B2")
    assert cases(read_data(path, symbn.parse("A -> B").model), "AB") == {("T", "T"): 1, ("F", "T"): 1}


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("><f>1-1</f><v/>", None),
        ("><f>1-1</f>", None),
        ("><f>1-1</f><v>0</v>", None),
        ("><f>1/2</f><v>0.5</v>", "0.5"),
        (' t="str"><f>""</f><v></v>', "missing"),
    ],
)
def test_a_formula_needs_its_saved_value(tmp_path, saved, expected):
    written, path = workbook(tmp_path, [["Pain", "Dose"], ["None", "=1"]]), tmp_path / "saved.xlsx"
    with zipfile.ZipFile(written) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"><f>.*?</c>", f"{saved}</c>".encode(), old.read(name)))
    if expected is None:
        for file in written, path:
            with pytest.raises(symbn.SymbnError, match="cell B2: the formula has no saved value"):
                read_data(file, MODEL)
    else:
        assert cases(read_data(path, MODEL), ["Dose"]) == {(None if expected == "missing" else expected,): 1}


@pytest.mark.parametrize("count", [1, 255, 256, 150_000])
@pytest.mark.parametrize("end", ["", "\n", "\nNA,x\n"])
def test_a_quote_left_open_in_a_file_of_any_size(read, count, end):
    with pytest.raises(symbn.SymbnError, match=f"line {count + 2}: a quote is not closed"):
        read("Pain,remark\n" + "None,fine\n" * count + 'None,"open' + end)


def test_a_quote_left_open_in_the_header(read):
    with pytest.raises(symbn.SymbnError, match="line 1: a quote is not closed"):
        read('Pain,"remark\nNone,x\nNone,"y"\nNone,z\n')


def test_a_long_file_keeps_its_rows_and_words(read):
    text = "id,Pain\n" + "".join(f"{at},{'NA' if at % 3 else 'None'}\n" for at in range(70_000))
    assert cases(read(text), ["Pain"]) == {("None",): 23_334, ("NA",): 46_666}
    with pytest.raises(symbn.SymbnError, match="row 70002: it has 3 cells"):
        read(text + "1,NA,x")


@pytest.mark.parametrize(
    ("cells", "states"),
    [
        ("night day day", ("day", "night")),
        ("2 0 1", ("0", "1", "2")),
        ("yes no maybe", ("maybe", "no", "yes")),
        ("yes no ?", ("T", "F")),
        ("1 1 1", ("T", "F")),
    ],
)
def test_arcs_alone_leave_the_states_to_the_records(cells, states):
    data, arcs = {"Shift": cells.split(), "Fault": ["none", "jam", "jam"]}, symbn.parse("Shift -> Fault")
    learned = symbn.learn(data, arcs).network
    assert [variable.states for variable in learned.model.variables] == [states, ("jam", "none")]
    assert learned.posterior("Fault")["jam"] == pytest.approx(2 / 3)
    assert symbn.learn(data, arcs, structure=True).network.model.variables == learned.model.variables
    assert symbn.score(arcs, data, folds=3).log_likelihood < 0


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("Shift: T, F\nShift -> Fault", "day night"),
        ("P(Shift) = 0.5\nShift -> Fault", "day night"),
        ("Shift -> Fault\nP(Fault | Shift) = 0.5; P(Fault | ~Shift) = 0.1", "day night"),
        ("Shift -> Fault", "T F G"),
        ("Shift -> Fault", "yes no yse"),
    ],
)
def test_a_boolean_gains_no_states(text, cells):
    with pytest.raises(symbn.SymbnError, match="Shift has no state"):
        symbn.learn({"Shift": cells.split()}, symbn.parse(text))


@pytest.mark.integration
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_categories_are_the_states(library):
    frames, levels, cells = pytest.importorskip(library), ["low", "NA", "mid", "high"], ["high", None, "low", "NA"]
    if library == "pandas":
        column = frames.Categorical(cells, levels)
    else:
        column = frames.Series(cells, dtype=frames.Enum(levels))
    for source in frames.DataFrame({"Risk": column}), {"Risk": column}:
        for model in None, symbn.parse("Risk -> Loss").model:
            data = read_data(source, model)
            assert data.variables[0].states == tuple(levels) and data.cells[0].tolist() == [3, -1, 0, 1]


@pytest.mark.integration
def test_polars_columns_do_not_share_their_categories():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"A": ["y", "x"], "B": ["v", "u"]}).cast(polars.Categorical)
    assert [variable.states for variable in read_data(frame, None).variables] == [("x", "y"), ("u", "v")]


@pytest.mark.integration
def test_a_named_index_is_a_column():
    frame = pytest.importorskip("pandas").DataFrame(COLUMNS)
    for indexed in frame.set_index(["Pain", "Dose"]), frame.set_index("Pain", drop=False):
        assert cases(read_data(indexed, MODEL)) == RECORDS


@pytest.mark.parametrize(
    "options",
    [
        {"sheet": "Records"},
        {"counts": [1, 2]},
        {"structure": "no"},
        {"iterations": True},
        {"seed": None},
        {"progress": 1},
        {"tie": {"A": 1, "B": 2}},
        {"require": {("A", "B"): False}, "structure": True},
        {"require": [{"A", "B"}], "structure": True},
        {"forbid": [("A", 1)], "structure": True},
        {"score": "bdeu", "sample_size": 0, "structure": True},
    ],
)
def test_an_argument_is_used_or_refused(options):
    with pytest.raises(symbn.SymbnError):
        symbn.learn({"A": [0, 1], "B": [1, 1]}, symbn.parse("P(A) = 0.5; P(B) = 0.5"), **options)


TEXT = st.text("=+-@'\" ,;\t\n1.aé", max_size=6)


@given(st.lists(TEXT, min_size=1, max_size=3))
def test_written_cells_are_no_formulas_and_read_back(cells):
    text = csv_text(cells, [])
    assert [list(map(unguarded, row)) for row in csv.reader(io.StringIO(text), skipinitialspace=True)] == [cells]
    for cell in next(csv.reader(io.StringIO(text))):
        for part in re.split(r"[;\t\n]", cell):
            assert not part.lstrip(' "').startswith(tuple("=+-@")) or re.fullmatch(r"[-+][0-9.]+", cell)


def test_our_own_files_give_the_same_states(read):
    states = ["=1+1", "'=1+1", "-0.5", "-", "@x", " a ", "a", "a,b", 'say "no"', "NA", "?", "x;=y"]
    model = symbn.build([symbn.chance("=Sum", states=states)]).model
    assert csv_cell("-0.5") == "-0.5"
    assert cases(read(csv_text(["=Sum"], zip(states)), model), ["=Sum"]) == dict.fromkeys(zip(states), 1)


@pytest.mark.parametrize("kind", ["float32", "Float32", "category", "polars"])
def test_a_float32_is_the_number_that_was_typed(kind):
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    doses = [0.1, None, 2.0, 0.1]
    if kind == "polars":
        frame = polars.DataFrame({"Dose": polars.Series(doses, dtype=polars.Float32)})
    else:
        frame = pandas.DataFrame({"Dose": doses}, dtype="float32").astype(kind)
    assert read_data(frame, None).variables[0].states == ("0.1", "2")
