"""An identity: the rules that prove it, its rows, or a counterexample."""

from collections.abc import Iterator, Sequence

import numpy as np

from symbn.document.blocks import Block, Equations, Heading, Inline, Line, NumberedStep, Paragraph, Styled, Tabular
from symbn.document.math import Math, row
from symbn.model.events import ALWAYS, conjuncts
from symbn.model.expressions import free_indices, leaves, powers, quotient, substituted
from symbn.model.questions import Equation, Expression, Normaliser, Operation, Probability
from symbn.model.table import Entry
from symbn.questions.checking import Holds
from symbn.questions.checking.identity import Identity
from symbn.questions.checking.rewriting import Law
from symbn.questions.checking.trials import Dependence, Instance, Sides, Trial
from symbn.questions.dispatch import Solved
from symbn.working.factors import is_short, relation, rounded, shown
from symbn.working.graphs import independence_math
from symbn.working.notation import Notation
from symbn.working.results import conclusion, outcome_line
from symbn.working.style import Style

_ROWS_SHOWN = 36
_TABLES_SHOWN = 12
_VERDICTS: dict[Holds, tuple[str, str]] = {
    "always": ("Yes, always:", " it holds in every distribution."),
    "graph": ("Yes, by the graph:", " it holds in every distribution that these arcs allow."),
    "numbers": ("Yes, in these numbers:", " it holds with the network's tables, but the arcs do not guarantee it."),
    "no": ("No:", ""),
}
_LETTERED: dict[Holds, str] = {
    "always": "each cell of the joint distribution",
    "graph": "each entry of the tables",
    "numbers": "each entry that the network lacks",
}


def explain(solved: Solved[Identity], style: Style) -> list[Block]:
    write, result = Notation(solved.problem.model, style), solved.result
    claim = result.question
    sign = claim.relation if isinstance(claim, Equation) else "="
    heading = Heading(("Is ", row(write.expression(claim.of), sign, write.expression(claim.claimed)), "?"))
    return [heading, *(_working(write, result) if style.working else ()), _verdict(write, result)]


def _working(write: Notation, result: Identity) -> Iterator[Block]:
    own, sides = result.own, _as_compared(result)
    if result.over and result.proof != "rules":
        names = write.named(index.variable for index in result.over)
        yield NumberedStep(("The sides need only be proportional over ", names, "; α makes each sum to 1."))
    if result.proof == "rules":
        yield from _proof(write, result)
    elif result.proof == "letters":
        yield NumberedStep(
            f"No chain of rules was found. With a letter for {_LETTERED[result.holds]}, the sides come to the same "
            "rational function of those letters in every row, which proves it."
        )
    if own is not None and own.complete and result.holds in ("numbers", "no"):
        over, rows = [index.variable for index in own.rows[0].row], own.rows
        if write.model.cells(over) <= _ROWS_SHOWN:
            note = " Rows in which a side is undefined are left out." if len(rows) < write.model.cells(over) else ""
            header = (*map(write.variable, over), *map(write.expression, sides), "")
            table = Tabular(tuple(_row(write, each) for each in rows), header)
            every = (" for every state of ", write.named(over)) if over else ""
            yield NumberedStep(("Find both sides", every, ".", note), (table,))
    if (other := result.counterexample) is not None and result.holds == "numbers":
        blocks = (*_tables(write, other, result.filled), _differing(write, other, sides))
        yield NumberedStep("Other tables on the same arcs make the sides differ.", blocks)


def _proof(write: Notation, result: Identity) -> Iterator[Block]:
    """A step for each line, since each has its own reason."""
    left, sign = write.expression(result.sides[0]), "="
    for link in result.chain:
        used = [independence_math(write, each.left, each.right, each.given) for each in dict.fromkeys(link.separations)]
        sign = "∝" if link.rule is Law.CONSTANTS else sign
        sentence = link.rule.value[-1 if link.undone else 0], (": ", write.listed(used)) if used else "", "."
        yield NumberedStep(sentence, (Equations((Line(left, sign, write.expression(link.form)),)),))


def _verdict(write: Notation, result: Identity) -> Block:
    word, sentence = _VERDICTS[result.holds]
    if not isinstance(result.question, Equation):
        word = "Wrong:" if result.holds == "no" else "Exact:"
    strong, sides = Styled("strong", word), _as_compared(result)
    if result.proof == "random":
        note = (
            "This is not proven. No chain of rules was found, and the formulas are too long to compare, but the "
            "sides are exactly equal in every row for tables drawn at random, which is very unlikely to be by chance."
        )
        return conclusion((strong, sentence), Paragraph(note))
    if result.proof == "rows alone":
        return conclusion(
            (strong, " it holds with the network's tables. Whether the arcs guarantee it is not settled.")
        )
    if result.holds != "no":
        return conclusion((strong, sentence))
    if (other := result.counterexample) is not None:
        sentence = " the arcs do not guarantee it. With these tables, the sides differ."
        return conclusion((strong, sentence), *_tables(write, other, result.filled), _differing(write, other, sides))
    assert result.own is not None
    first, body = result.own.rows[0], [_differing(write, result.own, sides)]
    if first is not result.own.witness:
        states = write.values((index.variable, state) for index, state in first.row.items())
        body.append(Paragraph(("It does hold for ", write.listed(states), ".")))
    every = ("it must hold for every state of ", write.named(index.variable for index in first.row), ", but ")
    return conclusion((strong, " ", every if first.row else "", "these two differ."), *body)


def dependence_step(write: Notation, example: Dependence) -> Block:
    """For `_|_`: tables in which the independence fails."""
    sides, found = example
    filled = [variable for variable, table in enumerate(found.model.tables) if table is not None]
    blocks = (*_tables(write, found, filled), _differing(write, found, sides))
    return NumberedStep("It can fail: with these tables on the same arcs, the joint is not the product.", blocks)


def _as_compared(result: Identity) -> Sides:
    """With α before each side that is normalised for the comparison, and is not so already."""

    def scaled(side: Expression) -> Expression:
        asked = side.event if isinstance(side, Probability) else ALWAYS
        is_whole = len(conjuncts(asked)) == len(result.over) and {*free_indices(Probability(asked))} == {*result.over}
        return side if not result.over or is_whole else quotient([(Normaliser(), 1), *powers(side)])

    return scaled(result.sides[0]), scaled(result.sides[1])


def _differing(write: Notation, found: Trial, sides: Sides) -> Block:
    """The two sides in the row where they differ, with their factors' values if those say more."""
    witness = found.witness
    assert witness is not None
    parts = {part: value for part, value in witness.parts.items() if value is not None}
    numbers = {part: shown(write, value) for part, value in parts.items()} if is_short(write, parts.values()) else {}
    lines = []
    for side, value in zip(sides, (witness.left, witness.right), strict=True):
        left: Math | None = write.expression(substituted(side, witness.row, write.model.sizes))
        if write.style.working and isinstance(side, Operation) and numbers.keys() >= set(leaves(side)):
            filled = write.expression(side, {part: number.math for part, number in numbers.items()}.get)
            lines.append(Line(left, relation(*(numbers[part] for part in leaves(side))), filled))
            left = None
        lines.append(outcome_line(write, left, value))
    return Equations(tuple(lines))


def _tables(write: Notation, found: Trial, filled: Sequence[int]) -> Iterator[Block]:
    """Each table over the parents that matter. A Boolean's false entries go without saying."""
    graph, model, write = write.model.graph, found.model, Notation(found.model, write.style)
    matter = [v for v in filled if model.graph.parents[v] or len(set(model.table(v).entries())) > 1]
    listed, more = write.style.cut(matter, _TABLES_SHOWN)
    lines = []
    for variable in listed:
        table, true = model.table(variable), model.variables[variable].true
        for at in np.ndindex(table.shape[:-1]):
            for state in range(model.sizes[variable]) if true is None else [true]:
                entry = Entry(variable, at, state)
                lines.append(Line(write.entry(entry), "=", write.number(table[entry.cell])))
    notes: list[Inline] = []
    if uniform := [variable for variable in filled if variable not in matter]:
        notes.append((write.named(uniform), " is uniform. " if len(uniform) == 1 else " are uniform. "))
    if more:
        notes.append(f"There are {more:,} more tables. ")
    if model.graph != graph:
        notes.append("A parent that is not shown has no influence.")
    yield from [Equations(tuple(lines))] if lines else ()
    yield from [Paragraph(tuple(notes))] if notes else ()


def _row(write: Notation, instance: Instance) -> tuple[Inline, ...]:
    """A row of an identity. Its verdict is about the exact values, even where they are shown rounded."""
    states = (write.state(index.variable, state) for index, state in instance.row.items())
    verdict = "equal" if instance.left == instance.right else "differ"
    return *states, rounded(write, instance.left).cell, rounded(write, instance.right).cell, verdict
