"""symbn ask, and with `working` symbn derive."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager

from symbn import limits
from symbn.api.arguments import Computing
from symbn.api.report import Report, together
from symbn.errors import SymbnError
from symbn.formats.files import write_bytes
from symbn.shells import options, terminal

EXAMPLES = """\
  symbn ask burglary "P(B | J, M)" "MPE(J, M)"
  symbn ask burglary "P(* | J)" --no-exact --format json
  symbn ask burglary "sensitivity(P(B | J, M))" -o ranking.csv"""


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser)
    parser.add_argument("questions", nargs="+", metavar="question", help='in quotes, such as "P(B | J, M)"')
    options.add_output(parser, ("json", "csv"))
    group = parser.add_argument_group("computing")
    group.add_argument(
        "--exact",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="--no-exact skips the fraction, and prints only digits that are proven right",
    )
    group.add_argument(
        "--memory",
        type=_size,
        metavar="SIZE",
        help="such as 500M or 2G; a larger plan runs in slices (default: half of what is free)",
    )
    group.add_argument(
        "--seconds",
        type=options.positive,
        default=limits.SECONDS,
        metavar="N",
        help="refuse a plan that is predicted to take longer (default: %(default)d)",
    )
    group.add_argument("--jobs", type=options.positive, default=1, metavar="N", help="run slices in N processes")


def run(arguments: argparse.Namespace, *, working: bool = False) -> int:
    """A question that fails is reported, and the others still run. Text and JSON are printed as they come."""
    output = arguments.output
    options.refuse_overwriting(output, arguments.network)
    format, printed = options.chosen_format(arguments, output), output in (None, "-")
    if format == "csv" and len(arguments.questions) > 1:
        raise SymbnError("a CSV file holds the rows of one answer", hint="Ask one question at a time.")
    network = options.open_network(arguments)
    lines: list[bytes] = []
    reports: list[Report] = []
    failed = 0
    with _computing(arguments) as computing:
        for question in arguments.questions:
            try:
                with terminal.progress_bar() as computing["progress"]:
                    answer = network.ask(question, working=working, **computing)
                if format == "json":
                    lines.append(f"{options.json_line(answer.json(arguments.digits))}\n".encode())
                elif format == "csv":
                    lines.append(answer.csv(arguments.digits).encode())
                else:
                    report = options.report_of(answer, arguments)
                    report.write(format in ("html", "pdf"))
                    if format == "text" and printed:
                        terminal.say("") if reports else None
                        options.deliver(report, arguments, output)
                    reports.append(report)
            except SymbnError as error:
                failed += 1
                if format == "json":
                    lines.append(f"{options.json_line({'error': str(error)})}\n".encode())
                if format != "json" or not printed:
                    terminal.complain(f"error: {error}")
            if lines and printed:
                write_bytes("-", lines.pop())
    if lines:
        write_bytes(output, b"".join(lines))
    elif reports and not (format == "text" and printed):
        options.deliver(together(reports, arguments.questions[0]), arguments, output)
    return int(failed > 0)


@contextmanager
def _computing(arguments: argparse.Namespace) -> Iterator[Computing]:
    computing = Computing(
        exact=arguments.exact, memory=arguments.memory, seconds=arguments.seconds, jobs=arguments.jobs
    )
    if arguments.jobs == 1:
        yield computing
        return
    import signal
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    # Ctrl-C reaches the workers too. They ignore it, and are ended from here.
    executor = ProcessPoolExecutor(arguments.jobs, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield computing | {"executor": executor}
    finally:
        for worker in active_children():
            worker.terminate()
        executor.shutdown(cancel_futures=True)


def _size(text: str) -> int:
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *([KMGT]?)(?:I?B)?", text.upper())
    if found is None or not (size := int(float(found[1]) * 1024 ** " KMGT".index(found[2] or " "))):
        raise argparse.ArgumentTypeError(f"{text} is not a size such as 500M or 2G")
    return size
