"""Python values as the model's events, numbers and clauses. Only those given as text are parsed."""

import os
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, TypeVar, get_args

import numpy as np
from msgspec.structs import replace

from symbn import limits
from symbn.algebra.digits import fraction_text
from symbn.errors import ArgumentError, SymbnError, listing, suggestion
from symbn.model import questions as q
from symbn.model.events import ALWAYS, Event, Is, all_of
from symbn.model.model import Model
from symbn.model.names import find_state, find_variable
from symbn.model.variable import Variable
from symbn.numeric.evaluate import Resources
from symbn.tasks.problem import Settings

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
Path: TypeAlias = str | os.PathLike[str]
State: TypeAlias = str | bool | int
"""A state by name. `True` and `False` are a Boolean's, and `1` is the state named 1, never the second one."""
Given: TypeAlias = Mapping[str, State | Iterable[State]] | str | None
"""An event: `{"J": True, "Weather": ["sun", "fog"]}`, or text such as `"J or M"`."""
Names: TypeAlias = str | Iterable[str]
Quantity: TypeAlias = Fraction | Decimal | float | int | str
"""A number, or a formula as text. The float 0.1 is 1/10."""


class Computing(TypedDict, total=False):
    """How to compute an answer."""

    exact: bool
    memory: int | None
    """Bytes that a plan may use before it is sliced."""
    seconds: float
    """The predicted time past which a plan is refused."""
    executor: "Executor | None"
    jobs: int
    """How many slices the executor runs at once."""
    progress: Callable[[float, float], None] | None


class Options(Computing, total=False):
    """The clauses of a question, for the typed methods."""

    changes: Mapping[str, Quantity]
    """`with`: `{"P(B)": 0.01, "p": "1/3"}`."""
    in_terms_of: Names
    equal_shares: bool
    order: Names
    using: Literal["elimination", "enumeration", "jointree"]


_DEFAULT_SETTINGS = {exact: Settings(exact) for exact in (True, False)}


def expect(value: T, kind: Any, what: str) -> T:
    """The value, if it is of this type. `what` says so in words: `a question is text`."""
    if not isinstance(value, kind):
        raise ArgumentError(f"{what}, not {type(value).__name__}")
    return value


def path_of(path: Path) -> str:
    return os.fsdecode(expect(path, str | os.PathLike, "a file's name is text or a Path"))


def text_of(question: str) -> str:
    return expect(question, str, 'a question or an entry is text such as "P(B | J)"')


def whole(number: int, name: str, least: int, most: int) -> int:
    if not least <= expect(number, Integral, f"{name} is a whole number") <= most:
        raise SymbnError(f"{name} must be from {least} to {most:,}")
    return int(number)


def names_of(names: Names) -> list[str]:
    """One name by itself is not a list of its letters."""
    if isinstance(names, str):
        return [names]
    return list(map(str, expect(names, Iterable, "variables are given by a name or a list of names")))


def variable_of(model: Model, name: str) -> int:
    return find_variable(model, expect(name, str, "a variable's name is text"))


def settings_of(options: Computing, allowed: type = Computing) -> Settings:
    exact = bool(options.get("exact", True))
    if len(options) == ("exact" in options):
        return _DEFAULT_SETTINGS[exact]
    for key in options.keys() - allowed.__annotations__.keys():
        raise ArgumentError(f"unexpected keyword argument {key!r}", hint=suggestion(key, allowed.__annotations__))
    executor, memory = options.get("executor"), options.get("memory")
    jobs, seconds = options.get("jobs", 1 if executor is None else 4), options.get("seconds", limits.SECONDS)
    for name, amount in {"seconds": seconds, "memory": 1 if memory is None else memory}.items():
        if not expect(amount, Real, f"{name} is a number") > 0:
            raise SymbnError(f"{name} must be above zero")
    if executor is not None and not hasattr(executor, "submit"):
        raise ArgumentError(f"executor is a concurrent.futures.Executor, not {type(executor).__name__}")
    progress = expect(options.get("progress"), Callable | None, "progress is a function")
    return Settings(exact, resources=Resources(memory, seconds, executor, whole(jobs, "jobs", 1, 10**6), progress))


def state_word(state: State) -> str:
    return ("true" if state else "false") if isinstance(state, bool | np.bool_) else str(state)


def state_of(variable: Variable, state: State) -> int:
    if isinstance(state, str) and state in variable.positions:
        return variable.positions[state]
    return find_state(variable, state_word(state))


def variables_of(model: Model, names: Names) -> tuple[int, ...]:
    found = tuple([find_variable(model, name) for name in names_of(names)])
    if len(set(found)) < len(found):
        raise SymbnError(f"a variable is named twice in {listing(model.names[v] for v in found)}")
    return found


def event_of(model: Model, given: Given) -> Event:
    if given is None or not expect(given, str | Mapping, "an event is a dict such as {'J': True}, or text"):
        return ALWAYS
    if isinstance(given, str):
        from symbn.language.questions import read_event

        return read_event(model, given)
    literals = []
    for name, states in given.items():
        variable = model.variables[position := find_variable(model, str(name))]
        if isinstance(states, str) or not isinstance(states, Iterable):
            literals.append(Is(position, (state_of(variable, states),)))
        else:
            literals.append(Is(position, tuple(sorted({state_of(variable, state) for state in states}))))
    return all_of(literals)


def actions_of(model: Model, actions: Mapping[str, State] | None) -> q.Actions:
    if actions is None or not expect(actions, Mapping, "actions are a dict such as {'A': True}"):
        return ()
    positions = variables_of(model, actions)
    return tuple((v, state_of(model.variables[v], state)) for v, state in zip(positions, actions.values(), strict=True))


def quantity_text(quantity: Quantity) -> str:
    """A float is read by its shortest digits, which are the ones that were typed."""
    return fraction_text(Fraction(quantity)) if isinstance(quantity, Rational) else str(quantity)


def number_of(quantity: Quantity) -> Fraction:
    from symbn.language.formulas import read_formula

    value = read_formula(quantity_text(quantity))
    if not isinstance(value, Fraction):
        raise SymbnError(f"{quantity} is not a number")
    return value


def clauses_of(model: Model, options: Options, box: Mapping[str, tuple[Quantity, Quantity]] = {}) -> q.Clauses:
    """Entries and formulas are text in any case, so those clauses go through the language."""
    if not box and options.keys() <= Computing.__annotations__.keys():
        return q.NO_CLAUSES
    from symbn.language.questions import read_query

    changes = expect(options.get("changes", {}), Mapping, "changes are a dict such as {'P(B)': 0.01}")
    items = [f"{name} = {quantity_text(value)}" for name, value in changes.items()]
    for name, ends in box.items():
        bounds = expect(ends, tuple | list, "an interval is a pair (low, high)")
        items.append(f"{name} in [{', '.join(map(quantity_text, bounds))}]")
    symbols = ", ".join(names_of(options.get("in_terms_of", ())))
    text = f" with {', '.join(items)}" * bool(items)
    text += f" in terms of {symbols}" * bool(symbols)
    order: Any = options.get("order")
    method = options.get("using", "elimination")
    if method not in (methods := ("elimination", "enumeration", "jointree")):
        raise SymbnError(f"there is no exact method {method}", hint=f"They are {listing(methods)}.")
    return replace(
        read_query(model, ("range(0)" if box else "0") + text).clauses if text else q.NO_CLAUSES,
        equal_shares=options.get("equal_shares", False),
        order=order if order is None or str(order) in get_args(q.Heuristic) else variables_of(model, order),
        method=method,
    )
