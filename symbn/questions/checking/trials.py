"""Both sides of an identity on one set of tables, and tables to try: random ones, letters, and tidy counterexamples."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import count
from math import prod
from random import Random
from typing import NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace

from symbn import limits
from symbn.algebra.formula import Exact, letter
from symbn.algebra.scalar import Scalar
from symbn.engine.problem import Problem
from symbn.graph.dag import Dag
from symbn.graph.paths import Path
from symbn.model.expressions import Row, free_indices, leaves, run, substituted, variables_in
from symbn.model.model import Model
from symbn.model.questions import Expression, Index, Letter, Separation
from symbn.model.sums import probability
from symbn.model.table import Table, from_entries, from_weights
from symbn.model.variable import Variable
from symbn.questions.probability.worlds import true_first
from symbn.questions.sums.grids import Tabulator

Sides: TypeAlias = tuple[Expression, Expression]
Filler: TypeAlias = Callable[[int, tuple[int, ...]], Table]
"""Makes a variable's table, given its shape."""
_Arcs: TypeAlias = Mapping[int, tuple[int, ...]]
"""The parents of the variables that get a new table."""

_ROWS_KEPT = 36
_CELLS_FILLED = 4096
_CELLS_OF_A_JOINT = 256
_ARCS_TIDIED = 60
_TIDY_DRAWS = 5


class Instance(NamedTuple):
    """The identity at one state of each bare name, with the values of its sides and of their parts."""

    row: Row
    left: Scalar
    right: Scalar
    parts: Mapping[Expression, Scalar | None]


class Trial(NamedTuple):
    model: Model
    rows: list[Instance]
    """The first rows in which both sides are defined."""
    witness: Instance | None
    """The first row in which the sides differ."""
    complete: bool
    """Whether every row was compared."""


def trial(problem: Problem, model: Model, sides: Sides) -> Trial:
    """Compare the sides on a model. If the rows are too many, most bare names get one state at random."""
    over, fixed, random = list(free_indices(run("+", sides))), {}, Random(0)
    most = limits.IDENTITY_ROWS if model.cells(i.variable for i in over) <= limits.IDENTITY_ROWS else _ROWS_KEPT
    while model.cells(index.variable for index in over) > most or len(over) > limits.PARENTS // 2:
        index = over.pop()
        fixed[index] = random.randrange(model.sizes[index.variable])
    tabulate = Tabulator(problem._replace(model=model))
    left, right = (tabulate(substituted(side, fixed, model.sizes)) for side in sides)
    parts = [part for side in sides for part in leaves(side) if not isinstance(part, Letter)]
    grids = {part: tabulate(substituted(part, fixed, model.sizes)) for part in parts}
    found = Trial(model, [], None, not fixed)
    for states in true_first(model, (index.variable for index in over)):
        row = dict(zip(over, states, strict=True))
        ours, theirs = left.at(row), right.at(row)
        if ours is None or theirs is None:
            continue
        is_witness = found.witness is None and ours != theirs
        if is_witness or len(found.rows) < _ROWS_KEPT:
            found.rows.append(Instance(row | fixed, ours, theirs, {part: grid.at(row) for part, grid in grids.items()}))
        if is_witness:
            found = found._replace(witness=found.rows[-1])
    return found


def without_tables(model: Model) -> Model:
    return replace(model, tables=(None,) * len(model.tables))


def needed(model: Model, sides: Sides) -> dict[int, tuple[int, ...]]:
    """The chance variables whose tables the sides may depend on, with their parents."""
    ancestors = model.graph.ancestors(variables_in(run("+", sides)))
    return {variable: model.graph.parents[variable] for variable in model.chance if variable in ancestors}


def refilled(model: Model, arcs: _Arcs, fill: Filler) -> Model:
    """The network with new tables for some variables, on these of their arcs. Nothing in it is hidden."""
    parents = tuple(arcs.get(variable, own) for variable, own in enumerate(model.graph.parents))
    tables = tuple(
        fill(variable, tuple(model.sizes[v] for v in (*arcs[variable], variable))) if variable in arcs else table
        for variable, table in enumerate(model.tables)
    )
    variables = tuple(replace(variable, hidden=False) for variable in model.variables)
    return Model(variables, Dag(parents), tables, moments=model.moments)


def thinned(model: Model, arcs: _Arcs, sides: Sides) -> _Arcs:
    """The arcs without those that make a table too large to fill. The parents that the sides name go last."""
    named = variables_in(run("+", sides))

    def few(variable: int) -> tuple[int, ...]:
        kept = sorted(arcs[variable], key=lambda parent: parent not in named)
        while kept and model.cells([variable, *kept]) > _CELLS_FILLED:
            kept.pop()
        return tuple(parent for parent in arcs[variable] if parent in kept)

    return {variable: few(variable) for variable in arcs}


def unrestricted(model: Model, variables: Sequence[int], fill: Filler) -> tuple[Model, bool]:
    """A distribution of the variables with no independence, and whether any distribution could be written so.

    They are the children of a new variable, which has a state for each of their joint states if those are few.
    """
    shape, cause = [model.sizes[variable] for variable in variables], len(model.variables)
    is_general = prod(shape) <= _CELLS_OF_A_JOINT
    states = tuple(map(str, range(prod(shape) if is_general else 3)))
    names = (*model.variables, Variable("(joint state)", states))
    blank = Model(names, Dag(((),) * len(names)), (None,) * len(names))

    def table(variable: int, own: tuple[int, ...]) -> Table:
        if variable == cause or not is_general:
            return fill(variable, own)
        at = variables.index(variable)
        return from_weights(np.eye(own[-1], dtype=np.int64)[np.arange(own[0]) // prod(shape[at + 1 :]) % shape[at]])

    return refilled(blank, {cause: (), **dict.fromkeys(variables, (cause,))}, table), is_general


def at_random(variable: int, shape: tuple[int, ...]) -> Table:
    """Entries so fine that different rational functions agree on them with a chance of about their degree in 10⁹."""
    random = Random(variable)
    weights = np.array([random.randrange(1, 2**30) for _ in range(prod(shape))], np.int64).reshape(shape)
    # Rows with one total keep the common denominator short.
    weights[..., -1] = shape[-1] * 2**30 - weights[..., :-1].sum(axis=-1)
    return from_weights(weights)


def in_letters(variable: int, shape: tuple[int, ...]) -> Table:
    """A letter for each free entry, under a name that cannot be typed."""
    names = (letter(f"{number}θ{variable}") for number in count())
    entries: list[Exact] = []
    for _ in range(prod(shape[:-1])):
        row = [next(names) for _ in range(shape[-1] - 1)]
        entries += [*row, 1 - sum(row, Fraction(0))]
    return from_entries(entries, shape)


def _copying(_: int, shape: tuple[int, ...]) -> Table:
    """A root is uniform, a child of one parent copies it, and a child of two is their exclusive or."""
    if len(shape) == 1:
        return from_weights(np.ones(shape, np.int64))
    state = (np.indices(shape[:-1]).sum(axis=0) + len(shape)) % shape[-1]
    return from_weights(np.eye(shape[-1], dtype=np.int64)[state])


def _in_tenths(seed: int, variable: int, shape: tuple[int, ...]) -> Table:
    random, total = Random(f"{seed} {variable}"), 10 if shape[-1] < 6 else 100 * (1 + shape[-1] // 100)
    cuts = [[0, *sorted(random.sample(range(1, total), shape[-1] - 1)), total] for _ in range(prod(shape[:-1]))]
    return from_weights(np.diff(np.array(cuts, np.int64)).reshape(shape))


def counterexample(problem: Problem, model: Model, arcs: _Arcs, sides: Sides) -> Trial | None:
    """Tidy tables on these arcs for which the sides differ: few of the arcs matter, and most roots are uniform."""
    arcs = thinned(model, arcs, sides)
    pieces = [(variable, parent) for variable, parents in arcs.items() for parent in (*parents, variable)]
    fills: list[Filler] = [_copying, *(partial(_in_tenths, seed) for seed in range(_TIDY_DRAWS)), at_random]
    for fill in fills:
        attempt = partial(_attempt, problem, model, arcs, sides, fill)
        if (best := attempt(set(pieces))).witness is None:
            continue
        kept, size = set(pieces), max(1, len(pieces) // 8)
        while size >= max(1, len(kept) // _ARCS_TIDIED):
            left = [piece for piece in pieces if piece in kept]
            for at in range(0, len(left), size):
                if (found := attempt(fewer := kept.difference(left[at : at + size]))).witness is not None:
                    best, kept = found, fewer
            size //= 2
        reached = best.model.graph.ancestors(variables_in(run("+", sides)))
        return attempt({piece for piece in kept if piece[0] in reached})
    return None


def _attempt(
    problem: Problem, model: Model, arcs: _Arcs, sides: Sides, fill: Filler, kept: set[tuple[int, int]]
) -> Trial:
    """`kept` has each child with the parents that matter to it. One with none is uniform, unless it is its own pair."""

    def table(variable: int, shape: tuple[int, ...]) -> Table:
        return (fill if len(shape) > 1 or (variable, variable) in kept else _copying)(variable, shape)

    fewer = {child: tuple(p for p in parents if (child, p) in kept) for child, parents in arcs.items()}
    return trial(problem, refilled(model, fewer, table), sides)


class Dependence(NamedTuple):
    """Tables in which the ends of an open path are dependent."""

    sides: Sides
    found: Trial


def dependence(problem: Problem, question: Separation, path: Path) -> Dependence | None:
    """Only the path's arcs matter, and those from its colliders down to what is given. None if those are many."""
    graph = problem.model.graph
    below = graph.descendants(triple.nodes[1] for triple in path.triples if triple.kind == "collider")
    below &= graph.ancestors(question.given)
    steps = set(map(frozenset, zip(path.nodes, path.nodes[1:], strict=False)))
    arcs = {
        child: tuple(p for p in graph.parents[child] if {p, child} in steps or {p, child} <= below)
        for child in sorted(below.union(path.nodes))
    }
    if len(path.nodes) < 2 or len(arcs) > _ARCS_TIDIED or not arcs.keys().isdisjoint(problem.model.decisions):
        return None
    ends, given = [Index(path.nodes[0]), Index(path.nodes[-1])], [Index(v) for v in question.given if v in arcs]
    sides = probability(ends, given), run("*", [probability([end], given) for end in ends])
    found = counterexample(problem, without_tables(problem.model), arcs, sides)
    return found and Dependence(sides, found)
