"""Answers that can be indexed by state."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

from symbn.api.answer import Answer, task_for
from symbn.api.arguments import state_of
from symbn.api.values import as_python
from symbn.errors import SymbnError, listing
from symbn.model.names import find_variable
from symbn.model.questions import Query
from symbn.model.variable import Variable
from symbn.tasks.problem import Problem


class UnknownKeyError(SymbnError, KeyError):
    """A name or state that a distribution does not have. It is a KeyError too, so that `in` and `get` work."""


class Probabilities(Mapping[Any, Any]):
    """Probabilities by state, or by tuple of states for several variables. `True` and `"yes"` also find `"T"`."""

    def __init__(self, variables: Sequence[Variable], values: Callable[[], list[Any]]) -> None:
        self._variables, self._read = variables, values

    @cached_property
    def _values(self) -> list[Any]:
        return self._read()

    def __getitem__(self, key: Any) -> Any:
        states, index = key if isinstance(key, tuple) else (key,), 0
        if len(states) != len(self._variables):
            raise UnknownKeyError(f"give one state for each of {listing(v.name for v in self._variables)}")
        for variable, state in zip(self._variables, states, strict=True):
            try:
                index = index * len(variable.states) + state_of(variable, state)
            except SymbnError as error:
                raise UnknownKeyError(error.cause, hint=error.hint) from None
        return self._values[index]

    def __iter__(self) -> Iterator[Any]:
        states = [variable.states for variable in self._variables]
        return iter(states[0]) if len(states) == 1 else product(*states)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))


class Distribution(Answer, Probabilities):
    """A posterior: `answer["T"]`, or `answer["T", "F"]` for two variables."""

    def __init__(self, problem: Problem, query: Query, over: Sequence[int]) -> None:
        Answer.__init__(self, problem, task_for(query), query)
        Probabilities.__init__(self, [problem.model.variables[v] for v in over], lambda: self._settled(self._listed))

    def _listed(self) -> list[Any]:
        result: Any = self._result
        if result.values is None:
            return [None] * prod(len(variable.states) for variable in self._variables)
        return [as_python(value, self._exact) for value in result.values]


class Distributions(Answer, Mapping[str, Probabilities]):
    """Every variable's posterior: `answer["B"]["T"]`."""

    def __getitem__(self, name: str) -> Probabilities:
        model = self._problem.model
        try:
            variable = find_variable(model, name)
        except SymbnError as error:
            raise UnknownKeyError(error.cause, hint=error.hint) from None
        return Probabilities([model.variables[variable]], lambda: self._settled(lambda: self._listed(variable)))

    def _listed(self, variable: int) -> list[Any]:
        result: Any = self._result
        return [as_python(value, self._exact) for value in result.values[variable]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._problem.model.names)

    def __len__(self) -> int:
        return len(self._problem.model.names)
