import json
from importlib.util import find_spec

import pytest

from symbn.shells.cli import main

SHEET = """\
# Week 3
<!-- SECRET: expect 0.6923
```ask
P(nobody)
```
-->
```bn
P(R) = 0.2
P(W | R):
  T: 0.9
  F: 0.1
```

1. Is it raining?
   ```derive
   # SECRET
   P(r | w) == 0.6923   # SECRET
   ```
   ```Answer
   *SECRET* reasoning.
   ```
1. And now? `<!-- shown -->`

~~~ask
R _|_ W
~~~

```text
verbatim
```
"""


@pytest.fixture
def sheet(tmp_path, capfd):
    def run(text, *arguments):
        (tmp_path / "week.md").write_text(text, encoding="utf-8")
        status = main(["sheet", str(tmp_path / "week.md"), *arguments])
        return status, *capfd.readouterr()

    return run


@pytest.mark.parametrize("format", ["text", "latex", "markdown", "html", "json"])
def test_the_key_has_the_answers_and_the_paper_none(sheet, format):
    status, key, _ = sheet(SHEET, "--format", format)
    assert status == 0 and "0.6923" in key and key.count("SECRET") == (format != "json")
    status, paper, _ = sheet(SHEET, "--format", format, "--paper")
    assert status == 0 and "6923" not in paper and "SECRET" not in paper
    assert format == "json" or all(text in paper for text in ["Question 2", "verbatim", "shown", "Is it raining?"])


def test_a_comment_after_a_block_that_opens_a_list_item(sheet):
    paper = sheet("- ```bn\n  P(A) = 1\n  ```\n<!-- SECRET -->\n```ask\nP(A)\n```\n", "--paper")[1]
    assert "Question 1" in paper and "SECRET" not in paper


def test_json_is_a_line_for_each_question(sheet):
    claim, separation = map(json.loads, sheet(SHEET, "--format", "json")[1].splitlines())
    assert (claim["verdict"], separation["value"]) == ("rounded", False)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("F: 0.1", "F: 1.1", 11, "1.1"),
        ("P(r | w)", "P(r | wet)", 17, "P(r | wet) == 0.6923   # SECRET\n           ^^^\n"),
        ("R _|_ W", "\nP(r | w, not w)", 26, "zero"),
        ("```Answer", "```anwser", 19, "Did you mean answer?"),
        ("```Answer", "```solution", 19, "no kind of block"),
        ("   ```Answer", "\n          ```Answer", 20, "does not open a block"),
        ("```Answer", "``Answer", 19, "does not open a block"),
        ("*SECRET*", "```python\n   x\n   ```\n   *SECRET*", 19, "not closed"),
        ("```Answer", "So: ```Answer", 19, "does not open a block"),
        ("# Week 3", "# Week 3 \\`<!-- SECRET --> `", 1, "comment"),
        ("```bn", "```bn secret", 7, "hidden"),
        ("```bn", "```text", 17, "no network"),
        ("```text\nverbatim", "```load\nnowhere.bn", 28, "nowhere.bn"),
    ],
)
def test_an_error_names_the_worksheets_line_and_writes_nothing(sheet, tmp_path, old, new, line, cause):
    status, _, error = sheet(SHEET.replace(old, new), "-o", str(tmp_path / "key.txt"))
    assert status == 1 and f"week.md, line {line}: " in error and cause in error
    assert not (tmp_path / "key.txt").exists()


def test_a_loaded_file_is_found_beside_the_worksheet_and_is_never_replaced(sheet, tmp_path):
    (tmp_path / "coin.txt").write_text("P(C) = 0.25  # SECRET")
    text = "```load\ncoin.txt\n```\n```ask\nP(not C)\n```\n```bn hidden\nP(D) = 0.125\n```\n"
    assert "3/4" in sheet(text)[1]
    paper = sheet(text, "--paper")[1]
    assert "P(C) = 0.25" in paper and "SECRET" not in paper and "0.125" not in paper
    assert [sheet(text, "-o", str(tmp_path / name))[0] for name in ("coin.txt", "week.md")] == [1, 1]


def test_the_tour_says_what_its_answers_show(capfd):
    assert main(["sheet", "tour", "--format", "json"]) == 0
    answers = {answer["question"]: answer for answer in map(json.loads, capfd.readouterr().out.splitlines())}
    decimal = {question: float(answer["decimal"]) for question, answer in answers.items() if answer.get("decimal")}
    assert decimal["P(B = T | A = T, E = T)"] < 0.01 < decimal["P(B = T | A = T)"]
    assert decimal["P(Disease = T | Test = positive)"] < 0.5 < decimal["P(Disease = T | Symptom = T, Test = positive)"]
    assert [answer["value"] for question, answer in answers.items() if "_|_" in question] == [True, True, True, False]


@pytest.mark.skipif(not find_spec("typst"), reason="the pdf extra is not installed")
@pytest.mark.parametrize("arguments", [[], ["--paper"]])
def test_the_tour_as_pdf(tmp_path, arguments):
    assert main(["sheet", "tour", *arguments, "-o", str(tmp_path / "tour.pdf")]) == 0
    assert (tmp_path / "tour.pdf").read_bytes().startswith(b"%PDF")
