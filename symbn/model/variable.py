"""Variables and their states."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from symbn.errors import Place, SymbnError
from symbn.patterns import regex

BOOLEAN = ("T", "F")
"""The states of a variable that declares none."""
READ_AS_NULL = ("None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan")
"""The states of which pandas makes a null."""

_PAIRS = (("true", "false"), ("t", "f"), ("yes", "no"), ("1", "0"), ("on", "off"))
TRUTH_WORDS = {word: word == pair[0] for pair in _PAIRS for word in pair}
"""The words, in lower case, that stand for one another as the states of a Boolean."""

# Two states, in lower case with a bar between them, of which the first denies and the second affirms.
_NO_THEN_YES = regex(
    r"(?:no|none|neg|n[eé]gati\w+|absent|false|nein|non|nee|nej|não|nie|нет|否|falsch|faux|falso)\|.*"
    r"|.*\|(?:yes|pos|positi\w+|present|true)"
    r"|(?:n|f|0|-|off|fail|failed|failure)\|(?:y|j|p|t|1|\+|on|pass|passed|success)"
    r"|(?:(?:no[nt]?|un|in)[-_ ]?|[-¬~!])(.+)\|\+?\1"
    r"|(.+)-\|\2\+"
)
_END = r"\s*([-+]?(?:inf|[0-9]+\.?[0-9]*(?:e[-+]?[0-9]{1,3})?))\s*"
_BRACKETS = regex(rf"([(\[]){_END},{_END}([)\]])")
_SPELT_END = "((?:minus_)?[0-9]+(?:p[0-9]+)?)"
_SPELT = regex(rf"(?=.)(?:g([te])_{_SPELT_END}(?:_(?=l)|$))?(?:l([te])_{_SPELT_END})?")


class StateInterval(NamedTuple):
    """The numbers that a state such as `(190, 200]` stands for."""

    low: float
    high: float
    has_low: bool
    has_high: bool

    def side_of(self, cut: float, *, keeps_cut: bool) -> bool | None:
        """Whether its numbers are all above a cut, or all not; None if some are. With `keeps_cut`, ≥ counts."""
        if self.low > cut or (self.low == cut and (keeps_cut or not self.has_low)):
            return True
        return False if self.high < cut or (self.high == cut and not (keeps_cut and self.has_high)) else None

    def __str__(self) -> str:
        return (
            f"{'[' if self.has_low else '('}{end_text(self.low)}, {end_text(self.high)}{']' if self.has_high else ')'}"
        )

    @property
    def word(self) -> str:
        """For formats whose states are identifiers.

        >>> bin_of("(-0.5, 2]").word
        'gt_minus_0p5_le_2'
        """
        ends = ("ge" if self.has_low else "gt", self.low), ("le" if self.has_high else "lt", self.high)
        text = "_".join(f"{sign}_{end_text(end)}" for sign, end in ends if abs(end) < inf)
        return text.replace("-", "minus_").replace(".", "p") or "any"


def as_float(number: Fraction | int) -> float:
    """To compare with the ends of intervals. A number past all floats is past all ends."""
    return float(max(-(10**308), min(number, 10**308)))


def end_text(end: float) -> str:
    return np.format_float_positional(end + 0.0, trim="-")


def bin_of(state: str) -> StateInterval | None:
    """What a state stands for, if it is an interval in brackets or a `word`."""
    if found := _BRACKETS.fullmatch(state):
        # pandas closes an infinite end, as in (5, inf].
        start, stop = float(found[2]), float(found[3])
        return StateInterval(start, stop, found[1] == "[" and start > -inf, found[4] == "]" and stop < inf)
    if found := _SPELT.fullmatch(state):
        low, high = (end.replace("minus_", "-").replace("p", ".") for end in (found[2] or "-inf", found[4] or "inf"))
        return StateInterval(float(low), float(high), found[1] == "e", found[3] == "e")
    return None


class Variable(Struct, frozen=True, dict=True):
    """A chance variable, or a decision."""

    name: str
    states: tuple[str, ...] = BOOLEAN
    decision: bool = False
    long_name: str = ""
    """Another name that it may be asked by, from `B means Burglary`."""
    hidden: bool = False

    @cached_property
    def true(self) -> int | None:
        """The position of the true state, if the variable is Boolean."""
        words = tuple(state.casefold() for state in self.states)
        return 0 if words in _PAIRS else 1 if words[::-1] in _PAIRS else None

    @cached_property
    def positions(self) -> dict[str, int]:
        return {state: position for position, state in enumerate(self.states)}

    @cached_property
    def bins(self) -> tuple[StateInterval, ...]:
        """Each state's interval, if they are all intervals that meet without a gap or an overlap."""
        bins = tuple(filter(None, map(bin_of, self.states)))
        meet = all(a.low <= a.high == b.low <= b.high and a.has_high != b.has_low for a, b in pairwise(sorted(bins)))
        return bins if meet and len(bins) == len(self.states) > 1 else ()

    def holding(self, numbers: NDArray[np.float64]) -> NDArray[np.intp]:
        """The state whose interval holds each number, or −1."""
        states = np.full(len(numbers), -1)
        for state, (low, high, has_low, has_high) in enumerate(self.bins):
            states[
                (numbers >= low if has_low else numbers > low) & (numbers <= high if has_high else numbers < high)
            ] = state
        return states

    def find(self, word: str) -> int | None:
        """The state that a word names: exactly, else as a Boolean's synonym, else in another letter case."""
        if word in self.positions:
            return self.positions[word]
        folded = word.strip().casefold()
        if self.true is not None and folded in TRUTH_WORDS:
            return self.true if TRUTH_WORDS[folded] else 1 - self.true
        if self.bins and (interval := bin_of(folded)) in self.bins:
            return self.bins.index(interval)
        matches = [position for position, state in enumerate(self.states) if state.strip().casefold() == folded]
        return matches[0] if len(matches) == 1 else None


def lone_state(variable: Variable, spelt: Callable[[str], str], place: Place | None = None) -> int:
    """Which of two states a row of one entry is for: a Boolean's true state, or else the first.

    With states such as `negative, positive` people mean either, so that is an error. `spelt` gives, for its hint, the
    way to name a state.
    """
    if variable.true is not None:
        return variable.true
    first, second = variable.states
    if _NO_THEN_YES.fullmatch(f"{first}|{second}".casefold()) or second.casefold() == variable.name.casefold():
        cause = f"one number for {variable.name} could be the probability of {first} or of {second}"
        raise SymbnError(cause, place, f"Write {spelt(second)} or {spelt(first)}, or give both entries.")
    return 0
