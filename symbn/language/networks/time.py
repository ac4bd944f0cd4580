"""Time in the names of a .bn file: `Rain[t-1]`, `Rain_t-1`, `Rain_{t-1}` and `Rain[0]`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from unicodedata import digit

from msgspec.structs import replace

from symbn.errors import Place, SymbnError, listing
from symbn.language.networks.statements import Mention, Statement
from symbn.language.tokens import WORDS, is_quoted, meaning
from symbn.model.model import Model, Moment
from symbn.model.spelling import name_text
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import fold
from symbn.patterns import regex

_TIMED = regex(r"(.+?)(?:\[|_\{|_)\s*(?:t\s*(?:([-+])\s*([0-9]{1,9}))?|([0-9]{1,9}))\s*[]}]?")  # Rain[t-1] or Rain_0
_RELATIVE = regex(r"[\[{_] *t\b")
_NUMBERED = regex(r"(.+?)([01₀₁])")  # Rain0


def moments_in(statements: Sequence[Statement], names: Iterable[str]) -> dict[str, Moment]:
    """The time of each name that has one, if the file has slices.

    It has them if a name ends like `[t]`, or if one like `Rain_t-1` is nowhere defined. Quotes keep a name as it is.
    """
    mentioned = [m.name for m in _mentions(statements) if "t" in m.name and _RELATIVE.search(m.name) and not m.quoted]
    relative = {name: moment for name in dict.fromkeys(mentioned) if (moment := _moment(name)) and moment.relative}
    if not relative:
        return {}
    defined = {fold(m.name) for s in statements for m in (s.mentions if s.kind == "arcs" else s.mentions[:1])}
    # In a rule, `Y_t-1` could be a subtraction, unless the rule is for `Y_t`.
    heads = {mention.name for statement in statements for mention in statement.mentions}
    heads |= {f"{statement.mentions[0].name}-1" for statement in statements if statement.kind == "rule"}
    undefined = (name for name in relative if name in heads and fold(name) not in defined and relative[name].time)
    is_plain = any(name[-1] in "]}" or (name in heads and relative[name].time > 0) for name in relative)
    if not is_plain and not any(undefined):
        return {}
    for statement in (statement for statement in statements if statement.confounded):
        hint = "Name the common cause: U[t] for one in each slice, or U for one that they share."
        raise SymbnError("<-> cannot be used with time slices", statement.line.place, hint)
    bases = {fold(moment.base) for moment in relative.values()}
    found = {name: moment for name in names if fold(name) not in bases and (moment := _moment(name))}
    found = {name: moment for name, moment in found.items() if fold(moment.base) in bases or name[-1] == "]"}
    # A name is spelt as it is with a capital, if it ever is.
    spellings = {fold(base): base for base in sorted((moment.base for moment in found.values()), reverse=True)}
    return {name: moment._replace(base=spellings[fold(moment.base)]) for name, moment in found.items()}


def _mentions(statements: Sequence[Statement]) -> Iterator[Mention]:
    """The names in the heads of statements, and those with a time in rules."""
    for statement in statements:
        yield from statement.mentions
        for word in WORDS.findall(statement.rest) if statement.kind == "rule" else ():
            if not is_quoted(word) and _moment(meaning(word)):
                yield Mention(meaning(word), False, statement.line.place)


def _moment(name: str) -> Moment | None:
    if found := _TIMED.fullmatch(name):
        base, sign, steps, number = found.groups()
        return Moment(base, int(number)) if number else Moment(base, int(sign + steps) if steps else 0, relative=True)
    return Moment(found[1], digit(found[2])) if (found := _NUMBERED.fullmatch(name)) else None


def in_every_slice(known: Mapping[str, Variable], statements: Sequence[Statement]) -> dict[str, Variable]:
    """The declared variables by name, with those that are their other slices."""
    moments = moments_in(statements, [mention.name for statement in statements for mention in statement.mentions])
    if not moments:
        return dict(known)
    declared = {fold(moments[name].base if name in moments else name): variable for name, variable in known.items()}
    others = {name: declared[fold(moment.base)] for name, moment in moments.items() if fold(moment.base) in declared}
    named = {key: replace(variable, name=name) for name, variable in others.items() for key in (name, fold(name))}
    return named | dict(known)


def with_slices(
    statements: Sequence[Statement], variables: dict[str, tuple[Variable, Place]]
) -> dict[str, tuple[Variable, Place]]:
    """The file's variables, with those like `Rain[t-1]` that are only mentioned. One name has one set of states."""
    mentions = {mention.name: mention for mention in _mentions(statements)}
    if not (moments := moments_in(statements, [*variables, *mentions])):
        return variables
    bases = {fold(moment.base) for moment in moments.values()}
    states: dict[str, tuple[str, ...]] = {}
    for name, (variable, place) in variables.items():
        base = fold(moments[name].base if name in moments else name)
        if base in bases and variable.long_name:
            raise SymbnError(f"{name} is in time slices, so it cannot have a long name", place, "Use one name for it.")
        if base in bases and states.setdefault(base, variable.states) is BOOLEAN:
            states[base] = variable.states
        elif base in bases and variable.states is not BOOLEAN and variable.states != states[base]:
            cause = f"{name} has other states than in another slice, where they are {listing(states[base], 40)}"
            raise SymbnError(cause, place, "Declare them once, with no time in the name.")
    known = set(map(fold, variables))
    mentioned = {fold(name): name for name in moments if fold(name) not in known and fold(moments[name].base) in states}
    every = variables | {name: (Variable(name), mentions[name].place) for name in mentioned.values()}
    return {
        name: (replace(variable, states=states[fold(moments[name].base)]) if name in moments else variable, place)
        for name, (variable, place) in every.items()
        if name in moments or fold(name) not in bases
    }


def template_text(template: Model, text: str) -> str:
    """A template's text, from that of any other model: times are not in quotes, and `Rain_t-1` is not declared."""
    for variable, moment in template.moments.items():
        name = template.names[variable]
        if moment.relative and moment.time < 0 and template.tables[variable] is None:
            text = re.sub(rf"(?m)^{re.escape(name_text(name))}: .*\n", "", text)
        text = text.replace(name_text(name), name)
    return text
