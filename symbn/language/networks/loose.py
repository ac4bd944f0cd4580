"""Telling a .bn file of loose facts from a network, by the look of its statements."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from symbn.errors import IncompleteError, Source, SymbnError
from symbn.language.networks.cells import read_cells
from symbn.language.networks.outline import blocks
from symbn.language.networks.reading import draft_of
from symbn.language.networks.statements import SourceLine, Statement, sentences, source_lines, statements_in
from symbn.language.tokens import (
    APART,
    BAR,
    CALL,
    PROBABILITY,
    PROPERTY,
    QUOTED,
    RELATION,
    SETS,
    WORD,
    meaning,
    outside,
    split_outside,
)
from symbn.model.variable import Variable
from symbn.model.vocabulary import Vocabulary, fold, signed_state

_BETWEEN_FACTS = r"(?<=[\d%∅])(?:,?\s++and\s++|[,.]\s*+|\s++(?=P\([^()]*\)\s*=))(?=[^\W\d])"
# What joins events, and an event with none of that, such as `not A` or `W = sun`.
_COMPOUND = r"(?i)[,&∧∨∩∪∈<>(⊕]|\b(?:and|x?or|in)\b|\w\s+[un]\s"
_SIMPLE = rf"\s*(?:not\s|[-+−–¬~∼!])?\s*(?:{QUOTED}|{WORD})(?:\[[^]]*\])?\s*(?:(?:!?=|==|≠)\s*(?:{QUOTED}|[^\s,]+))?\s*"
_Kind = Literal["facts", "declaration", "comparison", "independence", "property", "let", "rule", "other"]


class Said(NamedTuple):
    """A statement. `outside` is its text with `□` for whatever is within brackets or quotes."""

    kind: _Kind
    line: SourceLine
    outside: str

    def split(self, pattern: str) -> list[str]:
        """The pieces between the pattern's matches outside brackets, with those matches between them."""
        return split_outside(pattern, self.line.text)


def said_in(source: Source) -> Iterator[Said]:
    """A line of prose may hold several: `P(A) = 0.3, P(B) = 0.5 and A _|_ B.`"""
    for whole in source_lines(source):
        for line in sentences(whole, _BETWEEN_FACTS):
            plain = outside(line.text)
            yield Said(_kind(plain), line, plain)


def _kind(plain: str) -> _Kind:
    if re.fullmatch("(?i:facts):?", plain):
        return "facts"
    if re.match(r"let\s+\w+\s*(?:[=~∼∈]|in\b)", plain):
        return "let"
    if re.search(rf"(?<![^\W\d]){PROBABILITY}", plain):
        is_single = re.search(rf"(?:{RELATION}).", plain) and not re.search(r":|^utility\s|^[^\W\d]\w*\s*=", plain)
        return "comparison" if is_single else "other"
    if re.search(APART, plain) or re.search(r"(?i)\bindependent(?:\s*\(|\s+(?:of|given|events)\b|\s*\||$)", plain):
        return "other" if ":" in plain else "independence"
    if re.search(rf"\s{PROPERTY}$|^{PROPERTY}\s*\(|{SETS}", plain) and ":" not in plain:
        return "property"
    if re.match(rf"{WORD}\s*:?=", plain):
        return "rule"
    is_declaration = re.fullmatch(r"(?!(?:decision|utility)\s)[^:=()]+:[^=]+|\S+\s+means\s.+", plain)
    return "declaration" if is_declaration else "other"


def stated_variables(said: Sequence[Said]) -> list[Variable]:
    """Those that are declared, and those whose own entries name their states. Unless these sum to 1, they conflict."""
    words, states = Vocabulary(declared := _declared(said)), dict[str, dict[str, None]]()
    for each in said:
        entry = re.fullmatch(rf"{PROBABILITY}\s*({WORD})\s*=\s*({QUOTED}|{WORD})\s*[])]\s*=[^(\[]+", each.line.text)
        if entry and words.variable(entry[1]) is None:
            states.setdefault(entry[1], {})[meaning(entry[2])] = None
    named = {name: own for name, own in states.items() if any(signed_state(Variable(name), s) is None for s in own)}
    return declared + [Variable(name, tuple(own)) for name, own in named.items() if len(own) > 1]


def _declared(said: Sequence[Said]) -> list[Variable]:
    """The network reader is given the declarations alone."""
    if not (lines := [each.line for each in said if each.kind == "declaration"]):
        return []
    found = list(statements_in(lines))
    # `B means Burglary` may be all that is said of B.
    found += [Statement("arcs", each.line, each.mentions) for each in found if each.kind == "means"]
    nodes = draft_of(blocks(found), lines[0].place.source).nodes
    return [Variable(node.name, tuple(node.states), long_name=node.long_name) for node in nodes]


def event_names(text: str) -> list[str]:
    """The words of an event that are no keywords or numbers, nor states after `=` or `in`; without their primes."""
    state = rf"(?:[=≠]\s*(?:{QUOTED}|[^\s,|)\]]+)|(?:\bin|[∈∉])\s*[({{[][^]}})]*)"
    words = re.findall(rf"{state}|({QUOTED}|{WORD}(?:\[[^]]*\])?)", text)
    plain = (word for word in words if not re.fullmatch(r"|(?i:and|x?or|not|given|in|do)|[\d.]+", word))
    return [meaning(word) if re.match(QUOTED, word) else meaning(word).rstrip("'") for word in plain]


def single_values(source: Source) -> list[Said]:
    """The statements, or none if one can only belong to a network. After the line `facts`, they all count."""
    is_told, said = re.search(r"(?im)(?:^|;)\s*facts:?\s*(?:[#;]|$)", source.text), []
    for each in said_in(source):
        if not is_told and (each.kind == "other" or not _has_one_value(each)):
            return []
        said.append(each)
    return said


def reason(said: Sequence[Said]) -> str | None:
    """Why these statements are facts; None if they are to be a network."""
    return "it has the line `facts`" if any(each.kind == "facts" for each in said) else next(_reasons(said), None)


def are_cells(said: Sequence[Said]) -> bool:
    """Whether they could be the entries of a joint table. If they make a whole one, that is what they are read as."""
    cells = [each for each in said if each.kind not in ("declaration", "let")]
    if len(cells) < 4 or not all(re.fullmatch(rf"{CALL}\s*=[^(\[=]+", each.outside) for each in cells):
        return False
    events = [each.split("=")[0][2:] for each in cells]
    is_joint = not re.search(rf"{BAR}|\bor\b|[∨∪]", " ".join(events))
    return is_joint and len({len(event_names(event)) for event in events}) == 1


def _has_one_value(said: Said) -> bool:
    """`P(W) = 0.5, 0.3, 0.2` has not."""
    value = said.split(RELATION)[-1]
    with suppress(SymbnError):
        if said.kind == "comparison" and not re.search(PROBABILITY, value):
            return value != "uniform" and len(read_cells(value, None, said.line.place)) == 1
    return True


def _reasons(said: Sequence[Said]) -> Iterator[str]:
    words = Vocabulary([])
    with suppress(SymbnError):  # Whichever reader it is will report this.
        words = Vocabulary(stated_variables(said))

    def variable(name: str) -> int | str:
        found, owners = words.variable(name), [o for sign in ("", "+", "-") for o in words.owners(sign + name)]
        return found if found is not None else owners[0][0] if owners else fold(name).replace(" ", "")

    conditions: dict[frozenset[int | str], tuple[frozenset[int | str], SourceLine]] = {}
    for kind, line, plain in said:
        if kind in ("independence", "property"):
            yield f"line {line.place.line} states {'an independence' if kind == 'independence' else 'a compound event'}"
        if kind == "comparison" and (head := re.match(rf"{PROBABILITY}(□*)", plain)):
            event, *given = re.split(BAR, line.text[slice(*head.span(1))], maxsplit=1)
            if not re.fullmatch(_SIMPLE, event) and re.search(_COMPOUND, event):
                yield f"line {line.place.line} gives a compound event"
            subject, own = (frozenset(map(variable, event_names(text))) for text in (event, "".join(given)))
            before, first = conditions.setdefault(subject, (own, line))
            if before != own and (names := event_names(event)):
                both = (f"{each.text} (line {each.place.line})" for each in (first, line))
                yield f"{names[0]} has two sets of conditions, in {' and '.join(both)}"


def hint_at_facts(said: Sequence[Said], error: SymbnError) -> None:
    """Where single values make no network, they may have been meant as facts."""
    if not (compared := [each for each in said if each.kind == "comparison"]) or any(s.kind == "rule" for s in said):
        return
    entry = rf"{CALL}\s*=(?!.*{PROBABILITY})"
    is_loose = any(not re.match(entry, each.outside) or re.search(r"\bor\b|[∨∪]", each.line.text) for each in compared)
    if is_loose or isinstance(error, IncompleteError) or re.search("cycle|depends on", error.cause):
        error.hint = f"{error.hint} If these are loose facts and no network, add the line `facts`.".strip()
