"""Variables and their states."""

from functools import cached_property

from msgspec import Struct

BOOLEAN = ("T", "F")
"""The states of a variable that declares none."""

_PAIRS = (("true", "false"), ("t", "f"), ("yes", "no"), ("1", "0"), ("on", "off"))
TRUTH_WORDS = {word: word == pair[0] for pair in _PAIRS for word in pair}
"""The words, in lower case, that stand for one another as the states of a Boolean."""


class Variable(Struct, frozen=True, dict=True):
    """A chance variable, or a decision."""

    name: str
    states: tuple[str, ...] = BOOLEAN
    decision: bool = False

    @cached_property
    def true(self) -> int | None:
        """The position of the true state, if the variable is Boolean."""
        words = tuple(state.casefold() for state in self.states)
        return 0 if words in _PAIRS else 1 if words[::-1] in _PAIRS else None

    @cached_property
    def positions(self) -> dict[str, int]:
        return {state: position for position, state in enumerate(self.states)}

    def find(self, word: str) -> int | None:
        """The state that a word names: exactly, else as a Boolean's synonym, else in another letter case."""
        if word in self.positions:
            return self.positions[word]
        folded = word.strip().casefold()
        if self.true is not None and folded in TRUTH_WORDS:
            return self.true if TRUTH_WORDS[folded] else 1 - self.true
        matches = [position for position, state in enumerate(self.states) if state.strip().casefold() == folded]
        return matches[0] if len(matches) == 1 else None
