"""A call's keywords as settings and clauses, and its formulas as records. Only those given as text are parsed."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from fractions import Fraction
from numbers import Real
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict, TypeVar

from msgspec.structs import replace

from symbn import limits
from symbn.algebra.functions import letters_of
from symbn.api.arguments import Names, in_order, no_mapping, text_of
from symbn.api.quantities import Quantity, Unknown, expression_of, is_sympy, number_of, symbols_in
from symbn.checks import expect, flag, one_of, whole
from symbn.engine.numeric.resources import Resources
from symbn.engine.posing import pose
from symbn.engine.problem import Problem, Settings
from symbn.errors import ArgumentError, SymbnError, counted, listing, suggestion
from symbn.model import questions as q
from symbn.model.expressions import leaves, soft_in
from symbn.model.model import Model
from symbn.model.spelling import unknown_text
from symbn.questions.answer import Answer

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from sympy import Symbol

A = TypeVar("A", bound=Answer)
Box: TypeAlias = Mapping[Unknown, tuple[Quantity, Quantity]]


class Computing(TypedDict, total=False):
    """How to compute an answer."""

    exact: bool
    memory: int | None
    """Bytes that a plan may use before it is sliced."""
    seconds: float
    """The predicted time past which a plan is refused."""
    executor: "Executor | None"
    jobs: int
    """How many slices the executor runs at once."""
    progress: Callable[[float, float], None] | None


class Options(Computing, total=False):
    """The clauses of a question, for the typed methods."""

    changes: Mapping[Unknown, Quantity]
    """`with`: `{"P(B)": 0.01, "p": "1/3"}`."""
    in_terms_of: Unknown | Iterable[Unknown]
    equal_shares: bool
    order: Names
    using: Literal["elimination", "enumeration", "jointree"]


_COMPUTING = frozenset(Computing.__annotations__)


def settings_of(options: Computing, symbols: Mapping[str, "Symbol"], allowed: type = Computing) -> Settings:
    exact = flag(options.get("exact", True), "exact")
    if options.keys() <= {"exact"}:
        return Settings(exact, symbols=symbols)
    for key in options.keys() - allowed.__annotations__.keys():
        raise ArgumentError(f"unexpected keyword argument {key!r}", hint=suggestion(key, allowed.__annotations__))
    executor, memory, progress = options.get("executor"), options.get("memory"), options.get("progress")
    jobs, seconds = options.get("jobs", 1 if executor is None else 4), options.get("seconds", limits.SECONDS)
    for name, amount in {"seconds": seconds, "memory": 1 if memory is None else memory}.items():
        if not expect(amount, Real, f"{name} is a number") > 0:
            raise SymbnError(f"{name} must be above zero")
    if executor is not None:
        from concurrent.futures import Executor

        expect(executor, Executor, "executor is a concurrent.futures.Executor")
    if progress is not None and not callable(progress):
        raise ArgumentError(f"progress is a function, not {type(progress).__name__}")
    resources = Resources(memory, seconds, executor, whole(jobs, "jobs", 1, 10**6), progress)
    return Settings(exact, resources=resources, symbols=symbols)


class Call:
    """One call of a typed method. Its options are read first, since its formulas may use the letters that they bring.

    It keeps each SymPy symbol that it meets, so that the answer holds the caller's own.
    """

    def __init__(self, model: Model, symbols: Mapping[str, "Symbol"], options: Options, box: Box) -> None:
        self._model, self._settings = model, settings_of(options, symbols, Options)
        self.letters: list[str] = []
        self._unplaced: dict[str, SymbnError] = {}
        """Letters that the options name and the network lacks. They are mistakes unless they turn out to be weights."""
        has_clauses = box or not _COMPUTING.issuperset(options)
        self._clauses = self._read_clauses(options, box) if has_clauses else q.NO_CLAUSES

    def answer(self, kind: type[A], question: q.Question) -> A:
        return kind.to(self.posed(_weight_letters(question) if self._unplaced else ()), question)

    def posed(self, weights: Collection[str] = ()) -> Problem:
        for name, error in self._unplaced.items():
            if name not in weights:
                raise error
        return pose(self._model, self._clauses, self._settings)

    def over(self, named: Unknown | Iterable[Unknown]) -> "Call":
        """Add the clause `over`."""
        from symbn.language.questions import read_candidates

        found: list[q.Unknown | int] = []
        for each in _listed(named):
            found += read_candidates(self._model, each, self.letters) if isinstance(each, str) else [self.unknown(each)]
        self._clauses = replace(self._clauses, over=tuple(dict.fromkeys(found)))
        return self

    def drawing(self, priors: Mapping[Unknown, str]) -> None:
        """Add the clause `with … ~`."""
        from symbn.language.priors import read_prior

        taken, found = [unknown for unknown, _ in self._clauses.changes], {}
        for unknown, text in zip(map(self.unknown, priors), priors.values(), strict=True):
            if unknown in taken or unknown in found:
                raise SymbnError(f"{unknown_text(self._model, unknown)} is given twice", hint="Remove one of them.")
            found[unknown] = read_prior(expect(text, str, "a distribution is text such as 'Beta(2, 8)'"))
        self._clauses = replace(self._clauses, priors=tuple(found.items()))

    def unknown(self, unknown: Unknown) -> q.Unknown:
        from symbn.language.questions import read_unknown

        if is_sympy(unknown) and isinstance(letter := self.formula(unknown), q.Letter):
            return letter.name
        return read_unknown(self._model, text_of(unknown), self.letters)

    def formula(self, formula: Quantity) -> q.Expression:
        from symbn.language.questions import read_expression

        if isinstance(formula, str):
            read = read_expression(self._model, formula, self.letters)
            self.letters += _weight_letters(read)
            return read
        expression, known = self._arithmetic(formula), [*self._model.letters, *self._model.values, *self.letters]
        for name in _letters_in(expression):
            if name not in known and name not in self._model.let_letters:
                others = f"The letters are {listing(dict.fromkeys(known))}." if known else "`changes=` brings one in."
                raise SymbnError(f"there is no letter {name}", hint=suggestion(name, known) or others)
        return expression

    def sides(self, left: str, relation: q.Relation, right: Quantity) -> tuple[q.Expression, q.Relation, q.Expression]:
        return self.formula(left), one_of(relation, q.RELATIONS, "relation"), self.formula(right)

    def claim(self, of: Quantity, claimed: Quantity) -> q.Claim:
        """Two texts are read together, since with probabilities on both sides they are an identity."""
        from symbn.language.questions import read_claim

        if isinstance(of, str) and isinstance(claimed, str):
            return read_claim(self._model, of, claimed, self.letters)
        return q.Claim(self.formula(of), self.formula(claimed))

    def _read_clauses(self, options: Options, box: Box) -> q.Clauses:
        changes = expect(options.get("changes", {}), Mapping, "changes are a dict such as {'P(B)': 0.01}")
        values = [self._arithmetic(value) for value in changes.values()]
        self.letters += [name for value in values for name in _letters_in(value)]
        changed, boxed = list(map(self._changed, changes)), list(map(self._changed, box))
        for unknown, count in Counter(changed + boxed).items():
            if count > 1:
                raise SymbnError(f"{unknown_text(self._model, unknown)} is given twice", hint="Remove one of them.")
        return q.Clauses(
            tuple(zip(changed, values, strict=True)),
            tuple(map(_interval, boxed, box.values())),
            self._kept(_listed(options.get("in_terms_of", ()))),
            flag(options.get("equal_shares", False), "equal_shares"),
            self._order(options.get("order")),
            one_of(options.get("using", "elimination"), q.EXACT_METHODS, "exact method"),
        )

    def _changed(self, unknown: Unknown) -> q.Unknown:
        try:
            return self.unknown(unknown)
        except SymbnError as error:
            if not (name := str(unknown)).isidentifier():
                raise
            self._unplaced[name] = error
            self.letters.append(name)
            return name

    def _arithmetic(self, quantity: Quantity) -> q.Expression:
        """A formula of numbers and of any letters."""
        from symbn.language.questions import read_arithmetic

        if isinstance(quantity, str):
            return read_arithmetic(self._model, quantity)
        self._settings = self._settings._replace(symbols=symbols_in([quantity], self._settings.symbols))
        return expression_of(quantity)

    def _kept(self, unknowns: list[Unknown]) -> tuple[q.Unknown, ...] | Literal["*"]:
        """What `in terms of` names. One text may list several."""
        from symbn.language.questions import read_unknowns

        if unknowns == ["*"]:
            return "*"
        found: list[q.Unknown] = []
        for each in unknowns:
            found += read_unknowns(self._model, each, self.letters) if isinstance(each, str) else [self.unknown(each)]
        return tuple(dict.fromkeys(found))

    def _order(self, order: Names | None) -> q.Order:
        if isinstance(order, str) and order in q.HEURISTICS:
            return one_of(order, q.HEURISTICS, "heuristic")
        return None if order is None else in_order(self._model, order)


def _weight_letters(question: q.Question) -> tuple[str, ...]:
    return letters_of(*(weight for soft in soft_in(question) for weight in soft.weights))


def _letters_in(expression: q.Expression) -> list[str]:
    return [part.name for part in leaves(expression) if isinstance(part, q.Letter)]


def _listed(unknowns: Unknown | Iterable[Unknown]) -> list[Unknown]:
    """One entry or letter, or several. A set has no order of its own."""
    if isinstance(unknowns, str) or is_sympy(unknowns):
        return [unknowns]
    expect(no_mapping(unknowns), Collection, "entries and letters are given one by itself or as a list")
    return sorted(unknowns, key=str) if isinstance(unknowns, Set) else list(unknowns)


def _interval(unknown: q.Unknown, ends: tuple[Quantity, Quantity]) -> tuple[q.Unknown, Fraction, Fraction]:
    from symbn.language.clauses import checked_interval

    if len(expect(ends, tuple | list, "an interval is a pair (low, high)")) != 2:
        raise ArgumentError(f"an interval is a pair (low, high), but this has {counted(len(ends), 'number')}")
    return checked_interval(unknown, *map(number_of, ends))
