"""Finding variables and states by the names that users give."""

import numpy as np

from symbn.errors import Place, SymbnError, listing, suggestion
from symbn.model.events import number_in
from symbn.model.model import Model
from symbn.model.variable import Variable, as_float


def match_variable(model: Model, name: str) -> int | None:
    """The variable with this name: an exact match wins, then the only one in another letter case."""
    return model.positions[name] if name in model.positions else model.words.variable(name)


def find_variable(model: Model, name: str, place: Place | None = None) -> int:
    found = match_variable(model, name)
    if found is None:
        hint = suggestion(name, model.names) or f"The variables are {listing(model.names)}."
        raise SymbnError(f"there is no variable {name}", place, hint)
    return found


def find_state(variable: Variable, word: str, place: Place | None = None) -> int:
    """The state that a word names or, for a number, the interval that holds it."""
    found = variable.find(word)
    if found is None and variable.bins and (number := number_in(word)) is not None:
        (state,) = variable.holding(np.array([as_float(number)])).tolist()
        found = None if state < 0 else state
    if found is None:
        hint = f"Its states are {listing(variable.states, 40)}. {suggestion(word, variable.states)}"
        raise SymbnError(f"{variable.name} has no state {word}", place, hint.strip())
    return found
