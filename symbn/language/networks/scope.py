"""The variables of a .bn file, and what each name in a statement refers to."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from symbn.errors import IncompleteError, Place, SymbnError, listing, suggestion
from symbn.language.networks.statements import Mention, Statement, declared
from symbn.language.networks.time import with_slices
from symbn.language.tokens import within
from symbn.model.spelling import name_text, setting_text
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import Vocabulary, fold, signed_state, unnegated


class Reference(NamedTuple):
    """What a mention means: a variable, and its state unless the name is bare."""

    variable: int
    state: int | None


def scope(statements: Sequence[Statement]) -> tuple[Vocabulary, list[Place]]:
    """The variables and their places, in the order in which each is first declared, given a table or put in an arc."""
    named: dict[str, Variable] = {}
    for statement in statements:
        if statement.kind in ("declaration", "decision"):
            if (variable := declared(statement)).name in named:
                cause = f"{variable.name} is declared twice"
                raise SymbnError(cause, statement.line.place, "Remove or rename one of them.")
            named[variable.name] = variable
    _add_long_names(named, [statement for statement in statements if statement.kind == "means"])
    words = Vocabulary(list(named.values()))
    utilities = {fold(s.mentions[0].name) for s in statements if s.kind == "utility"}
    in_arcs = {fold(mention.name) for s in statements if s.kind == "arcs" for mention in s.mentions}
    children = [s.mentions[0] for s in statements if s.kind == "probability"]
    whole_rows = {fold(child.name) for child in children if child.state is None}

    def unprimed(mention: Mention) -> str:
        name = mention.name
        while name.endswith("'") and not mention.quoted and words.variable(name) is None and fold(name) not in in_arcs:
            name = name[:-1] if len(name) - len(name.rstrip("'")) < 10 else name.rstrip("'")
        return name

    def is_state(statement: Statement, mention: Mention, name: str) -> bool:
        """Whether `P(rain)` is an entry of a declared variable that gets no whole rows, and so no new variable."""
        parents = {fold(other.name) for other in statement.mentions if other is not mention}
        states = words.rivals(mention.sign + name) or words.rivals(name)
        owners = {fold(words.variables[owner].name) for owner, _ in states}
        return bool(owners - whole_rows - parents) and mention.state is None and fold(name) not in in_arcs

    spellings: dict[str, str] = {}
    variables: dict[str, tuple[Variable, Place]] = {}
    for statement in statements:
        for at, mention in enumerate(statement.mentions if statement.kind not in ("let", "means", "hidden") else ()):
            name = unprimed(mention)
            spelling = spellings.setdefault(fold(name), name)
            if statement.kind == "utility" or (at and statement.kind not in ("arcs", "joint")):
                continue
            if (position := words.variable(name)) is not None:
                variable = words.variables[position]
                variables.setdefault(variable.name, (variable, mention.place))
            elif words.is_ambiguous(name):
                raise _unknown(words, mention)
            elif not (fold(name) in utilities if statement.kind == "arcs" else is_state(statement, mention, name)):
                variables.setdefault(spelling, (Variable(spelling), mention.place))
    variables = with_slices(statements, variables)
    return Vocabulary([variable for variable, _ in variables.values()]), [place for _, place in variables.values()]


def _add_long_names(named: dict[str, Variable], statements: Sequence[Statement]) -> None:
    """Give each variable its long name. One that has no declaration has the states T and F, as ever."""
    if not statements:
        return
    words = Vocabulary(list(named.values()))
    taken = {*map(fold, named), *(fold(statement.mentions[0].name) for statement in statements)}
    for statement in statements:
        name, long_name, place = statement.mentions[0].name, statement.rest, statement.line.place
        name = name if (at := words.variable(name)) is None else words.variables[at].name
        variable = named.get(name, Variable(name))
        if variable.long_name:
            raise SymbnError(f"{name} already means {variable.long_name}", place, "Remove one of them.")
        if fold(long_name) in taken:
            hint = f"Write the short name first, and declare the states under that: {name_text(name)}: a, b"
            raise SymbnError(f"{long_name} already names a variable", place, hint)
        taken.add(fold(long_name))
        named[name] = replace(variable, long_name=long_name)


def variable_of(words: Vocabulary, mention: Mention) -> int:
    if (found := words.variable(mention.name)) is None:
        raise _unknown(words, mention)
    return found


def reference(words: Vocabulary, mention: Mention) -> Reference:
    """The variable and the state that `B`, `+b`, `¬b`, `B'`, `B = F` or `rain` stands for."""
    name, sign, negations = mention.name, mention.sign, 0
    found = words.variable(name)
    is_boolean = found is not None and words.variables[found].true is not None
    if sign and mention.state is None and not is_boolean and words.owners(sign + name):
        name, sign, found = sign + name, "", None
    while found is None and name.endswith("'") and not mention.quoted and not words.owners(name) and negations < 10:
        name, negations = name[:-1], negations + 1
        found = words.variable(name)
    state = None
    if mention.state is None and (found is None or words.variables[found].name != name):
        owners = words.owners(name) if found is None else words.rivals(name)
        if len(owners) > 1 or (owners and found not in (None, owners[0][0])):
            names = [words.variables[owner].name for owner, _ in owners]
            also = "" if found is None else f", and also names {words.variables[found].name}"
            cause = f"{name} is a state of {listing(names)}{also}, so it is ambiguous by itself"
            example = setting_text([words.variables[owners[0][0]]], [owners[0][1]])
            raise SymbnError(cause, mention.at, f"Say which: write {example}, for example.")
        found, state = owners[0] if owners else (found, None)
    if found is None:
        raise _unknown(words, mention)
    variable = words.variables[found]
    if mention.state is not None:
        state = state_of(variable, mention.state, mention.place)
    elif state is None and (sign or negations):
        state = true_state(variable, mention)
    negations += mention.unequal + (sign not in ("", "+"))
    if negations % 2 and len(variable.states) != 2:
        cause = f"{variable.name} does not have two states, so a negation does not name one of them"
        raise SymbnError(cause, mention.at, f"Give each state its own line. They are {listing(variable.states, 40)}.")
    return Reference(found, 1 - state if state is not None and negations % 2 else state)


def true_state(variable: Variable, mention: Mention) -> int:
    if variable.true is None:
        hint = f"Write {setting_text([variable], [0])}, or end the line with a colon and put a table under it."
        raise SymbnError(f"{variable.name} is not Boolean, so it needs a state here", mention.at, hint)
    return variable.true


def state_of(variable: Variable, word: str, place: Place, others: Iterable[str] = ()) -> int:
    """The state that a word names. `others` are the words in its column, which show whether T and F are meant."""
    if (found := signed_state(variable, word)) is not None:
        return found
    hint = suggestion(word, variable.states if variable.true is None else ["true", "false"])
    if variable.true is not None and fold(unnegated(word) or "") == fold(variable.name):
        hint = f"Did you mean {variable.states[1 - variable.true]}?"
    is_undeclared = variable.states is BOOLEAN and all(signed_state(variable, other) is None for other in others)
    if not hint and is_undeclared and re.fullmatch(r"\w+", word):
        hint = f"If it has others, declare them, as in {name_text(variable.name)}: {word}, other."
    hint = f"Its states are {listing(variable.states, 40)}. {hint}".strip()
    raise SymbnError(f"{variable.name} has no state {word}", within(place, word), hint)


def _unknown(words: Vocabulary, mention: Mention) -> SymbnError:
    if words.is_ambiguous(mention.name):
        hint = "Two declared names differ only in letter case. Spell it as one of them."
        return SymbnError(f"{mention.name} could be more than one variable", mention.at, hint)
    names = [*words.states, *(variable.name for variable in words.variables)]
    hint = suggestion(mention.name, names)
    for plain, negated in [(unnegated(mention.name), mention.name), *((unnegated(name), name) for name in names)]:
        if plain and (plain == mention.name or (negated == mention.name and fold(plain) in map(fold, names))):
            hint = f"For the opposite of {plain}, write not {name_text(plain)} in place of {negated}."
    hint = hint or "Give it a table, declare its states, or name it in an arc."
    return IncompleteError(f"there is no variable {mention.name}", mention.at, hint)
