"""symbn sheet."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from symbn.algebra.digits import exact_text
from symbn.errors import SymbnError, listing
from symbn.formats.files import write_bytes
from symbn.shells import options
from symbn.shells.worksheets.papers import Paper
from symbn.shells.worksheets.reading import open_worksheet
from symbn.shells.worksheets.results import answers_csv
from symbn.shells.worksheets.scripts import owners
from symbn.shells.worksheets.variants import Variant, Variants
from symbn.working.report import ENDINGS

EXAMPLES = """\
  symbn sheet tour -o answers.pdf
  symbn sheet week3.md --paper -o questions.tex
  symbn sheet exam --students class.csv --seed 7 -o midterm
  symbn sheet exam --variants 50 --format moodle -o bank.xml"""
_OF_ALL_VARIANTS = {".csv": "csv", ".xml": "moodle", ".zip": "qti"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("worksheet", help="a Markdown file, - for standard input, or the bundled tour or exam")
    parser.add_argument("--paper", action="store_true", help="the questions alone (default: the answer key)")
    parser.add_argument("--normalize", action="store_true", help="divide every row by its sum, whatever that is")
    group = parser.add_argument_group("different numbers for each student")
    whose = group.add_mutually_exclusive_group()
    whose.add_argument("--variants", type=options.positive, metavar="N", help="so many, in the folder that -o names")
    whose.add_argument("--students", metavar="FILE", help="one for each name in this list, CSV file or workbook")
    whose.add_argument("--variant", type=options.positive, metavar="N", help="only the one with this number")
    group.add_argument("--student", metavar="NAME", help="only this student's; --students checks the name")
    group.add_argument("--seed", type=int, metavar="N", help="default: the front matter's, or 1")
    options.add_output(parser, ("json", *_OF_ALL_VARIANTS.values()))
    parser.set_defaults(notation=None, digits=None)


def run(arguments: argparse.Namespace) -> int:
    """Nothing is written unless the whole worksheet is right, in every variant."""
    output, is_key = arguments.output, not arguments.paper
    whole = arguments.format or _OF_ALL_VARIANTS.get(Path(output or "").suffix.lower())
    whole = whole if whole in _OF_ALL_VARIANTS.values() else None
    is_folder = bool(arguments.variants or arguments.students) and arguments.student is None and not whole
    format = (arguments.format or "pdf") if is_folder or whole else options.chosen_format(arguments, output)
    if whole and not is_key:
        raise SymbnError(f"the format {whole} holds the answers, so it cannot be a paper", hint="Leave out --paper.")
    if not is_folder:
        options.refuse_on_terminal(whole or format, output)
    for_students = not is_key or is_folder or whole in ("moodle", "qti")
    sheet = open_worksheet(arguments.worksheet, for_students=for_students, normalize=arguments.normalize)
    style = sheet.style(arguments.notation, arguments.digits, arguments.full)
    papers = [Paper(sheet, variant, style) for variant in _variants(Variants(sheet, arguments.seed), arguments)]
    if whole:
        files = {output or "-": _all_in_one(papers, whole)}
    elif is_folder:
        files = dict(_folder(papers, format, arguments))
    elif format == "text" and output in (None, "-"):
        options.deliver(papers[0].report(is_key=is_key), arguments, output)
        files = {}
    else:
        files = {output or "-": _contents(papers[0], is_key, format, arguments)}
    if is_folder:
        found = (
            path for part in ("papers/*", "keys/*", "answers.csv") for path in Path(output).expanduser().glob(part)
        )
        if stale := sorted(str(path) for path in found if str(path) not in files):
            sheet.note(f"older files are left as they were, and may have other numbers: {listing(stale, 3)}")
    for name in files:
        options.refuse_overwriting(name, arguments.students, *dict.fromkeys(sheet.files))
    # A printed answer ends with its network's notes.
    is_printed = not files and is_key
    told = {note for each in papers[0].in_order for note in each.drawn.model.notes} if is_printed else set()
    notes = (note for paper in papers for drawn in paper.variant.networks.values() for note in drawn.model.notes)
    options.tell(note for note in dict.fromkeys([*notes, *sheet.notes]) if note not in told)
    for name, contents in files.items():
        if is_folder:
            _make_folder(Path(name).parent)
        write_bytes(name, contents)
    return 0


def _variants(variants: Variants, arguments: argparse.Namespace) -> list[Variant]:
    named, students = owners(arguments)
    if students and named is None:
        return variants.of_class(students)
    return variants.numbered(arguments.variants) if arguments.variants else [variants.of(named)]


def _all_in_one(papers: Sequence[Paper], format: str) -> bytes:
    if format == "csv":
        return answers_csv(papers).encode()
    from symbn.shells.worksheets import moodle, qti, quiz

    return (moodle.exported if format == "moodle" else qti.exported)(quiz.bank(papers))


def _folder(
    papers: Sequence[Paper], format: options.OutputFormat, arguments: argparse.Namespace
) -> Iterator[tuple[str, bytes]]:
    """The papers are in a folder of their own, which can be handed out whole."""
    from symbn.shells.worksheets.students import file_names

    if arguments.output in (None, "-") or Path(arguments.output).suffix.lower() in ENDINGS:
        hint = "Name one, as in -o papers, and choose the kind of file with --format. For one paper, use --variant N."
        raise SymbnError("each variant has files of its own, so they need a folder", hint=hint)
    folder, width = Path(arguments.output).expanduser(), len(str(len(papers)))
    ending = next((ending for ending, its in ENDINGS.items() if its == format), ".jsonl")
    labels = [f"variant {p.variant.owner:0{width}}" if arguments.variants else p.variant.label for p in papers]
    for paper, stem in zip(papers, file_names(labels), strict=True):
        yield str(folder / "papers" / f"{stem}-paper{ending}"), _contents(paper, False, format, arguments)
        if not arguments.paper:
            yield str(folder / "keys" / f"{stem}-key{ending}"), _contents(paper, True, format, arguments)
    if not arguments.paper:
        yield str(folder / "answers.csv"), answers_csv(papers).encode()


def _contents(paper: Paper, is_key: bool, format: options.OutputFormat, arguments: argparse.Namespace) -> bytes:
    if format != "json":
        return options.file_of(paper.report(is_key=is_key), format, arguments, arguments.output)
    lines = []
    for each in paper.in_order:
        asked = {"question": None if each.fence.is_hidden else each.text}
        marks = {} if each.fence.marks is None else {"marks": exact_text(each.fence.marks)}
        lines.append({**(paper.answer(each).json(paper.style.digits) if is_key else asked), **marks})
    return options.json_lines(lines)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SymbnError(f"cannot make the folder {folder}: {(error.strerror or '').lower()}") from None
