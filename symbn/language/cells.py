"""The entries of one row of a table: numbers and formulas, between commas or spaces."""

import re
from fractions import Fraction

from symbn.algebra.digits import terminating_text
from symbn.errors import LimitError, Place, SymbnError
from symbn.language.formulas import number_text, read_formula
from symbn.language.tokens import NUMBER, within
from symbn.model.draft import Cell
from symbn.model.variable import Variable

_PLAIN = r"(?:[0-9]+(?:[./][0-9]+)?|\.[0-9]+)"
_PLAIN_ROW = re.compile(rf"{_PLAIN}(?:,? +{_PLAIN})*")
_NUMBER = re.compile(rf"[-+−]?{NUMBER}")
_COMMA_NUMBER = re.compile(r"[-+−]?[0-9]+,[0-9]+(?:[eE][-+−]?[0-9]+)?%?")
_ENCLOSED = re.compile(r"[<⟨]([^<>]*)[>⟩]|\[([^][,]*,[^][]*)\]|\(([^(),]*,[^()]*)\)")


def is_number(text: str) -> bool:
    """Whether the text is a number in any spelling, a fraction or a decimal comma included."""
    return bool(_NUMBER.fullmatch(text)) or all(
        _NUMBER.fullmatch(part) or _COMMA_NUMBER.fullmatch(part) for part in text.split("/", 1)
    )


def read_cells(text: str, child: Variable | None, place: Place) -> list[Cell]:
    """The entries as they are written. `child` is the variable whose row it is, and None where one number is due."""
    if _PLAIN_ROW.fullmatch(text):
        return list(text.replace(",", "").split())
    if "=" in text:
        hint = "Put each statement on its own line, or a semicolon between them."
        raise SymbnError("a row cannot have an '=' among its entries", within(place, text), hint)
    return [read_cell(piece, place) for piece in split_cells(text, child, place)]


def read_cell(text: str, place: Place) -> Cell:
    """A number stays text, and so does arithmetic on decimals, since the rule for row sums needs their places."""
    if _NUMBER.fullmatch(text):
        return number_text(text)
    if not text:
        raise SymbnError("this row has an empty entry", place, "Put a number there, or remove the spare comma.")
    value = read_formula(text, place)
    return (terminating_text(value) or value) if isinstance(value, Fraction) and "/" not in text else value


def split_cells(text: str, child: Variable | None, place: Place) -> list[str]:
    """The text of each entry, with a point for any decimal comma."""
    if enclosed := _ENCLOSED.fullmatch(text):
        text = "".join(enclosed.groups(""))
    text = re.sub(r"(?<=\S)\s+%", "%", text).strip().rstrip(",").rstrip()
    if "," not in text:
        return _spaced(text)
    listed = [piece.strip() for piece in text.split(",")]
    spaced = re.split(r",?\s+", " ".join(text.split()))
    if not all(map(is_number, spaced)) or not any("," in piece for piece in spaced):
        return listed
    pointed = [piece.replace(",", ".") for piece in spaced]
    if child is None:
        if re.fullmatch(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}", text):
            raise _two_readings(text, pointed[0], text.replace(",", ""), place)
        return pointed
    width = len(child.states)
    if len(spaced) > 1:
        if len(listed) + len(spaced) - 1 - text.count(", ") > width:
            return pointed
        if len(spaced) < width - 1:
            return listed
    elif text not in ("0,0", "0,1", "1,0"):
        return pointed
    elif text == "1,0" and child.true != 1:
        return listed if width > 1 else pointed  # Both readings give the same row.
    raise _two_readings(text, ", ".join(pointed), ", ".join(re.findall(r"[^,\s]+", text)), place)


def _two_readings(text: str, pointed: str, other: str, place: Place) -> SymbnError:
    hint = f"Write {pointed} if the comma is a decimal comma, or {other} if it is not."
    return SymbnError(f"{text} could mean {pointed} or {other}", place, hint)


def _spaced(text: str) -> list[str]:
    """Cells between tabs or spaces, unless the text is one formula, as `1 - p` is."""
    pieces = text.split()
    if len(pieces) < 2 or all(map(is_number, pieces)):
        return pieces
    if "\t" in text:
        return [piece.strip() for piece in text.split("\t") if piece.strip()]
    return pieces if not _is_formula(text) and all(map(_is_formula, pieces)) else [text]


def _is_formula(text: str) -> bool:
    try:
        read_formula(text)
    except LimitError:
        raise
    except SymbnError:
        return False
    return True
