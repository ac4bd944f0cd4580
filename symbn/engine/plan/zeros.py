"""What the tables' zeros rule out. A table's cells are the bits of an integer, so one `&` tests a whole slice."""

from collections import deque
from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from symbn.engine.caching import per_model, per_table
from symbn.engine.plan.relevance import Selection
from symbn.model.gates import States
from symbn.model.model import Model
from symbn.model.table import Array, Table

_Box: TypeAlias = tuple[tuple[int, ...] | None, ...]
"""The states that are left on each axis of a table. None is all of them."""
_BITS_REMEMBERED = 500_000


class _BitAxis(NamedTuple):
    """`first` has the cells of the axis's first state. Shifting it by `stride` gives the next state's."""

    first: int
    stride: int
    states: range


def _axes(shape: tuple[int, ...]) -> list[_BitAxis]:
    axes, stride = [], (cells := prod(shape))
    for size in shape:
        period, stride = stride, stride // size
        first = (1 << stride) - 1
        while period < cells:
            first |= first << period
            period *= 2
        axes.append(_BitAxis(first & (1 << cells) - 1, stride, range(size)))
    return axes


class _Revision(NamedTuple):
    """A box's cells that are not zero, whether it has others, and the states left on each axis that loses some."""

    nonzero: int
    has_zeros: bool
    narrowed: list[tuple[int, tuple[int, ...]]]


class _Pattern(dict[_Box, _Revision]):
    """Where a table is zero, with what that does to each box that it has lately met."""

    def __init__(self, support: Array) -> None:
        self.nonzero = int.from_bytes(np.packbits(support, bitorder="little").tobytes(), "little")
        self.size, self.axes = support.size, _axes(support.shape)

    def __missing__(self, box: _Box) -> _Revision:
        cells = (1 << self.size) - 1
        for states, (first, stride, _) in zip(box, self.axes, strict=True):
            if states is not None:
                allowed = 0
                for state in states:
                    allowed |= first << state * stride
                cells &= allowed
        nonzero, narrowed = self.nonzero & cells, []
        for axis, (first, stride, every) in enumerate(self.axes if nonzero != cells else ()):
            if len(before := box[axis] or every) > 1:
                after = [state for state in before if nonzero >> state * stride & first]
                if len(after) < len(before):
                    narrowed.append((axis, tuple(after)))
        if len(self) * (self.size + 2000) > _BITS_REMEMBERED:
            self.clear()
        return self.setdefault(box, _Revision(nonzero, nonzero != cells, narrowed))


@per_table
def _pattern(table: Table) -> _Pattern:
    return _Pattern(table.support)


@per_model
def _known(_: Model) -> dict[int, _Pattern | None]:
    """The patterns met so far, by variable. A table without zeros has none."""
    return {}


def _patterns(model: Model, tables: Iterable[int]) -> dict[int, _Pattern]:
    """The patterns of those tables that have a zero, parents first."""
    known, found = _known(model), {}
    for variable in sorted(tables, key=model.graph.turns.__getitem__):
        if variable not in known:
            table = model.tables[variable]
            known[variable] = None if table is None or table.positive else _pattern(model.table(variable))
        if (pattern := known[variable]) is not None:
            found[variable] = pattern
    return found


def with_zeros(model: Model, tables: Iterable[int], states: States) -> list[int]:
    """The tables whose zeros could leave no world among these states.

    A variable that is free, and that no such table depends on, can be given a state last of all.
    """
    found, bound = [], set(states)
    for variable, pattern in reversed(_patterns(model, tables).items()):
        family = model.families[variable]
        matters = variable in bound or model.table(variable).has_zero_row
        if matters and pattern[tuple(map(states.get, family))].has_zeros:
            found.append(variable)
            bound.update(family)
    return found[::-1]


def possible_states(selection: Selection) -> States:
    """Arc consistency: a state goes when some table is zero wherever it is taken. No probability changes.

    Derivatives do change, since a zero entry has one.
    """
    model, states = selection.model, dict(selection.states)
    if _propagate(model, watched := _patterns(model, selection.tables), watched, states):
        return states
    # Every world has probability zero, so any single one of them gives the same sum.
    return {v: states.get(v, (0,))[:1] for table in selection.tables for v in model.families[table]}


def has_witness(model: Model, tables: Sequence[int], states: States) -> bool:
    """Look, without backtracking, for a world in which all these tables are positive. One may be missed."""
    watched, left = _patterns(model, tables), dict(states)
    if not _propagate(model, watched, watched, left):
        return False
    for table, pattern in reversed(list(watched.items())):
        family, axis = model.families[table], len(pattern.axes)
        if table in left or model.table(table).has_zero_row:
            while (revision := pattern[tuple(map(left.get, family))]).has_zeros:
                axis -= 1
                variable, (first, stride, every) = family[axis], pattern.axes[axis]
                if len(options := left.get(variable, every)) > 1:
                    # The state with the most nonzero cells leaves the most freedom to the tables still to come.
                    counts = [((revision.nonzero >> state * stride & first).bit_count(), state) for state in options]
                    left[variable] = (max(counts)[1],)
                    holders = [other for other in (variable, *model.graph.children[variable]) if other in watched]
                    if not _propagate(model, watched, holders, left):
                        return False
        del watched[table]
    return True


def _propagate(
    model: Model, watched: dict[int, _Pattern], start: Iterable[int], states: dict[int, tuple[int, ...]]
) -> bool:
    """Narrow the states in place, until nothing changes. False if a table is left with only zeros."""
    queue, families, children, left = deque(start), model.families, model.graph.children, states.get
    waiting = set(queue)
    while queue:
        family = families[table := queue.popleft()]
        nonzero, _, narrowed = watched[table][tuple(map(left, family))]
        if not nonzero:
            return False
        for axis, after in narrowed:
            states[variable := family[axis]] = after
            for other in (variable, *children[variable]):
                if other in watched and other not in waiting:
                    waiting.add(other)
                    queue.append(other)
        waiting.remove(table)
    return True
