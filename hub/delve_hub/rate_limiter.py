"""Limits how often each caller may do something."""

from __future__ import annotations

import math
import time
from collections import OrderedDict
from collections.abc import Callable

from delve_games.durations import format_duration
from delve_server.refusals import OverLimitError


class RateLimiter:
    """A token bucket for each key, such as a client address. An empty one refills evenly over `seconds`."""

    def __init__(
        self, capacity: int, seconds: float, what: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """`what` is the plural that a refusal uses for the things counted."""
        self._capacity, self._seconds, self._what, self._clock = capacity, seconds, what, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()
        """When each was last used, and the tokens then left. The least recently used comes first."""

    def check(self, key: str) -> float:
        """Returns the tokens in a key's bucket. Raises OverLimitError if there is not a whole one."""
        now, rate = self._clock(), self._capacity / self._seconds
        used_at, left = self._buckets.get(key, (now, self._capacity))
        if (tokens := min(self._capacity, left + (now - used_at) * rate)) < 1:
            limit = f"{self._capacity:,} {self._what} in {format_duration(self._seconds)}"
            wait = format_duration(math.ceil((1 - tokens) / rate))
            raise OverLimitError(f"That is over the limit of {limit}. Wait {wait}.")
        return tokens

    def take(self, key: str | None) -> None:
        """Uses one token, or raises OverLimitError. None, the address of this machine, has no limit."""
        if key is None:
            return
        tokens, now = self.check(key), self._clock()
        self._buckets[key] = now, tokens - 1
        self._buckets.move_to_end(key)
        while now - next(iter(self._buckets.values()))[0] > self._seconds:  # It is full again.
            self._buckets.popitem(last=False)
