"""Questions and clauses as data. Text and the typed Python methods are two ways to make them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from symbn.model.events import ALWAYS, Event
from symbn.model.table import Entry

Actions: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs of a variable and the state that it is set to."""

Relation: TypeAlias = Literal["=", "<", "<=", ">", ">="]
Heuristic: TypeAlias = Literal["min-fill", "min-degree", "min-weight"]
Unknown: TypeAlias = Entry | str
"""A table entry, or a letter by name."""


@dataclass(frozen=True)
class Probability:
    """P(event, over | given, each, do(actions)).

    `over` holds the bare names before the bar, whose distribution is asked for, and `each` the variables after it
    that get a row per state. Inside a formula both are empty, since a bare Boolean there means true.
    """

    event: Event = ALWAYS
    over: tuple[int, ...] = ()
    given: Event = ALWAYS
    each: tuple[int, ...] = ()
    actions: Actions = ()


@dataclass(frozen=True)
class Marginals:
    """P(* | given, do(actions))."""

    given: Event = ALWAYS
    actions: Actions = ()


@dataclass(frozen=True)
class Number:
    """A number, and its text as written, which `read_written` reads."""

    value: Fraction
    text: str


@dataclass(frozen=True)
class Letter:
    name: str


@dataclass(frozen=True)
class Negative:
    operand: "Expression"


@dataclass(frozen=True)
class Operation:
    """A run of operators of one precedence, applied from the left: `first`, then each operator with its operand.

    A long sum is therefore one node, and only brackets make an expression deep. A power has one pair in `rest`.
    """

    first: "Expression"
    rest: tuple[tuple[Literal["+", "-", "*", "/", "^"], "Expression"], ...]


@dataclass(frozen=True)
class Derivative:
    """diff(of, by…)."""

    of: "Expression"
    by: tuple[Unknown, ...]


@dataclass(frozen=True)
class ExpectedUtility:
    """EU(actions | given). Decisions that are not named are taken at their best."""

    actions: Actions
    given: Event = ALWAYS


@dataclass(frozen=True)
class MaximumUtility:
    """MEU(given)."""

    given: Event = ALWAYS


@dataclass(frozen=True)
class InformationValue:
    """VPI(variables | given) before a decision; by default the first."""

    variables: tuple[int, ...]
    given: Event = ALWAYS
    before: int | None = None


Expression: TypeAlias = (
    Probability
    | Number
    | Letter
    | Negative
    | Operation
    | Derivative
    | ExpectedUtility
    | MaximumUtility
    | InformationValue
)


@dataclass(frozen=True)
class Claim:
    """of == claimed."""

    of: Expression
    claimed: Expression


@dataclass(frozen=True)
class MostProbable:
    """MAP(over | given), or MPE(given) when `over` is None."""

    over: tuple[int, ...] | None
    given: Event = ALWAYS
    actions: Actions = ()


@dataclass(frozen=True)
class Separation:
    """left _|_ right | given, in the graph."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    given: tuple[int, ...] = ()


@dataclass(frozen=True)
class Independence:
    """independent(left, right | given, each), in the numbers, for every state of the variables in `each`."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    given: Event = ALWAYS
    each: tuple[int, ...] = ()


@dataclass(frozen=True)
class Blanket:
    variable: int


@dataclass(frozen=True)
class Separator:
    left: tuple[int, ...]
    right: tuple[int, ...]


@dataclass(frozen=True)
class Structure:
    """A question with no arguments, about the whole network."""

    kind: Literal["joint", "parameters", "jointree"]


@dataclass(frozen=True)
class Orders:
    of: Probability


@dataclass(frozen=True)
class Rebuild:
    order: tuple[int, ...]


@dataclass(frozen=True)
class Sensitivity:
    of: Expression


@dataclass(frozen=True)
class Constraint:
    """solve(left relation right, unknown), or tune(left relation right) when `unknown` is None."""

    left: Expression
    relation: Relation
    right: Expression
    unknown: Unknown | None


@dataclass(frozen=True)
class Range:
    """range(of), over the box in the clauses."""

    of: Expression


@dataclass(frozen=True)
class Draw:
    """sample(given)."""

    given: Event = ALWAYS


Question: TypeAlias = (
    Expression
    | Marginals
    | Claim
    | MostProbable
    | Separation
    | Independence
    | Blanket
    | Separator
    | Structure
    | Orders
    | Rebuild
    | Sensitivity
    | Constraint
    | Range
    | Draw
)


@dataclass(frozen=True)
class Sampler:
    """using prior(…), rejection(…), weighting(…) or gibbs(…).

    `numbers` replays given random numbers. `worlds` gives the samples themselves, each a state for every variable.
    """

    kind: Literal["prior", "rejection", "weighting", "gibbs"]
    samples: int = 10_000
    seed: int = 1
    numbers: tuple[Fraction, ...] | None = None
    worlds: tuple[tuple[int, ...], ...] | None = None


Method: TypeAlias = Literal["elimination", "enumeration", "jointree"] | Sampler
Order: TypeAlias = tuple[int, ...] | Heuristic | None


@dataclass(frozen=True)
class Clauses:
    """What follows a question. Expressions here hold only numbers and letters."""

    changes: tuple[tuple[Unknown, Expression], ...] = ()
    """with P(B) = q, p = 1/3"""
    box: tuple[tuple[Unknown, Fraction, Fraction], ...] = ()
    """with P(B) in [0.1, 0.2]"""
    symbols: tuple[Unknown, ...] | Literal["*"] = ()
    """in terms of p, P(B)"""
    equal_shares: bool = False
    """sharing equally: when an entry changes, the rest of its row is divided equally, not in proportion"""
    order: Order = None
    method: Method = "elimination"


NO_CLAUSES = Clauses()


@dataclass(frozen=True)
class Query:
    """A question with its clauses."""

    question: Question
    clauses: Clauses = NO_CLAUSES
