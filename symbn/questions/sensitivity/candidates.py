"""The numbers that `sensitivity` and `tune` may change: those that the model leaves free, or that `over` names.

All are brought to two kinds. The weights of a noisy-OR become entries, and utilities become letters.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from symbn.algebra.formula import Formula, in_order, letter
from symbn.engine.problem import Problem
from symbn.engine.requirements import missing_values
from symbn.errors import SymbnError
from symbn.graph.dag import Dag
from symbn.model.definitions import NoisyMax
from symbn.model.expressions import leaves
from symbn.model.gates import own_variables
from symbn.model.model import Model
from symbn.model.questions import ALL_LETTERS, Expression, Letter, Probability, Unknown
from symbn.model.spelling import model_row_text, name_text, settings_text
from symbn.model.table import Array, Entry, Table, from_entries, from_weights
from symbn.questions.fields import Fields
from symbn.questions.moments.moments import in_probabilities


class Candidates(NamedTuple):
    problem: Problem
    """With the weights as entries and the utilities as letters."""
    cells: Mapping[int, Array]
    """For each table, which of its entries are offered."""
    letters: Sequence[str]
    gates: Sequence[int]
    """The variables that are left out because their tables are rules in all but name."""
    owners: Mapping[int, int]
    """The noisy-OR that each table of weights belongs to."""
    payoffs: Mapping[str, tuple[int, tuple[int, ...]]]
    """The utility and the cell that some letters stand for."""
    by_passes: bool
    """Whether the formula is one in probabilities, so that a reverse pass serves every entry."""

    def one_by_one(self) -> Iterator[Unknown]:
        """Those that take an inference each."""
        yield from self.letters
        if not self.by_passes:
            for variable, offered in self.cells.items():
                yield from (Entry(variable, tuple(row), state) for *row, state in np.argwhere(offered).tolist())

    def current(self, unknown: Unknown) -> Fraction | Formula:
        if isinstance(unknown, str):
            return self.problem.values[unknown]
        return self.problem.model.table(unknown.variable)[unknown.cell]

    def text(self, unknown: Unknown) -> str:
        if isinstance(unknown, str):
            return unknown
        text = model_row_text(self.problem.model, *unknown)
        return ("weight" if unknown.row else "leak") + text[1:] if unknown.variable in self.owners else text

    def fields(self, unknown: Unknown) -> Fields:
        """A number in a row of JSON: as text, and by its own state and its parents'."""
        model, kind, event, given = self.problem.model, "letter", [], []
        if isinstance(unknown, Entry):
            kind = "weight" if unknown.variable in self.owners else "entry"
            *given, own = zip(model.families[unknown.variable], unknown.cell, strict=True)
            event = [own]
        elif unknown in self.payoffs:
            kind, (at, cell) = "utility", self.payoffs[unknown]
            given = list(zip(model.utilities[at].parents, cell, strict=True))
        states = {"event": model.labels(event), "given": model.labels(given)}
        return {"entry": self.text(unknown), "kind": kind, **states, "current": self.current(unknown)}


def is_in_probabilities(model: Model, formula: Expression) -> bool:
    """Whether plans on the network give all its parts. The long run is found otherwise."""
    return not model.at_infinity and all(
        isinstance(part, Probability | Letter) for part in leaves(in_probabilities(model, formula))
    )


def candidates_for(problem: Problem, formula: Expression) -> Candidates:
    model, over = problem.model, problem.clauses.over
    by_passes, letters = is_in_probabilities(model, formula), _letters(problem)
    if model.at_infinity:  # It depends on every slice at once, so only what they share can vary.
        if not letters or not all(isinstance(each, str) for each in over):
            hint = "Write the entry as a letter, and give it a value with `let`."
            raise SymbnError("only letters can vary in a question about the slice inf", hint=hint)
        return Candidates(problem, {}, letters, [], {}, {}, by_passes)
    cells, gates = _entries(problem)
    noisy = [v for v, its in model.definitions.items() if isinstance(its, NoisyMax) and (not over or v in over)]
    owners = dict(enumerate((v for v in noisy for _ in model.definitions[v].parts), len(model.variables)))
    if noisy:
        problem = problem._replace(model=_with_weights(model, noisy), lettered=_with_weights(problem.lettered, noisy))
    for variable, owner in owners.items():
        ranks, table = np.array(_noisy(model, owner).ranks), problem.model.table(variable)
        is_on = ranks < ranks.max()
        cells[variable] = table.support[..., is_on].any(axis=-1, keepdims=True) & is_on
    payoffs: dict[str, tuple[int, tuple[int, ...]]] = {}
    if not by_passes and not over:
        problem, payoffs = _with_payoffs(problem)
    if model.joints and not (cells or letters or payoffs):
        raise _fixed(model, min(model.in_joints))
    return Candidates(problem, cells, [*letters, *payoffs], gates, owners, payoffs, by_passes)


def _entries(problem: Problem) -> tuple[dict[int, Array], list[int]]:
    """The entries of each table that are offered, and the gates, which are left out unless `over` names them."""
    model, over = problem.model, problem.clauses.over
    cells, gates = {}, []
    for variable in [each for each in over if isinstance(each, int)] if over else own_variables(model):
        table = model.tables[variable]
        if isinstance(table, Table) and variable not in model.in_joints:
            if not over and _is_gate(problem.lettered.table(variable)):
                gates.append(variable)
            else:
                cells[variable] = _listed(model, variable, table)
        elif over and not isinstance(table, NoisyMax):
            raise _fixed(model, variable)
    for entry in (each for each in over if isinstance(each, Entry)):
        if entry.variable in model.definitions:
            raise _fixed(model, entry.variable)
        cells.setdefault(entry.variable, np.zeros(model.table(entry.variable).shape, bool))[entry.cell] = True
    return cells, gates


def _letters(problem: Problem) -> list[str]:
    """The letters that `over` names, or all that have a number of their own, and not a formula in others."""
    over, changes = problem.clauses.over, dict(problem.clauses.changes)
    named = [each for each in over if isinstance(each, str) and (each != ALL_LETTERS or each in problem.values)]
    if missing := [name for name in named if name not in problem.values]:
        raise missing_values(problem.model, missing)
    if over and (ALL_LETTERS not in over or ALL_LETTERS in named):
        return named
    following = (problem.lettered.derived.keys() - changes.keys()) | {n for n, to in changes.items() if any(leaves(to))}
    own = [name for name in problem.values if name not in following]
    if over and not own:
        hint = "Give one a value, as in `let p = 0.3`, or leave out `over`."
        raise SymbnError("`over letters` needs a letter that has a value, and there is none", hint=hint)
    return list(in_order([*named, *own]))


def _is_gate(table: Table) -> bool:
    """Whether the parents settle the state in every row, as a gate's inputs do."""
    return len(table.shape) > 1 and not table.positive and bool((table.support.sum(axis=-1) <= 1).all())


def _listed(model: Model, variable: int, table: Table) -> Array:
    """A Boolean row is listed once, by its true entry."""
    offered, true = np.zeros(table.shape, bool), model.variables[variable].true
    offered[..., slice(None) if true is None else true] = table.shape[-1] > 1
    return offered


def _fixed(model: Model, variable: int) -> SymbnError:
    name, definition = model.names[variable], model.definitions.get(variable)
    if variable in model.in_joints:
        cause = f"{name} is in a joint table, where no entry can change without a rule for the rest"
        return SymbnError(cause, hint="Write the cells with a letter, as in p and 0.2 - p, and give it a value.")
    if definition is None:
        return SymbnError(f"{name} has no table, so it has no entries")
    hint = f"For its weights, write `over {name_text(name)}`." if isinstance(definition, NoisyMax) else ""
    return SymbnError(f"the entries of {name} are fixed by {definition.kind}, so they cannot vary", hint=hint)


def _noisy(model: Model, variable: int) -> NoisyMax:
    definition = model.definitions[variable]
    assert isinstance(definition, NoisyMax)
    return definition


def _with_weights(model: Model, noisy: Sequence[int]) -> Model:
    """The same distribution, with a variable for what the leak and each cause propose. Its table has the weights."""
    variables, parents, tables = list(model.variables), list(model.graph.parents), list(model.tables)
    for variable in noisy:
        definition, size, first = _noisy(model, variable), model.sizes[variable], len(variables)
        variables += [model.variables[variable]] * len(definition.parts)
        tables += definition.parts
        parents += [(), *((parent,) for parent in parents[variable])]
        parents[variable] = tuple(range(first, len(variables)))
        copy = from_weights(np.eye(size, dtype=np.int64))
        parts = (from_weights(copy.weights[definition.ranks.index(size - 1)]), *[copy] * len(definition.parts))
        tables[variable] = NoisyMax((size,) * len(parts), parts, definition.ranks)
    return replace(model, variables=tuple(variables), graph=Dag(tuple(parents)), tables=tuple(tables))


def _with_payoffs(problem: Problem) -> tuple[Problem, dict[str, tuple[int, tuple[int, ...]]]]:
    """Each utility that is a number as a letter with that value. The letter's name is the cell's."""
    lettered, payoffs, values, utilities = problem.lettered, {}, {}, []
    for at, utility in enumerate(lettered.utilities):
        entries = utility.table.entries()
        for index, cell in enumerate(np.ndindex(utility.table.shape)):
            if isinstance(number := entries[index], Fraction):
                name = f"{name_text(utility.name)}({settings_text(lettered, zip(utility.parents, cell, strict=True))})"
                payoffs[name], values[name], entries[index] = (at, cell), number, letter(name)
        utilities.append(utility._replace(table=from_entries(entries, utility.table.shape)))
    lettered = replace(lettered, utilities=tuple(utilities), values={**lettered.values, **values})
    return problem._replace(lettered=lettered, values={**problem.values, **values}), payoffs
