"""Questions that the arcs alone answer: d-separation, the Markov blanket, separators."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from symbn.engine.evidence import act
from symbn.engine.problem import Problem
from symbn.graph.moral import smallest_separator
from symbn.graph.paths import Path, open_path, unblockable_path
from symbn.graph.separation import blanket
from symbn.graph.separators import minimal_separators
from symbn.model.events import event_of
from symbn.model.model import Model
from symbn.model.questions import Connection, Separation, SeparationInContext
from symbn.questions.fields import Fields
from symbn.questions.structure import Blanket, Independence, Separator, Separators
from symbn.questions.structure.independence import Independent, independence
from symbn.questions.structure.vocabulary import shortest_first, with_next_slice

if TYPE_CHECKING:
    from symbn.questions.checking.trials import Dependence


class Separated(NamedTuple):
    question: Separation
    model: Model
    path: Path | None
    """An open path. A variable that is on both sides and not given is such a path by itself."""
    numbers: Independent | None = None
    """What the tables say in the question's context, which is then the answer."""
    lacking: tuple[int, ...] = ()
    """The variables without a table, for want of which the context cannot count."""
    example: "Dependence | None" = None
    """For a derivation, tables in which the independence fails."""
    denied: bool = False
    """Whether the question is `not _|_`."""

    @property
    def holds(self) -> bool:
        return self.path is None if self.numbers is None else self.numbers.witness is None

    def fields(self) -> Fields:
        names = None if self.path is None else self.model.names_of(self.path.nodes)
        fields: Fields = {"value": None, "open_path": names}
        if self.lacking:
            fields["without_table"] = self.model.names_of(self.lacking)
        if self.numbers is not None:
            fields |= self.numbers.fields()
        return fields | {"value": self.holds != self.denied}


class MarkovBlanket(NamedTuple):
    question: Blanket
    model: Model
    parts: dict[int, tuple[list[int], list[int], list[int]]]
    """For each variable that is asked about, its parents, its children and their other parents."""

    def of(self, variable: int) -> list[int]:
        return sorted(member for part in self.parts[variable] for member in part)

    def fields(self) -> Fields:
        model, variable = self.model, self.question.variable
        if variable is None:
            return {"blankets": {model.names[each]: model.names_of(self.of(each)) for each in self.parts}}
        keys, parts = ("variables", "parents", "children", "other_parents"), (self.of(variable), *self.parts[variable])
        return {key: model.names_of(part) for key, part in zip(keys, parts, strict=True)}


class Separating(NamedTuple):
    """All the minimal separators, or one of the smallest. There are none if there is an `obstacle`."""

    question: Separator
    model: Model
    obstacle: Path | None
    sets: Sequence[Sequence[int]] = ()
    disjoint: Sequence[Sequence[int]] = ()
    """The paths which prove that a separator is smallest."""

    def fields(self) -> Fields:
        sets = [self.model.names_of(each) for each in self.sets]
        return {"sets": sets} if isinstance(self.question, Separators) else {"variables": sets[0] if sets else None}


def separation(problem: Problem, question: Separation) -> Separated:
    path = open_path(problem.model.graph, question.left, question.right, question.given)
    if path is None or not problem.settings.working:
        return Separated(question, problem.model, path)
    from symbn.questions.checking.trials import dependence

    return Separated(question, problem.model, path, example=dependence(problem, question, path))


def in_context(problem: Problem, question: SeparationInContext) -> Separated:
    """An independence may hold in one context alone, which only the tables can show."""
    left, right, observed = question.left, question.right, (*question.given, *dict(question.context))
    found = separation(problem, Separation(left, right, tuple(dict.fromkeys(observed))))
    given = event_of(question.context)
    acted = act(problem.model, given, ())
    lacking = tuple(v for v in sorted(acted.graph.ancestors([*left, *right, *observed])) if acted.tables[v] is None)
    if found.path is not None and lacking:
        return found._replace(lacking=lacking)
    return found._replace(numbers=independence(problem, Independence(left, right, given, question.given)))


def connection(problem: Problem, question: Connection) -> Separated:
    of = question.of
    found = in_context(problem, of) if isinstance(of, SeparationInContext) else separation(problem, of)
    return found._replace(denied=True)


def markov_blanket(problem: Problem, question: Blanket) -> MarkovBlanket:
    model = with_next_slice(problem.model)
    asked = range(len(problem.model.names)) if question.variable is None else [question.variable]
    return MarkovBlanket(question, model, {variable: blanket(model.graph, variable) for variable in asked})


def separator(problem: Problem, question: Separator) -> Separating:
    model = problem.model
    sides = model.graph, question.left, question.right, model.hidden
    if (obstacle := unblockable_path(*sides)) is not None:
        return Separating(question, model, obstacle)
    cut = smallest_separator(*sides)
    return Separating(question, model, None, [cut.nodes], cut.paths)


def separators(problem: Problem, question: Separators) -> Separating:
    model = problem.model
    sides = model.graph, question.left, question.right, model.hidden
    sets = shortest_first(minimal_separators(*sides), "minimal separators", "separator(X, Y) gives a smallest one.")
    return Separating(question, model, unblockable_path(*sides), sets)
