"""Bare lines of text and numbered prompts, for screen readers and scripts."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import TypeVar

from delve_clients.drawing.board import Choice
from delve_clients.play.front_end import SLOW_SECONDS, WHY_SLOW, Command, Item, Menu, QuitError, commands_for
from delve_clients.play.keyboard import has_input
from delve_clients.play.rpc import POLL_SECONDS
from delve_clients.play.table_client import TableClient
from delve_clients.play.transcript import Decision, Transcript
from delve_clients.terminal import plain
from delve_games.background import in_thread
from delve_games.game import Line
from delve_games.wording import count_of

T = TypeVar("T")
MAX_LINE = 4096
PAST_LINES = 30
"""How many of its last lines are printed again when a match is resumed."""


def _say(*lines: str, end: str = "\n") -> None:
    for line in lines:
        print(plain(line).plain, end=end, flush=True)


def _read_line(prompt: str) -> str:
    _say(prompt, end=" ")
    line = sys.stdin.buffer.readline(MAX_LINE) if sys.stdin else b""
    rest = line
    while len(rest) == MAX_LINE and not rest.endswith(b"\n"):  # Skip the rest of an overlong line.
        rest = sys.stdin.buffer.readline(MAX_LINE)
    if not (line and sys.stdin.isatty()):
        _say("")
    if not line:
        raise QuitError
    return line.decode(sys.stdin.encoding, errors="replace").strip()


class Plain:
    """The front end that prints plain lines, and reads numbered answers."""

    def __init__(self) -> None:
        self._transcript: Transcript | None = None
        self._lines_shown = 0
        self._decision: Decision | None = None
        self._last_said: object = None

    def menu(self, menu: Menu) -> int:
        self._print_new_lines(menu.over if menu.over is self._transcript else None)
        if menu.over and menu.over is not self._transcript:
            _say(*menu.over.board.sentences(menu.over.view))
        _say(*(line.text for line in menu.intro))
        if menu.chart:
            tenths = (menu.chart[round(step * (len(menu.chart) - 1) / 10)] for step in range(11))
            _say(f"At each tenth of the match: {', '.join(f'{chance:.0%}' for chance in tenths)}.")
        answer = self._pick(menu.question, menu.items, menu.default, [Command.QUIT])
        if isinstance(answer, Command):
            raise QuitError
        return answer

    def _pick(
        self, question: str, items: Sequence[Item], default: int, commands: Sequence[Command]
    ) -> int | Command:
        _say("", question)
        for number, item in enumerate(items, 1):
            _say(f"{number}. {item.text}" + (f" ({item.note})" if item.note else ""))
        answers: dict[str, int | Command] = {"": default}
        answers |= {str(at + 1): at for at in range(len(items))}
        answers |= _by_word(commands)
        prompt = f"Choose 1 to {len(items)}, Enter for {default + 1}, or {_listed(commands)}:"
        while (typed := _read_line(prompt).lower().rstrip(".")) not in answers:
            _say("That is not one of the choices.")
        return answers[typed]

    def show_result(self, result: Menu) -> None:
        self._print_new_lines(result.over)
        _say("", result.question, *(line.text for line in result.intro), "")

    def ask(self, question: str, default: str = "") -> str:
        return _read_line(f"{question} Enter for {default}:" if default else question) or default

    def wait(self, doing: str, work: Callable[[], T], *, may_compile: bool = False) -> T:
        job = in_thread(work)
        if not futures.wait([job], 1).done:
            _say(f"{doing} ...")
        if may_compile and not futures.wait([job], SLOW_SECONDS).done:
            _say(WHY_SLOW)
        return job.result()

    def note(self, text: str) -> None:
        _say(text)

    def read(self, title: str, lines: Sequence[Line], *, from_end: bool = False) -> None:
        _say("", title, *(line.text for line in lines))

    def show_board(self, transcript: Transcript) -> None:
        _say("", *transcript.board.sentences(transcript.view, in_full=True))

    def _print_new_lines(self, transcript: Transcript | None) -> None:
        if transcript is None or transcript.view is None:
            return
        if transcript is not self._transcript:
            self._transcript, self._lines_shown = transcript, max(len(transcript.lines) - PAST_LINES, 0)
        for line in transcript.lines[self._lines_shown :]:
            _say(f"\n{line.text}" if line.heading else line.text)
        self._lines_shown = len(transcript.lines)

    def show_match(self, client: TableClient, seconds: float, waiting: Sequence[Line] = ()) -> Command | None:
        self._print_new_lines(client.transcript)
        if seconds:
            time.sleep(seconds)
            return None
        began, table = time.monotonic(), client.table
        while not client.has_updates and client.table is table:
            lines = [line.text for line in waiting]
            if client.problem:
                lines.append(client.problem)
            if not lines and client.mover is not None and time.monotonic() - began > SLOW_SECONDS:
                lines = [f"Waiting for {client.names[client.mover]}."]
                if client.table.chairs[client.mover].is_bot:
                    lines.append(WHY_SLOW)
            if lines and lines != self._last_said:
                _say(*lines)
            self._last_said = lines
            if not (lines and sys.stdin and sys.stdin.isatty()):  # A script's next line is for its next turn.
                time.sleep(POLL_SECONDS)
            elif has_input(sys.stdin.fileno(), POLL_SECONDS):
                commands, typed = commands_for(client, is_choosing=False), _read_line("").lower()
                if command := _by_word(commands).get(typed):
                    return command
                _say(f"While you wait: {_listed(commands)}.")
        return None

    def choose(self, client: TableClient, decision: Decision) -> Choice | Command:
        assert client.transcript
        self._print_new_lines(client.transcript)
        if decision is not self._decision:
            self._decision = decision
            _say("", *client.transcript.board.sentences(client.transcript.view))
        if decision.seconds_left is not None:
            _say(f"You have {count_of(decision.seconds_left, 'second')}.")
        commands, listed = commands_for(client, is_choosing=True), decision.listed
        items = _items(decision, listed)
        if decision.squares:
            items.append(Item("Move to another square", f"{len(decision.squares)} are in reach"))
        default = listed.index(decision.best) if decision.best else 0
        while True:
            answer = self._pick(decision.question, items, default, commands)
            if answer != len(listed):
                return answer if isinstance(answer, Command) else listed[answer]
            squares = [*_items(decision, decision.squares), Item("Go back")]
            if (answer := self._pick("Which square?", squares, 0, commands)) != len(decision.squares):
                return answer if isinstance(answer, Command) else decision.squares[answer]


def _by_word(commands: Sequence[Command]) -> dict[str, Command]:
    return {word: command for command in commands for word in (command.value, command.word)}


def _listed(commands: Sequence[Command]) -> str:
    return ", ".join(f"{command.value} {command.word}" for command in commands)


def _items(decision: Decision, choices: Sequence[Choice]) -> list[Item]:
    items = []
    for choice in choices:
        chance = decision.chance(choice)
        hint = chance and f"{chance} to win{', the best' if choice is decision.best else ''}"
        items.append(Item(choice.text, "; ".join(filter(None, [choice.note, hint]))))
    return items
