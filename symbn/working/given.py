"""A network as a problem gives it: its tables with column titles, and in words whatever has no table."""

from collections.abc import Iterator, Sequence
from itertools import product

from symbn.algebra.formula import Exact
from symbn.document.blocks import Block, Figure, Inline, Panel, Paragraph, Tabular, bullets
from symbn.document.math import Math, Name, call, joined, row
from symbn.model.definitions import Computed, NoisyMax
from symbn.model.events import variables_of
from symbn.model.facts import Compared, Fact
from symbn.model.gates import own_variables
from symbn.model.hidden import unnamed_causes
from symbn.model.model import Model
from symbn.model.questions import Belief, Probability, Question
from symbn.model.table import Table
from symbn.model.variable import BOOLEAN
from symbn.working.definitions import rule_sentence
from symbn.working.notation import RELATION_SIGNS, Notation, between
from symbn.working.pictures import fits_a_page, network_picture
from symbn.working.style import Style

_TABLES_OF_AN_ANSWER, _CELLS_OF_AN_ANSWER = 12, 100
_TABLES_OF_A_PAPER, _CELLS_OF_A_PAPER = 80, 1000
_COLUMNS_OF_A_GRID = 8
_ROWS_OF_A_PRIOR = 4

Card = tuple[Block, ...]


def stated(model: Model, style: Style) -> Panel:
    """The whole network, for a worksheet. Arcs that neither a picture nor a table shows are listed."""
    write = Notation(model.template or model, style)
    figure = Figure(network_picture(model)) if style.figures and fits_a_page(model) and _has_arcs(model) else None
    cards, remarks = _tables(write, own_variables(write.model), _TABLES_OF_A_PAPER, _CELLS_OF_A_PAPER)
    return Panel(cards, (*remarks, *map(Paragraph, _in_words(write, is_drawn=figure is not None))), figure)


def with_given(write: Notation, question: Question, blocks: Sequence[Block]) -> list[Block]:
    """The working under the tables that it draws on, which stand beside its picture if it starts with one."""
    is_plain = not (write.model.template or write.model.facts)
    model = write.model.template or write.model
    write, variables = Notation(model, write.style), list(own_variables(model))
    spare: list[int] = []
    if is_plain and isinstance(question, Probability) and not write.style.fits(len(variables), _TABLES_OF_AN_ANSWER):
        named = [*question.over, *variables_of(question.event), *variables_of(question.given), *question.each]
        needed = model.graph.ancestors(named).union(named)
        spare = [variable for variable in variables if variable not in needed]
        variables = list(dict.fromkeys([*named, *sorted(needed)]))
    cards, remarks = _tables(write, variables, _TABLES_OF_AN_ANSWER, _CELLS_OF_AN_ANSWER)
    if not cards and not remarks:
        return list(blocks)
    if spare:
        remarks.append(Paragraph(("The answer does not depend on the tables of ", write.named(spare, 6), ".")))
    if blocks and isinstance(blocks[0], Figure):
        return [Panel(cards, tuple(remarks), blocks[0]), *blocks[1:]]
    return [Panel(cards, tuple(remarks)), *blocks]


def _has_arcs(model: Model) -> bool:
    """Whether a picture would say anything that the tables do not."""
    return bool(model.utilities) or any(child not in model.in_joints for _, child in model.graph.arcs)


def _tables(write: Notation, variables: Sequence[int], most: int, cells: int) -> tuple[tuple[Card, ...], list[Block]]:
    """The tables of the first variables, parents first, and a remark on those that are left out."""
    model, style = write.model, write.style
    if model.facts:
        return (), [bullets(_fact(write, fact) for fact in model.facts)]
    # A joint table goes with the last of its variables.
    last = {variable: scope[-1] for scope in model.joints for variable in scope}
    tabled = list(dict.fromkeys(last.get(v, v) for v in variables if model.tables[v] is not None))
    small = [v for v in tabled if _is_stated(model, v) or style.fits(model.cells(model.families[v]), cells)]
    shown = sorted(style.first(small, most), key=model.graph.turns.__getitem__)
    cards = [_card(write, variable) for variable in shown if not model.definition_text(variable)]
    remarks: list[Block] = [Paragraph(_definition(write, v)) for v in shown if model.definition_text(v)]
    left_out = [write.variable(variable) for variable in sorted(set(tabled).difference(shown))]
    for name, parents, table in model.utilities:
        if style.fits(model.cells(parents), cells):
            cards.append(_listed(write, parents, call(write.letter(name), *map(write.variable, parents)), table))
        else:
            left_out.append(Name(name))
    if left_out:
        remarks.append(Paragraph(("Left out for reasons of space: the numbers of ", write.listed(left_out, 6), ".")))
    return tuple(cards), remarks


def _is_stated(model: Model, variable: int) -> bool:
    """Whether it is shown as it was stated, and not by its full table."""
    return bool(model.definition_text(variable)) or isinstance(model.tables[variable], NoisyMax)


def _fact(write: Notation, fact: Fact) -> Inline:
    match fact.parts:
        case [Compared(left, relation, right)]:
            return row(write.expression(left), RELATION_SIGNS.get(relation, relation), write.expression(right))
    return fact.text.replace("_|_", "⊥")


def _definition(write: Notation, variable: int) -> Inline:
    definition = write.model.definitions[variable]
    assert isinstance(definition, Computed)
    if definition.is_rule:
        return rule_sentence(Notation(write.model, write.style._replace(full=True)), variable)
    state = write.model.variables[variable].true if definition.only is None else definition.only
    head = write.table(variable, {} if state is None else {variable: write.value(variable, state)})
    return head, f" = {definition.text}"


def _noisy(write: Notation, variable: int, definition: NoisyMax) -> Card:
    """A row for each cause, with what it would bring about by itself."""
    model, off = write.model, definition.ranks.index(max(definition.ranks))
    effects = [state for state in range(model.sizes[variable]) if state != off]
    causes: list[tuple[Inline, Table, tuple[int, ...]]] = [
        (write.value(parent, state), part, (state,))
        for parent, part in zip(model.graph.parents[variable], definition.parts[1:], strict=True)
        for state in range(model.sizes[parent])
    ]
    rows = tuple(
        (cause, *(_entry(write, part, (*at, state)) for state in effects))
        for cause, part, at in (*causes, ("leak", definition.parts[0], ()))
        if part[*at, off] != 1
    )
    header: tuple[Inline, ...] = ("Cause", *(("Chance of causing ", write.value(variable, state)) for state in effects))
    return Paragraph((write.variable(variable), f" is {definition.kind}.")), Tabular(
        rows, header, "l" + "c" * len(effects)
    )


def _card(write: Notation, variable: int) -> Card:
    model, family = write.model, write.model.families[variable]
    if variable in model.in_joints:
        return _listed(write, family, write.p(map(write.variable, family)), model.joints[family])
    if isinstance(definition := model.tables[variable], NoisyMax):
        return _noisy(write, variable, definition)
    table, parents, true = model.table(variable), family[:-1], model.variables[variable].true
    if true is not None:
        return _listed(write, parents, write.table(variable, {variable: write.value(variable, true)}), table, true)
    if not parents and (len(table.entries()) <= _ROWS_OF_A_PRIOR or len(table.entries()) > _COLUMNS_OF_A_GRID):
        return _listed(write, family, write.table(variable), table)
    return _grid(write, family, write.table(variable), table)


def _listed(write: Notation, scope: Sequence[int], title: Math, table: Table, *state: int) -> Card:
    """A row for each combination of states, with one number."""
    rows = tuple((*labels, _entry(write, table, (*at, *state))) for at, labels in _combinations(write.model, scope))
    return (Tabular(rows, (*map(write.variable, scope), title), "c" * (len(scope) + 1)),)


def _grid(write: Notation, family: Sequence[int], title: Math, table: Table) -> Card:
    """A column for each state of the last variable, under the table's title, unless those are too many."""
    *parents, child = family
    states = write.model.variables[child].states
    if len(states) > _COLUMNS_OF_A_GRID:
        return _listed(write, family, title, table)
    rows = tuple(
        (*labels, *(_entry(write, table, (*at, state)) for state in range(len(states))))
        for at, labels in _combinations(write.model, parents)
    )
    header = (*map(write.variable, parents), *map(Name, states))
    return Paragraph(title), Tabular(rows, header, "c" * len(header))


def _combinations(model: Model, scope: Sequence[int]) -> Iterator[tuple[tuple[int, ...], list[str]]]:
    for at in product(*(range(model.sizes[variable]) for variable in scope)):
        yield at, [model.variables[variable].states[state] for variable, state in zip(scope, at, strict=True)]


def _entry(write: Notation, table: Table, at: tuple[int, ...]) -> Math:
    return _exactly(write, table[at], table[at] in table.fractions)


def _exactly(write: Notation, value: Exact, as_fraction: bool = False) -> Math:
    """What is given is never rounded."""
    return Notation(write.model, write.style._replace(full=True)).number(value, as_fraction)


def _in_words(write: Notation, is_drawn: bool) -> Iterator[Inline]:
    """Sentences for what the tables do not say."""
    model = write.model
    if meanings := [(Name(v.name), " stands for ", v.long_name) for v in model.variables if v.long_name]:
        yield (*between("; ", meanings), ".")
    untabled = [v for v in own_variables(model) if model.tables[v] is None and v not in model.decisions]
    # In a template, the slice before is only mentioned.
    untabled = [v for v in untabled if v not in model.moments or model.moments[v].time >= 0]
    alike: dict[tuple[str, ...], list[int]] = {}
    for variable in untabled:
        alike.setdefault(model.variables[variable].states, []).append(variable)
    for states, variables in alike.items():
        if states != BOOLEAN:
            yield "The states of ", write.named(variables, len(variables)), " are ", write.listed(states), "."
    if untabled and not is_drawn and not model.facts:
        parents, apart = model.graph.parents, [v for v in untabled if not model.graph.neighbours[v]]
        arcs = [row(write.variable(p), "→", write.variable(child)) for child in untabled for p in parents[child]]
        if arcs:
            yield "Arcs: ", *between("; ", arcs), "."
        if apart:
            yield "Without arcs: ", write.variables(apart), "."
    if hidden := sorted(model.hidden - unnamed_causes(model) if is_drawn else model.hidden):
        yield "Never observed: ", write.variables(hidden), "."
    for decision in model.decisions:
        states, known = model.variables[decision].states, model.graph.parents[decision]
        knowing = (", taken knowing ", write.named(known, len(known))) if known else ""
        yield write.variable(decision), " is a decision between ", write.listed(states, len(states)), knowing, "."
    lets: dict[str, Exact] = {**model.values, **model.derived}
    used = {*model.letters, *model.let_letters} if model.letters else set()
    values = [row(write.letter(k), "=", _exactly(write, v)) for k, v in lets.items() if k in used]
    values += [write.belief(k, its) for k, its in model.lets.items() if k in used and isinstance(its, Belief)]
    if values:
        yield "Here ", joined(",", values), "."
