"""Bare lines of text and numbered prompts, for screen readers and scripts."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import TypeVar

from delve_clients.drawing.board import Choice
from delve_clients.play.front import (
    SLOW_SECONDS,
    WHY_SLOW,
    Command,
    Item,
    LeftError,
    Menu,
    commands_at,
)
from delve_clients.play.keyboard import has_input
from delve_clients.play.link import POLL_SECONDS
from delve_clients.play.sitting import Sitting
from delve_clients.play.telling import Decision, Telling
from delve_clients.terminal import plain
from delve_games.background import in_thread
from delve_games.game import Line
from delve_games.wording import count_of

T = TypeVar("T")
MAX_LINE = 4096
PAST_LINES = 30
"""Of a match that is resumed, so many are told again."""


def _say(*lines: str, end: str = "\n") -> None:
    for line in lines:
        print(plain(line).plain, end=end, flush=True)


def _hear(prompt: str) -> str:
    _say(prompt, end=" ")
    line = sys.stdin.buffer.readline(MAX_LINE) if sys.stdin else b""
    rest = line
    while len(rest) == MAX_LINE and not rest.endswith(b"\n"):  # Or its end would be the next answer.
        rest = sys.stdin.buffer.readline(MAX_LINE)
    if not (line and sys.stdin.isatty()):
        _say("")
    if not line:
        raise LeftError
    return line.decode(sys.stdin.encoding, errors="replace").strip()


class Plain:
    def __init__(self) -> None:
        self._telling: Telling | None = None
        self._lines_told = 0
        self._decision: Decision | None = None
        self._last_said: object = None

    def menu(self, menu: Menu) -> int:
        self._catch_up(menu.over if menu.over is self._telling else None)
        if menu.over and menu.over is not self._telling:
            _say(*menu.over.board.sentences(menu.over.view))
        _say(*(line.text for line in menu.intro))
        if menu.chart:
            tenths = (menu.chart[round(step * (len(menu.chart) - 1) / 10)] for step in range(11))
            _say(f"At each tenth of the match: {', '.join(f'{chance:.0%}' for chance in tenths)}.")
        answer = self._pick(menu.question, menu.items, menu.default, [Command.QUIT])
        if isinstance(answer, Command):
            raise LeftError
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
        while (typed := _hear(prompt).lower().rstrip(".")) not in answers:
            _say("That is not one of the choices.")
        return answers[typed]

    def conclude(self, result: Menu) -> None:
        self._catch_up(result.over)
        _say("", result.question, *(line.text for line in result.intro), "")

    def ask(self, question: str, default: str = "") -> str:
        return _hear(f"{question} Enter for {default}:" if default else question) or default

    def wait(self, doing: str, work: Callable[[], T], *, may_compile: bool = False) -> T:
        job = in_thread(work)
        for seconds, text in ((1, f"{doing} ..."), (SLOW_SECONDS, WHY_SLOW * may_compile)):
            if not futures.wait([job], seconds).done and text:
                _say(text)
        return job.result()

    def note(self, text: str) -> None:
        _say(text)

    def read(self, title: str, lines: Sequence[Line], *, from_end: bool = False) -> None:
        _say("", title, *(line.text for line in lines))

    def survey(self, telling: Telling) -> None:
        _say("", *telling.board.sentences(telling.view, in_full=True))

    def _catch_up(self, telling: Telling | None) -> None:
        if telling is None or telling.view is None:
            return
        if telling is not self._telling:
            self._telling, self._lines_told = telling, max(len(telling.lines) - PAST_LINES, 0)
        for line in telling.lines[self._lines_told :]:
            _say("\n" * line.heading + line.text)
        self._lines_told = len(telling.lines)

    def attend(self, sitting: Sitting, seconds: float, waiting: Sequence[Line] = ()) -> Command | None:
        self._catch_up(sitting.telling)
        if seconds:
            time.sleep(seconds)
            return None
        began, table = time.monotonic(), sitting.table
        while not sitting.has_news and sitting.table is table:
            lines = [line.text for line in waiting] + [sitting.trouble] * bool(sitting.trouble)
            if not lines and sitting.mover is not None and time.monotonic() - began > SLOW_SECONDS:
                lines = [f"Waiting for {sitting.names[sitting.mover]}."]
                lines += [WHY_SLOW] * sitting.table.chairs[sitting.mover].is_bot
            if lines and lines != self._last_said:
                _say(*lines)
            self._last_said = lines
            if not (lines and sys.stdin and sys.stdin.isatty()):  # A script's next line is for its next turn.
                time.sleep(POLL_SECONDS)
            elif has_input(sys.stdin.fileno(), POLL_SECONDS):
                commands, typed = commands_at(sitting, is_choosing=False), _hear("").lower()
                if command := _by_word(commands).get(typed):
                    return command
                _say(f"While you wait: {_listed(commands)}.")
        return None

    def choose(self, sitting: Sitting, decision: Decision) -> Choice | Command:
        assert sitting.telling
        self._catch_up(sitting.telling)
        if decision is not self._decision:
            self._decision = decision
            _say("", *sitting.telling.board.sentences(sitting.telling.view))
        if decision.seconds_left is not None:
            _say(f"You have {count_of(decision.seconds_left, 'second')}.")
        commands, listed = commands_at(sitting, is_choosing=True), decision.listed
        more = [Item("Move to another square", f"{len(decision.squares)} are in reach")] * bool(
            decision.squares
        )
        default = listed.index(decision.best) if decision.best else 0
        while True:
            answer = self._pick(decision.question, _items(decision, listed) + more, default, commands)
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
        hint = chance and f"{chance} to win{', the best' * (choice is decision.best)}"
        items.append(Item(choice.text, "; ".join(filter(None, [choice.note, hint]))))
    return items
