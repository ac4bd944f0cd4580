"""One variant of a worksheet as a question paper or an answer key.

A paper is made without answering its questions or reading its `answer` blocks, so no answer can reach it.
"""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple, replace

from symbn.algebra.digits import exact_text
from symbn.catalogue import AGAINST, EACH_STATE, EVIDENCE, INTERVENTIONS, VARIABLES, form_of
from symbn.document import blocks as b
from symbn.document.math import Math, row
from symbn.document.prose import prose
from symbn.document.render import line as plain_line
from symbn.document.repeats import once
from symbn.errors import Source, SymbnError
from symbn.language.questions import read_query
from symbn.language.spelling import query_text, question_text
from symbn.language.time import unrolled_for
from symbn.language.tokens import ANY_QUOTED
from symbn.model import questions as q
from symbn.model.expressions import bare_names, leaves
from symbn.model.model import Model
from symbn.questions.answer import Answer
from symbn.shells.worksheets.conditions import answered
from symbn.shells.worksheets.draws import Drawn
from symbn.shells.worksheets.fences import CodeFence, uncommented
from symbn.shells.worksheets.fields import FieldFiller
from symbn.shells.worksheets.reading import TITLE_LINES, Worksheet
from symbn.shells.worksheets.variants import Variant
from symbn.working.given import stated
from symbn.working.notation import Notation
from symbn.working.report import Report
from symbn.working.style import Style

_LINES_FOR_A_MARK = {"derive": 2.5, "ask": 1.5, "answer": 2}
_COMMENTED = re.compile(rf"(?m)^(?![ \t]*require\s)(?:[^\n#\"]|{ANY_QUOTED})*+#.*")
_TYPESET_ARGUMENTS = {VARIABLES, AGAINST, EVIDENCE, INTERVENTIONS, EACH_STATE}
_USUAL_MARKS = 2
_MOST_LINES = 28


class Exercise(NamedTuple):
    """A question as it was typed on a line of a block, and as the paper puts it, which is without a claimed value."""

    fence: CodeFence
    line: int
    drawn: Drawn
    model: Model
    """The network in numbers, but for the letters that the question names, and unrolled as far as it needs."""
    query: q.Query
    posed: q.Query

    @property
    def text(self) -> str:
        return query_text(self.model, self.posed)


class Paper:
    """Each question is about the network above it. `exercises` has those of each block, by the block's line."""

    def __init__(self, sheet: Worksheet, variant: Variant, style: Style) -> None:
        self.sheet, self.variant, self.style = sheet, variant, style
        self._fields = FieldFiller(sheet, variant, style.digits)
        self._text = self._fields.prose()
        shown = ("title", *TITLE_LINES, "instructions")
        self._front = {key: _inline(self._fields.filled(sheet.front[key], 1)) for key in shown if sheet.front.get(key)}
        self.exercises = {f.line: list(self._read(f)) for f in sheet.fences if f.kind in ("ask", "derive")}
        self.in_order = [exercise for block in self.exercises.values() for exercise in block]
        self._answers: dict[tuple[int, bool, bool], Answer] = {}

    def _read(self, fence: CodeFence) -> Iterator[Exercise]:
        above = [drawn for line, drawn in self.variant.networks.items() if line < fence.line]
        for line, text in enumerate(fence.content.split("\n"), fence.line + 1):
            if not text.strip() or text.lstrip().startswith("#"):
                continue
            with self.sheet.at(line):
                if not above:
                    raise SymbnError("there is no network above this question", hint="Put a bn or a load block first.")
            drawn, text = above[-1], self._fields.filled(text, line, in_block=True)
            with self.sheet.at(line, text):
                query = read_query(unrolled_for(drawn.model, text), text)
                model = unrolled_for(drawn.in_numbers(but=_letters(query)), text)
            yield Exercise(fence, line, drawn, model, query, _without_answer(query))

    def answer(self, exercise: Exercise) -> Answer:
        """As the key has it."""
        return self._answer(exercise, exercise.query, exercise.fence.kind == "derive")

    def solved(self, exercise: Exercise) -> Answer:
        """The answer to the question as the paper puts it, with its working."""
        return self._answer(exercise, exercise.posed, True)

    def _answer(self, exercise: Exercise, query: q.Query, working: bool) -> Answer:
        if (key := (exercise.line, query is exercise.query, working)) not in self._answers:
            try:
                with self.sheet.at(exercise.line):
                    self._answers[key] = answered(exercise.model, query, working=working)
            except SymbnError as error:
                if exercise.drawn.values:
                    error.hint = f"This is with {exercise.drawn.letters}, which a require could rule out. {error.hint}"
                raise
        return self._answers[key]

    def report(self, *, is_key: bool) -> Report:
        return Report(lambda figures: self._document(is_key, figures))

    def _document(self, is_key: bool, figures: bool) -> b.Document:
        written, seen = self.prose(figures), set[object]()
        contents = (once(self._block(f, is_key, figures), seen, f.kind in ("bn", "load")) for f in self.sheet.fences)
        blocks = list(_filled(written, contents))
        marks = [fence.marks for fence in self.sheet.fences if fence.marks is not None]
        total = f"Total: {_marks(sum(marks, Fraction(0)))}" if marks else ""
        head = self._title()
        if not head and blocks and isinstance(blocks[0], b.Heading) and blocks[0].level == 1:
            head = [blocks.pop(0)]
        if is_key and (total or self.variant.owner) and head:
            head.append(b.Paragraph(b.Styled("strong", "Answer key"), "center" if self._title() else "left"))
        head += self._particulars(total, is_key)
        return b.Document((*head, *blocks), self.title(written), self.variant.label)

    def prose(self, figures: bool) -> tuple[b.Block, ...]:
        """The author's text, with a `Code` for each block."""
        return prose(self._text, self.sheet.image) if figures else prose(self._text)

    def title(self, written: Iterable[b.Block]) -> str:
        headings = (*self._title(), *written)
        return next((plain_line(block.content) for block in headings if isinstance(block, b.Heading)), "")

    def _title(self) -> list[b.Block]:
        front = self._front
        lines: list[b.Block] = [b.Paragraph(front[key], "center") for key in TITLE_LINES if key in front]
        return [b.Heading(front["title"], 1, "center"), *lines] if "title" in front else lines

    def _particulars(self, total: str, is_key: bool) -> Iterator[b.Block]:
        label, is_named = self.variant.label, not isinstance(self.variant.owner, int | None)
        blank = "Name: " + "_" * 28 if total and not (is_key or is_named) else ""
        if line := [part for part in (blank, f"Name: {label}" if is_named else label, total) if part]:
            yield b.Paragraph("\u2003\u2003".join(line))
        if "instructions" in self._front:
            yield b.Paragraph(b.Styled("emphasis", self._front["instructions"]))

    def _block(self, fence: CodeFence, is_key: bool, figures: bool) -> Iterator[b.Block]:
        """What stands for a fenced block."""
        exercises = self.exercises.get(fence.line, [])
        marks = self._margin(fence, exercises)
        if fence.kind in ("bn", "load"):
            if not fence.is_hidden:
                yield self.given(self.variant.networks[fence.line], figures)
            if is_key and not fence.is_hidden and (lines := _COMMENTED.findall(fence.content)):
                yield b.Code("\n".join(lines))
        elif fence.kind not in _LINES_FOR_A_MARK:
            yield b.Code(fence.content)
        elif is_key:
            solutions = [block for each in exercises for block in self.solution(each, self.answer(each), figures)]
            if len(exercises) == 1:
                # The marks follow the question, which for a hidden one is the author's own words.
                heading = solutions.pop(0)
                yield from () if fence.is_hidden else [heading]
            yield from (*marks, *solutions)
            yield from self.remarks(fence, figures) if fence.kind == "answer" else ()
        else:
            if exercises and not fence.is_hidden:
                lines = [(self._label(exercise), self.asked(exercise)) for exercise in exercises]
                yield from map(b.Paragraph, lines) if lines[0][0] else [b.bullets(asked for _, asked in lines)]
            yield from marks
            if fence.options.keys() - {"tolerance"}:
                usual = min(ceil((fence.marks or _USUAL_MARKS) * _LINES_FOR_A_MARK[fence.kind]), _MOST_LINES)
                yield b.Space(int(fence.options.get("lines", usual)))

    def _margin(self, fence: CodeFence, exercises: list[Exercise]) -> list[b.Paragraph]:
        """A block's marks, after the numbers of its hidden questions, which have no line of their own."""
        labels = "".join(map(self._label, exercises)) if fence.is_hidden else ""
        text = labels + ("" if fence.marks is None else f"[{_marks(fence.marks)}]")
        return [b.Paragraph(text.strip(), "right")] if text else []

    def given(self, drawn: Drawn, figures: bool) -> b.Panel:
        """A network's picture and tables, with numbers for the letters that were drawn."""
        return stated(drawn.in_numbers(), self.style._replace(figures=figures))

    def remarks(self, fence: CodeFence, figures: bool) -> tuple[b.Block, ...]:
        """The text of an `answer` block."""
        text = uncommented(Source(self.sheet.source.name, "\n" * fence.line + fence.content))
        text = self._fields.filled(text, 1, in_block=True)
        return prose(text, self.sheet.image) if figures else prose(text)

    def asked(self, exercise: Exercise) -> b.Inline:
        model, question = exercise.model, exercise.posed.question
        clauses = exercise.text.removeprefix(question_text(model, question))
        shown = _typeset(model, self.style, question)
        return b.Styled("code", exercise.text) if shown is None else (shown, clauses)

    def _label(self, exercise: Exercise) -> str:
        is_numbered = self.sheet.front.get("numbered") == "true"
        return f"Question {self.in_order.index(exercise) + 1}. " if is_numbered else ""

    def solution(self, exercise: Exercise, answer: Answer, figures: bool) -> list[b.Block]:
        """The answer under its heading. It starts with the tables only where the network is hidden."""
        with self.sheet.at(exercise.line):
            report = answer.report(notation=self.style.notation, digits=self.style.digits, full=self.style.full)
            heading, *rest = report.write(figures).blocks
        assert isinstance(heading, b.Heading)
        line = max(line for line in self.variant.networks if line < exercise.line)
        is_hidden = next(fence.is_hidden for fence in self.sheet.fences if fence.line == line)
        blocks: list[b.Block] = [b.Heading((self._label(exercise), heading.content), 4)]
        for block in rest:
            if isinstance(block, b.Panel) and not is_hidden:
                blocks += filter(None, [block.figure])
            else:
                blocks.append(replace(block, level=min(block.level + 2, 6)) if isinstance(block, b.Heading) else block)
        return blocks


def _letters(query: q.Query) -> set[str]:
    """The letters that it names. They are strings, in a formula's `Letter` and as an `Unknown`."""
    parts: list[object] = [query]
    for part in parts:
        if isinstance(part, tuple):
            parts += part
        elif isinstance(part, Struct) and not isinstance(part, q.NamedFactor | q.Normaliser):
            parts += astuple(part)
    return {part for part in parts if isinstance(part, str)}


def _typeset(model: Model, style: Style, question: q.Question) -> Math | None:
    write = Notation(model, style)
    if type(question) is q.Separation:
        given = ("|", write.variables(question.given)) if question.given else ()
        return row(write.variables(question.left), "⊥", write.variables(question.right), *given)
    if isinstance(question, q.Expression):
        return write.expression(question)
    if isinstance(question, q.Claim):
        sign = question.relation if isinstance(question, q.Equation) else "="
        return row(write.expression(question.of), sign, write.expression(question.claimed))
    form = form_of(question)
    is_simple = form.is_function and _TYPESET_ARGUMENTS.issuperset(form.arguments.values())
    return write.function(question) if is_simple else None


def _without_answer(query: q.Query) -> q.Query:
    """Of a claim, the side that is left out is the answer. An identity is the question itself."""
    if not isinstance(query.question, q.Claim):
        return query
    of, claimed = query.question.of, query.question.claimed
    if isinstance(query.question, q.Equation):
        return query
    if bare_names(query.question) and not _is_value(of) and not _is_value(claimed):
        return query
    return replace(query, question=claimed if _is_value(of) and not _is_value(claimed) else of)


def _is_value(expression: q.Expression) -> bool:
    """Whether it is made of numbers and letters alone, and so asks nothing of the network."""
    return all(isinstance(part, q.Letter | q.Normaliser | q.Vector) for part in leaves(expression))


def _marks(marks: Fraction) -> str:
    return f"{exact_text(marks)} {'mark' if marks == 1 else 'marks'}"


def _inline(text: str) -> b.Inline:
    """A line of Markdown, unless that would make `1. March` a list."""
    match prose(text):
        case [b.Paragraph(content)]:
            return content
    return text


def _filled(blocks: Iterable[b.Block], contents: Iterator[Iterable[b.Block]]) -> Iterator[b.Block]:
    """The prose, with each block of code, in order, replaced by what it stands for."""
    for block in blocks:
        if isinstance(block, b.Code):
            yield from next(contents)
        elif isinstance(block, b.Bullets):
            yield replace(block, items=tuple(tuple(_filled(item, contents)) for item in block.items))
        else:
            yield block
