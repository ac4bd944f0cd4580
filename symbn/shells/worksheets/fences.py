"""The blocks and comments of a worksheet. Markdown reads any slip as ordinary text, which a paper would print."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from symbn.errors import Source, SymbnError, listing, suggestion

_ASKING = ("hidden", "marks", "lines", "tolerance")
_FLAGS = {"bn": ("hidden",), "load": ("hidden",), "ask": _ASKING, "derive": _ASKING, "answer": ("marks", "lines")}
_VALUES = {
    "hidden": ("", "hidden"),
    "marks": (r"=[0-9]{1,4}(?:\.[0-9]{1,2})?", "marks=3"),
    "lines": (r"=[0-9]{1,2}", "lines=8, up to 99"),
    "tolerance": (r"=[0-9]{0,9}\.?[0-9]{1,12}%?", "tolerance=0.005, or tolerance=1%"),
}
FIELD = re.compile(
    r"""(?x: \{\{ (?=[^{}\n]*[^\W\d])                        # It has a letter,
    (?: (?:\bin|∈)\s*\{[^{}\n]*\} | [^{}\n] | \n(?!\s*\n) )++   # braces only around states, and no blank line.
    \}\} )"""
)
"""A place in the text for a value, such as `{{p}}`."""
# Any other kind is refused, because a misspelt `answer` would otherwise be printed on the paper.
_SHOWN = ("", "text", "console", "sh", "bash", "python", "pycon", "r", "csv", "json", "latex")
_KIND = f"(?:{'|'.join(_FLAGS)})"
_ANSWER = "(?:answers?|solutions?|soln?|ans)"

_FENCED = r"^[ \t>]*+(?:(?:[-*+]|\d++[.)])[ \t]++)*+(`{3,}+|~{3,}+).*?(?:^[ \t>]*+\1|\Z)"
_CODE_OR_COMMENT = re.compile(rf"(?ms){_FENCED}|`[^`\n]++`|(<!--.*?(?:-->|\Z))")
_ENDS_AGAIN = re.compile(r"(?:(?!<!--).)*?-->")
_STRAY_FENCE = re.compile(rf"(?im)(?:^[ \t>]*+(?:``++|~~++|\'\'\')|```)[ \t]*+{_KIND}\b(?!.*`)")

_BLOCK_IN_A_SPAN = re.compile(rf"(?i)`++\W*+{_ANSWER}[\s:}}]++[^\s`]|```\W*+[a-z]{{2,}}[\s:}}]")
_KIND_BELOW = re.compile(rf"(?i)\W*+(?:{_ANSWER}\b|{_KIND}(?: hidden| \w+=\S+)*[ \t}}]*+\n)")
_KIND_WITHIN = re.compile(rf"(?i)(?:```|~~~)[ \t{{.]*+{_ANSWER}\b|<!--")
_MEANT_TO_HIDE = re.compile(
    rf"""(?imx)
      ``` | ~~~ | ^\ *+['´‘’]{{3}}                                  # a fence that is misplaced or mistyped
    | ^\ *+(?:`++|[~":!?]{{2,}}+|\[!)[^\w\n]*+{_ANSWER}\b            # the blocks of other dialects
    | \\begin\{{{_ANSWER}\}} | <details\b
    | <(?=[a-z])[^<>\n]*?\b(?:{_ANSWER}|hidden|display:\ ?none)\b[^<>\n]*+>
    | <!\ ?[-–—] | (?:--|[–—])>\ *+$ | \[(?://|comment)\]:           # a comment that is not read as one
    """
)


class CodeFence(NamedTuple):
    """A block of code. `line` is that of its opening fence, counted from 1, and `end` the one after the block."""

    kind: str
    options: Mapping[str, str]
    content: str
    line: int
    end: int

    @property
    def is_hidden(self) -> bool:
        return "hidden" in self.options

    @property
    def marks(self) -> Fraction | None:
        return Fraction(self.options["marks"]) if "marks" in self.options else None


def uncommented(source: Source) -> str:
    """The text without its `<!-- comments -->`, and with every line where it was."""

    def blanked(found: re.Match[str]) -> str:
        if not found[2]:
            return found[0]
        if not found[2].endswith("-->"):
            raise SymbnError("this comment is not closed", source.at(found.start(), 4), "End it with -->.")
        if again := _ENDS_AGAIN.match(source.text, found.end()):
            hint = "A comment ends at its first -->. Write an arc as ->."
            raise SymbnError("this comment ends twice", source.at(again.end() - 3, 3), hint)
        return "\n" * found[0].count("\n")

    return _CODE_OR_COMMENT.sub(blanked, source.text)


def fences(source: Source, text: str, *, is_key: bool) -> list[CodeFence]:
    """The blocks of code in the uncommented text. A paper is refused for what may have been meant to stay off it."""
    tokens = MarkdownIt("js-default").parse(text)
    _refuse_strays(source, tokens)
    blocks = [token for token in tokens if token.type in ("fence", "code_block")]
    found = [_fence(source, token) for token in blocks]
    if not is_key and (doubts := [*_doubtful_blocks(source, blocks), *_doubtful_prose(tokens)]):
        line, cause, hint = min(doubts)
        raise SymbnError(cause, source.line(line), hint)
    return found


def _lines(token: Token) -> range:
    assert token.map is not None
    return range(token.map[0] + 1, token.map[1] + 1)


def _words(token: Token) -> list[str]:
    return re.sub(r"\s*=\s*", "=", token.info.lower()).split() or [""]


def _fence(source: Source, token: Token) -> CodeFence:
    (kind, *flags), line = _words(token), _lines(token).start
    if kind not in _FLAGS and kind not in _SHOWN:
        hint = f"{suggestion(kind, _FLAGS)} The kinds are {listing(_FLAGS)}. To show a block as it is, call it text."
        raise SymbnError(f"there is no kind of block called {kind}", source.line(line), hint.strip())
    options = {}
    for flag in flags if kind in _FLAGS else ():
        name, _, value = flag.partition("=")
        if name not in _FLAGS[kind]:
            hint = f"It takes only {listing(_FLAGS[kind])}. The contents start on the next line."
            raise SymbnError(f"{flag} means nothing after {kind}", source.line(line), hint)
        if name in options or not re.fullmatch(_VALUES[name][0], flag.removeprefix(name)):
            raise SymbnError(f"{flag} cannot be read", source.line(line), f"Write it once, as {_VALUES[name][1]}.")
        options[name] = value
    if token.type == "fence" and re.search(rf"(?m)^[ \t]*{token.markup}", token.content):
        hint = "Close it first. To hold another block, give the outer one a longer fence."
        raise SymbnError("this block is not closed before the next one opens", source.line(line), hint)
    return CodeFence(kind, options, token.content, line, _lines(token).stop)


def _refuse_strays(source: Source, tokens: Sequence[Token]) -> None:
    """A fence or a comment that is read as ordinary text, and a cell that Markdown would drop."""
    lines, columns = source.text.split("\n"), 0
    for token in tokens:
        if token.map and any(child.type == "text" and "<!--" in child.content for child in token.children or ()):
            hint = "Put it on a line of its own, after a blank line."
            raise SymbnError("this comment cannot be told from the text around it", source.line(token.map[0] + 1), hint)
        if token.type in ("inline", "code_block") and token.map and (found := _STRAY_FENCE.search(token.content)):
            place = source.line(token.map[0] + 1 + token.content.count("\n", 0, found.start()))
            hint = "Start it with three backticks, indented no further than the text around it."
            raise SymbnError("this line does not open a block", place, hint)
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and token.map and columns:
            row = (
                re.sub(rf"\\\||<!--.*?-->|{FIELD.pattern}", "", lines[token.map[0]])
                .lstrip(" \t>")
                .removeprefix("|")
                .rstrip("| \t")
            )
            if row.count("|") >= columns:
                hint = r"Within a cell, write a bar as \|."
                raise SymbnError("this row has more cells than the header", source.line(token.map[0] + 1), hint)


def _doubtful_blocks(source: Source, blocks: Sequence[Token]) -> Iterator[tuple[int, str, str]]:
    """The line, the cause and a hint for each block that may end, or be of a kind, other than was meant."""
    lines = ["", *(line.strip(" \t>") for line in source.text.rstrip().split("\n")), ""]
    previous: dict[str, Token] = {}
    for token in blocks:
        (kind, *flags), span = _words(token), _lines(token)
        if token.type == "fence":
            is_closed = len(span) == len(re.findall(r".*\n|.+", token.content)) + 2
            # At the very end, an open block of networks or questions can have swallowed nothing unnoticed.
            if not is_closed and (kind in (*_SHOWN, "answer") or span.stop < len(lines) - 1):
                yield span.start, "this block is not closed", f"End it with {token.markup}, and indent it all alike."
            answer, previous[token.markup[0]] = previous.get(token.markup[0]), token
            if not kind and answer and _may_hold(answer, token, lines):
                hint = "If so, give the answer a longer fence. If the paper should show this block, call it text."
                yield span.start, f"this fence may close a block within the answer of line {_lines(answer)[0]}", hint
        if kind in _SHOWN and flags:
            yield span.start, f"{flags[0]} means nothing after {kind}", "The paper would show the block as it is."
        if not kind and (found := _KIND_BELOW.match(token.content)):
            hint = "A block's kind goes on the line of its fence. If the paper should show this block, call it text."
            yield span.start, f"this block has no kind, but starts with {found[0].strip()}", hint
        if kind in _SHOWN and (found := _KIND_WITHIN.search(token.content)):
            yield span.start, f"the paper would show the {found[0]} within this block", "Move it out of the block."


def _may_hold(answer: Token, bare: Token, lines: Sequence[str]) -> bool:
    """Whether the fence that ends an answer and the next, which has no kind, may be the two ends of a block within it.

    They are not if each touches its own block and has a blank line on its other side.
    """
    if _words(answer)[0] != "answer" or len(bare.markup) < len(answer.markup):
        return False
    end, start = _lines(answer)[-1], _lines(bare)[0]
    return not (lines[end - 1] and not lines[end + 1] and not lines[start - 1] and lines[start + 1])


def _doubtful_prose(tokens: Sequence[Token]) -> Iterator[tuple[int, str, str]]:
    for token in tokens:
        if token.map and token.type in ("inline", "code_block"):
            text = token.content if token.children is None else "".join(map(_searched, token.children))
            if found := _MEANT_TO_HIDE.search(text):
                line = token.map[0] + 1 + text.count("\n", 0, found.start())
                hint = "Only a comment in <!-- --> is hidden, and a block between the lines ```answer and ```."
                yield line, f"the paper would show {found[0].strip()} and what goes with it", hint


def _searched(child: Token) -> str:
    """Code within a line is meant to be shown, unless it reads as a whole block on one line."""
    if child.type == "code_inline":
        return "```" if _BLOCK_IN_A_SPAN.match(child.markup + child.content) else "code"
    return "\n" if child.type in ("softbreak", "hardbreak") else child.content
