"""Joint tables: rows under `P(A, B):`, a two-way grid, or an entry such as `P(a, ¬b) = 0.1` for each cell."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import prod

from msgspec import Struct

from symbn.errors import IncompleteError, Place, SymbnError, counted, listing
from symbn.language.networks.cells import read_cells
from symbn.language.networks.partial import PartialTable
from symbn.language.networks.scope import Reference, state_of, true_state
from symbn.language.networks.statements import SourceLine, Statement
from symbn.language.networks.tables import ANY, cut_row, in_words, starred, tidied
from symbn.language.networks.titles import PERCENT, is_over_entries, permutation, titles_of
from symbn.language.tokens import meaning
from symbn.model.building.draft import TableDraft
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import fold, signed_state
from symbn.patterns import regex

_TOTALS = ("total", "totals", "sum", "σ", "marginal")
_CORNER = regex(r"[\s|]*(\w+) ?[\\/] ?(\w+)")
# What `read_cells` is told of a cell, so that it reads a probability and not a utility.
_CELL = Variable("", ("",))


class JointRow(Struct, frozen=True):
    """A word for each variable, in the order of the table's first line, and the text of their entry."""

    words: Sequence[str]
    entry: str
    place: Place
    in_percent: bool = False


def joint_rows(variables: Sequence[Variable], lines: Sequence[SourceLine], grids: bool = True) -> list[JointRow]:
    """The rows as they are written. A variable with no declaration is given as a Boolean."""
    names, count = [variable.name for variable in variables], len(variables)
    lines, order, in_percent = tidied(lines, names), list(range(count)), False
    if len(lines) > 1:
        titles = titles_of(PERCENT.sub(" ", lines[0].text))
        named = permutation(names, list(map(meaning, titles[:count])))
        rest = titles[count:] if named else titles
        is_row = rest == ["p"] and titles[:count] != names and lines[0].text.islower()  # As `a b p` is.
        if len(rest) < 2 and all(_is_own_title(title, names) for title in rest) and not is_row:
            order, in_percent, lines = named or order, bool(PERCENT.search(lines[0].text)), lines[1:]
        elif grids and count == 2 and (grid := _grid(variables, lines)):
            return grid
    rows = []
    for line in lines:
        words, entry, _, _ = cut_row(starred(in_words(line), variables), count)
        if len(words) != count or not entry:
            hint = f"A row has a state for {listing(names)}, and then one probability."
            raise SymbnError(f"this row of the joint table does not have {count + 1} cells", line.place, hint)
        rows.append(JointRow([words[order.index(at)] for at in range(count)], entry, line.place, in_percent))
    return rows


def _is_own_title(title: str, names: Sequence[str]) -> bool:
    inside = re.fullmatch(r"\w+ ?[(\[](.*)[])]", title)
    words = [meaning(word.partition("=")[0]) for word in titles_of(inside[1])] if inside else names
    return is_over_entries(title) and (bool(inside) or title.isalpha()) and bool(permutation(names, words))


def _grid(variables: Sequence[Variable], lines: Sequence[SourceLine]) -> list[JointRow]:
    """The cells of a table with one variable's states down the side and the other's along the top, if it is one."""
    corner, (top, *body) = _CORNER.match(lines[0].text), lines
    across, cuts = titles_of(top.text[corner.end() if corner else 0 :]), [cut_row(line, 1) for line in body]
    entries = [re.split(r",?[ \t]+|,(?=[0-9]*\.)", cut.rest) for cut in cuts]
    if not corner and (":" in top.text or len(entries[0]) != len(across)):
        return []
    down = [" ".join(cut.words) for cut in cuts]
    if total := next((word for word in (across[-1:] + down[-1:]) if fold(word) in _TOTALS), None):
        raise SymbnError(f"{total} would be a state", top.place, "Leave the totals out, or put that name in quotes.")

    def evidence(variable: Variable, words: Sequence[str]) -> int:
        if all(signed_state(variable, meaning(w)) is not None or w.startswith(f"{variable.name}=") for w in words):
            return 1
        return 0 if variable.states is BOOLEAN else -2

    first, second = variables
    order = permutation([first.name, second.name], corner.groups()) if corner else []
    upright, turned = (evidence(a, down) + evidence(b, across) for a, b in (variables, variables[::-1]))
    if not order and (corner or upright == turned):
        hint = f"If {first.name} is down the side, put {first.name}\\{second.name} in the corner."
        raise SymbnError("this grid does not show which variable is down its side", top.place, hint)
    step = -1 if order == [1, 0] or (not order and turned > upright) else 1
    rows = []
    for word, own, line in zip(down, entries, body, strict=True):
        if len(own) != len(across):
            cause = f"this row has {counted(len(own), 'entry', 'entries')} under {counted(len(across), 'title')}"
            raise SymbnError(cause, line.place, "Leave out any totals, and write a formula without spaces.")
        rows += [JointRow([word, title][::step], entry, line.place) for title, entry in zip(across, own, strict=True)]
    return rows


def states_in(name: str, words: Sequence[str]) -> tuple[str, ...]:
    """The states that a column names, in its order. Spellings such as `t`, `+b` and `¬b` are for T and F."""
    states: dict[str, str] = {}
    for word in (meaning(word) for word in dict.fromkeys(words) if word != "*"):
        states.setdefault(fold(word), word)
    own = tuple(states.values())
    is_kept = states.keys() in ({"0", "1"}, {"yes", "no"}, {"on", "off"})
    return own if is_kept or any(signed_state(Variable(name), word) is None for word in own) else BOOLEAN


def joint_draft(
    variables: Mapping[int, Variable], parts: Sequence[tuple[Statement, Sequence[SourceLine], Sequence[Reference]]]
) -> TableDraft:
    """The cells that some statements give, each with its rows and the meaning of its names."""
    own, start = list(variables.values()), parts[0][0].line.place
    table = PartialTable(", ".join(variable.name for variable in own), _CELL, own, start)
    for statement, lines, head in parts:
        named, place = [variables[variable] for variable, _ in head], statement.line.place
        if len(head) > len(own):
            raise SymbnError("a variable is named twice in this joint table", place, "Remove one of them.")
        is_bare = all(state is None for _, state in head)
        rows: list[tuple[list[int], JointRow]] = []
        if statement.ending == "=" and statement.rest.lower() == "uniform" and is_bare:
            cell = Fraction(1, prod(len(variable.states) for variable in own))
            rows.append(([ANY] * len(own), JointRow((), str(cell), place)))
        elif statement.ending == "=" and statement.rest:
            given = zip(named, head, statement.mentions, strict=True)
            states = [true_state(v, mention) if state is None else state for v, (_, state), mention in given]
            rows.append((states, JointRow((), statement.rest, place)))
        elif not is_bare:
            raise SymbnError("the first line of a joint table names no states", place, "Put them in its rows.")
        elif not lines:
            raise IncompleteError("this joint table has no rows", place, "Give a row for each combination of states.")
        for row in joint_rows(named, lines):
            pairs = zip(named, row.words, strict=True)
            rows.append(([ANY if word == "*" else state_of(v, meaning(word), row.place) for v, word in pairs], row))
        order = [named.index(variable) for variable in own]
        for states, row in rows:
            label = tuple(states[at] for at in order)
            table.add(label, None, read_cells(row.entry, _CELL, row.place, row.in_percent), row.place)
            table.statements[label] = place.offset
    return table.in_order()
