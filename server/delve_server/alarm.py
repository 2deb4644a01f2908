"""A timer that is cheap to set again and again."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable


class Alarm:
    """Calls a function at a time that is usually put off before it comes.

    Putting it off leaves the event loop's own timer as it is, since replacing that costs as much as a move.
    """

    def __init__(self, callback: Callable[[], object]) -> None:
        self.when = math.inf
        """On the loop's clock. Infinity is never."""
        self._callback, self._loop = callback, asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._wakes_at = math.inf

    def set(self, when: float) -> None:
        self.when = when
        if when < self._wakes_at:
            if self._timer:
                self._timer.cancel()
            self._timer, self._wakes_at = self._loop.call_at(when, self._wake), when

    def close(self) -> None:
        """Releases the loop's timer."""
        if self._timer:
            self._timer.cancel()
        self._timer, self.when, self._wakes_at = None, math.inf, math.inf

    def _wake(self) -> None:
        is_due, self._wakes_at = self.when <= self._wakes_at, math.inf
        if is_due:
            self._callback()
        else:
            self.set(self.when)
