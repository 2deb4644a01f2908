"""Interrupts a call of a game's method that never returns, which would otherwise hold up every match.

Python can interrupt a thread only between two of its instructions. So a game is given a `sleep` that wakes
often, and an `input` that refuses to wait.
"""

from __future__ import annotations

import ctypes
import functools
import sys
import threading
import time
from types import CodeType, FrameType, ModuleType
from typing import NoReturn

MAX_CALL_SECONDS = 10.0
"""Of the processor's time, so that a busy machine does not count against a game."""
MAX_WAIT_SECONDS = 30.0
"""For a call that uses little of it. The time in a debugger, or in a suspended process, does not count."""
_PAUSE_SECONDS = 0.5


class CallTooLong(BaseException):
    """Is raised inside a call that has passed a limit. A game's own `except Exception` lets it through."""


def refuse_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("a game cannot call `input`, since each move is given to `apply`")


def _sleep(seconds: float) -> None:
    while seconds > _PAUSE_SECONDS:
        time.sleep(_PAUSE_SECONDS)
        seconds -= _PAUSE_SECONDS
    time.sleep(seconds)


GAMES_TIME = ModuleType("time")
"""What a game gets from `import time`."""
vars(GAMES_TIME).update(vars(time), sleep=_sleep)


@functools.cache
def watch_calls_of(function: CodeType) -> None:
    """Starts to watch, in every thread, each call of this function. That costs the calls nothing."""
    threading.Thread(target=_watch, args=[function], name="game-watchdog", daemon=True).start()


def _watch(function: CodeType) -> None:
    calls: dict[FrameType, tuple[float, float]] = {}
    """The processor's time when each call was first seen, and the sum of the pauses since."""
    while True:
        time.sleep(_PAUSE_SECONDS)
        now, earlier, calls = time.process_time(), calls, {}
        for thread, innermost in sys._current_frames().items():
            if not (frame := _call_of(function, innermost)):
                continue
            began, waited = earlier.get(frame, (now, 0.0))
            if now - began > MAX_CALL_SECONDS or waited > MAX_WAIT_SECONDS:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread), ctypes.py_object(CallTooLong)
                )
            else:
                calls[frame] = began, waited + _PAUSE_SECONDS


def _call_of(function: CodeType, frame: FrameType | None) -> FrameType | None:
    """Returns the frame of the call that a thread is in, unless a debugger has stopped it there."""
    while frame and frame.f_code is not function:
        if frame.f_globals.get("__name__") in ("bdb", "_pydevd_bundle.pydevd_frame", "pydevd"):
            return None
        frame = frame.f_back
    return frame
