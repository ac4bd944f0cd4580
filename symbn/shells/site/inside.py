"""What runs inside Pyodide: a job in the browser's worker, and the compiling when a site is written."""

import py_compile
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from symbn.formats.loading import parse_model
from symbn.shells import sources
from symbn.shells.site.first import first_visit
from symbn.shells.web import jobs


class _Array(Protocol):
    """A typed array of JavaScript."""

    def to_bytes(self) -> bytes: ...


class _NotFetched(BaseException):
    """It passes every handler of errors, so that the job can start again when the library has come."""


class _OnDemand:
    """The last finder of modules, which is asked only for those that are absent."""

    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._modules:
            raise _NotFetched(name)


def begin(on_demand: Collection[str]) -> None:
    sys.meta_path.append(_OnDemand(on_demand))
    jobs.warm_up()


def work(job: str, body: _Array, name: str, seconds: float) -> dict[str, object]:
    """The reply, or the module that is `missing` for it."""
    request = jobs.Request(job, body.to_bytes(), name)
    try:
        return jobs.reply_to(request, seconds, "The browser's console")._asdict()
    except _NotFetched as error:
        return {"missing": error.args[0]}


def compile_all() -> None:
    """Turn symbn, and each module that a first answer imports, into bytecode. Lark leaves its tables in the cache."""
    first_visit(sources.example("burglary").text)
    parse_model("P(A) = 1 - 0.1")  # Formulas have a grammar of their own.
    imported = [getattr(module, "__file__", None) or "" for module in list(sys.modules.values())]
    paths = {name.replace("/lib/python314.zip/", "/stdlib/") for name in imported if name.endswith(".py")}
    undated = py_compile.PycInvalidationMode.UNCHECKED_HASH
    for path in sorted(paths.union(map(str, Path("/engine/symbn").rglob("*.py")))):
        py_compile.compile(path, f"{path}c", doraise=True, invalidation_mode=undated)
        Path(path).unlink()
