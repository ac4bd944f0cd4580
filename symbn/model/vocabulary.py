"""Looking up the words that may stand for a variable or a state."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from unicodedata import normalize

from symbn.model.variable import TRUTH_WORDS, Variable
from symbn.patterns import regex

_GREEK_NAMES = (
    "beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega "
    "Gamma Delta Theta Lambda Xi Phi Psi Omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "βγδεζηθκλμνξπρστφχψωΓΔΘΛΞΦΨΩ", strict=True))
"""The names that are typeset as letters. α, Σ and Π already have a meaning, and other capitals look Latin."""
_NEGATIONS = tuple("-¬~∼!")
_NEGATED = regex(r"(?:[nN]o[nt]?|NOT)(?:[-_]|(?![a-z]))(.+)|(.+)[ᶜ\u0304\u0305]")


class Vocabulary:
    """The names and states of some variables, indexed so that no look-up passes over them all."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = variables

    @cached_property
    def _exact(self) -> dict[str, int]:
        long_names = {variable.long_name: at for at, variable in enumerate(self.variables) if variable.long_name}
        return long_names | {variable.name: at for at, variable in enumerate(self.variables)}

    @cached_property
    def folded(self) -> dict[str, list[int]]:
        """The variables under each name, in no letter case."""
        folded: dict[str, list[int]] = {}
        for name, position in self._exact.items():
            folded.setdefault(fold(name), []).append(position)
        return folded

    @cached_property
    def states(self) -> dict[str, list[tuple[int, int]]]:
        """Each variable and state of a given name."""
        states: dict[str, list[tuple[int, int]]] = {}
        for position, variable in enumerate(self.variables):
            for state, name in enumerate(variable.states):
                states.setdefault(normalize("NFC", name), []).append((position, state))
        return states

    @cached_property
    def _folded_states(self) -> dict[str, list[tuple[int, int]]]:
        folded: dict[str, list[tuple[int, int]]] = {}
        for name, owners in self.states.items():
            folded.setdefault(fold(name), []).extend(owners)
        return folded

    def variable(self, word: str) -> int | None:
        """The variable of this name: an exact match wins, then the only one in another letter case."""
        if word in self._exact:
            return self._exact[word]
        matches = self.folded.get(fold(word), ())
        return matches[0] if len(matches) == 1 else None

    def typeset(self, word: str) -> int | None:
        """As `variable`, but also by the name as the working sets it: M₁ for M1."""
        return next((found for each in spellings(word) if (found := self.variable(each)) is not None), None)

    def is_ambiguous(self, word: str) -> bool:
        """Whether the word matches several variables, each only in another letter case."""
        return word not in self._exact and len(self.folded.get(fold(word), ())) > 1

    def owners(self, word: str) -> Sequence[tuple[int, int]]:
        """The states of exactly this name, with their variables."""
        return self.states.get(normalize("NFC", word), ())

    def owners_in_any_case(self, word: str) -> Sequence[tuple[int, int]]:
        """As `owners`, unless the word could as well be a variable's name."""
        return () if self.is_ambiguous(word) else self._folded_states.get(fold(word), ())

    def rivals(self, word: str) -> Sequence[tuple[int, int]]:
        """The states that a variable's name could be taken for. `T` and `F` are ordinary names, so those have none."""
        return () if word.casefold() in TRUTH_WORDS else self.owners(word)


def fold(word: str) -> str:
    """The word in no letter case, with each accent in one piece."""
    return word.lower() if word.isascii() else normalize("NFC", word).casefold()


def spellings(word: str) -> Iterator[str]:
    """A word as it stands, then as it may have been typed before its scripts were typeset."""
    yield word
    plain = normalize("NFKC", word).replace("^", "")
    found = [word, plain, plain.replace("_", ""), normalize("NFKC", re.sub("(?=[₀-ₜ])", "_", word, count=1))]
    yield from found[1:]
    yield from (name + each[1:] for name, letter in GREEK.items() for each in found if each[:1] == letter)


def unnegated(word: str) -> str | None:
    """The rest of a word such as `notRain` or `no_rain`, `Aᶜ` or `Ā`."""
    found = _NEGATED.fullmatch(normalize("NFD", word))
    return normalize("NFC", found[1] or found[2]) if found else None


def signed_state(variable: Variable, word: str) -> int | None:
    """The state of a known variable that `T` or `B=T` names; for a Boolean also `b`, `+b`, `¬b`, `b'`, `+` or `-`."""
    found = variable.find(word)
    if found is None and word.startswith(f"{variable.name}="):
        found = variable.find(word[len(variable.name) + 1 :])
    if found is not None:
        return found
    if variable.true is None:
        return next((at for at, state in enumerate(variable.states) if normalize("NFC", state) == word != state), None)
    name, word = fold(variable.name), fold(word)
    if word in (name, "+" + name, "+"):
        return variable.true
    if word in (name + "'", "-") or (word.startswith(_NEGATIONS) and word[1:] == name):
        return 1 - variable.true
    return None
