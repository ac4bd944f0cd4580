"""From parsed sums and products to expressions: what a Σ governs, and which words are its index."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal
from unicodedata import normalize

from msgspec.structs import replace

from symbn import limits
from symbn.errors import LimitError, listing
from symbn.language.events import Side
from symbn.language.expressions import Expressions
from symbn.language.formulas import OPERATORS, refuse_two_readings
from symbn.language.syntax import Tree, function_hint
from symbn.language.tokens import meaning
from symbn.model.events import EACH, Event, Is
from symbn.model.expressions import free_indices, renamed, substituted
from symbn.model.model import Model
from symbn.model.questions import Expression, Index, Negative, Normaliser, Operation, Sum, Unknown
from symbn.model.vocabulary import spellings
from symbn.patterns import regex

_NORMALISERS = {"α": "α", "alpha": "α", "Z": "Z"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ENTRY = regex(r"(?:θ|theta)_(\D\w*)")
_OPERATOR = regex(r"(?i:sum|(?:arg)?max|prod|Π)(?:_.*)?")
_WORDS = ("WORD", "QUOTED")
_UNNAMED = EACH - 10**9
"""Below this are the states of indices whose sums are still being read."""


class Algebra(Expressions):
    """Reads formulas as they are written by hand. A subclass may give named factors and vectors a meaning."""

    def __init__(self, model: Model, introduced: Iterable[str] = ()) -> None:
        super().__init__(model, introduced)
        self._count = 0

    def _operand(self, node: Tree) -> Expression:
        match node.kind:
            case "product":
                return self._product(node.children)
            case "raised":
                base, raised = node.children
                size = self.expression(replace(raised, kind="NUMBER", text=normalize("NFKC", raised.text.lstrip("⁻"))))
                return Operation(self.expression(base), (("^", Negative(size) if raised.text[0] == "⁻" else size),))
            case "LETTER" if self.is_normaliser(node):
                return Normaliser(_NORMALISERS[node.text])
            case "LETTER" if self._letter_named(node.text) is None and (entry := _ENTRY.fullmatch(node.text)):
                word = replace(node, kind="WORD", text=entry[1], offset=node.offset + entry.start(1))
                return self.probability(replace(node, children=[word, Tree("nothing", node.source)]), whole=False)
            case "LETTER" if self._letter_named(node.text) is None and _OPERATOR.fullmatch(node.text):
                raise node.error(
                    f"{node.text} cannot be read here", "Write Σ_a P(a), sum_a P(a), max_a P(a) or MAP(A)."
                )
            case "LETTER":
                return super()._operand(replace(node, text=self._letter_named(node.text) or node.text))
            case "fraction":
                return Operation(self.expression(node.children[1]), (("/", self.expression(node.children[2])),))
            case "named_factor":
                return self.named_factor(node)
            case "vector":
                return self.vector(node)
        return super()._operand(node)

    def is_normaliser(self, letter: Tree) -> bool:
        return letter.text in _NORMALISERS and self._letter_named(letter.text) is None

    def _letter_named(self, word: str) -> str | None:
        known = self.introduced, self.model.values, self.model.letters
        return next((name for name in spellings(word) if any(name in names for names in known)), None)

    def named_factor(self, node: Tree) -> Expression:
        """`f1(B, e)`. Its children are the name with its bracket, and the terms before and after any bar."""
        hint = "Write the product that it stands for. After a letter, a bracket needs its *."
        raise node.children[0].error(f"there is no function {node.children[0].text[:-1]}", hint)

    def vector(self, node: Tree) -> Expression:
        """`⟨0.2, 0.8⟩`. Its children are the opening bracket and the entries."""
        raise node.error("a vector cannot stand in a question", "Ask about one entry at a time.")

    def _product(self, nodes: Sequence[Tree]) -> Expression:
        """A Σ governs the rest of its product."""
        steps: list[tuple[Literal["+", "-", "*", "/", "^"], Expression]] = []
        for at, node in enumerate(nodes):
            if node.kind == "TIMES":
                refuse_two_readings(nodes[at - 1], node, nodes[at + 1])
                continue
            is_call = node.kind == "LETTER" and [each.kind for each in nodes[at + 1 : at + 2]] == ["bracketed"]
            is_call = is_call and not (node.text in _NORMALISERS or _OPERATOR.fullmatch(node.text))
            if is_call and self._letter_named(node.text) is None:
                raise node.error(f"there is no function {node.text}", function_hint(node.text))
            signed = at > 0 and nodes[at - 1].kind == "TIMES"
            if at and not signed:
                _refuse_unclear_product(nodes[max(0, at - 3) : at + 1])
            operator = OPERATORS[nodes[at - 1].text] if signed else "*"
            steps.append((operator, self._sum(nodes[at:]) if node.kind == "big" else self.expression(node)))
            if node.kind == "big":
                break
        return Operation(steps[0][1], tuple(steps[1:])) if steps[1:] else steps[0][1]

    def _sum(self, nodes: Sequence[Tree]) -> Expression:
        """A run of Σ and max, and the product after it. Neighbours of one kind become one `Sum`."""
        count = next(at for at, node in enumerate(nodes) if node.kind != "big")
        inside = [part for node in nodes[count:] for part in node.walk()]
        words = {meaning(part.text): part for part in inside if part.kind in _WORDS}
        settings = [part.children for part in inside if part.kind == "run" and len(part.children) == 3]
        outer, self.bound = self.bound, dict(self.bound)
        binders = [
            (big.children[0].text.casefold().startswith("max"), *self._bind(index, words, settings))
            for big in nodes[:count]
            for index in big.children[1:]
        ]
        try:
            body = self._product(nodes[count:])
        finally:
            self.bound = outer
        unnamed_indices = [unnamed for _, unnamed, _, _ in binders]
        as_typed = [Index(unnamed.variable, EACH - primes) for _, unnamed, primes, _ in binders]
        named = dict(zip(unnamed_indices, renamed(as_typed, set(free_indices(body))), strict=True))
        if any(EACH - index.state > limits.NESTING for index in named.values()):
            raise LimitError(f"one variable has more than {limits.NESTING} indices, the limit", nodes[0].place)
        body = inner = substituted(body, {unnamed: index.state for unnamed, index in named.items()}, self.model.sizes)
        for maximise, unnamed, _, states in reversed(binders):
            if (
                body is not inner
                and isinstance(body, Sum)
                and (body.maximise, body.states, states) == (maximise, (), ())
            ):
                body = replace(body, over=(named[unnamed], *body.over))
            else:
                body = Sum((named[unnamed],), body, maximise, states)
        return body

    def _bind(
        self, node: Tree, words: dict[str, Tree], settings: Sequence[Sequence[Tree]]
    ) -> tuple[Index, int, tuple[int, ...]]:
        """An index, its primes, and the states that it is confined to.

        Its variable is the one of that name, unless `a ∈ A` or a setting such as `Weather = w` names another.
        """
        name, primes, _, *states = node.children or (replace(node, kind="WORD"), *[Tree("nothing", node.source)] * 2)
        word = meaning(name.text + primes.text) if name.kind == "WORD" else meaning(name.text) + meaning(primes.text)
        stem = word
        while stem.endswith("'") and self.words.typeset(stem) is None:
            stem = stem[:-1]
        owners = [each for each in states if each.kind == "WORD"]
        states = [each for each in states if each.kind in ("STATE", "QUOTED")]
        if self.words.typeset(stem) is None:
            owners += [each[0] for each in settings if meaning(each[-1].text) == word]
        if len(variables := {self.variable(owner) for owner in owners}) > 1:
            names = listing(self.model.names[each] for each in sorted(variables))
            raise name.error(f"{word} is an index of {names} at once", "Give each variable an index of its own.")
        if (variable := variables.pop() if variables else self.words.typeset(stem)) is None:
            hint = f"Name it after its variable, or write X = {word} in the sum. The variables are "
            raise name.error(f"the index {word} belongs to no variable", f"{hint}{listing(self.model.names)}.")
        self._count += 1
        index = self.bound[word] = Index(variable, _UNNAMED - self._count)
        if word not in words and not any(meaning(each[-1].text) == word for each in settings):
            # Σ_a P(A | b) has only one reading, though Σ_a P(a | b) P(j | A) has another.
            same = [w for w in words if w.count("'") == word.count("'") and w not in self.bound]
            self.bound |= {w: index for w in same if self.words.typeset(w.rstrip("'")) == variable}
        return index, len(word) - len(stem), tuple(sorted({self._state(variable, state) for state in states}))

    def _word(self, token: Tree) -> int | Event:
        word = meaning(token.text)
        if (index := self.bound.get(word)) is not None:
            return Is(index.variable, (index.state,))
        if word[-1:] in ("⁰", "¹") and word not in self.words.states:
            variable = self.words.typeset(word[:-1])
            if variable is not None and (true := self.model.variables[variable].true) is not None:
                return Is(variable, (true if word[-1] == "¹" else 1 - true,))
        return super()._word(token)

    def _prefixed(self, sign: str, term: Tree) -> Event:
        """Like +a, −a is one state even under Σ_a."""
        index = self.bound.get(term.text) if sign in "-−–" else None
        if index is not None and (true := self.model.variables[index.variable].true) is not None:
            return Is(index.variable, (1 - true,))
        return super()._prefixed(sign, term)

    def _primed(self, term: Tree, primes: Tree) -> Event:
        index = self.bound.get(meaning(term.text) + meaning(primes.text))
        return super()._primed(term, primes) if index is None else Is(index.variable, (index.state,))

    def _setting(self, node: Tree) -> Event | None:
        """Also `A = a` under Σ_a, and `j^1`."""
        match node.children:
            case [Tree("WORD") as name, Tree("power_sign"), Tree("STATE") as raised] if raised.text.isdigit():
                word = replace(name, text=name.text + raised.text.translate(_RAISED))
                return self._bare(found, word) if isinstance(found := self._word(word), int) else found
        return self._at_index(node) or super()._setting(node)

    def _at_index(self, node: Tree) -> Event | None:
        match node.children:
            case [name, Tree("EQUALS" | "UNEQUAL") as relation, Tree("STATE") as state]:
                index = self.bound.get(word := meaning(state.text))
                is_state = self.model.positions.get(word) in dict(self.words.owners(word))  # As in T = T.
                if index is not None and not is_state and index.variable == self.variable(name):
                    return self._negated(Is(index.variable, (index.state,)), relation.kind == "UNEQUAL")
        return None

    def side(self, node: Tree, *, free_booleans: bool, free_others: bool, acting: bool = False) -> Side:
        """In a comparison, an index would be taken for its variable."""
        for part in node.walk() if self.bound else ():
            is_raised = [each.kind for each in part.children] == ["WORD", "power_sign", "STATE"]
            if part.kind in ("run", "applied", "membership") and not is_raised and not self._at_index(part):
                unquoted = " ".join(["", *(each.text for each in part.walk() if each.kind != "QUOTED")])
                for word in re.findall(r"\w+'*", meaning(unquoted)):
                    if word in self.bound and word not in self.model.positions and word not in self.words.states:
                        hint = "Name the variable itself, and put the index after the bar: P(X + Y > 3 | X = x)."
                        raise part.error(f"the index {word} can only be a state of its own variable", hint)
        return super().side(node, free_booleans=free_booleans, free_others=free_others, acting=acting)

    def unknown(self, node: Tree) -> Unknown:
        if not isinstance(found := super().unknown(node), str) and min(found.cell) < 0:
            raise node.error("a table entry needs one state for each variable", "Write it as P(A = a | B = b).")
        return found


def _refuse_unclear_product(nodes: Sequence[Tree]) -> None:
    """The last two of the nodes stand side by side."""
    *before, left, right = nodes
    if right.kind == "NUMBER" and left.kind in ("NUMBER", "LETTER") and left.text not in _NORMALISERS:
        raise right.error(f"{left.text} {right.text} is no product", "Write a number without spaces, or put * between.")
    if left.kind == "NUMBER" and left.text.endswith("."):
        raise left.error(f"{left.text} could be a factor or a label", "Leave a label out, and put * after a factor.")
    is_numeric = right.kind == "fraction" and all(part.children[0].text.isdigit() for part in right.children[1:])
    if left.text.isdigit() and is_numeric:
        raise right.error("this could be a mixed number or a product", "Put + or * before the fraction.")
    is_fraction = [node.kind for node in (*before[:1], left)] == ["NUMBER"] * 2 or left.text in _NORMALISERS
    is_spaced = right.source.text[right.place.offset - 1].isspace() or right.kind != "LETTER"
    if before and OPERATORS.get(before[-1].text) == "/" and not (is_fraction and is_spaced):
        hint = "Put brackets round the denominator, as in a / (b c), or round the fraction, as in (a / b) c."
        raise right.error("this factor could be above or below the line", hint)
