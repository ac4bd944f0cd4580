"""Changing a text of facts at the prompt. A fact is known by what stands before its last `=`, or else by all of it."""

from symbn.errors import Source, SymbnError
from symbn.language.networks.loose import Said, reason, said_in, single_values
from symbn.language.networks.statements import SourceLine
from symbn.shells.editing import appended, rewritten


def is_facts(text: str) -> bool:
    return bool(reason(single_values(Source("", text))))


def add(old: str, new: str) -> tuple[str, list[str]]:
    """Append facts, in place of earlier ones about the same probability. Gives the text and what was replaced."""
    text, replaced = _without(old, new)
    return appended(text, new), replaced


def remove(text: str, fact: str) -> str:
    text, removed = _without(text, fact)
    if not removed:
        raise SymbnError(f"there is no fact {fact} to remove", hint="Name it as `show` has it, as in remove P(A or B).")
    return text


def _without(text: str, facts: str) -> tuple[str, list[str]]:
    """The text less what it says of the subjects of these facts, and the statements that went."""
    doomed, gone = set(map(_subject, said_in(Source("", facts)))) - {"facts"}, list[str]()

    def rest(line: SourceLine) -> str:
        said = list(said_in(Source("", line.text)))
        gone.extend(each.line.text for each in said if _subject(each) in doomed)
        kept = [each.line.text for each in said if _subject(each) not in doomed]
        return line.text if len(kept) == len(said) else "; ".join(kept)

    return rewritten(text, rest), gone


def _subject(said: Said) -> str:
    pieces = said.split(":" if said.kind == "declaration" else r"(?<![<>])=(?!.*=)(?=[^(]*$)")
    return "".join(pieces[0].split())
