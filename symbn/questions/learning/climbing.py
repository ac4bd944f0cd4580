"""Structure search: add, remove or reverse one arc at a time, whichever raises the score most."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from math import lgamma, log, prod
from typing import Literal, NamedTuple

import numpy as np

from symbn import limits
from symbn.errors import SymbnError
from symbn.graph.dag import Dag
from symbn.graph.equivalence import Arc
from symbn.model.data import Data, cross_table, grouped, strata
from symbn.model.table import Array
from symbn.questions.learning import Progress

_PATIENCE = 50
_LEAST_GAIN = 1e-6


class Search(NamedTuple):
    """What a search maximises, and among which graphs. `sample_size` is BDeu's equivalent sample size."""

    score: Literal["bic", "bdeu"]
    sample_size: float
    required: tuple[Arc, ...]
    forbidden: tuple[Arc, ...]
    max_parents: int | None


class Move(NamedTuple):
    kind: Literal["add", "remove", "reverse"]
    arc: Arc
    gain: float


class Climb(NamedTuple):
    """A search's outcome. `moves` lead from the required arcs. With gaps, the graph has no one `score`."""

    search: Search
    graph: Dag
    moves: tuple[Move, ...]
    score: float | None


def _family_score(counts: Array, rows: int, search: Search) -> float:
    """One variable's term, from its counts by row and state. Of its `rows` rows, those with no counts may be absent."""
    size, totals = counts.shape[-1], counts.sum(axis=-1)
    cells, totals = counts[counts > 0], totals[totals > 0]
    if search.score == "bic":
        penalty = log(totals.sum()) / 2 * rows * (size - 1) if len(totals) else 0
        return float(cells @ np.log(cells) - totals @ np.log(totals) - penalty)
    return _log_rising(search.sample_size / (rows * size), cells) - _log_rising(search.sample_size / rows, totals)


def _log_rising(alpha: float, counts: Array) -> float:
    """Σ ln Γ(α + n) / Γ(α)."""
    return sum(map(lgamma, (counts + alpha).tolist())) - len(counts) * lgamma(alpha)


def climb(data: Data, search: Search, progress: Progress) -> Climb:
    """Hill climbing that never returns to a graph, and goes on past a peak for a while in case a higher one is near.

    With gaps, the two graphs of a move are compared on the records that have all the variables concerned. Such gains do
    not add up to a score, so the search then stops at the first peak.
    """
    data, count = grouped(data), len(data.variables)
    arcs, gains = np.zeros((count, count), bool), np.empty((count, count))
    settled = {*search.required, *search.forbidden}
    for arc in search.required:
        arcs[arc] = True
    _check(data, search, graph := _dag(arcs))

    @cache
    def gains_of(child: int, parents: tuple[int, ...]) -> Array:
        return _gains(data, search, child, parents, [other for other in range(count) if (other, child) not in settled])

    for child, parents in enumerate(graph.parents):
        gains[:, child] = gains_of(child, parents)
        progress(child + 1, 3 * count)
    moves: list[Move] = []
    visited, best, height, peak, kept = {_key(arcs)}, graph, 0.0, 0.0, 0
    while len(moves) - kept <= (0 if data.gaps else _PATIENCE):
        move = next((each for each in _moves(graph, arcs, gains) if _key(_after(arcs, each)) not in visited), None)
        if move is None:
            break
        visited.add(_key(arcs := _after(arcs, move)))
        moves.append(move)
        graph = _dag(arcs)
        for end in move.arc:
            gains[:, end] = gains_of(end, graph.parents[end])
        if (height := height + move.gain) > peak + _LEAST_GAIN * (1 + 1e-4 * peak):
            best, peak, kept = graph, height, len(moves)
        progress(count + 2 * count * len(moves) / (len(moves) + count), 3 * count)
    return Climb(search, best, tuple(moves[:kept]), None if data.gaps else _graph_score(data, best, search))


def _graph_score(data: Data, graph: Dag, search: Search) -> float:
    total = 0.0
    for child, parents in enumerate(graph.parents):
        (index, bound), size = strata(data, parents), len(data.variables[child].states)
        counts = np.bincount(index * size + data.cells[child], data.counts, bound * size)
        total += _family_score(counts.reshape(bound, size), _cells(data, parents), search)
    return total


def _cells(data: Data, scope: Sequence[int]) -> int:
    return prod(len(data.variables[variable].states) for variable in scope)


def _gains(data: Data, search: Search, child: int, parents: Sequence[int], others: Collection[int]) -> Array:
    """What the score gains if each of the others becomes a parent or, being one, stops. It is −∞ where not allowed."""
    gains, numbered = np.full(len(data.variables), -np.inf), strata(data, parents)
    full = search.max_parents is not None and len(parents) >= search.max_parents
    for other in others:
        is_parent, rest = other in parents, [parent for parent in parents if parent != other]
        rows, size = _cells(data, rest), len(data.variables[other].states)
        if not is_parent and (
            full or other == child or size == 1 or rows * _cells(data, [other, child]) > limits.SEARCHED_ENTRIES
        ):
            continue
        counts = cross_table(data, rest, strata(data, rest) if is_parent else numbered, other, child)
        gain = _family_score(counts, rows * size, search) - _family_score(counts.sum(axis=1), rows, search)
        # BIC charges nothing for a table that was fitted to one record, or to none.
        gains[other] = -gain if is_parent else gain if counts.sum() > 1 else -np.inf
    return gains


def _moves(graph: Dag, arcs: Array, gains: Array) -> Iterator[Move]:
    """The moves that make no cycle, best first. Gains that differ only by rounding are taken in the columns' order."""
    above = np.eye(len(arcs), dtype=bool)  # above[x, y]: y is x, or one of its ancestors.
    detour = np.zeros_like(arcs)
    for node in graph.order:
        if parents := list(graph.parents[node]):
            routes = above[parents].sum(axis=0)
            above[node] |= routes > 0
            detour[:, node] = routes > 1
    options = np.stack([np.where(above, -np.inf, gains), np.where(arcs & ~detour, gains + gains.T, -np.inf)])
    while (highest := options.max()) > -np.inf:
        flip, parent, child = map(int, np.unravel_index((options >= highest - _LEAST_GAIN).argmax(), options.shape))
        gain = float(options[flip, parent, child])
        yield Move("reverse" if flip else "remove" if arcs[parent, child] else "add", (parent, child), gain)
        options[flip, parent, child] = -np.inf


def _after(arcs: Array, move: Move) -> Array:
    changed = arcs.copy()
    changed[move.arc], changed[move.arc[::-1]] = move.kind == "add", move.kind == "reverse"
    return changed


def _key(arcs: Array) -> bytes:
    return np.flatnonzero(arcs).tobytes()


def _dag(arcs: Array) -> Dag:
    return Dag(tuple(tuple(np.flatnonzero(column).tolist()) for column in arcs.T))


def _check(data: Data, search: Search, required: Dag) -> None:
    names = [variable.name for variable in data.variables]
    for parent, child in search.required:
        if (parent, child) in search.forbidden:
            raise SymbnError(f"the arc {names[parent]} -> {names[child]} is both required and forbidden")
    if cycle := required.cycle():
        raise SymbnError(f"the required arcs make a cycle: {' -> '.join(names[v] for v in [*cycle, cycle[0]])}")
    for name, parents in zip(names, required.parents, strict=True):
        if search.max_parents is not None and len(parents) > search.max_parents:
            raise SymbnError(f"{name} has {len(parents)} required parents, but may have at most {search.max_parents}")
