"""Whether a script claims a formula, or only asks, supposes or denies it. The words around it tell."""

import re
from typing import Literal, TypeAlias

Stance: TypeAlias = Literal["claimed", "asked", "wanted", "supposed"]
"""A denial counts as asked, and a condition as wanted. What is supposed may be used after its line."""

_START = r"(?:^|[.?:;] )\W*(?:to )?"
_FILLER = r"(?:[ ,:]+(?:that|now|instead|first|to|for|contradiction|we|it|true|the case|have|had|make|get))*[ ,:;]*$"
_SUPPOSING = re.compile(rf"(?i)\b(?:suppos(?:e|ing)|assum(?:e|ing)|let|imagine|hypothesis){_FILLER}")
_ASKING = re.compile(
    rf"(?i)(?:{_START}(?:is|does|are|check|test)|\b(?:whether|(?:check|see) if|not (?:true|have|the case))){_FILLER}"
    r"|\b(?:if\b[^.]*(?:independent|⊥|were)|independen\w+ (?:means|requires))[^.]*$"
)
_WANTING = re.compile(
    rf"(?i)(?:{_START}(?:for|at|min|max|nearest|just past|try|set|(?-i:Where))"
    rf"|\b(?:iff?|when|unless|solv(?:e|ing)|tune|needs?|wants?|requires?|must have|would have|setting)){_FILLER}"
)
_DOUBTING = re.compile(
    r"(?i)\s*\?|[\s,;:.–—]*(?:(?:which |this |that )?(?:is )?(?:an? )?(?:false|not (?:true|guaranteed)|contradiction)\b"
    r"|[✗✘]|no\W*$|fails|does not hold|to hold|only if|iff\b|without the arcs)"
)
_DENYING = re.compile(r"(?<!= )\b(?:No[:.]|Not (?:guaranteed|independent))")
_OTHER_TABLES = re.compile(r"(?i)counter-?example|tables\s+on\s+the\s+same\s+arcs|these\s+tables,\s+the\s+sides")
_RETRACTING = re.compile(r"(?i)\b(?:but|however|in fact|actually)\b")


def stance_of(before: str, after: str) -> Stance:
    """From the words on each side of a formula."""
    before = before[-100:]
    if _SUPPOSING.search(before):
        return "supposed"
    if _ASKING.search(before) or _DOUBTING.match(after):
        return "asked"
    return "wanted" if _WANTING.search(before) else "claimed"


def answers_no(text: str) -> bool:
    """Whether it gives a verdict of no, so that its title was a question."""
    return bool(_DENYING.search(text))


def retracts(before: str) -> bool:
    """Whether these words end what was supposed."""
    return bool(_RETRACTING.search(before))


def on_other_tables(text: str) -> range:
    """The lines of a counterexample, which runs to the end."""
    found, end = _OTHER_TABLES.search(text), text.count("\n") + 2
    return range(text.count("\n", 0, found.start()) + 1 if found else end, end)
