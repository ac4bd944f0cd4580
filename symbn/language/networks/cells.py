"""The entries of one row of a table: numbers and formulas, between commas or spaces."""

import re
from collections.abc import Container
from fractions import Fraction

from symbn.algebra.digits import terminating_text
from symbn.errors import LimitError, Place, SymbnError
from symbn.language.formulas import number_text, read_formula
from symbn.language.tokens import LETTER, NUMBER, PROBABILITY, within
from symbn.model.building.draft import Cell
from symbn.model.variable import Variable
from symbn.patterns import regex

_PLAIN = r"(?:(?!0[0-9])[0-9]+(?:[./][0-9]+)?|\.[0-9]+)"
_PLAIN_ROW = regex(rf"{_PLAIN}(?:,? +{_PLAIN})*")
_NUMBER = regex(rf"[-+−]?{NUMBER}")
_COMMA_NUMBER = regex(r"[-+−]?[0-9]+,[0-9]+(?:[eE][-+−]?[0-9]+)?%?")
_ENCLOSED = regex(r"[<⟨]([^<>]*)[>⟩]|\[([^][,]*,[^][]*)\]|\(([^(),]*,[^()]*)\)")  # <0.2, 0.8>
_GROUPED = r"[1-9][0-9]{0,2}(?:,[0-9]{3})+"
_ONE_IN = regex(r"(?i)(?<=[0-9]) +(?:in|out of|per) +(?=[0-9])")
_OVER_THOUSANDS = regex(rf"(?:(?<![\w.,]){_GROUPED} ?)?/ ?{_GROUPED}(?![0-9./%])")  # 1/10,000
_OVER_POINTED = regex(r"(?<![\w.])[0-9]+(?:\.[0-9]{3})* ?/ ?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?![\w%])")  # 1/10.000
_LARGE = regex(rf"[-+−]?{_GROUPED}(?:,[0-9]{{3}}|\.[0-9]+)")  # 1,000,000 or 1,000.5
_ONE_GROUP = regex(r"(?<![0-9])[1-9][0-9]{0,2},[0-9]{3}(?![0-9%eE])")  # 1,250
_SHORT_LETTER = r"(?![xX][0-9]|[oOlI])[^\W\d_](?:[0-9]*|_\w+)(?!\w)"  # p, p1 or p_a, but not x2 or O
_TOKEN = regex(rf"{NUMBER}|{LETTER}|\*\*|\S")
_SIDE_BY_SIDE = regex(r"[\w)] *\(|[0-9)] *[^\W\d]|\w +\w")  # 2p, p(1 - p) or p q
_POWER_OF_A_NUMBER = regex(r"(?:(?<![\w.])[0-9.]+|\([0-9./ ]+\))(?:\^|\*\*)[0-9]+[^\W\d]")  # 2^2k
_FUNCTION = regex(r"(?i)(?<![^\W\d])(?:exp|log[0-9]*|ln|sqrt)(?= *\()|√")
_LEFT_FACTOR = regex(rf"[0-9.]*[0-9]|{_SHORT_LETTER}|\)")
_RIGHT_FACTOR = regex(rf"{_SHORT_LETTER}|\((?! *[\w.]+ *\))")
_LIKE_DIGITS = str.maketrans("OolI", "0011")
_DIGIT_GROUP = regex(r"0[0-9]+(?:/[0-9]+)?|0[0-9]{2}%")  # The 001 of 0.000 001


def is_number(text: str) -> bool:
    """Whether the text is a number in any spelling, a fraction or a decimal comma included."""
    return bool(_NUMBER.fullmatch(text)) or all(
        _NUMBER.fullmatch(part) or _COMMA_NUMBER.fullmatch(part) for part in text.split("/", 1)
    )


def read_cells(text: str, child: Variable | None, place: Place, in_percent: bool = False) -> list[Cell]:
    """The entries as they are written. `child` is the variable whose row it is, and None where one number is due."""
    if not in_percent and _PLAIN_ROW.fullmatch(text):
        return list(text.replace(",", "").split())
    if child is not None and text.lower() == "uniform":
        if len(child.states) == 1:
            hint = "Put commas between the states, or write a range as 1..6."
            raise SymbnError("uniform needs a row of two states or more", within(place, text), hint)
        return [Fraction(1, len(child.states))] * len(child.states)
    if "=" in text:
        hint = "Put each statement on its own line, or a semicolon between them."
        raise SymbnError("a row cannot have an '=' among its entries", within(place, text), hint)
    if re.match(r"\$.*\$(?![\d.])", text):
        raise SymbnError("an entry cannot have a $", within(place, text), "LaTeX is not read in a table. Leave it out.")
    if child is None and re.fullmatch(r"\([0-9.,]+\)", text):
        hint = f"Write -{text[1:-1]} if the brackets mark a loss, or {text[1:-1]} if they do not."
        raise SymbnError(f"{text} could mean {text[1:-1]} or -{text[1:-1]}", within(place, text), hint)
    pieces = split_cells(text, child, place)
    is_short = child is not None and len(pieces) < len(child.states) and not re.search("[,\t]", text)
    if is_short and len(set(map(is_number, pieces))) > 1:
        # `1/3 each`, `fog 0.2` or `0.2 p` would pass for two entries, with the last left out.
        hint = "Put commas between entries, and * in a product. A state or a remark does not belong among them."
        raise SymbnError(f"{text} could be one entry or {len(pieces)}", within(place, text), hint)
    for at, piece in enumerate(pieces):
        if _DIGIT_GROUP.fullmatch(piece) or (at and piece.isdigit() and pieces[at - 1].endswith(".")):
            raise _not_an_entry(pieces, at, within(place, text))
        if in_percent and not _NUMBER.fullmatch(piece):
            hint = "Write a number, or take the percent out of the title."
            raise SymbnError(f"under a title in percent, {piece} could be read in two ways", within(place, piece), hint)
    if child is None and re.fullmatch(rf"[-+−]?{NUMBER}[kKmM]", text):
        read_formula(text, place)  # It refuses `5k`, which may be thousands.
    if child is not None and "," in text and len(pieces) == len(child.states):
        pieces = [with_times(piece, " *") for piece in pieces]  # No space in a full row can part two entries.
    return [read_cell(piece.rstrip("%") + "%" if in_percent else piece, place) for piece in pieces]


def _not_an_entry(pieces: list[str], at: int, place: Place) -> SymbnError:
    """For the `001` of `0.000 001`."""
    if not at:
        hint = f"If a point is missing, write 0.{pieces[0][1:]}"
        return SymbnError(f"the entry {pieces[0]} starts with a spare 0", place, hint)
    start, end = at - 1, at + 1
    while start and re.fullmatch("[0-9]{3}", pieces[start]):
        start -= 1
    while end < len(pieces) and re.fullmatch("[0-9]{1,3}%?", pieces[end]):
        end += 1
    hint = f"If it is part of the number before it, write {''.join(pieces[start:end])}"
    return SymbnError(f"{pieces[at]} cannot be an entry by itself", place, hint)


def read_cell(text: str, place: Place) -> Cell:
    """A number stays text, and so does arithmetic on decimals, since the rule for row sums needs their places."""
    if _NUMBER.fullmatch(text):
        return number_text(text)
    if not text:
        raise SymbnError("this row has an empty entry", place, "Put a number there, or remove the spare comma.")
    if _NUMBER.fullmatch(digits := text.translate(_LIKE_DIGITS)) and re.search(r"[.%]|^[0-9]+O", text):
        raise SymbnError(f"{text} has a letter in place of a digit", within(place, text), f"Did you mean {digits}?")
    if found := re.search(rf"(?<![\w.]){LETTER}%", text):
        raise SymbnError("% can only follow a number", within(place, found[0]), f"Write {found[0][:-1]}/100.")
    if re.search(rf"(?<!\w){PROBABILITY}\s*[^\s0-9.]", text):
        hint = "To share a number, use a letter in both places. To multiply the letter p, write p*(...)."
        raise SymbnError("an entry cannot refer to another probability", within(place, text), hint)
    if found := _FUNCTION.search(text):
        hint = "An entry is exact, so it may use only + - * / and whole powers. Write its value, or a letter."
        raise SymbnError(f"there is no function {found[0]}", within(place, found[0]), hint)
    value = read_formula(with_times(text), place)
    return (terminating_text(value) or value) if isinstance(value, Fraction) and "/" not in text else value


def with_times(text: str, gap: str = "", names: Container[str] = ()) -> str:
    """`2*p*(1-p)` for `2p(1-p)`. What has two readings, as `1/2p`, `2^2k` and `f(x)` have, is left to be refused.

    Besides short letters, these `names` are factors.
    """
    if not _SIDE_BY_SIDE.search(text) or _POWER_OF_A_NUMBER.search(text):
        return text
    tokens = list(_TOKEN.finditer(text))
    pieces, is_divisor = [], [False]
    for left, right in zip(tokens, [*tokens[1:], None], strict=True):
        if left[0] == "(":
            is_divisor.append(False)
        elif left[0] == ")":
            is_divisor = is_divisor[:-1] or [False]
        elif left[0] in "+-−–*×·/÷" and not text[: left.start()].rstrip().endswith("^"):
            is_divisor[-1] = left[0] in "/÷"
        between = text[left.end() : right.start() if right else None]
        is_factor = left[0] in names or _LEFT_FACTOR.fullmatch(left[0])
        is_product = is_factor and right and (right[0] in names or _RIGHT_FACTOR.match(text, right.start()))
        pieces += [left[0], "*" if is_product and not is_divisor[-1] and re.fullmatch(gap, between) else between]
    return "".join(pieces)


def split_cells(text: str, child: Variable | None, place: Place) -> list[str]:
    """The text of each entry, with a point for any decimal comma."""
    text = _without_thousands(text, child, place)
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
    for piece in spaced:
        # Among probabilities, `1,000` can only be 1.
        if _ONE_GROUP.search(piece) and (child is None or piece != "1,000"):
            raise _two_readings(piece, piece.replace(",", "."), piece.replace(",", ""), place)
    if child is None or len(child.states) == 1:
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
        return listed  # Both readings give the same row.
    raise _two_readings(text, ", ".join(pointed), ", ".join(re.findall(r"[^,\s]+", text)), place)


def _without_thousands(text: str, child: Variable | None, place: Place) -> str:
    """`1/10000` for `1/10,000` or `1 in 10,000`, and `1000000` for the utility `1,000,000`."""
    if child is None and _LARGE.fullmatch(text):
        return text.replace(",", "")
    text = _OVER_THOUSANDS.sub(lambda found: found[0].replace(",", ""), _ONE_IN.sub("/", text))
    for found in _OVER_POINTED.findall(text):
        whole = found.replace(".", "")
        if found.partition("/")[2].count(".") == 1:
            pointed = found.rstrip("0").rstrip(".") if found.endswith("0") else found + "0"
            hint = f"Write {whole} if the point marks thousands, or {pointed} if it does not."
            raise SymbnError(f"{found} could mean {whole} or {pointed}", within(place, found), hint)
        text = text.replace(found, whole)
    return text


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
        read_formula(with_times(text))
    except LimitError:
        raise
    except SymbnError:
        return False
    return True
