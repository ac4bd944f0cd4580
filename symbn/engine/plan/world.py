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
    world, stuck = _found(model)
    if new := [variable for variable in tables if variable not in world]:
        # Gates, `do` and `with` make a model for one question, which finding a needless world would slow down.
        if all(table is None or table.positive for table in map(model.tables.__getitem__, tables)):
            return True
        _extend(model, new)
    held = {variable: left[0] for variable, left in states.items() if variable in world and world[variable] not in left}
    touched = stuck.union(held, *map(model.graph.children.__getitem__, held)).intersection(tables)
    return all(
        model.tables[table] is None
        or model.table(table).weights.item(*[held.get(v, world[v]) for v in model.families[table]])
        for table in touched
    )


def _extend(model: Model, variables: Collection[int]) -> None:
    """Find the states of these variables and their ancestors. One without a table takes its first.

    Another thread may be reading the world, so a variable enters it only after its parents, and after `stuck`.
    """
    (world, stuck), graph = _found(model), model.graph
    for variable in sorted(graph.ancestors(variables) - world.keys(), key=graph.turns.__getitem__):
        state = 0
        if model.tables[variable] is not None:
            table = model.table(variable)
            entries = table.support if table.letters else table.weights
            row = entries[*map(world.__getitem__, graph.parents[variable])]
            state = int(row.argmax())
            if not row.item(state):
                stuck.add(variable)
        world[variable] = state
