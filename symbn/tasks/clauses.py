"""Applying `with` and `in terms of` to a network."""

from fractions import Fraction

from symbn.algebra.formula import Exact, letter
from symbn.algebra.scalar import substitute
from symbn.errors import SymbnError
from symbn.model.changes import with_entries, with_values
from symbn.model.model import Model
from symbn.model.questions import Clauses, Expression, Letter
from symbn.model.table import Entry
from symbn.tasks.calculation import fold
from symbn.tasks.evidence import refuse_undefined_rows
from symbn.tasks.problem import Problem, Settings


def pose(model: Model, clauses: Clauses, settings: Settings) -> Problem:
    if not (clauses.changes or clauses.symbols or model.values):
        return Problem(model, model, {}, clauses, settings)
    values = dict(model.values)
    entries: dict[Entry, Exact] = {}
    for unknown, expression in clauses.changes:
        value = fold(expression, _letter)
        if isinstance(unknown, Entry):
            entries[unknown] = value
        elif isinstance(value := substitute(value, values), Fraction):
            values[unknown] = value
        else:
            raise SymbnError(f"the letter {unknown} can only be given a number")
    for unknown in clauses.symbols:
        if isinstance(unknown, str):
            values.pop(unknown, None)
    lettered = with_entries(model, entries, equal=clauses.equal_shares)
    valued = with_values(lettered, values)
    refuse_undefined_rows(valued)
    return Problem(valued, lettered, values, clauses, settings)


def _letter(expression: Expression) -> Exact:
    assert isinstance(expression, Letter)
    return letter(expression.name)
