"""A table of records as a header and cells of text: from CSV, a workbook, a frame, or Python's own collections."""

import codecs
import csv
import io
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count, islice, tee, zip_longest
from math import inf
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from symbn import limits
from symbn.errors import SymbnError, counted, listing
from symbn.formats.files import decode, read_blocks
from symbn.model.table import Array

Words: TypeAlias = Sequence[str]
IsKnown: TypeAlias = Callable[[str], bool] | None
"""Whether a title names a column that is wanted. None where every column is."""

_DELIMITERS = ",;\t|"
_ROWS_AT_ONCE = 256
_TALLEST_HEADER = 3
_FEWEST_TITLES_ABOVE = 3
"""A row of two cells is more likely a label and its value, such as `Target, lung`."""
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class CodedColumn(NamedTuple):
    """A column in which a record's cell is `words[codes[record]]`. A blank word may be in no record."""

    title: str
    words: Sequence[str]
    codes: Array
    categories: Sequence[str] = ()
    """The values that the column's type allows, in their order, where it lists them."""


class _Titles(NamedTuple):
    """A table's header. `height` is the number of rows that come before the records."""

    titles: Words
    height: int
    notes: tuple[str, ...]
    delimiter: str = ""


class Sheet(NamedTuple):
    """A table of records. `rows` has each record's row, as a spreadsheet numbers them."""

    name: str
    columns: list[CodedColumn]
    rows: Array
    notes: tuple[str, ...] = ()
    has_nulls: bool = False
    """Whether an empty cell was None or NaN, which another reader may have made of a word."""
    delimiter: str = ""


def read_sheet(source: object, is_known: IsKnown, sheet: str | None = None) -> Sheet:
    """Read a path, a frame or a collection. `sheet` chooses among those of a workbook. A file's empty rows go."""
    (whole,) = read_sheets(source, is_known, sheet, inf)
    return whole if whole.has_nulls else _without_empty(whole, np.arange(len(whole.rows)))


def read_sheets(source: object, is_known: IsKnown, sheet: str | None, cells: float) -> Iterator[Sheet]:
    """The same with its rows of empty cells. CSV comes in parts of about so many `cells`, and is never held whole."""
    if isinstance(source, str | os.PathLike):
        name = "standard input" if source == "-" else os.fspath(source)
        blocks = read_blocks(source, limits.DATA_BYTES)
        if (first := next(blocks, b"")).startswith(_WORKBOOKS):
            return _from_workbook(name, b"".join([first, *blocks]), is_known, sheet)
        if sheet is not None:
            raise SymbnError(f"{name} is not a workbook, so it has no sheet {sheet}")
        return _from_text(name, chain.from_iterable(map(io.StringIO, _texts(name, first, blocks))), is_known, cells)
    if sheet is not None:
        raise SymbnError(f"the data is not a workbook, so it has no sheet {sheet}")
    try:
        return iter([_from_python(source, is_known)])
    except TypeError:
        raise SymbnError(
            "the data must be a path, a pandas or Polars frame, a dict of columns, or a list of records as dicts",
            hint="Each cell holds one state, or None.",
        ) from None


def _places() -> defaultdict[object, int]:
    """A dict that numbers its keys in the order in which they are first looked up. A loop over it runs in C."""
    return defaultdict(count().__next__)


def _word(value: object) -> str:
    """A cell as it would be typed. Frames and workbooks hold 0 as 0.0, and nothing as None or NaN."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, bytes | tuple):
        raise TypeError
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


def _words(values: Iterable[object]) -> list[str]:
    """pandas hands out a float32 as a Python float, in which 0.1 is 0.10000000149011612."""
    is_single = "float32" in repr(getattr(values, "dtype", None)).lower()
    return [_word(np.float32(value) if is_single and isinstance(value, float) else value) for value in values]


def _from_python(source: object, is_known: IsKnown) -> Sheet:
    """A column that is not wanted may hold anything, and is left blank. The first is read, as it may say Total."""
    columns: list[CodedColumn] = []
    for title, cells in _named_cells(source):
        if columns and is_known is not None and not is_known(str(title)):
            columns.append(CodedColumn(str(title), [""], np.zeros(len(columns[0].codes), np.uint8)))
        else:
            columns.append(_from_cells(str(title), cells))
    if len(lengths := {len(column.codes) for column in columns}) > 1:
        raise SymbnError(f"the columns of the data have different lengths: {listing(map(str, sorted(lengths)))}")
    length = max(lengths, default=0)
    return Sheet("the data", columns, np.arange(1, length + 1), has_nulls=True)


def _named_cells(source: object) -> Iterable[tuple[object, object]]:
    # Whoever has a frame has imported its library.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(source, pandas.DataFrame):
        # `groupby` and `set_index` move columns into the index, where they keep their names.
        levels = [source.index.get_level_values(at) for at in range(source.index.nlevels)]
        named = [(level.name, level) for level in levels if level.name not in (None, *source.columns)]
        return [*named, *source.items()]
    if polars and isinstance(source, polars.DataFrame):
        return [(series.name, series) for series in source.iter_columns()]
    if isinstance(source, Mapping):
        labels = [cells.index for cells in source.values() if pandas and isinstance(cells, pandas.Series)]
        if any(not other.equals(labels[0]) and other.isin(labels[0]).all() for other in labels[1:]):
            hint = "Pass `pandas.DataFrame(data)` to match them by label, or lists to match them by position."
            raise SymbnError("the Series of the data have labels that do not line up", hint=hint)
        return source.items()
    if not isinstance(source, Iterable):
        raise TypeError
    records = list(map(_record, source))
    # Records with nothing observed have no keys, but are still to be counted.
    keys = list(dict.fromkeys(chain.from_iterable(records))) or [""]
    return [(key, [record.get(key) for record in records]) for key in keys]


def _record(record: object) -> Mapping[object, object]:
    """A dict, or a named tuple as one."""
    if not isinstance(record := getattr(record, "_asdict", lambda: record)(), Mapping):
        raise TypeError
    return record


def _from_cells(title: str, cells: object) -> CodedColumn:
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    categories = []
    if pandas and isinstance(cells, pandas.Series | pandas.Index | pandas.Categorical):
        codes, values = cells.factorize(use_na_sentinel=False)
        if isinstance(cells.dtype, pandas.CategoricalDtype):
            categories = cells.dtype.categories
        return CodedColumn(title, _words(values), codes, _words(categories))
    if polars and isinstance(cells, polars.Series):
        # Only an Enum has a list of its own. A Categorical draws on a pool that all columns share.
        if isinstance(cells.dtype, polars.Enum):
            categories = cells.dtype.categories
        cells = cells.to_numpy() if cells.dtype == polars.Float32 else cells.to_list()
    if isinstance(cells, str | bytes | Mapping | set | frozenset) or not isinstance(cells, Iterable):
        raise TypeError
    places = _places()
    codes = np.fromiter(map(places.__getitem__, cells), np.int32)
    return CodedColumn(title, list(map(_word, places)), codes, list(categories))


def _from_workbook(name: str, contents: bytes, is_known: IsKnown, chosen: str | None) -> Iterator[Sheet]:
    from symbn.formats.data.workbooks import read_grids, refuse_uncomputed

    grids = read_grids(name, contents, chosen, _word)
    headers = {title: _find_header(grid.rows[: limits.HEADER_ROWS], is_known) for title, grid in grids.items()}
    found = {title: header[1] for title, header in headers.items() if header is not None}
    if len(found) > 1:
        raise SymbnError(f"{name} has records on the sheets {listing(found)}", hint="Choose one with `sheet=`.")
    for title in found or grids:
        refuse_uncomputed(name, contents, title)
    if not found:
        raise _no_header(name, [row for grid in grids.values() for row in grid.rows])
    ((title, at),) = found.items()
    rows, merged = grids[title]
    spans = [(top, bottom) for (top, _), (bottom, _) in merged if top <= at <= bottom < top + _TALLEST_HEADER]
    header = _header(name, rows, at, is_known, [end for span in spans for end in span])
    for (top, left), (bottom, right) in merged:
        for row in rows[top : bottom + 1] if top >= header.height else ():
            row[left : right + 1] = row[left : left + 1] * len(row[left : right + 1])
    return _parts(name, header, iter([rows[header.height :]]), inf)


def _from_text(name: str, lines: Iterator[str], is_known: IsKnown, cells: float) -> Iterator[Sheet]:
    """Read CSV, with the delimiter that gives the best header."""
    found = []
    for delimiter in _DELIMITERS:
        rows: list[Words] = []
        lines, top = tee(lines)
        with suppress(csv.Error):  # A wrong delimiter can make one cell of a whole file.
            rows.extend(islice(csv.reader(top, delimiter=delimiter, skipinitialspace=True), limits.HEADER_ROWS))
        if best := _find_header(rows, is_known):
            found.append((*best, delimiter, rows))
    if not found:
        raise _no_header(name, [[line] for line in islice(lines, limits.HEADER_ROWS)])
    _, at, delimiter, rows = max(found, key=lambda each: each[0])
    header = _header(name, rows, at, is_known)._replace(delimiter=delimiter)
    skipped = at + sum(cell.count("\n") for row in rows[:at] for cell in row)
    return _parts(name, header, _body(name, lines, delimiter, skipped, header.height - at), cells)


def _texts(name: str, first: bytes, others: Iterator[bytes]) -> Iterator[str]:
    """Blocks are cut at the ends of lines, which are never within a character once UTF-16 has been recoded."""
    blocks: Iterator[bytes] = chain([first], others)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        blocks = map(str.encode, codecs.iterdecode(blocks, "utf_16"))
    held: list[bytes] = []
    try:
        for block in blocks:
            # A carriage return at the very end may be followed by its line feed.
            if cut := max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1:
                yield decode(b"".join([*held, block[:cut]]), name).text
                held.clear()
            held.append(block[cut:])
    except UnicodeError:
        raise SymbnError(f"{name} is not a text file", hint="If it should be, save it as UTF-8.") from None
    yield decode(b"".join(held), name).text


def _body(name: str, lines: Iterator[str], delimiter: str, skipped: int, heading: int) -> Iterator[Sequence[Words]]:
    """Batches of the rows that follow `skipped` lines and then `heading` rows.

    A lenient reader allows a space after a closing quote, but lets a quote that is never closed swallow the records
    after it. So where any cell runs past the end of its line, its batch must also pass a strict reading.
    """
    # The line that is added gives a quote on the last line something to swallow.
    lines, again = tee(chain(islice(lines, skipped, None), "\n"))
    reader, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    while True:
        try:
            batch = list(islice(reader, heading + _ROWS_AT_ONCE))
        except csv.Error:
            _check_quotes(name, again, delimiter, skipped + done)
            raise
        if len(read := list(islice(again, reader.line_num - done))) > len(batch):
            _check_quotes(name, read, delimiter, skipped + done)
        if not batch:
            return
        yield batch[heading:]
        done, heading = reader.line_num, 0


def _check_quotes(name: str, lines: Iterable[str], delimiter: str, skipped: int) -> None:
    reader, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 0
    try:
        for _ in reader:
            done = reader.line_num
    except csv.Error as error:
        raise SymbnError(
            f"{name}, line {skipped + done + 1}: a quote is not closed, or a cell is too long ({error})",
            hint='A cell that starts with " must end with one, and a " inside it is written twice.',
        ) from None


def _filled(row: Words) -> list[int]:
    return [at for at, cell in enumerate(row) if cell.strip()]


def _find_header(rows: Sequence[Words], is_known: IsKnown) -> tuple[tuple[int, ...], int] | None:
    """How well these rows read as a table, and which of them is its header.

    It is the first with the most known titles or, where none are known, the first that has a title for each column.
    """
    used = [at for at, row in enumerate(rows) if _filled(row)]
    if not used:
        return None
    if is_known is not None:
        known = {at: len({cell for cell in rows[at] if is_known(cell)}) for at in used}
        best = max(used, key=known.__getitem__)
        return ((known[best], -best), best) if known[best] else None
    width, agreeing = max(Counter(len(rows[at]) for at in used).items(), key=lambda each: each[::-1])
    alike = [at for at in used if len(rows[at]) == width]
    columns = {column for at in alike[len(alike) // 2 :] for column in _filled(rows[at])}
    # The first column may be a frame's index, which has no title.
    needed = columns - {0} if len(columns) > 1 else columns
    full = [at for at in used if needed.issubset(_filled(rows[at])) and len(rows[at]) >= max(columns) + 1] or used
    first, *rest = [at for at in full if not rows[at][0].startswith("#") or len(rows[at][0]) < 3] or full
    if rest and first + 1 not in used and len(rest) > 1:
        # Before a gap, it is a title if what follows the gap is not like the records either.
        repeated = any(a == b for at in rest[1:] for a, b in zip(rows[rest[0]], rows[at], strict=False) if a.strip())
        first = first if repeated else rest[0]
    return (width > 1, agreeing, width), first


def _header(name: str, rows: Sequence[Words], at: int, is_known: IsKnown, merged: Sequence[int] = ()) -> _Titles:
    """The row `at`, with the rows that its cells are merged with, and any row beside it that names other variables."""

    def known(row: Iterable[str]) -> list[str]:
        return [cell for cell in row if is_known is not None and is_known(cell)]

    parts = [at, *merged]
    if at and set(known(rows[at - 1])) - set(rows[at]):
        parts.append(at - 1)
    for below in rows[at + 1 : at + 2]:
        is_record = any(cell.strip() for title, cell in zip(rows[at], below, strict=False) if known([title]))
        if known(below) and not is_record:
            parts.append(at + 1)
    first, last = min(parts), max(parts)
    # A record may name more variables than the header does, as a list of diagnoses may.
    ours = {cell.strip().casefold() for cell in rows[at]}
    for number, row in enumerate(rows[:at]):
        others = [cell for cell in known(row) if cell.strip().casefold() not in ours]
        clash = number < first or any(cell in others and own.strip() for cell, own in zip(row, rows[at], strict=False))
        if others and clash and len(_filled(row)) >= max(_FEWEST_TITLES_ABOVE, len(_filled(rows[at]))):
            raise SymbnError(
                f"{name}: rows {number + 1} and {at + 1} both name variables, so either may be the header",
                hint="Remove the rows above the header, or the columns whose cells are the names of variables.",
            )
    stacks = zip_longest(rows[at], *rows[first : last + 1], fillvalue="")
    titles = [next(filter(str.strip, [*known(stack), *stack]), "") for stack in stacks]
    notes = []
    if above := [row for row in rows[:first] if _filled(row)]:
        notes.append(f"Passed over {counted(len(above), 'row')} above the header, from {_excerpt(above[0])}.")
    if first < last:
        notes.append(f"Rows {first + 1} to {last + 1} are one header, read as {_excerpt(titles)}.")
    return _Titles(titles, last + 1, tuple(notes))


def _no_header(name: str, rows: Sequence[Words]) -> SymbnError:
    first = next((row for row in rows if _filled(row)), None)
    if first is None:
        return SymbnError(f"{name} is empty")
    return SymbnError(
        f"no row of {name} names a variable of the network; the first is {_excerpt(first)}",
        hint="The records need a header with the variables' names, between commas, semicolons or tabs.",
    )


def _excerpt(row: Words) -> str:
    text = ", ".join(row[at].strip() for at in _filled(row))
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'


def _fitted(name: str, header: _Titles, number: int, row: Words) -> Words:
    """A row may differ from the header in empty cells at its end."""
    width, titled, filled = len(header.titles), _filled(header.titles)[-1] + 1, _filled(row)
    if filled and (len(row) < titled or filled[-1] >= width):
        raise SymbnError(
            f"{name}, row {number}: it has {counted(len(row), 'cell')}, but the header has {titled}: {_excerpt(row)}",
            hint="Write ? for a missing cell, and put quotes around one that holds the separator. "
            "Remove a row that is no record.",
        )
    return [*row, *[""] * width][:width]


def _parts(name: str, header: _Titles, body: Iterator[Sequence[Words]], cells: float) -> Iterator[Sheet]:
    """The columns of some batches of rows, without the lines that have no cell at all."""
    width, done, is_over = len(header.titles), header.height, False
    while not is_over:
        places, start, gaps = [_places() for _ in range(width)], done, list[int]()
        parts: list[list[Array]] = [[np.zeros(0, np.uint8)] for _ in range(width)]
        for batch in filter(None, body):
            if set(map(len, batch)) != {width}:
                gaps += [at for at, row in enumerate(batch, done - start) if len(row) < min(2, width)]
                batch = [r if len(r) == width else _fitted(name, header, at, r) for at, r in enumerate(batch, done + 1)]
            for words, place, part in zip(zip(*batch, strict=True), places, parts, strict=True):
                # Half of the reading time is spent here. The spare key makes a tuple even of one row.
                codes = itemgetter(*words, words[0])(place)[:-1]
                part.append(np.frombuffer(bytes(codes), np.uint8) if len(place) <= 256 else np.array(codes, np.int32))
            if ((done := done + len(batch)) - start) * width >= cells:
                break
        else:
            is_over = True
        columns = []
        for title, place, part in zip(header.titles, places, parts, strict=True):
            columns.append(CodedColumn(title, list(map(str, place)), np.concatenate(part)))
            part.clear()
        sheet = Sheet(name, columns, np.arange(start, done) + 1, header.notes, delimiter=header.delimiter)
        yield _without_empty(sheet, np.array(gaps, np.intp))


def _without_empty(sheet: Sheet, among: Array) -> Sheet:
    """The columns with fewest words go first, since one of them usually settles it."""
    for column in sorted(sheet.columns, key=lambda column: len(column.words)):
        among = among[np.array([not word.strip() for word in column.words], bool)[column.codes[among]]]
        if not len(among):
            return sheet
    columns = [column._replace(codes=np.delete(column.codes, among)) for column in sheet.columns]
    return sheet._replace(columns=columns, rows=np.delete(sheet.rows, among))
