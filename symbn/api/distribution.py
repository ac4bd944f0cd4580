"""Answers that can be indexed by state."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from itertools import product, repeat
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

    def __init__(self, variables: Sequence[Variable], values: Iterable[Any]) -> None:
        states = [variable.states for variable in variables]
        self._variables = variables
        self._table = dict(zip(states[0] if len(states) == 1 else product(*states), values, strict=False))

    def __getitem__(self, key: Any) -> Any:
        if key in self._table:
            return self._table[key]
        states = key if isinstance(key, tuple) else (key,)
        if len(states) != len(self._variables):
            raise UnknownKeyError(f"give one state for each of {listing(v.name for v in self._variables)}")
        try:
            names = tuple(v.states[state_of(v, state)] for v, state in zip(self._variables, states, strict=True))
        except SymbnError as error:
            raise UnknownKeyError(error.cause, hint=error.hint) from None
        return self._table[names[0] if len(names) == 1 else names]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def values(self) -> ValuesView[Any]:
        return self._table.values()

    def __repr__(self) -> str:
        return repr(self._table)


class Distribution(Answer, Probabilities):
    """A posterior: `answer["T"]`, or `answer["T", "F"]` for two variables."""

    def __init__(self, problem: Problem, query: Query, over: Sequence[int]) -> None:
        Answer.__init__(self, problem, task_for(query), query)
        self._variables = [problem.model.variables[variable] for variable in over]

    def __getattr__(self, key: str) -> Any:
        """The table is made on first use, since formulas become SymPy expressions only on demand."""
        if key != "_table":
            return super().__getattr__(key)
        Probabilities.__init__(self, self._variables, self._settled(self._listed))
        return self._table

    def _listed(self) -> Iterable[Any]:
        result: Any = self._result
        return repeat(None) if result.values is None else [as_python(value, self._exact) for value in result.values]


class Distributions(Answer, Mapping[str, Probabilities]):
    """Every variable's posterior: `answer["B"]["T"]`."""

    def __getitem__(self, name: str) -> Probabilities:
        model = self._problem.model
        try:
            variable = find_variable(model, name)
        except SymbnError as error:
            raise UnknownKeyError(error.cause, hint=error.hint) from None
        return Probabilities([model.variables[variable]], self._settled(lambda: self._listed(variable)))

    def _listed(self, variable: int) -> list[Any]:
        result: Any = self._result
        return [as_python(value, self._exact) for value in result.values[variable]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._problem.model.names)

    def __len__(self) -> int:
        return len(self._problem.model.names)
