"""Variables that are never observed. `X <-> Y` is lowered to one, which gets a name of ours."""

from collections.abc import Iterable

from symbn.errors import Place, SymbnError
from symbn.model.building.draft import Draft, NodeDraft
from symbn.model.model import Model
from symbn.model.spelling import name_text
from symbn.model.variable import BOOLEAN

_NAME_IT = "In place of <->, write `hidden U` and make U a parent of both."


def with_common_causes(draft: Draft, pairs: Iterable[tuple[str, str, Place | None]]) -> Draft:
    """The draft with a hidden parent for each pair of variables, such as U_XY for X and Y."""
    nodes, tabled = {node.name: node for node in draft.nodes}, {table.child for table in draft.tables}
    causes: dict[str, NodeDraft] = {}
    parents: dict[str, list[str]] = {}
    for (one, other), place in {(min(a, b), max(a, b)): place for a, b, place in pairs}.items():
        arc, cause = f"{name_text(one)} <-> {name_text(other)}", _cause_name(one, other)
        if one == other or one not in nodes or other not in nodes:
            raise SymbnError(f"{arc} must join two different variables of the network", place)
        if cause in nodes or cause in causes:
            raise SymbnError(f"the hidden cause of {arc} would be named {cause}, which is taken", place, _NAME_IT)
        for end in one, other:
            if end in tabled:
                raise SymbnError(f"{arc} gives {end} a hidden cause, on which its table must depend", place, _NAME_IT)
            parents.setdefault(end, []).append(cause)
        causes[cause] = NodeDraft(cause, BOOLEAN, place=place, hidden=True)
    own = (node._replace(parents=[*node.parents, *parents.get(node.name, ())]) for node in draft.nodes)
    return draft._replace(nodes=[*own, *causes.values()]) if causes else draft


def unnamed_causes(model: Model) -> set[int]:
    """The variables that only stand for a `<->`."""
    children = ((v, sorted(model.names[child] for child in model.graph.children[v])) for v in model.hidden)
    return {v for v, ends in children if len(ends) == 2 and model.names[v] == _cause_name(*ends)}


def _cause_name(one: str, other: str) -> str:
    return f"U_{one}{other}" if len(one + other) == 2 else f"U_{one}_{other}"
