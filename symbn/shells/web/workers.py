"""Worker processes. A computation can only be stopped for certain by ending its process."""

import asyncio
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from typing import TypeVar

from symbn.errors import SymbnError, counted
from symbn.shells.web import jobs

T = TypeVar("T")
_AT_ONCE = 6
# An abandoned job is usually a short one that a newer click has overtaken, and its worker is worth keeping.
_SECONDS_OF_GRACE = 1.0


class _Worker:
    def __init__(self, seconds: float) -> None:
        context = get_context("spawn")
        self._connection, theirs = context.Pipe()
        self.process = context.Process(target=_work, args=(theirs, seconds), daemon=True)
        self.process.start()
        theirs.close()

    def exchange(self, request: jobs.Request) -> jobs.Reply | None:
        """None if the process ends first."""
        try:
            self._connection.send(request)
            reply: jobs.Reply = self._connection.recv()
        except (EOFError, OSError):
            return None
        return reply

    def end(self) -> None:
        self.process.kill()
        self.process.join()


class Workers:
    """One job a process, with a spare kept ready so that a heavy question delays nothing else."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._room = asyncio.Semaphore(_AT_ONCE)
        self._threads = ThreadPoolExecutor(_AT_ONCE)
        self._idle = [_Worker(seconds), _Worker(seconds)]
        self._busy: set[_Worker] = set()
        self._is_closed = False

    async def run(self, request: jobs.Request, abandoned: asyncio.Future[T]) -> jobs.Reply:
        """The job's reply, unless it is abandoned or passes the time limit."""
        async with self._room:
            if abandoned.done() or self._is_closed:
                return jobs.failure(SymbnError("the question was cancelled"))
            worker = self._take()
            pending = asyncio.get_running_loop().run_in_executor(self._threads, worker.exchange, request)
            either: list[asyncio.Future[jobs.Reply | None] | asyncio.Future[T]] = [pending, abandoned]
            await asyncio.wait(either, timeout=self._seconds, return_when=asyncio.FIRST_COMPLETED)
            if abandoned.done():
                await asyncio.wait([pending], timeout=_SECONDS_OF_GRACE)
            self._busy.discard(worker)
            if pending.done() and (reply := pending.result()) is not None:
                self._idle.append(worker)
                return reply
            worker.end()
            if pending.done():
                return jobs.failure(SymbnError("the computation was ended from outside, perhaps for lack of memory"))
            cause = f"stopped at the time limit of {counted(self._seconds, 'second')}"
            return jobs.failure(SymbnError(cause, hint="To allow longer, start symbn serve with --seconds."))

    def _take(self) -> _Worker:
        """The worker that was used last, which has the network already parsed."""
        self._idle = [worker for worker in self._idle if worker.process.is_alive()]
        while len(self._idle) < 2:
            self._idle.insert(0, _Worker(self._seconds))
        self._busy.add(worker := self._idle.pop())
        return worker

    def close(self) -> None:
        self._is_closed = True
        for worker in [*self._idle, *self._busy]:
            worker.end()


def _work(connection: "Connection[jobs.Reply, jobs.Request]", seconds: float) -> None:
    # Ctrl-C reaches the whole process group. The server decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    jobs.warm_up()
    with suppress(EOFError, OSError):
        while True:
            connection.send(jobs.reply_to(connection.recv(), seconds, "The terminal that runs symbn serve"))


def _end_with_server() -> None:
    """Even if the server is killed while this process is computing."""
    server = parent_process()
    assert server is not None
    server.join()
    os._exit(0)
