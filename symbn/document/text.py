"""Plain text, wrapped to a width."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, assert_never

from rich.cells import cell_len

from symbn.document import blocks as b
from symbn.document import math as m
from symbn.document.breaking import (
    BAR_WIDTH,
    GAP,
    NESTED_KEPT,
    crowded,
    displayed,
    dividend,
    leaves,
    operand,
    pieces,
    raised,
)
from symbn.document.characters import code_lines, running, to_ascii, visible, wrapped
from symbn.document.columns import fitted, stepped, unfolded

_BELOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ABOVE = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

# Control characters never survive `visible`, so two are free to mark a space that holds and a break with no space.
_HELD, _BREAK = "\0", "\1"
_WORD = re.compile(f"([ {_BREAK}]*)([^ {_BREAK}]+)")

_LEAST_WIDTH = 12


class Terminal(NamedTuple):
    """Spells a document in Unicode or in ASCII."""

    ascii: bool = False

    def blocks(self, blocks: Sequence[b.Block], width: int) -> list[str]:
        lines: list[str] = []
        width = max(width, _LEAST_WIDTH)
        for number, block in b.numbered(blocks):
            if more := self._block(block, number, width):
                lines += ["", *more] if lines else more
        return lines

    def _block(self, block: b.Block, number: int, width: int) -> list[str]:
        match block:
            case b.Heading(content, level):
                lines = self._filled(content, width)
                return [*lines, "=" * max(map(cell_len, lines))] if level == 1 else lines
            case b.Paragraph(content):
                return self._filled(content, width)
            case b.NumberedStep():
                return self._step(block, f"{number}. ", width)
            case b.Equations(equations):
                return self._equations(equations, width)
            case b.Tabular():
                return self._table(block, width)
            case b.Bullets():
                items = ((f"{mark} ", item) for mark, item in block.marked("-"))
                return [line for mark, item in items for line in _hung(mark, self.blocks(item, width - len(mark)))]
            case b.Code(text):
                return [f"  {self._plain(line)}" for line in code_lines(text)]
            case b.Conclusion(body):
                return self.blocks(body, width)
            case b.Panel():
                return self.blocks(block.stacked, width)
            case b.Figure() | b.Space():
                return []
        assert_never(block)

    def _step(self, step: b.NumberedStep, mark: str, width: int) -> list[str]:
        width -= len(mark)
        lines = self._filled(step.sentence, width)
        body = step.body
        if step.formula is not None:
            beside = f"{lines[-1]}   {self.spell(step.formula)}"
            if cell_len(beside) <= width:
                lines[-1] = beside
            else:
                body = (displayed(step.formula), *body)
        below = self.blocks(body, width)
        return _hung(mark, [*lines, "", *below] if below else lines)

    def _equations(self, equations: Sequence[b.Line], width: int) -> list[str]:
        lefts = ["" if line.left is None else self.spell(line.left) for line in equations]
        relations = [self.spell(m.node(line.relation)) for line in equations]
        rights = [self.spell(line.right) for line in equations]
        margin = max(map(cell_len, lefts), default=0)
        room = width - margin - max(map(len, relations), default=0) - 2
        # A long left side stands above its line, so that it does not squeeze the right sides.
        above = margin > width // 3 and max(map(cell_len, rights)) > room
        if above:
            room, margin = room + margin - 2, 2
        padded = self._padded([line.right for line in equations], room) if all(lefts) and not above else None
        lines = []
        for index, (line, left, relation) in enumerate(zip(equations, lefts, relations, strict=True)):
            if line.left is not None and cell_len(left) > margin:
                lines += self._filled(line.left, width)
                left = ""
            mark = f"{_justified(left, margin)} {relation} " if margin else f"{relation} "
            lines += _hung(mark, [padded[index]] if padded else self._filled(line.right, room))
        return lines

    def _table(self, table: b.Tabular, width: int) -> list[str]:
        columns = fitted(table, width, lambda cell: cell_len(self.line(cell)))
        if columns is None:
            return self._block(unfolded(table), 0, width)
        widths = [column.width for column in columns]
        # One widest column of worked lines may be padded into the room that is left.
        spare = width - int(sum(widths)) - GAP * (len(widths) - 1)
        filled = []
        for index, room in enumerate(map(int, widths)):
            cells = [row[index] for row in ((table.header, *table.rows) if table.header else table.rows)]
            most = room + spare if widths[index] == max(widths) else room
            padded = None if table.header or widths.count(max(widths)) > 1 else self._padded(cells, most)
            filled.append([[line] for line in padded] if padded else [self._cell(cell, room) for cell in cells])
        sizes = [max(cell_len(line) for cell in column for line in cell) for column in filled]
        gaps = ["", *(" " if column.follows else "  " for column in columns[1:])]
        lines = []
        for number, parts in enumerate(zip(*filled, strict=True)):
            for across in stepped(parts, [column.follows for column in columns]):
                placed = map(_justified, across, sizes, (column.align for column in columns))
                lines.append("".join(gap + piece for gap, piece in zip(gaps, placed, strict=True)))
            if table.header and not number:
                lines.append("  ".join(self._plain("─") * size for size in sizes)[:width])
        return lines

    def _cell(self, cell: b.Cell, width: int) -> list[str]:
        return [self.line(cell)] if isinstance(cell, b.Bar) else self._filled(cell, width)

    def _padded(self, cells: Sequence[b.Cell], room: int) -> list[str] | None:
        """Formulas of one shape with their plus signs and relations below one another, if there is room."""
        rows = [
            [self.spell(m.Row(tuple(run))) for _, run in groupby(m.flat(cell), _aligns)]
            for cell in cells
            if isinstance(cell, m.Row) and cell.items and not _aligns(cell.items[0])
        ]
        if len(rows) < len(cells) or len({len(row) for row in rows}) != 1 or len(rows[0]) == 1:
            return None
        sizes = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        if sum(sizes) + len(sizes) - 1 > room:
            return None
        return [" ".join(_justified(part, size) for part, size in zip(row, sizes, strict=True)) for row in rows]

    def line(self, cell: b.Cell) -> str:
        """The content on one line, however long."""
        if isinstance(cell, b.Bar):
            whole, eighths = divmod(round(cell.length * BAR_WIDTH * 8), 8)
            bar = "#" * (whole + eighths // 4) if self.ascii else "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
            return bar.ljust(BAR_WIDTH)
        return "".join(self._plain(running(x)) if isinstance(x, str) else self.spell(x) for x in leaves(cell))

    def _filled(self, content: b.Inline, width: int) -> list[str]:
        """At least one line, none wider than the width."""
        whole = self.line(content)
        if cell_len(whole) <= width:
            return [whole]
        width = max(width, _LEAST_WIDTH // 2)
        parts = list(leaves(content))
        room = width - 1 if len(parts) > 1 else width  # for a full stop after a formula
        marked = "".join(self.line(part) if isinstance(part, str) else self._marked(part, room) for part in parts)
        words = ((gap.replace(_BREAK, ""), word.replace(_HELD, " ")) for gap, word in _WORD.findall(marked))
        return wrapped(words, width, width)

    def _marked(self, math: m.Math, room: int) -> str:
        runs = [self._run(run) for run in pieces(math, room, lambda part: cell_len(self.spell(part)))]
        held = (re.sub(r"(?<=\S) +(?=\S)", lambda gap: _HELD * len(gap[0]), run) for run in runs)
        return _BREAK.join(held)

    def spell(self, math: m.Math) -> str:
        match math:
            case m.Name(text) | m.Word(text) | m.Numeral(text):
                return self._plain(visible(text))
            case m.Sign(key):
                return m.SIGNS[key].ascii if self.ascii else m.SIGNS[key].text
            case m.Row() | m.Product():
                return self._run(m.flat(math)).strip(" ")
            case m.Script(base, below, above):
                spelled = self.spell(base if above is None and not isinstance(base, m.Script) else raised(base))
                return spelled + self._script("_", below) + self._script("^", above)
            case m.Ratio() | m.Fence():
                return _nested(self, math)
            case m.SquareRoot(radicand, degree):
                if degree != 2:
                    return f"{self.spell(raised(radicand))}^(1/{degree})"
                bare = isinstance(radicand, m.Name | m.Numeral) and not self.ascii
                return self._plain("√") + self.spell(operand(radicand) if bare else m.Fence(radicand))
            case m.Big(sign, below):
                return self._plain(sign) + self._script("_", below)
        assert_never(math)

    def _run(self, items: Sequence[m.Math]) -> str:
        parts = []
        for index, item in enumerate(items):
            if isinstance(item, m.Sign) and m.spaced(item):
                before = "" if m.SIGNS[item.key].kind == "separator" else " "
                parts.append(f"{before}{self.spell(item)} ")
            elif isinstance(item, m.Ratio) and crowded(items, index):
                parts.append(f"({self.spell(item)})")
            else:
                parts.append(self.spell(item))
        return "".join(parts)

    def _script(self, mark: str, script: m.Math | None) -> str:
        if script is None:
            return ""
        text = self.spell(script)
        if isinstance(script, m.Numeral) and text.isdigit() and not self.ascii:
            return text.translate(_BELOW if mark == "_" else _ABOVE)
        if text.isalnum() or text == "∞":
            return mark + text
        return f"_{{{text}}}" if mark == "_" else f"^({text})"

    def _plain(self, text: str) -> str:
        return to_ascii(text) if self.ascii else text


@lru_cache(maxsize=NESTED_KEPT)
def _nested(terminal: Terminal, math: m.Ratio | m.Fence) -> str:
    if isinstance(math, m.Fence):
        return "".join(map(terminal.spell, (math.ends[0], math.body, math.ends[1])))
    top, bottom = terminal.spell(dividend(math.numerator)), terminal.spell(operand(math.denominator))
    return f"{top} / {bottom}" if " " in top + bottom else f"{top}/{bottom}"


def _aligns(item: m.Math) -> bool:
    return isinstance(item, m.Sign) and item.key in ("+", "=", "≈")


def _justified(text: str, width: int, align: str = "l") -> str:
    spare = width - cell_len(text)
    before = {"l": 0, "c": spare // 2, "r": spare}[align]
    return " " * before + text + " " * (spare - before)


def _hung(mark: str, lines: Sequence[str]) -> list[str]:
    """The lines indented, with the mark before the first."""
    indent = " " * cell_len(mark)
    return [(indent if index else mark) + line for index, line in enumerate(lines or [""])]
