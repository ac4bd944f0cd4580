"""Every joint state of a few variables, as arrays: where an event is true, and the cases that an array comes to."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np

from symbn.model.events import Event, Is, holds
from symbn.model.model import Model
from symbn.model.table import Array


class Worlds:
    """An axis for each of the `variables`. `states` has their states in each world, and those of any that they fix."""

    def __init__(self, model: Model, variables: Sequence[int]) -> None:
        self.model, self.variables = model, variables
        self.shape = [model.sizes[variable] for variable in variables]
        self.states: dict[int, Array] = dict(zip(variables, np.indices(self.shape, sparse=True), strict=True))

    def truth(self, event: Event) -> Array:
        return np.broadcast_to(holds(event, self.states), self.shape)

    def cases(self, array: Array, path: tuple[Is, ...] = ()) -> Iterator[tuple[tuple[Is, ...], int]]:
        """Exclusive cases that cover the entries other than 0, each with the one value that it has there.

        They are the branches of a tree. States share a branch unless something below it tells them apart.
        """
        if (array == array.flat[0]).all():
            if array.flat[0]:
                yield path, int(array.flat[0])
            return
        variable, *later = self.variables[-array.ndim :]
        deciding = [v for axis, v in enumerate(later, 1) if np.diff(array, axis=axis).any()]
        # The chain rule needs one state of each ancestor. Facts have no arcs.
        is_needed = not self.model.facts and variable in self.model.graph.ancestors(deciding)
        branches: dict[int | bytes, list[int]] = {}
        for state, rest in enumerate(array):
            branches.setdefault(state if is_needed else rest.tobytes(), []).append(state)
        for states in branches.values():
            step = [Is(variable, tuple(states))] if len(branches) > 1 else []
            yield from self.cases(array[states[0], ...], (*path, *step))


def true_first(model: Model, variables: Iterable[int]) -> Iterator[tuple[int, ...]]:
    """Each joint state, the last variable fastest, with a Boolean true before it is false."""
    return product(*((1, 0) if model.variables[v].true == 1 else range(model.sizes[v]) for v in variables))
