"""From a model to a file. What a format cannot hold is refused, and what it changes is reported in notes."""

import os

from symbn.errors import SymbnError, listing
from symbn.formats.files import PathLike, write_bytes
from symbn.formats.kinds import FORMATS, format_by_ending
from symbn.formats.text_writers import bif_text, net_text, uai_text
from symbn.formats.xml_writers import xdsl_text, xmlbif_text
from symbn.language.writing import network_text
from symbn.model.model import Model

_WRITERS = {
    "bn": lambda model: (network_text(model), []),
    "bif": bif_text,
    "xmlbif": xmlbif_text,
    "net": net_text,
    "xdsl": xdsl_text,
    "uai": uai_text,
}
WRITABLE = tuple(_WRITERS)
"""The names of the formats that can be written."""


def model_bytes(model: Model, format: str) -> tuple[bytes, list[str]]:
    """The contents of a file in this format, and what the user should be told about them."""
    name = format_by_ending(f"_.{format.lstrip('.')}")
    if name not in _WRITERS:
        cause = f"{name.upper()} can be read but not written" if name else f"there is no format {format}"
        raise SymbnError(cause, hint=f"The formats that can be written are {listing(WRITABLE)}.")
    text, notes = _WRITERS[name](model)
    try:
        return text.encode(), notes
    except UnicodeEncodeError:
        raise SymbnError("a name in the network is not valid Unicode, so it cannot be written") from None


def save_model(model: Model, path: PathLike, format: str | None = None) -> list[str]:
    """Write a file, by default in the format that its name ends with, and return the notes. `-` is standard output."""
    name = os.fspath(path)
    format = format or format_by_ending(name) or ("bn" if name in ("-", "/dev/stdout") else None)
    if format is None:
        endings = listing((FORMATS[each][0] for each in WRITABLE), last="or")
        raise SymbnError(f"cannot tell which format to write from the name {name}", hint=f"End it with {endings}.")
    data, notes = model_bytes(model, format)
    write_bytes(name, data)
    return notes
