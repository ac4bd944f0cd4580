"""symbn draw."""

import argparse
import sys
from pathlib import Path

from symbn.api.pictures import draw
from symbn.errors import SymbnError
from symbn.formats.files import write_bytes
from symbn.shells import options

EXAMPLES = """\
  symbn draw burglary -o burglary.svg
  symbn draw burglary "P(B | J, M)" -o posterior.png
  symbn draw asia "jointree()" --format dot"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser)
    parser.add_argument("question", nargs="?", help="a probability, a d-separation or jointree(), to mark or draw")
    parser.add_argument("-o", "--output", metavar="FILE", default="-", help="write here; the ending chooses the format")
    parser.add_argument("--format", choices=["svg", "dot", "pdf", "png"], help="default: svg")


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output
    options.refuse_overwriting(output, arguments.network)
    format = arguments.format or ("svg" if output == "-" else Path(output).suffix)
    if output == "-" and format in ("pdf", "png") and sys.stdout.isatty():
        raise SymbnError(
            f"a {format.upper()} cannot be shown on the terminal", hint=f"Name a file, as in -o net.{format}."
        )
    write_bytes(output, draw(options.open_network(arguments).model, arguments.question).file(format))
    return 0
