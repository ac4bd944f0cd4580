"""An interval or a distribution, written by itself."""

from fractions import Fraction

from symbn.algebra.formula import Formula
from symbn.errors import Place, SymbnError
from symbn.language.formulas import read_formula
from symbn.model.letters import checked_prior
from symbn.model.questions import INTERVAL, Belief
from symbn.patterns import regex

_DISTRIBUTION = regex(r"(\w+)\s*[(\[](.*)[)\]]")


def read_prior(text: str, place: Place | None = None, *, is_interval: bool = False) -> Belief:
    """`Beta(2, 8)`, or `[0.1, 0.2]`."""
    text = text.strip()
    found = _DISTRIBUTION.fullmatch(INTERVAL + text if is_interval else text)
    if found is None or (found[1] == INTERVAL) != is_interval or (is_interval and text[:1] + text[-1:] != "[]"):
        kind, example = ("an interval", "[0.1, 0.2]") if is_interval else ("a distribution", "Beta(2, 8)")
        raise SymbnError(f"this is not {kind}", place, f"Write it as in {example}.")
    numbers = [read_formula(piece.strip(), place) for piece in found[2].split(",")]
    if any(isinstance(number, Formula) for number in numbers):
        raise SymbnError("a number is needed here, not a letter", place)
    return checked_prior(found[1], [number for number in numbers if isinstance(number, Fraction)], place)
