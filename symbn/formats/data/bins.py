"""Columns of measurements: their numbers, and the intervals that become their states."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from math import inf, nan

import numpy as np

from symbn.errors import SymbnError
from symbn.formats.data.sheets import CodedColumn, Sheet
from symbn.model.table import Array
from symbn.model.variable import StateInterval

BINS = 4
"""Few, since every bin of a parent is a row to learn."""
NUMBER = re.compile(r"[-+]?(?:[0-9]{1,30}(?:[.,][0-9]{0,30})?|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,3})?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[., '][0-9]{3})+")
_GROUPED = re.compile(r"([-+]?[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\2[0-9]{3})*)(?!\2)[.,]([0-9]+)")
# What a line shows of a mark: 3.750 may be read either way, 1.234.567 and 1.234,5 are grouped, and 3.75 is not.
_IS_EITHER = r"(?m)^[-+]?[1-9][0-9]{{0,2}}\{0}[0-9]{{3}}$"
_IS_GROUPING = r"(?m)^[-+]?[1-9][0-9]{{0,2}}(?:\{0}[0-9]{{3}})+[.,][0-9]+$"
_IS_DECIMAL = r"(?m)^[-+]?(?:[0-9]*\{0}(?:[0-9][0-9]?|[0-9]{{4,}})|(?:0|[0-9]{{4,}})\{0}[0-9]+)$"
_IS_WHOLE = r"(?m)^[-+]?[1-9][0-9]{0,2}$"
_TYPED = str.maketrans("−\u00a0\u202f\u2009’", "-   '")
_ID = re.compile(r"(?i:(?:.*[\W_])?(?:id|no|nr|index|key))|.*[a-z]I[Dd]")
_MOST_CODES = 12
_MOST_YEARS = 30
_MOST_WORDS = 0.1
_LEEWAY = 0.1


def readings(word: str) -> set[Decimal]:
    """The numbers that a word may stand for: 1,000 is a thousand or 1, by the country."""
    if grouped := _GROUPED.fullmatch(word):
        return {Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3]}")}
    decimal = [word.replace(",", ".")] if NUMBER.fullmatch(word) else []
    whole = [re.sub("[., ']", "", word)] if _THOUSANDS.fullmatch(word) else []
    return set(map(Decimal, decimal + whole))


def numbers_in(column: CodedColumn) -> Array:
    """Each word's number, or NaN. The mark in 3,750 or 3.750 is taken for a decimal one: see `refuse_thousands`."""
    numbers = np.full(len(column.words), nan)
    for at, word in enumerate(_typed(column).split("\n")):
        if NUMBER.fullmatch(word):
            numbers[at] = float(word.replace(",", "."))
        elif found := readings(word):
            numbers[at] = found.pop()
    return np.where(np.isfinite(numbers), numbers, nan)


def refuse_thousands(table: Sheet, column: CodedColumn) -> None:
    """Refuse a number such as 3,750 or 3.750, unless the other cells show that its mark is a decimal one."""
    text = _typed(column)
    for mark in ".,":
        if (doubts := re.findall(_IS_EITHER.format(mark), text)) and not _is_decimal(mark, doubts, text, table):
            word = doubts[0]
            raise SymbnError(
                f'{table.name}, column {column.title.strip()}: "{word}" may have decimals or thousands',
                hint=f"Write numbers without thousands separators: {word.replace(mark, '')}. "
                f"If it has decimals, write {word}0.",
            )


def _is_decimal(mark: str, doubts: Sequence[str], text: str, table: Sheet) -> bool:
    """Whether a mark is the decimal one: by its column's text, else by the other columns, else by custom."""
    if re.search(_IS_GROUPING.format(mark), text):
        return False
    if re.search(_IS_DECIMAL.format(mark), text):
        return True
    # Whoever pads 1.5 to 1.500 also pads 950.
    if any(word.endswith("0") for word in doubts) and re.search(_IS_WHOLE, text):
        return False
    everything = "\n".join(map(_typed, table.columns))
    for shown in ",.":
        if re.search(_IS_DECIMAL.format(shown), everything):
            return mark == shown
    # Semicolons are the separator where the comma is the decimal mark.
    return mark == "." and table.delimiter != ";"


def _typed(column: CodedColumn) -> str:
    """A line for each word, with a keyboard's minus sign, space and apostrophe for those that programs print."""
    return "\n".join([word.strip().replace("\n", "\t") for word in column.words]).translate(_TYPED)


def is_measured(column: CodedColumn, others: int, numbers: Array) -> bool:
    """Whether a column holds measurements, and not codes or IDs. `others` counts its words that are no numbers."""
    values, cells = np.unique(numbers[~np.isnan(numbers)]), np.count_nonzero(~np.isnan(numbers)[column.codes])
    if column.categories or others > _MOST_WORDS * len(values) or len(values) <= BINS + 1:
        return False
    if (values % 1).any():
        return len(values) > min(_MOST_CODES, cells / 2)
    is_run = len(values) == len(column.codes) and values[-1] - values[0] < 2 * len(values)
    is_code = _ID.fullmatch(column.title.strip()) or re.search(r"(?m)^ *0[0-9]", "\n".join(column.words))
    are_years = values[0] >= 1800 and values[-1] <= 2100
    return len(values) > (_MOST_YEARS if are_years else _MOST_CODES) and not is_run and not is_code


def cuts_of(numbers: Array, counts: Array, bins: int) -> list[float]:
    """The quantiles, each moved by up to a tenth of a bin's cases to a rounder number. No bin is empty.

    >>> cuts_of(np.arange(1000) / 7, np.ones(1000), 4)
    [36.0, 70.0, 110.0]
    """
    is_seen = ~np.isnan(numbers) & (counts > 0)
    values, which = np.unique(numbers[is_seen], return_inverse=True)
    if len(values) < 2:
        return []
    totals, cuts = np.bincount(which, counts[is_seen]).cumsum(), dict[int, float]()
    for share in range(1, bins):
        places = np.searchsorted(totals[:-2], (share + np.array([-_LEEWAY, 0, _LEEWAY])) / bins * totals[-1])
        low, middle, high = values[places].tolist()
        roundings = 0.0, *(float(f"{middle:.{digits}e}") for digits in range(17))
        cut = next(number for number in roundings if low <= number <= high)
        cuts.setdefault(int(np.searchsorted(values, cut, "right")), cut)
    return sorted(cuts.values())


def intervals(cuts: Sequence[float]) -> tuple[str, ...]:
    """States that leave no number out.

    >>> intervals([0.5, 2])
    ('(-inf, 0.5]', '(0.5, 2]', '(2, inf)')
    """
    return tuple(str(StateInterval(low, high, False, high < inf)) for low, high in pairwise([-inf, *cuts, inf]))
