"""Each action's working in turn, and their answers together."""

from collections.abc import Iterator

from symbn.document.blocks import Block, Conclusion, Heading
from symbn.questions.causes.surgery import Surgeries
from symbn.questions.dispatch import Solved
from symbn.questions.explaining import blocks_of
from symbn.working.notation import Notation
from symbn.working.results import left_out
from symbn.working.style import Style

_ACTIONS_SHOWN = 32


def explain(solved: Solved[Surgeries], style: Style) -> Iterator[Block]:
    yield Heading(Notation(solved.problem.model, style).probability(solved.result.question.of))
    (shown, more), answers = style.cut(solved.result.parts, _ACTIONS_SHOWN), list[Block]()
    for _, part in shown:
        for block in blocks_of(part, style._replace(figures=False)):
            if isinstance(block, Conclusion):
                answers += block.body
            elif style.working:
                yield Heading(block.content, 3) if isinstance(block, Heading) else block
    yield Conclusion((*answers, *left_out(style, more, "action")))
