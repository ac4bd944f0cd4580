"""What each line at the prompt is: a command, a question, or a part of the network."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from symbn.errors import Source
from symbn.language.networks.loose import said_in
from symbn.language.tokens import ANY_QUOTED, APART, ARROW, KEYWORD, PROBABILITY, PROPERTY, SETS, UTILITY, WORD, outside

COMMANDS = {
    "derive": ("[QUESTION]", "the working of a question, or of the last answer"),
    "export": ("FILE", "write that working as .pdf, .tex, .html, .md or .txt"),
    "show": ("", "the network's text"),
    "check": ("", "validate and describe the network"),
    "mark": ("FILE", "mark the working in a file, line by line"),
    "remove": ("NAME", "a variable, a utility or a letter's value; P(X) takes only the table"),
    "undo": ("", "take back the last change to the network"),
    "load": ("NETWORK", "a file in any format, or a bundled example"),
    "new": ("", "start an empty network"),
    "save": ("[FILE]", "write the network; save! and export! replace a file that is there"),
    "notation": ("NAME", "aima, cs188, koller or plain"),
    "digits": ("N", "significant digits"),
    "help": ("", "this text"),
    "quit": ("", "or exit, or Ctrl-D"),
}

# A variable may be called `load`, so a command is never followed by what would follow a name.
_COMMAND = re.compile(rf"({'|'.join(COMMANDS)}|exit|\?)(!?)(?:\s+(?![\s:,|=⊥⟂⫫→←]|_\||->|<-)(.*))?")
_COMMENT = re.compile(rf"({ANY_QUOTED})|#.*")
_STATEMENT = re.compile(
    rf"{KEYWORD}|.*(?::|{ARROW})|hidden\s+[\w□][^|⊥⟂⫫]*$|\S+\s+means\s"
    rf"|(?:{PROBABILITY}|{UTILITY})□*[])]\s*=(?!=|\s*\?)"
)
_RULE = re.compile(r"(?:[^\W\d][\w-]*'*|□+)(?:[(\[{]□*[])}])?\s*=(?!=)")
_FORMULA = re.compile(rf"(?<!\w)(?:{PROBABILITY}|(?:E|Var|EU|MEU|VPI)\s*[(\[])")
_FACT = re.compile(rf"(?i:facts)\s*(?:;|$)|.*(?:{SETS}|\s{PROPERTY}(?:\s+(?:of|given)\s.*|\.)?$)")
# The variable that is asked about comes again on the right, which it does in no shared table.
_IDENTITY = re.compile(
    rf"{PROBABILITY}\W*+([\w\[\]]++)[^;)]*\)\s*=(?=[^;]*{PROBABILITY})[^;]*?(?<!\w)(?i:\1)(?!\w)[^;]*"
)
_ASKS = re.compile(rf"\w\s*[(\[]|{APART}")


class Passage(NamedTuple):
    """A command's text is its argument. A definition is a statement with its rows, or a comment, or a blank line."""

    kind: Literal["command", "question", "definition"]
    text: str
    line: int
    command: str = ""
    insists: bool = False


def passages(lines: Iterable[str]) -> Iterator[Passage]:
    """A table takes the lines after it, up to a blank line or to anything that cannot be a row."""
    table: list[str] = []
    first = 0
    for number, line in enumerate(lines, 1):
        if table and _is_row(line, may_be_titles=len(table) <= 2):
            table.append(line)
            continue
        if table:
            yield Passage("definition", "\n".join(table), first)
        if opens_table(line):
            table, first = [line], number
        else:
            table = []
            yield _passage(line, number)
    if table:
        yield Passage("definition", "\n".join(table), first)


def opens_table(line: str) -> bool:
    """Whether the line ends with the head of a table. At the prompt that needs its colon, or it would be a question."""
    last = _plain(line).rpartition(";")[2].strip()
    return bool(re.match(rf"{PROBABILITY}|{UTILITY}|utility\s", last)) and last.endswith((":", "="))


def _passage(line: str, number: int) -> Passage:
    if found := _COMMAND.fullmatch(line.strip()):
        command = {"exit": "quit", "?": "help"}.get(found[1], found[1])
        argument = re.sub(rf"({ANY_QUOTED})|(?:^|\s)#.*", r"\1", found[3] or "").strip()
        return Passage("command", argument, number, command, bool(found[2]))
    if _IDENTITY.fullmatch(_uncommented(line)) and len(list(said_in(Source("", line)))) == 1:
        return Passage("question", line.strip(), number)
    if _is_statement(line) or _FACT.match(_plain(line)) or not _plain(line):
        return Passage("definition", line.rstrip(), number)
    return Passage("question", line.strip(), number)


def _uncommented(line: str) -> str:
    return _COMMENT.sub(r"\1", line).strip()


def _plain(line: str) -> str:
    """Without its comment, and with what is in brackets or quotes blotted out."""
    return outside(_uncommented(line))


def _is_statement(line: str) -> bool:
    plain = _plain(line)
    return bool(_STATEMENT.match(plain) or (_RULE.match(plain) and not _FORMULA.search(_uncommented(line))))


def _is_row(line: str, *, may_be_titles: bool) -> bool:
    plain = _plain(line)
    if not line.strip() or re.match(KEYWORD, plain) or re.search("->|<-|[↔⟷]", plain):
        return False
    if _COMMAND.fullmatch(line.strip()):
        return not _ASKS.search(plain) and not plain.startswith("digits") and plain[-1].isdigit()
    if re.match(PROBABILITY, plain):
        return may_be_titles and line[0].isspace() and not _is_statement(line)
    return ":" in plain or not _ASKS.search(plain) or (may_be_titles and bool(re.match(rf"{WORD}[\s,|]+\w", plain)))
