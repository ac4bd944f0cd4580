"""The states of variables that have no declaration, where their own entries, a joint or a shared table name them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TypeAlias

from symbn.errors import SymbnError
from symbn.language.networks.cells import is_number
from symbn.language.networks.joints import joint_rows, states_in
from symbn.language.networks.statements import Mention, SourceLine, Statement, shared_with
from symbn.language.tokens import QUOTED, meaning
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import fold
from symbn.patterns import regex

_CELL = regex(rf"{QUOTED}|[-+]*[^-\s,:|][^\s,:|]*")
_Sections: TypeAlias = Sequence[tuple[Statement, Sequence[SourceLine]]]


def implied(sections: _Sections, known: Mapping[str, Variable]) -> list[Statement]:
    """A declaration for each such variable, in the line that first names it. `known` has the declared ones."""
    joints = [section for section in sections if section[0].kind == "joint"]
    tables = [(s, lines) for s, lines in sections if s.kind == "probability" and fold(s.mentions[0].name) not in known]
    found = _from_joints(joints, known) | _from_entries(tables)
    sources = {fold(s.mentions[0].name): other.mentions[0].name for s, _ in tables if (other := shared_with(s))}
    for name in sources:
        chain, last = {name: None}, sources[name]
        while fold(last) in sources and fold(last) not in chain and fold(last) not in found:
            chain[fold(last)], last = None, sources[fold(last)]
        found |= dict.fromkeys(chain, found.get(fold(last)) or as_known(last, known).states)
    declarations = []
    for statement, _ in (*joints, *tables):
        for each in statement.mentions if statement.kind == "joint" else statement.mentions[:1]:
            if (states := found.pop(fold(each.name), BOOLEAN)) != BOOLEAN:
                bare = Mention(each.name, each.quoted, each.place)
                declarations.append(Statement("declaration", statement.line, [bare], states=states))
    return declarations


def _from_joints(joints: _Sections, known: Mapping[str, Variable]) -> dict[str, tuple[str, ...]]:
    """The states in the columns of joint tables and in single cells, by folded name."""
    words: dict[str, list[str]] = {}
    for statement, lines in joints:
        rows = joint_rows([as_known(mention.name, known) for mention in statement.mentions], lines)
        for at, mention in enumerate(statement.mentions):
            own = [row.words[at] for row in rows] if lines else filter(None, [mention.state])
            words.setdefault(fold(mention.name), []).extend(w.removeprefix(f"{mention.name}=") for w in own)
    return {name: states_in(name, own) for name, own in words.items() if own and name not in known}


def _from_entries(tables: _Sections) -> dict[str, tuple[str, ...]]:
    """The states that a variable's own entries name, by folded name."""
    rows: dict[str, dict[Hashable, list[str]]] = {}
    for statement, lines in tables:
        name = statement.mentions[0].name
        for row, state in _named_states(statement, lines):
            rows.setdefault(fold(name), {}).setdefault(row, []).append(state.removeprefix(f"{name}="))
    found = {}
    for name, own in rows.items():
        states = states_in(name, [state for row in own.values() for state in row])
        # One row must name them all, so that its sum shows that there are no others.
        is_whole = len(states) > 1 and any(len(set(map(fold, row))) == len(states) for row in own.values())
        # Beside `true`, one other word is a slip for `false`.
        is_boolean = len(states) == 2 and not {"true", "false"}.isdisjoint(map(fold, states))
        if is_whole and not is_boolean and Variable(name, states).true is None:
            found[name] = states
    return found


def as_known(name: str, known: Mapping[str, Variable]) -> Variable:
    """The variable that is declared under this name or its folded one, or else a Boolean."""
    return known.get(name) or known.get(fold(name)) or Variable(name)


def typed_as_digits(sections: Iterable[tuple[Statement, Sequence[SourceLine]]]) -> set[str]:
    """The folded names whose states are only ever written as 1 and 0, in entries or at the start of rows."""
    words: dict[str, set[str]] = {}
    for statement, lines in sections:
        if statement.kind not in ("probability", "joint"):
            continue
        given = statement.mentions[statement.kind == "probability" :]
        columns = [m for m in given if m.state is None and not m.sign and not m.is_any]
        # The last rows are enough to show how states are written, and are never titles.
        cells = {cell for line in lines[-2:] for cell in _CELL.findall(line.text)[: len(columns)]} - {"*", "else"}
        for mention in statement.mentions:
            own = cells if mention in columns else {mention.state or mention.sign} - {""}
            words.setdefault(fold(mention.name), set()).update(own)
    return {name for name, own in words.items() if own and own <= {"0", "1"}}


def _named_states(statement: Statement, lines: Sequence[SourceLine]) -> list[tuple[Hashable, str]]:
    """The states in `P(W = sun) = 0.7`, or in rows such as `hot sun 0.7`, each with what its row is known by."""
    child, *parents = statement.mentions
    given = frozenset((fold(m.name), m.sign, m.state, m.unequal) for m in parents)
    if child.sign or child.unequal:
        return []
    if child.state is not None:
        return [(given, child.state)]
    columns = [Variable(mention.name) for mention in parents if mention.state is None and not mention.sign]
    if len(lines) < 2 or len(_CELL.findall(lines[1].text)) not in (0, len(columns) + 2):
        return []
    with suppress(SymbnError):
        written = joint_rows([*columns, Variable(child.name)], lines, grids=False)
        rows = takewhile(lambda row: is_number(row.entry), written)
        return [((given, *row.words[:-1]), meaning(row.words[-1])) for row in rows]
    return []
