"""One-way sensitivity analysis: a formula in probabilities as a function of any one entry, from reverse passes.

A probability's sensitivity function is a hyperbola, (ax + b)/(cx + d), as Castillo, and Coupé and van der Gaag, showed.
"""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, cast, overload

from symbn.algebra.formula import Exact, Formula
from symbn.algebra.interval import Interval
from symbn.algebra.scalar import Numeric, Scalar
from symbn.engine.adjoints import (
    LinearFunctions,
    ReversePass,
    Target,
    current_value,
    linear_functions,
    reverse_pass,
    target_of,
)
from symbn.engine.numeric.floats import FLOATS
from symbn.engine.numeric.integers import INTEGERS
from symbn.engine.posing import letter_value
from symbn.engine.problem import Problem
from symbn.engine.requirements import missing_values, require_numbers
from symbn.engine.screening import Screen, SensitivitySet, combination
from symbn.model.expressions import divisors, fold, leaves
from symbn.model.questions import Expression, Letter, Probability
from symbn.model.table import Entry
from symbn.questions.moments.moments import in_probabilities
from symbn.questions.sensitivity.chain_rule import Taylor, chain_rule

_ZERO = Fraction(0)


class Hyperbola(NamedTuple):
    """(value + a·(x − at)) / (1 + c·(x − at)), which is scaled so that its denominator is now 1."""

    at: Fraction
    value: Numeric
    a: Numeric = _ZERO
    c: Numeric = _ZERO

    @property
    def b(self) -> Numeric:
        return self.value - self.a * self.at

    @property
    def d(self) -> Numeric:
        return 1 - self.c * self.at

    @property
    def taylor(self) -> Taylor:
        first = self.a - self.value * self.c
        return Taylor(self.value, first, -2 * self.c * first)

    @overload
    def __call__(self, x: Fraction) -> Numeric: ...
    @overload
    def __call__(self, x: Formula) -> Exact: ...
    def __call__(self, x: Exact) -> Scalar:
        return (self.a * x + self.b) / (self.c * x + self.d)


class OneWayAnalysis(NamedTuple):
    """A formula in probabilities, with a reverse pass for each."""

    problem: Problem
    expression: Expression
    passes: Mapping[Expression, ReversePass]

    def now(self, part: Expression) -> Numeric:
        """The current value of one of the probabilities or letters."""
        if isinstance(part, Letter):
            return self.problem.values[part.name]
        return self.passes[part].of_event(self.passes[part].shares)

    def taylor(self, moved: Mapping[Expression, Taylor]) -> Taylor:
        """The formula with its derivatives, where these parts move and the others stay as they are."""
        return chain_rule(self.expression, lambda part: moved.get(part) or Taylor(self.now(part)))

    def value_of(self, expression: Expression) -> Numeric:
        """The current value of the formula, or of any piece of it."""
        return chain_rule(in_probabilities(self.problem.model, expression), lambda part: Taylor(self.now(part))).value

    def weight(self, part: Expression) -> Numeric:
        """The formula's derivative by one of its probabilities or letters."""
        return self.taylor({part: Taylor(self.now(part), Fraction(1))}).first

    def screen(self, layout: SensitivitySet) -> Screen:
        """Every entry's derivative, from passes in floats. That of y = N/D is ((1 − y)·N′ − y·(D − N)′)/D."""
        terms = []
        for question, done in self.passes.items():
            weight, (yes, no) = self.weight(question), done.shares
            terms.append((done, weight * no, weight * yes))
        return combination(layout, terms, equal=self.problem.clauses.equal_shares)

    def class_weights(self) -> list[tuple[ReversePass, list[Fraction]]]:
        """For each exact pass, the formula's derivative by each class's mass, times P(e)."""
        found = []
        for question, done in self.passes.items():
            weight, value = self.weight(question), self.now(question)
            weights = [weight * ((each in done.asked) - value) for each in range(len(done.shares))]
            found.append((done, cast(list[Fraction], weights)))
        return found

    def vary(self, entry: Entry) -> "Variation":
        at, equal = current_value(self.problem.model, entry), self.problem.clauses.equal_shares
        lines, hyperbolas = [], {}
        for question, done in self.passes.items():
            if (line := linear_functions(done, entry, equal=equal)) is None:
                hyperbolas[question] = Hyperbola(at, self.now(question))
                continue
            value = done.of_event(line.shares)
            # Floats would not cancel to the exact zero that the graph proves.
            straight = isinstance(value, Interval) and entry.variable not in done.upstream
            c = _ZERO if straight else sum(line.slopes[1:], line.slopes[0])
            hyperbolas[question] = Hyperbola(at, value, done.of_event(line.slopes), c)
            lines.append(line)
        return Variation(self, at, hyperbolas, lines)


class Variation(NamedTuple):
    """The probabilities as functions of one entry, which is now `at`."""

    analysis: OneWayAnalysis
    at: Fraction
    hyperbolas: Mapping[Expression, Hyperbola]
    lines: Sequence[LinearFunctions]
    """For those probabilities that the entry's row bears on."""

    @property
    def taylor(self) -> Taylor:
        return self.analysis.taylor({question: curve.taylor for question, curve in self.hyperbolas.items()})

    def function(self, expression: Expression, x: Formula) -> Exact:
        """The formula, or any piece of it, as a function of the entry. The passes must be exact."""

        def leaf(part: Expression) -> Exact:
            problem = self.analysis.problem
            return letter_value(problem, part.name) if isinstance(part, Letter) else self.hyperbolas[part](x)

        return fold(in_probabilities(self.analysis.problem.model, expression), leaf)

    def divisors(self, x: Formula) -> list[Exact]:
        return [self.function(divisor, x) for divisor in divisors(self.analysis.expression)]


def targets_of(problem: Problem, expression: Expression) -> list[Target]:
    """The different probabilities of a formula, each with numbers in all the tables that it needs."""
    targets = []
    for part in dict.fromkeys(leaves(in_probabilities(problem.model, expression))):
        if isinstance(part, Probability):
            targets.append(target_of(problem, part))
            require_numbers(targets[-1].selection.model, targets[-1].selection.tables, "this question")
        elif isinstance(part, Letter) and isinstance(value := letter_value(problem, part.name), Formula):
            raise missing_values(problem.model, value.letters)
    return targets


def analyse(
    problem: Problem,
    expression: Expression,
    targets: Sequence[Target],
    entries: Collection[Entry] | None,
    *,
    exact: bool,
    each_state: bool = False,
) -> OneWayAnalysis:
    """Make the passes: for every entry, or for those that are given."""
    arithmetic, expression = INTEGERS if exact else FLOATS, in_probabilities(problem.model, expression)
    passes = (reverse_pass(problem, target, arithmetic, entries, each_state=each_state) for target in targets)
    return OneWayAnalysis(problem, expression, dict(zip((target.question for target in targets), passes, strict=True)))
