"""A table of records as a header and cells of text: from CSV, a workbook, a frame, or Python's own collections."""

import csv
import io
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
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
_ROWS_SEARCHED = 200
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Column(NamedTuple):
    """A record's cell is `words[codes[record]]`. Columns may share their list of words."""

    title: str
    words: Sequence[str]
    codes: Array


class Sheet(NamedTuple):
    """Each record stands for `repeats` rows that are just the same, of which the first is in `rows`."""

    name: str
    columns: list[Column]
    repeats: Array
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
        lines = decode(contents, name).text.split("\n")
        del contents
        return _from_lines(name, lines, is_known)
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
    return Sheet("the data", columns, np.ones(length, np.int64), np.arange(1, length + 1), has_nulls=True)


def _from_workbook(name: str, contents: bytes, is_known: IsKnown, chosen: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(contents))
        if chosen is not None and chosen not in book.sheet_names:
            raise SymbnError(f"{name} has no sheet {chosen}", hint=f"Its sheets are {listing(book.sheet_names)}.")
        grids = {title: _grid(book, title) for title in ([chosen] if chosen else book.sheet_names)}
    except CalamineError as error:
        raise SymbnError(f"{name} cannot be read as a workbook: {error}", hint="Save it as .xlsx or CSV.") from None
    headers = {title: _find_header(grid[:_ROWS_SEARCHED], is_known) for title, grid in grids.items()}
    found = {title: header[1] for title, header in headers.items() if header is not None}
    if len(found) > 1:
        raise SymbnError(f"{name} has records on the sheets {listing(found)}", hint="Choose one with --sheet.")
    if not found:
        raise _no_header(name, list(chain.from_iterable(grids.values())))
    ((title, at),) = found.items()
    distinct, codes = _numbered(grids[title][at + 1 :])
    return _sheet(name, grids[title][: at + 1], distinct, codes)


def _grid(book: Any, title: str) -> list[tuple[str, ...]]:
    """A cell that is merged over several rows holds for each of them."""
    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return [tuple(map(_word, row)) for row in rows]


def _from_lines(name: str, lines: list[str], is_known: IsKnown) -> Sheet:
    """Lines that are the same are parsed once, which is most of the speed on a large file."""
    found = []
    for delimiter in _DELIMITERS:
        rows = list(islice(_rows(name, lines, delimiter, strict=False), _ROWS_SEARCHED))
        if header := _find_header(rows, is_known):
            found.append((header[0], delimiter, rows[: header[1] + 1]))
    if not found:
        raise _no_header(name, [[line] for line in lines[:_ROWS_SEARCHED]])
    _, delimiter, top = max(found, key=lambda each: each[0])
    skipped = len(top) + sum(cell.count("\n") for row in top for cell in row)
    distinct, codes = _numbered(islice(lines, skipped, None))
    quoted = [line for line in distinct if '"' in line]
    if sum(1 for _ in _rows(name, [*quoted, ""], delimiter, strict=False)) > len(quoted):
        return _sheet(name, top, _rows(name, distinct, delimiter, strict=False, whole=True), codes)
    # A cell runs over several lines. Strictly, or a quote that is never closed would swallow the records after it.
    body = _rows(name, lines[skipped:], delimiter, strict=True, before=skipped)
    return _sheet(name, top, *_numbered(map(tuple, body)))


def _rows(
    name: str, lines: Iterable[str], delimiter: str, *, strict: bool, whole: bool = False, before: int = 0
) -> Iterator[list[str]]:
    reader = csv.reader(
        lines if whole else (line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    start = 0
    try:
        for row in reader:
            yield row
            start = reader.line_num
    except csv.Error as error:
        if strict or whole:
            place = name if whole else f"{name}, line {before + start + 1}"
            raise SymbnError(
                f"{place}: a quote is not closed, or a cell is too long ({error})",
                hint='A cell that starts with " must end with one, and a " inside it is written twice.',
            ) from None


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


def _sheet(name: str, top: Sequence[Row], distinct: Iterable[Row], codes: Array) -> Sheet:
    """`top` is the rows down to the header, and each row below it is the one of `distinct` that its code gives."""
    *above, header = top
    width, titled = len(header), _filled(header)[-1] + 1
    rows = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1)) + len(top) + 1

    def fitted() -> Iterator[Row]:
        for at, row in enumerate(distinct):
            if len(row) != width:
                filled = _filled(row)
                if filled and (len(row) < titled or filled[-1] >= width):
                    raise SymbnError(
                        f"{name}, row {rows[at]}: it has {counted(len(row), 'cell')}, but the header has {titled}: "
                        f"{_excerpt(row)}",
                        hint="Write ? for a missing cell, and put quotes around one that holds the separator. "
                        "Remove a row that is no record.",
                    )
                row = [*row, *[""] * width][:width]
            yield row

    words, cells = _numbered(chain.from_iterable(fitted()))
    table, repeats = cells.reshape(-1, width), np.bincount(codes)
    kept = np.array([bool(word.strip()) for word in words], bool)[table].any(axis=1)
    by_column = np.ascontiguousarray(table.compress(kept, axis=0).T)
    titles = [row for row in above if _filled(row)]
    notes = (
        [f"Passed over {counted(len(titles), 'row')} above the header, from {_excerpt(titles[0])}."] if titles else []
    )
    columns = [Column(title, words, column) for title, column in zip(header, by_column, strict=True)]
    return Sheet(name, columns, repeats[kept], rows[kept], tuple(notes))
