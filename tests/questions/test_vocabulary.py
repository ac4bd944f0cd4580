"""The graph's vocabulary, on exercises by Gutmann and by Pearl, Glymour and Jewell."""

import pytest

import symbn
from symbn import limits

SMALL = symbn.parse("a -> q <- z -> h; q -> e")
DOORS = symbn.parse("B -> A -> X -> W -> Y; B -> Z -> X; C -> Z -> Y; C -> D -> Y")


def words(lists):
    return sorted("".join(sorted(each)) for each in lists)


def test_kin():
    assert SMALL.ask("parents(q)").variables == ["a", "z"]
    assert SMALL.children("z") == ("q", "h")
    assert SMALL.ancestors(["e", "q"]) == ("a", "z")
    assert SMALL.descendants("z") == ("q", "h", "e")
    assert SMALL.nondescendants("q") == ("a", "z", "h")
    assert "One arc further: q → e." in SMALL.derive("descendants(z)").text()


def test_paths():
    assert list(map("".join, SMALL.ask("trails()").paths)) == ["aqe", "aqzh", "hzqe"]
    assert list(map("".join, SMALL.paths(directed=True).paths)) == ["zh", "aqe", "zqe"]
    assert SMALL.paths("a", "h").paths == [list("aqzh")]
    assert SMALL.paths("a", "h", directed=True).paths == []


def test_topological_orders():
    assert [bool(SMALL.topological(list(each))) for each in ("azhqe", "azehq", "zaqhe", "zqeah")] == [1, 0, 1, 0]
    assert SMALL.topological(SMALL.topological().order)
    assert "goes against q → e" in str(SMALL.topological(list("azehq")))


def test_markov_properties():
    def stated(answer):
        return [tuple("".join(part) for part in each.values()) for each in answer.statements]

    local = [("a", "zh", ""), ("z", "a", ""), ("q", "h", "az"), ("h", "aqe", "z"), ("e", "azh", "q")]
    assert stated(SMALL.independences()) == local
    assert stated(SMALL.independences(order=list("zhaqe"))) == [("a", "zh", ""), ("q", "h", "az"), ("e", "zha", "q")]


def test_blankets_and_all_the_rest():
    assert SMALL.ask("MB(z)").variables == SMALL.ask("blanket(*)").blankets["z"] == ["a", "q", "h"]
    assert SMALL.ask("a _|_ h | *").question == "a _|_ h | q, z, e"
    assert not SMALL.ask("a _|_ z | *")


@pytest.mark.parametrize("sign", ["not _|_", "_/|_", "⊥̸", "not ⊥", "!_|_", "⫫̸", "⊥⊥̸"])
def test_the_negated_sign(sign):
    assert SMALL.ask(f"a {sign} h | e").value
    assert not SMALL.ask(f"a {sign} h").value


def test_separators_and_back_door_sets():
    assert words(DOORS.separators("X", "Y").sets) == ["AWZ", "BWZ", "CWZ", "DWZ"]
    assert words(DOORS.adjust("Y", "D").sets) == ["AZ", "BZ", "C", "WZ", "XZ"]
    assert words(DOORS.ask("adjust(P(Y | do(D, W)))").sets) == ["CX", "Z"]
    assert words(DOORS.adjust("Y", "X", "C").sets) == ["Z"]
    assert len(DOORS.adjust("Y", "X", minimal=False).sets) == 15
    assert DOORS.adjust("A", "B").sets == [[]]
    assert "W is given, and is a descendant of X" in str(DOORS.adjust("Y", "X", "W"))


def test_no_set_has_a_hidden_variable():
    net = symbn.parse("Z1, Z2 -> Z3 -> X, Y; Z1 -> X -> W -> Y; Z2 -> Y; hidden Z2")
    assert net.separators("Y", "Z1").sets == []
    assert net.separator("Y", "Z1").variables is None
    assert net.adjust("Y", "X").sets == [["Z1", "Z3"]]


def test_check_names_a_loop():
    checked = symbn.parse("T -> FG -> G -> A; T -> G").check()
    assert sorted(checked.loop) == ["FG", "G", "T"]
    assert "it has the loop" in str(checked)


def test_i_maps():
    answer = symbn.equivalent(symbn.parse("A -> B -> C; A -> C"), symbn.parse("A -> B -> C"))
    assert answer.i_map == {"first": True, "second": False}
    assert "only the second asserts C ⊥ A | B" in str(answer)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("paths(X)", "two ends"),
        ("topological(X, Y)", "leaves out B, A"),
        ("independences() order Y, X, W, A, B, Z, C, D", "not topological"),
        ("independences() order min-fill", "order of elimination"),
        ("adjust(P(Y | X))", "no do"),
        ("adjust(P(X | do(X)))", "X twice"),
        ("adjust(P(Y | do(X), A or B))", "single states"),
    ],
)
def test_refusals(question, message):
    with pytest.raises(symbn.SymbnError, match=message):
        DOORS.ask(question)


@pytest.mark.parametrize("question", ["paths(X, Y)", "paths()", "separators(X, Y)", "backdoors(P(Y | do(X)))"])
def test_a_list_past_the_limit_is_refused(question, monkeypatch):
    monkeypatch.setattr(limits, "LISTED", 3)
    with pytest.raises(symbn.LimitError, match="more than 3"):
        DOORS.ask(question)


def test_children_and_blankets_reach_into_the_next_slice():
    net = symbn.parse("R[t-1] -> R[t] -> U[t]; R[0]: T, F")
    assert net.children("R[4]") == ("U[4]", "R[5]")
    assert net.ask("blanket(R[4])").variables == ["R[3]", "U[4]", "R[5]"]
    assert "R[5]" in net.derive("blanket(R[4])", notation="plain").text().replace("R₅", "R[5]")
    with pytest.raises(symbn.SymbnError, match="without end"):
        net.descendants("R[4]")


def test_a_denied_independence_keeps_its_context():
    answer = symbn.load("asia").ask("tub not _|_ smoke | either = no")
    assert str(answer).startswith("tub ⊥̸ smoke | either = no")


def test_the_working_of_kin_follows_only_what_the_answer_lists():
    assert "The arcs into C: B → C." in symbn.parse("A -> B -> C; A <-> C").derive("parents(C)").text()
