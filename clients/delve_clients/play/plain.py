"""Bare lines of text and numbered prompts, for screen readers and scripts."""

from __future__ import annotations

import functools
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent import futures
from typing import TypeVar

from delve_clients.drawing.board import Choice
from delve_clients.play.decision import Decision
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
from delve_clients.play.line_input import LineInput, say
from delve_clients.play.rpc import POLL_SECONDS, RpcClient
from delve_clients.play.table_client import TableClient
from delve_clients.play.transcript import Transcript
from delve_games.background import in_thread
from delve_games.game import Line

T = TypeVar("T")
PAST_LINES = 30
"""How many of its last lines are printed again when a match is resumed."""


class Plain:
    """The front end that prints plain lines, and reads numbered answers."""

    def __init__(self, lines: LineInput, rpc: RpcClient) -> None:
        self._input, self.rpc = lines, rpc
        self._transcript: Transcript | None = None
        self._lines_shown = 0
        self._decision: Decision | None = None
        self._last_said: object = None
        self._was_lost = False

    def _say_if_lost(self) -> None:
        if self._was_lost != self.rpc.is_lost:
            self._was_lost = not self._was_lost
            say(LOST if self._was_lost else "The connection is back.")

    def menu(self, menu: Menu) -> int:
        self._print_new_lines(menu.over if menu.over is self._transcript else None)
        if menu.over and menu.over is not self._transcript:
            say(*menu.over.board.sentences(menu.over.view))
        say(*(line.text for line in menu.intro))
        if menu.chart:
            tenths = (menu.chart[round(step * (len(menu.chart) - 1) / 10)] for step in range(11))
            say(f"At each tenth of the match: {', '.join(f'{chance:.0%}' for chance in tenths)}.")
        last_news = ""

        def stays_open() -> bool:
            nonlocal last_news
            if last_news != (last_news := menu.news()) and last_news:
                say(last_news)
            return True

        stays_open()
        answer = self._pick(menu.question, menu.items, menu.default, [Command.QUIT], stays_open)
        if not isinstance(answer, int):
            raise QuitError
        return answer

    def _read(self, prompt: str, stays_open: Callable[[], bool] = lambda: True) -> str | None:
        def while_waiting() -> bool:
            self._say_if_lost()
            return stays_open()

        return self._input.read_answer(prompt, while_waiting)

    def _pick(
        self,
        question: str,
        items: Sequence[Item],
        default: int,
        commands: Sequence[Command],
        stays_open: Callable[[], bool],
    ) -> int | Command | None:
        """Returns None if the question is overtaken before it is answered."""
        say("", question)
        for number, item in enumerate(items, 1):
            about = "; ".join(filter(None, [item.warning and f"Warning: {item.warning}", item.note]))
            say(f"{number}. {item.text}" + (f" ({about})" if about else ""))
        answers: dict[str, int | Command] = {"": default}
        texts = Counter(item.text.lower() for item in items)
        answers |= {
            text: at
            for at, item in enumerate(items)
            if texts[text := item.text.lower()] == 1 and not text.isdecimal()
        }
        answers |= {str(at + 1): at for at in range(len(items))}
        answers |= _by_word(commands)
        prompt = f"Choose 1 to {len(items)}, Enter for {default + 1}, or {_listed(commands)}:"
        while (typed := self._read(prompt, stays_open)) is not None:
            if (answer := answers.get(typed.lower().rstrip("."))) is not None:
                return answer
            say("That is not one of the choices.")
        return None

    def show_result(self, result: Menu) -> None:
        self._print_new_lines(result.over)
        say("", result.question, *(line.text for line in result.intro), "")

    def ask(self, question: str, default: str = "", *, refused: str = "") -> str:
        return self._read(f"{question} Enter for {default}:" if default else question) or default

    def wait(self, doing: str, work: Callable[[], T], *, may_compile: bool = False) -> T:
        job, began = in_thread(work), time.monotonic()
        due = {1: f"{doing} ..."} | ({SLOW_SECONDS: WHY_SLOW} if may_compile else {})
        while not futures.wait([job], POLL_SECONDS).done:
            self._input.read_command(0, ())
            self._say_if_lost()
            if due and time.monotonic() - began > min(due):
                say(due.pop(min(due)))
        return job.result()

    def note(self, text: str) -> None:
        say(text)

    def read(self, title: str, lines: Sequence[Line], *, from_end: bool = False) -> None:
        say("", title, *(line.text for line in lines))

    def show_board(self, transcript: Transcript) -> None:
        say("", *transcript.board.sentences(transcript.view, in_full=True))

    def _print_new_lines(self, transcript: Transcript | None) -> None:
        if transcript is None or transcript.view is None:
            return
        if transcript is not self._transcript:
            is_take_back = self._transcript and self._transcript.board is transcript.board
            self._lines_shown = max(len(transcript.lines) - (0 if is_take_back else PAST_LINES), 0)
            self._transcript = transcript
        for line in transcript.lines[self._lines_shown :]:
            say(f"\n{line.text}" if line.heading else line.text)
        self._lines_shown = len(transcript.lines)

    def show_match(self, client: TableClient, seconds: float, waiting: Sequence[Line] = ()) -> Command | None:
        self._print_new_lines(client.transcript)
        began, revision = time.monotonic(), client.revision
        while time.monotonic() - began < seconds if seconds else client.revision == revision:
            self._say_if_lost()
            lines = [*(line.text for line in waiting), *filter(None, [client.problem, out_notice(client)])]
            if not lines and (mover := client.mover) is not None and time.monotonic() - began > SLOW_SECONDS:
                lines = [f"Waiting for {client.names[mover]}."]
                if client.table.chairs[mover].is_bot:
                    lines.append(WHY_SLOW)
            if lines and lines != self._last_said:
                say(*lines)
            self._last_said = lines
            commands = commands_for(client, is_choosing=False)
            typed = self._input.read_command(POLL_SECONDS, by_word := _by_word(commands))
            if typed in by_word:
                return by_word[typed]
            if typed:
                say(f"While you wait: {_listed(commands)}.")
            client.poll()
        return None

    def choose(self, client: TableClient, decision: Decision) -> Choice | Command | None:
        transcript = decision.transcript
        self._print_new_lines(transcript)
        if decision is not self._decision:
            self._decision = decision
            say("", *transcript.board.sentences(transcript.view), *filter(None, [decision.advice]))
        say(*(f"{s.name}: {s.text}{'' if s.is_out else ' left'}." for s in client.seat_states))
        commands, listed = commands_for(client, is_choosing=True), decision.listed
        is_open = functools.partial(client.is_open, decision)
        items = _items(decision, listed)
        if decision.squares:
            items.append(Item("Move to another square", f"{len(decision.squares)} are in reach"))
        default = listed.index(decision.best) if decision.best else 0
        while True:
            answer = self._pick(decision.question, items, default, commands, is_open)
            if answer != len(listed):
                return listed[answer] if isinstance(answer, int) else answer
            squares = [*_items(decision, decision.squares), Item("Go back")]
            answer = self._pick("Which square?", squares, len(squares) - 1, commands, is_open)
            if answer != len(decision.squares):
                return decision.squares[answer] if isinstance(answer, int) else answer


def _by_word(commands: Sequence[Command]) -> dict[str, Command]:
    return {word: command for command in commands for word in (command.value, command.word)}


def _listed(commands: Sequence[Command]) -> str:
    return ", ".join(f"{command.value} {command.word}" for command in commands)


def _items(decision: Decision, choices: Sequence[Choice]) -> list[Item]:
    items = []
    for choice in choices:
        chance = decision.chance(choice)
        hint = chance and f"{chance} to win{', the best' if choice is decision.best else ''}"
        items.append(Item(choice.text, "; ".join(filter(None, [choice.note, hint])), warning=choice.risk))
    return items
