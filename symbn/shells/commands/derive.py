"""symbn derive."""

import argparse

from symbn.shells.commands import ask

EXAMPLES = """\
  symbn derive burglary "P(B | J, M) order A, E"
  symbn derive commute "P(L = T) using enumeration" --notation cs188 -o answer.pdf"""

configure = ask.configure


def run(arguments: argparse.Namespace) -> int:
    return ask.run(arguments, working=True)
