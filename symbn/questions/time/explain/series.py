"""Each variable's distribution, with a chart of them over time."""

from symbn.algebra.scalar import Numeric, decimal_text
from symbn.document.blocks import Block, Figure, Heading
from symbn.document.figures import Axis, LineChart, Series
from symbn.questions.dispatch import Solved
from symbn.questions.probability.explain import marginals
from symbn.questions.time.explain.messages import passing
from symbn.questions.time.messages import SLICES_WORKED
from symbn.questions.time.series import Marginalised, passes_for
from symbn.working.notation import Notation
from symbn.working.style import Style


def explain(solved: Solved[Marginalised], style: Style) -> list[Block]:
    result, write = solved.result, Notation(solved.result.answer.model, style)
    plain = Solved(solved.problem, solved.question, solved.home, result.answer)
    _, *rest = marginals.explain(plain, style._replace(figures=False, working=style.working and not result.passes))
    most = style.most(SLICES_WORKED)
    passes = result.passes if most == SLICES_WORKED else passes_for(solved.problem, result.question, most)
    working = passing(write, passes) if passes else ()
    figures = [Figure(drawn)] if style.figures and (drawn := chart(result)) else []
    return [Heading(write.function(result.question)), *working, *rest, *figures]


def chart(result: Marginalised) -> LineChart | None:
    """A line for each state of each variable that is in time slices; of a Boolean, for its true state."""
    model = result.answer.model
    lines: dict[str, dict[float, float]] = {}
    for variable in sorted(result.answer.values.keys() & model.moments.keys()):
        (base, time, _), own = model.moments[variable], model.variables[variable]
        for state, value in enumerate(result.answer.values[variable]):
            if own.true in (None, state) and isinstance(value, Numeric):
                lines.setdefault(f"{base} = {own.states[state]}", {})[time] = float(decimal_text(value, 6))
    series = tuple(Series(label, tuple(points), tuple(points.values())) for label, points in lines.items())
    return LineChart(Axis("slice"), Axis("probability", limits=(0, 1)), series) if series else None
