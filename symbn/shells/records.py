"""The arguments that the commands which read records share."""

import argparse
import re

from symbn.errors import SymbnError


def add_file(group: "argparse._ActionsContainer", *, required: bool) -> None:
    group.add_argument(
        "--data", metavar="FILE", required=required, help="records as CSV or .xlsx, or - for standard input"
    )
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet, if several hold records")


def add_data(group: "argparse._ArgumentGroup", *, required: bool, prior: int) -> None:
    add_file(group, required=required)
    group.add_argument("--counts", metavar="COLUMN", help="the column that says how many cases each row stands for")
    group.add_argument(
        "--bins",
        action="append",
        metavar="N",
        help="bins for each measurement (default: 4; 0 for none), or COLUMN=N, or the cuts as COLUMN:190,200",
    )
    group.add_argument("--prior", metavar="N", help=f"a pseudo-count for every cell (default: {prior})")
    group.add_argument(
        "--sample-size", metavar="N", help="a prior as an equivalent sample size, spread over each table"
    )
    group.add_argument("--tie", action="append", metavar="A,B", help="variables that share one table; may be repeated")
    group.add_argument("--seed", type=int, metavar="N", help="for whatever is drawn at random (default: 1)")


def chosen(arguments: argparse.Namespace, *more: str) -> argparse.Namespace:
    """The options that were given, named as the keywords of the Python function."""
    refuse_two_streams(arguments)
    keys = ("counts", "sheet", "prior", "sample_size", "tie", "seed", *more)
    given = {key: value for key in keys if (value := getattr(arguments, key)) is not None}
    return argparse.Namespace(**given, **({"bins": _bins(arguments.bins)} if arguments.bins else {}))


def _bins(options: list[str]) -> dict[str, int | list[str]]:
    bins: dict[str, int | list[str]] = {}
    for option in options:
        if not (found := re.fullmatch(r"(?:(.+)=)? *([0-9]{1,9})|(.+):(.+)", option.strip())):
            hint = "Write --bins 5, --bins Length=5 for one column, or --bins Length:190,200 for its cuts."
            raise SymbnError(f"--bins cannot be {option}", hint=hint)
        if (name := found[1] or found[3] or "*") in bins:
            raise SymbnError(f"--bins is given twice for {'every column' if name == '*' else name}")
        bins[name] = int(found[2]) if found[2] else found[4].split(",")
    return bins


def refuse_two_streams(arguments: argparse.Namespace) -> None:
    if arguments.data == arguments.network == "-":
        raise SymbnError("the network and the records cannot both come from standard input")


def require_csv(output: str) -> None:
    if output.lower().endswith((".xlsx", ".xls", ".ods", ".tsv", ".json", ".parquet", ".bn")):
        raise SymbnError(f"the result is written as CSV, which {output} is not", hint="End the name with .csv.")
