"""A table of records as a header and cells of text: from CSV, a workbook, a frame, or Python's own collections."""

import csv
import io
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from symbn import limits
from symbn.errors import SymbnError, counted, listing
from symbn.formats.files import decode, read_bytes
from symbn.model.table import Array

T = TypeVar("T", bound=Hashable)
Row: TypeAlias = Sequence[str]
IsKnown: TypeAlias = Callable[[str], bool] | None
"""Whether a title names a column that is wanted. None where every column is."""

_DELIMITERS = ",;\t|"
_CHARACTERS_WORTH_ARROW = 1_000_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Column(NamedTuple):
    """A record's cell is `words[codes[record]]`. Columns may share their list of words."""

    title: str
    words: Sequence[str]
    codes: Array


class Sheet(NamedTuple):
    """`rows` has each record's row, as a spreadsheet numbers them."""

    name: str
    columns: list[Column]
    rows: Array
    notes: tuple[str, ...] = ()
    has_nulls: bool = False
    """Whether an empty cell was None or NaN, which another reader may have made of a word."""


def read_sheet(source: Any, is_known: IsKnown, sheet: str | None = None) -> Sheet:
    """`sheet` chooses among those of a workbook."""
    if isinstance(source, str | os.PathLike):
        name = "standard input" if source == "-" else os.fspath(source)
        contents = read_bytes(source, limits.DATA_BYTES)
        if contents.startswith(_WORKBOOKS):
            return _from_workbook(name, contents, is_known, sheet)
        if sheet is not None:
            raise SymbnError(f"{name} is not a workbook, so it has no sheet {sheet}")
        text = decode(contents, name).text
        del contents
        return _from_text(name, text, is_known)
    try:
        return _from_python(source)
    except (TypeError, AttributeError):
        raise SymbnError(
            "the data must be a path, a pandas or Polars frame, a dict of columns, or a list of records as dicts",
            hint="Each cell holds one state, or None.",
        ) from None


def _numbered(items: Iterable[T]) -> tuple[list[T], Array]:
    """The distinct items in order of appearance, and each item's place among them. The loop runs in C."""
    places: defaultdict[T, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, items), np.int32)
    return list(places), codes


def _word(value: Any) -> str:
    """A cell as it would be typed. Frames and workbooks hold 0 as 0.0, and nothing as None or NaN."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


def _from_python(source: Any) -> Sheet:
    if hasattr(source, "iter_columns"):
        named = [(series.name, series) for series in source.iter_columns()]
    elif hasattr(source, "items"):
        named = list(source.items())
    else:
        records = [record._asdict() if hasattr(record, "_asdict") else record for record in source]
        if not all(isinstance(record, Mapping) for record in records):
            raise TypeError
        named = [(key, [record.get(key) for record in records]) for key in dict.fromkeys(chain.from_iterable(records))]
    columns = []
    for title, cells in named:
        if isinstance(cells, str | bytes | Mapping):
            raise TypeError
        if hasattr(cells, "factorize"):
            codes, values = cells.factorize(use_na_sentinel=False)
        else:
            values, codes = _numbered(cells.to_list() if hasattr(cells, "to_list") else cells)
        columns.append(Column(str(title), list(map(_word, values)), codes))
    if len(lengths := {len(column.codes) for column in columns}) > 1:
        raise SymbnError(f"the columns of the data have different lengths: {listing(map(str, sorted(lengths)))}")
    length = max(lengths, default=0)
    return Sheet("the data", columns, np.arange(1, length + 1), has_nulls=True)


def _from_workbook(name: str, contents: bytes, is_known: IsKnown, chosen: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(contents))
        if chosen is not None and chosen not in book.sheet_names:
            raise SymbnError(f"{name} has no sheet {chosen}", hint=f"Its sheets are {listing(book.sheet_names)}.")
        grids = {title: _grid(book, title) for title in ([chosen] if chosen else book.sheet_names)}
    except CalamineError as error:
        raise SymbnError(f"{name} cannot be read as a workbook: {error}", hint="Save it as .xlsx or CSV.") from None
    headers = {title: _find_header(grid[: limits.HEADER_ROWS], is_known) for title, grid in grids.items()}
    found = {title: header[1] for title, header in headers.items() if header is not None}
    if len(found) > 1:
        raise SymbnError(f"{name} has records on the sheets {listing(found)}", hint="Choose one with --sheet.")
    if not found:
        raise _no_header(name, list(chain.from_iterable(grids.values())))
    ((title, at),) = found.items()
    top, body = grids[title][: at + 1], grids[title][at + 1 :]
    return _sheet(name, top, _columns(name, top, body))


def _grid(book: Any, title: str) -> list[tuple[str, ...]]:
    """A cell that is merged over several rows holds for each of them. An error, such as #N/A, reads as in a CSV."""
    from python_calamine import CellError

    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return [tuple([cell.value if isinstance(cell, CellError) else _word(cell) for cell in row]) for row in rows]


def _from_text(name: str, text: str, is_known: IsKnown) -> Sheet:
    """The delimiter is the one that gives the best header."""
    found = []
    for delimiter in _DELIMITERS:
        rows: list[Row] = []
        with suppress(csv.Error):  # A wrong delimiter can make one cell of a whole file.
            rows.extend(islice(_reader(text, delimiter, strict=False), limits.HEADER_ROWS))
        if header := _find_header(rows, is_known):
            found.append((header[0], delimiter, rows[: header[1] + 1]))
    if not found:
        raise _no_header(name, [[line] for line in islice(_lines(text), limits.HEADER_ROWS)])
    _, delimiter, top = max(found, key=lambda each: each[0])
    skipped = len(top) + sum(cell.count("\n") for row in top for cell in row)
    columns = _plain_columns(text, delimiter, top[-1], skipped) if len(text) > _CHARACTERS_WORTH_ARROW else None
    return _sheet(name, top, columns or _columns(name, top, _body(name, text, delimiter, skipped)))


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def _reader(text: str, delimiter: str, *, strict: bool, skipped: int = 0) -> Any:
    return csv.reader(islice(_lines(text), skipped, None), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _body(name: str, text: str, delimiter: str, skipped: int) -> Iterator[Row]:
    """The rows below the header.

    A lenient reader allows a space after a closing quote, but lets a quote that is never closed swallow the records
    after it. So where any cell runs past the end of its line, the reading is strict.
    """
    quoted = [line for line in islice(_lines(text), skipped, None) if '"' in line] if '"' in text else []
    try:
        strict = sum(1 for _ in csv.reader([*quoted, ""], delimiter=delimiter, skipinitialspace=True)) <= len(quoted)
    except csv.Error:
        strict = True
    reader, done = _reader(text, delimiter, strict=strict, skipped=skipped), 0
    try:
        for row in reader:
            yield row
            done = reader.line_num
    except csv.Error as error:
        raise SymbnError(
            f"{name}, line {skipped + done + 1}: a quote is not closed, or a cell is too long ({error})",
            hint='A cell that starts with " must end with one, and a " inside it is written twice.',
        ) from None


def _plain_columns(text: str, delimiter: str, header: Row, skipped: int) -> list[Column] | None:
    """The columns by Arrow, which is several times as fast as `csv`, if each line is one whole record.

    Arrow keeps the spaces before a cell, so it is not used where a quote could change what they mean.
    """
    import pyarrow
    from pyarrow import csv as arrow

    if '"' in text and (' "' in text or '" ' in text):
        return None
    names = list(map(str, range(len(header))))
    places: list[defaultdict[str, int]] = [defaultdict(count().__next__) for _ in header]
    parts: list[list[Array]] = [[] for _ in header]
    try:
        blocks = arrow.open_csv(
            pyarrow.BufferReader(text.encode()),
            arrow.ReadOptions(use_threads=False, block_size=2**20, skip_rows=skipped, column_names=names),
            arrow.ParseOptions(delimiter=delimiter, newlines_in_values='"' in text, ignore_empty_lines=False),
            arrow.ConvertOptions(
                column_types=dict.fromkeys(names, pyarrow.dictionary(pyarrow.int32(), pyarrow.string()))
            ),
        )
        for block in blocks:
            for cells, place, part in zip(block.columns, places, parts, strict=True):
                codes = [place[word.lstrip(" ")] for word in cells.dictionary.to_pylist()]
                # Arrow's own `to_numpy` would import pandas.
                indices: Array = np.from_dlpack(cells.indices)
                part.append(np.array(codes, np.min_scalar_type(len(place))).take(indices))
    except pyarrow.ArrowInvalid:
        return None
    if not parts[0] or skipped + sum(map(len, parts[0])) != text.count("\n") + (text[-1] != "\n"):
        return None
    return list(map(Column, header, map(list, places), map(np.concatenate, parts)))


def _filled(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row) if cell.strip()]


def _find_header(rows: Sequence[Row], is_known: IsKnown) -> tuple[tuple[int, ...], int] | None:
    """How well these rows read as a table, and which of them is its header.

    It is the first with the most known titles or, where none are known, the first that has a title for each column.
    """
    used = [at for at, row in enumerate(rows) if _filled(row)]
    if not used:
        return None
    if is_known is not None:
        known, at = max((len({cell for cell in rows[at] if is_known(cell)}), -at) for at in used)
        return ((known, at), -at) if known else None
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


def _no_header(name: str, rows: Sequence[Row]) -> SymbnError:
    first = next((row for row in rows if _filled(row)), None)
    if first is None:
        return SymbnError(f"{name} is empty")
    return SymbnError(
        f"no row of {name} names a variable of the network; the first is {_excerpt(first)}",
        hint="The records need a header with the variables' names, between commas, semicolons or tabs.",
    )


def _excerpt(row: Row) -> str:
    text = ", ".join(row[at].strip() for at in _filled(row))
    return f'"{text[:60]}{"…" * (len(text) > 60)}"'


def _columns(name: str, top: Sequence[Row], body: Iterable[Row]) -> list[Column]:
    """`top` is the rows down to the header. A row of the body may differ from it in empty cells at its end."""
    header = top[-1]
    width, titled = len(header), _filled(header)[-1] + 1

    def fitted() -> Iterator[Row]:
        for number, row in enumerate(body, len(top) + 1):
            if len(row) != width:
                filled = _filled(row)
                if filled and (len(row) < titled or filled[-1] >= width):
                    raise SymbnError(
                        f"{name}, row {number}: it has {counted(len(row), 'cell')}, but the header has {titled}: "
                        f"{_excerpt(row)}",
                        hint="Write ? for a missing cell, and put quotes around one that holds the separator. "
                        "Remove a row that is no record.",
                    )
                row = [*row, *[""] * width][:width]
            yield row

    words, cells = _numbered(chain.from_iterable(fitted()))
    return [Column(title, words, codes) for title, codes in zip(header, cells.reshape(-1, width).T, strict=True)]


def _sheet(name: str, top: Sequence[Row], columns: Sequence[Column]) -> Sheet:
    """Without the empty rows, and with a note of what stands above the header."""
    empty = np.ones(len(columns[0].codes), bool)
    for _, words, codes in sorted(columns, key=lambda column: len(column.words)):  # Ids last, when few rows are left.
        blank = [code for code in np.flatnonzero(np.bincount(codes[empty])).tolist() if not words[code].strip()]
        empty[empty] = np.isin(codes[empty], blank)
    kept = [column._replace(codes=column.codes[~empty]) for column in columns]
    titles = [row for row in top[:-1] if _filled(row)]
    notes = [f"Passed over {counted(len(titles), 'row')} above the header, from {_excerpt(row)}." for row in titles[:1]]
    return Sheet(name, kept, np.flatnonzero(~empty) + len(top) + 1, tuple(notes))
