"""Arithmetic: the operators of any formula, and the entries of tables, which hold only numbers and letters."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from symbn import limits
from symbn.algebra.digits import read_number
from symbn.algebra.formula import Exact, letter
from symbn.algebra.scalar import operate
from symbn.errors import LimitError, Place, SymbnError
from symbn.language.grammars import load
from symbn.language.syntax import Tree, parse
from symbn.language.tokens import ANY_QUOTED, LETTER, NUMBER, located, within
from symbn.model.questions import Expression, Letter, Negative, Operation
from symbn.patterns import regex

_OPERANDS = regex(f"({NUMBER}|{LETTER})")
_SKIPPED = f"{ANY_QUOTED}|#.*"
_RAISED_POINT = regex(r"(?<![\w.·])(?:0·[0-9]+(?![\w./·])|[0-9]+·[0-9]+ ?%)")  # 0·3 or 12·5%
_MARGIN = regex(rf"(?<![\w.*/^]){NUMBER} *\+[-−] *{NUMBER}(?! *[\w.*/^])")  # 0.2 +- 0.05
_SPELLINGS: dict[Literal["+", "-", "*", "/"], str] = {"+": "+", "-": "-−–", "*": "*×·⋅∗", "/": "/÷"}
OPERATORS = {sign: operator for operator, signs in _SPELLINGS.items() for sign in signs}


def expression_of(node: Tree, operand: Callable[[Tree], Expression]) -> Expression:
    """The brackets, signs and operators of a formula. `operand` reads what they join."""
    match node.kind, node.children:
        case "bracketed" | "braced", [inner]:
            return expression_of(inner, operand)
        case "signed", [sign, inner]:
            return expression_of(inner, operand) if sign.text == "+" else Negative(expression_of(inner, operand))
        case "power", [base, exponent]:
            return Operation(expression_of(base, operand), (("^", expression_of(exponent, operand)),))
        case "sum" | "product", [first, *rest] if _has_every_sign(node):
            for at in range(0, len(rest), 2):
                refuse_two_readings(*node.children[at : at + 3])
            pairs = zip(rest[::2], rest[1::2], strict=True)
            steps = [(OPERATORS[sign.text], expression_of(part, operand)) for sign, part in pairs]
            return Operation(expression_of(first, operand), tuple(steps))
        case _:
            return operand(node)


def _has_every_sign(run: Tree) -> bool:
    """A product with a Σ, or with factors side by side, is left to `operand`."""
    signs, operands = run.children[1::2], run.children[::2]
    return all(sign.kind in ("SIGN", "TIMES") for sign in signs) and not any(
        o.kind in ("big", "TIMES") for o in operands
    )


def refuse_two_readings(left: Tree, operator: Tree, right: Tree) -> None:
    """In `1/1.000`, the point may mark thousands."""
    if left.text.isdigit() and operator.text == "/" and re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", right.text):
        whole, pointed = right.text.replace(".", ""), right.text.rstrip("0").rstrip(".")
        raise right.error(f"{right.text} could mean {whole} or {pointed}", "Write the one that you mean.")


def refuse_false_arithmetic(text: str, place: Place | None) -> None:
    """`0·3` and `0.2 +- 0.05` would pass for a product and a difference."""
    if "·" in text and (found := _RAISED_POINT.search(re.sub(_SKIPPED, "", text))):
        hint = f"Write {found[0].replace('·', '.')}, or {found[0].replace('·', '*')}."
        raise SymbnError(f"{found[0]} could be a decimal or a product", within(place, found[0]), hint)
    if ("+-" in text or "+−" in text) and (found := _MARGIN.search(re.sub(_SKIPPED, "", text))):
        hint = "Write one number. A letter may have an interval, as in let p in [0.1, 0.3], and == takes within 0.05."
        raise SymbnError(f"{found[0]} could be a margin or a difference", within(place, found[0]), hint)


def read_formula(text: str, place: Place | None = None) -> Exact:
    """The value of numbers and letters joined by `+ - * / ^ **` and brackets.

    >>> read_formula("1 - (1 - p)^2"), read_formula("25% / 2")
    (-p**2 + 2*p, Fraction(1, 8))
    """
    if len(text) > limits.QUESTION_CHARACTERS:
        raise LimitError(f"this formula is past the limit of {limits.QUESTION_CHARACTERS:,} characters", place)
    refuse_false_arithmetic(text, place)
    pieces = _OPERANDS.split(text)
    try:
        return _value(_parse_shape(" x ".join(pieces[::2])), tuple(pieces[1::2]))
    except SymbnError as error:
        with located(place):
            if error.place is not None:
                parse(load("formula", "formula"), "formula", text)  # The same mistake, quoted from the text itself.
        error.place = within(place, text)
        raise


def number_text(token: str) -> str:
    """A number as `read_written` takes it."""
    return "".join(token.replace("−", "-").split())


class _Shape:
    """A formula without its operands: operators with the shapes that they apply to, in turn. Compared by identity.

    A file has thousands of entries but few shapes of entry, such as `x*((x-x)/(x-x))`. So each shape is parsed once,
    and the parts that entries share are worked out once.
    """

    def __init__(self, *steps: tuple[str, "_Shape"]) -> None:
        self.steps = steps
        self.size: int = sum(shape.size for _, shape in steps) or 1


_shared = lru_cache(maxsize=4096)(_Shape)


@lru_cache(maxsize=1024)
def _parse_shape(text: str) -> _Shape:
    return _shape(expression_of(parse(load("formula", "formula"), "formula", text), lambda node: Letter(node.text)))


def _shape(expression: Expression) -> _Shape:
    match expression:
        case Negative(operand):
            return _shared(("-", _shape(operand)))
        case Operation(first, rest):
            return _shared(("+", _shape(first)), *[(operator, _shape(operand)) for operator, operand in rest])
        case _:
            return _shared()


@lru_cache(maxsize=16384)
def _value(shape: _Shape, operands: tuple[str, ...]) -> Exact:
    if not shape.steps:
        return read_number(number_text(operands[0])) if operands[0][0] in ".0123456789" else letter(operands[0])
    (sign, first), *rest = shape.steps
    at = first.size
    value = _value(first, operands[:at]) if sign == "+" else -_value(first, operands[:at])
    for operator, part in rest:
        value = operate(operator, value, _value(part, operands[at : at + part.size]))
        at += part.size
    return value
