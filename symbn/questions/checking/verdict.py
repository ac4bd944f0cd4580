"""`question == answer`: whether an answer is right, and if not, which common slip gives it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from enum import Enum
from fractions import Fraction
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from msgspec.structs import replace

from symbn.algebra.digits import rounded_text
from symbn.algebra.formula import Formula
from symbn.algebra.scalar import Numeric, Scalar, decimal_text
from symbn.engine.problem import Problem
from symbn.errors import SymbnError
from symbn.model.events import ALWAYS, Event, Is, all_of, conjuncts, negation
from symbn.model.expressions import ONE, bare_names, fold, run, whole_number
from symbn.model.model import Model
from symbn.model.questions import NO_CLAUSES, Approximation, Claim, Expression, Negative, Number, Operation, Probability
from symbn.questions.dispatch import Solved, solve, value_of
from symbn.questions.fields import Fields, Result

if TYPE_CHECKING:
    from symbn.questions.checking.identity import Identity

Grade: TypeAlias = Literal["exact", "rounded", "truncated", "close", "wrong"]

_MOST_PARTS = 8
_FEWEST_DIGITS, _MOST_DIGITS = 2, 100
_SECONDS_PER_GUESS = 2.0
_HALF_UP = Context(MAX_PREC, ROUND_HALF_UP)


class Mistake(Enum):
    """The common mistakes, each with what it computes instead."""

    NOT_NORMALISED = "This is the joint probability; it must still be divided by that of the evidence."
    CONDITIONAL_REVERSED = "This is the probability of the evidence given the event."
    COMPLEMENT = "This is the probability that the event does not happen."
    EVIDENCE_IGNORED = "This is the prior, before the evidence is taken in."
    PRIOR_LEFT_OUT = "This compares the likelihoods alone, as if each hypothesis were as probable beforehand."
    EVIDENCE_TREATED_AS_INDEPENDENT = "This multiplies the probabilities of observations that are not independent."
    EVENTS_TREATED_AS_INDEPENDENT = "This multiplies the probabilities of events that are not independent."
    INTERVENTION_TREATED_AS_EVIDENCE = "This observes the variable, without cutting the arcs into it."
    PERCENT_SIGN_LEFT_OUT = "This is the value in percent."
    ROUNDED_TOO_EARLY = "The method is right, but these were rounded before dividing."

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


_Guess: TypeAlias = tuple[Mistake, Expression]


class Slip(NamedTuple):
    """What was probably computed instead."""

    mistake: Mistake
    formula: Expression
    value: Scalar


class Verdict(NamedTuple):
    question: Claim
    right: Solved[Result]
    """The answer to the left side."""
    value: Scalar
    grade: Grade
    slip: Slip | None = None
    digits: int | None = None
    """How many significant digits agree, of a number that is not exact."""

    def fields(self) -> Fields:
        slip = self.slip and self.slip.mistake.words
        return {"verdict": self.grade, "value": self.value, "slip": slip, "digits": self.digits}


def judge(problem: Problem, claim: Claim) -> "Verdict | Identity":
    if bare_names(claim):
        from symbn.questions.checking.identity import compare_sides

        return compare_sides(problem, claim)
    right = solve(problem, claim.of)
    clauses = replace(problem.clauses, order=None, method=NO_CLAUSES.method)
    plain = problem._replace(clauses=clauses).without_working()
    value, claimed = right.value, value_of(plain, claim.claimed)
    if value is None or claimed is None:
        cause = f"the {'left' if value is None else 'right'} side of == has no single value to compare"
        raise SymbnError(cause, hint="Give each variable that it depends on a table.")
    unit = last_place(claim.claimed)
    verdict = Verdict(claim, right, value, grade(value, claimed, unit), digits=_agreeing(value, claimed, unit))
    if isinstance(claim, Approximation):
        if isinstance(gap := value - claimed, Formula):
            hint = "Give each letter a value."
            raise SymbnError("'within' compares numbers, and these differ by a formula", hint=hint)
        is_near = -claim.tolerance <= gap <= claim.tolerance
        if verdict.grade != "wrong":
            return verdict if is_near else verdict._replace(grade="wrong")  # Too rough, which is no slip.
        if is_near:
            return verdict._replace(grade="close")
    if verdict.grade != "wrong" or not isinstance(claim.of, Probability):
        return verdict
    resources = plain.settings.resources._replace(seconds=_SECONDS_PER_GUESS, progress=None)
    quick = plain._replace(settings=plain.settings._replace(resources=resources))

    @cache
    def known(part: Expression) -> Scalar | None:
        return value if part == claim.of else value_of(quick, part)

    slip = _likeliest(_mistakes(problem.model, claim.of), known, claimed, unit)
    if slip is None and (verdict.digits or 0) >= _FEWEST_DIGITS:
        slip = _likeliest(_rounded_early(quick, claim.of, value), known, claimed, unit)
    return verdict._replace(slip=slip)


def _agreeing(value: Scalar, claimed: Scalar, unit: Fraction | None) -> int | None:
    """The digits of a decimal, from its first, as far as it is within half a unit of the value."""
    if unit is None or isinstance(value, Formula) or not isinstance(claimed, Fraction) or value == claimed:
        return None
    place, digits = Fraction(10) ** Decimal(rounded_text(claimed, _MOST_DIGITS)).adjusted(), 0
    while claimed and place >= unit and digits < _MOST_DIGITS and -place / 2 <= value - claimed <= place / 2:
        place, digits = place / 10, digits + 1
    return digits


def _rounded_early(problem: Problem, of: Probability, value: Scalar) -> Iterator[_Guess]:
    """Bayes' rule on joint probabilities that are cut to the same significant digits, or the same decimal places."""
    if of.given == ALWAYS:
        return
    with suppress(SymbnError):
        total = value_of(problem, Probability(of.given, actions=of.actions))
        if total is None or isinstance(total, Formula):
            return
        parts = [value * total, (1 - value) * total, total]
        exact = [Decimal(decimal_text(part, _MOST_DIGITS)) for part in parts if isinstance(part, Numeric)]
        for count, by_places in product(range(_FEWEST_DIGITS, 7), (True, False)):
            places = [count - 1 - (exact[0] if by_places else part).adjusted() for part in exact]
            cut = [_HALF_UP.quantize(part, Decimal(f"1e{-n}")) for part, n in zip(exact, places, strict=True)]
            ours, rest, whole = (Number(Fraction(part), f"{part:g}") for part in cut)
            yield Mistake.ROUNDED_TOO_EARLY, _share([ours, rest])
            yield Mistake.ROUNDED_TOO_EARLY, run("/", [ours, whole])


def _likeliest(
    guesses: Iterable[_Guess], known: Callable[[Expression], Scalar | None], claimed: Scalar, unit: Fraction | None
) -> Slip | None:
    """The first that fits best. Too many numbers can be cut short to one digit for that to show anything."""
    fitting: dict[Grade, Slip] = {}
    for mistake, formula in guesses:
        with suppress(SymbnError):  # One that is undefined, or too large, is no candidate.
            if (value := fold(formula, known)) is not None:
                fitting.setdefault(grade(value, claimed, unit), Slip(mistake, formula, value))
        if "exact" in fitting:
            return fitting["exact"]
    several_digits = unit is not None and isinstance(claimed, Fraction) and abs(claimed) >= 10 * unit
    return fitting.get("rounded") or (fitting.get("truncated") if several_digits else None)


def grade(value: Scalar, claimed: Scalar, unit: Fraction | None) -> Grade:
    """The first that fits. `unit` is the claim's last place, if it is a decimal; halves round away from zero.

    >>> [grade(Fraction(2, 3), Fraction(n, 100), Fraction(1, 100)) for n in (67, 66, 65)]
    ['rounded', 'truncated', 'wrong']
    """
    if value == claimed:
        return "exact"
    if unit is None or isinstance(value, Formula) or isinstance(claimed, Formula) or not claimed:
        return "wrong"
    beyond = value - claimed if claimed > 0 else claimed - value
    if -unit / 2 <= beyond < unit / 2:
        return "rounded"
    return "truncated" if 0 < beyond < unit else "wrong"


def last_place(claimed: Expression) -> Fraction | None:
    """The worth of the last digit of `0.280`, `28%`, `2.8e-1` or `2.8 * 10^-1`. Any other formula has none."""
    match claimed:
        case Number(_, text) if "/" not in text:
            exponent = Decimal(text.rstrip("% ")).as_tuple().exponent
            return Fraction(10) ** int(exponent) / (100 if "%" in text else 1)
        case Negative(operand):
            return last_place(operand)
        case Operation(first, (("*", Operation(Number(10), (("^", Number(power)),))),)):
            return (unit := last_place(first)) and unit * Fraction(10) ** int(power)
        case Operation(first, (("*", Operation(Number(10), (("^", Negative(Number(power))),))),)):
            return (unit := last_place(first)) and unit / Fraction(10) ** int(power)
        case _:
            return None


def _mistakes(model: Model, question: Probability) -> Iterator[_Guess]:
    true = [Is(v, (model.variables[v].true or 0,)) for v in question.over]
    asked, given, actions = all_of([*true, question.event]), question.given, question.actions

    def p(event: Event, condition: Event = ALWAYS) -> Probability:
        return Probability(event, given=condition, actions=actions)

    yield Mistake.COMPLEMENT, run("-", [ONE, question])
    if seen := conjuncts(given):
        both = p(all_of([asked, given]))
        yield Mistake.NOT_NORMALISED, both
        yield Mistake.CONDITIONAL_REVERSED, p(given, asked)
        yield Mistake.EVIDENCE_IGNORED, p(asked)
        rivals = _rivals(model, asked)
        yield Mistake.PRIOR_LEFT_OUT, _share([p(given, case) for case in (asked, *rivals)])
        if 1 < len(seen) <= _MOST_PARTS:
            naive = [run("*", [p(case), *(p(each, case) for each in seen)]) for case in (asked, *rivals)]
            separate = run("*", [p(each) for each in seen])
            yield Mistake.EVIDENCE_TREATED_AS_INDEPENDENT, _share(naive)
            yield Mistake.EVIDENCE_TREATED_AS_INDEPENDENT, run("/", [both, separate])
            yield Mistake.EVIDENCE_TREATED_AS_INDEPENDENT, run("/", [naive[0], separate])
    if 1 < len(parts := conjuncts(asked)) <= _MOST_PARTS:
        yield Mistake.EVENTS_TREATED_AS_INDEPENDENT, run("*", [p(part, given) for part in parts])
    if actions:
        observed = all_of([*(Is(variable, (state,)) for variable, state in actions), given])
        yield Mistake.INTERVENTION_TREATED_AS_EVIDENCE, Probability(asked, given=observed)
    yield Mistake.PERCENT_SIGN_LEFT_OUT, run("*", [whole_number(100), question])


def _rivals(model: Model, event: Event) -> Sequence[Event]:
    """The other hypotheses in Bayes' rule: a variable's other states, or else the event's negation."""
    other = negation(event, model.sizes)
    if isinstance(other, Is) and len(other.states) <= _MOST_PARTS:
        return [Is(other.variable, (state,)) for state in other.states]
    return [other]


def _share(terms: Sequence[Expression]) -> Expression:
    return run("/", [terms[0], run("+", terms)])
