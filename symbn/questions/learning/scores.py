"""A network held against records: its scores, its calibration, and the independences that the records contradict."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from symbn import limits
from symbn.engine.batches import Cases
from symbn.engine.cases import forecasts
from symbn.engine.numeric.proportions import wilson
from symbn.errors import LimitError, SymbnError, counted, listing
from symbn.model.changes import with_values
from symbn.model.data import Data, grouped
from symbn.model.letters import working_values
from symbn.model.model import Model
from symbn.model.table import Array
from symbn.questions.fields import Fields
from symbn.questions.learning import FitOptions, Progress
from symbn.questions.learning.counting import logs_of
from symbn.questions.learning.independence import IndependenceTests, contradictions
from symbn.questions.learning.tables import learn_tables

_BINS = 10


class Fitness(NamedTuple):
    """Sums over some records, which add up across folds and groups."""

    records: Array
    impossible: Array
    possible_likelihood: Array
    """The log-likelihood of the records that are possible."""
    cells: Array
    """By variable: the cells that have a forecast."""
    errors: Array
    """By variable: Σ over those cells and over the states of (forecast − outcome)²."""
    bins: Array
    """By state and by tenth of its forecast: the records, the sum of their forecasts, and how many had the state."""

    @property
    def log_likelihood(self) -> float:
        return -inf if self.impossible else float(self.possible_likelihood)

    @property
    def per_record(self) -> float:
        return self.log_likelihood / int(self.records)

    def brier(self, variable: int | slice = slice(None)) -> float | None:
        cells = self.cells[variable].sum()
        return float(self.errors[variable].sum() / cells) if cells else None


class Bin(NamedTuple):
    """The records whose forecast for a state is from `start` to `end`, and how often the state came up in them."""

    state: str
    start: float
    end: float
    records: int
    forecast: float
    observed: float
    low: float
    high: float


class Scores(NamedTuple):
    """How well a network fits records. There is no `overall` fitness without tables: only the arcs can be checked."""

    model: Model
    data: Data
    overall: Fitness | None
    groups: dict[str, Fitness]
    impossible_rows: list[int]
    tests: IndependenceTests
    calibrated: int | None
    by: str | None
    folds: int | None
    options: FitOptions
    notes: list[str]

    def by_variable(self, fitness: Fitness) -> Iterator[tuple[int, int, float, float]]:
        """Each variable that was forecast, its cells, its Brier score, and that of its own frequencies: 1 − Σ p²."""
        for variable in np.flatnonzero(fitness.cells).tolist():
            cells, seen = int(fitness.cells[variable]), ~self.data.missing[variable]
            counts = np.bincount(self.data.cells[variable, seen], self.data.counts[seen])
            baseline = float(1 - ((counts / counts.sum()) ** 2).sum())
            yield variable, cells, float(fitness.errors[variable] / cells), baseline

    def calibration(self, fitness: Fitness) -> Iterator[Bin]:
        """The bins that hold records. A variable of two states needs only one of them: for a Boolean, the true one."""
        assert self.calibrated is not None
        variable = self.model.variables[self.calibrated]
        for state in [variable.true or 0] if len(variable.states) == 2 else range(len(variable.states)):
            for at, (n, total, hits) in enumerate(fitness.bins[state].tolist()):
                if n:
                    ends, interval = (at / _BINS, (at + 1) / _BINS), map(float, wilson(hits / n, n))
                    yield Bin(variable.states[state], *ends, int(n), total / n, hits / n, *interval)

    def fields(self) -> Fields:
        names = self.model.names
        fields: Fields = {"records": self.data.total, "log_likelihood": None, "per_record": None}
        fields |= {"impossible": None, "brier": None, "folds": self.folds}
        if self.overall is not None:
            fields |= self._part(self.overall) | {"impossible_rows": self.impossible_rows}
            fields["rows"] = [
                {"variable": names[variable], "cells": cells, "brier": brier, "baseline": plain}
                for variable, cells, brier, plain in self.by_variable(self.overall)
            ]
        if self.by is not None:
            fields["groups"] = [{"group": label, **self._part(fitness)} for label, fitness in self.groups.items()]
        contradicted = [
            test._asdict()
            | {"left": names[test.left], "right": names[test.right], "given": [names[v] for v in test.given]}
            for test in self.tests.contradicted
        ]
        fields |= self.tests._asdict() | {"contradicted": contradicted}
        return fields | {"passed_over": list(self.data.passed_over), "notes": self.notes}

    def _part(self, fitness: Fitness) -> Fields:
        fields: Fields = {"records": int(fitness.records), "log_likelihood": fitness.log_likelihood}
        fields |= {"per_record": fitness.per_record, "impossible": int(fitness.impossible), "brier": fitness.brier()}
        if self.calibrated is not None:
            fields["calibration"] = [each._asdict() for each in self.calibration(fitness)]
            fields["calibrated_brier"] = fitness.brier(self.calibrated)
        return fields


def score(
    model: Model,
    data: Data,
    calibrated: int | None,
    by: str | None,
    folds: int | None,
    options: FitOptions,
    progress: Progress,
) -> Scores:
    """Score the model's tables or, with `folds`, tables that are learned afresh for each fold, by the options."""
    model, data, notes = with_values(model, working_values(model)), grouped(data), list(data.notes)
    if calibrated is not None and (model.variables[calibrated].decision or calibrated in data.hidden):
        why = "it is a decision" if model.variables[calibrated].decision else "no record gives it"
        raise SymbnError(f"{model.names[calibrated]} cannot be calibrated: {why}")
    if data.hidden:
        notes.append(f"Summed over what no record gives: {listing(model.names[v] for v in data.hidden)}.")
    lacking = [model.names[v] for v in model.chance if (table := model.tables[v]) is None or table.letters]
    if folds is not None or not lacking:
        trials = [(model, data)] if folds is None else _cross_validation(model, data, folds, options, progress)
        sums, rows = _tally(trials, data, calibrated)
        overall = Fitness(*(array.sum(axis=0) for array in sums))
        groups = {label: Fitness(*part) for label, *part in zip(data.labels, *sums, strict=False) if part[0]}
    else:
        cause = f"there are no numbers in the {'table' if len(lacking) == 1 else 'tables'} of {listing(lacking)}"
        if calibrated is not None or by is not None:
            raise SymbnError(cause, hint="Use `folds=` to score tables learned from these records.")
        notes.append(
            f"Only the arcs were checked, as {cause}. Cross-validation scores tables learned from these records."
        )
        overall, groups, rows = None, {}, []
    tests = contradictions(model, data, progress)
    return Scores(model, data, overall, groups, rows, tests, calibrated, by, folds, options, notes)


def _cross_validation(
    model: Model, data: Data, folds: int, options: FitOptions, progress: Progress
) -> Iterator[tuple[Model, Data]]:
    """Each fold, with tables learned from the others. Cases are dealt at random, so equal ones may be parted."""
    if folds > data.total:
        raise SymbnError(
            f"{counted(data.total, 'record')} cannot be dealt into {counted(folds, 'fold')}",
            hint="There must be two folds or more, and a record for each.",
        )
    if data.total > limits.FOLDED_CASES:
        raise LimitError(f"cross-validation takes at most {limits.FOLDED_CASES:,} records")
    # The model's own tables may have seen the fold.
    bare = replace(model, tables=(None,) * len(model.tables))
    random, left = np.random.default_rng(options.seed), data.counts
    for done in range(folds):
        fold = random.multivariate_hypergeometric(left, int(left.sum()) // (folds - done))
        left = left - fold
        learned = learn_tables(bare, data.recounted(data.counts - fold), options, lambda done, total: None)
        yield learned.model, data.recounted(fold)
        progress(done + 1, folds)


def _tally(trials: Iterable[tuple[Model, Data]], whole: Data, calibrated: int | None) -> tuple[Fitness, list[int]]:
    """The sums of some models over some records each, with a first axis for the group, and the impossible rows."""
    groups, states = max(1, len(whole.labels)), 0 if calibrated is None else len(whole.variables[calibrated].states)
    totals, (cells, errors) = np.zeros((3, groups)), np.zeros((2, groups, len(whole.variables)))
    bins, rows = np.zeros((groups, states, _BINS, 3)), set()
    for model, data in trials:
        logs, likelihoods = logs_of({v: model.table(v) for v in model.chance}), np.zeros(len(data.counts))
        for records, found, by_variable in forecasts(Cases(model, data, frozenset(logs)), logs):
            likelihoods[records], group = found, data.groups[records]
            for variable, forecast in by_variable.items():
                outcome = data.cells[variable, records] == np.arange(len(forecast))[:, None]
                counts = np.where(outcome.any(axis=0) & forecast.any(axis=0), data.counts[records], 0)
                cells[:, variable] += np.bincount(group, counts, groups)
                errors[:, variable] += np.bincount(group, counts * ((forecast - outcome) ** 2).sum(axis=0), groups)
                if variable == calibrated:
                    # A forecast of exactly 0.3 belongs above the edge, on whichever side rounding has put it.
                    tenths = np.minimum((forecast * _BINS + 1e-9).astype(int), _BINS - 1)
                    for at, share in enumerate([1.0, forecast, outcome * 1.0]):
                        np.add.at(bins[..., at], (group, np.arange(states)[:, None], tenths), counts * share)
        impossible = np.isinf(likelihoods)
        for total, share in zip(totals, [1, impossible, np.where(impossible, 0, likelihoods)], strict=True):
            total += np.bincount(data.groups, data.counts * share, groups)
        rows.update(data.rows[impossible].tolist())
    return Fitness(totals[0], totals[1], totals[2], cells, errors, bins), sorted(rows)
