"""Names, events and entries as text. Whatever is spelt here can be typed."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from unicodedata import normalize

from symbn.algebra.digits import exact_text
from symbn.model.events import (
    EACH,
    Amount,
    And,
    Apply,
    Compare,
    Event,
    Is,
    Not,
    Or,
    Revision,
    Soft,
    Term,
    Value,
    as_written,
    bounds_of,
    conjuncts,
)
from symbn.model.model import Model
from symbn.model.table import Entry
from symbn.model.variable import Variable

ESCAPES = {'"': '"', "\\": "\\", "n": "\n", "r": "\r", "t": "\t"}
"""What may follow a backslash inside quotes, and what it stands for."""

SUM, PRODUCT, SIGNED, POWER, ATOM = range(5)
"""How tightly each kind of formula binds."""

_LEVELS = {"+": SUM, "*": PRODUCT, "/": PRODUCT, "-": SIGNED, "^": POWER}
_ESCAPED = {character: f"\\{code}" for code, character in ESCAPES.items()}
_NAME = re.compile(r"(?!not\b)(?!\d)\w+(?:(?<!\b[Ppℙ])(?<!\bPr)\[(?:[0-9]+|inf)\])?'*")
_STATE = re.compile(r"[-+]?\w+(?:[-.]\w+)*")


def quote(text: str) -> str:
    """Any string in quotes, on one line, such that `meaning` gives it back even after `composed`."""
    stable = composed(text) == text and text.isprintable()
    inside = (
        _ESCAPED.get(each) or (each if each.isprintable() and (stable or each.isascii()) else f"\\u{{{ord(each):x}}}")
        for each in text
    )
    return f'"{"".join(inside)}"'


def composed(text: str) -> str:
    """The text with each accent in one piece, so that names that look the same are the same."""
    return normalize("NFC", text)


def name_text(name: str) -> str:
    """A variable's name, in quotes only if it needs them."""
    return name if _NAME.fullmatch(name) and composed(name) == name else quote(name)


def bare_text(model: Model, variable: int) -> str:
    """A name where a state could stand too. Quotes then say that it is the variable."""
    name = model.names[variable]
    is_state = any(owner != variable for owner, _ in model.words.rivals(name))
    return quote(name) if is_state else name_text(name)


def _index(model: Model, variable: int, state: int) -> str:
    """An index: the variable's own name, with its primes."""
    name, primes = model.names[variable], "'" * (EACH - state)
    return (quote(name) if primes and name + primes in model.positions else bare_text(model, variable)) + primes


def state_text(state: str) -> str:
    """A state's name, in quotes only if it needs them.

    >>> state_text("0-3_days"), state_text("<5")
    ('0-3_days', '"<5"')
    """
    return state if _STATE.fullmatch(state) and composed(state) == state else quote(state)


def arc_text(parent: str, child: str) -> str:
    return f"{name_text(parent)} -> {name_text(child)}"


def declaration_text(name: str, states: Iterable[str]) -> str:
    """`Sky: sun, rain`."""
    return f"{name_text(name)}: {', '.join(map(state_text, states))}"


def assignment_text(pairs: Iterable[tuple[str, str]]) -> str:
    """`B = T, E = F`, from the names of variables and of states."""
    return ", ".join(f"{name_text(name)} = {state_text(state)}" for name, state in pairs)


def setting_text(variables: Iterable[Variable], states: Iterable[int]) -> str:
    """The same for variables and the positions of their states."""
    return ", ".join(_literal(variable, (state,)) for variable, state in zip(variables, states, strict=True))


def settings_text(model: Model, pairs: Iterable[tuple[int, int]]) -> str:
    """The same for pairs of a variable and a state."""
    return ", ".join(term_text(model, Is(variable, (state,))) for variable, state in pairs)


def row_text(child: str, parents: Sequence[Variable], states: Iterable[int]) -> str:
    """`P(A | B = T, E = F)`."""
    return _conditional(name_text(child), setting_text(parents, states))


def model_row_text(model: Model, variable: int, row: Iterable[int], state: int | None = None) -> str:
    """The name of a row of a variable's table or, with a state, of one entry."""
    head = bare_text(model, variable) if state is None else _literal(model.variables[variable], (state,))
    return _conditional(head, settings_text(model, zip(model.graph.parents[variable], row, strict=True)))


def table_text(model: Model, variable: int) -> str:
    """`P(A | B, E)`."""
    *parents, child = (bare_text(model, each) for each in model.families[variable])
    return _conditional(child, ", ".join(parents))


def unknown_text(model: Model, unknown: Entry | str) -> str:
    """A letter, or an entry such as `P(A = T | B = F)`. An entry's own symbol is written as that entry."""
    unknown = model.symbols.get(unknown, unknown) if isinstance(unknown, str) else unknown
    return unknown if isinstance(unknown, str) else model_row_text(model, *unknown)


def event_text(model: Model, event: Event) -> str:
    """`J = T, (M = T or E = T)`; nothing for the event that always holds."""
    return ", ".join(term_text(model, part, bracket_or=len(conjuncts(event)) > 1) for part in conjuncts(event))


def term_text(model: Model, term: Term, *, bracket_or: bool = False) -> str:
    """An event or a term, with no commas outside its brackets."""
    match term:
        case Is(variable, (0,)) if variable in model.reports:
            return term_text(model, model.reports[variable])
        case Soft(variable, weights):
            texts = [exact_text(weight) if isinstance(weight, Fraction) else str(weight) for weight in weights]
            if isinstance(term, Revision) and (stated := term.stated):
                pairs = zip(stated, texts, strict=False)
                return ", ".join(f"P({term_text(model, event)}) = {text}" for event, text in pairs)
            name = name_text(model.names[variable])
            return f"{f'P({name}) =' if isinstance(term, Revision) else f'{name} ~'} ({', '.join(texts)})"
        case Is(variable, states) if ends := bounds_of(model.variables[variable], states):
            name, (low, high) = bare_text(model, variable), ends
            return f"{low} <= {name} <= {high}" if low and high else f"{name} >= {low}" if low else f"{name} <= {high}"
        case Is(variable, states):
            if min(states, default=0) <= EACH:
                return _index(model, variable, states[0])
            return _literal(model.variables[variable], states)
        case Not(part):
            return f"not ({term_text(model, part)})"
        case And(parts):
            return " and ".join([term_text(model, part, bracket_or=True) for part in parts])
        case Or(parts):
            text = " or ".join([term_text(model, part) for part in parts])
            return f"({text})" if bracket_or else text
        case Compare(left, relation, right):
            first, second = _operand(model, left, SUM), _operand(model, right, SUM)
            # Without brackets, `A = T` is about a state, and `-X = 1` denies `X = 1`.
            if isinstance(left, Is | Value) and isinstance(right, Is | Value) and relation in ("=", "!="):
                own, other = model.variables[left.variable], model.names[right.variable]
                is_state = own.find(other) is not None or other.casefold() == own.name.casefold()
                second = f"({second})" if is_state and second[0] != "(" else second
            elif isinstance(left, Apply) and left.operator == "-" and relation in ("=", "!="):
                first = f"-({_operand(model, left.operands[0], SUM)})"
            return f"{first} {relation} {second}"
        case Value(variable):
            return bare_text(model, variable)
        case Apply("+" | "*" as operator):
            least = PRODUCT if operator == "+" else SIGNED
            return "".join(f" {sign} {_operand(model, each, least)}" for sign, each in as_written(term))[3:]
        case Apply("-", (operand,)):
            return f"-{_operand(model, operand, POWER)}"
        case Apply("/", (operand,)):
            return f"1 / {_operand(model, operand, SIGNED)}"
        case Apply("^", (base, exponent)):
            return f"{_operand(model, base, ATOM)}^{_operand(model, exponent, SIGNED)}"
        case Apply(function, operands):
            return f"{function}({', '.join(_operand(model, each, SUM) for each in operands)})"
        case _:
            return exact_text(Fraction(term))


def _operand(model: Model, term: Term, least: int) -> str:
    if isinstance(term, Is) and term.states == (model.variables[term.variable].true,):
        return bare_text(model, term.variable)
    text = term_text(model, term)
    if isinstance(term, Amount):
        level = PRODUCT if "/" in text else SIGNED if term < 0 else ATOM
    else:
        level = _LEVELS.get(term.operator, ATOM) if isinstance(term, Apply) else ATOM if isinstance(term, Value) else -1
    return text if level >= least else f"({text})"


def _literal(variable: Variable, states: tuple[int, ...]) -> str:
    name, words = name_text(variable.name), variable.states
    if len(states) == 1:
        return f"{name} = {state_text(words[states[0]])}"
    if states and len(states) == len(words) - 1:
        return f"{name} != {state_text(words[min(set(range(len(words))).difference(states))])}"
    return f"{name} in {{{', '.join(state_text(words[state]) for state in states)}}}"


def _conditional(head: str, given: str) -> str:
    return f"P({head} | {given})" if given else f"P({head})"
