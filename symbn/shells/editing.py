"""Changing a network's text one statement at a time. Every comment, and every line not concerned, stays as it is."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from symbn.errors import Place, Source, SymbnError, suggestion
from symbn.language.networks.outline import Section, blocks, opens_table, with_implied
from symbn.language.networks.scope import reference, scope
from symbn.language.networks.spotting import DEFINER
from symbn.language.networks.statements import SourceLine, Statement, shared_with, source_lines, statements
from symbn.language.networks.tables import read_rows
from symbn.language.tokens import LETTER, split_outside
from symbn.model.model import Model
from symbn.model.names import match_variable
from symbn.model.spelling import arc_text, composed, name_text
from symbn.model.vocabulary import Vocabulary, fold

_GONE = "\0"
_COMMENT = re.compile(r"[ \t]*#.*|")
_SEMICOLON = re.compile(r"[ \t]*;")
_Span = tuple[int, int]
_Subject = tuple[str, str]
"""The kind of thing that a statement defines, and its name."""


class _GivenRow(NamedTuple):
    """The entries that one line of a block gives, by the states of the parents and of the child."""

    given: Hashable
    states: frozenset[int]
    place: Place
    block: Section


def appended(old: str, new: str) -> str:
    """The old text, with the new on lines of its own."""
    return f"{old}\n{new}\n" if old and not old.endswith("\n") else f"{old}{new}\n"


def add(old: str, new: str) -> tuple[str, list[str]]:
    """Append statements. One that says again what an earlier one said replaces it, and takes its place in the order.

    Gives the new text, and the first line of each thing that was replaced.
    """
    found, text = _outline(appended(old, new))
    old_length, words = len(composed(appended(old, ""))) - 1, _vocabulary(found)
    touched = {_subject(words, block.statement) for block in found if _start(block) >= old_length}
    concerned = _defining(found, words, touched)
    if (parted := _apart(text, found, concerned)) != text:
        new = parted.split("\n", text.count("\n", 0, old_length))[-1]
        return add(parted.removesuffix(new), new.removesuffix("\n"))
    standing: dict[_Subject | None, dict[Hashable, list[_GivenRow]]] = {}
    parents: dict[_Subject | None, set[str]] = {}
    rows_left: dict[int, int] = {}
    edits: dict[_Span, _Span | str] = {}
    replaced: list[str] = []
    for block in concerned:
        subject = _subject(words, block.statement)
        rows, earlier = _rows(words, block), standing.setdefault(subject, {})
        named = block.statement.mentions[0 if block.statement.kind == "joint" else 1 :]
        family = {_canonical(words, mention.name, mention.sign) for mention in named}
        if _start(block) < old_length:
            gone = []
        elif _is_whole(block.statement) or (parents.get(subject) != family and not _are_apart(earlier, rows)):
            gone = [row for same in earlier.values() for row in same]
        else:
            gone = _overridden(earlier, rows)
        for row in gone:
            earlier[row.given].remove(row)
            rows_left[_start(row.block)] -= 1
            edits[_span(row.place)] = ""
        for old_start, row in {_start(row.block): row for row in reversed(gone)}.items():
            head = row.block.statement.line
            replaced.append(text[slice(*_span(row.place))] if rows_left[old_start] else head.text)
            if not rows_left[old_start]:
                edits |= {_span(place): "" for place in _places(row.block)}
                if _extent(block, text) not in edits and old_start < old_length:
                    edits |= {_span(head.place): _extent(block, text), _extent(block, text): ""}
        parents[subject], rows_left[_start(block)] = family, len(rows)
        for row in rows:
            earlier.setdefault(row.given, []).append(row)
    return _edited(text, edits), replaced


def remove(text: str, name: str, *, only_table: bool) -> str:
    """Remove all that defines a name, and its arcs. With `only_table` the variable stays, and so do its arcs."""
    found, text = _outline(text)
    words = _vocabulary(found)
    meant = _canonical(words, name)
    kinds = ("probability",) if only_table else ("probability", "declaration", "utility", "means")
    concerned = _defining(found, words, [("let", name), *((kind, meant) for kind in kinds)])
    if (parted := _apart(text, found, concerned)) != text:
        found, text = _outline(parted)
    subjects = [_subject(words, block.statement) for block in found]
    for statement, _ in found:
        names = [_canonical(words, mention.name, mention.sign) for mention in statement.mentions]
        if statement.kind == "joint" and meant in names:
            hint = "Type the table again with the cells that you want, or start afresh with `new`."
            raise SymbnError(f"{name} is in a joint table, and cannot be removed by itself", statement.line.place, hint)
    doomed = [block for block, subject in zip(found, subjects, strict=True) if subject in [(k, meant) for k in kinds]]
    edits: dict[_Span, _Span | str] = {_span(place): "" for block in doomed for place in _places(block)}
    if only_table and doomed:
        head = doomed[0].statement
        parents = [name_text(_canonical(words, mention.name, mention.sign)) for mention in head.mentions[1:]]
        stays = "" if ("declaration", meant) in subjects else f"{name_text(meant)}: T, F"
        edits[_span(head.line.place)] = f"{', '.join(parents)} -> {name_text(meant)}" if parents else stays
    for statement, _ in found if not only_table else ():
        names = [_canonical(words, mention.name) for mention in statement.mentions]
        if statement.kind == "arcs" and meant in names:
            left = [(names[tail], names[head]) for tail, head in statement.arcs]
            arcs = (arc_text(tail, head) for tail, head in left if meant not in (tail, head))
            pairs = [[names[end] for end in pair] for pair in statement.confounded]
            causes = (" <-> ".join(map(name_text, pair)) for pair in pairs if meant not in pair)
            edits[_span(statement.line.place)] = "; ".join([*arcs, *causes])
        if statement.kind == "hidden" and meant in names:
            kept = (f"hidden {name_text(other)}" for other in names if other != meant)
            edits[_span(statement.line.place)] = "; ".join(kept)
    if not edits and not only_table:
        values = [block for block, subject in zip(found, subjects, strict=True) if subject == ("let", name)]
        edits = {_span(block.statement.line.place): "" for block in values}
    if not edits:
        known = [subject[1] for subject in subjects if subject and subject[1] != meant]
        wanted = f"table for {name}" if only_table else name
        raise SymbnError(f"there is no {wanted} to remove", hint=suggestion(name, known))
    return _edited(text, edits)


def rewritten(text: str, change: Callable[[SourceLine], str]) -> str:
    """The text with each of the language's lines changed. Comments stay, and a line that is left empty goes."""
    edits: dict[_Span, _Span | str] = {}
    for line in source_lines(Source("", text)):
        text = line.place.source.text
        if (new := change(line)) != line.text:
            edits[_span(line.place)] = new
    return _edited(text, edits) if edits else text


def restates(model: Model, new: str) -> bool:
    """Whether some statements give a table, the states or a value of what a whole network already has."""
    try:
        heads = [statement for statement, _ in _outline(new)[0]]
    except SymbnError:
        return False
    letters = [each.mentions[0].name for each in heads if each.kind == "let"]
    names = [each.mentions[0].name for each in heads if each.kind in ("probability", "rule", "declaration", "decision")]
    has_value = any(letter in model.values or letter in model.lets for letter in letters)
    return has_value or any(match_variable(model, name) is not None for name in names)


def declares(new: str) -> bool:
    """Whether some statements list a variable's states."""
    return any(statement.kind in ("declaration", "decision") for statement, _ in _outline(new)[0])


def is_empty(text: str) -> bool:
    return next(source_lines(Source("", text)), None) is None


def _outline(text: str) -> tuple[list[Section], str]:
    """The statements, and the text as their places count it."""
    found = blocks(each for statement in statements(Source("", text)) for each in _by_letter(statement))
    return found, found[0].statement.line.place.source.text if found else text


def _by_letter(statement: Statement) -> Iterator[Statement]:
    """`let p = 0.3, q = 0.4` is two statements in one place, as `P(A) = P(B) = 0.5` is."""
    if statement.kind != "let":
        yield statement
        return
    first, *others = split_outside(rf",(?=\s*{LETTER})", statement.line.text)[::2]
    for each in statements(Source("", "; let ".join([first, *others]))):
        yield replace(each, line=SourceLine(each.line.text, statement.line.place))


def _defining(found: Sequence[Section], words: Vocabulary, subjects: Collection[_Subject | None]) -> list[Section]:
    return [block for block in found if (subject := _subject(words, block.statement)) and subject in subjects]


def _apart(text: str, found: Sequence[Section], concerned: Sequence[Section]) -> str:
    """Put semicolons between the statements of each line that is concerned, so that one can go alone.

    Such lines are `X, Y: a, b`, `P(A) = P(B) = 0.5` and `P(A) = 0.3 and P(B) = 0.5.`
    """
    starts, edits = list(map(_start, found)), dict[_Span, _Span | str]()
    for start in map(_start, concerned):
        margin = text.rfind("\n", 0, start) + 1
        for line in source_lines(Source("", text[margin : text.find("\n", start) + 1 or None])):
            begin, end = (margin + at for at in _span(line.place))
            own = [block.statement.line.text for block in found[bisect_left(starts, begin) : bisect_left(starts, end)]]
            if begin <= start < end and own != [line.text]:
                edits[begin, end] = "; ".join(own)
    return _edited(text, edits) if edits else text


def _vocabulary(found: list[Section]) -> Vocabulary:
    """The variables, each by its last declaration."""
    heads = [block.statement for block in with_implied(found)]
    kinds = {"declaration": "states", "decision": "states", "means": "name"}
    last = {(kinds[s.kind], s.mentions[0].name): s for s in heads if s.kind in kinds}
    return scope([s for s in heads if s.kind not in kinds or last[kinds[s.kind], s.mentions[0].name] is s])[0]


def _canonical(words: Vocabulary, name: str, sign: str = "") -> str:
    """The variable that a word is, or is a state of."""
    found = [words.variable(name), words.variable(name.rstrip("'")), *(v for v, _ in words.owners(sign + name))]
    return next((words.variables[variable].name for variable in found if variable is not None), fold(name))


def _subject(words: Vocabulary, statement: Statement) -> _Subject | None:
    mention = statement.mentions[0]
    match statement.kind:
        case "probability" | "utility":
            return statement.kind, _canonical(words, mention.name, mention.sign)
        case "rule":
            return "probability", _canonical(words, mention.name)
        case "declaration" | "decision":
            return "declaration", mention.name
        case "joint":
            return "joint", ", ".join(sorted(_canonical(words, each.name, each.sign) for each in statement.mentions))
        case "means":
            return "means", _canonical(words, mention.name)
        case "let":
            return "let", mention.name
    return None


def _is_whole(statement: Statement) -> bool:
    """Whether a statement says all there is to say of its subject."""
    is_table = opens_table(statement) or statement.rest.lower() == "uniform" or shared_with(statement) is not None
    is_table |= statement.kind == "probability" and bool(re.match(DEFINER, statement.rest))
    is_partial = not is_table or any(mention.sign or mention.state for mention in statement.mentions)
    return statement.kind not in ("probability", "joint", "utility") or not is_partial


def _are_apart(earlier: Mapping[Hashable, list[_GivenRow]], rows: Sequence[_GivenRow]) -> bool:
    """Whether rows with other parents are for other cases than the earlier ones, as `A | F` and `A | G, ¬F` are."""
    pairs = ((given, row.given) for given, same in earlier.items() if same for row in rows)
    return all(
        isinstance(a, frozenset) and isinstance(b, frozenset) and len(dict(a | b)) < len(a | b) for a, b in pairs
    )


def _overridden(earlier: Mapping[Hashable, list[_GivenRow]], rows: Sequence[_GivenRow]) -> list[_GivenRow]:
    """The earlier rows whose entries are all given again."""
    states: dict[Hashable, frozenset[int]] = {}
    for row in rows:
        states[row.given] = states.get(row.given, frozenset()) | row.states
    touched = [row for given in states for row in earlier.get(given, ()) if row.states & states[given]]
    if any(row.states - states[row.given] for row in touched):
        hint = "Give the whole row. To try one value in a question, add a clause such as `with P(B) = 0.1`."
        raise SymbnError("this changes one entry of a row, and leaves the others unclear", rows[0].place, hint)
    return touched


def _rows(words: Vocabulary, block: Section) -> list[_GivenRow]:
    """A statement that is no table, or does not fit the states yet, counts as one row that is known by its head."""
    statement = block.statement
    with suppress(SymbnError):
        if statement.kind == "joint" and not opens_table(statement):
            named = (reference(words, mention) for mention in statement.mentions)
            cell = frozenset((v, words.variables[v].true if state is None else state) for v, state in named)
            return [_GivenRow(cell, frozenset([0]), statement.line.place, block)]
        if statement.kind in ("probability", "utility") and (rows := list(_read_rows(words, block))):
            return rows
    head = tuple((mention.name, mention.sign, mention.state) for mention in statement.mentions)
    return [_GivenRow(head, frozenset([0]), statement.line.place, block)]


def _read_rows(words: Vocabulary, block: Section) -> Iterator[_GivenRow]:
    statement, is_utility = block.statement, block.statement.kind == "utility"
    given = [reference(words, mention) for mention in statement.mentions[1:]]
    variable, state = (0, None) if is_utility else reference(words, statement.mentions[0])
    child = None if is_utility else words.variables[variable]
    size = len(child.states) if child else 1

    def covered(states: Sequence[int] | None) -> frozenset[int]:
        """One entry of two settles the other."""
        return frozenset(range(size) if states is None or size == 2 else states)

    fixed = {(v, s) for v, s in given if s is not None}
    free = [v for v, s in given if s is None]
    if not opens_table(statement):
        anys = {v for (v, _), mention in zip(given, statement.mentions[1:], strict=True) if mention.is_any}
        trues = {(v, words.variables[v].true or 0) for v in free if v not in anys}
        yield _GivenRow(
            frozenset(fixed | trues), covered(None if state is None else [state]), statement.line.place, block
        )
        return
    columns = [words.variables[v] for v in free]
    for row in read_rows(statement.mentions[0].name, columns, child, block.lines, state, statement.line.text):
        states = row.states if state is None else [state]
        yield _GivenRow(frozenset(fixed | set(zip(free, row.label, strict=True))), covered(states), row.place, block)


def _start(block: Section) -> int:
    return block.statement.line.place.offset


def _places(block: Section) -> list[Place]:
    return [line.place for line in (block.statement.line, *block.lines)]


def _span(place: Place) -> _Span:
    return place.offset, place.offset + place.length


def _extent(block: Section, text: str) -> _Span:
    """From a statement's start to the end of its last row, and of the comment after that."""
    end = _span(_places(block)[-1])[1]
    comment = _COMMENT.match(text, end)
    return _start(block), comment.end() if comment else end


def _edited(text: str, edits: Mapping[_Span, _Span | str]) -> str:
    """Put a string or another span in place of each span. A line with nothing left on it goes."""
    parts, at = [], 0
    for (begin, end), put in sorted(edits.items(), key=lambda edit: (edit[0][0], -edit[0][1])):
        if begin >= at:
            new = (put or _GONE) if isinstance(put, str) else text[slice(*put)]
            if "#" in new.rpartition("\n")[2] and _SEMICOLON.match(text, end):
                new += f"\n{_GONE}"  # Or its comment would take in the statements after it.
            parts += [text[at:begin], new]
            at = end
    lines = "".join([*parts, text[at:]]).split("\n")
    kept = "\n".join(line for line in lines if _GONE not in line or line.strip(f"{_GONE}; \t"))
    return re.sub(rf"{_GONE}[; \t]*", "", kept)
