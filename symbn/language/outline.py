"""Which lines of a .bn file are rows of which table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from symbn.errors import SymbnError
from symbn.language.cells import is_number
from symbn.language.statements import Line, Statement, declared, parsed
from symbn.language.tokens import PROBABILITY, QUOTED, WORD, meaning
from symbn.language.vocabulary import fold, signed_state
from symbn.model.variable import Variable

_LABELLED = re.compile(rf"({QUOTED}|{WORD})\s*:")
_FIRST_CELL = re.compile(rf"{QUOTED}|[^\s,:|]+")
# A table's length depends on states that may be declared straight after another table, so it takes a second look.
_ROUNDS = 4


class Block(NamedTuple):
    """A statement and, if it opens a table, the lines that the table takes."""

    statement: Statement
    lines: Sequence[Line] = ()


def opens_table(statement: Statement) -> bool:
    return statement.kind in ("probability", "utility") and not (statement.ending == "=" and statement.rest)


def blocks(statements: Iterable[Statement]) -> list[Block]:
    """Give each table the lines that follow it until it is complete. Every other loose line is a declaration."""
    runs: list[tuple[Statement, list[Line]]] = []
    for statement in statements:
        if statement.kind == "loose" and runs and opens_table(runs[-1][0]):
            runs[-1][1].append(statement.line)
            continue
        statement = parsed(statement.line) if statement.kind == "loose" else statement
        first = [Line(statement.rest, statement.line.place)] if opens_table(statement) and statement.rest else []
        runs.append((statement, first))
    mentioned = {fold(mention.name) for statement, _ in runs for mention in statement.mentions}
    sure = _declarations(statement for statement, _ in runs)
    lengths = [len(lines) for _, lines in runs]
    for _ in range(_ROUNDS):
        after = [line for (_, lines), length in zip(runs, lengths, strict=True) for line in lines[length:]]
        known = _declarations(map(_tentative, after)) | sure
        before, lengths = lengths, [_length(statement, lines, known, mentioned) for statement, lines in runs]
        if lengths == before:
            break
    found = []
    for (statement, lines), length in zip(runs, lengths, strict=True):
        found.append(Block(statement, lines[:length]))
        found += [Block(_after_table(statement, line, mentioned)) for line in lines[length:]]
    return found


def _tentative(line: Line) -> Statement:
    try:
        return parsed(line)
    except SymbnError:
        return Statement("loose", line)


def _declarations(statements: Iterable[Statement]) -> dict[str, Variable]:
    """The declared variables by name, and by folded name. Mistakes are reported later, when no line is in doubt."""
    variables = []
    for statement in statements:
        try:
            variables += [declared(statement)] if statement.kind in ("declaration", "decision") else []
        except SymbnError:
            continue
    return {fold(each.name): each for each in variables} | {each.name: each for each in variables}


def _length(table: Statement, lines: Sequence[Line], known: Mapping[str, Variable], mentioned: set[str]) -> int:
    """How many of the lines after a table's head are its own. Only a line such as `T: 1, 0` can be anything else."""
    if len(lines) < 2:
        return len(lines)
    columns = [mention for mention in table.mentions[1:] if mention.state is None and not mention.sign]
    name = (columns or table.mentions)[0].name
    key = known.get(name) or known.get(fold(name)) or Variable(name)
    seen = set()
    for at, line in enumerate(lines):
        labelled = _LABELLED.match(line.text)
        if len(columns) > 1:
            if labelled and at:
                return at
            continue
        first = _FIRST_CELL.search(line.text)
        word = meaning(labelled[1] if labelled else first[0] if first else "")
        state = signed_state(key, word)
        if labelled and at:
            is_complete = len(seen) == len(key.states) or (
                not columns and is_number(lines[at - 1].text.split()[-1]) and not seen
            )
            if is_complete or (fold(word) in mentioned and (state is None or state in seen)):
                return at
        if state is not None and not (at == 0 and re.search(PROBABILITY, line.text)):
            seen.add(state)
    return len(lines)


def _after_table(table: Statement, line: Line, mentioned: set[str]) -> Statement:
    """A line after a complete table is a declaration, unless it looks like one row too many."""
    labelled = _LABELLED.match(line.text)
    cells = line.text[labelled.end() :].replace(",", " ").split() if labelled else []
    is_used = labelled is not None and fold(meaning(labelled[1])) in mentioned
    if cells and (line.place.column > table.line.place.column or not is_used):
        like_entries = all(map(is_number, cells)) and (is_used or len(cells) == 1 or not all(map(str.isdigit, cells)))
        if like_entries or (not is_used and line.place.column > table.line.place.column and _starts_line(line)):
            cause = f"the table of {table.mentions[0].name} is already complete, so this row is one too many"
            hint = "Remove it, or declare the parent's states. If it declares a variable, move it above the table."
            raise SymbnError(cause, line.place, hint)
    return parsed(line)


def _starts_line(line: Line) -> bool:
    place = line.place
    return not place.source.text[place.offset - place.column + 1 : place.offset].strip()
