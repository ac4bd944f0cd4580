"""symbn convert."""

import argparse

from symbn.shells import options

EXAMPLES = """\
  symbn convert burglary burglary.bif
  symbn convert asia - --format net"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser)
    parser.add_argument("output", help="the file to write, whose ending chooses the format; - for standard output")
    parser.add_argument("--format", choices=["bn", "bif", "xmlbif", "net", "xdsl", "uai"])


def run(arguments: argparse.Namespace) -> int:
    options.refuse_overwriting(arguments.output, arguments.network)
    options.tell(options.open_network(arguments).save(arguments.output, arguments.format))
    return 0
