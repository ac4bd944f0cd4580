"""Each kind of model and its questions, at a usual size and at ten times that, through every interface."""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from pathlib import Path
from random import Random

import symbn
from benchmarks import generated
from benchmarks.interfaces import PATIENCE, shown, through_command
from benchmarks.measuring import apart, header, line, timed
from symbn.shells import sources
from symbn.shells.web import jobs

Case = tuple[str, str]
"""A network's text, and a question."""


def names(count: int, start: int = 0) -> list[str]:
    return [f"X{at}" for at in range(start, start + count)]


def effect(definition: Callable[[list[str]], str], count: int) -> Case:
    causes = [f"P({name}) = 0.{11 + at % 80}" for at, name in enumerate(names(count))]
    return "\n".join([*causes, definition(names(count))]), "P(X0 | Y)"


def noisy_or(causes: list[str]) -> str:
    weights = ", ".join(f"0.{2 + at % 7}" for at in range(len(causes)))
    return f"P(Y | {', '.join(causes)}) = noisy-or({weights}, leak = 0.01)"


def dice(question: str, count: int) -> Case:
    return f"{', '.join(names(count))}: 1..6\n" + "".join(f"P({name}) = uniform\n" for name in names(count)), (
        question.format(" + ".join(names(count)), 4 * count)
    )


def joint_table(cells: int) -> Case:
    rows = list(product(range(cells // 4), "TF", "TF"))
    weights = [Random(at).randint(1, 99) for at in range(len(rows))]
    lines = [f"  {a}, {b}, {c}: {weight}/{sum(weights)}" for (a, b, c), weight in zip(rows, weights, strict=True)]
    return "\n".join([f"A: 0..{cells // 4 - 1}", "P(A, B, C):", *lines]), "P(A | B or C)"


def facts(worlds: int) -> Case:
    events = names(worlds.bit_length() - 1)
    lines = [f"P({name}) = {30 + at}%" for at, name in enumerate(events)]
    return "\n".join([*lines, *(f"P({b} | {a}) = 0.95" for a, b in pairwise(events))]), f"P({events[-1]} | X0)"


def umbrellas(question: str, slices: int) -> Case:
    seen = ", ".join(Random(0).choices("TF", k=slices))
    return sources.example("umbrella_world").text, question.format(slices, f"Umbrella[1..{slices}] = ({seen})")


def walk(states: int) -> Case:
    def row(at: int) -> str:
        return ", ".join({(at + 1) % states: "0.7", at // 2: "0.3"}.get(to, "0") for to in range(states))

    rows = [f"  {at}: {row(at)}" for at in range(states)]
    return "\n".join([f"S: 0..{states - 1}", "P(S[0]) = uniform", "P(S[t] | S[t-1]):", *rows]), "P(S[inf])"


def nested_sums(count: int) -> Case:
    steps = " ".join(f"Σ_x{at} P(x{at} | x{at - 1})" for at in range(1, count + 1))
    return generated.chain(count + 2), f"{steps} P(x{count + 1} | x{count})"


def front_doors(count: int) -> Case:
    path = names(2 * count + 1)
    confounded = [f"{a} <-> {b}" for a, b in pairwise(path[::2])]
    return "\n".join([" -> ".join(path), *confounded]), f"identify(P({path[-1]} | do(X0)))"


def on_polytree(question: str, count: int) -> Case:
    """A third of the variables are findings, and a fifth as many have numbers in doubt."""
    model = symbn.parse(text := generated.polytree(count)).model
    roots = [name for name, parents in zip(model.names, model.graph.parents, strict=True) if not parents]
    findings, doubted = names(count // 3, count - count // 3), roots[: count // 10]
    return text, question.format(
        given=", ".join(findings).lower(),
        soft=", ".join(f"{name} ~ (0.8, 0.3)" for name in findings),
        priors=", ".join(f"P({name}) ~ Beta(4, 6)" for name in doubted),
        box=", ".join(f"P({name}) in [0, 1]" for name in roots[:2]),
        Y=findings[0],
    )


FEATURES: dict[str, tuple[int, Callable[[int], Case]]] = {
    "noisy-OR, causes": (10, partial(effect, noisy_or)),
    "a vote, voters": (10, partial(effect, lambda voters: f"Y = {' + '.join(voters)} >= {len(voters) // 2}")),
    "a rule, inputs": (10, partial(effect, lambda inputs: f"Y = {' xor '.join(inputs)}")),
    "a sum, dice": (3, partial(dice, "P({} >= {})")),
    "`Var`, dice": (3, partial(dice, "Var[{} | X0 > 2]")),
    "a joint table, cells": (24, joint_table),
    "facts, worlds": (16, facts),
    "filtering, slices": (10, partial(umbrellas, "P(Rain[{}] | {})")),
    "Viterbi, slices": (10, partial(umbrellas, "MAP(Rain[1..{}] | {})")),
    "`series`, slices": (10, partial(umbrellas, "series(Rain[1..{}] | {})")),
    "the long run, states": (5, walk),
    "Σ, sums": (3, nested_sums),
    "an identity, variables": (5, lambda n: (generated.chain(n), f"P(X{n - 1} | X1, X0) = P(X{n - 1} | X1)")),
    "`identify`, confounders": (2, front_doors),
    "`adjust`, variables": (30, partial(on_polytree, "adjust(P({Y} | do(X1)))")),
    "`independences`, variables": (30, partial(on_polytree, "independences()")),
    "likelihoods, variables": (30, partial(on_polytree, "P(X1 | {soft})")),
    "Jeffrey's rule, variables": (30, partial(on_polytree, "P(X1 | P({Y}) = 0.8)")),
    "`findings`, variables": (30, partial(on_polytree, "findings(P(x1 | {given}))")),
    "`I(X; *)`, variables": (30, partial(on_polytree, "I(X1; * | {given})")),
    "`regions`, variables": (30, partial(on_polytree, "regions(P(x1 | {given}) <= 0.5) with {box}")),
    "`spread`, variables": (30, partial(on_polytree, "spread(P(x1 | {given})) with {priors}")),
}


def in_python(text: str, question: str, working: bool) -> float:
    def run() -> str:
        network = symbn.parse(text)
        return str(network.derive(question) if working else network.ask(question))

    return timed(run)[0]


def on_the_page(text: str, question: str) -> float:
    body = json.dumps({"text": text, "question": question}).encode()
    return timed(partial(jobs.run, jobs.Request("answer", body), PATIENCE))[0]


def measure(text: str, question: str, folder: str) -> list[float | str]:
    Path(folder, "network.bn").write_text(text, encoding="utf-8")
    works = partial(in_python, working=False), partial(in_python, working=True), on_the_page
    inside = [apart(partial(work, text, question), PATIENCE) or "stopped" for work in works]
    commands = (["derive", "network.bn", question], ""), (["repl", "network.bn"], f"{question}\nderive\n")
    return [*inside, *(through_command(arguments, typed, folder) for arguments, typed in commands)]


def main() -> None:
    chosen = {name: its for name, its in FEATURES.items() if all(word in name for word in sys.argv[1:])}
    # Imports are paid for once, here, and inherited by each measuring process.
    for usual, case in chosen.values():
        on_the_page(*case(usual))
    header("In ms, at each size", "Sizes", "Python", "With working", "Page", "Command", "Prompt")
    with tempfile.TemporaryDirectory() as folder:
        for name, (usual, case) in chosen.items():
            both = zip(*(measure(*case(size), folder) for size in (usual, 10 * usual)), strict=True)
            line(name, f"{usual} / {10 * usual}", *(" / ".join(map(shown, times)) for times in both))


if __name__ == "__main__":
    main()
