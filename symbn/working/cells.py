"""Working from a joint table, as a student does it: add the cells in which an event holds, and divide."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbn.algebra.formula import Exact, Formula
from symbn.document.blocks import Block, Equations, Line, NumberedStep, Paragraph, Tabular
from symbn.document.math import Math, Word, ratio, row
from symbn.document.math import product as product_of
from symbn.model.events import ALWAYS, Event, Is, all_of, holds, variables_of
from symbn.model.questions import Probability
from symbn.working.factors import Shown, relation, rounded, shown, sum_of_products, worked_line
from symbn.working.notation import Notation
from symbn.working.results import sides

_CELLS_LISTED = 36
_LINES = 32


class CellSum(NamedTuple):
    """P(event) = 0.108 + 0.012 = 0.12, with the cells that it adds."""

    line: Line
    value: Exact
    total: Shown
    where: NDArray[np.bool_]


class JointCells:
    """One joint table of a network."""

    def __init__(self, write: Notation, scope: tuple[int, ...]) -> None:
        self.write, self.scope, self.table = write, scope, write.model.joints[scope]
        self.entries = np.array(self.table.entries(), object).reshape(self.table.shape)
        self.worlds = dict(zip(scope, np.indices(self.table.shape, sparse=True), strict=True))

    def number(self, value: Exact) -> Shown:
        return shown(self.write, value, bool(self.table.fractions))

    def added(self, at: Mapping[int, int], event: Event = ALWAYS, named: Sequence[Math] = ()) -> CellSum:
        """The cells that have these states, and in which the event holds. `named` is how to write both."""
        both = all_of([*(Is(variable, (state,)) for variable, state in at.items()), event])
        where = np.broadcast_to(holds(both, self.worlds), self.table.shape)
        terms: list[Exact] = self.entries[where].tolist()
        value: Exact = sum(terms, Fraction(0))
        left, total = self.write.p(named or self.write.events(both)), self.number(value)
        if len(terms) < 2:
            added = total
        elif self.write.style.fits(len(terms), _CELLS_LISTED):
            added = sum_of_products([self.number(term)] for term in terms)
        else:
            added = Shown(Word(f"the sum of {len(terms):,} cells"))
        return CellSum(worked_line(left, added, total), value, total, where)

    def listing(self, sums: Sequence[CellSum]) -> Iterator[Block]:
        """The step that shows the cells that these sums use, unless they are many."""
        write, used = self.write, np.argwhere(np.logical_or.reduce([each.where for each in sums])).tolist()
        if len(used) > 1 and write.style.fits(len(used), _CELLS_LISTED):
            rows = ((*map(write.state, self.scope, at), self.number(self.entries[*at]).cell) for at in used)
            header = (*map(write.variable, self.scope), write.p(map(write.variable, self.scope)))
            yield NumberedStep("These cells of the joint table are needed.", (Tabular(tuple(rows), header),))

    def quotient(self, left: Math, above: CellSum, below: CellSum) -> Line:
        value = above.value / below.value
        right, result = ratio(above.total.math, below.total.math), rounded(self.write, value)
        if not isinstance(value, Formula):
            right = row(right, result.after(above.total, below.total))
        return Line(left, relation(above.total, below.total), right)


def adding(write: Notation, questions: Sequence[Probability]) -> Iterator[Block]:
    """The steps for some probabilities, at each state of their bare names. None, unless one table has them all."""
    wanted = {v for q in questions for v in (*q.over, *q.each, *variables_of(q.event), *variables_of(q.given))}
    scope = next((scope for scope in write.model.joints if wanted and wanted.issubset(scope)), None)
    if scope is None or any(question.actions for question in questions):
        return
    cells, most = JointCells(write, scope), write.style.most(_LINES)
    asked = ((q, at) for q in questions for at in write.model.worlds(list(dict.fromkeys(q.each + q.over))))
    entries = list(islice(asked, most))
    aboves, belows, quotients = [], {}, []
    for question, at in entries:
        head, given = sides(write, question, at)
        above = cells.added(at, all_of([question.event, question.given]), head + given)
        if given:
            condition = {variable: at[variable] for variable in question.each}
            if (key := (question.given, *condition.items())) not in belows:
                belows[key] = cells.added(condition, question.given, given)
            if not belows[key].value:
                continue
            quotients.append(cells.quotient(write.p(head, given), above, belows[key]))
        aboves.append(above)
    yield from cells.listing([*belows.values(), *aboves])
    if belows:
        lines = tuple(each.line for each in belows.values())
        yield NumberedStep("Add the cells in which the condition holds.", (Equations(lines),))
    sentence = "Of those, add" if belows else "Add"
    more = [Paragraph(f"Only the first {most} rows are worked.")] if next(asked, None) else []
    lines = tuple(each.line for each in aboves)
    yield NumberedStep(f"{sentence} the cells in which the event holds.", (Equations(lines), *more))
    if quotients:
        yield NumberedStep("Divide, by the definition of conditional probability.", (Equations(tuple(quotients)),))


def chaining(write: Notation) -> Iterator[NumberedStep]:
    """Where the tables of a joint table's variables come from, for a method that multiplies tables."""
    for scope in write.model.joints:
        cells, lines = JointCells(write, scope), []
        fits = write.style.fits(cells.entries.size, _LINES // 2)
        for count in range(1, len(scope) + 1) if fits else ():
            *parents, child = scope[:count]
            for at in write.model.worlds(scope[:count]):
                above, below = cells.added(at), cells.added({parent: at[parent] for parent in parents})
                left = write.p(write.at([child], at), write.at(parents, at))
                lines += [above.line] if count < len(scope) else []
                lines += [cells.quotient(left, above, below)] if parents and below.value else []
        chain = row(write.p(map(write.variable, scope)), "=", product_of(*map(write.table, scope)))
        sentence = "Split the joint table by the chain rule. Each entry is a ratio of sums of its cells."
        if not cells.table.support.any(axis=-1).all():
            sentence += " One whose condition cannot happen is multiplied by 0, so any number will do."
        yield NumberedStep(sentence, (Equations(tuple(lines)),) if lines else (), chain)
