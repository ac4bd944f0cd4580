"""Kin, paths, topological orders and Markov properties, each from its definition."""

from collections.abc import Iterator

from symbn.catalogue import form_of
from symbn.document.blocks import Block, Cell, Conclusion, Heading, Inline, NumberedStep, Paragraph, Tabular
from symbn.document.math import call, row
from symbn.model.hidden import unnamed_causes
from symbn.questions import structure as s
from symbn.questions.dispatch import Solved
from symbn.questions.structure.vocabulary import MarkovProperty, Ordering, Relatives, Routes
from symbn.working.graphs import arcs_text, braced, independence_math, listed_lines, names, path_math, set_figure, some
from symbn.working.notation import Notation, between, there_are
from symbn.working.results import conclusion, left_out
from symbn.working.style import Style

_LINES = 60


def explain(solved: Solved[Relatives | Routes | Ordering | MarkovProperty], style: Style) -> Iterator[Block]:
    write = Notation(solved.result.model, style)
    match result := solved.result:
        case Relatives():
            return _relatives(result, write)
        case Routes():
            return _routes(result, write)
        case Ordering():
            return _ordering(result, write)
        case MarkovProperty():
            return _markov(result, write)


def _relatives(result: Relatives, write: Notation) -> Iterator[Block]:
    question, kind = result.question, form_of(result.question).name
    title, of = call(kind, *names(write, question.of)), some(write, question.of)
    yield Heading(title)
    yield from set_figure(write, question.of, result.variables, f"its {kind}")
    if write.style.working:
        yield from _following(question, write)
        if isinstance(question, s.Nondescendants):
            yield NumberedStep(("What is reached is a descendant. Take every other variable but ", of, "."))
    yield conclusion(row(title, "=", braced(write, result.variables)))


def _following(question: s.Kin, write: Notation) -> Iterator[Block]:
    """The arcs at the variables, and then those one arc further each time."""
    dag, upward = write.model.graph, isinstance(question, s.Parents | s.Ancestors)
    lead: Inline = "The arcs into " if upward else "The arcs out of ", some(write, question.of)
    # The cause behind a `<->` is no variable of the user's, so it is not followed.
    reached, latest = {*question.of, *unnamed_causes(write.model)}, list(question.of)
    for turn in range(write.style.most(_LINES)):
        steps = [(v, w) for v in latest for w in (dag.parents if upward else dag.children)[v] if w not in reached]
        if turn and (not steps or isinstance(question, s.Parents | s.Children)):
            return
        arcs = [step[::-1] for step in steps] if upward else steps
        yield NumberedStep(("One arc further" if turn else lead, ": ", arcs_text(write, arcs, "→"), "."))
        latest = sorted({w for _, w in steps})
        reached.update(latest)
    yield Paragraph("The further steps are left out.")


def _routes(result: Routes, write: Notation) -> Iterator[Block]:
    ends, directed = result.question.ends, isinstance(result.question, s.DirectedPaths)
    kind = form_of(result.question).name.replace("_", " ")
    yield Heading((f"The {kind} from ", between(" to ", names(write, ends))) if ends else f"The maximal {kind}")
    if write.style.working:
        way = "each in its own direction" if directed else "in either direction"
        maximal = "" if ends else " It is maximal if no variable can be added at either end."
        yield Paragraph(f"A path follows arcs, {way}, and meets no variable twice.{maximal}")
    noun = ("" if ends else "maximal ") + ("directed path" if directed else "path")
    span = (" from ", write.variable(ends[0]), " to ", write.variable(ends[1])) if ends else ""
    count = there_are(len(result.paths), noun)
    yield conclusion((count, span, "."), *listed_lines(write, result.paths, lambda path: path_math(write, path)))


def _ordering(result: Ordering, write: Notation) -> Iterator[Block]:
    asked = result.question.order
    yield Heading(("Is ", write.variables(asked), " a topological order?") if asked else "A topological order")
    if write.style.working:
        yield Paragraph("In a topological order every variable comes after its parents.")
        turns, rows = {variable: turn for turn, variable in enumerate(result.order)}, list[tuple[Cell, ...]]()
        for variable in write.style.first(result.order, _LINES):
            parents = [parent for parent in write.model.graph.parents[variable] if parent in turns]
            late = [parent for parent in parents if turns[parent] > turns[variable]]
            verdict = ("no: not ", write.named(late)) if late else "yes"
            rows.append((write.variable(variable), write.named(parents) or "none", verdict))
        yield Tabular(tuple(rows), ("Variable", "Parents", "All earlier?"))
        yield from left_out(write.style, len(result.order) - len(rows), "variable")
    if result.backward:
        yield conclusion(("Not topological: the order goes against ", arcs_text(write, result.backward, "→"), "."))
    elif asked:
        yield conclusion("Topological: every arc points forwards.")
    else:
        yield conclusion(("A topological order is ", write.variables(result.order), "."))


def _markov(result: MarkovProperty, write: Notation) -> Iterator[Block]:
    kind, others = ("ordered", "predecessors") if result.ordered else ("local", "non-descendants")
    yield Heading("The independences that the graph states")
    if write.style.working:
        yield Paragraph(f"The {kind} Markov property: given its parents, each is independent of its other {others}.")
        shown = write.style.first(result.statements, _LINES)
        rows = tuple((some(write, x.left), braced(write, x.given), braced(write, x.right)) for x in shown)
        yield Tabular(rows, ("Variable", "Parents", f"Other {others}"))
    stated = [each for each in result.statements if each.right]
    lines = listed_lines(write, stated, lambda each: independence_math(write, each.left, each.right, each.given))
    yield Conclusion(tuple(lines)) if stated else conclusion("The graph asserts no independence.")
