"""Posteriors and all marginals, beside pyAgrum and pgmpy. Times include planning and exclude loading."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import symbn
from benchmarks import networks
from benchmarks.measuring import apart, fastest, figure, header, line, peak_bytes, summary

Asker = Callable[[str, dict[str, str]], list[float]]
QUESTIONS = 10
MARGINAL_QUESTIONS = 3


class Run(NamedTuple):
    milliseconds: float
    answers: list[list[float]]
    peak: int


def ours(network: symbn.Network, exact: bool) -> Asker:
    return lambda variable, given: list(network.posterior(variable, given, exact=exact).values())


def our_marginals(network: symbn.Network) -> Asker:
    return lambda _, given: [p for row in network.marginals(given, exact=False).values() for p in row.values()]


def agrum(network: symbn.Network, engine: str, everything: bool = False) -> Asker:
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    theirs = network.to_pyagrum()

    def ask(variable: str, given: dict[str, str]) -> list[float]:
        inference = getattr(pyagrum, engine)(theirs)
        inference.setEvidence(given)
        if everything:
            return [p for name in network.variables for p in inference.posterior(name).tolist()]
        inference.addTarget(variable)
        return list(inference.posterior(variable).tolist())

    return ask


def pgmpy(network: symbn.Network) -> Asker:
    from pgmpy.inference import VariableElimination

    inference = VariableElimination(network.to_pgmpy())
    return lambda variable, given: list(inference.query([variable], given, show_progress=False).values)


CONTESTANTS: dict[str, Callable[[symbn.Network], Asker]] = {
    "exact": partial(ours, exact=True),
    "decimals": partial(ours, exact=False),
    "lazy": partial(agrum, engine="LazyPropagation"),
    "elimination": partial(agrum, engine="VariableElimination"),
    "pgmpy": pgmpy,
    "marginals": our_marginals,
    "lazy marginals": partial(agrum, engine="LazyPropagation", everything=True),
}


def measure(contestant: str, name: str, seed: int) -> Run:
    """Each run has a newly loaded network, so whatever a contestant prepares on first use is counted."""
    warm = symbn.load(networks.path("insurance"))
    CONTESTANTS[contestant](warm)(*networks.questions(warm, seed, 1)[0])
    count = MARGINAL_QUESTIONS if "marginals" in contestant else QUESTIONS
    questions = networks.questions(symbn.load(networks.path(name)), seed, count)

    def prepare() -> Callable[[], Any]:
        ask = CONTESTANTS[contestant](symbn.load(networks.path(name)))
        return lambda: [ask(*question) for question in questions]

    seconds, answers = fastest(prepare, most=5)
    return Run(1000 * seconds / count, [list(map(float, answer)) for answer in answers], peak_bytes())


def check(name: str, runs: dict[str, Run | None]) -> None:
    for contestant, run in runs.items():
        reference = runs["marginals" if "marginals" in contestant else "exact"]
        if reference is None:
            raise SystemExit(f"symbn did not answer on {name}")
        for theirs, wanted in zip(run.answers, reference.answers, strict=True) if run else ():
            if not all(abs(a - b) <= 1e-7 for a, b in zip(theirs, wanted, strict=True)):
                raise SystemExit(f"{contestant} disagrees on {name}")


def main(names: Sequence[str] = networks.NAMES, seed: int = 2028) -> None:
    header("Network", "exact", "decimals", "pyAgrum", "pgmpy", "all marginals", "pyAgrum, all", "peak MB")
    times: dict[str, dict[str, float]] = {}
    for name in names:
        runs = {contestant: apart(partial(measure, contestant, name, seed)) for contestant in CONTESTANTS}
        check(name, runs)
        times[name] = mean = {contestant: run.milliseconds for contestant, run in runs.items() if run}
        if engines := [mean[engine] for engine in ("lazy", "elimination") if engine in mean]:
            mean["pyagrum"] = min(engines)
        peak = max(runs[contestant].peak for contestant in ("exact", "decimals", "marginals")) / 1e6
        columns = ("exact", "decimals", "pyagrum", "pgmpy", "marginals", "lazy marginals")
        line(name, *(figure(mean.get(column)) for column in columns), figure(peak))
    header("Work", "Networks", "Times as fast (geometric mean)", "Median", "Worst")
    narrower = [name for name in names if name not in networks.WIDE]
    for work, us, peer, among in [
        ("exact posterior, against pyAgrum's floats", "exact", "pyagrum", names),
        ("exact posterior, against pgmpy's floats", "exact", "pgmpy", names),
        ("the same, on the narrower networks", "exact", "pgmpy", narrower),
        ("proven decimals, against pyAgrum", "decimals", "pyagrum", names),
        ("all marginals in proven decimals, against LazyPropagation", "marginals", "lazy marginals", names),
    ]:
        summary(work, ((name, times[name][peer] / times[name][us]) for name in among if peer in times[name]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=networks.NAMES)
    parser.add_argument("--seed", type=int, default=2028)
    main(**vars(parser.parse_args()))
