"""What a worker does for the page. Each request carries the page's whole state, so no worker has to remember any."""

import json
import re
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from symbn.collector import uncollected
from symbn.document.graphics.pictures import svg
from symbn.errors import SymbnError
from symbn.language.questions import read_query
from symbn.language.time import unrolled_for
from symbn.model.model import Model
from symbn.shells import sources
from symbn.shells.suggestions import suggested_questions
from symbn.shells.web import answers, entries, posteriors
from symbn.shells.web.state import PageState, read_state

# The library advises keywords and options. Here each becomes the page's own control, or goes if there is none.
_ADVICE = {
    r"`normalize=True`": "“Normalize”",
    r"`exact=False`": "turning “Exact” off",
    r"--full(?= shows| lists)": "“In full”",
    r"-o ranking\.csv writes": "“In full” shows",
    r",? (or |and )?(allow )?more (with )?`(seconds|memory)=`|, and `symbn check` lists the others": "",
    r"Allow\.": "Ask something smaller.",
}


class Request(NamedTuple):
    """The body is the page's state as JSON or, for the jobs `open` and `open-normalized`, the file with this name."""

    job: str
    body: bytes
    name: str = ""


class Reply(NamedTuple):
    body: bytes
    media: str = "application/json"
    status: int = 200


def reply_to(request: Request, seconds: float, log: str) -> Reply:
    """A reply, whatever goes wrong. `log` says where the user can see standard error."""
    try:
        return run(request, seconds)
    except SymbnError as error:
        return failure(error)
    except MemoryError:
        return failure(SymbnError("out of memory"))
    except Exception as error:
        traceback.print_exc()
        cause = f"symbn itself failed, with {type(error).__name__}"
        return failure(SymbnError(cause, hint=f"{log} has the details."), 500)


def run(request: Request, seconds: float) -> Reply:
    if request.job in ("open", "open-normalized"):
        normalize = request.job != "open"
        opened = sources.from_bytes(request.body, request.name, normalize=normalize)
        return _json(opened._replace(notes=tuple(map(_advised, opened.notes)))._asdict())
    page = read_state(request.body)
    match request.job:
        case "network":
            return _json(_describe(page.written, page.question))
        case "posteriors":
            return _json(posteriors.posteriors(page, seconds))
        case "follow":
            return _json(posteriors.with_evidence(page))
        case "table":
            return _json(entries.table(page))
        case "curve":
            return _json(entries.curve(page))
        case "convert":
            return _json(entries.converted(page))
        case "answer" | "mark":
            shown = answers.shown(replace(page, marking=request.job == "mark"), seconds)
            return _json(shown | {"html": _advised(_unstyled(str(shown["html"])))})
        case "latex":
            return _json({"latex": answers.report(page, seconds).latex()})
        case "pdf":
            return Reply(answers.report(page, seconds).pdf(), "application/pdf")
    return failure(SymbnError(f"there is no job {request.job}"), 404)


def failure(error: SymbnError, status: int = 200) -> Reply:
    """A user's mistake is a reply like any other. Its place counts characters as Python does."""
    fields: dict[str, object] = {"cause": error.cause, "hint": _advised(error.hint)}
    if place := error.place:
        fields |= {"line": place.line, "column": place.column, "length": place.length, "excerpt": place.excerpt()}
    return _json({"error": fields | {"normalizable": "`normalize=True`" in error.hint}})._replace(status=status)


def warm_up() -> None:
    """Load the grammar before the first click has to."""
    read_query(PageState("P(A) = 0.5").model, "P(A)")


def _json(fields: Mapping[str, object]) -> Reply:
    return Reply(json.dumps(fields).encode())


def _advised(text: str) -> str:
    for pattern, words in _ADVICE.items():
        text = re.sub(pattern, words, text)
    return text


def _unstyled(markup: str) -> str:
    """A picture's own style is for when it is a file, and the page's policy allows none. Names are escaped."""
    return re.sub("<style>[^<]*</style>", "", markup)


@uncollected()
def _describe(model: Model, question: str) -> dict[str, object]:
    """`table` is the one to show first: the first that the question names, or that a suggested one does."""
    tables = {name: entries.table_name(model, at) for at, name in enumerate(model.names)}
    questions = _proposed(model) or suggested_questions(model)
    words = re.split(r"[\s(),|=]+", " ".join([question, *questions]))
    return {
        "svg": _unstyled(svg(posteriors.cards(model))),
        "variables": [
            {"name": own.name, "states": own.states, "decision": own.decision, "table": tables[own.name]}
            for own in model.variables
        ],
        "facts": len(model.facts),
        "arcs": 0 if model.facts else sum(child not in model.in_joints for _, child in model.graph.arcs),
        "notes": list(map(_advised, model.notes)),
        "questions": questions,
        "table": next(filter(None, map(tables.get, [*words, *tables])), ""),
    }


def _proposed(model: Model) -> list[str]:
    """The questions in the text's comments, as in `# Try: P(A); P(A | B)`, as far as they still fit the network."""
    questions = []
    for question in ";".join(re.findall(r"(?m)^# Try: (.*)", model.text)).split(";"):
        with suppress(SymbnError):
            read_query(unrolled_for(model, question), question)
            questions.append(question.strip())
    return questions
