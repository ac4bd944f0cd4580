"""symbn mark. Its exit status is 3 if a line is wrong or unread, and 1 if a file could not be marked."""

import argparse
from collections import Counter
from collections.abc import Callable

from symbn.api.network import Network
from symbn.errors import SymbnError
from symbn.formats.data.spreadsheet import csv_text
from symbn.formats.files import write_bytes
from symbn.questions.marking import FINDINGS, MarkingAnswer
from symbn.shells import options, terminal

EXAMPLES = """\
  symbn mark burglary working.txt
  symbn mark burglary working.tex -o marked.pdf
  symbn mark burglary scripts/*.txt -o marks.csv
  symbn mark week3.md scripts/*.txt --students class.csv -o marks.csv"""
_COLUMNS = ("file", *FINDINGS, "first_wrong", "first_unread", "slip", "reason", "error")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser)
    parser.add_argument("files", nargs="+", metavar="file", help="working as text or LaTeX, or - for standard input")
    group = parser.add_argument_group("with a worksheet in place of the network")
    group.add_argument("--student", metavar="NAME", help="mark against this student's numbers")
    whose = group.add_mutually_exclusive_group()
    whose.add_argument("--students", metavar="FILE", help="the class, in which to find that name or each file's")
    whose.add_argument("--variant", type=options.positive, metavar="N", help="against those of this variant")
    group.add_argument("--seed", type=int, metavar="N", help="as given to symbn sheet")
    group.add_argument("--block", type=options.positive, metavar="N", help="which of its networks, counted from 1")
    options.add_output(parser, ("json", "csv"))


def run(arguments: argparse.Namespace) -> int:
    output, files = arguments.output, arguments.files
    format = options.chosen_format(arguments, output)
    if files[1:] and format != "json":
        if format != "csv" and (arguments.format or output not in (None, "-")):
            raise SymbnError("several files are marked into one CSV, or into JSON", hint="Name it as in -o marks.csv.")
        format = "csv"
    if [arguments.network, *files].count("-") > 1:
        raise SymbnError("standard input can be read only once", hint="Name a file.")
    options.refuse_overwriting(output, *files)
    network_for = _networks(arguments)
    answers: list[MarkingAnswer | SymbnError] = []
    for path in files:
        try:
            answers.append(network_for(path).mark(options.read_script(path)))
        except SymbnError as error:
            if not files[1:] and format != "csv":
                raise
            terminal.complain(f"error: {path}: {error.cause}")
            answers.append(error)
    if format == "csv":
        write_bytes(output or "-", csv_text(_COLUMNS, map(_summary, files, answers)).encode(errors="replace"))
    elif format == "json":
        fields = ({"error": each.cause} if isinstance(each, SymbnError) else each.json() for each in answers)
        lines = ({"file": path, **each} for path, each in zip(files, fields, strict=True))
        write_bytes(output or "-", options.json_lines(lines))
    elif isinstance(answers[0], MarkingAnswer):
        options.deliver_answer(answers[0], arguments, output)
    return 1 if any(isinstance(each, SymbnError) for each in answers) else 0 if all(answers) else 3


def _summary(name: str, answer: MarkingAnswer | SymbnError) -> list[str]:
    """A script's row of the CSV. The slip and the reason are those of its first wrong line, or else unread one."""
    if isinstance(answer, SymbnError):
        return [name, *[""] * (len(_COLUMNS) - 2), answer.cause]
    counts, first = Counter(line["verdict"] for line in answer.lines), answer.first_wrong or answer.first_unread
    fault = next(([line["slip"], line["reason"]] for line in answer.lines if line["line"] == first), ["", ""])
    rest = [answer.first_wrong, answer.first_unread, *fault, ""]
    return [name, *(str(counts[verdict]) for verdict in FINDINGS), *(str(cell or "") for cell in rest)]


def _networks(arguments: argparse.Namespace) -> Callable[[str], Network]:
    """The network for each file."""
    varies = any(vars(arguments)[key] is not None for key in ("student", "students", "variant", "seed", "block"))
    if varies or arguments.network.lower().endswith(".md") or arguments.network in ("tour", "exam"):
        from symbn.shells.worksheets.scripts import networks

        return networks(arguments)
    network = options.open_network(arguments)
    return lambda _: network
