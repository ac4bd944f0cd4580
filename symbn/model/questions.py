"""Questions and clauses as data. Text and the typed Python methods are two ways to make them."""

from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias, get_args

from msgspec import Struct

from symbn.algebra.digits import exact_text
from symbn.model.events import ALWAYS, EACH, Event
from symbn.model.table import Entry

DEFAULT_SAMPLES = 10_000

Actions: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs of a variable and the state that it is set to."""

Relation: TypeAlias = Literal["=", "<", "<=", ">", ">="]
Heuristic: TypeAlias = Literal["min-fill", "min-degree", "min-weight"]
ExactMethod: TypeAlias = Literal["elimination", "enumeration", "jointree"]
SamplerName: TypeAlias = Literal["prior", "rejection", "weighting", "gibbs"]
RELATIONS: tuple[Relation, ...] = get_args(Relation)
HEURISTICS: tuple[Heuristic, ...] = get_args(Heuristic)
EXACT_METHODS: tuple[ExactMethod, ...] = get_args(ExactMethod)
SAMPLERS: tuple[SamplerName, ...] = get_args(SamplerName)
Unknown: TypeAlias = Entry | str
"""A table entry, or a letter by name."""


class Question(Struct, frozen=True):
    """What can be asked. Those with rules of their own in the grammar are here, and the rest in their packages."""


class Expression(Question, frozen=True):
    """A question whose answer is one number, so that it can stand in a formula."""


class Probability(Expression, frozen=True):
    """P(event, over | given, each, do(actions)).

    `over` holds the bare names before the bar, whose distribution is asked for, and `each` the variables after it
    that get a row per state. Inside a formula both are empty, since a bare Boolean there means true.
    """

    event: Event = ALWAYS
    over: tuple[int, ...] = ()
    given: Event = ALWAYS
    each: tuple[int, ...] = ()
    actions: Actions = ()


class Marginals(Question, frozen=True):
    """P(* | given, do(actions))."""

    given: Event = ALWAYS
    actions: Actions = ()


class EachAction(Question, frozen=True):
    """P(… | do(X = *)): a probability some of whose actions have the state `EACH`."""

    of: Probability

    @classmethod
    def around(cls, of: Probability) -> Question:
        """The probability as a question, whether or not it has such an action."""
        return cls(of) if any(state == EACH for _, state in of.actions) else of


class Number(Expression, frozen=True):
    """A number, and its text as written, which `read_written` reads."""

    value: Fraction
    text: str


class Letter(Expression, frozen=True):
    name: str


class Negative(Expression, frozen=True):
    operand: Expression


class Operation(Expression, frozen=True):
    """A run of operators of one precedence, applied from the left: `first`, then each operator with its operand.

    A long sum is therefore one node, and only brackets make an expression deep. A power has one pair in `rest`.
    """

    first: Expression
    rest: tuple[tuple[Literal["+", "-", "*", "/", "^"], Expression], ...]


class Derivative(Expression, frozen=True):
    """diff(of, by…)."""

    of: Expression
    by: tuple[Unknown, ...]


class Index(NamedTuple):
    """A variable with each of its states in turn. In an event or an action, `state` stands where a state would.

    That is `EACH` for x, and one less for each prime: x′ is `Index(x, EACH - 1)`. One that no `Sum` binds is free.
    """

    variable: int
    state: int = EACH


class Sum(Expression, frozen=True):
    """Σ_over body, or max_over body. A sum over one index may be confined to some `states`."""

    over: tuple[Index, ...]
    body: Expression
    maximise: bool = False
    states: tuple[int, ...] = ()


class Normaliser(Expression, frozen=True):
    """α or Z. It has no value by itself: it says that the product in which it stands is to be normalised."""

    name: str = "α"


class NamedFactor(Expression, frozen=True):
    """f1(B, e): a name with its variables' states or indices, and what that stands for."""

    name: str
    arguments: Actions
    body: Expression


class Vector(Expression, frozen=True):
    """⟨…⟩: an entry for each joint state of some variables, the last fastest, taken at these states or indices."""

    arguments: Actions
    entries: tuple[Expression, ...]


class Tabulation(Expression, frozen=True):
    """A formula as a table over its free indices. As for P(B), its one number is the entry where all are true."""

    of: Expression


class Claim(Question, frozen=True):
    """of == claimed. In an identity, which has probabilities on both sides, bare names have the state `EACH`."""

    of: Expression
    claimed: Expression


class Approximation(Claim, frozen=True):
    """of == claimed within tolerance."""

    tolerance: Fraction


class Equation(Claim, frozen=True):
    """of = claimed, or of ∝ claimed: an identity, whether or not it has bare names."""

    relation: Literal["=", "∝"] = "="


class MutualSeparation(Question, frozen=True):
    """A _|_ B _|_ C | given, in the graph."""

    sets: tuple[tuple[int, ...], ...]
    given: tuple[int, ...] = ()


class Separation(Question, frozen=True):
    """left _|_ right | given, in the graph."""

    left: tuple[int, ...]
    right: tuple[int, ...]
    given: tuple[int, ...] = ()


class SeparationInContext(Separation, frozen=True):
    """The same with some variables given in one state, for which the tables may show more than the graph."""

    context: Actions = ()


class Connection(Question, frozen=True):
    """The negated `_|_`."""

    of: Separation


class Sampler(Struct, frozen=True):
    """using prior(…), rejection(…), weighting(…) or gibbs(…).

    `numbers` replays given random numbers. `worlds` gives the samples themselves, each a state for every variable.
    """

    kind: SamplerName
    samples: int = DEFAULT_SAMPLES
    seed: int = 1
    numbers: tuple[Fraction, ...] | None = None
    worlds: tuple[tuple[int, ...], ...] | None = None


Method: TypeAlias = ExactMethod | Sampler
Order: TypeAlias = tuple[int, ...] | Heuristic | None


INTERVAL = "in"
ALL_LETTERS = "letters"


class Belief(NamedTuple):
    """What is known of an uncertain number: a distribution such as Beta(2, 8), or only that it is in an `INTERVAL`."""

    family: str
    parameters: tuple[Fraction, ...]

    @property
    def support(self) -> tuple[Fraction, Fraction]:
        return (Fraction(0), Fraction(1)) if self.family == "Beta" else (self.parameters[0], self.parameters[-1])

    @property
    def mean(self) -> Fraction:
        total = sum(self.parameters, Fraction(0))
        return self.parameters[0] / total if self.family == "Beta" else total / len(self.parameters)

    def __str__(self) -> str:
        """As it is typed after a letter."""
        numbers = ", ".join(map(exact_text, self.parameters))
        return f"in [{numbers}]" if self.family == INTERVAL else f"~ {self.family}({numbers})"


class Stride(NamedTuple):
    """How far a tornado chart moves each number: by an amount, or by a share of itself."""

    size: Fraction
    relative: bool

    def __str__(self) -> str:
        return f"{exact_text(100 * self.size)}%" if self.relative else exact_text(self.size)


class Clauses(Struct, frozen=True):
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
    priors: tuple[tuple[Unknown, Belief], ...] = ()
    """with p ~ Beta(2, 8)"""
    over: tuple[Unknown | int, ...] = ()
    """over p, P(B), A: letters, entries and whole tables. `ALL_LETTERS` is each letter, unless one has that name."""
    step: Stride | None = None

    @property
    def named_order(self) -> tuple[int, ...]:
        """The variables that `order` names, if it names any."""
        return self.order if isinstance(self.order, tuple) else ()

    @property
    def method_name(self) -> ExactMethod | SamplerName:
        return self.method if isinstance(self.method, str) else self.method.kind


NO_CLAUSES = Clauses()


class Query(Struct, frozen=True):
    """A question with its clauses."""

    question: Question
    clauses: Clauses = NO_CLAUSES
