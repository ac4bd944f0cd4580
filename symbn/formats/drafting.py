"""Steps that several readers take on the way to a draft."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeVar

from symbn.errors import Place, SymbnError, listing
from symbn.model.draft import NodeDraft, TableDraft

_Item = TypeVar("_Item")


def unsupported(what: str, place: Place | None, hint: str = "") -> SymbnError:
    """The error for something that a format can hold and a discrete network cannot."""
    return SymbnError(f"{what}, which symbn cannot represent", place, hint)


def child_fastest(cells: Sequence[_Item], width: int) -> Sequence[_Item]:
    """Reorder a table that was listed with the child's state slowest. One of the wrong size is left to the builder."""
    if not width or not cells or len(cells) % width:
        return cells
    height = len(cells) // width
    return list(
        chain.from_iterable(zip(*(cells[at : at + height] for at in range(0, len(cells), height)), strict=True))
    )


def require_tables(nodes: Sequence[NodeDraft], tables: Sequence[TableDraft]) -> None:
    """Outside `.bn`, a variable without a table means a file that was cut short or never finished."""
    given = {table.child for table in tables}
    if not given.issubset(node.name for node in nodes):
        return  # A table has a misspelt name, which the builder reports better.
    for node in nodes:
        if not node.decision and node.name not in given:
            hint = "Give it one, or check that the file is complete."
            raise SymbnError(f"{node.name} has no table of probabilities", node.place, hint)


def findings_note(findings: Iterable[tuple[str, str]]) -> list[str]:
    """The note about evidence that was saved with a network, if there is any."""
    saved = listing(f"{name} = {state}" for name, state in findings)
    return [f"the saved evidence ({saved}) is not applied; put it in the question to use it"] if saved else []
