"""The letters of a `bn` block that are drawn for each variant, and the conditions on them.

A variant's network is the block's text with a number in place of each draw, so it is read like any other.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from hashlib import shake_256
from math import prod
from typing import NamedTuple

from msgspec.structs import replace

from symbn import limits
from symbn.algebra.digits import exact_text, fraction_text, read_number
from symbn.algebra.functions import compose
from symbn.engine.evidence import refuse_undefined_rows
from symbn.errors import ImpossibleEvidenceError, LimitError, Source, SymbnError, counted, listing
from symbn.formats.loading import load_model, parse_model
from symbn.language.networks.letters import read_lets
from symbn.language.networks.statements import SourceLine, statements
from symbn.language.tokens import KEYWORD, LETTER
from symbn.model.changes import with_values
from symbn.model.model import Model
from symbn.shells.editing import rewritten
from symbn.shells.worksheets.conditions import holds
from symbn.shells.worksheets.fences import FIELD, CodeFence
from symbn.shells.worksheets.reading import Worksheet

_DRAW = re.compile(rf"({LETTER})\s*=\s*((?i:choose|between))\s*\(([^()]*)(\)?)(\s*[^\s,])?")
# A variable or a state may be called require too.
_CONDITION = re.compile(r"(?i:require)\s+(?![\s:,|=]|<?-+>|<-|[→←↔]|means\b)(?=.*[<>=≤≥≠(⊥⫫]|.*_\|_)(.*)")


class Draw(NamedTuple):
    """A letter that takes one of so many values, each as it is written."""

    letter: str
    size: int
    value: Callable[[int], str]


class Drawn(NamedTuple):
    """A network with the values that were drawn for it."""

    model: Model
    values: Mapping[str, str] = {}

    @property
    def letters(self) -> str:
        return ", ".join(f"{letter} = {value}" for letter, value in self.values.items())

    def in_numbers(self, but: Collection[str] = ()) -> Model:
        """The network as its student sees it, in which the drawn letters are gone."""
        gone = {letter: self.model.values[letter] for letter in self.values if letter not in but}
        kept = {letter: value for letter, value in self.model.values.items() if letter not in gone}
        derived = {letter: compose(formula, gone) for letter, formula in self.model.derived.items()}
        gone |= {letter: value for letter, value in derived.items() if isinstance(value, Fraction)}
        lets = {letter: its for letter, its in {**self.model.lets, **derived}.items() if not isinstance(its, Fraction)}
        template = self.model.template and replace(with_values(self.model.template, gone), values=kept, lets=lets)
        numbers = replace(with_values(self.model, gone), values=kept, lets=lets, template=template)
        return numbers if gone else self.model


class Pool:
    """Every network that a `bn` or `load` block can stand for. They are numbered, and read when they are needed."""

    def __init__(self, sheet: Worksheet, fence: CodeFence) -> None:
        self.sheet, self.fence = sheet, fence
        self.draws: list[Draw] = []
        self.conditions: list[tuple[int, str]] = []
        self._tried: dict[int, Drawn | int | SymbnError] = {}
        # Blank lines in front make an error count lines as the worksheet does.
        self._text = rewritten("\n" * fence.line + fence.content, self._with_fields) if fence.kind == "bn" else ""
        self.size = prod(draw.size for draw in self.draws)

    def _with_fields(self, line: SourceLine) -> str:
        """Take a line's condition out, or leave a `{{p}}` in place of each of its draws."""

        def field(found: re.Match[str]) -> str:
            with self.sheet.at(line.place.line):
                if any(draw.letter == found[1] for draw in self.draws):
                    raise SymbnError(f"the letter {found[1]} is drawn twice", hint="Remove one of them.")
                self.draws.append(_draw(found))
            return f"{found[1]} = {_field(found[1])}"

        if condition := _CONDITION.fullmatch(line.text):
            self.conditions.append((line.place.line, condition[1]))
            return " "
        return _DRAW.sub(field, line.text) if _is_let(line) else line.text

    def _network(self, number: int) -> Drawn:
        sheet, values = self.sheet, {}
        for draw in self.draws:
            number, index = divmod(number, draw.size)
            values[draw.letter] = draw.value(index)
        with sheet.at(self.fence.line):
            if self.fence.kind == "load":
                model = load_model(sheet.network_path(self.fence.content.strip()), normalize=sheet.normalize)
            else:
                model = self._parsed({_field(letter): value for letter, value in values.items()})
            refuse_undefined_rows(model)
        return Drawn(model, values)

    def _parsed(self, fields: Mapping[str, str]) -> Model:
        """Facts and rules take no letters, so where the author has a `{{p}}` in them, the `let` is read apart."""
        source = Source(self.sheet.source.name, FIELD.sub(lambda found: fields.get(found[0], found[0]), self._text))
        if not any(field in self.fence.content for field in fields):
            return parse_model(source.text, name=source.name, normalize=self.sheet.normalize)
        rest = rewritten(source.text, lambda line: " " if _is_let(line) else line.text)
        model = parse_model(rest, name=source.name, normalize=self.sheet.normalize)
        own = source._replace(text=rewritten(source.text, lambda line: line.text if _is_let(line) else " "))
        values, lets = read_lets(statements(own))
        template = model.template and replace(model.template, values=values, lets=lets)
        return replace(model, values=values, lets=lets, template=template)

    def _meets(self, drawn: Drawn, condition: int) -> bool:
        line, text = self.conditions[condition]
        try:
            return holds(drawn.model, text, lambda typed: self.sheet.at(line, typed))
        except ImpossibleEvidenceError:
            return False

    def _try(self, number: int) -> Drawn | int | SymbnError:
        """The network, or the first condition that it fails, or why it is no network."""
        if number not in self._tried:
            try:
                drawn = self._network(number)
            except SymbnError as error:
                self._tried[number] = error
            else:
                failed = (at for at in range(len(self.conditions)) if not self._meets(drawn, at))
                self._tried[number] = next(failed, drawn)
        return self._tried[number]

    def shuffled(self, seed: str) -> Iterator[Drawn]:
        """The networks that meet the conditions, each once, in an order that only the seed decides. At least one."""
        failed, has_found = list[int](), False
        for number in permutation(self.size, seed):
            if isinstance(outcome := self._try(number), Drawn):
                if not self.conditions and failed:
                    self.sheet.note(f"a draw was passed over, because {self._tried[failed[0]]}".partition("\n")[0])
                failed, has_found = [], True
                yield outcome
                continue
            failed.append(number)
            if len(failed) == limits.DRAWS:
                break
        if not has_found:
            raise self._unmet(failed)

    def _unmet(self, failed: list[int]) -> SymbnError:
        """Name a condition that no draw meets, with as few of the others as it takes to make that so."""
        reached = {number: outcome for number in failed if isinstance(outcome := self._tried[number], int)}
        if not reached:
            error = self._tried[failed[0]]
            assert isinstance(error, SymbnError)
            return error
        last = max(reached.values())
        others = list(range(last))
        rivals = [drawn for n, at in reached.items() if at < last and self._meets(drawn := self._network(n), last)]
        for other in range(last):
            rest = [at for at in others if at != other]
            if not any(all(self._meets(drawn, at) for at in rest) for drawn in rivals):
                others = rest
        line, text = self.conditions[last]
        whole = len(failed) == self.size
        among = f"the {counted(len(failed), 'draw')}" + ("" if whole else " that were tried")
        cause = f"none of {among} meets {text}" if self.draws else f"the network does not meet {text}"
        if others:
            cause += " together with " + listing("{1} (line {0})".format(*self.conditions[at]) for at in others)
        hint = "Loosen a condition, or change the values to choose from."
        return (SymbnError if whole else LimitError)(cause, self.sheet.source.line(line), hint)


def _is_let(line: SourceLine) -> bool:
    return line.text.startswith("let") and bool(re.match(KEYWORD, line.text))


def _field(letter: str) -> str:
    return "{{" + letter + "}}"


def _draw(found: re.Match[str]) -> Draw:
    letter, function = found[1], found[2].lower()
    items = [item.strip() for item in found[3].split(",")]
    if found[4] and found[5]:
        hint = f"Give the rest a letter of its own, as in let {letter}2 = {letter} / 2."
        raise SymbnError(f"{function}(…) must be the whole value of {letter}", hint=hint)
    if function == "choose":
        hint = f"Write let {letter} = choose(0.1, 0.25, 1/3), with a point in each decimal."
        if not found[4] or not all(items) or (re.search(r"\d,\d", found[3]) and re.search(r",\s", found[3])):
            raise SymbnError("choose takes numbers, with commas between them", hint=hint)
        # A value that is listed twice is one value, or two variants could be the same.
        values = list({read_number(item): item for item in items}.values())
        return Draw(letter, len(values), values.__getitem__)
    if not found[4] or len(items) != 3:
        hint = f"Write let {letter} = between(0.05, 0.95, step = 0.05)."
        raise SymbnError("between takes the least value, the greatest and a step", hint=hint)
    items[2] = re.sub(r"^(?i:step)\s*=\s*", "", items[2])
    low, high, step = map(read_number, items)
    if step <= 0 or high < low:
        raise SymbnError("between needs a step above 0, and the least value first")

    def written(value: Fraction) -> str:
        if items[0].endswith("%") and "/" not in (percent := exact_text(100 * value)):
            return f"{percent}%"
        return fraction_text(value) if "/" in found[3] else exact_text(value)

    return Draw(letter, (high - low) // step + 1, lambda index: written(low + index * step))


def permutation(size: int, seed: str) -> Iterator[int]:
    """A Fisher-Yates shuffle of range(size), a number at a time. Hashes are the same in every version of Python."""
    moved: dict[int, int] = {}
    for at in range(size):
        other = at + int.from_bytes(shake_256(f"{seed}/{at}".encode()).digest(size.bit_length() // 8 + 9)) % (size - at)
        yield moved.get(other, other)
        moved[other] = moved.get(at, at)
