"""The titles above a pasted table, which may put the parents or the child's states in an order of their own.

A title that says nothing about either is passed over. One that may say something and is not understood is an error,
since passing over `P(Aᶜ)` would swap a row's entries.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from symbn.errors import Place, SymbnError, listing
from symbn.language.statements import Line
from symbn.language.tokens import PROBABILITY, QUOTED, WORD, meaning, within
from symbn.language.vocabulary import fold, signed_state
from symbn.model.variable import BOOLEAN, Variable

_TITLE = re.compile(rf"(?:1\s*[-−–]\s*)?{PROBABILITY}[^])]*[])]?|{QUOTED}|(?:(?i:not) +)?[^\s,|:]+")
_CALL = re.compile(rf"(1\s*[-−–]\s*)?{PROBABILITY}([^|∣│)\]]*+).*")
_EVENT = re.compile(rf"((?i:not)\s+|[-−–¬~∼!]\s*)?\+?({QUOTED}|{WORD})(\^c)?(?:(==?|!=|≠)(.+))?")
_RELATION = re.compile(r"(?<!\s)\s*(==?|!=|≠)\s*")
_MEANINGFUL = re.compile("[=≠¬~∼]")
_COMPLEMENT = re.compile("['ᶜ\u0304\u0305]$")


class Layout(NamedTuple):
    """The column of each leading cell, one past the last being the child's; and the states of the entries."""

    order: Sequence[int]
    states: Sequence[int] | None = None


def titles_of(line: Line) -> list[str]:
    return _TITLE.findall(_RELATION.sub(r"\1", line.text))


def follow(columns: Sequence[Variable], child: Variable | None, line: Line, row: Line, layout: Layout) -> Layout:
    """The layout after one more line of titles. `row` is any row under it, and a utility has no `child`."""
    titles, cells, count = titles_of(line), titles_of(row), len(columns)
    names = [column.name for column in columns]
    if child is None or not titles:
        return _ordered(names, count, titles, line.place, layout)
    names.append(child.name)
    if count and len(titles) != len(cells) and sorted(map(meaning, titles[:count])) != sorted(names[:count]):
        states = [_state(names, child, title, line.place) for title in titles]
        if None not in states and len(set(states)) == len(states):
            return layout._replace(states=[state for state in states if state is not None])
    # The child may have a column of its own, unless it is called T or F and these are its states.
    if len(titles) > count + 1 and any(child.find(meaning(title)) is None for title in titles[count:]):
        order = _columns(names, titles[: count + 1])
        if sorted(order) == list(range(count + 1)):
            return Layout(order[:-1] if order[-1] == count else order)
    if "\\" in titles[0] and _named(names, titles[0].partition("\\")[0]) == count:
        raise _unclear(child, titles[0], line.place)  # `A\B` heads a table with a row for each state of A.
    has_columns = len(titles) > count or sorted(_columns(names, titles)) == list(range(count))
    entries = titles[count:] if has_columns else titles
    known = _entry_states(names, child, entries, line.place)
    if not known and len(titles) == len(cells) and len(entries) == len(child.states) > 1:
        known = _shortened_states(child, entries, cells[-len(entries) :], line.place)
    return _ordered(names, count, titles, line.place, layout)._replace(states=known or layout.states)


def _ordered(names: Sequence[str], count: int, titles: Sequence[str], place: Place, layout: Layout) -> Layout:
    """With the first `count` names, which are the parents, in the order of their titles."""
    if sorted(order := _columns(names, titles[:count])) == list(range(count)):
        return layout._replace(order=order)
    named = (_named(names, meaning(title)) for title in titles[:count])
    if len(titles) > count and any(column not in (None, at, count) for at, column in enumerate(named)):
        hint = f"Start the line with {listing(names[:count])}, in the order of the columns."
        raise SymbnError("these titles name some of the parents, but not all", place, hint)
    return layout


def _columns(names: Sequence[str], titles: Sequence[str]) -> list[int]:
    return [at for title in titles if (at := _named(names, meaning(title))) is not None]


def _shortened_states(child: Variable, titles: Sequence[str], cells: Sequence[str], place: Place) -> list[int]:
    """Where there is one title for each entry, they can only be states, as `hi lo` are for high and low."""
    if sorted(states := _columns(child.states, titles)) == list(range(len(titles))):
        return states
    if signed_state(child, meaning(cells[0])) is not None and len(cells) == 2:
        return []  # The rows hold a state of the child and its entry.
    raise _unclear(child, next((t for t in titles if not _columns(child.states, [t])), titles[-1]), place)


def _named(names: Sequence[str], word: str) -> int | None:
    """The one name that a word is, in any letter case, or else begins, as E does Earthquake."""
    for matches in (
        [at for at, name in enumerate(names) if name == word],
        [at for at, name in enumerate(names) if fold(name) == fold(word)],
        [at for at, name in enumerate(names) if fold(name).startswith(fold(word))],
    ):
        if matches:
            return matches[0] if len(matches) == 1 else None
    return None


def _entry_states(names: Sequence[str], child: Variable, titles: Sequence[str], place: Place) -> list[int]:
    """The states that the titles over the entries name, if they name any."""
    states = [_state(names, child, title, place) for title in titles]
    if all(state is None for state in states):
        return []
    for at, title in enumerate(titles):
        if states[at] is None and child.true not in states and _named(names, _asked(title)[1]) == len(names) - 1:
            states[at] = child.true  # As in `P(¬A)  P(A)`.
    known = [state for state in states if state is not None]
    if len(set(known)) == len(known) and (len(known) == len(states) or len(known) == len(child.states)):
        return known
    if all(state in (None, at) for at, state in enumerate(states)):
        return []
    raise _unclear(child, titles[states.index(None) if None in states else -1], place)


def _asked(title: str) -> tuple[bool, str]:
    """Whether a title is 1 − P(…), and what stands before its bar. Without a P, that is all of it."""
    call = _CALL.fullmatch(title)
    return (bool(call[1]), call[2].partition(" given ")[0].strip()) if call else (False, title)


def _state(names: Sequence[str], child: Variable, title: str, place: Place) -> int | None:
    """The state in a title such as `rain`, `a⁰`, `A=F` or `P(not A | B)`. `P(A)` names none."""
    subtracted, asked = _asked(title)
    word, own = meaning(asked), len(names) - 1
    if not subtracted and word == child.name:
        return child.find(word) if asked == title else None
    if not subtracted and (state := signed_state(child, word)) is not None:
        return state
    event = _EVENT.fullmatch(asked)
    if event is None:
        if asked != title or _MEANINGFUL.search(title):
            raise _unclear(child, title, place)
        return None
    sign, name, power, relation, value = event.groups()
    name = normalize("NFD", meaning(name))
    marked = _COMPLEMENT.search(name) if _named(names, name) is None else None
    name = normalize("NFKC", name[:-1] if marked else name)
    negations = sum(map(bool, (subtracted, sign, power, marked, relation in ("!=", "≠"))))
    if value is None and name[-1:] in ("0", "1") and _named(names, name) is None and _named(names, name[:-1]) == own:
        name, value = name[:-1], name[-1]
    if _named(names, name) not in (None, own) and (asked != title or negations or value):
        raise _unclear(child, title, place)
    if value is None and not negations:
        return None
    state = signed_state(child, name if value is None else meaning(value))
    state = child.true if state is None and value is None else state
    if state is None or (negations and len(child.states) != 2):
        raise _unclear(child, title, place)
    return 1 - state if negations % 2 else state


def _unclear(child: Variable, title: str, place: Place) -> SymbnError:
    hint = (
        f"Each row is for one state of each parent, and each column of entries for one of {listing(child.states, 40)}, "
        f"as in P({child.name} = {child.states[0]})."
    )
    if child.states is BOOLEAN:
        hint += f" For other states, declare them, as in {child.name}: low, high."
    return SymbnError(f"the column title {title} names no state of {child.name}", within(place, title), hint)
