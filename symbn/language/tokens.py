"""Words as they are typed: the grammars' own patterns, quotes and their escapes, and the keywords."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from symbn.catalogue import FUNCTIONS
from symbn.errors import Place, Source, SymbnError
from symbn.language.grammars import grammar_text
from symbn.model.questions import EXACT_METHODS, HEURISTICS, SAMPLERS
from symbn.model.spelling import ESCAPES, composed
from symbn.patterns import regex

_PATTERNS = dict(re.findall(r"(?m)^(\w+)(?:\.\d)?: /(.*)/$", grammar_text("tokens")))
WORD, QUOTED, LETTER, NUMBER = (f"(?:{_PATTERNS[name]})" for name in ("WORD", "QUOTED", "LETTER", "NUMBER"))
PROBABILITY = f"(?:{_PATTERNS['_PROBABILITY']}|{_PATTERNS['_PROBABILITY_SQUARE']})"
# An open quote takes the rest of its line, so that no later quote sets off the same search again.
ANY_QUOTED = f'(?:{QUOTED}|".*)'
WORDS = regex(f"({ANY_QUOTED}|{WORD})")
"""A name or a state. It is slow to compile, so other patterns leave words to it, and to `first_word`."""
UTILITY = r"(?:[Uu](?:[0-9]+|_\w+)?|Utility) ?\("
APART = r"_\|\|?_|⊥⊥?|⟂⟂?|⫫"
BAR = r"[|∣│]|\b(?i:given)\b"
ARROW = "->|<-|[→←⟶⟵↔⟷]"
KEYWORD = r"(?:decision|utility|let)\s+[\w\"“„'‘□]"
"""The start of a statement that has one."""
CALL = rf"{PROBABILITY}□*[])]"
"""A whole P(…), in what `outside` gives."""
RELATION = r"[<>!]=?|==?|[≤≥⩽⩾≠]"
_PARTITION = r"(?:exclusive|disjoint) and (?:collectively )?exhaustive|exhaustive and (?:mutually )?exclusive"
PROPERTY = rf"(?i:(?:(mutually|pairwise)\s+)?({_PARTITION}|independent|exclusive|disjoint|exhaustive)(?:\s+events)?)"
SETS = r"[⊂⊆]|=\s*[∅Ø]$"
"""What shows a fact about sets, as in `A ⊂ B` and `A ∩ B = ∅`."""
CURRENCY = "(?:[$€£¥]|USD|EUR|GBP)"

CLAUSES = ("with", "in terms of", "sharing equally", "order", "using", "over", "step")
SAMPLER_OPTIONS = ("samples", "seed", "numbers", "worlds")
KEYWORDS = (
    *("and", "or", "not", "in", "given", "do", "before", "within"),
    *(*CLAUSES, *EXACT_METHODS, *SAMPLERS, *SAMPLER_OPTIONS, *HEURISTICS),
)
"""With the catalogue's functions, every word of the question language, as a prompt would complete them."""

_MARKS = regex(rf"({ANY_QUOTED})|([][(){{}}])")
_OPENING_QUOTES = tuple("\"“„'‘")
_ASCII = str.maketrans("’′−–", "''--")


def functions_taking(*kinds: object) -> list[str]:
    """The names of the catalogue's functions that have an argument of one of these kinds."""
    return [name for name, form in FUNCTIONS.items() if any(kind in kinds for kind in form.arguments.values())]


def is_quoted(word: str) -> bool:
    return word.startswith(_OPENING_QUOTES)


def is_letter(word: str) -> bool:
    return bool(re.fullmatch(LETTER, word)) and composed(word) == word


def meaning(word: str) -> str:
    """The string that a typed word stands for: without its quotes, or with plain primes and minus signs.

    >>> meaning('"light fog"'), meaning("T’")
    ('light fog', "T'")
    """
    if not is_quoted(word):
        return word if word.isascii() else word.translate(_ASCII)
    if word[0] != '"' or "\\" not in word:
        return word[1:-1]
    return re.sub(r'\\(?:(["\\nrt])|u\{([0-9a-fA-F]{1,6})\})', _unescaped, word[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        return ESCAPES[escape[1]]
    return chr(code) if (code := int(escape[2], 16)) <= sys.maxunicode else escape[0]


def first_word(text: str) -> tuple[str, str]:
    """The name or state that a text starts with, if any, and the rest.

    >>> first_word('"light fog" : 0.3'), first_word("-1: 0.3")
    (('"light fog"', ': 0.3'), ('', '-1: 0.3'))
    """
    found = WORDS.match(text)
    return (found[0], text[found.end() :].lstrip()) if found else ("", text)


def outside(text: str) -> str:
    """The text with `□` for each character of a quotation, and for all that is within its outermost brackets.

    >>> outside('P(a, (b)), "c"')
    'P(□□□□□□), □□□'
    """
    start, *rest = _MARKS.split(text)
    depth, pieces = 0, [start]
    for quotation, bracket, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if quotation:
            pieces.append("□" * len(quotation))
        elif bracket in "([{":
            pieces.append("□" if depth else bracket)
            depth += 1
        else:
            depth = max(depth - 1, 0)
            pieces.append("□" if depth else bracket)
        pieces.append("□" * len(after) if depth else after)
    return "".join(pieces)


def split_outside(pattern: str, text: str) -> list[str]:
    """The pieces between the pattern's matches outside brackets and quotes, with those matches between them."""
    cuts = [0, *(at for found in re.finditer(pattern, outside(text)) for at in found.span()), len(text)]
    return [text[start:end].strip() for start, end in pairwise(cuts)]


def within(place: Place | None, text: str) -> Place:
    """The place of a text inside a larger place, or that place if the text is not there as it stands."""
    if place is None:
        return Source("", text).at(0, len(text))
    offset = place.source.text.find(text, place.offset, place.offset + max(place.length, len(text)))
    return place if offset < 0 else place.source.at(offset, len(text))


@contextmanager
def located(place: Place | None) -> Iterator[None]:
    """Show an error at this place or, if it points into a piece of the text there, at that point of the piece."""
    try:
        yield
    except SymbnError as error:
        if (point := error.place) is None:
            error.place = place
        elif place is not None and point.source is not place.source:
            piece = within(place, point.source.text)
            is_found = piece.source.text.startswith(point.source.text, piece.offset)
            error.place = piece.source.at(piece.offset + point.offset, point.length) if is_found else piece
        raise
