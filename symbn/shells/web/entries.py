"""The page's tables, the curve of the slider's entry, and the text with that entry written in."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from msgspec.structs import replace

from symbn.algebra.digits import exact_text, fraction_text
from symbn.algebra.scalar import decimal_text
from symbn.api.plotting import coefficients
from symbn.catalogue import FORMULA, arguments
from symbn.engine.posing import pose
from symbn.engine.problem import Settings
from symbn.errors import LimitError, SymbnError
from symbn.formats.loading import parse_model
from symbn.formats.saving import model_bytes
from symbn.language.networks.writing import definition_statement, network_text
from symbn.language.questions import read_query
from symbn.language.spelling import query_text
from symbn.model import questions as q
from symbn.model.changes import with_values
from symbn.model.events import Is, all_of
from symbn.model.expressions import bare_names
from symbn.model.letters import working_values
from symbn.model.model import Model
from symbn.model.spelling import unknown_text
from symbn.model.table import Entry, Table
from symbn.model.time import template_of
from symbn.questions.answer import Answer
from symbn.questions.dispatch import require_identified
from symbn.shells import editing
from symbn.shells.web.state import PageState, tabled

_ENTRIES_SHOWN = 2_000
_STILL_MOVES = "The slider still moves everything else."


def table_name(model: Model, variable: int) -> str:
    """The table that defines a variable of the picture, as the Table pane lists it; nothing if there is none."""
    if model.tables[variable] is None:
        return ""
    if model.template is not None:
        template, moment = template_of(model.template), model.moments.get(variable)
        sources = {**template.later, **(template.initial if moment and moment.time == template.first else {})}
        variable = sources[moment.base] if moment else model.template.positions[model.names[variable]]
    return _name(tabled(model), variable)


def _name(model: Model, variable: int) -> str:
    return ", ".join(model.names[v] for v in next((scope for scope in model.joints if variable in scope), [variable]))


def table(page: PageState) -> dict[str, object]:
    """The chosen table with the slider's value in it, and where the slider was and is."""
    model = tabled(page.model)
    if model.facts:
        return {"lines": [fact.text for fact in model.facts], "remark": "These facts are all that is known."}
    slider = (
        {"was": _number(tabled(page.written), page.slider), "now": _number(model, page.slider)} if page.entry else {}
    )
    variable = next((v for v, its in enumerate(model.tables) if its and _name(model, v) == page.variable), None)
    if variable is None:
        return {"remark": "No variable has a table."}
    if scope := next((scope for scope in model.joints if variable in scope), None):
        remark = "A joint table's cells sum to 1, so change them in the text."
        return _grid(model, scope, ["probability"], model.joints[scope]) | slider | {"remark": remark}
    parents, own = model.graph.parents[variable], model.variables[variable]
    titles = [f"{own.name} = {state}" for state in own.states]
    if variable in model.definitions:
        shown: dict[str, object] = {"lines": [definition_statement(model, variable) or ""]}
        with suppress(LimitError):
            shown |= _grid(model, parents, titles, model.table(variable))
        return shown | slider | {"remark": "The entries follow from this rule, so change it in the text."}
    return _grid(model, parents, titles, model.table(variable), variable) | slider


def _number(model: Model, entry: Entry) -> float | None:
    number = with_values(model, working_values(model)).table(entry.variable)[entry.cell]
    return float(decimal_text(number, 15)) if isinstance(number, Fraction) else None


def _grid(
    model: Model, labels: Sequence[int], titles: list[str], cells: Table, variable: int | None = None
) -> dict[str, object]:
    """A row for each joint state of the labels. Only a `variable`'s own entries can have the slider."""

    def cell(row: tuple[int, ...], state: int) -> dict[str, str]:
        value = cells[(*row, state)[: len(cells.shape)]]
        write = fraction_text if value in cells.fractions else exact_text
        entry = "" if variable is None else unknown_text(model, Entry(variable, row, state))
        return {"entry": entry, "text": write(value) if isinstance(value, Fraction) else str(value)}

    rows = islice(product(*(range(model.sizes[v]) for v in labels)), max(1, _ENTRIES_SHOWN // len(titles)))
    return {
        "labels": [model.names[v] for v in labels],
        "titles": titles,
        "count": model.cells(labels),
        "rows": [
            {
                "given": list(model.labels(zip(labels, row, strict=True)).values()),
                "cells": [cell(row, state) for state in range(len(titles))],
            }
            for row in rows
        ],
    }


def converted(page: PageState) -> dict[str, object]:
    """The network in a format. A .bn text changes only in the tables that the slider affects."""
    data, notes = model_bytes(page.written if page.format == "bn" else page.model, page.format)
    text = data.decode()
    if page.format == "bn" and page.value:
        wanted = network_text(page.model)
        # A table that shares the changed one follows it, and a second round gives that its old entries back.
        with suppress(SymbnError):
            for _ in range(3):
                has = network_text(parse_model(text))
                if has == wanted:
                    return {"text": text, "notes": notes}
                present = set(has.split("\n\n"))
                text, _ = editing.add(text, "\n".join(part for part in wanted.split("\n\n") if part not in present))
        text, notes = wanted, ["the text is written afresh, without its comments"]
    return {"text": text, "notes": notes}


def curve(page: PageState) -> dict[str, object]:
    """The numerator and the denominator of (ax + b)/(cx + d) at 0 and at 1, so that the page never has to subtract."""
    model, entry = page.written, page.slider
    if model.template:
        raise SymbnError("there is no curve for a network with time slices", hint=_STILL_MOVES)
    query = read_query(model, page.question)
    clauses = q.Clauses(query.clauses.changes, equal_shares=query.clauses.equal_shares)
    if any(isinstance(unknown, Entry) and unknown[:2] == entry[:2] for unknown, _ in clauses.changes):
        raise SymbnError("the question's own `with` sets this row", hint="Leave that out to use the slider.")
    probability = _one_probability(model, query.question)
    require_identified(model, probability)
    changed = pose(model, clauses, Settings()).model
    a, b, c, d = coefficients(changed, probability, entry)
    # Where the evidence is impossible at an end, a factor has cancelled and left a constant. There it is 0/0.
    ends = [b, a + b, d, c + d]
    for x in 0, 1:
        if a * d == b * c and not _is_defined(changed, probability, entry, x):
            ends[x] = ends[x + 2] = Fraction(0)
    label = query_text(model, q.Query(probability, clauses))
    return {"label": label, "ends": [float(end / (max(map(abs, ends)) or 1)) for end in ends]}


def _is_defined(model: Model, probability: q.Probability, entry: Entry, value: int) -> bool:
    clauses = q.Clauses(((entry, q.Number(Fraction(value), str(value))),))
    try:
        Answer.to(pose(model, clauses, Settings(exact=False)), probability)
    except SymbnError:
        return False
    return True


def _one_probability(model: Model, question: q.Question) -> q.Probability:
    """What a question is about. Of a distribution that is the true entry, or else the first."""
    if isinstance(question, q.Probability) and not question.each:
        states = [Is(variable, (model.variables[variable].true or 0,)) for variable in question.over]
        return replace(question, event=all_of([*states, question.event]), over=())
    if (formulas := arguments(question, FORMULA)) and not (isinstance(question, q.Claim) and bare_names(question)):
        return _one_probability(model, formulas[0])
    raise SymbnError("a curve needs a question about one probability", hint=_STILL_MOVES)
