"""From a question to a sum of products: interventions, events as variables, the chain rule, and what is dropped."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from symbn.document.blocks import Block, Equations, Inline, Line, NumberedStep, Paragraph, bullets
from symbn.document.math import Math, Name, Numeral, Word, big, call, product, ratio, row, sub
from symbn.engine.plan.relevance import Selection
from symbn.errors import counted
from symbn.graph.dag import Dag
from symbn.graph.separation import d_connected
from symbn.model.events import Event, Is
from symbn.model.gates import own_variables
from symbn.model.model import Model
from symbn.model.questions import Actions
from symbn.working.factors import EXAM_TABLES, READABLE_TABLES, Factors, observations, table_term
from symbn.working.notation import Notation
from symbn.working.results import briefly

_LINES_EACH = 8
_WORK_ON_COLLIDERS = 50_000


class LeftSide(NamedTuple):
    """The left side of a derivation's lines, and what stands between it and the sum of products."""

    left: Math
    relation: str = "="
    constant: Math | None = None
    indicators: tuple[Math, ...] = ()

    def right(self, terms: Sequence[Math]) -> Math:
        return product(
            *([] if self.constant is None else [self.constant]), *self.indicators, *(terms or [Numeral("1")])
        )

    def line(self, terms: Sequence[Math]) -> Line:
        return Line(self.left, self.relation, self.right(terms))

    def formula(self, terms: Sequence[Math]) -> Math:
        return row(self.left, self.relation, self.right(terms))


def normalising_constant(write: Notation, cancelled: bool) -> Math:
    """α or Z; with a prime once a constant factor has gone into it."""
    symbol = Name("Z") if write.divides_by_z else write.alpha
    return row(symbol, "′") if cancelled else symbol


def normalised_goal(write: Notation, conditional: Math, joint: Math, cancelled: bool) -> LeftSide:
    match write.style.notation:
        case "aima" | "koller":
            constant = normalising_constant(write, cancelled)
            return LeftSide(conditional, "=", ratio(1, constant) if write.divides_by_z else constant)
        case "cs188":
            return LeftSide(conditional, "∝")
        case "plain":
            return LeftSide(joint, "∝" if cancelled else "=")


def joint_of(write: Notation, selection: Selection, actions: Actions, kept: Sequence[int]) -> Math:
    """P(B, j, m): the kept variables with the observations."""
    bare = [write.variable(v) for v in kept if len(selection.observed.get(v, ())) != 1]
    seen = briefly(observations(write, selection.observed), style=write.style)
    return write.p([*bare, *seen], write.done(actions)) if bare or seen else Word("total")


def interventions(write: Notation, before: Model) -> Iterator[NumberedStep]:
    """What `do` did to the network, which was `before`."""
    model = write.model
    if model.joints:
        from symbn.working.cells import chaining

        yield from chaining(write)
    if done := [(v, state) for v, state in model.actions.items() if v not in before.actions]:
        lines = (_intervention(Notation(before, write.style), *action) for action in done)
        decided = all(before.variables[variable].decision for variable, _ in done)
        sentence = "Fix the decisions." if decided else "Intervene. What is left of the joint is the truncated product."
        yield NumberedStep(sentence, (bullets(lines),))


def preliminaries(write: Notation, before: Model) -> Iterator[NumberedStep]:
    """What `do` and the compound events did to the network."""
    yield from interventions(write, before)
    if write.model.gates:
        sentence = (
            "Give each compound event a variable, true exactly when the event holds."
            if all(isinstance(gate, Event) for gate in write.model.gates)
            else "Give each partial result a variable."
        ) + " Its table is 1 where it agrees with its parents, and 0 elsewhere."
        yield NumberedStep(sentence, tuple(gate_meanings(write)))


def gate_meanings(write: Notation) -> Iterator[Block]:
    first = len(write.model.variables) - len(write.model.gates)
    listed, more = write.style.cut(list(enumerate(write.model.gates, first)), _LINES_EACH)
    if listed:
        yield bullets(
            (write.value(gate, 0), " means ", write.event(term))
            if isinstance(term, Event)
            else row(write.variable(gate), "=", write.term(term))
            for gate, term in listed
        )
    if more:
        yield Paragraph(f"The other {more:,} go on in this way.")


def _intervention(write: Notation, variable: int, state: int) -> Inline:
    model, value = write.model, write.value(variable, state)
    if model.variables[variable].decision:
        return write.variable(variable), " is decided: ", value, "."
    arcs = [row(write.variable(parent), "→", write.variable(variable)) for parent in model.graph.parents[variable]]
    cut = (" cuts ", write.listed(arcs), ", and") if arcs else " has no arc to cut, but"
    return call("do", value), cut, " takes ", write.table(variable), " out of the product."


def barren(selection: Selection) -> list[int]:
    """The dropped tables that sum to 1, leaves first."""
    model, needed = selection.model, {*selection.tables, *selection.cancelled}
    own = own_variables(model)
    return [
        v
        for v in reversed(model.graph.order)
        if v in own and v not in needed and v not in model.actions and not model.variables[v].decision
    ]


def chain_rule(factors: Factors) -> list[Math]:
    """The sum of the whole joint, before anything is dropped; on a large network, in general terms."""
    write, selection = factors.write, factors.selection
    model, states = write.model, {**write.model.certain, **selection.observed}
    leaves = barren(selection)
    tables = {*selection.tables, *selection.cancelled, *leaves}
    free = {v for v in tables if v not in selection.keep and len(states.get(v, ())) != 1}
    if not write.style.fits(len(tables), EXAM_TABLES if free else READABLE_TABLES) or model.helpers:
        each = sub("X", Name("i"))
        general = [big("Π", Name("i")), write.p([each], [call("parents", each)])]
        return [big("Σ", Word("hidden")), *general] if free else general
    rest = free.difference(factors.hidden, leaves)
    order = [*(v for v in model.graph.order if v in rest), *reversed(factors.hidden), *reversed(leaves)]
    terms = [table_term(write, v, states, free) for v in model.graph.order if v in tables]
    return [*write.sums([v for v in order if v in free], selection.observed), *terms]


def reasons(factors: Factors) -> list[Inline]:
    """A line for each part of the joint that is not in the plan."""
    write, selection = factors.write, factors.selection
    known, leaves = {**write.model.certain, **selection.observed}, barren(selection)
    lines: list[Inline] = []
    if write.style.fits(len(leaves), _LINES_EACH) and set(leaves).isdisjoint(write.model.helpers):
        summed = {*leaves, *factors.hidden, *selection.cancelled}.difference(selection.keep)
        for leaf in leaves:
            total = product(*write.sums(() if leaf in known else [leaf]), table_term(write, leaf, known, summed))
            why = " is not an ancestor of the question or the evidence, so it sums to 1: "
            why = " then sums to 1 too: " if lines else why
            lines.append((write.variable(leaf), why, row(total, "=", 1), "."))
    else:
        why = " are not ancestors of the question or the evidence, so their tables sum to 1, leaves first."
        lines.append((write.named(leaves), why))
    if ruled := {v: left for v, left in selection.states.items() if left != known.get(v)}:
        zeros = f"Zeros in the tables rule out states of {counted(len(ruled), 'variable')}, whose terms are all 0."
        lines.append((zeros, " That leaves ", write.listed(observations(write, ruled), 4), "."))
    if selection.cancelled:
        lines.append(_cancelled(write, selection))
    return lines


def _cancelled(write: Notation, selection: Selection) -> Inline:
    gone = set(selection.cancelled)
    tables = [v for v in write.model.graph.order if v in gone]
    free = dict.fromkeys(v for v in tables if len(selection.states.get(v, ())) != 1)
    asked = ("state of ", write.named(selection.keep)) if selection.keep else "assignment"
    if not write.style.fits(len(tables), _LINES_EACH):
        subject: Inline = ("The product of the tables of ", write.named(tables))
    else:
        terms = [table_term(write, v, selection.states, free) for v in tables]
        subject = product(*write.sums(free, selection.observed), *terms)
    dropped = (" That drops ", write.named(free), ".") if free and len(tables) <= _LINES_EACH else ""
    return subject, " is the same for every ", asked, ", so it cancels on normalising.", dropped


def indicators(write: Notation, selection: Selection) -> tuple[Math, ...]:
    """P(X ≠ 1 | X), for each kept variable that the evidence restricts. It keeps a line true of the other states."""
    seen = {v: left for v, left in selection.observed.items() if v in selection.keep}
    some = {v: left for v, left in seen.items() if 1 < len(left) < write.model.sizes[v]}
    return tuple(write.p([write.event(Is(v, left))], [write.variable(v)]) for v, left in some.items())


def ruled_out(write: Notation, selection: Selection, kept: Sequence[int]) -> list[Block]:
    """Only the states that are left to a kept variable are worked out; this says so, if some have gone."""
    sizes = write.model.sizes
    left = [write.event(Is(v, selection.states[v])) for v in kept if len(selection.states_of(v)) < sizes[v]]
    if not left:
        return []
    return [Paragraph(("Only ", write.listed(left), " can occur here. Every other state has probability 0."))]


def explaining_away(write: Notation, selection: Selection, asked: Sequence[int]) -> list[Block]:
    """Name a collider that the evidence opens between the question and another observation, if there is one."""
    graph, own = write.model.graph, own_variables(write.model)
    seen = {v: left[0] for v, left in selection.observed.items() if len(left) == 1 and v in own}
    sources = [v for v in asked if v in own and v not in seen]
    colliders = [v for v in selection.tables if len(graph.parents[v]) > 1 and v in own]
    if not (sources and colliders) or len(colliders) * len(seen) * len(graph) > _WORK_ON_COLLIDERS:
        return []
    for other, state in seen.items():
        rest = [v for v in seen if v != other]
        if (triple := _opened_collider(graph, colliders, sources, other, rest)) is not None:
            opening = [v for v in rest if v in graph.descendants([triple[1]])]
            cause, rival = write.listed(write.at(opening, seen)), write.value(other, state)
            first, collider, second = map(write.variable, triple)
            opens = "Explaining away: observing ", cause, " opens the collider ", row(first, "→", collider, "←", second)
            return [Paragraph((opens, ", so ", rival, " now bears on ", write.named(sources), "."))]
    return []


def _opened_collider(
    graph: Dag, colliders: Sequence[int], sources: Sequence[int], other: int, given: Sequence[int]
) -> tuple[int, int, int] | None:
    """a → c ← b, where the sources and the other are connected only because c, or something below it, is given."""
    if other not in d_connected(graph, sources, given):
        return None
    for collider in colliders:
        below = graph.descendants([collider])
        closed = [v for v in given if v not in below]
        if len(closed) == len(given) or other in (ours := d_connected(graph, sources, closed)):
            continue
        theirs = d_connected(graph, [other], closed)
        for a, b in permutations(graph.parents[collider], 2):
            if a in ours and b in theirs:
                return a, collider, b
    return None


def equations(*lines: Line) -> Equations:
    """A chain: the left side is written once, and a line that says nothing new is left out."""
    first, *rest = dict.fromkeys(lines)
    return Equations((first, *(Line(None, "=", line.right) if line[:2] == first[:2] else line for line in rest)))
