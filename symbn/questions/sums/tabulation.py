"""A sum's value, or a formula's table over its bare names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symbn.algebra.scalar import Scalar
from symbn.engine.problem import Problem
from symbn.errors import ImpossibleEvidenceError
from symbn.model.expressions import Row, free_indices, leaves, normalised, rows, walk, without_normaliser
from symbn.model.model import Model
from symbn.model.questions import Expression, Index, Sum, Tabulation
from symbn.questions.fields import Fields
from symbn.questions.sums.grids import NoValueError, Tabulator, ValueGrid, misplaced, true_row

_TERMS_SHOWN = 128
_SUMS_SHOWN = 40


class Tabulated(NamedTuple):
    question: Sum | Tabulation
    model: Model
    over: Sequence[Index]
    grid: ValueGrid | None
    """None if a table is missing."""
    parts: Mapping[Expression, ValueGrid] = {}
    """For a derivation, the sums that are short enough to write out, their factors, and those of the whole."""
    total: Scalar | None = None
    """What α divides by."""

    @property
    def value(self) -> Scalar | None:
        row = true_row(self.model, self.over)
        return self.grid.at(row) if self.grid is not None and len(row) == len(self.over) else None

    def cells(self) -> list[tuple[Row, Scalar | None]]:
        grid = self.grid
        return [] if grid is None else [(row, grid.at(row)) for row in rows(self.over, self.model.sizes)]

    def fields(self) -> Fields:
        table: list[Fields] = [
            {"event": self.model.labels((index.variable, state) for index, state in row.items()), "value": value}
            for row, value in self.cells()
        ]
        return {"value": self.value, "rows": table}


def work_out(problem: Problem, question: Sum | Tabulation) -> Tabulated:
    """With α, the table is divided by its own total."""
    whole = question.of if isinstance(question, Tabulation) else question
    over, tabulate, unscaled = free_indices(whole), Tabulator(problem), without_normaliser(whole)
    if unscaled is not None and not over:
        raise misplaced("α")
    try:
        grid = tabulate.roughly(normalised(whole))
    except NoValueError:
        return Tabulated(question, problem.model, over, None)
    if all(value is None for value in grid.values.flat):
        raise ImpossibleEvidenceError(
            "this formula is undefined: it divides by zero, or is conditional on evidence that has probability zero",
            hint="Ask for its factors one at a time to see which.",
        )
    parts = _parts(tabulate, unscaled or whole) if problem.settings.working else {}
    total = tabulate(Sum(over, unscaled)).at({}) if unscaled is not None else None
    return Tabulated(question, problem.model, over, grid, parts, total)


def _parts(tabulate: Tabulator, whole: Expression) -> dict[Expression, ValueGrid]:
    """Innermost first, as they are done by hand. One that is too long ends the working."""
    sums = [part for part in reversed(walk(whole)) if isinstance(part, Sum)]
    steps = [(part, part.body) for part in sums] + [(whole, whole)]
    ranges = [{*free_indices(part.body), *part.over} for part in sums] + [set(free_indices(whole))]
    sizes = [tabulate.model.cells(index.variable for index in each) for each in ranges]
    if len(sums) > _SUMS_SHOWN or max(sizes) > _TERMS_SHOWN:
        return {}
    return {each: tabulate(each) for part, body in steps for each in (*leaves(body), part)}
