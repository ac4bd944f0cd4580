"""A Markdown worksheet as a question paper or an answer key.

The paper is built without answering anything, so no answer can reach it.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct, field
from msgspec.structs import replace

from symbn.api.answer import Answer
from symbn.api.network import Network
from symbn.api.opening import checked
from symbn.api.report import Report
from symbn.document.blocks import Block, Bullets, Code, Document, Figure, Heading, Inline, Paragraph, Styled
from symbn.document.prose import prose
from symbn.document.render import line as plain_line
from symbn.errors import Source, SymbnError, listing, suggestion
from symbn.explain.notation import Notation, Style
from symbn.explain.pictures import fits_a_page, network_picture
from symbn.formats.loading import example_names, parse_model
from symbn.language.questions import read_query
from symbn.language.spelling import query_text, question_text
from symbn.language.writing import network_text
from symbn.model import questions as q
from symbn.shells import sources

_FLAGS = {"bn": ("hidden",), "load": ("hidden",), "ask": (), "derive": (), "answer": ()}
# Any other kind is refused, because a misspelt `answer` would otherwise be printed on the paper.
_SHOWN = ("", "text", "console", "sh", "bash", "python", "pycon", "r", "csv", "json", "latex")
_FENCED = r"^[ \t>]*+(?:(?:[-*+]|\d++[.)])[ \t]++)*+(`{3,}+|~{3,}+).*?(?:^[ \t>]*+\1|\Z)"
_CODE_OR_COMMENT = re.compile(rf"(?ms){_FENCED}|`[^`\n]++`|(<!--.*?(?:-->|\Z))")
_STRAY_FENCE = re.compile(rf"(?im)(?:^[ \t>]*+(?:``++|~~++|\'\'\')|```)[ \t]*+(?:{'|'.join(_FLAGS)})\b(?!.*`)")


class Question(NamedTuple):
    """As the paper puts it, and its answer in a key."""

    text: str
    answer: Answer | None


class Sheet(NamedTuple):
    report: Report
    questions: list[Question]
    notes: list[str]
    files: list[str]
    """The network files that it read."""


_Part = Callable[[bool], Iterable[Block]]
"""What stands for a fenced block, with or without figures."""


class _Reader(Struct):
    """Goes through the fenced blocks in order. A question is about the network above it."""

    source: Source
    style: Style
    is_key: bool
    normalize: bool
    network: Network | None = None
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    def part(self, token: Token) -> _Part:
        assert token.map is not None
        first = token.map[0] + 1
        with self._at(first):
            kind, *flags = token.info.lower().split() or [""]
            _check_fence(token, kind, flags)
            match kind:
                case "bn":
                    # Blank lines in front make the parser count lines as the worksheet does.
                    padded = "\n" * first + token.content
                    return self._network(padded, self.source.name, token.content, "hidden" in flags)
                case "load":
                    path = self._path(token.content.strip())
                    loaded = sources.from_path(path, normalize=self.normalize)
                    self.notes += loaded.notes
                    return self._network(loaded.text, path, None, "hidden" in flags)
                case "ask" | "derive":
                    lines = enumerate(token.content.split("\n"), first + 1)
                    asked = [(at, text) for at, text in lines if text.strip() and not text.lstrip().startswith("#")]
                    parts = [self._question(at, text, kind == "derive") for at, text in asked]
                    return lambda figures: [block for part in parts for block in part(figures)]
                case "answer":
                    blocks = prose(token.content) if self.is_key else ()
                    return lambda _: blocks
        return lambda _: [Code(token.content)]

    def _path(self, name: str) -> str:
        """A file is named from the worksheet's folder."""
        if not name or "\n" in name or name == "-":
            raise SymbnError("a load block holds one line: the name of a file or of a bundled example")
        path = os.path.join(os.path.dirname(self.source.name), os.path.expanduser(name))
        if not os.path.isfile(path) and name.casefold() in example_names():
            return name
        self.files.append(path)
        return path

    def _network(self, text: str, name: str, shown: str | None, is_hidden: bool) -> _Part:
        """A loaded network is written out afresh, since a comment in its file might give an answer away."""
        network = self.network = checked(parse_model(text, name=name, normalize=self.normalize))
        self.notes += network.notes

        def blocks(figures: bool) -> Iterator[Block]:
            if figures and fits_a_page(network.model):
                yield Figure(network_picture(network.model))
            yield Code(shown or network_text(network.model))

        return (lambda _: ()) if is_hidden else blocks

    def _question(self, number: int, text: str, working: bool) -> _Part:
        with self._at(number, text):
            if (network := self.network) is None:
                raise SymbnError("there is no network above this question", hint="Put a bn or a load block first.")
            model, query = network.model, read_query(network.model, text)
            if isinstance(query.question, q.Claim):
                query = replace(query, question=query.question.of)  # The number that it is compared with is the answer.
            answer = network.ask(text, working=working) if self.is_key else None
        spelt = query_text(model, query)
        self.questions.append(Question(spelt, answer))
        label = f"Question {len(self.questions)}. "
        if answer is None:
            shown: Inline = Styled("code", spelt)
            if isinstance(query.question, q.Probability):
                clauses = spelt.removeprefix(question_text(model, query.question))
                shown = (Notation(model, self.style).probability(query.question), clauses)
            return lambda _: [Paragraph((Styled("strong", label.strip()), " ", shown))]
        report = answer.report(notation=self.style.notation, digits=self.style.digits, full=self.style.full)

        def blocks(figures: bool) -> Iterator[Block]:
            with self._at(number, text):
                heading, *rest = report.write(figures and working).blocks
            assert isinstance(heading, Heading)
            yield Heading((label, heading.content), 3)
            yield from (replace(b, level=min(b.level + 1, 6)) if isinstance(b, Heading) else b for b in rest)

        return blocks

    @contextmanager
    def _at(self, number: int, question: str | None = None) -> Iterator[None]:
        """Give an error its place in the worksheet, unless it has one in a file."""
        try:
            yield
        except SymbnError as error:
            if error.place is None or not error.place.source.name:
                line = self.source.line(number)
                if error.place is not None and question is not None and error.place.source.text == question:
                    indent = len(question) - len(question.lstrip())
                    start = self.source.text.find(question.strip(), line.offset) - indent
                    line = self.source.at(start + error.place.offset, error.place.length)
                error.place = line
            raise


def read_sheet(source: Source, style: Style, *, is_key: bool, normalize: bool = False) -> Sheet:
    """Comments in `<!-- -->` are left out of both the paper and the key."""
    text = _CODE_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n") if found[2] else found[0], source.text)
    blocks = prose(text)
    tokens = MarkdownIt("js-default").parse(text)
    _refuse_stray_fences(source, tokens)
    reader = _Reader(source, style, is_key, normalize)
    parts = [reader.part(token) for token in tokens if token.type in ("fence", "code_block")]
    title = next((plain_line(block.content) for block in blocks if isinstance(block, Heading)), "")

    def write(figures: bool) -> Document:
        return Document(tuple(_filled(blocks, (part(figures) for part in parts))), title)

    return Sheet(Report(write), reader.questions, reader.notes, reader.files)


def _filled(blocks: Iterable[Block], contents: Iterator[Iterable[Block]]) -> Iterator[Block]:
    """The prose, with each block of code, in order, replaced by what it stands for."""
    for block in blocks:
        if isinstance(block, Code):
            yield from next(contents)
        elif isinstance(block, Bullets):
            yield replace(block, items=tuple(tuple(_filled(item, contents)) for item in block.items))
        else:
            yield block


def _check_fence(token: Token, kind: str, flags: list[str]) -> None:
    if kind not in _FLAGS and kind not in _SHOWN:
        hint = f"{suggestion(kind, _FLAGS)} The kinds are {listing(_FLAGS)}. To show a block as it is, call it text."
        raise SymbnError(f"there is no kind of block called {kind}", hint=hint.strip())
    for flag in flags if kind in _FLAGS else ():
        if flag not in _FLAGS[kind]:
            hint = "Only bn and load take a word after them, hidden. The contents start on the next line."
            raise SymbnError(f"{flag} means nothing after {kind}", hint=hint)
    if token.type == "fence" and re.search(rf"(?m)^[ \t]*{token.markup}", token.content):
        hint = "Close it first. To hold another block, give the outer one a longer fence."
        raise SymbnError("this block is not closed before the next one opens", hint=hint)


def _refuse_stray_fences(source: Source, tokens: list[Token]) -> None:
    """A fence or a comment that is read as ordinary text would put its contents on the paper."""
    for token in tokens:
        if token.map and any(child.type == "text" and "<!--" in child.content for child in token.children or ()):
            hint = "Put it on a line of its own, after a blank line."
            raise SymbnError("this comment cannot be told from the text around it", source.line(token.map[0] + 1), hint)
        if token.type in ("inline", "code_block") and token.map and (found := _STRAY_FENCE.search(token.content)):
            place = source.line(token.map[0] + 1 + token.content.count("\n", 0, found.start()))
            hint = "Start it with three backticks, indented no further than the text around it."
            raise SymbnError("this line does not open a block", place, hint)
