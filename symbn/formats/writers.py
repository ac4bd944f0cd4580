"""Writing BIF, NET, UAI, XMLBIF 0.3 and XDSL, in the plain dialects that other programs read."""

import re
from collections.abc import Sequence
from itertools import accumulate, product
from operator import mul
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from symbn.errors import listing
from symbn.formats.exporting import ExportedNode, ascii_word, exported, identifier, plain_text, word
from symbn.graph.dag import Dag
from symbn.model.model import Model

_BIF_KEYWORDS = ("network", "variable", "probability", "property", "type", "discrete", "table", "default")
_NET_KEYWORDS = (
    "net",
    "node",
    "potential",
    "discrete",
    "continuous",
    "decision",
    "utility",
    "function",
    "class",
    "instance",
    "data",
    "experience",
    "states",
)
_BIF_NAME_LENGTH = 400  # symbn's own reader looks only so far back for a block's heading.
# What both pyAgrum's grammars and bnlearn's patterns take whole. bnlearn reads a variable's name only up to a . or a -.
_BIF_STATE = re.compile(r"(?:[A-Za-z_]|[0-9]+[A-DF-Za-df-z_])[\w.?%-]*|[0-9]+", re.ASCII)
_NET_SYNTAX = re.compile(r'["\\%(){}]|(?<=node) ')


def _bif_name(name: str) -> str:
    return identifier(ascii_word(name)[:_BIF_NAME_LENGTH], _BIF_KEYWORDS)


def _bif_state(state: str) -> str:
    spelled = state if _BIF_STATE.fullmatch(state) else ascii_word(state)
    return spelled if _BIF_STATE.fullmatch(spelled) and spelled not in _BIF_KEYWORDS else _bif_name(spelled)


def _net_state(state: str) -> str:
    """A state for NET. pyAgrum cuts what is not ASCII; bnlearn takes even quoted signs and `node X` for syntax."""
    return plain_text(state) if state.isascii() and not _NET_SYNTAX.search(state) else ascii_word(state)


def _single_state_notes(nodes: Sequence[ExportedNode]) -> list[str]:
    single = listing(node.name for node in nodes if len(node.states) == 1)
    return [f"pyAgrum and bnlearn do not read a variable with one state: {single}"] if single else []


def bif_text(model: Model) -> tuple[str, list[str]]:
    nodes, notes = exported(model, _bif_name, _bif_state)
    lines = [f"network {_bif_name(model.name or 'unknown')} {{", "}"]
    for node in nodes:
        states = f"[ {len(node.states)} ] {{ {', '.join(node.states)} }}"
        lines += [f"variable {node.name} {{", f"  type discrete {states};", "}"]
    for node in nodes:
        parents = [nodes[parent] for parent in node.parents]
        given = f" | {', '.join(parent.name for parent in parents)}" if parents else ""
        labels = (f"({', '.join(states)})" if states else "table" for states in product(*(p.states for p in parents)))
        lines.append(f"probability ( {node.name}{given} ) {{")
        lines += (f"  {label} {row.replace(' ', ', ')};" for label, row in zip(labels, node.rows, strict=True))
        lines.append("}")
    return "\n".join(lines) + "\n", notes + _single_state_notes(nodes)


def net_text(model: Model) -> tuple[str, list[str]]:
    nodes, notes = exported(model, lambda name: identifier(ascii_word(name), _NET_KEYWORDS), _net_state)
    lines = ["net", "{", *([f'    name = "{ascii_word(model.name)}";'] if model.name else []), "}"]
    for node in nodes:
        lines += ["", f"{'node' if node.kind == 'chance' else node.kind} {node.name}", "{"]
        if node.title != node.name:
            label = _NET_SYNTAX.sub("_", plain_text(node.title))
            lines.append(f'    label = "{label}";')
        if node.states:
            states = " ".join(f'"{state}"' for state in node.states)
            lines.append(f"    states = ({states});")
        lines.append("}")
    for node in nodes:
        given = " ".join(nodes[parent].name for parent in node.parents)
        lines += ["", f"potential ({node.name} | {given})" if given else f"potential ({node.name})", "{"]
        if node.rows:
            lines.append(f"    data = {_nested(node, [len(nodes[parent].states) for parent in node.parents])};")
        lines.append("}")
    return "\n".join(lines) + "\n", notes + _single_state_notes(nodes)


def _nested(node: ExportedNode, sizes: Sequence[int]) -> str:
    """A table within one level of brackets for each parent, and one for the child."""
    spans = list(accumulate(reversed(sizes), mul))
    own = int(node.kind == "chance" or not sizes)
    return "\n            ".join(
        "(" * (own + sum(at % span == 0 for span in spans))
        + row
        + ")" * (own + sum((at + 1) % span == 0 for span in spans))
        for at, row in enumerate(node.rows)
    )


def uai_text(model: Model) -> tuple[str, list[str]]:
    nodes, notes = exported(model, str, str)
    lines = ["BAYES", str(len(nodes)), " ".join(map(str, model.sizes)), str(len(nodes))]
    lines += (" ".join(map(str, [len(family), *family])) for family in model.families)
    for node in nodes:
        lines += ["", str(len(node.rows) * len(node.states)), *node.rows]
    if any(name != str(at) for names in (model.names, *(n.states for n in nodes)) for at, name in enumerate(names)):
        notes.insert(0, "UAI has no names, so variables and states are numbered from 0, in their order")
    return "\n".join(lines) + "\n", notes


def child(parent: Element, path: str, text: str = "", /, **attributes: str) -> Element:
    """New elements within one another, such as `name/text`. The last has the text and the attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text, parent.attrib = text or None, attributes
    return parent


def xml_text(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def xmlbif_text(model: Model) -> tuple[str, list[str]]:
    nodes, notes = exported(model, plain_text, plain_text)
    root = Element("BIF", VERSION="0.3")
    network = child(root, "NETWORK")
    child(network, "NAME", plain_text(model.name or "unknown"))
    for node in nodes:
        variable = child(network, "VARIABLE", TYPE="nature" if node.kind == "chance" else node.kind)
        child(variable, "NAME", node.name)
        for state in node.states or ["0"]:
            child(variable, "OUTCOME", state)
    for node in nodes:
        definition = child(network, "DEFINITION")
        child(definition, "FOR", node.name)
        for parent in node.parents:
            child(definition, "GIVEN", nodes[parent].name)
        if node.rows:
            child(definition, "TABLE", " ".join(node.rows))
    return xml_text(root), notes


def xdsl_text(model: Model) -> tuple[str, list[str]]:
    nodes, notes = exported(model, lambda name: identifier(word(name)), word)
    title = plain_text(model.name or "unknown")
    root = Element("smile", version="1.0", id=identifier(word(title)))
    listed = child(root, "nodes")
    layout = child(root, "extensions/genie", version="1.0", app="symbn", name=title)
    depths: dict[int, int] = {}
    filled: dict[int, int] = {}
    for at in [*parents_first(model), *range(len(model.variables), len(nodes))]:
        node = nodes[at]
        element = child(listed, "cpt" if node.kind == "chance" else node.kind, id=node.name)
        for state in node.states:
            child(element, "state", id=state)
        if node.parents:
            child(element, "parents", " ".join(nodes[parent].name for parent in node.parents))
        if node.rows:
            child(element, "probabilities" if node.kind == "chance" else "utilities", " ".join(node.rows))

        # Without positions GeNIe would draw every node on one spot, so each goes in a row below its parents.
        depth = depths[at] = max((depths[parent] + 1 for parent in node.parents), default=0)
        column = filled[depth] = filled.get(depth, -1) + 1
        left, top = 40 + 140 * column, 40 + 100 * depth
        drawn = child(layout, "node", id=node.name)
        child(drawn, "name", plain_text(node.title))
        child(drawn, "interior", color="e5f6f7")
        child(drawn, "outline", color="000080")
        child(drawn, "font", color="000000", name="Arial", size="8")
        child(drawn, "position", f"{left} {top} {left + 110} {top + 50}")
    return xml_text(root), notes


def parents_first(model: Model) -> list[int]:
    """The order that GeNIe requires. Chance variables go as early as they can, which keeps the decisions' order."""
    ranked = sorted(range(len(model.variables)), key=lambda at: model.variables[at].decision)
    ranks = {at: rank for rank, at in enumerate(ranked)}
    graph = Dag(tuple(tuple(ranks[parent] for parent in model.graph.parents[at]) for at in ranked))
    return [ranked[rank] for rank in graph.order]
