"""A likely world, found once for each network. Most evidence is shown possible by being put into it."""

from collections.abc import Collection

from symbn.engine.caching import per_model
from symbn.model.gates import States
from symbn.model.model import Model


@per_model
def _found(_: Model) -> tuple[dict[int, int], set[int]]:
    """The states found so far, and the variables that met a row of zeros."""
    return {}, set()


def fits_likely_world(model: Model, tables: Collection[int], states: States) -> bool:
    """Whether these tables are positive where each variable has its likeliest state given its parents', or is held.

    Only the tables of a variable that is held in another state, and of its children, have to be looked at.
    """
    (world, stuck), graph = _found(model), model.graph
    if new := [variable for variable in tables if variable not in world]:
        for variable in sorted(graph.ancestors(new) - world.keys(), key=graph.turns.__getitem__):
            state = 0
            if model.tables[variable] is not None:
                table = model.table(variable)
                row = (table.support if table.letters else table.weights)[
                    *map(world.__getitem__, graph.parents[variable])
                ]
                if not row.item(state := int(row.argmax())):
                    stuck.add(variable)
            world[variable] = state
    held = {variable: left[0] for variable, left in states.items() if world.get(variable, left[0]) not in left}
    touched = stuck.union(held, *map(graph.children.__getitem__, held)).intersection(tables)
    return all(
        model.tables[table] is None
        or model.table(table).weights.item(*[held.get(v, world[v]) for v in model.families[table]])
        for table in touched
    )
