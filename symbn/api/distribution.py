"""Answers that can be indexed by state."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING, TypeAlias, cast

from symbn.algebra.digits import fraction_text
from symbn.api.arguments import State, state_of, variable_of
from symbn.errors import SymbnError, listing
from symbn.model.gates import own_variables
from symbn.model.variable import Variable
from symbn.questions.answer import Value
from symbn.questions.fields import Field, Result, as_python
from symbn.questions.probability import ProbabilityAnswer

if TYPE_CHECKING:
    from symbn.questions.probability.marginals import AllMarginals
    from symbn.questions.probability.posterior import Posterior

StateKey: TypeAlias = State | tuple[State, ...]


class UnknownKeyError(SymbnError, KeyError):
    """A name or state that a distribution does not have. It is a KeyError too, so that `in` and `get` work."""


class Probabilities(dict[StateKey, Value]):
    """Probabilities by state, or by tuple of states for several variables. `True` and `"yes"` also find `"T"`.

    It is a dict, since data frames read any other mapping as its keys.
    """

    def __init__(self, variables: Sequence[Variable], values: Iterable[Value]) -> None:
        states = [variable.states for variable in variables]
        super().__init__(zip(states[0] if len(states) == 1 else product(*states), values, strict=True))
        self._variables = variables

    def __missing__(self, key: object) -> Value:
        states = key if isinstance(key, tuple) else (key,)
        if len(states) != len(self._variables):
            raise UnknownKeyError(f"give one state for each of {listing(v.name for v in self._variables)}")
        try:
            names = tuple(v.states[state_of(v, state)] for v, state in zip(self._variables, states, strict=True))
        except SymbnError as error:
            raise UnknownKeyError(error.cause, hint=error.hint) from None
        return self[names[0] if len(names) == 1 else names]

    # A dict's own methods would not look for a state under its other names.
    __contains__ = Mapping.__contains__
    get = Mapping.get  # type: ignore[assignment]  # The stubs give `dict.get` other overloads.

    def __repr__(self) -> str:
        return f"{{{', '.join(f'{key!r}: {_shown(value)}' for key, value in self.items())}}}"


def _shown(value: Value) -> str:
    """As `repr`, which refuses a Fraction of more than 4,300 digits."""
    if not isinstance(value, Fraction):
        return repr(value)
    numerator, _, denominator = fraction_text(value).partition("/")
    return f"Fraction({numerator}, {denominator or 1})"


class _Indexed(ProbabilityAnswer):
    """Its numbers are converted when they are read, since formulas become SymPy expressions only on demand."""

    def _result(self) -> Result:
        """The result of a jointree, or of messages over time, holds one that is like that of elimination."""
        result: Result = getattr(self._solved.result, "answer", self._solved.result)
        return result

    def _by_state(self, over: Iterable[int], values: Iterable[Field]) -> Probabilities:
        model, _, _, _, settings = self._solved.problem
        numbers = [cast(Value, as_python(value, self._exact, settings.symbols)) for value in values]
        return Probabilities([model.variables[variable] for variable in over], numbers)

    def __bool__(self) -> bool:
        """As for any mapping, whether it holds anything. pandas asks this."""
        return True


class Distribution(_Indexed, Mapping[StateKey, Value]):
    """A posterior, as a mapping by state, or by tuple of states for several variables.

    >>> net.posterior(["B", "E"])["T", "T"]
    Fraction(1, 500000)
    """

    _read_once: Probabilities | None = None

    def _probabilities(self) -> Probabilities:
        def read() -> Probabilities:
            result = cast("Posterior", self._result())
            return self._by_state(over := result.question.over, result.values or [None] * result.model.cells(over))

        if self._read_once is None:
            self._read_once = self._settled(read)
        return self._read_once

    def __getitem__(self, key: StateKey) -> Value:
        return self._probabilities()[key]

    def __iter__(self) -> Iterator[StateKey]:
        return iter(self._probabilities())

    def __len__(self) -> int:
        return len(self._probabilities())

    def values(self) -> ValuesView[Value]:
        """The probabilities, in the order of the states.

        >>> list(net.posterior("B").values())
        [Fraction(1, 1000), Fraction(999, 1000)]
        """
        return self._probabilities().values()

    def items(self) -> ItemsView[StateKey, Value]:
        """Each state with its probability.

        >>> list(net.posterior("B").items())
        [('T', Fraction(1, 1000)), ('F', Fraction(999, 1000))]
        """
        return self._probabilities().items()


class Distributions(_Indexed, Mapping[str, Probabilities]):
    """Every variable's posterior, as a mapping by name.

    >>> net.marginals()["B"]["T"]
    Fraction(1, 1000)
    """

    def __getitem__(self, name: str) -> Probabilities:
        try:
            variable = variable_of(self._solved.problem.model, name)
        except SymbnError as error:
            raise UnknownKeyError(error.cause, hint=error.hint) from None
        return self._settled(lambda: self._by_state([variable], cast("AllMarginals", self._result()).values[variable]))

    def __iter__(self) -> Iterator[str]:
        model = self._solved.problem.model
        return (model.names[variable] for variable in own_variables(model))

    def __len__(self) -> int:
        return len(own_variables(self._solved.problem.model))
