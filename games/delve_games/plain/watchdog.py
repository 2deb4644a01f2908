"""Interrupts a call of a game's method that never returns, which would otherwise hold up every match."""

from __future__ import annotations

import ctypes
import functools
import sys
import threading
import time
from types import CodeType, FrameType

MAX_CALL_SECONDS = 10.0
"""Of the processor's time, so that neither a debugger nor a busy machine counts against a game."""
_PAUSE_SECONDS = 0.5


class CallTooLong(BaseException):
    """Is raised inside a call that has passed the limit. A game's own `except Exception` lets it through."""


@functools.cache
def watch_calls_of(function: CodeType) -> None:
    """Starts to watch, in every thread, each call of this function. That costs the calls nothing."""
    threading.Thread(target=_watch, args=[function], name="game-watchdog", daemon=True).start()


def _watch(function: CodeType) -> None:
    first_seen: dict[FrameType, float] = {}
    while True:
        time.sleep(_PAUSE_SECONDS)
        now, earlier, first_seen = time.process_time(), first_seen, {}
        for thread, innermost in sys._current_frames().items():
            frame: FrameType | None = innermost
            while frame and frame.f_code is not function:
                frame = frame.f_back
            if frame and now - first_seen.setdefault(frame, earlier.get(frame, now)) > MAX_CALL_SECONDS:
                del first_seen[frame]
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread), ctypes.py_object(CallTooLong)
                )
