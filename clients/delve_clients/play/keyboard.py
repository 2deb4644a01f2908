"""Keys as they are pressed. A key is its character, or one of the names here."""

from __future__ import annotations

import codecs
import contextlib
import os
import re
import selectors
import termios
import time
import tty
import unicodedata
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from delve_clients.play.front_end import QuitError

UP, DOWN, LEFT, RIGHT, PAGE_UP, PAGE_DOWN = "up", "down", "left", "right", "page up", "page down"
ENTER, ESCAPE, BACKSPACE, TAB, SPACE, UNKNOWN = "enter", "escape", "backspace", "tab", " ", "unknown"
_NAMES = {
    **{
        f"\x1b{lead}{end}": name
        for lead in "[O"
        for end, name in zip("ABCD", (UP, DOWN, RIGHT, LEFT), strict=True)
    },
    **dict.fromkeys(("\r\n", "\r", "\n"), ENTER),
    **dict.fromkeys("\x7f\b", BACKSPACE),
    "\x1b[5~": PAGE_UP,
    "\x1b[6~": PAGE_DOWN,
    "\x1b": ESCAPE,
    "\t": TAB,
}
_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]?|\x1bO.|\r\n|.", re.DOTALL)
_UNFINISHED = re.compile(r"\x1b(O|\[[0-?]*)?\Z")
_SEQUENCE_SECONDS = 0.05
_END_OF_INPUT = "\x04"


class Press(NamedTuple):
    """A key, and the times between which it arrived. They are far apart if this process was busy."""

    key: str
    earliest: float
    latest: float


def keys_in(text: str) -> list[str]:
    return [
        _NAMES.get(key) or (UNKNOWN if unicodedata.category(key[0]) == "Cc" else key)
        for key in _KEY.findall(text)
    ]


class Keyboard:
    """A reader of keys from a terminal. An escape sequence that it does not know is one UNKNOWN key."""

    def __init__(self, file: int) -> None:
        self._file = file
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._pressed: deque[Press] = deque()
        self.quiet_at = time.monotonic()
        """The last time at which the terminal was seen to have no key to read."""

    @contextlib.contextmanager
    def unbuffered(self) -> Iterator[None]:
        usual = termios.tcgetattr(self._file)
        try:
            tty.setcbreak(self._file, termios.TCSANOW)
            yield
        finally:
            with contextlib.suppress(termios.error):  # The terminal may be gone.
                termios.tcsetattr(self._file, termios.TCSAFLUSH, usual)

    def read(self, seconds: float) -> Press | None:
        """Returns None if no key comes in that time."""
        return self._pressed.popleft() if self.peek(seconds) else None

    def peek(self, seconds: float) -> str | None:
        """Returns the next key and leaves it to be read, or returns None if none comes in that time."""
        if not self._pressed:
            text = self._receive(0) or self._receive(seconds)
            earliest = self.quiet_at
            while _UNFINISHED.search(text) and (rest := self._receive(_SEQUENCE_SECONDS)):
                text += rest
            self._pressed += (Press(key, earliest, time.monotonic()) for key in keys_in(text))
        return self._pressed[0].key if self._pressed else None

    def _receive(self, seconds: float) -> str:
        began = time.monotonic()
        with selectors.DefaultSelector() as selector:
            selector.register(self._file, selectors.EVENT_READ)
            if not selector.select(seconds):
                self.quiet_at = began + seconds
                return ""
        with contextlib.suppress(OSError):
            if (data := os.read(self._file, 1024)) and _END_OF_INPUT.encode() not in data:
                return self._decoder.decode(data)
        raise QuitError
