import json
from fractions import Fraction

import pytest

import symbn
from symbn.shells.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.bn").write_text("P(A) = 0.5; P(B | A) = 0.8; P(B | ~A) = 0.4\n")
    (tmp_path / "data.csv").write_text("id,A,B\n1,T,T\n2,T,F\n3,F,F\n4,?,T\n")

    def run(line):
        return main(line.split()), *capfd.readouterr()

    return run


def test_without_a_file_the_network_is_printed_and_the_report_is_not_in_its_way(run):
    status, out, err = run("learn net.bn --data data.csv --iterations 1 --working")
    assert status == 0 and symbn.parse(out).posterior("A")["T"] == (2 + Fraction(2, 3)) / 4
    assert "E-step 1" in err and "id" in err


@pytest.mark.parametrize("name", ["out.bn", "out.bif"])
def test_with_a_file_the_report_is_printed(run, name):
    status, out, _ = run(f"learn net.bn --data data.csv --prior 1 -o {name} --format json")
    assert status == 0 and json.loads(out)["converged"] is True
    assert float(symbn.load(name).posterior("A")["T"]) == pytest.approx(
        float(json.loads(out)["rows"][0]["decimal"]), 1e-5
    )


def test_arcs_are_learned_and_compared(run, tmp_path):
    assert run("learn --data data.csv --require B->A -o out.bn --report report.md --working")[0] == 0
    assert "Directed as you asked" in (tmp_path / "report.md").read_text(encoding="utf-8")
    assert json.loads(run("check out.bn --equivalent net.bn --format json")[1])["value"] is True


def test_check_scores_and_plots(run, tmp_path):
    pytest.importorskip("matplotlib")
    status, out, _ = run("check net.bn --data data.csv --folds 2 --calibrate B --by A --plot b.svg --format json")
    assert status == 0 and [group["records"] for group in json.loads(out)["groups"]] == [2, 1, 1]
    assert "Calibration of B" in (tmp_path / "b.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("learn net.bn --data data.csv -o net.bn", "replace the input"),
        ("learn net.bn --data data.csv -o out.bn --report ./data.csv", "replace the input"),
        ("learn net.bn --data data.csv -o out.bn --report out.bn", "same place"),
        ("learn net.bn --data data.csv -o out.pdf", "--report"),
        ("learn net.bn --data data.csv -o out.bn --report out.csv", "csv"),
        ("learn net.bn --data data.csv --format latex", "both be printed"),
        ("learn - --data -", "standard input"),
        ("check net.bn --data data.csv -o data.csv", "replace the input"),
        ("check net.bn --folds 3", "--data"),
        ("check net.bn --data data.csv --plot b.svg", "--calibrate"),
    ],
)
def test_refusals_leave_the_files_alone(run, tmp_path, line, words):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, err = run(line)
    assert status == 1 and words in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
