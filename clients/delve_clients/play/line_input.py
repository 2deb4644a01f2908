"""The lines that plain mode prints and reads. Only a script may answer before it is asked."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Container
from typing import Protocol

from delve_clients.play.front_end import QuitError
from delve_clients.play.key_guard import TOO_EARLY, KeyGuard
from delve_clients.play.keyboard import ENTER, Keyboard
from delve_clients.play.rpc import POLL_SECONDS
from delve_clients.terminal import plain

MAX_LINE = 4096


def say(*lines: str, end: str = "\n") -> None:
    for line in lines:
        print(plain(line).plain, end=end, flush=True)


def is_at_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


class LineInput(Protocol):
    """A source of plain mode's answers. Any method raises QuitError at the end of the input."""

    def read_answer(self, prompt: str, stays_open: Callable[[], bool]) -> str | None:
        """Prints a prompt, and returns the line that answers it. Returns None once `stays_open` is false."""

    def read_command(self, seconds: float, commands: Container[str]) -> str:
        """Waits while nothing is asked. Returns any line that was typed, in lower case."""


class ScriptInput:
    """The LineInput of a pipe or a file, whose every line answers the next question."""

    def read_answer(self, prompt: str, stays_open: Callable[[], bool]) -> str | None:
        say(prompt, end=" ")
        line = sys.stdin.buffer.readline(MAX_LINE) if sys.stdin else b""
        rest = line
        while len(rest) == MAX_LINE and not rest.endswith(b"\n"):  # Skip the rest of an overlong line.
            rest = sys.stdin.buffer.readline(MAX_LINE)
        say("")
        if not line:
            raise QuitError
        return line.decode(sys.stdin.encoding, errors="replace").strip()

    def read_command(self, seconds: float, commands: Container[str]) -> str:
        time.sleep(seconds)
        return ""


class TerminalInput:
    """The LineInput of a terminal, which drops the lines that a KeyGuard does not pass."""

    def __init__(self) -> None:
        self._keyboard = Keyboard(sys.stdin.fileno())
        self._guard = KeyGuard(self._keyboard)

    def read_answer(self, prompt: str, stays_open: Callable[[], bool]) -> str | None:
        with self._keyboard.unbuffered():  # The terminal then hands over a line that is half typed, too.
            self._guard.begin_question()
        say(prompt, end=" ")
        keys: list[str] = []
        while keys or stays_open():
            if (key := self._guard.read_answer(POLL_SECONDS)) == ENTER:
                return _text_of(keys)
            if key:
                keys.append(key)
            elif self._guard.was_early and not self._keyboard.peek(0):
                say(TOO_EARLY, end=" ")
        say("")
        return None

    def read_command(self, seconds: float, commands: Container[str]) -> str:
        typed = _text_of([key for key in self._guard.read_ahead(seconds) if key != ENTER]).lower()
        if typed in commands:
            self._guard.forget_early_keys()
        return typed


def _text_of(keys: list[str]) -> str:
    return "".join(key if len(key) == 1 else "\ufffd" for key in keys).strip()
