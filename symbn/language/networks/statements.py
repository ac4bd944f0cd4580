"""A .bn file cut into statements, each parsed as far as its `:` or `=`.

A large file has few shapes of statement, such as `P(x3 | x5, x7):`. So Lark parses each shape once, and the words
are put back afterwards.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count, product
from typing import NamedTuple

from msgspec import Struct

from symbn import limits
from symbn.errors import LimitError, Place, Source, SymbnError
from symbn.language.grammars import load
from symbn.language.syntax import Tree, parse
from symbn.language.tokens import (
    ANY_QUOTED,
    ARROW,
    CALL,
    KEYWORD,
    PROBABILITY,
    QUOTED,
    RELATION,
    UTILITY,
    WORD,
    WORDS,
    first_word,
    is_quoted,
    located,
    meaning,
    outside,
    within,
)
from symbn.model.spelling import composed, name_text
from symbn.model.variable import Variable
from symbn.patterns import regex

_LINE = regex(rf"#.*|(?=\S)((?:[^\n;#\"'“„‘]+|{ANY_QUOTED}|['“„‘])+)")
_BREAKS = regex("\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = regex("[\u200b\ufeff]")
# These four are for what `outside` gives. Titles are such as `P(B = T)  P(B = F)` or `P(B | A)  B  A`.
_TITLES = regex(rf"{CALL}(?:[\s,|]*{PROBABILITY}|(?:[\s,|]+[^\W\d]\w*(?:\[□*\]|-1)?)+[\s|]*$)")
_CHAINED = regex(rf"{CALL}\s*=\s*(?=[^\s=])")
_BETWEEN_ENTRIES = rf"(?<=[\w%)])(?:,?\s++and\s++|[,.]\s*+|\s++)(?={CALL}\s*=)"
_HEAD = regex("[^:=]*[:=]?")

_ARROW = regex(ARROW)
_OPENING = regex(f"{PROBABILITY}|{KEYWORD}")
_UTILITY = regex(rf"{UTILITY}[^()]+\)\s*[:=]")
_MEANS = regex(rf"means\s+({QUOTED}|(?![0-9 ]+$)\w[\w ]*)")
_LET = regex(r"let\s+(\w+)\s*(=|[~∼∈]|(?<=\s)(?i:in)\b)?\s*(.*)")
_NAME = rf"(?:{QUOTED}|(?!\d){WORD})"
_HIDDEN = regex(rf"(?i:hidden)(\s+{_NAME}(?:\s*,\s*{_NAME})*)")
_HIDDEN_STATE = regex(r"(?i):[^#;\n]*\bhidden\b")
RANGE = regex(r"(?<![^\s,{])([-−]?[0-9]{1,18}) *(?:\.\.\.?|…) *([-−]?[0-9]{1,18})(?![^\s,}])")  # 1..6
_WHOLE_TABLE = regex(rf"{PROBABILITY}(?!\s*[0-9.])(?:{QUOTED}|\[[-+−\w ]*\]|[^][()])+[])]")
_BLANK = regex('x[0-9]+|"[0-9]+"')
_KEYWORDS = frozenset(["P", "Pr", "p", "ℙ", "decision", "utility", "not"])
_STARTS = ("head", "states")
_BLANKS_ONLY = r"%override WORD: /\w(?:[-.]?\w)*/"
"""Enough for a shape. The full pattern is slow to compile, which Lark does for each place where a name can stand."""
_FORMS = "A statement is a probability such as P(A | B) = 0.9, states such as Sky: sun, rain, or an arc such as A -> B."


class Mention(Struct, frozen=True):
    """A name as it stands in a statement, with the sign before it and the state after it."""

    name: str
    quoted: bool
    place: Place
    sign: str = ""
    state: str | None = None
    unequal: bool = False
    is_any: bool = False
    """Whether it is followed by `= *`."""

    @property
    def at(self) -> Place:
        """The name itself, where it can be found in the statement."""
        found = re.compile(rf"(?<!\w){re.escape(self.name)}(?![\w(])").search(self.place.source.text, self.place.offset)
        inside = found is not None and found.start() < self.place.offset + self.place.length
        return self.place.source.at(found.start(), len(self.name)) if found and inside else self.place


class SourceLine(NamedTuple):
    text: str
    place: Place


class Statement(Struct, frozen=True):
    """`kind` is a rule of network.lark, `let`, `hidden`, `means`, `rule`, or `loose` for a row or a declaration.

    `mentions` are the names in order, `arcs` pairs of positions among them, and `rest` is what follows `:` or `=`.
    """

    kind: str
    line: SourceLine
    mentions: Sequence[Mention] = ()
    arcs: Sequence[tuple[int, int]] = ()
    ending: str = ""
    rest: str = ""
    states: tuple[str, ...] = ()
    """Those of a declaration that is not written, but follows from the statement in its `line`."""
    confounded: Sequence[tuple[int, int]] = ()
    """The pairs of positions that `<->` joins."""


def source_lines(source: Source) -> Iterator[SourceLine]:
    """The lines of a file, cut at semicolons and without their comments."""
    source = Source(source.name, _INVISIBLE.sub(" ", _BREAKS.sub("\n", composed(source.text))))
    for found in _LINE.finditer(source.text):
        if found[1]:
            yield SourceLine(text := found[1].rstrip(), Place(source, found.start(), len(text)))


def statements(source: Source) -> Iterator[Statement]:
    """Every statement of a file. Those that need the rest of the file to be understood are left `loose`."""
    return statements_in(list(source_lines(source)))


def statements_in(lines: Sequence[SourceLine]) -> Iterator[Statement]:
    """The same for some lines of one file."""
    whole = lines[0].place.source.text if lines else ""
    # Where `hidden` is a state, `hidden p` under a table is a row.
    table = re.search(PROBABILITY, whole) if _HIDDEN_STATE.search(whole) else None
    rows_from = table.start() if table else len(whole)
    for line in lines:
        text = line.text
        if _OPENING.match(text):
            yield from _entries(line)
        elif text[:6].lower() == "hidden" and line.place.offset <= rows_from and (names := _HIDDEN.fullmatch(text)):
            yield Statement("hidden", line, [mention_of(word, line.place) for word in WORDS.findall(names[1])])
        elif "means" in text and (found := _MEANS.fullmatch(first_word(text)[1])):
            yield Statement("means", line, [mention_of(first_word(text)[0], line.place)], rest=meaning(found[1]))
        elif _UTILITY.match(text) or (_ARROW.search(text) and _ARROW.search(re.sub(ANY_QUOTED, "", text))):
            yield parsed(line)
        else:
            yield Statement("loose", line)


def sentences(line: SourceLine, gaps: str) -> Iterator[SourceLine]:
    """The statements of a line of prose, such as `P(A) = 0.3, P(B) = 0.5 and P(C) = 0.1.`

    One ends at a last full stop or, once it has a relation, at the first of the `gaps` outside brackets and quotes.
    """
    (text, place), plain, start = line, outside(line.text), 0
    for gap in re.finditer(rf"{gaps}|(?<=[\w%)\]□∅'’′])\.$|$", plain):
        if gap.start() > start and (gap.end() == len(text) or re.search(RELATION, plain[start : gap.start()])):
            yield SourceLine(text[start : gap.start()], place.source.at(place.offset + start, gap.start() - start))
            start = gap.end()


def mention_of(word: str, place: Place) -> Mention:
    return Mention(meaning(word), is_quoted(word), place)


def _entries(line: SourceLine) -> list[Statement]:
    """What a line that starts with P(…) or a keyword says. `P(A) = P(B) = 0.5` is two statements in one place."""
    plain = outside(line.text)
    if _TITLES.match(plain):
        return [Statement("loose", line)]
    if plain.count("=") < 2 and not plain.endswith("."):
        return [parsed(line)]
    found = []
    for entry in sentences(line, _BETWEEN_ENTRIES):
        plain, heads, at = outside(entry.text), [], 0
        while head := _CHAINED.match(plain, at):
            heads.append(entry.text[at : head.end()])
            at = head.end()
        found += [parsed(entry._replace(text=head + entry.text[at:])) for head in heads or [""]]
    return found


def _split_head(text: str) -> tuple[str, str]:
    """The text up to and with its first `:` or `=` outside brackets and quotes, and the rest."""
    pieces = _HEAD.finditer(outside(text))
    end = next(pieces).end()
    # A utility has no brackets to hold the states of its parents, as in `utility U | Act = take: 20`.
    while text.startswith("utility") and text[end - 1] == "=" and (piece := next(pieces))[0].endswith((":", "=")):
        end = piece.end()
    return text[:end], text[end:].strip()


def parsed(line: SourceLine) -> Statement:
    """A line that is known not to be a row."""
    if let := _LET.fullmatch(line.text):
        name, sign, rest = let.groups()
        if not sign:
            raise SymbnError("let needs a letter, then = and its value", line.place, "Write it as in let p = 0.3.")
        return Statement("let", line, [mention_of(name, line.place)], ending=sign, rest=rest)
    head, rest = _split_head(line.text)
    if not _OPENING.match(head) and not head.endswith(":") and not (_ARROW.search(head) or _UTILITY.match(head)):
        raise _not_a_statement(line, head)
    # The grammar could not tell a utility's last `=` from one before a state.
    shown = head.removesuffix("=") if head.startswith("utility") else head
    tree, words = _tree_and_words("head", shown, line.place)
    if tree.kind == "conditional_joint":
        hint = "Give each of these variables its own table, as in P(A | C) and P(B | A, C)."
        raise SymbnError("a joint table cannot have a condition", line.place, hint)
    if tree.kind == "arcs":
        mentions = [_mention(name, words, line.place) for group in tree.children for name in group.children]
        return Statement("arcs", line, mentions, _arcs(tree, False), head[-1:], rest, confounded=_arcs(tree, True))
    names = [node for node in tree.children if node.kind != "EQUALS"]
    return Statement(tree.kind, line, [_mention(node, words, line.place) for node in names], [], head[-1:], rest)


def shared_with(statement: Statement) -> Statement | None:
    """The right side of `P(D2) = P(D1)`."""
    if statement.ending != "=" or not statement.rest.endswith((")", "]")) or not _WHOLE_TABLE.fullmatch(statement.rest):
        return None
    return parsed(SourceLine(statement.rest, within(statement.line.place, statement.rest)))


def _mention(node: Tree, words: Mapping[str, str], place: Place) -> Mention:
    if node.kind != "mention":
        return Mention(_word(node, words), node.kind == "QUOTED", place)
    sign, name, relation, value = node.children
    if value.kind == "ANY":
        if sign.text or relation.kind == "UNEQUAL":
            raise SymbnError("* stands for every state, so it takes no sign", place, "Write it as in B = *.")
        return Mention(_word(name, words), name.kind == "QUOTED", place, is_any=True)
    state, is_unequal = _word(value, words) if value.text else None, relation.kind == "UNEQUAL"
    return Mention(_word(name, words), name.kind == "QUOTED", place, meaning(sign.text), state, is_unequal)


def _arcs(tree: Tree, both_ways: bool) -> list[tuple[int, int]]:
    """The arcs of `A, B -> C <- D`, or else its `<->`, as pairs of positions among its names."""
    positions = count()
    groups = [[next(positions) for _ in group.children] for group in tree.children[::2]]
    return [
        (left, right) if arrow.kind == "FORWARD" else (right, left)
        for lefts, arrow, rights in zip(groups, tree.children[1::2], groups[1:], strict=False)
        for left, right in product(lefts, rights)
        if (arrow.kind == "BOTH_WAYS") == both_ways
    ]


def declared(statement: Statement) -> Variable:
    """The variable of a declaration or a decision."""
    name, place, rest = statement.mentions[0].name, statement.line.place, statement.rest
    if statement.states:
        return Variable(name, statement.states)
    if statement.kind == "decision" and statement.ending != ":":
        return Variable(name, decision=True)
    if not rest:
        raise SymbnError(f"{name} has no states", place, f"List them, as in {name_text(name)}: yes, no.")
    place = place.source.at(place.offset + place.length - len(rest), len(rest))
    if found := re.fullmatch(r"{?([0-9]+),[0-9, ]*(?<![0-9])(?:\.\.\.|…)[, ]+([0-9]+)}?", rest):
        raise SymbnError("these dots are not a range", place, f"For every whole number, write {found[1]}..{found[2]}.")
    # A range is parsed as its first number.
    pieces = re.split(f"({ANY_QUOTED})", rest)
    ranges = {found[1].replace("−", "-"): found for piece in pieces[::2] for found in RANGE.finditer(piece)}
    pieces[::2] = [RANGE.sub(r"\1", piece) for piece in pieces[::2]]
    tree, words = _tree_and_words("states", "".join(pieces), place)
    states: list[str] = []
    for word in (_word(state, words) for state in tree.children):
        states += _whole_numbers(ranges[word], limits.RANGE_STATES - len(states), place) if word in ranges else [word]
    return Variable(name, tuple(states), statement.kind == "decision")


def _whole_numbers(found: re.Match[str], most: int, place: Place) -> list[str]:
    first, last = (int(end.replace("−", "-")) for end in found.groups())
    if last < first:
        raise SymbnError(f"the range {found[0]} is empty", within(place, found[0]), f"Write {last}..{first}.")
    if last - first >= most:
        raise LimitError(f"this range is past the limit of {limits.RANGE_STATES:,} states", within(place, found[0]))
    return list(map(str, range(first, last + 1)))


def _not_a_statement(line: SourceLine, head: str) -> SymbnError:
    hint = _FORMS
    if hidden := [each for each in line.text if not each.isprintable() and not each.isspace()]:
        hint = f"It has the invisible character U+{ord(hidden[0]):04X}. Remove that, or type the line again."
    elif re.search(r"(?<!\w)\d", head):
        hint = "If it is a row, put it straight under the first line of its table, which ends in a colon."
    return SymbnError("this line is neither a statement nor a row of a table", line.place, hint)


def _tree_and_words(start: str, text: str, place: Place) -> tuple[Tree, dict[str, str]]:
    """The tree of a text's shape, and the words that belong in its blanks."""
    pieces = WORDS.split(text)
    words = {}
    for at in range(1, len(pieces), 2):
        blank = _blank(pieces[at], at)
        words[blank], pieces[at] = pieces[at], blank
    # Only `_|_` leaves an underscore in a shape, where it would pass for a word.
    if "_" not in (shape := "".join(pieces)):
        with suppress(SymbnError):
            return _parse_shape(start, shape), words
    with located(place):
        parse(load("network", _STARTS), start, text)  # The same mistake, quoted from the text itself.
    raise SymbnError("these names cannot be told apart", within(place, text), "Put commas between them.")


def _blank(word: str, at: int) -> str:
    """What stands for a word in a shape. Keywords stay, and so does a quote that is never closed."""
    if is_quoted(word):
        return f'"{at}"' if re.fullmatch(QUOTED, word) else '"'
    return word if word in _KEYWORDS or word.lower() in ("given", "and") else f"x{at}"


@lru_cache(maxsize=512)
def _parse_shape(start: str, shape: str) -> Tree:
    return parse(load("network", _STARTS, _BLANKS_ONLY), start, shape)


def _word(token: Tree, words: Mapping[str, str]) -> str:
    """What a token of a shape means. `don't` fills two blanks, since a word ends at its prime."""
    return meaning(words.get(token.text) or _BLANK.sub(lambda blank: words[blank[0]], token.text))
