"""Run every benchmark, or those named, each in a process of its own. The tables are Markdown."""

import argparse
import subprocess
import sys

NAMES = (
    "inference",
    "loading",
    "start_up",
    "growth",
    "models",
    "time_slices",
    "sensitivity",
    "evidence",
    "sampling",
    "learning",
    "predict",
    "facts",
    "algebra",
    "marking",
    "interfaces",
    "features",
    "papers",
    "site",
)

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
parser.add_argument(
    "--storm", metavar="FOLDER", help="also compare formulas and regions with Storm's, on the instances there"
)
arguments = parser.parse_args()
commands = [[name] for name in arguments.names or NAMES] + [
    [name, arguments.storm] for name in ("formulas", "regions") if arguments.storm
]
for name, *rest in commands:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *rest], check=True)
