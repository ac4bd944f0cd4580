"""The one place where a network is validated, whatever file or program it came from."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cache

from symbn.algebra.digits import read_written
from symbn.algebra.scalar import quoted
from symbn.errors import IncompleteError, Place, SymbnError, counted, suggestion
from symbn.graph.dag import Dag
from symbn.model.building.draft import Draft, NodeDraft, TableDraft
from symbn.model.building.rows import Reader, joint_table, probability_table, utility_table
from symbn.model.changes import with_values
from symbn.model.definitions import Definition, NoisyMax
from symbn.model.letters import refuse_improbable, resolved, working_values
from symbn.model.model import Model, Rescaled, Utility
from symbn.model.questions import Belief
from symbn.model.spelling import arc_text, name_text, row_text
from symbn.model.table import Table, chain_rule
from symbn.model.variable import Variable


def build(draft: Draft, *, normalize: bool = False) -> Model:
    """Check a draft and make its model. With `normalize`, rows are rescaled whatever they sum to."""
    if not draft.nodes:
        raise SymbnError("the network has no variables", hint="A network starts with a line such as P(Rain) = 0.2.")
    _refuse_repeats([(n.name, n.place) for n in draft.nodes] + [(u.child, u.place) for u in draft.utilities], "name")
    links = [
        TableDraft(name, joint.parents[:at], (), place=joint.place)
        for joint in draft.joints
        for at, name in enumerate(joint.parents)
    ]
    _refuse_repeats([(table.child, table.place) for table in (*links, *draft.tables)], "table for")
    variables = tuple(map(_variable, draft.nodes))
    positions = {variable.name: position for position, variable in enumerate(variables)}
    drafts = {_position(positions, table.child, table.place): table for table in draft.tables}
    families = drafts | {positions[link.child]: link for link in links}
    graph = Dag(tuple(_parents(positions, node, families.get(at)) for at, node in enumerate(draft.nodes)))
    if cycle := graph.cycle():
        path = " -> ".join(name_text(variables[node].name) for node in [*cycle[:30], cycle[0]])
        place = (drafts.get(cycle[0]) or draft.nodes[cycle[0]]).place
        raise SymbnError(f"the arcs form a cycle: {path}", place, "Remove or reverse one of these arcs.")

    read = cache(read_written)
    tables: list[Table | Definition | None] = [None] * len(variables)
    rescaled, notes, different = [], list(draft.notes), dict[Hashable, Table]()
    for at, table in sorted(drafts.items()):
        parents = [variables[parent] for parent in graph.parents[at]]
        if table.computed is not None:
            tables[at] = table.computed
        elif table.ranks is not None:
            tables[at], remarks = _noisy_max(table, table.ranks, parents, variables[at], read, normalize)
            notes += remarks
        else:
            made, rows = probability_table(table, parents, variables[at], read, normalize or draft.counts)
            tables[at] = _first_like(made, different)
            rescaled += [Rescaled(at, row, total) for row, total in rows]
    utilities = []
    for table in draft.utilities:
        scope = _positions(positions, table.child, table.parents, table.place)
        built = table.computed if isinstance(table.computed, Table) else None
        utilities.append(
            Utility(table.child, scope, built or utility_table(table, [variables[v] for v in scope], read))
        )

    for joint in draft.joints:
        scope = tuple(positions[name] for name in joint.parents)
        cells, more = joint_table(joint, [variables[v] for v in scope], read, normalize)
        notes += more
        for at, link in zip(scope, chain_rule(cells), strict=True):
            tables[at] = link
    if rescaled:
        at, row, total = max(rescaled, key=lambda each: abs(each.total - 1))
        name = row_text(variables[at].name, [variables[parent] for parent in graph.parents[at]], row)
        note = f"rescaled {counted(len(rescaled), 'row')} that did not sum to 1: {name} was divided by {quoted(total)}"
        notes.append(note if len(rescaled) == 1 else f"{note}, and `symbn check` lists the others")
    model = Model(
        variables,
        graph,
        tuple(tables),
        tuple(utilities),
        dict(draft.values),
        dict(draft.lets),
        name=draft.name,
        rescaled=tuple(rescaled),
        notes=tuple(notes),
    )
    for name, formula in model.derived.items():
        # A word such as NA would otherwise pass for a letter.
        if formula.letters == (word := str(formula),) and word not in (*model.letters, *model.values, *model.lets):
            hint = f"Write a number, as in let {name} = 0.3, or give {word} a value too."
            raise SymbnError(f"`let {name} = {word}` names no letter that the network has", hint=hint)
    with_values(model, working_values(model))  # The working values must leave every entry a probability.
    if box := {name: its.support for name, its in model.lets.items() if isinstance(its, Belief)}:
        fixed = {name: value for name, value in model.values.items() if name not in box}
        refuse_improbable(with_values(model, resolved({**fixed, **model.derived})), box, "Narrow what `let` allows.")
    return model


def _first_like(table: Table, different: dict[Hashable, Table]) -> Table:
    """Large networks repeat a few tables many times. As one object, each is converted once for the engine."""
    if not table.stochastic or table.weights.dtype == object:
        return table
    return different.setdefault((table.shape, table.weights.tobytes(), table.fractions), table)


def _noisy_max(
    draft: TableDraft, ranks: tuple[int, ...], parents: Sequence[Variable], child: Variable, read: Reader, rescale: bool
) -> tuple[NoisyMax, list[str]]:
    """Each parent's proposals are checked as a table of their own. There is a note if any had to be rescaled."""
    parts, start, rescaled = [], 0, 0
    for cause in [], *([parent] for parent in parents):
        end = start + len(ranks) * (len(cause[0].states) if cause else 1)
        own = TableDraft(child.name, (), draft.cells[start:end], place=draft.place)
        part, rows = probability_table(own, cause, child, read, rescale)
        if part.has_zero_row:
            raise SymbnError(f"the noisy-MAX {child.name} has a row that is all zero, so it sums to 0", draft.place)
        parts.append(part)
        start, rescaled = end, rescaled + len(rows)
    note = f"rescaled {counted(rescaled, 'row')} of the noisy-MAX {child.name} that did not sum to 1"
    shape = tuple(len(variable.states) for variable in (*parents, child))
    return NoisyMax(shape, tuple(parts), ranks), [note] if rescaled else []


def _refuse_repeats(named: Iterable[tuple[str, Place | None]], what: str) -> None:
    seen = set()
    for name, place in named:
        if name in seen:
            raise SymbnError(f"the {what} {name} is given twice", place, "Remove or rename one of them.")
        seen.add(name)


def _variable(node: NodeDraft) -> Variable:
    if not node.name:
        raise SymbnError("a variable has no name", node.place)
    if not node.states:
        raise SymbnError(f"{node.name} has no states", node.place)
    if len(set(node.states)) < len(node.states):
        state = Counter(node.states).most_common(1)[0][0]
        raise SymbnError(f"{node.name} has the state {state} twice", node.place, "Give each state its own name.")
    if node.hidden and node.decision:
        raise SymbnError(f"{node.name} is a decision, so it cannot be hidden", node.place)
    return Variable(node.name, tuple(node.states), node.decision, node.long_name, node.hidden)


def _position(positions: dict[str, int], name: str, place: Place | None) -> int:
    if name not in positions:
        hint = suggestion(name, positions) or "Declare it, or give it a table."
        raise IncompleteError(f"there is no variable {name}", place, hint)
    return positions[name]


def _positions(positions: dict[str, int], child: str, parents: Sequence[str], place: Place | None) -> tuple[int, ...]:
    _refuse_repeats([(parent, place) for parent in parents], f"arc to {child} from")
    return tuple(_position(positions, parent, place) for parent in parents)


def _parents(positions: dict[str, int], node: NodeDraft, table: TableDraft | None) -> tuple[int, ...]:
    if table is None:
        return _positions(positions, node.name, node.parents, node.place)
    if node.decision:
        raise SymbnError(f"{node.name} is a decision, so it has no probabilities", table.place, "Remove this table.")
    for parent in node.parents:
        if parent not in table.parents:
            arc = arc_text(parent, node.name)
            cause = f"there is an arc {arc}, but the table of {node.name} does not depend on {parent}"
            raise SymbnError(cause, table.place, f"Add {parent} to the table's parents, or remove the arc.")
    return _positions(positions, node.name, table.parents, table.place)
