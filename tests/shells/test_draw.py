from xml.etree import ElementTree

import pytest

import symbn
from symbn.shells.cli import main


def nodes(picture):
    return {node.name: node for node in picture.content.nodes}


def test_a_posterior_marks_its_variables_and_puts_bars_on_all():
    found = nodes(symbn.load("burglary").draw("P(B | J, M or E)"))
    assert {name: node.role for name, node in found.items()} == {
        "B": "query",
        "A": "plain",
        **dict.fromkeys("EJM", "evidence"),
    }
    assert [bar.text for bar in nodes(symbn.load("burglary").draw("P(B | J, M)"))["B"].bars] == ["0.284", "0.716"]


def test_a_digit_on_the_edge_of_rounding_is_settled_exactly():
    assert nodes(symbn.parse("P(A) = 0.1235").draw("P(A)"))["A"].bars[0].text == "0.124"


def test_do_shows_the_arc_that_it_cuts():
    edges = symbn.load("sprinkler").draw("P(R | do(S))").content.edges
    assert [(edge.tail, edge.head) for edge in edges if edge.role == "cut"] == [("C", "S")]


@pytest.mark.parametrize("text", ["A -> B", "P(A) = p; P(B | A) = 0.5; P(B | ~A) = 0.1"])
def test_without_numbers_there_are_marks_but_no_bars(text):
    found = nodes(symbn.parse(text).draw("P(A | B)"))
    assert (found["A"].role, found["A"].bars, found["B"].role) == ("query", (), "evidence")


def test_decisions_and_utilities_have_their_shapes():
    found = nodes(symbn.load("umbrella").draw())
    assert [found[name].shape for name in ("Weather", "Umbrella", "Comfort")] == ["ellipse", "square", "diamond"]


def test_other_questions_give_the_picture_of_their_answer():
    net = symbn.load("burglary")
    assert {node.shape for node in net.draw("jointree()").content.nodes} == {"box"}
    assert "open" in {edge.role for edge in net.draw("B _|_ E | A").content.edges}


@pytest.mark.parametrize(
    ("question", "cause"), [("P(B | j, ~j)", "zero"), ("1 + 1", "no picture"), ("P(B) using prior()", "estimates")]
)
def test_what_cannot_be_drawn_is_refused(question, cause):
    with pytest.raises(symbn.SymbnError, match=cause):
        symbn.load("burglary").draw(question)


def test_the_command_prints_svg_or_writes_by_the_ending(tmp_path, capfd):
    assert main(["draw", "burglary"]) == 0
    assert ElementTree.fromstring(capfd.readouterr().out).tag.endswith("svg")
    assert main(["draw", "burglary", "P(B | J)", "-o", str(tmp_path / "net.dot")]) == 0
    assert (tmp_path / "net.dot").read_text().startswith("digraph")


def test_an_unknown_ending_leaves_the_old_file(tmp_path, capfd):
    (old := tmp_path / "net.jpg").write_text("old")
    assert main(["draw", "burglary", "-o", str(old)]) == 1
    assert old.read_text() == "old" and ".svg" in capfd.readouterr().err
