"""From parsed formulas to expressions: probabilities, functions, table entries and letters."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from symbn import catalogue as c
from symbn.algebra.digits import read_number
from symbn.catalogue import FUNCTIONS, Form, form_of, record_of
from symbn.errors import SymbnError, listing, suggestion
from symbn.language.events import SOFT, Terms, is_star
from symbn.language.formulas import expression_of, number_text
from symbn.language.syntax import PAYOFF_HINT, Tree
from symbn.language.terms import COMPARATORS
from symbn.language.tokens import functions_taking, located
from symbn.model.changes import refuse_joint_entry
from symbn.model.events import ALWAYS, Event, variables_of
from symbn.model.expressions import in_letters
from symbn.model.model import Model
from symbn.model.questions import Derivative, Expression, Index, Letter, Number, Probability, Question, Unknown
from symbn.model.spelling import name_text, unknown_text
from symbn.model.table import Entry

_RELATIONS = {sign: relation for sign, relation in COMPARATORS.items() if relation != "!="}
_LEADING = (c.VARIABLE_OR_ALL, c.VARIABLES, c.ANY_VARIABLES, c.SET, c.DECISIONS, c.TERM)
_ARITHMETIC = ("sum", "product", "signed", "power", "bracketed", "braced", "fraction", "raised")
_BY_FOLDED_NAME = {name.casefold(): form for name, form in FUNCTIONS.items()}


class Expressions(Terms):
    """Reads formulas against one model. `introduced` are letters that the model does not have."""

    def __init__(self, model: Model, introduced: Iterable[str] = ()) -> None:
        super().__init__(model)
        self.introduced = dict.fromkeys(introduced)
        self.bound: dict[str, Index] = {}
        """The words that the sums around this place have bound."""
        self.changed: set[Unknown] = set()
        """What the clauses give a value to, once they are read."""

    def expression(self, node: Tree) -> Expression:
        return expression_of(node, self._operand)

    def _operand(self, node: Tree) -> Expression:
        match node.kind:
            case "NUMBER":
                text = number_text(node.text)
                with located(node.source.at(node.offset, len(node.text))):
                    return Number(read_number(text), text)
            case "LETTER":
                return Letter(self.letter(node))
            case "probability":
                return self.probability(node, whole=False)
            case "partial":
                sign, of, *by = node.children
                if sign.text != "∂" and len(by) != 2:
                    raise node.error("a second derivative is by two unknowns", "Write ∂² P(a) / ∂p ∂q.")
                return Derivative(self.expression(of), tuple(map(self.unknown, by)))
            case "comparison":
                raise node.children[1].error("a comparison cannot stand here", f"{_takers(c.RELATION)} take one.")
            case _:
                if not isinstance(called := self.call(node), Expression):
                    cause = f"{form_of(called).name}(...) cannot be part of a formula"
                    raise node.error(cause, "Ask it as a question by itself.")
                return called

    def probability(self, node: Tree, *, whole: bool) -> Probability:
        """P(...). Only as a whole question can it ask for a distribution or for a row per state."""
        left, right = node.children
        asked = self.side(left, free_booleans=whole, free_others=whole)
        if asked.event == ALWAYS and not asked.free:
            raise node.error("P(...) needs an event or a variable", "Write P(A) or P(A = a | B = b).")
        given = self.side(right, free_booleans=False, free_others=whole, acting=True)
        for variable in set(asked.free).intersection(given.free):
            raise right.error(f"{self.model.names[variable]} is on both sides of the bar", "Remove one of them.")
        return Probability(asked.event, asked.free, given.event, given.free, given.actions)

    def soft(self, nodes: Sequence[Tree]) -> Iterable[Event]:
        from symbn.language.soft import read_soft

        if self.in_identity or self.bound:
            raise nodes[0].error("uncertain evidence cannot stand where names range over states", "Ask for it alone.")
        self.introduced.update(dict.fromkeys(name for node in nodes for name in weight_letters(node)))
        return read_soft(self, nodes, lambda node: in_letters(self.arithmetic(node)))

    def inequality(self, node: Tree) -> Question:
        left, sign, right = node.children
        sides = {"left": self.expression(left), "relation": _RELATIONS[sign.text], "right": self.expression(right)}
        return record_of(next(form for form in c.FORMS if form.name == "<"), sides)

    def letter(self, token: Tree) -> str:
        name, model = token.text, self.model
        if name in self.introduced or name in model.values or name in model.letters or name in model.let_letters:
            return name
        known = list(dict.fromkeys([*model.letters, *model.values, *self.introduced]))
        if self.words.variable(name) is not None:
            hint = f"For the probability of the variable, write P({name_text(name)})."
        elif name.casefold() in _BY_FOLDED_NAME and len(name) > 1:
            hint = f"The function needs its brackets: {_BY_FOLDED_NAME[name.casefold()].name}(...)."
        elif known:
            hint = suggestion(name, known) or f"The letters are {listing(known)}."
        else:
            example = unknown_text(model, _example(model, 0))
            hint = f"The network has no letters. A clause brings one in, as in: with {example} = {name}"
        raise token.error(f"there is no letter {name}", hint)

    def unknown(self, node: Tree) -> Unknown:
        """A letter, or a table entry, which names exactly its variable's parents."""
        if node.kind == "LETTER":
            return self.letter(node)
        if node.kind != "probability":
            hint = "Write a letter, or an entry such as P(A | B). A decimal takes a point, as in 0.5."
            hint = PAYOFF_HINT if self.model.utilities and node.kind == "product" else hint
            raise node.error("this is neither a letter nor a table entry", hint)
        left, right = node.children
        child, given = self.settings(left, "a table entry"), dict(self.settings(right, "a table entry"))
        if len(child) != 1:
            raise node.error("a table entry has one variable before the bar", "Write it as P(A = a | B = b).")
        variable, state = child[0]
        name, parents = self.model.names[variable], self.model.graph.parents[variable]
        if self.model.tables[variable] is None:
            raise node.error(f"{name} has no table, so it has no entries")
        refuse_joint_entry(self.model, variable, node.place)
        if given.keys() != set(parents):
            names = listing([self.model.names[parent] for parent in parents])
            has = f"whose parent is {names}" if len(parents) == 1 else f"whose parents are {names}"
            hint = f"Its entries look like {unknown_text(self.model, _example(self.model, variable))}."
            cause = f"this is not an entry of the table of {name}, {has if parents else 'which has no parents'}"
            raise node.error(cause, hint)
        return Entry(variable, tuple(given[parent] for parent in parents), state)

    def arithmetic(self, node: Tree) -> Expression:
        """An expression of numbers and letters alone."""
        for part in node.walk():
            if not part.text and part.kind not in _ARITHMETIC:
                raise part.error("only numbers and letters can stand here", "Ask for this value first.")
        return self.expression(node)

    def number(self, node: Tree) -> Fraction:
        """The value of an expression of numbers alone."""
        expression = self.arithmetic(node)
        with located(node.place):
            value = in_letters(expression)
        if not isinstance(value, Fraction):
            raise node.error("a number is needed here, not a letter")
        return value

    def call(self, node: Tree, *, whole: bool = False) -> Question:
        """A function of the catalogue, with its arguments. Only as a whole question can EU ask for every action."""
        # Unicode lets a few more letters match without case than casefold() brings to ASCII.
        form = _BY_FOLDED_NAME[node.children[0].text[:-1].strip().translate(str.maketrans("İı𝔼", "iiE")).casefold()]
        if form.name == "VPI" and is_star(node.children[1]):
            form = next(each for each in c.FORMS if each.name == "VPI(*)")
        if node.kind == "formula_call":
            return record_of(form, _formula_arguments(self, form, node))
        return record_of(form, _event_arguments(self, form, node, whole))


def letters_in(node: Tree) -> list[str]:
    """The letters in a parsed formula, from left to right."""
    return [part.text for part in sorted(node.walk(), key=lambda part: part.offset) if part.kind == "LETTER"]


def weight_letters(node: Tree) -> list[str]:
    """The letters that the weights of uncertain evidence bring in."""
    return [name for part in node.walk() if part.kind in SOFT for name in letters_in(part)]


def _event_arguments(reader: Expressions, form: Form, call: Tree, whole: bool) -> dict[str, object]:
    """The arguments of a function that has variables or actions before its bar, and events after it."""
    _, left, right, before = call.children
    values: dict[str, object] = {}
    if form.takes(c.AGAINST) != (left.kind == "versus"):
        raise _wrong_arguments(form, call)
    if left.kind == "versus":
        left, others = left.children
        values["others"] = None if is_star(others) else reader.variables(others)
        if values["others"] == ():
            raise _wrong_arguments(form, call)
    leading = [its for its in form.arguments.values() if its in _LEADING]
    if not leading and not right.children:
        left, right = right, left  # No bar is needed where nothing can stand before it.
    if before.text and not form.takes(c.BEFORE):
        raise before.error(f"only {_takers(c.BEFORE)} can be followed by 'before'")
    if right.children and not form.takes(c.EVIDENCE):
        raise _wrong_arguments(form, right if leading else call)
    if not leading and left.children and not is_star(left):
        raise _wrong_arguments(form, left)
    if form.takes(c.SET) and len(left.children) != len(leading):
        raise _wrong_arguments(form, call)
    for at, (name, its) in enumerate(pair for pair in form.arguments.items() if pair[1] in leading):
        if its is c.DECISIONS:
            actions = reader.actions(left, form.name, free_booleans=whole, free_others=whole)
            values[name] = tuple((_decision(reader, v, left), state) for v, state in actions)
            continue
        if its is c.VARIABLE_OR_ALL and is_star(left):
            values[name] = None
            continue
        if its is c.TERM:
            values[name] = term = reader.numbers.number(left) if len(left.children) == 1 else 0
            if not variables_of(term):
                raise _wrong_arguments(form, call)
            continue
        variables = reader.variables(left.children[at] if its is c.SET else left)
        if not (variables or its is c.ANY_VARIABLES) or (its is c.VARIABLE_OR_ALL and len(variables) > 1):
            raise _wrong_arguments(form, call)
        values[name] = variables[0] if its is c.VARIABLE_OR_ALL else variables
    ranging = form.takes(c.EACH_STATE)
    given = reader.side(right, free_booleans=ranging, free_others=ranging, acting=form.takes(c.INTERVENTIONS))
    found: dict[object, object] = {c.EVIDENCE: given.event, c.INTERVENTIONS: given.actions, c.EACH_STATE: given.free}
    found[c.BEFORE] = _decision(reader, reader.variable(before), before) if before.text else None
    return values | {name: found[its] for name, its in form.arguments.items() if its in found}


def _formula_arguments(reader: Expressions, form: Form, call: Tree) -> dict[str, object]:
    _, *nodes = call.children
    if form.takes(c.RELATION):
        if nodes[0].kind != "comparison" or nodes[0].children[1].text not in _RELATIONS:
            cause = f"{form.name} needs a comparison with =, <, <=, > or >="
            raise nodes[0].error(cause, f"Write it as in {form.example}.")
        nodes[:1] = nodes[0].children
    values: dict[str, object] = {}
    for name, its in form.arguments.items():
        if its is c.UNKNOWN:
            values[name] = reader.unknown(nodes.pop(0)) if nodes else _only_letter(reader, form, call)
        elif not nodes or (its is c.DISTRIBUTION and nodes[0].kind != "probability"):
            raise _wrong_arguments(form, call)
        elif its is c.UNKNOWNS:
            values[name], nodes = tuple(map(reader.unknown, nodes)), []
        elif its is c.DISTRIBUTION:
            values[name] = reader.probability(nodes.pop(0), whole=True)
        else:
            values[name] = _RELATIONS[nodes.pop(0).text] if its is c.RELATION else reader.expression(nodes.pop(0))
    if nodes:
        cause = f"this is one argument too many for {form.name}"
        raise nodes[0].error(cause, "Remove it. A decimal takes a point, as in 0.5.")
    return values


def _wrong_arguments(form: Form, node: Tree) -> SymbnError:
    kinds = [its for its in form.arguments.values() if its not in (c.INTERVENTIONS, c.EACH_STATE, c.BEFORE)]
    wanted = ", then ".join(its.words for its in kinds if isinstance(its, c.Kind)) or "no arguments"
    return node.error(f"{form.name} takes {wanted}", f"Write it as in {form.example}. {form.hint}".strip())


def _takers(kind: object) -> str:
    return listing(f"{name}(...)" for name in functions_taking(kind))


def _decision(reader: Expressions, variable: int, node: Tree) -> int:
    model = reader.model
    if not model.variables[variable].decision:
        names = [model.names[decision] for decision in model.decisions]
        hint = f"The decisions are {listing(names)}." if names else "The network has no decisions."
        raise node.error(f"{model.names[variable]} is not a decision", f"{hint} Evidence follows a bar.")
    return variable


def _only_letter(reader: Expressions, form: Form, call: Tree) -> str:
    known = dict.fromkeys([*reader.model.letters, *sorted(reader.model.let_letters), *reader.introduced])
    letters = [name for name in known if name not in reader.changed and name not in reader.model.derived]
    if len(letters) != 1:
        choice = f"one of {listing(letters, last='or')}, or a table entry" if letters else "a table entry"
        raise call.error(f"{form.name} needs to know its unknown", f"Add a comma and {choice}.")
    return letters[0]


def _example(model: Model, variable: int) -> Entry:
    return Entry(variable, (0,) * len(model.graph.parents[variable]), 0)
