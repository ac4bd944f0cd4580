"""The page's answers and marked working, with the result first and laid out for the pane's width."""

from msgspec.structs import replace

from symbn.algebra.digits import exact_text
from symbn.catalogue import form_of
from symbn.document.blocks import Bar, Block, Conclusion, Document, Heading, Paragraph, Tabular
from symbn.document.breaking import breadth
from symbn.document.columns import fitted, only
from symbn.document.html import source
from symbn.engine.posing import pose
from symbn.language.questions import read_query
from symbn.language.time import unrolled_for
from symbn.model.questions import NO_CLAUSES
from symbn.model.spelling import unknown_text
from symbn.model.table import Entry
from symbn.questions.answer import Answer
from symbn.shells.web.entries import table_name
from symbn.shells.web.state import PageState
from symbn.working.report import Report

_NARROWEST, _WIDEST = 30, 120
_INSET = 4


def report(page: PageState, seconds: float) -> Report:
    """What is copied and printed."""
    return _report(page, _answer(page, seconds))


def shown(page: PageState, seconds: float) -> dict[str, object]:
    """The markup, and the entries that a ranking's rows are about."""
    answer = _answer(page, seconds)
    blocks = _report(page, answer).write(True).blocks
    problem = answer._solved.problem
    has_clauses = bool(problem.clauses != NO_CLAUSES or problem.values) and isinstance(blocks[1], Paragraph)
    room = min(max(page.room, _NARROWEST), _WIDEST)
    blocks = tuple(part for block in blocks for part in _narrowed(block, room))
    ordered = _result_first(blocks, 1 + has_clauses, "Working" if page.working and not page.marking else "")
    return {"html": source(Document(ordered), False, room), "ranked": _ranked(page, answer)}


def _answer(page: PageState, seconds: float) -> Answer:
    """The question's own clauses come after the slider. A note tells of that, so that any copy says what changed."""
    if page.marking:
        from symbn.questions.marking.marker import mark

        return mark(page.model, page.script)
    model = unrolled_for(page.model, page.question)
    query = read_query(model, page.question)
    typed = [unknown_text(model, unknown) for unknown, _ in query.clauses.changes]
    if page.value and page.entry not in typed and "with" in form_of(query.question).clauses:
        model = replace(model, notes=(*model.notes, _change(page)))
    return Answer.to(pose(model, query.clauses, page.settings(seconds)), query.question)


def _report(page: PageState, answer: Answer) -> Report:
    """Marked working has no notes of its own, but its verdicts are for the slider's number too."""
    written = answer.report(notation=page.notation, full=page.full)
    if not (page.marking and page.value):
        return written
    return Report(lambda figures: Document((*written.write(figures).blocks, Paragraph(f"Note: {_change(page)}."))))


def _change(page: PageState) -> str:
    return f"{page.entry} is changed to {exact_text(page.number)}"


def _narrowed(block: Block, room: int) -> list[Block]:
    """A ranking that would be unfolded into a list, even without its bars, is tried as two tables."""
    if isinstance(block, Conclusion):
        return [Conclusion(tuple(part for each in block.body for part in _narrowed(each, room - _INSET)))]
    if not (isinstance(block, Tabular) and block.header[:1] == ("entry",) and block.rows):
        return [block]
    kept = [at for at, cell in enumerate(block.rows[0]) if not isinstance(cell, Bar)]
    if fitted(only(block, kept), room, breadth):
        return [block]
    middle = len(kept) // 2 + 1
    halves = [only(block, kept[:middle]), only(block, [0, *kept[middle:]])]
    return [*halves] if all(fitted(half, room, breadth) for half in halves) else [block]


def _result_first(blocks: tuple[Block, ...], heading: int, title: str) -> tuple[Block, ...]:
    """The last conclusion, with the remarks after it, goes just below the `heading` blocks."""
    at = max((at for at, block in enumerate(blocks) if isinstance(block, Conclusion)), default=heading)
    between = (Heading(title, 3),) if title and at > heading else ()
    return (*blocks[:heading], *blocks[at:], *between, *blocks[heading:at])


def _ranked(page: PageState, answer: Answer) -> list[dict[str, str] | None]:
    """A letter, a utility and one slice's entry have no slider."""
    if answer._solved.home.module != "ranking" or page.model.template:
        return []
    from symbn.questions.sensitivity.ranking import SHOWN, Ranking

    ranking, model = answer._solved.result, page.model
    assert isinstance(ranking, Ranking)
    rows = answer._settled(lambda: ranking.leading(ranking.count if page.full else SHOWN))
    return [
        {"entry": unknown_text(model, entry), "table": table_name(model, entry.variable)}
        if isinstance(entry, Entry) and entry.variable < len(model.names)
        else None
        for entry, _ in rows
    ]
