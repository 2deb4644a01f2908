"""The full screen: it is drawn again whenever something changes, and answers single keys."""

from __future__ import annotations

import contextlib
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import TypeVar

from rich.control import Control
from rich.segment import Segment, Segments
from rich.text import Text

from delve_clients.drawing.board import Choice
from delve_clients.play import keyboard as keys
from delve_clients.play.frames import MIN_HEIGHT, MIN_WIDTH, Entry, Frames, Prompt, Rows
from delve_clients.play.front import (
    SLOW_SECONDS,
    WHY_SLOW,
    Command,
    LeftError,
    Menu,
    commands_at,
)
from delve_clients.play.link import POLL_SECONDS
from delve_clients.play.picking import ChoicePicker, Picker
from delve_clients.play.sitting import Sitting
from delve_clients.play.telling import Decision, Telling
from delve_clients.terminal import console, plain
from delve_games.background import in_thread
from delve_games.game import Line

T = TypeVar("T")
TITLE = "Delve Arena"
MAX_TYPED = 200
FRAME_BEGINS, FRAME_ENDS = "\x1b[?2026h", "\x1b[?2026l"
"""A terminal that knows these shows what is between them all at once."""
_QUICK_SECONDS = 0.3
"""A wait shorter than this is not shown."""
_PICKING = (("↑↓", "choose"), ("Enter", "go"))
_ON_MAP = "The arrow keys move [●] over the squares that are in reach."
_WRONG_KEY = "That key does nothing here. Use ↑ ↓ or a number, and then Enter."


@contextlib.contextmanager
def full_screen() -> Iterator[Screen]:
    keyboard = keys.Keyboard(sys.stdin.fileno())
    # Stopped, it would leave the shell a terminal with no cursor. Quitting loses nothing.
    usual = signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    try:
        with keyboard.unbuffered(), console().screen():
            yield Screen(keyboard)
    finally:
        signal.signal(signal.SIGTSTP, usual)


class Screen:
    def __init__(self, keyboard: keys.Keyboard) -> None:
        self._keyboard, self._console = keyboard, console()
        self._shown: Rows = []
        self._size = self._console.size
        self._alert = ""
        self._picker: ChoicePicker | None = None
        self._backdrop: Telling | None = None

    def _paint(self, rows: Rows) -> None:
        """Writes the rows that have changed. No text gets past here with a control code in it."""
        if self._size != self._console.size:
            self._size, self._shown = self._console.size, []
            self._console.clear()
        width, height = self._size
        if width < MIN_WIDTH or height < MIN_HEIGHT:
            need = (
                f"This needs {MIN_WIDTH} columns and {MIN_HEIGHT} rows. Enlarge the window, or use --plain."
            )
            rows = self._console.render_lines(Text(need))[:height]
        with self._console.capture() as frame:
            for y, row in enumerate(rows):
                if self._shown[y : y + 1] != [row]:
                    self._console.control(Control.move_to(0, y))
                    self._console.print(Segments(Segment(plain(s.text).plain, s.style) for s in row), end="")
        if text := frame.get():
            print(FRAME_BEGINS + text + FRAME_ENDS, end="", file=self._console.file, flush=True)
        self._shown = rows

    def _watch(
        self, frame: Callable[[Frames], Rows], until: Callable[[], bool] = lambda: False
    ) -> str | None:
        """Shows a frame until a key is pressed, and returns that, or until there is something else to do."""
        painted = None
        while True:
            if painted != (now := (self._console.size, int(2 * time.monotonic()))):
                painted = now
                self._paint(frame(Frames(self._console)))
            if until():
                return None
            if key := self._keyboard.read(POLL_SECONDS):
                self._alert = ""
                return key

    def _over_backdrop(self, frames: Frames, prompt: Prompt, intro: Sequence[Line] = ()) -> Rows:
        prompt = prompt._replace(alert=prompt.alert or self._alert)
        if self._backdrop and self._backdrop.view is not None:
            return frames.table(self._backdrop, self._backdrop.scene, prompt)
        return frames.page(TITLE, frames.prose([*intro, Line("")] if intro else []), prompt)

    def menu(self, menu: Menu) -> int:
        picker, self._backdrop = Picker(len(menu.items), menu.default), menu.over
        hints = [*_PICKING, *[("Esc", "back")] * (menu.back is not None), ("q", "quit")]

        def frame(frames: Frames) -> Rows:
            alert = _WRONG_KEY if picker.is_confused else self._alert
            remark = "\n".join(line.text for line in menu.intro) if menu.over else ""
            prompt = Prompt(
                menu.question, [Entry(*item) for item in menu.items], picker.at, hints, remark, alert
            )
            if not menu.chart:
                return self._over_backdrop(frames, prompt, menu.intro)
            picture = frames.chart(menu.chart, menu.marks)
            body = frames.prose(menu.intro[:1]) + picture + frames.prose([*menu.intro[1:], Line("")])
            return frames.page(TITLE, body, prompt)

        while (key := self._watch(frame) or "").lower() != Command.QUIT.value:
            if key == keys.ESCAPE and menu.back is not None:
                return menu.back
            if picker.press(key):
                return picker.at
        raise LeftError

    def conclude(self, result: Menu) -> None:
        self.menu(result)

    def ask(self, question: str, default: str = "") -> str:
        typed = ""

        def frame(frames: Frames) -> Rows:
            entry = Entry(f"{typed[-60:]}_", f"or just Enter, for {default}" if default and not typed else "")
            prompt = Prompt(question, [entry], keys=[("Enter", "go"), ("Esc", "back")], is_numbered=False)
            return self._over_backdrop(frames, prompt)

        while (key := self._watch(frame) or "") != keys.ENTER:
            if key == keys.ESCAPE:
                return ""
            typed = typed[:-1] if key == keys.BACKSPACE else (typed + key * (len(key) == 1))[:MAX_TYPED]
        return typed.strip() or default

    def wait(self, doing: str, work: Callable[[], T], *, may_compile: bool = False) -> T:
        job, began = in_thread(work), time.monotonic()

        def frame(frames: Frames) -> Rows:
            question, remark = _lasting(doing, began, may_compile=may_compile)
            return self._over_backdrop(frames, Prompt(question, keys=[("q", "quit")], remark=remark))

        futures.wait([job], _QUICK_SECONDS)
        while not job.done():
            if self._watch(frame, job.done) == Command.QUIT.value:
                raise LeftError
        return job.result()

    def note(self, text: str) -> None:
        self._alert = text

    def read(self, title: str, lines: Sequence[Line], *, from_end: bool = False) -> None:
        self._scroll(title, lambda frames: frames.prose(lines), sys.maxsize * from_end)

    def survey(self, telling: Telling) -> None:
        self._scroll("The whole board", lambda frames: frames.rows(telling.board.in_full(telling.scene)), 0)

    def _scroll(self, title: str, body: Callable[[Frames], Rows], first: int) -> None:
        def frame(frames: Frames) -> Rows:
            nonlocal first
            rows, room = body(frames), frames.height - 2
            first = max(min(first, len(rows) - room), 0)
            place = f"lines {first + 1} to {first + room} of {len(rows)}" if len(rows) > room else ""
            hints = [("↑↓", "scroll"), ("Space", "next page")] * bool(place) + [("Enter", "back")]
            return frames.reading(title, rows[first:], Prompt(place, keys=hints))

        page = self._size.height - 3
        steps = {keys.UP: -1, keys.DOWN: 1, keys.PAGE_UP: -page, keys.PAGE_DOWN: page, " ": page}
        while (key := self._watch(frame)) in steps:
            first += steps[key]

    def attend(self, sitting: Sitting, seconds: float, waiting: Sequence[Line] = ()) -> Command | None:
        self._backdrop, began, table = sitting.telling, time.monotonic(), sitting.table
        commands = commands_at(sitting, is_choosing=False)
        hints = [("Space", "faster")] * bool(sitting.telling) + [(each.value, each.word) for each in commands]

        def frame(frames: Frames) -> Rows:
            question, remark = "...", ""
            if not sitting.telling:
                question = "Waiting for the table to fill"
            elif not seconds and (mover := sitting.mover) is not None:
                is_bot = sitting.table.chairs[mover].is_bot
                question, remark = _lasting(f"Waiting for {sitting.names[mover]}", began, may_compile=is_bot)
            return self._over_backdrop(
                frames, Prompt(question, keys=hints, remark=sitting.trouble or remark), waiting
            )

        def is_over() -> bool:
            if seconds:
                return time.monotonic() - began > seconds
            return sitting.has_news or sitting.table is not table

        while key := self._watch(frame, is_over):
            if command := _command(key, commands):
                return command
            if key == " " and seconds:
                break
        return None

    def choose(self, sitting: Sitting, decision: Decision) -> Choice | Command | None:
        telling = self._backdrop = sitting.telling
        assert telling
        picker = self._picker if self._picker and self._picker.is_for(decision) else ChoicePicker(decision)
        self._picker, commands = picker, commands_at(sitting, is_choosing=True)

        def frame(frames: Frames) -> Rows:
            prompt = _choosing(picker, commands)
            scene = telling.scene._replace(choices=decision.choices, focus=picker.focus)
            return frames.table(
                telling, scene, prompt._replace(alert=prompt.alert or self._alert or sitting.trouble)
            )

        while key := self._watch(frame, lambda: sitting.has_news):
            if answer := _command(key, commands) or picker.press(key):
                return answer
        return None


def _command(key: str, commands: Sequence[Command]) -> Command | None:
    return next((command for command in commands if command.value == key.lower()), None)


def _lasting(doing: str, began: float, *, may_compile: bool) -> tuple[str, str]:
    seconds = int(time.monotonic() - began)
    return f"{doing} ...{f' {seconds} s' * (seconds > 1)}", WHY_SLOW * (
        may_compile and seconds >= SLOW_SECONDS
    )


def _choosing(picker: ChoicePicker, commands: Sequence[Command]) -> Prompt:
    decision = picker.decision

    def entry(choice: Choice) -> Entry:
        chance = decision.chance(choice)
        return Entry(
            choice.text, choice.note, chance and f"{'★ ' * (choice is decision.best)}{chance} to win"
        )

    clock = "" if decision.seconds_left is None else f"  [{decision.seconds_left} s left]"
    hints = [(command.value, command.word) for command in commands]
    if picker.on_map:
        hints = [("←↑↓→", "square"), ("Enter", "go"), ("Esc", "back to the list"), *hints[:2]]
        return Prompt(
            f"Where to?{clock}", [entry(picker.on_map)], keys=hints, remark=_ON_MAP, is_numbered=False
        )
    entries = [entry(choice) for choice in decision.listed]
    entries += [Entry("Pick a square on the map", "or press → at any time")] * bool(decision.squares)
    alert = _WRONG_KEY * picker.rows.is_confused
    return Prompt(
        decision.question + clock, entries, picker.rows.at, [*_PICKING, *hints], decision.tip, alert
    )
