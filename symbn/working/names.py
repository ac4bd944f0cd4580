"""Names as a textbook sets them: M1 as M₁, F_A with a subscript, theta as θ."""

import re
from collections.abc import Callable
from functools import lru_cache

from symbn.document.math import Math, Name, Numeral, sub
from symbn.model.vocabulary import GREEK

_NAMED = {letter: name for name, letter in GREEK.items()}
_SYMBOL = re.compile(rf"({'|'.join(GREEK)}|[A-Za-zα-ωΑ-Ω])(?:_?([0-9]+)|_([A-Za-z0-9]+))?")


def typeset(text: str, is_taken: Callable[[str], bool]) -> Math:
    """A name stays as it was typed if it is a word, or if another would look the same, as M_1 does beside M1."""
    math, lookalikes = _set(text)
    return Name(text) if any(map(is_taken, lookalikes)) else math


def in_lower_case(text: str) -> str:
    """A subscript keeps its case, so a state of F_A is f_A."""
    found = _SYMBOL.fullmatch(text)
    return found[1].lower() + text[found.end(1) :] if found and not found[1].islower() else text.lower()


@lru_cache(maxsize=4096)
def _set(text: str) -> tuple[Math, set[str]]:
    if (found := _SYMBOL.fullmatch(text)) is None:
        return Name(text), set()
    stem, digits, word = GREEK.get(found[1], found[1]), found[2], found[3]
    endings = (digits, f"_{digits}") if digits else (f"_{word}" if word else "",)
    lookalikes = {each + ending for each in (stem, _NAMED.get(stem, stem)) for ending in endings} - {text}
    return sub(Name(stem), Numeral(digits) if digits else Name(word)) if digits or word else Name(stem), lookalikes
