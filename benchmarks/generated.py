"""Networks of any size, as `.bn` text, with seeded entries."""

from collections.abc import Iterable, Sequence
from itertools import product
from random import Random


def boolean_network(families: Iterable[tuple[str, Sequence[str]]]) -> str:
    random, lines = Random(0), []
    for child, parents in families:
        if not parents:
            lines.append(f"P({child}) = 0.{random.randint(10, 89)}")
            continue
        lines.append(f"P({child} | {', '.join(parents)}):")
        rows = zip(product("TF", repeat=len(parents)), random.sample(range(10, 90), 2 ** len(parents)), strict=True)
        lines += [f"  {', '.join(row)}: 0.{entry}" for row, entry in rows]
    return "\n".join(lines)


def chain(count: int) -> str:
    return boolean_network((f"X{at}", [f"X{at - 1}"] * (at > 0)) for at in range(count))


def star(count: int) -> str:
    """X0, and its children."""
    return boolean_network((f"X{at}", ["X0"] * (at > 0)) for at in range(count))


def polytree(count: int) -> str:
    """A random tree, each edge pointing either way, with at most three parents to a variable."""
    random = Random(0)
    parents: list[list[str]] = [[] for _ in range(count)]
    for node in range(1, count):
        other = random.randrange(node)
        child, parent = (other, node) if random.random() < 0.5 and len(parents[other]) < 3 else (node, other)
        parents[child].append(f"X{parent}")
    return boolean_network((f"X{node}", theirs) for node, theirs in enumerate(parents))


def grid(side: int) -> str:
    """Each variable depends on those above it, to its left and between the two."""

    def parents(row: int, column: int) -> list[str]:
        near = [(row - 1, column), (row, column - 1), (row - 1, column - 1)]
        return [f"X{r * side + c}" for r, c in near if r >= 0 and c >= 0]

    return boolean_network((f"X{r * side + c}", parents(r, c)) for r in range(side) for c in range(side))
