"""The variables that columns describe, where no network gives their states."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from symbn import limits
from symbn.errors import SymbnError, listing, suggestion
from symbn.formats.data.bins import BINS, NUMBER, cuts_of, intervals, is_measured, numbers_in
from symbn.formats.data.sheets import CodedColumn, Sheet
from symbn.formats.data.words import (
    MISSING_MARKS,
    MISSING_WORDS,
    column_named,
    first_marked,
    folded_word,
    plain_word,
    state_of_word,
)
from symbn.model.model import Model
from symbn.model.table import Array
from symbn.model.variable import BOOLEAN, TRUTH_WORDS, Variable, end_text

_FEWEST_TO_LOOK_LIKE_IDS = 20
_NO_VALUE = re.compile(r"n/a|nan|null|-+|#[a-z/0_]+[!?]?", re.IGNORECASE)


def binned_states(
    table: Sheet, columns: Sequence[CodedColumn], weights: Array, bins: Mapping[str, int | Sequence[float]]
) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """The intervals of each of these columns that is to have them, by its title, and a note."""
    asked = {column_named(table, name).title: choice for name, choice in bins.items() if name != "*"}
    hint = "Only a column whose states the network neither declares nor uses in a table can be."
    if fixed := [title for title in asked if all(title != column.title for column in columns)]:
        raise SymbnError(f"the column {plain_word(fixed[0])} cannot be binned", hint=hint)
    if bins.get("*") and not columns:
        raise SymbnError("a number of bins is given, but no column can be binned", hint=hint)
    found = {}
    for column in columns:
        if not (choice := asked.get(column.title, bins.get("*", BINS))):
            continue
        numbers = numbers_in(column)
        words = (plain_word(column.words[at]).casefold() for at in np.flatnonzero(np.isnan(numbers)).tolist())
        if column.title in asked or is_measured(column, sum(word not in MISSING_WORDS for word in words), numbers):
            counts = np.bincount(column.codes, weights, len(numbers))
            found[column.title] = cuts_of(numbers, counts, choice) if isinstance(choice, int) else choice
            if not found[column.title]:
                raise SymbnError(f"the column {plain_word(column.title)} has no two different numbers to put in bins")
    told = "; ".join(f"{plain_word(title)} at {listing(map(end_text, cuts))}" for title, cuts in found.items())
    note = f"Measurements are cut into intervals: {told}. To choose others, set the option bins."
    return {title: intervals(cuts) for title, cuts in found.items()}, [note] if found else []


def unsettled_variables(model: Model) -> list[int]:
    """The variables that are Boolean only by default, and in no table. Their columns may show them to be otherwise."""
    tabled = [model.families[variable] for variable, given in enumerate(model.tables) if given is not None]
    settled = set(model.decisions).union(*tabled, *(utility.parents for utility in model.utilities))
    return [at for at, variable in enumerate(model.variables) if variable.states is BOOLEAN and at not in settled]


def completed_variables(
    table: Sheet, model: Model, columns: Mapping[int, CodedColumn], binned: Mapping[str, tuple[str, ...]]
) -> tuple[Sequence[Variable], list[str]]:
    """The model's variables, some with the states of these columns."""
    variables, notes = list(model.variables), []
    for at, column in columns.items():
        if column.title in binned:
            variables[at] = replace(variables[at], states=binned[column.title])
        elif not _looks_boolean(column):
            if (size := len(_values(column))) > limits.LEARNED_STATES:
                raise SymbnError(
                    f"{table.name}, column {model.names[at]}: its {size:,} different values are too many to be states",
                    hint="Group the values, or declare the states in the network.",
                )
            states = variable_of_column(table, column, "declare the states in the network").states
            variables[at] = Variable(model.names[at], states)
            notes.append(f"The states of {model.names[at]} are its column's: {listing(states)}.")
    return variables, notes


def _looks_boolean(column: CodedColumn) -> bool:
    """Whether a column is meant to be Boolean. A slip in it must stay an error, and not become a third state."""
    boolean, words = Variable(""), _values(column)
    others = [word for word in words if state_of_word(boolean, word) is None]
    if column.categories or not others:
        return not others
    truths = [word for word in map(str.casefold, words) if word.isalpha() and word in TRUTH_WORDS]
    if {TRUTH_WORDS[word] for word in truths} != {True, False}:
        return False
    return "t" in truths or "true" in truths or any(suggestion(word, truths) for word in others)


def _values(column: CodedColumn) -> list[str]:
    if column.categories:
        return [word for word in dict.fromkeys(map(plain_word, column.categories)) if word not in MISSING_MARKS]
    words = dict.fromkeys(map(plain_word, column.words))
    return [word for word in words if word.casefold() not in MISSING_WORDS]


def variable_of_column(table: Sheet, column: CodedColumn, declaring: str | None) -> Variable:
    """A column's categories as states, else its values: true before false, numbers by size, words by alphabet.

    `declaring` tells how the user could give the states instead, if there is a way.
    """
    name, words = plain_word(column.title), _values(column)
    if column.categories:
        return Variable(name, tuple(words))
    other_way = "" if declaring is None else f", or {declaring}"
    if doubtful := first_marked(table, column, [bool(_NO_VALUE.fullmatch(word.strip())) for word in column.words]):
        place, word = doubtful
        if word.strip("-") or "+" not in words:
            hint = f"Write ? for missing{other_way}."
            raise SymbnError(f'{place}: "{word}" may be a state or a missing cell', hint=hint)
    if all(map(NUMBER.fullmatch, words)):
        # 1 and 1.0 are one number, but 1.1 and 1.10, or 1 and 01, may be two codes.
        distinct = set(words).difference(word for word in words if re.sub(r"[.,]00?$", "", word) in set(words) - {word})
        states = sorted(distinct, key=lambda word: (Decimal(word.replace(",", ".")), word))
    elif {TRUTH_WORDS.get(word.casefold()) for word in words} == {True, False}:
        true, false = (min(w for w in words if TRUTH_WORDS[w.casefold()] == truth) for truth in (True, False))
        states = [true, false] if Variable(name, (true, false)).true == 0 else ["T", "F"]
    else:
        keys = {word: " ".join(folded_word(word).rstrip(".").split()) for word in words}
        states = sorted(words, key=lambda word: (keys[word], word))
        for one, other in pairwise(states):
            if keys[one] == keys[other]:
                cause = f'{table.name}, column {name}: "{one}" and "{other}" may be one state or two'
                raise SymbnError(cause, hint=f"Spell them alike{other_way}.")
    return Variable(name, tuple(states))


def inferred_variables(
    table: Sheet, columns: Sequence[CodedColumn], binned: Mapping[str, tuple[str, ...]]
) -> tuple[Sequence[Variable], dict[int, CodedColumn], list[str]]:
    """A variable for each column that has a title and holds categories or measurements."""
    check_header(table, columns)
    chosen, notes = [], []
    for column in columns:
        if column.title in binned:
            chosen.append(column)
            continue
        name, size = plain_word(column.title), len(_values(column))
        is_distinct = size == len(table.rows) <= len(column.words)
        is_id = is_distinct and (size >= _FEWEST_TO_LOOK_LIKE_IDS or name.casefold() == "id")
        if not name or not size or not any(column.words):
            why = f"the column {name}, which is empty" if name else "a column with no title"
            if name or size:
                notes.append(f"Passed over {why}.")
        elif size > limits.LEARNED_STATES or (is_id and len(columns) == len(table.columns)):
            notes.append(f"Passed over the column {name}: its {size:,} different values are too many to be states.")
        else:
            chosen.append(column)
    if not chosen:
        raise SymbnError(f"no column of {table.name} holds categories", hint=" ".join(notes))
    declaring = "declare the states in a network and learn its arcs with `structure=True`"
    variables = [
        Variable(plain_word(each.title), binned[each.title])
        if each.title in binned
        else variable_of_column(table, each, declaring)
        for each in chosen
    ]
    return variables, dict(enumerate(chosen)), notes


def check_header(table: Sheet, columns: Sequence[CodedColumn]) -> None:
    titled = [column for column in columns if column.title.strip()]
    titles = [plain_word(column.title) for column in titled]
    echoes = [np.array([word == column.title for word in column.words])[column.codes] for column in titled]
    if titled and all(echo.any() for echo in echoes) and titles != list(map(str, range(len(titles)))):
        if len(titled) > 1 and all((echo == echoes[0]).all() for echo in echoes):
            row = table.rows[echoes[0].argmax()]
            raise SymbnError(f"{table.name}, row {row}: the header is repeated", hint="Remove that row.")
        raise SymbnError(
            f"the first row of {table.name} looks like a record: {listing(titles)}",
            hint="Add a header that names the variables.",
        )
    for at, title in enumerate(titles):
        if title in titles[:at]:
            raise SymbnError(f"{table.name} has two columns named {title}", hint="Remove or rename one of them.")
