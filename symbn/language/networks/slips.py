"""Slips that would pass for a new variable or a new letter: misspellings, and words where a number is due."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from unicodedata import normalize

from symbn.algebra.formula import Formula
from symbn.errors import IncompleteError, Place, SymbnError, suggestion
from symbn.language.networks.statements import Mention, Statement
from symbn.language.tokens import QUOTED, within
from symbn.model.building.draft import Draft, NodeDraft
from symbn.model.spelling import name_text
from symbn.model.vocabulary import Vocabulary, fold, unnegated
from symbn.patterns import regex

# What tells the members of a series apart: X1 and X2, TestA and TestB, p_t and p_f.
_SERIES = regex(r"\d+|(?<=[a-z])[A-Z]+$|(?<=_)\w$|'+$")
_LONGEST_NAME = 60
_NO_NUMBER = regex(
    r"O+|O\d\d+|lO+|(?i:na|nan|null|none|nil|tbd|tba|todo|missing|unknown|blank|inf|true|false|yes|no|zero|one|half"
    r"|always|never|certain|impossible|rest|same|ditto|percent|approx|wahr|falsch|vrai|faux)"
)
_NO_ENTRY = ("T", "F", "N/A", "n/a")
_UNSEEN = ("hidden", "latent", "unobserved")
_MOST_COMPARED = 100
_CELLS = r"(?:[-+*/^(), \w]|(?<=\d)\.)+"
_WRITTEN_PART = regex(
    rf"(?:P\(\S+\)|utility \S+) = {_CELLS}|(?:P\(|utility ).*:(?:\n  \S+(?:, \S+)*: {_CELLS})+"
    r"|(?:(?!P\()[\w\"][^\n#;]*(?:\n|$))+"
)


def is_as_written(text: str) -> bool:
    """Whether a file of several parts is laid out as `network_text` does it. Any name may be meant in one of those."""
    parts = re.sub(QUOTED, '""', text).replace("\r\n", "\n").strip().split("\n\n")
    return len(parts) > 1 and all(map(_WRITTEN_PART.fullmatch, parts))


def lookalikes(names: Collection[str], others: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of the names with those of the others that are one slip of the keys away.

    >>> list(lookalikes(["Tset1", "Wether", "Train"], ["Test1", "Test2", "Weather", "Rain"]))
    [('Tset1', 'Test1'), ('Wether', 'Weather')]
    """
    index: dict[tuple[str, ...], list[str]] = {}
    for other in others if names else ():
        for key in _keys(other):
            index.setdefault(key, []).append(other)
    for name in names:
        near = dict.fromkeys(other for key in _keys(name) for other in index.get(key, ()))
        yield from ((name, other) for other in near if other != name)


def _keys(name: str) -> list[tuple[str, ...]]:
    """Two names share a key if they start alike, and are the same but for one character of each or their order."""
    word = fold(name)
    shorter = [word[:at] + word[at + 1 :] for at in range(1, len(word))] if 3 < len(word) < _LONGEST_NAME else []
    series = _SERIES.findall(name)
    typed = re.sub(r"_(?=\d)", "", fold(normalize("NFKC", name)))  # A1 for A_1, A₁ or an italic 𝐴1
    return [(typed,), *((each, *series) for each in (word, *shorter, word[:1] + "".join(sorted(word))))]


def compounds(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """Those of the names that could be events made of known ones.

    >>> compounds(["AB", "AUB", "Ac", "A", "Age"], ["A", "B"])
    ['AB', 'AUB', 'Ac']
    """
    one = "|".join(re.escape(name) for name in sorted(known, key=len, reverse=True) if not name.isdigit())
    compound = normalize("NFD", rf"(?>(?:{one})(?!$))(?:[-nuU^_.]?(?:{one}|[cᶜ\u0304\u0305])'?)++")
    return [name for name in names if re.fullmatch(compound, normalize("NFD", name))]


def compound_notes(statements: Sequence[Statement], nodes: Sequence[NodeDraft]) -> list[str]:
    """`P(AB) = 0.1` beside `P(A)` and `P(B)` is a network, but may well have been meant as a fact."""
    if len(nodes) > _MOST_COMPARED or any(statement.kind != "probability" for statement in statements):
        return []
    linked = {name for node in nodes if node.parents for name in (node.name, *node.parents)}
    names = [node.name for node in nodes]
    found = compounds([name for name in names if name not in linked and len(name) > 1], names)
    how = "for an event made of them, write as in P(A and B) or P(A or B)"
    return [f"{name} is read as a variable of its own, independent of the others; {how}" for name in found[:1]]


def check_names(statements: Sequence[Statement], words: Vocabulary) -> None:
    """Refuse two spellings of what seems one variable, where one is unknown, or has no table and the other has."""
    heads = [s.mentions[0].name for s in statements if s.kind in ("probability", "rule")]
    heads += [mention.name for s in statements if s.kind == "joint" for mention in s.mentions]
    tabled = {words.variable(name) for name in heads} | {words.variable(name.rstrip("'")) for name in heads}
    by_state = {owner for name in heads if words.variable(name) is None for owner, _ in words.owners(name)}
    utilities = {fold(s.mentions[0].name) for s in statements if s.kind == "utility"}
    unknown = {
        mention.name: None
        for statement in statements
        for mention in statement.mentions
        if words.variable(mention.name) is None and not _is_resolved(words, mention, utilities)
    }
    names = [variable.name for variable in words.variables]
    for name, other in lookalikes(unknown, names):
        if fold(name) != fold(other):
            raise _misspelt(statements, name, other, is_unknown=True)
    lacking = [v.name for at, v in enumerate(words.variables) if not (at in tabled or at in by_state or v.decision)]
    lacking += [state for owner in sorted(by_state) for state in words.variables[owner].states]
    check_pairs(statements, lookalikes(lacking, (name for at, name in enumerate(names) if at in tabled)))


def _is_resolved(words: Vocabulary, mention: Mention, utilities: Collection[str]) -> bool:
    name = mention.name
    return bool(words.owners(name) or words.owners(mention.sign + name)) or name[-1:] == "'" or fold(name) in utilities


def check_pairs(statements: Sequence[Statement], pairs: Iterable[tuple[str, str]]) -> None:
    """Refuse the first pair of like names that the file does not show to be two variables."""
    together: dict[str, set[int | str]] = {}
    for name, other in pairs:
        together = together or _company(statements)
        if together.get(fold(name), set()).isdisjoint(together.get(fold(other), ())):
            raise _misspelt(statements, name, other, is_unknown=False)


def _company(statements: Sequence[Statement]) -> dict[str, set[int | str]]:
    """For each name its statements, and whether it is declared. Names that share one are both meant."""
    company: dict[str, set[int | str]] = {}
    for at, statement in enumerate(statements):
        for position, mention in enumerate(statement.mentions):
            marks = company.setdefault(fold(mention.name), set())
            marks.add(at)
            if statement.kind in ("declaration", "decision") and not position:
                marks.add("declared")
    return company


def _misspelt(statements: Sequence[Statement], name: str, other: str, is_unknown: bool) -> SymbnError:
    """Blame the rarer spelling. Of two that are as rare, blame `name` if it is unknown, and otherwise the later."""
    rare, usual = _mentions(statements, name), _mentions(statements, other)
    is_earlier = not is_unknown and bool(rare) and rare[0].place.offset < usual[0].place.offset
    # A state is spelt in its declaration, and may have no mention.
    if not rare or len(rare) > len(usual) or (len(rare) == len(usual) and is_earlier):
        rare, usual, name, other = usual, rare, other, name
    where = f"in line {usual[0].place.line}" if usual else "is a state"
    hint = f"Did you mean {other}? Use one spelling everywhere"
    hint += "." if is_unknown else ", or declare the states of both if they are two variables."
    return IncompleteError(f"{name} is written here, but {other} {where}", rare[0].at, hint)


def _mentions(statements: Sequence[Statement], name: str) -> list[Mention]:
    """Where a name stands or, if it only ever has a prime, where it stands with that."""
    mentions = [mention for statement in statements for mention in statement.mentions]
    plain = [mention for mention in mentions if fold(mention.name) == fold(name)]
    return plain or [mention for mention in mentions if fold(mention.name).rstrip("'") == fold(name)]


def doubts(statements: Sequence[Statement], words: Vocabulary, draft: Draft) -> Iterator[SymbnError]:
    """The names that seem not to be meant as letters or as variables, though a program may have written them so."""
    letters: dict[str, Place | None] = {}
    for table in (*draft.tables, *draft.joints, *draft.utilities):
        if not table.places or set(map(type, table.cells)) == {str}:
            continue
        width = len(table.cells) // len(table.places)
        for at, cell in enumerate(table.cells):
            if isinstance(cell, Formula):
                place = table.places[at // width]
                for name in cell.letters:
                    letters.setdefault(name, place)
                is_short = set(cell.letters) <= set("TFNAna") - draft.values.keys() and cell.terms == (1, 1)
                if is_short and str(cell) in _NO_ENTRY:
                    yield _no_number(str(cell), place)
    free = [name for name in letters if name not in draft.values and name not in draft.lets]
    yield from (_no_number(name, letters[name]) for name in free if _NO_NUMBER.fullmatch(name))
    unused = [name for name in draft.values if name not in letters]
    for name, other in lookalikes(free, draft.values):
        # A letter that is in use may well have a neighbour, such as fpr and fnr, but hardly an anagram.
        if other not in letters or (len(name) > 3 and name.isalpha() and sorted(name) == sorted(other)):
            yield _no_value(name, other, letters[name])
    for name, other in product(free[:_MOST_COMPARED], unused[:_MOST_COMPARED]):
        if _SERIES.sub("", name) != _SERIES.sub("", other) and suggestion(name, [other]):
            yield _no_value(name, other, letters[name])
    yield from _keywords_with_colons(statements, words)
    company: dict[str, set[int | str]] = {}
    for mention in (statement.mentions[0] for statement in statements if statement.kind == "probability"):
        plain = unnegated(mention.name) if not re.match("[nN]o(?!t)", mention.name) else None
        if plain and words.variable(plain) is not None and words.variable(mention.name) is not None:
            company = company or _company(statements)
            marks = company[fold(mention.name)]
            if marks.isdisjoint(["declared", *company.get(fold(plain), ())]):
                hint = f"Write not {name_text(plain)} for the opposite of {plain}."
                hint += " If it is another variable, declare its states."
                yield SymbnError(f"{mention.name} would be a new variable beside {plain}", mention.at, hint)


def _keywords_with_colons(statements: Sequence[Statement], words: Vocabulary) -> Iterator[SymbnError]:
    """`hidden: U, V`, `U: hidden` and `independent: A, B` would pass for declarations, and be lost."""
    for variable in words.variables:
        keyword, states, meant = fold(variable.name), variable.states, ""
        if keyword in _UNSEEN and all(state != variable.name and words.variable(state) is not None for state in states):
            meant = f"hidden {', '.join(map(name_text, states))}"
        elif keyword in ("independent", "exclusive", "disjoint") and all(_mentions(statements, s) for s in states):
            meant = f"{', '.join(map(name_text, states))} are {keyword}"
        elif len(states) == 1 < len(words.variables) and fold(states[0]) in _UNSEEN:
            meant = f"hidden {name_text(variable.name)}"
        own = _mentions(statements, variable.name) if meant else []
        if len(own) == 1 or (own and len(states) == 1):
            yield SymbnError("this would only declare states", own[0].at, f"Write {meant}, with no colon.")


def _no_value(name: str, other: str, place: Place | None) -> SymbnError:
    hint = f"Did you mean {other}? If not, give {name} a value too, or a name less like it."
    return SymbnError(f"the letter {name} has no value, but {other} has one", within(place, name), hint)


def _no_number(word: str, place: Place | None) -> SymbnError:
    hint = f"Write the number, such as 0 or 1. For a letter, choose another name or give it a value: let {word} = 0.5"
    if "/" in word:
        hint = "Write the number, or a letter such as p where it is not known."
    return SymbnError(f"{word} stands where a number is due", within(place, word), hint)
