"""A paper as questions for a learning platform, each of the kind that fits its answer, and each able to stand alone."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from hashlib import sha256
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from symbn.algebra.digits import rounded_text
from symbn.document import blocks as b
from symbn.document.render import html
from symbn.document.render import line as plain_line
from symbn.document.repeats import once
from symbn.errors import SymbnError
from symbn.shells.worksheets.fences import CodeFence
from symbn.shells.worksheets.papers import Paper
from symbn.shells.worksheets.responses import Essay, Response, responses

_PICTURE = re.compile(r'(?s)src="data:image/(\w+)[+\w]*;base64,([^"]*)"|<svg xmlns.*?</svg>')
_STYLED = {
    '<table class="ruled">': '<table border="1" cellpadding="6" style="border-collapse: collapse; margin: 0.5em 0">',
    '<table class="worked">': '<table cellpadding="4">',
    '<div class="cards">': '<div style="display: flex; flex-wrap: wrap; gap: 0 2em">',
    '<div class="equations">': '<div style="line-height: 2.2; margin: 0.5em 0">',
    '<div class="result">': '<div style="border-left: 3px solid #3b82c4; padding-left: 1em">',
}


class QuizQuestion(NamedTuple):
    name: str
    stem: tuple[b.Block, ...]
    response: Response
    marks: Fraction
    feedback: tuple[b.Block, ...]


class Bank(NamedTuple):
    """`parts` has, for each question of the paper, its version in each variant."""

    title: str
    parts: list[list[QuizQuestion]]


def bank(papers: Sequence[Paper]) -> Bank:
    """Variants with the same numbers for a question give it one version."""
    parts: dict[tuple[int, int], dict[object, QuizQuestion]] = {}
    for paper in papers:
        for number, (place, question) in enumerate(_questions(paper), 1):
            name = ", ".join(filter(None, [f"Q{number:02}", question.name, paper.variant.label]))
            parts.setdefault(place, {}).setdefault((question.stem, question.response), question._replace(name=name))
    sheet = papers[0].sheet
    if not parts:
        hint = "Add an ask or a derive block, or an answer block with marks."
        raise SymbnError(f"{sheet.source.name} has no questions to export", hint=hint)
    title = papers[0].title(papers[0].prose(False)) or Path(sheet.source.name).stem
    return Bank(title, [list(versions.values()) for versions in parts.values()])


def _questions(paper: Paper) -> Iterator[tuple[tuple[int, int], QuizQuestion]]:
    """Each with its line, and its place among that line's questions.

    A stem is all that the paper says since the last question on another network, since any of it may be needed.
    """
    fences, heading = paper.sheet.fences, ""
    earlier, own, position = list[b.Block](), list[b.Block](), 0
    stem: tuple[b.Block, ...] = ()
    for block in _unlisted(paper.prose(True)):
        if not isinstance(block, b.Code):
            heading = plain_line(block.content) if isinstance(block, b.Heading) else heading
            own.append(b.Heading(block.content, 4) if isinstance(block, b.Heading) else block)
            continue
        fence, position = fences[position], position + 1
        if fence.kind in ("bn", "load"):
            earlier = []
            own += [] if fence.is_hidden else [paper.given(paper.variant.networks[fence.line], True)]
        elif fence.kind not in ("ask", "derive", "answer"):
            own.append(b.Code(fence.content))
        elif fence.kind != "answer" or fence.marks is not None:
            # A block with no words of its own carries on the part before it.
            now = [b.Paragraph(b.Styled("strong", "Now answer only this part."))] if earlier and own else []
            stem = (*earlier, *now, *own) if own or not earlier else stem
            after = takewhile(lambda each: each.kind == "answer" and each.marks is None, fences[position:])
            remarks = [block for each in after for block in paper.remarks(each, True)]
            for place, question in _of_block(paper, fence, stem, remarks):
                yield place, question._replace(name=heading)
            earlier, own = [*earlier, *own], []


def _of_block(
    paper: Paper, fence: CodeFence, stem: tuple[b.Block, ...], remarks: Sequence[b.Block]
) -> Iterator[tuple[tuple[int, int], QuizQuestion]]:
    """A block's marks are shared among its questions, and a question's among its numbers."""
    exercises = paper.exercises.get(fence.line, [])
    if fence.kind == "answer":
        feedback = (*paper.remarks(fence, True), *remarks)
        yield (fence.line, 0), QuizQuestion("", stem, Essay(), fence.marks or Fraction(0), feedback)
    for exercise in exercises:
        seen: set[object] = set()
        shown = list(once(stem, seen, restates=True))
        feedback = (*once(paper.solution(exercise, paper.solved(exercise), True)[1:], seen), *remarks)
        marks = Fraction(1) if fence.marks is None else fence.marks / len(exercises)
        found = responses(paper, exercise, is_shown=not fence.is_hidden or len(exercises) > 1)
        for at, (prompt, response) in enumerate(found):
            asked = (*shown, *map(b.Paragraph, prompt))
            yield (exercise.line, at), QuizQuestion("", asked, response, marks / len(found), feedback)


def _unlisted(blocks: Iterable[b.Block]) -> Iterator[b.Block]:
    """The blocks, with each list that holds a fenced block taken apart."""
    for block in blocks:
        if isinstance(block, b.Bullets) and any(isinstance(each, b.Code) for each in b.within([block])):
            for mark, item in block.marked("•"):
                match item:
                    case [b.Paragraph(content), *rest]:
                        yield from _unlisted([b.Paragraph((f"{mark} ", content)), *rest])
                    case _:
                        yield from _unlisted(item)
        else:
            yield block


def page(blocks: Sequence[b.Block], folder: str) -> tuple[str, dict[str, bytes]]:
    """HTML that needs no stylesheet, and the files of its pictures, which it seeks in this folder."""
    files = {}

    def linked(found: re.Match[str]) -> str:
        data = b64decode(found[2]) if found[1] else found[0].encode()
        name = f"{sha256(data).hexdigest()[:16]}.{found[1] or 'svg'}"
        files[name] = data
        return f'src="{folder}/{name}"' if found[1] else f'<img alt="A graph" src="{folder}/{name}">'

    # A user's own quotes and brackets are escaped, so these match only what the renderer wrote.
    text = _PICTURE.sub(linked, html(b.Document(tuple(blocks)), standalone=False))
    text = re.sub(r'<svg class="bar".*?</svg>', "", text)
    for plain, styled in _STYLED.items():
        text = text.replace(plain, styled)
    return text, files


def decimal(value: Fraction) -> str:
    """With no exponent, and more digits than any tolerance needs."""
    return f"{Decimal(rounded_text(value, 12)):f}"
