"""Messages as they are written: vectors over a slice's states, and the evidence that they depend on."""

from collections.abc import Iterable, Sequence
from math import inf

from symbn.document.blocks import Block, Equations, Paragraph
from symbn.document.math import Math, Word, fenced, row, sub
from symbn.model.events import Event, conjuncts, variables_of
from symbn.questions.time.chain import Chain, Matrix, Vector
from symbn.working.factors import Shown, relation, rounded, shown, sum_of_products, vector, worked_lines
from symbn.working.notation import Notation

_OBSERVATIONS_NAMED = 3


def numbers(write: Notation, values: Vector) -> Shown:
    return vector(shown(write, value) for value in values)


def mixture(write: Notation, rows: Matrix, *weights: Vector) -> Shown:
    """⟨0.7, 0.3⟩ × 0.5 + ⟨0.3, 0.7⟩ × 0.5, without the terms whose weight is zero."""
    terms = zip(rows, *weights, strict=True)
    return sum_of_products([numbers(write, row), *(shown(write, w) for w in its)] for row, *its in terms if all(its))


def worked(write: Notation, left: Math, formula: Math | None, steps: Sequence[Shown], result: Vector) -> Equations:
    """left = formula = each step = the result, which is also given in decimals if it has fractions."""
    exact, decimals = numbers(write, result), vector(rounded(write, value) for value in result)
    last = [exact] if decimals.exact else [decimals]
    # An exact value is not equal to a rounded line above it.
    if not decimals.exact and relation(*steps, exact) == "=":
        last = [exact, decimals]
    return worked_lines(left, [*([Shown(formula)] if formula else []), *steps, *last])


def evidence(write: Notation, chain: Chain, start: float = -inf, end: float = inf) -> list[Math]:
    """The observations from one slice to another or, for more than a few, e with those slices below it."""
    parts = sorted(conjuncts(chain.seen(start, end)), key=lambda part: chain.time(variables_of(part)[0]))
    if len(parts) <= _OBSERVATIONS_NAMED:
        return list(map(write.event, parts))
    ends = dict.fromkeys(max(chain.first, chain.time(variables_of(part)[0])) for part in (parts[0], parts[-1]))
    return [sub("e", Word(":".join(map(str, ends))))]


def state_label(write: Notation, world: dict[int, int]) -> Math:
    values = write.values(world.items())
    return values[0] if len(values) == 1 else fenced(*values)


def key(write: Notation, chain: Chain, time: int) -> Block:
    """What the entries of a vector are for."""
    labels = fenced(*(state_label(write, each) for each in chain.model.worlds(chain.state(time))), brackets="⟨⟩")
    text = "A vector has an entry for each state of its slice, as in ", labels, "."
    if len(conjuncts(chain.given)) <= _OBSERVATIONS_NAMED:
        return Paragraph(text)
    return Paragraph((*text, " ", sub("e", Word("i:j")), " is the evidence in slices i to j."))


def indices(write: Notation, variables: Iterable[int], *beside: Event) -> list[Math]:
    """An index has a prime where an event beside it is about the same variable, and so may be spelt the same."""
    taken = {variable for event in beside for variable in variables_of(event)}
    return [row(write.index(v), "′") if v in taken else write.index(v) for v in variables]


def names(write: Notation, variables: Iterable[int]) -> list[Math]:
    return list(map(write.variable, variables))
