"""Parsing with a limit on nesting, and syntax errors in plain words."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from lark import Lark, ParseTree, Token, UnexpectedInput, UnexpectedToken
from msgspec import Struct

from symbn import limits
from symbn.algebra.digits import exact_text
from symbn.catalogue import FUNCTIONS
from symbn.errors import LimitError, Place, Source, SymbnError, listing, suggestion
from symbn.language.tokens import ANY_QUOTED, CLAUSES, CURRENCY, LETTER, QUOTED, WORD

_NESTS = frozenset(
    ["bracketed", "signed", "power", "formula_call", "partial", "prefixed", "group", "set", "action", "separation"]
).union(["braced", "fraction", "vector"])
# No level of nesting holds more than this on the parser's stack, so a deeper stack is refused without reading on.
_STACK_PER_LEVEL = 12
_CHARACTERS_MENDED, _MOST_REPAIRS = 1000, 30
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_SCALES = {"k": 10**3, "K": 10**3, "m": 10**6, "M": 10**6, "bn": 10**9}
PAYOFF_HINT = "To change a payoff, make it a letter in the file, as with let u = 100, and name that letter."
_EXPECTED = {
    "WORD": "a name",
    "STATE": "a state",
    "NUMBER": "a number",
    "LETTER": "a letter",
    "_PROBABILITY": "P(...)",
    "TIMES": "an operator",
    "EQUALS": "'='",
    "COMMA": "','",
    "COLON": "':'",
    "_BAR": "'|'",
    "_GIVEN": "'|'",
    "_APART": "'_|_'",
    "_BY": "'/ ∂'",
    "FORWARD": "'->'",
    "_OR": "'and', 'or'",
    "IN": "'in'",
    "RPAR": "')'",
    "RSQB": "']'",
    "RBRACE": "'}'",
    "_WITH": "a clause",
    "_WITHIN": "a clause",
    "$END": "the end",
}


class Tree(Struct, frozen=True):
    """A rule with its children, or a terminal with its text. An optional part that was left out is `nothing`."""

    kind: str
    source: Source
    children: Sequence["Tree"] = ()
    text: str = ""
    offset: int = 0

    def walk(self) -> list["Tree"]:
        """This node and all below it, the deepest first."""
        nodes = [self]
        for node in nodes:
            nodes += reversed(node.children)
        return nodes[::-1]

    @property
    def place(self) -> Place:
        """From the first to the last of the terminals that it keeps."""
        terminals = [node for node in self.walk() if node.text]
        start = min((node.offset for node in terminals), default=0)
        return self.source.at(start, max((node.offset + len(node.text) for node in terminals), default=1) - start)

    def error(self, cause: str, hint: str = "") -> SymbnError:
        return SymbnError(cause, self.place, hint)


class _Stop(NamedTuple):
    """A text, cut where the parser stopped, and the terminals that it could have taken there."""

    before: str
    after: str
    accepted: set[str]


def parse(parser: Lark, start: str, text: str, read: Callable[[Tree], object] = lambda _: None) -> Tree:
    """The tree of a text. A repair is hinted at only if the text with it parses, and `read` accepts that tree."""
    if isinstance(tree := _attempt(parser, start, text), Tree):
        return tree
    mending = _mending_hint(parser, start, tree, read) if len(text) <= _CHARACTERS_MENDED else ""
    raise _syntax_error(tree, mending, in_question=start not in ("formula", "head", "states"))


def _attempt(parser: Lark, start: str, text: str) -> Tree | _Stop:
    source, reading = Source("", text), parser.parse_interactive(text, start)

    def node(part: ParseTree | Token | None, depth: int) -> Tree:
        if part is None:
            return Tree("nothing", source)
        if isinstance(part, Token):
            return Tree(part.type.removeprefix("NEXT_"), source, (), part.value, part.start_pos or 0)
        if (depth := depth + (_sums_in(part) if part.data == "product" else part.data in _NESTS)) > limits.NESTING:
            raise _too_deep(source.at(0, len(text)))
        children = []
        for child in part.children:  # A comprehension would double the depth of Python's stack.
            children.append(node(child, depth))
        return Tree(str(part.data), source, children)

    try:
        for token in reading.iter_parse():
            if len(reading.parser_state.state_stack) > _STACK_PER_LEVEL * limits.NESTING:
                raise _too_deep(source.at(token.start_pos or 0, 1))
        return node(reading.feed_eof(), 0)  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        offset = len(text.rstrip()) if at_end else error.pos_in_stream or 0
        return _Stop(text[:offset], text[offset:], reading.accepts())  # type: ignore[no-untyped-call]


def _sums_in(product: ParseTree) -> int:
    """Each run of Σ governs the rest of its product, as a bracket would."""
    return sum(is_big for is_big, _ in groupby(getattr(child, "data", "") == "big" for child in product.children))


def _too_deep(place: Place) -> LimitError:
    cause = f"brackets, signs, powers and sums are nested more than {limits.NESTING} deep, which is the limit"
    return LimitError(cause, place)


def _open_brackets(text: str) -> list[int]:
    """The offsets of the brackets that the text leaves open."""
    opened: list[int] = []
    for found in re.finditer(rf"{ANY_QUOTED}|#.*|[][(){{}}]", text):
        if found[0] in _CLOSING:
            opened.append(found.start())
        elif found[0] in _CLOSING.values() and opened:
            opened.pop()
    return opened


def _syntax_error(stop: _Stop, mending: str, in_question: bool) -> SymbnError:
    before, after, accepted = stop
    source, offset, opened = Source("", before + after), len(before), _open_brackets(before)
    if len(opened) > limits.NESTING:
        return _too_deep(source.at(opened[limits.NESTING], 1))
    match = re.match(rf"{QUOTED}|{WORD}|.", after, re.DOTALL)
    found = match[0] if match else ""
    here = source.at(offset, len(found))
    if not found and opened:
        bracket = before[opened[-1]]
        hint = f"Add the '{_CLOSING[bracket]}' that belongs to it."
        return SymbnError(f"this bracket '{bracket}' is never closed", source.at(opened[-1], 1), hint)
    if found in _CLOSING.values() and not opened:
        return SymbnError(f"this bracket '{found}' closes nothing", here, "Remove it, or add the one that opens it.")
    if found in ('"', "“", "„"):
        return SymbnError("this quote is never closed", here, "Add the closing quote on the same line.")
    called = re.search(r"(?i)\b(?:M?EU|VPI)\s*\(.*(?:,|\bwith|\bover|\bof)\s+(\w+)\([^()]*$", before[-200:] + found)
    if called and not re.fullmatch(rf"(?i)Pr?|{'|'.join(FUNCTIONS)}", called[1]):
        return SymbnError(f"{called[1]}(...) is no letter or table entry", here, PAYOFF_HINT)
    last = re.search(rf"(?<!\w){LETTER}(?=\s*$)", before[-100:])
    if found in ("(", "[") and last and "TIMES" in accepted and not mending:
        hint = "An entry is exact, so it may use only + - * / and whole powers."
        if in_question:
            hint = function_hint(last[0])
        name = source.at(max(0, offset - 100) + last.start(), len(last[0]))
        if in_question or last[0] not in ("P", *FUNCTIONS):
            return SymbnError(f"there is no function {last[0]}", name, hint)
    expected = listing(dict.fromkeys(words for name, words in _EXPECTED.items() if name in accepted), 20, "or")
    expected = expected or listing([f"'{b}'" for n, b in (("LBRACE", "{"), ("LSQB", "[")) if n in accepted], last="or")
    shown = repr(found[:40]) if found else "nothing more"
    return SymbnError(f"expected {expected}, but found {shown}", here, _hint(before, after, found, accepted) or mending)


def function_hint(name: str) -> str:
    return suggestion(name, FUNCTIONS) or f"The functions are {listing(['P', *FUNCTIONS], 100)}."


def _hint(before: str, after: str, found: str, accepted: set[str]) -> str:
    """The likeliest mistake behind an unexpected word or sign."""
    is_word = bool(re.match(r"[\w\"“]", found))
    if re.search(r"\d,\d*$", before[-40:] + after[:1]) and re.match(r",?\d", after):
        return "Write a decimal with a point, as in 0.25, and a large number without commas."
    if re.match("[²³¹¼-¾⁰-ⁿ⅐-↉]", found):
        return "Write a power as p^2 and a fraction as 1/2."
    if is_word and re.search(r"\b(?:NOT|Not)\s+$", before[-40:]):
        return "Write not in lower case."
    if is_word and re.search(r"(?i)[(|,]\s*no\s+$", before[-40:]):
        return f"For an event that does not happen, write not {found}."
    number = re.search(r"(?<![\w.])[0-9]{1,12}(?:\.[0-9]{1,12})?(?= ?$)", before[-40:])
    if command := re.match(r"\\[A-Za-z]+", after):
        return f"LaTeX's {command[0]} is not read here. A question may have \\sum, \\frac, \\mid, \\neg and the like."
    is_amount = (number and "TIMES" in accepted) or ("NUMBER" in accepted and re.match(r".[-−]?\.?\d", after))
    if is_amount and re.fullmatch(CURRENCY, found):
        return "Write an amount as a plain number, without its currency."
    if number and found in _SCALES and "TIMES" in accepted:
        in_full = exact_text(Fraction(number[0]) * _SCALES[found])
        return f"Write {in_full} if that is the number meant, or {number[0]}*{found} if {found} is a letter."
    if found == "^" and "TIMES" not in accepted:
        return "Write a complement as ~A, and a state such as a^1 by its name: A = 1, or a1 if it is declared so."
    if found in ("=", "∝") and re.search(r"[)\]]\s*[=∝]", before) and "_WITH" in accepted:
        return "A question has one = or ∝. Ask each step of a chain by itself."
    if found == "≈":
        return "To check a value, write ==. A rounded one is recognised."
    if is_word and "_WITH" in accepted:
        clauses = {clause.split()[0]: clause for clause in CLAUSES}
        if nearest := suggestion(found, [*clauses, "before"]):
            return re.sub(r"\w+(?=\?)", lambda word: clauses.get(word[0], word[0]), nearest)
    if found in ("|", "∣", "given") and accepted.isdisjoint(["_BAR", "_GIVEN"]) and accepted & {"RPAR", "_WITH"}:
        return "P(...) has one bar, inside it. Join observations with commas, and alternatives with 'or'."
    return ""


def _mending_hint(parser: Lark, start: str, first: _Stop, read: Callable[[Tree], object]) -> str:
    """The hint of the first repair that makes the text right, when it is made wherever the parser stops."""
    for repair, hint in _REPAIRS:
        stop = first
        with suppress(SymbnError):
            for _ in range(_MOST_REPAIRS):
                if (mended := repair(*stop)) is None:
                    break
                if isinstance(tree := _attempt(parser, start, mended), Tree):
                    read(tree)
                    return hint
                stop = tree
    return ""


def _with_times(before: str, after: str, accepted: set[str]) -> str | None:
    """Two numbers side by side are no product, and nor are a number and a word, or a word and its brackets."""
    is_prose = re.search(r"[A-Za-z]{3}\s*$", before) or re.match(r"[A-Za-z]{3,}(?![\w(])", after)
    is_product = re.match(r"[^\W\d]|[(\[]", after) or (before.rstrip().endswith(")") and after[:1].isdigit())
    if "TIMES" in accepted and is_product and (not is_prose or re.search(r"(?:^|[^\w.])[\d.]+$", before)):
        return f"{before}*{after}"
    return None


def _with_comma(before: str, after: str, accepted: set[str]) -> str | None:
    return f"{before},{after}" if "COMMA" in accepted and before.endswith((" ", "\t")) else None


def _with_quotes(before: str, after: str, _: set[str]) -> str | None:
    """Round all that stands between the nearest signs that part one name from the next."""
    start, end = re.search(r"[^,|=:()[\]{}\"]*$", before), re.match(r"[^,|:()[\]{}\"]+?(?=\s+!?=|[,|:)\]}]|$)", after)
    if start is None or end is None:
        return None
    return f'{before[: start.start()]}"{(start[0] + end[0]).strip()}"{after[end.end() :]}'


_REPAIRS = (
    (_with_times, "Multiplication needs its *, as in 2*p or P(a)*P(b)."),
    (_with_comma, "Put commas between names, or quotes round one that has spaces."),
    (_with_quotes, 'Put quotes round a name or state that has spaces or signs, as in "<5".'),
)
