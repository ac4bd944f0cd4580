import csv
import gzip
import io
import re
from collections import Counter, namedtuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbn
from symbn.formats.records import read_data
from symbn.formats.sheets import _from_text
from symbn.formats.spreadsheet import csv_cell, csv_text, unguarded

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


@pytest.fixture(params=["csv", "arrow"])
def read(tmp_path, request, monkeypatch):
    if request.param == "arrow":
        monkeypatch.setattr("symbn.formats.sheets._CHARACTERS_WORTH_ARROW", 0)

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
    assert all(words in " ".join(data.notes) for words in ['"Survey"', "Did you mean Visit?", "--counts count"])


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


def test_a_column_of_identifiers_is_no_variable():
    data = read_data({"case": range(30), "A": [0, 1] * 15}, None)
    assert [variable.name for variable in data.variables] == ["A"] and data.passed_over == ("case",)


def test_python_collections():
    rows = list(zip(*COLUMNS.values(), strict=True))
    dicts = [{key: cell for key, cell in zip(COLUMNS, row, strict=True) if cell is not None} for row in rows]
    for source in COLUMNS, dicts, iter(dicts), list(map(namedtuple("Record", COLUMNS)._make, rows)):
        assert cases(read_data(source, MODEL)) == RECORDS
    for source in rows, 5, {"Pain": "None"}, {"Pain": [["None"]]}, {"Pain": ["NA"], "Dose": []}:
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
    for sheet, words in (None, "--sheet"), ("Records Copy", 'row 6, column Dose.*"7"'):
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


@given(
    st.lists(
        st.lists(
            st.sampled_from(["a", "é", "", " a", '"a,b"', '"', 'a"', '"a"b', '"""a"', '"\n"', ","]),
            min_size=2,
            max_size=2,
        )
    )
)
def test_arrow_reads_what_csv_reads(rows):
    def outcome(threshold):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("symbn.formats.sheets._CHARACTERS_WORTH_ARROW", threshold)
            try:
                sheet = _from_text("data", text, "A".__eq__)
            except symbn.SymbnError as error:
                return str(error)
        return sheet.rows.tolist(), [[column.words[code] for code in column.codes] for column in sheet.columns]

    text = "Title\n\nA,B\n" + "".join(",".join(row) + "\n" for row in rows) + "\na,a"
    assert outcome(0) == outcome(len(text))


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
