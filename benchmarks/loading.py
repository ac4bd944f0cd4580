"""Loading the 24 networks, beside pyAgrum. Both read the same uncompressed file."""

import gzip
import tempfile
from functools import partial
from pathlib import Path

import symbn
from benchmarks import networks
from benchmarks.measuring import fastest, figure, header, line


def main() -> None:
    import pyagrum

    header("Network", "symbn, ms", "pyAgrum, ms", "Times as fast")
    our_total = their_total = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for name in networks.NAMES:
            path = Path(scratch, f"{name}.bif")
            path.write_bytes(gzip.decompress(networks.path(name).read_bytes()))
            ours = fastest(lambda path=path: partial(symbn.load, path), most=3)[0]
            try:
                theirs = fastest(lambda path=path: partial(pyagrum.loadBN, str(path)), most=3)[0]
            except pyagrum.GumException:
                line(name, figure(1000 * ours), "refused", "")
                continue
            our_total, their_total = our_total + ours, their_total + theirs
            line(name, figure(1000 * ours), figure(1000 * theirs), figure(theirs / ours))
    line(
        "total of those that both read",
        figure(1000 * our_total),
        figure(1000 * their_total),
        figure(their_total / our_total),
    )


if __name__ == "__main__":
    main()
