"""From the parsed terms of a question to variables and events: what a bare name, a sign or a state means."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from symbn.catalogue import INTERVENTIONS
from symbn.errors import listing, suggestion
from symbn.language.syntax import Tree
from symbn.language.terms import COMPARATORS, TermReader, cut_through
from symbn.language.tokens import functions_taking, is_quoted, meaning
from symbn.model.events import EACH, Compare, Event, Is, Value, all_of, any_of, conjuncts, negation, number_in, term_of
from symbn.model.model import Model
from symbn.model.names import find_state, find_variable
from symbn.model.questions import Actions
from symbn.model.spelling import composed, name_text, quote, setting_text
from symbn.model.vocabulary import signed_state, spellings
from symbn.patterns import regex

SOFT = ("likelihood", "revision")
_BEFORE_DECIMALS = regex(r"[=<>≤≥≠] *-?[0-9]+,$")  # The `> 2,` of `D > 2,5`


class Side(NamedTuple):
    """What stands on one side of a bar: an event, variables that range over their states, and interventions."""

    event: Event
    free: tuple[int, ...]
    actions: Actions


class Terms:
    """Reads terms against one model."""

    def __init__(self, model: Model) -> None:
        self.model, self.words = model, model.words
        self.in_identity = False
        """Whether a bare name stands for each of its states in turn, and not for true."""

    def variable(self, node: Tree) -> int:
        """The variable of a term that must be a name and nothing more."""
        if node.kind not in ("WORD", "QUOTED"):
            raise node.error("only the name of a variable can stand here", "Leave out states, signs and 'or'.")
        found = self.words.variable(name := meaning(self._respelt(node).text))
        return find_variable(self.model, name, node.place) if found is None else found

    def _respelt(self, token: Tree) -> Tree:
        """A word as the network has it, if it was typeset: M₁ or M_1 for M1."""
        if token.kind == "WORD":
            for word in spellings(meaning(token.text)):
                if self.words.variable(word) is not None or self.words.owners(word):
                    return replace(token, text=word)
        return token

    def variables(self, node: Tree) -> tuple[int, ...]:
        """A list or a set of names, each once."""
        found: dict[int, None] = {}
        for term in flattened(node, sets=True):
            if (variable := self.variable(term)) in found:
                raise term.error(f"{self.model.names[variable]} is named twice", "Remove one of them.")
            found[variable] = None
        return tuple(found)

    def side(self, node: Tree, *, free_booleans: bool, free_others: bool, acting: bool = False) -> Side:
        """A list of terms. The two flags say which bare names range over their states; the rest must mean true."""
        events, free = [], {}
        actions: list[tuple[int, int]] = []
        soft: list[Tree] = []
        for term in flattened(node, sets=free_booleans):
            if term.kind == "action" and acting:
                actions += self.actions(term.children[0], "do(...)", free_booleans=False, free_others=free_others)
            elif term.kind in SOFT:
                soft.append(term)
            elif term.kind == "each_state" and free_others:
                free[self.variable(term.children[0])] = True
            elif term.kind not in ("WORD", "QUOTED"):
                events.append(self.event(term))
            elif not isinstance(found := self._word(term), int):
                events.append(found)
            elif free_others if self.model.variables[found].true is None else free_booleans:
                free[found] = True
            else:
                events.append(self._bare(found, term))
        events += self.soft(soft) if soft else []
        return Side(all_of(events), tuple(free), self._consistent(actions, node))

    def soft(self, nodes: Sequence[Tree]) -> Iterable[Event]:
        """Uncertain evidence, which only a reader of formulas can take."""
        return map(self.event, nodes)

    def settings(self, node: Tree, what: str) -> Actions:
        """Terms that each put one variable in one state."""
        pairs = []
        for term in flattened(node):
            for part in conjuncts(self.event(term)):
                if not isinstance(part, Is) or len(part.states) != 1:
                    raise term.error(f"{what} needs one state for each variable", "Write it as X = state.")
                pairs.append((part.variable, part.states[0]))
        return self._consistent(pairs, node)

    def actions(self, node: Tree, what: str, *, free_booleans: bool, free_others: bool) -> Actions:
        """As `settings`, but a name that ranges over its states, as in `side`, is set to `EACH`."""
        pairs: list[tuple[int, int]] = []
        for term in flattened(node):
            free = self.side(term, free_booleans=free_booleans, free_others=free_others).free
            pairs += [(variable, EACH) for variable in free] or self.settings(term, what)
        return self._consistent(pairs, node)

    def event(self, node: Tree) -> Event:
        """An event, in which a bare Boolean means true."""
        match node.kind:
            case "WORD" | "QUOTED":
                return self._bare(found, node) if isinstance(found := self._word(node), int) else found
            case "terms" | "both" | "group" | "nothing":
                return all_of([self.event(child) for child in node.children])
            case "either":
                return any_of([self.event(child) for child in node.children])
            case "one_of":
                return self._odd([self.event(child) for child in node.children])
            case "prefixed":
                if self._is_minus(*node.children):
                    return self.numbers.event(node)
                return self._prefixed(node.children[0].text, node.children[1])
            case "primed":
                return self._primed(*node.children)
            case "run" | "applied":
                return self._setting(node) or self.numbers.event(node)
            case "membership":
                left, relation, members = node.children
                if left.kind in ("WORD", "QUOTED") and members.children and not self.numbers.is_arithmetic(left):
                    variable = self.variable(left)
                    event: Event = Is(variable, tuple(sorted({self._state(variable, w) for w in members.children})))
                    self._refuse_interval(variable, members)
                elif left.kind in ("WORD", "QUOTED") and members.kind == "members" and not members.children:
                    event = Is(self.variable(left), ())
                else:
                    event = self.numbers.membership(left, members)
                return self._negated(event, relation.kind == "NOT_IN")
            case "each_state" if self.in_identity:
                return Is(self.variable(node.children[0]), (EACH,))
            case "action":
                takers = listing(functions_taking(INTERVENTIONS), last="or")
                hint = f"It goes after the bar of P, or in the evidence of {takers}, as in P(Y | do(X), Z)."
                raise node.error("do(...) cannot stand here", hint)
            case "likelihood" | "revision":
                hint = "It stands by itself among a question's evidence, as in P(B | J ~ (0.8, 0.2), M)."
                raise node.error("uncertain evidence cannot stand here", hint)
            case "set":
                raise node.error("a set cannot stand here", "For several states, write X in {a, b}.")
            case _:
                hint = (
                    "P(* | e) asks for every marginal and P(B | A = *) for a row per state, each as a whole question."
                )
                raise node.error("a * cannot stand here", hint)

    @cached_property
    def numbers(self) -> TermReader:
        """The reader of arithmetic on states."""
        plain = Terms(self.model)  # In arithmetic a bare Boolean is its truth, even in an identity.
        return TermReader(self.model, plain.event, plain._word, plain._setting)

    def _setting(self, node: Tree) -> Event | None:
        """`X = a` or `X != a`, unless it compares two variables or is arithmetic."""
        if len(node.children) != 3:
            return None
        name, relation, word = node.children
        if not (name.text and word.text) or relation.kind not in ("EQUALS", "UNEQUAL"):
            return None
        if self.numbers.is_arithmetic(name):
            return None
        variable = self.variable(name)
        found = self.model.variables[variable]
        if signed_state(found, meaning(word.text)) is None and self.numbers.can_equal(variable, word):
            return None
        if found.bins and relation.kind == "UNEQUAL" and number_in(word.text) is not None:
            raise cut_through(found, self._state(variable, word), node)
        return self._negated(Is(variable, (self._state(variable, word),)), relation.kind == "UNEQUAL")

    def _refuse_interval(self, variable: int, members: Tree) -> None:
        """`D in [2, 5]` is a set only where no state lies between the two."""
        values = [value for value in map(number_in, self.model.variables[variable].states) if value is not None]
        if members.kind == "listed" and len(members.children) == 2 and len(values) == self.model.sizes[variable]:
            low, high = (values[self._state(variable, word)] for word in members.children)
            if any(low < value < high for value in values):
                raise members.error("this could be a set or an interval", "Write {2, 5} for the set, or 2..5.")

    def _is_minus(self, sign: Tree, term: Tree) -> bool:
        """Whether the sign belongs to the first number of a comparison. Before `X = a` it denies all of that."""
        if term.kind not in ("run", "membership") or sign.text == "not":
            return False
        first, second, last, *_ = term.children
        if term.kind == "membership":
            unclear = sign.kind == "SIGN" and (last.kind == "SPAN" or not first.text)
        elif self._setting(term) is not None:
            number = number_in(last.text)
            own = term_of(0, self.model.variables[self.variable(first)])
            unclear = sign.text in "-−–" and isinstance(own, Value) and number is not None and -number in own.values
        elif sign.kind == "SIGN":
            return True
        else:
            unclear = second.text not in COMPARATORS and isinstance(self.numbers.term(first), Event)
        if unclear:
            hint = f"Use brackets: not (X = 1) for the whole, or ({sign.text}X) for the start."
            raise sign.error("this sign could apply to the whole comparison, or only to its start", hint)
        return False

    def _consistent(self, pairs: Sequence[tuple[int, int]], node: Tree) -> Actions:
        states: dict[int, int] = {}
        for variable, state in pairs:
            if states.setdefault(variable, state) != state:
                raise node.error(f"{self.model.names[variable]} is set to two different states", "Remove one.")
        return tuple(states.items())

    def _odd(self, events: Sequence[Event]) -> Event:
        """`xor`, which holds when an odd number of the events do. Halving keeps a long one shallow."""
        if len(events) == 1:
            return events[0]
        a, b = self._odd(events[: len(events) // 2]), self._odd(events[len(events) // 2 :])
        if isinstance(a, Is) and isinstance(b, Is):
            return any_of([all_of([a, self._negated(b, 1)]), all_of([self._negated(a, 1), b])])
        return Compare(a, "!=", b)

    def _primed(self, term: Tree, primes: Tree) -> Event:
        return self._negated(self.event(term), len(primes.text))

    def _negated(self, event: Event, times: int) -> Event:
        return negation(event, self.model.sizes) if times % 2 else event

    def _state(self, variable: int, word: Tree) -> int:
        found = signed_state(self.model.variables[variable], meaning(word.text))
        return find_state(self.model.variables[variable], meaning(word.text), word.place) if found is None else found

    def _bare(self, variable: int, node: Tree) -> Is:
        found = self.model.variables[variable]
        if self.in_identity:
            return Is(variable, (EACH,))
        if found.true is None:
            hint = f"Write {setting_text([found], [0])}, for example. Its states are {listing(found.states, 40)}."
            raise node.error(f"{found.name} is not Boolean, so it needs a state here", hint)
        return Is(variable, (found.true,))

    def _prefixed(self, sign: str, term: Tree) -> Event:
        if term.kind == "WORD" and sign != "not":
            # Where the states are called `+b` and `-b`, or `-1` and `1`, the sign is part of the name.
            word, rival = meaning(sign + term.text), self.words.variable(meaning(term.text))
            true = None if rival is None else self.model.variables[rival].true
            if owners := self.words.owners(word):
                return self._lone_state(term, word, owners, None if true is None else rival)
            if sign == "+" and rival is not None and true is not None:
                return Is(rival, (true,))
        return self._negated(self.event(term), sign != "+")

    def _word(self, token: Tree) -> int | Event:
        """A word by itself: a variable, or the event that `j`, `J'` or `rain` stands for."""
        if token.text.isdigit() and _BEFORE_DECIMALS.search(token.source.text, max(0, token.offset - 40), token.offset):
            hint = "Write a decimal with a point, several states as X in {1, 2}, or the variable of this state."
            raise token.error("this comma could be a decimal point, or part two states or events", hint)
        token = self._respelt(token)
        word = meaning(token.text)
        found = self._unprimed(token, word)
        primes = 0 if is_quoted(token.text) else len(word) - len(word.rstrip("'"))
        for count in range(1, min(primes, 9) + 1):
            if found is None and (found := self._unprimed(token, word[:-count])) is not None:
                return self._negated(found if isinstance(found, Is) else self._bare(found, token), count)
        if found is None:
            names = self.model.names
            hint = suggestion(word, [*self.words.states, *names]) or f"The variables are {listing(names)}."
            negated = re.fullmatch(r"(?i:not|non|no)[-_]?(.+)", word)
            if negated and self.words.variable(negated[1]) is not None:
                hint = f"For the negation, write not {name_text(negated[1])}."
            if all(each in names for each in word):
                hint = f"Write {' * '.join(word)} for a product, or {' and '.join(word)} for an event."
            if token.source.text[: token.offset].endswith("p(") and not word.isidentifier():
                hint += " Multiplication needs its *, as in p*(1 - p)."
            raise token.error(f"there is no variable or state {word}", hint)
        return found

    def _unprimed(self, token: Tree, word: str) -> int | Is | None:
        variable = self.words.variable(word)
        if variable is None:
            owners = self.words.owners(word) or self.words.owners_in_any_case(word)
            return self._lone_state(token, word, owners, None) if owners else None
        found = self.model.variables[variable]
        exact = composed(found.name) == composed(word)
        owners = self.words.rivals(word)
        if exact and (is_quoted(token.text) or all(owner == variable for owner, _ in owners)):
            return variable
        if owners:
            return self._lone_state(token, word, owners, variable)
        return Is(variable, (found.true,)) if found.true is not None and word[0].islower() else variable

    def _lone_state(self, node: Tree, word: str, owners: Sequence[tuple[int, int]], rival: int | None) -> Is:
        variable, state = owners[0]
        if len(owners) == 1 and rival in (None, variable):
            return Is(variable, (state,))
        names = [self.model.names[owner] for owner, _ in owners if owner != rival]
        variable, state = next(pair for pair in owners if pair[0] != rival)
        example = setting_text([self.model.variables[variable]], [state])
        cause, hint = f"{word} is a state of {listing(names)}", f"Say which: write {example}, for example."
        if rival is not None:
            cause += f", and also names the variable {self.model.names[rival]}"
            hint = f"Write {example} for the state, or {quote(self.model.names[rival])} in quotes for the variable."
        raise node.error(f"{cause}, so it is ambiguous by itself", hint)


def flattened(node: Tree, *, sets: bool = False) -> Iterator[Tree]:
    """The terms that commas and `and` join, out of their brackets and, if asked, their braces."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.kind in ("terms", "both", "group", "nothing") or (sets and node.kind == "set"):
            pending += reversed(node.children)
        else:
            yield node


def is_star(terms: Tree) -> bool:
    return [term.kind for term in terms.children] == ["STAR"]
