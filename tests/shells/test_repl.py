import io
import json
import os
import re
import select
import signal
import subprocess
import sys
from fractions import Fraction
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import symbn
from symbn.formats.loading import example_names
from symbn.shells import editing, session, sources
from symbn.shells.cli import main
from symbn.shells.completion import LanguageCompleter
from symbn.shells.lines import passages
from symbn.shells.suggestions import suggested_questions

WET = "# the lawn\nP(R) = 0.2  # rain\nP(W | R):  # wet\n  T: 0.9  # soaked\n  F: 0.1\n"


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def values(self):
        return [json.loads(line).get("value", "error") for line in self.out.splitlines()]


@pytest.fixture
def repl(monkeypatch, capfd, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(lines, *arguments, encoding="utf-8"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode(encoding))))
        return Run(main(["repl", *arguments]), *capfd.readouterr())

    return run


def values(repl, lines, *arguments):
    return repl(lines, *arguments, "--format", "json").values


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("P(B) = 0.1", "definition"),
        ("Pr[b | ¬a]=1/2", "definition"),
        ("load: light, heavy", "definition"),
        ("P(B | J) = ?", "question"),
        ("save -> money", "definition"),
        ("P(B' | A') = 0.1  # it's so", "definition"),
        ("let p = 0.3", "definition"),
        ("P(A) = 0.3, P(B | A) = 0.9 and P(B | ¬A) = 0.1", "definition"),
        ("P(A) = P(A | B) P(B) + P(A | ¬B) P(¬B)", "question"),
        ("decision D | A: yes, no", "definition"),
        ("P(B) == 0.1", "question"),
        ("P(B | J) with P(B) = 0.1", "question"),
        ('P(A = "x: y -> z")', "question"),
        ("P(B)  # so: a comment", "question"),
        ("solve(P(B) <-1, p)", "question"),
        ("load _|_ save", "question"),
        (r"save C:\nets\a.bn", "command"),
        ("derive P(B | J)", "command"),
    ],
)
def test_each_line_is_told_apart(line, kind):
    assert [passage.kind for passage in passages([line])] == [kind]


def test_piped_output_is_only_the_answers(repl, capfd):
    run = repl("P(B | J, M)\n", "burglary")
    main(["ask", "burglary", "P(B | J, M)"])
    assert run == Run(0, capfd.readouterr().out + "\n", "")


def test_derive_is_the_working_of_the_last_answer(repl):
    run = repl("P(B | J, M) order A, E\nP(nobody)\nnotation cs188\nderive\n", "burglary")
    assert run.out.rstrip().endswith(symbn.load("burglary").derive("P(B | J, M) order A, E", notation="cs188").text())


@pytest.mark.parametrize("name", example_names())
def test_a_piped_file_is_the_same_network_and_answers_what_is_suggested(repl, name):
    network = symbn.load(name)
    questions = suggested_questions(network.model)
    run = repl("\n".join([sources.example(name).text, *questions]), "--format", "json")
    assert (run.status, run.err) == (0, "".join(f"note: {note}\n" for note in network.notes))
    assert list(map(json.loads, run.out.splitlines())) == [network.ask(question).json() for question in questions]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_piped_text_as_editors_save_it(repl, encoding):
    run = repl("P(Été) = 0.25\r\nP(¬Été)\r\n", "--format", "json", encoding=encoding)
    assert run.values == ["3/4"]


def test_statements_come_in_any_order_with_questions_between(repl):
    lines = (
        "P(W | R) = 0.9\nP(W)\nP(W | not R) = 0.1\nP(R) = 0.5\nS: a, b, c\nP(S = a) = 0.5\nP(W)\nP(S = b) = 0.2\nP(c)"
    )
    assert values(repl, lines) == ["error", "error", "3/10"]


def test_a_pasted_table_ends_at_a_question(repl):
    assert values(repl, "P(R) = 0.5\nP(W | R):\nR W P(W | R)\n+r +w 0.9\n-r +w 0.1\n1 - P(w)\n") == ["1/2"]


def test_a_mistake_is_found_among_statements_that_come_before_their_parents(repl):
    run = repl("P(C | B) = 0.5\nP(C | ~B) = 0.1\nP(D | A):\n  T: 1.7\n  F: 0.1\nP(B) = 0.5\nP(A) = 0.5\nP(c)\n")
    assert run.err.startswith("error: line 3: P(D | A = T) has the entry 1.7") and run.err.count("error:") == 1
    assert "3/10" in run.out


@pytest.mark.parametrize(
    "mistake", ["P(R) = 2", "W -> R", "P(W | R):\n  T: 0.5\n  maybe: 0.1\n", "P(R = ) = 1", "remove R", "load nothing"]
)
def test_a_mistake_loses_nothing_and_names_its_line(repl, mistake):
    run = repl(f"{WET}{mistake}\nP(Z) = 0.5\nP(w, z)\n", "--format", "json")
    assert (run.status, run.values[-1]) == (1, "13/100")
    assert run.err.startswith("error: line 6: ") and run.err.count("error:") == 1


def test_a_network_left_incomplete_is_an_error(repl):
    run = repl("P(R) = 0.2\nP(W | R) = 0.9\n")
    assert run.status == 1 and "missing" in run.err


def test_redefining_removing_and_undoing(repl):
    lines = f"{WET}P(w)\nP(R) = 0.5\nP(w)\nP(W | ¬r) = 0.3\nP(w)\nremove P(R)\nP(w)\nundo\nP(w)\nP(W) = 0.01\nP(w)\n"
    assert values(repl, f"{lines}remove R\nP(r)\n") == ["13/50", "1/2", "3/5", None, "3/5", "1/100", "error"]


def test_new_states_may_wait_for_their_tables(repl):
    lines = "S: a, b\nP(S) = 0.5, 0.5\nP(a)\nS: a, b, c, d\nP(a)\nP(S) = 0.1, 0.2, 0.3, 0.4\nP(d)\n"
    assert values(repl, lines) == ["1/2", "error", "2/5"]


def test_one_entry_of_a_longer_row_is_not_guessed_at(repl):
    run = repl("S: a, b, c\nP(S) = 0.1, 0.2, 0.7\nP(c)\nP(S = a) = 0.3\nP(c)\n", "--format", "json")
    assert run.values == ["7/10", "7/10"] and "whole row" in run.err


def test_removing_a_variable_keeps_the_other_arcs():
    assert editing.remove("A -> B -> C -> D  # chain\n", "d", only_table=False) == "A -> B; B -> C  # chain\n"


@given(st.lists(st.tuples(st.sampled_from(["r", "wr", "w¬r", "table"]), st.integers(1, 9)), max_size=6))
def test_the_last_word_on_each_entry_stands_and_so_do_comments_and_order(changes):
    text, entries = WET, {"r": 2, "wr": 9, "w¬r": 1}
    for number, (entry, tenths) in enumerate(changes):
        line = {
            "r": f"P(R) = 0.{tenths}",
            "wr": f"P(¬W | R) = 0.{10 - tenths}",
            "w¬r": f"P(W = T | R = F) = 0.{tenths}",
            "table": f"P(W | R):\n  F: 0.{tenths}\n  T: 0.5",
        }[entry]
        entries |= {"wr": 5, "w¬r": tenths} if entry == "table" else {entry: tenths}
        text = editing.add(text, f"{line}  # change {number}")[0]
    network = symbn.parse(text)
    assert network.ask("P(w)").value == Fraction(
        entries["r"] * entries["wr"] + (10 - entries["r"]) * entries["w¬r"], 100
    )
    assert network.variables == ("R", "W")
    assert text.count("#") == WET.count("#") + len(changes)


def test_save_keeps_comments_and_replaces_only_its_own_file(repl, tmp_path):
    (own := tmp_path / "own.bn").write_text(WET)
    (other := tmp_path / "other.bn").write_text("precious")
    run = repl("P(R) = 0.5\nsave\nsave other.bn\nnew\nP(A) = 1\nsave own.bn\nP(A)\nexport other.bn", "own.bn")
    assert run.err.count("is already there") == 3
    assert (own.read_text(), other.read_text()) == (WET.replace("0.2", "0.5"), "precious")
    assert repl("save! other.bn\nsave 'a copy.bif'\nP(w)\nexport w.tex", "own.bn").status == 0
    assert other.read_text() == own.read_text()
    assert symbn.load("a copy.bif").ask("P(w)").value == Fraction(1, 2)
    assert r"\sum" in (tmp_path / "w.tex").read_text()


@pytest.mark.parametrize("save", ["save", "save!", "save! other.bn"])
@pytest.mark.parametrize(
    ("lines", "arguments"),
    [
        ("P(C | D):\n  T: 0.5\n  F: 0.1\nP(D | C):\n  T: 0.5\n  F: 0.1", []),
        ("P(C | D) = 0.5\nshow\nP(D | C) = 0.5", []),
        ("P(C | R) = 0.5", []),
        ("R: none, some, much", []),
        ("S: a, b\nP(S) = 1, 3", ["--normalize"]),
    ],
)
def test_save_never_replaces_a_file_that_loads_with_one_that_does_not(repl, tmp_path, lines, arguments, save):
    for name in "own.bn", "other.bn":
        (tmp_path / name).write_text(WET)
    run = repl(f"{lines}\n{save}", "own.bn", *arguments)
    assert run.status == 1 and "would no longer load" in run.err
    assert {path.read_text() for path in tmp_path.glob("*.bn")} == {WET}


def test_a_draft_can_be_saved_again_and_finished_later(repl, tmp_path):
    assert "load" not in repl("P(W | R) = 0.9\nsave draft.bn\nP(R) = 0.2\nsave").err
    run = repl("P(W | not R) = 0.1\nsave", "draft.bn")
    assert run.status == 0 and "not a whole network yet" in run.err
    assert symbn.load("draft.bn").ask("P(w)").value == Fraction(13, 50)


def test_save_notices_that_the_file_has_changed(repl, tmp_path, monkeypatch, capfd):
    (own := tmp_path / "own.bn").write_text(WET)

    def lines():
        own.write_text("edited elsewhere")
        yield "save"

    monkeypatch.setattr("symbn.shells.commands.repl._piped_lines", lines)
    run = repl("", "own.bn")
    assert "has changed" in run.err and own.read_text() == "edited elsewhere"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("P(wea", ["Weather"]),
        ("P(Weather = ", ["sun", '"light fog"']),
        ('P(Weather in {sun, "li', ['"light fog"']),
        ("P(Weather | wet g", ["given", "gibbs"]),
        ('P("wet', ['"Wet grass"']),
        ("P(Weather) order min-f", ["min-fill"]),
        ("sens", ["sensitivity("]),
        ("der", ["derive"]),
        ("load burg", ["burglary"]),
    ],
)
def test_completion(typed, offered):
    model = symbn.parse('Weather: sun, "light fog"\nWeather -> "Wet grass"').model
    assert [
        each.text for each in LanguageCompleter(lambda: model).get_completions(Document(typed), CompleteEvent())
    ] == offered


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal, and XDG_DATA_HOME")
def test_in_a_terminal(tmp_path, heavy):
    ours, theirs = os.openpty()
    (tmp_path / "heavy.bn").write_text(heavy[0])
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path), "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    command = [sys.executable, "-m", "symbn", "repl", "heavy.bn"]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment, cwd=tmp_path)

    def type_until(keys, *wanted):
        os.write(ours, keys.encode())
        screen = b""
        while not re.search("(?s)" + ".*".join(map(re.escape, wanted)), screen.decode(errors="replace")):
            assert select.select([ours], [], [], 30)[0], screen
            screen += os.read(ours, 65536)

    try:
        type_until("", "symbn>")
        type_until("P(Wet | X0):\rT: 0.9\rF: 1.1\r\r", "error:", "symbn>", "F: 1.1")
        type_until("\x7f\x7f\x7f0.1\r", "\x1b[?2004l", "symbn>")  # Pasting is switched off between prompts.
        type_until("P(not W", "W")
        type_until("et", "t")
        type_until("\x03", "Stopped", "symbn>")
        type_until("\x1b[A", "P(not Wet")
        type_until(" | x\t", "variable")
        type_until("\t\r)\r", "1/10", "symbn>")
        type_until(f"help\n{heavy[1]}".join(["\x1b[200~", "\x1b[201~\r"]), "The bundled examples")
        process.send_signal(signal.SIGINT)
        type_until("", "Stopped", "symbn>")
        type_until("P(wet | x0)\r", "9/10", "symbn>")
        type_until("\x04", "not saved", "symbn>")
        type_until("save\r", "Wrote", "symbn>")
        type_until("\x04", "\r\n")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert "P(Wet | X0):" in (tmp_path / "heavy.bn").read_text()
    assert "P(wet | x0)" in (tmp_path / "symbn" / "history").read_text()


@pytest.mark.parametrize("change", ["P(R) = 0.5", "Pr(¬R) = 0.5", "let p = 0.5", "R: yes, no", "R: a, b, c"])
def test_a_change_has_the_network_read_once(repl, monkeypatch, tmp_path, change):
    (tmp_path / "wet.bn").write_text("let p = 0.2\nR: T, F\n" + WET.replace("0.2", "p"))
    texts, parse = [], session.parse_model
    monkeypatch.setattr(session, "parse_model", lambda text, **options: texts.append(text) or parse(text, **options))
    assert "this replaces" in repl(f"{change}\n", "wet.bn").err
    assert len(texts) == 2 and change in texts[1]


@pytest.mark.parametrize(
    ("old", "change", "value"),
    [
        ("let p = 0.3, q = 0.4; P(A) = p; P(B) = q", "let p = 0.5", "1/5"),
        ("let p = 0.3, q ~ Beta(2, 3); P(A) = p; P(B) = q", "let q = 1, p = 0.5", "1/2"),
        ("P(A) = 0.3; P(B) = 0.5", "P(A) = 0.9  # surer", "9/20"),
        ("P(A) = 0.3, P(B) = 0.5", "P(A) = 0.9 and P(B) = 0.1.", "9/100"),
        ("P(A) = 0.3 and P(B) = 0.5.", "P(B | A):\n T: 1\n F: 0", "3/10"),
        ("P(A) = P(B) = 0.5", "P(B) = 0.1", "1/20"),
        ("P(A) = 0.3, P(B) = 0.5 and P(A or B) = 0.6.", "P(B) = 0.4", "1/10"),
    ],
)
def test_a_change_leaves_the_other_statements_of_its_line(repl, old, change, value):
    run = repl(f"{old}\nP(a, b)\n{change}\nP(a, b)\n", "--format", "json")
    assert (run.status, run.values[1]) == (0, value), run.err


def test_a_row_may_be_added_to_a_whole_table_whose_rows_it_agrees_with(repl, tmp_path):
    (tmp_path / "or.bn").write_text("P(A) = 0.5\nP(B) = 0.5\nP(C | A, B):\n  F, F: 0\n  else: 1\n")
    run = repl("P(C | A) = 1\nP(c)\n", "or.bn", "--format", "json")
    assert (run.values, run.err) == (["3/4"], "")
