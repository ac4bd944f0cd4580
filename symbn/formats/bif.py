"""BIF, in the dialects of JavaBayes, bnlearn, aGrUM, pgmpy and Storm."""

import re
from collections.abc import Sequence
from functools import cache

from symbn.errors import Source, SymbnError, suggestion
from symbn.formats.bif_blocks import Block, blocks, read_table, read_variable
from symbn.formats.drafting import findings_note, require_tables
from symbn.formats.scanning import unquoted
from symbn.model.draft import Cell, Draft, TableDraft

_OBSERVED = re.compile(r'property\W*+observed\s++([^"=\s][^"]*+)')
_LETTER = re.compile(r"(?<![\w.])[^\W\d]\w*+")


def read_bif(source: Source) -> Draft:
    by_kind: dict[str, list[Block]] = {
        kind: [] for kind in ("network", "variable", "probability", "parameter", "evidence", "hypothesis")
    }
    for block in blocks(source, "|".join(by_kind)):
        by_kind[block.kind].append(block)
    if len(by_kind["network"]) > 1:
        raise SymbnError("the file holds a second network", by_kind["network"][1].place, "Keep one to a file.")
    if not by_kind["variable"]:
        raise SymbnError("the network has no variables", source.line(1), "A BIF file declares them as variable A {…}.")

    variables = [read_variable(block) for block in by_kind["variable"]]
    nodes = [node for node, _ in variables]
    named, entries = {node.name: node for node in nodes}, cache(split_entries)
    tables = [read_table(block, named, entries) for block in by_kind["probability"]]
    require_tables(nodes, tables)
    if letters := dict.fromkeys(unquoted(block.title) for block in by_kind["parameter"]):
        tables = [_with_formulas(table, letters) for table in tables]

    notes = findings_note(
        (node.name, found[1].strip()) for node, texts in variables for found in map(_OBSERVED.match, texts) if found
    )
    if extras := [kind for kind in ("evidence", "hypothesis") if by_kind[kind]]:
        notes.append(f"the file's {' and '.join(extras)} is not applied; put it in the question to use it")
    name = "".join(unquoted(block.title) for block in by_kind["network"])
    return Draft(nodes, tables, name=name, notes=notes)


def split_entries(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _with_formulas(table: TableDraft, letters: dict[str, None]) -> TableDraft:
    """Storm's dialect: an entry may be a formula, without spaces, in the letters of the `parameter` blocks."""
    from symbn.language.formulas import read_formula

    formulas: dict[Cell, Cell] = {}
    for cell in dict.fromkeys([*table.cells, *(table.default or ())]):
        if isinstance(cell, str) and not re.fullmatch(r"[0-9.]++(?:[eE][-+]?[0-9]++)?", cell):
            assert table.place is not None
            source = table.place.source
            place = source.at(source.text.find(cell, table.place.offset), len(cell))
            for name in _LETTER.findall(cell):
                if name not in letters:
                    hint = suggestion(name, letters) or f"Declare it with: parameter {name} {{ }}"
                    raise SymbnError(f"there is no parameter {name}", place, hint)
            formulas[cell] = read_formula(cell, place)

    def replaced(cells: Sequence[Cell]) -> list[Cell]:
        return list(map(formulas.get, cells, cells))

    return table._replace(cells=replaced(table.cells), default=table.default and replaced(table.default))
