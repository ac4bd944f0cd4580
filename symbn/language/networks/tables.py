"""The lines under a table's head: labelled rows, or rows as they are pasted from a slide, with or without titles."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from symbn.errors import Place, SymbnError, counted, listing
from symbn.language.networks.cells import is_number, read_cells, split_cells
from symbn.language.networks.scope import state_of
from symbn.language.networks.statements import SourceLine
from symbn.language.networks.titles import Head, Header, follow, is_over_entries, permutation, titles_of
from symbn.language.tokens import PROBABILITY, QUOTED, is_quoted, meaning, outside
from symbn.model.building.draft import Cell
from symbn.model.spelling import state_text
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import fold, signed_state
from symbn.patterns import regex

_WORD = regex(rf"{QUOTED}|[^\s,|]+")
_CELL = regex(rf"[\s,|]*({_WORD.pattern})")
_CALL = regex(rf"(?:1\s*[-−–]\s*)?{PROBABILITY}")
_FIRST_WORD = regex(r"[eEoO]\w++(?!=)")
_QUOTES = regex("[\"'“„‘]")
_TITLE_LINES = 2

ANY = -1
"""In a row's label, every state of that parent."""
OTHERWISE = frozenset(["else", "otherwise"])


class TableRow(Struct, frozen=True):
    """The states of a table's columns and the entries for them: of these states of the child, or else in order."""

    label: tuple[int, ...]
    states: Sequence[int] | None
    cells: list[Cell]
    place: Place


class _Cut(NamedTuple):
    """A line cut into its leading words and the text of its entries."""

    words: list[str]
    rest: str
    has_colon: bool
    line: SourceLine


def read_rows(
    name: str,
    columns: Sequence[Variable],
    child: Variable | None,
    lines: Sequence[SourceLine],
    state: int | None = None,
    first_line: str = "",
) -> Iterator[TableRow]:
    """The rows of a table with these columns of states, for one `state` or for all. A utility has no `child`."""
    lines = tidied(lines, [column.name for column in columns], name)
    lines = [in_words(line) if " = " in line.text.rpartition(":")[0] else line for line in lines]
    layout = Header(range(len(columns)))
    for _ in range(_TITLE_LINES):
        if len(lines) < 2 or not _is_titles(columns, child, lines):
            break
        layout = follow(Head(name, columns, child, state, first_line), lines.pop(0), lines[-1], layout)
    cuts = [cut_row(starred(line, columns), len(layout.order)) for line in lines]
    if child is not None and child.states is BOOLEAN and not columns and len(lines) > 1:
        _refuse_undeclared_states(child, lines)
    if child is not None and len(layout.order) == len(columns) and layout.states is None:
        cuts = _with_child_states(cuts, child, layout.in_percent)
    variables = columns if child is None else [*columns, child]
    for words, rest, has_colon, (_, place) in cuts:
        order = layout.order if len(words) == len(layout.order) else range(len(words))
        if not rest or not len(layout.order) <= len(words) <= len(variables):
            raise _misshapen(name, columns, len(words), has_colon and bool(rest), place)
        states = [0] * len(words)
        for at, (column, word) in enumerate(zip(order, words, strict=True)):
            variable = variables[column]
            known = variable.positions.get(word) if not is_quoted(word) else None
            if word == "*" and known is None and column < len(columns):
                known = ANY
            states[column] = state_of(variable, meaning(word), place, _column(cuts, at)) if known is None else known
        cells = read_cells(rest, child, place, layout.in_percent)
        if len(words) > len(columns):
            if layout.states not in (None, states[-1:]):
                cause = f"this row names a state of {name}, and the titles above it name another"
                raise SymbnError(cause, place, "Name the states in one place only.")
            yield TableRow(tuple(states[:-1]), states[-1:], cells, place)
        else:
            yield TableRow(tuple(states), _titled(layout.states, len(cells), place), cells, place)


def tidied(lines: Sequence[SourceLine], columns: Sequence[str], child: str = "") -> list[SourceLine]:
    """The lines without rules, and with the entries last if the titles show them to be first."""
    lines = [line for line in lines if line.text[0].isalnum() or not _is_rule(line.text)]
    if len(lines) < 2:
        return lines
    first, *rest = titles_of(lines[0].text) or [""]
    names = [*columns, child][: max(len(rest), len(columns))]
    if not rest or fold(first) in map(fold, [*columns, child]) or not is_over_entries(first):
        return lines
    last = cut_row(lines[-1], len(rest))
    if not permutation(names, list(map(meaning, rest))) or last.has_colon or not last.rest:
        return lines
    moved = [lines[0]._replace(text=" ".join([*rest, first]))]
    for line in lines[1:]:
        words = list(_WORD.finditer(line.text))[-len(rest) :]
        entry = line.text[: words[0].start()].strip(",| \t") if words else ""
        moved.append(line._replace(text=f"{' '.join(word[0] for word in words)}: {entry}"))
    return moved


def starred(line: SourceLine, columns: Sequence[Variable]) -> SourceLine:
    """`else: 0.1` is `*, *: 0.1`, unless that word is a state."""
    found = _FIRST_WORD.match(line.text)
    if not found or found[0].lower() not in OTHERWISE or any(signed_state(c, found[0]) is not None for c in columns):
        return line
    return line._replace(text=" ".join("*" * len(columns)) + line.text[found.end() :])


def in_words(line: SourceLine) -> SourceLine:
    """`X=0 ¬b 0.1` for `(X = 0, not b) 0.1`."""
    if '"' in line.text or not re.search(r"=|^\(|not ", line.text):
        return line
    text = re.sub(r"^\(([^()]*,[^()]*)\)\s*=?", r"\1 ", line.text)
    return line._replace(text=re.sub(r"\bnot +", "¬", re.sub(" *= *", "=", text)))


def _column(cuts: Sequence[_Cut], at: int) -> Iterator[str]:
    return (meaning(cut.words[at]) for cut in cuts if at < len(cut.words))


def _titled(states: Sequence[int] | None, entries: int, place: Place) -> Sequence[int] | None:
    """The states of a row's entries. Too few titles are passed over only if they agree with the declared order."""
    if states is None or entries <= len(states):
        return states
    if list(states) == list(range(len(states))):
        return None
    cause = f"this row has {entries} entries, but the titles above it name {counted(len(states), 'state')}"
    raise SymbnError(cause, place, "Give each column of entries its title, or remove the titles.")


def _refuse_undeclared_states(child: Variable, lines: Sequence[SourceLine]) -> None:
    """In `sun 0.7` above `rain 0.3`, those words are meant as states, and not as letters."""
    for line in lines:
        cells = _WORD.findall(line.text.replace(":", " "))
        if len(cells) == 2 and not is_number(cells[0]) and is_number(cells[1]):
            state_of(child, meaning(cells[0]), line.place)


def _is_rule(text: str) -> bool:
    return not text.strip("-=_+|: \t─━│┼") and sum(map(text.count, "-=_─━")) > 2 + text.count(" ")


def _misshapen(name: str, columns: Sequence[Variable], count: int, has_colon: bool, place: Place) -> SymbnError:
    example = f"{', '.join(state_text(column.states[0]) for column in columns)}: 0.5" if columns else "0.5"
    names = f"a state for {listing([column.name for column in columns])}, then " if columns else ""
    problem = f"names {counted(count, 'state')}" if has_colon else "is too short"
    return SymbnError(f"this row of {name} {problem}", place, f"A row has {names}its entries, as in {example}")


def cut_row(line: SourceLine, count: int) -> _Cut:
    """Cut at the colon, or else after so many cells."""
    text = line.text
    if (colon := (outside(text) if _QUOTES.search(text) else text).find(":")) >= 0:
        return _Cut(_WORD.findall(text[:colon]), text[colon + 1 :].strip(), True, line)
    words: list[str] = []
    at = 0
    while len(words) < count and (cell := _CELL.match(text, at)):
        words.append(cell[1])
        at = cell.end()
    return _Cut(words, text[at:].replace("|", "\t").strip().removeprefix(",").strip(), False, line)


def _is_titles(columns: Sequence[Variable], child: Variable | None, lines: Sequence[SourceLine]) -> bool:
    """Whether the first line holds column titles. A mistyped row that passes for them is then reported as missing."""
    titles = titles_of(lines[0].text)
    if "*" in titles[: len(columns)]:
        return False
    # In `p(1 - q)` a * is missing instead.
    if any(_CALL.match(title) and not re.search(r"p\s*[(\[]\s*[\d.]", title) for title in titles):
        return True
    words = list(map(meaning, titles))
    numbers = [word for word in words[len(columns) :] if is_number(word)]
    if numbers and not (child is not None and _are_states(numbers, child)):
        return False
    has_colon = cut_row(lines[0], 0).has_colon
    if not columns:
        return not numbers and any(map(is_number, titles_of(lines[1].text))) and not has_colon
    is_named = sorted(map(fold, words[: len(columns)])) == sorted(fold(column.name) for column in columns)
    label = _label(columns, words)
    if None in label:
        return is_named or not has_colon
    are_states = child is not None and not any(is_number(word) or child.find(word) is None for word in words)
    # `b e p` is a row where b means B = T and p is a letter, unless a later row is for the same states.
    later = (_label(columns, [meaning(word) for word in cut_row(line, len(columns)).words]) for line in lines[1:])
    return (is_named or (are_states and not has_colon)) and label in later


def _are_states(words: Sequence[str], child: Variable) -> bool:
    return len(words) == len(child.states) and set(map(child.find, words)) == set(range(len(words)))


def _label(columns: Sequence[Variable], words: Sequence[str]) -> list[int | None]:
    found = [signed_state(column, word) for column, word in zip(columns, words, strict=False)]
    return found + [None] * (len(columns) - len(found))


def _with_child_states(cuts: list[_Cut], child: Variable, in_percent: bool) -> list[_Cut]:
    """Move the child's state from the entries to the words, in rows such as `+b +e +a 0.95`."""
    pairs = [None if cut.has_colon else _state_and_entry(cut, child) for cut in cuts]
    numerals = [pair for pair in pairs if pair and is_number(pair[0])]
    # `T 1 0` could as well be a whole row, so the rest of the table decides what a numeral is.
    are_states = False
    if numerals and all(pairs):
        has_repeats = len({tuple(cut.words) for cut in cuts}) < len(cuts)
        are_states = has_repeats or (not in_percent and _cannot_be_rows(numerals, child))
    return [
        cut._replace(words=[*cut.words, pair[0]], rest=pair[1])
        if pair and (are_states or not is_number(pair[0]))
        else cut
        for cut, pair in zip(cuts, pairs, strict=True)
    ]


def _state_and_entry(cut: _Cut, child: Variable) -> tuple[str, str] | None:
    first = _CELL.match(cut.rest)
    if first is None or signed_state(child, meaning(first[1])) is None:
        return None
    state, entry = first[1], cut.rest[first.end() :].strip().removeprefix(",").strip()
    if not entry and not is_number(state) and child.find(meaning(state)) is not None:
        hint = f"Add it. If {state} is a letter, put a colon before it."
        raise SymbnError(f"this row ends in a state of {child.name}, and has no probability", cut.line.place, hint)
    # In `t 1-t` the first cell is a letter, and in `0,25` it is half of a number.
    if not entry or re.fullmatch(r"\d+,\d+\s*%?", cut.rest) or entry[0] in "-+−*/^×·":
        return None
    if not is_number(state) and re.search(rf"(?<!\w){re.escape(state)}(?!\w)", entry):
        return None
    return (state, entry) if len(split_cells(entry, None, cut.line.place)) == 1 else None


def _cannot_be_rows(pairs: Sequence[tuple[str, str]], child: Variable) -> bool:
    """Whether lines such as `1 0.9` must each be a state with its entry."""
    is_one_state = len(child.states) == 2 and len({state for state, _ in pairs}) == 1
    return is_one_state and not all(re.fullmatch(r"[01](?:[.,]0*)?", entry) for _, entry in pairs)
