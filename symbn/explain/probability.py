"""A probability or a distribution."""

from itertools import product

from symbn.document.blocks import Block, Heading, Result, Table
from symbn.explain.notation import Notation, Style
from symbn.tasks.probability import Posterior, axes_of
from symbn.tasks.problem import Problem


def explain(problem: Problem, result: Posterior, style: Style) -> list[Block]:
    write, axes = Notation(result.model, style), axes_of(result.question)
    cells = zip(product(*(range(result.model.sizes[v]) for v in axes)), result.values or (), strict=False)
    rows = [
        (write.probability(result.question, dict(zip(axes, at, strict=True))), *write.outcome(value))
        for at, value in cells
    ]
    return [Heading(write.probability(result.question)), Result((Table(tuple((*r, "")[:3] for r in rows)),))]
