"""The full screen: it is drawn again whenever something changes, and answers single keys."""

from __future__ import annotations

import contextlib
import signal
import sys
import time
from collections.abc import Callable, Container, Iterator, Sequence
from concurrent import futures
from typing import Any, TypeVar

from rich.control import Control
from rich.segment import Segment, Segments
from rich.text import Text

from delve_clients.drawing.board import BETTER, Choice, Mark
from delve_clients.play import keyboard as keys
from delve_clients.play.decision import Decision
from delve_clients.play.frames import MIN_HEIGHT, MIN_WIDTH, Frames, Prompt, Rows
from delve_clients.play.front_end import (
    LOST,
    SLOW_SECONDS,
    WHY_SLOW,
    Command,
    Item,
    Menu,
    QuitError,
    commands_for,
    out_notice,
)
from delve_clients.play.key_guard import TOO_EARLY, KeyGuard
from delve_clients.play.picking import ChoicePicker, Picker
from delve_clients.play.rpc import POLL_SECONDS, RpcClient
from delve_clients.play.table_client import TableClient
from delve_clients.play.transcript import Transcript
from delve_clients.terminal import console, plain
from delve_games.background import in_thread
from delve_games.game import Line

T = TypeVar("T")
Frame = Callable[[Frames], Rows]
TITLE = "Delve Arena"
MAX_TYPED = 200
FRAME_BEGINS, FRAME_ENDS = "\x1b[?2026h", "\x1b[?2026l"
"""A terminal that knows these shows what is between them all at once."""
_QUICK_SECONDS = 0.3
"""A wait shorter than this is not shown."""
_NOTE_SECONDS = 15
"""How long a note stays while others move. At a question, it stays until a key is pressed."""
_PICKING = (("↑↓", "pick"), ("Enter", "go"))
_SCROLLING = (("↑↓", "scroll"), ("Space", "next page"))
_BACK, _QUIT = ("Esc", "back"), ("q", "quit")
_ON_MAP = "The arrow keys move [●] over the squares that are in reach."
_WRONG_KEY = "That key does nothing here. Use ↑ ↓ or a number, and then Enter."


@contextlib.contextmanager
def full_screen(rpc: RpcClient) -> Iterator[Screen]:
    keyboard = keys.Keyboard(sys.stdin.fileno())
    # Ctrl-Z is ignored, because it would leave the shell with no cursor. Quitting loses nothing.
    usual = signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    try:
        with keyboard.unbuffered(), console().screen():
            yield Screen(KeyGuard(keyboard), rpc)
    finally:
        signal.signal(signal.SIGTSTP, usual)


class Screen:
    """The full-screen front end."""

    def __init__(self, guard: KeyGuard, rpc: RpcClient) -> None:
        self._guard, self.rpc, self._console = guard, rpc, console()
        self._shown: Rows = []
        self._size = self._console.size
        self._alert, self._noted_at = "", 0.0
        self._picker: ChoicePicker | None = None
        self._background: Transcript | None = None
        self._client: TableClient | None = None
        """The client of the last match shown, for its clocks."""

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
        self, frame: Frame, read_key: Callable[[], str | None], until: Callable[[], bool]
    ) -> str | None:
        """Shows a frame until a key is read, and returns the key. Returns None once `until` is true."""
        painted = None
        while True:
            now = self._console.size, int(4 * time.monotonic()), self._alert, self.rpc.is_lost
            if painted != now:
                painted, frames = now, Frames(self._console)
                rows = frame(frames)
                self._paint(frames.banner(LOST) + rows[1:] if self.rpc.is_lost else rows)
            if until():
                return None
            if key := read_key():
                return key

    def _answer_keys(self, frame: Frame, until: Callable[[], bool] = bool) -> Iterator[str]:
        """Shows a question, and yields each key that was meant for it, until `until` is true."""
        is_new = True

        def asking(frames: Frames) -> Rows:
            nonlocal is_new
            rows = frame(frames)
            if is_new:
                self._guard.begin_question()
                is_new = False
            return rows

        def read_key(seconds: float = POLL_SECONDS) -> str | None:
            key = self._guard.read_answer(seconds)
            if self._guard.was_early:
                self._alert = TOO_EARLY
            return key

        key = self._watch(asking, read_key, until)
        while key:
            self._alert = ""
            yield key
            key = read_key(0) or self._watch(asking, read_key, until)

    def _command_key(self, frame: Frame, commands: Container[str], until: Callable[[], bool]) -> str | None:
        """Shows a frame that asks nothing. Returns Space or a command's key, or None once `until` is true."""
        return self._watch(frame, lambda: self._guard.read_command(POLL_SECONDS, commands), until)

    def _over_background(
        self, frames: Frames, prompt: Prompt, intro: Sequence[Line] = (), **scene: Any
    ) -> Rows:
        """`scene` has what to add to the background's scene."""
        prompt, shown, client = (
            prompt._replace(alert=prompt.alert or self._alert),
            self._background,
            self._client,
        )
        if shown and shown.view is not None:
            seats = client.seat_states if client and client.transcript is shown else ()
            return frames.match(shown, shown.scene._replace(**scene), prompt._replace(lead=intro), seats)
        return frames.page(TITLE, frames.prose([*intro, Line("")] if intro else []), prompt)

    def menu(self, menu: Menu) -> int:
        picker, self._background = Picker(len(menu.items), menu.default), menu.over
        hints = [*_PICKING, _QUIT] if menu.back is None else [*_PICKING, _BACK, _QUIT]

        def frame(frames: Frames) -> Rows:
            alert = _WRONG_KEY if picker.had_wrong_key else self._alert or menu.news()
            prompt = Prompt(menu.question, menu.items, picker.at, hints, alert=alert)
            if not menu.chart:
                return self._over_background(frames, prompt, menu.intro, marks=menu.board_marks)
            picture = frames.chart(menu.chart, menu.chart_marks)
            body = frames.prose(menu.intro[:1]) + picture + frames.prose(menu.intro[1:])
            return frames.page(TITLE, body, prompt)

        for key in self._answer_keys(frame):
            if key.lower() == Command.QUIT.value:
                break
            if key == keys.ESCAPE and menu.back is not None:
                return menu.back
            if picker.press(key):
                return picker.at
        raise QuitError

    def show_result(self, result: Menu) -> None:
        self.menu(result)

    def ask(self, question: str, default: str = "", *, refused: str = "") -> str:
        typed = refused

        def frame(frames: Frames) -> Rows:
            item = Item(f"{typed[-60:]}_", f"or just Enter, for {default}" if default and not typed else "")
            prompt = Prompt(question, [item], keys=[("Enter", "go"), _BACK], is_numbered=False)
            return self._over_background(frames, prompt)

        for key in self._answer_keys(frame):
            if key == keys.ENTER:
                break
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

        quit_keys = [Command.QUIT.value]
        while not futures.wait([job], POLL_SECONDS).done:
            if time.monotonic() - began < _QUICK_SECONDS:
                key = self._guard.read_command(0, quit_keys)
            else:
                key = self._command_key(frame, quit_keys, job.done)
            if key and key != keys.SPACE:
                raise QuitError
        return job.result()

    def note(self, text: str) -> None:
        self._alert = text if text in self._alert else f"{self._alert} {text}".strip()
        self._noted_at = time.monotonic()

    def read(self, title: str, lines: Sequence[Line], *, from_end: bool = False) -> None:
        self._scroll(title, lambda frames: frames.prose(lines), sys.maxsize if from_end else 0)

    def show_board(self, transcript: Transcript) -> None:
        board = transcript.board.in_full(transcript.scene)
        self._scroll("The whole board", lambda frames: frames.rows(board), 0)

    def _scroll(self, title: str, body: Frame, first: int) -> None:
        def frame(frames: Frames) -> Rows:
            nonlocal first
            rows, room = body(frames), frames.height - 2
            first = max(min(first, len(rows) - room), 0)
            place = f"lines {first + 1} to {first + room} of {len(rows)}" if len(rows) > room else ""
            hints = [*_SCROLLING, ("Enter", "back")] if place else [("Enter", "back")]
            return frames.reading(title, rows[first:], Prompt(place, keys=hints))

        page = self._size.height - 3
        steps = {keys.UP: -1, keys.DOWN: 1, keys.PAGE_UP: -page, keys.PAGE_DOWN: page, keys.SPACE: page}
        for key in self._answer_keys(frame):
            if key not in steps:
                return
            first += steps[key]

    def show_match(self, client: TableClient, seconds: float, waiting: Sequence[Line] = ()) -> Command | None:
        self._client, self._background = client, client.transcript
        began, revision = time.monotonic(), client.revision

        def frame(frames: Frames) -> Rows:
            question, remark, hints = "...", "", _hints(commands_for(client, is_choosing=False))
            if not client.transcript:
                question = "Waiting for the table to fill"
            elif not seconds and (mover := client.mover) not in (None, client.seat):
                doing, is_bot = f"Waiting for {client.names[mover]}", client.table.chairs[mover].is_bot
                question, remark = _waiting_text(doing, began, may_compile=is_bot)
            hints = [("Space", "faster"), *hints] if client.transcript else hints
            prompt = Prompt(question, keys=hints, remark=client.problem or out_notice(client) or remark)
            return self._over_background(frames, prompt, waiting)

        def is_over() -> bool:
            client.poll()
            if time.monotonic() - self._noted_at > _NOTE_SECONDS:
                self._alert = ""
            if seconds and not client.take_back_notice:
                return time.monotonic() - began > seconds or client.is_on_the_clock
            return client.revision != revision

        commands = _by_key(client, is_choosing=False)
        while (key := self._command_key(frame, commands, is_over)) == keys.SPACE and not seconds:
            pass
        if command := commands.get((key or "").lower()):
            self._alert = ""
        return command

    def choose(self, client: TableClient, decision: Decision) -> Choice | Command | None:
        self._client, self._background = client, decision.transcript
        picker = self._picker if self._picker and self._picker.is_for(decision) else ChoicePicker(decision)
        self._picker, commands = picker, _by_key(client, is_choosing=True)
        marks = [Mark(BETTER, decision.best.details[0])] if decision.best else []

        def frame(frames: Frames) -> Rows:
            prompt = _choosing(picker, commands_for(client, is_choosing=True))
            prompt = prompt._replace(alert=prompt.alert or self._alert or client.problem)
            return self._over_background(
                frames, prompt, squares=decision.squares, focus=picker.focus, marks=marks
            )

        for key in self._answer_keys(frame, lambda: not client.is_open(decision)):
            if answer := commands.get(key.lower()) or picker.press(key):
                return answer
        return None


def _by_key(client: TableClient, *, is_choosing: bool) -> dict[str, Command]:
    commands = [*commands_for(client, is_choosing=is_choosing), Command.UNDO]
    return {command.value: command for command in commands}


def _waiting_text(doing: str, began: float, *, may_compile: bool) -> tuple[str, str]:
    seconds = int(time.monotonic() - began)
    question = f"{doing} ... {seconds} s" if seconds > 1 else f"{doing} ..."
    return question, WHY_SLOW if may_compile and seconds >= SLOW_SECONDS else ""


def _hints(commands: Sequence[Command]) -> list[tuple[str, str]]:
    return [(command.value, command.word) for command in commands]


def _choosing(picker: ChoicePicker, commands: Sequence[Command]) -> Prompt:
    decision = picker.decision

    def item(choice: Choice) -> Item:
        chance, star = decision.chance(choice), f"{BETTER} " if choice is decision.best else ""
        return Item(choice.text, choice.note, chance and f"{star}{chance} to win", choice.risk)

    hints = _hints(commands)
    if picker.on_map:
        hints = [("←↑↓→", "square"), ("Enter", "go"), ("Esc", "back to the list"), *hints[:2]]
        return Prompt("Where to?", [item(picker.on_map)], keys=hints, remark=_ON_MAP, is_numbered=False)
    items = [item(choice) for choice in decision.listed]
    if decision.squares:
        items.append(Item("Pick a square on the map", "or press → at any time"))
    alert = _WRONG_KEY if picker.rows.had_wrong_key else ""
    return Prompt(decision.question, items, picker.rows.at, [*_PICKING, *hints], decision.advice, alert)
