"""Formulas in letters as mathematics."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from symbn.algebra.formula import Formula
from symbn.document.math import Math, Number, Part, product, ratio, row, sup

if TYPE_CHECKING:
    from flint import fmpq_mpoly


def formula_math(formula: Formula, letter: Callable[[str], Math], full: bool = False) -> Math:
    letters = [letter(name) for name in formula.generators]
    top, bottom = formula.whole()
    return (
        _polynomial(top, letters) if bottom.is_one() else ratio(_polynomial(top, letters), _polynomial(bottom, letters))
    )


def _polynomial(polynomial: "fmpq_mpoly", letters: list[Math]) -> Math:
    parts: list[Part] = []
    for powers, coefficient in polynomial.terms():
        factors = [name if e == 1 else sup(name, int(e)) for name, e in zip(letters, powers, strict=True) if e]
        number = [Number(str(abs(coefficient)))] * (abs(coefficient) != 1 or not factors)
        parts += ["-" if coefficient < 0 else "+", product(*number, *factors)]
    return row(*parts[parts[0] == "+" :])
