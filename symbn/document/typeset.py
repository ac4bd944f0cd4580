"""Typst source, which `render.pdf` compiles. A user's text is always in a string, never in markup."""

from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import assert_never

from symbn.document import blocks as b
from symbn.document import math as m
from symbn.document.breaking import BAR_WIDTH, aligned, breadth, displayed, lines, punctuated, scientific, tall
from symbn.document.characters import code_lines, is_letter, running, visible
from symbn.document.columns import fitted, unfolded
from symbn.document.graphics.pictures import NO_CHARTS, can_draw, svg, typst_string

_ROOM = 88
_INDENT = 4
# A table of few rows stays on one page, unless its cells are so long that it might not fit on one.
_ROWS_KEPT_TOGETHER = 12
_SHORT_SOURCE = 8000
_ROWS_OF_A_CARD = 20
_BLOCKS_OF_A_SHORT_STEP = 6
_BIG = {"Σ": "sum", "Π": "product", "max": "max", "min": "min", "arg max": 'op("arg max", limits: #true)'}
_SIDES = {"l": "left", "c": "center", "r": "right"}

# An empty comment parts two tokens. A space would too, but beside a word it would be printed.
_APART = "/**/"


def source(document: b.Document) -> str:
    style = files("symbn.document").joinpath("style.typ").read_text(encoding="utf-8")
    title = typst_string(running(document.title)) if document.title else "none"
    footer = f"#set page(footer: foot({typst_string(running(document.footer))}))\n" if document.footer else ""
    return f"#set document(title: {title}, date: none)\n{style}\n{footer}{_blocks(document.blocks, _ROOM)}\n"


def images(document: b.Document) -> dict[str, bytes]:
    """The files that the source names."""
    figures = (block for block in b.within(document.blocks) if isinstance(block, b.Figure))
    return {_file(each.picture): each.picture.data for each in figures if isinstance(each.picture, b.Image)}


def _file(image: b.Image) -> str:
    return f"{sha256(image.data).hexdigest()}.{image.kind.removesuffix('+xml')}"


def _blocks(blocks: Sequence[b.Block], room: float) -> str:
    parts = [_block(block, number, max(room, _ROOM / 2)) for number, block in b.numbered(blocks)]
    return "\n\n".join(f"#lead[{part}]" if _leads(blocks, at) else part for at, part in enumerate(parts))


def _leads(blocks: Sequence[b.Block], at: int) -> bool:
    """Whether a block belongs on the page of what follows.

    The last step stays with the answer, a question with its marks and its room, a formula with its table, and the
    clauses under a heading with the first step. A long step would leave most of a page blank, so it is broken.
    """
    match blocks[at : at + 2]:
        case [b.NumberedStep(body=body), b.Conclusion()]:
            return len(body) <= _BLOCKS_OF_A_SHORT_STEP
        case [b.Paragraph() | b.Equations() | b.Tabular(), b.Conclusion()]:
            return True
        case [b.Paragraph() | b.Equations(), b.Tabular() | b.Panel() | b.Space() | b.Paragraph(align="right")]:
            return True
        case [b.Bullets(), b.Paragraph(align="right")]:
            return not any(isinstance(each, b.Space | b.Conclusion) for each in b.within(blocks[at : at + 1]))
        case [b.Paragraph() | b.Equations(), _]:
            return at > 0 and isinstance(blocks[at - 1], b.Heading)
    return False


def _block(block: b.Block, number: int, room: float) -> str:
    match block:
        case b.Heading(content, level, align):
            return _placed(f"#heading(level: {level})[{_inline(content, room / 1.4)}]", align)
        case b.Paragraph(content, align):
            return _placed(_inline(content, room), align)
        case b.NumberedStep(sentence, body, formula):
            room -= _INDENT
            head = _inline(sentence, room)
            if formula is not None and breadth((sentence, formula)) + 3 <= room:
                head += f"#h(1.2em);{_inline(formula, room)}"
            elif formula is not None:
                body = (displayed(formula), *body)
            sticky = "true" if body else "false"
            return f"#step({number})[#block(sticky: {sticky})[{head}]\n\n{_blocks(body, room)}]"
        case b.Equations(equations):
            return _equations(equations, room)
        case b.Tabular():
            return _table(block, room)
        case b.Bullets(items, start):
            inside = "".join(f"[{_blocks(item, room - _INDENT)}],\n" for item in items)
            return f"#list({inside})" if start is None else f"#enum(start: {start}, {inside})"
        case b.Code(text):
            parts = code_lines(text, int(room / 1.05))
            return "#raw(block: true, " + typst_string("\n".join(parts)) + ")"
        case b.Conclusion(body):
            return f"#result[{_blocks(body, room - _INDENT)}]"
        case b.Figure(picture):
            if not isinstance(picture, b.Image) and not can_draw(picture):
                return f"#emph({typst_string(NO_CHARTS)})"
            return f"#picture{_figure(block, room)}"
        case b.Panel(cards, remarks, figure):
            # A card cannot cross a page, so a long table follows the others.
            long = [c for c in cards if any(isinstance(t, b.Tabular) and len(t.rows) > _ROWS_OF_A_CARD for t in c)]
            inside = "".join(f"[{_blocks(card, room)}],\n" for card in cards if card not in long)
            below = _blocks(b.Panel(tuple(long), remarks).stacked, room)
            drawn = "none" if figure is None else _figure(figure, room)
            return f"#panel({drawn}, ({inside}))\n\n{below}" if figure or inside else below
        case b.Space(count):
            return f"#room({count})"
    assert_never(block)


def _placed(text: str, align: b.Alignment) -> str:
    return text if align == "left" else f"#block(width: 100%, align({align})[{text}])"


def _figure(figure: b.Figure, room: float) -> str:
    """The image's source and the caption, in brackets."""
    picture = figure.picture
    image = typst_string(_file(picture)) if isinstance(picture, b.Image) else f"bytes({typst_string(svg(picture))})"
    return f"({image}, {f'[{_inline(figure.caption, room)}]' if figure.caption else 'none'})"


def _equations(equations: Sequence[b.Line], room: float) -> str:
    indents = ("", " quad ", " wide ")
    rows = (
        f"{'' if left is None else _math(left)}&{indents[indent]}{_math(rest)}"
        for left, indent, rest in aligned(equations, room, breadth)
    )
    return "$ " + " \\\n".join(rows) + " $"


def _table(table: b.Tabular, room: float) -> str:
    columns = fitted(table, room - 2 - len(table.header), breadth)
    if columns is None:
        return _block(unfolded(table), 0, room)
    if not columns:
        return ""

    def line(cells: Sequence[b.Cell]) -> str:
        return "".join(f"[{_inline(cell, column.width)}]," for cell, column in zip(cells, columns, strict=True))

    rows = "\n".join(map(line, table.rows))
    aligns = "".join(_SIDES[column.align] + (" + bottom," if column.follows else ",") for column in columns)
    near = "".join(f"{index}," for index, column in enumerate(columns) if column.follows)
    breakable = "true" if len(table.rows) > _ROWS_KEPT_TOGETHER or len(rows) > _SHORT_SOURCE else "false"
    return f"#rows(({aligns}), ({near}), {breakable}, ({line(table.header) if table.header else ''}),\n{rows})"


def _inline(content: b.Cell, room: float) -> str:
    match content:
        case str():
            return f"#{typst_string(running(content))};"
        case tuple():
            return "".join(_inline(part, room) for part in punctuated(content))
        case b.Styled("code", str(text)):
            return f"#raw({typst_string(running(text))});"
        case b.Styled(style, inner):
            return f"#{'strong' if style == 'strong' else 'emph'}[{_inline(inner, room)}];"
        case b.Bar():
            return f"#gauge({BAR_WIDTH / 2}em, {content.length:.1%});"
        case _:
            # Typst would break a short formula at any relation, even within brackets.
            parts = lines(content, room, breadth)
            boxed = len(parts) > 1 or breadth(content) < room / 2
            return "".join(f"#box(${_math(part)}$);" if boxed else f"${_math(part)}$" for part in parts)


def _math(math: m.Math) -> str:
    match math:
        case m.Name(text) if is_letter(text):
            return text
        case m.Name(text) | m.Word(text):
            return typst_string(visible(text))
        case m.Numeral(text):
            power = scientific(math)
            return typst_string(visible(text).replace("-", "−")) if power is math else _math(power)
        case m.Sign(key):
            return m.SIGNS[key].typst
        case m.Row() | m.Product():
            items = m.flat(math)
            # After an empty string, an operator that starts a line keeps its spacing.
            start = ['""'] if not items or m.spaced(items[0]) else []
            return _APART.join([*start, *map(_math, items)])
        case m.Script(base, below, above):
            scripts = (
                f", {at}: {_math(script)}" for at, script in (("br", below), ("tr", above)) if script is not None
            )
            return f"attach({_math(base)}{''.join(scripts)})"
        case m.Ratio(numerator, denominator):
            return f"frac({_math(numerator)}, {_math(denominator)})"
        case m.SquareRoot(radicand, degree):
            return f"sqrt({_math(radicand)})" if degree == 2 else f"root({degree}, {_math(radicand)})"
        case m.Fence(body):
            inside = _APART.join(map(_math, (math.ends[0], body, math.ends[1])))
            return f"lr({inside})" if tall(body) else inside
        case m.Big(sign, below):
            # Long subscripts of neighbouring sums would run together.
            gap = "#h(0.3em);" if breadth(below or "") > 3 else ""
            return _BIG[sign] if below is None else f"attach({_BIG[sign]}, b: {_math(below)}){gap}"
    assert_never(math)
