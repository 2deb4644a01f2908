"""Tells the keys that answer a question from those that were doubled, held, or typed before it was asked.

A terminal reports no key's release, so this goes by timing. Only the first key of an answer is doubted:
once a row has been marked, Enter takes it at once.
"""

from __future__ import annotations

import math
from collections.abc import Container

from delve_clients.play.keyboard import ENTER, SPACE, Keyboard, Press

DOUBLE_SECONDS = 0.3
"""The same key again within this time is a double press, or a held key's repeat."""
REACTION_SECONDS = 0.25
"""Nobody reads a question and answers it in less."""
TAPPING_SECONDS = 0.8
"""Whoever taps Enter to hurry the game along does so at least this often."""
HOLD_DELAY_SECONDS, HOLD_REPEAT_SECONDS = 1.1, 0.095
"""A held key starts to repeat within the first of these times, and then repeats within the second."""
TOO_EARLY = "That came too early to be an answer. Pause, and then answer again."


class KeyGuard:
    """A filter on a keyboard, which passes only the keys that were meant for what is on the screen."""

    def __init__(self, keyboard: Keyboard) -> None:
        self._keyboard = keyboard
        self._last = Press("", -math.inf, -math.inf)
        self._asked_at = -math.inf
        self._has_begun = False
        """Whether a key of the present answer has been passed."""
        self._early_key = ""
        """The last key that was pressed too early, until one is passed."""
        self._is_typing_ahead = False
        """Whether that key belongs to a quick run of keys with a number, a letter or an arrow in it."""
        self.was_early = False
        """Whether the last call of `read_answer` dropped a key that the person may have expected to count."""

    def begin_question(self) -> None:
        """Drops whatever has been typed so far. Call it just before a question is shown."""
        self.read_ahead(0)
        self._asked_at, self._has_begun = self._keyboard.quiet_at, False

    def read_answer(self, seconds: float) -> str | None:
        """Returns the next key of the answer, or None if none comes in that time or it is dropped."""
        self.was_early = False
        if not (press := self._keyboard.read(seconds)):
            return None
        if not self._has_begun:
            if self._is_double(press) or self._is_held(press):
                self._last = press
                return None
            if self._is_early(press):
                self.was_early = True
                self._drop(press)
                return None
        self._last = press
        if press.key == ENTER:  # It may lead to a second question on the same screen.
            self._asked_at = press.latest
        if press.key != SPACE:
            self._has_begun = press.key != ENTER
            self.forget_early_keys()
        return press.key

    def read_command(self, seconds: float, commands: Container[str]) -> str | None:
        """Reads a key while nothing is asked. Returns Space, or one of `commands` that is not a repeat."""
        if not (press := self._keyboard.read(seconds)):
            return None
        if press.key != SPACE and press.key.lower() not in commands:
            self._drop(press)
            return None
        is_repeat = press.key != SPACE and (self._is_double(press) or self._is_held(press))
        self._last = press
        return None if is_repeat else press.key

    def read_ahead(self, seconds: float) -> list[str]:
        """Returns all the keys that have been typed while nothing is asked, waiting so long for the first."""
        keys: list[str] = []
        while press := self._keyboard.read(0 if keys else seconds):
            self._drop(press)
            keys.append(press.key)
        return keys

    def forget_early_keys(self) -> None:
        """Call this if the keys that were read ahead turn out to be a command."""
        self._early_key, self._is_typing_ahead = "", False

    def _gap(self, press: Press) -> float:
        return press.earliest - self._last.latest

    def _is_double(self, press: Press) -> bool:
        return press.key == self._last.key and self._gap(press) < DOUBLE_SECONDS

    def _is_held(self, press: Press) -> bool:
        """A held key's first repeat looks like a new press, until the second repeat comes."""
        if press.key != self._last.key or self._gap(press) > HOLD_DELAY_SECONDS:
            return False
        return self._keyboard.peek(HOLD_REPEAT_SECONDS) == press.key

    def _goes_on_typing_ahead(self, press: Press) -> bool:
        return self._is_typing_ahead and self._gap(press) < DOUBLE_SECONDS

    def _is_early(self, press: Press) -> bool:
        if self._goes_on_typing_ahead(press):
            return True
        if press.key != ENTER:
            return False
        if self._early_key not in ("", ENTER):  # The key was dropped, so Enter would take another row.
            return True
        is_tapping = self._early_key == ENTER and self._gap(press) < TAPPING_SECONDS
        return is_tapping or press.earliest - self._asked_at < REACTION_SECONDS

    def _drop(self, press: Press) -> None:
        if press.key != SPACE and not self._is_double(press):
            self._is_typing_ahead = press.key != ENTER or self._goes_on_typing_ahead(press)
            self._early_key = press.key
        self._last = press
