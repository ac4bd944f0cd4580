"""The formulas of a script: those of a question, with named factors, named numbers and vectors."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import combinations, count
from math import comb, inf

from symbn import limits
from symbn.errors import SymbnError
from symbn.language.questions import read_with
from symbn.language.sums import Algebra
from symbn.language.syntax import Tree
from symbn.model.events import EACH, Event, all_of
from symbn.model.expressions import Row, free_indices, mapped, settings_in
from symbn.model.model import Model
from symbn.model.questions import Actions, Expression, Index, Letter, NamedFactor, Normaliser, Probability, Vector
from symbn.model.spelling import name_text, setting_text
from symbn.model.sums import settings_of, sides_of
from symbn.model.time import template_of
from symbn.questions.marking.lines import Rewrites, rewritten, untypeset

_CONSTANTS = ("k", "c", "K", "C", "η", "β", "eta")
"""What other books call α."""
_GREEK = {"tau": "τ", "psi": "ψ", "phi": "φ", "mu": "μ", "beta": "β", "delta": "δ", "lambda": "λ"}
_AXES_TRIED = 8
_COUNTED = r"(?:[Σ∑]|sum)_[{(]([a-z]) ?= ?(\d\d?)(?:[})]\^[{(]?|\.\.)(\d\d?)[})]? *((?:[({][^(){}]*[)}]|[^-−+(){}])+)"
"""Σ_{k=5}^{7}, and the product after it."""


def with_count(text: str, letter: str, count: int) -> str:
    return re.sub(
        rf"(?<![^\W\d]){letter}\b", lambda at: f"({count})" if text[at.start() - 1].isdigit() else str(count), text
    )


def _term_by_term(found: re.Match[str]) -> str:
    terms = (with_count(found[4], found[1], count) for count in range(int(found[2]), int(found[3]) + 1))
    return f"({' + '.join(terms)}) "


class ScriptReader(Algebra):
    """A factor's body only says which definition of its name is meant. The values are in the `Ledger`."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.in_identity = True
        self.editions: dict[str, Letter] = {}
        self._evidence: Actions = ()
        self._serials = count()
        self._normalisers = {"α", "alpha", "Z"}
        """With those of the `_CONSTANTS` that the script has used so."""
        self.head: Expression | None = None
        """The left side of the chain, which gives a vector its variables."""

    def read(self, text: str, head: Expression | None = None, *, is_head: bool = False) -> Expression:
        """On the left side of a chain, a word that is nothing else names a number."""
        text = rewritten(text, self._shorthands())
        is_name = is_head and re.fullmatch(r"(?!\d)\w+", text) and text not in self._normalisers
        if is_name and self._letter_named(text) is None and self.words.variable(text) is None:
            return self.factor(text)
        text = rewritten(text, self._book_notation())
        self.head = head
        formula = read_with(self, text)
        if isinstance(formula, Probability) and not self._evidence:
            self._evidence = settings_of(formula.given) or ()
        return formula

    def _shorthands(self) -> Rewrites:
        """What is spelt out before a word can be taken for a new name."""
        return {
            # tau_1 → τ_1
            r"\b(?:tau|psi|phi|mu|beta|delta|lambda)(?=_?\d|_\w+\()": lambda name: _GREEK[name[0]],
            # Σ_{k=1}^{2} p^k → (p^1 + p^2)
            _COUNTED: _term_by_term,
            # π(sun) → the probability of sun in the slice at infinity
            r"(?<!\w)(?:π|pi)(?:\(([^(),]+)\)|$)": self._in_the_long_run,
        }

    def _book_notation(self) -> Rewrites:
        """From what books and students write to the language of questions."""
        return {
            # 0.2841… → 0.2841
            r"(?<=\d)(?:\.\.\.|…)": "",
            # α′ → α
            r"(α|alpha|η|Z)[′']+": r"\1 ",
            # 10,000 → 10000
            r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d.,])": lambda whole: whole[0].replace(",", ""),
            # C(5, 2) → [10]
            r"\bC\((\d{1,3}), ?(\d{1,3})\)": lambda both: f"[{comb(int(both[1]), int(both[2]))}]",
            # p (1 − q) → (p) (1 − q)
            r"\bp *\((?=(?:[( ]|\\frac\{)*(\w+))": self._as_letter,
            # θ[a|b] → θ_{a|b}, since a subscript is printed in brackets when it is wrapped
            r"(θ|theta)\[([^][]*)\]": r"\1_{\2}",
            # θ_a (1 − θ_b) → (θ_a) (1 − θ_b)
            r"((?:θ|theta)_\w+) *\(": r"(\1) (",
            # λ_J(j) → P("J ~ (0.8, 0.2)" | j)
            r"λ_(\w+)\(": self._as_likelihood,
            # "J ~ (0.8, 0.2)" → "J ~ (0.8, 0.2)" = T
            r'"\S+ ~ [^"]*"': r"\g<0> = T",
            # m_1(B) → f_m_1(B)
            r"\b[ghmμβδ](?:_\w+|[0-9₀-₉]+)?(?=\((?!\s*\d))": self._as_factor,
            # rain₂¹ → +rain₂
            r"(\w+[₀-₉]|\w+_\d+)(?:[⁰¹]|\^[01]\b)": self._signed,
            # e_{1:3}, or the word in P(X | evidence) → the observations themselves
            r"\be_\{(\d{1,9}) ?: ?(\d{1,9})\}|(?<=\| )evidence(?=\))": self._evidence_in,
        }

    def _evidence_in(self, run: re.Match[str]) -> str:
        """e_{1:3} is the first probability's evidence in those slices. There a bare Boolean means true."""
        moments, variables = self.model.moments, self.model.variables
        slices = range(int(run[1] or 0), int(run[2] or limits.SCRIPT_SLICES) + 1)
        seen = [(v, s) for v, s in self._evidence if v in moments and moments[v].time in slices]
        settings = (setting_text([variables[v]], [s if s > EACH else variables[v].true or 0]) for v, s in seen)
        return ", ".join(settings) or run[0]

    def row(self, labels: Sequence[str], axes: Sequence[Index]) -> Row | None:
        """The states of a row of a table. Those that do not name their variables, such as T, are taken in order."""
        names = (name_text(self.model.names[index.variable]) for index in axes)
        for text in ", ".join(labels), ", ".join(map("{} = {}".format, names, labels)):
            with suppress(SymbnError):
                sides = sides_of(self.read(f"P({text})"))
                row = {Index(variable): state for variable, state in sides[0]} if sides else {}
                return row if row.keys() == set(axes) and min(row.values()) > EACH else None
        return None

    def anew(self, factor: NamedFactor) -> NamedFactor:
        """The factor, with a meaning that replaces any that its name had."""
        self.editions[factor.name] = Letter(str(next(self._serials)))
        return self.factor(factor.name, factor.arguments)

    def resolved(self, formula: Expression) -> Expression:
        """With the values that the script has given to α and Z."""
        if isinstance(formula, Normaliser) and formula.name in self.editions:
            return self.factor(formula.name)
        return mapped(formula, self.resolved)

    def _signed(self, state: re.Match[str]) -> str:
        """rain₂¹ is +rain₂, since a slice cannot take a superscript."""
        return state[0] if self.model.template is None else ("+" if state[0][-1] in "¹1" else "−") + state[1]

    def _as_factor(self, name: re.Match[str]) -> str:
        return name[0] if name[0] in self.model.letters else f"f_{name[0]}"

    def _as_letter(self, call: re.Match[str]) -> str:
        """p (1 − q) is a product if the network has a letter p, but p(a) is still a probability."""
        is_product = self._letter_named("p") and (call[1].isdigit() or self._letter_named(call[1]))
        return "(p) (" if is_product and self.words.typeset(call[1]) is None else call[0]

    def _as_likelihood(self, call: re.Match[str]) -> str:
        reports = [name for name in self.model.names if name.startswith(f"{call[1]} ~ ")]
        return f'P("{reports[0]}" | ' if len(reports) == 1 else call[0]

    def _in_the_long_run(self, call: re.Match[str]) -> str:
        """π is the limit of the one variable on which the next slice depends."""
        bases = template_of(self.model.template).interface if self.model.template else set()
        names = [self.model.names[v] for v, at in self.model.moments.items() if at.time == inf and {at.base} == bases]
        return f"P({names[0]}{f' = {call[1]}' if call[1] else ''})" if names else call[0]

    def soft(self, nodes: Sequence[Tree]) -> Iterable[Event]:
        """Here Jeffrey's rule may stand beside bare names."""
        self.in_identity = False
        try:
            return super().soft(nodes)
        finally:
            self.in_identity = True

    def factor(self, name: str, arguments: tuple[tuple[int, int], ...] = ()) -> NamedFactor:
        name = untypeset(re.sub("^f_(?=[ghmμβδ])", "", name))
        return NamedFactor(name, arguments, self.editions.get(name, Letter("")))

    def _operand(self, node: Tree) -> Expression:
        if node.kind == "LETTER" and not self.is_normaliser(node) and self._letter_named(node.text) is None:
            if (factor := self.factor(node.text)).name in self.editions:
                return factor
            if node.text in _CONSTANTS:
                self._normalisers.add(node.text)
                return Normaliser()
            if not node.text.startswith(("θ_", "theta_")):
                raise node.error(f"{node.text} has not been defined")
        return super()._operand(node)

    def named_factor(self, node: Tree) -> Expression:
        name, *sides = node.children
        events = [self.side(side, free_booleans=False, free_others=False).event for side in sides]
        if (arguments := settings_of(all_of(events))) is None:
            raise node.error("a factor takes variables, or one state of each")
        return self.factor(name.text[:-1], arguments)

    def vector(self, node: Tree) -> Expression:
        """It ranges over the left side's variables before the bar, or else over others with as many states."""
        entries = tuple(map(self.expression, node.children[1:]))
        axes = () if self.head is None else free_indices(self.head)[:_AXES_TRIED]
        choices = [each for size in range(len(axes), 0, -1) for each in combinations(axes, size)]
        if isinstance(self.head, Probability):
            asked = Probability(self.head.event)
            choices = [free_indices(asked), *choices, tuple(Index(variable) for variable, _ in settings_in(asked))]
        for over in choices:
            if self.model.cells(index.variable for index in over) == len(entries):
                return Vector(over, entries)
        raise node.error(f"the left side has no variables with {len(entries)} states for this vector to list")
