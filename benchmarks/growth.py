"""Proven decimals on chains and polytrees of 1,000 and 10,000 variables. Linear growth is a ratio near 10."""

from collections.abc import Callable
from typing import Any

import symbn
from benchmarks import generated
from benchmarks.measuring import fastest, figure, header, line


def seconds(text: str, everything: bool) -> float:
    """The first variable, or every variable, given all the leaves."""

    def prepare() -> Callable[[], Any]:
        network = symbn.parse(text)
        children = network.model.graph.children
        given = {name: at % 3 > 0 for at, name in enumerate(network.variables) if at and not children[at]}
        if everything:
            return lambda: [list(row.values()) for row in network.marginals(given, exact=False).values()]
        return lambda: network.posterior("X0", given, exact=False).decimal

    return fastest(prepare, most=3)[0]


def main() -> None:
    header("Work", "1,000 variables, ms", "10,000 variables, ms", "Ratio")
    for shape in generated.chain, generated.polytree:
        for work, everything in ("a posterior", False), ("all marginals", True):
            small, large = (seconds(shape(count), everything) for count in (1000, 10_000))
            line(f"{shape.__name__}, {work}", figure(1000 * small), figure(1000 * large), figure(large / small))


if __name__ == "__main__":
    main()
