"""From a path, some bytes or a text to a validated model, in any format."""

import os
import re
from importlib import import_module
from math import comb
from pathlib import Path

from msgspec.structs import replace

from symbn.collector import uncollected
from symbn.errors import Source, SymbnError, listing, suggestion
from symbn.formats.files import PathLike, decode, decompressed, read_bytes, text_source
from symbn.formats.kinds import (
    FORMATS,
    declared_encodings,
    ending,
    format_by_content,
    format_by_ending,
    is_annotated,
    is_xml,
    stem,
)
from symbn.formats.memory import memory_notes
from symbn.model.building.build import build
from symbn.model.building.draft import Draft
from symbn.model.model import Model

HIDDEN_MARK = "symbn: hidden "
"""Starts a comment that names a hidden variable, in the formats that have no word for one."""

_UNREADABLE = {
    ".neta": ("Netica's binary .neta format", "Save it from Netica as .dne."),
    ".hkb": ("Hugin's binary .hkb format", "Save it from Hugin as .net."),
    ".evid": ("UAI's format for evidence", "Name the .uai file, and put the evidence in the question."),
}


def load_model(path: PathLike, *, normalize: bool = False) -> Model:
    """The network in a file, on standard input (`-`), or bundled under this name."""
    name = os.fspath(path)
    if name == "-":
        return read_model(read_bytes(name), "standard input", normalize=normalize)
    if example := example_meant(name):
        return parse_model(example_text(example), name=f"{example}.bn", normalize=normalize)
    model = read_model(read_bytes(name), name, normalize=normalize)
    if ending(name) == ".uai":
        return replace(model, notes=(*model.notes, *_evidence_notes(os.path.expanduser(name))))
    return model


def read_model(data: bytes, name: str, *, normalize: bool = False) -> Model:
    """The network in the contents of a file with this name."""
    if ending(name) in _UNREADABLE:
        what, hint = _UNREADABLE[ending(name)]
        raise SymbnError(f"{name} is in {what}, which cannot be read as a network", hint=hint)
    data = decompressed(data, name)
    return _model(decode(data, name, *declared_encodings(data)), format_by_ending(name), normalize)


def parse_model(text: str, format: str | None = "bn", *, name: str = "", normalize: bool = False) -> Model:
    """The network in a text. With no format, the text tells which it is in."""
    if format is not None and (format := format.lower()) not in FORMATS:
        raise SymbnError(f"there is no format {format}", hint=f"The formats are {listing(FORMATS)}.")
    return _model(text_source(text, name), format, normalize)


def example_names() -> list[str]:
    """The names of the bundled networks."""
    return sorted(_examples())


def example_text(name: str) -> str:
    return _examples()[name].read_text(encoding="utf-8")


def example_meant(path: str) -> str | None:
    """The bundled network that a path names, unless it names a file. One that names nothing is an error."""
    expanded = os.path.expanduser(path)
    if path == "-" or (os.path.exists(expanded) and not os.path.isdir(expanded)):
        return None
    if path.casefold() in _examples():
        return path.casefold()
    if not os.path.lexists(expanded):
        raise SymbnError(f"there is no file or bundled example named {path}", hint=_nearest(Path(expanded)))
    return None


def _evidence_notes(path: str) -> list[str]:
    """Notes on the evidence that UAI keeps in a file beside the network."""
    from symbn.formats.readers.uai import evidence_note

    beside = [Path(path).with_name(stem(path) + suffix) for suffix in (".uai.evid", ".evid")]
    files = filter(os.path.isfile, beside)
    return [note for file in files for note in evidence_note(decode(read_bytes(file), file.name))]


def _examples() -> dict[str, Path]:
    folder = Path(import_module("symbn_examples").__path__[0])  # importlib.resources is slow to import.
    return {file.stem: file for file in folder.iterdir() if file.suffix == ".bn"}


def _nearest(path: Path) -> str:
    try:
        networks = sorted(name for name in os.listdir(path.parent) if format_by_ending(name))
    except (OSError, ValueError):
        networks = []
    same_stem = [name for name in networks if stem(name).casefold() == stem(path.name).casefold()]
    if same_stem:
        return f"Did you mean {path.parent / same_stem[0]}?"
    if near := suggestion(path.name, networks) or suggestion(stem(path.name), example_names()):
        return near
    return f"The bundled examples are {listing(example_names(), 40)}."


@uncollected()
def _model(source: Source, format: str | None, normalize: bool) -> Model:
    if not source.text or source.text.isspace():
        raise SymbnError(f"{source.name or 'the text'} is empty, so the network has no variables")
    # Weka saves XML under the ending .bif, and .xml says nothing, so the root element decides.
    format = "xml" if is_xml(source.text) or format in ("xmlbif", "xdsl") else format or format_by_content(source.text)
    try:
        model = _network(draft := _read(source, format), source, format, normalize)
    except SymbnError as error:
        if format == "bn" and (facts := _facts(source, error)):
            return facts
        raise
    # Entries that could be facts mean the same as a network only if it assumes nothing, having every arc.
    if draft.may_be_facts and sum(map(len, model.graph.parents)) < comb(len(model.variables), 2):
        return _facts(source, None) or model
    return model


def _facts(source: Source, error: SymbnError | None) -> Model | None:
    """The text as loose facts, if it is such. `error` is why it is no network, and may get a hint."""
    from symbn.language.networks.loose import are_cells, hint_at_facts, reason, single_values

    said = single_values(source)
    if why := reason(said):
        from symbn.language.networks.facts import read_facts

        try:
            return replace(read_facts(said, why), name=stem(source.name), text=source.text)
        except SymbnError as refusal:
            if error is None:
                refusal.hint += " To have this read as a network, add its arcs, as in A -> B."
            if error is None or not are_cells(said):
                raise refusal from None
    if error is not None:
        hint_at_facts(said, error)
    return None


def _network(draft: Draft, source: Source, format: str, normalize: bool) -> Model:
    if draft.name.casefold() in ("", "unknown") and source.name != "standard input":
        draft = draft._replace(name=stem(source.name))
    if format != "bn" and HIDDEN_MARK in source.text:
        draft = _with_hidden_marks(draft, source)
    model = replace(build(draft, normalize=normalize), annotated=is_annotated(source.text, format))
    if draft.moments:
        from symbn.model.time import first_slices

        model = first_slices(model, draft)
    if format == "bn":
        return replace(model, text=source.text)
    return replace(model, notes=(*model.notes, *memory_notes(model)))


def _with_hidden_marks(draft: Draft, source: Source) -> Draft:
    from urllib.parse import unquote

    nodes = list(draft.nodes)
    positions = {node.name: at for at, node in enumerate(nodes)}
    for mark in re.finditer(rf"{HIDDEN_MARK}(\S+)", source.text):
        if (at := positions.get(name := unquote(mark[1]))) is None:
            place = source.at(mark.start(1), len(mark[1]))
            raise SymbnError(f"there is no variable {name} to hide", place, "Correct this comment, or remove it.")
        nodes[at] = nodes[at]._replace(hidden=True)
    return draft._replace(nodes=nodes)


def _read(source: Source, format: str) -> Draft:
    """The draft, by the format's reader, which is imported only when it is needed."""
    match format:
        case "xml":
            return _read_xml(source)
        case "bif":
            from symbn.formats.readers.bif import read_bif as read
        case "net":
            from symbn.formats.readers.net import read_net as read
        case "uai":
            from symbn.formats.readers.uai import read_uai as read
        case "dne":
            from symbn.formats.readers.dne import read_dne as read
        case "dsc":
            from symbn.formats.readers.bif import read_dsc as read
        case _:
            from symbn.language.networks.reading import read_network as read
    return read(source)


def _read_xml(source: Source) -> Draft:
    from symbn.formats.readers.markup import parse_xml

    root = parse_xml(source)
    match root.tag:
        case "smile":
            from symbn.formats.readers.xdsl import read_xdsl as read
        case "bif" | "xmlbif":
            from symbn.formats.readers.xmlbif import read_xmlbif as read
        case _:
            hint = "The XML formats that can be read are XMLBIF (<BIF>) and GeNIe's XDSL (<smile>)."
            raise SymbnError(f"the root element <{root.tag}> is not that of a network", root.place, hint)
    return read(root)
