"""The effect of a number that takes an inference of its own: a letter, or anything in an expected utility."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from symbn import limits
from symbn.algebra.formula import Exact, Formula, letter
from symbn.algebra.functions import compose, derivative
from symbn.algebra.regions import Span, region, sign_changes
from symbn.algebra.roots import Real, sign_at
from symbn.algebra.scalar import Numeric, Scalar, substitute
from symbn.engine.problem import Problem
from symbn.engine.requirements import missing_values
from symbn.errors import SymbnError
from symbn.model.events import Is
from symbn.model.letters import entries_in, is_probability
from symbn.model.questions import Expression, Probability, Unknown
from symbn.questions.arithmetic.calculation import calculate
from symbn.questions.dispatch import value_of
from symbn.questions.sensitivity.effect import Effect
from symbn.questions.sensitivity.function import SensitivityFunction, function_of


class CurveEffect(Effect, frozen=True, eq=False, dict=True):
    function: SensitivityFunction
    name: str
    piece: tuple[Span, Exact]
    """The formula here, and how far it holds."""
    one_sided: bool
    """Whether two policies tie here. The derivative is then that of the steeper side."""

    @cached_property
    def whole(self) -> Exact | None:
        formula = self.piece[1]
        if isinstance(formula, Formula) and formula.digits > limits.LISTED_DIGITS:
            return None
        return in_x(formula, self.name)

    @cached_property
    def _entries(self) -> list[Formula]:
        return entries_in(self.function.problem.model, self.name)

    @property
    def is_probability(self) -> bool:
        return is_probability(self.function.problem.model, self.name)

    def at(self, x: Fraction) -> Numeric | None:
        if all(sign_at(entry, x) in (0, 1) for entry in self._entries):
            with suppress(SymbnError):
                here = (formula for span, formula in self.function.pieces if span.holds(x))
                return next((number_at(formula, self.name, x) for formula in here), None)
        return None

    @cached_property
    def _stable(self) -> Span | None:
        """Where the entries are probabilities, and the policy or the most probable state is the same."""
        if not self.has_stable:
            return None
        rivals = self._rivals()
        top = max(rivals, key=lambda formula: number_at(formula, self.name, self.now))
        signs = [*self._entries, *(top - rival for rival in rivals)]
        spans = region(self.piece[0], sign_changes(signs), lambda x: all(sign_at(f, x) != -1 for f in signs))
        return next(span for span in spans if span.holds(self.now))

    def _rivals(self) -> list[Exact]:
        """The probability of each state of the variable that is asked about."""
        of, problem, formula = self.function.expression, self.function.problem, self.piece[1]
        if not isinstance(of, Probability):
            return [formula]
        if not isinstance(of.event, Is) or (size := problem.model.sizes[of.event.variable]) <= 2:
            return [formula, 1 - formula]
        states = (Probability(Is(of.event.variable, (s,)), (), of.given, (), of.actions) for s in range(size - 1))
        found = [value for state in states if isinstance(value := value_of(problem, state), Exact)]
        return [*found, 1 - sum(found, Fraction(0))]

    @cached_property
    def stable(self) -> Sequence[Real | None] | None:
        return self._stable and self._stable[:2]

    def stable_decimals(self) -> Sequence[Numeric | None] | None:
        return self._stable and self._stable.decimals()

    def extras(self) -> dict[str, Scalar | bool | None]:
        return super().extras() | ({"one_sided": True} if self.one_sided else {})


def in_x(formula: Exact, name: str) -> Exact:
    return formula if name == "x" else compose(formula, {name: letter("x")})


def number_at(formula: Exact, name: str, x: Fraction) -> Fraction:
    value = substitute(formula, {name: x})
    assert isinstance(value, Fraction)
    return value


def curve_of(problem: Problem, of: Expression, unknown: Unknown, has_stable: bool) -> CurveEffect:
    function = function_of(problem.without_working(), of, [unknown])
    name = function.names[unknown]
    if function.others or not isinstance(now := function.point[name], Fraction):
        raise missing_values(problem.model, function.others or problem.model.letters)
    here = {piece: derivative(piece[1], name) for piece in function.pieces if piece[0].holds(now)}
    slopes = {piece: number_at(slope, name, now) for piece, slope in here.items()}
    if not slopes:
        raise SymbnError(f"{name} cannot move without taking an entry out of [0, 1]", hint="Leave it out with `over`.")
    piece = max(slopes, key=lambda each: abs(slopes[each]))
    numbers = number_at(piece[1], name, now), slopes[piece], number_at(derivative(here[piece], name), name, now)
    return CurveEffect(now, *numbers, has_stable, function, name, piece, len(set(slopes.values())) > 1)


def number_now(problem: Problem, of: Expression) -> Fraction:
    if not isinstance(value := calculate(problem.exactly().without_working(), of).value, Fraction):
        raise missing_values(problem.model, value.letters if isinstance(value, Formula) else problem.model.letters)
    return value
