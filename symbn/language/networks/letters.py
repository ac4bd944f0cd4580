"""What `let` says of letters, and rows of bare letters, such as `p1, p2, p3`, which are meant to sum to 1."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from symbn.algebra.digits import read_number
from symbn.algebra.formula import Exact, Formula, letter
from symbn.algebra.scalar import quoted
from symbn.errors import Place, SymbnError
from symbn.language.networks.cells import read_cells
from symbn.language.networks.statements import Statement
from symbn.language.priors import read_prior
from symbn.language.tokens import LETTER
from symbn.model.building.draft import Cell, Draft, TableDraft
from symbn.model.letters import resolved
from symbn.model.questions import Belief
from symbn.model.vocabulary import Vocabulary
from symbn.patterns import regex

_SIGN = r"\s*(=|[~∼∈]|(?<=\s)(?i:in)\b)"
_NEXT_LETTER = regex(rf",\s*({LETTER}){_SIGN}")
_SHORT = regex(r"[^\W\d_](?:[0-9]*|_\w+)")


def read_lets(lets: Iterable[Statement]) -> tuple[dict[str, Fraction], dict[str, Belief | Formula]]:
    """The working values, and what more is said, from lines such as `let p = 0.3, q in [0, 1]`."""
    values: dict[str, Fraction] = {}
    more: dict[str, Belief | Formula] = {}
    places = {}
    for statement in lets:
        place = statement.line.place
        pieces = [statement.mentions[0].name, statement.ending, *_NEXT_LETTER.split(statement.rest)]
        for name, sign, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            if not re.fullmatch(LETTER, name):
                raise SymbnError(f"{name} cannot be a letter", place, "Use a plain word, such as p or p1.")
            if name in places:
                raise SymbnError(f"the letter {name} is given a value twice", place, "Remove one of them.")
            places[name] = place
            if sign != "=":
                more[name] = prior = read_prior(text, place, is_interval=sign not in "~∼")
                values[name] = prior.mean
            elif isinstance(value := _value(name, text.strip(), place), Formula):
                more[name] = value
            else:
                values[name] = value
    resolved({**values, **{name: its for name, its in more.items() if isinstance(its, Formula)}}, places)
    return values, more


def _value(name: str, text: str, place: Place) -> Fraction | Formula:
    if re.match(r"(?i:beta|uniform|triangular)\s*\([^()]*,", text):
        raise SymbnError("a distribution follows ~, not =", place, f"Write let {name} ~ {text}.")
    cells = read_cells(text, None, place)
    if len(cells) != 1 or not isinstance(cells[0], str | Fraction | Formula):
        hint = f"Write let {name} = 0.3, for example."
        raise SymbnError(f"the value of {name} must be one number, or a formula in other letters", place, hint)
    return read_number(cells[0]) if isinstance(cells[0], str) else cells[0]


def with_letters_normalised(draft: Draft, words: Vocabulary) -> Draft:
    """Divide such a row by its sum. That changes nothing where it is 1, and keeps every letter in the answers."""
    notes: dict[str, None] = {}

    def row(cells: Sequence[Cell], place: Place | None) -> Sequence[Cell]:
        formulas = [c for c in cells if isinstance(c, Formula) and len(c.letters) == 1 and c == letter(c.letters[0])]
        names = list(dict.fromkeys(formula.letters[0] for formula in formulas))
        if len(names) < max(len(cells), 3) or not all(_SHORT.fullmatch(n) and not words.owners(n) for n in names):
            return cells
        if not draft.values.keys().isdisjoint(names):
            if not draft.values.keys() >= set(names):
                return cells
            if (given := sum(map(draft.values.__getitem__, names), Fraction(0))) != 1:
                cause = f"the values of {', '.join(names)} sum to {quoted(given)}, not to 1"
                raise SymbnError(cause, place, "Correct them, or leave the last entry out.")
        notes[f"{' + '.join(names)} is taken to be 1, and for other values each is divided by that sum"] = None
        total: Exact = sum(formulas, Fraction(0))
        return [formula / total for formula in formulas]

    def table(own: TableDraft, width: int) -> TableDraft:
        if not any(isinstance(cell, Formula) for cell in own.cells[::width]):
            return own
        rows = (row(own.cells[at : at + width], own.place) for at in range(0, len(own.cells), width))
        return own._replace(cells=[cell for cells in rows for cell in cells])

    widths = {node.name: len(node.states) for node in draft.nodes}
    tables = [table(own, widths[own.child]) for own in draft.tables]
    joints = [table(own, len(own.cells)) for own in draft.joints]
    return draft._replace(tables=tables, joints=joints, notes=[*draft.notes, *notes])
