"""A function's curve or map, and a ranking's tornado."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import isfinite

from symbn.algebra.interval import Interval
from symbn.document.figures import HeatMap, LineChart, Swing, Tornado
from symbn.model.questions import Stride
from symbn.model.table import Entry
from symbn.questions.sensitivity.effect import Effect
from symbn.questions.sensitivity.explain.functions import candidate_math
from symbn.questions.sensitivity.function import SensitivityFunction
from symbn.questions.sensitivity.ranking import Ranked, Ranking
from symbn.working.charts import BARS, entry_label, formula_chart, label, plotted, tornado
from symbn.working.notation import Notation
from symbn.working.results import short

_ABSOLUTE, _RELATIVE = Stride(Fraction(1, 20), False), Stride(Fraction(1, 5), True)
_HALVINGS = 10


def function_chart(function: SensitivityFunction, write: Notation) -> LineChart | HeatMap | None:
    box = {function.names[u]: (low, high) for u, low, high in function.problem.clauses.box if u in function.names}
    return formula_chart(write, function.expression, function.pieces, list(function.names.values()), box)


def _scale(effect: Effect) -> Fraction:
    """What a relative step is a share of."""
    return min(effect.now, 1 - effect.now) if effect.is_probability else abs(effect.now)


def _swing(effect: Effect, step: Stride, sign: int) -> tuple[str, float] | None:
    """The outcome of a move one way. Where there is none to draw, the number moves half as far, with a note of that."""
    now, move = effect.now, step.size
    if step.relative:
        move *= _scale(effect)
    if effect.is_probability:
        move = min(move, now if sign < 0 else 1 - now)
    for halvings in range(_HALVINGS):
        outcome = effect.at(now + sign * move / 2**halvings)
        if outcome is not None and isfinite(height := plotted(outcome)):
            return f" ({'−' if sign < 0 else '+'}{plotted(move / 2**halvings):.3g})" if halvings else "", height
    return None


def _suits_absolute(effects: Sequence[Effect]) -> bool:
    """A fixed step would multiply a rare event many times over, and be nothing to a utility. But no share moves 0."""
    moving = [effect for effect in effects if isinstance(effect.first, Interval) or effect.first]
    if moving and not any(_scale(effect) for effect in moving):
        return True
    return all(effect.is_probability and not 0 < min(effect.now, 1 - effect.now) < _ABSOLUTE.size for effect in effects)


def ranking_chart(write: Notation, ranking: Ranking) -> Tornado | None:
    """The outcome when each of the first numbers moves a step either way, as far as it can."""
    step = ranking.problem.clauses.step
    rows = [] if step and step.relative else ranking.leading(BARS)
    step = step or (_ABSOLUTE if _suits_absolute([effect for _, effect in rows]) else _RELATIVE)
    base, legend = plotted(ranking.current), (f"entry − {step}", f"entry + {step}")
    swings = list(_swings(write, ranking, ranking.most_elastic(BARS) if step.relative else rows, step, base))
    return tornado(write, short(write, ranking.question.of), base, swings, legend) if swings else None


def _swings(write: Notation, ranking: Ranking, rows: Sequence[Ranked], step: Stride, base: float) -> Iterator[Swing]:
    for unknown, effect in rows:
        is_flat = not isinstance(effect.first, Interval) and not effect.first
        if step.relative and (is_flat or not effect.now):
            continue
        low, high = _swing(effect, step, -1), _swing(effect, step, 1)
        if low is None or high is None or (is_flat and low[1] == high[1] == base):
            continue
        if isinstance(unknown, Entry) and unknown.variable not in ranking.candidates.owners:
            name = entry_label(write, unknown)
        else:
            name = label(candidate_math(write, ranking.candidates, unknown))
        yield Swing(name + low[0] + high[0], low[1], high[1])
