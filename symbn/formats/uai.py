"""The UAI competitions' format. It has no names, so variables and states are called 0, 1, 2 and so on."""

import re
from collections.abc import Iterator
from itertools import islice

from symbn.errors import Place, Source, SymbnError, counted
from symbn.formats.drafting import findings_note, require_tables, transposed_note, unsupported
from symbn.model.draft import Draft, NodeDraft, TableDraft

_COMMENT = re.compile(r"#.*+|^[ \t]*+c\b.*+", re.MULTILINE)
_NAMED_SCOPE = re.compile(r"^(?:[0-9]++[ \t]++){2,}+#", re.MULTILINE)


class _Tokens:
    """The file's words, taken from the front."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.rest: Iterator[re.Match[str]] = re.finditer(r"\S+", _COMMENT.sub(lambda c: " " * len(c[0]), source.text))
        self.place: Place = source.at(0)

    def take(self, count: int, what: str) -> list[str]:
        taken = list(islice(self.rest, count))
        if taken:
            self.place = self.source.at(taken[-1].start(), len(taken[-1][0]))
        if len(taken) < count:
            raise SymbnError(
                f"the file ends before {what}", self.place, "Check the counts, and that the file is whole."
            )
        return [token[0] for token in taken]

    def integer(self, what: str) -> int:
        (token,) = self.take(1, what)
        if not (token.isascii() and token.isdigit() and len(token) < 16):
            raise SymbnError(f"expected {what}, but found {token[:40]}", self.place, "It should be a whole number.")
        return int(token)


def read_uai(source: Source) -> Draft:
    tokens = _Tokens(source)
    kind = tokens.take(1, "the word BAYES")[0].upper()
    if kind == "MARKOV":
        raise unsupported("this is a Markov network (MARKOV)", tokens.place)
    if kind != "BAYES":
        raise SymbnError(f"a UAI network starts with the word BAYES, not {kind[:40]}", tokens.place)

    nodes, room = [], len(source.text)
    for variable in range(tokens.integer("the number of variables")):
        size = tokens.integer(f"the number of states of variable {variable}")
        if (room := room - size) < 0:
            raise SymbnError(f"the file is too short to hold a table for {counted(size, 'state')}", tokens.place)
        nodes.append(NodeDraft(str(variable), list(map(str, range(size))), place=tokens.place))
    scopes = [_scope(tokens, len(nodes)) for _ in range(tokens.integer("the number of tables"))]
    tables = []
    for *parents, child in scopes:
        count, place = tokens.integer(f"the size of the table of {child}"), tokens.place
        tables.append(TableDraft(child, parents, tokens.take(count, f"the end of the table of {child}"), place=place))
    require_tables(nodes, tables)

    notes = transposed_note(tables) if _NAMED_SCOPE.search(source.text) else []
    if extra := next(tokens.rest, None):
        notes.append(f"the text after the last table, from line {source.at(extra.start()).line}, is not read")
    return Draft(nodes, tables, notes=notes)


def _scope(tokens: _Tokens, variables: int) -> list[str]:
    """A table's variables, the child last."""
    scope = []
    for _ in range(tokens.integer("the number of a table's variables")):
        if (variable := tokens.integer("a variable of a table")) >= variables:
            raise SymbnError(f"there is no variable {variable}", tokens.place, f"They are 0 to {variables - 1}.")
        scope.append(str(variable))
    if not scope:
        raise SymbnError("a table over no variables is not a conditional distribution", tokens.place)
    return scope


def evidence_note(evidence: Source) -> list[str]:
    """What an evidence file holds: a count, then pairs of variable and state, perhaps all after a count of samples."""
    numbers = evidence.text.split()
    pairs = numbers[1:] if len(numbers) % 2 else numbers[2:]
    return findings_note(zip(pairs[::2], pairs[1::2], strict=True), f"the evidence in {evidence.name}")
