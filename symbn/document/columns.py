"""How a table fits a page, decided in one way for every format."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from symbn.document.blocks import Bar, Bullets, Cell, Equations, Inline, Line, Tabular, bullets
from symbn.document.breaking import GAP, NARROWEST
from symbn.document.math import SIGNS, Math, Numeral, Ratio, Row, Sign, flat

T = TypeVar("T")


class Column(NamedTuple):
    """A column as fitted. Its `natural` width is its widest cell's. It `follows` if it carries on the one before."""

    width: float
    natural: float
    align: str
    follows: bool


def fitted(table: Tabular, room: float, measure: Callable[[Cell], float]) -> list[Column] | None:
    """The columns, with the widest cut down to fit the room. None if the table is better `unfolded`."""
    rows = (table.header, *table.rows) if table.header else table.rows
    widths = [max(map(measure, column)) for column in zip(*rows, strict=True)]
    left = room - GAP * (len(widths) - 1)
    for index, width in enumerate(sorted(widths)):
        most = left / (len(widths) - index)
        if width > most:
            if most < NARROWEST or _as_equations(table):
                return None
            break
        left -= width
    # Under a title, a cell such as `≈ 0.3` stands by itself.
    following = {at for row in table.rows for at, cell in enumerate(row) if at and not table.header and continues(cell)}
    return [
        Column(min(width, most), width, align, index in following)
        for index, (width, align) in enumerate(zip(widths, table.alignments, strict=True))
    ]


def unfolded(table: Tabular) -> Tabular | Equations | Bullets:
    """A table too wide for the page: without its bars, or else as equations, or else as its rows in running text."""
    columns = range(len(table.alignments))
    kept = [at for at in columns if not any(isinstance(row[at], Bar) for row in table.rows)]
    if len(kept) < len(columns):
        return only(table, kept)
    return _as_equations(table) or bullets(_running(cells, table.header) for cells in table.rows)


def only(table: Tabular, columns: Sequence[int]) -> Tabular:
    """The table with just these columns."""
    rows = tuple(tuple(row[at] for at in columns) for row in table.rows)
    header = tuple(table.header[at] for at in columns) if table.header else ()
    return Tabular(rows, header, "".join(table.alignments[at] for at in columns))


def continues(cell: Cell) -> bool:
    """Whether the cell starts with a relation, and so carries on from the end of the cell before it."""
    first = cell.items[0] if isinstance(cell, Row) and cell.items else cell
    return isinstance(first, Sign) and SIGNS[first.key].kind == "relation"


def stepped(cells: Sequence[Sequence[T]], follows: Sequence[bool]) -> Iterator[tuple[T | str, ...]]:
    """The lines of a row of wrapped cells. One that follows starts where the one before ends, so they read in order."""
    low: list[list[T | str]] = []
    for parts, is_next in zip(cells, follows, strict=True):
        low.append([*[""] * (len(low[-1]) - 1 if low and is_next else 0), *parts])
    return zip_longest(*low, fillvalue="")


def _as_equations(table: Tabular) -> Equations | None:
    """Rows such as `P(a)  = 1/3  ≈ 0.333`, with their fractions stacked. None for a table of any other kind."""
    equations = []
    for left, *cells in table.rows:
        rest = [cell for cell in cells if cell != ""]
        if table.header or not isinstance(left, Math) or not all(map(continues, rest)):
            return None
        match [_stacked(item) for cell in rest if isinstance(cell, Math) for item in flat(cell)]:
            case [Sign(relation), *right]:
                equations.append(Line(left, relation, Row(tuple(right))))
            case _:
                return None
    return Equations(tuple(equations)) if equations else None


def _stacked(item: Math) -> Math:
    found = re.fullmatch(r"(\d+)/(\d+)", item.text) if isinstance(item, Numeral) else None
    return Ratio(Numeral(found[1]), Numeral(found[2])) if found else item


def _running(cells: tuple[Cell, ...], header: tuple[Inline, ...]) -> Inline:
    parts: list[Inline] = []
    for index, cell in enumerate(cells):
        if cell == "" or isinstance(cell, Bar):
            continue
        if header:
            parts += ["; ", (header[index], ": ", cell) if header[index] else cell]
        else:
            is_sum = index + 1 < len(cells) and continues(cells[index + 1])
            parts += [" " if continues(cell) else ": " if is_sum else ", ", cell]
    return tuple(parts[1:])
