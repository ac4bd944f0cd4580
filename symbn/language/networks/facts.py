"""Reading loose facts, whose events and formulas are those of questions."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import cast

from msgspec.structs import replace

from symbn import limits
from symbn.algebra.digits import exact_text, read_number
from symbn.errors import IncompleteError, LimitError, Place, SymbnError
from symbn.graph.dag import Dag
from symbn.language.networks.cells import read_cells
from symbn.language.networks.loose import Said, event_names, stated_variables
from symbn.language.networks.slips import compounds, lookalikes
from symbn.language.questions import read_event, read_expression, read_terms
from symbn.language.terms import COMPARATORS
from symbn.language.tokens import (
    APART,
    BAR,
    CALL,
    LETTER,
    PROBABILITY,
    PROPERTY,
    QUOTED,
    RELATION,
    SETS,
    located,
    outside,
    split_outside,
    within,
)
from symbn.model.events import ALWAYS, Event, Is, all_of, any_of, conjuncts, negation, variables_of
from symbn.model.expressions import ONE, variables_in, whole_number
from symbn.model.facts import Compared, Fact, MutuallyIndependent, NoGraph
from symbn.model.model import Model, bare
from symbn.model.questions import Expression, Number, Operation, Probability
from symbn.model.variable import Variable
from symbn.model.vocabulary import Vocabulary, fold, unnegated

_ZERO = whole_number(0)
_FORMS = "A fact compares probabilities, as P(A or B) = 0.6 does, or is an independence, as A _|_ B | C is."


def read_facts(said: Sequence[Said], reason: str) -> Model:
    """The model of some statements. It is for the solver to find whether they conflict."""
    note = f"this is read as facts about one unknown distribution, not as a network, since {reason}"
    stated = [each for each in said if each.kind not in ("facts", "declaration")]
    for kind, line, _ in stated:
        if kind in ("let", "rule", "other"):
            cause = "this is not a fact, and among facts there are no tables, arcs, rules or letters"
            hint = "In place of a rule, put its event in the question." if kind == "rule" else _FORMS
            raise SymbnError(cause, line.place, f"{hint}\nNote: {note}.")
    if not stated:
        raise IncompleteError("there are no facts yet", said[0].line.place, _FORMS)
    if len(stated) > limits.FACT_CONDITIONS:
        raise LimitError(f"there are more than {limits.FACT_CONDITIONS} facts, the limit", hint=f"Note: {note}.")
    if not (variables := _variables(stated_variables(said), stated)):
        raise SymbnError("this fact names no variable", stated[0].line.place, _FORMS)
    model = bare(variables)
    facts = []
    for each in stated:
        try:
            with located(each.line.place):
                parts = tuple(_comparisons(model, each) if each.kind == "comparison" else _property(model, each))
        except SymbnError as error:
            if re.search(r"\^\s*[cC]\b|ᶜ|[\w')]\s+[Uun]\s+[\w(]", each.line.text):
                error.hint = "Write a union as A or B, an intersection as A and B, and a complement as A' or not A."
            raise
        facts.append(Fact(parts, frozenset(v for part in parts for v in _mentioned(part)), each.line.place))
    return replace(model, graph=cast(Dag, NoGraph()), facts=tuple(facts), notes=(note,))


def _mentioned(part: Compared | MutuallyIndependent) -> Iterator[int]:
    if isinstance(part, MutuallyIndependent):
        yield from (*sum(part.groups, ()), *part.each, *variables_of(part.given))
    else:
        yield from (*variables_in(part.left), *variables_in(part.right))


def _events(said: Said) -> list[str]:
    """The parts of a statement that name variables."""
    if said.kind == "comparison":
        return [said.line.text[slice(*found.span(1))] for found in re.finditer(rf"{PROBABILITY}(□*)", said.outside)]
    groups, _, _, given = _sides(said)
    return [*groups, given]


def _variables(declared: list[Variable], stated: Sequence[Said]) -> tuple[Variable, ...]:
    """Any other name is a Boolean, but a likely slip makes no new variable."""
    words, places = Vocabulary(declared), dict[str, tuple[str, Place]]()
    named = [[name for event in _events(each) for name in event_names(event)] for each in stated]
    for each, names in zip(stated, named, strict=True):
        for name in names:
            is_state = any(words.owners_in_any_case(sign + name) for sign in ("", "+", "-"))
            is_best = fold(name) not in places or (places[fold(name)][0].islower() and not name.islower())
            if is_best and not is_state and words.variable(name) is None:
                places[fold(name)] = name, within(each.line.place, name)
    new = [name for name, _ in places.values()]
    known = [*new, *(variable.name for variable in declared), *words.states]
    for name, other in lookalikes(new[::-1], known):
        if not any({fold(name), fold(other)} <= set(map(fold, names)) for names in named):
            hint = f"Did you mean {other}? Use one spelling everywhere, or declare both if they are two variables."
            raise SymbnError(f"{name} is written here, but {other} elsewhere", places[fold(name)][1], hint)
    made_of_others = compounds(new, known)
    for name, place in places.values():
        plain = unnegated(name)
        if name in made_of_others or (plain and fold(plain) in map(fold, known)):
            example = f"not {plain}" if plain else "A and not B, or A ∪ B'"
            hint = f"Write an event as in {example}. If it is another variable, declare it as {name}: T, F."
            raise SymbnError(f"{name} would be a new variable, not an event made of the others", place, hint)
    return *declared, *map(Variable, new)


def _comparisons(model: Model, said: Said) -> Iterator[Compared | MutuallyIndependent]:
    """`0.2 <= P(A) <= 0.4` and `P(A) = P(B) = 0.3` are two each."""
    pieces = said.split(RELATION)
    sides = [_side(model, text, said.line.place) for text in pieces[::2]]
    for left, sign, right in zip(sides, pieces[1::2], sides[1:], strict=False):
        if (relation := COMPARATORS.get(sign, "!=")) == "!=":
            raise SymbnError(f"a fact cannot use {sign}", within(said.line.place, sign), "Use =, <, <=, > or >=.")
        yield _as_independence(model, compared := Compared(left, relation, right)) or compared


def _side(model: Model, text: str, place: Place) -> Expression:
    if re.search(PROBABILITY, text):
        if not re.search(rf"(?<![\d.]){LETTER}", re.sub(CALL, "", outside(text))):
            return read_expression(model, text)
    elif len(cells := read_cells(text, None, place)) != 1:
        raise SymbnError("a fact gives one value", within(place, text), "Give each state a line, as in P(X = a) = 0.2.")
    elif isinstance(cell := cells[0], str | Fraction):
        value = read_number(cell) if isinstance(cell, str) else cell
        return Number(value, exact_text(value))
    hint = "To find an unknown probability, leave its line out and ask for it. To relate two, write P(A) = 2 P(B)."
    raise SymbnError("facts are in numbers, and cannot have letters", within(place, text), hint)


def _as_independence(model: Model, compared: Compared) -> MutuallyIndependent | None:
    """For two Booleans, `P(A, B) = P(A) P(B)` is the same as `A _|_ B`, whose working is better."""
    match compared:
        case Probability(both, given=z), "=", Operation(Probability(x, given=a), (("*", Probability(y, given=b)),)):
            variables = variables_of(both)
            halves = all(isinstance(e, Is) and model.sizes[e.variable] == 2 * len(e.states) == 2 for e in (x, y))
            if z == a == b == ALWAYS and halves and len(variables) == 2 and set(conjuncts(both)) == {x, y}:
                return MutuallyIndependent((variables[:1], variables[1:]))
    return None


def _sides(said: Said) -> tuple[list[str], str, str, str]:
    """The sides, adverb, property and condition of `A _|_ B | C`, `A and B are independent` or `exclusive(A, B)`."""
    text, how, what = said.line.text, "", "independent"
    if sign := re.search(SETS, said.outside):
        return said.split(SETS)[::2], "", "empty" if "=" in sign[0] else "nested", ""
    if call := re.fullmatch(rf"{PROPERTY}\s*\((.*)\)", text):
        text, how, what = call[3], call[1] or "", call[2]
    elif worded := re.search(rf"(?i)\s+(?:are\s+|is\s+)?(?:conditionally\s+)?{PROPERTY}(\s+of\b)?", said.outside):
        how, what = worded[1] or "", worded[2]
        if not worded[3] and not re.match(rf"\s*(?:{BAR}|$)", text[worded.end() :]):
            raise SymbnError(f"nothing more can follow {what}", said.line.place, "Give each fact a line of its own.")
        text = text[: worded.start()] + (" ⊥ " if worded[3] else " ") + text[worded.end() :]
        text = re.sub(r"^(?i:(?:the\s+)?events)\s+(?!and\b|⊥)(?=\w)", "", text)
    text = re.sub(rf"({QUOTED})|{APART}", lambda m: m[1] or "⊥", text)
    head, *rest = split_outside(BAR, text)
    groups = split_outside("⊥" if "⊥" in outside(head) else r",\s*(?:and\b)?|\band\b", head)[::2]
    return groups, how.lower(), what.lower(), " ".join(rest[1:])


def _property(model: Model, said: Said) -> Iterator[Compared | MutuallyIndependent]:
    texts, how, what, given = _sides(said)
    if what == "empty" and len(texts) == 2:
        yield Compared(Probability(read_event(model, texts[0])), "=", _ZERO)
        return
    if len(texts) < 2 or not all(texts):
        raise SymbnError(f"two or more events are needed to be {what}", said.line.place, _FORMS)
    if (given and what != "independent") or re.search(rf"(?:{BAR})$", said.outside):
        raise SymbnError("only an independence has a bar, and a condition must follow it", said.line.place, _FORMS)
    events = [read_event(model, text) for text in texts if what != "independent"]
    if "exhaustive" in what:
        yield Compared(Probability(any_of(events)), "=", ONE)
    if what == "nested":
        for inner, outer in pairwise(events):
            yield Compared(Probability(all_of([inner, negation(outer, model.sizes)])), "=", _ZERO)
    elif "exclusive" in what or "disjoint" in what:
        yield from (Compared(Probability(all_of(pair)), "=", _ZERO) for pair in combinations(events, 2))
    elif what == "independent":
        groups, condition = [read_terms(model, text) for text in texts], read_terms(model, given) if given else None
        sets = tuple(_independent(model, *group[:2], text) for group, text in zip(groups, texts, strict=True))
        each, event = (condition.free, condition.event) if condition else ((), ALWAYS)
        if len(set(named := (*sum(sets, ()), *each))) < len(named) or (condition and condition.actions):
            raise SymbnError("a variable stands twice in this independence", said.line.place, "Remove one of them.")
        for some in combinations(sets, 2) if how == "pairwise" else [sets]:
            yield MutuallyIndependent(some, each, event)


def _independent(model: Model, event: Event, free: tuple[int, ...], text: str) -> tuple[int, ...]:
    """The variables of one side. An event of one Boolean is independent exactly when that Boolean is."""
    if isinstance(event, Is) and model.sizes[event.variable] == 2 and len(event.states) == 1 and not free:
        return (event.variable,)
    if event != ALWAYS or not free:
        hint = "For other events, write it as P(E, F) = P(E) P(F)."
        raise SymbnError(f"only names of variables can stand here, not {text}", hint=hint)
    return free
