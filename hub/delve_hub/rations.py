"""How often an address may do what is costly."""

from __future__ import annotations

import math
import time

from delve_games.durations import format_duration
from delve_server.refusals import OverLimitError

_ADDRESSES_KEPT = 10_000


class Ration:
    """So many of something at once for each address, made good again over so many seconds."""

    def __init__(self, most: int, seconds: float, what: str) -> None:
        self._most, self._seconds, self._what = most, seconds, what
        self._whole_at: dict[str, float] = {}
        self._tidy_at = _ADDRESSES_KEPT

    def check(self, address: str) -> None:
        """Raises OverLimitError if the address has none left."""
        wait = self._whole_at.get(address, 0.0) - time.monotonic() - self._seconds * (1 - 1 / self._most)
        if address in self._whole_at and wait > 0:
            raise OverLimitError(
                f"That is over the limit of {self._most} {self._what} in {format_duration(self._seconds)}. "
                f"Wait {format_duration(math.ceil(wait))}."
            )

    def take(self, address: str | None) -> None:
        """Checks, and uses one. This machine is not rationed."""
        if address is None:
            return
        self.check(address)
        now = time.monotonic()
        self._whole_at[address] = max(self._whole_at.get(address, now), now) + self._seconds / self._most
        if len(self._whole_at) >= self._tidy_at:
            self._whole_at = {other: at for other, at in self._whole_at.items() if at > now}
            self._tidy_at = max(_ADDRESSES_KEPT, 2 * len(self._whole_at))
