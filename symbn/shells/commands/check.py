"""symbn check."""

import argparse

from symbn.shells import options

EXAMPLES = """\
  symbn check burglary"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser)
    options.add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    options.refuse_overwriting(arguments.output, arguments.network)
    options.deliver_answer(options.open_network(arguments).check(), arguments, arguments.output)
    return 0
