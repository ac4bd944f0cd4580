"""Sets, paths, edges and statements of independence, as the explanations of structure write and draw them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

from symbn.document.blocks import Block, Inline, bullets
from symbn.document.figures import Edge, Graph, NodeRole, Vertex
from symbn.document.math import Math, Part, Word, fenced, joined, row
from symbn.graph.moral import MoralGraph
from symbn.model.model import Model
from symbn.working.notation import Notation, between
from symbn.working.pictures import captioned, fits_a_page, network_picture, node_label

T = TypeVar("T")
_LINES = 60
_NAMES_IN_A_SET = 40
NODES_IN_A_PATH = 16


def names(write: Notation, variables: Sequence[int]) -> list[Math]:
    """The variables, cut short when there are many."""
    if write.style.fits(len(variables), _NAMES_IN_A_SET):
        return list(map(write.variable, variables))
    shown, more = write.style.cut(variables, _NAMES_IN_A_SET - 1)
    return [*map(write.variable, shown), Word(f"{more:,} more")]


def braced(write: Notation, variables: Sequence[int]) -> Math:
    return fenced(*names(write, variables), brackets="{}") if variables else row("∅")


def some(write: Notation, variables: Sequence[int]) -> Math:
    """One variable, or several as a set."""
    return write.variable(variables[0]) if len(variables) == 1 else braced(write, variables)


def listed_lines(write: Notation, items: Sequence[T], spell: Callable[[T], Inline]) -> tuple[Block, ...]:
    """A line for each set, path or statement, cut short when there are many."""
    shown, more = write.style.cut(items, _LINES)
    rest = [f"and {more:,} more{write.style.more}"] if more else []
    return (bullets([*map(spell, shown), *rest]),) if items else ()


def roles_of(asked: Iterable[int], grey: Iterable[int]) -> dict[int, NodeRole]:
    return {**dict.fromkeys(asked, "query"), **dict.fromkeys(grey, "evidence")}


def set_figure(write: Notation, asked: Iterable[int], found: Iterable[int], what: str) -> Iterator[Block]:
    if write.style.figures and fits_a_page(write.model):
        yield captioned(network_picture(write.model, roles_of(asked, found)), what)


def independence_math(
    write: Notation, left: Sequence[int], right: Sequence[int], given: Sequence[int] = (), sign: str = "⊥"
) -> Math:
    """X ⊥ Y | Z."""
    condition = ("|", joined(",", names(write, given))) if given else ()
    return row(some(write, left), sign, some(write, right), *condition)


def path_math(write: Notation, nodes: Sequence[int], *, directed: bool = True) -> Math:
    """A → B ← C. The middle of a long path is left out."""
    parts: list[Part] = [write.variable(nodes[0])]
    for a, b in pairwise(nodes):
        parts += "—" if not directed else "→" if a in write.model.graph.parents[b] else "←", write.variable(b)
    if not write.style.fits(len(nodes), NODES_IN_A_PATH):
        parts[8:-8] = ["…"]
    return row(*parts)


def unblockable(write: Notation, path: Sequence[int]) -> Inline:
    """Why no set separates two others, from their `unblockable_path`."""
    if len(path) == 1:
        return write.variable(path[0]), " is on both sides."
    if len(path) == 2:
        return "the arc ", path_math(write, path), " cannot be blocked."
    why = "if any did, so would all the ancestors that may be used, but given those "
    return why, path_math(write, path), " is open."


def edge_list(write: Notation, edges: Iterable[tuple[int, int]]) -> Inline:
    return write.listed([path_math(write, edge, directed=False) for edge in edges], _NAMES_IN_A_SET)


def marriages(write: Notation, moral: MoralGraph) -> Inline:
    if not moral.marriages:
        return "No parents need joining, so just drop the arrows."
    return "Join the parents that share a child, adding ", edge_list(write, moral.marriages), ", and drop the arrows."


def moral_picture(
    model: Model,
    moral: MoralGraph,
    fill_in: Iterable[tuple[int, int]] = (),
    roles: Mapping[int, NodeRole] = {},
    deleted: Collection[int] = (),
) -> Graph:
    """The edges of deleted nodes are faint."""
    name = model.names
    edges = [
        Edge(name[a], name[b], directed=False, role="faded" if a in deleted or b in deleted else "plain")
        for a, b in moral.arcs + moral.marriages
    ]
    edges += [Edge(name[a], name[b], directed=False, role="fill-in") for a, b in fill_in]
    nodes = (Vertex(name[v], node_label(model, v), role=roles.get(v, "plain")) for v in moral.nodes)
    return Graph(tuple(nodes), tuple(edges))


def arcs_text(write: Notation, arcs: Sequence[Sequence[int]], sign: str) -> Inline:
    """`A → B, B → C`, or `A → C ← B` for triples."""
    shown, more = write.style.cut(arcs, _LINES)
    ends = [[write.variable(variable) for variable in arc] for arc in shown]
    items = [joined(sign, each) if len(each) == 2 else row(each[0], "→", each[1], "←", each[2]) for each in ends]
    return between(", ", items) or "none", f" and more{write.style.more}" if more else ""
