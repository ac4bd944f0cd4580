"""The parts of a network that is built in code."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from inspect import signature
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from symbn.algebra.digits import read_written
from symbn.algebra.functions import letters_of
from symbn.api.arguments import State, as_dict, names_of, state_of, state_word
from symbn.api.quantities import Quantity, Unknown, expression_of, is_sympy, number_of
from symbn.checks import expect, flag
from symbn.errors import ArgumentError, IncompleteError, Source, SymbnError, suggestion
from symbn.model.building.draft import Cell, Draft, NodeDraft, TableDraft, noisy_draft
from symbn.model.building.rows import check_size
from symbn.model.events import Value, term_of
from symbn.model.expressions import in_letters
from symbn.model.questions import Number
from symbn.model.variable import BOOLEAN, Variable, lone_state

if TYPE_CHECKING:
    from symbn.language.networks.statements import SourceLine

T = TypeVar("T")
Entries: TypeAlias = Quantity | Iterable[Quantity] | Mapping[State, Quantity]
"""One row of a table."""
Rows: TypeAlias = (
    Entries | Mapping[State | tuple[State, ...], Entries] | Iterable[Iterable[object]] | Callable[..., Entries]
)
Cause: TypeAlias = str | tuple[str, State]
"""A Boolean parent, when it is true, or a parent and one of its states."""
_Kind = Literal["chance", "decision", "utility", "rule"]


class _Causes(NamedTuple):
    """What each cause proposes, and the leak. A noisy-OR does not say which state is `off`."""

    proposals: Mapping[Cause, Entries]
    leak: Entries | None
    off: State | None = None


class NodeSpecification(NamedTuple):
    """Made by `chance`, `rule`, `noisy_or`, `noisy_max`, `decision` or `utility`."""

    kind: _Kind
    name: str
    states: tuple[str, ...]
    parents: tuple[str, ...]
    table: Rows | None
    hidden: bool = False
    causes: _Causes | None = None


def chance(
    name: str,
    table: Rows | None = None,
    *,
    parents: Iterable[str] = (),
    states: Iterable[State] = BOOLEAN,
    hidden: bool = False,
) -> NodeSpecification:
    """A variable. Without parents its table is one row; with them, a dict of rows by the parents' states.

    A row lists the entries, and may leave out the last; one number for a Boolean is its true entry. An entry is a
    number, or text such as `"1 - p"`. With no table, the variable has only its arcs. A `hidden` one is never
    observed.

    In place of the dict there may be an array, with an axis for each parent and then the row; a function from the
    parents' states to the row; or a formula in the parents, such as `"Coin/10"`.

    >>> symbn.build([chance("Rain", 0.2), chance("Wet", {True: 0.9, False: 0.1}, parents="Rain")]).ask("P(wet)").value
    Fraction(13, 50)
    """
    return _node("chance", name, states, parents, table)._replace(hidden=flag(hidden, "hidden"))


def rule(name: str, term: str, *, states: Iterable[State] = BOOLEAN) -> NodeSpecification:
    """A variable that others decide. Those that the term mentions are its parents, and its values are the states.

    >>> symbn.build([chance("A", 0.5), chance("B", 0.5), rule("Count", "A + B")]).states("Count")
    ('0', '1', '2')
    """
    return _node("rule", name, states, (), expect(term, str, "a rule is text, such as 'A or B'"))


def noisy_or(
    name: str, weights: Mapping[Cause, Quantity], *, leak: Quantity = 0, states: Iterable[State] = BOOLEAN
) -> NodeSpecification:
    """A variable that each cause makes true with the chance that is its weight, and the leak with its own.

    >>> symbn.build([chance("Cold", 0.5), noisy_or("Fever", {"Cold": 0.4}, leak=0.1)]).ask("P(fever | cold)").value
    Fraction(23, 50)
    """
    return _noisy(name, states, _Causes(weights, leak))


def noisy_max(
    name: str, rows: Mapping[Cause, Entries], *, states: Iterable[State], off: State, leak: Entries | None = None
) -> NodeSpecification:
    """Each cause proposes a state by its row, and the one furthest from `off`, the first or last state, is taken.

    >>> fever = noisy_max("Fever", {"Flu": [0.2, 0.5, 0.3]}, states=["none", "mild", "high"], off="none")
    >>> symbn.build([chance("Flu", 0.1), fever]).ask("P(Fever = high)").value
    Fraction(3, 100)
    """
    return _noisy(name, states, _Causes(rows, leak, off))


def _noisy(name: str, states: Iterable[State], causes: _Causes) -> NodeSpecification:
    expect(causes.proposals, Mapping, f"the causes of {name} are a dict, by parent or by (parent, state)")
    parents = dict.fromkeys(cause[0] if isinstance(cause, tuple) and len(cause) == 2 else cause for cause in causes[0])
    names = [expect(parent, str, "a cause is a parent's name, or (parent, state)") for parent in parents]
    return _node("chance", name, states, names, None)._replace(causes=causes)


def decision(name: str, states: Iterable[State] = BOOLEAN, *, parents: Iterable[str] = ()) -> NodeSpecification:
    """A decision, whose parents are what is known when it is taken.

    >>> symbn.build([decision("Umbrella", ["take", "leave"])]).states("Umbrella")
    ('take', 'leave')
    """
    return _node("decision", name, states, parents, None)


def utility(name: str, table: Rows, *, parents: Iterable[str] = ()) -> NodeSpecification:
    """A utility: a dict of payoffs by the parents' states.

    >>> symbn.build([decision("Go"), utility("Fun", {True: 5, False: 1}, parents="Go")]).meu().value
    Fraction(5, 1)
    """
    return _node("utility", name, (), parents, table)


def draft_of(nodes: Sequence[NodeSpecification], values: Mapping[Unknown, Quantity]) -> tuple[Draft, list[object]]:
    """The draft, and all the quantities that went into it."""
    expect(values, Mapping, "values are a dict such as {'p': 0.3}")
    numbers = {_letter(name): number_of(value) for name, value in values.items()}
    own = [node for node in nodes if node.kind != "utility"]
    variables, tables = _with_rules(own)
    named, utilities = {variable.name: variable for variable in variables}, list[TableDraft]()
    quantities: list[object] = [*values]
    for node in nodes:
        if node.causes is not None:
            tables.append(_noisy_table(node, node.causes, _parents(node, named), numbers))
        elif node.kind == "chance" and node.parents and isinstance(node.table, str):
            tables.append(_formula_table(node, node.table, _parents(node, named)))
        elif node.kind == "utility" or (node.kind == "chance" and node.table is not None):
            node = node._replace(table=_rows(node, named))
            (utilities if node.kind == "utility" else tables).append(_table(node, numbers))
        quantities += _quantities_in([node.table, node.causes])
    drafts = [
        NodeDraft(n.name, v.states, n.parents, n.kind == "decision", hidden=n.hidden)
        for n, v in zip(own, variables, strict=True)
    ]
    return Draft(drafts, tables, utilities, numbers), quantities


def _with_rules(nodes: Sequence[NodeSpecification]) -> tuple[list[Variable], list[TableDraft]]:
    variables = [Variable(node.name, BOOLEAN if node.states == BOOLEAN else node.states) for node in nodes]
    if not (rules := {at: str(node.table) for at, node in enumerate(nodes) if node.kind == "rule"}):
        return variables, []
    from symbn.language.networks.rules import read_rules

    return read_rules(variables, {at: _line(text) for at, text in rules.items()})


def _line(text: str) -> "SourceLine":
    from symbn.language.networks.statements import SourceLine

    text = " ".join(text.strip().splitlines())
    return SourceLine(text, Source("", text).at(0, len(text)))


def _parents(node: NodeSpecification, named: Mapping[str, Variable]) -> list[Variable]:
    for name in node.parents:
        if name not in named:
            raise IncompleteError(f"there is no variable {name}", hint=suggestion(name, named) or "Add its node.")
    return [named[name] for name in node.parents]


def _formula_table(node: NodeSpecification, text: str, parents: Sequence[Variable]) -> TableDraft:
    from symbn.language.networks.definitions import read_definition

    return read_definition(Variable(node.name, node.states), parents, _line(text), None)


def _noisy_table(
    node: NodeSpecification, causes: _Causes, parents: Sequence[Variable], values: Mapping[str, Fraction]
) -> TableDraft:
    child, positions = Variable(node.name, node.states), {name: at for at, name in enumerate(node.parents)}
    if causes.off is None and len(child.states) != 2:
        raise SymbnError(f"a noisy-OR has two states, but {node.name} has {len(node.states)}", hint="Use noisy_max.")
    off = 1 - lone_state(child, lambda _: "noisy_max") if causes.off is None else state_of(child, causes.off)
    rows: dict[tuple[int, int] | None, Sequence[Cell]] = {}
    if causes.leak is not None:
        rows[None] = _row(node, causes.leak, values)
    for cause, row in causes.proposals.items():
        name, state = cause if isinstance(cause, tuple) else (cause, True)
        if (key := (positions[name], state_of(parents[positions[name]], state))) in rows:
            raise SymbnError(f"one state of {name} is a cause of {node.name} twice", hint="Remove one of them.")
        rows[key] = _row(node, row, values)
    return noisy_draft(child, parents, rows, off)


def _rows(node: NodeSpecification, named: Mapping[str, Variable]) -> Rows | None:
    """A function or an array as a dict of rows. Any other table stays as it is."""
    table = node.table
    is_function = callable(table) and not is_sympy(table)
    if not is_function and not (node.parents and isinstance(table, np.ndarray | list | tuple)):
        return table
    parents = _parents(node, named)
    shape, width = tuple(len(parent.states) for parent in parents), len(node.states) or 1
    check_size(node.name, len(shape), prod(shape) * width, None)
    rows: list[Entries]
    if callable(table):
        rows = [table(*states) for states in product(*map(_arguments, parents))]
    else:
        array = table if isinstance(table, np.ndarray) else np.array(table, object)
        has_rows = array.shape == shape and (width <= 2 or isinstance(array.flat[0], Mapping))
        if not has_rows and array.shape != (*shape, width):
            cause = f"the array for {node.name} has the shape {array.shape}, but needs {(*shape, width)}"
            raise SymbnError(cause, hint="It has an axis for each parent, in their order, and then the row.")
        rows = list(array.flat if has_rows else array.reshape(-1, width))
    return dict(zip(product(*(parent.states for parent in parents)), rows, strict=True)) if parents else rows[0]


def _arguments(parent: Variable) -> Sequence[object]:
    """A function is given True or False for a Boolean, a number for a number, and otherwise the state's name."""
    if parent.true is not None:
        return [state == parent.true for state in range(2)]
    return term.values if isinstance(term := term_of(0, parent), Value) else parent.states


def _letter(letter: Unknown) -> str:
    from symbn.language.tokens import is_letter

    if not is_letter(name := str(letter)):
        raise SymbnError(f"{name} cannot be a letter", hint="`values` gives letters their values, as in {'p': 0.3}.")
    return name


def _node(
    kind: _Kind, name: str, states: Iterable[State], parents: Iterable[str], table: Rows | None
) -> NodeSpecification:
    expect(name, str, "a node's name is text")
    if isinstance(states, str | set | frozenset | Mapping) or not isinstance(states, Iterable):
        raise ArgumentError(f"the states of {name} are a list, not {type(states).__name__}")
    if isinstance(parents, set | frozenset):
        raise ArgumentError(f"the parents of {name} are a list, since its rows follow their order")
    _check_order(name, parents := tuple(names_of(parents)), table)
    return NodeSpecification(
        kind, name, BOOLEAN if states is BOOLEAN else tuple(map(str, states)), parents, _keyed(table)
    )


def _check_order(name: str, parents: Sequence[str], table: Rows | None) -> None:
    """A function's parameters and the levels of a Series go by position, which their names must not contradict."""
    labels = getattr(getattr(table, "index", None), "names", ())
    with suppress(ValueError):  # Some built-in functions have no signature.
        labels = signature(table).parameters if callable(table) else labels
    for label, parent in zip(map(str, labels), parents, strict=False):
        if label.lower() != parent.lower() and label.lower() in map(str.lower, parents):
            cause = f"the table of {name} has {label} in the place of its parent {parent}"
            raise SymbnError(cause, hint="List the parents in the table's order.")


def _keyed(entries: T) -> T:
    """A pandas Series goes by its labels, as a dict does. One that was given none is a list."""
    if isinstance(entries, list | tuple):
        return cast(T, list(map(_keyed, entries)))
    if getattr(entries, "columns", None) is not None:
        raise ArgumentError(
            "a table or a row cannot be a frame", hint='Give a dict, such as pandas\' `to_dict("index")`.'
        )
    index = getattr(entries, "index", None)
    is_unlabelled = [getattr(index, key, "") for key in ("start", "step", "name")] == [0, 1, None]
    return entries if is_unlabelled else cast(T, as_dict(entries))


def _table(node: NodeSpecification, values: Mapping[str, Fraction]) -> TableDraft:
    rows = node.table if node.parents else {(): node.table}
    if not isinstance(rows, Mapping):
        raise SymbnError(f"{node.name} has parents, so its table is a dict of rows, an array or a function")
    labels = [list(map(state_word, key if isinstance(key, tuple) else (key,))) for key in rows]
    cells = [cell for row in rows.values() for cell in _row(node, row, values)]
    return TableDraft(node.name, node.parents, cells, labels)


def _row(node: NodeSpecification, row: Entries, values: Mapping[str, Fraction]) -> Sequence[Cell]:
    variable, row = Variable(node.name, node.states), _keyed(row)
    if isinstance(row, Mapping):
        given = {state_of(variable, state): _cell(entry, values) for state, entry in row.items()}
        if len(given) < len(row):
            raise SymbnError(f"a row of {node.name} gives one state twice", hint="Remove one, or correct its state.")
        return [given.get(state) for state in range(len(node.states))]
    if isinstance(row, set | frozenset):
        raise ArgumentError(f"a row of {node.name} is a list or a dict, since a set has no order")
    cells = [
        _cell(entry, values) for entry in ([row] if isinstance(row, str) or not isinstance(row, Iterable) else row)
    ]
    if len(cells) == len(node.states) - 1:
        is_second = len(cells) == 1 and lone_state(variable, lambda state: repr({state: row})) == 1
        cells.insert(0 if is_second else len(cells), None)
    if len(cells) != (len(node.states) or 1):
        raise SymbnError(f"a row of {node.name} has {len(cells)} entries, but needs {len(node.states) or 1}")
    return cells


def _cell(entry: Quantity, values: Mapping[str, Fraction]) -> Cell:
    """A decimal stays text, since the rule for row sums needs its places."""
    if not isinstance(entry, str):
        expression = expression_of(entry)
        return expression.text if isinstance(expression, Number) else in_letters(expression)
    try:
        read_written(entry)
    except SymbnError:
        return _formula(entry, values)
    return entry


def _formula(text: str, values: Mapping[str, Fraction]) -> Cell:
    """As in a file, a word such as NA is taken for a missing number, unless it is a letter with a value."""
    from symbn.language.formulas import read_formula
    from symbn.language.networks.slips import doubts
    from symbn.model.vocabulary import Vocabulary

    formula = read_formula(text)
    table = TableDraft("", (), [formula], places=[Source("", text).at(0, len(text))])
    own = {name: values[name] for name in letters_of(formula) if name in values}
    for doubt in doubts((), Vocabulary(()), Draft((), [table], values=own)):
        hint = "Write the number. For a letter, choose another name, give it a value, or use a SymPy symbol."
        raise SymbnError(doubt.cause, doubt.place, hint)
    return formula


def _quantities_in(table: object) -> Iterator[object]:
    """Every entry of a node's table."""
    if isinstance(table, Iterable) and not isinstance(table, str):
        for part in table.values() if isinstance(table, Mapping) else table:
            yield from _quantities_in(part)
    else:
        yield table
