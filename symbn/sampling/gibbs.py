"""Gibbs sampling, with all the chains moving at once.

Zeros can wall a chain in: if B copies A, neither can change alone. So the variables that share a table with zeros are
one block, and are resampled together. The possible worlds are then every combination of the blocks' possible states,
and a chain can reach any of them. Tables that are nearly that strict join blocks too, while the blocks stay small.
"""

from collections.abc import Iterator, Sequence
from math import log, prod
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from symbn.errors import SymbnError, listing
from symbn.graph.dag import reachable
from symbn.graph.elimination import interaction_graph
from symbn.model.table import Array
from symbn.plan.relevance import Selection, restrict
from symbn.plan.steps import Scope
from symbn.sampling.forward import Batch, batch_size, choose, extend, logarithms, parents_first

_STATES_OF_A_BLOCK = 4096
_STATES_OF_A_LOOSE_BLOCK = 64
_NEARLY_ZERO = log(0.02)
_CANDIDATE_STARTS = 2000


class NoEstimateError(SymbnError):
    """The samples would give a confident answer that may be far from the truth."""


class Block(NamedTuple):
    """Variables that are resampled together, and their possible joint states: a row for each variable.

    Here a state is a position among those that the evidence leaves.
    """

    variables: Scope
    states: Array


class _Factor(NamedTuple):
    scope: Scope
    logs: Array


class _Update(NamedTuple):
    """How to find a block's distribution given its Markov blanket, by one look-up in `logs` for each table.

    An entry's place is `inside` for the block's state, plus the states of the `neighbours` times their `strides`.
    """

    rows: Array
    states: Array
    constant: Array
    logs: Array
    inside: Array
    neighbours: Array
    strides: Array


class Schedule(NamedTuple):
    chains: int
    burn_in: int
    sweeps: int


def schedule(samples: int) -> Schedule:
    """Enough chains for their spread to give the standard error, each long enough to forget its start."""
    chains = 10 if samples < 4000 else 40 if samples < 100_000 else 100 if samples < 2_000_000 else 500
    sweeps = -(-samples // chains)
    return Schedule(chains, max(100, sweeps // 2), sweeps)


def _factors(selection: Selection) -> list[_Factor]:
    model = selection.model
    return [
        _Factor(scope, restrict(logarithms(model.table(table)), model.families[table], selection.states))
        for table, scope in zip(selection.tables, selection.scopes, strict=True)
        if scope
    ]


def blocks(selection: Selection) -> list[Block]:
    """The blocks, each with its parents first. Refused where zeros tie too much together."""
    sizes, factors = selection.sizes, _factors(selection)
    strict = [factor for factor in factors if np.isinf(factor.logs).any()]
    ties = interaction_graph([*((variable,) for variable in sizes), *(factor.scope for factor in strict)])
    rank = {variable: at for at, variable in enumerate(selection.model.graph.order)}
    ending: dict[int, list[_Factor]] = {}
    for factor in strict:
        ending.setdefault(max(factor.scope, key=rank.__getitem__), []).append(factor)
    neighbours = [ties.get(variable, ()) for variable in range(len(rank))]
    block_of: dict[int, Block] = {}
    for variable in sizes:
        if variable not in block_of:
            tied = tuple(sorted(reachable(neighbours, [variable]), key=rank.__getitem__))
            block_of |= dict.fromkeys(tied, _possible(selection, tied, sizes, ending))
    for strength, scope in sorted((_strength(factor.logs), factor.scope) for factor in factors):
        parts = list({block_of[variable].variables: block_of[variable] for variable in scope}.values())
        counts = [part.states.shape[1] for part in parts]
        if strength < _NEARLY_ZERO and len(parts) > 1 and prod(counts) <= _STATES_OF_A_LOOSE_BLOCK:
            choices = np.indices(counts).reshape(len(parts), -1)
            states = np.vstack([part.states[:, choice] for part, choice in zip(parts, choices, strict=True)])
            merged = Block(tuple(variable for part in parts for variable in part.variables), states)
            block_of |= dict.fromkeys(merged.variables, merged)
    found = {block.variables: block for block in block_of.values()}
    return sorted(found.values(), key=lambda block: min(map(rank.__getitem__, block.variables)))


def _strength(logs: Array) -> float:
    return float(logs.min(where=np.isfinite(logs), initial=0) - logs.max())


def _possible(selection: Selection, tied: Scope, sizes: dict[int, int], ending: dict[int, list[_Factor]]) -> Block:
    """List the joint states variable by variable, dropping each as soon as a table gives it zero."""
    states = np.zeros((0, 1), np.intp)
    for variable in tied:
        size, count = sizes[variable], states.shape[1]
        states = np.vstack([states.repeat(size, axis=1), np.tile(np.arange(size), count)])
        for scope, logs in ending.get(variable, ()):
            states = states[:, np.isfinite(logs[*(states[tied.index(v)] for v in scope)])]
        if states.shape[1] > max(_STATES_OF_A_BLOCK, size):
            model = selection.model
            own = [model.names[v] for v in tied if v < len(model.names) - len(model.gates)]
            raise NoEstimateError(
                f"there is no usable estimate: zeros tie {listing(own, 6)} together, so a Gibbs chain could be "
                f"trapped, and they have too many joint states (over {_STATES_OF_A_BLOCK:,}) to resample at once",
                hint="Use `using weighting`, or leave out `using` for the exact answer.",
            )
    return Block(tied, states)


def _update(block: Block, factors: Sequence[_Factor], row: dict[int, int]) -> _Update:
    own = dict(zip(block.variables, block.states, strict=True))
    constant = np.zeros(block.states.shape[1])
    shared = []
    for scope, logs in factors:
        if own.keys() >= set(scope):
            constant += logs[*map(own.__getitem__, scope)]
        else:
            shared.append(_Factor(scope, logs))
    width = max((len(factor.scope) for factor in shared), default=0)
    neighbours, strides = np.zeros((2, len(shared), width), np.intp)
    inside, start = np.zeros((len(shared), 1, len(constant)), np.intp), 0
    for at, (scope, logs) in enumerate(shared):
        inside[at] = start
        start += logs.size
        for axis, variable in enumerate(scope):
            stride = prod(logs.shape[axis + 1 :])
            if variable in own:
                inside[at] += own[variable] * stride
            else:
                neighbours[at, axis], strides[at, axis] = row[variable], stride
    flat = np.concatenate([np.zeros(0), *(factor.logs.ravel() for factor in shared)])
    rows = np.array([row[variable] for variable in block.variables])
    return _Update(rows, block.states, constant, flat, inside, neighbours, strides[..., None])


def _resample(update: _Update, state: Array, random: Generator) -> None:
    outside = (state[update.neighbours] * update.strides).sum(axis=1)
    logs = update.logs.take(outside[..., None] + update.inside).sum(axis=0) + update.constant
    state[update.rows] = update.states[:, choose(np.exp(logs - logs.max(axis=1, keepdims=True)), random)]


def _fixed(selection: Selection, count: int) -> Batch:
    return Batch(
        {v: np.full(count, left[0]) for v, left in selection.states.items() if len(left) == 1}, np.zeros(count)
    )


def _starts(selection: Selection, updates: Sequence[_Update], chains: int, random: Generator) -> Array:
    """Half of the chains start anywhere possible, and half where likelihood weighting finds the weight to be."""
    model, free = selection.model, list(selection.sizes)
    state = np.zeros((len(free), chains), np.intp)
    for update in updates:
        state[update.rows] = update.states[:, random.integers(update.states.shape[1], size=chains)]
    order, count = parents_first(model, selection.tables), min(_CANDIDATE_STARTS, batch_size(len(model.variables)))
    world, log_weights = extend(model, order, selection.states, _fixed(selection, count), random)
    if np.isfinite(highest := log_weights.max()):
        picked = choose(np.tile(np.exp(log_weights - highest), (chains // 2, 1)), random)
        for at, variable in enumerate(free):
            state[at, : len(picked)] = np.searchsorted(selection.states_of(variable), world[variable][picked])
    return state


def walk(selection: Selection, parts: Sequence[Block], plan: Schedule, random: Generator) -> Iterator[Batch]:
    """Batches of the free and the fixed variables. Sample i of a batch is from chain i mod chains."""
    row = {variable: at for at, variable in enumerate(selection.sizes)}
    factors = _factors(selection)
    mentions: dict[int, list[int]] = {variable: [] for variable in row}
    for at, factor in enumerate(factors):
        for variable in factor.scope:
            mentions[variable].append(at)
    updates = [
        _update(block, [factors[at] for at in sorted({at for v in block.variables for at in mentions[v]})], row)
        for block in parts
    ]
    state = _starts(selection, updates, plan.chains, random)

    def sweep() -> Array:
        for update in updates:
            _resample(update, state, random)
        return state.astype(np.int32)

    for _ in range(plan.burn_in):
        sweep()
    step = max(1, batch_size(len(selection.model.variables)) // plan.chains)
    for done in range(0, plan.sweeps, step):
        visited = np.hstack([sweep() for _ in range(min(step, plan.sweeps - done))])
        batch = _fixed(selection, visited.shape[1])
        batch.world.update({v: np.take(selection.states_of(v), visited[at]) for v, at in row.items()})
        yield batch
