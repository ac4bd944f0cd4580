"""The long run: the transition matrix, the balance equations and their solution."""

from collections.abc import Iterator

from symbn.document.blocks import Block, Conclusion, Equations, Heading, Inline, Line, NumberedStep, Paragraph, Tabular
from symbn.document.math import Math, Name, call, fenced, node, product, row
from symbn.model.events import ALWAYS, all_of, conjuncts, variables_of
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import undefined_blocks
from symbn.questions.time import chain as c
from symbn.questions.time.explain.vectors import mixture, names, numbers, worked
from symbn.questions.time.long_run import LongRun
from symbn.working.brackets import bracketed, plus
from symbn.working.factors import relation, shown
from symbn.working.notation import Notation
from symbn.working.results import outcomes, sides
from symbn.working.style import Style

_STATES_WORKED = 8


def explain(solved: Solved[LongRun], style: Style) -> list[Block]:
    result, write = solved.result, Notation(solved.problem.model, style)
    question = result.answer.question
    cells = zip(write.model.worlds(question.each + question.over), result.answer.values or (), strict=True)
    lines = outcomes(write, [(write.p(*sides(write, question, at)), value) for at, value in cells])
    working = _working(write, result) if style.working else ()
    return [Heading(write.probability(question)), *working, Conclusion((*lines, *undefined_blocks(solved, write)))]


def _working(write: Notation, result: LongRun) -> Iterator[Block]:
    question, state, limit = result.answer.question, result.chain.state(result.time), result.limit
    if not state:
        yield Paragraph("No slice depends on another, so every slice gives this answer.")
        return
    if not write.style.fits(len(limit), _STATES_WORKED):
        yield Paragraph(f"The balance equations of {len(limit):,} states are left out.")
        return
    pi = Name(write.unused("π", "ν", "ρ"))
    labels = [_label(write, world) for world in write.model.worlds(state)]
    unknowns = [row(pi, label) if len(state) > 1 else call(pi, label) for label in labels]
    cells = ([shown(write, entry).cell for entry in entries] for entries in result.transition)
    matrix = Tabular(tuple((label, *its) for label, its in zip(labels, cells, strict=True)), ("From", *labels))
    of = write.listed(
        [Name(write.model.moments[v].base) if v in write.model.moments else write.variable(v) for v in state]
    )
    yield NumberedStep(("Write the transition matrix between the states of ", of, "."), (matrix,))
    lines = []
    for unknown, column in zip(unknowns, zip(*result.transition, strict=True), strict=True):
        terms = [(shown(write, p), source) for p, source in zip(column, unknowns, strict=True) if p]
        right = plus(product(bracketed(p.math), source) for p, source in terms)
        lines.append(Line(unknown, relation(*(p for p, _ in terms)), right))
    balance = Equations((*lines, Line(node(1), "=", plus(unknowns))))
    yield NumberedStep(("A stationary distribution ", pi, " is unchanged by one step, and sums to 1."), (balance,))
    which = " This is for the last row; the others go the same way." if question.each and result.start else ""
    yield NumberedStep(("Solve. ", _reason(write, result, labels), which), (worked(write, pi, None, [], limit),))
    asked = (*question.over, *variables_of(question.event))
    if result.seen == ALWAYS and asked == state and (len(state) == 1 or question.event == ALWAYS):
        return  # The answer is read straight off the solution.
    early = all_of(part for part in conjuncts(question.given) if part not in conjuncts(result.seen))
    head = names(write, question.over) + write.events(all_of([question.event, result.seen]))
    left = write.p(head, write.evidence(early, question.actions) + write.at(question.each, result.row))
    body = worked(write, left, None, [mixture(write, result.reading, limit)], c.mixed(limit, result.reading))
    what = "what each state leads to in the next slice" if result.lags else "what follows from each state"
    then = "" if result.seen == ALWAYS else " Then divide by the probability of what is seen there."
    yield NumberedStep((f"Weigh {what} by ", pi, f".{then}"), (body,))


def _reason(write: Notation, result: LongRun, labels: list[Math]) -> Inline:
    """Why the solution is the limit."""
    if result.start is None:
        return "There is one solution and the chain is not periodic, so it tends to this from any start."
    if len(result.classes) == 1:
        return "The chain is periodic, but from its start the answer settles all the same."
    sets = [fenced(*(labels[at] for at in states), brackets="{}") for states in result.classes]
    shares = [shown(write, c.total(result.limit[at] for at in states)).math for states in result.classes]
    return (
        ("The chain never leaves ", write.listed(sets), ", so each has a solution of its own. From "),
        (numbers(write, result.start).math, f" in slice {result.time - 1}, it ends in them with the probabilities "),
        (write.listed(shares), ", by which those solutions are weighed."),
    )


def _label(write: Notation, world: dict[int, int]) -> Math:
    """States without the names of their variables, whose slice is no particular one."""
    states = [Name(write.model.variables[variable].states[state]) for variable, state in world.items()]
    return states[0] if len(states) == 1 else fenced(*states)
