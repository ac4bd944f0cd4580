"""A model as the text of a .bn file, from which the same model is read again."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from symbn.algebra.digits import exact_text, fraction_text
from symbn.algebra.formula import Exact
from symbn.language.networks.time import template_text
from symbn.model.definitions import Computed, NoisyMax
from symbn.model.model import Model
from symbn.model.questions import Belief
from symbn.model.spelling import declaration_text, name_text, setting_text, state_text
from symbn.model.table import Table
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import fold


def network_text(model: Model) -> str:
    """Declarations, working values, the arcs of variables without a table, then the tables and the utilities."""
    if model.template is not None:
        return template_text(model.template, network_text(model.template))
    names = list(map(name_text, model.names))
    if model.facts:
        declarations = (declaration_text(variable.name, variable.states) for variable in model.variables)
        return "\n".join(["facts", *declarations, *_long_names(model), *(fact.text for fact in model.facts), ""])
    untabled = [v for v, table in enumerate(model.tables) if table is None and not model.variables[v].decision]
    is_declared = _needs_declarations(model)
    parts = [
        "\n".join(_declaration(model, names, variable) for variable in range(len(names)) if is_declared),
        "\n".join(_long_names(model)),
        "\n".join(f"hidden {names[variable]}" for variable in sorted(model.hidden)),
        "\n".join(_lets(model)),
        "\n".join(f"{names[parent]} -> {names[child]}" for child in untabled for parent in model.graph.parents[child]),
    ]
    for scope, cells in model.joints.items():
        parts.append(_table(model, f"P({', '.join(names[v] for v in scope)})", scope, _rows(cells, 1)))
    for variable, table in enumerate(model.tables):
        if variable in model.definitions and (statement := definition_statement(model, variable)):
            parts.append(statement)
        elif table is not None and variable not in model.in_joints:
            rows = _rows(model.table(variable), model.sizes[variable])
            if model.variables[variable].states == BOOLEAN:
                rows = [row if row == ["0", "0"] else row[:1] for row in rows]
            parents = model.graph.parents[variable]
            parts.append(_table(model, f"P({_family(names[variable], names, parents)})", parents, rows))
    for name, parents, table in model.utilities:
        parts.append(_table(model, f"utility {_family(name_text(name), names, parents)}", parents, _rows(table, 1)))
    return "\n\n".join(filter(None, parts)) + "\n"


def _lets(model: Model) -> Iterator[str]:
    for name, value in model.values.items():
        is_mean = isinstance(prior := model.lets.get(name), Belief) and prior.mean == value
        yield f"let {name} {prior}" if is_mean else f"let {name} = {exact_text(value)}"
    yield from (f"let {name} = {formula}" for name, formula in model.derived.items())


def _long_names(model: Model) -> list[str]:
    return [f"{name_text(v.name)} means {name_text(v.long_name)}" for v in model.variables if v.long_name]


def _needs_declarations(model: Model) -> bool:
    """Without them, the tables alone must give every variable's states, exact name and place in the order."""
    is_plain = all(variable.states == BOOLEAN and not variable.name.endswith("'") for variable in model.variables)
    is_plain = is_plain and not model.joints
    return not is_plain or None in model.tables or len(set(map(fold, model.names))) < len(model.names)


def _declaration(model: Model, names: Sequence[str], variable: int) -> str:
    head = names[variable]
    if model.variables[variable].decision:
        head = f"decision {_family(head, names, model.graph.parents[variable])}"
    return f"{head}: {', '.join(map(state_text, model.variables[variable].states))}"


def _family(child: str, names: Sequence[str], parents: Sequence[int]) -> str:
    return f"{child} | {', '.join(names[parent] for parent in parents)}" if parents else child


def _table(model: Model, head: str, parents: Sequence[int], rows: list[list[str]]) -> str:
    if not parents:
        return f"{head} = {', '.join(rows[0])}"
    labels = product(*(list(map(state_text, model.variables[parent].states)) for parent in parents))
    lines = (f"  {', '.join(label)}: {', '.join(row)}" for label, row in zip(labels, rows, strict=True))
    return "\n".join([f"{head}:", *lines])


def definition_statement(model: Model, variable: int) -> str | None:
    """The statement that defines a variable; None if it must be written as a table."""
    child, definition = model.variables[variable], model.definitions[variable]
    parents = [model.variables[parent] for parent in model.graph.parents[variable]]
    head, right = name_text(child.name), ""
    if isinstance(definition, NoisyMax):
        on = definition.ranks.index(0)
        is_or = len(child.states) == 2
        head = setting_text([child], [on]) if is_or and on != child.true else head
        right = f"noisy-{'or' if is_or else 'max'}({', '.join(_arguments(definition, child, parents))})"
    elif isinstance(definition, Computed) and model.definition_text(variable):
        if definition.is_rule:
            return f"{head} := {definition.text}"
        head, right = head if definition.only is None else setting_text([child], [definition.only]), definition.text
    elif definition.is_rule and parents:
        states = model.table(variable).support.argmax(axis=-1).ravel().tolist()
        right = f"deterministic({', '.join(state_text(child.states[state]) for state in states)})"
    return f"P({head} | {', '.join(name_text(parent.name) for parent in parents)}) = {right}" if right else None


def _arguments(definition: NoisyMax, child: Variable, parents: Sequence[Variable]) -> Iterator[str]:
    (leak, *causes), ranks = definition.parts, definition.ranks
    off = ranks.index(max(ranks))

    def proposal(table: Table, *row: int) -> str:
        cells = [_entry_text(table, entry) for entry in table.row(row)]
        return cells[1 - off] if len(cells) == 2 else f"({', '.join(cells)})"

    active = [[state for state in range(cause.shape[0]) if cause[state, off] != 1] for cause in causes]
    in_order = all(
        parent.true is not None and 1 - parent.true not in own for parent, own in zip(parents, active, strict=True)
    )
    in_order = in_order and not any(parent.name in cause.letters for parent in parents for cause in causes)
    for parent, cause, states in zip(parents, causes, active, strict=True):
        if in_order:
            yield proposal(cause, parent.true or 0)
        else:
            yield from (f"{setting_text([parent], [state])}: {proposal(cause, state)}" for state in states or [0])
    if leak[off,] != 1:
        yield f"leak = {proposal(leak)}"
    if len(ranks) != 2:
        yield f"off = {state_text(child.states[off])}"


def _entry_text(table: Table, entry: Exact) -> str:
    """A fraction stays one if it was written so. Brackets keep the letter `uniform` a letter."""
    if not isinstance(entry, Fraction):
        return f"({written})" if (written := str(entry)).lower() == "uniform" else written
    return fraction_text(entry) if entry in table.fractions else exact_text(entry)


def _rows(table: Table, width: int) -> list[list[str]]:
    text = partial(_entry_text, table)
    if table.letters:
        cells = list(map(text, table.entries()))
    else:
        # A large table has few different entries, and pairs of integers are far quicker to look up than fractions.
        totals = np.broadcast_to(table.totals, table.shape)
        pairs = list(zip(table.weights.ravel().tolist(), totals.ravel().tolist(), strict=True))
        cells = list(map({pair: text(Fraction(*pair)) for pair in set(pairs)}.__getitem__, pairs))
    return [cells[at : at + width] for at in range(0, len(cells), width)]
