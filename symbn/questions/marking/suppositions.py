"""A false step is a mistake only if the script claims it of this network. Any other is unread."""

import re
from typing import NamedTuple

from symbn.model.expressions import walk
from symbn.model.model import Model
from symbn.model.questions import Expression, Letter, NamedFactor, Normaliser
from symbn.model.sums import table_of
from symbn.questions.marking import Mark
from symbn.questions.marking.chains import WrittenChain
from symbn.questions.marking.ledger import has_decimals, is_numbers
from symbn.questions.marking.stances import on_other_tables


class StepSides(NamedTuple):
    """A chain's left side, the formula before a step, and the step's own."""

    head: Expression
    before: Expression
    written: Expression


class Suppositions:
    """What a script has so far supposed, or set out to achieve."""

    def __init__(self, model: Model, text: str) -> None:
        self.model, self.counterexample = model, on_other_tables(text)
        self.supposed: set[str] = set()
        """What it takes to be other than it is: "numbers", or "anything"."""
        self.is_solving = False

    def excused(self, chain: WrittenChain, mark: Mark, sides: StepSides | None) -> Mark:
        """The mark that a step keeps. An independence has no sides."""
        if not mark.is_mistake:
            return mark
        if chain.in_columns:
            return Mark("unread", "A row with several columns is not read.")
        has_numbers = is_entry = False
        if sides:
            head, before, written = sides
            is_arithmetic = _is_constant(before) and _is_constant(written)
            if is_arithmetic and mark.verdict == "wrong" and (before is not head or chain.stance == "claimed"):
                return mark
            has_numbers = is_numbers(written) or has_decimals(written)
            is_entry = has_numbers and not self.model.facts and bool(table_of(self.model, head))
        if chain.stance != "claimed":
            self.is_solving |= has_numbers and chain.stance != "asked"
            if chain.stance == "supposed" or (is_entry and chain.stance == "wanted"):
                self.supposed.add("numbers" if has_numbers else "anything")
            return Mark("unread", "It does not hold in this network, but it is not claimed to.")
        is_supposed = "anything" in self.supposed or (has_numbers and self.supposed)
        if is_supposed or chain.links[0].lines.start in self.counterexample:
            return Mark("unread", "It does not hold in this network, but it may rest on what is supposed.")
        if (is_entry and self.is_solving) or (sides and self._is_equation(chain, sides)):
            return Mark("unread", "It is taken as an equation to solve, or its solution, which is not checked.")
        return mark

    def _is_equation(self, chain: WrittenChain, sides: StepSides) -> bool:
        """As in 0.8 x = 1 − x, or in the last step of P(b) = 0.8 x = 1/2."""
        left = chain.links[0].text
        if not chain.labels and "P(" not in left and (_letters(sides.head) or re.search("θ|theta_", left)):
            return True
        is_later = sides.before is not sides.head
        return is_later and _is_constant(sides.written) and not _letters(sides.before) <= self.model.values.keys()


def _is_constant(formula: Expression) -> bool:
    return is_numbers(formula) and not any(isinstance(part, Letter | Normaliser) for part in walk(formula))


def _letters(formula: Expression) -> set[str]:
    """The network's, and the script's own within arithmetic."""
    names = {part.name for part in walk(formula) if isinstance(part, Letter) and part.name.isidentifier()}
    own = (part for part in walk(formula)[1:] if isinstance(part, NamedFactor) and not part.arguments)
    return names | {part.name for part in own if len(part.name) == 1}
