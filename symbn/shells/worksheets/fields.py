"""Filling a variant's values into the text, in place of `{{p}}` and `{{P(d | pos)}}`."""

import re
from typing import NamedTuple

from symbn.algebra.digits import exact_text, rounded_text
from symbn.document.prose import DOLLARS
from symbn.errors import SymbnError
from symbn.language.tokens import PROBABILITY
from symbn.shells.worksheets.conditions import number_of
from symbn.shells.worksheets.draws import Drawn
from symbn.shells.worksheets.fences import FIELD
from symbn.shells.worksheets.reading import Worksheet
from symbn.shells.worksheets.variants import Variant

_CODE = r"(?<!`)(`++).+?(?<!`)\1(?!`)"
_CODE_OR_FIELD = re.compile(rf"{_CODE}|(?P<field>{FIELD.pattern})|(?P<broken>(?<!\{{)\{{\{{ *{PROBABILITY})")
_BEFORE_AN_ARGUMENT = re.compile(r"(?:\\[A-Za-z]*(?:frac|sqrt|line|rm)|[}^_])$")
_NEW_PROBLEM = re.compile(r"#{1,6}\s|\d+[.)]\s|(?:-{3,}|={3,}|\*{3,})\s*$")


class FieldFiller(NamedTuple):
    sheet: Worksheet
    variant: Variant
    digits: int

    def prose(self) -> str:
        """The worksheet's text, filled in outside its blocks."""
        lines, parts, start = self.sheet.text.split("\n"), [], 1
        for first, end in [*((fence.line, fence.end) for fence in self.sheet.fences), (len(lines) + 1, len(lines) + 1)]:
            if start < first:
                parts.append(self.filled("\n".join(lines[start - 1 : first - 1]), start))
            parts += lines[first - 1 : end - 1]
            start = end
        return "\n".join(parts)

    def filled(self, text: str, line: int, *, in_block: bool = False) -> str:
        """A text that starts on this line. In mathematics a value keeps one pair of its braces, as TeX's group."""

        def value(found: re.Match[str]) -> str:
            if not (found["field"] or found["broken"]):
                return found[0]
            start, own = found.start(), line + text.count("\n", 0, found.start())
            paragraph = text.rfind("\n\n", 0, start) + 1
            in_math = any(each.start() < start < each.end() for each in DOLLARS.finditer(text, paragraph))
            # Equation editors write \frac{{P(a, b)}}{{P(b)}}, and mean no field by it.
            if in_math and _BEFORE_AN_ARGUMENT.search(text, paragraph, start) and (found["broken"] or not self._varies):
                self.sheet.note("a {{…}} that is an argument in TeX is shown as TeX. For its value, write {{{…}}}")
                return found[0]
            try:
                if found["broken"]:
                    hint = "Close it with }}, and put no other braces in it. To show it as it is, put it in backticks."
                    raise SymbnError("this field cannot be read", self.sheet.source.line(own), hint)
                written = self._value(found[0][2:-2].replace("\\|", "|"), own, in_block)
            except SymbnError as error:
                if self._varies:
                    raise
                self.sheet.note(f"{' '.join(found[0].split())} in line {own} is shown as it is, since {error.cause}")
                return found[0]
            return "{" + written.replace("%", r"\%") + "}" if in_math else written

        return _CODE_OR_FIELD.sub(value, text)

    @property
    def _varies(self) -> bool:
        """Whether a letter is drawn. If none is, the braces may be ordinary text."""
        return any(drawn.values for drawn in self.variant.networks.values())

    def _value(self, asked: str, line: int, in_block: bool) -> str:
        """By the network above or the one below, whichever has the names."""
        networks = self.variant.networks
        if not in_block and self._is_asked(asked):
            self.sheet.note(f"the text of line {line} gives {asked.strip()}, which is also asked, so a paper shows it")
        above = max((at for at in networks if at < line), default=None)
        below = None if in_block else min((at for at in networks if at > line), default=None)
        values, errors = {}, []
        for at in filter(None, (above, below)):
            try:
                with self.sheet.at(line, asked):
                    values[at] = self._written(networks[at], asked)
            except SymbnError as error:
                errors.append(error)
        if above and below and len(values) == 2:
            return values[self._nearer(above, line, below, asked)]
        if values:
            return values.popitem()[1]
        raise errors[0] if errors else SymbnError("there is no network above this", self.sheet.source.line(line))

    def _is_asked(self, asked: str) -> bool:
        """Whether a question is this one, but for a claimed value, a method or a comment."""
        plain = re.escape("".join(asked.split()))
        questions = (fence.content for fence in self.sheet.fences if fence.kind in ("ask", "derive"))
        return any(re.search(rf"(?im)^{plain}(?:$|[#=?]|order|using)", each.replace(" ", "")) for each in questions)

    def _nearer(self, above: int, line: int, below: int, asked: str) -> int:
        """The network of the problem that a line is in."""
        fences, lines = self.sheet.fences, self.sheet.text.split("\n")
        if any(line < fence.line < below and fence.kind in ("ask", "derive") for fence in fences):
            return above
        coded = {at for fence in fences for at in range(fence.line, fence.end)}
        starts = [at for at in range(above, below) if at not in coded and _NEW_PROBLEM.match(lines[at - 1])]
        if starts and (starts[0] > line or starts[-1] <= line):
            return above if starts[0] > line else below
        cause = f"{asked.strip()} could be from the network of line {above}, or from that of line {below}"
        hint = "Put this text after its own network and before that one's questions, or use different letters."
        raise SymbnError(cause, self.sheet.source.line(line), hint)

    def _written(self, drawn: Drawn, asked: str) -> str:
        """A drawn letter as its author wrote it. Only a question's value is ever rounded."""
        if asked.strip() in drawn.values:
            return drawn.values[asked.strip()]
        value = number_of(drawn.model, asked)
        return rounded_text(value, self.digits) if re.search(r"\w\s*[(\[]", asked) else exact_text(value)
