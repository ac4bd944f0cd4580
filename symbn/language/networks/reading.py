"""Reading the text of a .bn file. `symbn.model.building` then checks the numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath
from typing import TypeAlias

from msgspec.structs import replace

from symbn.algebra.formula import Formula
from symbn.errors import IncompleteError, Place, Source, SymbnError, listing
from symbn.language.networks.cells import read_cells
from symbn.language.networks.implied import typed_as_digits
from symbn.language.networks.joints import joint_draft
from symbn.language.networks.letters import read_lets, with_letters_normalised
from symbn.language.networks.outline import Section, blocks, opens_table, with_implied
from symbn.language.networks.partial import PartialTable
from symbn.language.networks.scope import Reference, reference, scope, true_state, variable_of
from symbn.language.networks.slips import check_names, check_pairs, compound_notes, doubts, is_as_written, lookalikes
from symbn.language.networks.spotting import is_definition
from symbn.language.networks.statements import SourceLine, Statement, shared_with, statements
from symbn.language.networks.tables import ANY, TableRow, read_rows
from symbn.language.networks.time import moments_in
from symbn.model.building.draft import Draft, NodeDraft, TableDraft
from symbn.model.hidden import with_common_causes
from symbn.model.model import Moment
from symbn.model.spelling import arc_text, name_text
from symbn.model.variable import BOOLEAN, Variable
from symbn.model.vocabulary import Vocabulary, fold

_Part: TypeAlias = tuple[Section, Sequence[Reference]]
"""A statement with its rows, and what the names in its head refer to."""


def read_network(source: Source) -> Draft:
    """The draft of the network that a .bn text describes."""
    return draft_of(blocks(statements(source)), source)


def draft_of(everything: Sequence[Section], source: Source) -> Draft:
    """The same for a text that is already cut into statements and their rows."""
    values, lets = read_lets(statement for statement, _ in everything if statement.kind == "let")
    sections = with_implied([section for section in everything if section.statement.kind != "let"])
    for name in (name for name in values if name.lower() == "uniform"):
        sections = [_with_letter(section, name) for section in sections]
    said = [section.statement for section in sections]
    words, places = scope(said)
    check_names(said, words)
    defined: list[TableDraft] = []
    if any(statement.kind == "rule" for statement in said):
        from symbn.language.networks.rules import rule_statements

        words, defined = rule_statements(words, said)
    for statement in said:
        if statement.kind == "means":
            variable_of(words, statement.mentions[0])
    parts: dict[str, list[_Part]] = defaultdict(list)
    # Parents keep the order of their first mention, whether that is in an arc or in a table.
    parents: list[dict[int, None]] = [{} for _ in places]
    for section in sections:
        head: Sequence[Reference] = _references(words, section.statement)
        parts[section.statement.kind].append((section, head))
        for parent, child in _arcs(words, section.statement, head):
            parents[child][parent] = None
    tables = _conditional_tables(words, parts["probability"], parents, defined)
    utilities = _utility_tables(words, parts["utility"], said)
    unfinished = [table.name for table in (*tables, *utilities) if table.lacks_rows()]
    check_pairs(said, lookalikes(unfinished, unfinished))
    moments = moments_in(said, [variable.name for variable in words.variables])
    nodes = _nodes(words, sections, places, parents, moments)
    omits_parents = any(len(head) <= len(parents[head[0].variable]) for _, head in parts["probability"])
    has_cells = any(not opens_table(section.statement) for section, _ in parts["joint"])
    is_network = bool(defined or moments) or any(mention.is_any for each in said for mention in each.mentions)
    draft = Draft(
        nodes,
        [table.draft() for table in tables] + defined,
        [table.draft() for table in utilities],
        values,
        PurePath(source.name).name.partition(".")[0],
        notes=compound_notes(said, nodes),
        joints=_joint_tables(words, parts["joint"]),
        moments=moments,
        lets=lets,
        may_be_facts=(omits_parents or has_cells) and not is_network,
    )
    draft = with_common_causes(with_letters_normalised(draft, words), _confounded(words, said))
    for name in _letters_like_uniform(draft) if re.search("(?i)uniform", source.text) else ():
        if (lettered := [_with_letter(section, name) for section in everything]) != list(everything):
            return draft_of(lettered, source)
    if (doubt := next(doubts(said, words, draft), None)) is None:
        return draft
    if not is_as_written(source.text):
        raise doubt
    return draft._replace(notes=[*draft.notes, f"{doubt.cause}; it is read as a name of its own"])


def _nodes(
    words: Vocabulary,
    sections: Sequence[Section],
    places: Sequence[Place],
    parents: Sequence[Iterable[int]],
    moments: Mapping[str, Moment],
) -> list[NodeDraft]:
    """Each variable with its arcs. One with no declaration has the states 1 and 0 if they are only written so."""
    hidden = _hidden(words, [section.statement for section in sections], moments)
    has_booleans = any(variable.states is BOOLEAN for variable in words.variables)
    digits = typed_as_digits(sections) if has_booleans and not moments else set()
    nodes = []
    for at, v in enumerate(words.variables):
        states = ("1", "0") if v.states is BOOLEAN and fold(v.name) in digits else v.states
        names = [words.variables[parent].name for parent in parents[at]]
        nodes.append(NodeDraft(v.name, states, names, v.decision, places[at], v.long_name, at in hidden))
    return nodes


def _conditional_tables(
    words: Vocabulary, parts: Sequence[_Part], parents: Sequence[Iterable[int]], defined: list[TableDraft]
) -> list[PartialTable]:
    """The table of each variable that has rows, or shares them. One that a formula gives is added to `defined`."""
    tables: dict[int, PartialTable] = {}
    shared: dict[int, Statement] = {}
    families: dict[int, list[tuple[set[int], Place]]] = defaultdict(list)
    for (statement, _), ((child, _), *given) in parts:
        families[child].append(({parent for parent, _ in given}, statement.line.place))
    for section, head in parts:
        statement, ((child, state), *given) = section.statement, head
        variable, is_alone = words.variables[child], len(families[child]) == 1
        if any(parent == child for parent, _ in given):
            raise _own_parent(variable, statement)
        if is_definition(statement, is_alone):
            from symbn.language.networks.definitions import definition_statement

            defined.append(definition_statement(words, statement, head))
            continue
        if child not in tables:
            named, widest = max(families[child], key=lambda family: len(family[0]))
            family = [words.variables[parent] for parent in parents[child] if parent in named]
            tables[child] = PartialTable(variable.name, variable, family, widest)
        if shared_with(statement) is None:
            _fill(tables[child], words, section, state, given, is_alone)
        elif is_alone:
            shared[child] = statement
        else:
            hint = "A shared table is shared whole. To share one number, use a letter in both places."
            cause = f"{variable.name} shares a table, but has entries of its own too"
            raise SymbnError(cause, statement.line.place, hint)
    _share(words, tables, shared, defined)
    return list(tables.values())


def _joint_tables(words: Vocabulary, parts: Sequence[_Part]) -> list[TableDraft]:
    """One for each set of variables, in the order in which they are first named together."""
    groups: dict[frozenset[int], list[tuple[Statement, Sequence[SourceLine], Sequence[Reference]]]] = defaultdict(list)
    for (statement, lines), head in parts:
        groups[frozenset(variable for variable, _ in head)].append((statement, lines, head))
    return [joint_draft({v: words.variables[v] for v, _ in group[0][2]}, group) for group in groups.values()]


def _letters_like_uniform(draft: Draft) -> list[str]:
    cells = (cell for table in (*draft.tables, *draft.joints, *draft.utilities) for cell in table.cells)
    letters = {name for cell in cells if isinstance(cell, Formula) for name in cell.letters}
    return sorted(name for name in letters if name.lower() == "uniform")


def _with_letter(section: Section, name: str) -> Section:
    """Beside `let uniform = 0.3` or `1 - uniform` that word is a letter, which brackets show."""
    statement, alone = section.statement, re.compile(rf"(?<![^\s:,|]){name}(?=[\s|]*$)")
    if statement.kind != "probability":
        return section
    lines = [line._replace(text=alone.sub(f"({name})", line.text)) for line in section.lines]
    return Section(replace(statement, rest=alone.sub(f"({name})", statement.rest)), lines)


def _share(
    words: Vocabulary, tables: dict[int, PartialTable], shared: dict[int, Statement], defined: list[TableDraft]
) -> None:
    """Fill the tables of statements such as `P(X2 | Coin) = P(X1 | Coin)`, each after the one that it names."""
    sides = {child: (_references(words, s), _references(words, shared_with(s) or s)) for child, s in shared.items()}
    try:
        in_turn = list(TopologicalSorter({v: [right[0].variable] for v, (_, right) in sides.items()}).static_order())
    except CycleError as error:
        table = tables[error.args[1][0]]
        cause = f"the table of {table.name} is shared in a circle"
        raise SymbnError(cause, table.place, "Give one of these tables its numbers.") from None
    for child in filter(sides.__contains__, in_turn):
        table, (left, right) = tables[child], sides[child]
        _, *own = [words.variables[variable] for variable, _ in left]
        other, *theirs = [words.variables[variable] for variable, _ in right]
        if any(state is not None for _, state in (*left, *right)):
            hint = "To share one number, use a letter in both places."
            raise SymbnError("only a whole table can be shared, so neither side names a state", table.place, hint)
        source, lender = tables.get(right[0].variable), next((d for d in defined if d.child == other.name), None)
        parents = [parent.name for parent in source.parents] if source else list(lender.parents) if lender else None
        if parents is None:
            raise IncompleteError(f"{other.name} has no table to share", table.place, "Give it its numbers.")
        if len(own) != len(theirs) or sorted(parent.name for parent in theirs) != sorted(parents):
            hint = "Name all its parents on the right, and as many on the left."
            cause = f"the table of {other.name} depends on {listing(parents) or 'nothing'}"
            raise SymbnError(cause, table.place, hint)
        if own != theirs and set(own) == set(theirs):
            cause = "these parents could be matched by name or by position"
            raise SymbnError(cause, table.place, "Put them in the same order on both sides.")
        if source:
            order = _parent_order(table, own, table.place)
            table.share(source, [source.parents.index(theirs[at or 0]) for at in order])
        elif lender:
            for one, like in zip((words.variables[child], *own), (other, *theirs), strict=True):
                if one.states != like.states:
                    cause = f"{one.name} cannot stand for {like.name}, as their states differ"
                    raise SymbnError(cause, table.place, "Declare the same states for both, in the same order.")
            names = {like.name: one.name for one, like in zip(own, theirs, strict=True)}
            defined.append(lender._replace(child=table.name, parents=[names[p] for p in parents], place=table.place))
            del tables[child]


def _own_parent(variable: Variable, statement: Statement) -> SymbnError:
    is_primed = any(mention.name.endswith("'") for mention in statement.mentions)
    hint = "A prime negates, unless that name is declared or in an arc." if is_primed else "Remove it after the bar."
    return SymbnError(f"{variable.name} depends on itself, which is a cycle", statement.line.place, hint)


def _references(words: Vocabulary, statement: Statement) -> list[Reference]:
    """What the names in the head of a table or an entry refer to. A utility's own name is not among them."""
    if statement.kind not in ("probability", "joint", "utility"):
        return []
    return [reference(words, mention) for mention in statement.mentions[1 if statement.kind == "utility" else 0 :]]


def _arcs(words: Vocabulary, statement: Statement, head: Sequence[Reference]) -> list[tuple[int, int]]:
    mentions = statement.mentions
    if statement.kind == "probability":
        return [(parent, head[0].variable) for parent, _ in head[1:]]
    pairs = [(at, 0) for at in range(1, len(mentions))] if statement.kind == "decision" else statement.arcs
    # An arc to anything that is no variable is an arc to a utility.
    ends = [(variable_of(words, mentions[parent]), words.variable(mentions[child].name)) for parent, child in pairs]
    return [(parent, child) for parent, child in ends if child is not None]


def _hidden(words: Vocabulary, said: Sequence[Statement], moments: Mapping[str, Moment]) -> set[int]:
    """A variable in time slices is hidden in all of them, whether it is named with a time or without."""
    mentions = [mention for each in said if each.kind == "hidden" for mention in each.mentions]
    bases = {at: fold(moments[v.name].base) for at, v in enumerate(words.variables) if v.name in moments}
    named = {variable_of(words, mention) for mention in mentions if fold(mention.name) not in bases.values()}
    hidden = {*(fold(mention.name) for mention in mentions), *map(bases.get, named)}
    return named.union(at for at, base in bases.items() if base in hidden)


def _confounded(words: Vocabulary, found: Iterable[Statement]) -> Iterable[tuple[str, str, Place]]:
    for statement in found:
        for pair in statement.confounded:
            one, other = (words.variables[variable_of(words, statement.mentions[end])].name for end in pair)
            yield one, other, statement.line.place


def _utility_tables(words: Vocabulary, parts: Sequence[_Part], said: Iterable[Statement]) -> list[PartialTable]:
    """Each must depend on every variable that has an arc to it."""
    utilities: dict[str, PartialTable] = {}
    for section, head in parts:
        if (name := section.statement.mentions[0].name) not in utilities:
            columns = [words.variables[variable] for variable, _ in head]
            utilities[name] = PartialTable(name, None, columns, section.statement.line.place)
        _fill(utilities[name], words, section, None, head)
    by_name = {fold(name): table for name, table in utilities.items()}
    for statement in said:
        for start, end in ((statement.mentions[start], statement.mentions[end]) for start, end in statement.arcs):
            parent = words.variables[variable_of(words, start)]
            if words.variable(end.name) is None and parent not in by_name[fold(end.name)].parents:
                arc = arc_text(parent.name, end.name)
                cause = f"there is an arc {arc}, but that utility does not depend on {parent.name}"
                raise SymbnError(cause, statement.line.place, f"Add {parent.name} to its table, or remove the arc.")
    return list(utilities.values())


def _fill(
    table: PartialTable,
    words: Vocabulary,
    section: Section,
    state: int | None,
    given: Sequence[Reference],
    is_alone: bool = False,
) -> None:
    """Add what one statement gives: an entry, a row, or the rows under it. `is_alone` if the table has no other."""
    statement, place = section.statement, section.statement.line.place
    variables = [words.variables[variable] for variable, _ in given]
    order = _parent_order(table, variables, place, may_omit=bool(variables) and _is_certain(table, statement))
    fixed = [state for _, state in given]
    rows: Iterable[TableRow]
    if opens_table(statement):
        free = [at for at, state in enumerate(fixed) if state is None]
        columns = [variables[at] for at in free]
        rows = read_rows(table.name, columns, table.child, section.lines, state, statement.line.text)
    else:
        free, pairs = [], zip(variables, fixed, statement.mentions[1:], strict=True)
        is_uniform = statement.rest.lower() == "uniform"
        for at, (variable, each, mention) in enumerate(pairs):
            is_any = mention.is_any or (is_uniform and (is_alone or variable.true is None))
            fixed[at] = each if each is not None else ANY if is_any else true_state(variable, mention)
        rows = [TableRow((), None, read_cells(statement.rest, table.child, place), place)]
    is_in_order = free == order
    label = [state or 0 for state in fixed]
    for row in rows:
        if state is not None and row.states not in (None, [state]):
            hint = f"Write the first line for all of {table.name}, with no sign or state."
            raise SymbnError(f"this table is for one state of {table.name}, but this row is not", row.place, hint)
        if not is_in_order:
            for at, each in zip(free, row.label, strict=True):
                label[at] = each
        key = row.label if is_in_order else tuple(ANY if at is None else label[at] for at in order)
        table.add(key, row.states if state is None else [state], row.cells, row.place)
        table.statements[key] = place.offset


def _is_certain(table: PartialTable, statement: Statement) -> bool:
    """`P(A | F) = 0` holds whatever A's other parents do. With any other number, it could be their average."""
    is_one_entry = table.child is not None and not opens_table(statement)
    return is_one_entry and bool(re.fullmatch(r"(?:(?:[01]|[01]\.0*|0%|100%)(?:,? +|$))+", statement.rest))


def _parent_order(
    table: PartialTable, variables: Sequence[Variable], place: Place, may_omit: bool = False
) -> list[int | None]:
    """Where each of the table's parents stands in a statement."""
    positions = {variable.name: at for at, variable in enumerate(variables)}
    if len(positions) < len(variables):
        twice = next(variable.name for at, variable in enumerate(variables) if positions[variable.name] != at)
        raise SymbnError(f"{twice} is named twice among the parents of {table.name}", place, "Remove one of them.")
    names = [parent.name for parent in table.parents]
    if positions.keys() != set(names) and not (may_omit and positions.keys() < set(names)):
        here, first = listing(positions) or "nothing", listing(names) or "nothing"
        cause = f"{table.name} depends on {here} here, but on {first} in line {table.place.line}"
        hint = "Every entry of a table names the same parents, and a network has one table for each variable."
        if table.child is None:
            hint = "Every entry of a utility names the same parents. Utilities that add up need names, as U1 and U2."
        elif positions and positions.keys() < set(names):
            absent = name_text(next(name for name in names if name not in positions))
            hint += f" If this holds whatever {absent} is, add {absent} = * after the bar."
        raise SymbnError(cause, place, hint)
    return [positions.get(name) for name in names]
