"""Runs work in a thread of its own, for callers that are not asynchronous."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
_STOP_SECONDS = 10


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Starts `work` in a daemon thread. Unlike an executor's thread, it does not delay the process's exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()  # A thread cannot be cancelled, so its future must not be.

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


@contextlib.contextmanager
def in_event_loop(coroutine: Coroutine[Any, Any, T]) -> Iterator[Future[T]]:
    """Runs a coroutine on a new event loop in its own thread.

    On leaving, the coroutine is cancelled if it has not finished, and has some seconds to clean up.
    """
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    task = loop.create_task(coroutine)

    def run() -> T:
        with runner:
            return loop.run_until_complete(task)

    ended = in_thread(run)
    try:
        yield ended
    finally:
        with contextlib.suppress(RuntimeError):  # The loop is closed if the coroutine has finished.
            loop.call_soon_threadsafe(task.cancel)
        with contextlib.suppress(TimeoutError):
            ended.exception(_STOP_SECONDS)


def run_to_end(coroutine: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but it also works where an event loop is already running, as in a notebook."""
    with in_event_loop(coroutine) as ended:
        return ended.result()
