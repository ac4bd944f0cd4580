"""Papers, variants and lists of students."""

import csv
import io
import re
from base64 import b64decode, b64encode
from fractions import Fraction
from importlib.util import find_spec

import pytest

from symbn.errors import Source, SymbnError
from symbn.shells.cli import main
from symbn.shells.worksheets.reading import Worksheet
from symbn.shells.worksheets.students import file_names, read_students
from symbn.shells.worksheets.variants import Student, Variants

SCREENING = """\
---
title: "Week 3: Bayes"
author: [x] Dr O'Neil
notation: cs188
digits: 3
---

A disease affects {{p}}, or $\\frac{{100 * p}}{100}$, and `{{p}}` is code. The test misses {{1 - s}}.

```bn hidden
let p = choose(1%, 2%, 5%, 0.05), s = between(0.6, 0.9, step = 0.1)   # SECRET
P(D) = p; P(Pos | D) = s; P(Pos | not D) = 0.03
require P(d | pos) < 0.6
```

```derive hidden marks=3
P(d | pos)
```

```answer marks=1.5
SECRET {{P(pos)}}
```
"""
PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")


@pytest.fixture
def sheet(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments):
        (tmp_path / "week.md").write_text(text, encoding="utf-8")
        return main(["sheet", "week.md", *arguments]), *capfd.readouterr()

    return run


def worksheet(text):
    return Worksheet(Source("week.md", text), for_students=True)


def values(variants):
    return [tuple(value for drawn in each.networks.values() for value in drawn.values.values()) for each in variants]


def posterior(p, s):
    return p * s / (p * s + (1 - p) * Fraction(3, 100))


@pytest.mark.parametrize("format", ["text", "latex", "markdown", "html", "json"])
def test_a_paper_has_its_marks_and_no_hidden_question(sheet, format):
    status, paper, _ = sheet(SCREENING, "--paper", "--format", format)
    assert status == 0 and not re.search("SECRET|Question|require|Pos|P\\(", paper)
    assert format == "json" or all(text in paper for text in ["Week 3: Bayes", "3 marks", "Total: 4.5 marks"])


def test_each_paper_its_key_and_the_csv_have_the_same_numbers(sheet, tmp_path):
    status, _, notes = sheet(SCREENING, "--variants", "12", "--format", "text", "-o", "out")
    met = {(p, s) for p in (1, 2, 5) for s in range(6, 10) if posterior(Fraction(p, 100), Fraction(s, 10)) < 0.6}
    assert status == 0 and f"only {len(met)} of the 12 variants" in notes
    seen = []
    for row in csv.DictReader(io.StringIO((tmp_path / "out/answers.csv").read_text())):
        stem = f"variant-{int(row['variant']):02}"
        paper = (tmp_path / f"out/papers/{stem}-paper.txt").read_text()
        p, missed = re.search(r"or (\d)/100, and {{p}} is code. The test misses (0.\d)\.", paper).groups()
        exact = posterior(Fraction(int(p), 100), 1 - Fraction(missed))
        assert Fraction(row["answer"]) == exact and row["decimal"] not in paper
        assert f"P(+d | +pos) = {exact}" in (tmp_path / f"out/keys/{stem}-key.txt").read_text()
        seen.append((int(p), 10 - 10 * Fraction(missed)))
    assert set(seen[: len(met)]) == met and len(seen) == 12


def test_variants_differ_over_several_blocks_and_more_of_them_keep_the_first():
    blocks = "".join(f"```bn\nlet p = between(0.1, 0.{n}, 0.1)\nP(A) = p\n```\n" for n in (2, 4, 3))
    variants = Variants(worksheet(blocks))
    found = values(variants.numbered(24))
    assert len(set(found)) == 24 and all(a != b for a, b in zip(*found[:2], strict=True))
    assert [values([variants.of(n)])[0] for n in range(1, 25)] == found
    assert values(Variants(worksheet(blocks), seed=2).numbered(24)) != found


def test_a_students_numbers_depend_on_the_seed_and_the_name_alone():
    text = "```bn\nlet p = between(0, 1, step = 1/1000)\nP(A) = p\n```\n"
    ada, bob = Student("Zoë  Lovelace", "17"), Student("Bob")
    (alone,) = values(Variants(worksheet(text), 5).of_class([ada]))
    assert values(Variants(worksheet(text), 5).of_class([bob, ada]))[1] == alone == ("227/250",)
    assert Variants(worksheet(text), 5).network(Student("ZOE\u0308 lovelace")).table(0)[0,] == Fraction(alone[0])
    assert Student("O’Neil").key == Student("o'neil").key
    few = worksheet(text.replace("1/1000", "1"))
    Variants(few).of_class([ada, bob, Student("Cy")])
    assert any("have the same numbers" in note for note in few.notes)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("require p > 0.1\nrequire P(a) > 1", "line 5: none of the 9 draws meets P(a) > 1\n"),
        ("require p > 0.5\nrequire p != 0.7\nrequire p < 0.3", "meets p < 0.3 together with p > 0.5 (line 4)\n"),
        ("require decimals(p / 3) <= 1 and denominator(p) = 2", "none of the 9"),
        ("require abs(p - 0.5) > 0.4 or 1 < p < 2", "none of the 9"),
        ("require P(b) > 0.5", "line 4: "),
        ("require P(a)", "neither true nor false"),
        ("let q = choose(0,1, 0,2)", "line 4: choose takes"),
        ("let q = choose(x, 1)", "line 4: "),
        ("let q = between(0, 1)", "step"),
        ("let q = between(1, 0, 0.1)", "least value first"),
        ("let p = choose(1)", "twice"),
        ("let q = choose(0.1, 0.2) / 2", "line 4: choose(…) must be the whole value"),
        ("require not p < 1 OR p ⩾ 1", "none of the 9"),
        ("P(B) = p + 1", "from 0 to 1"),
    ],
)
def test_what_cannot_be_drawn_is_an_error_that_says_why(sheet, tmp_path, lines, cause):
    text = f"```bn\nlet p = between(0.1, 0.9, step = 0.1)\nP(A) = p\n{lines}\n```\n"
    status, _, error = sheet(text, "--variants", "2", "-o", "out")
    assert status == 1 and cause in error and not (tmp_path / "out").exists()


def test_a_field_takes_the_network_of_its_own_problem(sheet):
    first, second = (f"```bn hidden\nlet p = choose({p})\nP(A) = p\n```\n" for p in (0.25, 0.75))
    text = f"# One\n<{{{{p}}}}>\n{first}\n<{{{{p}}}}>\n# Two\n<{{{{p}}}}>\n{second}\n|a|\n|-|\n|<{{{{P(a | a)}}}}>|\n"
    assert re.findall("<(.*?)>", sheet(text, "--paper")[1]) == ["0.25", "0.25", "0.75", "1"]
    assert "could be from" in sheet(f"{first}{{{{p}}}}\n{second}")[2]
    assert "line 5: " in sheet(f"{first}{{{{q}}}}\n")[2]


@pytest.mark.parametrize("value", ["choose(0.25)", "0.25"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "<{{P(S in {x, y})}}>"),
        ("", "<{{P(S = x |\na)}}>"),
        ("", "|q|\n|-|\n|<{{P(x \\| a)}}>|"),
        ("---\ntitle: <{{P(a)}}>\n---\n", ""),
        ("---\ninstructions: <{{p}}>\n---\n", ""),
    ],
)
def test_a_field_is_filled_wherever_it_stands(sheet, value, before, after):
    network = f"```bn hidden\nlet p = {value}\nP(A) = p; S: x, y, z; P(S) = p, 0, 1 - p\n```\n"
    assert re.findall("<(.*?)>", sheet(f"{before}{network}{after}\n", "--paper")[1]) == ["0.25"]


@pytest.mark.parametrize("field", ["{{P(a)}", "{{P(nobody)}}", "{{P(a_{1})}}"])
def test_a_field_that_has_no_value_is_never_passed_over(sheet, field):
    for value, expected in ("choose(0.25)", 1), ("0.25", 0):
        status, _, said = sheet(f"```bn\nlet p = {value}\nP(A) = p\n```\n{field}\n", "--paper")
        assert status == expected and "line 5" in said


def test_an_equation_editors_braces_show_no_answer(sheet):
    text = "```load hidden\nburglary\n```\n$\\frac{{P(b, j)}}{{P(j)}}$, $\\frac{{{P(b)}}}{2}$\n"
    assert sheet(text, "--paper")[1] == "(P(b, j)) / P(j), 0.001/2\n"


def test_braces_and_rules_in_a_sheet_without_variants_stay_text(sheet):
    text = "---\nNote: this\n---\n```load hidden\nburglary\n```\n{{A, B}} $x^{{10}}$ {{name}}\n"
    assert sheet(text)[1] == "Note: this\n\n{{A, B}} x¹⁰ {{name}}\n"


@pytest.mark.parametrize(
    ("network", "shown"),
    [
        ("P(A, B):\n T, T: p\n T, F: 0.4 - p\n F, T: 0.5\n F, F: 0.1", "A B P(A, B) T T 0.25 T F 0.15"),
        ("P(A) = p; P(B) = 1/2; C = A or not B", "c holds exactly when a ∨ ¬b"),
        (
            "P(A) = 1; P(Y | A) = noisy-or(p, leak = 0.01)",
            "Y is a noisy-OR. Cause Chance of causing y a 0.25 leak 0.01",
        ),
        ("P(A) = 0.1; P(A or B) = {{p}}", "P(a ∨ b) = 0.25"),
        ("P(R[0]) = 1; P(R[t] | R[t-1]) = p; P(R[t] | not R[t-1]) = 0", "P(r_t | R_{t − 1}) T 0.25 F 0"),
        ("S: x, y; P(A) = p; P(S | A) = 1/3, 2/3; P(S | ~A) = 1, 0", "P(S | A) A x y T 1/3 2/3 F 1 0"),
        ("P(A) = p; A -> B -> C", "Arcs: A → B; B → C."),
        ("let q = 0.5; P(A) = p * q", "Here q = 0.5."),
    ],
)
def test_a_network_is_shown_as_it_was_stated(sheet, network, shown):
    status, paper, error = sheet(f"```bn\nlet p = choose(0.25)\n{network}\n```\n", "--paper")
    assert status == 0 and shown in " ".join(paper.replace("─", "").split()), error


def test_a_report_has_each_picture_once_and_no_numbering(sheet, tmp_path):
    (tmp_path / "a b.png").write_bytes(PNG)
    text = "![A map](a%20b.png)\n```load\nburglary\n```\n```derive\nP(b | j)\nP(e | m)\n```\n![lost](gone.png)\n"
    _, key, notes = sheet(text, "--format", "html")
    assert (key.count('"symbn-graph"'), key.count('"cards"'), key.count("Question")) == (1, 1, 0)
    assert b64encode(PNG).decode() in key and "gone.png" in key and "gone.png" in notes
    assert "Question 2. P(e | m)" in sheet(f"---\nnumbered: true\n---\n{text}", "--paper")[1]
    if find_spec("typst"):
        assert sheet(text, "--paper", "-o", "p.pdf")[0] == 0 and b"/Image" in (tmp_path / "p.pdf").read_bytes()
        (tmp_path / "a b.png").write_bytes(PNG[:20])
        assert "image cannot be typeset" in sheet(text, "--paper", "-o", "p.pdf")[2]


def test_a_derivation_starts_with_the_tables_that_it_needs():
    import symbn

    chain = symbn.parse("P(X0) = 0.125\n" + "".join(f"P(X{n + 1} | X{n} = *) = 0.5\n" for n in range(30)))
    html = chain.derive("P(x2)").html()
    assert html.count('<div><div class="table">') == 3 and "does not depend on the tables of" in html
    assert "Left out for reasons of space" in chain.derive("P(x30)").html()
    assert '"cards"' not in chain.derive("X1 _|_ X3").html() + chain.ask("P(x2)").report().html()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ada Lovelace\r\n\r\n Zoë  Ng \r\n", ["Ada Lovelace", "Zoë Ng"]),
        ('Name\nLovelace, Ada\n"Ng, Zoë"\n', ["Lovelace, Ada", "Ng, Zoë"]),
        ("Class of 2027;;\n;;\nSurname;First name;ID number\nLovelace;Ada;007\n;;\nTotal;;1\n", ["Ada Lovelace (007)"]),
        ('Student,ID,Section\n    Points Possible,,\n"Ng, Zoë",12,A\n', ["Ng, Zoë (12)"]),
        ("Name\tVorname\nNg\tZoë\n", ["Zoë Ng"]),
        ("name,email\nWei,a@x\nWei,b@x\n", ["Wei (a@x)", "Wei (b@x)"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_list_as_people_save_it(tmp_path, text, names, encoding):
    (tmp_path / "class.csv").write_bytes(text.encode(encoding))
    assert list(map(str, read_students(str(tmp_path / "class.csv"))[0])) == names


@pytest.mark.parametrize("rows", [[["Ada"], ["Bob"]], [["Class"], [], ["Group", "Full name"], [1, "Ada"], [2, "Bob"]]])
def test_a_list_in_a_workbook(tmp_path, rows):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    assert read_students(str(tmp_path / "class.xlsx"))[0] == [Student("Ada"), Student("Bob")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ada\nada\n", "twice"),
        ("Ada,17\n", "more than a name"),
        ("Name\n", "no names"),
        ("Smith, John\nLast, James\nLee, Ann\n", "half of each name"),
        ("ID;Apellidos;First name\n1;Ruiz;Ana\n", "half of each name"),
        ("Name,ID\nA,1\n,7\n", "row 3"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(tmp_path, text, cause):
    (tmp_path / "class.csv").write_text(text)
    with pytest.raises(SymbnError, match=cause):
        read_students(str(tmp_path / "class.csv"))


@pytest.mark.parametrize(
    ("text", "added", "names"),
    [
        ("Name;Vorname\nMüller;Zoë\n", "Thomas;Thomas", ["Zoë Müller", "Thomas Thomas"]),
        ("Name;First name\nAnn Marie Lee;Ann Marie\n", "Bo Li;Bo", ["Ann Marie Lee", "Bo Li"]),
        ("Name;First name;Surname\nAnn Lee;;\n", ";Bo;Li", ["Ann Lee", "Bo Li"]),
        ("Name;Surname\nAnn;Lee\n", "Ann;Li", ["Ann Lee", "Ann Li"]),
        ("Name;Surname\nAnn Lee;Lee\n", "Bo Li;Li", ["Ann Lee", "Bo Li"]),
        ("Matrikelnr.;Name\n1;Bo Li\n", "2;Bo Li", ["Bo Li (1)", "Bo Li (2)"]),
        ("Lê Hùng\n", "Lê Hưng", ["Lê Hùng", "Lê Hưng"]),
    ],
)
def test_adding_a_student_changes_no_other(tmp_path, text, added, names):
    for contents, expected in ((text, names[:1]), (text + added, names)):
        (tmp_path / "class.csv").write_text(contents, encoding="utf-8")
        assert list(map(str, read_students(str(tmp_path / "class.csv"))[0])) == expected


def test_a_name_as_the_paper_or_a_keyboard_has_it_is_marked_against_that_paper(sheet, tmp_path, capfd):
    text = "```bn\nlet p = between(0.001, 0.999, step = 0.001)\nP(A) = p\n```\n```ask\nP(a)\n```\n"
    (tmp_path / "class.csv").write_text("Student ID;Surname;Forename\n100234;Müller;Zoë\n", encoding="utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(sheet(text, "--students", "class.csv", "--format", "csv")[1]))
    for name in ("Zoe_Muller.txt", "essay (100234).txt"):
        (tmp_path / name).write_text(f"P(a) = {row['answer']}")
        assert main(["mark", "week.md", name, "--students", "class.csv"]) == 0
    for name in ("Zoë Müller (100234)", "zoe muller"):
        assert main(["mark", "week.md", "Zoe_Muller.txt", "--student", name]) == 0
        assert row["letters"] in capfd.readouterr().err
    assert main(["mark", "week.md", "Zoe_Muller.txt", "--student", " "]) == 1
    for command in ["mark", "week.md", "Zoe_Muller.txt"], ["sheet", "week.md"]:
        for name, status, said in ("100234", 0, row["decimal"]), ("Zoë Müler", 1, "Did you mean Zoë Müller?"):
            assert main([*command, "--student", name, "--students", "class.csv"]) == status
            assert said in "".join(capfd.readouterr())
        main([*command, "--student", "Zoë Müler"])
        assert "any spelling of Zoë Müler" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("P(a) with p = 0.9", "9/10"),
        ("diff(P(a, b), p)", "1/2"),
        ("P(a) + q", "3/4"),
        ("solve(P(a, b) = 0.1, p)", "1/5"),
    ],
)
def test_a_question_keeps_the_drawn_letters_that_it_names(sheet, question, answer):
    text = f"```bn\nlet p = choose(0.25), q = choose(0.5)\nP(A) = p; P(B) = q\n```\n```ask\n{question}\n```\n"
    (row,) = csv.DictReader(io.StringIO(sheet(text, "--format", "csv")[1]))
    assert answer in row["answer"]


def test_names_stay_text(sheet, tmp_path):
    assert file_names(["../../x", "X", "李 雷", "?", "y" * 999]) == ["x", "X_2", "李-雷", "student", "y" * 150]
    (tmp_path / "class.txt").write_text("=SUM(A1) <b>*x*\n")
    assert sheet(SCREENING, "--students", "class.txt", "--format", "html", "-o", "out")[0] == 0
    assert "=SUM(A1) &lt;b&gt;*x*" in (tmp_path / "out/papers/SUM-A1-b-x-paper.html").read_text()
    assert "\n'=SUM(A1)" in (tmp_path / "out/answers.csv").read_text()
    assert (
        "would replace the input"
        in sheet(SCREENING, "--students", "class.txt", "--format", "csv", "-o", "class.txt")[2]
    )


def test_numbers_and_marks_stand_by_their_own_question(sheet):
    blocks = "Is it?\n```ask hidden marks=2\nP(b)\n```\n```ask marks=3\nP(e)\n```\n"
    text = f"---\nnumbered: true\n---\n```load hidden\nburglary\n```\n{blocks}"
    for options in ["--paper"], []:
        found = re.findall(r"Question \d|\[\d marks", sheet(text, *options)[1])
        assert found == ["Question 1", "[2 marks", "Question 2", "[3 marks"]


@pytest.mark.parametrize("name", ["oneil_sam", "Sam-O-Neil", "Sam O’Neil"])
def test_a_file_name_may_drop_an_apostrophe(sheet, tmp_path, name):
    text = "```bn\nlet p = between(0.01, 0.99, step = 0.01)\nP(A) = p\n```\n```ask\nP(a)\n```\n"
    (tmp_path / "class.txt").write_text("Sam O'Neil\nSam Neil\n")
    own, other = csv.DictReader(io.StringIO(sheet(text, "--students", "class.txt", "--format", "csv")[1]))
    assert own["answer"] != other["answer"]
    (tmp_path / f"{name}.txt").write_text(f"P(a) = {own['answer']}")
    assert main(["mark", "week.md", f"{name}.txt", "--students", "class.txt"]) == 0


def test_each_script_is_marked_against_its_own_numbers(sheet, tmp_path, capfd):
    text = "```bn\nlet p = between(0.01, 0.99, step = 0.01)\nP(A) = p\n```\n```ask\nP(a)\n```\n"
    (tmp_path / "class.csv").write_text("Name,ID\nAnn Lee,1\nAnn Marie Lee,2\nBo,20417\n")
    rows = csv.DictReader(io.StringIO(sheet(text, "--students", "class.csv", "--seed", "3", "--format", "csv")[1]))
    ann, marie, bo = (row["decimal"] for row in rows)
    second = sheet(text, "--variant", "2", "--format", "csv")[1].split(",")[-1]
    scripts = {"lee_ann-1": ann, "Ann-Marie-Lee": marie, "s_20417": bo, "bo copied": ann, "variant-02": second}
    for name, value in scripts.items():
        (tmp_path / f"{name}.txt").write_text(f"P(a) = {value}")
    assert (
        main(["mark", "week.md", *(f"{name}.txt" for name in scripts), "--students", "class.csv", "--seed", "3"]) == 1
    )
    marks = [(row["right"], row["wrong"], row["error"]) for row in csv.DictReader(io.StringIO(capfd.readouterr().out))]
    assert marks == [*[("1", "0", "")] * 3, ("0", "1", ""), ("", "", "the script names no student")]
    assert main(["mark", "week.md", "variant-02.txt"]) == 0
    assert main(["mark", "week.md", "variant-02.txt", "--variant", "1"]) == 3
    assert main(["mark", "week.md", "s_20417.txt", "--student", "bo", "--seed", "3"]) == 0
    assert [main(["mark", name, "s_20417.txt"]) for name in ("week.md", "exam")] == [1, 1]
    assert re.search("(?s)differ for each student.*which network", capfd.readouterr().err)
