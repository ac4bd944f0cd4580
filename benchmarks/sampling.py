"""Drawing 100,000 cases, beside pyAgrum's BNDatabaseGenerator. Each time includes preparing the tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

import symbn
from benchmarks.measuring import fastest, figure, header, line
from benchmarks.networks import path

NAMES = ("alarm", "hailfinder", "hepar2", "andes")
COUNT = 100_000


def ours(name: str) -> Callable[[], Any]:
    return partial(symbn.load(path(name)).sample, COUNT)


def theirs(name: str) -> Callable[[], Any]:
    import pyagrum

    network = symbn.load(path(name)).to_pyagrum()
    return lambda: pyagrum.BNDatabaseGenerator(network).drawSamples(COUNT)


def main() -> None:
    header("Network", "symbn (ms)", "pyAgrum (ms)", "Ratio")
    for name in NAMES:
        mine, peer = (fastest(partial(prepare, name))[0] for prepare in (ours, theirs))
        line(name, figure(1000 * mine), figure(1000 * peer), figure(peer / mine))


if __name__ == "__main__":
    main()
