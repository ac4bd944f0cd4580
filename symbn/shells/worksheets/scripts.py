"""Whose a paper or a script is, and so which numbers it has."""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import PurePath

from symbn.api.network import Network
from symbn.errors import SymbnError, listing, suggestion
from symbn.shells import options
from symbn.shells.worksheets.reading import open_worksheet
from symbn.shells.worksheets.variants import Student, Variants, folded

# A shorter number in a file's name is as likely to be that of the week.
_SHORTEST_ID = 4


def owners(arguments: argparse.Namespace) -> tuple[Student | int | None, list[Student]]:
    """The one student or variant that the options name, if any, and the class. A name must be in the class's list."""
    students: list[Student] = []
    if arguments.students:
        from symbn.shells.worksheets.students import read_students

        students, notes = read_students(arguments.students)
        options.tell(notes)
    if (name := arguments.student) is None:
        return arguments.variant, students
    if arguments.variant or vars(arguments).get("variants"):
        raise SymbnError("a student's paper has no number", hint="Give either --student or a variant.")
    if not students:
        options.tell([f"any spelling of {name} has numbers of its own. Add --students FILE to have the name checked"])
        return Student(name), students
    found = [each for each in students if folded(name) == folded(str(each)) or name == each.id != ""]
    found = found or [each for each in students if each.key == Student(name).key]
    if not found:
        hint = suggestion(name, [each.name for each in students]) or "Give the name as the list has it, or the ID."
        raise SymbnError(f"{arguments.students} has no student {name}", hint=hint)
    return found[0], students


def networks(arguments: argparse.Namespace) -> Callable[[str], Network]:
    """The network for each script's path. The options name one variant, or else each path names its own."""
    options.refuse_overwriting(arguments.output, arguments.network, arguments.students)
    variants = Variants(open_worksheet(arguments.network, normalize=arguments.normalize), arguments.seed)
    (named, students), pool = owners(arguments), variants.pool(arguments.block)
    if isinstance(named, Student) and pool.draws:
        options.tell([f"the paper of {named} has {variants.of(named).networks[pool.fence.line].letters}"])

    def network(path: str) -> Network:
        owner = named
        if owner is None and pool.draws:
            owner = _student(path, students) if students else _number(path)
        return Network(variants.network(owner, arguments.block))

    return network


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", folded(text)))


def _spellings(student: Student) -> list[set[str]]:
    """The words by which a file's name may tell its owner. O'Neil is saved as O_Neil or as ONeil."""
    names = [student.name, folded(student.name).replace("'", "")]
    return [_words(each) for each in (*names, student.id if len(student.id) >= _SHORTEST_ID else "")]


def _student(path: str, students: Sequence[Student]) -> Student:
    """The one whose whole name or ID is in the name of the file or its folder. Ann Marie Lee wins over Ann Lee."""
    words = _words(" ".join(PurePath(path).with_suffix("").parts[-2:]))
    found = [(student, own) for student in students for own in _spellings(student) if own and own <= words]
    best = {student.key: student for student, own in found if not any(own < other for _, other in found)}
    if len(best) != 1:
        whose = f"could be that of {listing(map(str, best.values()), last='or')}" if best else "names no student"
        raise SymbnError(f"the script {whose}", hint="Put the student's name or ID in the file's name.")
    return best.popitem()[1]


def _number(path: str) -> int:
    if not (found := re.search(r"(?i)variant[-_ ]?0*([1-9][0-9]{0,8})", PurePath(path).name)):
        cause = "the numbers differ for each student, so give --student, --students or --variant"
        raise SymbnError(cause, hint="Or name each script after its variant, as in variant-07.txt.")
    return int(found[1])
