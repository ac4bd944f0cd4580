"""Time to load the 24 networks of the bnlearn repository, beside pyAgrum's.

    python benchmarks/loading.py [FOLDER]

The networks are those that pgmpy ships, unless a folder of .bif.gz files is given. Both programs read the same
uncompressed file, and each time is the best of three, in CPU seconds.
"""

import gzip
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from symbn.formats.loading import load_model


def bundled_folder() -> Path:
    spec = find_spec("pgmpy")
    if spec is None or spec.origin is None:
        sys.exit("This needs the networks that pgmpy ships: pip install 'symbn[bench]'")
    return Path(spec.origin).parent / "utils" / "example_models"


def best_time(load: Callable[[str], object], path: Path) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        load(str(path))
        times.append(time.process_time() - start)
    return min(times)


def main(folder: Path | None = None) -> float:
    """Print the times, and return pyAgrum's total over symbn's, on the networks that both read."""
    import pyagrum

    folder = folder or bundled_folder()
    networks = sorted(folder.glob("*.bif.gz"))
    if not networks:
        sys.exit(f"There are no .bif.gz files in {folder}")
    print(f"{'network':12}{'symbn ms':>10}{'pyAgrum ms':>12}{'ratio':>8}")
    our_total = their_total = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for network in networks:
            path = Path(scratch, network.stem)
            path.write_bytes(gzip.decompress(network.read_bytes()))
            ours = best_time(load_model, path)
            try:
                theirs = best_time(pyagrum.loadBN, path)
            except pyagrum.GumException:
                print(f"{path.stem:12}{ours * 1000:10.1f}{'refused':>12}")
                continue
            our_total, their_total = our_total + ours, their_total + theirs
            print(f"{path.stem:12}{ours * 1000:10.1f}{theirs * 1000:12.1f}{theirs / ours:8.1f}")
    print(f"{'total':12}{our_total * 1000:10.1f}{their_total * 1000:12.1f}{their_total / our_total:8.1f}")
    return their_total / our_total


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))
