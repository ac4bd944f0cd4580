"""symbn learn."""

import argparse
import os

from symbn.api.learning import learn
from symbn.errors import SymbnError
from symbn.formats.kinds import format_by_ending
from symbn.formats.saving import WRITABLE
from symbn.shells import options, records, terminal

EXAMPLES = """\
  symbn learn sprinkler --data cases.csv --prior 1 -o learned.bn
  symbn learn start.bn --data gaps.csv --iterations 1 --working -o learned.bn
  symbn learn --data cases.csv --require "Rain -> Wet" -o learned.bn --report report.html"""
_PRINTED = ("-", "/dev/stdout")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser, optional=True)
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="save the network here, in any format (default: print it as .bn)"
    )
    parser.add_argument("--working", action="store_true", help="show the counts and each step in the report")
    parser.add_argument("--report", metavar="FILE", help="write the report here; the ending chooses the format")
    records.add_data(group := parser.add_argument_group("records and tables"), required=True, prior=0)
    group.add_argument("--update", metavar="N", help="take each row of the network's tables as a prior worth N cases")
    group = parser.add_argument_group("EM, where cells are missing or variables hidden")
    group.add_argument("--iterations", type=options.positive, metavar="N", help="default: until it converges")
    group.add_argument("--restarts", type=int, metavar="N", help="more random starts (default: 4, where needed)")
    group = parser.add_argument_group("arcs, which are learned when no network is given")
    group.add_argument("--structure", action="store_true", help="learn them over the network's variables and states")
    group.add_argument("--score", choices=["bic", "bdeu"], type=str.lower, help="default: bic")
    for name in "require", "forbid":
        group.add_argument(f"--{name}", action="append", metavar="ARCS", help='such as "A -> B, * -> C", in quotes')
    group.add_argument("--max-parents", type=int, metavar="N")
    options.add_output(parser, output=False)


def run(arguments: argparse.Namespace) -> int:
    """Learn, and print whichever of the network and the report has no file. If neither has, the report is stderr's."""
    output, report = arguments.output or "-", arguments.report
    own = "update", "iterations", "restarts", "score", "require", "forbid", "max_parents"
    keywords = vars(records.chosen(arguments, *own))
    for written in output, report:
        options.refuse_overwriting(written, arguments.network, arguments.data)
    if report is not None and os.path.realpath(report) == os.path.realpath(output):
        raise SymbnError("the network and the report cannot go to the same place", hint="Give each a file of its own.")
    if output not in _PRINTED and format_by_ending(output) not in WRITABLE:
        raise SymbnError(
            f"the name {output} does not tell a format in which a network can be saved",
            hint="End it with .bn, .bif, .xmlbif, .net, .xdsl or .uai. The report goes to --report.",
        )
    format, is_crowded = options.chosen_format(arguments, report), report is None and output in _PRINTED
    if format == "csv":
        raise SymbnError("the report cannot be written as csv", hint="Use .json, or a document such as .html.")
    if is_crowded and format not in ("text", "json"):
        raise SymbnError(f"the network and a report in {format} cannot both be printed", hint="Add -o or --report.")
    network = options.open_network(arguments) if arguments.network else None
    with terminal.progress_bar("learning") as progress:
        learned = learn(arguments.data, network, structure=arguments.structure, progress=progress, **keywords)
    options.tell(learned.network.save(output))
    if report is not None:
        options.tell(learned.notes)
    if not is_crowded:
        options.deliver_answer(learned, arguments, report)
    elif format == "json":
        terminal.complain(options.json_line(learned.json(arguments.digits)))
    else:
        terminal.complain(options.text_of(options.report_of(learned, arguments), arguments))
    return 0
