"""Reading a question, with its clauses, against a model."""

import re
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise
from typing import TypeVar

from lark import Lark

from symbn import limits
from symbn.catalogue import DISTRIBUTION, FORMULA, FUNCTIONS, RELATION, TERM
from symbn.errors import LimitError, Place, Source, SymbnError, listing
from symbn.language.clauses import candidate, read_clauses
from symbn.language.events import SOFT, Side, is_star
from symbn.language.expressions import Expressions, letters_in, weight_letters
from symbn.language.formulas import refuse_false_arithmetic
from symbn.language.grammars import grammar_text, load
from symbn.language.latex import without_latex
from symbn.language.sums import Algebra
from symbn.language.syntax import Tree, parse
from symbn.language.tokens import ANY_QUOTED, LETTER, functions_taking, located
from symbn.model.events import Event, Is, Term, conjuncts
from symbn.model.expressions import bare_names, free_indices, without_normaliser
from symbn.model.model import Model
from symbn.model.questions import (
    Approximation,
    Claim,
    Connection,
    EachAction,
    Equation,
    Expression,
    Marginals,
    MutualSeparation,
    Query,
    Question,
    Separation,
    SeparationInContext,
    Tabulation,
    Unknown,
)
from symbn.model.spelling import bare_text, composed

T = TypeVar("T")
_STARTS = ("query", "separation_query", "lone_event", "lone_expression", "lone_unknowns")
_APART = r"_/?\|\|?_|[⊥⟂⫫]|\\(?:perp|bot|indep)\b"


def read_query(model: Model, text: str) -> Query:
    """A question and its clauses."""

    def query(tree: Tree) -> Query:
        reader = Algebra(model, weight_letters(tree) if tree.children[1:] else ())
        clauses = read_clauses(reader, tree.children[1:])
        question = _question(reader, tree.children[0])
        for node in tree.children[1:]:
            if node.kind == "tolerance":
                if "%" in _typed(node) and "%" not in _typed(tree.children[0]):
                    hint = "Write the greatest difference as a number, as in within 0.005."
                    raise node.error("a percentage here could be of the value or of 1", hint)
                question = with_tolerance(question, reader.number(node.children[0]), node.place)
        return Query(question, clauses)

    apart = re.search(_APART, text) and re.search(_APART, re.sub(f"{ANY_QUOTED}|#.*", "", text))
    return _read(model, text, "separation_query" if apart else "query", query)


def with_tolerance(claim: Question, tolerance: Fraction, place: Place | None = None) -> Approximation:
    if type(claim) is not Claim or bare_names(claim):
        raise SymbnError("'within' follows the check of one value, once", place, "Write P(a) == 0.28 within 0.005.")
    if tolerance < 0:
        raise SymbnError("a tolerance cannot be negative", place)
    return Approximation(claim.of, claim.claimed, tolerance)


def _typed(node: Tree) -> str:
    return "".join(part.text for part in node.walk())


def read_event(model: Model, text: str) -> Event:
    """An event, such as `J, not M` or `Weather in {sun, fog}`. A bare Boolean means true."""
    return _read(model, text, "lone_event", Algebra(model).event)


def read_evidence(model: Model, text: str) -> Event:
    """An event among whose parts may be uncertain evidence, such as `J ~ (0.8, 0.2)` or `P(J) = 0.8`."""
    read = partial(Algebra(model).side, free_booleans=False, free_others=False)
    return _read(model, text, "lone_event", read).event


def read_term(model: Model, text: str, place: Place | None = None) -> Term:
    """A term, such as `D1 + 2*D2`, or an event. The model needs no tables. `place` locates a text in a file."""
    read = Expressions(model).numbers.term
    with located(place):
        return read(parse(_parser(), "lone_event", composed(text), read))


def read_terms(model: Model, text: str) -> Side:
    """One side of `_|_`: bare names, which range over their states, and an event."""
    return _read(model, text, "lone_event", partial(Expressions(model).side, free_booleans=True, free_others=True))


def read_expression(model: Model, text: str, letters: Collection[str] = ()) -> Expression:
    """A formula, such as `P(J | B) * P(B)`. It may use the model's letters and those in `letters`."""
    return _read(model, text, "lone_expression", Algebra(model, letters).expression)


def read_arithmetic(model: Model, text: str) -> Expression:
    """A formula of numbers and of any letters, such as `1 - q/2`."""
    return _read(model, text, "lone_expression", lambda tree: Algebra(model, letters_in(tree)).arithmetic(tree))


def read_claim(model: Model, of: str, claimed: str, letters: Collection[str] = ()) -> Claim:
    """The two sides of `==`."""
    reader = Algebra(model, letters)
    return _claim(reader, *(_parse(model, text, "lone_expression", reader.expression) for text in (of, claimed)))


def read_equation(model: Model, left: str, right: str, letters: Collection[str] = ()) -> Equation:
    """The two sides of an identity."""
    reader = Algebra(model, letters)
    reader.in_identity = True
    sides = [_parse(model, text, "lone_expression", reader.expression) for text in (left, right)]
    for side in sides:
        if not _is_of_the_distribution(side):
            raise side.error("an identity is about probabilities, means and variances", "To check a value, use ==.")
    return Equation(reader.expression(sides[0]), reader.expression(sides[1]))


def read_with(reader: Algebra, text: str) -> Expression:
    """A formula, as a reader that knows further names takes it."""
    return _read(reader.model, text, "lone_expression", reader.expression)


def read_table(model: Model, text: str, letters: Collection[str] = ()) -> Tabulation:
    """A formula in which each bare name ranges over its states."""
    reader = Algebra(model, letters)
    reader.in_identity = True
    return Tabulation(_read(model, text, "lone_expression", reader.expression))


def read_unknowns(model: Model, text: str, letters: Collection[str] = ()) -> list[Unknown]:
    """Table entries, such as `P(J | A)`, and letters of the model's or of those in `letters`, between commas."""
    reader = Algebra(model, letters)
    return _read(model, text, "lone_unknowns", lambda tree: list(map(reader.unknown, tree.children)))


def read_candidates(model: Model, text: str, letters: Collection[str] = ()) -> list[Unknown | int]:
    """What may follow `over`. A variable's name needs no quotes by itself."""
    if text in model.positions and text not in (*model.letters, *model.values):
        return [model.positions[text]]
    reader = Algebra(model, letters)
    return _read(model, text, "lone_unknowns", lambda tree: [candidate(reader, node) for node in tree.children])


def read_unknown(model: Model, text: str, letters: Collection[str] = ()) -> Unknown:
    first, *others = read_unknowns(model, text, letters)
    if others:
        raise SymbnError(f"one entry or letter is needed here, but {text} has {len(others) + 1}")
    return first


@cache
def _parser(long_letters: bool = False) -> Lark:
    """The grammar, with the catalogue's functions: those that take formulas, and those that take events."""
    of_formulas = functions_taking(FORMULA, DISTRIBUTION)
    others = {*of_formulas, *functions_taking(TERM), "H", "I"}
    terminals = {"FORMULA_FUNCTION": of_formulas, "EVENT_FUNCTION": [name for name in FUNCTIONS if name not in others]}
    lines = [rf"%override {terminal}.3: /(?i:{'|'.join(names)})\s*\(/" for terminal, names in terminals.items()]
    if long_letters:
        lines.append(rf"%override NEXT_LETTER: /(?!(?i:with|in|order|using|sharing|over|step|and|before)\b){LETTER}/")
    return load("question", _STARTS, "\n".join([grammar_text("algebra"), *lines]))


def _read(model: Model, text: str, start: str, read: Callable[[Tree], T]) -> T:
    return read(_parse(model, text, start, read))


def _parse(model: Model, text: str, start: str, read: Callable[[Tree], object]) -> Tree:
    if len(text) > limits.QUESTION_CHARACTERS:
        raise LimitError(f"the question has {len(text):,} characters; the limit is {limits.QUESTION_CHARACTERS:,}")
    if not text.strip():
        raise SymbnError("the question is empty", hint=f"Try P({bare_text(model, 0)}).")
    refuse_false_arithmetic(text, Source("", text).at(0, len(text)))
    text = without_latex(text)
    if model.template is not None:
        from symbn.language.time import written_out

        text = written_out(model, text)
    try:
        return parse(_parser(), start, text := composed(text), read)
    except SymbnError as error:
        # Any word could be a factor, but then a mistyped clause would be one. So only a known letter allows it.
        word = error.place and re.match(LETTER, text[error.place.offset :])
        if not word or word[0] not in (*model.letters, *model.values):
            raise
    return parse(_parser(long_letters=True), start, text, read)


def _question(reader: Algebra, node: Tree) -> Question:
    match node.kind:
        case "separation":
            return _separation(reader, *node.children)
        case "connection":
            return Connection(_separation(reader, *node.children))
        case "mutual":
            *sets, known = parts = list(map(reader.variables, node.children))
            if not all(sets) or len(set().union(*parts)) < sum(map(len, parts)):
                raise node.error("mutual independence is among different variables", "Name each one once.")
            return MutualSeparation(tuple(sets), known)
        case "comparison":
            left, relation, right = node.children
            if relation.kind == "ORDERING":
                return reader.inequality(node)
            return _equation(reader, left, relation, right)
        case "probability" if is_star(node.children[0]):
            given = reader.side(node.children[1], free_booleans=False, free_others=False, acting=True)
            return Marginals(given.event, given.actions)
        case "probability":
            return EachAction.around(reader.probability(node, whole=True))
        case "event_call" | "formula_call":
            return reader.call(node, whole=True)
        case _:
            reader.in_identity = _is_by_hand(reader, node)
            formula = reader.expression(node)
            return Tabulation(formula) if free_indices(formula) or without_normaliser(formula) else formula


def _is_by_hand(reader: Algebra, node: Tree) -> bool:
    """Whether a formula is written as a derivation is, so that its bare names range over their states."""
    return (
        _has_only_probabilities(node)
        and not reader.model.facts
        and any(
            part.kind in ("big", "braced", "fraction")
            or (part.kind == "LETTER" and reader.is_normaliser(part))
            or (part.kind == "product" and any("TIMES" not in (a.kind, b.kind) for a, b in pairwise(part.children)))
            for part in node.walk()
        )
    )


def _separation(reader: Expressions, left: Tree, right: Tree, given: Tree) -> Separation:
    """`_|_`. After its bar stand bare names, and variables in one state, which are the context."""
    sides = reader.variables(left), reader.variables(right)
    if not all(sides):
        raise (right if sides[0] else left).error("at least one variable is needed here")
    if is_star(given):
        rest = set(range(len(reader.model.names))).difference(*sides, reader.model.hidden)
        return Separation(*sides, tuple(sorted(rest)))
    observed, context = reader.side(given, free_booleans=True, free_others=True), []
    for part in conjuncts(observed.event):
        if not isinstance(part, Is) or len(part.states) != 1:
            hint = "For other events, use independent(X, Y | event)."
            raise given.error("d-separation needs variables that are observed in one state", hint)
        context.append((part.variable, part.states[0]))
    if context:
        return SeparationInContext(*sides, observed.free, tuple(dict.fromkeys(context)))
    return Separation(*sides, observed.free)


def _equation(reader: Algebra, left: Tree, relation: Tree, right: Tree) -> Claim:
    """`=` and ∝ state an identity, and `==` checks a value. But a Σ that `=` gives a number is checked too."""
    sides, is_scaled = (left, right), relation.kind == "PROPORTIONAL"
    is_scaled |= any(p.kind == "LETTER" and reader.is_normaliser(p) for side in sides for p in side.walk())
    if not is_scaled and (relation.text == "==" or (relation.text == "=" and reader.model.facts)):
        return _claim(reader, left, right)
    constants = [side for side in sides if not any(part.kind in ("probability", "event_call") for part in side.walk())]
    is_value = not is_scaled and any(side.text not in ("0", "1") for side in constants)
    is_identity = relation.kind != "UNEQUAL" and len(constants) < 2 and all(map(_is_of_the_distribution, sides))
    if not is_identity or (is_value and not {left.kind, right.kind}.isdisjoint(["probability", "event_call"])):
        takers = listing(functions_taking(RELATION), last="or")
        hint = f"To check a value, write ==. To change an entry, use 'with'; to reach a value, {takers}."
        raise relation.error(f"a question cannot be compared with {relation.text}", hint)
    if is_value:
        return _claim(reader, left, right)
    reader.in_identity = True
    return Equation(reader.expression(left), reader.expression(right), "∝" if relation.kind == "PROPORTIONAL" else "=")


def _claim(reader: Expressions, left: Tree, right: Tree) -> Claim:
    """With probabilities on both sides, and no other question, it is an identity."""
    reader.in_identity = _has_only_probabilities(left) and _has_only_probabilities(right)
    return Claim(reader.expression(left), reader.expression(right))


def _has_only_probabilities(node: Tree) -> bool:
    kinds = {part.kind for part in node.walk()}
    return "probability" in kinds and kinds.isdisjoint(["event_call", "formula_call", "partial", *SOFT])


def _is_of_the_distribution(node: Tree) -> bool:
    """Whether a formula has no question in it but probabilities, means and variances."""
    return {part.kind for part in node.walk()}.isdisjoint(["EVENT_FUNCTION", "FORMULA_FUNCTION", "PARTIAL"])
