"""Telling the statements that define a variable from rows and entries, without loading what reads them."""

import re

from symbn.language.networks.statements import Mention, Statement, mention_of, shared_with
from symbn.language.tokens import ANY_QUOTED, NUMBER, first_word, meaning
from symbn.model.vocabulary import fold

DEFINER = r"(?i)(noisy[-_ ]?(?:or|max)|deterministic)\s*\("
_TIME = r"\[ *(?:[0-9]+|t[-+− 0-9]*)\]|(?<=_)\{[^{}]*\}|(?<=_t)[-+]1\b"
TOKEN = rf"{NUMBER}|(?P<name>{ANY_QUOTED}|\w+(?:{_TIME})?)|\S"
"""A piece of arithmetic, in which a hyphen is a minus."""
_RIGHT_SIDE = r"(:?=)(?!=)\s*(\S.*)"
# What starts a rule, and cannot start the rest of a row or a title such as `B = T  0.9`.
_TERM = r"(?i)not\b|\w*\(|\S+\s+(?:(?:and|or|in|[-+−])\s|[*/<>=!≤≥≠∧∨&])|\w+[+*/]"


def names_in(text: str) -> list[str]:
    return [meaning(found[0]) for found in re.finditer(TOKEN, text) if found["name"]]


def as_rule(statement: Statement, table: Statement | None) -> Statement:
    """A loose line as a rule, if it is one. Under a `table`, `X = …` is a row if X is in that table's head."""
    text = statement.line.text
    if statement.kind != "loose" or "=" not in text:
        return statement
    word, after = first_word(text)
    if not word or not (found := re.fullmatch(_RIGHT_SIDE, after)):
        return statement
    name, (sign, rest) = meaning(word), found.groups()
    if table is not None and sign == "=":
        is_in_head = any(fold(mention.name) == fold(name) for mention in table.mentions)
        if ":" in re.sub(ANY_QUOTED, "", rest) or (is_in_head and not re.match(_TERM, rest)):
            return statement
    # `X[t-1]` may be named nowhere else.
    place, timed = statement.line.place, [each for each in names_in(rest) if re.search(_TIME, each)]
    mentions = [mention_of(word, place), *(Mention(each, False, place) for each in timed)]
    return Statement("rule", statement.line, mentions, rest=rest)


def is_definition(statement: Statement, is_alone: bool) -> bool:
    """Whether `P(Y | …) = …` gives the whole table: by a form such as noisy-or, or by a formula in the parents.

    Beside other entries of that table, a word that is spelt as a parent is a letter.
    """
    _, *parents = statement.mentions
    rest = statement.rest
    if statement.ending != "=" or not rest.strip("0123456789., ") or shared_with(statement):
        return False
    if re.match(DEFINER, rest):
        return True
    if not is_alone or any(parent.sign or parent.state is not None for parent in parents):
        return False
    return not {parent.name for parent in parents}.isdisjoint(names_in(rest))
