"""Where a network's letters stand, and what they stand for."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from symbn.algebra.formula import Exact, Formula
from symbn.algebra.functions import compose, letters_of
from symbn.algebra.scalar import quoted
from symbn.errors import Place, SymbnError, listing, suggestion
from symbn.model.definitions import parts_of
from symbn.model.model import Model
from symbn.model.questions import INTERVAL, Belief
from symbn.model.spelling import unknown_text

_FAMILIES = {"Beta": "Beta(2, 8)", "Uniform": "Uniform(0.1, 0.3)", "Triangular": "Triangular(0.1, 0.15, 0.3)"}


def checked_prior(word: str, numbers: Sequence[Fraction], place: Place | None = None) -> Belief:
    family = {"U": "Uniform", INTERVAL: INTERVAL}.get(word, word.capitalize())
    if (example := "[0.1, 0.2]" if family == INTERVAL else _FAMILIES.get(family)) is None:
        hint = f"{suggestion(family, _FAMILIES)} Write {listing(_FAMILIES.values(), last='or')}."
        raise SymbnError(f"there is no distribution {word}", place, hint.strip())
    name, count = "an interval" if family == INTERVAL else family, example.count(",") + 1
    if len(numbers) != count:
        raise SymbnError(f"{name} takes {count} numbers", place, f"Write it as in {example}. A decimal takes a point.")
    if family == "Beta" and not all(1e-6 <= number <= 1e15 for number in numbers):
        raise SymbnError("the numbers of a Beta must be from 0.000001 to 1e15", place, f"Write it as in {example}.")
    if family != "Beta" and (list(numbers) != sorted(numbers) or (numbers[0] == numbers[-1] and family != INTERVAL)):
        raise SymbnError(f"the numbers of {name} must rise", place, f"Put the lower end first, as in {example}.")
    return Belief(family, tuple(numbers))


def resolved(given: Mapping[str, Exact], places: Mapping[str, Place] = {}) -> dict[str, Exact]:
    """Each letter's number or formula, in the letters that are not given."""
    found, needs = dict(given), {name: used for name, value in given.items() if (used := letters_of(value))}
    try:
        order = [name for name in TopologicalSorter(needs).static_order() if name in needs]
    except CycleError as error:
        names = sorted(set(error.args[1]))
        whose = f"{names[0]} is given in terms of itself" if len(names) == 1 else f"{listing(names)} define each other"
        hint = f"Give a number, or a formula in other letters, as in `{'let' if places else 'with'} p = q/2`."
        raise SymbnError(whose, places.get(names[0]), hint) from None
    for name in order:
        found[name] = compose(found[name], {used: found[used] for used in needs[name] if used in found})
    return found


def working_values(model: Model) -> dict[str, Fraction]:
    """The numbers that `let` gives, directly or through other letters."""
    given = resolved({**model.values, **model.derived})
    return {name: value for name, value in given.items() if isinstance(value, Fraction)}


def formulas_in(model: Model, *, utilities: bool = True) -> list[Formula]:
    """The different entries that hold letters."""
    own = [table for variable, table in enumerate(model.tables) if variable not in model.in_joints]
    tables = [*own, *model.joints.values(), *(utility.table for utility in model.utilities if utilities)]
    entries = (entry for table in tables for part in parts_of(table) if part.letters for entry in part.entries())
    return list(dict.fromkeys(entry for entry in entries if isinstance(entry, Formula)))


def entries_in(model: Model, name: str) -> list[Formula]:
    """The probabilities that depend on this letter alone. Rows sum to 1, so it is enough that none is negative."""
    return [entry for entry in formulas_in(model, utilities=False) if entry.letters == (name,)]


def is_probability(model: Model, name: str) -> bool:
    """Whether some entry treats the letter as one: p, 1 − 2p, p·q and (1 − p)/4 do, but 1/n and n/100 do not."""
    entries = (entry for entry in formulas_in(model, utilities=False) if name in entry.letters)
    return 0 <= model.values.get(name, 0) <= 1 and any(
        entry.whole()[1].is_one() or (entry.denominator.is_one() and not entry.at({name: Fraction(1)}))
        for entry in entries
    )


def refuse_improbable(
    model: Model, box: Mapping[str, tuple[Fraction, Fraction]], hint: str = "Narrow the intervals."
) -> None:
    """Refuse a box in which some entry is negative. Rows sum to 1, so none is then above 1 either."""
    from symbn.algebra.extremes import least
    from symbn.algebra.roots import bounds_of, compare

    for entry in formulas_in(model, utilities=False):
        if box.keys() >= set(entry.letters):
            worst = least(entry, {name: box[name] for name in entry.letters})
            if worst is not None and compare(worst.value, Fraction(0)) < 0:
                point = ", ".join(
                    f"{unknown_text(model, n)} = {quoted(bounds_of(x, 64)[0])}" for n, x in worst.at.items()
                )
                which = f"the entry {entry}" if model.symbols.keys().isdisjoint(entry.letters) else "another entry"
                cause = f"with {point}, {which} is {quoted(bounds_of(worst.value, 64)[0])}"
                raise SymbnError(f"{cause}, but a probability is from 0 to 1", hint=hint)
