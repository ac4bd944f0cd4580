"""The titles above a pasted table, which may put the parents or the child's states in an order of their own.

Every title is understood or refused, since passing over `notA` would swap a row's entries.
"""

import re
from collections.abc import Sequence
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace

from symbn.errors import Place, SymbnError, listing
from symbn.language.networks.statements import SourceLine
from symbn.language.tokens import CURRENCY, PROBABILITY, QUOTED, WORD, is_quoted, meaning, within
from symbn.model.spelling import name_text, setting_text
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import fold, signed_state, unnegated
from symbn.patterns import regex

_TITLE = regex(rf"(?:1\s*[-−–]\s*)?{PROBABILITY}(?:\[[-+−\w ]*\]|[^])])*[])]?|{QUOTED}|(?:(?i:not) +)?[^\s,|:]+")
_CALL = regex(rf"(1\s*[-−–]\s*)?{PROBABILITY}(.*?)(?:(?:[|∣│]| given )(.*?))?[])]?")  # 1 - P(A | B)
_EVENT = regex(rf"((?i:not?)\s+|[-−–¬~∼!]\s*)?\+?({QUOTED}|{WORD})(\^c)?(?:(==?|!=|≠)(.+))?")  # not A, A^c or A = a
_BRACKET = regex(r"(\[[-+−\w ]*\])|[][()]")
"""Any bracket but those of a time slice."""
_RELATION = regex(r"(?<!\s)\s*(==?|!=|≠)\s*")
PERCENT = regex(r"(?i)(?:[(\[] ?)?(?:\bin )?(?:%|\bper ?cent(?:age)?\b)(?: ?[])])?")
_CURRENCY = regex(rf"(?:[(\[]|\bin |(?<!\S)){CURRENCY}[])]?(?!\w)")
# `Prob(A)`, `Probability of not A`, and `θ_A|B`.
_SPELT_OUT = regex(
    r"(?i)\b(?:prob(?:ability)?\.?|chance)(?: ?\(([^()]*)\)| of ((?:not? )?[^\s,|]+))|θ_?\{?(\w+\|[\w,]+)\}?"
)
_OVER_PROBABILITIES = regex(
    r"p|pr|probs?|probabilit(?:y|ies)|prior|chance|likelihood|values?|proportion|share|freq(?:uency)?|count|weight|θ"
)
_OVER_UTILITIES = regex(r"u|v|util(?:s|ity|ities)?|values?|payoffs?|profit|reward")
# These stand in a caption or over the labels, and cannot be taken for a column of entries.
_CAPTION = regex(r"%|if|given|when|parents?|conditional|table|cp[td]|distribution|for|of|the")
_OVER_ONE_COLUMN = regex(r"states?|outcomes?|decision|action|choice")


class Head(Struct, frozen=True):
    """What a table's first line says. A utility has no `child`, and `state` is set if the table is for that alone."""

    name: str
    columns: Sequence[Variable]
    child: Variable | None
    state: int | None
    text: str

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in self.columns), self.name]


class Header(Struct, frozen=True):
    """The column of each leading cell, one past the last being the child's; and the states of the entries."""

    order: Sequence[int]
    states: Sequence[int] | None = None
    in_percent: bool = False


def titles_of(text: str) -> list[str]:
    return _TITLE.findall(_RELATION.sub(r"\1", text))


def is_over_entries(title: str) -> bool:
    """Whether a title is one such as `Prob` or `P(…)`."""
    return bool(_CALL.fullmatch(title) or _OVER_PROBABILITIES.fullmatch(fold(title)))


def follow(head: Head, line: SourceLine, row: SourceLine, layout: Header) -> Header:
    """The layout after one more line of titles. `row` is any row under it."""
    titles = _plain_titles(head, line.text)
    order = _column_order(head, titles, len(titles_of(row.text)))
    if order:
        # The child's own column may be left out of a row, if it is the last.
        layout = replace(layout, order=order[:-1] if order[-1] == len(head.columns) else order)
    entries = [t for t in titles[len(order) :] if not _is_caption(head, t)]
    for title in entries:
        _check_conditions(head, title, bool(order), line.place)
    states = _entry_states(head, entries, line.place) if len(order) <= len(head.columns) else None
    if states and layout.states not in (None, states):
        raise SymbnError("these titles name other states than the titles above them", line.place, "Keep one line.")
    return replace(layout, states=states or layout.states, in_percent=layout.in_percent or "%" in titles)


def _plain_titles(head: Head, text: str) -> list[str]:
    """The titles of a line, with one spelling for a percentage and one for a probability, and no emphasis."""
    # A spreadsheet puts quotes round `P(A | B, E)`, for its comma.
    pieces = re.split(f"({QUOTED})", re.sub(rf'"({PROBABILITY}[^"]*)"', r"\1", text))
    for at in range(0, len(pieces), 2):
        piece = PERCENT.sub(lambda found: found[0] if _is_known(head, found[0]) else " % ", pieces[at])
        if head.child is None:
            own = rf"(?i)\b(?:u|utility|{re.escape(head.name)})\(([^()]*)\)"
            piece = re.sub(own, r"P(U|\1)", _CURRENCY.sub(" ", piece))
        else:
            piece = _SPELT_OUT.sub(r"P(\1\2\3)", piece.replace("$", ""))
        pieces[at] = re.sub(r"\*\*|`", "", piece)
    return [title.rstrip("?.") or title for title in titles_of("".join(pieces))]


def _is_known(head: Head, title: str) -> bool:
    """Whether a title is a name or a state of this table, which comes before anything else that it could mean."""
    is_state = head.child is not None and head.child.find(meaning(title)) is not None
    return is_state or fold(meaning(title)) in map(fold, head.names)


def _is_caption(head: Head, title: str) -> bool:
    is_over_labels = len(head.columns) < 2 and _OVER_ONE_COLUMN.fullmatch(fold(title))
    return bool(is_over_labels or _CAPTION.fullmatch(fold(title))) and not _is_known(head, title)


def _column_order(head: Head, titles: Sequence[str], cells: int) -> list[int]:
    """The columns that the first titles name: every parent's and perhaps the child's, or else none."""
    names, count, child = head.names, len(head.columns), head.child
    words = list(map(meaning, titles))
    are_states = child is not None and (_shortened_states(child, titles) or None not in map(child.find, words))
    if are_states and len(titles) != cells and sorted(words[:count]) != sorted(names[:count]):
        return []  # `F T` are states, even where a parent is called Fire.
    order, rest = permutation(names, words[: count + 1]), titles[count + 1 :]
    if child is not None and order and rest and all(_is_plain(head, title) for title in rest):
        return order
    # The corner `B\A` is for rows of B and columns of A.
    corner = re.fullmatch(r"([^\\/]+)[\\/](.+)", titles[count - 1]) if 0 < count <= len(titles) else None
    if corner and not is_quoted(corner[0]) and _named(names, corner[2]) == count:
        words[count - 1] = corner[1]
    return permutation(names[:count], words[:count])


def permutation(names: Sequence[str], words: Sequence[str]) -> list[int]:
    """The position of each word among the names, if they name each once."""
    order = [at for word in words if (at := _named(names, word)) is not None]
    return order if len(words) == len(names) == len(set(order)) else []


def _shortened_states(child: Variable, titles: Sequence[str]) -> list[int]:
    """The states, if there is one title for each, as `hi lo` are for high and low."""
    return permutation(child.states, list(map(meaning, titles)))


def _named(names: Sequence[str], word: str) -> int | None:
    """The one name that a word is, in any letter case, or else begins, as E does Earthquake."""
    for matches in (
        [at for at, name in enumerate(names) if name == word],
        [at for at, name in enumerate(names) if fold(name) == fold(word)],
        [at for at, name in enumerate(names) if word and fold(name).startswith(fold(word))],
    ):
        if matches:
            return matches[0] if len(matches) == 1 else None
    return None


def _is_own(head: Head, word: str) -> bool:
    """Whether a word names the table's own variable, or begins it and is not the whole name of a parent."""
    return _named(head.names, word) == len(head.columns) or (
        _named([head.name], word) == 0 and fold(word) not in map(fold, head.names)
    )


def _asked(title: str) -> tuple[bool, str, str]:
    """Whether a title is 1 − P(…), what stands before its bar, and what after. Without a P, all is before."""
    call = _CALL.fullmatch(title)
    return (bool(call[1]), call[2].strip(), call[3] or "") if call else (False, title, "")


def _is_plain(head: Head, title: str) -> bool:
    """Whether a title, such as `Prob` or `P(A | B)`, says only that entries stand under it."""
    subtracted, asked, _ = _asked(title)
    word = meaning(asked)
    if asked == title and head.child is not None and head.child.find(word) is not None:
        return False
    name, _, value = word.partition("=")
    is_any_state = head.child is not None and fold(value) == fold(name) and signed_state(head.child, value) is None
    if _is_own(head, name if is_any_state else word):  # As in `P(W = w)`.
        return not subtracted
    if head.child is None:
        return not subtracted and bool(_OVER_UTILITIES.fullmatch(fold(word)))
    return word == "%" or (asked == title and bool(_OVER_PROBABILITIES.fullmatch(fold(word))))


def _check_conditions(head: Head, title: str, has_columns: bool, place: Place) -> None:
    """After its bar, a title may only repeat the parents: in their order, unless the columns have titles too."""
    fixed = titles_of(_BRACKET.sub(r"\1 ", re.split("[|∣│]| given ", head.text, maxsplit=1)[-1]))
    given = [word for word in titles_of(_asked(title)[2]) if word.strip(".…·") not in ("", "and", "parents")]
    names, named = head.names[:-1], []
    for word in given:
        name, _, value = word.partition("=")
        if order := permutation(names, word) if len(given) == 1 else []:
            named += order  # As in `θ_A|BE`.
        elif (column := _named(names, meaning(name))) is not None and fold(value) in ("", fold(name)):
            named.append(column)
        elif word not in fixed:
            cause = f"the column title {title} has the condition {word}, which the table's first line does not have"
            raise SymbnError(cause, within(place, title), "The states of the parents belong at the start of each row.")
    if not has_columns and named != sorted(named):
        cause = f"the column title {title} has the parents in another order than the table's first line"
        raise SymbnError(cause, within(place, title), f"Put the titles {listing(names)} over their columns.")


def _entry_states(head: Head, titles: Sequence[str], place: Place) -> list[int] | None:
    """The states that the titles over the entries name, if they name any."""
    child = head.child
    if child is not None and len(titles) > 1 and (shortened := _shortened_states(child, titles)):
        return shortened
    states = [_state(head, title, place, titles) for title in titles]
    known = [state for state in states if state is not None]
    if child is None or not known:
        return None
    if len(states) == 2 and len(known) == 1 and child.true is not None:
        known = [child.true if state is None else state for state in states]  # As in `P(¬A)  P(A)`.
    if len(set(known)) < len(known):
        raise SymbnError("two of these titles are for the same state", place, "Give each state one column.")
    if len(known) not in (len(states), len(child.states)):
        raise _unclear(head, titles[states.index(None)], place, titles)
    return known


def _state(head: Head, title: str, place: Place, titles: Sequence[str]) -> int | None:
    """The state in a title such as `rain`, `a⁰`, `A=F` or `P(not A | B)`. `P(A)` names none."""
    subtracted, asked, _ = _asked(title)
    word, child = meaning(asked), head.child
    state = None if child is None or (word == child.name and asked != title) else child.find(word)
    if child is not None and state not in (None, child.true) and _is_own(head, word) and len(titles) == 1:
        cause = f"the column title {title} could mean {child.name} or its state {word}"
        hint = f"Write P({name_text(child.name)}) or P({setting_text([child], [state or 0])})."
        raise SymbnError(cause, within(place, title), hint)
    if state is None and _is_plain(head, title):
        # Under a first line for ¬A, the title P(A) must be seen to disagree.
        return child.true if child is not None and head.state is not None and _is_own(head, word) else None
    for spelling in (word, normalize("NFKC", word).replace("^", "")):  # `g¹` and `g^1` for the state g1.
        if child is not None and not subtracted and (state := signed_state(child, spelling)) is not None:
            return state
    event = _EVENT.fullmatch(asked)
    if child is None or event is None:
        raise _unclear(head, title, place, titles)
    sign, name, power, relation, value = event.groups()
    name, marked = meaning(name), False
    if _named(head.names, name) is None and child.find(name) is None:
        marked = name.endswith("'") or bool(unnegated(name))
        name = normalize("NFKC", unnegated(name) or name.removesuffix("'"))
        if value is None and name[-1:] in ("0", "1") and not _is_own(head, name) and _is_own(head, name[:-1]):
            name, value = name[:-1], name[-1]
    if _is_own(head, name) and value is not None:
        state = signed_state(child, meaning(value))
    elif _is_own(head, name) and child.true is not None:
        state = child.true
    else:
        state = child.find(name) if value is None and name not in head.names[:-1] else None
    negations = sum(map(bool, (subtracted, sign, power, marked, relation in ("!=", "≠"))))
    if state is None or (negations and len(child.states) != 2):
        raise _unclear(head, title, place, titles)
    return 1 - state if negations % 2 else state


def _unclear(head: Head, title: str, place: Place, titles: Sequence[str]) -> SymbnError:
    parents, child = head.names[:-1], head.child
    unknown = [t for t in titles if _named(head.names, meaning(t)) is None and not _is_plain(head, t)]
    is_parent = _named(parents, meaning(title)) is not None
    title = unknown[0] if is_parent and unknown else title
    cause = f"the column title {title} is not understood here"
    if is_parent and not unknown:
        cause = "these titles do not start with each parent once"
    hint = f"The titles are {listing(parents)}, in the order of the columns, and then " if parents else "The title is "
    if child is None:
        hint += f"{head.name}."
    else:
        hint += f"P({name_text(child.name)}), or one of {listing(child.states, 40)} over each column of entries."
        if child.states is BOOLEAN and len(titles) > 1 and all(re.fullmatch(WORD, t) and t in unknown for t in titles):
            hint += f" If these are its states, declare them: {name_text(child.name)}: {', '.join(titles)}"
    return SymbnError(cause, within(place, title), hint)
