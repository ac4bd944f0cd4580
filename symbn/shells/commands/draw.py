"""symbn draw."""

import argparse
from pathlib import Path

from symbn.formats.files import write_bytes
from symbn.shells import options

EXAMPLES = """\
  symbn draw burglary -o burglary.svg
  symbn draw burglary "P(B | J, M)" -o posterior.png
  symbn draw asia "jointree()" --format dot"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser)
    parser.add_argument("question", nargs="?", help="a probability to mark, or any question whose answer has a picture")
    parser.add_argument("-o", "--output", metavar="FILE", default="-", help="write here; the ending chooses the format")
    parser.add_argument("--format", choices=["svg", "dot", "pdf", "png"], help="default: svg")


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output
    format = arguments.format or ("svg" if output == "-" else Path(output).suffix)
    options.refuse_on_terminal(format, output)
    write_bytes(output, options.open_network(arguments).draw(arguments.question).file(format))
    return 0
