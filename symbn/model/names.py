"""Finding variables and states by the names that users give, and naming them in messages."""

from collections.abc import Iterable, Sequence

from symbn.errors import Place, SymbnError, listing, suggestion
from symbn.model.model import Model
from symbn.model.variable import Variable


def match_variable(model: Model, name: str) -> int | None:
    """The variable with this name: an exact match wins, then the only one in another letter case."""
    if name in model.positions:
        return model.positions[name]
    matches = model.folded.get(name.casefold(), ())
    return matches[0] if len(matches) == 1 else None


def find_variable(model: Model, name: str, place: Place | None = None) -> int:
    found = match_variable(model, name)
    if found is None:
        hint = suggestion(name, model.names) or f"The variables are {listing(model.names)}."
        raise SymbnError(f"there is no variable {name}", place, hint)
    return found


def find_state(variable: Variable, word: str, place: Place | None = None) -> int:
    found = variable.find(word)
    if found is None:
        hint = f"Its states are {listing(variable.states, 40)}. {suggestion(word, variable.states)}"
        raise SymbnError(f"{variable.name} has no state {word}", place, hint.strip())
    return found


def setting_text(variables: Iterable[Variable], states: Iterable[int]) -> str:
    """`B = T, E = F`."""
    return ", ".join(f"{v.name} = {v.states[state]}" for v, state in zip(variables, states, strict=True))


def row_text(child: str, parents: Sequence[Variable], states: Iterable[int]) -> str:
    """`P(A | B = T, E = F)`."""
    return f"P({child} | {setting_text(parents, states)})" if parents else f"P({child})"


def model_row_text(model: Model, variable: int, row: Iterable[int], state: int | None = None) -> str:
    """The name of a row of a variable's table or, with a state, of one entry."""
    child = model.variables[variable]
    head = child.name if state is None else setting_text([child], [state])
    return row_text(head, [model.variables[parent] for parent in model.graph.parents[variable]], row)
