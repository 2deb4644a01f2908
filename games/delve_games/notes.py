"""What bots say about their moves. It is users' text, so it is bounded and cleaned here."""

from __future__ import annotations

import re
from collections import Counter

MAX_NOTE = 1000
"""The most characters that are kept of one move's note."""
MAX_SEAT_NOTES = 64_000
"""After this many characters of notes in one match, a seat's later notes are left out."""
NO_MORE_NOTES = "[That is too many notes for one match. The rest are left out.]"

_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def clean_note(text: str) -> str:
    """Returns a note that is within `MAX_NOTE`, and has no control codes but tabs and line ends."""
    text = _UNSAFE.sub("", text).strip("\n").rstrip()
    return text if len(text) <= MAX_NOTE else f"{text[: MAX_NOTE - 1]}…"


class MatchNotes:
    """The notes of one match in play, within the limits."""

    __slots__ = ("_used", "by_decision")

    def __init__(self) -> None:
        self.by_decision: dict[int, str] = {}
        self._used: Counter[int] | None = None

    def add(self, seat: int, decision: int, text: str) -> None:
        """Keeps a note. A second one for the same decision goes on a new line."""
        if self._used is None:
            self._used = Counter()
        if self._used[seat] > MAX_SEAT_NOTES or not (text := clean_note(text)):
            return
        earlier = self.by_decision.get(decision, "")
        note = clean_note(f"{earlier}\n{text}")
        self._used[seat] += len(note) - len(earlier)
        self.by_decision[decision] = note if self._used[seat] <= MAX_SEAT_NOTES else NO_MORE_NOTES
