"""The network as immutable data. Variables are known by their position, and states by theirs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import inf, prod
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from symbn.algebra.formula import Formula, in_order
from symbn.graph.dag import Dag
from symbn.model.definitions import Computed, Definition
from symbn.model.events import Soft, Term
from symbn.model.facts import Fact
from symbn.model.questions import Belief
from symbn.model.table import Entry, Table
from symbn.model.variable import Variable
from symbn.model.vocabulary import Vocabulary


class Utility(NamedTuple):
    """A payoff for each combination of its parents' states; its table has no axis of its own."""

    name: str
    parents: tuple[int, ...]
    table: Table


class Rescaled(NamedTuple):
    """A row that was divided by its own sum on loading."""

    variable: int
    row: tuple[int, ...]
    total: Fraction


class Moment(NamedTuple):
    """The two parts of `Rain[2]`. A `relative` time is counted from t, as in a template's `Rain[t-1]`."""

    base: str
    time: float
    relative: bool = False


class Model(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """A Bayesian network or a decision network. `symbn.model.building` makes one from a draft, and validates it.

    A decision's parents are what is known when it is taken. Decisions have no table, and other variables may lack one.
    """

    variables: tuple[Variable, ...]
    graph: Dag
    tables: tuple[Table | Definition | None, ...]
    utilities: tuple[Utility, ...] = ()
    values: Mapping[str, Fraction] = field(default_factory=dict)
    """The letters' working values, from `let`."""
    lets: Mapping[str, Belief | Formula] = field(default_factory=dict)
    """What else `let` says. A letter with a prior has its mean among the `values`; one with a formula is not there."""
    symbols: Mapping[str, Entry] = field(default_factory=dict)
    """The letters that stand for table entries, from `in terms of`."""
    actions: Mapping[int, int] = field(default_factory=dict)
    """The variables that `do` has set, with their states."""
    gates: tuple[Term, ...] = ()
    """The last variables may be gates, each with the value of its term or event; see `symbn.model.gates`."""
    name: str = ""
    rescaled: tuple[Rescaled, ...] = ()
    notes: tuple[str, ...] = ()
    """What the user should be told about how the file was read."""
    text: str = ""
    """The .bn text that was read, to be saved as typed. A model made from this one keeps it, so it may be stale."""
    facts: tuple[Fact, ...] = ()
    """Loose facts. A model that has them has no tables, and its graph is a `NoGraph`."""
    annotated: bool = False
    """Whether the file may have had comments, display names or positions, which a model does not hold."""
    moments: Mapping[int, Moment] = field(default_factory=dict)
    """The variables that are in time slices."""
    template: "Model | None" = None
    """What those were unrolled from; see `symbn.model.time`."""
    helpers: tuple[int, ...] = ()
    """In a `lowered` model, the variables before the gates are pieces of definitions. This has whose each one is."""
    reports: Mapping[int, Soft] = field(default_factory=dict)
    """The observed children that stand for uncertain evidence. They come after the user's variables."""
    whole: bool = False
    """Whether no definition is lowered, because the question is about the network's own factors."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def words(self) -> Vocabulary:
        return Vocabulary(self.variables)

    @cached_property
    def alphabetical(self) -> dict[int, int]:
        """Each variable's rank by name, which is how textbooks break ties."""
        ranked = sorted(range(len(self.names)), key=lambda at: (self.names[at].casefold(), self.names[at]))
        return {variable: rank for rank, variable in enumerate(ranked)}

    @cached_property
    def certain(self) -> dict[int, tuple[int, ...]]:
        """The variables that have one state, or are held in one by `do`."""
        single = {variable: (0,) for variable, size in enumerate(self.sizes) if size == 1}
        return single | {variable: (state,) for variable, state in self.actions.items()}

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(variable.states) for variable in self.variables)

    @cached_property
    def families(self) -> tuple[tuple[int, ...], ...]:
        """The scope of each variable's table."""
        return tuple(map(self.graph.family, range(len(self.variables))))

    @cached_property
    def decisions(self) -> tuple[int, ...]:
        """The decisions, in file order."""
        return tuple(position for position, variable in enumerate(self.variables) if variable.decision)

    @cached_property
    def decision_order(self) -> tuple[int, ...]:
        """Each decision after those that have a directed path to it; otherwise in file order."""
        place = {decision: at for at, decision in enumerate(self.decisions)}
        nearest: dict[int, frozenset[int]] = {}
        for variable in self.graph.order:
            parents = self.graph.parents[variable]
            nearest[variable] = frozenset().union(*({place[p]} if p in place else nearest[p] for p in parents))
        among_decisions = Dag(tuple(tuple(nearest[decision]) for decision in self.decisions))
        return tuple(self.decisions[at] for at in among_decisions.order)

    @cached_property
    def hidden(self) -> frozenset[int]:
        """The variables that are never observed."""
        return frozenset(position for position, variable in enumerate(self.variables) if variable.hidden)

    @cached_property
    def chance(self) -> tuple[int, ...]:
        """The variables that are not decisions."""
        return tuple(position for position, variable in enumerate(self.variables) if not variable.decision)

    @cached_property
    def letters(self) -> tuple[str, ...]:
        tables = [*self.tables, *(utility.table for utility in self.utilities)]
        return in_order(name for table in tables if table is not None for name in table.letters)

    @cached_property
    def derived(self) -> dict[str, Formula]:
        """The letters that `let` defines by others."""
        return {name: its for name, its in self.lets.items() if isinstance(its, Formula) and name not in self.values}

    @cached_property
    def let_letters(self) -> frozenset[str]:
        """Those, and the letters that define them."""
        return frozenset(self.derived).union(*(formula.letters for formula in self.derived.values()))

    @cached_property
    def joints(self) -> dict[tuple[int, ...], Table]:
        """The cells of each joint table, by its variables. The arcs among those are only the chain rule's."""
        found = {self.families[v]: table.joint for v, table in enumerate(self.tables) if table and table.joint}
        return {
            scope: cells
            for scope, cells in found.items()
            if len(scope) == len(cells.shape) and all((t := self.tables[v]) and t.joint is cells for v in scope)
        }

    @cached_property
    def in_joints(self) -> frozenset[int]:
        return frozenset(variable for scope in self.joints for variable in scope)

    @cached_property
    def at_infinity(self) -> frozenset[int]:
        """The variables of the slice inf. It is a limit, so what they depend on is not among the arcs."""
        return frozenset(variable for variable, moment in self.moments.items() if moment.time == inf)

    def table(self, variable: int) -> Table:
        """The full table of a variable that is known to have a table or a definition."""
        table = self.tables[variable]
        assert table is not None
        return table if isinstance(table, Table) else table.table(self.names[variable])

    @cached_property
    def definitions(self) -> dict[int, Definition]:
        return {variable: table for variable, table in enumerate(self.tables) if isinstance(table, Definition)}

    def definition_text(self, variable: int) -> str:
        """The right side of a rule or a formula, as typed; nothing if the names or the letters have since changed."""
        found, names = self.tables[variable], tuple(self.names[parent] for parent in self.graph.parents[variable])
        return found.text if isinstance(found, Computed) and found.names == names else ""

    @property
    def lowered(self) -> "Model":
        """The same distribution, with each large definition as its chain of pieces. This is what inference takes."""
        return self._in_pieces or self

    @cached_property
    def _in_pieces(self) -> "Model | None":
        large = {variable: definition for variable, definition in self.definitions.items() if definition.is_large}
        if not large or self.whole or self.gates:
            return None
        variables, parents, tables, helpers = list(self.variables), list(self.graph.parents), list(self.tables), []
        for variable, definition in large.items():
            *earlier, last = definition.pieces
            known = [*parents[variable], *range(len(variables), len(variables) + len(earlier))]
            for number, (inputs, table) in enumerate(earlier, 1):
                states = tuple(map(str, range(table.shape[-1])))
                variables.append(Variable(f"{self.names[variable]} (step {number})", states))
                parents.append(tuple(known[at] for at in inputs))
                tables.append(table)
                helpers.append(variable)
            parents[variable], tables[variable] = tuple(known[at] for at in last.inputs), last.table
        graph = Dag(tuple(parents))
        return replace(self, variables=tuple(variables), graph=graph, tables=tuple(tables), helpers=tuple(helpers))

    def cells(self, variables: Iterable[int]) -> int:
        """The number of joint states of some variables."""
        return prod(self.sizes[variable] for variable in variables)

    def worlds(self, variables: Sequence[int]) -> Iterator[dict[int, int]]:
        """Each joint state of some variables, the last one fastest."""
        for states in product(*(range(self.sizes[variable]) for variable in variables)):
            yield dict(zip(variables, states, strict=True))

    def names_of(self, variables: Iterable[int]) -> list[str]:
        return [self.names[variable] for variable in variables]

    def labels(self, assignment: Iterable[tuple[int, int]]) -> dict[str, str]:
        """Pairs of variable and state, by name. A report is not the user's, so it is left out."""
        return {self.names[v]: self.variables[v].states[state] for v, state in assignment if v not in self.reports}


def bare(variables: Sequence[Variable]) -> Model:
    """A model of just these variables, in which to read an event or a term."""
    return Model(tuple(variables), Dag(((),) * len(variables)), (None,) * len(variables))
