"""A network with time slices. Each method of `Network` runs on as many slices as its arguments name."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from inspect import getmembers, isfunction, signature

from symbn.api.arguments import Given, Names, as_dict
from symbn.api.network import Network
from symbn.errors import SymbnError, counted
from symbn.language.time import SliceRun, runs_in, unrolled_for
from symbn.model.model import Model

_NOT_QUESTIONS = ("predict", "mark", "save", "to_pgmpy", "to_pyagrum", "replace", "without", "with_values")


class DynamicNetwork(Network):
    """Its `variables`, its picture and whatever else names no slice are those of its first three slices."""


def _unrolling(method: Callable[..., object]) -> Callable[..., object]:
    """The method, on the network that is unrolled for its arguments and with their runs of slices written out."""

    @wraps(method)
    def call(self: Network, /, *arguments: object, **keywords: object) -> object:
        arguments = tuple(map(_readable, arguments))
        keywords = {key: _readable(each) for key, each in keywords.items()}
        model = unrolled_for(self.model, *_texts([*arguments, *keywords.values()]))
        names = [*signature(method).parameters][1:]
        lists = {"order", *(name for name, kind in method.__annotations__.items() if kind in (Names, "Names"))}
        listed = [_written_out(model, each, name in lists) for name, each in zip(names, arguments, strict=False)]
        named = {key: _written_out(model, each, key in lists) for key, each in keywords.items()}
        return method(Network(model, self._symbols), *listed, *arguments[len(listed) :], **named)

    return call


def _readable(argument: object) -> object:
    return list(argument) if isinstance(argument, Iterator) else as_dict(argument)


def _texts(arguments: Iterable[object]) -> Iterator[str]:
    for each in arguments:
        if isinstance(each, str):
            yield each
        elif isinstance(each, Mapping | list | tuple | set | frozenset):
            yield from (item for item in each if isinstance(item, str))


def _written_out(model: Model, value: object, is_names: bool) -> object:
    if isinstance(value, Mapping):
        pairs = [pair for key, states in value.items() for pair in _observations(model, key, states)]
        if len(dict(pairs)) < len(pairs):
            raise SymbnError("a slice of one variable is given twice", hint="Let the runs of slices not overlap.")
        return dict(pairs)
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(name for each in value for name in _names(model, each))
    if isinstance(value, str):
        names = _names(model, value)
        return names[0] if len(names) == 1 else names if is_names else value
    return value


def _run(model: Model, name: object) -> SliceRun | None:
    run = next(runs_in(model, name), None) if isinstance(name, str) and name not in model.positions else None
    return run if run and run.place.length == len(str(name)) else None


def _names(model: Model, name: object) -> list[object]:
    return [*run.names] if (run := _run(model, name)) else [name]


def _observations(model: Model, key: object, states: Given) -> Iterable[tuple[object, object]]:
    """A run takes one state for all its slices, or a sequence with one for each. None there is not observed."""
    names, run = _names(model, key), _run(model, key)
    if not (run and run.is_range) or isinstance(states, str | Mapping) or not isinstance(states, Iterable):
        return [(name, states) for name in names]
    if not getattr(getattr(states, "index", None), "is_monotonic_increasing", True):
        hint = "Call `sort_index()`, or `tolist()` to keep this order."
        raise SymbnError(f"the labels of the Series for {key} are not in rising order", hint=hint)
    if isinstance(states, set | frozenset) or len(sequence := list(states)) != len(names):
        hint = "Give a list with one state for each slice. Both ends of a run are included."
        raise SymbnError(f"{key} needs a sequence of {counted(len(names), 'state')}", hint=hint)
    return [(name, state) for name, state in zip(names, sequence, strict=True) if state is not None]


for _name, _method in getmembers(Network, isfunction):
    if not _name.startswith("_") and _name not in _NOT_QUESTIONS:
        setattr(DynamicNetwork, _name, _unrolling(_method))
