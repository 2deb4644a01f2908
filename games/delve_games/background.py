"""Runs work apart from its caller: in a thread of its own, or in a task that outlasts a cancellation."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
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


async def delaying_cancellation(work: Awaitable[T]) -> T:
    """Awaits clean-up that must finish. If the caller is cancelled meanwhile, that is raised afterwards.

    `asyncio.shield` would raise at once, and the event loop might then close before the work is done.
    """
    task, cancellation = asyncio.ensure_future(work), None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        raise cancellation
    return task.result()
