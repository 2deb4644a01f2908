"""Work that goes on while the main thread attends to the person."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
POLL_SECONDS = 0.03
_STOP_SECONDS = 10


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's, this thread does not hold up the exit of a person who will not wait."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


@contextlib.contextmanager
def running(job: Coroutine[Any, Any, None]) -> Iterator[Future[None]]:
    """Runs a job in a thread of its own. On leaving, it is cancelled, and given time to tidy up."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(job)

    def run() -> None:
        with runner, contextlib.suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    ended = in_background(run)
    try:
        yield ended
    finally:
        with contextlib.suppress(RuntimeError):  # The loop is closed if the job has failed.
            loop.call_soon_threadsafe(task.cancel)
        with contextlib.suppress(TimeoutError):
            ended.exception(_STOP_SECONDS)
