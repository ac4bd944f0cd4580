"""Arithmetic on states: from a run of words and operators to a term, or to the event that compares terms."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf

import numpy as np

from symbn.errors import SymbnError, listing
from symbn.language.syntax import Tree
from symbn.language.tokens import meaning
from symbn.model.events import (
    Amount,
    Comparator,
    Compare,
    Event,
    Is,
    Operator,
    Term,
    Value,
    all_of,
    any_of,
    applied,
    holds,
    negation,
    number_in,
    term_of,
    variables_of,
)
from symbn.model.gates import values_taken
from symbn.model.model import Model
from symbn.model.names import find_state
from symbn.model.spelling import name_text
from symbn.model.variable import Variable, as_float, end_text
from symbn.patterns import regex

_SPELLINGS: dict[Comparator, str] = {"=": "= ==", "!=": "!= ≠", "<": "<", "<=": "<= ≤ ⩽", ">": ">", ">=": ">= ≥ ⩾"}
COMPARATORS = {sign: relation for relation, signs in _SPELLINGS.items() for sign in signs.split()}
_FUNCTIONS: dict[str, Operator] = {"max": "max", "min": "min", "abs": "abs"}
# What one word may hide: signs, and a number before a name, as in `-2X-Y`.
_PIECE = regex(r"(?P<SIGN>[-+−–])|(?P<NOT>[¬~!])|(?P<WORD>[0-9.]+(?:[eE]-?[0-9]+)?|[^-+−–]+)")


class TermReader:
    """Reads terms against one model. The functions read what is no arithmetic: an event, a word and `X = a`."""

    def __init__(
        self,
        model: Model,
        event: Callable[[Tree], Event],
        word: Callable[[Tree], int | Event],
        setting: Callable[[Tree], Event | None],
    ) -> None:
        self.model, self.words = model, model.words
        self._event, self._word, self._setting = event, word, setting

    def _variable(self, word: str) -> int | None:
        return self.words.variable(word) if word.isascii() or self.words.owners(word) else self.words.typeset(word)

    def event(self, node: Tree) -> Event:
        if not isinstance(term := self.term(node), Event):
            raise node.error("this is a number, but an event is needed here", "Compare it, as in X + Y >= 2.")
        return term

    def number(self, node: Tree) -> Term:
        """A term that is used for its value. A list is not one: `(A, B) = (C, D)` must not compare two truths."""
        if (inner := _unbracketed(node)).kind == "terms":
            raise inner.error("a list is not a number", "Join its parts with + to count them, or with 'and' for all.")
        return self.term(node)

    def term(self, node: Tree) -> Term:
        if node.kind in ("terms", "group") and len(node.children) == 1:
            return self.term(node.children[0])
        if node.kind == "prefixed" and node.children[0].kind == "SIGN":
            inner = node.children[1]
            if inner.kind == "membership" or (inner.kind == "run" and self._setting(inner)):
                return self._event(node)
        elif node.kind == "run" and (setting := self._setting(node)):
            return setting
        elif node.kind not in ("WORD", "QUOTED", "run", "applied"):
            return self._event(node)
        sides: list[list[Tree]] = [[]]
        relations = []
        for item in self._items(node):
            if item.text in COMPARATORS:
                relations.append(item)
                sides.append([])
            else:
                sides[-1].append(item)
        return self._comparison(sides, relations, node) if relations else self._sum(sides[0])

    def membership(self, left: Tree, members: Tree) -> Event:
        """`X in 1..3`, or `X + Y in {7, 11}`."""
        if isinstance(term := self.number(left), Event) and left.kind == "run":
            raise left.error("'in' cannot follow a comparison", "Join the two with 'and'.")
        if members.kind == "listed":
            raise members.error("this could be a set or an interval", "Write {2, 5} for the set, or 2..5.")
        if members.kind == "members":
            values = [self._sum(self._pieces(word)) for word in members.children]
            return self._simplest(any_of(Compare(term, "=", value) for value in values), left)
        low, high = (self._sum(self._pieces(_word(members, end))) for end in re.finditer(r"[^.…\s]+", members.text))
        if not holds(Compare(low, "<=", high), {}):
            raise members.error("this range is empty", "Write its lower end first.")
        return self._simplest(all_of([Compare(low, "<=", term), Compare(term, "<=", high)]), left)

    def is_arithmetic(self, word: Tree) -> bool:
        """Whether a word is no name, but a number or such as `D1-D2`."""
        if word.kind == "QUOTED" or self._variable(meaning(word.text)) is not None:
            return False
        return all(self._is_known(piece) for piece in self._pieces(word) if piece.kind == "WORD")

    def can_equal(self, variable: int, word: Tree) -> bool:
        """Whether `X = word` compares, the word being none of X's states. A number that X cannot be is a slip."""
        own = term_of(variable, self.model.variables[variable])
        if word.kind != "QUOTED" and (number := number_in(word.text)) is not None:
            return isinstance(own, Value) and number in own.values
        return self._variable(meaning(word.text)) is not None or (own is not None and self.is_arithmetic(word))

    def _is_known(self, word: Tree) -> bool:
        return number_in(word.text) is not None or self._variable(meaning(word.text)) is not None

    def _items(self, node: Tree) -> list[Tree]:
        """Operands and operators, in a row."""
        match node.kind:
            case "run" | "power_sign":
                return [item for child in node.children for item in self._items(child)]
            case "prefixed" if node.children[0].kind == "SIGN":
                return [node.children[0], *self._items(node.children[1])]
            case "WORD" | "STATE":
                return self._pieces(node)
            case "applied":
                *before, last = self._pieces(node.children[0])
                if last.kind != "WORD" or number_in(last.text) is not None:
                    return [*before, last, node.children[1]]
                return [*before, Tree("applied", node.source, (last, *node.children[1].children))]
            case _:
                return [node]

    def _pieces(self, word: Tree) -> list[Tree]:
        """A word that is a name stays whole, also after a sign. Any other is cut at its signs."""
        if word.kind == "QUOTED":
            return [word]
        pieces: list[Tree] = []
        for found in _PIECE.finditer(word.text):
            rest = meaning(word.text[found.start() :])
            is_name = self._variable(rest) is not None or self.words.owners(rest)
            if found.lastgroup == "WORD" and is_name and all(piece.kind != "WORD" for piece in pieces):
                return [*pieces, Tree("WORD", word.source, (), word.text[found.start() :], word.offset + found.start())]
            pieces.append(_word(word, found))
        return pieces

    def _comparison(self, sides: Sequence[list[Tree]], signs: Sequence[Tree], node: Tree) -> Event:
        """`a < b <= c` says both a < b and b <= c."""
        relations = [COMPARATORS[sign.text] for sign in signs]
        if len(relations) > 1 and "!=" in relations:
            raise node.error("a chain with != could mean two things", "Compare each pair, as in X != Y and Y != Z.")
        if set(relations) <= {"=", "!="} and (named := self._by_name(sides, relations[0], node)):
            return named
        if any(self._binned(side) is not None for side in sides):
            steps = zip(pairwise(sides), relations, strict=True)
            return self._simplest(all_of([self._intervals(a, relation, b, node) for (a, b), relation in steps]), node)
        pairs = pairwise(map(self._sum, sides))
        parts = [Compare(left, relation, right) for relation, (left, right) in zip(relations, pairs, strict=True)]
        if len(variables_of(all_of(parts))) <= 1:
            return self._simplest(all_of(parts), node)
        return all_of([self._simplest(part, node) for part in parts])

    def _binned(self, side: list[Tree]) -> int | None:
        """The variable that is a whole side, if its states are intervals."""
        found = self.words.variable(meaning(_unbracketed(side[0]).text)) if len(side) == 1 else None
        return found if found is not None and self.model.variables[found].bins else None

    def _intervals(self, left: list[Tree], relation: Comparator, right: list[Tree], node: Tree) -> Is:
        """The intervals in which `X > 200` holds throughout. It must fail throughout the others."""
        at, other, is_above = self._binned(left), right, ">" in relation
        if at is None:
            at, other, is_above = self._binned(right), left, not is_above
        number = self._sum(other) if self._binned(other) is None else None
        if at is None or not isinstance(number, Amount) or relation in ("=", "!="):
            raise node.error("a variable whose states are intervals compares only with a number, as in X > 2")
        variable, keeps_cut = self.model.variables[at], is_above == ("=" in relation)
        sides = [interval.side_of(as_float(number), keeps_cut=keeps_cut) for interval in variable.bins]
        if None in sides:
            raise cut_through(variable, sides.index(None), node)
        return Is(at, tuple(state for state, side in enumerate(sides) if side == is_above))

    def _by_name(self, sides: Sequence[list[Tree]], relation: Comparator, node: Tree) -> Event | None:
        """`W1 = W2 = W3` or `W1 = W2 = bar`, where states are not numbers and so are equal by their names."""
        words = [_unbracketed(side[0]) for side in sides if len(side) == 1]
        if len(words) < len(sides) or not all(word.text for word in words):
            return None
        found = [self._variable(meaning(word.text)) for word in words]
        variables = {at: self.model.variables[at] for at in found if at is not None}
        if all(term_of(*pair) for pair in variables.items()):
            return None
        if None in found:
            states = [word for word, at in zip(words, found, strict=True) if at is None]
            pairs = [(at, find_state(variables[at], meaning(s.text), s.place)) for at in variables for s in states]
            if relation == "!=" and variables[pairs[0][0]].bins and number_in(states[0].text) is not None:
                raise cut_through(variables[pairs[0][0]], pairs[0][1], node)
            return all_of(
                Is(at, (state,)) if relation == "=" else negation(Is(at, (state,)), self.model.sizes)
                for at, state in pairs
            )
        values = [Value(at, variables[at].states) for at in found if at is not None]
        for left, right in pairwise(values):
            if set(left.values).isdisjoint(right.values):
                names = listing(variables[side.variable].name for side in (left, right))
                raise node.error(f"{names} have no state in common, so they are never equal")
        return all_of(self._simplest(Compare(left, relation, right), node) for left, right in pairwise(values))

    def _simplest(self, event: Event, node: Tree) -> Event:
        """About one variable, an event is a set of its states."""
        match variables_of(event):
            case ():
                raise node.error("this compares no variable", 'A name that is a number needs quotes here, as in "1".')
            case (variable,):
                true = holds(event, {variable: np.arange(self.model.sizes[variable])})
                return Is(variable, tuple(np.flatnonzero(true).tolist()))
        return event

    def _sum(self, items: list[Tree]) -> Term:
        pending = items[::-1]
        operands = [self._product(pending)]
        while pending:
            sign = pending.pop()
            if not pending:
                raise sign.error("a number or a variable must follow this sign")
            operands.append(self._product(pending) if sign.text == "+" else applied("-", self._product(pending)))
        return applied("+", *operands)

    def _product(self, pending: list[Tree]) -> Term:
        operands, divided = [self._factor(pending)], False
        while pending and pending[-1].kind != "SIGN":
            if divided and pending[-1].kind != "TIMES":
                raise pending[-1].error("this could be above or below the line", "Add brackets, or a *.")
            divided = pending[-1].kind == "TIMES" and (sign := pending.pop()).text in "/÷"
            operand = self._factor(pending)
            operands.append(applied("/", self._divisor(operand, sign)) if divided else operand)
        return applied("*", *operands)

    def _factor(self, pending: list[Tree], *, is_exponent: bool = False) -> Term:
        node, negative = pending.pop(), False
        while node.kind == "SIGN" and pending:
            node, negative = pending.pop(), negative != (node.text != "+")
        if node.kind == "NOT" and pending:
            node = Tree("prefixed", node.source, (node, pending.pop()))
        base = self._atom(node)
        if pending and pending[-1].kind == "_POWER":
            sign = pending.pop()
            if is_exponent:
                raise sign.error("a power of a power needs brackets")
            if not isinstance(exponent := self._factor(pending, is_exponent=True), int):
                raise sign.error("an exponent must be a whole number, since other powers are not exact")
            base = applied("^", self._divisor(base, sign) if exponent < 0 else base, exponent)
        return applied("-", base) if negative else base

    def _atom(self, node: Tree) -> Term:
        if node.kind == "applied":
            name, arguments = node.children
            if (function := _FUNCTIONS.get(name.text.casefold())) is None:
                hint = "Arithmetic on states is exact: it has + - * /, whole powers, max, min and abs."
                raise name.error(f"there is no function {name.text} here", hint)
            if (len(arguments.children) == 1) != (function == "abs"):
                raise node.error(f"{function} takes {'one argument' if function == 'abs' else 'two arguments or more'}")
            return applied(function, *map(self.number, arguments.children))
        if node.kind not in ("WORD", "QUOTED"):
            if node.text:
                raise node.error("a number or a variable must follow this sign")
            return self.number(node)
        if node.kind == "WORD" and (number := number_in(node.text)) is not None:
            return number
        if not isinstance(found := self._word(node), int):
            return found
        variable = self.model.variables[found]
        if (term := term_of(found, variable)) is None:
            hint = f"Its states are {listing(variable.states, 40)}. In brackets, an event counts as 1 or 0."
            raise node.error(f"the states of {variable.name} are not numbers", hint)
        return term

    def _divisor(self, term: Term, sign: Tree) -> Term:
        if 0 in ([term] if isinstance(term, Amount) else values_taken(term, self.model.sizes)):
            raise SymbnError("this may divide by zero", sign.place, "Multiply out, or divide by max(X, 1).")
        return term


def cut_through(variable: Variable, state: int, node: Tree) -> SymbnError:
    name, (low, high, has_low, has_high) = name_text(variable.name), variable.bins[state]
    ends = (">=" if has_low else ">", low), (">" if has_high else ">=", high)
    whole = listing((f"{name} {sign} {end_text(end)}" for sign, end in ends if abs(end) < inf), last="or")
    cause = f"this holds for only a part of the interval {variable.states[state]} of {name}, so it has no one answer"
    return node.error(cause, f"Compare at an end of it, as in {whole}, or learn the network with a cut here.")


def _word(whole: Tree, found: re.Match[str]) -> Tree:
    return Tree(found.lastgroup or "WORD", whole.source, (), found[0], whole.offset + found.start())


def _unbracketed(node: Tree) -> Tree:
    while node.kind in ("group", "terms") and len(node.children) == 1:
        node = node.children[0]
    return node
