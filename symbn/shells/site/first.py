"""The replies that a first visit asks for, which the site holds so that it need not wait for the engine."""

import json

from msgspec.structs import asdict

from symbn import limits
from symbn.shells.web import jobs
from symbn.shells.web.state import read_state

# The widths that the answer is laid out for, in digits. The page takes the first that fits.
_ROOMS = 100, 72, 56, 44, 36, 0


def first_visit(text: str) -> dict[str, object]:
    """Each reply comes with its job and the whole state that it is for. The page uses it for no other state."""
    replies = []

    def prepare(job: str, **fields: object) -> bytes:
        body = json.dumps({"text": text, **fields}).encode()
        reply = jobs.reply_to(jobs.Request(job, body), limits.PAGE_SECONDS, "Standard error").body
        if "error" not in (found := json.loads(reply)):
            replies.append({"job": job, "state": asdict(read_state(body)) | {"text": None}, "reply": found})
        return reply

    network = json.loads(prepare("network"))
    question, variable = network["questions"][0], network["table"]
    for job in "posteriors", "table":
        prepare(job, question=question, variable=variable)
    for room in _ROOMS:
        prepare("answer", question=question, variable=variable, room=room)
    return {"text": text, "replies": replies}
