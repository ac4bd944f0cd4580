"""Expectations of tables of any sign, such as utilities.

The bound on rounding errors holds only for sums of non-negative numbers. So in floats a table is shifted until no entry
is negative, and the shift is carried beside it, exactly.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from symbn.algebra.scalar import Scalar
from symbn.engine.inference import Goal, infer
from symbn.engine.numeric.arithmetic import Arithmetic, Factor, add, expand
from symbn.engine.plan.relevance import Selection, restrict
from symbn.engine.plan.steps import Scope
from symbn.engine.problem import Settings
from symbn.engine.requirements import require_numbers
from symbn.model.gates import States
from symbn.model.model import Model
from symbn.model.table import Array, Table, from_entries


class Expectation(NamedTuple):
    """A function of some variables: `factor` / `mass` + `offset`, where `mass` is Σ Π of the `absorbed` tables.

    It stays undivided, so that it can be a factor of a further sum, which leaves those tables out.
    """

    arithmetic: Arithmetic
    factor: Factor
    mass: Factor | None = None
    absorbed: frozenset[int] = frozenset()
    offset: Fraction = Fraction(0)

    @property
    def scope(self) -> Scope:
        return self.factor.scope

    def values(self) -> list[Scalar]:
        """Last variable fastest. Where there is no mass, the quotient counts as zero."""
        arithmetic, factor, mass, _, offset = self
        found = arithmetic.entries(factor) if mass is None else arithmetic.quotients(factor, mass)
        values = [Fraction(0) if value is None else value for value in found]
        return [value + offset for value in values] if offset else values

    def at(self, states: Array) -> "Expectation":
        """The function of the other variables, when the last takes these states."""
        array = np.take_along_axis(self.factor.array, states[..., None], axis=-1)[..., 0]
        return self._replace(factor=replace(self.factor, scope=self.scope[:-1], array=array))


class Conditioned(Struct, frozen=True, dict=True):
    """A network with its evidence, and how to compute. Factors run over the states that the evidence leaves."""

    model: Model
    observed: States
    arithmetic: Arithmetic
    settings: Settings

    @cached_property
    def states(self) -> States:
        return {**self.model.certain, **self.observed}

    def states_of(self, variable: int) -> Sequence[int]:
        return self.states.get(variable) or range(self.model.sizes[variable])

    def size(self, variable: int) -> int:
        return len(self.states_of(variable))

    def free(self, variables: Iterable[int]) -> Scope:
        return tuple(variable for variable in variables if self.size(variable) > 1)


def tabulated(network: Conditioned, table: Table, axes: Scope) -> Expectation:
    """A table of any numbers, as a function of those of its axes that are free."""
    if offset := network.arithmetic.offset(table):
        table = from_entries([entry - offset for entry in table.entries()], table.shape)
    array, scale = network.arithmetic.convert(table)
    factor = Factor(network.free(axes), restrict(array, axes, network.states), scale)
    return Expectation(network.arithmetic, factor, offset=offset)


def expected_sum(
    network: Conditioned, terms: Sequence[tuple[Expectation, set[int]]], shared: set[int], given: Scope, keep: Scope
) -> Expectation:
    """E[Σ terms | keep]. Each term comes with the tables that it alone needs, which sum to 1.

    The `shared` tables weigh every term, and their sum depends only on `given`, the first of the kept variables.
    """
    terms = terms or [(tabulated(network, from_entries([Fraction(0)], ()), ()), set())]
    parts = [marginal(network, (shared | own) - term.absorbed, keep, [term.factor]) for term, own in terms]
    total = reduce(partial(add, arithmetic=network.arithmetic), parts)
    offset = sum((term.offset for term, _ in terms), Fraction(0))
    return Expectation(network.arithmetic, total, marginal(network, shared, given), frozenset(shared), offset)


def marginal(network: Conditioned, tables: Iterable[int], keep: Scope, factors: Sequence[Factor] = ()) -> Factor:
    """Σ Π tables × factors, over exactly the kept variables, in their order."""
    model = network.model
    needed = sorted(table for table in tables if table not in model.actions)
    require_numbers(model, needed, "an expected utility", letters=True)
    selection = Selection(model, keep, network.observed, network.states, (), ()).only(needed)
    goal = Goal(selection, factors=factors, arithmetic=network.arithmetic)
    total = infer(goal, network.settings._replace(working=False)).total
    return expand(total, keep, {variable: network.size(variable) for variable in keep}, {})
