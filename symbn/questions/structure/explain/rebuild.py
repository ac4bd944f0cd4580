"""A network built again in another order: the tests that chose each variable's parents, and the new tables."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from symbn.document.blocks import (
    Block,
    Conclusion,
    Equations,
    Figure,
    Heading,
    Inline,
    NumberedStep,
    Paragraph,
    Tabular,
    bullets,
)
from symbn.graph.dag import Dag
from symbn.graph.paths import open_path
from symbn.model.model import Model
from symbn.model.table import Entry
from symbn.questions.dispatch import Solved
from symbn.questions.structure.rebuild import Rebuilding
from symbn.questions.structure.summary import free_numbers
from symbn.working.graphs import independence_math, path_math
from symbn.working.notation import Notation, count_text
from symbn.working.pictures import fits_a_page, network_picture
from symbn.working.results import left_out, outcome_line
from symbn.working.style import Style

_VARIABLES_SHOWN = 40
_ARCS_JUSTIFIED = 40


def explain(solved: Solved[Rebuilding], style: Style) -> Iterator[Block]:
    result, model = solved.result, solved.problem.model
    write, order, numbers = Notation(model, style), result.question.order, result.numbers
    arcs, (shown, more) = sum(map(len, result.parents.values())), style.cut(order, _VARIABLES_SHOWN)
    omitted = left_out(style, more, "variable")
    yield Heading(("The network, built in the order ", write.variables(order)))
    if style.working:
        yield Paragraph(
            "Add the variables in this order. The parents of each are the fewest earlier variables that make it "
            "independent of the other earlier ones, by d-separation in the original network."
        )
        for at, variable in enumerate(shown):
            yield _tests(write, variable, result.parents[variable], order[:at], paths=arcs <= _ARCS_JUSTIFIED)
        yield from omitted
        if result.shown is not None:
            yield _tables(Notation(result.shown, style), model)
    if style.figures and fits_a_page(model) and arcs <= 3 * _VARIABLES_SHOWN:
        graph = Dag(tuple(result.parents[variable] for variable in sorted(order)))
        yield Figure(network_picture(replace(model, graph=graph)), "The rebuilt network.")
    rows = tuple((write.variable(v), write.named(result.parents[v]) or "none", count_text(numbers[v])) for v in shown)
    needs = f"It needs {count_text(sum(numbers.values()), 'number')}"
    summary = Paragraph(f"{needs}; the original network needs {count_text(free_numbers(model)[0])}.")
    yield Conclusion((Tabular(rows, ("Variable", "Parents", "Numbers"), "llr"), *omitted, summary))


def _tests(write: Notation, variable: int, parents: Sequence[int], earlier: Sequence[int], *, paths: bool) -> Block:
    name = write.variable(variable)
    if not earlier:
        return NumberedStep(("Add ", name, ". It is the first, so it has no parents."))
    lines: list[Inline] = []
    if paths:
        for parent in parents:
            rest = [other for other in parents if other != parent]
            found = open_path(write.model.graph, [variable], [parent], rest)
            assert found is not None
            test, path = independence_math(write, [variable], [parent], rest), path_math(write, found.nodes)
            lines.append((test, " is not guaranteed: ", path, " is open. Keep ", write.variable(parent), "."))
    elif parents:
        lines.append("An open path leads to each of these, given the others. The paths are too many to list.")
    if others := [other for other in earlier if other not in parents]:
        test = independence_math(write, [variable], others, parents)
        lines.append((test, " holds: every path is blocked. Leave out ", write.named(others), "."))
    noun = "parents" if len(parents) > 1 else "parent"
    chosen = (f", with the {noun} ", write.named(parents)) if parents else ", with no parents"
    return NumberedStep(("Add ", name, chosen, "."), (bullets(lines),))


def _tables(write: Notation, original: Model) -> NumberedStep:
    model, lines = write.model, []
    for variable in range(len(model.variables)):
        true, table = model.variables[variable].true, model.table(variable)
        for *given, state in np.ndindex(table.shape):
            if true in (None, state):
                entry = Entry(variable, tuple(given), state)
                lines.append(outcome_line(write, write.entry(entry), table[entry.cell]))
    sentence = "Fill the tables by inference in the original network, which keeps the joint."
    if not all(table is not None and table.positive for table in original.tables):
        sentence += " Where the parents' states cannot happen together any row will do, and a new one is uniform."
    return NumberedStep(sentence, (Equations(tuple(lines)),))
