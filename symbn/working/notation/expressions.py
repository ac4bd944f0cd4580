"""How whole formulas and the functions of the catalogue are written."""

from collections.abc import Callable, Sequence

from symbn import catalogue as c
from symbn.catalogue import arguments, form_of
from symbn.document.math import (
    Big,
    BigSign,
    Fence,
    Math,
    Name,
    Numeral,
    Word,
    big,
    call,
    fenced,
    flat,
    joined,
    product,
    ratio,
    row,
    sup,
)
from symbn.model import questions as q
from symbn.model.events import EACH, And, Event, Is
from symbn.model.expressions import is_algebra
from symbn.working.brackets import ATOM, bracketed
from symbn.working.notation.events import EventNotation, conditional, operation


class Notation(EventNotation, frozen=True):
    def expression(self, expression: q.Expression, leaf: Callable[[q.Expression], Math | None] | None = None) -> Math:
        """A formula of probabilities, numbers, letters, derivatives and utilities.

        `leaf` may give something to write in place of any part, such as its value, and else None.
        """
        if leaf is not None and (replaced := leaf(expression)) is not None:
            return replaced
        match expression:
            case q.Probability():
                return self.probability(expression)
            case q.Number(_, text):
                return Numeral(text)
            case q.Letter(name):
                return self.letter(name)
            case q.Negative(operand):
                return row("-", bracketed(self.expression(operand, leaf)))
            case q.Operation(_, (("*" | "/", _), *_)) if is_algebra(expression):
                return self._product(expression, leaf)
            case q.Sum(over, body, maximise, states):
                inner = self.within(over)
                sign: BigSign = "max" if maximise else "Σ"
                confined = ("∈", self._states(over[0].variable, states)) if states else ()
                signs = [big(sign, row(inner.value(*index), *confined)) for index in over]
                return product(*signs, bracketed(inner.expression(body, leaf)))
            case q.Normaliser(name):
                return self.alpha if name == "α" else Name(name)
            case q.NamedFactor(name, settings):
                return call(Name(name), *self.values(settings))
            case q.Vector(_, entries):
                return fenced(*(self.expression(entry, leaf) for entry in entries), brackets="⟨⟩")
            case q.Tabulation(of):
                return self.expression(of, leaf)
            case q.Operation(first, rest):
                return operation(self.expression(first, leaf), [(sign, self.expression(e, leaf)) for sign, e in rest])
            case q.Derivative(of, by):
                top = row("∂" if len(by) == 1 else sup("∂", len(by)), bracketed(self.expression(of, leaf), ATOM))
                return ratio(top, product(*(row("∂", self.unknown(unknown)) for unknown in by)))
            case _:
                return self.function(expression)

    def _product(self, whole: q.Operation, leaf: Callable[[q.Expression], Math | None] | None) -> Math:
        """Factors side by side, with × only before a number. A Σ that does not govern the rest gets brackets."""
        factors: list[Math] = []
        above = 0  # Where the factors start that are over no line yet.
        for at, (sign, operand) in enumerate([("*", whole.first), *whole.rest]):
            math, following = self.expression(operand, leaf), whole.rest[at][0] if at < len(whole.rest) else ""
            if sign == "/":
                factors[above:] = [ratio(_side_by_side(factors[above:] or [Numeral("1")]), math)]
                above = len(factors)
                continue
            if following == "*" and any(isinstance(each, Big) for each in flat(math)):
                math = fenced(math, brackets="[]")
            factors.append(math if len(factors) == above and following == "/" else bracketed(math))
        return _side_by_side(factors)

    def function(self, question: q.Question, shorten: Callable[[list[Math]], list[Math]] = list) -> Math:
        """A function of the catalogue that is about variables or actions, such as VPI(F | g) before D."""
        asked = self.events(And(tuple(Is(v, (EACH,)) for each in arguments(question, c.VARIABLES) for v in each)))
        asked += [value for actions in arguments(question, c.DECISIONS) for value in self.values(actions)]
        given = [done for actions in arguments(question, c.INTERVENTIONS) for done in self.done(actions)]
        given += [part for event in arguments(question, c.EVIDENCE) for part in self.events(event)]
        given = [self.variable(v) for each in arguments(question, c.EACH_STATE) for v in each] + shorten(given)
        asked += [row("*") for one in arguments(question, c.VARIABLE_OR_ALL) if one is None]
        for others in arguments(question, c.AGAINST):
            asked = [row(joined(",", asked), ";", "*" if others is None else self.variables(others))]
        form = form_of(question)
        for term in arguments(question, c.TERM):
            math = self.term(term)
            math = math.body if isinstance(term, Event) and isinstance(math, Fence) else math
            inside = row(math, "|", joined(",", given)) if given else math
            return row(Word(form.name), fenced(inside, brackets="[]"))
        name, has_bar = form.name.removesuffix("(*)"), asked or form.takes(c.DECISIONS)
        math = conditional(name, asked, given) if has_bar else call(name, *given)
        if not (asked or given):
            math = Word(form.name)
        decisions = [decision for decision in arguments(question, c.BEFORE) if decision is not None]
        return row(math, Word(" before "), self.variables(decisions)) if decisions else math


def _side_by_side(factors: Sequence[Math]) -> Math:
    runs: list[list[Math]] = []
    for factor in factors:
        if runs and isinstance(flat(factor)[0], Numeral):
            runs[-1].append(factor)
        else:
            runs.append([factor])
    return product(*(joined("×", run) for run in runs))
