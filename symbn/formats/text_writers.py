"""Writing BIF, NET and UAI, in the plain dialects that other programs read."""

import re
from collections.abc import Sequence
from itertools import accumulate, filterfalse, product
from operator import mul

from symbn.formats.exporting import Node, ascii_word, exported, identifier, plain_text, require_numbers
from symbn.formats.scanning import in_quotes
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
    "states",
)
_BARE = re.compile(r'(?:[^\s,|(){};"\\/]|/(?![/*])){1,200}')
_IDENTIFIER = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


def _bif_word(name: str) -> str:
    """Bare where bnlearn would write it so, such as `>=7.5`, and otherwise quoted as the specification allows."""
    return name if _BARE.fullmatch(name) and name not in _BIF_KEYWORDS else in_quotes(name)


def bif_text(model: Model) -> tuple[str, list[str]]:
    require_numbers(model, "BIF", decisions=False)
    plain, notes = exported(model, plain_text, plain_text)
    nodes = [node._replace(name=_bif_word(node.name), states=list(map(_bif_word, node.states))) for node in plain]
    lines = [f"network {identifier(ascii_word(model.name or 'unknown'), _BIF_KEYWORDS)} {{", "}"]
    for node in nodes:
        lines += [f"variable {node.name} {{", f"  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};"]
        lines.append("}")
    for node in nodes:
        parents = [nodes[parent] for parent in node.parents]
        given = f" | {', '.join(parent.name for parent in parents)}" if parents else ""
        labels = (f"({', '.join(states)})" if states else "table" for states in product(*(p.states for p in parents)))
        lines.append(f"probability ( {node.name}{given} ) {{")
        lines += (f"  {label} {row.replace(' ', ', ')};" for label, row in zip(labels, node.rows, strict=True))
        lines.append("}")
    words = (word for node in nodes for word in [node.name, *filterfalse(str.isdigit, node.states)])
    if unusual := next(filterfalse(_IDENTIFIER.fullmatch, words), None):
        notes.append(f"pyAgrum and some other programs may refuse a BIF name such as {unusual}; XMLBIF holds any name")
    return "\n".join(lines) + "\n", notes


def net_text(model: Model) -> tuple[str, list[str]]:
    require_numbers(model, "NET", decisions=True)
    nodes, notes = exported(model, lambda name: identifier(ascii_word(name), _NET_KEYWORDS), plain_text)
    lines = ["net", "{", *([f"    name = {in_quotes(ascii_word(model.name))};"] if model.name else []), "}"]
    for node in nodes:
        lines += ["", f"{'node' if node.kind == 'chance' else node.kind} {node.name}", "{"]
        if node.title != node.name:
            lines.append(f"    label = {in_quotes(plain_text(node.title))};")
        if node.states:
            lines.append(f"    states = ({' '.join(map(in_quotes, node.states))});")
        lines.append("}")
    for node in nodes:
        given = "".join(f" {nodes[parent].name}" for parent in node.parents)
        lines += ["", f"potential ({node.name}{' |' * bool(given)}{given})", "{"]
        if node.rows:
            lines.append(f"    data = {_nested(node, [len(nodes[parent].states) for parent in node.parents])};")
        lines.append("}")
    if len(model.decisions) > 1:
        notes.append("Hugin lets a decision know only its own parents, so add arcs there for what must be remembered")
    return "\n".join(lines) + "\n", notes


def _nested(node: Node, sizes: Sequence[int]) -> str:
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
    require_numbers(model, "UAI", decisions=False)
    nodes, notes = exported(model, str, str)
    lines = ["BAYES", str(len(nodes)), " ".join(map(str, model.sizes)), str(len(nodes))]
    lines += (" ".join(map(str, [len(family), *family])) for family in model.families)
    for node in nodes:
        lines += ["", str(len(node.rows) * len(node.states)), *node.rows]
    if any(name != str(at) for names in (model.names, *(n.states for n in nodes)) for at, name in enumerate(names)):
        notes.insert(0, "UAI has no names, so variables and states are numbered from 0, in their order")
    return "\n".join(lines) + "\n", notes
