"""The time that each seat has."""

from __future__ import annotations

from dataclasses import dataclass

from delve_games.durations import MAX_SECONDS
from delve_games.errors import InputError


@dataclass(frozen=True)
class Clock:
    """A time control: seconds for each move, and a bank for a seat's whole match. 0 is no such limit."""

    move: float = 0.0
    bank: float = 0.0
    increment: float = 0.0
    """Added to the bank after each move."""

    def __post_init__(self) -> None:
        if not all(0 <= seconds <= MAX_SECONDS for seconds in (self.move, self.bank, self.increment)):
            raise InputError("Each time on a clock must be from 0 to 24 hours.")
        if self.increment and not self.bank:
            raise InputError("An increment is added to a bank. Give a bank too.")
