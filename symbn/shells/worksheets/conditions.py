"""The values that a worksheet's conditions and fields ask of a network."""

import operator
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from fractions import Fraction
from itertools import pairwise
from math import inf
from typing import TypeAlias

from symbn.algebra.digits import terminating_text
from symbn.engine.posing import pose
from symbn.engine.problem import Settings
from symbn.errors import SymbnError
from symbn.language.questions import read_query
from symbn.language.time import unrolled_for
from symbn.language.tokens import APART, RELATION, outside, split_outside
from symbn.model.model import Model
from symbn.model.questions import Query
from symbn.questions.answer import Answer

Locator: TypeAlias = Callable[[str], AbstractContextManager[None]]
"""Gives errors in a part of a line their place."""

_RELATIONS: Mapping[str, Callable[[Fraction | float, Fraction | float], bool]] = {
    **dict.fromkeys(("<=", "≤", "⩽"), operator.le),
    **dict.fromkeys((">=", "≥", "⩾"), operator.ge),
    **dict.fromkeys(("!=", "≠"), operator.ne),
    **dict.fromkeys(("==", "="), operator.eq),
    "<": operator.lt,
    ">": operator.gt,
}
_MEASURES: Mapping[str, Callable[[Fraction], Fraction | float]] = {
    "abs": abs,
    "denominator": lambda value: value.denominator,
    "decimals": lambda value: inf if (text := terminating_text(value)) is None else len(text.partition(".")[2]),
}


def answered(model: Model, query: Query, *, working: bool = False) -> Answer:
    return Answer.to(pose(model, query.clauses, Settings(working=working)), query.question)


def number_of(model: Model, text: str) -> Fraction:
    """The one number that a question gives."""
    if text.strip() in model.values:
        return model.values[text.strip()]
    if isinstance(value := _value(model, text), bool) or not isinstance(value, Fraction | int):
        raise SymbnError(f"{text.strip()} is not one number", hint="Name a state, and give each letter a value.")
    return Fraction(value)


def holds(model: Model, condition: str, at: Locator) -> bool:
    """Comparisons, which may be chained, and questions of yes or no, joined by `and` and `or`."""
    cases = (split_outside(r"(?i)\band\b", case)[::2] for case in split_outside(r"(?i)\bor\b", condition)[::2])
    return any(all(_is_true(model, part, at) for part in case) for case in cases)


def _is_true(model: Model, text: str, at: Locator) -> bool:
    """The language's own `==` would allow for rounding, and it has neither chains nor measures."""
    if text.startswith("not "):
        return not _is_true(model, text.removeprefix("not ").strip(), at)
    parts = split_outside(RELATION, text)
    if len(parts) == 1 or re.search(APART, text) or not _RELATIONS.keys() >= set(parts[1::2]):
        with at(text):
            if not isinstance(value := _value(model, text), bool):
                raise SymbnError(f"{text} is neither true nor false", hint="Compare it, as in P(d | pos) < 0.5.")
        return value
    sides = [_side(model, side, at) for side in parts[::2]]
    return all(_RELATIONS[sign](*pair) for sign, pair in zip(parts[1::2], pairwise(sides), strict=True))


def _side(model: Model, text: str, at: Locator) -> Fraction | float:
    call = re.fullmatch(r"(\w+)\s*\((□*)\)", outside(text))
    if call and call[1] in _MEASURES:
        with at(inner := text[slice(*call.span(2))]):
            return _MEASURES[call[1]](number_of(model, inner))
    with at(text):
        return number_of(model, text)


def _value(model: Model, text: str) -> object:
    model = unrolled_for(model, text)
    return getattr(answered(model, read_query(model, text)), "value", None)
