"""A network as text to go on editing. A .bn file keeps its own text, comments and all."""

from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from symbn.algebra.scalar import decimal_text
from symbn.api.opening import checked
from symbn.errors import counted
from symbn.formats.files import decode, decompressed, read_bytes
from symbn.formats.kinds import ending, format_by_content, format_by_ending, is_xml, stem
from symbn.formats.loading import example_meant, example_text, read_model
from symbn.formats.saving import model_text
from symbn.model.changes import with_entries
from symbn.model.model import Model
from symbn.model.table import Entry


class Editable(NamedTuple):
    """Text that is `verbatim` has not been checked, so that its errors can be shown in place."""

    text: str
    name: str
    verbatim: bool = True
    notes: tuple[str, ...] = ()


def example(name: str) -> Editable:
    """A bundled network, by one of `example_names`."""
    return Editable(example_text(name), name)


def from_path(path: str, *, normalize: bool = False) -> Editable:
    """A file, standard input or a bundled example, as `symbn.load` finds them."""
    if name := example_meant(path):
        return example(name)
    return from_bytes(read_bytes(path), "standard input" if path == "-" else path, normalize=normalize)


def from_bytes(data: bytes, name: str, *, normalize: bool = False) -> Editable:
    """The contents of a file in any format. The name only tells the format, and is never opened."""
    if format_by_ending(name) == "bn" or ending(name) in ("", ".txt"):
        text = decode(decompressed(data, name), name).text
        if not is_xml(text) and (format_by_ending(name) or format_by_content(text)) == "bn":
            return Editable(text, stem(name))
    network = checked(read_model(data, name, normalize=normalize))
    model = _without_noise(network.model)
    text, notes = model_text(model, "bn")
    if count := len(network.model.rescaled) - len(model.rescaled):
        notes.append(f"the noise of floats, past the 14th digit, is removed from {counted(count, 'row')}")
    return Editable(text, stem(name), False, (*network.notes, *notes))


def _without_noise(model: Model) -> Model:
    """0.2000000000000001, 0.7000000000000001, 0.1 as it was typed, and not as 16-digit fractions of its sum."""
    entries: dict[Entry, Fraction] = {}
    rescaled = []
    for each in model.rescaled:
        is_plain = not (model.template or each.variable in model.definitions or each.variable in model.in_joints)
        row = model.table(each.variable).row(each.row) if is_plain else ()
        short = [Fraction(decimal_text(p * each.total, 14)) for p in row if isinstance(p, Fraction)]
        if sum(short) == 1:
            entries |= {Entry(each.variable, each.row, state): p for state, p in enumerate(short)}
        else:
            rescaled.append(each)
    return replace(with_entries(model, entries), rescaled=tuple(rescaled)) if entries else model
