"""The right sides that define a whole table at once: `noisy-or(…)` and its kin, and formulas."""

import re
from collections.abc import Sequence

from symbn.errors import Place, SymbnError, counted, listing, suggestion
from symbn.language.networks.cells import read_cell
from symbn.language.networks.rules import listed, read_formulas
from symbn.language.networks.scope import Reference, state_of
from symbn.language.networks.spotting import DEFINER
from symbn.language.networks.statements import SourceLine, Statement
from symbn.language.tokens import ANY_QUOTED, meaning, outside, within
from symbn.model.building.draft import Cell, TableDraft, deterministic_draft, noisy_draft
from symbn.model.spelling import assignment_text, name_text, setting_text
from symbn.model.variable import Variable, lone_state
from symbn.model.vocabulary import Vocabulary

_PIECE = rf"(?:{ANY_QUOTED}|[^\"“„:=]+?)"
_ARGUMENT = re.compile(rf"(?:(?P<name>{_PIECE})\s*(?:=\s*(?P<state>{_PIECE})\s*:|[:=]))?\s*(?P<value>.*)")


def definition_statement(words: Vocabulary, statement: Statement, head: Sequence[Reference]) -> TableDraft:
    """`read_definition`, for a file."""
    child, *parents = (words.variables[variable] for variable, _ in head)
    place = statement.line.place
    if any(state is not None for _, state in head[1:]):
        raise SymbnError("this gives the whole table, so no parent has a state here", place, "Name each by itself.")
    if statement.mentions[0].sign not in ("", "+") and re.match(DEFINER, statement.rest):
        hint = f"Write P({name_text(child.name)} | ...), with a weight of 1 - q for a cause that fails with chance q."
        raise SymbnError("after a negation, these could be weights or the chances that causes fail", place, hint)
    draft = read_definition(child, parents, SourceLine(statement.rest, place), head[0].state)
    for name in draft.computed.letters if draft.computed else ():
        if (at := words.variable(name)) is not None and words.variables[at].name == name:
            cause = f"{name} is in this formula, but it is not a parent of {child.name}"
            raise SymbnError(cause, place, "Name it after the bar, or choose another letter.")
    return draft


def read_definition(child: Variable, parents: Sequence[Variable], line: SourceLine, state: int | None) -> TableDraft:
    """The draft of what follows `P(child | parents) =`. `state` is the child's, if the left side names one."""
    text, place = line
    if not (found := re.match(DEFINER, text)):
        if state is None and len(child.states) == 2 and len(listed(text)) == 1:
            state = _on(child, place)
        return read_formulas(child, parents, line, state)
    kind, rest = found[1].casefold(), text[found.end() - 1 :]
    if (plain := outside(rest).replace("□", "")) != "()":
        cause = "a bracket is not closed" if plain == "(" else f"nothing can follow {found[0]}…)"
        raise SymbnError(cause, place, "End the statement with its closing bracket, in the same line.")
    items = listed(rest[1:-1])
    if kind.endswith("or"):
        if len(child.states) != 2:
            raise SymbnError(f"a noisy-OR has two states, but {child.name} has {len(child.states)}", place, _NOISY_MAX)
        return _noisy(child, parents, items, _on(child, place) if state is None else state, place)
    if state is not None:
        raise SymbnError(f"{kind} gives every state of {child.name}", place, "Name no state before the bar.")
    if kind.endswith("max"):
        return _noisy(child, parents, items, None, place)
    return deterministic_draft(child, parents, [state_of(child, meaning(item), place) for item in items], place)


_NOISY_MAX = "Write noisy-max(Cause: (0.1, 0.6, 0.3), leak = (0, 0.1, 0.9), off = none), with a row for each cause."


def _on(child: Variable, place: Place) -> int:
    return lone_state(child, lambda state: f"P({assignment_text([(child.name, state)])} | …)", place)


def _noisy(
    child: Variable, parents: Sequence[Variable], items: Sequence[str], on: int | None, place: Place
) -> TableDraft:
    """A noisy-OR, whose weights are for the state `on`, or else a noisy-MAX."""
    words, off = Vocabulary(parents), None if on is None else 1 - on
    texts: dict[tuple[int, int] | None, str] = {}
    unnamed = []
    for item in items:
        found = _ARGUMENT.fullmatch(item)
        assert found is not None
        name, state, value = found.groups()
        if name is None and any(value == parent.name for parent in parents):
            raise SymbnError(
                f"{value} is a parent, where its weight is due", within(place, item), f"Write {value}: 0.4."
            )
        if name is None:
            unnamed.append(value)
        elif (at := words.variable(meaning(name))) is not None and (":" in item or name not in ("leak", "off")):
            cause = at, _active(parents[at], place) if state is None else state_of(parents[at], meaning(state), place)
            _put(texts, cause, value, within(place, item))
        elif name.casefold() == "leak" and state is None:
            _put(texts, None, value, within(place, item))
        elif name == "off" and off is None and state is None:
            off = state_of(child, meaning(value), place)
        else:
            hint = suggestion(name, ["leak", *(parent.name for parent in parents)]) or "Name its parents after the bar."
            raise SymbnError(f"{name} is neither a parent of {child.name} nor the leak", within(place, item), hint)
    named = {cause[0] for cause in texts if cause is not None}
    if len(unnamed) != (0 if named else len(parents)):
        has = "some weights with names and some without" if named else counted(len(unnamed), "weight")
        hint = "Give one for each parent, in their order, or name each, as in Cold: 0.4. A leak is written leak = 0.01."
        raise SymbnError(f"{child.name} has {counted(len(parents), 'parent')}, but {has}", place, hint)
    if named and (lacking := [parent.name for at, parent in enumerate(parents) if at not in named]):
        raise SymbnError(f"{child.name} has no weight for {listing(lacking)}", place, "Give one for each parent.")
    if off is None:
        raise SymbnError(f"this does not say which state of {child.name} no cause gives", place, _NOISY_MAX)
    texts |= {(at, _active(parents[at], place)): value for at, value in enumerate(unnamed)}
    return noisy_draft(child, parents, {cause: _row(child, t, on, place) for cause, t in texts.items()}, off, place)


def _put(texts: dict[tuple[int, int] | None, str], cause: tuple[int, int] | None, text: str, place: Place) -> None:
    if cause in texts:
        raise SymbnError("this is given twice", place, "Remove one of them.")
    texts[cause] = text


def _active(parent: Variable, place: Place) -> int:
    if parent.true is None:
        hint = f"Name each weight, and the states that have one, as in {setting_text([parent], [0])}: 0.4."
        raise SymbnError(f"{parent.name} is not Boolean, so it is not plain when it is a cause", place, hint)
    return parent.true


def _row(child: Variable, text: str, on: int | None, place: Place) -> list[Cell]:
    if on is not None:
        return [read_cell(text, place) if state == on else None for state in range(2)]
    cells = listed(text[1:-1]) if text[:1] + text[-1:] in ("()", "[]") else ()
    if len(cells) != len(child.states):
        cause = f"a row of the noisy-MAX {child.name} needs {len(child.states)} entries, in brackets"
        raise SymbnError(cause, within(place, text), _NOISY_MAX)
    return [read_cell(cell, place) for cell in cells]
