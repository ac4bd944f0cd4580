"""A whole process that prints the burglary derivation, beside one that imports pyAgrum and prints that posterior."""

import compileall
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import symbn
from benchmarks.measuring import figure, header, line

RUNS = 15
PEER = """
import sys, pyagrum
inference = pyagrum.LazyPropagation(pyagrum.loadBN(sys.argv[1]))
inference.setEvidence({"J": "T", "M": "T"})
print(inference.posterior("B").tolist())
"""


def wall_seconds(arguments: list[str]) -> float:
    start = time.perf_counter()
    printed = subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout
    if b"0.28417" not in printed:
        raise SystemExit(f"{arguments} printed another answer")
    return time.perf_counter() - start


def main() -> None:
    # pip compiles what it installs, but not a checkout.
    compileall.compile_dir(Path(symbn.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        symbn.load("burglary").save(path := str(Path(scratch, "burglary.bif")))
        commands = ["-m", "symbn", "derive", "burglary", "P(B | J, M)"], ["-c", PEER, path]
        ours, theirs = map(
            min, zip(*([wall_seconds(command) for command in commands] for _ in range(RUNS)), strict=True)
        )
    header("Work", "symbn, ms", "pyAgrum, ms", "Times as fast")
    line("whole process", figure(1000 * ours), figure(1000 * theirs), figure(theirs / ours))


if __name__ == "__main__":
    main()
