"""spread(formula) with unknowns from distributions: how uncertain the answer is, estimated from seeded draws."""

from collections.abc import Mapping
from fractions import Fraction
from math import sqrt
from typing import NamedTuple

import numpy as np

from symbn import limits
from symbn.algebra.arrays import evaluated
from symbn.algebra.functions import letters_of
from symbn.algebra.roots import bounds_of
from symbn.engine.posing import release
from symbn.engine.problem import Problem
from symbn.errors import LimitError, SymbnError
from symbn.model.letters import refuse_improbable
from symbn.model.model import Model
from symbn.model.questions import Belief, Expression, Unknown
from symbn.model.spelling import unknown_text
from symbn.model.table import Array
from symbn.questions.fields import Fields
from symbn.questions.moments.moments import in_probabilities
from symbn.questions.sensitivity import Spread
from symbn.questions.sensitivity.candidates import is_in_probabilities
from symbn.questions.sensitivity.function import function_in_only
from symbn.questions.sensitivity.sweeps import sweep

DRAWS = 100_000
GROUPS = 200
_NOISE = 1e-12
"""A spread below this share of the mean is rounding error."""


class Scatter(NamedTuple):
    question: Spread
    model: Model
    priors: Mapping[Unknown, Belief]
    values: Array
    """The formula in each draw."""
    mean: float
    deviation: float
    shares: Mapping[Unknown, float]
    """Of the variance, largest first."""

    @property
    def standard_error(self) -> float:
        return self.deviation / sqrt(DRAWS)

    def quantiles(self) -> list[float]:
        """The ends of the 90% interval, with the median between them."""
        return [float(each) for each in np.quantile(self.values, [0.05, 0.5, 0.95])]

    def fields(self) -> Fields:
        low, median, high = self.quantiles()
        rows: list[Fields] = [
            {"unknown": unknown_text(self.model, unknown), "share": share} for unknown, share in self.shares.items()
        ]
        fields: Fields = {"value": None, "estimate": True, "draws": DRAWS, "mean": self.mean}
        fields |= {"standard_error": self.standard_error, "standard_deviation": self.deviation, "median": median}
        return {**fields, "interval": [low, high], "rows": rows}


def spread(problem: Problem, question: Spread) -> Scatter:
    problem = problem.without_working()
    if not (priors := dict(problem.clauses.priors)):
        hint = "Add them, as in `with P(B) ~ Beta(2, 8), p ~ Uniform(0, 0.1)`."
        raise SymbnError("spread(...) needs distributions", hint=hint)
    if len(priors) > limits.SPREAD_UNKNOWNS:
        raise LimitError(f"{len(priors):,} numbers have distributions, and the limit is {limits.SPREAD_UNKNOWNS:,}")
    free, names, _ = release(problem, priors)
    box = {names[unknown]: prior.support for unknown, prior in priors.items()}
    refuse_improbable(
        free.model, box, "Choose distributions that keep every entry in [0, 1], such as a narrower Uniform."
    )
    draws = {unknown: _drawn(prior, names[unknown]) for unknown, prior in priors.items()}
    values = _values(problem, question.of, draws)
    if lost := int(np.isnan(values).sum()):
        cause = f"in {lost:,} of {DRAWS:,} draws the question is undefined, or its value is past a float's range"
        raise SymbnError(cause, hint="Check that the evidence is possible, and that nothing divides by zero.")
    scale = float(abs(values).max()) or 1  # The squares of rare events would underflow.
    mean, deviation = float((scaled := values / scale).mean()), float(scaled.std(ddof=1))
    deviation = deviation if deviation > _NOISE * abs(mean) else 0.0
    shares = {unknown: _share(drawn, scaled) if deviation else 0.0 for unknown, drawn in draws.items()}
    ranked = dict(sorted(shares.items(), key=lambda item: -item[1]))
    return Scatter(question, problem.model, priors, values, mean * scale, deviation * scale, ranked)


def _drawn(prior: Belief, name: str) -> Array:
    """The name is the seed, so an unknown has the same draws whichever others vary."""
    random, numbers = np.random.default_rng(list(name.encode())), list(map(_float, prior.parameters))
    if prior.family == "Beta":
        # A draw that has been rounded to 0 or 1 could make evidence impossible that is not.
        return random.beta(numbers[0], numbers[1], DRAWS).clip(1e-100, 1 - 2.0**-53)
    low, *mode, high = numbers
    if low == high:
        return np.full(DRAWS, low)
    return random.triangular(low, mode[0], high, DRAWS) if mode else random.uniform(low, high, DRAWS)


def _float(number: Fraction) -> float:
    if number and not 1e-150 < abs(number) < 1e150:
        raise LimitError("draws are floats, so a distribution's numbers must be 0, or from 1e-150 to 1e150 in size")
    return float(number)


def _values(problem: Problem, of: Expression, draws: Mapping[Unknown, Array]) -> Array:
    """Probabilities go through the network, all draws at once. Anything else goes through its formula."""
    if is_in_probabilities(problem.model, of):
        return sweep(problem, in_probabilities(problem.model, of), draws)
    function = function_in_only(problem, of, list(draws))
    points, values = {function.names[u]: drawn for u, drawn in draws.items()}, np.full(DRAWS, np.nan)
    along = next((points[name] for name in letters_of(*(f for _, f in function.pieces))), np.zeros(DRAWS))
    for span, formula in function.pieces:
        low, high = (
            default if end is None else float(bounds_of(end, 64)[0])
            for end, default in zip(span[:2], (-np.inf, np.inf), strict=True)
        )
        values = np.where((low <= along) & (along <= high), evaluated(formula, points, DRAWS), values)
    return values


def _share(drawn: Array, values: Array) -> float:
    """1 − E[Var(Y | X)] / Var(Y), Sobol's first-order index, from groups of draws with neighbouring X.

    The groups shrink towards the ends, where a long tail would otherwise vary within them and pass for interaction.
    """
    cuts = (DRAWS * (1 - np.cos(np.pi * np.arange(1, GROUPS) / GROUPS)) / 2).astype(int)
    groups = np.split(values[np.argsort(drawn, kind="stable")], cuts)
    within = sum(len(group) * group.var(ddof=1) for group in groups) / DRAWS
    return round(max(0.0, float(1 - within / values.var(ddof=1))), 3)
