"""From a sheet to records: which column is which variable. Whatever is not used is an error or a note."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from symbn.errors import SymbnError, listing, suggestion
from symbn.formats.data.sheets import CodedColumn, Sheet, read_sheet, read_sheets
from symbn.formats.data.spreadsheet import unguarded
from symbn.formats.data.variables import (
    binned_states,
    check_header,
    completed_variables,
    inferred_variables,
    unsettled_variables,
    variable_of_column,
)
from symbn.formats.data.words import MISSING_WORDS, column_named, counts_in, plain_word, states_in
from symbn.language.time import runs_in, unrolled_for
from symbn.model.data import MISSING, Data
from symbn.model.model import Model
from symbn.model.names import find_variable, match_variable
from symbn.model.table import Array
from symbn.model.time import slice_name
from symbn.model.variable import Variable

_COUNT_TITLES = ("count", "counts", "freq", "frequency", "n", "weight", "_weight", "cases", "numcases")
_CELLS_AT_ONCE = 1_000_000
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)


def read_data(
    source: object,
    model: Model | None,
    *,
    counts: str | None = None,
    by: str | None = None,
    sheet: str | None = None,
    bins: Mapping[str, int | Sequence[float]] = {},
) -> Data:
    """The records of a file, a frame or a list. Without a model, each column becomes a variable.

    A variable that the model only names in its arcs takes its states from its column too.
    `counts` names a column that says how many cases each row stands for, and `by` one that puts the rows in groups.
    `bins` has a number of bins or the cuts, for a column by its title or for every other measurement under `*`.
    """
    named_columns = {name.strip().casefold() for name in (counts, by) if name is not None}

    def is_known(title: str) -> bool:
        return plain_word(title).casefold() in named_columns or bool(model and _variable(model, title) is not None)

    table = read_sheet(source, None if model is None else cache(is_known), sheet)
    if not len(table.rows):
        raise SymbnError(f"{table.name} has no records")
    _refuse_totals(table, model)
    counting = None if counts is None else column_named(table, counts)
    others = [column for column in table.columns if column is not counting]
    weights = np.ones(len(table.rows), np.int64) if counting is None else counts_in(table, counting)
    if model is None:
        binned, told = binned_states(table, [column for column in others if column.title.strip()], weights, bins)
        variables, columns, notes = inferred_variables(table, others, binned)
    else:
        columns = _matched(table, model, others)
        unsettled = {at: columns[at] for at in unsettled_variables(model) if at in columns}
        binned, told = binned_states(table, list(unsettled.values()), weights, bins)
        variables, notes = completed_variables(table, model, unsettled, binned)
        if (notes or binned) and len(columns) > 1:
            check_header(table, list(columns.values()))
        if counting is not None and _variable(model, counting.title) is not None:
            raise SymbnError(f"{plain_word(counting.title)} is a variable, so it cannot be the column of counts")
    cells = _blank(variables, len(table.rows))
    for variable, column in columns.items():
        cells[variable] = states_in(table, variables[variable], column)
    grouping, groups, labels = None, np.zeros(len(table.rows), np.intp), tuple[str, ...]()
    if by is not None:
        grouping = column_named(table, by)
        owners = (variables[variable] for variable, column in columns.items() if column is grouping)
        named = next(owners, None) or variable_of_column(table, grouping, None)
        states, labels = states_in(table, named, grouping), (*named.states, "(missing)")
        groups[:] = np.where(states == MISSING, len(named.states), states)
    unused = _unused(table, [*columns.values(), counting, grouping])
    if model is not None and unused:
        notes.append(_passed_over(unused, [name for v, name in enumerate(model.names) if v not in columns]))
    if counts is None:
        spare = unused if model is not None else [variable.name for variable in variables]
        notes += [
            f"Each row is taken as one case. If {title} says how many it stands for, name it as the column of counts."
            for title in spare
            if title.casefold() in _COUNT_TITLES
        ]
    notes = [*table.notes, *notes, *told]
    data = Data(table.name, tuple(variables), cells, weights, table.rows, groups, labels, tuple(unused), tuple(notes))
    data = data if weights.all() else data.recounted(weights)
    if data.missing.all():
        raise SymbnError(
            f"{table.name} has no records: {'every cell is missing' if data.total else 'every count is 0'}"
        )
    return data


def read_parts(source: object, model: Model, target: str, sheet: str | None) -> Iterator[tuple[Model, Data]]:
    """Every record to be predicted, in order and a bounded number at a time. There is at least one part.

    Each comes with the model, unrolled as far as the titles reach. The target's own column is left out.
    """
    is_known = cache(lambda title: bool(slice_named(model, title)) or _variable(model, title) is not None)
    last = None
    for at, table in enumerate(read_sheets(source, is_known, sheet, _CELLS_AT_ONCE)):
        slices = [slice_named(model, column.title) for column in table.columns]
        titled = [c._replace(title=name or c.title) for c, name in zip(table.columns, slices, strict=True)]
        table = table._replace(columns=titled)
        if not at:
            model = unrolled_for(model, target, *slices)
        columns, notes = _matched(table, model, table.columns), list(table.notes)
        if unused := _unused(table, columns.values()):
            notes.append(_passed_over(unused, [name for v, name in enumerate(model.names) if v not in columns]))
        if own := columns.pop(find_variable(model, target), None):
            notes.append(f"Passed over the column {plain_word(own.title)}, since that is what is predicted.")
        if len(table.rows):
            _refuse_totals(table, model)
            steps = np.diff(table.rows, prepend=last or table.rows[0] - 1)
            if len(table.columns) == 1 and steps.max() > 1:
                cause = f"{table.name}, row {table.rows[(steps > 1).argmax()] - 1}: it is empty, so it may be no record"
                raise SymbnError(cause, hint="Write ? for a record with nothing observed, or remove the line.")
            last = table.rows[-1]
        states = {v: states_in(table, model.variables[v], column) for v, column in columns.items()}
        variables, size = model.lowered.variables, max(1, 4 * _CELLS_AT_ONCE // len(model.lowered.variables))
        for start in range(0, len(table.rows) or 1, size):
            cells = _blank(variables, len(rows := table.rows[start : start + size]))
            for variable, found in states.items():
                cells[variable] = found[start : start + size]
            yield model, Data(table.name, variables, cells, np.ones_like(rows), rows, 0 * rows, notes=tuple(notes))


def slice_named(model: Model, title: str) -> str:
    """`Rain[2]` for any spelling of it, such as `rain_2`. Nothing for a title that is not one variable in one slice."""
    run = next(runs_in(model, title := plain_word(title)), None) if model.template else None
    return slice_name(run.base, run.start) if run and run.place.length == len(title) and not run.is_range else ""


def _blank(variables: Sequence[Variable], records: int) -> Array:
    largest = max(len(variable.states) for variable in variables)
    return np.full((len(variables), records), MISSING, np.min_scalar_type(-largest - 1))


def _unused(table: Sheet, columns: Iterable[CodedColumn | None]) -> list[str]:
    used = set(map(id, columns))
    return [
        plain_word(column.title) or f"number {at} (no title)"
        for at, column in enumerate(table.columns, 1)
        if id(column) not in used and (column.title.strip() or any(map(plain_word, column.words)))
    ]


def _variable(model: Model, title: str) -> int | None:
    found = (match_variable(model, name) for name in (unguarded(title), title, plain_word(title)))
    return next((variable for variable in found if variable is not None), None)


def _matched(table: Sheet, model: Model, columns: Sequence[CodedColumn]) -> dict[int, CodedColumn]:
    found: dict[int, CodedColumn] = {}
    for column in columns:
        if (variable := _variable(model, column.title)) is None:
            continue
        name, other = model.names[variable], found.setdefault(variable, column)
        if other is not column:
            # The exact title wins, unless the other column knows something that it does not.
            exact, loose = (column, other) if plain_word(column.title) == name else (other, column)
            is_clear = plain_word(exact.title) == name != plain_word(loose.title)
            if not is_clear or (_is_given(loose) & ~_is_given(exact)).any():
                raise SymbnError(f"{table.name} has two columns for {name}", hint="Remove or rename one of them.")
            found[variable] = exact
    if not found and any(column.title for column in columns):
        raise SymbnError(
            f"no column of {table.name} names a variable of the network",
            hint=f"The columns are {listing(c.title for c in columns)}, and the variables {listing(model.names)}.",
        )
    return found


def _is_given(column: CodedColumn) -> Array:
    by_word = np.array([plain_word(word).casefold() not in MISSING_WORDS for word in column.words], bool)
    return by_word.take(column.codes)


def _passed_over(titles: Sequence[str], absent: Sequence[str]) -> str:
    guesses = [f" For {title}: {guess}" for title in titles[:12] if (guess := suggestion(title, absent))]
    which = "column that names" if len(titles) == 1 else "columns that name"
    return f"Passed over the {which} no variable: {listing(titles)}.{''.join(guesses)}"


def _refuse_totals(table: Sheet, model: Model | None) -> None:
    """Refuse a last row that is headed Total, though its cells may pass for states or a count."""
    column = next((each for each in table.columns if each.words[each.codes[-1]].strip()), table.columns[-1])
    word, is_state = column.words[column.codes[-1]].strip(), False
    if model is not None and (variable := _variable(model, column.title)) is not None:
        is_state = model.variables[variable].find(word) is not None
    is_alone = np.count_nonzero(column.codes == column.codes[-1]) == 1
    if _TOTAL.fullmatch(word) and is_alone and not is_state:
        raise SymbnError(
            f"{table.name}, row {table.rows[-1]}: it is headed {word}, so it is no record", hint="Remove it."
        )
