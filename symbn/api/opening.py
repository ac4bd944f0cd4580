"""The ways to get a network."""

from collections.abc import Iterable, Mapping
from typing import Any

from symbn.api.arguments import Quantity
from symbn.api.network import Network, Path
from symbn.api.nodes import Node, draft_of
from symbn.formats.loading import load_model, parse_model
from symbn.model.build import build as build_model
from symbn.model.model import Model
from symbn.tasks.evidence import refuse_undefined_rows


def checked(model: Model) -> Network:
    """The network of a model, after the one check that needs inference."""
    refuse_undefined_rows(model)
    return Network(model)


def load(path: Path, *, normalize: bool = False) -> Network:
    """The network in a file of any format, or a bundled example by name. `normalize` rescales every row."""
    return checked(load_model(path, normalize=normalize))


def parse(text: str, format: str | None = None, *, normalize: bool = False) -> Network:
    """The network in a text, whose format is told from the text unless it is given."""
    return checked(parse_model(text, format, name="text", normalize=normalize))


def build(nodes: Iterable[Node], values: Mapping[str, Quantity] = {}, *, normalize: bool = False) -> Network:
    """The network of some `chance`, `decision` and `utility` nodes. `values` gives letters working values."""
    return checked(build_model(draft_of(nodes, values), normalize=normalize))


def from_pgmpy(network: Any) -> Network:
    from symbn.formats.pgmpy_objects import from_object

    return checked(build_model(from_object(network)))


def from_pyagrum(network: Any) -> Network:
    from symbn.formats.pyagrum_objects import from_object

    return checked(build_model(from_object(network)))
