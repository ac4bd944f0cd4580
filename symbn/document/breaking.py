"""How wide formulas are, where they break and which brackets they need, decided in one way for every format."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import assert_never

from symbn.document.blocks import Bar, Cell, Equations, Inline, Line, Paragraph, Styled
from symbn.document.math import (
    SIGNS,
    Big,
    Fence,
    Math,
    Name,
    Numeral,
    Product,
    Ratio,
    Row,
    Script,
    Sign,
    SquareRoot,
    Word,
    flat,
    node,
    spaced,
)

Measure = Callable[[Math], float]

BAR_WIDTH = 20
GAP = 2
NARROWEST = 20
NESTED_KEPT = 1024
"""Breaking a formula measures what is inside brackets and fractions again at each level, so those are remembered."""
_RELATION = 5
_CLINGING = 8
_SIGN_WIDTHS = {key: {"relation": 2.7, "operator": 2.45}.get(sign.kind, 1.5) for key, sign in SIGNS.items()}
_SIGN_WIDTHS |= {"|": 1.7, " ": 0.35, "(": 0.8, ")": 0.8, ",": 0.9}

# How firmly a sign holds its two sides together. Any other relation holds as = does, and any other operator as +.
_HOLD = {"|": 1, ";": 2, ":": 2, ",": 3, "∨": 4, "∧": 5, "=": 6, "+": 7, "−": 7, "/": 8, "×": 9, "·": 9, " ": 10}


def pieces(math: Math, room: float, measure: Measure) -> list[list[Math]]:
    """The formula as runs of items, each within the room, between which a line may break.

    It is cut at its loosest joints, and a part is cut further only if it is still too wide.
    """
    items = flat(math)
    if measure(math) <= room:
        return [items]
    if len(items) == 1:
        return _opened(items[0], room, measure)
    items = [
        Fence(item) if isinstance(item, Ratio) and crowded(items, index) and measure(item) > room - _CLINGING else item
        for index, item in enumerate(items)
    ]
    parts = _cut(items)
    if len(parts) > 1:
        return [piece for part in parts for piece in pieces(Row(tuple(part)), room, measure)]
    # Nothing but touching items, such as `+ P(…)`: the short ones cling to their neighbours.
    widths = [measure(item) for item in items]
    short = min(sum(width + 1 for width in widths) - max(widths), _CLINGING)
    runs: list[list[Math]] = [[]]
    for item in items:
        first, *rest = pieces(item, max(room - short, room / 2), measure)
        if runs[-1] and measure(Row((*runs[-1], *first))) > room:
            runs.append([])
        runs[-1] += first
        runs += rest
    return runs


def lines(math: Math, room: float, measure: Measure) -> list[Math]:
    """The formula's pieces, with as many on each line as fit."""
    filled: list[list[Math]] = []
    used = 0.0
    for piece in pieces(math, room, measure):
        width = measure(Row(tuple(piece)))
        if filled and used + width <= room:
            filled[-1] += piece
            used += width
        else:
            filled.append(list(piece))
            used = width
    return [Row(tuple(line)) for line in filled]


def spans(math: Math, room: float) -> list[Math]:
    """Short pieces, for a format that fills its own lines: a break is offered at each term, factor and relation."""
    runs: list[list[Math]] = []
    for piece in pieces(math, room, breadth):
        runs.append([])
        wide = breadth(Row(tuple(piece))) > NARROWEST
        for before, item in pairwise([Word(""), *piece]):
            loose = isinstance(item, Sign) and item.key in ("=", "≈", "∝", "→", "←", "+", "−", " ")
            if wide and (loose or before == Sign(",")) and runs[-1] and not isinstance(before, Big):
                runs.append([])
            runs[-1].append(item)
    return [Row(tuple(run)) for run in runs]


def sides(equations: Sequence[Line], room: float, measure: Measure) -> tuple[bool, float]:
    """Whether the left sides are so long that they stand above their lines, and the room for the right sides."""
    margin = max((measure(line.left) for line in equations if line.left is not None), default=0)
    above = margin > room / 3 and margin + max(measure(line.right) for line in equations) + _RELATION > room
    return above, room - (GAP if above else margin) - _RELATION


def aligned(equations: Sequence[Line], room: float, measure: Measure) -> Iterator[tuple[Math | None, int, Math]]:
    """Each printed line: what stands left of the point of alignment, an indent in ems, and the rest."""
    above, right_room = sides(equations, room, measure)
    for left, relation, right in equations:
        first, *rest = lines(right, right_room, measure)
        start = Row((node(relation), first))
        if not above:
            yield left, 0, start
        elif left is not None and measure(left) <= GAP:
            yield None, 0, Row((left, start))
        else:
            yield from ((None, 0, part) for part in ([] if left is None else lines(left, room, measure)))
            yield None, 1, start
        yield from ((None, 2, part) for part in rest)


def displayed(formula: Math) -> Equations | Paragraph:
    """A formula on lines of its own: as an equation if it has two sides, so that later lines hang below the first."""
    items = flat(formula)
    for at, item in enumerate(items):
        if at and isinstance(item, Sign) and item.key in ("=", "≈", "∝"):
            return Equations((Line(Row(tuple(items[:at])), item.key, Row(tuple(items[at + 1 :]))),))
    return Paragraph(formula)


def _cut(items: list[Math]) -> list[list[Math]]:
    """The items, cut before each of the loosest operators, or after each such separator."""
    joints: dict[int, list[int]] = {}
    for index, item in enumerate(items):
        if isinstance(item, Sign) and (spaced(item) or item.key == " "):
            kind = SIGNS[item.key].kind
            at = index + 1 if kind == "separator" else index
            # A sum keeps its first factor, unless that is another sum: a run of them may fill lines.
            if 0 < at < len(items) and (
                not isinstance(items[at - 1], Big) or any(isinstance(each, Big) for each in items[at + 1 : at + 2])
            ):
                joints.setdefault(_HOLD.get(item.key, _HOLD["=" if kind == "relation" else "+"]), []).append(at)
    cuts = joints[min(joints)] if joints else []
    return [items[start:end] for start, end in pairwise([0, *cuts, len(items)])]


def _opened(item: Math, room: float, measure: Measure) -> list[list[Math]]:
    """The pieces of one item that is too wide."""
    match item:
        case Fence(body):
            runs = pieces(body, room - 2 if room > NARROWEST else room, measure)
            runs[0].insert(0, item.ends[0])
            runs[-1].append(item.ends[1])
            return runs
        case Ratio(numerator, denominator):
            return pieces(Row((dividend(numerator), node("/"), operand(denominator))), room, measure)
        case SquareRoot(radicand, degree):
            return _opened(Script(Fence(radicand), above=Numeral(f"1/{degree}")), room, measure)
        case Script(base, below, above):
            if below is not None and measure(below) > room / 2:
                runs, below = pieces(Row((base, Fence(below, "[]"))), room, measure), None
            else:
                runs = pieces(operand(base), max(room - measure(Script(Word(""), below, above)), room / 2), measure)
            runs[-1][-1] = Script(runs[-1][-1], below, above)
            return runs
        case Big(sign, below) if below is not None:
            return pieces(Row((Big(sign), Fence(below, "[]"))), room, measure)
        case Numeral(text):
            size = max(int(room) - 1, 1)
            # An exponent stays with the digit before it.
            return [[Numeral(part)] for part in re.findall(rf"[^/eE]{{1,{size}}}(?![eE])/?|[^/]+/?|/", text)]
        case Name(text) | Word(text):
            size = max(int(room * len(text) / max(measure(item), 1)) - 1, 1)
            return [[Word(part)] for part in re.findall(rf"(?s).{{1,{size}}}(?:\Z|[ _-])|.{{1,{size}}}", text)] or [[]]
        case _:
            return [[item]]


def operand(math: Math) -> Math:
    """The formula in brackets, unless it reads as one thing beside a slash or below a power."""
    items = flat(math)
    for item in items:
        if isinstance(item, Ratio | Big) or spaced(item) or item == Sign(" "):
            return Fence(math)
        if isinstance(item, Numeral) and (len(items) > 1 or not re.fullmatch(r"[\d.,]+", item.text)):
            return Fence(math)
    return Fence(math) if items[:1] == [Sign("prefix −")] else math


def dividend(math: Math) -> Math:
    """As `operand`, but a product needs no brackets before a slash: 18 p / (17 p + 1)."""
    is_product = isinstance(math, Product) and all(operand(factor) is factor for factor in math.factors)
    return math if is_product else operand(math)


def raised(base: Math) -> Math:
    """As `operand`, but below a power another power needs brackets too."""
    match base:
        case Script(_, _, above) if above is not None:
            return Fence(base)
        case SquareRoot(_, degree) if degree != 2:
            return Fence(base)
    return operand(base)


def crowded(items: Sequence[Math], index: int) -> bool:
    """Whether a fraction here would be misread on one line: as in a/b c, a / b/c, or 23/5 for 2 and 3/5."""
    after = items[index + 1 : index + 2]
    is_touched = index > 0 and (items[index - 1] == Sign("/") or not isinstance(items[index - 1], Sign))
    return is_touched or (bool(after) and not spaced(after[0]))


def scientific(number: Numeral) -> Math:
    """1.2e-400 as 1.2 × 10^−400; any other number as it is."""
    found = re.fullmatch(r"([-−+]?[\d.]+)[eE](?:\+|([-−]))?0*(\d+)", number.text)
    if not found:
        return number
    return Row((Numeral(found[1]), node("×"), Script(Numeral("10"), above=Numeral((found[2] or "") + found[3]))))


def tall(math: Math) -> bool:
    """Whether brackets around it must grow."""
    return any(isinstance(item, Ratio | Big) or (isinstance(item, Fence) and tall(item.body)) for item in flat(math))


def breadth(content: Cell, ideograph: float = 2) -> float:
    """An estimate of the typeset width, in widths of a digit. It errs on the wide side."""
    match content:
        case Sign(key):
            return _SIGN_WIDTHS[key]
        case Name(text) | Word(text):
            return _letters(text, ideograph) + 0.15
        case Numeral(text):
            return len(text) - 0.44 * text.count(".") + 0.6 * text.count("-") + (3 if "e" in text else 0)
        case Row(parts) | tuple(parts):
            return sum([breadth(part, ideograph) for part in parts])
        case SquareRoot() | Fence() | Ratio():
            return _nested_breadth(content, ideograph)
        case Product(factors):
            return breadth(factors, ideograph) + _SIGN_WIDTHS[" "] * (len(factors) - 1)
        case str():
            return _letters(content, ideograph)
        case Script(base, below, above):
            return breadth(base, ideograph) + 0.8 * max(breadth(each or "", ideograph) for each in (below, above))
        case Big(sign, below):
            return max(3, 1.3 * len(sign), 0.8 * breadth(below or "", ideograph)) + 0.4
        case Styled(_, inner):
            return 1.15 * breadth(inner, ideograph)
        case Bar():
            return BAR_WIDTH
    assert_never(content)


@lru_cache(maxsize=NESTED_KEPT)
def _nested_breadth(math: SquareRoot | Fence | Ratio, ideograph: float) -> float:
    if isinstance(math, Ratio):
        return max(breadth(math.numerator, ideograph), breadth(math.denominator, ideograph)) + 0.5
    return breadth(math.body if isinstance(math, Fence) else math.radicand, ideograph) + 1.7


@lru_cache(maxsize=1024)
def _letters(text: str, ideograph: float) -> float:
    """The width of some text. Every script but Latin and Greek counts as ideographs."""
    others = sum("\u0400" <= each < "\u1d00" or each > "\u2bff" for each in text)
    wide = sum(each.isupper() or each in "mw%&#@<>=+_" for each in text)
    return 0.98 * (len(text) - others) + 0.52 * wide + ideograph * others


def punctuated(parts: Sequence[Inline]) -> list[Inline]:
    """The parts, with punctuation moved into the formula before it. Otherwise a line may start with it."""
    moved: list[Inline] = []
    for part in parts:
        if moved and isinstance(moved[-1], Math) and isinstance(part, str) and part.startswith(tuple(".,;:")):
            moved[-1], part = Row((moved[-1], Word(part[0]))), part[1:]
        moved.append(part)
    return moved


def leaves(content: Inline) -> Iterator[str | Math]:
    """The text and the formulas in order, without their styles."""
    match content:
        case tuple():
            for each in content:
                yield from leaves(each)
        case Styled(_, inner):
            yield from leaves(inner)
        case _:
            yield content
