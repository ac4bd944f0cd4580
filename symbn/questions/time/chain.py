"""An unrolled network as a hidden Markov model: its state in each slice, and the tables between states."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace

from symbn.algebra.scalar import Scalar
from symbn.engine.problem import Problem
from symbn.errors import TooManyTermsError
from symbn.graph.dag import Dag
from symbn.model.events import ALWAYS, Event, Is, all_of, conjuncts, variables_of
from symbn.model.model import Model
from symbn.model.questions import Probability
from symbn.model.table import from_weights
from symbn.model.time import Template, slice_name, template_of
from symbn.questions.probability.posterior import posterior

Vector: TypeAlias = Sequence[Scalar]
Matrix: TypeAlias = Sequence[Vector]

_STATES_WORKED = 12


class Chain(NamedTuple):
    """The state of a slice is the static variables on which all slices depend, then its variables of these names."""

    model: Model
    first: int
    constants: tuple[int, ...]
    bases: tuple[str, ...]
    given: Event

    def state(self, time: int) -> tuple[int, ...]:
        names = (slice_name(base, time) for base in self.bases)
        return (*self.constants, *(self.model.positions[name] for name in names if name in self.model.positions))

    def time(self, variable: int) -> float:
        """A static variable comes before the first slice."""
        return self.model.moments[variable].time if variable in self.model.moments else self.first - 1

    @property
    def last(self) -> int:
        """The last slice that has evidence, or one before the first."""
        return int(max(map(self.time, variables_of(self.given)), default=self.first - 1))

    def slice_of(self, asked: Collection[int]) -> int:
        """Where some variables are read off the state: in their last slice or, for constants, after all evidence."""
        return self.last if set(asked) <= set(self.constants) else int(max(map(self.time, asked)))

    def seen(self, start: float = -inf, end: float = inf) -> Event:
        """The observations from one slice to another."""
        return all_of(part for part in conjuncts(self.given) if start <= self.time(variables_of(part)[0]) <= end)


def chain_of(model: Model, bases: Collection[str], given: Event = ALWAYS) -> Chain:
    assert model.template is not None
    template = template_of(model.template)
    constants = tuple(model.positions[template.model.names[variable]] for variable in template.constants)
    return Chain(model, template.first, constants, tuple(base for base in template.later if base in bases), given)


def hidden_state(template: Template) -> set[str]:
    """The names in a slice that part its others from the slices before and after it."""
    moving = [base for base, variable in template.later.items() if template.looks_back(variable)]
    return template.within({*template.interface, *moving}, template.later)


def hidden_markov(model: Model, given: Event) -> Chain | None:
    """The chain whose state parts each slice's sensors from all else, if it is small enough to work by hand."""
    assert model.template is not None
    template = template_of(model.template)
    is_plain = not model.reports and None not in model.tables and all(isinstance(part, Is) for part in conjuncts(given))
    if not (is_plain and template.interface):
        return None
    chain = chain_of(model, hidden_state(template), given)
    state, states = set(chain.state(chain.first)), model.cells(chain.state(chain.first + 1))
    opening = {variable for variable, moment in model.moments.items() if moment.time == chain.first}
    # The first slice has tables of its own, whose arcs may go round the state.
    for variable in opening:
        strays = set(model.graph.parents[variable]) - state
        if strays & opening if variable in state else strays - opening:
            return None
    return chain if states <= _STATES_WORKED else None


def entries(problem: Problem, model: Model, question: Probability) -> Vector:
    """A probability's values, with zeros for the rows that cannot happen."""
    values = posterior(problem.without_working().on(model), question).values
    if values is None:
        raise TooManyTermsError
    return [Fraction(0) if value is None else value for value in values]


def conditional(
    problem: Problem, model: Model, state: tuple[int, ...], event: Event = ALWAYS, over: tuple[int, ...] = ()
) -> Matrix:
    """P(event, over | state), with a row for every state, whether or not the slices before it allow that one."""
    values, rows = iter(entries(problem, _freed(model, state), Probability(event, over, each=state))), []
    columns = list(model.worlds(over))
    for world in model.worlds(state):
        # A variable on both sides, such as a static one, has no axis of its own.
        agree = [all(world.get(variable, its) == its for variable, its in column.items()) for column in columns]
        rows.append([next(values) if each else Fraction(0) for each in agree])
    return rows


def _freed(model: Model, variables: Iterable[int]) -> Model:
    parents, tables = list(model.graph.parents), list(model.tables)
    for variable in variables:
        parents[variable], tables[variable] = (), from_weights(np.ones(model.sizes[variable], np.int64))
    return replace(model, graph=Dag(tuple(parents)), tables=tuple(tables))


def transition(problem: Problem, chain: Chain, time: int) -> Matrix:
    """P(state | the state before), with a row for each state before."""
    return conditional(problem.exactly(), chain.model, chain.state(time - 1), over=chain.state(time))


def likelihood(problem: Problem, chain: Chain, time: int, event: Event) -> Vector | None:
    """P(event | state), if there is an event."""
    return None if event == ALWAYS else [row[0] for row in conditional(problem, chain.model, chain.state(time), event)]


def total(values: Iterable[Scalar]) -> Scalar:
    return sum(values, Fraction(0))


def times(left: Vector, right: Vector | None) -> Vector:
    return left if right is None else [a * b for a, b in zip(left, right, strict=True)]


def mixed(weights: Vector, rows: Matrix) -> Vector:
    """The sum of the rows, each times its weight."""
    return [total(times(weights, column)) for column in zip(*rows, strict=True)]


def normalised(vector: Vector) -> Vector:
    mass = total(vector)
    return [entry / mass for entry in vector]
