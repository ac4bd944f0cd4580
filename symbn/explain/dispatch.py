"""A result's document. The results of `symbn.tasks.x` are explained by `explain` in `symbn.explain.x`."""

from importlib import import_module

from symbn.document.blocks import Block
from symbn.explain.notation import Style
from symbn.tasks.problem import Problem, Result


def explain(problem: Problem, result: Result, style: Style) -> list[Block]:
    """How the question was read (a `Heading`), the working if the style asks for it, and the answer (a `Result`)."""
    module = import_module(type(result).__module__.replace(".tasks.", ".explain."))
    return list(module.explain(problem, result, style))
