"""The arcs that "nothing known is forgotten" implies. In pyAgrum and Hugin a decision knows only its own parents."""

from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from symbn.errors import listing
from symbn.graph.dag import Dag
from symbn.model.model import Model
from symbn.model.spelling import arc_text

_ARCS_NAMED = 6


def remembered_arcs(model: Model) -> Iterator[tuple[int, int]]:
    """The arcs not drawn into each decision from the earlier decisions and from what those knew."""
    if len(model.decisions) < 2:
        return
    known: dict[int, None] = {}
    for decision in model.decision_order:
        drawn = dict.fromkeys(model.graph.parents[decision])
        yield from ((variable, decision) for variable in known if variable not in drawn)
        known.update({**drawn, decision: None})


def with_memory(model: Model) -> tuple[Model, list[str]]:
    """The same network with those arcs drawn, and a note if there are any."""
    arcs = list(remembered_arcs(model))
    if not arcs:
        return model, []
    parents = list(map(list, model.graph.parents))
    for variable, decision in arcs:
        parents[decision].append(variable)
    note = f"added arcs for what decisions remember, since other programs may let them forget: {_named(model, arcs)}"
    return replace(model, graph=Dag(tuple(map(tuple, parents)))), [note]


def memory_notes(model: Model) -> list[str]:
    """What to say of a network from another program, in which those arcs may have been left out on purpose."""
    if arcs := _named(model, remembered_arcs(model)):
        return [f"decisions forget nothing, which adds {arcs}; pyAgrum and Hugin assume only the arcs drawn"]
    return []


def _named(model: Model, arcs: Iterable[tuple[int, int]]) -> str:
    """The first few arcs by name. There are quadratically many, so the rest are not made just to be counted."""
    names = [arc_text(model.names[start], model.names[end]) for start, end in islice(arcs, _ARCS_NAMED + 1)]
    if len(names) > _ARCS_NAMED:
        names[-1] = "more"
    return listing(names)
