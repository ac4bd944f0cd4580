import pickle
from fractions import Fraction
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import symbn
from symbn.errors import SymbnError
from symbn.formats.loading import load_model, parse_model, read_model
from symbn.formats.memory import with_memory
from symbn.formats.saving import WRITABLE, model_bytes, save_model
from symbn.formats.writers import net_text, parents_first, xdsl_text, xmlbif_text
from symbn.model.building.build import build
from symbn.model.building.draft import Draft, NodeDraft, TableDraft
from tests import strategies
from tests.formats import samples
from tests.formats.samples import contents, entries


def round_trip(model, format):
    data, notes = model_bytes(model, format)
    return read_model(data, f"saved.{format}"), "\n".join(notes)


@st.composite
def decision_models(draw):
    """A random network in which some variables have become decisions, with up to two utilities."""
    draft = draw(strategies.drafts(awkward=True))
    chosen = draw(st.sets(st.sampled_from([node.name for node in draft.nodes]), max_size=3))
    parents = {table.child: table.parents for table in draft.tables}
    nodes = [n._replace(decision=True, parents=parents[n.name]) if n.name in chosen else n for n in draft.nodes]
    utilities = []
    for name in ["gain 1", "U"][: draw(st.integers(0, 2))]:
        scope = draw(st.permutations(nodes))[: draw(st.integers(0, 2))]
        cells = [Fraction(draw(st.integers(-99, 99)), 4) for _ in range(prod(len(node.states) for node in scope))]
        utilities.append(TableDraft(name, [node.name for node in scope], cells))
    return build(Draft(nodes, [table for table in draft.tables if table.child not in chosen], utilities))


def assert_same_but_for_what_the_notes_say(model, format):
    again, notes = round_trip(model, format)
    order = parents_first(model) if format == "xdsl" else range(len(model.variables))
    drawn = model.graph if format == "bn" else with_memory(model)[0].graph
    moved = {old: new for new, old in enumerate(order)}
    exact = True
    for old, new in moved.items():
        before, after = model.variables[old], again.variables[new]
        assert (len(after.states), after.decision) == (len(before.states), before.decision)
        assert again.graph.parents[new] == tuple(moved[parent] for parent in drawn.parents[old])
        if format != "uai":
            assert before.name == after.name or f"{before.name} to {after.name}" in notes
            assert all(a == b or f"= {a} to {b}" in notes for a, b in zip(before.states, after.states, strict=True))
        if not before.decision:
            pairs = list(zip(model.table(old).entries(), again.table(new).entries(), strict=True))
            assert all(abs(a - b) <= a * Fraction(1, 10**15) for a, b in pairs)
            exact &= all(a == b for a, b in pairs)
    assert exact or "rounded" in notes
    assert format != "bn" or not notes
    for before, after in zip(model.utilities, again.utilities, strict=True):
        assert after.parents == tuple(moved[parent] for parent in before.parents)
        assert after.table.entries() == before.table.entries()


@given(strategies.models(awkward=True))
def test_networks_come_back_from_every_format(model):
    for format in WRITABLE:
        assert_same_but_for_what_the_notes_say(model, format)


@given(decision_models())
def test_decision_networks_come_back(model):
    for format in ["bn", "xmlbif", "net", "xdsl"]:
        assert_same_but_for_what_the_notes_say(model, format)


@given(st.lists(st.text(min_size=1, max_size=4), min_size=2, max_size=3, unique=True))
def test_any_name_can_be_written(names):
    tables = [TableDraft(name, (), ["1", *"0" * (len(names) - 1)]) for name in names]
    model = build(Draft([NodeDraft(name, names) for name in names], tables, name=names[0]))
    for format in WRITABLE:
        assert_same_but_for_what_the_notes_say(model, format)


@pytest.mark.parametrize("format", ["bn", "bif", "xmlbif", "net", "xdsl"])
def test_plain_networks_are_written_exactly_and_without_notes(format):
    model = parse_model(samples.BN.replace("0.25, 0.75", "1e-40, 1 - 1e-40"))
    again, notes = round_trip(model, format)
    assert (contents(again), notes, again.notes) == (contents(model), "", ())


def test_rounding_is_reported_and_thirds_come_back():
    again, notes = round_trip(parse_model("X: a, b, c\nP(X) = 1/3, 1/3, 1/3"), "bif")
    assert "rounded 3 entries, such as 1/3, to 17 significant digits" in notes
    assert entries(again, "X") == [Fraction(1, 3)] * 3


def test_xmlbif_keeps_awkward_names_and_bif_respells_them():
    states = [*strategies.AWKWARD_STATES, "table", "a//b", "x" * 600]
    nodes = [NodeDraft(name, states) for name in [*strategies.AWKWARD_NAMES, "variable", "x" * 600]]
    model = build(Draft(nodes, [TableDraft(node.name, (), ["1", *"0" * (len(states) - 1)]) for node in nodes]))
    assert round_trip(model, "xmlbif")[0].variables == model.variables
    again, _ = round_trip(model, "bif")
    assert again.sizes == model.sizes
    assert all(name.isascii() and name.isidentifier() for name in again.names)


@pytest.mark.parametrize(
    ("format", "states"),
    [
        ("bif", "tres, ge_7_5, 50_percent, 0_5, a_b, node_X, 12, x1e3, low-ish, table_, a_b_2"),
        ("net", "tres, >=7.5, 50_percent, 0_5, a b, node_X, 12, 1e3, low-ish, table, a_b"),
    ],
)
def test_names_are_those_that_bnlearn_and_pyagrum_read(format, states):
    again, notes = round_trip(parse_model(samples.AWKWARD_BN), format)
    assert again.names == ("Sepal_Length", "X_ray")
    assert ", ".join(again.variables[0].states) == states
    assert "Sepal.Length to Sepal_Length, X-ray to X_ray, Sepal.Length = très to tres" in notes


@pytest.mark.parametrize("format", ["bif", "net"])
def test_a_variable_with_one_state_is_reported(format):
    model = build(Draft([NodeDraft("A", ["only"])], [TableDraft("A", (), ["1"])]))
    assert "one state: A" in round_trip(model, format)[1]


@pytest.mark.parametrize("format", ["xmlbif", "net", "xdsl"])
def test_what_decisions_remember_is_written_as_arcs_and_reported_on_reading(format):
    model = parse_model(samples.FORGETTING_BN)
    again, notes = round_trip(model, format)
    assert {again.names[at] for at in again.graph.parents[again.positions["Second"]]} == {"X", "First"}
    assert notes.endswith("let them forget: X -> Second")
    assert model.notes == again.notes == ()
    write = {"xmlbif": xmlbif_text, "net": net_text, "xdsl": xdsl_text}[format]
    assert "adds X -> Second;" in parse_model(write(model)[0], format).notes[0]


@given(decision_models())
def test_the_remembered_arcs_chain_the_decisions_in_their_order(model):
    drawn, order = with_memory(model)[0], model.decision_order
    assert drawn.decision_order == order
    for at, decision in enumerate(order):
        known = {*order[:at], *(parent for each in order[: at + 1] for parent in model.graph.parents[each])}
        assert sorted(drawn.graph.parents[decision]) == sorted(known)


@pytest.mark.parametrize("format", WRITABLE[1:])
def test_letters_that_have_values_are_written_as_numbers(format):
    again, notes = round_trip(parse_model("let p = 0.2\nlet q = 0.5\nP(A) = p*q"), format)
    assert again.table(0).entries() == [Fraction(1, 10), Fraction(9, 10)]
    assert "only the numbers at p = 0.2 and q = 0.5" in notes


COMMENTED = "# From the lecture\nlet p = 1/5  # a guess\nP(Rain) = p\n\nP(Wet | rain) = 90%; P(Wet | ~rain) = 0.10\n"


def test_a_bn_file_is_saved_as_it_was_typed(tmp_path):
    (tmp_path / "a.bn").write_text(COMMENTED)
    assert pickle.loads(pickle.dumps(symbn.load(tmp_path / "a.bn"))).save(tmp_path / "b.bn") == []
    assert (tmp_path / "b.bn").read_text() == COMMENTED


def test_text_that_no_longer_gives_the_network_is_not_saved():
    again, notes = round_trip(replace(parse_model(COMMENTED), values={"p": Fraction(1, 2)}), "bn")
    assert again.values == {"p": Fraction(1, 2)}
    assert "comments" in notes
    again, _ = round_trip(parse_model("X: a, b\nP(X) = 1, 3", normalize=True), "bn")
    assert entries(again, "X") == [Fraction(1, 4), Fraction(3, 4)]


@pytest.mark.parametrize(
    ("text", "format"), [(COMMENTED, "bif"), (samples.BIF + "// By hand", "bn"), (samples.NET, "net")], ids=range(3)
)
def test_comments_and_layout_that_are_dropped_are_reported(text, format):
    assert "in the original are not kept" in round_trip(parse_model(text, None), format)[1]


@pytest.mark.parametrize("format", WRITABLE)
@pytest.mark.parametrize("name", ["X", "a-->b\n\u2028---*/"])
def test_a_rescaled_row_keeps_its_reason(format, name):
    model = build(Draft([NodeDraft(name, "abcde")], [TableDraft(name, (), ["0.88", "0.04", "0.02", "0.02", "0.02"])]))
    data, notes = model_bytes(model, format)
    assert float(read_model(data, f"a.{format}").table(0)[0,]) == pytest.approx(44 / 49)
    if format == "uai":
        assert "does not record the rescaling of 1 row" in notes[-1]
    else:
        assert b") was divided by its sum, 0.98." in data.splitlines()[-1]


def test_xdsl_lists_parents_first_and_keeps_the_order_of_decisions():
    nodes = [NodeDraft("First", "ab", ["X"], True), NodeDraft("Second", "ab", (), True), NodeDraft("X", "ab")]
    again, _ = round_trip(build(Draft(nodes, [TableDraft("X", (), ["1", "0"])])), "xdsl")
    assert again.names == ("X", "First", "Second")


def test_respelled_names_do_not_collide():
    again, _ = round_trip(parse_model('X: "a b", a_b, "a/b", a_b_2\nP(X) = 0.1, 0.2, 0.3, 0.4'), "xdsl")
    assert again.variables[0].states == ("a_b_3", "a_b", "a_b_4", "a_b_2")


@pytest.mark.parametrize(
    ("text", "formats", "cause"),
    [
        ("let p = 0.5\nP(A) = p*q", WRITABLE[1:], "cannot hold letters, and there is no value for q"),
        ("P(A) = 0.5\nA -> B", WRITABLE[1:], "there is none for B"),
        (samples.PICNIC_BN, ["bif", "uai"], "cannot hold decisions and utilities"),
        ("P(A) = 0.5", ["dne", "dsc"], "can be read but not written"),
        ("P(A) = 0.5", ["png"], "cannot tell which format"),
    ],
)
def test_a_refusal_leaves_the_old_file(tmp_path, text, formats, cause):
    for format in formats:
        path = tmp_path / f"old.{format}"
        path.write_text("old")
        with pytest.raises(SymbnError, match=cause):
            save_model(parse_model(text), path)
        assert path.read_text() == "old"


@pytest.mark.parametrize(("name", "format"), [("a.BIF.gz", None), ("a.bifxml", None), ("a.txt", "net"), ("a", ".XDSL")])
def test_the_format_comes_from_the_ending_unless_it_is_given(tmp_path, name, format):
    model = parse_model(samples.BN)
    assert save_model(model, tmp_path / name, format) == []
    assert contents(load_model(tmp_path / name)) == contents(model)
