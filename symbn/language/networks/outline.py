"""Which lines of a .bn file are rows of which table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from symbn import limits
from symbn.errors import LimitError, SymbnError
from symbn.language.networks.cells import is_number
from symbn.language.networks.implied import as_known, implied
from symbn.language.networks.spotting import as_rule
from symbn.language.networks.statements import RANGE, SourceLine, Statement, declared, parsed
from symbn.language.networks.tables import OTHERWISE
from symbn.language.networks.time import in_every_slice, moments_in
from symbn.language.tokens import PROBABILITY, QUOTED, WORD, first_word, meaning
from symbn.model.spelling import name_text
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import fold, signed_state
from symbn.patterns import regex

_SEVERAL = regex(rf"((?:(?:{QUOTED}|{WORD})\s*,\s*)+(?:{QUOTED}|{WORD}))\s*:(.+)")
_INDENT = regex(r"[^\S\n]+")
_CELL = regex(rf"{QUOTED}|[^\s,:|]+")
# A table's length depends on states that may be declared straight after another table, so it takes a second look.
_ROUNDS = 4


class Section(NamedTuple):
    """A statement and, if it opens a table, the lines that the table takes."""

    statement: Statement
    lines: Sequence[SourceLine] = ()


def opens_table(statement: Statement) -> bool:
    return statement.kind in ("probability", "joint", "utility") and not (statement.ending == "=" and statement.rest)


def blocks(statements: Iterable[Statement]) -> list[Section]:
    """Give each table the lines that follow it until it is complete. Every other loose line is a declaration."""
    runs: list[tuple[Statement, list[SourceLine]]] = []
    for statement in statements:
        statement = as_rule(statement, runs[-1][0] if runs and opens_table(runs[-1][0]) else None)
        # `P(J)` straight under `P(J | A):` is the title of a column.
        is_bare = statement.kind in ("probability", "joint") and statement.ending in ")]"
        is_title = is_bare and bool(runs) and not runs[-1][1]
        if (statement.kind == "loose" or is_title) and runs and opens_table(runs[-1][0]):
            runs[-1][1].append(statement.line)
            continue
        statement = parsed(statement.line) if statement.kind == "loose" else statement
        first = [SourceLine(statement.rest, statement.line.place)] if opens_table(statement) and statement.rest else []
        runs.append((statement, first))
    heads = [statement for statement, _ in runs]
    names = [mention.name for statement in heads for mention in statement.mentions]
    mentioned = {*map(fold, names), *(fold(moment.base) for moment in moments_in(heads, names).values())}
    sure = _declarations(statement for statement, _ in runs)
    # A rule's states are not known yet, so a spare one keeps any table over it from seeming complete.
    ruled = {fold(s.mentions[0].name): Variable("", (*BOOLEAN, "")) for s, _ in runs if s.kind == "rule"}
    lengths = [len(lines) for _, lines in runs]
    for _ in range(_ROUNDS):
        after = [line for (_, lines), length in zip(runs, lengths, strict=True) for line in lines[length:]]
        known = ruled | in_every_slice(_declarations(Statement("loose", line) for line in after) | sure, heads)
        with suppress(SymbnError):
            tables = [(statement, lines[:length]) for (statement, lines), length in zip(runs, lengths, strict=True)]
            known = in_every_slice(known | _declarations(implied(tables, known)), heads)
        before, lengths = lengths, [_length(statement, lines, known, mentioned) for statement, lines in runs]
        if lengths == before:
            break
    found = []
    for (statement, lines), length in zip(runs, lengths, strict=True):
        found.append(Section(statement, lines[:length]))
        found += [Section(_after_table(statement, line, mentioned)) for line in lines[length:]]
    return [Section(each, lines) for statement, lines in found for each in _one_by_one(statement)]


def with_implied(sections: Sequence[Section]) -> list[Section]:
    """Put a declaration before each statement that names the states of a variable that has none."""
    heads = [statement for statement, _ in sections]
    more = implied(sections, in_every_slice(_declarations(heads), heads))
    before: dict[int, list[Section]] = {}
    for statement in more:
        before.setdefault(statement.line.place.offset, []).append(Section(statement))
    return [each for section in sections for each in (*before.pop(section.statement.line.place.offset, ()), section)]


def _one_by_one(statement: Statement) -> list[Statement]:
    """`D1, D2: 1..6` is two declarations."""
    if statement.kind != "declaration" or len(statement.mentions) == 1:
        return [statement]
    return [
        replace(statement, mentions=[m], line=statement.line._replace(text=f"{name_text(m.name)}: {statement.rest}"))
        for m in statement.mentions
    ]


def _declarations(statements: Iterable[Statement]) -> dict[str, Variable]:
    """The declared variables by name, and by folded name. Mistakes are reported later, when no line is in doubt."""
    variables: list[Variable] = []
    room = limits.FILE_RANGE_STATES
    for statement in statements:
        with suppress(SymbnError):
            statement = parsed(statement.line) if statement.kind == "loose" else statement
            if statement.kind in ("declaration", "decision"):
                for variable in map(declared, _one_by_one(statement)):
                    variables.append(variable)
                    if RANGE.search(statement.rest) and (room := room - len(variable.states)) < 0:
                        break
        if room < 0:
            cause = f"the ranges in this file are past the limit of {limits.FILE_RANGE_STATES:,} states in all"
            raise LimitError(cause, statement.line.place)
    return {fold(each.name): each for each in variables} | {each.name: each for each in variables}


def _length(table: Statement, lines: Sequence[SourceLine], known: Mapping[str, Variable], mentioned: set[str]) -> int:
    """How many of the lines after a table's head are its own. Only a line such as `T: 1, 0` can be anything else."""
    if len(lines) < 2:
        return len(lines)
    family = [as_known(mention.name, known) for mention in table.mentions]
    lines = lines[: next((at for at, line in enumerate(lines) if _declares_several(line, family, mentioned)), None)]
    columns = [mention for mention in table.mentions[1:] if mention.state is None and not mention.sign]
    key = as_known((columns or table.mentions)[0].name, known)
    if len(columns) > 1 or table.kind == "joint":
        labels = ((at, word) for at, word in enumerate(map(_label, lines)) if at and word)
        if table.kind == "joint":  # The rows of a grid have one label.
            return next((at for at, word in labels if fold(meaning(word)) in mentioned), len(lines))
        return next((at for at, word in labels if fold(word) not in OTHERWISE - mentioned), len(lines))
    seen: set[int] = set()
    is_complete = is_foreign = False
    for at, line in enumerate(lines):
        labelled = _label(line)
        cells = [labelled] if labelled else _CELL.findall(line.text) or [""]
        word = meaning(cells[0])
        state = signed_state(key, word)
        is_due = state is not None and state not in seen and not is_foreign
        if labelled and at and (is_complete or (not is_due and fold(word) in mentioned)):
            return at
        if not at and (re.search(PROBABILITY, line.text) or not (labelled or is_number(cells[-1]))):
            continue  # Column titles, perhaps.
        if state is not None:
            seen.add(state)
        # A row that fits none of the states shows that their declaration is still to come.
        is_foreign |= state is None
        is_whole_row = not columns and not labelled and is_number(word) and (state is None or len(cells) == 1)
        is_complete |= (
            is_whole_row or (state is None and fold(word) in ("*", *OTHERWISE)) or len(seen) == len(key.states)
        )
    return len(lines)


def _label(line: SourceLine) -> str:
    """The word before the colon, if there is just one."""
    word, rest = first_word(line.text)
    return word if rest.startswith(":") else ""


def _declares_several(line: SourceLine, family: Sequence[Variable], mentioned: set[str]) -> bool:
    """Whether a line such as `X, Y: a, b` has variables before its colon and states after it, and so is no row."""
    if "." in line.text and ".." not in line.text:
        return False
    found = _SEVERAL.fullmatch(line.text)
    if found is None or RANGE.search(found[2]):
        return found is not None
    names = list(map(meaning, _CELL.findall(found[1])))
    if "," not in found[2] or not mentioned.issuperset(map(fold, names)):
        return False
    return any(all(signed_state(variable, name) is None for variable in family) for name in names)


def _after_table(table: Statement, line: SourceLine, mentioned: set[str]) -> Statement:
    """A line after a complete table is a declaration, unless it looks like one row too many."""
    if label := _label(line):
        cells = line.text[len(label) :].partition(":")[2].replace(",", " ").split()
        is_used, are_numbers = fold(meaning(label)) in mentioned, all(map(is_number, cells))
        if _indent(line) > _indent(table.line):
            is_row = are_numbers or not is_used
        else:
            is_row = are_numbers and not is_used and (len(cells) == 1 or not all(map(_is_whole, cells)))
        if cells and is_row:
            cause = f"the table of {table.mentions[0].name} is already complete, so this row is one too many"
            hint = "Remove it, or declare the parent's states. If it declares a variable, move it above the table."
            raise SymbnError(cause, line.place, hint)
    return parsed(line)


def _is_whole(number: str) -> bool:
    return number.lstrip("-+−").isdigit()


def _indent(line: SourceLine) -> int:
    """The indentation of the line of the file that a statement is in."""
    found = _INDENT.match(line.place.source.text, line.place.offset - line.place.column + 1)
    return len(found[0]) if found else 0
