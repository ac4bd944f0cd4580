"""The words in a column as states or counts. A word that is not understood is an error, never a guess."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from symbn import limits
from symbn.errors import LimitError, SymbnError, counted, listing, suggestion
from symbn.formats.data.bins import NUMBER, numbers_in, readings, refuse_thousands
from symbn.formats.data.sheets import CodedColumn, Sheet
from symbn.formats.data.spreadsheet import unguarded
from symbn.model.data import MISSING
from symbn.model.table import Array
from symbn.model.variable import READ_AS_NULL, Variable

MISSING_MARKS = ("", "?", "*")
MISSING_WORDS = (*MISSING_MARKS, "na")
_CELL_ERROR = re.compile(r"#N/A|#GETTING_DATA|#[A-Z/0]+[!?]")


def plain_word(word: str) -> str:
    return unicodedata.normalize("NFC", unguarded(word.strip()))


def folded_word(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().casefold()


def first_marked(table: Sheet, column: CodedColumn, marked: Sequence[bool]) -> tuple[str, str] | None:
    """The place and the word of a column's first cell that has one of the marked words, if any has."""
    if not any(marked) or not (hits := np.array(marked)[column.codes]).any():
        return None
    word = column.words[column.codes[hits.argmax()]].strip()
    return f"{table.name}, row {table.rows[hits.argmax()]}, column {plain_word(column.title)}", word[:80]


def column_named(table: Sheet, name: str) -> CodedColumn:
    titles = [plain_word(column.title) for column in table.columns]
    found = [at for at, title in enumerate(titles) if title == name]
    found = found or [at for at, title in enumerate(titles) if title.casefold() == name.strip().casefold()]
    if len(found) != 1:
        columns = f"Its columns are {listing(filter(None, titles))}."
        if found:
            raise SymbnError(f"{table.name} has more than one column {name}", hint=columns)
        raise SymbnError(f"{table.name} has no column {name}", hint=suggestion(name, titles) or columns)
    return table.columns[found[0]]


def state_of_word(variable: Variable, word: str) -> int | None:
    """The state that a word names, else MISSING, else None. A number names the only state of that value."""
    plain = plain_word(word)
    for spelling in unguarded(word), word, plain:
        if (state := variable.find(spelling)) is not None:
            return state
    folded = folded_word(plain)
    if folded in MISSING_WORDS:
        return MISSING
    numbers, names = readings(folded.replace("−", "-")), list(map(folded_word, variable.states))
    equal = [
        state
        for state, name in enumerate(names)
        if name == folded or (NUMBER.fullmatch(name) and "," not in name and Decimal(name) in numbers)
    ]
    if not equal and numbers in ({0}, {1}):
        return variable.find(str(int(*numbers)))
    return equal[0] if len(equal) == 1 else None


def states_in(table: Sheet, variable: Variable, column: CodedColumn) -> Array:
    """Each record's state."""
    held = [-1] * len(column.words)
    if variable.bins:
        refuse_thousands(table, column)
        held = variable.holding(numbers_in(column)).tolist()
    states = [state_of_word(variable, word) if at < 0 else at for word, at in zip(column.words, held, strict=True)]
    if unknown := first_marked(table, column, [state is None for state in states]):
        (place, word), more = unknown, states.count(None) - 1
        if _CELL_ERROR.fullmatch(word):
            hint = "Correct its formula or, if the value is not known, leave the cell empty."
            raise SymbnError(f"{place}: the cell holds the spreadsheet error {word}", hint=hint)
        if variable.bins and not readings(word):
            hint = "Write a number with no unit, or ? for missing. When learning, 0 bins keep a column's own values."
            raise SymbnError(f'{place}: "{word}" is not a number, which {variable.name} needs', hint=hint)
        others = f" (and {counted(more, 'other value')} of the column)" if more else ""
        raise SymbnError(
            f'{place}: {variable.name} has no state "{word}"{others}',
            hint=f"Its states are {listing(variable.states, 40)}, and a missing cell is empty, ?, * or NA. "
            f"{suggestion(word, variable.states)}".strip(),
        )
    if table.has_nulls and (null := first_marked(table, column, [not word for word in column.words])):
        for state, name in enumerate(variable.states):
            if name in READ_AS_NULL and state not in states and name not in column.categories:
                raise SymbnError(
                    f"{null[0]}: the cell is null, which may be the state {name} or missing",
                    hint=f"pandas reads {name} as null unless it is given keep_default_na=False. Pass the file's path, "
                    f'or fill the nulls with "{name}" or "?".',
                )
    return np.array(states, np.int32).take(column.codes)


def counts_in(table: Sheet, column: CodedColumn) -> Array:
    # Three zeros after a point or a comma may be thousands.
    matches = [re.fullmatch(r"([0-9]{1,15})(?:[.,]00?)?", word.strip()) for word in column.words]
    if bad := first_marked(table, column, [match is None for match in matches]):
        hint = "Write a whole number from 0 up, without thousands separators."
        raise SymbnError(f'{bad[0]}: "{bad[1]}" is not a count', hint=hint)
    counts = np.array([int(match[1]) if match else 0 for match in matches], np.int64).take(column.codes)
    if counts.sum(dtype=float) > limits.RECORD_CASES:
        raise LimitError(f"the counts of {table.name} add up to more than {limits.RECORD_CASES:,}, which is the limit")
    return counts
