"""The arguments that several commands share, and what they do."""

import argparse
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from symbn import limits
from symbn.api.network import Network
from symbn.api.opening import checked
from symbn.catalogue import FORMS
from symbn.errors import SymbnError
from symbn.formats.files import decode, read_bytes, write_bytes
from symbn.formats.loading import load_model
from symbn.questions.answer import Answer
from symbn.shells import terminal
from symbn.working.report import Format, Report, format_of
from symbn.working.style import NOTATIONS

OutputFormat: TypeAlias = Format | Literal["json", "csv"]
_DATA_ENDINGS: dict[str, OutputFormat] = {".json": "json", ".jsonl": "json", ".csv": "csv"}
QUESTIONS = "\n".join(f"  {form.example:33} {form.meaning}" for form in FORMS)
"""Every kind of question, as the help lists them."""


def add_network(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument(
        "network",
        nargs="?" if optional else None,
        help="a file, - for standard input, or a bundled example such as burglary",
    )
    parser.add_argument("--normalize", action="store_true", help="divide every row by its sum, whatever that is")


def open_network(arguments: argparse.Namespace, *, quiet: bool = False) -> Network:
    """The network that a command names, which its output may not replace. Unless `quiet`, its notes are told."""
    refuse_overwriting(arguments.output, arguments.network)
    network = checked(load_model(arguments.network, normalize=arguments.normalize))
    if not quiet:
        tell(network.notes)
    return network


def read_script(path: str) -> str:
    """A file of working to mark."""
    return decode(read_bytes(path, limits.SCRIPT_BYTES), "standard input" if path == "-" else path).text


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        terminal.complain(f"note: {note}")


def positive(text: str) -> int:
    """An argument that is a whole number from 1 up."""
    if not re.fullmatch(r"0*[1-9][0-9_]{0,17}", text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)


def add_output(
    parser: argparse.ArgumentParser, more_formats: Sequence[str] = ("json",), *, output: bool = True
) -> None:
    """The options that `deliver` and `report_of` read. Without `output`, -o is left for the command's own use."""
    parser.set_defaults(working=False)
    group = parser.add_argument_group("output")
    if output:
        group.add_argument("-o", "--output", metavar="FILE", help="write here; the ending chooses the format")
    group.add_argument("--format", choices=[*get_args(Format), *more_formats])
    group.add_argument("--digits", type=positive, default=6, metavar="N", help="significant digits (default: 6)")
    group.add_argument("--notation", choices=NOTATIONS, default="aima", help="default: aima")
    group.add_argument("--ascii", action="store_true", help="text in ASCII only")
    group.add_argument("--full", action="store_true", help="print long fractions, formulas and lists in full")
    group.add_argument(
        "--standalone",
        action=argparse.BooleanOptionalAction,
        help="a whole document, or a fragment to paste (default: whole, except for LaTeX that is printed)",
    )


def chosen_format(arguments: argparse.Namespace, output: str | None) -> OutputFormat:
    """`--format`, or else what the output's name ends with."""
    if arguments.format or output is None or output == "-":
        return arguments.format or "text"
    return _DATA_ENDINGS.get(Path(output).suffix.lower()) or format_of(output)


def report_of(answer: Answer, arguments: argparse.Namespace, *, working: bool = False) -> Report:
    """The answer, with its working if the arguments or the caller ask for that."""
    write = answer.derive if working or arguments.working else answer.report
    return write(notation=arguments.notation, digits=arguments.digits, full=arguments.full)


def json_line(fields: Mapping[str, object]) -> str:
    import json

    return json.dumps(fields)


def json_lines(lines: Iterable[Mapping[str, object]]) -> bytes:
    return "".join(f"{json_line(fields)}\n" for fields in lines).encode()


def refuse_on_terminal(format: str, output: str | None) -> None:
    if format in ("pdf", "png", "qti") and output in (None, "-") and sys.stdout.isatty():
        hint = f"Name a file, as in -o out.{'zip' if format == 'qti' else format}."
        raise SymbnError(f"a {format.upper()} cannot be shown on the terminal", hint=hint)


def refuse_overwriting(output: str | None, *inputs: str | None) -> None:
    for path in inputs:
        if output and path and os.path.exists(output) and os.path.exists(path) and os.path.samefile(output, path):
            raise SymbnError(f"writing {output} would replace the input", hint="Choose another name for the output.")


def text_of(report: Report, arguments: argparse.Namespace) -> str:
    """A report as the terminal can show it."""
    return report.text(terminal.width(), ascii=arguments.ascii or terminal.lacks_unicode())


def file_of(report: Report, format: OutputFormat, arguments: argparse.Namespace, output: str | None) -> bytes:
    if format == "json" or format == "csv":
        raise SymbnError(f"this cannot be written as {format}")
    is_fragment = format == "latex" and output in (None, "-")
    standalone = not is_fragment if arguments.standalone is None else arguments.standalone
    return report.file(format, ascii=arguments.ascii, standalone=standalone)


def deliver(report: Report, arguments: argparse.Namespace, output: str | None) -> None:
    """Print a report, or write it to a file, in the format that the arguments choose."""
    refuse_on_terminal(format := chosen_format(arguments, output), output)
    if format == "text" and output in (None, "-"):
        terminal.say(text_of(report, arguments))
    else:
        write_bytes(output or "-", file_of(report, format, arguments, output))


def deliver_answer(answer: Answer, arguments: argparse.Namespace, output: str | None, *, working: bool = False) -> None:
    if chosen_format(arguments, output) == "json":
        write_bytes(output or "-", json_lines([answer.json(arguments.digits)]))
    else:
        deliver(report_of(answer, arguments, working=working), arguments, output)
