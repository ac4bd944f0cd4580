"""How variables, states, letters and factors are named, in each notation."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from symbn.document.blocks import Inline
from symbn.document.math import BigSign, Math, Name, big, fenced, joined, row, sub, sup
from symbn.model import questions as q
from symbn.model.events import EACH
from symbn.model.model import Model
from symbn.model.vocabulary import fold, spellings
from symbn.working.names import in_lower_case, typeset
from symbn.working.style import Style


class SymbolNotation(Struct, frozen=True):
    model: Model
    style: Style
    bound: frozenset[q.Index] = frozenset()
    """The indices of the sums around what is being written."""

    def within(self, indices: Iterable[q.Index]) -> Self:
        """The notation under a Σ, where its indices are in lower case."""
        return replace(self, bound=self.bound.union(indices))

    def variable(self, variable: int) -> Math:
        if (soft := self.model.reports.get(variable)) is not None:
            same = [report for report, other in self.model.reports.items() if other.variable == soft.variable]
            return sub(row(Name("λ"), *["′"] * same.index(variable)), self.variable(soft.variable))
        return self._name(variable, self.model.names[variable])

    def _name(self, variable: int, text: str) -> Math:
        """A variable's name in some letter case, with the number of any time slice below it."""
        if (moment := self.model.moments.get(variable)) is None:
            return typeset(text, self._is_taken)
        base = Name(moment.base if text == self.model.names[variable] else moment.base.lower())
        if moment.relative:
            offset = ("+" if moment.time > 0 else "-", abs(int(moment.time))) if moment.time else ()
            return sub(base, row(Name("t"), *offset))
        return sub(base, "∞" if moment.time == inf else int(moment.time))

    def _is_taken(self, name: str) -> bool:
        return fold(name) in self.model.words.folded or self._is_letter(name)

    def _is_letter(self, name: str) -> bool:
        return name in self.model.values or name in self.model.letters

    def variables(self, variables: Iterable[int]) -> Math:
        return joined(",", map(self.variable, variables))

    def index(self, variable: int) -> Math:
        """A variable as the index of a sum: in lower case, where that is not another name."""
        return self._name(variable, self._lower(variable) or self.model.names[variable])

    def _lower(self, variable: int) -> str | None:
        lower = in_lower_case(self.model.names[variable])
        is_taken = lower in self.model.positions or self._is_letter(lower)
        return None if is_taken or len(self.model.words.folded.get(fold(lower), ())) > 1 else lower

    def _short(self, variable: int, state: int) -> Math | None:
        true, lower = self.model.variables[variable].true, self._lower(variable)
        if true is None or lower is None or self.style.notation == "plain":
            return None
        name = self._name(variable, lower)
        is_digit = self.model.variables[variable].states[state].isdigit()
        if self.style.notation == "aima" and (is_digit or (variable, EACH) in self.bound):
            return None
        match self.style.notation:
            case "cs188":
                return row("+" if state == true else "-", name)
            case "koller":
                return sup(name, int(state == true))
            case "aima":
                return name if state == true else row("¬", name)

    def state(self, variable: int, state: int) -> Math:
        """A state in a column that is headed by its variable: `¬b`, or `rain`."""
        return self._short(variable, state) or Name(self.model.variables[variable].states[state])

    def value(self, variable: int, state: int) -> Math:
        """That a variable is in a state: `¬b`, or `Weather = rain`."""
        if state <= EACH:
            name = self.index(variable) if (variable, state) in self.bound else self.variable(variable)
            return row(name, *["′"] * (EACH - state))
        return self._short(variable, state) or row(self.variable(variable), "=", self.state(variable, state))

    def values(self, assignment: Iterable[tuple[int, int]]) -> list[Math]:
        return [self.value(variable, state) for variable, state in assignment]

    def at(self, variables: Iterable[int], world: Mapping[int, int]) -> list[Math]:
        """Each variable's value in a world, or its name if it has none there."""
        return [self.value(variable, world.get(variable, EACH)) for variable in variables]

    def _states(self, variable: int, states: Iterable[int]) -> Math:
        return fenced(*(Name(self.model.variables[variable].states[state]) for state in states), brackets="{}")

    def letter(self, name: str) -> Math:
        """A letter; the one for a table entry is θ with the entry below it."""
        if (entry := self.model.symbols.get(name)) is None:
            return typeset(name, self._is_taken)
        *parents, child = self.values(zip(self.model.families[entry.variable], entry.cell, strict=True))
        return sub("θ", row(child, "|", joined(",", parents)) if parents else child)

    def sums(
        self, variables: Iterable[int], observed: Mapping[int, Sequence[int]] = {}, sign: BigSign = "Σ"
    ) -> list[Math]:
        """Σ_e Σ_a, as the first factors of a product. Where the evidence allows only some states, it names them."""
        return [
            big(sign, row(self.index(v), "∈", self._states(v, observed[v])))
            if v in observed and len(observed[v]) < self.model.sizes[v]
            else big(sign, self.index(v))
            for v in variables
        ]

    def unused(self, *symbols: str) -> str:
        """The first that is no variable or letter of the network, so that no symbol has two meanings."""
        return next((each for each in symbols if not any(map(self._is_taken, spellings(each)))), symbols[-1])

    @property
    def alpha(self) -> Math:
        """The factor that normalises."""
        is_taken = self._is_taken("α") or self._is_taken("alpha")
        return Name(self.unused("η", "κ")) if is_taken else row("α")

    @property
    def divides_by_z(self) -> bool:
        """`koller` has the divisor Z in place of α, unless a variable or a letter is called that."""
        return self.style.notation == "koller" and "Z" not in self.model.positions and not self._is_letter("Z")

    def factor_name(self, number: int, *, unsummed: bool = False) -> Math:
        """f₁, f1 or τ₁. Only `koller` has a name of its own, ψ₁, for the product before its variable is summed out."""
        if self.style.notation == "koller":
            return sub("ψ" if unsummed else "τ", number)
        stem = "φ" if self._is_taken(f"f{number}") or self._is_taken(f"f_{number}") else "f"
        return Name(f"{stem}{number}") if self.style.notation == "plain" else sub(stem, number)

    def listed(self, items: Sequence[Inline], most: int = 12) -> Inline:
        """`A, B and C` for a sentence, cut short when there are many."""
        if not self.style.fits(len(items), most + 1):
            items = [*items[:most], f"{len(items) - most:,} more"]
        return (*between(", ", items[:-1]), " and ", items[-1]) if len(items) > 1 else tuple(items)

    def named(self, variables: Iterable[int], most: int = 12) -> Inline:
        return self.listed([self.variable(variable) for variable in variables], most)


def between(separator: str, items: Iterable[Inline]) -> tuple[Inline, ...]:
    """The items with a word or a mark between each two."""
    return tuple(part for item in items for part in (separator, item))[1:]
