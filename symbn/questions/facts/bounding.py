"""What facts say of a probability or a formula: its one value, or else its exact bounds."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from symbn import limits
from symbn.algebra.clock import time_limit
from symbn.engine.problem import Problem
from symbn.errors import ImpossibleEvidenceError, LimitError, SymbnError
from symbn.language.spelling import question_text
from symbn.model.events import ALWAYS, Is, all_of
from symbn.model.model import Model
from symbn.model.questions import Expression, Marginals, Probability
from symbn.questions.facts.cone import Condition, Cone, Extreme, Quotient, SampleSpace, weighted
from symbn.questions.facts.linear import Linearising, cone_of
from symbn.questions.facts.rules import Deduction, Masks, deduce, probabilities
from symbn.questions.fields import Fields
from symbn.questions.probability.posterior import Posterior, axes_of, headline, rows_of

_ROWS_WORKED = 8


class FormulaBounds(NamedTuple):
    """A formula's bounds. One that is not attained has no `point`, and None is no bound at all."""

    formula: Expression
    ratio: Quotient
    low: Extreme | None
    high: Extreme | None
    may_be_undefined: bool

    @property
    def value(self) -> Fraction | None:
        return self.low.value if self.low and self.high and self.low.value == self.high.value else None

    def fields(self) -> Fields:
        fields: Fields = {
            "value": self.value,
            "low": self.low and self.low.value,
            "high": self.high and self.high.value,
        }
        fields["attained"] = [bool(end and end.point) for end in (self.low, self.high)]
        return fields | ({"undefined": ["a condition or a divisor is 0"]} if self.may_be_undefined else {})


class FactBounds(NamedTuple):
    question: Expression | Marginals
    worlds: SampleSpace
    rows: Sequence[tuple[Expression, FormulaBounds | None]]
    """One formula, or the entries of a distribution. One whose condition cannot happen has no bounds."""
    main: FormulaBounds | None
    """The formula or, for bare Booleans, the all-true entry."""
    worked: Sequence[FormulaBounds]
    steps: Mapping[Masks, Deduction]

    @property
    def value(self) -> Fraction | None:
        return self.main.value if self.main else None

    @property
    def answer(self) -> Posterior:
        """The values that are fixed, laid out as those of a network are."""
        if not isinstance(self.question, Probability):
            raise SymbnError("facts may only bound a marginal", hint="Read the `rows`, or ask for one variable.")
        values = [row.value if row else None for _, row in self.rows]
        return Posterior(self.question, self.worlds.model, {}, "direct", (), values)

    def fields(self) -> Fields:
        nothing: Fields = {"value": None, "low": None, "high": None}
        model, fields = self.worlds.model, self.main.fields() if self.main else nothing
        if isinstance(self.question, Marginals):
            labels: list[Fields] = [{"event": model.labels([pair])} for pair in _every_state(model)]
        elif isinstance(self.question, Probability):
            labels = rows_of(model, self.question, self.answer.values or ())
        else:
            return fields
        pairs = zip(labels, self.rows, strict=True)
        return fields | {"rows": [label | (row.fields() if row else nothing) for label, (_, row) in pairs]}


def bound(problem: Problem, question: Expression | Marginals) -> FactBounds:
    model = problem.model
    formulas, index = _entries(model, question)
    with time_limit("bounding this", problem.settings.resources.seconds):
        cone = cone_of(model)
        rows = [(formula, bounded(cone, formula)) for formula in formulas]
        if not (defined := [row for _, row in rows if row]):
            cause = f"the facts give probability zero to a condition or a divisor of {question_text(model, question)}"
            raise ImpossibleEvidenceError(cause, hint="Nothing can be conditioned on an event that cannot happen.")
        main = None if index is None else rows[index][1]
        worked = defined[:_ROWS_WORKED] if main is None else [main]
        return FactBounds(question, cone.worlds, rows, main, worked, working(problem, worked))


def _every_state(model: Model) -> list[tuple[int, int]]:
    return [(variable, state) for variable, size in enumerate(model.sizes) for state in range(size)]


def _entries(model: Model, question: Expression | Marginals) -> tuple[Sequence[Expression], int | None]:
    """The formulas to bound, and which of them is the answer's own value."""
    if isinstance(question, Marginals):
        events = (Is(variable, (state,)) for variable, state in _every_state(model))
        return [Probability(event, given=question.given, actions=question.actions) for event in events], None
    if not isinstance(question, Probability):
        return [question], 0
    if model.cells(axes := axes_of(question)) > limits.FACT_ROWS:
        cause = f"this distribution has more than {limits.FACT_ROWS} rows, the limit for facts"
        raise LimitError(cause, hint="Ask for one entry by giving the states, as in A = T.")
    rows = product(*([Is(variable, (state,)) for state in range(model.sizes[variable])] for variable in axes))
    at, (event, given, actions) = len(question.each), (question.event, question.given, question.actions)
    entries = [Probability(all_of([*row[at:], event]), (), all_of([given, *row[:at]]), (), actions) for row in rows]
    return entries, headline(model, question)


def bounded(cone: Cone, formula: Expression) -> FormulaBounds | None:
    """The bounds over the distributions in which the formula is defined. None if there are none."""
    reader, p = Linearising(cone), cone.worlds.p
    conditions = dict.fromkeys(p(part.given) for part in probabilities(formula) if part.given != ALWAYS)
    if conditions and cone.point(*(Condition(form, ">") for form in conditions)) is None:
        return None
    ratio = reader.quotient(formula)
    defined = [Condition(form, ">") for form in dict.fromkeys(reader.positive) if form != p()]
    ends = cone.extremes(ratio)
    if ends is None or (len(defined) > len(conditions) and cone.point(*defined) is None):
        return None

    def attained(end: Extreme | None) -> Extreme | None:
        """The linear program read each > as ≥, so its own point may not count."""
        if end is None:
            return None
        there = Condition(weighted((1, ratio.top), (-end.value, ratio.bottom)), "=")
        return end._replace(point=cone.point(*defined, there) or {})

    if cone.fixed(ratio) is None and (defined or any(condition.relation == ">" for condition in cone.conditions)):
        ends = list(map(attained, ends))
    may_be_undefined = any(cone.point(Condition(condition.form, "=")) for condition in defined)
    return FormulaBounds(formula, ratio, ends[0], ends[1], may_be_undefined)


def working(problem: Problem, rows: Sequence[FormulaBounds]) -> dict[Masks, Deduction]:
    """For a derivation, the chain of rules to the formulas' probabilities, or else to those that their proofs use."""
    if not problem.settings.working:
        return {}
    cone = cone_of(problem.model)
    worlds = cone.worlds
    asked = [p for row in rows for p in probabilities(row.formula)]
    fixed = [p for p in asked if cone.fixed(Linearising(cone).quotient(p)) is not None]
    steps = deduce(worlds, fixed) if fixed else {}
    if all((worlds.mask(p.event, p.given), worlds.mask(p.given)) in steps for p in asked):
        return steps
    proofs = [end.proof or () for row in rows for end in (row.low, row.high) if end]
    pinned = [ratio for proof in proofs for condition, _ in proof for ratio in condition.pinned]
    simple = [(top[0][0], bottom[0][0]) for top, bottom in pinned if len(top) == len(bottom) == 1]
    used = [Probability(worlds.events[top], given=worlds.events[bottom]) for top, bottom in simple]
    return deduce(worlds, fixed + used) if used else steps
