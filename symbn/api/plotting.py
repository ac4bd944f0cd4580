"""Charts of how an answer depends on the network's numbers."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from symbn.algebra.functions import hyperbola
from symbn.algebra.regions import EVERYWHERE
from symbn.api.pictures import Picture
from symbn.api.quantities import Quantity, number_of
from symbn.document.blocks import Figure
from symbn.document.figures import Chart, HeatMap, LineChart
from symbn.engine.evidence import refuse_impossible
from symbn.engine.posing import pose
from symbn.engine.problem import Problem, Settings
from symbn.errors import SymbnError
from symbn.language.questions import read_query
from symbn.model import questions as q
from symbn.model.events import EACH, Is, all_of
from symbn.model.model import Model
from symbn.model.table import Entry
from symbn.questions.clauses import refuse_unused, with_file_priors
from symbn.questions.decisions import ExpectedUtility
from symbn.questions.dispatch import observed, require_identified, solve
from symbn.questions.evidence import Findings
from symbn.questions.explaining import blocks_of
from symbn.questions.sensitivity import Range, Regions, Sensitivity, Solve, Spread
from symbn.questions.sensitivity.explain.charts import function_chart
from symbn.questions.sensitivity.function import function_of
from symbn.questions.sensitivity.ranking import Ranking
from symbn.questions.sensitivity.sweeps import sweep
from symbn.questions.time import Course
from symbn.working.charts import formula_chart, with_level
from symbn.working.notation import Notation
from symbn.working.style import Style

_HINT = (
    "Plot `P(B | J) in terms of P(B)`, the same with two entries or letters, sensitivity(...), solve(...) or diff(...)."
)


def plot(model: Model, question: str, threshold: Quantity | None = None) -> Picture:
    """A curve for one entry or letter, a map for two, and a tornado chart for `sensitivity`.

    `threshold` draws a level across a curve, or a contour on a map.
    """
    query = read_query(model, question)
    refuse_unused(query.question, query.clauses)
    problem = with_file_priors(pose(model, query.clauses, Settings()), query.question)
    chart = _chart(problem, query.question)
    if chart is None:
        raise SymbnError("a chart needs a formula in one or two entries or letters", hint=_HINT)
    if threshold is None:
        return Picture(chart)
    if isinstance(query.question, Regions | Spread) or not isinstance(chart, LineChart | HeatMap):
        raise SymbnError("this chart takes no threshold", hint="Leave it out.")
    return Picture(with_level(chart, number_of(threshold)))


def _chart(problem: Problem, question: q.Question) -> Chart | None:
    if isinstance(question, q.Expression):
        return _formula_chart(*observed(problem, question))
    if not isinstance(question, Sensitivity | Solve | Range | Regions | Spread | Findings | Course):
        return None
    solved = solve(problem, question)
    *_, last = blocks_of(solved, Style(figures=True))
    if isinstance(last, Figure) and isinstance(last.picture, Chart):
        return last.picture
    if isinstance(solved.result, Ranking):
        if not solved.result.value:
            raise SymbnError("no entry has any effect on this answer, so there is nothing to plot")
        cause = "no step moves this answer, or it is too large to plot"
        raise SymbnError(cause, hint="Try another `step`, or ask the question for its table.")
    return None


def _formula_chart(problem: Problem, question: q.Expression) -> Chart | None:
    """That of a formula in what `in terms of` names. For a derivative, that of the formula which is differentiated."""
    require_identified(problem.model, question)
    if isinstance(question, q.Derivative):
        function = function_of(problem, question.of, question.by)
    else:
        named = () if problem.clauses.symbols == "*" else problem.clauses.symbols
        entries = {entry: name for name, entry in problem.model.symbols.items()}
        letters = [unknown if isinstance(unknown, str) else entries[unknown] for unknown in named]
        question = _single(problem.model, question)
        if (swept := _swept(problem, question, letters)) is not None:
            return swept
        function = function_of(problem, question, letters)
    return function_chart(function, Notation(function.problem.model, Style()))


def _swept(problem: Problem, question: q.Expression, letters: list[str]) -> Chart | None:
    """One probability in entries of different rows needs no formula: nothing in it cancels, or ends between floats."""
    model, clauses = problem.model, problem.clauses
    rows = {model.symbols[name][:2] for name in letters if name in model.symbols}
    is_plain = clauses.order is None and clauses.method == "elimination" and not clauses.box
    if not (isinstance(question, q.Probability) and is_plain and 0 < len(rows) == len(letters) == len(model.letters)):
        return None
    if model.reports or not all(model.tables[variable] for variable in model.chance):
        return None
    refuse_impossible(problem, question.given, question.actions)

    def values(points: Sequence[Sequence[Fraction]]) -> list[float]:
        found = sweep(problem, question, dict(zip(letters, np.array(points, float).T, strict=True)))
        # The last digits would make a flat line jagged.
        return [float(f"{value:.12g}") for value in found.tolist()]

    return formula_chart(Notation(model, Style()), question, [(EVERYWHERE, values)], letters)


def _single(model: Model, question: q.Expression) -> q.Expression:
    """A bare Boolean stands for its true state."""
    actions = question.actions if isinstance(question, ExpectedUtility) else ()
    if any(state == EACH and model.variables[v].true is None for v, state in actions):
        raise SymbnError("a chart shows one expected utility", hint="Name the action, as in EU(Act = take).")
    if not isinstance(question, q.Probability):
        return question
    truths = [Is(v, (true,)) for v in question.over if (true := model.variables[v].true) is not None]
    if question.each or len(truths) < len(question.over):
        raise SymbnError("a chart shows one probability, not a table", hint="Name the states, as in P(X = x | Y = y).")
    return q.Probability(all_of([*truths, question.event]), (), question.given, (), question.actions)


def coefficients(model: Model, question: q.Probability, entry: Entry) -> tuple[Fraction, Fraction, Fraction, Fraction]:
    """Whole a, b, c, d such that the probability is (ax + b)/(cx + d) when the entry is x."""
    function = function_of(pose(model, q.NO_CLAUSES, Settings()), _single(model, question), [entry])
    if function.others:
        raise SymbnError("the network's letters need values first", hint="Give each one, as in `let p = 0.3`.")
    found = hyperbola(function.formula, function.names[entry])
    a, b, c, d = (number for number in found or () if isinstance(number, Fraction))
    return a, b, c, d
