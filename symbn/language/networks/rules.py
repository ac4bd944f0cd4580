"""Rules, such as `Sum = D1 + D2`, and entries that are formulas in the parents, such as `Coin/10`."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from graphlib import CycleError, TopologicalSorter
from math import prod

import numpy as np
from msgspec.structs import replace

from symbn import limits
from symbn.algebra.digits import exact_text, read_written
from symbn.errors import LimitError, Place, SymbnError, listing
from symbn.language.networks.cells import read_cell, with_times
from symbn.language.networks.scope import variable_of
from symbn.language.networks.spotting import DEFINER, TOKEN, names_in
from symbn.language.networks.statements import SourceLine, Statement
from symbn.language.networks.time import moments_in
from symbn.language.questions import read_term
from symbn.language.tokens import WORDS, meaning, split_outside
from symbn.model.building.draft import Cell, TableDraft
from symbn.model.building.rows import probability_table
from symbn.model.definitions import ROWS_KEPT_WHOLE, ChainPiece, Computed
from symbn.model.events import Event, Term, Value, evaluate, number_in, term_of, variables_of
from symbn.model.gates import Gate, lower
from symbn.model.model import Model, bare
from symbn.model.spelling import name_text, term_text
from symbn.model.table import from_weights
from symbn.model.variable import BOOLEAN, TRUTH_WORDS, Variable
from symbn.model.vocabulary import Vocabulary, fold

_KEYWORDS = frozenset(["and", "or", "xor", "not", "in", "max", "min", "abs"])
_POWER_OF_A_NAME = re.compile(r"(?:\^|\*\*)\s*+[-+−]?+\s*+\D")


def _top_level(text: str, place: Place | None) -> Iterator[re.Match[str] | slice]:
    """The tokens of a text that are outside brackets, and the slice of each outermost bracketed part."""
    opened: list[int] = []
    for found in re.finditer(TOKEN, text):
        if found[0] in "([{":
            opened.append(found.start())
            if len(opened) > limits.NESTING:
                raise LimitError(f"these brackets are nested more than {limits.NESTING} deep, the limit", place)
        elif not opened:
            yield found
        elif found[0] in ")]}":
            start = opened.pop()
            if not opened:
                yield slice(start, found.end())
    if opened:
        raise SymbnError("a bracket is not closed", place, "Close it in the same line.")


def listed(text: str) -> list[str]:
    """The items between the commas that are outside brackets and quotes."""
    return split_outside(",", text)[::2]


def rule_statements(words: Vocabulary, statements: Sequence[Statement]) -> tuple[Vocabulary, list[TableDraft]]:
    """`read_rules`, for a file."""
    rules: dict[int, SourceLine] = {}
    for statement in (statement for statement in statements if statement.kind == "rule"):
        child, place = variable_of(words, statement.mentions[0]), statement.line.place
        if child in rules:
            raise SymbnError(f"{words.variables[child].name} has two rules", place, "Remove or rename one of them.")
        start = place.offset + place.length - len(statement.rest)
        rules[child] = SourceLine(statement.rest, place.source.at(start, len(statement.rest)))
    # A variable has the same states in every time slice, so a rule for one of several cannot choose them.
    moments = moments_in(statements, [variable.name for variable in words.variables])
    slices = Counter(moment.base for moment in moments.values())
    fixed = {words.variable(name) for name, moment in moments.items() if slices[moment.base] > 1}
    variables, drafts = read_rules(words.variables, rules, fixed)
    return Vocabulary(variables), drafts


def read_rules(
    variables: Sequence[Variable], rules: Mapping[int, SourceLine], fixed: Collection[int | None] = ()
) -> tuple[list[Variable], list[TableDraft]]:
    """The variables with the states that their rules give them, and the rules' drafts. A line is a right side."""
    words, variables, drafts = Vocabulary(variables), list(variables), []
    named = {child: _named(words, child, line) for child, line in rules.items()}
    try:
        # A rule is read after those that it mentions, since it needs their states.
        order = list(
            TopologicalSorter({v: [u for u in named[v] if u in rules and u != v] for v in rules}).static_order()
        )
    except CycleError as error:
        path = [variables[at] for at in error.args[1]]
        raise _cycle(path, rules[error.args[1][0]].place) from None
    for child in order:
        may_choose = variables[child].states is BOOLEAN and child not in fixed
        try:
            # Among only the variables that it names, so that a long file takes time in proportion.
            found = _rule(variables[child], bare([variables[at] for at in named[child]]), rules[child], may_choose)
        except SymbnError:
            found = _rule(variables[child], bare(variables), rules[child], may_choose)  # For the best suggestion.
        variables[child], draft = found
        drafts.append(draft)
    return variables, drafts


def _named(words: Vocabulary, child: int, line: SourceLine) -> list[int]:
    """The variables that a rule may mention, by name or by a state."""
    text, place = line
    if re.match(DEFINER, text):
        hint = f"Write P({name_text(words.variables[child].name)} | A, B) = ..., with its parents after the bar."
        raise SymbnError("this form gives probabilities, so it follows P(...) =", place, hint)
    found: dict[int, None] = {}
    for word in {*names_in(text), *map(meaning, WORDS.findall(text))}:
        for name in word, word.rstrip("'"):
            at, owners = words.variable(name), () if fold(name) in TRUTH_WORDS else words.owners_in_any_case(name)
            if number_in(name) is None:
                found |= dict.fromkeys(owner for owner, _ in owners)
            # `rain` may be a state, beside a variable `Rain`.
            if at is not None and (name == words.variables[at].name or not words.owners(name)):
                found[at] = None
    if not found:
        raise _no_rule(words.variables[child].name, place)
    if len(listed(text)) > 1:
        raise SymbnError("a comma could join events or list states", place, "Write and, or a colon for the states.")
    return sorted(found)


def _rule(child: Variable, model: Model, line: SourceLine, may_choose: bool) -> tuple[Variable, TableDraft]:
    """The child with its states, which the rule `may_choose`, and the draft of the rule."""
    text, place = line
    term, is_copy = read_rule(model, text, place)
    parents = variables_of(term)
    names = tuple(model.names[parent] for parent in parents)
    if child.name in names or not parents:
        raise _cycle([child, child], place) if parents else _no_rule(child.name, place)
    gates = lower(term, model.sizes)
    *earlier, (inputs, last) = _pieces(gates, parents, len(model.sizes))
    values = model.variables[parents[0]].states if is_copy else gates[-1].variable("").states
    child = replace(child, states=values) if may_choose and not isinstance(term, Event) else child
    weights = np.zeros((*last.shape[:-1], len(child.states)), np.int64)
    weights[..., _states(child, values, place)] = last.weights
    shape = (*(model.sizes[parent] for parent in parents), len(child.states))
    computed = Computed(shape, (from_weights(weights),), inputs, tuple(earlier), False, text, names)
    return child, TableDraft(child.name, names, (), place=place, computed=computed)


def read_rule(model: Model, text: str, place: Place | None) -> tuple[Term, bool]:
    """The term, and whether it copies a variable whose states are names. Its values are then their positions."""
    copied = model.words.variable(meaning(text)) if WORDS.fullmatch(text) else None
    if copied is not None and term_of(copied, model.variables[copied]) is None:
        return Value(copied, tuple(range(model.sizes[copied]))), True
    return read_term(model, text, place), False


def _no_rule(name: str, place: Place) -> SymbnError:
    name = name_text(name)
    hint = f"Write let {name} = ... for a letter, P({name}) = ... for a probability, or {name}: ... for states."
    return SymbnError(f"this would be a rule for {name}, but it mentions no variable", place, hint)


def _cycle(path: Sequence[Variable], place: Place) -> SymbnError:
    arcs = " -> ".join(name_text(variable.name) for variable in path[:30])
    return SymbnError(f"the rules form a cycle: {arcs}", place, "No variable can be defined by itself.")


def _pieces(gates: Sequence[Gate], parents: Sequence[int], first: int) -> list[ChainPiece]:
    """Gates that are numbered from `first`, as they are numbered within a family."""
    own = {variable: at for at, variable in enumerate([*parents, *range(first, first + len(gates))])}
    return [ChainPiece(tuple(own[parent] for parent in gate.parents), gate.table()) for gate in gates]


def _states(child: Variable, values: Sequence[str], place: Place) -> list[int]:
    """The child's state for each value of its rule: the same word, truth or number."""
    numbers = {number: at for at, state in enumerate(child.states) if (number := number_in(state)) is not None}
    found = [child.find(value) if (number := number_in(value)) not in numbers else numbers[number] for value in values]
    if values == BOOLEAN and child.true is None and numbers.keys() >= {0, 1}:
        found = [numbers[1], numbers[0]]
    if missing := [value for value, state in zip(values, found, strict=True) if state is None]:
        gives = "is true or false" if values == BOOLEAN else f"can give {listing(missing, last='or')}"
        cause = f"the rule for {child.name} {gives}, but its states are {listing(child.states)}"
        raise SymbnError(
            cause, place, "Declare every state that it can give, as in N: 0..3, or bound it by min and max."
        )
    return [state or 0 for state in found]


def read_formulas(child: Variable, parents: Sequence[Variable], line: SourceLine, only: int | None) -> TableDraft:
    """A row of formulas in the parents and in letters, or the one for `only` one state. The last may be left out."""
    (text, place), model = line, bare(parents)
    terms: dict[Term, int] = {}
    templates = [_template(model, with_times(cell, " *", model.positions), place, terms) for cell in listed(text)]
    if not terms:
        hint = "Give a row for each combination of their states."
        raise SymbnError(f"this formula for {child.name} mentions none of its parents", place, hint)
    columns = list(range(len(templates)) if only is None else [only])
    if len(templates) != len(columns) or not len(child.states) - 1 <= len(columns) <= len(child.states):
        cause = f"{child.name} has {len(child.states)} states, so it needs a formula for each but the last"
        raise SymbnError(cause, place, "List them after P(...) =, with commas between.")

    # With many parents, the table is over the values of the formula's parts, and gates compute those.
    gates: list[Gate] = []
    inputs, axes, parts = list(range(len(parents))), list(parents), list(terms)
    if len(parents) > 2 and prod(model.sizes) > ROWS_KEPT_WHOLE:
        inputs, axes, parts = [], [], []
        for term in terms:
            gates += lower(term, [*model.sizes, *(len(gate.values) for gate in gates)])
            parts.append(Value(len(inputs), gates[-1].values))
            inputs.append(len(parents) + len(gates) - 1)
            axes.append(gates[-1].variable(term_text(model, term)))
    shape = [len(axis.states) for axis in axes]
    if prod(shape) > limits.FORMULA_ROWS:
        raise LimitError(f"this formula has more than {limits.FORMULA_ROWS:,} cases, the limit", place)

    @cache
    def row(*values: int | Fraction) -> list[Cell]:
        texts = [f"({exact_text(Fraction(value))})" for value in values]
        entries = {at: read_cell(each.format(*texts), place) for at, each in zip(columns, templates, strict=True)}
        return list(map(entries.get, range(len(child.states))))

    world = dict(enumerate(np.indices(shape, sparse=True)))
    values = [np.broadcast_to(evaluate(part, world), shape).ravel().tolist() for part in parts]
    draft = TableDraft(child.name, (), [cell for at in zip(*values, strict=True) for cell in row(*at)], place=place)
    table, rescaled = probability_table(draft, axes, child, read_written, False)
    if rescaled or table.has_zero_row:
        raise SymbnError(f"the formulas for {child.name} do not always sum to 1", place, "Leave out the last one.")
    pieces = tuple(_pieces(gates, range(len(parents)), len(parents)))
    sizes = (*model.sizes, len(child.states))
    computed = Computed(sizes, (table,), tuple(inputs), pieces, True, text, model.names, only)
    return TableDraft(child.name, model.names, (), place=place, computed=computed)


def _template(model: Model, text: str, place: Place, terms: dict[Term, int]) -> str:
    """The text with a numbered blank for each largest part that is a term in the parents. Those go into `terms`."""
    names = [name for name in names_in(text) if name not in _KEYWORDS]
    if not any(name in model.positions for name in names):
        return text.replace("{", "{{").replace("}", "}}")
    is_known = all(name in model.positions or model.words.owners(name) for name in names)
    if is_known and "%" not in text and not _POWER_OF_A_NAME.search(text):
        return _blank(model, text, place, terms)
    parts, end = [""], 0
    for part in _top_level(text, place):
        if isinstance(part, slice) and parts[-1] in _KEYWORDS:
            parts[-1] = _blank(model, parts[-1] + text[part], place, terms)
        elif isinstance(part, slice):
            parts += [text[end : part.start], f"({_template(model, text[part][1:-1], place, terms)})"]
        else:
            parts += [text[end : part.start()], _template(model, part[0], place, terms)]
        end = part.stop if isinstance(part, slice) else part.end()
    return "".join(parts)


def _blank(model: Model, text: str, place: Place, terms: dict[Term, int]) -> str:
    return f"{{{terms.setdefault(read_term(model, text, place), len(terms))}}}"
