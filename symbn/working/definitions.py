"""The working for rules and noisy-OR: what each says, and the entries that a question takes from it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product as combinations
from math import prod

from symbn.document.blocks import Block, Equations, Inline, Line, NumberedStep, Paragraph, bullets
from symbn.document.math import Math, Name, big, fenced, node, product, row, sub
from symbn.engine.plan.relevance import Selection
from symbn.errors import counted
from symbn.model.definitions import Definition, NoisyMax
from symbn.model.events import Event
from symbn.model.model import Model, bare
from symbn.model.table import Entry
from symbn.working.brackets import bracketed, times
from symbn.working.factors import Shown, relation, shown
from symbn.working.notation import Notation

_DEFINITIONS_SHOWN = 8
_ROWS_WORKED = 16
_FACTORS_WRITTEN = 8
_LONGEST_RULE = 160


def definition_steps(write: Notation, before: Model, selections: Sequence[Selection]) -> Iterator[NumberedStep]:
    """What the definitions among the selected tables say. `before` is the network as its user knows it."""
    write, states = Notation(before, write.style), {**before.certain, **selections[-1].observed}
    tables = {table for selection in selections for table in selection.tables}
    used = [variable for variable in before.graph.order if variable in tables and variable in before.definitions]
    listed, more = write.style.cut(used, _DEFINITIONS_SHOWN)
    if rules := [rule_sentence(write, variable) for variable in listed if before.definitions[variable].is_rule]:
        sentence = "A rule's table is 1 for the state that the rule gives, and 0 for any other."
        yield NumberedStep(sentence, (bullets(rules),))
    for variable in listed:
        definition, parents = before.definitions[variable], before.graph.parents[variable]
        if not definition.is_rule:
            rows = [states.get(parent) or range(before.sizes[parent]) for parent in parents]
            few = list(combinations(*rows)) if prod(map(len, rows)) <= _ROWS_WORKED else []
            yield NumberedStep(_summary(write, variable), tuple(_entries(write, variable, definition, few)))
    if more:
        yield NumberedStep(f"The definitions of {counted(more, 'other variable')} are left out.")


def _summary(write: Notation, variable: int) -> Inline:
    kind, parents = write.model.definitions[variable].kind, write.model.graph.parents[variable]
    return write.variable(variable), f" is {kind} of ", write.named(parents, 6), "."


def rule_sentence(write: Notation, variable: int) -> Inline:
    model = write.model
    if not (text := model.definition_text(variable)):
        return _summary(write, variable)
    if not write.style.fits(len(text), _LONGEST_RULE):
        words = text.split()
        return write.variable(variable), f" = {' '.join([*words[:6], '…', *words[6:][-4:]])}"
    from symbn.language.networks.rules import read_rule

    family = bare([model.variables[parent] for parent in model.graph.parents[variable]])
    own = Notation(family, write.style)
    term = read_rule(family, text, None)[0]
    if isinstance(term, Event):
        true = write.value(variable, model.variables[variable].true or 0)
        return true, " holds exactly when ", own.event(term), "."
    return row(write.variable(variable), "=", own.term(term))


def _entries(
    write: Notation, variable: int, definition: Definition, rows: Sequence[tuple[int, ...]]
) -> Iterator[Block]:
    """How a row is found, and the rows that the evidence leaves, if those are few."""
    model = write.model
    if isinstance(definition, NoisyMax) and len(definition.ranks) == 2:
        on, fails = definition.ranks.index(0), fenced(row(1, "-", sub("w", Name("i"))))
        leak = [fenced(row(1, "-", Name("leak")))] if definition.parts[0][on,] else []
        formula = row(1, "-", product(*leak, big("Π", Name("i")), fails))
        yield Paragraph(("For ", write.value(variable, 1 - on), ", every cause that is present must fail:"))
        general = Line(write.p([write.value(variable, on)], [Name("causes")]), "=", formula)
        yield Equations((general, *(_noisy_row(write, variable, definition, at) for at in rows)))
        return
    if isinstance(definition, NoisyMax):
        yield Paragraph(
            "The leak and each parent propose a state, and the strongest is taken. So the chance of a state or a "
            "weaker one is the product of the same chances in their rows."
        )
    elif text := model.definition_text(variable):
        yield Paragraph(f"Each row is {text}, with the parents' states put in.")
    if rows and not definition.is_large:
        table, true = model.table(variable), model.variables[variable].true
        states = range(model.sizes[variable]) if true is None else [true]
        entries = [Entry(variable, at, state) for at in rows for state in states]
        numbers = [(entry, shown(write, table[entry.cell], table.fractions)) for entry in entries]
        yield Equations(tuple(Line(write.entry(entry), relation(each), each.math) for entry, each in numbers))


def _noisy_row(write: Notation, variable: int, definition: NoisyMax, states: tuple[int, ...]) -> Line:
    """P(y | c1, ¬c2) = 1 − (1 − 0.01) × (1 − 0.4) = 0.406."""
    on, parents = definition.ranks.index(0), write.model.graph.parents[variable]
    cells = [(), *((state,) for state in states)]
    weights = [(part[*cell, on], part.fractions) for part, cell in zip(definition.parts, cells, strict=True)]
    failures = all_fail(write, [[shown(write, *pair)] for pair in weights if pair[0]])
    value = shown(write, 1 - prod((1 - weight for weight, _ in weights), start=Fraction(1)))
    left = write.p([write.value(variable, on)], abridged_list(write, write.values(zip(parents, states, strict=True))))
    return Line(left, relation(failures), row(1, "-", bracketed(failures.math), value.after(failures)))


def all_fail(write: Notation, chances: Sequence[Sequence[Shown]]) -> Shown:
    """(1 − a) × (1 − b × c) × …"""
    factors = [row(1, "-", times(each.math for each in chance)) for chance in chances]
    return Shown(times(abridged_list(write, factors)), all(each.exact for chance in chances for each in chance))


def abridged_list(write: Notation, items: Sequence[Math]) -> list[Math]:
    return list(items) if write.style.fits(len(items), _FACTORS_WRITTEN) else [*items[:3], node("…"), items[-1]]


def in_pieces(selections: Sequence[Selection]) -> list[int]:
    """The variables whose definitions these sums take a piece at a time."""
    used = {table for selection in selections for table in (*selection.tables, *selection.cancelled)}
    return [variable for variable in dict.fromkeys(selections[0].model.helpers) if variable in used]


def piecewise(write: Notation, large: Sequence[int]) -> Inline:
    """The sentence that stands for the steps of a chain, whose variables are none of the user's."""
    taken = " is too large to write out, so its parents are taken in one at a time, keeping the result so far."
    return "The table of ", write.named(large), taken
