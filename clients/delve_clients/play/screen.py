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
from delve_clients.play.frames import MIN_HEIGHT, MIN_WIDTH, Frames, Prompt, Rows
from delve_clients.play.front_end import SLOW_SECONDS, WHY_SLOW, Command, Item, Menu, QuitError, commands_for
from delve_clients.play.picking import ChoicePicker, Picker
from delve_clients.play.rpc import POLL_SECONDS
from delve_clients.play.table_client import TableClient
from delve_clients.play.transcript import Decision, Transcript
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
_SCROLLING = (("↑↓", "scroll"), ("Space", "next page"))
_BACK, _QUIT = ("Esc", "back"), ("q", "quit")
_ON_MAP = "The arrow keys move [●] over the squares that are in reach."
_WRONG_KEY = "That key does nothing here. Use ↑ ↓ or a number, and then Enter."


@contextlib.contextmanager
def full_screen() -> Iterator[Screen]:
    keyboard = keys.Keyboard(sys.stdin.fileno())
    # Ctrl-Z is ignored, because it would leave the shell with no cursor. Quitting loses nothing.
    usual = signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    try:
        with keyboard.unbuffered(), console().screen():
            yield Screen(keyboard)
    finally:
        signal.signal(signal.SIGTSTP, usual)


class Screen:
    """The full-screen front end."""

    def __init__(self, keyboard: keys.Keyboard) -> None:
        self._keyboard, self._console = keyboard, console()
        self._shown: Rows = []
        self._size = self._console.size
        self._alert = ""
        self._picker: ChoicePicker | None = None
        self._background: Transcript | None = None

    def _paint(self, rows: Rows) -> None:
        """Writes the rows that have changed, with any control codes in their text replaced."""
        if self._size != self._console.size:
            self._size, self._shown = self._console.size, []
            self._console.clear()
        width, height = self._size
        if width < MIN_WIDTH or height < MIN_HEIGHT:
            need = f"This needs {MIN_WIDTH} columns and {MIN_HEIGHT} rows."
            rows = self._console.render_lines(Text(f"{need} Enlarge the window, or use --plain."))[:height]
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
        """Shows a frame until a key is pressed, and returns the key. Returns None once `until` is true."""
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

    def _over_background(self, frames: Frames, prompt: Prompt, intro: Sequence[Line] = ()) -> Rows:
        prompt = prompt._replace(alert=prompt.alert or self._alert)
        if self._background and self._background.view is not None:
            return frames.match(self._background, self._background.scene, prompt)
        return frames.page(TITLE, frames.prose([*intro, Line("")] if intro else []), prompt)

    def menu(self, menu: Menu) -> int:
        picker, self._background = Picker(len(menu.items), menu.default), menu.over
        hints = [*_PICKING, _QUIT] if menu.back is None else [*_PICKING, _BACK, _QUIT]

        def frame(frames: Frames) -> Rows:
            alert = _WRONG_KEY if picker.had_wrong_key else self._alert
            remark = "\n".join(line.text for line in menu.intro) if menu.over else ""
            prompt = Prompt(menu.question, menu.items, picker.at, hints, remark, alert)
            if not menu.chart:
                return self._over_background(frames, prompt, menu.intro)
            picture = frames.chart(menu.chart, menu.marks)
            body = frames.prose(menu.intro[:1]) + picture + frames.prose([*menu.intro[1:], Line("")])
            return frames.page(TITLE, body, prompt)

        while (key := self._watch(frame) or "").lower() != Command.QUIT.value:
            if key == keys.ESCAPE and menu.back is not None:
                return menu.back
            if picker.press(key):
                return picker.at
        raise QuitError

    def show_result(self, result: Menu) -> None:
        self.menu(result)

    def ask(self, question: str, default: str = "") -> str:
        typed = ""

        def frame(frames: Frames) -> Rows:
            item = Item(f"{typed[-60:]}_", f"or just Enter, for {default}" if default and not typed else "")
            prompt = Prompt(question, [item], keys=[("Enter", "go"), _BACK], is_numbered=False)
            return self._over_background(frames, prompt)

        while (key := self._watch(frame) or "") != keys.ENTER:
            if key == keys.ESCAPE:
                return ""
            if key == keys.BACKSPACE:
                typed = typed[:-1]
            elif len(key) == 1 and len(typed) < MAX_TYPED:
                typed += key
        return typed.strip() or default

    def wait(self, doing: str, work: Callable[[], T], *, may_compile: bool = False) -> T:
        job, began = in_thread(work), time.monotonic()

        def frame(frames: Frames) -> Rows:
            question, remark = _waiting_text(doing, began, may_compile=may_compile)
            return self._over_background(frames, Prompt(question, keys=[_QUIT], remark=remark))

        futures.wait([job], _QUICK_SECONDS)
        while not job.done():
            if self._watch(frame, job.done) == Command.QUIT.value:
                raise QuitError
        return job.result()

    def note(self, text: str) -> None:
        self._alert = text

    def read(self, title: str, lines: Sequence[Line], *, from_end: bool = False) -> None:
        self._scroll(title, lambda frames: frames.prose(lines), sys.maxsize if from_end else 0)

    def show_board(self, transcript: Transcript) -> None:
        board = transcript.board.in_full(transcript.scene)
        self._scroll("The whole board", lambda frames: frames.rows(board), 0)

    def _scroll(self, title: str, body: Callable[[Frames], Rows], first: int) -> None:
        def frame(frames: Frames) -> Rows:
            nonlocal first
            rows, room = body(frames), frames.height - 2
            first = max(min(first, len(rows) - room), 0)
            place = f"lines {first + 1} to {first + room} of {len(rows)}" if len(rows) > room else ""
            hints = [*_SCROLLING, ("Enter", "back")] if place else [("Enter", "back")]
            return frames.reading(title, rows[first:], Prompt(place, keys=hints))

        page = self._size.height - 3
        steps = {keys.UP: -1, keys.DOWN: 1, keys.PAGE_UP: -page, keys.PAGE_DOWN: page, " ": page}
        while (key := self._watch(frame)) in steps:
            first += steps[key]

    def show_match(self, client: TableClient, seconds: float, waiting: Sequence[Line] = ()) -> Command | None:
        self._background, began, table = client.transcript, time.monotonic(), client.table
        commands = commands_for(client, is_choosing=False)
        hints = [("Space", "faster"), *_hints(commands)] if client.transcript else _hints(commands)

        def frame(frames: Frames) -> Rows:
            question, remark = "...", ""
            if not client.transcript:
                question = "Waiting for the table to fill"
            elif not seconds and (mover := client.mover) is not None:
                doing, is_bot = f"Waiting for {client.names[mover]}", client.table.chairs[mover].is_bot
                question, remark = _waiting_text(doing, began, may_compile=is_bot)
            prompt = Prompt(question, keys=hints, remark=client.problem or remark)
            return self._over_background(frames, prompt, waiting)

        def is_over() -> bool:
            if seconds:
                return time.monotonic() - began > seconds
            return client.has_updates or client.table is not table

        while key := self._watch(frame, is_over):
            if command := _command(key, commands):
                return command
            if key == " " and seconds:
                break
        return None

    def choose(self, client: TableClient, decision: Decision) -> Choice | Command | None:
        transcript = self._background = client.transcript
        assert transcript
        picker = self._picker if self._picker and self._picker.is_for(decision) else ChoicePicker(decision)
        self._picker, commands = picker, commands_for(client, is_choosing=True)

        def frame(frames: Frames) -> Rows:
            prompt = _choosing(picker, commands)
            scene = transcript.scene._replace(choices=decision.choices, focus=picker.focus)
            alert = prompt.alert or self._alert or client.problem
            return frames.match(transcript, scene, prompt._replace(alert=alert))

        while key := self._watch(frame, lambda: client.has_updates):
            if answer := _command(key, commands) or picker.press(key):
                return answer
        return None


def _command(key: str, commands: Sequence[Command]) -> Command | None:
    return next((command for command in commands if command.value == key.lower()), None)


def _waiting_text(doing: str, began: float, *, may_compile: bool) -> tuple[str, str]:
    seconds = int(time.monotonic() - began)
    question = f"{doing} ... {seconds} s" if seconds > 1 else f"{doing} ..."
    return question, WHY_SLOW if may_compile and seconds >= SLOW_SECONDS else ""


def _hints(commands: Sequence[Command]) -> list[tuple[str, str]]:
    return [(command.value, command.word) for command in commands]


def _choosing(picker: ChoicePicker, commands: Sequence[Command]) -> Prompt:
    decision = picker.decision

    def item(choice: Choice) -> Item:
        chance, star = decision.chance(choice), "★ " if choice is decision.best else ""
        return Item(choice.text, choice.note, chance and f"{star}{chance} to win")

    clock = "" if decision.seconds_left is None else f"  [{decision.seconds_left} s left]"
    hints = _hints(commands)
    if picker.on_map:
        hints = [("←↑↓→", "square"), ("Enter", "go"), ("Esc", "back to the list"), *hints[:2]]
        return Prompt(
            f"Where to?{clock}", [item(picker.on_map)], keys=hints, remark=_ON_MAP, is_numbered=False
        )
    items = [item(choice) for choice in decision.listed]
    if decision.squares:
        items.append(Item("Pick a square on the map", "or press → at any time"))
    alert = _WRONG_KEY if picker.rows.had_wrong_key else ""
    return Prompt(decision.question + clock, items, picker.rows.at, [*_PICKING, *hints], decision.tip, alert)
